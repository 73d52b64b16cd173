//! What text tags say about loops, markers, channels and encoder delay.

use std::collections::BTreeMap;

use symphonia::core::meta::{MetadataRevision, RawValue};

use super::Source;
use crate::{Cues, Error, Layout};

/// What an encoder added around the audio, in frames.
#[derive(Clone, Copy)]
pub(super) struct Gapless {
    pub delay: u64,
    pub padding: u64,
    /// The length of the audio between them.
    pub frames: Option<u64>,
    /// Whether the three add up to exactly what the file holds.
    pub is_exact: bool,
}

/// Keys are in upper case with only their letters and digits, so `LOOP_START` and `LoopStart` are one.
#[derive(Default)]
pub(super) struct Tags(BTreeMap<String, String>);

impl Tags {
    pub fn insert(&mut self, key: &str, value: &str) {
        let key = key.rsplit(':').next().unwrap_or(key);
        let key = key.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_uppercase()).collect();
        self.0.entry(key).or_insert_with(|| value.trim_matches(|c: char| c == '\0' || c.is_whitespace()).to_owned());
    }

    /// Reads a Vorbis comment block, as far as it is whole.
    pub fn insert_comments(&mut self, block: &[u8]) -> Option<()> {
        let mut fields = super::bytes::Fields::new(block, super::bytes::Endian::Little);
        let vendor = fields.u32()?;
        fields.take(vendor as usize)?;
        for _ in 0..fields.u32()? {
            let length = fields.u32()?;
            if let Some((key, value)) = super::bytes::text(fields.take(length as usize)?).split_once('=') {
                self.insert(key, value);
            }
        }
        Some(())
    }

    pub fn insert_revision(&mut self, revision: &MetadataRevision) {
        let of_tracks = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
        for tag in revision.media.tags.iter().chain(of_tracks) {
            let RawValue::String(value) = &tag.raw.value else { continue };
            self.insert(&tag.raw.key, value);
            // ID3 keeps the name of a custom tag in a field of its own.
            for field in tag.raw.sub_fields.iter().flatten() {
                if let RawValue::String(key) = &field.value {
                    self.insert(key, value);
                }
            }
        }
    }

    /// From iTunes' gapless tag.
    pub fn gapless(&self) -> Option<Gapless> {
        let number = |word| u64::from_str_radix(word, 16).ok().filter(|&number| number < 1 << 48);
        let mut numbers = self.0.get("ITUNSMPB")?.split_whitespace().skip(1).map(number);
        let (delay, padding, frames) = (numbers.next()??, numbers.next()??, numbers.next()??);
        (frames > 0).then_some(Gapless { delay, padding, frames: Some(frames), is_exact: false })
    }

    /// A loop that the source has already is kept.
    pub fn apply(&self, source: &mut Source) {
        let rate = source.sample_rate;
        let mut frame = |spellings: &[&str]| {
            let (key, value) = spellings.iter().find_map(|&key| self.0.get_key_value(key))?;
            let frame = parse_time(value, rate);
            if frame.is_none() {
                let warning = Error::new(format!("its {key} tag, {value:?}, is not a position and is ignored"));
                source.warnings.push(warning.hint("write a number of frames, or a time such as 1:02.5"));
            }
            frame
        };
        let start = frame(&["LOOPSTART", "LOOPBEGIN", "LOOPPOINT"]);
        let (length, end) = (frame(&["LOOPLENGTH", "LOOPLEN"]), frame(&["LOOPEND"]));
        if source.cues.looped.is_none() && start.or(length).or(end).is_some() {
            let start = start.unwrap_or(0);
            let end = length.filter(|&length| length > 0).map(|length| start.saturating_add(length)).or(end);
            source.cues.looped = Some(start..end.filter(|&end| end > 0).unwrap_or(Cues::END));
        }

        for (key, value) in &self.0 {
            if let Some(Ok(number)) = key.strip_prefix("CHAPTER").map(str::parse)
                && let Some(frame) = parse_time(value, rate)
            {
                source.cues.mark(self.0.get(&format!("{key}NAME")).cloned().unwrap_or_default(), number, frame);
            }
        }

        let mask = self.0.get("WAVEFORMATEXTENSIBLECHANNELMASK").and_then(|mask| mask.get(2..));
        if let (Some(Ok(mask)), None) = (mask.map(|digits| u32::from_str_radix(digits, 16)), &source.vorbis) {
            source.layout = Layout::or_usual(Some(Layout::from_mask(mask)), source.channels);
        }
    }
}

/// A bare whole number is frames; anything with a point or a colon is a time.
fn parse_time(text: &str, rate: u32) -> Option<u64> {
    if let Ok(frames) = text.parse() {
        return Some(frames);
    }
    let part = |part: &str| part.parse::<f64>().ok().filter(|part| part.is_finite() && *part >= 0.0);
    let seconds = text.split(':').try_fold(0.0, |sum, text| Some(sum * 60.0 + part(text)?))?;
    Some((seconds * f64::from(rate)).round() as u64)
}
