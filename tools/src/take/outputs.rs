//! The files that `render` and `replay` both write.

use std::{
    collections::BTreeSet,
    ops::Range,
    path::{Path, PathBuf},
};

use audiograph_dsp::{Kernels, loudness::Meter};
use audiograph_schema::{MASTER, Name};

use super::{Listener, Pass, Take, TimelineRecorder, plot, stems::Stems, wav::Wav};
use crate::{Outcome, overwriting, print};

/// What to write of a take, and how to render it.
pub struct Outputs {
    /// A WAV file of the mix.
    pub out: Option<PathBuf>,
    /// A folder for a WAV file of each bus.
    pub stems: Option<PathBuf>,
    /// A picture of the levels, ducks and events.
    pub plot: Option<PathBuf>,
    /// The size of the pretended device callback.
    pub buffer: usize,
    /// Leaves the limiter's look-ahead in the mix.
    pub keeps_latency: bool,
}

impl Outputs {
    /// Whether no file is asked for.
    pub fn is_empty(&self) -> bool {
        self.out.is_none() && self.stems.is_none() && self.plot.is_none()
    }

    /// Fails if writing its files and `also` would lose one of them, or one of the `inputs`.
    pub fn spare(
        &self,
        inputs: impl IntoIterator<Item = PathBuf>,
        also: Option<&Path>,
        buses: &BTreeSet<Name>,
    ) -> Outcome {
        let stems = self.stem_paths(buses).unwrap_or_default();
        let stems = stems.iter().map(|(_, path)| Some(path.as_path()));
        overwriting::check([self.out.as_deref(), self.plot.as_deref(), also].into_iter().chain(stems), inputs)
    }

    fn stem_paths(&self, buses: &BTreeSet<Name>) -> Option<Vec<(Name, PathBuf)>> {
        let folder = self.stems.as_ref()?;
        Some(Stems::paths(folder, buses.iter().cloned().chain([MASTER.into()]).collect()))
    }

    /// Renders a take to the end of `span`, and writes those frames to the files.
    pub fn write(&self, take: &mut dyn Take, span: Range<u64>, buses: &BTreeSet<Name>) -> Outcome {
        let renderer = take.parts().1;
        let (speakers, sample_rate) = (renderer.speakers(), renderer.sample_rate());
        let first_frame = renderer.block() * audiograph_dsp::BLOCK as u64;

        let length = span.end - span.start;
        // The stems come first, since their folder may be meant for the mix too.
        let mut stems = self.stem_paths(buses).map(|paths| Stems::create(paths, renderer, span.clone())).transpose()?;
        let mut wav = self.out.as_ref().map(|path| Wav::create(path, speakers, sample_rate, length)).transpose()?;
        let mut recorder = self.plot.as_ref().map(|_| TimelineRecorder::new(take, plot::timeline(length)));
        let mut meter = self.out.as_ref().map(|_| Meter::new(Kernels::detect(), sample_rate, speakers.mask()));
        let mut listeners: Vec<&mut dyn Listener> = Vec::new();
        listeners.extend(meter.as_mut().map(|meter| meter as &mut dyn Listener));
        listeners.extend(wav.as_mut().map(|wav| wav as &mut dyn Listener));
        listeners.extend(stems.as_mut().map(|stems| stems as &mut dyn Listener));
        listeners.extend(recorder.as_mut().map(|recorder| recorder as &mut dyn Listener));
        Pass { span: span.clone(), buffer: self.buffer, keeps_latency: self.keeps_latency }
            .run(take, &mut listeners)?;

        wav.map_or(Ok(()), Wav::finish)?;
        stems.map_or(Ok(()), Stems::finish)?;
        if let Some((path, meter)) = self.out.as_ref().zip(meter) {
            print(format!("{}: {}", path.display(), meter.reading()));
        }
        if let Some((path, recorder)) = self.plot.as_ref().zip(recorder) {
            plot::write(path, &recorder.finish(), first_frame + span.start..first_frame + span.end, sample_rate)?;
        }
        Ok(())
    }
}

impl Listener for Meter {
    fn needs_blocks(&self) -> bool {
        false
    }

    fn output(&mut self, _: u64, samples: &[f32]) -> Outcome {
        self.process_interleaved(samples);
        Ok(())
    }
}

impl Listener for Wav {
    fn needs_blocks(&self) -> bool {
        false
    }

    fn output(&mut self, _: u64, samples: &[f32]) -> Outcome {
        self.write(samples)
    }
}
