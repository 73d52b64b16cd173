using System.Numerics;
using System.Runtime.InteropServices;

namespace Audiograph;

/// <summary>Between the C library's types and those of .NET.</summary>
internal static unsafe class Conversions
{
    public static AgVector ToNative(this Vector3 vector) => new() { X = vector.X, Y = vector.Y, Z = vector.Z };

    public static Vector3 ToVector(this AgVector vector) => new(vector.X, vector.Y, vector.Z);

    public static byte ToNative(this bool flag) => flag ? (byte)1 : (byte)0;

    /// <summary>Mono 6.8 cannot index or pin a read-only span in code that was compiled for .NET Standard.</summary>
    public static ref T At<T>(this ReadOnlySpan<T> items, int index) => ref MemoryMarshal.GetReference(items[index..]);

    public static Bearing? ToBearing(this AgBearing it) =>
        it.IsKnown != 0 ? new Bearing(it.AzimuthDeg, it.ElevationDeg, it.DistanceM) : null;

    /// <summary>Throws unless the call worked. The library saw only hashes, so the names that it was given go back in.</summary>
    public static void Check(this ErrorCode code, string? name = null, string? otherName = null)
    {
        if (code != ErrorCode.Ok)
        {
            throw code.ToException(name, otherName);
        }
    }

    /// <summary>The same for a call on an instance, which may end at any moment.</summary>
    public static void CheckUnlessStale(this ErrorCode code, string? name = null, string? otherName = null) =>
        (code == ErrorCode.Stale ? ErrorCode.Ok : code).Check(name, otherName);

    public static AudiographException ToException(this ErrorCode code, params string?[] names)
    {
        var message = Utf8.Decode(Native.ag_last_error());
        foreach (var name in names.OfType<string>())
        {
            message = message.Replace($"with id 0x{Utf8.Id(name):x16}", $"\"{name}\"", StringComparison.Ordinal);
        }
        return new AudiographException(code, message);
    }
}
