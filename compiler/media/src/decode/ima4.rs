//! Apple's IMA ADPCM, for one channel.
//!
//! A block's header has only the top nine bits of the predictor. The encoder carried all sixteen over from the block
//! before, so the decoder must too; symphonia's does not, which buries quiet audio in noise.

pub(super) const BLOCK_BYTES: usize = 34;
pub(super) const BLOCK_FRAMES: usize = 64;

/// From the IMA's recommended practice, as is `INDEX_CHANGES`.
const STEPS: [i32; 89] = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107,
    118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963,
    1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894,
    6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767,
];
const INDEX_CHANGES: [isize; 8] = [-1, -1, -1, -1, 2, 4, 6, 8];

#[derive(Default)]
pub(super) struct Decoder {
    predictor: i32,
    index: usize,
}

impl Decoder {
    /// Replaces `out` with a block's samples.
    pub fn decode(&mut self, block: &[u8], out: &mut Vec<f32>) {
        let predictor = i32::from(i16::from_be_bytes([block[0], block[1] & 0x80]));
        let index = usize::from(block[1] & 0x7f).min(STEPS.len() - 1);
        // A header that disagrees with the block before it marks an edit.
        if index != self.index || predictor.abs_diff(self.predictor) > 0x7f {
            *self = Self { predictor, index };
        }
        out.clear();
        out.extend(block[2..].iter().flat_map(|byte| [byte & 15, byte >> 4]).map(|code| self.next(code)));
    }

    fn next(&mut self, code: u8) -> f32 {
        let step = STEPS[self.index];
        // Each term is rounded down alone, as in the encoder. A product would round otherwise, and drift.
        let terms = (0..3).filter(|shift| code & 4 >> shift != 0).map(|shift| step >> shift);
        let change = (step >> 3) + terms.sum::<i32>();
        self.predictor = (self.predictor + if code & 8 == 0 { change } else { -change }).clamp(-32_768, 32_767);
        self.index = self.index.saturating_add_signed(INDEX_CHANGES[usize::from(code & 7)]).min(STEPS.len() - 1);
        self.predictor as f32 / 32_768.0
    }
}
