namespace Audiograph;

/// <summary>An engine's banks, and what they hold.</summary>
public sealed unsafe class Banks
{
    private readonly AgEngineHandle engine;

    internal Banks(AgEngineHandle engine) => this.engine = engine;

    /// <summary>The names of those that are loaded, in the order of loading.</summary>
    public IReadOnlyList<string> Loaded => List(AgList.LoadedBanks);

    /// <summary>The events that can be posted now.</summary>
    public IReadOnlyList<string> Events => List(AgList.Events);

    /// <summary>The parameters that a game can set.</summary>
    public IReadOnlyList<string> Parameters => List(AgList.Parameters);

    /// <summary>The buses of the mix.</summary>
    public IReadOnlyList<string> Buses => List(AgList.Buses);

    /// <summary>The project's locales.</summary>
    public IReadOnlyList<string> Locales => List(AgList.Locales);

    /// <summary>Adds a bank, whose events can be posted at once.</summary>
    public void Load(Bank bank) => Native.ag_load(engine, bank.Handle).Check();

    /// <summary>Reads and adds a file.</summary>
    public void Load(string path)
    {
        using var bank = Bank.Open(path);
        Load(bank);
    }

    /// <summary>Reads and adds a file on another thread, so that the game loses no frame.</summary>
    public Task LoadAsync(string path)
    {
        IntPtr owned;
        fixed (byte* text = Utf8.Encode(path))
        {
            Native.ag_load_in_background(engine, text, &owned).Check();
        }
        var loading = new AgLoadingHandle(owned);
        return Task.Run(() =>
        {
            using (loading)
            {
                Native.ag_loading_result(loading, true).Check();
            }
        });
    }

    /// <summary>Takes one more hold on a loaded bank. Each hold needs its own <see cref="Unload"/>, as the load does.</summary>
    public void Hold(string name)
    {
        fixed (byte* text = Utf8.Encode(name))
        {
            Native.ag_hold(engine, text).Check();
        }
    }

    /// <summary>Removes a bank, unless another hold is on it. Its sounds fade out.</summary>
    public void Unload(string name)
    {
        fixed (byte* text = Utf8.Encode(name))
        {
            Native.ag_unload(engine, text).Check();
        }
    }

    /// <summary>What an event is like, before it is posted.</summary>
    public EventInfo EventInfo(EventId @event)
    {
        AgEventInfo info;
        var traits = new AgEventTraits { Size = (nuint)sizeof(AgEventTraits) };
        Native.ag_event_info(engine, @event.Hash, &info).Check(@event.Name);
        var caption = Utf8.Intern(info.Caption);
        Native.ag_event_traits(engine, @event.Hash, &traits).Check(@event.Name);
        return new EventInfo(info.LengthS, info.AudibleRadiusM, caption, Utf8.Intern(traits.Bus), traits.IsPositional != 0, traits.Loops != 0);
    }

    /// <summary>What an event's designer has written for the game under a name.</summary>
    public string EventProperty(EventId @event, string name)
    {
        byte* value;
        fixed (byte* text = Utf8.Encode(name))
        {
            Native.ag_event_property(engine, @event.Hash, text, &value).Check(@event.Name);
        }
        return Utf8.Decode(value);
    }

    /// <summary>A parameter's range, default and labels.</summary>
    public ParameterInfo ParameterInfo(ParameterId parameter)
    {
        var info = new AgParameterInfo { Size = (nuint)sizeof(AgParameterInfo) };
        Native.ag_parameter_info(engine, parameter.Hash, &info).Check(parameter.Name);
        return new ParameterInfo(info.Min, info.Max, info.Initial, List(AgList.LabelsOfParameter, parameter.Hash));
    }

    /// <summary>The name of an event of any bank, such as a notification's.</summary>
    public string NameOf(EventId @event)
    {
        byte* name;
        Native.ag_name_of(engine, @event.Hash, &name).Check(@event.Name);
        return Utf8.Intern(name);
    }

    private string[] List(AgList what, ulong of = 0)
    {
        // A bank may load between one call and the next.
        for (var items = new IntPtr[64]; ; items = new IntPtr[items.Length * 4])
        {
            nuint count;
            fixed (IntPtr* first = items)
            {
                Native.ag_list(engine, (uint)what, of, (byte**)first, (nuint)items.Length, &count).Check();
            }
            if ((int)count <= items.Length)
            {
                return items.Take((int)count).Select(item => Utf8.Decode((byte*)item)).ToArray();
            }
        }
    }
}
