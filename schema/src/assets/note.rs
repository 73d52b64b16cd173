use super::{Assets, Colour, Kind};
use crate::{AssetKey, Name, describe::asset};

/// What designers say about an asset or an audio file. Its name is that one's address, such as `events/sfx/hit` or
/// `clips/audio/hit.wav`. No bank holds it.
#[asset]
pub struct Note {
    /// Anything worth remembering.
    pub text: String,
    /// Words to find it by.
    pub tags: Vec<String>,
    /// Its colour in the editor.
    pub colour: Option<Colour>,
    /// Whether it has a star.
    pub favourite: bool,
}

impl Note {
    /// The key of the note about `subject`.
    pub fn key_for(subject: &AssetKey) -> AssetKey {
        AssetKey::new(Kind::Note, address(subject))
    }
}

/// An asset's section and name as one text, such as `buses/music`.
pub fn address(key: &AssetKey) -> Name {
    [key.kind.section(), "/", &key.name].concat().into()
}

/// What an [`address`] stands for.
pub fn addressee(address: &str) -> Option<AssetKey> {
    let (section, name) = address.split_once('/')?;
    let kind = Kind::SECTIONS.iter().chain([&Kind::Clip]).find(|kind| kind.section() == section)?;
    Some(AssetKey::new(*kind, name))
}

impl Assets {
    /// The note about an asset or an audio file.
    pub fn note(&self, subject: &AssetKey) -> Option<&Note> {
        if self.notes.is_empty() { None } else { self.notes.get(&address(subject)).map(|note| &**note) }
    }
}
