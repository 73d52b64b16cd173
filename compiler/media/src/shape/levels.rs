//! Measuring a signal, and bringing it to a level.

use audiograph_dsp::Kernels;
use audiograph_dsp::loudness::Meter;
use audiograph_dsp::math::{db_to_gain, gain_to_db};

use super::{Normalise, Prepared, Recipe};
use crate::signal::Edited;
use crate::{Error, Result, Signal, speaker};

/// A signal's length and level.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Levels {
    /// Its length.
    pub frames: u64,
    /// Its lowest sample, or zero.
    pub min: f32,
    /// Its highest sample, or zero.
    pub max: f32,
    /// The sum of the squares of all samples.
    energy: f64,
}

impl Levels {
    /// Plays the signal once.
    pub fn measure(signal: &dyn Signal) -> Result<Self> {
        let mut levels = Self::default();
        signal.play(&mut |samples| {
            levels.add(samples, signal.channels());
            Ok(())
        })?;
        Ok(levels)
    }

    pub(crate) fn add(&mut self, samples: &[f32], channels: usize) {
        // Eight independent lanes, so that this vectorises.
        let (mut min, mut max, mut energy) = ([self.min; 8], [self.max; 8], [0.0; 8]);
        let (whole, rest) = samples.as_chunks::<8>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(0.0));
        for group in whole.iter().chain([&last]) {
            for (lane, &sample) in group.iter().enumerate() {
                min[lane] = if sample < min[lane] { sample } else { min[lane] };
                max[lane] = if sample > max[lane] { sample } else { max[lane] };
                energy[lane] += f64::from(sample) * f64::from(sample);
            }
        }
        self.min = min.into_iter().fold(0.0, f32::min);
        self.max = max.into_iter().fold(0.0, f32::max);
        self.energy += energy.iter().sum::<f64>();
        self.frames += (samples.len() / channels) as u64;
    }

    /// The largest magnitude of any sample.
    pub fn peak(&self) -> f32 {
        self.max.max(-self.min)
    }

    /// The root of the mean power, summed over the channels.
    pub fn rms(&self) -> f32 {
        (self.energy / self.frames.max(1) as f64).sqrt() as f32
    }
}

/// A clip's level to ITU-R BS.1770. A silent clip has neither figure.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loudness {
    /// Integrated.
    pub lufs: Option<f32>,
    /// The highest peak, between samples too.
    pub true_peak_db: Option<f32>,
}

impl Prepared {
    /// Of an ambisonic field, that of its omnidirectional component.
    pub fn loudness(&self) -> Result<Loudness> {
        if self.levels.peak() < 1e-9 {
            return Ok(Loudness::default());
        }
        let mask = self.layout.mask().unwrap_or(speaker::CENTRE);
        let (mut meter, mut run) = (Meter::new(Kernels::detect(), self.sample_rate, mask), Vec::new());
        // Measured at full scale, so that a very quiet recording does not fall under the meter's gate.
        let gain = 1.0 / self.levels.peak();
        let mut feed = |meter: &mut Meter| {
            self.play(&mut |samples| {
                let counted =
                    samples.chunks_exact(self.channels()).flat_map(|frame| &frame[..mask.count_ones() as usize]);
                run.clear();
                run.extend(counted.map(|sample| sample * gain));
                meter.process_interleaved(&run);
                Ok(())
            })
        };
        feed(&mut meter)?;
        // The seams of a repeated clip have peaks that it lacks. No true peak is under the largest sample.
        let true_peak_db = meter.reading().true_peak_db.max(0.0) - gain_to_db(gain);
        // The meter needs 400 ms, so anything shorter is repeated.
        for _ in 1..if self.seconds() < 0.5 { (1.0 / self.seconds()).ceil() as usize } else { 1 } {
            feed(&mut meter)?;
        }
        let lufs = Some(meter.reading().integrated_lufs).filter(|&lufs| lufs > -70.0);
        Ok(Loudness { lufs: lufs.map(|lufs| lufs - gain_to_db(gain)), true_peak_db: Some(true_peak_db) })
    }

    pub(super) fn level(mut self, recipe: &Recipe) -> Result<Self> {
        let reach = match recipe.normalise {
            None => Some(1.0),
            Some(_) if self.levels.peak() < 1e-9 => None,
            Some(Normalise::Peak(db)) => Some(db_to_gain(db) / self.levels.peak()),
            Some(Normalise::Loudness(lufs)) => self.loudness()?.lufs.map(|found| db_to_gain(lufs - found)),
        };
        if reach.is_none() {
            self.warnings.push(Error::new("it is silent, so it cannot be normalised").field("normalise"));
        }
        let gain = reach.unwrap_or(1.0) * db_to_gain(recipe.gain_db);
        if gain == 1.0 {
            return Ok(self);
        }
        let Levels { frames, min, max, energy } = self.levels;
        let energy = energy * f64::from(gain) * f64::from(gain);
        self.levels = Levels { frames, min: min * gain, max: max * gain, energy };
        self.then(|signal| Ok(Edited(signal, move |_, frame: &mut [f32]| frame.iter_mut().for_each(|x| *x *= gain))))
    }
}
