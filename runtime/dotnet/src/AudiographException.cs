namespace Audiograph;

/// <summary>A call was refused, and changed nothing.</summary>
public sealed class AudiographException(ErrorCode code, string message) : Exception(message)
{
    /// <summary>The kind of reason.</summary>
    public ErrorCode Code { get; } = code;
}
