namespace Audiograph;

/// <summary>
/// A bank that has been read, verified and decoded. Making one is the slow part of loading, and any thread can do it.
/// Dispose of it once it is loaded: the engine keeps what it needs.
/// </summary>
public sealed unsafe class Bank : IDisposable
{
    private Bank(IntPtr owned)
    {
        Handle = new AgBankHandle(owned);
        Name = Utf8.Decode(Native.ag_bank_name(Handle));
    }

    /// <summary><c>main</c>, or the name that the designer gave it.</summary>
    public string Name { get; }

    internal AgBankHandle Handle { get; }

    /// <summary>Reads a file. If the bank has streams, the file stays open until it is unloaded.</summary>
    public static Bank Open(string path)
    {
        IntPtr bank;
        fixed (byte* text = Utf8.Encode(path))
        {
            Native.ag_bank_open(text, &bank).Check();
        }
        return new Bank(bank);
    }

    /// <summary>Reads a copy of the bytes.</summary>
    public static Bank FromBytes(ReadOnlySpan<byte> bytes)
    {
        IntPtr bank;
        fixed (byte* first = &bytes.At(0))
        {
            Native.ag_bank_from_bytes(bytes.IsEmpty ? &bank : first, (nuint)bytes.Length, &bank).Check();
        }
        return new Bank(bank);
    }

    /// <summary>
    /// Reads a stream from its start, and owns it from now on. Worker threads go on reading it while the bank has
    /// streamed clips. One that cannot seek, such as an entry of an archive, is read into memory.
    /// </summary>
    public static Bank FromStream(Stream stream)
    {
        if (!(stream ?? throw new ArgumentNullException(nameof(stream))).CanSeek)
        {
            using var source = stream;
            source.CopyTo(stream = new MemoryStream());
        }
        IntPtr bank;
        Native.ag_bank_from_reader(Callbacks.Reader(stream), &bank).Check();
        return new Bank(bank);
    }

    /// <inheritdoc/>
    public void Dispose() => Handle.Dispose();
}
