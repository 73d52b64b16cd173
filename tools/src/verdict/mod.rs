//! Holds a scene to its expectations.

mod bless;
mod clicks;
mod events;
mod hashes;
pub mod junit;
mod probe;

use std::ops::Range;

use audiograph_compiler::{Diagnostic, Place};
use audiograph_runtime::{Renderer, timeline::Timeline};
use audiograph_schema::{Speakers, describe::Step, telemetry::Frame};
pub use bless::bless;
pub(crate) use probe::{Instrument, Probe};

use crate::scene::format::{Expectation, Hashes};
use crate::{
    Failure, Origin, Outcome,
    scene::{Performance, SceneFile, frame_at},
    take::{Listener, Pass, Take, TimelineRecorder},
};

/// Whether an expectation held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Passed,
    /// A hash differs for a reason that is no fault of the mix.
    MediaDiffers,
    Failed,
}

/// What came of one expectation.
pub struct Finding {
    pub grade: Grade,
    pub expected: String,
    pub measured: String,
    pub place: Place,
}

/// What came of one scene.
pub struct Verdict {
    /// In the order of the scene's expectations.
    pub findings: Vec<Finding>,
    pub hashes: Hashes,
    pub warnings: Vec<Diagnostic>,
}

/// The grade, what was expected and what was measured.
type Judgement = (Grade, String, String);

fn judged(holds: bool, expected: String, measured: String) -> Judgement {
    (if holds { Grade::Passed } else { Grade::Failed }, expected, measured)
}

impl Finding {
    pub fn sentence(&self) -> String {
        format!("expected {}; {}", self.expected, self.measured)
    }

    /// Nothing, if it passed.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        match self.grade {
            Grade::Passed => None,
            Grade::MediaDiffers => Some(Diagnostic::warning(&self.measured).at(self.place.clone())),
            Grade::Failed => Some(Diagnostic::error(self.sentence()).at(self.place.clone())),
        }
    }
}

/// One expectation, and what has been measured for it so far.
struct Case<'a> {
    expectation: &'a Expectation,
    span: Range<u64>,
    probe: Option<Probe>,
    /// The deepest duck, negated, or the most voices.
    most: f32,
}

struct Judge<'a> {
    cases: Vec<Case<'a>>,
    recorder: TimelineRecorder,
    output: blake3::Hasher,
}

/// Renders a scene and measures what it expects.
pub fn judge(file: &SceneFile, origin: &Origin) -> Result<Verdict, Failure> {
    let mut performance = Performance::new(file, origin, None)?;
    let renderer = performance.parts().1;
    let (rate, speakers) = (renderer.sample_rate(), renderer.speakers());
    let frames = file.frames(rate);
    let cases = file.scene.expect.iter().map(|expectation| Case::new(expectation, frames, rate, speakers)).collect();
    let mut judge = Judge {
        cases,
        recorder: TimelineRecorder::new(&mut performance, Timeline::focused(0, frames)),
        output: blake3::Hasher::new(),
    };
    Pass::whole(frames).run(&mut performance, &mut [&mut judge])?;

    let timeline = judge.recorder.finish();
    let underruns = performance.parts().0.counters().underruns;
    let spoken = timeline.posts.iter().flat_map(|post| &post.subtitles).map(|subtitle| &*subtitle.key).collect();
    let hashes = hashes::of(&judge.output, &file.scene, &spoken, origin);
    let conclude = |(index, case): (usize, Case<'_>)| {
        let (grade, expected, measured) = match case.expectation {
            Expectation::Hash(blessed) => hashes::compare(blessed, &hashes),
            Expectation::NoUnderruns => {
                judged(underruns == 0, "no underruns".into(), format!("there were {underruns}"))
            }
            other => events::judge(other, &timeline, &case.span).unwrap_or_else(|| case.conclude(rate)),
        };
        let place = file.document.place(&[Step::Field("expect"), Step::Index(index)]);
        Finding { grade, expected: expected + &when(&file.scene.expect[index]), measured, place }
    };
    let findings = judge.cases.into_iter().enumerate().map(conclude).collect();
    Ok(Verdict { findings, hashes, warnings: performance.warnings })
}

fn when(expectation: &Expectation) -> String {
    match expectation.span() {
        Some((from_s, Some(to_s))) => format!(" from {from_s} to {to_s} s"),
        Some((from_s, None)) if from_s > 0.0 => format!(" from {from_s} s on"),
        _ => String::new(),
    }
}

