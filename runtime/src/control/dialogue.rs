//! Locales, subtitles and captions.

use audiograph_schema::{
    Kind, LineId, Locale, LocaleId, Name,
    command::{Command, Instance},
    mouth_at,
    telemetry::{Caption, Subtitle},
};

use super::{Engine, Error, Key, directory::Directory};
use crate::linked::Words;

/// What a line of dialogue is like in the current locale, before it is posted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LineInfo {
    /// Who says it; may be empty.
    pub speaker: String,
    /// What is said; may be empty.
    pub text: String,
    /// How long it lasts at its own pitch.
    pub length_s: f64,
    /// The locale whose recording is played, which may be a fallback. `None` if there is no recording yet.
    pub audio_from: Option<Name>,
    /// How far the mouth is open, from 0 to 255, at [`MOUTH_RATE`](crate::MOUTH_RATE) values a second.
    pub mouth: Vec<u8>,
}

impl LineInfo {
    /// How far the mouth is open at a time into the line, from 0 to 1.
    pub fn mouth_at(&self, seconds: f64) -> f32 {
        mouth_at(&self.mouth, seconds)
    }
}

impl Engine {
    /// Switches the language of dialogue. A line that is being spoken finishes, and those that wait change.
    ///
    /// Lines come from the locale's bank, `lines_NAME`, and from those of its fallbacks, as far as they are loaded.
    pub fn set_locale<'a>(&mut self, locale: impl Into<Key<'a, LocaleId>>) -> Result<(), Error> {
        let locale = locale.into();
        {
            let directory = &mut self.hub.lock().directory;
            if !directory.script.locales().any(|(id, _)| id == locale.id) {
                return Err(Error::UnknownLocale(locale.to_string()));
            }
            directory.locale = Some(locale.id);
        }
        self.push(Command::Locale(locale.id));
        Ok(())
    }

    /// The language of dialogue. Empty if the project defines no locales.
    pub fn locale(&self) -> Name {
        let directory = &self.hub.lock().directory;
        directory.script.current(directory.locale)
    }

    /// Every locale of the project, whether or not its bank is loaded.
    pub fn locales(&self) -> Vec<Name> {
        self.hub.lock().directory.script.locales().map(|(_, name)| name.clone()).collect()
    }

    /// A line's text, length and mouth envelope.
    pub fn line_info<'a>(&self, line: impl Into<Key<'a, LineId>>) -> Result<LineInfo, Error> {
        let words = self.hub.lock().directory.words(line.into())?;
        Ok(LineInfo {
            speaker: words.speaker.line().speaker.into(),
            text: words.text.line().text.into(),
            length_s: words.length_s(),
            audio_from: words.audio.as_ref().and_then(|audio| audio.locale().cloned()),
            mouth: words.mouth().into(),
        })
    }

    /// The lines that are being spoken within range, in the order in which they were asked for: what to draw now.
    pub fn subtitles(&self) -> Vec<Subtitle> {
        let lines = self.hub.shared.report().lines.clone();
        let in_range = lines.iter().filter(|(_, spoken)| spoken.bearing.is_none_or(|bearing| bearing.in_range));
        in_range.map(|(instance, spoken)| spoken.named(*instance)).collect()
    }

    /// How far the mouth of an instance's speaker is open now, from 0 to 1. It is shut when no line is being spoken.
    pub fn mouth(&self, instance: Instance) -> f32 {
        let report = self.hub.shared.report();
        report.lines.iter().find(|(speaker, _)| *speaker == instance).map_or(0.0, |(_, spoken)| spoken.mouth())
    }

    /// The captioned sounds that are playing within range, with where each is now.
    pub fn captions(&self) -> Vec<Caption> {
        let listed = self.hub.shared.report().captions.clone();
        let locked = self.hub.lock();
        let translated = |mut caption| {
            locked.directory.translate(&mut caption);
            caption
        };
        listed.iter().map(|(instance, captioned)| translated(captioned.named(*instance))).collect()
    }
}

impl Directory {
    pub(super) fn words(&self, line: Key<'_, LineId>) -> Result<Words, Error> {
        self.script.find(line.id, self.locale).map_err(|absent| match absent {
            Some(locale) => Error::LinesNotLoaded {
                line: line.to_string(),
                bank: Locale::bank(&self.names.name(Kind::Locale, locale)),
            },
            None => Error::UnknownLine(line.to_string()),
        })
    }

    pub(super) fn translate(&self, caption: &mut Caption) {
        if let Ok(words) = self.script.find(LineId::new(&caption.text), self.locale) {
            caption.text = words.text.line().text.into();
        }
    }
}
