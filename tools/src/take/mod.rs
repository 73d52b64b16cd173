//! Rendering offline, from a scene or a journal, to whatever listens.

mod outputs;
mod plot;
mod stems;
mod wav;

use std::ops::Range;

use audiograph_compiler::Diagnostic;
use audiograph_dsp::{BLOCK, Block};
use audiograph_runtime::{Engine, Renderer, timeline::Timeline, tools::Observer};
use audiograph_schema::{Speakers, telemetry::Frame};
pub use outputs::Outputs;
pub use wav::{Wav, cannot_write};

use crate::{Failure, Outcome, report};

/// The most blocks between two cues, so that the engine takes back what the renderer has finished with.
const MAX_BLOCKS_BETWEEN_CUES: u64 = 32;

/// An engine, and something that makes its calls.
pub trait Take {
    fn parts(&mut self) -> (&mut Engine, &mut Renderer);

    /// Makes the calls for the block that is rendered next, and returns how many blocks it is until there are more.
    fn cue(&mut self) -> Result<u64, Failure>;

    /// Follows the rendering of each block that was cued.
    fn review(&mut self) {}
}

/// Hears a take. Frames count from the take's beginning.
pub trait Listener {
    /// Whether it needs [`block`](Self::block) to be called.
    fn needs_blocks(&self) -> bool {
        true
    }

    /// The block that begins at `frame` has just been rendered.
    fn block(&mut self, _frame: u64, _renderer: &mut Renderer) -> Outcome {
        Ok(())
    }

    /// The next interleaved samples of the output.
    fn output(&mut self, _frame: u64, _samples: &[f32]) -> Outcome {
        Ok(())
    }
}

/// How a take is rendered.
pub struct Pass {
    /// The frames of output that listeners get.
    pub span: Range<u64>,
    /// The size of the pretended device callback.
    pub buffer: usize,
    /// Leaves the limiter's look-ahead in the output, as a device gets it.
    pub keeps_latency: bool,
}

impl Pass {
    pub fn whole(frames: u64) -> Self {
        Self { span: 0..frames, buffer: 8 * BLOCK, keeps_latency: false }
    }

    /// A callback is split where a cue falls inside it, which is why its size never changes the sound.
    pub fn run(&self, take: &mut dyn Take, listeners: &mut [&mut dyn Listener]) -> Outcome {
        let renderer = take.parts().1;
        let (channels, latency) = (renderer.channels(), if self.keeps_latency { 0 } else { renderer.latency_frames() });
        let kept = self.span.start + latency as u64..self.span.end + latency as u64;
        let most_blocks = if listeners.iter().any(|it| it.needs_blocks()) { 1 } else { MAX_BLOCKS_BETWEEN_CUES };
        let mut samples = vec![0.0; MAX_BLOCKS_BETWEEN_CUES as usize * BLOCK * channels];
        let (mut frame, mut due) = (0, 0);
        while frame < kept.end {
            let is_cued = frame == due;
            if is_cued {
                due += take.cue()?.clamp(1, most_blocks) * BLOCK as u64;
            }
            let end = (frame + 1).next_multiple_of(self.buffer as u64).min(due).min(kept.end);
            let samples = &mut samples[..(end - frame) as usize * channels];
            take.parts().1.render(samples);
            if is_cued {
                take.review();
                listeners.iter_mut().try_for_each(|listener| listener.block(frame, take.parts().1))?;
            }
            let (first, samples) = within(&kept, frame, samples, channels);
            if !samples.is_empty() {
                listeners.iter_mut().try_for_each(|listener| listener.output(first - latency as u64, samples))?;
            }
            frame = end;
        }
        let (engine, renderer) = take.parts();
        report(&effect_faults(engine, renderer), "".as_ref());
        match engine.stream_fault() {
            Some(fault) => Err(format!("a streamed clip cannot be read: {fault}").into()),
            None => Ok(()),
        }
    }
}

/// A warning for each effect that did not do its job, as a game's own effects cannot here.
fn effect_faults(engine: &Engine, renderer: &mut Renderer) -> Vec<Diagnostic> {
    let mut observer = engine.remote().observe();
    renderer.report();
    let buses = observer.frame().buses;
    let faults = buses.iter().flat_map(|bus| bus.faults.iter().map(|(effect, fault)| (&bus.name, *effect, *fault)));
    faults
        .map(|(bus, effect, fault)| Diagnostic::warning(format!("effect {} of bus {bus:?}: {fault}", effect + 1)))
        .collect()
}

/// The part of interleaved `samples`, which begin at `frame`, that lies in `span`, and that part's first frame.
pub(crate) fn within<'a>(span: &Range<u64>, frame: u64, samples: &'a [f32], channels: usize) -> (u64, &'a [f32]) {
    let index = |at: u64| at.saturating_sub(frame).min((samples.len() / channels) as u64) as usize * channels;
    (frame.max(span.start), &samples[index(span.start)..index(span.end.max(span.start))])
}

/// A bus's last block, interleaved for `speakers`. After a switch of layout, speakers that both have are kept.
pub(crate) fn interleave_bus(renderer: &Renderer, bus: &str, speakers: Speakers, out: &mut Vec<f32>) {
    let bits = |speakers: Speakers| (0..32).filter(move |bit| speakers.mask() >> bit & 1 == 1);
    let channels: &[Block] = renderer.bus_output(bus).unwrap_or_default();
    out.clear();
    out.resize(BLOCK * speakers.channels(), 0.0);
    for (bit, channel) in bits(renderer.speakers()).zip(channels) {
        if let Some(place) = bits(speakers).position(|wanted| wanted == bit) {
            out[place..].iter_mut().step_by(speakers.channels()).zip(channel).for_each(|(out, sample)| *out = *sample);
        }
    }
}

/// Gathers the timeline of a take.
pub struct TimelineRecorder {
    observer: Observer,
    timeline: Timeline,
}

impl TimelineRecorder {
    pub fn new(take: &mut dyn Take, timeline: Timeline) -> Self {
        Self { observer: take.parts().0.remote().observe(), timeline }
    }

    /// Shows `look` the mixer's report if there is a new one, and keeps it.
    pub fn advance(&mut self, renderer: &mut Renderer, look: impl FnOnce(&Frame)) {
        if let Some(frame) = self.observer.follow(renderer) {
            look(&frame);
            self.timeline.push(frame);
        }
    }

    pub fn finish(mut self) -> Timeline {
        self.timeline.push(self.observer.frame());
        self.timeline
    }
}

impl Listener for TimelineRecorder {
    fn block(&mut self, _: u64, renderer: &mut Renderer) -> Outcome {
        self.advance(renderer, |_| ());
        Ok(())
    }
}
