using System.Runtime.CompilerServices;
using Audiograph;

namespace Checks;

/// <summary>An engine with the main bank, rendered by the test.</summary>
internal sealed class Rig : IDisposable
{
    public const int TickFrames = 512;

    public Rig(int rate = 48000)
    {
        using var main = Bank.Open("main.bank");
        Engine = Engine.Create(main, new EngineOptions { Seed = 7, Offline = true, OutputRate = rate }, out var renderer);
        Renderer = renderer;
    }

    public Engine Engine { get; }

    public Renderer Renderer { get; }

    public float[] Samples { get; } = new float[TickFrames * 2];

    public static void Expect(bool holds, object? found = null, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (!holds)
        {
            throw new InvalidOperationException($"{file}:{line} does not hold. Found: {found}");
        }
    }

    public static T Throws<T>(Action call)
        where T : Exception
    {
        try
        {
            call();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new InvalidOperationException($"There was no {typeof(T).Name}.");
    }

    /// <summary>Commits and renders so many times, and returns the peak of the last.</summary>
    public float Tick(int count = 1)
    {
        for (var i = 0; i < count; i++)
        {
            Engine.Commit();
            Renderer.Render(Samples);
        }
        var peak = 0f;
        foreach (var sample in Samples)
        {
            peak = Math.Max(peak, Math.Abs(sample));
        }
        return peak;
    }

    public void Dispose()
    {
        Engine.Dispose();
        Renderer.Dispose();
    }
}
