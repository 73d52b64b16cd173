//! The sixteen parallel paths of the reverb: diffusers that multiply echoes, and the loop that sustains them.

use std::array::from_fn;

use super::ring::Ring;
use crate::effects::{Glide, Lfo, Ramp};
use crate::math::{db_to_gain, exp2, flush, sin_turns};
use crate::simd::{LANES, Lanes, VECTORS, dispatch, from_frames, to_frames, vectors, vectors_mut};
use crate::{BLOCK, Block, SILENCE};

pub(super) const PATHS: usize = 16;

/// One block on every path.
#[repr(align(64))]
pub(super) struct Paths(pub [Block; PATHS]);

/// The frames that a delay may move in a block while the size changes: a bend of half a semitone.
const SLEW: f32 = 4.0;

/// The furthest that modulation moves a delay either way.
const SWAY_S: f32 = 0.0005;

/// The middle of the band in which the decay time holds, and the frequency at which damping is stated.
const MID_HZ: f32 = 707.0;
const HIGH_HZ: f32 = 5000.0;

/// A fixed number from 0 to 1 that looks unrelated to its neighbours.
fn scatter(seed: usize, path: usize) -> f32 {
    let mixed = ((seed * PATHS + path + 1) as u32).wrapping_mul(0x9e37_79b9);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

fn sign(seed: usize, path: usize) -> f32 {
    1.0_f32.copysign(scatter(seed + 8, path) - 0.5)
}

/// The gain of a delay of `frames` on a decay of 60 dB in `decay` frames.
fn decayed(frames: f32, decay: f32) -> f32 {
    db_to_gain(-60.0 * frames / decay)
}

/// Delays each path differently and mixes them all, which turns each echo into sixteen.
#[derive(Clone)]
pub(super) struct Diffuser {
    seed: usize,
    rings: [Ring; PATHS],
    targets: [(usize, f32); PATHS],
    current: Option<[(usize, f32); PATHS]>,
}

impl Diffuser {
    pub fn new(seed: usize, longest: f32) -> Self {
        Self { seed, rings: from_fn(|_| Ring::new(longest as usize + 1)), targets: [(0, 0.0); PATHS], current: None }
    }

    /// Spreads the delays over `span` frames. Their gains follow the decay, and keep the power.
    pub fn tune(&mut self, span: f32, decay: f32) {
        // Each path gets its own sixteenth of the span, in an order that differs from stage to stage.
        let place = |path: usize| (path * (2 * self.seed + 5) + self.seed) % PATHS;
        let delays: [f32; PATHS] =
            from_fn(|path| (place(path) as f32 + scatter(self.seed, path)) * span / PATHS as f32);
        let gains = delays.map(|delay| decayed(delay, decay));
        // The mixing matrix has a gain of four, the square root of the number of paths.
        let scale = 1.0 / gains.iter().map(|gain| gain * gain).sum::<f32>().sqrt();
        self.targets = from_fn(|path| (delays[path] as usize, gains[path] * scale * sign(self.seed, path)));
    }

    pub fn reset(&mut self, clear: bool) {
        self.current = None;
        self.rings.iter_mut().filter(|_| clear).for_each(Ring::clear);
    }

    pub fn bytes(&self) -> usize {
        self.rings.iter().map(Ring::bytes).sum()
    }
}

/// The feedback delay network.
#[derive(Clone)]
pub(super) struct Tank {
    sample_rate: f32,
    rings: [Ring; PATHS],
    lengths: [f32; PATHS],
    delays: [Glide; PATHS],
    lfos: [Lfo; PATHS],
    sway: f32,
    /// The weights that each path's low-pass gives to its input, and to its last output.
    weights: [[f32; PATHS]; 2],
    last_weights: Option<[[f32; PATHS]; 2]>,
    lows: [f32; PATHS],
    /// The gain on the way in that gives the tail the power of the input.
    pub input_gain: f32,
}

impl Tank {
    pub fn new(sample_rate: f32, longest: f32) -> Self {
        Self {
            sample_rate,
            rings: from_fn(|path| {
                Ring::new((Self::length(path, longest, sample_rate) + SWAY_S * sample_rate) as usize)
            }),
            lengths: [0.0; PATHS],
            delays: Default::default(),
            lfos: Default::default(),
            sway: 0.0,
            weights: Default::default(),
            last_weights: None,
            lows: [0.0; PATHS],
            input_gain: 0.0,
        }
    }

    /// The lengths cover an octave and a half unevenly, so that the paths share no resonances.
    fn length(path: usize, longest: f32, sample_rate: f32) -> f32 {
        let shortest = (longest * exp2(-1.5)).max(BLOCK as f32 + 3.0 + SWAY_S * sample_rate);
        (shortest * exp2(1.5 * (path as f32 + 0.8 * scatter(4, path)) / PATHS as f32)).ceil()
    }

    /// `high_decay` is the share of the decay time that is left at [`HIGH_HZ`].
    pub fn tune(&mut self, longest: f32, decay: f32, high_decay: f32, modulation: f32) {
        let sine_squared = |hz: f32| {
            let sine = sin_turns(0.5 * (hz / self.sample_rate).min(0.5));
            sine * sine
        };
        let (mid, high, mut kept_power) = (sine_squared(MID_HZ), sine_squared(HIGH_HZ), 0.0);
        for path in 0..PATHS {
            self.lengths[path] = Self::length(path, longest, self.sample_rate);
            let loss_db = (60.0 * self.lengths[path] / decay).min(60.0);
            // A one-pole low-pass has the power gain 1 / (1 + c sin²(w / 2)). Making up for what it takes at the middle
            // raises the bass, so that is held to a third of the loss, which also keeps the loop stable.
            let c_for = |db: f32, sine_squared: f32| (db_to_gain(2.0 * db.min(60.0)) - 1.0) / sine_squared;
            let c = c_for(loss_db * (1.0 / high_decay - 1.0), high - mid).min(c_for(loss_db / 3.0, mid));
            let (root, gain) = ((1.0 + c).sqrt(), db_to_gain(-loss_db));
            let pole = (root - 1.0) / (root + 1.0);
            self.weights[0][path] = 0.25 * sign(4, path) * gain * (1.0 + c * mid).sqrt() * (1.0 - pole);
            self.weights[1][path] = pole;
            kept_power += gain * gain / PATHS as f32;
        }
        self.input_gain = (1.0 - kept_power).sqrt();
        self.sway = modulation * SWAY_S * self.sample_rate;
    }

    #[inline(always)]
    fn next_delay(&mut self, path: usize) -> Ramp {
        let turns = self.lfos[path].advance(0.35 + 0.8 * scatter(5, path), self.sample_rate).to + scatter(6, path);
        let wanted = self.lengths[path] + self.sway * sin_turns(turns);
        let last = self.delays[path].0.unwrap_or(wanted);
        self.delays[path].to(wanted.clamp(last - SLEW, last + SLEW))
    }

    pub fn reset(&mut self, clear: bool) {
        (self.delays, self.lfos, self.last_weights, self.lows) = Default::default();
        self.rings.iter_mut().filter(|_| clear).for_each(Ring::clear);
    }

    pub fn bytes(&self) -> usize {
        self.rings.iter().map(Ring::bytes).sum()
    }
}

dispatch! {
    pub(super) fn diffuse(diffuser: &mut Diffuser, paths: &mut Paths);
    /// Feeds in `paths` times a quarter of `gain`, and replaces them with what goes round.
    pub(super) fn circulate(tank: &mut Tank, gain: Ramp, paths: &mut Paths);
}

#[inline(always)]
fn diffuse<V: Lanes>(diffuser: &mut Diffuser, paths: &mut Paths) {
    let current = diffuser.current.get_or_insert(diffuser.targets);
    for path in 0..PATHS {
        let ((old, from), (wanted, to)) = (current[path], diffuser.targets[path]);
        let new = wanted.clamp(old.saturating_sub(SLEW as usize), old + SLEW as usize);
        current[path] = (new, to);
        diffuser.rings[path].write(&paths.0[path]);
        diffuser.rings[path].read::<V>((old, new), Ramp { from, to }, &mut paths.0[path]);
    }
    hadamard::<V>(paths);
}

#[inline(always)]
fn circulate<V: Lanes>(tank: &mut Tank, gain: Ramp, paths: &mut Paths) {
    let mut returned = Paths([SILENCE; PATHS]);
    for path in 0..PATHS {
        let delay = tank.next_delay(path);
        tank.rings[path].read_ahead::<V>(delay, &mut returned.0[path]);
    }
    damp::<V>(tank, &mut returned);
    for path in 0..PATHS {
        // Without new signs, this matrix would undo the diffuser's.
        let (from, to) = (0.25 * sign(7, path) * gain.from, 0.25 * sign(7, path) * gain.to);
        let (input, returned) = (vectors_mut(&mut paths.0[path]), vectors(&returned.0[path]));
        for v in 0..VECTORS {
            (V::load(&input[v]) * crate::mix::ramp(from, to, v) + V::load(&returned[v])).store(&mut input[v]);
        }
    }
    hadamard::<V>(paths);
    for path in 0..PATHS {
        tank.rings[path].write(&paths.0[path]);
    }
}

#[inline(always)]
fn damp<V: Lanes>(tank: &mut Tank, paths: &mut Paths) {
    let (new, old) = (tank.weights, tank.last_weights.replace(tank.weights).unwrap_or(tank.weights));
    let mut frames = [[V::splat(0.0); BLOCK]; 2];
    let (mut lows, mut weights, mut steps) = ([V::splat(0.0); 2], [[V::splat(0.0); 2]; 2], [[V::splat(0.0); 2]; 2]);
    for group in 0..2 {
        to_frames(&paths.0[group * LANES..], &mut frames[group]);
        lows[group] = V::load_at(&tank.lows, group * LANES);
        for k in 0..2 {
            weights[group][k] = V::load_at(&old[k], group * LANES);
            steps[group][k] = (V::load_at(&new[k], group * LANES) - weights[group][k]) * V::splat(1.0 / BLOCK as f32);
        }
    }
    for i in 0..BLOCK {
        for group in 0..2 {
            let [input, last] = weights[group];
            lows[group] = frames[group][i] * input + lows[group] * last;
            frames[group][i] = lows[group];
            weights[group] = [input + steps[group][0], last + steps[group][1]];
        }
    }
    for group in 0..2 {
        from_frames(&frames[group], &mut paths.0[group * LANES..]);
        vectors_mut(&mut tank.lows)[group] = lows[group].to_array().map(flush);
    }
}

/// Mixes every path into every other with equal weight, and a gain of four.
#[inline(always)]
fn hadamard<V: Lanes>(paths: &mut Paths) {
    for v in 0..VECTORS {
        let mut x = [V::splat(0.0); PATHS];
        for path in 0..PATHS {
            x[path] = V::load(&vectors(&paths.0[path])[v]);
        }
        for _ in 0..PATHS.ilog2() {
            let before = x;
            for i in 0..PATHS / 2 {
                (x[2 * i], x[2 * i + 1]) = (before[i] + before[i + PATHS / 2], before[i] - before[i + PATHS / 2]);
            }
        }
        for path in 0..PATHS {
            x[path].store(&mut vectors_mut(&mut paths.0[path])[v]);
        }
    }
}
