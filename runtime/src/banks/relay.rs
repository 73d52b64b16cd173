//! Opens a bank in one address space for an engine in another, as in a browser.
//!
//! The source verifies and decodes. The assembly only copies, in pieces that are small enough for an audio thread.

use std::{
    collections::BTreeMap,
    io,
    sync::{Arc, Mutex, PoisonError},
};

use audiograph_schema::{
    MediaHash, Speakers,
    bank::{BankFile, Codec, FormatError, ReadAt, Region},
};
use serde::{Deserialize, Serialize};

use super::{
    Bank, BankError,
    bank::{check_media, load},
};
use crate::{
    media::{Body, Decoder, Media, Samples, Setups, Sound},
    stream::{PageOrder, StreamRelay},
};

/// A multiple of four, so that no sample is cut in two.
const PIECE_BYTES: usize = 128 * 1024;

/// What some media's bytes are.
#[derive(Clone, Copy, Serialize, Deserialize)]
enum Form {
    Bake,
    Adpcm,
    Decoded,
    Head,
}

/// Some of one media's bytes. A piece is a row of these.
#[derive(Serialize, Deserialize)]
struct Part<'a> {
    form: Form,
    total: usize,
    bytes: &'a [u8],
}

/// Media that has been decoded, and how many of its bytes have been sent.
struct Sending {
    form: Form,
    bytes: Vec<u8>,
    sent: usize,
}

/// The side that has the file.
pub struct BankSource {
    origin: String,
    file: BankFile,
    outline: Vec<u8>,
    setups: Setups,
    /// How many of the file's media have been decoded.
    decoded: usize,
    /// The last of those, until all of it has been sent.
    sending: Option<Sending>,
    /// By stream: its clip, and where it is in that.
    decoders: BTreeMap<u32, (u32, Decoder)>,
}

impl BankSource {
    /// Checks all but the media. Errors begin with `origin`.
    pub fn open(bytes: Vec<u8>, origin: String) -> Result<Self, BankError> {
        let reads = Arc::new(Mutex::new(Some(bytes.size().to_le_bytes().to_vec())));
        let file = BankFile::read(&Region::new(Recording { bytes, reads: reads.clone() }));
        let file = file.map_err(|error| BankError::unreadable(origin.clone(), &error))?;
        let outline = reads.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
        let (setups, decoders) = Default::default();
        Ok(Self { origin, file, outline, setups, decoded: 0, sending: None, decoders })
    }

    /// The project's layout, if this is its main bank.
    pub fn speakers(&self) -> Speakers {
        self.file.manifest.content.assets.project.as_ref().map(|project| project.speakers).unwrap_or_default()
    }

    /// What a [`BankAssembly`] starts from.
    pub fn outline(&self) -> &[u8] {
        &self.outline
    }

    /// The next piece for [`BankAssembly::add`]. It is empty after the last.
    pub fn next_piece(&mut self) -> Result<Vec<u8>, BankError> {
        let (mut piece, mut room) = (Vec::new(), PIECE_BYTES);
        while room > 0 {
            let Some(Sending { form, bytes: all, sent }) =
                self.sending.take().map(Ok).or_else(|| self.decode_next()).transpose()?
            else {
                break;
            };
            let bytes = &all[sent..all.len().min(sent + room)];
            let part = Part { form, total: all.len(), bytes };
            piece = postcard::to_extend(&part, piece).map_err(|_| self.error(&garbled()))?;
            room = (room - bytes.len()) & !3;
            let sent = sent + bytes.len();
            self.sending = (sent < all.len()).then_some(Sending { form, bytes: all, sent });
        }
        Ok(piece)
    }

    /// Decodes a page for [`StreamRelay::answer`].
    pub fn page(&mut self, order: PageOrder) -> Result<Vec<u8>, BankError> {
        self.decode_page(order).map_err(|error| self.error(&error))
    }

    fn decode_next(&mut self) -> Option<Result<Sending, BankError>> {
        let media = load(self.file.media.get(self.decoded)?, &self.setups).map_err(|error| self.error(&error));
        self.decoded += 1;
        let flat = media.map(|media| match &media {
            Media::Bake(bytes) => (Form::Bake, bytes.to_vec()),
            Media::Sound(sound) => match &sound.body {
                Body::Adpcm(groups) => (Form::Adpcm, groups.to_vec()),
                Body::Decoded(samples) => (Form::Decoded, samples.to_bytes()),
                Body::Stream { head, .. } => (Form::Head, head.to_bytes()),
            },
        });
        Some(flat.map(|(form, bytes)| Sending { form, bytes, sent: 0 }))
    }

    fn decode_page(&mut self, PageOrder { media, stream, page, .. }: PageOrder) -> Result<Vec<u8>, FormatError> {
        let entry = self.file.media.get(media as usize).ok_or_else(garbled)?;
        let blob = entry.blob.ok_or_else(garbled)?;
        let mut decoder = match self.decoders.remove(&stream) {
            Some((of, decoder)) if of == media => decoder,
            _ => Decoder::open(blob, entry.bytes.clone(), &self.setups)?,
        };
        let (first, frames) = Sound::page(&blob, page.into());
        let mut samples = Samples::new(&blob, frames)?;
        decoder.read(first, &mut samples)?;
        self.decoders.insert(stream, (media, decoder));
        Ok(samples.to_bytes())
    }

    fn error(&self, error: &FormatError) -> BankError {
        BankError::unreadable(self.origin.clone(), error)
    }
}

