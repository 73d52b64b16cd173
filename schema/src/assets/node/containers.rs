use std::collections::BTreeMap;

use super::Node;
use crate::{
    Name, Parameter, Range, Ref, check_labels,
    describe::{Step, Walker, asset},
    limits::{MAX_LAYERS, MAX_MS},
};

/// One child at random. It remembers its picks across posts.
#[asset]
pub struct Random {
    /// The children.
    #[field(required)]
    pub of: Vec<Node>,
    /// How many of the last picks are left out; at most all but one.
    #[field(default = 1, range = 0..=4096)]
    pub avoid_last: u32,
}

/// The child for a parameter's label.
#[asset(check)]
pub struct Switch {
    /// A `Label` parameter.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// The node for each label.
    pub cases: BTreeMap<Name, Node>,
    /// The node for any other label. Without it, those play nothing.
    pub default: Option<Node>,
    /// Changes case when the label changes, and lasts until the event is stopped.
    pub follow: bool,
    /// With `follow`: the length of the equal-power crossfade.
    #[field(default = 100.0, range = 0..=600_000)]
    pub fade_ms: f32,
}

/// Layers that crossfade at equal power where their regions overlap.
#[asset(check)]
pub struct Blend {
    /// The number that the regions lie along.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// The layers, from low to high. The first also covers everything below it, and the last everything above.
    #[field(required)]
    pub layers: Vec<BlendLayer>,
}

/// One layer of a `Blend`.
#[asset]
pub struct BlendLayer {
    /// What it plays.
    #[field(required)]
    pub node: Node,
    /// Where its region begins.
    #[field(required, range = -1e9..=1e9)]
    pub from: f32,
    /// Where its region ends.
    #[field(required, range = -1e9..=1e9)]
    pub to: f32,
    /// The parameter's value at which it plays at its own pitch. Its speed is the parameter divided by this.
    /// From four to five octaves down it fades out.
    #[field(range = 1e-6..=1e9)]
    pub recorded_at: Option<f32>,
}

/// A new start on each interval, choosing afresh, with no drift.
#[asset]
pub struct Repeat {
    /// What it starts.
    #[field(required)]
    pub node: Node,
    /// The time from one start to the next. A curve to `Rate` divides it.
    #[field(required, range = 1..=MAX_MS)]
    pub every_ms: Range,
    /// How many starts; until stopped if left out.
    #[field(range = 1..=1_000_000_000)]
    pub times: Option<u32>,
}

/// New starts at random times and places around the emitter, or around the listener if there is none.
#[asset(check)]
pub struct Scatter {
    /// What it starts.
    #[field(required)]
    pub node: Node,
    /// The time before each start. A curve to `Rate` divides it.
    #[field(required, range = 1..=MAX_MS)]
    pub every_ms: Range,
    /// How far away, on the horizontal plane. The event needs an attenuation.
    #[field(default = Range { min: 5.0, max: 20.0 }, range = 0..=100_000)]
    pub radius_m: Range,
    /// How far above.
    #[field(range = -100_000..=100_000)]
    pub height_m: Range,
    /// How many starts; until stopped if left out.
    #[field(range = 1..=1_000_000_000)]
    pub times: Option<u32>,
}

/// A start, a part that lasts until the event is stopped, and a release. A stop with its own fade skips the release.
#[asset]
pub struct Sustain {
    /// Plays first.
    pub start: Option<Node>,
    /// Plays until the stop; usually a `Loop` or a `Repeat`.
    #[field(required)]
    pub hold: Node,
    /// Plays last: at the end of the loop's pass or the music's segment, or in place of the repeat's next start.
    pub release: Option<Node>,
    /// Crossfades into the release at once, over this time, instead of waiting.
    #[field(range = 0..=600_000)]
    pub fade_ms: Option<f32>,
}

/// A node, some of the time.
#[asset]
pub struct Chance {
    /// What it may play.
    #[field(required)]
    pub node: Node,
    /// How often it does.
    #[field(default = 50.0, range = 0..=100)]
    pub percent: f32,
}

impl Scatter {
    fn check(&self, walker: &mut Walker<'_>) {
        if walker.is_unplaced && (self.radius_m.max > 0.0 || self.height_m != Range::default()) {
            let message = "this `Scatter` places nothing, since its event has no position";
            walker.warn(&[], message, "give the event an `attenuation`, or use a `Repeat`");
        }
    }
}

impl Switch {
    fn check(&self, walker: &mut Walker<'_>) {
        let labels = self.cases.keys().map(|label| (vec![Step::Field("cases"), Step::Key(label.clone())], label));
        check_labels(&self.parameter, labels, walker);
    }
}

impl Blend {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("layers", self.layers.len(), MAX_LAYERS);
        for (index, layer) in self.layers.iter().enumerate() {
            let before = |back: usize| index.checked_sub(back).map(|index| &self.layers[index]);
            let message = if layer.to <= layer.from {
                "a layer's `to` must be above its `from`"
            } else if before(1).is_some_and(|last| layer.from < last.from || layer.to < last.to) {
                "layers go from low to high, and none lies inside another"
            } else if before(2).is_some_and(|earlier| layer.from < earlier.to) {
                "at most two layers can overlap at one value"
            } else {
                continue;
            };
            walker.fault(&[Step::Field("layers"), Step::Index(index)], message, "");
        }
    }
}
