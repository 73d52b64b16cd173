//! Finds clicks: steps in the waveform that nothing around them resembles.

/// Smaller steps, under -46 dB, are let pass.
const LEAST_STEP: f32 = 0.005;
/// How many times rougher than its surroundings a step must be.
const CONTRAST: f32 = 6.0;
/// How far on each side the surroundings reach: one cycle of a low sawtooth, whose own steps are not clicks.
const REACH: usize = 1024;
/// A resampler or a filter smears one step over this many samples.
const SMEAR: usize = 8;

/// Watches one channel. A corner, such as the start of a sine, is no click, and neither is the attack of a noisy sound.
pub(super) struct ClickFinder {
    /// Sample-to-sample differences, starting `REACH` before the first that has not been judged.
    slopes: Vec<f32>,
    last: f32,
    judged: u64,
}

impl ClickFinder {
    pub fn new() -> Self {
        Self { slopes: vec![0.0; REACH], last: 0.0, judged: 0 }
    }

    /// Takes more samples, and reports the frame and size of each click that can now be told.
    pub fn push(&mut self, samples: impl Iterator<Item = f32>, mut found: impl FnMut(u64, f32)) {
        self.slopes.extend(samples.map(|sample| sample - std::mem::replace(&mut self.last, sample)));
        if self.slopes.len() >= 4 * REACH {
            self.judge(self.slopes.len() - REACH, &mut found);
        }
    }

    /// Judges the last samples by what there is.
    pub fn finish(&mut self, mut found: impl FnMut(u64, f32)) {
        self.judge(self.slopes.len().saturating_sub(SMEAR).max(REACH), &mut found);
    }

    fn judge(&mut self, end: usize, found: &mut impl FnMut(u64, f32)) {
        for at in REACH..end {
            let [before, here, after] = [at - 1, at, at + 1].map(|index| self.slopes[index]);
            let step = (here - here.max(before.min(after)).min(before.max(after))).abs();
            let is_smooth = |slopes: &[f32]| slopes.windows(2).all(|pair| (pair[1] - pair[0]).abs() * CONTRAST < step);
            if step > LEAST_STEP
                && is_smooth(&self.slopes[at + SMEAR..self.slopes.len().min(at + REACH)])
                && is_smooth(&self.slopes[at - REACH..at - SMEAR])
            {
                found(self.judged + (at - REACH) as u64, step);
            }
        }
        self.judged += (end - REACH) as u64;
        self.slopes.drain(..end - REACH);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clicks(signal: impl Fn(usize) -> f32) -> Vec<u64> {
        let (mut finder, mut found) = (ClickFinder::new(), Vec::new());
        for start in (0..20_000).step_by(125) {
            finder.push((start..start + 125).map(&signal), |frame, _| found.push(frame));
        }
        finder.finish(|frame, _| found.push(frame));
        found
    }

    fn tone(frame: usize) -> f32 {
        0.5 * (frame as f32 * std::f32::consts::TAU / 240.0).sin()
    }

    #[test]
    fn a_gain_that_jumps_by_one_decibel_is_a_click_on_its_frame() {
        assert_eq!(clicks(|frame| tone(frame) * if frame < 9660 { 1.0 } else { 0.89 }), [9660]);
    }

    #[test]
    fn a_cut_just_before_the_end_is_found() {
        assert_eq!(clicks(|frame| if frame < 19_740 { tone(frame) } else { 0.0 }), [19_740]);
    }

    #[test]
    fn a_fade_a_burst_of_noise_and_a_sawtooth_are_not_clicks() {
        assert_eq!(clicks(|frame| tone(frame) * ((9900.0 - frame as f32) / 240.0).clamp(0.0, 1.0)), [0_u64; 0]);
        let noise = |frame: usize| ((frame * frame) as u32).wrapping_mul(2_654_435_761) as f32 / u32::MAX as f32 - 0.5;
        assert_eq!(
            clicks(|frame| if frame < 5000 { 0.0 } else { noise(frame) * 0.995_f32.powi(frame as i32 - 5000) }),
            [0_u64; 0]
        );
        assert_eq!(clicks(|frame| (frame % 600) as f32 / 1200.0), [0_u64; 0]);
    }
}
