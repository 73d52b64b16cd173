//! Reads the curves of the groups that have any.

use audiograph_dsp::{BLOCK, math::sin_turns};
use audiograph_schema::Quantise;

use super::{Family, Group, Groups};
use crate::{
    linked::{Blend, Curve, Drive, Op, Tree, With},
    render::{parameters::Reader, pool::GroupId, time::Time, voices::Voices},
};

/// A layer this slow is silent, and one twice as fast is at full level. Slower still, it would only be an offset.
const STALLED: f32 = 1.0 / 32.0;

/// The nodes whose inputs move a group.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::render) struct Driver {
    /// A `With` that has curves.
    pub with: Option<u32>,
    /// A `Blend`, and which of its layers the group is.
    pub layer: Option<(u32, u32)>,
    /// If the gain of the `With` waits for the music or fades: what that gain is, and what it is heading for.
    pub stem: Option<(f32, f32)>,
}

/// What an instance's curves are read with.
pub(in crate::render) struct Steering<'a, 'r> {
    pub tree: &'a Tree,
    pub reader: &'a Reader<'r>,
    pub voices: &'r Voices,
    pub time: &'a Time,
    /// The frame of the music's next point of a kind, if music plays.
    pub next_point: &'a dyn Fn(Quantise) -> Option<u64>,
}

/// What came of reading curves.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Steered {
    pub has_changed: bool,
    pub has_changed_pitch: bool,
    pub has_changed_rate: bool,
    /// Whether a stem has yet to arrive at its gain, and whether one is on its way up.
    pub is_settling: bool,
    pub is_rising: bool,
}

impl Driver {
    pub fn of(with: Option<u32>, layer: Option<(u32, u32)>, before: Self) -> Self {
        Self { with, layer, stem: before.stem }
    }

    fn is_idle(&self) -> bool {
        self.with.is_none() && self.layer.is_none()
    }
}

impl Group {
    pub fn driver(&self) -> Driver {
        self.driver
    }

    /// Restores a stem's present gain and its target, from a saved state.
    pub fn restore_stem(&mut self, stem: (f32, f32)) {
        self.driver.stem = Some(stem);
        self.driven.gain = stem.0;
    }
}

impl Groups {
    /// Says what moves a group. With nothing, it stays as its curves last left it.
    pub fn drive(&mut self, id: GroupId, driver: Driver, family: &mut Family) {
        match (std::mem::replace(&mut self[id].driver, driver).is_idle(), driver.is_idle()) {
            (true, false) => self.0.push(&mut family.driven, id),
            (false, true) => self.0.unlink(&mut family.driven, id),
            _ => {}
        }
    }

    /// Reads the curves of each of a family's groups. With `is_new`, stems take their gains at once.
    #[inline]
    pub fn steer_all(&mut self, family: &Family, is_new: bool, with: &Steering<'_, '_>) -> Steered {
        let (mut steered, mut current) = (Steered::default(), family.driven);
        while let Some(id) = current {
            if family.timeline.is_some() {
                with.reader.follow(self.cursor(id));
            }
            self[id].steer(is_new, with, &mut steered);
            current = self[id].next;
        }
        steered
    }

    /// Reads the curves of one group, which has just been given them.
    pub fn steer(&mut self, id: GroupId, with: &Steering<'_, '_>) {
        with.reader.follow(self.cursor(id));
        self[id].steer(false, with, &mut Steered::default());
    }

    /// Whether the group is a layer of a `Blend` that has slowed to a halt, and would never reach the end of a pass.
    pub fn is_stalled(&self, id: GroupId, with: &Steering<'_, '_>) -> bool {
        with.reader.move_to(with.voices.part(self[id].part).tracker.as_ref());
        with.reader.follow(self.cursor(id));
        self[id]
            .blend(with.tree)
            .is_some_and(|(blend, layer)| speed_of(blend, layer, with.reader.read(blend.input)) <= STALLED)
    }

