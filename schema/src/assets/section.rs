use std::{collections::BTreeMap, fmt, marker::PhantomData, sync::Arc};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

use crate::{AssetKey, Kind, Name};

/// Assets of one kind, by name. They are shared, so that copying and comparing a project costs little.
pub type Section<T> = BTreeMap<Name, Arc<T>>;

/// The entries of `new` that `old` lacks or has otherwise. Those that only `old` has go to `removed`.
pub(crate) fn diff_section<T: PartialEq>(
    kind: Kind,
    old: &Section<T>,
    new: &Section<T>,
    removed: &mut Vec<AssetKey>,
) -> Section<T> {
    let (mut changed, mut old) = (Section::new(), old.iter().peekable());
    for (name, asset) in new {
        while let Some((gone, _)) = old.next_if(|(before, _)| *before != name && *before < name) {
            removed.push(AssetKey::new(kind, gone.clone()));
        }
        match old.next_if(|(before, _)| *before == name) {
            Some((_, before)) if Arc::ptr_eq(before, asset) || before == asset => {}
            _ => drop(changed.insert(name.clone(), asset.clone())),
        }
    }
    removed.extend(old.map(|(gone, _)| AssetKey::new(kind, gone.clone())));
    changed
}

/// Builds the map from all of its entries at once, which is quicker than inserting each and leaves its nodes full.
pub(crate) fn read_section<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Section<T>, D::Error> {
    from.deserialize_map(Entries(PhantomData))
}

struct Entries<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
    type Value = Section<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Section<T>, A::Error> {
        let entry = || map.next_entry().map(|entry| entry.map(|(name, asset)| (name, Arc::new(asset)))).transpose();
        std::iter::from_fn(entry).collect()
    }
}
