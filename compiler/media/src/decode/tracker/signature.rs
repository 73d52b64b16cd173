//! Recognises a MOD file, and the family of trackers that wrote it.

/// Enough for the header of any module, and a SoundTracker's first pattern.
pub(in crate::decode) const HEAD_BYTES: u64 = 2048;

pub(super) const TITLE: usize = 20;
pub(super) const SAMPLE_HEADER: usize = 30;
pub(super) const ORDERS: usize = 128;
pub(super) const ROWS: usize = 64;
const SIGNATURE_AT: usize = 1080;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// 15 samples and no signature.
    SoundTracker,
    NoiseTracker,
    /// The NoiseTracker of the music disk "His Master's Noise".
    HisMastersNoise,
    StarTrekker,
    /// `M.K.`, which trackers wrote both before and after ProTracker brought in tempos.
    Common,
    DigitalTracker,
    /// ProTracker, and the trackers of other machines that followed it.
    Later,
}

impl Family {
    pub fn samples(self) -> usize {
        if self == Self::SoundTracker { 15 } else { 31 }
    }

    /// How many bytes lie between the order list and the patterns.
    pub fn signature_bytes(self) -> usize {
        match self {
            Self::SoundTracker => 0,
            Self::DigitalTracker => 8,
            _ => 4,
        }
    }
}

fn signature(head: &[u8]) -> Option<&[u8; 4]> {
    head.get(SIGNATURE_AT..)?.first_chunk()
}

/// The family and the channels that a file's signature stands for.
pub(super) fn signed(head: &[u8]) -> Option<(Family, usize)> {
    let digit = |letter: &u8| usize::from(letter - b'0');
    Some(match signature(head)? {
        b"M.K." => (Family::Common, 4),
        b"M&K!" | b"FEST" => (Family::HisMastersNoise, 4),
        b"N.T." => (Family::NoiseTracker, 4),
        [b'M', b'.' | b'!' | b'&', b'K', b'.' | b'!'] | b"PATT" | b"NSMS" | b"LARD" => (Family::Later, 4),
        b"OKTA" | b"OCTA" | b"WARD" => (Family::Later, 8),
        [b'F', b'L', b'T', n @ b'4'..=b'9'] | [b'E', b'X', b'O', n @ b'4'..=b'9'] => (Family::StarTrekker, digit(n)),
        [b'F', b'A', b'0', n @ b'4'..=b'8'] => (Family::DigitalTracker, digit(n)),
        [b'C', b'D', n @ (b'6' | b'8'), b'1']
        | [n @ b'1'..=b'9', b'C', b'H', b'N']
        | [b'T', b'D', b'Z', n @ b'1'..=b'9'] => (Family::Later, digit(n)),
        [tens @ b'1'..=b'9', n @ b'0'..=b'9', b'C', b'H' | b'N'] => (Family::Later, digit(tens) * 10 + digit(n)),
        _ => return None,
    })
}

/// Whether every field of a header with so many samples is in range, and no order is past `patterns`.
fn is_valid_header(head: &[u8], samples: usize, patterns: u8) -> bool {
    let Some((headers, song)) = head.get(TITLE..).and_then(|rest| rest.split_at_checked(samples * SAMPLE_HEADER))
    else {
        return false;
    };
    let headers = || headers.chunks(SAMPLE_HEADER);
    headers().all(|header| header[24] < 16 && header[25] <= 64)
        && headers().any(|header| header[22..24] != [0, 0])
        && song.first().is_some_and(|&length| (1..=ORDERS).contains(&length.into()))
        && song.get(2..2 + ORDERS).is_some_and(|orders| orders.iter().all(|&pattern| pattern < patterns))
}

/// The signature, known or not, of a file that has a module's header for 31 samples.
pub(in crate::decode) fn signature_after_valid_header(head: &[u8]) -> Option<&[u8; 4]> {
    signature(head).filter(|_| is_valid_header(head, 31, 128))
}

/// SoundTracker wrote no signature, so its files are known by their header and first pattern being in range.
pub(in crate::decode) fn is_module(head: &[u8]) -> bool {
    let patterns_at = TITLE + 15 * SAMPLE_HEADER + 2 + ORDERS;
    let pattern = head.get(patterns_at..patterns_at + ROWS * 16);
    signed(head).is_some()
        || is_valid_header(head, 15, 64) && pattern.is_some_and(|cells| cells.chunks(4).all(|cell| cell[0] < 16))
}
