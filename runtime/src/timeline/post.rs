use std::{fmt, ops::Range};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    Name,
    command::Instance,
    limits::AUDIBLE_DB,
    telemetry::{Happening, InstanceReport, Silence, Subtitle},
};

use crate::Fate;

/// A level is recorded again when it has moved this far.
const LEVEL_STEP_DB: f32 = 0.25;
/// A sound this short can fall between two of the live link's frames.
const FLEETING_FRAMES: u64 = 2048;

/// One post, from beginning to end. It prints as a sentence; `{:#}` adds its gains.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PostRecord {
    /// Its event.
    pub event: Name,
    /// Its handle, which is the default one if the game's side refused it.
    pub instance: Instance,
    /// The frame of the audio clock on which it began, or was refused.
    pub frame: u64,
    /// The frame on which it ended, if it has.
    pub end: Option<u64>,
    /// What has become of it.
    pub fate: Fate,
    /// Each time that it fell silent, with the reason, and each time that it returned.
    pub silences: Vec<(u64, Option<Silence>)>,
    /// Whether it has an attenuation, but was given no position.
    pub plays_flat: bool,
    /// The lines that it spoke, each with the frame on which it really ended.
    pub subtitles: Vec<Subtitle>,
    /// How it stood when it was loudest. If it was never mixed, how it first stood.
    pub loudest: Option<InstanceReport>,
    /// Its level at the output from each frame on; nothing while it is silent.
    levels: Vec<(u64, Option<f32>)>,
    /// Levels count from this frame on.
    since: u64,
}

impl PostRecord {
    pub(super) fn new(event: Name, instance: Instance, frame: u64, since: u64) -> Self {
        let (silences, levels) = Default::default();
        Self {
            event,
            instance,
            frame,
            end: None,
            fate: Fate::Pending,
            silences,
            plays_flat: false,
            subtitles: Vec::new(),
            loudest: None,
            levels,
            since,
        }
    }

    pub(super) fn note(&mut self, frame: u64, what: Happening) {
        self.plays_flat |= what == Happening::PlaysFlat;
        match (&what, self.subtitles.last_mut()) {
            (Happening::Subtitle(subtitle), _) => self.subtitles.push(Subtitle::clone(subtitle)),
            (Happening::SubtitleEnded, Some(last)) => last.end = frame,
            _ => {}
        }
        let Some(fate) = Fate::after(&what) else { return };
        match &fate {
            Fate::Silent(why) => self.set_silence(frame, Some(why)),
            Fate::Playing if what == Happening::Started => self.frame = frame,
            Fate::Playing | Fate::Pending => self.set_silence(frame, None),
            _ => self.end = Some(frame),
        }
        self.fate = fate;
    }

    pub(super) fn observe(&mut self, clock: u64, report: InstanceReport) {
        if self.fate == Fate::Pending || clock <= self.since {
            return;
        }
        let level =
            |report: &InstanceReport| (report.silence.is_none() && !report.clips.is_empty()).then_some(report.level_db);
        let is_unchanged = match (self.levels.last().and_then(|last| last.1), level(&report)) {
            (Some(before), Some(now)) => (before - now).abs() < LEVEL_STEP_DB,
            (before, now) => before == now && !self.levels.is_empty(),
        };
        if !is_unchanged {
            self.levels.push((if self.levels.is_empty() { self.frame } else { clock }, level(&report)));
        }
        // These come with no notification.
        let is_quiet_kind = |why: Option<&Silence>| matches!(why, Some(Silence::NoDevice | Silence::Waiting));
        if self.fate == Fate::Playing && (report.silence.is_none() || is_quiet_kind(report.silence.as_ref())) {
            self.set_silence(clock, report.silence.as_ref());
        }
        if self.loudest.as_ref().is_none_or(|loudest| level(&report) > level(loudest)) {
            self.loudest = Some(report);
        }
    }

    fn set_silence(&mut self, frame: u64, why: Option<&Silence>) {
        if self.silences.last().and_then(|last| last.1.as_ref()) != why {
            self.silences.push((frame, why.cloned()));
        }
    }

