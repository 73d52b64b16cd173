namespace Audiograph;

/// <summary>An engine's listeners, emitters and zones.</summary>
public sealed unsafe class World
{
    private readonly Engine engine;

    internal World(Engine engine) => this.engine = engine;

    /// <summary>Moves listener 0 to 3, and makes it listen.</summary>
    public void MoveListener(in Pose pose, int listener = 0)
    {
        var room = stackalloc AgVector[2];
        var native = pose.ToNative(room);
        Native.ag_move_listener(engine.Handle, (uint)listener, &native).Check();
    }

    /// <summary>Stops a listener listening.</summary>
    public void RemoveListener(int listener) => Native.ag_remove_listener(engine.Handle, (uint)listener).Check();

    /// <summary>Makes an emitter, at the origin.</summary>
    public Emitter AddEmitter()
    {
        AgEmitter emitter;
        Native.ag_add_emitter(engine.Handle, &emitter).Check();
        return new Emitter(engine, emitter);
    }

    /// <summary>Makes a zone cover a region too.</summary>
    public Area AddArea(ZoneId zone, in Region region)
    {
        AgArea area;
        var native = region.Native;
        Native.ag_add_area(engine.Handle, zone.Hash, &native, &area).Check(zone.Name);
        return new Area(engine, area);
    }

    /// <summary>Has the game test up to <paramref name="budget"/> of the emitters that need it most, and sets their occlusion.</summary>
    public void CastRays(int budget, RayCast cast) =>
        Callbacks.CastRays(engine, budget, cast ?? throw new ArgumentNullException(nameof(cast)));
}
