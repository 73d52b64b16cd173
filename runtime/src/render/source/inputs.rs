//! Plays the samples that the game pushes.

use std::sync::atomic::Ordering;

use audiograph_dsp::{BLOCK, Block, MAX_REACH, MAX_STEP, Quality, SILENCE, UNIT_STEP};
use audiograph_schema::{journal, limits::MAX_CLIP_CHANNELS};
use rtrb::{Consumer, Producer, RingBuffer};

use super::{Cursor, Read, facts, fade::Fade, window::Window};
use crate::stream::InputEnd;

/// How many inputs can exist at once.
pub(super) const MAX_INPUTS: usize = 128;

/// One input, as the audio thread plays it. Unlike a stream it waits when it is dry, so nothing pushed is lost.
pub(super) struct InputFeed {
    pub end: InputEnd,
    fraction: u32,
    /// See [`Fade::apply`].
    depth: u8,
    /// The last block that was rendered, so that several instances can play one input.
    rendered: (Option<u64>, Read, Box<[Block]>),
    /// The last block that looked for it.
    sought: Option<u64>,
}

impl InputFeed {
    pub fn new(end: InputEnd) -> Self {
        let rendered = (None, Read::Waiting, vec![SILENCE; end.channels].into());
        Self { end, fraction: 0, depth: 0, rendered, sought: None }
    }

    fn queued_frames(&self) -> usize {
        (self.end.samples.slots() / self.end.channels).saturating_sub(MAX_REACH)
    }

    fn render(&mut self, step: u64, fade: Fade, window: &mut Window) -> Read {
        let (was, channels) = (self.rendered.1, self.end.channels);
        // In this order: once it is flushed, every sample before that can be seen.
        let is_flushed = self.end.samples.is_abandoned() || self.end.state.is_flushed.load(Ordering::Acquire);
        let queued = self.queued_frames();
        let cursor =
            Cursor { frame: MAX_REACH as i64, fraction: self.fraction, step, quality: Quality::High, gain: 1.0 };
        let (first, count) = cursor.window();
        let mut enough = count + ((step * BLOCK as u64 * u64::from(fade.blocks)) >> 32) as usize;
        if was != Read::Ready {
            enough = enough.max(self.end.state.delay_frames.load(Ordering::Relaxed) as usize);
        }
        let is_ready = queued >= enough.min(self.end.sample_rate as usize) || (is_flushed && queued > 0);
        let is_fading = was != Read::Waiting && !is_flushed && self.depth < fade.blocks;
        let out = &mut self.rendered.2;
        out.fill(SILENCE);
        if (is_ready || is_fading)
            && let Ok(chunk) = self.end.samples.read_chunk((queued + MAX_REACH) * channels)
        {
            let (front, back) = chunk.as_slices();
            for (channel, out) in out.iter_mut().enumerate() {
                let mut samples = front.iter().chain(back).skip(first as usize * channels + channel).step_by(channels);
                window.floats[..count].fill_with(|| samples.next().copied().unwrap_or_default());
                cursor.resample(window.kernels, &window.floats[..count], 1.0, out);
            }
            fade.apply(window.kernels, &mut self.depth, is_ready, out);
            let travelled = u64::from(self.fraction) + step * BLOCK as u64;
            chunk.commit(queued.min((travelled >> 32) as usize) * channels);
            self.fraction = travelled as u32;
        }
        match was {
            _ if is_ready => Read::Ready,
            _ if is_flushed => Read::Waiting,
            Read::Ready => Read::Starved,
            _ => was,
        }
    }
}

pub(super) struct Inputs {
    /// Never grows past [`MAX_INPUTS`], which is also the room in both queues.
    feeds: Vec<InputFeed>,
    added: Consumer<InputFeed>,
    ended: Producer<InputFeed>,
    sample_rate: u32,
    block: u64,
    /// Those that have sounded in this block, and in the last. A replay has these too, although it has no feeds.
    sounding: [Vec<u16>; 2],
    pub underruns: u64,
    /// What a replay says that inputs did in this block.
    pub recorded: Vec<journal::Input>,
}

/// A checkpoint's copy has no feeds, since a replay has none.
impl Clone for Inputs {
    fn clone(&self) -> Self {
        let ((ended, added), sounding) = (RingBuffer::new(0), self.sounding.clone());
        Self { feeds: Vec::new(), added, ended, sounding, recorded: Vec::new(), ..*self }
    }
}

