using System.Numerics;
using System.Runtime.InteropServices;
using Audiograph;
using AudioNames;

namespace Checks;

/// <summary>The calls of tests/examples/host_reference.rs.</summary>
internal static class Walk
{
    public static void Write(EventId musicEvent, int rate, string path)
    {
        using var rig = new Rig(rate);
        using var file = File.Create(path);
        var engine = rig.Engine;
        // From a stream, so that workers call back into .NET while it plays.
        using (var level = Bank.FromStream(File.OpenRead("level.bank")))
        {
            engine.Banks.Load(level);
        }
        var forward = new Vector3(0, 0, -1);
        engine.World.MoveListener(new Pose(Vector3.UnitZ, forward, Vector3.UnitY));
        engine.World.AddArea("cave", Region.Box(Vector3.Zero, new Vector3(8, 4, 8), forward));
        var van = engine.World.AddEmitter();
        var motor = van.Post(Events.Engine);
        var music = engine.Post(musicEvent);
        var script = new Dictionary<int, Action>
        {
            [20] = () => engine.Post(Events.Hit, new PostOptions { Position = new Vector3(2, 0, -1), VolumeDb = -3, PitchSt = 2 }),
            [30] = () => engine.World.SetMap("yard"),
            [40] = () => engine.Select(Parameters.Surface, Labels.SurfaceWood),
            [41] = () => engine.Post("step"),
            [50] = () => engine.Post("step"),
            [60] = () => engine.Post("step", default, [new ParameterValue("surface", "grass")]),
            [70] = () => van.SetOcclusion(0.5f, 0.25f),
            [80] = () => engine.World.SetDoor("gate", 0.25f),
            [90] = GC.Collect,
            [100] = motor.Pause,
            [120] = motor.Resume,
            [130] = () => music.SetVolumeDb(-6),
            [150] = engine.World.ClearMap,
            [170] = () => music.Stop(),
            [180] = () => van.Stop(fadeMs: 50),
        };
        for (var tick = 0; tick < 200; tick++)
        {
            van.Move(new Pose(new Vector3((tick / 8f) - 8, 0, -3), forward));
            van.Set(Parameters.Rpm, 1000 + (tick * 16));
            script.GetValueOrDefault(tick)?.Invoke();
            rig.Tick();
            file.Write(MemoryMarshal.AsBytes(rig.Samples.AsSpan()));
        }
    }
}
