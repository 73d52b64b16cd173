namespace Audiograph;

/// <summary>Samples that the game makes or receives, such as voice chat, for an event's <c>Input</c> node.</summary>
public sealed unsafe class AudioInput : IDisposable
{
    private readonly int channels;

    internal AudioInput(IntPtr owned, int channels)
    {
        Handle = new AgInputHandle(owned);
        this.channels = channels;
    }

    /// <summary>How many frames wait to be played.</summary>
    public int QueuedFrames
    {
        get
        {
            nuint frames;
            Native.ag_input_queued_frames(Handle, &frames).Check();
            return (int)frames;
        }
    }

    internal AgInputHandle Handle { get; }

    /// <summary>Queues interleaved frames, and returns how many fitted. An input holds two seconds.</summary>
    public int Push(ReadOnlySpan<float> samples)
    {
        nuint taken = 0;
        fixed (float* first = &samples.At(0))
        {
            (samples.IsEmpty ? default : Native.ag_input_push(Handle, first, (nuint)(samples.Length / channels), &taken)).Check();
        }
        return (int)taken;
    }

    /// <summary>Says that nothing follows for now, so that the silence afterwards is no underrun.</summary>
    public void Flush() => Native.ag_input_flush(Handle).Check();

    /// <summary>Sets how much must be queued before it starts or resumes: 20 ms at first.</summary>
    public void SetDelayMs(float delayMs) => Native.ag_input_set_delay_ms(Handle, delayMs).Check();

    /// <summary>Its event ends once what was pushed has played.</summary>
    public void Dispose() => Handle.Dispose();
}
