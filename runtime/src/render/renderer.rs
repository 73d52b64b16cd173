use std::sync::atomic::Ordering::Relaxed;

use audiograph_dsp::{BLOCK, Block, SILENCE};
use audiograph_schema::{BusId, Speakers, journal::Input};

use super::{
    Setup,
    ceiling::{Ceiling, Limiting},
    mixer::Mixer,
    rate::RateConverter,
    source::Sources,
    space::refold,
};
use crate::{boundary::AudioEnd, linked::MASTER};

/// The fade when an engine is suspended, or woken.
const SUSPEND_S: f32 = 0.01;

/// The audio thread's side of the mixer. A host with a callback of its own calls [`render`](Self::render) from it.
///
/// It renders whole blocks and keeps what is left over, so its output does not depend on how much is asked for at once.
pub struct Renderer {
    mixer: Box<Mixer>,
    /// The layout that [`render`](Self::render) writes.
    written: Speakers,
    mixed: Ceiling,
    /// The limiter for the mix folded into `written`, used while another layout is mixed. Folding adds channels up, so
    /// the result must be limited on its own.
    folded: Ceiling,
    /// How many frames of the last block have been handed out.
    taken: usize,
    /// Set if the host asks for another rate than the project's.
    converted: Option<Box<Converted>>,
    output_rate: u32,
    /// It falls to zero while the engine is being suspended.
    gain: f32,
}

/// All that a renderer's next blocks depend on, tails included.
#[derive(Clone)]
pub(crate) struct RendererCopy {
    mixer: Box<Mixer>,
    mixed: Ceiling,
}

struct Converted {
    converter: RateConverter,
    block: [Block; Speakers::MAX_CHANNELS],
}

impl Renderer {
    pub(crate) fn new(setup: &Setup<'_>, sources: Sources, end: AudioEnd) -> Self {
        let ceiling = || Ceiling::new(setup.kernels, setup.project.sample_rate, Limiting::of(setup.project));
        Self {
            mixer: Box::new(Mixer::new(setup, sources, end)),
            written: setup.speakers,
            mixed: ceiling(),
            folded: ceiling(),
            taken: BLOCK,
            converted: (setup.output_rate != setup.project.sample_rate).then(|| {
                let converter =
                    RateConverter::new(setup.project.sample_rate, setup.output_rate, setup.speakers.channels());
                Box::new(Converted { converter, block: [SILENCE; _] })
            }),
            output_rate: setup.output_rate,
            gain: 1.0,
        }
    }

    /// Fills `out` with interleaved frames of [`channels`](Self::channels) samples. Part of a frame at its end is zeroed.
    ///
    /// With no room at all, it only takes in what has been committed. That lets a [save](crate::Engine::save_state)
    /// finish while a host is not asking for sound.
    pub fn render(&mut self, mut out: &mut [f32]) {
        let (channels, is_suspended) = (self.channels(), self.mixer.pools.end.shared.is_suspended.load(Relaxed));
        if out.is_empty() || is_suspended {
            self.mixer.receive();
        }
        while out.len() >= channels && !(is_suspended && self.gain == 0.0) {
            if self.taken == BLOCK {
                self.advance();
                self.taken = 0;
            }
            let frames = (out.len() / channels).min(BLOCK - self.taken);
            let (now, later) = out.split_at_mut(frames * channels);
            match &self.converted {
                Some(converted) => interleave(&converted.block[..channels], self.taken, now),
                None if self.written().is_silent => now.fill(0.0),
                None => interleave(&self.written().output[..channels], self.taken, now),
            }
            if is_suspended || self.gain != 1.0 {
                let slope = if is_suspended { -1.0 } else { 1.0 } / (SUSPEND_S * self.output_rate as f32);
                for frame in now.chunks_exact_mut(channels) {
                    self.gain = (self.gain + slope).clamp(0.0, 1.0);
                    frame.iter_mut().for_each(|sample| *sample *= self.gain);
                }
            }
            self.taken += frames;
            out = later;
        }
        out.fill(0.0);
    }

    /// Makes the next block that [`render`](Self::render) hands out.
    fn advance(&mut self) {
        let Some(mut converted) = self.converted.take() else { return self.write_block() };
        let (Converted { converter, block }, channels) = (&mut *converted, self.channels());
        converter.pull(&mut block[..channels], &mut |out| {
            self.write_block();
            out.copy_from_slice(&self.written().output[..channels]);
        });
        self.converted = Some(converted);
    }

    fn write_block(&mut self) {
        if self.render_block().len() == self.channels() { self.folded.reset() } else { self.fold() }
    }

    /// What holds the last block in the written layout.
    fn written(&self) -> &Ceiling {
        if self.speakers().channels() == self.channels() { &self.mixed } else { &self.folded }
    }

