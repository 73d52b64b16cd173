//! Which child a `Random`, `Shuffle` or `Step` plays. They remember across posts, and a seek can wind that back.

use serde::{Deserialize, Serialize};

use super::Slot;
use crate::linked::{Op, Rule, Tree};

/// How many of an instance's first picks it keeps.
const KEPT: usize = 4;

/// An instance's first picks. A seek makes them again, even if other instances have chosen since.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Picks {
    /// Each pick, as the node and the slot of the child that it chose.
    first: [(u16, u16); KEPT],
    kept: u8,
    made: u8,
}

/// One node's cells.
struct Memory<'a> {
    /// The instance that chose last.
    chooser: &'a mut u32,
    /// The number of picks so far, and then for each child the number of its last pick.
    now: &'a mut [u32],
    /// A copy of `now` from before `chooser` made its first pick here, for a seek to go back to.
    found: &'a mut [u32],
}

impl<'a> Memory<'a> {
    fn of(tree: &Tree, node: u32, cells: &'a mut [u32]) -> Option<Self> {
        let (chooser, rest) = cells.get_mut(tree.memory_of(node))?.split_first_mut()?;
        let (now, found) = rest.split_at_mut(rest.len() / 2);
        Some(Self { chooser, now, found })
    }
}

impl Picks {
    pub fn suit(&self, tree: &Tree) -> bool {
        let is_child = |&(node, slot): &(u16, u16)| {
            usize::from(node) < tree.nodes.len() && usize::from(slot) < tree.children(node.into()).len()
        };
        self.first.get(..self.kept.into()).is_some_and(|kept| kept.iter().all(is_child))
    }

    /// `draw` is from 0 to 1, `cells` are the tree's, and `instance` is a number that no recent one has had.
    #[inline]
    pub fn choose(&mut self, tree: &Tree, node: u32, draw: f64, cells: &mut [u32], instance: u32) -> Option<Slot> {
        let Op::Choice(choice) = tree.node(node).op else { return None };
        let mut memory = Memory::of(tree, node, cells);
        let again = self.first[..self.kept.into()].get(usize::from(self.made)).filter(|pick| u32::from(pick.0) == node);
        let slot = match again {
            Some(&(_, slot)) => {
                memory.take_if(|memory| *memory.chooser != instance);
                slot.into()
            }
            None => pick(tree, node, choice.rule, draw, memory.as_ref().map_or(&[], |memory| memory.now))?,
        };
        if usize::from(self.made) < KEPT {
            self.first[usize::from(self.made)] = (node as u16, slot as u16);
            self.made += 1;
            self.kept = self.kept.max(self.made);
        }
        if let Some(Memory { chooser, now, found }) = memory {
            if std::mem::replace(chooser, instance) != instance {
                found.copy_from_slice(now);
            }
            now[0] = now[0].wrapping_add(1);
            if choice.rule != Rule::Step {
                now[1 + slot] = now[0];
            }
        }
        Some(slot as Slot)
    }

    /// Goes back to before the instance's first pick, in each node where it was the last to choose.
    pub fn rewind(&mut self, tree: &Tree, cells: &mut [u32], instance: u32) {
        self.made = 0;
        for node in (0..tree.nodes.len() as u32).filter(|&node| matches!(tree.node(node).op, Op::Choice(_))) {
            if let Some(memory) = Memory::of(tree, node, cells).filter(|memory| *memory.chooser == instance) {
                memory.now.copy_from_slice(memory.found);
            }
        }
    }
}

#[inline]
fn pick(tree: &Tree, node: u32, rule: Rule, draw: f64, memory: &[u32]) -> Option<usize> {
    let children = tree.children(node);
    let (done, count) = (memory.first().copied().unwrap_or(0), children.len() as u32);
    let picked_in_last = |recent: u32, slot: usize| {
        memory.get(1 + slot).is_some_and(|&stamp| stamp != 0 && done.wrapping_sub(stamp) < recent)
    };
    match rule {
        Rule::Random { avoid_last } => {
            let weight = |slot: usize| f64::from(tree.node(children[slot]).weight);
            let possible = (0..children.len()).filter(|&slot| weight(slot) > 0.0).count() as u32;
            let avoided = avoid_last.min(possible.checked_sub(1)?);
            weighted(draw, children.len(), |slot| if picked_in_last(avoided, slot) { 0.0 } else { weight(slot) })
        }
        Rule::Shuffle => {
            // A new round does not begin with the child that ended the last.
            let avoided = done.checked_rem(count)?.max(u32::from(count > 1));
            weighted(draw, children.len(), |slot| f64::from(!picked_in_last(avoided, slot)))
        }
        Rule::Step => done.checked_rem(count).map(|slot| slot as usize),
    }
}

/// The index on which `draw`, from 0 to 1, falls when each has a share of its weight.
#[inline]
fn weighted(draw: f64, count: usize, weight: impl Fn(usize) -> f64) -> Option<usize> {
    let mut left = draw * (0..count).map(&weight).sum::<f64>();
    let mut possible = (0..count).filter(|&index| weight(index) > 0.0);
    let last = possible.clone().next_back();
    let hit = possible.find(|&index| {
        left -= weight(index);
        left < 0.0
    });
    hit.or(last)
}
