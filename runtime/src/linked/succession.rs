//! What becomes of each node when an event is edited, so that its instances can go on where they are.

use std::{mem::discriminant, ops::Range, sync::Arc};

use audiograph_schema::Node as Source;

use super::{Op, Tree, With, outline::Outline};

/// From an old tree to the one that follows it.
pub(crate) struct Succession {
    /// By old node. Nothing is said of those under one that is not `Kept`.
    fates: Box<[Fate]>,
    /// By new node.
    has_forerunner: Box<[bool]>,
    /// Cells of the old tree's memory, and where they go in the new tree's.
    memory: Vec<(Range<usize>, usize)>,
}

/// `slot` is a place among the children of the new parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fate {
    /// What it was doing still makes sense, although its numbers may have changed.
    Kept { node: u32, slot: u32 },
    /// Something else stands in its place.
    Replaced { slot: u32 },
    /// What followed it is now at `slot`.
    Removed { slot: u32 },
}

/// A node of a tree, with its source.
#[derive(Clone, Copy)]
struct Place<'a> {
    tree: &'a Tree,
    node: u32,
    source: Outline<'a>,
}

impl Succession {
    pub fn new(old: (&Tree, Option<&Source>), new: (&Tree, Option<&Source>)) -> Self {
        let mut succession = Self {
            fates: vec![Fate::Replaced { slot: 0 }; old.0.nodes.len()].into(),
            has_forerunner: vec![false; new.0.nodes.len()].into(),
            memory: Vec::new(),
        };
        if let [Some(old), Some(new)] =
            [old, new].map(|(tree, root)| root.map(|source| Place { tree, node: 0, source: Outline::Node(source) }))
        {
            succession.pair(old, new, 0);
        }
        succession
    }

    pub fn fate(&self, old: u32) -> Fate {
        self.fates[old as usize]
    }

    /// Whether a new node has the place of no old one.
    pub fn is_added(&self, new: u32) -> bool {
        !self.has_forerunner[new as usize]
    }

    pub fn carry_memory(&self, old: &[u32], new: &mut [u32]) {
        for (from, to) in &self.memory {
            if let Some((old, new)) = old.get(from.clone()).zip(new.get_mut(*to..*to + from.len())) {
                new.copy_from_slice(old);
            }
        }
    }

    fn pair(&mut self, old: Place<'_>, new: Place<'_>, slot: u32) {
        self.has_forerunner[new.node as usize] = true;
        if !can_go_on(old, new) {
            return self.fates[old.node as usize] = Fate::Replaced { slot };
        }
        self.fates[old.node as usize] = Fate::Kept { node: new.node, slot };
        let (from, to) = (old.tree.memory_of(old.node), new.tree.memory_of(new.node));
        if !from.is_empty() && from.len() == to.len() {
            self.memory.push((from, to.start));
        }
        let (olds, news) = (old.children(), new.children());
        let mut next = 0;
        for (old, slot) in olds.iter().zip(align(old, &olds, new, &news)) {
            match slot {
                Some(slot) => self.pair(*old, news[slot], slot as u32),
                None => self.fates[old.node as usize] = Fate::Removed { slot: next as u32 },
            }
            next = slot.map_or(next, |slot| slot + 1);
        }
    }
}

impl<'a> Place<'a> {
    fn op(self) -> &'a Op {
        &self.tree.node(self.node).op
    }

    fn children(self) -> Vec<Self> {
        let children = self.tree.children(self.node).iter().zip(self.source.children());
        children.map(|(&node, source)| Self { node, source, ..self }).collect()
    }
}

