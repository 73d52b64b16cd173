use std::collections::BTreeMap;

use audiograph_dsp::math::{db_to_gain, gain_to_db};

use super::{Bus, Material};
use crate::{Name, Ref, describe::asset};

/// A level's mesh. Sound comes through its doorways, bends round its corners and is muffled by its walls.
///
/// A name or a glob here matches an object of the mesh, a node or group around it, or the name of its material.
#[asset]
pub struct Map {
    /// A glTF, GLB or OBJ file, with +Y up.
    #[field(required, file)]
    pub file: String,
    /// The metres in one of the file's units.
    #[field(default = 1.0, range = 0.0001..=10_000)]
    pub scale: f32,
    /// What everything is made of that `materials` does not name.
    #[field(default = Ref::new(Material::GENERIC))]
    pub material: Ref<Material>,
    /// Names or globs, and what they are made of. The most specific entry wins.
    pub materials: BTreeMap<Name, Ref<Material>>,
    /// Names or globs of what sound takes no notice of, such as the sky, plants and triggers.
    pub skip: Vec<String>,
    /// Names or globs of the objects that the game opens and shuts. Each is modelled shut, and starts open.
    pub doors: BTreeMap<Name, Door>,
    /// The bus on which the rooms' own reverbs play. With none, the map makes no reverb.
    pub reverb: Option<Ref<Bus>>,
}

/// An object that fills an opening while it is shut.
#[asset]
#[derive(Copy)]
pub struct Door {
    /// What gets through it when shut, at 250 Hz. Higher notes lose more.
    #[field(default = -25.0, range = -120..=0)]
    pub transmission_db: f32,
}

impl Door {
    /// What it takes at 250 Hz when it is so far open, from 0 to 1. The open part passes all that meets it.
    pub fn loss_db(self, open: f32) -> f32 {
        if open < 1.0 { -0.5 * gain_to_db(open + (1.0 - open) * db_to_gain(2.0 * self.transmission_db)) } else { 0.0 }
    }
}