/// Whether `value`, as it is printed, lies in `range`.
fn in_range(what: String, value: f32, range: audiograph_schema::Range, unit: &str) -> Judgement {
    // Adding zero turns -0 into 0.
    let value = (f64::from(value).max(-120.0) * 100.0).round() / 100.0 + 0.0;
    let wanted = if range.is_fixed() { range.min.to_string() } else { format!("{} to {}", range.min, range.max) };
    judged(
        (range.min..=range.max).contains(&value),
        format!("{what} of {wanted} {unit}"),
        format!("measured {value} {unit}"),
    )
}

impl<'a> Case<'a> {
    fn new(expectation: &'a Expectation, frames: u64, rate: u32, speakers: Speakers) -> Self {
        let (from_s, to_s) = expectation.span().unwrap_or_default();
        let span = frame_at(from_s, rate)..to_s.map_or(frames, |to_s| frame_at(to_s, rate).min(frames));
        let probe = match expectation {
            Expectation::Peak(level) | Expectation::Rms(level) => Some((&*level.bus, Instrument::Level)),
            Expectation::NoClipping => Some((audiograph_schema::MASTER, Instrument::Level)),
            Expectation::Loudness(loudness) => Some((&*loudness.bus, Instrument::Loudness)),
            Expectation::NoClicks(clicks) => Some((&*clicks.bus, Instrument::Clicks)),
            _ => None,
        };
        let probe = probe.map(|(bus, instrument)| Probe::new(bus.into(), instrument, span.clone(), rate, speakers));
        Self { expectation, span, probe, most: 0.0 }
    }

    fn look(&mut self, frame: &Frame) {
        let value = match self.expectation {
            _ if frame.clock <= self.span.start
                || frame.clock > self.span.end.next_multiple_of(audiograph_dsp::BLOCK as u64) =>
            {
                None
            }
            Expectation::Duck(depth) => {
                frame.ducks.iter().find(|duck| duck.name == depth.duck.name).map(|duck| -duck.gain_db)
            }
            Expectation::Voices(_) => Some(frame.counters.voices as f32),
            _ => None,
        };
        self.most = self.most.max(value.unwrap_or_default());
    }

    fn conclude(self, rate: u32) -> Judgement {
        let reading = self.probe.map(Probe::finish).unwrap_or_default();
        let time = |frame: u64| format!("{:.3} s", frame as f64 / f64::from(rate));
        match self.expectation {
            Expectation::Peak(level) => in_range(format!("on {:?} a peak", level.bus), reading.peak_db, level.db, "dB"),
            Expectation::Rms(level) => {
                in_range(format!("on {:?} an RMS level", level.bus), reading.rms_db, level.db, "dB")
            }
            Expectation::Loudness(it) => in_range(format!("on {:?} a loudness", it.bus), reading.lufs, it.lufs, "LUFS"),
            Expectation::Duck(it) => {
                in_range(format!("the duck {:?} to reach a depth", it.duck), -self.most, it.db, "dB")
            }
            Expectation::Voices(it) => judged(
                self.most <= it.max as f32,
                format!("at most {} voices", it.max),
                format!("there were {}", self.most),
            ),
            Expectation::NoClicks(it) => {
                let first =
                    reading.clicks.first().map(|(frame, db)| format!(", the first of {db:.1} dB at {}", time(*frame)));
                let measured = format!("found {}{}", reading.clicks.len(), first.unwrap_or_default());
                judged(reading.clicks.is_empty(), format!("no clicks on {:?}", it.bus), measured)
            }
            _ => {
                let measured = format!("the peak is {:+.2} dB, at {}", reading.peak_db, time(reading.peak_frame));
                judged(reading.peak_db <= 0.0, "no clipping".into(), measured)
            }
        }
    }
}

impl Listener for Judge<'_> {
    fn block(&mut self, frame: u64, renderer: &mut Renderer) -> Outcome {
        self.recorder.advance(renderer, |report| self.cases.iter_mut().for_each(|case| case.look(report)));
        self.cases.iter_mut().flat_map(|case| &mut case.probe).try_for_each(|probe| probe.block(frame, renderer))
    }

    fn output(&mut self, frame: u64, samples: &[f32]) -> Outcome {
        self.output.update(&Vec::from_iter(samples.iter().flat_map(|sample| sample.to_le_bytes())));
        self.cases.iter_mut().flat_map(|case| &mut case.probe).try_for_each(|probe| probe.output(frame, samples))
    }
}
