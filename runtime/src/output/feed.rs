//! The device's callback. Audio thread: nothing here allocates or waits.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use audiograph_dsp::{BLOCK, Block, SILENCE};

use super::{
    Format,
    backend::Health,
    channels::{ChannelMap, Wiring},
    slot::{Performer, RendererSlot, Turn},
};
use crate::render::rate::RateConverter;

/// A device that joins or leaves in mid-sound fades over this long.
const FADE_S: f32 = 0.01;

/// Fills one stream's buffers with the mix, in the device's rate and channels.
pub(super) struct DeviceWriter {
    slot: Arc<RendererSlot>,
    health: Arc<Health>,
    turn: Turn,
    format: Format,
    map: ChannelMap,
    /// The device's channel for each of the map's.
    channels: Vec<usize>,
    converter: RateConverter,
    /// The latest block at the device's rate, and how much of it has been handed over.
    block: Vec<Block>,
    used: usize,
    gain: f32,
}

impl DeviceWriter {
    pub fn new(slot: Arc<RendererSlot>, health: Arc<Health>, turn: Turn, format: Format, wiring: &Wiring) -> Self {
        let speakers = &wiring.speakers;
        Self {
            channels: wiring.channels.clone(),
            map: ChannelMap::new(speakers, slot.sample_rate),
            converter: RateConverter::new(slot.sample_rate, format.sample_rate, speakers.len()),
            block: vec![SILENCE; speakers.len()],
            used: BLOCK,
            gain: 0.0,
            slot,
            health,
            turn,
            format,
        }
    }

    /// Fills interleaved `out`, whose first frame is heard after `delay`. `encode` makes the device's sample type.
    pub fn fill<T: Copy>(&mut self, out: &mut [T], delay: Duration, encode: impl Fn(f32) -> T) {
        out.fill(encode(0.0));
        let (slot, began) = (self.slot.clone(), self.slot.now());
        self.health.callbacks.fetch_add(1, Relaxed);
        let Some(mut performer) = slot.enter(self.turn) else { return };
        let handed = self.write(&mut performer, out, encode);

        let device_nanos = |frames: usize| (frames as f64 * 1e9 / f64::from(self.format.sample_rate)) as i64;
        let due = began + device_nanos(handed + BLOCK - self.used);
        let delay = delay + Duration::from_nanos(slot.nanos(self.map.latency_frames() as u64) as u64);
        slot.pace(performer.mix.block() * BLOCK as u64, due, delay);
        let overran = handed > 0 && slot.now() - began > device_nanos(handed.max(BLOCK));
        if self.health.ran_dry.swap(false, Relaxed) || overran {
            slot.shared.late_callbacks.fetch_add(1, Relaxed);
        }
    }

    /// Returns how many frames it wrote: all of them, unless the last fade has ended.
    fn write<T>(&mut self, performer: &mut Performer, out: &mut [T], encode: impl Fn(f32) -> T) -> usize {
        let closing = self.health.closing.load(Relaxed);
        let slope = if closing { -1.0 } else { 1.0 } / (FADE_S * self.format.sample_rate as f32);
        if performer.mix.block() == 0 && !closing {
            // Nothing is sounding yet, and a fade would blunt the first sound's attack.
            self.gain = 1.0;
        }
        let mut frames = 0;
        for frame in out.chunks_exact_mut(self.format.channels) {
            self.gain = (self.gain + slope).clamp(0.0, 1.0);
            if self.gain == 0.0 {
                self.health.faded.store(true, Relaxed);
                break;
            }
            if self.used == BLOCK {
                let (slot, map) = (&self.slot, &mut self.map);
                let limiting = performer.mix.limiting();
                self.converter.pull(&mut self.block, &mut |out| map.apply(slot.render(performer), limiting, out));
                self.used = 0;
            }
            for (&channel, samples) in self.channels.iter().zip(&self.block) {
                frame[channel] = encode(samples[self.used] * self.gain);
            }
            self.used += 1;
            frames += 1;
        }
        frames
    }
}