    /// Renders the next block, one channel after another. What [`render`](Self::render) had left over is dropped.
    pub fn render_block(&mut self) -> &[Block] {
        let before = self.speakers();
        self.mixer.render();
        if self.speakers() != before {
            self.mixed.output.fill(SILENCE);
        }
        self.taken = BLOCK;
        let Mixer { pools, mix, switch, kernels, .. } = &mut *self.mixer;
        let output =
            self.mixed.process(pools.buses.output(MASTER), pools.buses.speakers.channels(), Limiting::of(&mix.project));
        switch.dip(output, *kernels);
        for log in pools.end.logs.iter_mut().flatten() {
            log.write_block(pools.time.block - 1, output, &pools.voices.sources);
        }
        output
    }

    /// For a replay, as is [`rewind`](Self::rewind): both allocate.
    pub(crate) fn copy(&mut self) -> RendererCopy {
        self.render(&mut []);
        RendererCopy { mixer: self.mixer.clone(), mixed: self.mixed.clone() }
    }

    pub(crate) fn rewind(&mut self, to: &RendererCopy) {
        self.render(&mut []);
        let RendererCopy { mut mixer, mixed } = to.clone();
        mixer.take_over(&mut self.mixer);
        self.mixer = mixer;
        self.mixed = mixed;
    }

    /// About what its pools take.
    pub(crate) fn pool_bytes(&self) -> usize {
        self.mixer.pool_bytes()
    }

    /// Puts the last block on the written layout.
    fn fold(&mut self) {
        let Mixer { pools, mix, switch, kernels, .. } = &*self.mixer;
        let mut blocks = [SILENCE; Speakers::MAX_CHANNELS];
        let folded = pools.buses.output(MASTER).map(|master| {
            refold(master, pools.buses.speakers, self.written, *kernels, &mut blocks);
            &blocks[..self.written.channels()]
        });
        switch.dip(self.folded.process(folded, self.written.channels(), Limiting::of(&mix.project)), *kernels);
    }

    #[cfg(feature = "device")]
    pub(crate) fn limiting(&self) -> Limiting {
        Limiting::of(&self.mixer.mix.project)
    }

    /// The last block, one channel after another.
    #[doc(hidden)]
    pub fn output(&self) -> &[Block] {
        &self.mixed.output[..self.speakers().channels()]
    }

    /// Gives the next blocks a journal's answers to what depends on timing: which reads from streams find no data,
    /// and what inputs play. It frees memory, so it is for offline replay only.
    #[doc(hidden)]
    pub fn replay(&mut self, starved: Vec<u32>, inputs: Vec<Input>) {
        self.mixer.pools.voices.sources.replay(starved, inputs);
    }

    /// How many channels [`render`](Self::render) writes: those of the layout that the engine started with.
    /// After a switch to another, the mix is folded into them.
    pub fn channels(&self) -> usize {
        self.written.channels()
    }

    /// The layout being mixed.
    pub fn speakers(&self) -> Speakers {
        self.mixer.pools.buses.speakers
    }

    /// The frames a second that [`render`](Self::render) writes: the project's, unless the options asked for another.
    pub fn sample_rate(&self) -> u32 {
        self.output_rate
    }

    #[cfg(feature = "device")]
    pub(crate) fn mix_rate(&self) -> u32 {
        self.mixer.pools.time.sample_rate
    }

    /// How many frames the output lags the audio clock by: the limiter's look-ahead.
    pub fn latency_frames(&self) -> usize {
        self.mixed.latency_frames()
    }

    /// The number of the next block.
    #[doc(hidden)]
    pub fn block(&self) -> u64 {
        self.mixer.pools.time.block
    }

    /// A bus's last block, after its fader and before the limiter; `None` if there is no such bus.
    pub fn bus_output(&self, bus: impl Into<BusId>) -> Option<&[Block]> {
        static QUIET: [Block; Speakers::MAX_CHANNELS] = [SILENCE; Speakers::MAX_CHANNELS];
        let buses = &self.mixer.pools.buses;
        let index = self.mixer.mix.bus_ids.find(bus.into().0)?;
        Some(buses.output(index).unwrap_or(&QUIET[..buses.speakers.channels()]))
    }

    /// Brings what observers and [`Engine::explain`](crate::Engine::explain) see up to the last block, for a tool that
    /// renders on its own thread.
    #[doc(hidden)]
    pub fn report(&mut self) {
        self.mixer.report(self.mixer.pools.time.frame());
    }
}

impl RendererCopy {
    pub fn bytes(&self) -> usize {
        self.mixer.pool_bytes() + self.mixer.asset_bytes()
    }
}

/// Fills `out` with the frames of `blocks` from `first` on.
#[inline]
fn interleave(blocks: &[Block], first: usize, out: &mut [f32]) {
    if let [left, right] = blocks {
        let pairs = left[first..].iter().zip(&right[first..]);
        return out.as_chunks_mut().0.iter_mut().zip(pairs).for_each(|(frame, (left, right))| *frame = [*left, *right]);
    }
    for (frame, index) in out.chunks_exact_mut(blocks.len()).zip(first..) {
        frame.iter_mut().zip(blocks).for_each(|(sample, block)| *sample = block[index]);
    }
}
