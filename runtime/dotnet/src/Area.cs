namespace Audiograph;

/// <summary>A region that the game has added to a zone. It is a value, and lasts until it is removed.</summary>
public readonly unsafe record struct Area
{
    private readonly Engine? engine;

    internal Area(Engine engine, AgArea native)
    {
        this.engine = engine;
        Id = native.Id;
    }

    /// <summary>What to keep in a saved game. See <see cref="RestoredState"/>.</summary>
    public ulong Id { get; }

    /// <summary>Moves or resizes it.</summary>
    public void Move(in Region region)
    {
        var owner = engine ?? throw new InvalidOperationException("This area did not come from World.AddArea.");
        var native = region.Native;
        Native.ag_move_area(owner.Handle, new AgArea { Id = Id }, &native).Check();
    }

    /// <summary>Takes it out of its zone, if it is still there.</summary>
    public void Remove()
    {
        if (engine is { IsDisposed: false })
        {
            Native.ag_remove_area(engine.Handle, new AgArea { Id = Id }).CheckUnlessStale();
        }
    }
}
