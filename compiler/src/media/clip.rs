//! From an audio file and its merged rules to a clip and its blob.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use audiograph_media::{self as media, Prepared, Recipe, Signal, Source, Time, Tracker, encode};
use audiograph_schema::bank::{self, BlobWriter, Chunk, Storage, VorbisSetup};
use audiograph_schema::{
    Clip, Codec, ImportRule, Layout, LevelEnvelope, MOUTH_RATE, Marker, MediaHash, Normalise, Resampler, SourceLayout,
    SourceTime, TrackerTiming, Vorbis,
};

use super::Problem;
use super::cache::Cache;
use super::jobs::{Detail, LineDetail, Made};

/// From this length on, a clip is streamed Vorbis with the `High` resampler, unless a rule says otherwise.
const LONG_SECONDS: f64 = 10.0;

/// All that a clip depends on besides its file.
#[derive(Debug)]
pub(super) struct Settings {
    pub rule: ImportRule,
    /// The project's.
    pub sample_rate: u32,
    /// A dialogue line is streamed however short it is, and gets a mouth envelope.
    pub is_line: bool,
}

impl Settings {
    /// The file with all but its codec applied.
    pub fn prepare(&self, path: &Path) -> Result<Prepared, Problem> {
        let source = Source::open_with(path, tracker(&self.rule, self.sample_rate))?;
        let recipe = recipe(&self.rule, &source, self.sample_rate);
        Prepared::new(source, &recipe)
    }

    pub fn codec(&self, prepared: &Prepared) -> Codec {
        let is_bulky = self.is_line || prepared.seconds() >= LONG_SECONDS;
        self.rule.codec.unwrap_or(if is_bulky { Codec::Vorbis(Vorbis::default()) } else { Codec::Pcm16 })
    }
}

pub(super) fn import(path: &Path, settings: &Settings, cache: &Cache) -> Result<Made, Problem> {
    let Settings { rule, is_line, .. } = settings;
    let prepared = settings.prepare(path)?;

    let is_long = prepared.seconds() >= LONG_SECONDS;
    let is_bulky = is_long || *is_line;
    let stream = rule.stream.unwrap_or(is_bulky);
    let storage = match (stream, is_line) {
        (false, _) => Storage::Memory,
        (true, false) => Storage::Stream,
        (true, true) => Storage::StreamWithoutHead,
    };
    if *is_line && prepared.channels() > 2 {
        let error =
            Problem::new(format!("it has {} channels, and a line of dialogue has one or two", prepared.channels()));
        return Err(error.hint("set `mono: true` in an import rule"));
    }
    if *is_line && prepared.levels.frames > u32::MAX.into() {
        return Err(Problem::new("it is too long to be a line of dialogue"));
    }
    let kept = encode::Vorbis::kept(&prepared).filter(|_| is_bulky && rule.codec.is_none());
    let codec = settings.codec(&prepared);
    let blob = cache.write(|out| Packer { clip: &prepared, storage, cache }.pack(codec, kept, out))?;

    let marker = |marker: &media::Marker| Marker { name: marker.name.as_str().into(), frame: marker.frame };
    let clip = Clip {
        media: blob.hash,
        channels: prepared.channels() as u8,
        layout: prepared.layout.mask().map_or(Layout::Ambisonic, Layout::Speakers),
        sample_rate: prepared.sample_rate,
        frames: prepared.levels.frames,
        looped: prepared.cues.looped.as_ref().map(|looped| (looped.start, looped.end)),
        markers: prepared.cues.markers.iter().map(marker).collect(),
        rms: prepared.levels.rms(),
        resampler: rule.resampler.unwrap_or(if is_long { Resampler::High } else { Resampler::Medium }),
        bandwidth_hz: (rule.resampler.is_none() && !is_long).then(|| media::bandwidth_hz(&prepared)).transpose()?,
        envelope: (!is_line).then(|| envelope(&prepared)).transpose()?,
        reel: None,
    };
    let line = is_line.then(|| {
        let mouth = media::mouth_envelope(&prepared, MOUTH_RATE)?;
        Ok::<_, Problem>(Box::new(LineDetail { mouth, join_key: super::reel::join_key(&clip, &blob)? }))
    });
    Ok(Made::new(
        &blob,
        Detail::Clip { clip: Arc::new(clip), codec, stream, line: line.transpose()? },
        prepared.warnings,
    ))
}

fn envelope(clip: &Prepared) -> Result<LevelEnvelope, Problem> {
    let (step_frames, levels_db) = media::level_envelope(clip)?;
    let depths = levels_db.iter().map(|db| (db / LevelEnvelope::UNIT_DB).round() as u8).collect();
    Ok(LevelEnvelope { step_frames, depths })
}

