using System.Numerics;

namespace Audiograph;

/// <summary>What the game decides when it starts. Everything else is in the project's settings.</summary>
public sealed class EngineOptions
{
    /// <summary>Seeds every random choice. 0 draws a fresh seed.</summary>
    public ulong Seed { get; set; }

    /// <summary>Makes the renderer wait for streams, so that they never starve. Not for a real device.</summary>
    public bool Offline { get; set; }

    /// <summary>The layout to start with.</summary>
    public Speakers Speakers { get; set; }

    /// <summary>The rate at which a <see cref="Renderer"/> writes. 0 means the project's.</summary>
    public int OutputRate { get; set; }

    /// <summary>The length of one of the game's units.</summary>
    public float MetresPerUnit { get; set; } = 1;

    /// <summary>The game's right.</summary>
    public Axis Right { get; set; }

    /// <summary>The game's up.</summary>
    public Axis Up { get; set; }

    /// <summary>The game's forward. Unity's is <see cref="Axis.PlusZ"/>.</summary>
    public Axis Forward { get; set; }
}

/// <summary>Where, when and how an event starts.</summary>
public record struct PostOptions
{
    /// <summary>The emitter that it follows.</summary>
    public Emitter Emitter { get; set; }

    /// <summary>Its fixed position.</summary>
    public Vector3? Position { get; set; }

    /// <summary>Added to the event's volume.</summary>
    public float VolumeDb { get; set; }

    /// <summary>Added to the event's pitch, in semitones.</summary>
    public float PitchSt { get; set; }

    /// <summary>The frame of the audio clock on which it starts. One that has passed means at once.</summary>
    public ulong Frame { get; set; }

    /// <summary>The dialogue line for its <c>Line</c> node.</summary>
    public LineId Line { get; set; }

    /// <summary>The samples for its <c>Input</c> node.</summary>
    public AudioInput? Input { get; set; }
}

/// <summary>Where a listener or an emitter is, in the game's units and axes.</summary>
/// <param name="Position">Its place.</param>
/// <param name="Forward">Of any length. With zero, an emitter radiates evenly and a listener faces forward.</param>
/// <param name="Up">The top of a listener's head. With zero, it is upright.</param>
public record struct Pose(Vector3 Position, Vector3 Forward = default, Vector3 Up = default)
{
    /// <summary>For Doppler. If null, it is estimated from the positions.</summary>
    public Vector3? Velocity { get; set; }

    /// <summary>Where a listener measures distances from, such as the character under a third-person camera.</summary>
    public Vector3? AttenuationPoint { get; set; }

    /// <summary>This is a jump or a cut, so no velocity is estimated from it.</summary>
    public bool Teleport { get; set; }

    /// <summary>At a position.</summary>
    public static implicit operator Pose(Vector3 position) => new(position);

    /// <summary>The result points into <paramref name="room"/>, which holds two vectors.</summary>
    internal readonly unsafe AgPose ToNative(AgVector* room)
    {
        room[0] = Velocity.GetValueOrDefault().ToNative();
        room[1] = AttenuationPoint.GetValueOrDefault().ToNative();
        return new AgPose
        {
            Position = Position.ToNative(),
            Forward = Forward.ToNative(),
            Up = Up.ToNative(),
            Velocity = Velocity.HasValue ? room : null,
            AttenuationPoint = AttenuationPoint.HasValue ? room + 1 : null,
            Teleport = Teleport.ToNative(),
        };
    }
}

/// <summary>A box or a sphere, for a zone to cover.</summary>
public readonly struct Region
{
    private Region(AgRegion native) => Native = native;

    internal AgRegion Native { get; }

    /// <summary>A box with its whole size along each axis, turned about the vertical to face <paramref name="forward"/>.</summary>
    public static Region Box(Vector3 centre, Vector3 size, Vector3 forward = default) =>
        new(new AgRegion { Centre = centre.ToNative(), Size = size.ToNative(), Forward = forward.ToNative() });

    /// <summary>A sphere.</summary>
    public static Region Sphere(Vector3 centre, float radius) => new(new AgRegion { Centre = centre.ToNative(), Radius = radius });
}

/// <summary>What stands between an emitter and the listener.</summary>
/// <param name="Occlusion">From 0 to 1: a wall all the way across.</param>
/// <param name="Obstruction">From 0 to 1: a pillar that sound goes round.</param>
public readonly record struct Blocked(float Occlusion, float Obstruction = 0);

/// <summary>Tests the line from the listener to an emitter. It must not call the engine.</summary>
public delegate Blocked RayCast(Emitter emitter, Vector3 from, Vector3 to);
