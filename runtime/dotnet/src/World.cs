namespace Audiograph;

/// <summary>An engine's listeners, emitters, zones and map.</summary>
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

    /// <summary>Makes a loaded map the world's geometry, with all of its doors open.</summary>
    public void SetMap(MapId map) => Native.ag_set_map(engine.Handle, map.Hash).Check(map.Name);

    /// <summary>Lets sound go straight again.</summary>
    public void ClearMap() => SetMap(default(MapId));

    /// <summary>Says how far a door of that map is open, from 0 to 1.</summary>
    public void SetDoor(DoorId door, float open) => Native.ag_set_door(engine.Handle, door.Hash, open).Check(door.Name);

    /// <summary>Has the game test up to <paramref name="budget"/> of the emitters that need it most, and sets their occlusion.</summary>
    public void CastRays(int budget, RayCast cast) =>
        Callbacks.CastRays(engine, budget, cast ?? throw new ArgumentNullException(nameof(cast)));
}
