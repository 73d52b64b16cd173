namespace Audiograph;

/// <summary>An engine's language, and the words to draw.</summary>
public sealed unsafe class Dialogue
{
    private const int MostAtOnce = 64;
    private readonly Engine engine;

    internal Dialogue(Engine engine) => this.engine = engine;

    /// <summary>The language. Its lines come from the bank <c>lines_NAME</c>, and from those of its fallbacks.</summary>
    public LocaleId Locale
    {
        get
        {
            byte* name;
            Native.ag_locale(engine.Handle, &name).Check();
            return Utf8.Intern(name);
        }
        set => Native.ag_set_locale(engine.Handle, value.Hash).Check(value.Name);
    }

    /// <summary>Replaces what is in <paramref name="lines"/> with those that are being spoken within range, up to 64.</summary>
    public void GetSubtitles(ICollection<Subtitle> lines)
    {
        var items = stackalloc AgSubtitle[MostAtOnce];
        nuint count;
        Native.ag_subtitles(engine.Handle, items, MostAtOnce, &count).Check();
        lines.Clear();
        foreach (var it in new Span<AgSubtitle>(items, Math.Min((int)count, MostAtOnce)))
        {
            var (key, speaker, text) = (Utf8.Intern(it.Key), Utf8.Intern(it.Speaker), Utf8.Intern(it.Text));
            lines.Add(new Subtitle(new Instance(engine, it.Instance), key, speaker, text, it.Start, it.End, it.Mouth, it.Bearing.ToBearing()));
        }
    }

    /// <summary>Replaces what is in <paramref name="captions"/> with those of the sounds within range, up to 64.</summary>
    public void GetCaptions(ICollection<Caption> captions)
    {
        var items = stackalloc AgCaption[MostAtOnce];
        nuint count;
        Native.ag_captions(engine.Handle, items, MostAtOnce, &count).Check();
        captions.Clear();
        foreach (var it in new Span<AgCaption>(items, Math.Min((int)count, MostAtOnce)))
        {
            captions.Add(new Caption(new Instance(engine, it.Instance), Utf8.Intern(it.Text), it.Bearing.ToBearing()));
        }
    }
}
