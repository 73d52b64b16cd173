//! Signs of the usual mistakes in an integration.

use std::{
    collections::{HashMap, VecDeque},
    fmt,
};

use audiograph_schema::{
    EventId, Kind, Name,
    command::{Command, Instance, Place, SpaceCommand},
};

use super::{Engine, batch::Batch, hub::Hub, space::Surroundings};

/// Calls that have waited this long for a commit have been forgotten.
const UNCOMMITTED_S: u64 = 1;
/// This many of one loop with no emitter and no limit have most likely lost their handles.
const PILE_OF_LOOPS: usize = 4;
/// How many positions it takes to judge their units.
const ENOUGH_POSITIONS: u32 = 8;
const KEPT_POSITIONS: usize = 32;

/// A likely mistake in how the game uses the engine. It prints as a sentence that says what to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Hint {
    /// Sounds have positions, but the listener has never been moved from the origin.
    ListenerNeverSet,
    /// Nearly every sound was posted far beyond its reach, or within centimetres of the listener.
    WrongUnits {
        /// The usual distance of a post.
        typical_m: f32,
    },
    /// Calls have waited over a second for a commit.
    NeverCommitted,
    /// Instances of a loop are piling up with no emitter, no limit, and no call on their handles.
    AbandonedLoop {
        /// The event.
        event: Name,
        /// How many there are.
        instances: usize,
    },
}

/// What the game's calls have been like.
#[derive(Default)]
pub(super) struct CallStats {
    /// Whether the last commit found the renderer too far behind.
    pub is_behind: bool,
    /// The audio clock at the first call of the batch.
    batch_began: u64,
    listener: Option<[f32; 3]>,
    /// By slot: posts with no emitter that the game has not touched since.
    untouched: Vec<Option<(Instance, EventId)>>,
    /// The latest posts with a position, and how far from the listener each was.
    placed: [(EventId, f32); KEPT_POSITIONS],
    placed_count: u32,
    /// The last such posts of the batch.
    unmeasured: VecDeque<(EventId, Place)>,
}

impl CallStats {
    pub fn new(slots: usize) -> Self {
        Self { untouched: vec![None; slots], unmeasured: VecDeque::with_capacity(KEPT_POSITIONS), ..Self::default() }
    }

    #[inline]
    pub fn note_call(&mut self, batch: &Batch, hub: &Hub) {
        if batch.commands.is_empty() {
            self.batch_began = hub.clock();
        }
    }

    /// Notes a command as it joins the batch.
    #[inline(always)]
    pub fn note(&mut self, command: &Command) {
        match *command {
            Command::Space(SpaceCommand::MoveListener { ref pose, .. }) => self.listener = Some(pose.position),
            Command::Post(ref post) => {
                let is_loose = !matches!(post.place, Place::On(_));
                self.untouched[post.instance.slot as usize] = is_loose.then_some((post.instance, post.event));
                if post.place != Place::Flat {
                    if self.unmeasured.len() == KEPT_POSITIONS {
                        self.unmeasured.pop_front();
                    }
                    self.unmeasured.push_back((post.event, post.place));
                }
            }
            Command::SetVolume { instance, .. } | Command::SetPitch { instance, .. } => {
                self.untouched[instance.slot as usize] = None;
            }
            _ => {}
        }
    }

    /// Takes the distances of the batch's posts, as the renderer does once it has applied all of it.
    pub fn note_commit(&mut self, surroundings: &Surroundings) {
        for (event, place) in self.unmeasured.drain(..) {
            let Some(position) = surroundings.position_of(place) else { continue };
            let from = self.listener.unwrap_or_default();
            let distance_m = position.iter().zip(from).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt();
            self.placed[self.placed_count as usize % self.placed.len()] = (event, distance_m);
            self.placed_count = self.placed_count.wrapping_add(1);
        }
    }
}

impl Engine {
    /// Likely mistakes in the game's calls so far. Meant for a debug overlay, or a log line now and then.
    pub fn hints(&self) -> Vec<Hint> {
        let (call_stats, locked) = (&self.call_stats, self.hub.pumped());
        let directory = &locked.directory;
        let mut hints = Vec::new();
        let waited = self.clock().saturating_sub(call_stats.batch_began);
        if !self.batch.commands.is_empty()
            && !call_stats.is_behind
            && waited > UNCOMMITTED_S * u64::from(self.sample_rate())
        {
            hints.push(Hint::NeverCommitted);
        }

        let radius_m = |event| Some(directory.mix.radii_m[directory.events.get(event)?.1.attenuation? as usize]);
        let recent = call_stats.placed.iter().take(call_stats.placed_count as usize);
        // A sound on the player is at no distance in any units.
        let mut placed: Vec<_> = recent.filter_map(|(event, m)| Some((*m, radius_m(event)?))).collect();
        if !placed.is_empty() && call_stats.listener.is_none() {
            hints.push(Hint::ListenerNeverSet);
        }
        placed.retain(|(distance_m, _)| *distance_m > 0.0);
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let nearly_all =
            |odd: fn(f32, f32) -> bool| placed.iter().filter(|it| odd(it.0, it.1)).count() * 10 >= placed.len() * 9;
        if placed.len() >= ENOUGH_POSITIONS as usize
            && (nearly_all(|distance_m, radius_m| distance_m > 2.0 * radius_m)
                || nearly_all(|distance_m, _| distance_m < 0.1))
        {
            hints.push(Hint::WrongUnits { typical_m: placed[placed.len() / 2].0 });
        }

        let mut piles = HashMap::new();
        for (_, event) in call_stats.untouched.iter().flatten().filter(|(instance, _)| self.is_playing(*instance)) {
            let unbounded = |program: &crate::linked::Program| {
                program.tree.node(0).endless
                    && program.limit.is_none()
                    && program.group.is_none()
                    && program.crowd.is_none()
            };
            if let Some((index, program)) = directory.events.get(event).filter(|(_, program)| unbounded(program)) {
                // A loop with a position may well be one of many torches.
                if program.attenuation.is_none() {
                    *piles.entry(*index).or_insert(0) += 1;
                }
            }
        }
        let mut piles: Vec<_> = piles.into_iter().filter(|(_, instances)| *instances >= PILE_OF_LOOPS).collect();
        piles.sort_unstable();
        let name = |index| directory.names.name(Kind::Event, index);
        hints.extend(piles.into_iter().map(|(index, instances)| Hint::AbandonedLoop { event: name(index), instances }));
        hints
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ListenerNeverSet => {
                write!(f, "sounds have positions, but the listener was never moved; move it each frame")
            }
            Self::WrongUnits { typical_m } => {
                write!(f, "sounds are posted about {typical_m:.2} m away; if that is wrong, state the game's units")
            }
            Self::NeverCommitted => write!(f, "calls have waited over a second; call `commit` once a frame"),
            Self::AbandonedLoop { event, instances } => write!(
                f,
                "{instances} instances of the loop {event:?} are playing with nothing to end them; keep each handle and stop \
                 it, post on an emitter, or give the event a limit"
            ),
        }
    }
}