    /// Whether it began at all.
    pub fn started(&self) -> bool {
        !matches!(self.fate, Fate::Pending | Fate::Refused(_))
    }

    /// Whether it existed, or was refused, within a span of the audio clock.
    pub fn overlaps(&self, span: &Range<u64>) -> bool {
        // A refusal is known only to the block.
        let last_start = self.frame + if self.started() { 0 } else { BLOCK as u64 - 1 };
        self.frame < span.end && self.end.is_none_or(|end| end > span.start || last_start >= span.start)
    }

    /// The highest level at which it reached the output within a span: its clip's RMS, with every gain on the way.
    pub fn level_db(&self, span: &Range<u64>) -> Option<f32> {
        let ends = self.levels.iter().skip(1).map(|next| next.0).chain([self.end.unwrap_or(u64::MAX)]);
        let within = self.levels.iter().zip(ends).filter(|((from, _), to)| *from < span.end && *to > span.start);
        within.filter_map(|((_, level), _)| *level).reduce(f32::max)
    }

    /// Whether it ever reached the output above -60 dB.
    pub fn was_heard(&self) -> bool {
        self.level_db(&(0..u64::MAX)).map_or(self.was_fleeting(), |level| level >= AUDIBLE_DB)
    }

    /// Whether it played, with no reason for silence, but ended before its level could be taken.
    pub fn was_fleeting(&self) -> bool {
        let is_short = self.end.is_some_and(|end| (1..=FLEETING_FRAMES).contains(&end.saturating_sub(self.frame)));
        let has_reason = self.silences.iter().flat_map(|(_, why)| why).any(|why| *why != Silence::Waiting);
        is_short && self.fate == Fate::Finished && !has_reason && self.levels.iter().all(|(_, level)| level.is_none())
    }

    /// Every reason for which it was silent or cut short within a span.
    pub fn reasons(&self, span: &Range<u64>) -> Vec<Silence> {
        let ends = self.silences.iter().skip(1).map(|next| next.0).chain([u64::MAX]);
        let within = self.silences.iter().zip(ends).filter(|((from, _), to)| *from < span.end && *to > span.start);
        let last = if let Fate::Refused(why) | Fate::Stolen(why) = &self.fate { Some(why) } else { None };
        let too_quiet = self.level_db(span).filter(|level| *level < AUDIBLE_DB).map(|_| &Silence::TooQuiet);
        let mut reasons = Vec::new();
        for why in within.filter_map(|((_, why), _)| why.as_ref()).chain(last).chain(too_quiet) {
            if !reasons.contains(why) {
                reasons.push(why.clone());
            }
        }
        reasons
    }

    /// What became of it, as the end of a sentence that begins with its event.
    pub fn outcome(&self) -> String {
        let reasons = self.reasons(&(self.since..u64::MAX));
        let why = reasons.iter().find(|why| **why != Silence::Waiting).or(reasons.first());
        let heard = match self.level_db(&(0..u64::MAX)) {
            Some(level) if level >= AUDIBLE_DB => format!("was heard at {level:.1} dB"),
            None if self.was_fleeting() => "was heard for a moment".into(),
            _ => why.map_or("made no sound of its own".into(), |why| format!("was not heard: {why}")),
        };
        match &self.fate {
            Fate::Pending => "has not started".into(),
            Fate::Refused(why) => format!("never played: {why}"),
            _ if !self.was_heard() => heard,
            Fate::Stolen(why) => format!("{heard}, and was cut short: {why}"),
            Fate::Silent(why) => format!("{heard}, and is now silent: {why}"),
            Fate::Playing => format!("{heard}, and is still playing"),
            Fate::Finished => format!("{heard}, and played to its end"),
            Fate::Stopped => format!("{heard}, and was stopped"),
        }
    }
}

impl fmt::Display for PostRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.event)?;
        self.subtitles.iter().take(3).try_for_each(|subtitle| write!(f, "(line {:?}) ", subtitle.key))?;
        f.write_str(&self.outcome())?;
        match self.loudest.as_ref().filter(|_| f.alternate()) {
            Some(report) => write!(f, "\n{}", report.chain()),
            None => Ok(()),
        }
    }
}