/// The side that has the engine.
pub struct BankAssembly {
    origin: String,
    file: BankFile,
    media: Vec<(MediaHash, Media)>,
    /// What has come of the next media. Only one of the three is in use.
    bytes: Vec<u8>,
    integers: Vec<i16>,
    floats: Vec<f32>,
}

/// A bank whose streams are decoded by its [`BankSource`].
pub struct RelayedBank(Bank);

impl BankAssembly {
    /// Starts from a [`BankSource::outline`]. Errors begin with `origin`.
    pub fn new(outline: &[u8], origin: String) -> Result<Self, BankError> {
        let file = outline.split_first_chunk().ok_or_else(garbled).and_then(|(size, reads)| {
            let reads = Mutex::new(io::Cursor::new(reads.to_vec()));
            BankFile::read(&Region::new(Playback { size: u64::from_le_bytes(*size), reads }))
        });
        let file = file.map_err(|error| BankError::unreadable(origin.clone(), &error))?;
        Ok(Self { origin, file, media: Vec::new(), bytes: Vec::new(), integers: Vec::new(), floats: Vec::new() })
    }

    /// Takes the next piece.
    pub fn add(&mut self, mut piece: &[u8]) -> Result<(), BankError> {
        while !piece.is_empty() {
            let added = postcard::take_from_bytes(piece).map_err(|_| garbled());
            let rest = added.and_then(|(part, rest)| self.add_part(&part).map(|()| rest));
            piece = rest.map_err(|error| BankError::unreadable(self.origin.clone(), &error))?;
        }
        Ok(())
    }

    /// The bank, once it has had every piece.
    pub fn finish(self) -> Result<RelayedBank, BankError> {
        let Self { origin, file, media, .. } = self;
        check_media(&file.manifest.content, &media).map_err(|error| BankError::unreadable(origin, &error))?;
        Ok(RelayedBank(Bank { manifest: file.manifest, media }))
    }

    fn add_part(&mut self, &Part { form, total, bytes }: &Part<'_>) -> Result<(), FormatError> {
        let entry = self.file.media.get(self.media.len()).ok_or_else(garbled)?;
        let is_float = entry.blob.is_some_and(|blob| blob.codec == Codec::Float);
        let is_whole = match form {
            Form::Bake | Form::Adpcm => extend(&mut self.bytes, total, bytes, u8::from_le_bytes),
            _ if is_float => extend(&mut self.floats, total, bytes, f32::from_le_bytes),
            _ => extend(&mut self.integers, total, bytes, i16::from_le_bytes),
        }?;
        if !is_whole {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.bytes);
        let media = match (form, entry.blob) {
            (Form::Bake, _) | (_, None) => Media::Bake(bytes.into()),
            (_, Some(blob)) => {
                let samples = Samples::of(&blob, std::mem::take(&mut self.integers), std::mem::take(&mut self.floats));
                let body = match form {
                    Form::Head => Body::Stream { bytes: entry.bytes.clone(), head: samples },
                    Form::Decoded => Body::Decoded(samples),
                    _ => Body::Adpcm(bytes.into()),
                };
                Media::Sound(Arc::new(Sound { blob, body }))
            }
        };
        self.media.push((entry.hash, media));
        Ok(())
    }
}

impl RelayedBank {
    /// The bank to load.
    pub fn bank(&self) -> Bank {
        self.0.clone()
    }

    /// Has `relay` pass on the orders for its streams, under the number `bank`.
    pub fn relay_streams(&self, bank: u32, relay: &mut StreamRelay) {
        let streams = (0..).zip(&self.0.media).filter_map(|(place, (_, media))| match media {
            Media::Sound(sound) if sound.is_streamed() => Some((place, Arc::downgrade(sound))),
            _ => None,
        });
        relay.add(bank, streams);
    }
}

/// Adds `bytes` to values that will come to `total` bytes, and says whether they have. Memory is reserved at once, but
/// touched only as it is filled.
fn extend<T, const SIZE: usize>(
    values: &mut Vec<T>,
    total: usize,
    bytes: &[u8],
    read: impl Fn([u8; SIZE]) -> T,
) -> Result<bool, FormatError> {
    values.try_reserve_exact((total / SIZE).saturating_sub(values.len())).map_err(io::Error::from)?;
    values.extend(bytes.as_chunks().0.iter().map(|value| read(*value)));
    Ok(values.len() * SIZE >= total)
}

fn garbled() -> FormatError {
    FormatError::damaged("it was garbled on its way to the mixer")
}

/// A file that keeps what is read from it, until that is taken.
struct Recording {
    bytes: Vec<u8>,
    reads: Arc<Mutex<Option<Vec<u8>>>>,
}

impl ReadAt for Recording {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.bytes.read_at(offset, buffer)?;
        if let Some(reads) = &mut *self.reads.lock().unwrap_or_else(PoisonError::into_inner) {
            reads.extend_from_slice(buffer);
        }
        Ok(())
    }
}

/// Gives the same answers as a [`Recording`] did, to the same reads.
struct Playback {
    size: u64,
    reads: Mutex<io::Cursor<Vec<u8>>>,
}

impl ReadAt for Playback {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, _: u64, buffer: &mut [u8]) -> io::Result<()> {
        io::Read::read_exact(&mut *self.reads.lock().unwrap_or_else(PoisonError::into_inner), buffer)
    }
}
