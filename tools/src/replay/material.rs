//! The assets and media that a journal is played with.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io,
    sync::{Arc, Mutex, PoisonError},
};

use audiograph_runtime::tools::{Cause, Media, Update};
use audiograph_schema::{
    Content, Kind, MediaHash, Name,
    bank::{MAIN, Region},
    check,
    journal::Change,
};

use super::Recording;
use crate::{Blobs, Failure, Origin};

/// What a journal is played with.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "there is one for each player")]
pub enum Material {
    /// The assets as they were recorded, with every load and live edit. Media that the journal does not embed comes
    /// from these banks.
    Recorded(Option<Arc<Origin>>),
    /// The same, with that media from anywhere else, such as a build of the project.
    Remembered(Blobs),
    /// These assets throughout, all loaded. Recorded edits and starvation are left out.
    Changed(Content, Blobs),
}

/// The media that has been opened, so that going back or mixing anew decodes nothing twice.
#[derive(Clone, Default)]
pub(super) struct Library(Arc<Mutex<HashMap<MediaHash, Media>>>);

impl Library {
    pub fn has_vorbis(&self) -> bool {
        let opened = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        opened.values().any(|media| matches!(media, Media::Sound(sound) if sound.is_vorbis()))
    }
}

impl Material {
    fn banks(&self) -> Option<&Origin> {
        if let Self::Recorded(banks) = self { banks.as_deref() } else { None }
    }

    fn has(&self, hash: MediaHash) -> bool {
        match self {
            Self::Recorded(_) => self.banks().is_some_and(|banks| banks.media(hash).is_some()),
            Self::Remembered(blobs) | Self::Changed(_, blobs) => blobs(hash).is_ok(),
        }
    }

    fn read(&self, hash: MediaHash) -> io::Result<Vec<u8>> {
        match self {
            Self::Recorded(_) => self.banks().ok_or(io::ErrorKind::NotFound)?.blob(hash),
            Self::Remembered(blobs) | Self::Changed(_, blobs) => blobs(hash),
        }
    }
}

impl Recording {
    /// Fails, naming each bank, unless the journal and `material` together have all the media.
    pub(super) fn check_media(&self, material: &Material) -> Result<(), Failure> {
        let is_missing = |hash: MediaHash| !self.0.embedded.contains_key(&hash) && !material.has(hash);
        let mut missing: BTreeMap<Name, BTreeSet<Name>> = BTreeMap::new();
        for change in &self.0.changes {
            let content = &change.patch.content;
            let clips = content.clips.iter().filter(|(_, clip)| is_missing(clip.media)).map(|(name, _)| name);
            let bakes = content.bakes.iter().filter(|(_, hash)| is_missing(**hash)).map(|(key, _)| &key.name);
            let mut homes = None;
            for name in clips.chain(bakes) {
                let bank = homes.get_or_insert_with(|| clip_homes(change)).get(name).or(change.loaded.as_ref());
                missing.entry(bank.cloned().unwrap_or_default()).or_default().insert(name.clone());
            }
        }
        let errors = missing.into_iter().map(|(bank, files)| {
            let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
            let files = format!("{:?}{others}", files.first().cloned().unwrap_or_default());
            let (message, hint) = match material.banks() {
                _ if matches!(material, Material::Remembered(_)) => {
                    (format!("the audio of {files} has changed since the recording"), "play it with the present assets")
                }
                _ if bank.is_empty() => {
                    (format!("the journal lacks {files}, from a live edit"), "give --against PROJECT")
                }
                None => (format!("the journal needs the bank {bank:?}"), "give the game's banks with --banks DIR"),
                Some(banks) if banks.manifests().all(|manifest| manifest.name != bank) => (
                    format!("the bank {bank:?} is missing from {}", banks.path().display()),
                    "add the one that the game loaded",
                ),
                Some(banks) => (
                    format!(
                        "the bank {bank:?} in {} is not the one recorded: it lacks the audio of {files}",
                        banks.path().display()
                    ),
                    "use the banks of the game's own build, or hear these with --against",
                ),
            };
            audiograph_compiler::Diagnostic::error(message).hint(hint.to_owned())
        });
        Some(Vec::from_iter(errors)).filter(|errors| !errors.is_empty()).map_or(Ok(()), |errors| Err(errors.into()))
    }

    /// The banks whose assets differ from those recorded under the same name.
    pub fn outdated<'a>(&'a self, banks: &'a Origin) -> impl Iterator<Item = &'a Name> {
        let differs = move |name: &Name, content: &Content| {
            let mut loads = self.0.changes.iter().filter(|change| change.loaded.as_ref() == Some(name));
            loads.any(|change| change.patch.content.diff(content).content != Content::default())
        };
        banks
            .manifests()
            .filter(move |manifest| differs(&manifest.name, &manifest.content))
            .map(|manifest| &manifest.name)
    }

    /// The update that `change` was.
    pub(super) fn update(&self, change: Change, material: &Material, library: &Library) -> Result<Update, Failure> {
        let open = |hash| match self.0.embedded.get(&hash) {
            Some(bytes) => Ok(bytes.clone()),
            None => material.read(hash).map(Region::new),
        };
        let mut opened = library.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut update = Update::edit(change.patch, |hash| opened.contains_key(&hash), open)
            .map_err(|error| format!("the journal's media: {error}"))?;
        opened.extend(update.media.drain(..));
        update.media.extend(update.patch.content.media().filter_map(|hash| Some((hash, opened.get(&hash)?.clone()))));
        let cause = change.loaded.map(Cause::Load).or(change.unloaded.map(Cause::Unload)).unwrap_or_default();
        Ok(Update { cause, homes: change.homes.map(|homes| Arc::new(homes.into())), ..update })
    }
}

/// The banks of the clips in a change that stands for several loads. A clip that two banks use is in main.
fn clip_homes(change: &Change) -> BTreeMap<Name, Name> {
    let events = change.homes.iter().flatten().flat_map(|(bank, events)| events.iter().map(move |event| (event, bank)));
    let (events, main, mut homes): (BTreeMap<_, _>, _, BTreeMap<Name, Name>) =
        (events.collect(), Name::from(MAIN), BTreeMap::new());
    for (key, asset) in
        change.patch.content.assets.iter().filter(|(key, _)| key.kind == Kind::Event && !events.is_empty())
    {
        let bank = events.get(&key.name).copied().unwrap_or(&main);
        for used in check::uses(&key, asset).into_iter().filter(|used| used.target.kind == Kind::Clip) {
            let home = homes.entry(used.target.name).or_insert(bank.clone());
            *home = if home == bank { bank.clone() } else { main.clone() };
        }
    }
    homes
}
