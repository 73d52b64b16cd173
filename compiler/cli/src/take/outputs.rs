//! The files that `render` and `replay` both write.

use std::{
    collections::BTreeSet,
    ops::Range,
    path::{Path, PathBuf},
};

use audiograph_dsp::{Kernels, Simd, loudness::Meter};
use audiograph_schema::{MASTER, Name};

use super::{Chronicle, Listener, Pass, Take, plot, stems::Stems, wav::Wav};
use crate::{Failure, Outcome, overwriting, print, scene::frame_at};

/// The arguments that say what to write.
#[derive(clap::Args)]
pub(crate) struct Outputs {
    /// The WAV file to write, in 32-bit float
    #[arg(short, long, value_name = "OUT.wav", value_hint = clap::ValueHint::FilePath)]
    out: Option<PathBuf>,
    /// Also write one WAV file for each bus, after its fader, into this folder
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    stems: Option<PathBuf>,
    /// Also draw the levels, ducks and events over time
    #[arg(long, value_name = "OUT.png", value_hint = clap::ValueHint::FilePath)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    span: Span,
    /// The size of the pretended device callback. It never changes the sound
    #[arg(long, value_name = "FRAMES", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..))]
    buffer: u32,
    /// The kernels to use: auto, scalar, sse2, avx2, avx512 or neon. They never change the sound
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = runnable)]
    pub simd: Simd,
    /// Leave the limiter's look-ahead at the start of the file, as a device gets it
    #[arg(long, conflicts_with = "stems")]
    keep_latency: bool,
}

/// A stretch of time.
#[derive(clap::Args)]
pub(crate) struct Span {
    /// Leave out what comes before this time
    #[arg(long = "from", value_name = "SECONDS", default_value_t = 0.0, value_parser = seconds)]
    from_s: f64,
    /// Leave out what comes after this time
    #[arg(long = "to", value_name = "SECONDS", value_parser = seconds)]
    to_s: Option<f64>,
}

fn runnable(name: &str) -> Result<Simd, String> {
    let simd = name.parse::<Simd>().map_err(|error| error.to_string())?;
    if simd.is_supported() { Ok(simd) } else { Err(format!("this CPU cannot run {simd}")) }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite() && *time >= 0.0).ok_or("expected seconds, from 0 up")
}

impl Span {
    /// Its frames, within a take of `frames`.
    pub fn of(&self, frames: u64, sample_rate: u32) -> Result<Range<u64>, Failure> {
        let start = frame_at(self.from_s, sample_rate);
        if self.to_s.is_some_and(|to_s| to_s <= self.from_s) {
            Err(Failure::Usage("--to must come after --from".into()))
        } else if start > 0 && start >= frames {
            Err(format!("--from is past the end, at {:.3} s", frames as f64 / f64::from(sample_rate)).into())
        } else {
            Ok(start..self.to_s.map_or(frames, |to_s| frame_at(to_s, sample_rate).min(frames)))
        }
    }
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

    pub fn keeps_latency(&self) -> bool {
        self.keep_latency
    }

    /// Renders a take of `frames` and writes the files. Returns the frames that were rendered.
    pub fn write(&self, take: &mut dyn Take, frames: u64, buses: &BTreeSet<Name>) -> Result<u64, Failure> {
        let renderer = take.parts().1;
        let (speakers, sample_rate) = (renderer.speakers(), renderer.sample_rate());
        let span = self.span.of(frames, sample_rate)?;
        let first_frame = renderer.block() * audiograph_dsp::BLOCK as u64;

        let length = span.end - span.start;
        // The stems come first, since their folder may be meant for the mix too.
        let mut stems = self.stem_paths(buses).map(|paths| Stems::create(paths, renderer, span.clone())).transpose()?;
        let mut wav = self.out.as_ref().map(|path| Wav::create(path, speakers, sample_rate, length)).transpose()?;
        let mut chronicle = self.plot.as_ref().map(|_| Chronicle::new(take, plot::timeline(length)));
        let mut meter = self.out.as_ref().map(|_| Meter::new(Kernels::detect(), sample_rate, speakers.mask()));
        let mut listeners: Vec<&mut dyn Listener> = Vec::new();
        listeners.extend(meter.as_mut().map(|meter| meter as &mut dyn Listener));
        listeners.extend(wav.as_mut().map(|wav| wav as &mut dyn Listener));
        listeners.extend(stems.as_mut().map(|stems| stems as &mut dyn Listener));
        listeners.extend(chronicle.as_mut().map(|chronicle| chronicle as &mut dyn Listener));
        Pass { span: span.clone(), buffer: self.buffer as usize, keeps_latency: self.keep_latency }
            .run(take, &mut listeners)?;

        wav.map_or(Ok(()), Wav::finish)?;
        stems.map_or(Ok(()), Stems::finish)?;
        if let Some((path, meter)) = self.out.as_ref().zip(meter) {
            print(format!("{}: {}", path.display(), meter.reading()));
        }
        if let Some((path, chronicle)) = self.plot.as_ref().zip(chronicle) {
            plot::write(path, &chronicle.finish(), first_frame + span.start..first_frame + span.end, sample_rate)?;
        }
        Ok(span.end)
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
