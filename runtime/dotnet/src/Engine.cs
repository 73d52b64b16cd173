using System.Numerics;

namespace Audiograph;

/// <summary>
/// The game's side of the mixer. Calls gather in a batch, and <see cref="Commit"/> hands that over, once a frame. Any
/// thread may call it. Keep a reference to it: once it is collected, the sound stops.
/// </summary>
public sealed unsafe class Engine : IDisposable
{
    private const int MostValues = 6;

    private Engine(IntPtr owned)
    {
        Handle = new AgEngineHandle(owned);
        Banks = new Banks(Handle);
        Output = new Output(Handle);
        World = new World(this);
        Dialogue = new Dialogue(this);
        Native.ag_set_log(Handle, Callbacks.LogPointer, null).Check();
    }

    /// <summary>Raised by <see cref="Commit"/> with what has gone wrong: failed streams, lost devices, underruns and likely mistakes.</summary>
    public event Action<Severity, string>? Logged;

    /// <summary>Loading, and what is loaded.</summary>
    public Banks Banks { get; }

    /// <summary>The sound card, unless the host has taken the renderer.</summary>
    public Output Output { get; }

    /// <summary>Listeners, emitters, zones and the map.</summary>
    public World World { get; }

    /// <summary>The language, subtitles and captions.</summary>
    public Dialogue Dialogue { get; }

    /// <summary>The audio clock and the counters.</summary>
    public Status Status
    {
        get
        {
            AgStatus it;
            Native.ag_status(Handle, &it).Check();
            return new Status(
                it.Clock, (int)it.SampleRate, (int)it.Instances, (int)it.Voices, (int)it.VirtualVoices, (int)it.Streams, it.Underruns, it.Cpu, it.MediaBytes);
        }
    }

    internal AgEngineHandle Handle { get; }

    internal bool IsDisposed => Handle.IsClosed;

    /// <summary>Starts from the file <c>main.bank</c>, and plays to the default sound card.</summary>
    public static Engine Start(string mainBankPath, EngineOptions? options = null)
    {
        using var main = Bank.Open(mainBankPath);
        var engine = Create(main, options);
        try
        {
            engine.Output.Start();
            return engine;
        }
        catch (AudiographException)
        {
            engine.Dispose();
            throw;
        }
    }

    /// <summary>Makes an engine, whose <see cref="Output"/> is still to be started.</summary>
    public static Engine Create(Bank main, EngineOptions? options = null) => Create(main, options, null);

    /// <summary>Makes an engine for a host that has an audio callback of its own.</summary>
    public static Engine Create(Bank main, EngineOptions? options, out Renderer renderer)
    {
        IntPtr owned;
        var engine = Create(main, options, &owned);
        renderer = new Renderer(owned);
        return engine;
    }

    /// <summary>Starts an event with no position.</summary>
    public Instance Post(EventId @event) => Post(@event, default(PostOptions));

    /// <summary>Starts an event at a fixed position.</summary>
    public Instance Post(EventId @event, Vector3 position) => Post(@event, new PostOptions { Position = position });

    /// <summary>Starts an event, with up to six values of its own.</summary>
    public Instance Post(EventId @event, PostOptions options, ReadOnlySpan<ParameterValue> values = default)
    {
        if (values.Length > MostValues)
        {
            throw new ArgumentException($"A post can carry {MostValues} values.", nameof(values));
        }
        var natives = stackalloc AgValue[MostValues];
        for (var i = 0; i < values.Length; i++)
        {
            var value = values.At(i);
            natives[i] = new AgValue { Parameter = value.Parameter.Hash, Label = value.Label.Hash, Number = value.Number };
        }
        var position = options.Position.GetValueOrDefault().ToNative();
        var how = new AgPost
        {
            Emitter = new AgEmitter { Id = options.Emitter.Id },
            Position = options.Position.HasValue ? &position : null,
            VolumeDb = options.VolumeDb,
            PitchSt = options.PitchSt,
            Frame = options.Frame,
            Line = options.Line.Hash,
            Values = natives,
            ValueCount = (nuint)values.Length,
        };
        AgInstance instance;
        var result = Post(@event, how, options.Input?.Handle, &instance);
        return result == ErrorCode.Ok ? new Instance(this, instance) : throw result.ToException(Names(@event, options.Line, values));
    }

    /// <summary>Stops every instance of an event, as that says or over <paramref name="fadeMs"/>.</summary>
    public void Stop(EventId @event, float? fadeMs = null) => Stop(Native.ag_event(@event.Hash), fadeMs).Check(@event.Name);

    /// <summary>Stops everything.</summary>
    public void StopAll(float? fadeMs = null) => Stop(Native.ag_all(), fadeMs).Check();

    /// <summary>Freezes every instance. Those that are posted afterwards play.</summary>
    public void PauseAll() => Pause(Native.ag_all(), true).Check();

    /// <summary>Lets every instance go on.</summary>
    public void ResumeAll() => Pause(Native.ag_all(), false).Check();

    /// <summary>Fades out and stops the audio clock, as when the game is in the background; or carries on.</summary>
    public void SetSuspended(bool suspended) => Native.ag_output_suspend(Handle, suspended).Check();

    /// <summary>Sets a number's global value.</summary>
    public void Set(ParameterId parameter, float value) => Native.ag_set(Handle, parameter.Hash, value).Check(parameter.Name);

