//! Audio stored in blocks of one size, which is all that WAV, AIFF and CAF hold themselves.

use std::io::Read;

use super::adpcm::Adpcm;
use super::bytes::Endian;
use super::{FileSlice, Source, check_channels};
use crate::signal::RUN_FRAMES;
use crate::{Error, Layout, Result};

#[derive(Clone, Copy)]
pub(super) enum Coding {
    /// So many bytes, with the valid bits at the top.
    Signed(usize, Endian),
    Unsigned8,
    Float(usize, Endian),
    ALaw,
    MuLaw,
    Adpcm(Adpcm),
}

/// Where a file's audio lies, and how it is coded.
pub(super) struct Stored {
    pub coding: Coding,
    pub sample_rate: u32,
    pub channels: usize,
    pub layout: Option<Layout>,
    /// From the first byte of audio to the end of the file.
    pub data: FileSlice,
    /// As the container declares it.
    pub size: u64,
}

impl Stored {
    pub fn into_source(self) -> Result<Source> {
        let Self { coding, channels, size, .. } = self;
        let (available, data) = (self.data.size(), self.data.slice(0..size));
        check_channels(channels)?;
        let frame_size = channels
            * match coding {
                Coding::Signed(width @ (1..=4 | 8), _) | Coding::Float(width @ (4 | 8), _) => width,
                Coding::Signed(width, _) => return Err(Error::unsupported(format!("{}-bit PCM", width * 8))),
                Coding::Float(width, _) => return Err(Error::unsupported(format!("{}-bit float", width * 8))),
                _ => 1,
            };
        // A last frame that is cut short is a miscounted pad byte, not lost audio.
        if size / frame_size as u64 > available / frame_size as u64 + u64::from(size - available.min(size) == 1) {
            return Err(Error::short_of(size, available));
        }
        let size = size.min(available);
        if let Coding::Adpcm(adpcm) = coding {
            let frames = adpcm.frames_in(size, channels)?;
            let source = Source::new(self.sample_rate, channels, self.layout, adpcm.decoder(data, channels))?;
            return Ok(Source { frames: Some(frames), ..source });
        }

        let frames = size / frame_size as u64;
        let decode = Box::new(move |sink: &mut crate::Sink| {
            let mut file = data.clone();
            let (mut bytes, mut samples) = (Vec::new(), Vec::new());
            for at in (0..frames).step_by(RUN_FRAMES) {
                bytes.resize((frames - at).min(RUN_FRAMES as u64) as usize * frame_size, 0);
                file.read_exact(&mut bytes)?;
                samples.clear();
                convert(coding, &mut bytes, &mut samples);
                sink(&samples)?;
            }
            Ok(())
        });
        Ok(Source { frames: Some(frames), ..Source::new(self.sample_rate, channels, self.layout, decode)? })
    }
}

fn convert(coding: Coding, bytes: &mut [u8], out: &mut Vec<f32>) {
    fn each<const N: usize>(bytes: &[u8], out: &mut Vec<f32>, sample: impl Fn([u8; N]) -> f32) {
        out.extend(bytes.as_chunks::<N>().0.iter().map(|&bytes| sample(bytes)));
    }
    let from_i32 = |bytes| i32::from_le_bytes(bytes) as f32 / 2_147_483_648.0;

    if let Coding::Signed(width, Endian::Big) | Coding::Float(width, Endian::Big) = coding {
        bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    }
    match coding {
        Coding::Signed(1, _) => each(bytes, out, |[a]| from_i32([0, 0, 0, a])),
        Coding::Signed(2, _) => each(bytes, out, |pair| f32::from(i16::from_le_bytes(pair)) / 32768.0),
        Coding::Signed(3, _) => each(bytes, out, |[a, b, c]| from_i32([0, a, b, c])),
        Coding::Signed(4, _) => each(bytes, out, from_i32),
        Coding::Signed(..) => each(bytes, out, |[_, _, _, _, a, b, c, d]| from_i32([a, b, c, d])),
        Coding::Unsigned8 => each(bytes, out, |[a]| from_i32([0, 0, 0, a ^ 0x80])),
        Coding::Float(4, _) => each(bytes, out, f32::from_le_bytes),
        Coding::Float(..) => each(bytes, out, |bytes| f64::from_le_bytes(bytes) as f32),
        Coding::ALaw => each(bytes, out, |[a]| a_law(a) as f32 / 32768.0),
        Coding::MuLaw => each(bytes, out, |[a]| mu_law(a) as f32 / 32768.0),
        Coding::Adpcm(_) => unreachable!("ADPCM has its own decoder"),
    }
}

/// ITU-T G.711, table 1.
fn a_law(byte: u8) -> i32 {
    let byte = i32::from(byte ^ 0x55);
    let (segment, step) = (byte >> 4 & 7, (byte & 15) * 16 + 8);
    let magnitude = if segment == 0 { step } else { (step + 256) << (segment - 1) };
    if byte & 0x80 != 0 { magnitude } else { -magnitude }
}

/// ITU-T G.711, table 2.
fn mu_law(byte: u8) -> i32 {
    let byte = i32::from(!byte);
    let magnitude = (((byte & 15) * 8 + 132) << (byte >> 4 & 7)) - 132;
    if byte & 0x80 != 0 { -magnitude } else { magnitude }
}
