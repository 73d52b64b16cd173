use std::fmt::Display;
use std::io;

/// The result of anything that reads or changes audio.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file cannot be imported, or what is doubtful about one that can.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause, worded to follow the file's name and a colon.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// The setting at fault, if it is not the file.
    pub field: Option<&'static str>,
}

impl Error {
    /// An error with no hint.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), hint: None, field: None }
    }

    /// Adds what to do about it.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Lays the fault on a setting.
    pub fn field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    /// Says how far into the audio the fault lies.
    pub(crate) fn at(self, frame: u64, sample_rate: u32) -> Self {
        Self { message: format!("{}, at {:.1} s", self.message, frame as f64 / f64::from(sample_rate)), ..self }
    }

    pub(crate) fn fewer_frames(declared: u64, found: u64) -> Self {
        Self::new(format!("the file is truncated or damaged: it declares {declared} frames, and {found} could be read"))
            .hint("copy or export it again")
    }

    pub(crate) fn joined() -> Self {
        Self::new("it is several files joined end to end, which only MP3 allows")
            .hint("join them in an audio editor, or import each alone")
    }

    pub(crate) fn no_audio() -> Self {
        Self::new("it holds no audio").hint("export it again")
    }

    pub(crate) fn truncated(detail: impl Display) -> Self {
        Self::new(format!("the file is truncated: {detail}")).hint("copy or export it again")
    }

    pub(crate) fn short_of(declared: u64, present: u64) -> Self {
        Self::truncated(format!("it declares {declared} bytes of audio, and has {present}"))
    }

    pub(crate) fn damaged(detail: impl Display) -> Self {
        Self::new(format!("the file is damaged: {detail}")).hint("copy or export it again")
    }

    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::new(format!("{what} is not supported")).hint("export it as PCM WAV or FLAC")
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::truncated("it ends in the middle of its data"),
            _ => Self::new(error.to_string()),
        }
    }
}
