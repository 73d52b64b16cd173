namespace Audiograph;

/// <summary>The audio thread's side of the mixer, for a host that has an audio callback of its own.</summary>
public sealed unsafe class Renderer : IDisposable
{
    private readonly AgRendererHandle handle;

    internal Renderer(IntPtr owned)
    {
        handle = new AgRendererHandle(owned);
        AgFormat format;
        Native.ag_renderer_format(handle, &format).Check();
        SampleRate = (int)format.SampleRate;
        Channels = (int)format.Channels;
    }

    /// <summary>The frames a second that it writes.</summary>
    public int SampleRate { get; }

    /// <summary>The samples in a frame, in WAV order.</summary>
    public int Channels { get; }

    /// <summary>Fills <paramref name="samples"/> with interleaved frames. It never allocates or waits. Once disposed of, it gives silence.</summary>
    public void Render(Span<float> samples)
    {
        var frames = samples.Length / Channels;
        samples[(frames * Channels)..].Clear();
        try
        {
            fixed (float* first = samples)
            {
                Native.ag_render(handle, first, (nuint)frames).Check();
            }
        }
        catch (ObjectDisposedException)
        {
            // A host's callback may come once more while the game quits.
            samples.Clear();
        }
    }

    /// <inheritdoc/>
    public void Dispose() => handle.Dispose();
}
