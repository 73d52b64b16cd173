namespace Audiograph;

// Each kind of name has a type, so that they cannot be mixed up. A string converts to any of them with no garbage.

/// <summary>The name of an event, and its hash.</summary>
public readonly record struct EventId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator EventId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(EventId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a parameter, and its hash.</summary>
public readonly record struct ParameterId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator ParameterId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(ParameterId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a label, and its hash.</summary>
public readonly record struct LabelId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator LabelId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(LabelId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a bus, and its hash.</summary>
public readonly record struct BusId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator BusId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(BusId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a zone, and its hash.</summary>
public readonly record struct ZoneId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator ZoneId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(ZoneId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a map, and its hash.</summary>
public readonly record struct MapId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator MapId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(MapId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a door, and its hash.</summary>
public readonly record struct DoorId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator DoorId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(DoorId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a dialogue line, and its hash.</summary>
public readonly record struct LineId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator LineId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(LineId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}

/// <summary>The name of a locale, and its hash.</summary>
public readonly record struct LocaleId(ulong Hash)
{
    /// <summary>Null if only the hash is known.</summary>
    public string? Name { get; private init; }

    /// <summary>Hashes a name.</summary>
    public static implicit operator LocaleId(string name) => new(Utf8.Id(name)) { Name = name };

    /// <inheritdoc/>
    public bool Equals(LocaleId other) => Hash == other.Hash;

    /// <inheritdoc/>
    public override int GetHashCode() => Hash.GetHashCode();

    /// <inheritdoc/>
    public override string ToString() => Name ?? $"0x{Hash:x16}";
}
