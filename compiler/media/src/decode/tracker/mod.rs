//! ProTracker and SoundTracker modules, rendered as an Amiga plays them but with linear interpolation.

mod channel;
mod module;
mod signature;
mod song;
mod timing;

use super::{FileSlice, Source};
use crate::{Marker, Result, Sink};
use channel::Channel;
use module::Module;
pub(super) use signature::{HEAD_BYTES, is_module, signature_after_valid_header};
pub use timing::Timing;

/// How a tracker module is rendered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tracker {
    /// Frames a second.
    pub sample_rate: u32,
    /// From 0 for mono to 1 for the Amiga's hard left and right.
    pub separation: f32,
    /// What drives its ticks.
    pub timing: Timing,
}

impl Default for Tracker {
    fn default() -> Self {
        Self { sample_rate: 48_000, separation: 0.5, timing: Timing::Auto }
    }
}

pub(super) fn open(file: &FileSlice, options: Tracker) -> Result<Source> {
    let mut warnings = Vec::new();
    let module = Module::parse(&file.read_at(0, module::MOST_BYTES)?, &mut warnings)?;
    let song = timing::song(&module, options.timing)?;
    let rate = options.sample_rate;
    let frame = move |seconds: f64| (seconds * f64::from(rate)).round() as u64;

    let mut markers: Vec<Marker> = Vec::new();
    let mut entered = [false; 128];
    for step in song.steps.iter().filter(|step| !std::mem::replace(&mut entered[step.order], true)) {
        markers.push(Marker { name: format!("order {}", step.order), frame: frame(step.start_s) });
    }
    let looped = song.loop_start_s.map(|start| frame(start)..frame(song.end_s));

    let decode = Box::new(move |sink: &mut Sink| {
        let mut channels: Vec<_> = (0..module.channels).map(|index| Channel::new(&module, index)).collect();
        let level = 1.0 / (module.channels / 2 + 1) as f32;
        let (mut out, mut done) = (Vec::new(), 0);
        for (index, step) in song.steps.iter().enumerate() {
            let row_end = song.steps.get(index + 1).map_or(song.end_s, |next| next.start_s);
            for tick in 0..step.ticks {
                let end = frame(row_end - f64::from(step.ticks - tick - 1) * step.tick_s);
                out.clear();
                out.resize((end - done) as usize * 2, 0.0);
                done = end;
                for (channel, cell) in channels.iter_mut().zip(module.row(step.order, step.row)) {
                    channel.tick(*cell, tick, step.speed);
                    channel.mix(&mut out, options, level);
                }
                sink(&out)?;
            }
        }
        Ok(())
    });
    Ok(Source { cues: crate::Cues { looped, markers }, warnings, ..Source::new(rate, 2, None, decode)? })
}
