use std::io::{self, Write};

use super::{FORMAT_VERSION, Input, MAGIC, Note, kind, reader::MAX_BATCH, series::Dictionary, varint};
use crate::{MediaHash, command::Command};

/// Writes a journal, one record for each call. See [`Entry`](super::Entry) for what they mean.
pub struct Writer<W> {
    out: W,
    dictionary: Dictionary,
    payload: Vec<u8>,
}

impl<W: Write> Writer<W> {
    /// Writes the header.
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&MAGIC)?;
        out.write_all(&FORMAT_VERSION.to_le_bytes())?;
        Ok(Self { out, dictionary: Dictionary::default(), payload: Vec::new() })
    }

    /// Where the bytes go.
    pub fn out(&mut self) -> &mut W {
        &mut self.out
    }

    /// Gives back where the bytes went.
    pub fn into_inner(self) -> W {
        self.out
    }

    /// Records something rare.
    pub fn note(&mut self, block: u64, note: &Note) -> io::Result<()> {
        if let Note::Keyframe(_) = note {
            self.dictionary = Dictionary::default();
        }
        self.begin(block);
        ciborium::into_writer(note, &mut self.payload).map_err(io::Error::other)?;
        self.finish(kind::NOTE, &[])
    }

    /// Embeds a blob or bake.
    pub fn media(&mut self, hash: MediaHash, bytes: &[u8]) -> io::Result<()> {
        self.payload.clear();
        self.payload.extend(hash.0);
        self.finish(kind::MEDIA, bytes)
    }

    /// Records the commands that a block began with.
    pub fn batch(&mut self, block: u64, commands: &[Command]) -> io::Result<()> {
        commands.chunks(MAX_BATCH).try_for_each(|commands| {
            self.begin(block);
            commands.iter().for_each(|command| self.dictionary.encode(command, &mut self.payload));
            self.finish(kind::BATCH, &[])
        })
    }

    /// Records the hashes of the blocks from `first` on.
    pub fn hashes(&mut self, first: u64, hashes: &[u32]) -> io::Result<()> {
        self.begin(first);
        self.payload.extend(hashes.iter().flat_map(|hash| hash.to_le_bytes()));
        self.finish(kind::HASHES, &[])
    }

    /// Records the energy of the blocks whose hashes come next.
    pub fn energy(&mut self, first: u64, energy: f32) -> io::Result<()> {
        self.begin(first);
        self.finish(kind::ENERGY, &energy.to_le_bytes())
    }

    /// Records which of a block's reads from streams found no data.
    pub fn starved(&mut self, block: u64, reads: &[u32]) -> io::Result<()> {
        self.begin(block);
        self.payload.extend(reads.iter().flat_map(|read| read.to_le_bytes()));
        self.finish(kind::STARVED, &[])
    }

    /// Records one read from an `Input`.
    pub fn input(&mut self, block: u64, input: &Input) -> io::Result<()> {
        self.begin(block);
        self.payload.extend(input.feed.to_le_bytes());
        self.payload.extend([input.channels, input.state as u8]);
        self.payload.extend(input.samples.iter().flat_map(|sample| sample.to_le_bytes()));
        self.finish(kind::INPUT, &[])
    }

    fn begin(&mut self, block: u64) {
        self.payload.clear();
        varint::put(&mut self.payload, block);
    }

    fn finish(&mut self, kind: u8, tail: &[u8]) -> io::Result<()> {
        let length = u32::try_from(self.payload.len() + tail.len())
            .map_err(|_| io::Error::other("a clip of more than 4 GB cannot be embedded"))?;
        let mut head = [kind; 5];
        head[1..].copy_from_slice(&length.to_le_bytes());
        let mut checksum = crc32fast::Hasher::new();
        for part in [&head, &self.payload[..], tail] {
            checksum.update(part);
            self.out.write_all(part)?;
        }
        self.out.write_all(&checksum.finalize().to_le_bytes())
    }
}
