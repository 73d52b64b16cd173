//! How a clip's level moves, for an HDR window.

use audiograph_dsp::math::gain_to_db;

use crate::{Prepared, Result, Signal};

/// A step is at least this long, and a clip has at most so many.
const STEP_S: f64 = 0.02;
const MAX_STEPS: u64 = 1024;

/// The frames in one step, and the RMS level of each step against the loudest, in decibels.
pub fn level_envelope(clip: &Prepared) -> Result<(u32, Vec<f32>)> {
    let (frames, channels) = (clip.levels.frames, clip.channels());
    let step =
        ((STEP_S * f64::from(clip.sample_rate)) as u64).max(frames.div_ceil(MAX_STEPS)).clamp(1, u32::MAX.into());
    let mut energies = vec![0.0_f64; frames.div_ceil(step) as usize];
    let (mut index, mut filled) = (0, 0);
    clip.play(&mut |samples| {
        for samples in samples.chunks_exact(channels) {
            if let Some(energy) = energies.get_mut(index) {
                *energy += samples.iter().map(|&sample| f64::from(sample * sample)).sum::<f64>();
            }
            filled += 1;
            if filled == step {
                index += 1;
                filled = 0;
            }
        }
        Ok(())
    })?;
    // A last step that is short counts over the length that it has.
    let length = |index: usize| step.min(frames - index as u64 * step) as f64;
    let powers: Vec<f64> = energies.iter().enumerate().map(|(index, energy)| energy / length(index)).collect();
    let loudest = powers.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    Ok((step as u32, powers.iter().map(|power| gain_to_db((power / loudest).sqrt() as f32)).collect()))
}
