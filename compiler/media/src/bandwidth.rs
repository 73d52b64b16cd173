//! How high a clip's sound reaches, which decides the resampler that it needs.

use audiograph_dsp::{
    Kernels,
    spectrum::{self, FRAMES},
};

use crate::{Prepared, Result, Signal};

/// Windows overlap by half, so that each frame is near the middle of one.
const HOP: usize = FRAMES / 2;

/// The frequency above which no stretch of any channel has more than a ten-thousandth of its power.
pub fn bandwidth_hz(clip: &Prepared) -> Result<f32> {
    let (kernels, channels) = (Kernels::detect(), clip.channels());
    let mean_power = clip.levels.rms() * clip.levels.rms() / channels as f32;
    let mut windows = vec![[0.0; FRAMES]; channels];
    let mut filled = HOP;
    let mut widest = 0.0_f32;
    let mut take = |frame: &[f32]| {
        windows.iter_mut().zip(frame).for_each(|(window, sample)| window[filled] = *sample);
        filled += 1;
        if filled == FRAMES {
            for window in &mut windows {
                widest = widest.max(spectrum::bandwidth(kernels, window, mean_power));
                window.copy_within(HOP.., 0);
            }
            filled = HOP;
        }
    };
    clip.play(&mut |samples| {
        samples.chunks_exact(channels).for_each(&mut take);
        Ok(())
    })?;
    let silence = vec![0.0; channels];
    (0..FRAMES).for_each(|_| take(&silence));
    Ok(widest * clip.sample_rate as f32)
}
