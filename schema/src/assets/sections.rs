use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::*;
use crate::{
    Asset, AssetKey, Name,
    describe::{Describe, Described, Shape, asset},
};

/// The newest format of sources and scenes that this crate describes. A file that states none is in format 1.
pub const SOURCE_FORMAT_VERSION: u32 = 2;

macro_rules! sections {
    ($(#[doc = $doc:literal] $section:ident: $type:ident as $kind:ident, $noun:literal;)*) => {
        /// One source file, or all of a project's files merged.
        #[asset]
        pub struct Assets {
            /// The format that this file is written in. An older Audiograph refuses a file of a later one.
            #[field(default = 1)]
            pub format_version: u32,
            /// Settings of the whole project. One file has them.
            pub project: Option<Project>,
            /// How audio files are encoded. Later rules win, field by field.
            pub imports: Vec<ImportRule>,
            $(#[doc = $doc] #[serde(deserialize_with = "read_section")] pub $section: Section<$type>,)*
        }

        /// A kind of named asset.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Kind {
            $(#[doc = $doc] $kind,)*
            /// Audio files. They have no section: a node names one by its path.
            Clip,
        }

        $(impl Asset for $type {
            const KIND: Kind = Kind::$kind;
        })*

        impl Kind {
            /// Every kind that has a section in sources.
            pub const SECTIONS: &[Kind] = &[$(Kind::$kind),*];

            /// The section's name, such as `buses`.
            pub const fn section(self) -> &'static str {
                match self { $(Self::$kind => stringify!($section),)* Self::Clip => "clips" }
            }

            /// What one is called, such as `bus`.
            pub const fn noun(self) -> &'static str {
                match self { $(Self::$kind => $noun,)* Self::Clip => "audio file" }
            }

            /// What one looks like in a source.
            pub fn shape(self) -> Shape {
                match self { $(Self::$kind => $type::shape(),)* Self::Clip => Shape::Text }
            }
        }

        impl Assets {
            /// One asset.
            pub fn get(&self, kind: Kind, name: &str) -> Option<&dyn Described> {
                match kind {
                    $(Kind::$kind => self.$section.get(name).map(|asset| &**asset as &dyn Described),)*
                    Kind::Clip => None,
                }
            }

            /// The names of one kind, in order.
            pub fn names(&self, kind: Kind) -> impl Iterator<Item = &Name> {
                self.of_kind(kind).map(|(name, _)| name)
            }

            /// The assets of one kind, in order.
            pub fn of_kind(&self, kind: Kind) -> Box<dyn Iterator<Item = (&Name, &dyn Described)> + '_> {
                match kind {
                    $(Kind::$kind => Box::new(self.$section.iter().map(|(name, asset)| (name, &**asset as &dyn Described))),)*
                    Kind::Clip => Box::new(std::iter::empty()),
                }
            }

            /// Every named asset.
            pub fn iter(&self) -> impl Iterator<Item = (AssetKey, &dyn Described)> {
                std::iter::empty()$(.chain(self.$section.iter().map(|(name, asset)| {
                    (AssetKey::new(Kind::$kind, name.clone()), &**asset as &dyn Described)
                })))*
            }

            /// Removes one asset, if it is here.
            pub fn remove(&mut self, key: &AssetKey) {
                match key.kind { $(Kind::$kind => drop(self.$section.remove(&key.name)),)* Kind::Clip => {} }
            }

            /// Shares one asset of `from`, if it is there.
            pub fn copy(&mut self, key: &AssetKey, from: &Self) {
                match key.kind {
                    $(Kind::$kind => {
                        self.$section.extend(from.$section.get(&key.name).map(|asset| (key.name.clone(), asset.clone())))
                    })*
                    Kind::Clip => {}
                }
            }

            /// Reads one asset and adds it.
            pub fn deserialize_entry<'de, D: Deserializer<'de>>(&mut self, key: &AssetKey, from: D) -> Result<(), D::Error> {
                match key.kind {
                    $(Kind::$kind => drop(self.$section.insert(key.name.clone(), Arc::new($type::deserialize(from)?))),)*
                    Kind::Clip => {}
                }
                Ok(())
            }

            /// Takes the named assets and the settings of `other`, replacing those already here.
            pub fn extend(&mut self, other: &Self) {
                self.project = other.project.clone().or(self.project.take());
                $(if self.$section.is_empty() {
                    self.$section = other.$section.clone();
                } else {
                    self.$section.extend(other.$section.iter().map(|(name, asset)| (name.clone(), asset.clone())));
                })*
            }

            /// What is new or changed in `new`. What is gone goes to `removed`. Import rules matter only to a build,
            /// and are left out.
            pub fn diff(&self, new: &Self, removed: &mut Vec<AssetKey>) -> Self {
                Self {
                    format_version: Self::default_format_version(),
                    project: (self.project != new.project).then(|| new.project.clone().unwrap_or_default()),
                    imports: Vec::new(),
                    $($section: diff_section(Kind::$kind, &self.$section, &new.$section, removed),)*
                }
            }
        }
    };
}

sections! {
    /// The mixer's buses. `"master"` always exists.
    buses: Bus as Bus, "bus";
    /// Rules that lower some buses while another sounds.
    ducks: Duck as Duck, "duck";
    /// How sounds change with distance and direction.
    attenuations: Attenuation as Attenuation, "attenuation";
    /// Effects that buses, events and layers share.
    presets: Effect as Preset, "preset";
    /// Room responses for convolution.
    impulses: Impulse as Impulse, "impulse";
    /// Values that the game sets or the mixer makes, for curves and switches to read.
    parameters: Parameter as Parameter, "parameter";
    /// Changes to the mix that an event can hold.
    snapshots: Snapshot as Snapshot, "snapshot";
    /// Limits that several events share.
    groups: Limit as Group, "group";
    /// Sets of sounds whose quieter members fold into one bed.
    crowds: Crowd as Crowd, "crowd";
    /// Rooms and regions of the world.
    zones: Zone as Zone, "zone";
    /// The meshes of levels, for sound to find its way through.
    maps: Map as Map, "map";
    /// What the surfaces of maps are made of.
    materials: Material as Material, "material";
    /// Measured heads for binaural output.
    hrtfs: Hrtf as Hrtf, "HRTF";
    /// Tables of dialogue lines.
    dialogue: LineTable as LineTable, "line table";
    /// The languages of dialogue.
    locales: Locale as Locale, "locale";
    /// The names that a game posts.
    events: Event as Event, "event";
    /// Which events are packed into which bank.
    banks: BankRule as Bank, "bank";
    /// What changes when building for one platform.
    platforms: Platform as Platform, "platform";
    /// Designers' notes, tags, colours and favourites.
    notes: Note as Note, "note";
}

impl Asset for Clip {
    const KIND: Kind = Kind::Clip;
}

impl Kind {
    /// The names that exist whether or not a source defines them.
    pub fn built_in(self) -> impl Iterator<Item = &'static str> {
        let materials = Material::built_in_names().filter(move |_| self == Self::Material);
        (self == Self::Bus).then_some(MASTER).into_iter().chain(materials)
    }
}
