use std::io::BufWriter;
use std::num::{NonZeroU8, NonZeroU32};
use std::path::Path;

use tempfile::NamedTempFile;
use vorbis_rs::{VorbisBitrateManagementStrategy, VorbisEncoderBuilder, VorbisError};

use crate::decode::ogg::{Packets, VorbisFile};
use crate::decode::vorbis::VorbisHeaders;
use crate::signal::RUN_FRAMES;
use crate::{Error, Levels, Prepared, Result, Signal, Source};

/// A clip as Vorbis packets, which stay on disk until they are asked for.
pub struct Vorbis {
    /// For each of the clip's channels, which of the stream's it is.
    pub order: Vec<usize>,
    /// Those of the decoded packets, whose peak may pass the clip's.
    pub levels: Levels,
    file: VorbisFile,
    _scratch: Option<NamedTempFile>,
}

impl Vorbis {
    /// The source's own packets, if it is Ogg Vorbis and nothing has changed its samples.
    pub fn kept(clip: &Prepared) -> Option<Self> {
        let (file, order) = clip.vorbis.clone()?;
        Some(Self { order, levels: clip.levels, file, _scratch: None })
    }

    /// Encodes at a quality from 0 to 10, through a temporary file in `scratch`.
    pub fn encode(clip: &Prepared, quality: f32, scratch: &Path) -> Result<Self> {
        let refused = |error: VorbisError| match error {
            VorbisError::Io(error) => error.into(),
            error => Error::new(format!("Vorbis cannot encode it at {} Hz: {error}", clip.sample_rate))
                .hint("choose another codec, or a `sample_rate` from 8000 to 48000")
                .field("codec"),
        };
        // At these rates libvorbis takes the sixth of six channels for an LFE, keeps only its bass, and misses its level
        // by decibels. The rate that it is told only tunes its model of hearing: a bank states the true one.
        let is_taken_for_surround = clip.channels() == 6 && (40_000..=70_000).contains(&clip.sample_rate);
        let rate =
            NonZeroU32::new(if is_taken_for_surround { 39_999 } else { clip.sample_rate }).unwrap_or(NonZeroU32::MIN);
        let channels = NonZeroU8::new(clip.channels() as u8).unwrap_or(NonZeroU8::MIN);
        let scratch = NamedTempFile::new_in(scratch)?;
        let mut encoder = VorbisEncoderBuilder::new_with_serial(rate, channels, BufWriter::new(scratch.as_file()), 1)
            .bitrate_management_strategy(VorbisBitrateManagementStrategy::QualityVbr { target_quality: quality / 10.0 })
            .build()
            .map_err(refused)?;
        super::floats(clip, RUN_FRAMES, &mut |run| encoder.encode_audio_block(run).map_err(refused))?;
        encoder.finish().map_err(refused)?.into_inner().map_err(|error| error.into_error())?;

        let mut encoded = Source::open(scratch.path())?;
        let levels = Levels::measure(&encoded)?;
        let file = encoded.vorbis.take().filter(|_| levels.frames == clip.levels.frames);
        let file = file.ok_or_else(|| Error::new("the Vorbis encoder changed its length").field("codec"))?;
        Ok(Self { order: (0..clip.channels()).collect(), levels, file, _scratch: Some(scratch) })
    }

    /// The identification and set-up headers.
    pub fn headers(&self) -> (&[u8], &[u8]) {
        (&self.file.ident, &self.file.setup)
    }

    /// How many decoded frames come before the clip's first.
    pub fn skip(&self) -> u64 {
        self.file.skip
    }

    /// Hands on each audio packet, with the frames that the runtime's decoder gives for it.
    pub fn packets(&self, sink: &mut dyn FnMut(&[u8], usize) -> Result<()>) -> Result<()> {
        let (headers, mut first) = (VorbisHeaders::parse(&self.file.ident, &self.file.setup)?, true);
        Packets::each(&self.file.file, VorbisFile::HEADERS, |packet| {
            sink(packet, if std::mem::take(&mut first) { 0 } else { headers.frames_of(packet)? })
        })
    }
}

/// A silent packet that lets any stream follow any other with the same headers.
///
/// A long window's end cannot overlap a short window. This one is long at its start and short at its end.
pub struct Bridge {
    /// The packet.
    pub packet: [u8; 4],
    /// What the runtime's decoder gives for it.
    pub frames: usize,
    headers: VorbisHeaders,
}

impl Bridge {
    /// The bridge for streams with these identification and set-up headers.
    pub fn new(ident: &[u8], setup: &[u8]) -> Result<Self> {
        let headers = VorbisHeaders::parse(ident, setup)?;
        let (short, long) = headers.block_sizes();
        let frames = (3 * long - short) as usize / 4;
        // The first byte holds the mode and the window's shape. The zeros after it mark every channel as unused.
        let mut packets = (0..=u8::MAX).map(|first| [first, 0, 0, 0]);
        let packet = packets.find(|packet| headers.frames_of(packet).is_ok_and(|found| found == frames));
        // A stream with no such mode has windows of one size, which always fit.
        let packet = packet.unwrap_or_default();
        Ok(Self { packet, frames: headers.frames_of(&packet)?, headers })
    }

    /// What the runtime's decoder gives for a packet that follows another.
    pub fn frames_of(&self, packet: &[u8]) -> Result<usize> {
        self.headers.frames_of(packet)
    }
}
