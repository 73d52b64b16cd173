using System.Runtime.InteropServices;
using System.Text;

namespace Audiograph;

/// <summary>Text on its way to and from the C library.</summary>
internal static unsafe class Utf8
{
    private const int MostKept = 4096;
    private static readonly Dictionary<ulong, string> Kept = [];

    /// <summary>With a zero at its end. Null stays null.</summary>
    public static byte[]? Encode(string? text) =>
        text is null ? null
        : text.Contains('\0', StringComparison.Ordinal) ? throw new ArgumentException("Text cannot hold a zero.", nameof(text))
        : Encoding.UTF8.GetBytes(text + '\0');

    public static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

    /// <summary>For text that comes again and again, such as a marker's name. Only the first time makes a string.</summary>
    public static string Intern(byte* text)
    {
        var length = 0;
        while (text != null && text[length] != 0)
        {
            length++;
        }
        var hash = Hash(new Span<byte>(text, length));
        lock (Kept)
        {
            if (!Kept.TryGetValue(hash, out var kept))
            {
                if (Kept.Count == MostKept)
                {
                    Kept.Clear();
                }
                Kept[hash] = kept = Decode(text);
            }
            return kept;
        }
    }

    /// <summary>What <c>ag_id</c> gives. It is worked out here, so that a constant needs no library.</summary>
    public static ulong Id(string name)
    {
        var length = Encoding.UTF8.GetByteCount(name ?? throw new ArgumentNullException(nameof(name)));
        Span<byte> bytes = length <= 512 ? stackalloc byte[length] : new byte[length];
        Encoding.UTF8.GetBytes(name, bytes);
        return Hash(bytes);
    }

    /// <summary>64-bit FNV-1a.</summary>
    private static ulong Hash(Span<byte> bytes)
    {
        var hash = 0xcbf29ce484222325;
        foreach (var next in bytes)
        {
            hash = unchecked((hash ^ next) * 0x100000001b3);
        }
        return hash;
    }
}
