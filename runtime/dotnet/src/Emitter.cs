using System.Numerics;

namespace Audiograph;

/// <summary>Something in the world that sounds are posted on. It is a value, and lasts until it is removed.</summary>
public readonly unsafe record struct Emitter
{
    private readonly Engine? engine;

    internal Emitter(Engine engine, AgEmitter native)
    {
        this.engine = engine;
        Id = native.Id;
    }

    /// <summary>What to keep in a saved game. See <see cref="RestoredState"/>.</summary>
    public ulong Id { get; }

    private Engine Engine => engine ?? throw new InvalidOperationException("This emitter did not come from World.AddEmitter.");

    private AgEmitter Self => new() { Id = Id };

    private AgTarget Target => Native.ag_emitter(Self);

    /// <summary>Starts an event that follows it.</summary>
    public Instance Post(EventId @event) => Engine.Post(@event, new PostOptions { Emitter = this });

    /// <summary>Moves it.</summary>
    public void Move(in Pose pose)
    {
        var room = stackalloc AgVector[2];
        var native = pose.ToNative(room);
        Native.ag_move_emitter(Engine.Handle, Self, &native).Check();
    }

    /// <summary>Makes it a line, whose ends are offsets from its position. It is heard from its nearest point.</summary>
    public void SetLine(Vector3 from, Vector3 to) => Native.ag_set_line(Engine.Handle, Self, from.ToNative(), to.ToNative()).Check();

    /// <summary>Makes it a box around its position, or with a size of zero a point again.</summary>
    public void SetBox(Vector3 size) => Native.ag_set_box(Engine.Handle, Self, size.ToNative()).Check();

    /// <summary>Makes its pose relative to a listener, or with null to the world again.</summary>
    public void Attach(int? listener) => Native.ag_attach_emitter(Engine.Handle, Self, listener ?? -1).Check();

    /// <summary>Says what stands between it and the listener.</summary>
    public void SetOcclusion(float occlusion, float obstruction = 0) =>
        Native.ag_set_occlusion(Engine.Handle, Self, new AgBlocked { Occlusion = occlusion, Obstruction = obstruction }).Check();

    /// <summary>Sets a number for all that plays on it.</summary>
    public void Set(ParameterId parameter, float value) => Engine.Set(Target, parameter, value).Check(parameter.Name);

    /// <summary>Selects a label for all that plays on it.</summary>
    public void Select(ParameterId parameter, LabelId label) => Engine.Select(Target, parameter, label).Check(parameter.Name, label.Name);

    /// <summary>Stops all that plays on it, as the events say or over <paramref name="fadeMs"/>.</summary>
    public void Stop(float? fadeMs = null) => Engine.Stop(Target, fadeMs).Check();

    /// <summary>Freezes all that plays on it.</summary>
    public void Pause() => Engine.Pause(Target, true).Check();

    /// <summary>Lets that go on.</summary>
    public void Resume() => Engine.Pause(Target, false).Check();

    /// <summary>Removes it, if it is still there. Its loops stop, and its one-shots finish where it was.</summary>
    public void Remove()
    {
        // A scene's objects may be destroyed after the engine.
        if (engine is { IsDisposed: false })
        {
            Native.ag_remove_emitter(engine.Handle, Self).CheckUnlessStale();
        }
    }

    /// <inheritdoc/>
    public override string ToString() => $"Emitter {Id:x}";
}
