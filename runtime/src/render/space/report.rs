//! The world, for tools to draw.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::{
    command::Emitter,
    telemetry::{EmitterReport, ListenerReport},
};

use super::World;
use crate::boundary::SpaceState;

impl World {
    /// Writes as much as `state` has room for.
    pub fn report(&self, state: &mut SpaceState) {
        let listeners = self.numbered_listeners().map(|(listener, it)| ListenerReport {
            listener,
            position: it.position.into(),
            forward: (Vec3::ZERO - it.basis.back).into(),
            attenuation_point: it.attenuation_point.into(),
        });
        let emitters = (0..).zip(&self.emitters).filter(|(_, it)| it.exists).map(|(slot, it)| {
            let (mut position, mut forward) = (it.body.position, it.body.forward);
            if let Some(listener) = it.body.relative_to.map(|index| self.listener(index)) {
                position = listener.position + listener.basis.to_world(position);
                forward = listener.basis.to_world(forward);
            }
            EmitterReport {
                emitter: Emitter { slot, generation: it.generation },
                position: position.into(),
                forward: forward.into(),
                velocity: self.velocity_of(slot).0.into(),
                shape: it.body.shape,
                occlusion: it.body.blocked[0],
                obstruction: it.body.blocked[1],
            }
        });
        refill(&mut state.listeners, listeners);
        refill(&mut state.emitters, emitters);
        state.map = self.map().map(|map| map.id);
        refill(&mut state.doors, self.acoustics.doors.open.iter().copied());
        refill(&mut state.areas, self.areas.iter());
    }
}

/// Replaces a list's items, and does not grow it.
pub(in crate::render) fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    items.take(list.capacity()).for_each(|item| list.push(item));
}
