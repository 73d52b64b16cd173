//! Converts between a segment's seconds, beats and bars, all counted from its entry cue.

use audiograph_schema::{Music, Segment, telemetry::Beat};

use crate::macros::report;

/// A place this close to a beat is on it. Sums of beat lengths are not exact.
const ON_THE_BEAT: f64 = 1e-7;

#[derive(PartialEq)]
pub(crate) struct Tempo(Box<[Span]>);

/// A stretch at one tempo and metre, and where it begins.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    bar: f64,
    beat: f64,
    seconds: f64,
    bpm: f64,
    beats_per_bar: f64,
}

impl Tempo {
    pub fn new(segment: &Segment, piece: &Music) -> Self {
        let (bpm, beats_per_bar) =
            (segment.bpm.unwrap_or(piece.bpm), segment.beats_per_bar.unwrap_or(piece.beats_per_bar));
        let first = Span { bar: 0.0, beat: 0.0, seconds: 0.0, bpm, beats_per_bar: beats_per_bar.into() };
        let later = segment.changes.iter().scan(first, |span, change| {
            let beats = (f64::from(change.bar - 1) - span.bar) * span.beats_per_bar;
            *span = Span {
                bar: f64::from(change.bar - 1),
                beat: span.beat + beats,
                seconds: span.seconds + beats * 60.0 / span.bpm,
                bpm: change.bpm.unwrap_or(span.bpm),
                beats_per_bar: change.beats_per_bar.map_or(span.beats_per_bar, f64::from),
            };
            Some(*span)
        });
        Self(std::iter::once(first).chain(later).collect())
    }

    fn span(&self, has_begun: impl Fn(&Span) -> bool) -> &Span {
        &self.0[self.0.partition_point(has_begun).saturating_sub(1)]
    }

    pub fn seconds_at(&self, beat: f64) -> f64 {
        let span = self.span(|span| span.beat <= beat);
        span.seconds + (beat - span.beat) * 60.0 / span.bpm
    }

    pub fn beat_at(&self, seconds: f64) -> f64 {
        let span = self.span(|span| span.seconds <= seconds);
        span.beat + (seconds - span.seconds) * span.bpm / 60.0
    }

    pub fn beat_of_bar(&self, bar: f64) -> f64 {
        let span = self.span(|span| span.bar <= bar);
        span.beat + (bar - span.bar) * span.beats_per_bar
    }

    /// The first whole beat from `seconds` on.
    pub fn next_beat(&self, seconds: f64) -> f64 {
        libm::ceil(self.beat_at(seconds) - ON_THE_BEAT).max(0.0)
    }

    /// The first beat on a bar line from `seconds` on.
    pub fn next_bar(&self, seconds: f64) -> f64 {
        let beat = self.next_beat(seconds);
        let span = self.span(|span| span.beat <= beat);
        span.beat + libm::ceil((beat - span.beat) / span.beats_per_bar) * span.beats_per_bar
    }

    /// The last whole beat up to `beat`, as a musician counts it.
    pub fn count(&self, beat: f64) -> Beat {
        let span = self.span(|span| span.beat <= beat + ON_THE_BEAT);
        let (beats, beats_per_bar) = ((beat + ON_THE_BEAT - span.beat) as u32, span.beats_per_bar as u32);
        report!(Beat {
            bar: span.bar as u32 + beats / beats_per_bar + 1,
            beat: beats % beats_per_bar + 1,
            beats_per_bar,
            bpm: span.bpm as f32,
        })
    }
}
