namespace Audiograph;

/// <summary>A state that the renderer has been asked for.</summary>
public sealed unsafe class SavedState : IDisposable
{
    private readonly AgSavingHandle handle;

    internal SavedState(IntPtr owned) => handle = new AgSavingHandle(owned);

    /// <summary>The bytes for a saved game, or null if the renderer has not begun its next block within the wait.</summary>
    public byte[]? GetBytes(TimeSpan wait = default)
    {
        void* bytes;
        nuint count;
        var result = Native.ag_saving_bytes(handle, checked((uint)wait.TotalMilliseconds), &bytes, &count);
        if (result == ErrorCode.Pending)
        {
            return null;
        }
        result.Check();
        var copy = new ReadOnlySpan<byte>(bytes, (int)count).ToArray();
        GC.KeepAlive(handle);
        return copy;
    }

    /// <inheritdoc/>
    public void Dispose() => handle.Dispose();
}

/// <summary>The handles that stand for those of a saved game, by the <c>Id</c> that each had then.</summary>
public sealed unsafe class RestoredState : IDisposable
{
    private readonly Engine engine;
    private readonly AgRestoredHandle handle;

    internal RestoredState(Engine engine, IntPtr owned)
    {
        this.engine = engine;
        handle = new AgRestoredHandle(owned);
        Losses = Utf8.Decode(Native.ag_restored_losses(handle)).Split('\n', StringSplitOptions.RemoveEmptyEntries);
    }

    /// <summary>What is not as it was saved.</summary>
    public IReadOnlyList<string> Losses { get; }

    /// <summary>What a saved instance is now.</summary>
    public Instance Instance(ulong savedId) => new(engine, Native.ag_restored_instance(handle, new AgInstance { Id = savedId }));

    /// <summary>What a saved emitter is now.</summary>
    public Emitter Emitter(ulong savedId) => new(engine, Native.ag_restored_emitter(handle, new AgEmitter { Id = savedId }));

    /// <summary>What a saved area is now.</summary>
    public Area Area(ulong savedId) => new(engine, Native.ag_restored_area(handle, new AgArea { Id = savedId }));

    /// <inheritdoc/>
    public void Dispose() => handle.Dispose();
}
