//! The loaded dialogue lines, by locale and key.

use std::sync::Arc;

use audiograph_schema::{self as schema, Assets, Kind, Line, LineId, LocaleId, Name};
use serde::{Deserialize, Serialize};

use super::{Names, Take, Takes};

#[derive(Default)]
pub(crate) struct Script {
    locales: Box<[Locale]>,
    /// The one that serves until the game chooses.
    first: usize,
}

struct Locale {
    id: LocaleId,
    name: Name,
    /// The index of its name.
    index: u32,
    /// Itself and its fallbacks.
    chain: Box<[usize]>,
    /// None while its bank is not loaded.
    reels: Box<[Arc<Take>]>,
    /// Each line's id, reel and row, in order.
    lines: Box<[(LineId, u32, u32)]>,
}

/// One line of a reel.
#[derive(Clone)]
pub(crate) struct Row {
    pub take: Arc<Take>,
    row: u32,
}

/// A line as one locale has it, with what it lacks taken from its fallbacks.
#[derive(Clone)]
pub(crate) struct Words {
    pub speaker: Row,
    pub text: Row,
    pub audio: Option<Row>,
}

/// How a `Line` node takes its turn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Speech {
    pub key: Option<LineId>,
    pub conversation: Option<LineId>,
    pub is_bark: bool,
    pub priority: u8,
    pub interrupts: bool,
    pub expire_ms: f32,
    pub no_repeat_s: f32,
    pub gap_ms: f32,
}

impl Speech {
    pub fn link(source: &schema::Speech) -> Self {
        let schema::Speech { bark, priority, interrupts, no_repeat_s, gap_ms, .. } = *source;
        let [key, conversation] = [&source.key, &source.conversation].map(|name| name.as_deref().map(LineId::new));
        let expire_ms = source.expire_ms.unwrap_or(if bark { 0.0 } else { f32::INFINITY });
        Self { key, conversation, is_bark: bark, priority, interrupts, expire_ms, no_repeat_s, gap_ms }
    }
}

impl Row {
    pub fn line(&self) -> Line<'_> {
        self.take.clip.reel.as_ref().and_then(|reel| reel.line(self.row as usize)).unwrap_or_default()
    }

    pub fn locale(&self) -> Option<&Name> {
        self.take.clip.reel.as_ref().map(|reel| &reel.locale)
    }
}

impl Words {
    /// That of its audio, or else a plausible time to read it in.
    pub fn length_s(&self) -> f64 {
        match &self.audio {
            Some(audio) => f64::from(audio.line().frames) / f64::from(audio.take.clip.sample_rate),
            None => self.text.line().reading_time_s(),
        }
    }

    pub fn mouth(&self) -> &[u8] {
        self.audio.as_ref().map_or(&[], |audio| audio.line().mouth)
    }
}

impl Script {
    pub fn link(assets: &Assets, takes: &Takes, names: &mut Names) -> Self {
        let mut all: Vec<Name> = assets.locales.keys().cloned().collect();
        if all.is_empty() {
            all.push(Name::default());
        }
        let mut reels: Vec<_> =
            takes.iter().filter_map(|(name, take)| Some((name, take, take.clip.reel.as_ref()?))).collect();
        reels.sort_by_key(|(name, ..)| *name);
        let place = |name: &Name| all.binary_search(name).ok();
        let locale = |name: &Name| {
            let own = || reels.iter().filter(|(.., reel)| reel.locale == *name);
            let rows = own().zip(0..).flat_map(|((.., reel), at)| {
                reel.lines().zip(0..).map(move |(line, row)| (LineId::new(line.key), at, row))
            });
            let mut lines: Box<[_]> = rows.collect();
            lines.sort_unstable();
            Locale {
                id: LocaleId::new(name),
                name: name.clone(),
                index: names.intern(Kind::Locale, name),
                chain: assets.fallbacks(name).filter_map(place).collect(),
                reels: own().map(|(_, take, _)| Arc::clone(take)).collect(),
                lines,
            }
        };
        Self { locales: all.iter().map(locale).collect(), first: place(&assets.first_locale()).unwrap_or(0) }
    }

    /// Each locale's id and name.
    pub fn locales(&self) -> impl Iterator<Item = (LocaleId, &Name)> {
        self.locales.iter().filter(|locale| !locale.name.is_empty()).map(|locale| (locale.id, &locale.name))
    }

    /// The key of each line that is loaded for a locale or its fallbacks. One may come several times.
    pub fn keys(&self, chosen: Option<LocaleId>) -> impl Iterator<Item = &str> {
        let reels = self.chain(chosen).flat_map(|locale| &locale.reels).filter_map(|take| take.clip.reel.as_ref());
        reels.flat_map(|reel| reel.lines().map(|line| line.key))
    }

    fn chain(&self, chosen: Option<LocaleId>) -> impl Iterator<Item = &Locale> {
        let start = self.locales.iter().find(|locale| Some(locale.id) == chosen).or(self.locales.get(self.first));
        start.into_iter().flat_map(|locale| &locale.chain).map(|&index| &self.locales[index])
    }

    /// The name of the locale that serves when the game has `chosen` one, or none.
    pub fn current(&self, chosen: Option<LocaleId>) -> Name {
        self.chain(chosen).next().map(|locale| locale.name.clone()).unwrap_or_default()
    }

    /// The error holds the index of a locale that might have the line, but is not loaded.
    pub fn find(&self, id: LineId, chosen: Option<LocaleId>) -> Result<Words, Option<u32>> {
        let first = |has: fn(&Row) -> bool| self.chain(chosen).filter_map(|locale| locale.row(id)).find(has);
        let audio = first(|row| row.line().frames > 0 && row.take.clip.channels <= 2);
        let Some(text) = first(|row| !row.line().text.is_empty()).or(audio.clone()) else {
            let is_absent = |locale: &&Locale| locale.reels.is_empty() && !locale.name.is_empty();
            return Err(self.chain(chosen).find(is_absent).map(|locale| locale.index));
        };
        Ok(Words { speaker: first(|row| !row.line().speaker.is_empty()).unwrap_or(text.clone()), text, audio })
    }

    /// Whether the bank that `row` came from is still loaded.
    pub fn is_loaded(&self, row: &Row) -> bool {
        self.locales.iter().any(|locale| Some(&locale.name) == row.locale() && !locale.reels.is_empty())
    }
}

impl Locale {
    fn row(&self, id: LineId) -> Option<Row> {
        let (_, reel, row) = self.lines[self.lines.binary_search_by_key(&id, |line| line.0).ok()?];
        Some(Row { take: self.reels[reel as usize].clone(), row })
    }
}
