//! A head at the mixer's sample rate.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use super::{BAKED_RATE, BakedHead, EAR_TAPS, FIELD_TAPS, HeadRing, ONSET, at_rate, decoder::IS_SIDE};
use crate::{
    math::{cos_turns, exp2, sin_turns, windowed_sinc},
    spatial::{
        Vec3,
        ambisonics::{CHANNELS, Field, encode},
    },
};

/// Responses for every direction, ready to be rendered with.
#[derive(Debug)]
pub struct Head {
    /// Each with the index of its first direction.
    rings: Vec<(HeadRing, usize)>,
    /// Where the right ear's responses start; zero if it mirrors the left.
    right: usize,
    taps: usize,
    responses: Vec<f32>,
    delays: Vec<f32>,
    /// The response and the delay of a source that is all around.
    everywhere: (Vec<f32>, f32),
    /// The sound field's filters, each reversed.
    pub(super) field: Vec<f32>,
    /// How each pair of the field's channels adds to the loudness at the ears.
    loudness: [Field; CHANNELS],
}

impl Head {
    /// Resamples `baked`, whose rings and responses must agree as [`BakedHead::from_bytes`] demands.
    pub fn new(baked: &BakedHead, sample_rate: u32) -> Self {
        let mut directions = 0;
        let start = |&ring: &HeadRing| {
            directions += ring.azimuths;
            (ring, directions - ring.azimuths)
        };
        let rings = baked.rings.iter().map(start).collect();
        let (ear, field) = (Resampler::new(EAR_TAPS, sample_rate), Resampler::new(FIELD_TAPS, sample_rate));
        let ratio = sample_rate as f32 / BAKED_RATE as f32;
        let delays: Vec<f32> = baked.responses.iter().map(|(delay, _)| delay * ratio).collect();
        let mut impulse = [0.0; EAR_TAPS];
        impulse[ONSET] = FRAC_1_SQRT_2;
        Self {
            rings,
            right: baked.responses.len() - directions,
            taps: at_rate(EAR_TAPS, sample_rate),
            responses: baked.responses.iter().flat_map(|(_, taps)| ear.apply(taps)).collect(),
            everywhere: (ear.apply(&impulse), delays.iter().sum::<f32>() / delays.len() as f32),
            delays,
            field: baked.field.iter().flat_map(|taps| field.apply(taps).into_iter().rev()).collect(),
            loudness: loudness(&baked.field, sample_rate),
        }
    }

    /// The field of a source in `direction`, scaled so that pink noise is as loud at the ears as it is on speakers.
    ///
    /// Unscaled, a head makes what is behind it some 4 dB quieter than what is beside it, and so changes the mix.
    #[inline]
    pub fn encode(&self, direction: Vec3) -> Field {
        let field = encode(direction);
        let mut sums = [0.0; CHANNELS];
        for (row, gain) in self.loudness.iter().zip(field) {
            sums.iter_mut().zip(row).for_each(|(sum, share)| *sum += gain * share);
        }
        let power: [f32; 4] = std::array::from_fn(|i| (0..4).map(|j| sums[4 * j + i] * field[4 * j + i]).sum());
        let scale = 1.0 / power.iter().sum::<f32>().max(0.1).sqrt();
        field.map(|gain| gain * scale)
    }

