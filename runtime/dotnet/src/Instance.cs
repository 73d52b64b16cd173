using System.Numerics;

namespace Audiograph;

/// <summary>One posted event. It is a value, and needs no disposing. Calls on one that has ended, or on the default, do nothing.</summary>
public readonly unsafe record struct Instance
{
    private readonly Engine? engine;

    internal Instance(Engine engine, AgInstance native)
    {
        this.engine = engine;
        Id = native.Id;
    }

    /// <summary>What to keep in a saved game. See <see cref="RestoredState"/>.</summary>
    public ulong Id { get; }

    /// <summary>Whether it exists: from its post until it has ended, audible or not.</summary>
    public bool IsPlaying => engine is not null && Native.ag_is_playing(engine.Handle, Self);

    /// <summary>How far into its event it is, or null once it has ended.</summary>
    public double? PositionS
    {
        get
        {
            double seconds;
            return engine is not null && Native.ag_position_s(engine.Handle, Self, &seconds) == ErrorCode.Ok ? seconds : null;
        }
    }

    /// <summary>What has become of it. The answer outlasts it, until thousands of later posts have taken its place.</summary>
    public Fate? Fate
    {
        get
        {
            Fate fate;
            return engine is not null && Native.ag_fate(engine.Handle, Self, &fate) == ErrorCode.Ok ? fate : null;
        }
    }

    private AgInstance Self => new() { Id = Id };

    private AgTarget Target => Native.ag_instance(Self);

    /// <summary>Stops it as its event says, or fades it out over <paramref name="fadeMs"/> with no release.</summary>
    public void Stop(float? fadeMs = null) => engine?.Stop(Target, fadeMs).CheckUnlessStale();

    /// <summary>Freezes it, which gives up its voices.</summary>
    public void Pause() => engine?.Pause(Target, true).CheckUnlessStale();

    /// <summary>Lets it go on.</summary>
    public void Resume() => engine?.Pause(Target, false).CheckUnlessStale();

    /// <summary>Sets a number for it alone.</summary>
    public void Set(ParameterId parameter, float value) => engine?.Set(Target, parameter, value).CheckUnlessStale(parameter.Name);

    /// <summary>Selects a label for it alone.</summary>
    public void Select(ParameterId parameter, LabelId label) =>
        engine?.Select(Target, parameter, label).CheckUnlessStale(parameter.Name, label.Name);

    /// <summary>Moves it to a time from its beginning.</summary>
    public void Seek(double seconds) => (engine is null ? default : Native.ag_seek(engine.Handle, Self, seconds)).CheckUnlessStale();

    /// <summary>Replaces the volume that it was posted with.</summary>
    public void SetVolumeDb(float db) => (engine is null ? default : Native.ag_set_volume_db(engine.Handle, Self, db)).CheckUnlessStale();

    /// <summary>Replaces the pitch that it was posted with.</summary>
    public void SetPitchSt(float semitones) =>
        (engine is null ? default : Native.ag_set_pitch_st(engine.Handle, Self, semitones)).CheckUnlessStale();

    /// <summary>Moves it, if it was posted at a position.</summary>
    public void Move(Vector3 position) =>
        (engine is null ? default : Native.ag_move_instance(engine.Handle, Self, position.ToNative())).CheckUnlessStale();

    /// <summary>A few lines on what became of it and why, with every gain from its clip to the output.</summary>
    public string Explain()
    {
        byte* text = null;
        var isKnown = engine is not null && Native.ag_explain(engine.Handle, Self, &text) == ErrorCode.Ok;
        return isKnown ? Utf8.Decode(text) : "it was never posted, or too long ago";
    }

    /// <inheritdoc/>
    public override string ToString() => $"Instance {Id:x}";
}

/// <summary>An instance's own value of a parameter, to post it with.</summary>
public readonly struct ParameterValue
{
    /// <summary>A number.</summary>
    public ParameterValue(ParameterId parameter, float number) => (Parameter, Number) = (parameter, number);

    /// <summary>A label.</summary>
    public ParameterValue(ParameterId parameter, LabelId label) => (Parameter, Label) = (parameter, label);

    internal ParameterId Parameter { get; }

    internal LabelId Label { get; }

    internal float Number { get; }
}
