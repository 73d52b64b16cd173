//! Files that symphonia unpacks: FLAC, ADTS and MP4.

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_FLAC, CODEC_ID_MP3};
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};

use super::codec::{Format, Stream, fault};
use super::tags::{Gapless, Tags};
use super::{FileSlice, Source, mpeg};
use crate::{Error, Result, Sink};

struct Reader {
    stream: Stream,
    track: Track,
    codec: AudioCodecId,
    tags: Tags,
}

impl Reader {
    fn new(file: &FileSlice) -> Result<Self> {
        let mut format = symphonia::default::get_probe()
            .probe(&Hint::new(), file.stream(), Default::default(), Default::default())
            .map_err(fault)?;
        let no_audio = || Error::new("it has no audio track in a known codec").hint("export it as PCM WAV or FLAC");
        let track = format.default_track(TrackType::Audio).ok_or_else(no_audio)?.clone();
        let parameters = track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(no_audio)?;
        let (tags, id) = (read_tags(&mut *format), track.id);
        let next = Box::new(move || {
            loop {
                match format.next_packet().map_err(fault)? {
                    Some(packet) if packet.track_id != id => {}
                    packet => return Ok(packet.map(|packet| packet.data)),
                }
            }
        });
        Ok(Self { stream: Stream::new(parameters, next)?, codec: parameters.codec, track, tags })
    }
}

fn read_tags(format: &mut dyn FormatReader) -> Tags {
    let mut tags = Tags::default();
    let mut log = format.metadata();
    while let Some(revision) = log.current() {
        tags.insert_revision(revision);
        if log.pop().is_none() {
            break;
        }
    }
    tags
}

/// symphonia's reader would stop there in silence.
fn has_second_flac_header(file: &FileSlice) -> Result<bool> {
    const STEP: u64 = 1 << 16;
    let mut found = 0;
    for start in (0..file.size()).step_by(STEP as usize) {
        // The signature, and the type and size of the block that must come first.
        let is_header = |bytes: &&[u8]| matches!(bytes, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34]);
        found += file.read_at(start, STEP + 7)?.windows(8).filter(is_header).count();
    }
    Ok(found > 1)
}

/// `gapless` is what a tag around the file says.
pub(super) fn open(file: &FileSlice, gapless: Option<Gapless>) -> Result<Source> {
    let file = file.clone();
    let Reader { stream, track, codec, tags } = Reader::new(&file)?;
    if codec == CODEC_ID_FLAC && has_second_flac_header(&file)? {
        return Err(Error::joined());
    }
    let Format { sample_rate, channels, layout } = stream.format;
    let decode = Box::new(move |sink: &mut Sink| Reader::new(&file)?.stream.play(sink));
    let mut source = Source::new(sample_rate, channels, layout.filter(|_| codec != CODEC_ID_FLAC), decode)?;
    match (codec, tags.gapless().or(gapless)) {
        (CODEC_ID_FLAC, _) => source.frames = track.num_frames,
        (CODEC_ID_MP3 | CODEC_ID_AAC, Some(Gapless { delay, frames, .. })) => {
            source.skip = delay + if codec == CODEC_ID_MP3 { mpeg::DECODER_DELAY } else { 0 };
            source.frames = frames;
            source.may_fall_short = true;
        }
        // Any other length is the demuxer's estimate from the bit rate.
        _ => {}
    }
    tags.apply(&mut source);
    Ok(source)
}
