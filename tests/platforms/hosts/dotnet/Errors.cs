using System.Numerics;
using Audiograph;
using static Checks.Rig;

namespace Checks;

internal static class Errors
{
    public static void WrongNamesAreQuoted()
    {
        using var rig = new Rig();
        var engine = rig.Engine;
        Refused(ErrorCode.UnknownName, "there is no event \"hït\"", () => engine.Post("hït"));
        Refused(ErrorCode.UnknownName, "\"rmp\"", () => engine.Post("hit", default, [new ParameterValue("rmp", 1)]));
        Refused(ErrorCode.UnknownName, "\"surface\" has no label \"mud\"", () => engine.Select("surface", "mud"));
        Refused(ErrorCode.UnknownName, "\"attic\"", () => engine.World.AddArea("attic", Region.Sphere(default, 1)));
        Refused(ErrorCode.UnknownName, "no map \"moon\"", () => engine.World.SetMap("moon"));
        Refused(ErrorCode.BankNotLoaded, "needs bank \"level\"", () => engine.Post("level/music"));
        Refused(ErrorCode.BadArgument, "not a finite number", () => engine.Set("rpm", float.NaN));
        Throws<ArgumentNullException>(() => engine.Post((string)null!));
        engine.Post("tone");
        Expect(rig.Tick(4) > 0.17f);
    }

    public static void BadBanksAreRefused()
    {
        using var rig = new Rig();
        Refused(ErrorCode.Io, "missing.bank", () => Engine.Start("missing.bank"));
        Refused(ErrorCode.Io, "missing.bank", () => rig.Engine.Banks.LoadAsync("missing.bank").GetAwaiter().GetResult());
        Refused(ErrorCode.BadBank, "checksum", () => Bank.Open("flipped.bank"));
        Refused(ErrorCode.BadBank, "100000", () => Bank.FromStream(File.OpenRead("short.bank")));
        Refused(ErrorCode.BadBank, "not an Audiograph bank", () => Bank.FromBytes([]));
        Refused(ErrorCode.BadBank, "start from main.bank", () => Engine.Start("level.bank"));
        Refused(ErrorCode.BadState, "state", () => rig.Engine.RestoreState([]));
        rig.Engine.Banks.LoadAsync("level.bank").GetAwaiter().GetResult();
        rig.Engine.Post("level/music");
        Expect(rig.Tick(8) > 0.01f);
    }

    public static void WhatIsDisposedOfOrOverIsHarmless()
    {
        var rig = new Rig();
        var emitter = rig.Engine.World.AddEmitter();
        var over = emitter.Post("marked");
        rig.Tick(20);
        Expect(over is { IsPlaying: false, Fate: Fate.Finished, PositionS: null }, over.Explain());
        over.Stop();
        default(Instance).SetVolumeDb(0);
        emitter.Remove();
        Refused(ErrorCode.Stale, "stale", () => emitter.Move(Vector3.One));
        Throws<InvalidOperationException>(() => default(Emitter).Post("hit"));
        rig.Dispose();
        rig.Dispose();
        emitter.Remove();
        Throws<ObjectDisposedException>(() => rig.Engine.Post("hit"));
        rig.Samples[0] = 1;
        rig.Renderer.Render(rig.Samples);
        Expect(rig.Samples[0] == 0);
    }

    public static void ExceptionsDoNotCrossTheLibrary()
    {
        using var rig = new Rig();
        rig.Engine.World.AddEmitter().Post("engine");
        rig.Tick();
        Throws<FormatException>(() => rig.Engine.World.CastRays(4, (_, _, _) => throw new FormatException()));

        var disk = new FailingStream(File.ReadAllBytes("level.bank"));
        using var level = Bank.FromStream(disk);
        rig.Engine.Banks.Load(level);
        disk.IsBroken = true;
        var logged = new List<string>();
        rig.Engine.Logged += (severity, text) => logged.Add($"{severity}: {text}");
        rig.Engine.Post("level/music");
        rig.Tick(60);
        Expect(logged.Exists(text => text.StartsWith("Error: a stream cannot be read", StringComparison.Ordinal)), string.Concat(logged));
    }

    private static void Refused(ErrorCode code, string words, Action call)
    {
        var thrown = Throws<AudiographException>(call);
        Expect(thrown.Code == code && thrown.Message.Contains(words, StringComparison.Ordinal), $"{thrown.Code}: {thrown.Message}");
    }

    private sealed class FailingStream(byte[] bytes) : MemoryStream(bytes)
    {
        public bool IsBroken { get; set; }

        public override int Read(Span<byte> buffer) => IsBroken ? throw new IOException() : base.Read(buffer);
    }
}
