//! Emitters and listeners that follow their entities.

use audiograph_runtime::{Error, Pose, Shape};
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;

use crate::Audio;

/// Makes an entity a source of sound, facing along its transform's forward. Velocity is estimated from its moves.
///
/// When the entity is despawned or loses this, its loops stop and its one-shots finish where it was.
#[derive(Clone, Debug, Default, Component)]
#[require(Transform)]
pub struct SoundEmitter {
    /// A point, a line or a box.
    pub shape: Shape,
    waiting: Vec<String>,
    teleported: bool,
}

impl SoundEmitter {
    /// An emitter that starts `event` as soon as the banks that are on their way have loaded.
    pub fn playing(event: impl Into<String>) -> Self {
        Self { waiting: vec![event.into()], ..Self::default() }
    }

    /// Says that this frame's move is a jump, so that it bends no pitch.
    pub fn teleport(&mut self) {
        self.teleported = true;
    }
}

/// Makes an entity, usually a camera, hear.
#[derive(Clone, Copy, Debug, Default, Component)]
#[require(Transform)]
#[non_exhaustive]
pub struct SoundListener {
    /// Its number, from 0 to 3, for split screen. Giving the number to another entity is a cut to that one.
    pub index: u8,
    /// The entity from which distances are measured, such as the player's character under a third-person camera.
    pub attenuation_from: Option<Entity>,
}

impl SoundListener {
    /// Sets its number.
    #[must_use]
    pub fn index(self, index: u8) -> Self {
        Self { index, ..self }
    }

    /// Sets the entity from which distances are measured.
    #[must_use]
    pub fn attenuation_from(self, entity: Entity) -> Self {
        Self { attenuation_from: Some(entity), ..self }
    }
}

fn pose_of(transform: &GlobalTransform, teleported: bool) -> Pose {
    let axes = transform.affine().matrix3;
    let pose =
        Pose::at(transform.translation().to_array()).facing((-axes.z_axis).to_array()).up(axes.y_axis.to_array());
    if teleported { pose.teleport() } else { pose }
}

fn report<T>(entity: Entity, outcome: Result<T, Error>) {
    if let Err(error) = outcome {
        log::warn!("the sound of {entity}: {error}");
    }
}

pub(crate) fn follow_listeners(
    mut audio: ResMut<Audio>,
    listeners: Query<(Entity, &SoundListener, &GlobalTransform)>,
    transforms: Query<&GlobalTransform>,
    mut before: Local<Vec<(u8, Entity)>>,
) {
    for (entity, listener, transform) in &listeners {
        let pose = pose_of(transform, !before.contains(&(listener.index, entity)));
        let point = listener.attenuation_from.and_then(|from| transforms.get(from).ok());
        let pose = point.map_or(pose, |point| pose.attenuation_point(point.translation().to_array()));
        report(entity, audio.move_nth_listener(listener.index, pose));
    }
    let is_taken = |index: u8| listeners.iter().any(|(_, listener, _)| listener.index == index);
    for &(index, entity) in before.iter().filter(|(index, _)| !is_taken(*index)) {
        report(entity, audio.remove_listener(index));
    }
    // Listener 0 listens from the start, even if no entity has that number.
    if before.is_empty() && !listeners.is_empty() && !is_taken(0) {
        report(Entity::PLACEHOLDER, audio.remove_listener(0));
    }
    before.clear();
    before.extend(listeners.iter().map(|(entity, listener, _)| (listener.index, entity)));
}

pub(crate) fn follow_emitters(
    mut audio: ResMut<Audio>,
    mut emitters: Query<(Entity, &mut SoundEmitter, Ref<GlobalTransform>)>,
) {
    let Audio { engine, emitters: handles, .. } = &mut *audio;
    handles.retain(|&entity, &mut emitter| {
        let stays = emitters.contains(entity);
        if !stays {
            report(entity, engine.remove_emitter(emitter));
        }
        stays
    });
    for (entity, mut component, transform) in &mut emitters {
        // On this system's first run, everything counts as changed.
        let is_edited = component.is_changed();
        let SoundEmitter { shape, waiting, teleported } = component.bypass_change_detection();
        if is_edited || transform.is_changed() {
            let pose = pose_of(&transform, std::mem::take(teleported));
            let moved = audio.emitter(entity).and_then(|emitter| {
                audio.move_emitter(emitter, pose)?;
                if is_edited { audio.set_shape(emitter, *shape) } else { Ok(()) }
            });
            report(entity, moved);
        }
        if !audio.shelf.is_waiting {
            waiting.drain(..).for_each(|event| report(entity, audio.post_on(entity, &event)));
        }
    }
}
