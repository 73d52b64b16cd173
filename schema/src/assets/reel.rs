use serde::{Deserialize, Serialize};

use crate::Name;

/// How many values of a mouth envelope cover a second.
pub const MOUTH_RATE: u32 = 25;

/// Some dialogue lines of one locale, whose audio lies end to end in one [`Clip`](super::Clip).
///
/// A line then costs only its text and its envelope in memory, and no Vorbis header of its own on disk. An edit
/// still changes only one small clip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reel {
    /// Empty in a project that defines no locales.
    pub locale: Name,
    rows: Box<[Row]>,
    /// Each line's key, speaker and text.
    words: Box<str>,
    #[serde(with = "serde_bytes")]
    mouths: Box<[u8]>,
}

/// A line's first frame, its frames, its level, and where its key, speaker, text and envelope end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Row(u64, u32, f32, [u32; 4]);

/// One line of a [`Reel`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line<'a> {
    /// What a post names it by.
    pub key: &'a str,
    /// Who says it; may be empty.
    pub speaker: &'a str,
    /// Its subtitle; may be empty.
    pub text: &'a str,
    /// Its first frame in the reel's clip.
    pub start: u64,
    /// Its length. Zero if it has no audio.
    pub frames: u32,
    /// As [`Clip::rms`](super::Clip::rms).
    pub rms: f32,
    /// How far the mouth is open, from 0 to 255, at [`MOUTH_RATE`].
    pub mouth: &'a [u8],
}

impl Reel {
    /// Packs lines.
    pub fn new<'a>(locale: Name, lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        // Growing and then shrinking would leave a hole in the heap beside each of thousands of reels.
        let lines = Vec::from_iter(lines);
        let mut words =
            String::with_capacity(lines.iter().map(|it| it.key.len() + it.speaker.len() + it.text.len()).sum());
        let mut mouths = Vec::with_capacity(lines.iter().map(|line| line.mouth.len()).sum());
        let row = |line: Line<'_>| {
            let [key, speaker, text] = [line.key, line.speaker, line.text].map(|part| {
                words.push_str(part);
                words.len() as u32
            });
            mouths.extend_from_slice(line.mouth);
            Row(line.start, line.frames, line.rms, [key, speaker, text, mouths.len() as u32])
        };
        let rows = lines.iter().copied().map(row).collect();
        Self { locale, rows, words: words.into(), mouths: mouths.into() }
    }

    /// One line. `None` past the last, or if the reel is damaged.
    pub fn line(&self, index: usize) -> Option<Line<'_>> {
        let Row(start, frames, rms, ends) = *self.rows.get(index)?;
        let [.., words_from, mouth_from] = index.checked_sub(1).map_or([0; 4], |before| self.rows[before].3);
        let words = |from: u32, to: u32| self.words.get(from as usize..to as usize);
        let (key, speaker, text) = (words(words_from, ends[0])?, words(ends[0], ends[1])?, words(ends[1], ends[2])?);
        let mouth = self.mouths.get(mouth_from as usize..ends[3] as usize)?;
        Some(Line { key, speaker, text, start, frames, rms, mouth })
    }

    /// Its lines, in order.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        (0..).map_while(|index| self.line(index))
    }

    /// Whether every line can be read, and lies within a clip of `frames`.
    pub fn fits(&self, frames: u64) -> bool {
        let fits = |line: &Line<'_>| {
            line.start.saturating_add(line.frames.into()) <= frames && line.rms.is_finite() && line.rms >= 0.0
        };
        self.lines().filter(fits).count() == self.rows.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.rows) + self.words.len() + self.mouths.len()) as u64
    }
}

impl Line<'_> {
    /// A plausible time to say the text in: 15 letters a second, or 6 of Chinese, Japanese or Korean, plus a breath.
    pub fn reading_time_s(&self) -> f64 {
        let seconds = |letter| match letter {
            '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => 1.0 / 6.0,
            _ => 1.0 / 15.0,
        };
        // Bounded, since the audio thread asks.
        (0.5 + self.text.chars().take(1000).map(seconds).sum::<f64>()).max(1.0)
    }
}

/// How far a mouth is open, from 0 to 1, at a time into an envelope. It is shut before the start and after the end.
pub fn mouth_at(envelope: &[u8], seconds: f64) -> f32 {
    // Each value describes the middle of its stretch.
    let place = seconds * f64::from(MOUTH_RATE) + 0.5;
    if !(0.5..envelope.len() as f64 + 1.0).contains(&place) {
        return 0.0;
    }
    let value =
        |index: usize| index.checked_sub(1).and_then(|index| envelope.get(index)).map_or(0.0, |&it| f32::from(it));
    let (before, after) = (value(place as usize), value(place as usize + 1));
    (before + (after - before) * place.fract() as f32) / 255.0
}