fn can_go_on(old: Place<'_>, new: Place<'_>) -> bool {
    match (old.op(), new.op()) {
        (Op::Clip(old), Op::Clip(new)) => Arc::ptr_eq(&old.take, &new.take) && old.own_loop == new.own_loop,
        (Op::Generator { take: old, .. }, Op::Generator { take: new, .. }) => Arc::ptr_eq(old, new),
        (Op::With(old), Op::With(new)) => are_wired_alike(old, new) && old.trim == new.trim,
        (Op::Track(old), Op::Track(new)) => are_wired_alike(&old.with, &new.with),
        (Op::Crossfade(before), Op::Crossfade(after)) => {
            before.is_loop == after.is_loop && old.tree.children(old.node).len() == new.tree.children(new.node).len()
        }
        (Op::Loop { steady: old }, Op::Loop { steady: new }) => old == new,
        (Op::Switch(old), Op::Switch(new)) => {
            (old.parameter, old.fade_ms.is_some()) == (new.parameter, new.fade_ms.is_some())
        }
        (Op::Repeat(old), Op::Repeat(new)) => old.scatter_m.is_some() == new.scatter_m.is_some(),
        (Op::Sustain(old), Op::Sustain(new)) => old.slots == new.slots,
        (Op::Line(old), Op::Line(new)) => old.key == new.key,
        (Op::Snapshot(old), Op::Snapshot(new)) => old == new,
        (Op::Music(old), Op::Music(new)) => old.keeps_time_with(new),
        (old, new) => discriminant(old) == discriminant(new),
    }
}

/// Whether a group and a part that were made for one will do for the other.
fn are_wired_alike(old: &With, new: &With) -> bool {
    let wiring = |with: &With| with.routing.as_ref().map(|it| (it.effects.is_empty(), it.has_fader));
    old.colours == new.colours && wiring(old) == wiring(new)
}

/// The same for tracks and regions. One that cannot go on where it is has no match, so that the cursor lands in it
/// afresh.
fn align_on_timeline(olds: &[Place<'_>], news: &[Place<'_>]) -> Vec<Option<usize>> {
    let is_in_place = |old: Place<'_>, new: Place<'_>| match (old.source, new.source) {
        (Outline::Region(old), Outline::Region(new)) => (old.at_ms, old.trim()) == (new.at_ms, new.trim()),
        _ => true,
    };
    let (mut slots, mut is_taken) = (vec![None; olds.len()], vec![false; news.len()]);
    for must_be_same in [true, false] {
        for (index, old) in olds.iter().enumerate() {
            // Starting from its own place makes this linear for a usual edit.
            let mut candidates = (index.min(news.len())..news.len()).chain(0..index.min(news.len()));
            let fits = |&slot: &usize| {
                let new = news[slot];
                !is_taken[slot]
                    && is_in_place(*old, new)
                    && (!must_be_same || old.source == new.source)
                    && can_go_on(*old, new)
            };
            if slots[index].is_none()
                && let Some(slot) = candidates.find(fits)
            {
                slots[index] = Some(slot);
                is_taken[slot] = true;
            }
        }
    }
    slots
}

/// The new slot of each old child. Those that are unchanged at either end are matched first, and the rest in order.
fn align(old: Place<'_>, olds: &[Place<'_>], new: Place<'_>, news: &[Place<'_>]) -> Vec<Option<usize>> {
    if let (Op::Switch(old), Op::Switch(new)) = (old.op(), new.op()) {
        let slot_of = |slot| (0..news.len()).find(|&other| new.labels.get(other) == old.labels.get(slot));
        return (0..olds.len()).map(slot_of).collect();
    }
    if matches!(old.op(), Op::Timeline(_) | Op::Track(_)) {
        return align_on_timeline(olds, news);
    }
    let is_same = |(old, new): &(&Place<'_>, &Place<'_>)| old.source == new.source;
    let front = olds.iter().zip(news).take_while(is_same).count();
    let back = olds[front..].iter().rev().zip(news[front..].iter().rev()).take_while(is_same).count();
    let slot_of = |slot: usize| match olds.len() - slot {
        from_end if from_end <= back => Some(news.len() - from_end),
        _ => (slot < news.len() - back).then_some(slot),
    };
    (0..olds.len()).map(slot_of).collect()
}
