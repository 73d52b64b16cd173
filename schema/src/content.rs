use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{AssetKey, Assets, Clip, Kind, Section, assets::diff_section};

/// The BLAKE3 hash of a piece of encoded media, by which it is shared and cached.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MediaHash(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl MediaHash {
    /// Hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self(*blake3::hash(bytes).as_bytes())
    }
}

impl fmt::Display for MediaHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for MediaHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Compiled assets, with their media named by hash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// The assets, with globs and templates expanded.
    pub assets: Assets,
    /// The clips that events play, by path.
    #[serde(deserialize_with = "crate::assets::read_section")]
    pub clips: Section<Clip>,
    /// The baked form of each impulse, HRTF and map.
    pub bakes: BTreeMap<AssetKey, MediaHash>,
}

/// What turns one [`Content`] into another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    /// Everything new or changed.
    pub content: Content,
    /// Everything that is gone, clips included.
    pub removed: Vec<AssetKey>,
}

impl Content {
    /// The patch from `self` to `new`. Assets that share an `Arc` are not compared.
    pub fn diff(&self, new: &Self) -> Patch {
        let mut patch = Patch::default();
        patch.content.assets = self.assets.diff(&new.assets, &mut patch.removed);
        patch.content.clips = diff_section(Kind::Clip, &self.clips, &new.clips, &mut patch.removed);
        let changed = new.bakes.iter().filter(|(key, hash)| self.bakes.get(key) != Some(hash));
        patch.content.bakes = changed.map(|(key, hash)| (key.clone(), *hash)).collect();
        patch
    }

    /// Applies a patch.
    pub fn apply(&mut self, patch: &Patch) {
        for key in &patch.removed {
            self.assets.remove(key);
            self.bakes.remove(key);
            if key.kind == Kind::Clip {
                self.clips.remove(&key.name);
            }
        }
        self.assets.extend(&patch.content.assets);
        self.clips.extend(patch.content.clips.clone());
        self.bakes.extend(patch.content.bakes.clone());
    }

    /// The hashes of its clips and bakes. One that several share comes once for each.
    pub fn media(&self) -> impl Iterator<Item = MediaHash> {
        self.clips.values().map(|clip| clip.media).chain(self.bakes.values().copied())
    }

    /// Whether an asset or clip is here.
    pub fn contains(&self, kind: Kind, name: &str) -> bool {
        if kind == Kind::Clip { self.clips.contains_key(name) } else { self.assets.get(kind, name).is_some() }
    }
}

impl Patch {
    /// Whether applying it would change nothing.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