fn tracker(rule: &ImportRule, project_rate: u32) -> Tracker {
    Tracker {
        sample_rate: rule.sample_rate.unwrap_or(project_rate),
        separation: rule.separation_percent.map_or(Tracker::default().separation, |percent| percent / 100.0),
        timing: match rule.timing {
            None | Some(TrackerTiming::Auto) => media::Timing::Auto,
            Some(TrackerTiming::Cia) => media::Timing::Cia,
            Some(TrackerTiming::VerticalBlank) => media::Timing::VerticalBlank,
        },
    }
}

fn recipe(rule: &ImportRule, source: &Source, project_rate: u32) -> Recipe {
    let time = |time: SourceTime| match time {
        SourceTime::Frame(frame) => Time::Frame(frame),
        SourceTime::Seconds(seconds) => Time::Seconds(seconds),
    };
    Recipe {
        layout: rule.layout.map(|layout| match layout {
            SourceLayout::Wav => media::Layout::wav(source.channels()),
            SourceLayout::Film => media::Layout::film(source.channels()),
            SourceLayout::AmbiX => media::Layout::AmbiX,
            SourceLayout::FuMa => media::Layout::FuMa,
        }),
        mono: rule.mono.unwrap_or(false),
        sample_rate: Some(rule.sample_rate.unwrap_or(source.sample_rate.min(project_rate))),
        start: rule.start.map(time),
        end: rule.end.map(time),
        trim_silence_db: rule.trim_silence_db,
        ignore_loop: rule.ignore_loop.unwrap_or(false),
        loop_start: rule.loop_start.map(time),
        loop_end: rule.loop_end.map(time),
        markers: rule.markers.as_ref().map(|all| all.iter().map(|(name, at)| (name.to_string(), time(*at))).collect()),
        loop_crossfade_ms: rule.loop_crossfade_ms.unwrap_or(0.0),
        fade_in_ms: rule.fade_in_ms.unwrap_or(0.0),
        fade_out_ms: rule.fade_out_ms.unwrap_or(0.0),
        normalise: rule.normalise.and_then(|normalise| match normalise {
            Normalise::Off => None,
            Normalise::PeakDb(db) => Some(media::Normalise::Peak(db)),
            Normalise::Lufs(lufs) => Some(media::Normalise::Loudness(lufs)),
        }),
        gain_db: rule.gain_db.unwrap_or(0.0),
    }
}

struct Packer<'a> {
    clip: &'a Prepared,
    storage: Storage,
    cache: &'a Cache,
}

impl Packer<'_> {
    fn pack(&self, codec: Codec, kept: Option<encode::Vorbis>, out: &mut dyn Write) -> Result<MediaHash, Problem> {
        let (clip, unstored) = (self.clip, |error| self.cache.problem(error));
        let begin = |out, codec| BlobWriter::new(out, codec, clip.channels() as u8, clip.sample_rate);
        let step = encode::step(&clip.levels);
        let (writer, scale) = match codec {
            Codec::Float => {
                let mut writer = begin(out, bank::Codec::Float);
                encode::floats(clip, Chunk::FRAMES, &mut |run| writer.float(run).map_err(unstored))?;
                (writer, 1.0)
            }
            Codec::Pcm16 => {
                let mut writer = begin(out, bank::Codec::Pcm16);
                encode::integers(clip, Chunk::FRAMES, step, &mut |run| writer.pcm16(run).map_err(unstored))?;
                (writer, step)
            }
            Codec::Adpcm => {
                let mut writer = begin(out, bank::Codec::Adpcm);
                encode::integers(clip, Chunk::FRAMES, step, &mut |run| {
                    writer.adpcm(run, encode::adpcm).map_err(unstored)
                })?;
                (writer, step)
            }
            Codec::Vorbis(Vorbis { quality }) => {
                let fresh = || encode::Vorbis::encode(clip, quality, &self.cache.scratch().map_err(unstored)?);
                let vorbis = kept.map_or_else(fresh, Ok)?;
                let (identification, setup) = vorbis.headers();
                let order = vorbis.order.iter().map(|&channel| channel as u8).collect();
                let setup = VorbisSetup { identification: identification.to_vec(), setup: setup.to_vec(), order };
                let mut writer =
                    BlobWriter::vorbis(out, &setup, clip.sample_rate, vorbis.skip() as u32).map_err(unstored)?;
                vorbis.packets(&mut |packet, frames| writer.packet(packet, frames).map_err(unstored))?;
                (writer, encode::step(&vorbis.levels))
            }
        };
        Ok(writer.finish(clip.levels.frames, scale, self.storage).map_err(unstored)?.1)
    }
}
