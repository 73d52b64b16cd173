//! Changes that keep enough of a format intact to get past its first checks.

pub mod cbor;
#[path = "../../../src/mutation.rs"]
mod mutation;
pub mod shape;
pub mod text;

pub use mutation::{pick, rearrange};

/// One of libFuzzer's own mutations, which know the values that the code has compared against.
pub fn bytes(bytes: &mut Vec<u8>) {
    let size = bytes.len();
    bytes.resize(size + 64, 0);
    let new_size = libfuzzer_sys::fuzzer_mutate(bytes, size, size + 64);
    bytes.truncate(new_size);
}

/// The same, or a number at the edge of its width, without moving anything that follows.
pub fn in_place(part: &mut [u8], random: &mut fastrand::Rng) {
    if part.is_empty() {
        return;
    }
    if random.bool() {
        libfuzzer_sys::fuzzer_mutate(part, part.len(), part.len());
        return;
    }
    // Lengths and headers are near the start.
    let reach = if random.bool() { part.len().min(64) } else { part.len() };
    let at = random.usize(..reach);
    let end = part.len().min(at + (1 << random.u32(..4)));
    part[at..end].fill(pick(&[0, 0xff], random));
    part[pick(&[at, end - 1], random)] = pick(&[0, 1, 0x7f, 0x80, 0xff], random);
}
