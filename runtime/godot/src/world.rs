//! The nodes that the engine follows, and the rays between them.

use std::collections::BTreeMap;

use audiograph_runtime::{Area, Blocked, Emitter, Engine, Error, Ray, Region};
use godot::{
    classes::{
        CollisionObject2D, CollisionObject3D, PhysicsRayQueryParameters2D, PhysicsRayQueryParameters3D, Viewport,
    },
    prelude::*,
};

use crate::{
    error::Failure,
    settings,
    space::{Place, Plane2D},
};

/// What a node is to the engine.
pub enum Role {
    Emitter {
        emitter: Emitter,
        mask: u32,
        blocked: Blocked,
    },
    Listener {
        index: u8,
        attenuation_from: Option<InstanceId>,
    },
    /// A box's size, or a sphere's radius, in metres.
    Zone {
        area: Area,
        size: Vector3,
        radius: f32,
    },
}

struct Followed {
    role: Role,
    /// What the engine was last told: a place, and a listener's attenuation point.
    told: Option<(Place, Option<Vector3>)>,
}

pub struct World {
    pub plane: Plane2D,
    nodes: BTreeMap<InstanceId, Followed>,
    /// With no listener node, the camera listens, and `None` stands for the middle of a 2D view.
    camera: Option<(Option<InstanceId>, Place)>,
    /// Listener 0 listens from the start.
    is_listening: [bool; 4],
}

impl World {
    pub fn new() -> Self {
        let plane = Plane2D { pixels_per_metre: settings::pixels_per_metre() };
        Self { plane, nodes: BTreeMap::new(), camera: None, is_listening: [true, false, false, false] }
    }

    pub fn add(&mut self, node: InstanceId, role: Role) {
        self.nodes.insert(node, Followed { role, told: None });
    }

    pub fn remove(&mut self, node: InstanceId, engine: &mut Engine) {
        _ = match self.nodes.remove(&node).map(|it| it.role) {
            Some(Role::Emitter { emitter, .. }) => engine.remove_emitter(emitter),
            Some(Role::Zone { area, .. }) => engine.remove_area(area),
            _ => Ok(()),
        };
    }

    pub fn role(&mut self, node: InstanceId) -> Option<&mut Role> {
        self.nodes.get_mut(&node).map(|it| &mut it.role)
    }

    /// Has the node's next place count as a jump, and be sent even if it is the same.
    pub fn reset(&mut self, node: InstanceId) {
        self.nodes.entry(node).and_modify(|it| it.told = None);
    }

    /// Tells the engine of whatever has moved.
    pub fn follow(&mut self, engine: &mut Engine, viewport: &Gd<Viewport>) {
        let mut is_listening = [false; 4];
        for (&id, followed) in &mut self.nodes {
            if let Role::Listener { index, .. } = followed.role {
                is_listening[usize::from(index)] = true;
            }
            let Ok(node) = Gd::<Node>::try_from_instance_id(id) else { continue };
            if let Err(error) = followed.follow(&node, self.plane, engine) {
                Failure::from(error).of(&node).report();
            }
        }
        if is_listening.contains(&true) {
            self.camera = None;
        } else {
            is_listening[0] = true;
            self.follow_camera(engine, viewport);
        }
        let was_listening = std::mem::replace(&mut self.is_listening, is_listening);
        for index in (0..4).filter(|&index| was_listening[index] && !is_listening[index]) {
            _ = engine.remove_listener(index as u8);
        }
    }

    fn follow_camera(&mut self, engine: &mut Engine, viewport: &Gd<Viewport>) {
        let camera = viewport.get_camera_3d().map(Gd::upcast::<Node>);
        let place = camera.clone().and_then(|camera| self.plane.place_of(camera)).unwrap_or_else(|| {
            let middle = Transform2D::IDENTITY.translated(viewport.get_visible_rect().center());
            self.plane.place(viewport.get_canvas_transform().affine_inverse() * middle)
        });
        let camera = camera.map(|camera| camera.instance_id());
        let before = self.camera.replace((camera, place));
        if before != self.camera {
            let pose = place.pose().up(place.up.to_array());
            // A camera at no finite place draws nothing either, and Godot says so.
            _ = engine.move_listener(if before.is_some_and(|(it, _)| it == camera) { pose } else { pose.teleport() });
        }
    }

