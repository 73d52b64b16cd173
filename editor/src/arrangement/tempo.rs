//! Converts between bars, counted from 0 at the entry cue, and seconds.

use audiograph_schema::{Music, Segment};

/// Bars that are all alike.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stretch {
    first_bar: f64,
    start_s: f64,
    bar_s: f64,
    beats_per_bar: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tempo {
    /// There is at least one.
    stretches: Vec<Stretch>,
}

impl Tempo {
    pub fn steady(bpm: f64, beats_per_bar: u32) -> Self {
        let beats_per_bar = f64::from(beats_per_bar.clamp(1, 64));
        let bar_s = beats_per_bar * 60.0 / bpm.clamp(1.0, 1000.0);
        Tempo { stretches: vec![Stretch { first_bar: 0.0, start_s: 0.0, bar_s, beats_per_bar }] }
    }

    pub fn of(music: &Music, segment: &Segment) -> Self {
        let mut bpm = segment.bpm.unwrap_or(music.bpm);
        let mut metre = segment.beats_per_bar.unwrap_or(music.beats_per_bar);
        let mut tempo = Tempo::steady(bpm, metre);
        for change in &segment.changes {
            bpm = change.bpm.unwrap_or(bpm);
            metre = change.beats_per_bar.unwrap_or(metre);
            let (first_bar, alike) = (f64::from(change.bar) - 1.0, Tempo::steady(bpm, metre).stretches[0]);
            tempo.stretches.push(Stretch { first_bar, start_s: tempo.seconds(first_bar), ..alike });
        }
        tempo
    }

    /// As an event's pitch makes it.
    pub fn faster(&self, speed: f64) -> Self {
        let faster = |it: &Stretch| Stretch { start_s: it.start_s / speed, bar_s: it.bar_s / speed, ..*it };
        Tempo { stretches: self.stretches.iter().map(faster).collect() }
    }

    fn at_bar(&self, bar: f64) -> &Stretch {
        self.stretches.iter().rfind(|stretch| stretch.first_bar <= bar).unwrap_or(&self.stretches[0])
    }

    pub fn beats_per_bar(&self, bar: f64) -> f64 {
        self.at_bar(bar).beats_per_bar
    }

    /// The bars on which the tempo or the metre changes.
    pub fn changes(&self) -> impl Iterator<Item = f64> {
        self.stretches[1..].iter().map(|stretch| stretch.first_bar)
    }

    pub fn seconds(&self, bar: f64) -> f64 {
        let stretch = self.at_bar(bar);
        stretch.start_s + (bar - stretch.first_bar) * stretch.bar_s
    }

    pub fn bar(&self, seconds: f64) -> f64 {
        let stretch = self.stretches.iter().rfind(|stretch| stretch.start_s <= seconds).unwrap_or(&self.stretches[0]);
        stretch.first_bar + (seconds - stretch.start_s) / stretch.bar_s
    }

    pub fn bar_of_beat(&self, mut beats: f64) -> f64 {
        for (index, &Stretch { first_bar, beats_per_bar, .. }) in self.stretches.iter().enumerate() {
            match self.stretches.get(index + 1).map(|next| (next.first_bar - first_bar) * beats_per_bar) {
                Some(span) if beats > span => beats -= span,
                _ => return first_bar + beats / beats_per_bar,
            }
        }
        0.0
    }

    /// How long before the entry cue a segment's audio starts.
    pub fn pickup_s(&self, segment: &Segment) -> f64 {
        -self.seconds(self.bar_of_beat(-segment.pickup_beats))
    }

    /// The bar of a segment's exit cue, if its audio is this long.
    pub fn exit_bar(&self, segment: &Segment, length_ms: f64) -> f64 {
        segment.bars.unwrap_or_else(|| self.bar(length_ms / 1000.0 - self.pickup_s(segment)))
    }
}
