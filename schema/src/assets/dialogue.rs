use std::collections::BTreeMap;

use super::{Assets, Kind};
use crate::{
    Name, Ref,
    describe::{Walker, asset},
};

/// The most locales in a chain of fallbacks.
pub const MAX_FALLBACKS: usize = 8;

/// A spreadsheet of dialogue lines, with columns for the key, the speaker, the text and the audio file.
#[asset]
pub struct LineTable {
    /// A CSV or TSV file, or an `.xlsx` or `.ods` workbook.
    #[field(required, file)]
    pub file: String,
    /// The locale that it is written in. Without one it serves the project's first locale, and every other that has
    /// a column such as `text es` or `file es`.
    pub locale: Option<Ref<Locale>>,
    /// Where each line's audio is, such as `"vo/{locale}/{key}.wav"`. It may also hold `{speaker}` and `{file}`.
    #[field(default = "{file}".into())]
    pub audio: String,
    /// The headings of the `key`, `speaker`, `text` and `file` columns, where they are not usual ones. A locale's
    /// are named as in `"es"` and `"file es"`.
    pub columns: BTreeMap<Name, String>,
    /// The file's encoding if it is not UTF-8 and has no byte-order mark, such as `"windows-1251"` or `"shift_jis"`.
    pub encoding: Option<String>,
}

/// A language of dialogue. Its lines go into a bank of their own.
#[asset]
pub struct Locale {
    /// Supplies the text or audio that this one lacks.
    pub fallback: Option<Ref<Locale>>,
    /// It is meant to lack lines, as a regional variant does, so the build does not warn of them.
    pub partial: bool,
}

/// How a line is spoken. A speaker says one line at a time, and so does a conversation.
#[asset(check)]
pub struct Speech {
    /// The line. If left out, the post names it.
    pub key: Option<Name>,
    /// Lines of one conversation take turns, whoever speaks them.
    pub conversation: Option<Name>,
    /// A remark in passing. It never starts during a line that is not a bark, and is cut off by one.
    pub bark: bool,
    /// Of the lines that wait, the highest goes first, and then the oldest.
    #[field(default = 50, range = 0..=100)]
    pub priority: u8,
    /// Cuts off the lines in its way, unless one has a higher priority.
    pub interrupts: bool,
    /// Gives up after waiting this long for its turn. If left out, a bark does not wait and other lines wait for ever.
    #[field(range = 0..=3_600_000)]
    pub expire_ms: Option<f32>,
    /// Once spoken, the same line is refused for this long.
    #[field(range = 0..=86_400)]
    pub no_repeat_s: f32,
    /// The pause after it, before the next line has its turn. Ducks hold through it.
    #[field(default = 250.0, range = 0..=60_000)]
    pub gap_ms: f32,
}

impl Speech {
    fn check(&self, walker: &mut Walker<'_>) {
        for (field, name) in [("key", &self.key), ("conversation", &self.conversation)] {
            if name.as_ref().is_some_and(|name| name.trim().is_empty()) {
                walker.fault_in(field, format!("`{field}` is empty"), "leave it out instead");
            }
        }
    }
}

impl Locale {
    /// The name of the bank that holds a locale's lines.
    pub fn bank(locale: &str) -> Name {
        if locale.is_empty() { crate::bank::MAIN.into() } else { format!("lines_{locale}").into() }
    }
}

impl Assets {
    /// The locale that a game starts in: the project's, or else the first with no fallback. A project that defines no
    /// locales has one with an empty name.
    pub fn first_locale(&self) -> Name {
        let chosen = self.project.as_ref().and_then(|project| project.locale.as_ref()).map(|locale| &locale.name);
        let root = || self.names(Kind::Locale).find(|name| self.locales[*name].fallback.is_none());
        chosen.or_else(root).cloned().unwrap_or_default()
    }

    /// A locale and then its fallbacks, in the order in which a line is looked for.
    pub fn fallbacks<'a>(&'a self, locale: &'a Name) -> impl Iterator<Item = &'a Name> {
        let next = |name: &&Name| Some(&self.locales.get(*name)?.fallback.as_ref()?.name);
        std::iter::successors(Some(locale), next).take(MAX_FALLBACKS)
    }
}