    pub fn cast_rays(&self, engine: &mut Engine) {
        if !self.nodes.values().any(|it| matches!(it.role, Role::Emitter { mask: 1.., .. })) {
            return;
        }
        let listeners = self.nodes.iter().filter_map(|(&id, it)| match it.role {
            Role::Listener { attenuation_from, .. } => Some(attenuation_from.unwrap_or(id)),
            _ => None,
        });
        let own_bodies: Vec<_> = listeners.chain(self.camera.and_then(|(id, _)| id)).filter_map(body_around).collect();
        let cast = |ray: Ray| {
            let found = self.nodes.iter().find_map(|(&id, it)| match it.role {
                Role::Emitter { emitter, mask, blocked } if emitter == ray.emitter => Some((id, mask, blocked)),
                _ => None,
            });
            let Some((id, mask, blocked)) = found else { return Blocked::default() };
            let ignored = own_bodies.iter().copied().chain(body_around(id)).collect();
            let is_hit = mask != 0 && self.hits(id, ray, mask, &ignored) == Some(true);
            Blocked { occlusion: if is_hit { 1.0 } else { blocked.occlusion }, ..blocked }
        };
        _ = engine.cast_rays(settings::rays_per_physics_frame(), cast);
    }

    fn hits(&self, emitter: InstanceId, ray: Ray, mask: u32, ignored: &Array<Rid>) -> Option<bool> {
        let (from, to) = (Vector3::from_array(ray.from), Vector3::from_array(ray.to));
        let hit = if let Ok(node) = Gd::<Node3D>::try_from_instance_id(emitter) {
            let query =
                PhysicsRayQueryParameters3D::create_ex(from, to).collision_mask(mask).exclude(ignored).done()?;
            node.get_world_3d()?.get_direct_space_state()?.intersect_ray(&query)
        } else {
            let (from, to) = (self.plane.pixels(from), self.plane.pixels(to));
            let query =
                PhysicsRayQueryParameters2D::create_ex(from, to).collision_mask(mask).exclude(ignored).done()?;
            let node = Gd::<Node2D>::try_from_instance_id(emitter).ok()?;
            node.get_world_2d()?.get_direct_space_state()?.intersect_ray(&query)
        };
        Some(!hit.is_empty())
    }
}

impl Followed {
    fn follow(&mut self, node: &Gd<Node>, plane: Plane2D, engine: &mut Engine) -> Result<(), Error> {
        let Some(place) = plane.place_of(node.clone()) else { return Ok(()) };
        let point = match self.role {
            Role::Listener { attenuation_from: Some(id), .. } => Gd::<Node>::try_from_instance_id(id).ok(),
            _ => None,
        };
        let point = point.filter(|it| it.is_inside_tree()).and_then(|it| plane.place_of(it)).map(|it| it.position);
        let before = self.told.replace((place, point));
        if before == self.told {
            return Ok(());
        }
        let pose = if before.is_some() { place.pose() } else { place.pose().teleport() };
        match self.role {
            Role::Emitter { emitter, .. } => engine.move_emitter(emitter, pose),
            Role::Listener { index, .. } => {
                let pose = pose.up(place.up.to_array());
                engine.move_nth_listener(index, point.map_or(pose, |point| pose.attenuation_point(point.to_array())))
            }
            Role::Zone { area, size, radius } => engine.move_area(area, region(place, size, radius)),
        }
    }
}

pub fn region(place: Place, size: Vector3, radius: f32) -> Region {
    if radius > 0.0 {
        Region::sphere(place.position.to_array(), radius * place.scale.x)
    } else {
        Region::cuboid(place.position.to_array(), (size * place.scale).to_array()).facing(place.forward.to_array())
    }
}

/// The physics body that a node is, or is part of. That does not block its own sound.
fn body_around(node: InstanceId) -> Option<Rid> {
    let first = Gd::<Node>::try_from_instance_id(node).ok();
    std::iter::successors(first, |node| node.get_parent()).find_map(|node| match node.try_cast::<CollisionObject3D>() {
        Ok(body) => Some(body.get_rid()),
        Err(node) => node.try_cast::<CollisionObject2D>().ok().map(|body| body.get_rid()),
    })
}
