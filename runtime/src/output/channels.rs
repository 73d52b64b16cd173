//! Puts the mix's channels on a device's speakers.

use audiograph_dsp::{Block, Kernels, SILENCE, spatial::Speaker};
use audiograph_schema::Speakers;

use crate::render::ceiling::{Ceiling, Limiting};

const MAX_CHANNELS: usize = Speakers::MAX_CHANNELS;

/// The speakers of the largest layout that fits in `channels`, in the order of WAV and Windows.
pub(super) fn wav_order(channels: usize) -> &'static [Speaker] {
    match channels {
        0 | 1 => Speaker::MONO,
        2 | 3 => Speaker::STEREO,
        4 | 5 => Speaker::QUAD,
        6 | 7 => Speaker::SURROUND_51,
        _ => Speaker::SURROUND_71,
    }
}

/// The speakers that a device has, and the channel that leads to each. Its other channels stay silent.
#[derive(Default)]
pub(super) struct Wiring {
    pub speakers: Vec<Speaker>,
    pub channels: Vec<usize>,
}

impl Wiring {
    pub fn in_order(speakers: &[Speaker]) -> Self {
        Self { speakers: speakers.into(), channels: (0..speakers.len()).collect() }
    }
}

/// Reorders or folds down any layout that the game may switch to.
pub(super) struct ChannelMap {
    /// By the mix's channel count less one, then its channel, then the speaker.
    gains: Box<[[[f32; MAX_CHANNELS]; MAX_CHANNELS]; MAX_CHANNELS]>,
    channels: usize,
    /// The channels of the last block.
    mixed: usize,
    /// Folding adds channels up, which can pass the ceiling that each of them kept to.
    ceiling: Ceiling,
}

impl ChannelMap {
    pub fn new(speakers: &[Speaker], sample_rate: u32) -> Self {
        let mut gains = Box::new([[[0.0; MAX_CHANNELS]; MAX_CHANNELS]; MAX_CHANNELS]);
        for (index, layout) in gains.iter_mut().enumerate() {
            layout.iter_mut().zip(wav_order(index + 1)).for_each(|(row, source)| *row = source.fold(speakers));
        }
        let ceiling = Ceiling::new(Kernels::detect(), sample_rate, Limiting::default());
        Self { gains, channels: speakers.len(), mixed: 0, ceiling }
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    /// How many frames it delays the mix by, while it folds that down.
    pub fn latency_frames(&self) -> usize {
        self.ceiling.latency_frames()
    }

    pub fn apply(&mut self, mix: &[Block], limiting: Limiting, out: &mut [Block]) {
        if std::mem::replace(&mut self.mixed, mix.len()) != mix.len() {
            self.ceiling.reset();
        }
        let gains = &self.gains[mix.len().clamp(1, MAX_CHANNELS) - 1];
        for (speaker, out) in out.iter_mut().enumerate() {
            let mut sources = mix.iter().zip(gains).map(|(source, row)| (source, row[speaker])).filter(|s| s.1 != 0.0);
            // The first is not added to zero, which would lose the sign of a negative zero, and with it exactness.
            *out = sources.next().map_or(SILENCE, |(source, gain)| source.map(|sample| sample * gain));
            for (source, gain) in sources {
                out.iter_mut().zip(source).for_each(|(out, sample)| *out += sample * gain);
            }
        }
        let folds = (0..out.len()).any(|speaker| gains.iter().map(|row| row[speaker]).sum::<f32>() > 1.0);
        let limiting = Limiting { is_on: limiting.is_on && folds, ..limiting };
        out.copy_from_slice(self.ceiling.process(Some(out), out.len(), limiting));
    }
}

#[cfg(test)]
pub(super) mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;

    use audiograph_dsp::BLOCK;

    use super::*;

    pub fn mapped(mix: &[f32], speakers: &[Speaker]) -> Vec<f32> {
        let mut out = vec![[9.0; BLOCK]; speakers.len()];
        let mix: Vec<_> = mix.iter().map(|&level| [level; BLOCK]).collect();
        ChannelMap::new(speakers, 48_000).apply(&mix, Limiting::default(), &mut out);
        out.iter().map(|channel| channel[0]).collect()
    }

    #[test]
    fn a_fold_down_keeps_to_the_ceiling_and_only_a_fold_down_is_delayed() {
        let (limiting, mut out) = (Limiting { is_on: true, true_peak: false }, [SILENCE; 2]);
        let mut map = ChannelMap::new(wav_order(2), 48_000);
        for _ in 0..20 {
            map.apply(&[[0.8; BLOCK]; 6], limiting, &mut out);
            assert!(out.as_flattened().iter().all(|sample| *sample <= 0.8914), "over -1 dBFS");
        }
        assert!(out[0][0] > 0.88, "{}", out[0][0]);
        assert_eq!(map.latency_frames(), audiograph_dsp::Limiter::latency_at(48_000));

        map.apply(&[[0.8; BLOCK]; 2], limiting, &mut out);
        assert_eq!((out, map.latency_frames()), ([[0.8; BLOCK]; 2], 0));
    }

    #[test]
    fn stereo_uses_only_the_front_pair_of_a_surround_device() {
        assert_eq!(mapped(&[1.0, 2.0], wav_order(8)), [1.0, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn surround_folds_to_stereo_with_centre_and_surrounds_3_db_down_and_no_lfe() {
        let left = 1.0 + 2.0 * FRAC_1_SQRT_2 + 4.0 * FRAC_1_SQRT_2;
        assert_eq!(mapped(&[1.0, 0.0, 2.0, 8.0, 4.0, 0.0], wav_order(2)), [left, 2.0 * FRAC_1_SQRT_2]);
    }
}