    /// Writes what the left (0) or right (1) ear hears of `direction` to `response`, and returns its delay in frames.
    ///
    /// A vector shorter than one is a wider source, whose response tends to a plain impulse.
    pub fn response(&self, direction: Vec3, ear: usize, response: &mut [f32]) -> f32 {
        let focus = direction.length().min(1.0);
        let mirror = if ear == 1 && self.right == 0 { -1.0 } else { 1.0 };
        let turns = libm::atan2f(mirror * direction.x, -direction.z) / TAU + 1.0;
        let level = (direction.x * direction.x + direction.z * direction.z).sqrt();
        let elevation_deg = libm::atan2f(direction.y, level).to_degrees();

        let above = self.rings.partition_point(|(ring, _)| ring.elevation_deg <= elevation_deg);
        let (low, high) = (self.rings[above.saturating_sub(1)], self.rings[above.min(self.rings.len() - 1)]);
        let span = high.0.elevation_deg - low.0.elevation_deg;
        let up = if span > 0.0 { (elevation_deg - low.0.elevation_deg) / span } else { 0.0 };

        let mut delay = self.everywhere.1 * (1.0 - focus);
        response.iter_mut().zip(&self.everywhere.0).for_each(|(tap, plain)| *tap = plain * (1.0 - focus));
        for ((ring, first), share) in [(low, 1.0 - up), (high, up)] {
            let place = turns * ring.azimuths as f32;
            let (before, along) = (place as usize, place - (place as usize) as f32);
            for (azimuth, part) in [(before, 1.0 - along), (before + 1, along)] {
                let (index, weight) = (ear * self.right + first + azimuth % ring.azimuths, focus * share * part);
                delay += weight * self.delays[index];
                let measured = &self.responses[index * self.taps..][..self.taps];
                response.iter_mut().zip(measured).for_each(|(tap, measured)| *tap += weight * measured);
            }
        }
        delay
    }

    /// What its responses take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.responses) + size_of_val(&*self.delays) + size_of_val(&*self.field)
    }
}

/// The cross-powers of the field's filters at both ears, for pink noise with roughly the weighting of ITU-R BS.1770.
fn loudness(filters: &[[f32; FIELD_TAPS]; CHANNELS], sample_rate: u32) -> [Field; CHANNELS] {
    let (mut powers, mut total) = ([[0.0; CHANNELS]; CHANNELS], 0.0);
    let sixth_octaves = (0..51).map(|step| 60.0 * exp2(step as f32 / 6.0));
    for hz in sixth_octaves.filter(|hz| 2.0 * hz < sample_rate as f32) {
        let turns = |tap: usize| tap as f32 * hz / BAKED_RATE as f32;
        let waves: [_; FIELD_TAPS] = std::array::from_fn(|tap| (cos_turns(turns(tap)), sin_turns(turns(tap))));
        let add = |(re, im): (f32, f32), (tap, (cos, sin)): (&f32, (f32, f32))| (re + tap * cos, im + tap * sin);
        let gains = filters.each_ref().map(|taps| taps.iter().zip(waves).fold((0.0, 0.0), add));
        let shelf = (hz / 1700.0) * (hz / 1700.0);
        let weight = 1.0 + 1.5 * shelf * shelf / (shelf * shelf + 1.0);
        total += weight;
        for a in 0..CHANNELS {
            // Between a mid and a side channel, what one ear gains the other loses.
            for b in (0..CHANNELS).filter(|&b| IS_SIDE[a] == IS_SIDE[b]) {
                powers[a][b] += 2.0 * weight * (gains[a].0 * gains[b].0 + gains[a].1 * gains[b].1);
            }
        }
    }
    powers.map(|row| row.map(|power| power / total))
}

/// Takes baked responses of one length to another rate, keeping their frequency response. Empty at the baked rate.
struct Resampler(Vec<Vec<f32>>);

impl Resampler {
    fn new(taps: usize, sample_rate: u32) -> Self {
        if sample_rate == BAKED_RATE {
            return Self(Vec::new());
        }
        let step = f64::from(BAKED_RATE) / f64::from(sample_rate);
        let sinc = windowed_sinc(0.5 / step.max(1.0), 10.0 * step.max(1.0), 5.0);
        let spread = |from: usize| {
            (0..at_rate(taps, sample_rate)).map(|to| (sinc(to as f64 * step - from as f64) * step) as f32).collect()
        };
        Self((0..taps).map(spread).collect())
    }

    fn apply(&self, taps: &[f32]) -> Vec<f32> {
        let Some(first) = self.0.first() else { return taps.to_vec() };
        let mut out = vec![0.0; first.len()];
        for (tap, spread) in taps.iter().zip(&self.0) {
            out.iter_mut().zip(spread).for_each(|(sum, weight)| *sum += tap * weight);
        }
        out
    }
}
