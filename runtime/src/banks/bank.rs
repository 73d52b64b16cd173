use std::{
    io::{self, Read, Seek},
    path::Path,
    sync::Arc,
};

use audiograph_schema::{
    Content, MediaHash, Name, Patch,
    bank::{BankFile, FormatError, MAIN, Manifest, MediaEntry, Region, Seeker, Storage},
};

use super::BankError;
use crate::media::{Cause, Media, Setups, Sound, Update};

/// A bank that has been read, verified and decoded, and is ready for an engine.
///
/// Making one is the slow part of loading, and any thread can do it. Clones share their media.
#[derive(Clone, Debug)]
pub struct Bank {
    pub(super) manifest: Manifest,
    pub(super) media: Vec<(MediaHash, Media)>,
}

impl Bank {
    /// Reads a bank file. If the bank has streams, the file stays open until they are unloaded.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, BankError> {
        Self::read(Region::open(&path), || path.as_ref().display().to_string())
    }

    /// Reads a bank from memory, such as a `Vec<u8>` or `include_bytes!`. The bytes are kept only if it has streams.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self, BankError> {
        Self::read(Ok(Region::new(bytes)), || "the bank in memory".into())
    }

    /// Reads a bank through the game's own reader, such as an entry of a pak file. The bank starts at the reader's
    /// position 0. If it has streams, the reader is kept and worker threads call it, one at a time.
    pub fn from_reader(reader: impl Read + Seek + Send + 'static) -> Result<Self, BankError> {
        Self::read(Seeker::new(reader).map(Region::new), || "the bank from a reader".into())
    }

    /// Its name: `main`, or the one that the designer gave it.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The names of its events.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.manifest.content.assets.events.keys().map(Name::as_str)
    }

    /// The memory that its samples take. A stream counts only its head.
    pub fn media_bytes(&self) -> u64 {
        self.media.iter().map(|(_, media)| media.bytes()).sum()
    }

    /// The update that adds it to an engine, for tools that apply updates themselves.
    #[doc(hidden)]
    pub fn into_update(self) -> Update {
        let Manifest { name, others, content, .. } = self.manifest;
        let homes = (*name == *MAIN).then(|| Arc::new(others.into()));
        Update { patch: Patch { content, removed: Vec::new() }, media: self.media, cause: Cause::Load(name), homes }
    }

    fn read(file: io::Result<Region>, origin: impl Fn() -> String) -> Result<Self, BankError> {
        let bank = file.map_err(FormatError::from).and_then(|file| Self::decode(BankFile::read(&file)?));
        bank.map_err(|error| BankError::unreadable(origin(), &error))
    }

    fn decode(file: BankFile) -> Result<Self, FormatError> {
        let (mut media, setups) = (Vec::with_capacity(file.media.len()), Setups::default());
        for entry in &file.media {
            media.push((entry.hash, load(entry, &setups)?));
        }
        check_media(&file.manifest.content, &media)?;
        Ok(Self { manifest: file.manifest, media })
    }
}

pub(super) fn load(entry: &MediaEntry, setups: &Setups) -> Result<Media, FormatError> {
    let Some(blob) = entry.blob else { return Ok(Media::Bake(entry.read()?.into())) };
    // A stream is verified chunk by chunk as it is read.
    let bytes = if blob.storage == Storage::Memory { Region::new(entry.read()?) } else { entry.bytes.clone() };
    Ok(Media::Sound(Arc::new(Sound::load(blob, bytes, setups)?)))
}

/// Checks that the bank has the media that its manifest describes. `media` is in order of hash.
pub(super) fn check_media(content: &Content, media: &[(MediaHash, Media)]) -> Result<(), FormatError> {
    let find = |hash: &MediaHash| media.binary_search_by_key(hash, |(hash, _)| *hash).ok().map(|index| &media[index].1);
    for (name, clip) in &content.clips {
        let checked = match find(&clip.media) {
            Some(Media::Sound(sound)) => sound.check_against(clip),
            _ => Err("its audio is missing"),
        };
        checked.map_err(|reason| FormatError::damaged(format!("clip {name:?}: {reason}")))?;
    }
    match content.bakes.iter().find(|(_, hash)| !matches!(find(hash), Some(Media::Bake(_)))) {
        Some((key, _)) => Err(FormatError::damaged(format!("the baked data of {key} is missing"))),
        None => Ok(()),
    }
}
