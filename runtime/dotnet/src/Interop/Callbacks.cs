using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Audiograph;

/// <summary>Ahead-of-time compilers look for an attribute of this name, in any namespace.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type { get; } = type;
}

/// <summary>All that the C library calls. Each is static, and lets no exception out.</summary>
internal static unsafe class Callbacks
{
    // These fields keep the delegates alive.
    private static readonly AgReaderRead ReadDelegate = Read;
    private static readonly AgReaderClose CloseDelegate = Close;
    private static readonly AgLog LogDelegate = Log;
    private static readonly AgRayCast CastDelegate = Cast;
    private static readonly IntPtr CastPointer = Marshal.GetFunctionPointerForDelegate(CastDelegate);

    // Logs and rays come on the thread whose call asked for them.
    [ThreadStatic] private static Queue<(Severity, string)>? logged;
    [ThreadStatic] private static (Engine Engine, RayCast Cast, ExceptionDispatchInfo? Thrown) casting;

    public static IntPtr LogPointer => Marshal.GetFunctionPointerForDelegate(LogDelegate);

    /// <summary>The library disposes of the stream when it has done with it.</summary>
    public static AgReader Reader(Stream stream) => new()
    {
        Size = (ulong)stream.Length,
        User = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(stream)),
        Read = Marshal.GetFunctionPointerForDelegate(ReadDelegate),
        Close = Marshal.GetFunctionPointerForDelegate(CloseDelegate),
    };

    public static bool TakeLogged(out (Severity Severity, string Text) message)
    {
        message = default;
        return logged?.TryDequeue(out message) ?? false;
    }

    public static void CastRays(Engine engine, int budget, RayCast cast)
    {
        var outer = casting;
        casting = (engine, cast, null);
        try
        {
            var result = Native.ag_cast_rays(engine.Handle, checked((nuint)budget), CastPointer, null);
            casting.Thrown?.Throw();
            result.Check();
        }
        finally
        {
            casting = outer;
        }
    }

    [MonoPInvokeCallback(typeof(AgReaderRead))]
    private static byte Read(void* user, ulong offset, void* buffer, nuint count)
    {
        try
        {
            var stream = (Stream)GCHandle.FromIntPtr((IntPtr)user).Target;
            stream.Position = (long)offset;
            var rest = new Span<byte>(buffer, checked((int)count));
            while (!rest.IsEmpty && stream.Read(rest) is > 0 and var read)
            {
                rest = rest[read..];
            }
            return rest.IsEmpty ? (byte)1 : (byte)0;
        }
        catch (Exception)
        {
            return 0;
        }
    }

    [MonoPInvokeCallback(typeof(AgReaderClose))]
    private static void Close(void* user)
    {
        var handle = GCHandle.FromIntPtr((IntPtr)user);
        try
        {
            ((Stream)handle.Target).Dispose();
        }
        catch (Exception)
        {
            // Nothing was written, so nothing is lost.
        }
        handle.Free();
    }

    [MonoPInvokeCallback(typeof(AgLog))]
    private static void Log(void* user, Severity severity, byte* message) =>
        (logged ??= new()).Enqueue((severity, Utf8.Decode(message)));

    [MonoPInvokeCallback(typeof(AgRayCast))]
    private static AgBlocked Cast(void* user, AgEmitter emitter, AgVector from, AgVector to)
    {
        try
        {
            var (engine, cast, thrown) = casting;
            var met = thrown is null ? cast(new Emitter(engine, emitter), from.ToVector(), to.ToVector()) : default;
            return new AgBlocked { Occlusion = met.Occlusion, Obstruction = met.Obstruction };
        }
        catch (Exception thrown)
        {
            casting.Thrown = ExceptionDispatchInfo.Capture(thrown);
            return default;
        }
    }
}
