//! Listeners, emitters, zones and speakers.

use std::{ffi::c_void, mem::MaybeUninit};

use audiograph_runtime::{Blocked, DoorId, MapId, Pose, Region, Shape, ZoneId};

use crate::{
    call::{answer, bad, given},
    engine::{AgEngine, speakers as layout, with_engine},
    names::AgId,
    playback::AgInstance,
    result::{AgResult, Outcome},
};

/// Something in the world that sounds are posted on. Harmless when stale. No emitter has the id 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgEmitter {
    pub id: u64,
}

/// A region that the game has added to a zone. Harmless when stale. No area has the id 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgArea {
    pub id: u64,
}

/// A position, direction or velocity, in the game's units and axes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgVector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl AgVector {
    pub(crate) fn array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    fn unless_zero(self) -> Option<[f32; 3]> {
        Some(self.array()).filter(|vector| *vector != [0.0; 3])
    }
}

/// Where a listener or an emitter is.
#[repr(C)]
pub struct AgPose<'a> {
    pub position: AgVector,
    /// Of any length. With zero, an emitter radiates evenly and a listener faces forward.
    pub forward: AgVector,
    /// The top of a listener's head. With zero, it is upright.
    pub up: AgVector,
    /// For Doppler. If null, it is estimated from the positions.
    pub velocity: Option<&'a AgVector>,
    /// Where a listener measures distances from. If null, its position.
    pub attenuation_point: Option<&'a AgVector>,
    /// This is a jump or a cut, so no velocity is estimated from it.
    pub teleport: bool,
}

impl AgPose<'_> {
    #[inline(always)]
    fn read(&self) -> Pose {
        let mut pose = Pose::at(self.position.array()).facing(self.forward.array());
        pose = self.up.unless_zero().map_or(pose, |up| pose.up(up));
        pose = self.velocity.map_or(pose, |velocity| pose.velocity(velocity.array()));
        pose = self.attenuation_point.map_or(pose, |point| pose.attenuation_point(point.array()));
        if self.teleport { pose.teleport() } else { pose }
    }
}

/// A box, or a sphere if `radius` is not 0.
#[repr(C)]
pub struct AgRegion {
    pub centre: AgVector,
    /// A box's whole length along each axis.
    pub size: AgVector,
    /// Turns a box about the vertical.
    pub forward: AgVector,
    pub radius: f32,
}

impl AgRegion {
    fn read(&self) -> Region {
        match self.radius {
            0.0 => Region::cuboid(self.centre.array(), self.size.array()).facing(self.forward.array()),
            radius => Region::sphere(self.centre.array(), radius),
        }
    }
}

/// What stands between an emitter and the listener.
#[repr(C)]
pub struct AgBlocked {
    /// From 0 to 1: a wall all the way across.
    pub occlusion: f32,
    /// From 0 to 1: a pillar that sound goes round.
    pub obstruction: f32,
}

/// Tests the line from the listener to an emitter. It must not call an engine.
pub type AgRayCast =
    Option<extern "C" fn(user: *mut c_void, emitter: AgEmitter, from: AgVector, to: AgVector) -> AgBlocked>;

fn numbered(listener: u32) -> Outcome<u8> {
    listener.try_into().map_err(|_| bad("listener"))
}

/// Makes an emitter, at the origin.
#[unsafe(no_mangle)]
pub extern "C" fn ag_add_emitter(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<AgEmitter>>) -> AgResult {
    with_engine(engine, |engine, _| answer(out, || Ok(engine.add_emitter()?.into())))
}

/// Removes an emitter. Its loops stop, and its one-shots finish where it was.
#[unsafe(no_mangle)]
pub extern "C" fn ag_remove_emitter(engine: Option<&AgEngine>, emitter: AgEmitter) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.remove_emitter(emitter.into())?))
}

/// Moves an emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ag_move_emitter(
    engine: Option<&AgEngine>,
    emitter: AgEmitter,
    pose: Option<&AgPose<'_>>,
) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.move_emitter(emitter.into(), given(pose, "pose")?.read())?))
}

/// Makes an emitter a line, whose ends are offsets from its position. It is heard from its nearest point.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_line(engine: Option<&AgEngine>, emitter: AgEmitter, from: AgVector, to: AgVector) -> AgResult {
    with_engine(engine, |engine, _| {
        Ok(engine.set_shape(emitter.into(), Shape::Line { from: from.array(), to: to.array() })?)
    })
}

