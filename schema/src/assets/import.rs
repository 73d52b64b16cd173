use std::collections::BTreeMap;

use super::Resampler;
use crate::{
    Name,
    describe::{Walker, asset},
};

/// How the audio files that match a glob are prepared and encoded. A field that is left out keeps what earlier rules
/// gave it.
#[asset(check)]
pub struct ImportRule {
    /// The files it applies to.
    #[field(required, file)]
    pub files: String,
    /// How the samples are stored. If no rule says, a clip under 10 s is `Pcm16` and a longer one is Vorbis.
    pub codec: Option<Codec>,
    /// Whether the clip is read from the bank while it plays. If no rule says, clips of 10 s or more are.
    pub stream: Option<bool>,
    /// The rate to convert to. If no rule says, a clip keeps its own, up to the project's.
    #[field(range = 1000..=192_000)]
    pub sample_rate: Option<u32>,
    /// How cleanly it is resampled as it plays. If no rule says, a clip under 10 s gets the cheapest filter that is
    /// clean for what it holds at its pitch, and a longer one is `High`.
    pub resampler: Option<Resampler>,
    /// What the channels mean, in place of what the file says.
    pub layout: Option<SourceLayout>,
    /// Mixes the channels down to one.
    pub mono: Option<bool>,
    /// Drops the audio before this place.
    pub start: Option<SourceTime>,
    /// Drops the audio from this place on.
    pub end: Option<SourceTime>,
    /// Drops what lies under this level at both ends, but nothing of a loop.
    #[field(range = -144..=0)]
    pub trim_silence_db: Option<f32>,
    /// Fades the start in.
    #[field(range = 0..=600_000)]
    pub fade_in_ms: Option<f32>,
    /// Fades the end out.
    #[field(range = 0..=600_000)]
    pub fade_out_ms: Option<f32>,
    /// Brings the clip to a peak or a loudness.
    pub normalise: Option<Normalise>,
    /// A gain that is baked in, after `normalise`.
    #[field(range = -96..=48)]
    pub gain_db: Option<f32>,
    /// Forgets the loop that the file states.
    pub ignore_loop: Option<bool>,
    /// Where the loop starts, in place of what the file says.
    pub loop_start: Option<SourceTime>,
    /// The first frame after the loop, in place of what the file says.
    pub loop_end: Option<SourceTime>,
    /// Hides the loop's seam by blending this much of its end into what leads to its start.
    #[field(range = 0..=30_000)]
    pub loop_crossfade_ms: Option<f32>,
    /// Named places, in place of those in the file.
    pub markers: Option<BTreeMap<Name, SourceTime>>,
    /// For tracker modules: 0 is mono and 100 is hard left and right. If no rule says, 50.
    #[field(range = 0..=100)]
    pub separation_percent: Option<f32>,
    /// For tracker modules: the clock that the song was written for. If no rule says, `Auto`.
    pub timing: Option<TrackerTiming>,
}

/// How a clip's samples are stored.
#[asset]
#[derive(Copy)]
pub enum Codec {
    /// 16 bits, with a scale that fits them to the clip's peak. The cheapest to play.
    Pcm16,
    /// 32-bit floats.
    Float,
    /// About a quarter the size of `Pcm16`, with some noise.
    Adpcm,
    /// About a tenth the size of `Pcm16`.
    Vorbis(Vorbis),
}

/// The settings of the Vorbis encoder.
#[asset]
#[derive(Copy)]
pub struct Vorbis {
    /// From smallest to cleanest.
    #[field(default = 6.0, range = 0..=10)]
    pub quality: f32,
}

/// What the channels of an audio file mean.
#[asset]
#[derive(Copy, Eq)]
pub enum SourceLayout {
    /// Speakers in WAV order: left, right, centre, LFE, back pair, side pair. Four channels are front and back pairs.
    Wav,
    /// Speakers in film order, as Pro Tools has them: left, centre, right, side pair, back pair, LFE.
    Film,
    /// Ambisonics of first to third order, in ACN order with SN3D levels.
    AmbiX,
    /// Ambisonics in Furse-Malham order and levels, also called B-format.
    FuMa,
}

/// What drives the ticks of a tracker module.
#[asset]
#[derive(Copy, Eq)]
pub enum TrackerTiming {
    /// Told from the file's signature and its song.
    Auto,
    /// The Amiga's timer, as in ProTracker: `F20` and above set the tempo.
    Cia,
    /// The screen's 50 Hz, as in earlier trackers: every `Fxx` sets the ticks to a row.
    VerticalBlank,
}

/// A place in an audio file, before anything is cut or resampled.
#[asset]
#[derive(Copy)]
pub enum SourceTime {
    /// Counted from zero, at the file's own rate.
    Frame(u64),
    /// From the start of the file.
    #[field(range = 0..=1_000_000, unit = "s")]
    Seconds(f64),
}

/// The level that a clip is brought to.
#[asset]
#[derive(Copy)]
pub enum Normalise {
    /// Leaves it, whatever an earlier rule says.
    Off,
    /// Its largest sample.
    #[field(range = -96..=24, unit = "dB")]
    PeakDb(f32),
    /// Its integrated loudness, to ITU-R BS.1770.
    #[field(range = -70..=0, unit = "LUFS")]
    Lufs(f32),
}

macro_rules! mergeable {
    ($($field:ident),*) => {
        impl ImportRule {
            /// A rule for `files` that sets nothing.
            pub fn new(files: impl Into<String>) -> Self {
                Self { files: files.into(), $($field: None),* }
            }

            /// Takes every field that `later` sets.
            pub fn merge(&mut self, later: &Self) {
                $(if later.$field.is_some() {
                    self.$field.clone_from(&later.$field);
                })*
            }

            /// Whether the rule sets the field of this name.
            pub fn sets(&self, field: &str) -> bool {
                $((field == stringify!($field) && self.$field.is_some()))||*
            }
        }
    };
}

mergeable! {
    codec, stream, sample_rate, resampler, layout, mono, start, end, trim_silence_db, fade_in_ms, fade_out_ms,
    normalise, gain_db, ignore_loop, loop_start, loop_end, loop_crossfade_ms, markers, separation_percent, timing
}

impl ImportRule {
    fn check(&self, walker: &mut Walker<'_>) {
        let spans =
            [("start", self.start, "end", self.end), ("loop_start", self.loop_start, "loop_end", self.loop_end)];
        for (first, start, last, end) in spans {
            let backwards = match (start, end) {
                (Some(SourceTime::Frame(start)), Some(SourceTime::Frame(end))) => end <= start,
                (Some(SourceTime::Seconds(start)), Some(SourceTime::Seconds(end))) => end <= start,
                _ => false,
            };
            if backwards {
                let hint = "both count from the start of the file";
                walker.fault_in(last, format!("`{last}` must come after `{first}`"), hint);
            }
        }
    }
}
