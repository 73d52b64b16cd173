//! What `render` and `replay` write, and the stretch of time that they and `explain` cover.

use std::{ops::Range, path::PathBuf};

use audiograph_dsp::Simd;
use audiograph_tools::{Failure, scene::frame_at, take::Outputs};

/// The arguments that say what to write.
#[derive(clap::Args)]
pub(crate) struct OutputArgs {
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
    pub span: SpanArgs,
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
pub(crate) struct SpanArgs {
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

impl SpanArgs {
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

impl OutputArgs {
    pub fn files(&self) -> Outputs {
        Outputs {
            out: self.out.clone(),
            stems: self.stems.clone(),
            plot: self.plot.clone(),
            buffer: self.buffer as usize,
            keeps_latency: self.keep_latency,
        }
    }
}