    /// <summary>Selects a parameter's global label.</summary>
    public void Select(ParameterId parameter, LabelId label) =>
        Native.ag_select(Handle, parameter.Hash, label.Hash).Check(parameter.Name, label.Name);

    /// <summary>Mixes for another layout, such as headphones. A renderer's channels stay as they are.</summary>
    public void SetSpeakers(Speakers speakers) => Native.ag_set_speakers(Handle, (uint)speakers).Check();

    /// <summary>Hands over the calls made since the last commit, to apply together.</summary>
    public void Commit()
    {
        Native.ag_commit(Handle).Check();
        while (Callbacks.TakeLogged(out var message))
        {
            Logged?.Invoke(message.Severity, message.Text);
        }
    }

    /// <summary>Takes the next thing that happened, and returns whether there was one.</summary>
    public bool Poll(out Notification notification)
    {
        AgNotification it = default;
        var isThere = Native.ag_poll(Handle, &it);
        var beat = new Beat((int)it.Beat.Bar, (int)it.Beat.Beat, (int)it.Beat.BeatsPerBar, it.Beat.Bpm);
        notification = new Notification(it.What, it.Frame, new Instance(this, it.Instance), new EventId(it.Event), Utf8.Intern(it.Text), beat);
        return isThere;
    }

    /// <summary>How loud a bus is.</summary>
    public BusLevel BusLevel(BusId bus)
    {
        AgLevel level;
        Native.ag_bus_level(Handle, bus.Hash, &level).Check(bus.Name);
        return new BusLevel(level.PeakDb, level.RmsDb);
    }

    /// <summary>Makes an input, at 1,000 to 192,000 Hz and in 1 to 16 channels.</summary>
    public AudioInput CreateInput(int sampleRate, int channels)
    {
        IntPtr input;
        Native.ag_input_create(Handle, (uint)sampleRate, (uint)channels, &input).Check();
        return new AudioInput(input, channels);
    }

    /// <summary>Commits, and asks for the audio's state as those calls leave it.</summary>
    public SavedState SaveState()
    {
        IntPtr saving;
        Native.ag_save_state(Handle, &saving).Check();
        return new SavedState(saving);
    }

    /// <summary>Goes on from a saved state, whose banks must be loaded. Every handle so far becomes stale.</summary>
    public RestoredState RestoreState(ReadOnlySpan<byte> state)
    {
        IntPtr restored;
        fixed (byte* first = &state.At(0))
        {
            Native.ag_restore_state(Handle, state.IsEmpty ? &restored : first, (nuint)state.Length, &restored).Check();
        }
        return new RestoredState(this, restored);
    }

    /// <summary>Lets the editor and <c>audiograph watch</c> on this machine find this game and tune it.</summary>
    public void Listen() => Native.ag_listen(Handle).Check();

    /// <summary>Starts a journal in a new file, for <c>audiograph replay</c>.</summary>
    public void Record(string path)
    {
        fixed (byte* text = Utf8.Encode(path))
        {
            Native.ag_record(Handle, text).Check();
        }
    }

    /// <summary>Ends the journal, and throws unless all of it was written.</summary>
    public void FinishRecording() => Native.ag_finish_recording(Handle).Check();

    /// <summary>Stops the output, the link and the journal, and waits for their threads.</summary>
    public void Dispose() => Handle.Dispose();

    internal ErrorCode Stop(AgTarget target, float? fadeMs) =>
        fadeMs is { } time ? Native.ag_stop_over(Handle, target, time) : Native.ag_stop(Handle, target);

    internal ErrorCode Pause(AgTarget target, bool paused) => paused ? Native.ag_pause(Handle, target) : Native.ag_resume(Handle, target);

    internal ErrorCode Set(AgTarget target, ParameterId parameter, float value) => Native.ag_set_on(Handle, target, parameter.Hash, value);

    internal ErrorCode Select(AgTarget target, ParameterId parameter, LabelId label) =>
        Native.ag_select_on(Handle, target, parameter.Hash, label.Hash);

    private static Engine Create(Bank main, EngineOptions? options, IntPtr* renderer)
    {
        options ??= new EngineOptions();
        var native = new AgOptions
        {
            Seed = options.Seed,
            Offline = options.Offline.ToNative(),
            Speakers = (uint)options.Speakers,
            MetresPerUnit = options.MetresPerUnit,
            Right = (uint)options.Right,
            Up = (uint)options.Up,
            Forward = (uint)options.Forward,
        };
        var resources = new AgResources { Size = (nuint)sizeof(AgResources), OutputRate = (uint)options.OutputRate };
        IntPtr engine;
        Native.ag_engine_create_with(main.Handle, &native, &resources, &engine, renderer).Check();
        return new Engine(engine);
    }

    private static string?[] Names(EventId @event, LineId line, ReadOnlySpan<ParameterValue> values) =>
        [@event.Name, line.Name, .. values.ToArray().SelectMany(value => new[] { value.Parameter.Name, value.Label.Name })];

    /// <summary>The input's pointer goes inside a struct, so its handle is held by hand.</summary>
    private ErrorCode Post(EventId @event, AgPost how, AgInputHandle? input, AgInstance* instance)
    {
        var isHeld = false;
        try
        {
            input?.DangerousAddRef(ref isHeld);
            how.Input = input?.DangerousGetHandle() ?? IntPtr.Zero;
            return Native.ag_post(Handle, @event.Hash, &how, instance);
        }
        finally
        {
            if (isHeld)
            {
                input?.DangerousRelease();
            }
        }
    }
}
