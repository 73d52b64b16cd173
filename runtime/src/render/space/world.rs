//! Listeners and emitters, as the game last gave them.

use std::cell::OnceCell;

use audiograph_dsp::prefetch;
use audiograph_dsp::spatial::{
    Basis, Vec3,
    ambisonics::{self, CHANNELS, Field},
};
use audiograph_schema::{
    Area, ZoneId,
    command::{Command, Emitter, Placement, SpaceCommand},
    limits::MAX_LISTENERS,
};

use super::{
    MapBuffers,
    acoustics::Acoustics,
    body::Body,
    listener::{Heading, Listener},
    motion::Motion,
    pace::Pace,
    zones::{AddedAreas, Zones},
};
use crate::linked::{Map, Mix};

mod saving;

/// Everything that has a pose. Nothing here is smoothed but the heading: trackers smooth what they hear.
#[derive(Clone)]
pub(crate) struct World {
    pub(in crate::render) pace: Pace,
    now: u64,
    /// Counts changes, so that a tracker can tell that nothing it hears has moved.
    pub(super) revision: u64,
    /// The last change that every sound must hear.
    pub(super) changed: u64,
    /// The last change to zones or their areas.
    pub(super) zones_changed: u64,
    pub(super) areas: AddedAreas,
    pub(super) acoustics: Acoustics,
    listeners: [Listener; MAX_LISTENERS],
    /// The listener, unless there are several.
    only: Option<u8>,
    pub(super) emitters: Box<[Slot]>,
    /// By slot.
    motions: Box<[Motion]>,
    /// Whether anything loaded so far reads an emitter's velocity. Estimating them is most of what a move costs.
    pub estimates_velocities: bool,
    heading: Heading,
    /// Worked out when a bed first asks for it.
    turn: OnceCell<[Field; CHANNELS]>,
}

/// One emitter. It keeps its body after it is removed, for the sounds that are finishing on it.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub changed: u64,
    pub generation: u32,
    pub exists: bool,
    /// Whether its [`Motion`] is up to date. If not, it counts as still.
    has_motion: bool,
    pub body: Body,
}

impl World {
    /// Allocates room for `emitters`.
    pub fn new(sample_rate: u32, emitters: usize) -> Self {
        let vacant = Slot { changed: 0, generation: 0, exists: false, has_motion: false, body: Body::default() };
        let mut listeners = [Listener::AT_ORIGIN; MAX_LISTENERS];
        listeners[0].active = true;
        Self {
            pace: Pace::new(sample_rate),
            now: 0,
            revision: 0,
            changed: 0,
            zones_changed: 0,
            areas: AddedAreas::new(),
            acoustics: Acoustics::new(),
            listeners,
            only: Some(0),
            emitters: vec![vacant; emitters].into(),
            motions: vec![Motion::UNPLACED; emitters].into(),
            estimates_velocities: false,
            heading: Heading::new(&Basis::IDENTITY),
            turn: OnceCell::new(),
        }
    }

    /// Call once for each block, after its commands.
    pub fn begin_block(&mut self) {
        if self.now == 0 {
            self.heading = Heading::new(&self.first_listener().basis);
        }
        self.now += 1;
        if self.heading.advance(&self.pace) {
            self.turn.take();
        }
    }

    /// Brings the map, its doors and the listeners' floods up to date. It comes before anything is heard.
    #[inline]
    pub fn follow_map(&mut self, mix: &Mix) {
        let (listeners, only) = (&self.listeners, self.only);
        let point = |index: usize| {
            (listeners[index].active || only == Some(index as u8)).then_some(listeners[index].attenuation_point)
        };
        if self.acoustics.follow(mix, point, self.now) {
            self.revision += 1;
            self.changed = self.revision;
        }
    }

    /// Takes up a new mix, with `floods` for its largest map if that has changed.
    pub fn adopt(&mut self, mix: &Mix, room: Option<&mut MapBuffers>) {
        self.acoustics.adopt(mix, room);
    }

    #[inline]
    pub fn map(&self) -> Option<&Map> {
        self.acoustics.map.as_deref()
    }

    /// Makes everything be heard and looked up afresh, as it must when assets have been swapped.
    pub fn invalidate(&mut self) {
        self.revision += 1;
        self.changed = self.revision;
        self.zones_changed = self.revision;
    }

