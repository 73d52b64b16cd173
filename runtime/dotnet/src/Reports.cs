namespace Audiograph;

/// <summary>Something that happened to an instance, on a frame of the audio clock.</summary>
/// <param name="What">What happened.</param>
/// <param name="Frame">When.</param>
/// <param name="Instance">To which instance.</param>
/// <param name="Event">Its event.</param>
/// <param name="Text">A marker's name, a line's words, or the reason for a silence. It may be empty.</param>
/// <param name="Beat">Zeros, but for <see cref="Happening.BeatAhead"/>.</param>
public readonly record struct Notification(Happening What, ulong Frame, Instance Instance, EventId Event, string Text, Beat Beat);

/// <summary>A beat of music. Bars and beats count from 1.</summary>
public readonly record struct Beat(int Bar, int BeatInBar, int BeatsPerBar, float Bpm);

/// <summary>Where a sound is, as the listener faces. An azimuth of 90 is to the right.</summary>
public readonly record struct Bearing(float AzimuthDeg, float ElevationDeg, float DistanceM);

/// <summary>A line that is being spoken, between two frames of the audio clock. The mouth is open from 0 to 1.</summary>
public readonly record struct Subtitle(
    Instance Instance, string Key, string Speaker, string Text, ulong Start, ulong End, float Mouth, Bearing? Bearing);

/// <summary>Words for a sound that is playing, for players who cannot hear it.</summary>
public readonly record struct Caption(Instance Instance, string Text, Bearing? Bearing);

/// <summary>A bus's level after its fader, over about the last 50 ms.</summary>
public readonly record struct BusLevel(float PeakDb, float RmsDb);

/// <summary>The audio clock, and totals for a log or an overlay. <c>Cpu</c> is a share of one core.</summary>
public readonly record struct Status(
    ulong Clock, int SampleRate, int Instances, int Voices, int VirtualVoices, int Streams, ulong Underruns, float Cpu, ulong MediaBytes);

/// <summary>What an event is like. Its length is infinite if it can last until stopped, and its radius if it has no attenuation.</summary>
public readonly record struct EventInfo(double LengthS, float AudibleRadiusM, string Caption, string Bus, bool IsPositional, bool Loops);

/// <summary>A parameter that a game can set. A number has no labels.</summary>
public readonly record struct ParameterInfo(float Min, float Max, float Initial, IReadOnlyList<string> Labels);

/// <summary>A sound card. Its id stays the same from run to run.</summary>
public readonly record struct Device(string Id, string Name);

/// <summary>Where the sound is going, and the time from its being mixed to its being heard.</summary>
public readonly record struct OutputStatus(OutputState State, string Text, double LatencyS);
