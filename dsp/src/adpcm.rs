//! A 4.5-bit ADPCM for one channel, whose groups of 64 frames each decode alone.
//!
//! A group is two plain samples (little-endian), a byte that picks a predictor (top three bits) and a step size, and
//! 62 signed four-bit residuals, low nibble first. With no state between groups, a seek or a loop costs nothing.

/// The frames in a group.
pub const GROUP_FRAMES: usize = 64;

/// The bytes in a group.
pub const GROUP_BYTES: usize = 36;

const HEADER: usize = 5;

/// The weights of the last two samples, in 256ths.
const PREDICTORS: [(i32, i32); 8] =
    [(0, 0), (240, 0), (508, -254), (488, -240), (448, -212), (376, -196), (224, -144), (-128, -64)];

const STEPS: [i32; 32] = [
    1, 2, 3, 4, 5, 7, 9, 12, 15, 19, 25, 32, 41, 53, 68, 87, 112, 143, 183, 235, 301, 385, 493, 631, 808, 1035, 1325,
    1696, 2171, 2780, 3560, 4681,
];

/// The bytes that [`encode`] makes of so many frames.
pub const fn encoded_len(frames: usize) -> usize {
    frames.div_ceil(GROUP_FRAMES) * GROUP_BYTES
}

/// Encodes one channel. The last group is filled with copies of the last sample.
pub fn encode(samples: &[i16]) -> Vec<u8> {
    let padded = |part: &[i16]| std::array::from_fn(|i| i32::from(part[i.min(part.len() - 1)]));
    samples.chunks(GROUP_FRAMES).flat_map(|part| encode_group(&padded(part))).collect()
}

/// Decodes as many whole groups as both `bytes` and `out` hold. Any bytes are valid.
pub fn decode(bytes: &[u8], out: &mut [i16]) {
    let (groups, out) = (bytes.as_chunks().0, out.as_chunks_mut().0);
    let count = groups.len().min(out.len());
    for (groups, out) in groups[..count].chunks(3).zip(out.chunks_mut(3)) {
        match groups.len() {
            3 => decode_groups::<3>(groups, out),
            2 => decode_groups::<2>(groups, out),
            _ => decode_groups::<1>(groups, out),
        }
    }
}

/// Each sample waits for the one before it, so several groups advance together to keep the processor busy.
#[inline(always)]
fn decode_groups<const N: usize>(groups: &[[u8; GROUP_BYTES]], out: &mut [[i16; GROUP_FRAMES]]) {
    let (groups, out) = (&groups[..N], &mut out[..N]);
    let mut residuals = [[0; GROUP_FRAMES - 2]; N];
    let mut states = [Predictor { weights: (0, 0), last: 0, before: 0 }; N];
    for g in 0..N {
        let [a, b, c, d, choice, ref nibbles @ ..] = groups[g];
        let step = STEPS[usize::from(choice & 31)];
        for (pair, &byte) in residuals[g].as_chunks_mut().0.iter_mut().zip(nibbles) {
            *pair = [i32::from((byte << 4) as i8 >> 4) * step, i32::from(byte as i8 >> 4) * step];
        }
        (out[g][0], out[g][1]) = (i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d]));
        states[g] = Predictor::new(usize::from(choice >> 5), out[g][0].into(), out[g][1].into());
    }
    for i in 2..GROUP_FRAMES {
        for g in 0..N {
            let sample = states[g].guess().wrapping_add(residuals[g][i - 2]);
            states[g].push(sample);
            out[g][i] = sample as i16;
        }
    }
}

#[derive(Clone, Copy)]
struct Predictor {
    weights: (i32, i32),
    last: i32,
    before: i32,
}

impl Predictor {
    #[inline(always)]
    fn new(index: usize, before: i32, last: i32) -> Self {
        Self { weights: PREDICTORS[index], last, before }
    }

    #[inline(always)]
    fn guess(self) -> i32 {
        let older = self.weights.1.wrapping_mul(self.before).wrapping_add(128);
        self.weights.0.wrapping_mul(self.last).wrapping_add(older) >> 8
    }

    #[inline(always)]
    fn push(&mut self, sample: i32) {
        self.before = self.last;
        self.last = sample;
    }
}

fn encode_group(samples: &[i32; GROUP_FRAMES]) -> [u8; GROUP_BYTES] {
    let mut ranked: [(i32, usize); PREDICTORS.len()] = std::array::from_fn(|index| {
        let misses = samples.windows(3).map(|w| (w[2] - Predictor::new(index, w[0], w[1]).guess()).abs());
        (misses.max().unwrap_or(0), index)
    });
    ranked.sort_unstable();
    let mut best = (i64::MAX, [0; GROUP_BYTES]);
    for &(worst_miss, predictor) in &ranked[..3] {
        let fitting = STEPS.partition_point(|step| step * 7 < worst_miss);
        for step in fitting.saturating_sub(2)..(fitting + 2).min(STEPS.len()) {
            best = quantise(samples, predictor, step, best.0).unwrap_or(best);
        }
    }
    if best.0 == i64::MAX {
        // With no prediction every residual is in range, so this always succeeds.
        best = quantise(samples, 0, STEPS.len() - 1, i64::MAX).unwrap_or(best);
    }
    best.1
}

/// The squared error and the bytes, unless the error reaches `to_beat` or a sample would overflow.
fn quantise(
    samples: &[i32; GROUP_FRAMES],
    predictor: usize,
    step_index: usize,
    to_beat: i64,
) -> Option<(i64, [u8; GROUP_BYTES])> {
    let mut bytes = [0; GROUP_BYTES];
    bytes[..2].copy_from_slice(&(samples[0] as i16).to_le_bytes());
    bytes[2..4].copy_from_slice(&(samples[1] as i16).to_le_bytes());
    bytes[4] = (predictor << 5 | step_index) as u8;
    let (step, mut state, mut error) = (STEPS[step_index], Predictor::new(predictor, samples[0], samples[1]), 0);
    for (i, &wanted) in samples[2..].iter().enumerate() {
        let guess = state.guess();
        let mut residual = (2 * (wanted - guess) + step).div_euclid(2 * step).clamp(-8, 7);
        // The decoder does not clamp, so rounding past full scale has to be undone here.
        let rounded = guess + residual * step;
        if i16::try_from(rounded).is_err() {
            residual = (residual - rounded.signum()).clamp(-8, 7);
        }
        let sample = i32::from(i16::try_from(guess + residual * step).ok()?);
        error += i64::from(sample - wanted).pow(2);
        if error >= to_beat {
            return None;
        }
        state.push(sample);
        bytes[HEADER + i / 2] |= (residual as u8 & 15) << (4 * (i % 2));
    }
    Some((error, bytes))
}