impl Inputs {
    pub fn new(sample_rate: u32, added: Consumer<InputFeed>, ended: Producer<InputFeed>) -> Self {
        Self {
            feeds: Vec::with_capacity(MAX_INPUTS),
            added,
            ended,
            sample_rate,
            block: 0,
            sounding: [(); 2].map(|()| Vec::with_capacity(MAX_INPUTS)),
            underruns: 0,
            recorded: Vec::new(),
        }
    }

    pub fn take_over(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.added, &mut old.added);
        std::mem::swap(&mut self.ended, &mut old.ended);
    }

    pub fn begin_block(&mut self, block: u64) {
        self.block = block;
        self.sounding.swap(0, 1);
        self.sounding[0].clear();
        // An input that was dropped plays on only if something is playing it, or is posted within a second.
        let grace = u64::from(self.sample_rate) / BLOCK as u64;
        let is_over = |feed: &mut InputFeed| {
            let last_read = *feed.rendered.0.get_or_insert(block.wrapping_sub(1));
            feed.end.samples.is_abandoned() && (feed.queued_frames() == 0 || block.wrapping_sub(last_read) > grace)
        };
        for feed in self.feeds.extract_if(.., is_over) {
            let pushed = self.ended.push(feed);
            debug_assert!(pushed.is_ok());
        }
        self.admit();
    }

    pub fn channels(&mut self, id: u16) -> usize {
        if let Some(recorded) = self.recorded.iter().find(|recorded| recorded.feed == id) {
            return usize::from(recorded.channels).min(MAX_CLIP_CHANNELS);
        }
        self.find(id).map_or(0, |index| self.feeds[index].end.channels)
    }

    pub fn used(&self) -> impl Iterator<Item = facts::InputUse<'_>> + Clone {
        self.feeds.iter().filter(|feed| feed.sought == Some(self.block)).map(|feed| facts::InputUse {
            feed: feed.end.id,
            channels: feed.end.channels as u8,
            state: facts::state_of(feed.rendered.1),
            samples: if feed.rendered.0 == Some(self.block) { &feed.rendered.2 } else { &[] },
        })
    }

    /// Whether a voice that starts on it would join it in mid-sound.
    pub fn is_sounding(&self, id: u16) -> bool {
        self.sounding[1].contains(&id)
    }

    pub fn read(&mut self, id: u16, step_scale: f32, window: &mut Window, out: &mut [Block]) -> Read {
        let (read, sounding) = (self.render(id, step_scale, window, out), &mut self.sounding[0]);
        if read == Read::Ready && sounding.len() < MAX_INPUTS && !sounding.contains(&id) {
            sounding.push(id);
        }
        read
    }

    fn render(&mut self, id: u16, step_scale: f32, window: &mut Window, out: &mut [Block]) -> Read {
        out.fill(SILENCE);
        if let Some(recorded) = self.recorded.iter().find(|recorded| recorded.feed == id) {
            return facts::read_recorded(recorded, out);
        }
        let Some(feed) = self.find(id).map(|index| &mut self.feeds[index]) else { return Read::Ended };
        if feed.rendered.0.replace(self.block) != Some(self.block) {
            let ratio = f64::from(feed.end.sample_rate) / f64::from(self.sample_rate) * f64::from(step_scale);
            let step = ((ratio * UNIT_STEP as f64) as u64).min(MAX_STEP);
            let read = feed.render(step, Fade::new(self.sample_rate), window);
            self.underruns += u64::from((feed.rendered.1, read) == (Read::Ready, Read::Starved));
            feed.rendered.1 = read;
        }
        out.iter_mut().zip(&feed.rendered.2).for_each(|(out, rendered)| *out = *rendered);
        feed.rendered.1
    }

    fn find(&mut self, id: u16) -> Option<usize> {
        // An input may have been added, and posted, since this block began.
        self.admit();
        let index = self.feeds.iter().position(|feed| feed.end.id == id)?;
        self.feeds[index].sought = Some(self.block);
        Some(index)
    }

    fn admit(&mut self) {
        while self.feeds.len() < MAX_INPUTS
            && let Ok(feed) = self.added.pop()
        {
            self.feeds.push(feed);
        }
    }
}
