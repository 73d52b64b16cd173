namespace Audiograph;

/// <summary>An engine's sound card.</summary>
public sealed unsafe class Output
{
    private const int MostDevices = 256;
    private readonly AgEngineHandle engine;

    internal Output(AgEngineHandle engine) => this.engine = engine;

    /// <summary>Where the sound is going now.</summary>
    public OutputStatus Status
    {
        get
        {
            AgOutputStatus it;
            Native.ag_output_status(engine, &it).Check();
            return new OutputStatus(it.State, Utf8.Intern(it.Text), it.LatencyS);
        }
    }

    /// <summary>Lists the sound cards.</summary>
    public static IReadOnlyList<Device> Devices()
    {
        var items = stackalloc AgDevice[MostDevices];
        nuint count;
        Native.ag_devices(items, MostDevices, &count).Check();
        var devices = new Device[Math.Min((int)count, MostDevices)];
        for (var i = 0; i < devices.Length; i++)
        {
            devices[i] = new Device(Utf8.Decode(items[i].Id), Utf8.Decode(items[i].Name));
        }
        return devices;
    }

    /// <summary>
    /// Starts playing. A null device follows the system's default, and an empty one plays in real time unheard. Having
    /// no device is not an error: see <see cref="Status"/>.
    /// </summary>
    public void Start(string? deviceId = null, int bufferFrames = 512)
    {
        fixed (byte* id = Utf8.Encode(deviceId))
        {
            Native.ag_output_start(engine, id, checked((uint)bufferFrames)).Check();
        }
    }

    /// <summary>Moves the sound to another device, with a fade.</summary>
    public void Choose(string? deviceId)
    {
        fixed (byte* id = Utf8.Encode(deviceId))
        {
            Native.ag_output_choose(engine, id).Check();
        }
    }

    /// <summary>The seconds until a frame of the audio clock is heard, or null while the output is not running.</summary>
    public double? HeardIn(ulong frame)
    {
        double seconds;
        return Native.ag_output_heard_in(engine, frame, &seconds) == ErrorCode.Ok ? seconds : null;
    }
}