    pub fn add_emitter(&mut self, emitter: Emitter) {
        self.revision += 1;
        if let Some(slot) = self.emitters.get_mut(emitter.slot as usize) {
            let (changed, generation) = (self.revision, emitter.generation);
            *slot = Slot { changed, generation, exists: true, has_motion: false, body: Body::default() };
        }
    }

    pub fn remove_emitter(&mut self, emitter: Emitter) {
        self.change(emitter, |slot| (slot.exists, slot.has_motion) = (false, false));
    }

    /// Applies the emitters' moves that `commands` begin with, in a loop tight enough for thousands. Returns the rest.
    #[inline(never)]
    pub fn take_moves<'a>(&mut self, mut commands: &'a [Command]) -> &'a [Command] {
        while let [Command::Space(SpaceCommand::MoveEmitter { emitter, pose }), later @ ..] = commands
            && pose.is_sound()
        {
            self.move_emitter(*emitter, pose);
            commands = later;
        }
        commands
    }

    /// Applies a command, unless it is faulty or its emitter is stale.
    pub fn apply(&mut self, command: &SpaceCommand) {
        if command.fault().is_some() {
            return;
        }
        match *command {
            SpaceCommand::MoveEmitter { emitter, ref pose } => self.move_emitter(emitter, pose),
            SpaceCommand::ShapeEmitter { emitter, shape } => self.change(emitter, |slot| slot.body.shape = shape),
            SpaceCommand::AttachEmitter { emitter, listener } => self.change(emitter, |slot| {
                slot.has_motion &= std::mem::replace(&mut slot.body.relative_to, listener) == listener;
            }),
            SpaceCommand::Occlude { emitter, occlusion, obstruction } => self.change(emitter, |slot| {
                slot.body.blocked = [occlusion, obstruction].map(|amount| amount.clamp(0.0, 1.0));
            }),
            SpaceCommand::MoveListener { listener, pose, up, attenuation_point } => {
                self.move_listener(listener, &pose, up.into(), attenuation_point.unwrap_or(pose.position).into());
            }
            SpaceCommand::RemoveListener(index) => {
                let listener = &mut self.listeners[usize::from(index)];
                listener.active = false;
                listener.motion = Motion::UNPLACED;
                self.listeners_changed();
            }
            SpaceCommand::SetArea { slot, zone, area } => self.set_area(slot, Some((zone, area))),
            SpaceCommand::RemoveArea(slot) => self.set_area(slot, None),
            SpaceCommand::SetMap(map) => self.acoustics.choose(map),
            SpaceCommand::SetDoor { door, open } => self.acoustics.set_door(door, open),
            SpaceCommand::SetSpeakers(_) => {}
        }
    }

    #[inline(always)]
    fn move_emitter(&mut self, emitter: Emitter, pose: &Placement) {
        let mut had_motion = None;
        let has_motion = self.estimates_velocities || pose.velocity.is_some();
        self.change(emitter, |slot| {
            slot.body.position = pose.position.into();
            slot.body.forward = pose.forward.into();
            had_motion = Some(std::mem::replace(&mut slot.has_motion, has_motion));
        });
        if has_motion && let Some(had_motion) = had_motion {
            let motion = &mut self.motions[emitter.slot as usize];
            if !had_motion {
                *motion = Motion::UNPLACED;
            }
            let velocity = pose.velocity.map(Vec3::from);
            motion.observe(pose.position.into(), velocity, pose.teleport, self.now, self.pace.block_s);
        }
    }

    #[inline(always)]
    fn change(&mut self, emitter: Emitter, change: impl FnOnce(&mut Slot)) {
        let slot = self.emitters.get_mut(emitter.slot as usize);
        if let Some(slot) = slot.filter(|slot| slot.exists && slot.generation == emitter.generation) {
            self.revision += 1;
            slot.changed = self.revision;
            change(slot);
        }
    }

    fn set_area(&mut self, slot: u16, area: Option<(ZoneId, Area)>) {
        self.areas.set(slot, area);
        self.revision += 1;
        self.zones_changed = self.revision;
    }

    fn move_listener(&mut self, index: u8, pose: &Placement, up: Vec3, attenuation_point: Vec3) {
        let listener = &mut self.listeners[usize::from(index)];
        let before = *listener;
        listener.active = true;
        listener.position = pose.position.into();
        listener.attenuation_point = attenuation_point;
        listener.basis = Basis::looking(pose.forward.into(), up);
        let velocity = pose.velocity.map(Vec3::from);
        listener.motion.observe(attenuation_point, velocity, pose.teleport, self.now, self.pace.block_s);
        // Games set the listener on every frame, and one that stands still should cost nothing.
        if !listener.hears_as(&before, self.now) {
            self.listeners_changed();
        }
    }

    fn listeners_changed(&mut self) {
        let mut active = (0..MAX_LISTENERS as u8).filter(|&index| self.listeners[usize::from(index)].active);
        let (first, second) = (active.next(), active.next());
        self.only = second.is_none().then_some(first.unwrap_or(0));
        let basis = self.first_listener().basis;
        self.heading.aim(&basis, &self.pace);
        self.revision += 1;
        self.changed = self.revision;
    }

    #[inline]
    pub(super) fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    pub(super) fn listener(&self, index: u8) -> &Listener {
        &self.listeners[usize::from(index) % MAX_LISTENERS]
    }

    #[inline]
    pub(super) fn only_listener(&self) -> Option<u8> {
        self.only
    }

    /// The listeners that listen: at least one.
    pub(super) fn listeners(&self) -> impl Iterator<Item = &Listener> {
        self.numbered_listeners().map(|(_, listener)| listener)
    }

    pub(super) fn numbered_listeners(&self) -> impl Iterator<Item = (u8, &Listener)> {
        (0..).zip(&self.listeners).filter(|(index, listener)| listener.active || self.only == Some(*index))
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: usize) {
        self.emitters.get(slot).into_iter().for_each(|slot| prefetch(slot, 2));
        self.motions.get(slot).filter(|_| self.estimates_velocities).inspect(|motion| prefetch(*motion, 1));
    }

    /// An emitter's slot, even after its removal, until another takes it.
    #[inline]
    pub(super) fn slot(&self, emitter: Emitter) -> Option<&Slot> {
        self.emitters.get(emitter.slot as usize).filter(|slot| slot.generation == emitter.generation)
    }

    /// The velocity of the emitter in a slot, and the block at which that changes by itself.
    #[inline]
    pub(super) fn velocity_of(&self, slot: u32) -> (Vec3, u64) {
        let has_motion = self.emitters[slot as usize].has_motion;
        if has_motion { self.motions[slot as usize].velocity(self.now) } else { (Vec3::ZERO, u64::MAX) }
    }

    /// Grows when the listeners move, and when zones or their areas change.
    pub fn zone_revisions(&self) -> [u64; 2] {
        [self.changed, self.zones_changed]
    }

    /// For each listener, each zone that it is in and how far.
    pub fn visited(&self, zones: &Zones) -> impl Iterator<Item = (u32, f32)> {
        self.listeners().flat_map(|listener| zones.at(listener.attenuation_point, &self.areas).zones())
    }

    pub fn listener_position(&self) -> [f32; 3] {
        self.first_listener().attenuation_point.into()
    }

    /// Where an emitter that exists is.
    pub fn position_of(&self, emitter: Emitter) -> [f32; 3] {
        self.emitters.get(emitter.slot as usize).map_or([0.0; 3], |slot| self.place_of(&slot.body).into())
    }

    /// Where a body is in the world, even if it is attached to a listener.
    #[inline]
    pub(super) fn place_of(&self, body: &Body) -> Vec3 {
        let in_world = |listener: &Listener| listener.position + listener.basis.to_world(body.position);
        body.relative_to.map_or(body.position, |index| in_world(self.listener(index)))
    }

    /// Which way the first listener faces.
    pub fn basis(&self) -> &Basis {
        &self.first_listener().basis
    }

    fn first_listener(&self) -> &Listener {
        self.listeners().next().unwrap_or(&self.listeners[0])
    }

    /// What the first listener hears of one channel of a sound field that is fixed in the world.
    pub(super) fn turned(&self, channel: usize) -> &Field {
        &self.turn.get_or_init(|| ambisonics::rotation(&self.heading.basis(), 3))[channel % CHANNELS]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.emitters) + size_of_val(&*self.motions)
    }
}
