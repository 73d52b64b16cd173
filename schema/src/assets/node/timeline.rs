use std::collections::BTreeMap;

use super::{Channel, FadeShape, Region};
use crate::{
    Builtin, Bus, Curve, Effect, Name, Parameter, Quantise, Range, Ref, Sends, check_labels,
    describe::{Step, Walker, asset},
    limits::{MAX_LAYERS, MAX_MS, MAX_POINTS},
};

/// Tracks of regions along a cursor, which curves read as `@time`.
#[asset(check)]
pub struct Timeline {
    /// Its tracks, which play together.
    pub tracks: Vec<Track>,
    /// Named places. The game is told when the cursor reaches one.
    #[field(range = 0..=MAX_MS, unit = "ms")]
    pub markers_ms: BTreeMap<Name, f64>,
    /// Where the cursor goes elsewhere. Of several that are due together, the first is taken.
    pub jumps: Vec<Jump>,
    /// The tempo of its beats, which begin at 0.
    #[field(default = 120.0, range = 1..=1000, unit = "BPM")]
    pub bpm: f64,
    /// Its metre.
    #[field(default = 4, range = 1..=64)]
    pub beats_per_bar: u32,
}

/// Regions that share a fader, effects and routing.
#[asset(check)]
pub struct Track {
    /// What the editor calls it.
    pub name: String,
    /// What the editor draws it in; by its place if left out.
    pub colour: Option<Colour>,
    /// What it plays. They may overlap.
    pub regions: Vec<Region>,
    /// Added to the volume.
    #[field(range = -120..=24)]
    pub volume_db: Range,
    /// Added to the pitch.
    #[field(range = -48..=48)]
    pub pitch_st: Range,
    /// Inserts for it alone, before its volume and before those of anything around it.
    pub effects: Vec<Effect>,
    /// Copies of it for other buses. One takes the place of the event's send to the same bus.
    pub sends: Sends,
    /// Where it is mixed, in place of the event's bus. It still takes its speed and its pauses from that.
    pub bus: Option<Ref<Bus>>,
    /// Lets parameters drive it. A curve of `@time` is automation.
    pub curves: Vec<Curve>,
}

/// The colour of a track or of an asset, in the editor.
#[asset]
#[derive(Copy, Eq)]
pub enum Colour {
    /// Red.
    Red,
    /// Orange.
    Orange,
    /// Yellow.
    Yellow,
    /// Green.
    Green,
    /// Teal.
    Teal,
    /// Blue.
    Blue,
    /// Purple.
    Purple,
    /// Pink.
    Pink,
    /// Grey.
    Grey,
}

/// Sends the cursor from one place to another. Landing on a jump does not take it.
#[asset(check)]
pub struct Jump {
    /// Where it leaves.
    #[field(required, range = 0..=MAX_MS)]
    pub at_ms: f64,
    /// Where it lands. An earlier place makes a loop.
    #[field(required, range = 0..=MAX_MS)]
    pub to_ms: f64,
    /// It is taken only while this holds.
    pub when: Option<Condition>,
    /// It is taken until the event is stopped, and the timeline then runs on to its end, as a `Sustain` releases.
    pub until_stop: bool,
    /// Lets it leave before `at_ms` too: on the first such point of the timeline at which `when` holds.
    pub quantise: Option<Quantise>,
    /// With `quantise`: the earliest that it can leave.
    #[field(range = 0..=MAX_MS)]
    pub earliest_ms: f64,
    /// The crossfade from what was playing into what it lands inside.
    #[field(default = 5.0, range = 0..=600_000)]
    pub crossfade_ms: f32,
    /// The shape of both sides of that crossfade.
    pub crossfade_shape: FadeShape,
}

/// A parameter's value, or its label.
#[asset(check)]
pub struct Condition {
    /// What is read.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// The least value for which it holds.
    #[field(range = -1e9..=1e9)]
    pub from: Option<f32>,
    /// The greatest value for which it holds.
    #[field(range = -1e9..=1e9)]
    pub to: Option<f32>,
    /// The label for which it holds.
    pub label: Option<Name>,
}

impl Timeline {
    /// Those of each track in turn.
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.tracks.iter().flat_map(|track| &track.regions)
    }

    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("tracks", self.tracks.len(), MAX_LAYERS);
        walker.at_most("markers_ms", self.markers_ms.len(), MAX_POINTS);
        walker.at_most("jumps", self.jumps.len(), MAX_LAYERS);
    }
}

impl Track {
    /// What it does to the sound of its regions.
    pub fn channel(&self) -> Channel<'_> {
        let (Self { effects, sends, bus, curves, .. }, volume_db, pitch_st) = (self, self.volume_db, self.pitch_st);
        Channel { volume_db, pitch_st, effects, sends, bus: bus.as_ref(), curves, quantise: None, fade_ms: 0.0 }
    }

    fn check(&self, walker: &mut Walker<'_>) {
        self.channel().check(walker);
    }
}

impl Jump {
    /// Whether it can take the cursor back, and so make the timeline last until it is stopped.
    pub fn goes_back(&self) -> bool {
        self.to_ms < self.at_ms
    }

    fn check(&self, walker: &mut Walker<'_>) {
        if (self.at_ms - self.to_ms).abs() < 1.0 && self.quantise.is_none() {
            walker.fault_in("to_ms", "a jump must land at least 1 ms from where it leaves", "");
        }
        if self.earliest_ms > self.at_ms {
            walker.fault_in(
                "earliest_ms",
                "`earliest_ms` comes after `at_ms`, the last place at which it can leave",
                "",
            );
        } else if self.earliest_ms > 0.0 && self.quantise.is_none() {
            let hint = "say on which points it may leave, as in `quantise: Beat`";
            walker.fault_in("earliest_ms", "with no `quantise`, a jump leaves only at `at_ms`", hint);
        }
    }
}

impl Condition {
    fn check(&self, walker: &mut Walker<'_>) {
        match (&self.label, self.from, self.to) {
            (Some(label), None, None) => check_labels(&self.parameter, [(vec![Step::Field("label")], label)], walker),
            (Some(_), ..) => walker.fault_in("label", "a condition has a label or a range, and not both", ""),
            (None, None, None) => walker.fault(&[], "this condition always holds", "give `from`, `to` or `label`"),
            (None, Some(from), Some(to)) if to < from => walker.fault_in("to", "`to` must not be below `from`", ""),
            _ if Builtin::parse(&self.parameter) == Some(Builtin::Time) => {
                walker.fault_in("parameter", "a jump cannot depend on `@time`", "move its `at_ms` instead");
            }
            _ => {}
        }
    }
}
