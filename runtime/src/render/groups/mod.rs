//! What nodes do to the voices under them: gain, pitch, fades and curves. Groups nest, and multiply.

mod steer;
#[cfg(test)]
mod tests;

use audiograph_dsp::Block;
pub(super) use steer::{Driver, Steering};

use super::{
    fade::{Fade, Fades},
    pool::{GroupId, PartId, Pool, linked},
    time::Cursor,
    voices::{GroupFades, Inherited},
};
use crate::linked::Drive;

#[derive(Clone)]
pub(super) struct Groups(Pool<GroupId, Group>);

#[derive(Clone)]
pub(super) struct Group {
    pub parent: Option<GroupId>,
    /// The next on its instance's list of those that are driven.
    next: Option<GroupId>,
    /// Where its voices are heard.
    pub part: PartId,
    /// Its volume and pitch as they were drawn.
    pub gain: f32,
    pub ratio: f32,
    /// What its curves come to.
    pub driven: Drive,
    driver: Driver,
    /// Whether its volume comes after its part's effects, so that the part applies it and the voices do not.
    pub is_fader: bool,
    pub fades: Fades,
    /// Set if it is a timeline's.
    pub cursor: Option<Cursor>,
}
linked!(Group, GroupId);

/// An instance's groups and parts.
#[derive(Clone, Copy)]
pub(super) struct Family {
    pub root: GroupId,
    /// The groups that have curves.
    pub driven: Option<GroupId>,
    /// The group of the outermost timeline that started last, if any has started. The group may since have been freed.
    pub timeline: Option<GroupId>,
    pub root_part: PartId,
    /// All of its parts.
    pub parts: Option<PartId>,
}

impl Groups {
    pub fn new(capacity: usize) -> Self {
        Self(Pool::new(capacity))
    }

    pub fn has_room(&self) -> bool {
        self.0.vacancy().is_some()
    }

    #[inline(always)]
    pub fn prefetch(&self, id: GroupId) {
        self.0.prefetch(id, 3);
    }

    /// Adds a neutral group: unit gain and pitch, with no curves and no fades.
    pub fn add(&mut self, parent: Option<GroupId>, part: PartId) -> Option<GroupId> {
        let (driven, driver, fades) = (Drive::NEUTRAL, Driver::default(), Fades::NONE);
        self.0.add(Group {
            parent,
            next: None,
            part,
            gain: 1.0,
            ratio: 1.0,
            driven,
            driver,
            is_fader: false,
            fades,
            cursor: None,
        })
    }

    /// Frees a group, which must have nothing left under it.
    pub fn remove(&mut self, id: GroupId, family: &mut Family) {
        self.drive(id, Driver::default(), family);
        self.0.remove(id);
    }

    /// A group, and then each above it.
    #[inline]
    fn lineage(&self, id: GroupId) -> impl Iterator<Item = (GroupId, &Group)> {
        std::iter::successors(Some((id, &self.0[id])), |(_, group)| group.parent.map(|id| (id, &self.0[id])))
    }

    /// What a voice in the group takes from it. The pitch of `floor` and of those above it is left out.
    #[inline]
    pub fn inherited(&self, id: GroupId, floor: Option<GroupId>) -> Inherited {
        let mut all =
            Inherited { gain: 1.0, fixed_gain: 1.0, ratio: 1.0, steady: i64::MIN..i64::MAX, shut_at: i64::MAX };
        let mut is_pitched = true;
        for (id, group) in self.lineage(id) {
            is_pitched &= Some(id) != floor;
            if !group.is_fader {
                all.fixed_gain = (all.fixed_gain * group.gain).min(Drive::MAX_GAIN);
                all.gain = (all.gain * group.gain * group.driven.gain).min(Drive::MAX_GAIN);
            }
            if is_pitched {
                all.ratio = (all.ratio * group.ratio * group.driven.ratio).min(Drive::MAX_GAIN);
            }
            let steady = group.fades.steady();
            all.steady = all.steady.start.max(steady.start)..all.steady.end.min(steady.end);
            all.shut_at = all.shut_at.min(group.fades.leave().end());
        }
        all
    }

    /// The rate, strength, pan and cutoffs that the curves of a group and those above it come to.
    pub fn colour(&self, id: GroupId) -> Drive {
        self.lineage(id).fold(Drive::NEUTRAL, |all, (_, group)| all.coloured_by(&group.driven))
    }

    /// The product of the volumes that [`inherited`](Self::inherited) leaves out.
    pub fn faders(&self, id: GroupId) -> f32 {
        let faders = self.lineage(id).filter(|(_, group)| group.is_fader);
        faders.fold(1.0, |all, (_, group)| (all * group.gain * group.driven.gain).min(Drive::MAX_GAIN))
    }

    /// The cursor of the nearest timeline at or above a group.
    pub fn cursor(&self, id: GroupId) -> Option<Cursor> {
        self.lineage(id).find_map(|(_, group)| group.cursor)
    }

    /// The first fade out to end, of a group and those above it.
    pub fn leave(&self, id: GroupId) -> Fade {
        self.lineage(id).fold(Fade::NEVER, |fade, (_, group)| fade.or_sooner(group.fades.leave()))
    }

    /// The product on one frame of the fades of a group and those above it, but for the instance's own.
    pub fn faded_below_root(&self, id: GroupId, frame: i64) -> f32 {
        self.lineage(id).filter(|(_, group)| group.parent.is_some()).map(|(_, group)| group.fades.gain(frame)).product()
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl GroupFades for Groups {
    fn shape(&self, group: GroupId, clock: i64, gains: &mut Block) {
        self.lineage(group).for_each(|(_, group)| group.fades.shape(clock, gains));
    }

    fn gain(&self, group: GroupId, frame: i64) -> f32 {
        self.lineage(group).map(|(_, group)| group.fades.gain(frame)).product()
    }
}

impl std::ops::Index<GroupId> for Groups {
    type Output = Group;

    #[inline(always)]
    fn index(&self, id: GroupId) -> &Group {
        &self.0[id]
    }
}

impl std::ops::IndexMut<GroupId> for Groups {
    #[inline(always)]
    fn index_mut(&mut self, id: GroupId) -> &mut Group {
        &mut self.0[id]
    }
}
