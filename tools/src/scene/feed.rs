use std::{error::Error, path::Path};

use audiograph_media::{Signal, Source};
use audiograph_runtime::{Engine, Input};

/// An audio file that is pushed to an `Input`, as voice chat or a video would be.
pub(super) struct FileInput {
    pub input: Input,
    samples: Vec<f32>,
    pushed: usize,
}

impl FileInput {
    pub fn open(path: &Path, engine: &mut Engine) -> Result<Self, Box<dyn Error>> {
        let unreadable = |error| format!("{}: {error}", path.display());
        let source = Source::open(path).map_err(unreadable)?;
        let samples = source.to_vec().map_err(unreadable)?;
        Ok(Self { input: engine.add_input(source.sample_rate, source.channels())?, samples, pushed: 0 })
    }

    /// Fills the input, and says whether there is more to come.
    pub fn top_up(&mut self) -> bool {
        self.pushed += self.input.push(&self.samples[self.pushed..]) * self.input.channels();
        self.pushed < self.samples.len()
    }
}
