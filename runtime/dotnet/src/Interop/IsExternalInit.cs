namespace System.Runtime.CompilerServices;

/// <summary>Records need it, and .NET Standard lacks it.</summary>
internal static class IsExternalInit;
