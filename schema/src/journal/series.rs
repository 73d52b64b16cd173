//! Packs commands. Most of what a game sends is the same command as a frame ago with slightly different numbers.
//!
//! Each such *series* is spelt out once, in CBOR, with its numbers zeroed. After that a command is the series'
//! place, usually implied by what followed last time, and how far each number's bits lie from a straight line
//! through the last two. Nothing is rounded.

use std::collections::HashMap;

use super::varint;
use crate::command::{Command, ParameterValue, Placement, Scope, SpaceCommand};

/// A listener has the most: position, forward, velocity, up and the attenuation point.
const MAX_NUMBERS: usize = 15;
/// Bounds the memory of both sides. Commands beyond it are spelt out each time.
const MAX_SERIES: usize = 1 << 18;

// The low two bits of a command's first number. The rest say which of its numbers are off the line.
const LITERAL: u64 = 0;
const DEFINE: u64 = 1;
const NEXT: u64 = 2;
const INDEXED: u64 = 3;

/// What a series is about: the kind of command, a slot, and a parameter.
type Key = (u8, u32, u64);

/// Shows `visit` the numbers of a command that is likely to repeat, and returns its key.
///
/// Which numbers it shows, and their order, are part of the format.
#[inline]
fn numbers(command: &mut Command, mut visit: impl FnMut(&mut f32)) -> Option<Key> {
    fn pose(pose: &mut Placement, visit: &mut impl FnMut(&mut f32)) {
        pose.position.iter_mut().for_each(&mut *visit);
        pose.velocity.iter_mut().flatten().for_each(&mut *visit);
        pose.forward.iter_mut().for_each(visit);
    }
    match command {
        Command::Space(SpaceCommand::MoveEmitter { emitter, pose: placement }) => {
            pose(placement, &mut visit);
            Some((0, emitter.slot, 0))
        }
        Command::Space(SpaceCommand::MoveListener { listener, pose: placement, up, attenuation_point }) => {
            pose(placement, &mut visit);
            up.iter_mut().chain(attenuation_point.iter_mut().flatten()).for_each(visit);
            Some((1, (*listener).into(), 0))
        }
        Command::Space(SpaceCommand::Occlude { emitter, occlusion, obstruction }) => {
            [occlusion, obstruction].into_iter().for_each(visit);
            Some((2, emitter.slot, 0))
        }
        Command::SetVolume { instance, volume_db } => {
            visit(volume_db);
            Some((3, instance.slot, 0))
        }
        Command::SetPitch { instance, pitch_st } => {
            visit(pitch_st);
            Some((4, instance.slot, 0))
        }
        Command::Set { parameter, scope, value } => {
            if let ParameterValue::Number(number) = value {
                visit(number);
            }
            Some(match scope {
                Scope::Global => (5, 0, parameter.0),
                Scope::NextPost => (6, 0, parameter.0),
                Scope::Emitter(emitter) => (7, emitter.slot, parameter.0),
                Scope::Instance(instance) => (8, instance.slot, parameter.0),
            })
        }
        Command::Space(SpaceCommand::SetDoor { door, open }) => {
            visit(open);
            Some((9, 0, door.0))
        }
        _ => None,
    }
}

#[derive(Clone)]
struct Series {
    /// The command with its numbers zeroed.
    shape: Command,
    /// The series that came after this one last time.
    next: usize,
    /// For each number, its last bits and their last change.
    lines: [(u32, u32); MAX_NUMBERS],
}

impl Series {
    /// Records that a number lay `miss` from its line, and returns its bits.
    #[inline]
    fn advance(&mut self, number: usize, miss: u32) -> u32 {
        let (bits, slope) = &mut self.lines[number];
        *slope = slope.wrapping_add(miss);
        *bits = bits.wrapping_add(*slope);
        *bits
    }

    /// A first value is a jump from zero, not a slope.
    fn settle(&mut self) {
        self.lines.iter_mut().for_each(|(_, slope)| *slope = 0);
    }
}

