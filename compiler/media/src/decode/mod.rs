//! Source files. WAV, AIFF, CAF, Ogg and MPEG are parsed here, because loops, markers and exact lengths live in parts
//! that general demuxers skip. symphonia supplies the other containers and most codecs.

mod aac;
mod adpcm;
mod aiff;
mod bytes;
mod caf;
mod codec;
mod core_audio;
mod demuxed;
mod granules;
mod ima4;
mod mp4;
mod mpeg;
pub(crate) mod ogg;
mod opus;
mod outer;
mod pcm;
mod slice;
mod sniff;
mod tags;
mod tracker;
pub(crate) mod vorbis;
mod wav;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::signal::overlap;
use crate::{Cues, Error, Layout, MAX_CHANNELS, Result, Signal, Sink};
use outer::Outer;
use slice::FileSlice;
use sniff::Container;
pub use tracker::{Timing, Tracker};

/// File name extensions of the audio that can be imported, in lower case. Decoding goes by content alone.
pub const EXTENSIONS: &[&str] = &[
    "aac", "aif", "aifc", "aiff", "amb", "bwf", "caf", "flac", "m4a", "mod", "mp2", "mp3", "mp4", "oga", "ogg", "opus",
    "rf64", "w64", "wav", "wave",
];

const RATES: std::ops::RangeInclusive<u32> = 1000..=768_000;

/// By how much writers that are careless about a length miss it: a few blocks of any codec.
const SLACK_FRAMES: u64 = 8192;

/// Reads a file's audio from its start, delay and padding included, as interleaved frames.
type Decode = Box<dyn Fn(&mut Sink) -> Result<()>>;

/// An audio file whose headers have been read.
pub struct Source {
    /// Frames a second.
    pub sample_rate: u32,
    /// What the channels mean, in the file's order.
    pub layout: Layout,
    /// As the file states them, unchecked.
    pub cues: Cues,
    /// What was odd about the file without making it unusable.
    pub warnings: Vec<Error>,
    pub(crate) vorbis: Option<ogg::VorbisFile>,
    channels: usize,
    decode: Decode,
    /// The encoder's delay.
    skip: u64,
    /// The length that the file declares. Frames past it are padding, and a shortfall is a fault.
    frames: Option<u64>,
    /// Set where writers overstate `frames` a little, and truncation shows in another way.
    may_fall_short: bool,
}

impl Source {
    /// Recognises a file by its content and reads its headers.
    pub fn open(path: &Path) -> Result<Self> {
        Self::open_with(path, Tracker::default())
    }

    /// Like [`open`](Self::open), with a say in how a tracker module is rendered.
    pub fn open_with(path: &Path, tracker: Tracker) -> Result<Self> {
        let mut outer = Outer::default();
        let mut file = outer.take_leading(FileSlice::open(path)?)?;
        let container = sniff::container(&file)?;
        if !container.states_its_end() {
            file = outer.take_trailing(file)?;
        }
        let mut source = contained(|| match container {
            Container::Wav => wav::open(&file),
            Container::Aiff => aiff::open(&file),
            Container::Caf => caf::open(&file),
            Container::Ogg => ogg::open(&file),
            Container::Mp4 => mp4::open(&file),
            Container::Mpeg => mpeg::open(&file, outer.tags.gapless()),
            Container::Tracker => tracker::open(&file, tracker),
            Container::Other => demuxed::open(&file, outer.tags.gapless()),
        })?;
        outer.tags.apply(&mut source);
        source.warnings.append(&mut outer.warnings);
        Ok(source)
    }

    fn new(sample_rate: u32, channels: usize, layout: Option<Layout>, decode: Decode) -> Result<Self> {
        check_channels(channels)?;
        if !RATES.contains(&sample_rate) {
            return Err(Error::new(format!("its sample rate is {sample_rate} Hz")).hint(format!(
                "rates from {} to {} Hz can be imported",
                RATES.start(),
                RATES.end()
            )));
        }
        Ok(Self {
            sample_rate,
            layout: Layout::or_usual(layout, channels),
            cues: Cues::default(),
            warnings: Vec::new(),
            vorbis: None,
            channels,
            decode,
            skip: 0,
            frames: None,
            may_fall_short: false,
        })
    }
}

/// symphonia and lewton panic at some damaged files.
fn contained<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(Error::damaged("its decoder gave up")))
}

fn check_channels(channels: usize) -> Result<()> {
    match channels {
        0 => Err(Error::damaged("its header declares no channels")),
        1..=MAX_CHANNELS => Ok(()),
        _ => Err(Error::new(format!("it has {channels} channels, and a clip can have {MAX_CHANNELS}"))
            .hint("export fewer channels, or split it into several files")),
    }
}

impl Signal for Source {
    fn channels(&self) -> usize {
        self.channels
    }

    fn play(&self, sink: &mut Sink) -> Result<()> {
        let wanted = self.skip..self.frames.map_or(u64::MAX, |frames| frames.saturating_add(self.skip));
        let mut at = 0;
        let mut take = |decoded: &[f32]| {
            let samples = overlap(decoded, self.channels, at, &wanted);
            // No early exit, so that this vectorises. 2^20 is 120 dB over full scale.
            if !samples.iter().fold(true, |sane, sample| sane & (sample.abs() <= 1_048_576.0)) {
                let second = at.saturating_sub(self.skip) as f64 / f64::from(self.sample_rate);
                return Err(Error::damaged(format!(
                    "it has NaN, infinite or absurdly large samples after {second:.1} s"
                )));
            }
            at += (decoded.len() / self.channels) as u64;
            if samples.is_empty() { Ok(()) } else { sink(samples) }
        };
        contained(|| (self.decode)(&mut take))?;
        let found = at.saturating_sub(self.skip);
        let slack = if self.may_fall_short { SLACK_FRAMES } else { 0 };
        match self.frames {
            Some(frames) if found + slack < frames => Err(Error::fewer_frames(frames, found)),
            _ if found == 0 || self.frames == Some(0) => Err(Error::no_audio()),
            _ => Ok(()),
        }
    }
}
