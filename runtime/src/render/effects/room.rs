//! How rooms meet the speakers.

use std::f32::consts::FRAC_1_SQRT_2;

use audiograph_dsp::convolution::{Convolver, Layout, Response};
use audiograph_dsp::effects::MAX_CHANNELS;
use audiograph_dsp::math::{cos_turns, sin_turns};
use audiograph_dsp::{Block, Kernels, SILENCE};
use audiograph_schema::{AssetKey, Convolution, Kind, MediaHash, Speakers};

use super::Context;

/// The speakers that an effect's channels stand for.
#[derive(Clone, Copy)]
pub(super) struct Ears {
    /// As in a WAV file.
    pub mask: u32,
    /// Each channel's direction, in degrees to the left. The LFE has none.
    azimuths: &'static [Option<f32>],
}

impl Ears {
    /// An event's inserts may have fewer channels than the mix, and then get the usual layout for that many.
    pub fn of(speakers: Speakers, channels: usize) -> Self {
        const FIVE: [Option<f32>; 6] = [Some(30.0), Some(-30.0), Some(0.0), None, Some(110.0), Some(-110.0)];
        const SEVEN: [Option<f32>; 8] =
            [Some(30.0), Some(-30.0), Some(0.0), None, Some(145.0), Some(-145.0), Some(90.0), Some(-90.0)];
        let (usual, azimuths): (_, &[_]) = match channels {
            0 | 1 => (Speakers::Mono, &[Some(0.0)]),
            2 | 3 => (Speakers::Stereo, &[Some(90.0), Some(-90.0)]),
            4 | 5 => (Speakers::Quad, &[Some(45.0), Some(-45.0), Some(135.0), Some(-135.0)]),
            6 | 7 => (Speakers::Surround51, &FIVE),
            _ => (Speakers::Surround71, &SEVEN),
        };
        Self { mask: if speakers.channels() == channels { speakers } else { usual }.mask(), azimuths }
    }

    fn those(self, wanted: impl Fn(f32) -> bool) -> u8 {
        self.azimuths.iter().enumerate().map(|(c, azimuth)| u8::from(azimuth.is_some_and(&wanted)) << c).sum()
    }

    /// A bit for the left channel of each pair.
    pub fn pairs(self) -> u8 {
        self.those(|azimuth| azimuth > 0.0)
    }

    /// A bit for each channel but the LFE.
    pub fn full_range(self) -> u8 {
        self.those(|_| true)
    }

    /// A bit for each channel that a room is heard from. The centre is kept clear for speech.
    pub fn around(self) -> u8 {
        self.those(|azimuth| azimuth != 0.0 || self.azimuths.len() == 1)
    }
}

/// A convolver, with the mixing that fits its response to any speakers.
#[derive(Clone)]
pub(super) struct MeasuredRoom {
    pub hash: MediaHash,
    pub convolver: Convolver,
    /// How many channels it can convolve one by one. Each takes as much memory as the response.
    channels: usize,
}

impl MeasuredRoom {
    pub fn new(convolution: &Convolution, context: &Context<'_>) -> Result<Self, String> {
        let key = AssetKey::new(Kind::Impulse, convolution.impulse.name.clone());
        let (hash, bytes) = (context.bake)(&key).ok_or_else(|| format!("the {key} has not been baked"))?;
        let response = Response::load(bytes.clone()).map_err(|error| format!("{key}: {error}"))?;
        if response.sample_rate() != context.sample_rate {
            let (baked, mixed) = (response.sample_rate(), context.sample_rate);
            return Err(format!("the {key} was baked for {baked} Hz, and the mix runs at {mixed} Hz"));
        }
        let channels = context.speakers.clamp(2, MAX_CHANNELS);
        Ok(Self { hash, convolver: Convolver::new(context.kernels, response, channels), channels })
    }

    pub fn process(&mut self, kernels: Kernels, io: &mut [Block], ears: Ears) {
        let layout = self.convolver.response().layout();
        let mut inputs = [SILENCE; MAX_CHANNELS];
        if matches!(layout, Layout::Mono | Layout::Stereo) && io.len() <= self.channels {
            inputs[..io.len()].copy_from_slice(io);
            return self.convolver.process(&inputs[..io.len()], io);
        }
        let is_mono = ears.azimuths.len() == 1;
        for (block, azimuth) in io.iter().zip(ears.azimuths).filter_map(|(block, azimuth)| Some((block, (*azimuth)?))) {
            let gains = match layout {
                Layout::BFormat => [if is_mono { 1.0 } else { FRAC_1_SQRT_2 }, 0.0],
                _ if azimuth == 0.0 => [FRAC_1_SQRT_2; 2],
                _ => [f32::from(azimuth > 0.0), f32::from(azimuth < 0.0)],
            };
            kernels.mix_many(block, &gains, &gains, &mut inputs);
        }
        let mut outputs = [SILENCE; 4];
        self.convolver.process(&inputs[..2], &mut outputs);
        io.fill(SILENCE);
        let (around, speakers) = (ears.around(), ears.around().count_ones() as f32);
        for (c, (block, azimuth)) in io.iter_mut().zip(ears.azimuths).enumerate() {
            let Some(azimuth) = azimuth.filter(|_| around >> c & 1 == 1) else { continue };
            let gains = match layout {
                Layout::BFormat if is_mono => [1.0, 0.0, 0.0, 0.0],
                Layout::BFormat => virtual_microphone(azimuth).map(|gain| gain / speakers.sqrt()),
                _ if is_mono => [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 0.0, 0.0],
                _ => [azimuth > 0.0, azimuth < 0.0, false, false].map(|on| f32::from(on) * (2.0 / speakers).sqrt()),
            };
            for (output, gain) in outputs.iter().zip(gains).filter(|(_, gain)| *gain != 0.0) {
                kernels.mix(output, gain, gain, block);
            }
        }
    }
}

/// The gains on W, Y, Z and X of a supercardioid that hears a diffuse field as loudly as W does.
fn virtual_microphone(azimuth: f32) -> [f32; 4] {
    const FOCUS: f32 = 1.5;
    let scale = 1.0 / (1.0 + FOCUS * FOCUS / 3.0).sqrt();
    [1.0, FOCUS * sin_turns(azimuth / 360.0), 0.0, FOCUS * cos_turns(azimuth / 360.0)].map(|gain| gain * scale)
}