/// The state that the writer and the reader keep in step.
#[derive(Clone, Default)]
pub struct Dictionary {
    series: Vec<Series>,
    last: usize,
    /// Only the writer fills this.
    places: HashMap<Key, usize>,
}

impl Dictionary {
    fn expected(&self) -> usize {
        self.series.get(self.last).map_or(0, |last| last.next)
    }

    fn visit(&mut self, index: usize) -> &mut Series {
        self.series[self.last].next = index;
        self.last = index;
        &mut self.series[index]
    }

    fn define(&mut self, index: usize, shape: Command) {
        let series = Series { shape, next: 0, lines: [(0, 0); MAX_NUMBERS] };
        match self.series.get_mut(index) {
            Some(old) => *old = series,
            None => self.series.push(series),
        }
    }

    pub fn encode(&mut self, command: &Command, out: &mut Vec<u8>) {
        let (mut shape, mut words, mut count) = (*command, [0; MAX_NUMBERS], 0);
        let key = numbers(&mut shape, |number| {
            words[count] = std::mem::take(number).to_bits();
            count += 1;
        });
        let Some((how, index)) = key.and_then(|key| self.find(key, &shape)) else {
            varint::put(out, LITERAL);
            return spell(command, out);
        };
        let (series, mut mask) = (self.visit(index), 0);
        for (number, word) in words[..count].iter_mut().enumerate() {
            let (bits, slope) = series.lines[number];
            *word = word.wrapping_sub(bits.wrapping_add(slope));
            series.advance(number, *word);
            mask |= u64::from(*word != 0) << number;
        }
        varint::put(out, mask << 2 | how);
        if how != NEXT {
            varint::put(out, index as u64);
        }
        if how == DEFINE {
            series.settle();
            spell(&shape, out);
        }
        for &miss in words[..count].iter().filter(|miss| **miss != 0) {
            varint::put(out, (miss << 1 ^ (miss.cast_signed() >> 31).cast_unsigned()).into());
        }
    }

    /// How to name the series of `shape`, and its place.
    fn find(&mut self, key: Key, shape: &Command) -> Option<(u64, usize)> {
        let expected = self.expected();
        if self.series.get(expected).is_some_and(|series| series.shape == *shape) {
            return Some((NEXT, expected));
        }
        let index = self.places.get(&key).copied().unwrap_or(self.series.len());
        if self.series.get(index).is_some_and(|series| series.shape == *shape) {
            return Some((INDEXED, index));
        }
        (index < MAX_SERIES).then(|| {
            self.places.insert(key, index);
            self.define(index, *shape);
            (DEFINE, index)
        })
    }

    pub fn decode(&mut self, bytes: &mut &[u8]) -> Option<Command> {
        let head = varint::take(bytes)?;
        let (how, mask) = (head & 3, head >> 2);
        let index = match how {
            LITERAL => return ciborium::from_reader(bytes).ok(),
            NEXT => self.expected(),
            _ => usize::try_from(varint::take(bytes)?).ok().filter(|index| *index < MAX_SERIES)?,
        };
        if how == DEFINE {
            self.define(index, ciborium::from_reader(&mut *bytes).ok()?);
        }
        let mut command = self.series.get(index)?.shape;
        let (series, mut count, mut is_whole) = (self.visit(index), 0, true);
        numbers(&mut command, |number| {
            let folded = if mask >> count & 1 == 1 { varint::take(bytes) } else { Some(0) };
            is_whole &= folded.is_some();
            let folded = folded.unwrap_or_default() as u32;
            *number = f32::from_bits(series.advance(count, folded >> 1 ^ (folded & 1).wrapping_neg()));
            count += 1;
        });
        if how == DEFINE {
            series.settle();
        }
        is_whole.then_some(command)
    }
}

fn spell(command: &Command, out: &mut Vec<u8>) {
    ciborium::into_writer(command, out).expect("a command is plain data, and a Vec takes any write");
}