    /// Each curve of a family's groups.
    pub fn curves<'a>(&'a self, family: &Family, tree: &'a Tree) -> impl Iterator<Item = &'a Curve> {
        self.0.list(family.driven).filter_map(|(_, group)| group.with(tree)).flat_map(|with| &with.curves)
    }
}

impl Group {
    fn with<'t>(&self, tree: &'t Tree) -> Option<&'t With> {
        tree.node(self.driver.with?).op.with()
    }

    fn blend<'t>(&self, tree: &'t Tree) -> Option<(&'t Blend, usize)> {
        let (node, layer) = self.driver.layer?;
        if let Op::Blend(blend) = &tree.node(node).op { Some((blend, layer as usize)) } else { None }
    }

    #[inline]
    fn steer(&mut self, is_new: bool, by: &Steering<'_, '_>, steered: &mut Steered) {
        by.reader.move_to(by.voices.part(self.part).tracker.as_ref());
        let mut driven = Drive::NEUTRAL;
        if let Some(with) = self.with(by.tree) {
            driven = driven.under(&with.curves, |input| by.reader.read(input));
            if with.quantise.is_some() || with.fade_ms > 0.0 {
                let (wanted, stem) = (driven.gain, self.driver.stem.filter(|_| !is_new));
                let stem = move_stem(with, stem.unwrap_or((wanted, wanted)), wanted, by);
                driven.gain = stem.0;
                self.driver.stem = Some(stem);
                steered.is_settling |= stem != (wanted, wanted);
                steered.is_rising |= stem.0 < wanted;
            }
        }
        if let Some((blend, layer)) = self.blend(by.tree) {
            let x = by.reader.read(blend.input);
            let speed = speed_of(blend, layer, x);
            driven.gain *= share_of(blend, layer, x) * (speed / STALLED - 1.0).clamp(0.0, 1.0);
            driven.ratio *= speed;
        }
        let before = std::mem::replace(&mut self.driven, driven);
        steered.has_changed |= driven != before;
        steered.has_changed_pitch |= driven.ratio != before.ratio;
        steered.has_changed_rate |= driven.rate != before.rate;
    }
}

/// Takes up a new gain just before a point in the music, so that the voices' ramp has ended by that point.
fn move_stem(with: &With, (gain, target): (f32, f32), wanted: f32, by: &Steering<'_, '_>) -> (f32, f32) {
    let time = by.time;
    let blocks_to_go =
        with.quantise.and_then(by.next_point).map(|frame| (frame / BLOCK as u64).saturating_sub(time.block));
    let target = if blocks_to_go.is_none_or(|blocks| blocks <= time.ramp_blocks.into()) { wanted } else { target };
    let reach = if with.fade_ms > 0.0 { time.share(with.fade_ms) * gain.max(target).max(1.0) } else { Drive::MAX_GAIN };
    (target.clamp(gain - reach, gain + reach), target)
}

/// The equal-power gain of one layer of a blend whose parameter is at `x`.
fn share_of(blend: &Blend, layer: usize, x: f32) -> f32 {
    let (from, to) = (blend.layers[layer].from, blend.layers[layer].to);
    let through =
        |from: f32, to: f32| if to > from { ((x - from) / (to - from)).clamp(0.0, 1.0) } else { f32::from(x >= from) };
    let risen = layer.checked_sub(1).map_or(1.0, |lower| through(from, blend.layers[lower].to));
    let fallen = blend.layers.get(layer + 1).map_or(0.0, |higher| through(higher.from.min(to), to));
    let share = risen.min(1.0 - fallen);
    if share < 1.0 { sin_turns(0.25 * share) } else { 1.0 }
}

fn speed_of(blend: &Blend, layer: usize, x: f32) -> f32 {
    blend.layers[layer].recorded_at.map_or(1.0, |recorded_at| (x / recorded_at).clamp(0.0, 16.0))
}
