//! Spends a game's ray casts on the emitters that need them most.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::{
    command::{Emitter, Instance, Placement},
    limits::MAX_LISTENERS,
};

use crate::{Engine, Error, render::space::Body};

/// An emitter this far away needs half as many rays as one at the listener.
const HALF_NEED_M: f32 = 5.0;
/// A metre of movement at either end of a ray ages it as much as this many frames do.
const FRAMES_PER_M: f32 = 60.0;
/// Rays start a little before a sound comes into range, so that it arrives already muffled.
const MARGIN: f32 = 1.1;

pub(super) const FIRST_LISTENERS: [(bool, Vec3); MAX_LISTENERS] = {
    let mut listeners = [(false, Vec3::ZERO); MAX_LISTENERS];
    listeners[0].0 = true;
    listeners
};

/// A line of sight for the game to test, in its own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ray {
    /// The emitter that it leads to.
    pub emitter: Emitter,
    /// The nearest listener's attenuation point.
    pub from: [f32; 3],
    /// The emitter's nearest point.
    pub to: [f32; 3],
}

/// What a [`Ray`] met. See [`Engine::set_occlusion`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blocked {
    /// From 0 to 1: a wall all the way across.
    pub occlusion: f32,
    /// From 0 to 1: a pillar that sound goes round.
    pub obstruction: f32,
}

/// The last post in one instance slot, if it has an emitter and a range.
#[derive(Clone, Copy, Default)]
pub(in crate::control) struct Audible {
    pub instance: Instance,
    pub emitter: Emitter,
    pub radius_m: f32,
}

pub(super) struct Survey {
    /// Whether each listens, and its attenuation point.
    pub listeners: [(bool, Vec3); MAX_LISTENERS],
    spots: Box<[Spot]>,
    /// By slot: the generation that last moved, its position and its forward. They lie apart so that a move is cheap.
    poses: Box<[(u32, Vec3, Vec3)]>,
    /// How many times rays have been cast.
    round: u64,
    wanted: Vec<Wanted>,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    generation: u32,
    body: Body,
    /// The round of its last ray, and that ray's ends.
    cast: Option<(u64, [Vec3; 2])>,
    /// The last round in which it was found to be audible.
    listed: u64,
}

#[derive(Clone, Copy)]
struct Wanted {
    need: f32,
    emitter: Emitter,
    ends: [Vec3; 2],
}

impl Survey {
    /// What it keeps for each emitter.
    pub const EMITTER_BYTES: usize = size_of::<Spot>() + size_of::<(u32, Vec3, Vec3)>() + size_of::<Wanted>();

    pub fn new(emitters: u32) -> Self {
        let (spots, poses) = (vec![Spot::default(); emitters as usize], vec![Default::default(); emitters as usize]);
        Self { listeners: FIRST_LISTENERS, spots: spots.into(), poses: poses.into(), round: 0, wanted: Vec::new() }
    }

    #[inline]
    pub fn note_pose(&mut self, emitter: Emitter, pose: &Placement) {
        if let Some(place) = self.poses.get_mut(emitter.slot as usize) {
            *place = (emitter.generation, pose.position.into(), pose.forward.into());
        }
    }

    /// An emitter's position and forward, if it has been moved.
    pub fn pose(&self, emitter: Emitter) -> Option<(Vec3, Vec3)> {
        let &(generation, position, forward) = self.poses.get(emitter.slot as usize)?;
        (generation == emitter.generation).then_some((position, forward))
    }

    /// A journal may name any.
    pub fn has_slot(&self, emitter: Emitter) -> bool {
        (emitter.slot as usize) < self.spots.len()
    }

    /// The body of an emitter that exists.
    pub fn body(&mut self, emitter: Emitter) -> &mut Body {
        let pose = self.pose(emitter);
        let spot = &mut self.spots[emitter.slot as usize];
        if spot.generation != emitter.generation {
            *spot = Spot { generation: emitter.generation, ..Spot::default() };
        }
        if let Some(pose) = pose {
            (spot.body.position, spot.body.forward) = pose;
        }
        &mut spot.body
    }

    fn consider(&mut self, Audible { emitter, radius_m, .. }: Audible) {
        let body = *self.body(emitter);
        let spot = &mut self.spots[emitter.slot as usize];
        let ray = |from: Vec3| [from, body.nearest(from).0];
        let length = |[from, to]: &[Vec3; 2]| (*to - *from).length();
        let rays = self.listeners.iter().filter(|(listens, _)| *listens).map(|&(_, point)| ray(point));
        let ends = rays.min_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or_else(|| ray(self.listeners[0].1));
        if spot.listed == self.round || body.relative_to.is_some() || length(&ends) > radius_m * MARGIN {
            return;
        }
        spot.listed = self.round;
        let age = spot.cast.map_or(1e20, |(round, before)| {
            let moved_m = (ends[0] - before[0]).length() + (ends[1] - before[1]).length();
            (self.round - round) as f32 + moved_m * FRAMES_PER_M
        });
        self.wanted.push(Wanted { need: age / (HALF_NEED_M + length(&ends)), emitter, ends });
    }
}

impl Engine {
    /// Has the game test up to `budget` lines of sight, and sets those emitters' occlusion from the answers.
    ///
    /// Call it once a frame, after moving and posting. Only emitters with a sound in range are tested. One that never has
    /// been goes first, so that its sound starts muffled; then the nearer, the further moved and the longer ago.
    pub fn cast_rays(&mut self, budget: usize, mut cast: impl FnMut(Ray) -> Blocked) -> Result<(), Error> {
        let (survey, hub) = (&mut self.surroundings.survey, &self.hub);
        survey.round += 1;
        survey.wanted.clear();
        let plays = |it: &&Audible| hub.check_emitter(it.emitter).is_ok() && hub.check_instance(it.instance).is_ok();
        hub.lock().audible.iter().filter(plays).for_each(|&audible| survey.consider(audible));
        let by_need = |a: &Wanted, b: &Wanted| b.need.total_cmp(&a.need).then(a.emitter.cmp(&b.emitter));
        if budget < survey.wanted.len() {
            survey.wanted.select_nth_unstable_by(budget, by_need);
            survey.wanted.truncate(budget);
        }
        survey.wanted.sort_unstable_by(by_need);

        // One bad answer does not cost the others their turn.
        let mut outcome = Ok(());
        for index in 0..self.surroundings.survey.wanted.len() {
            let survey = &mut self.surroundings.survey;
            let Wanted { emitter, ends, .. } = survey.wanted[index];
            survey.spots[emitter.slot as usize].cast = Some((survey.round, ends));
            let [from, to] = ends.map(|end| self.hub.options.coordinates.to_game(end.into()));
            let Blocked { occlusion, obstruction } = cast(Ray { emitter, from, to });
            outcome = outcome.and(self.set_occlusion(emitter, occlusion, obstruction));
        }
        outcome
    }
}
