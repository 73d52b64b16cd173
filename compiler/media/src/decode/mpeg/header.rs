//! What one MPEG audio frame says of itself (ISO 11172-3 and 13818-3), and what an encoder says in a stream's first.

use crate::decode::bytes::{Endian, Fields};
use crate::decode::tags::Gapless;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub layer: u8,
    pub channels: u8,
    pub sample_rate: u32,
    /// In bytes, with the header.
    pub size: u16,
    has_checksum: bool,
}

/// What a frame holds in place of audio, at the start of a stream.
pub(super) enum Summary {
    /// LAME's extension to a Xing header.
    Gapless(Gapless),
    Other,
}

impl Header {
    pub const BYTES: usize = 4;

    /// A free bit rate gives a frame no size, and is not recognised.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let &[0xff, kind @ 0xe0..=0xff, rates, mode] = bytes.first_chunk()? else { return None };
        let divisor = [Some(4), None, Some(2), Some(1)][usize::from(kind >> 3 & 3)]?;
        let layer = 4 - (kind >> 1 & 3);
        let sample_rate = [44_100, 48_000, 32_000].get(usize::from(rates >> 2 & 3))? / divisor;
        let kilobits: [u32; 14] = match (divisor, layer) {
            (_, 4) => return None,
            (1, 1) => [32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448],
            (1, 2) => [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
            (1, _) => [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
            (_, 1) => [32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256],
            _ => [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
        };
        let bytes_a_second = kilobits.get(usize::from(rates >> 4).checked_sub(1)?)? * 125;
        let channels = if mode >> 6 == 3 { 1 } else { 2 };
        let header = Self { layer, channels, sample_rate, size: 0, has_checksum: kind & 1 == 0 };
        let slot = if layer == 1 { 4 } else { 1 };
        let slots = header.samples() as u32 / slot * bytes_a_second / sample_rate + u32::from(rates >> 1 & 1);
        Some(Self { size: (slots * slot) as u16, ..header })
    }

    fn is_mpeg1(self) -> bool {
        self.sample_rate >= 32_000
    }

    /// How many samples it decodes to, on each channel.
    pub fn samples(self) -> u64 {
        match self.layer {
            1 => 384,
            3 if !self.is_mpeg1() => 576,
            _ => 1152,
        }
    }

    /// Whether one stream could hold both. Its channels may change.
    pub fn is_like(self, other: Self) -> bool {
        (self.layer, self.sample_rate) == (other.layer, other.sample_rate)
    }

    fn side_start(self) -> usize {
        Self::BYTES + if self.has_checksum { 2 } else { 0 }
    }

    /// Whether `frame` takes no bits from those before it, as must be so for an encoder's first.
    pub fn is_independent(self, frame: &[u8]) -> bool {
        let reach = Fields::new(&frame[self.side_start()..], Endian::Big).u16().unwrap_or(0);
        self.layer != 3 || reach >> if self.is_mpeg1() { 7 } else { 8 } == 0
    }

    /// The Xing, Info or VBRI header in `frame`.
    pub fn summary(self, frame: &[u8]) -> Option<Summary> {
        let side_bytes = match (self.is_mpeg1(), self.channels) {
            (true, 2) => 32,
            (false, 1) => 9,
            _ => 17,
        };
        // Encoders place it as if there were no checksum.
        let (side, body) = frame.split_at_checked(Self::BYTES + side_bytes)?;
        if self.layer != 3 || side[self.side_start()..].iter().any(|&byte| byte != 0) {
            return None;
        }
        match body.strip_prefix(b"Xing").or(body.strip_prefix(b"Info")) {
            Some(xing) => Some(self.gapless(Fields::new(xing, Endian::Big)).map_or(Summary::Other, Summary::Gapless)),
            None => frame.get(36..)?.starts_with(b"VBRI").then_some(Summary::Other),
        }
    }

    fn gapless(self, mut xing: Fields) -> Option<Gapless> {
        let flags = xing.u32()?;
        let count = if flags & 1 != 0 { xing.u32()? } else { 0 };
        // The count of bytes, the seek table and the quality.
        xing.take([(2, 4), (4, 100), (8, 4)].iter().filter(|(flag, _)| flags & flag != 0).map(|field| field.1).sum())?;
        let (encoder, _settings, trim) = (xing.id()?, xing.take(17)?, xing.unsigned(3)?);
        let (delay, padding) = (trim >> 12, trim & 0xfff);
        // An encoder that writes to a pipe cannot go back to fill in the count.
        let frames = (count > 0).then(|| (u64::from(count) * self.samples()).saturating_sub(delay + padding));
        matches!(&encoder, b"LAME" | b"Lavf" | b"Lavc").then_some(Gapless { delay, padding, frames, is_exact: true })
    }
}
