using System.Reflection;
using System.Runtime.InteropServices;
using Audiograph;
using AudioNames;
using static Checks.Rig;

namespace Checks;

internal static class Interop
{
    private const BindingFlags Statics = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>That is what IL2CPP and Mono's ahead-of-time compiler ask of them.</summary>
    public static void CallbacksAreStatic()
    {
        var fields = typeof(Engine).Assembly.GetType("Audiograph.Callbacks")!.GetFields(Statics);
        var callbacks = fields.Select(field => field.GetValue(null)).OfType<Delegate>().ToList();
        Expect(callbacks.Count == 4, callbacks.Count);
        foreach (var method in callbacks.Select(callback => callback.Method))
        {
            Expect(method.IsStatic && method.GetCustomAttributes().Any(it => it.GetType().Name == "MonoPInvokeCallbackAttribute"), method);
        }
    }

    public static void EveryDeclarationIsInTheLibrary()
    {
        var functions = typeof(Engine).Assembly.GetType("Audiograph.Native")!.GetMethods(Statics);
        Expect(functions.Length > 100, functions.Length);
        Array.ForEach(functions, Marshal.Prelink);
    }

    public static void AForgottenEngineClosesItsStreams()
    {
        var file = File.OpenRead("level.bank");
        // On a thread of its own, so that no stack that Mono scans still points at it.
        var game = new Thread(() =>
        {
            var rig = new Rig();
            rig.Engine.Banks.Load(Bank.FromStream(file));
            rig.Engine.Post("level/music");
            Expect(rig.Tick(40) > 0.01f && file.CanRead);
        });
        game.Start();
        game.Join();
        for (var tries = 0; tries < 100 && file.CanRead; tries++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Thread.Sleep(10);
        }
        Expect(!file.CanRead);
    }

    public static void BanksCanBeListed()
    {
        using var rig = new Rig();
        var banks = rig.Engine.Banks;
        Expect(banks.Events.Contains("odd/\"é\\ </b> ${😀}") && banks.NameOf(Events.OddU00e9BU1f600) == Events.OddU00e9BU1f600.Name);
        Expect(banks.EventInfo("engine") is { Loops: true, AudibleRadiusM: 40, Bus: "sfx" }, banks.EventInfo("engine"));
        Expect(banks.ParameterInfo("surface").Labels.SequenceEqual(["grass", "wood"]));
        banks.Load("level.bank");
        banks.Hold("level");
        banks.Unload("level");
        Expect(banks.Loaded.SequenceEqual(["main", "level"]));
        banks.Unload("level");
        Expect(banks.Loaded.SequenceEqual(["main"]));
    }
}
