using System.Numerics;
using Audiograph;
using AudioNames;
using static Checks.Rig;

namespace Checks;

internal static class Frames
{
    public static void MakeNoGarbage()
    {
        using var rig = new Rig();
        var engine = rig.Engine;
        var van = engine.World.AddEmitter();
        var motor = van.Post(Events.Engine);
        engine.Post(Events.Beats);
        engine.Post(Events.Say, new PostOptions { Line = "hello" });
        var subtitles = new List<Subtitle>(4);
        ParameterValue[] values = [new(Parameters.Surface, Labels.SurfaceWood)];
        var seen = (Markers: 0, Subtitles: 0);
        void Frame(int frame)
        {
            engine.World.MoveListener(new Pose(Vector3.UnitZ) { Velocity = Vector3.Zero });
            van.Move(new Vector3(frame / 10f, 0, 2));
            van.Set("rpm", 2000 + frame);
            engine.Post("marked", new PostOptions { VolumeDb = -30 }, values);
            engine.World.CastRays(4, static (_, _, _) => new Blocked(0.5f));
            rig.Tick();
            while (engine.Poll(out var notification))
            {
                seen.Markers += notification.Text == "half" && notification.Event == Events.Marked ? 1 : 0;
            }
            engine.Dialogue.GetSubtitles(subtitles);
            seen.Subtitles += subtitles.Count;
            if (!motor.IsPlaying || engine.Status.Instances == 0 || engine.BusLevel("sfx").PeakDb > 0)
            {
                throw new InvalidOperationException();
            }
        }
        // The first of each text makes a string.
        for (var frame = 0; frame < 50; frame++)
        {
            Frame(frame);
        }
        seen = default;
        var before = GC.GetAllocatedBytesForCurrentThread();
        for (var frame = 50; frame < 250; frame++)
        {
            Frame(frame);
        }
        var garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(garbage == 0 && seen is { Markers: > 190, Subtitles: > 100 }, (garbage, seen));
        GC.KeepAlive(new byte[100_000]);
        Expect(GC.GetAllocatedBytesForCurrentThread() - before >= 100_000, "the count of garbage does not work");
    }

    public static void MarkersBeatsAndSubtitlesArrive()
    {
        using var rig = new Rig();
        var marked = rig.Engine.Post("marked");
        rig.Engine.Post("beats");
        rig.Engine.Post("say", new PostOptions { Line = "hello" });
        rig.Tick(60);
        var all = new List<Notification>();
        while (rig.Engine.Poll(out var notification))
        {
            all.Add(notification);
        }
        var marker = all.Single(it => it.What == Happening.Marker);
        Expect(marker is { Text: "half", Frame: 2400 } && marker.Instance == marked, marker);
        Expect(rig.Engine.Banks.NameOf(marker.Event) == "marked");
        Expect(all.Exists(it => it.What == Happening.Finished && it.Instance == marked));
        Expect(all.Exists(it => it is { What: Happening.BeatAhead, Frame: 12000, Beat: { Bar: 1, BeatInBar: 2, Bpm: 240 } }));
        Expect(all.Exists(it => it is { What: Happening.SubtitleBegan, Text: "¡Hola, <b>traveller</b>!" }));
    }

    public static void RaysMuffleAnEmitter()
    {
        using var rig = new Rig();
        var emitter = rig.Engine.World.AddEmitter();
        emitter.Move(new Vector3(0, 0, -2));
        emitter.Post("tone/placed");
        var open = rig.Tick(20);
        rig.Engine.World.CastRays(1, (met, _, to) => new Blocked(met == emitter && to.Z == -2 ? 1 : 0));
        var muffled = rig.Tick(60);
        Expect(muffled < open / 2, (open, muffled));
    }

    public static void ASavedStateGoesOn()
    {
        using var first = new Rig();
        var tone = first.Engine.Post("tone");
        var peak = first.Tick(10);
        using var saving = first.Engine.SaveState();
        first.Tick();

        using var second = new Rig();
        using var restored = second.Engine.RestoreState(saving.GetBytes());
        Expect(restored.Losses.Count == 0 && Math.Abs(second.Tick(4) - peak) < 0.01f);
        restored.Instance(tone.Id).Stop(fadeMs: 1);
        Expect(second.Tick(4) == 0);
    }

    public static void AnInputIsHeard()
    {
        using var rig = new Rig();
        using var input = rig.Engine.CreateInput(48000, 2);
        Expect(input.Push(Enumerable.Repeat(0.25f, 9600).ToArray()) == 4800);
        rig.Engine.Post("chat", new PostOptions { Input = input });
        Expect(Math.Abs(rig.Tick(4) - 0.25f) < 0.001f && input.QueuedFrames < 4800, rig.Samples[0]);
    }
}