/// Makes an emitter a box around its position, or with a size of zero a point again.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_box(engine: Option<&AgEngine>, emitter: AgEmitter, size: AgVector) -> AgResult {
    let shape = size.unless_zero().map_or(Shape::Point, |size| Shape::Box { size });
    with_engine(engine, |engine, _| Ok(engine.set_shape(emitter.into(), shape)?))
}

/// Makes an emitter's pose relative to the listener of this number, or with -1 to the world again.
#[unsafe(no_mangle)]
pub extern "C" fn ag_attach_emitter(engine: Option<&AgEngine>, emitter: AgEmitter, listener: i32) -> AgResult {
    with_engine(engine, |engine, _| {
        Ok(engine.attach_emitter(emitter.into(), u32::try_from(listener).ok().map(numbered).transpose()?)?)
    })
}

/// Says what stands between an emitter and the listener.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_occlusion(engine: Option<&AgEngine>, emitter: AgEmitter, blocked: AgBlocked) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.set_occlusion(emitter.into(), blocked.occlusion, blocked.obstruction)?))
}

/// Has the game test up to `budget` of the emitters that need it most, and sets their occlusion. `user` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_cast_rays(
    engine: Option<&AgEngine>,
    budget: usize,
    cast: AgRayCast,
    user: *mut c_void,
) -> AgResult {
    with_engine(engine, |engine, _| {
        let (cast, vector) = (given(cast, "cast")?, |[x, y, z]: [f32; 3]| AgVector { x, y, z });
        Ok(engine.cast_rays(budget, |ray| {
            let AgBlocked { occlusion, obstruction } = cast(user, ray.emitter.into(), vector(ray.from), vector(ray.to));
            Blocked { occlusion, obstruction }
        })?)
    })
}

/// Moves listener 0 to 3, and makes it listen. A game with one listener moves 0.
#[unsafe(no_mangle)]
pub extern "C" fn ag_move_listener(engine: Option<&AgEngine>, listener: u32, pose: Option<&AgPose<'_>>) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.move_nth_listener(numbered(listener)?, given(pose, "pose")?.read())?))
}

/// Stops a listener listening.
#[unsafe(no_mangle)]
pub extern "C" fn ag_remove_listener(engine: Option<&AgEngine>, listener: u32) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.remove_listener(numbered(listener)?)?))
}

/// Makes a zone cover a region too.
#[unsafe(no_mangle)]
pub extern "C" fn ag_add_area(
    engine: Option<&AgEngine>,
    zone: AgId,
    region: Option<&AgRegion>,
    out: Option<&mut MaybeUninit<AgArea>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        answer(out, || Ok(engine.add_area(names.key(ZoneId, zone), given(region, "region")?.read())?.into()))
    })
}

/// Moves or resizes an area.
#[unsafe(no_mangle)]
pub extern "C" fn ag_move_area(engine: Option<&AgEngine>, area: AgArea, region: Option<&AgRegion>) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.move_area(area.into(), given(region, "region")?.read())?))
}

/// Takes an area out of its zone.
#[unsafe(no_mangle)]
pub extern "C" fn ag_remove_area(engine: Option<&AgEngine>, area: AgArea) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.remove_area(area.into())?))
}

/// Makes a loaded map the world's geometry, with all of its doors open. With 0, sound goes straight again.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_map(engine: Option<&AgEngine>, map: AgId) -> AgResult {
    with_engine(engine, |engine, names| {
        Ok(if map == 0 { engine.clear_map() } else { engine.set_map(names.key(MapId, map)) }?)
    })
}

/// Says how far a door of that map is open, from 0 to 1. `door` is the id of its name in the mesh.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_door(engine: Option<&AgEngine>, door: AgId, open: f32) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.set_door(names.key(DoorId, door), open)?))
}

/// Mixes for another `AgSpeakers` from now on. The renderer's channels stay as they are.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_speakers(engine: Option<&AgEngine>, speakers: u32) -> AgResult {
    with_engine(engine, |engine, _| {
        engine.set_speakers(layout(speakers)?.unwrap_or_else(|| engine.remote().project().speakers));
        Ok(())
    })
}

/// Moves an instance that was posted at a position.
#[unsafe(no_mangle)]
pub extern "C" fn ag_move_instance(engine: Option<&AgEngine>, instance: AgInstance, position: AgVector) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.move_instance(instance.into(), position.array())?))
}
