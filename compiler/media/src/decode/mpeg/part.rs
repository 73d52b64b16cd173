//! What was once one MPEG file, with no delay or padding.

use std::ops::Range;
use std::rc::Rc;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3};

use super::DECODER_DELAY;
use super::scan::{Packet, Scanner};
use crate::decode::codec::Codec;
use crate::decode::tags::Gapless;
use crate::decode::{FileSlice, SLACK_FRAMES};
use crate::signal::overlap;
use crate::{Error, Result, Signal, Sink};

#[derive(Clone)]
pub(super) struct Part {
    file: FileSlice,
    /// At least one, and all of one rate and layer.
    packets: Rc<[Packet]>,
    /// Which of the decoded frames are audio.
    kept: Range<u64>,
    /// The whole file's. Where that is two, a mono packet is played on both.
    channels: usize,
}

impl Part {
    /// The part that `gapless` describes, and any that follows it with no header of its own.
    /// `left` is how many frames the file has from the first of these packets to its end.
    pub fn divide(
        file: &FileSlice,
        packets: &[Packet],
        gapless: Option<Gapless>,
        left: u64,
        channels: usize,
    ) -> Result<Vec<Self>> {
        let each = packets[0].header.samples();
        let part = |packets: &[Packet], start: u64, end: u64| {
            let end = end.min(packets.len() as u64 * each);
            Self { file: file.clone(), packets: packets.into(), kept: start.min(end)..end, channels }
        };
        let Some(Gapless { delay, padding, frames, is_exact }) = gapless else {
            return Ok(vec![part(packets, 0, u64::MAX)]);
        };
        let (start, present) = (delay + DECODER_DELAY, packets.len() as u64 * each);
        let frames = frames.unwrap_or(present.saturating_sub(delay + padding));
        let slack = if is_exact { 0 } else { SLACK_FRAMES };
        if left + slack < delay + frames + padding.min(DECODER_DELAY) {
            return Err(Error::fewer_frames(frames, left.saturating_sub(start)));
        }

        // Some encoders count one packet too few.
        let counted = (delay + frames + padding).div_ceil(each);
        if present <= counted * each + slack.max(each) {
            return Ok(vec![part(packets, start, start + frames)]);
        }
        let (own, rest) = packets.split_at(counted as usize);
        Ok(if rest[0].is_independent && !own.is_empty() {
            vec![part(own, start, start + frames), part(rest, 0, u64::MAX)]
        } else {
            // The stream runs on, so it is the count that is wrong.
            vec![part(packets, start, u64::MAX)]
        })
    }

    pub fn frames(&self) -> u64 {
        self.kept.end - self.kept.start
    }

    pub fn sample_rate(&self) -> u32 {
        self.packets[0].header.sample_rate
    }
}

impl Signal for Part {
    fn channels(&self) -> usize {
        self.channels
    }

    fn play(&self, sink: &mut Sink) -> Result<()> {
        let header = self.packets[0].header;
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec([CODEC_ID_MP1, CODEC_ID_MP2, CODEC_ID_MP3][usize::from(header.layer) - 1]);
        let (mut scanner, mut samples, mut at) = (Scanner::new(&self.file), Vec::new(), 0);
        // A decoder keeps to the channels of its first packet.
        for packets in self.packets.chunk_by(|a, b| a.header.channels == b.header.channels) {
            let mut codec = Codec::new(&parameters)?;
            for packet in packets {
                let bytes = scanner.bytes(packet.start, packet.header.size.into())?;
                codec.decode(bytes, &mut samples).map_err(|error| error.at(at, header.sample_rate))?;
                if usize::from(packet.header.channels) < self.channels {
                    samples = samples.iter().flat_map(|&sample| [sample; 2]).collect();
                }
                sink(overlap(&samples, self.channels, at, &self.kept))?;
                at += header.samples();
            }
        }
        Ok(())
    }
}
