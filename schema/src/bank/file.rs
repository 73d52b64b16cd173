//! A bank is a header with a table of sections, then the sections: aligned media, the manifest and the media table.

use super::{
    Blob, FormatError, Manifest, ReadAt, Region,
    blob::FOOTER_BYTES,
    bytes::{Fields, unseal},
    error::ensure,
};
use crate::MediaHash;

/// The version of the bank format that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The line ending and the end-of-file mark show at once when a tool has treated the file as text.
pub(super) const MAGIC: [u8; 8] = *b"AGBK\r\n\x1a\n";
/// The magic, two versions, the file's length and the count of sections.
pub(super) const HEADER_BYTES: u64 = 8 + 4 + 4 + 8 + 4;
/// A tag, a checksum, an offset and a length.
pub(super) const SECTION_BYTES: u64 = 4 + 4 + 8 + 8;
pub(super) const MANIFEST: [u8; 4] = *b"MANI";
pub(super) const MEDIA_TABLE: [u8; 4] = *b"MTAB";
/// A hash, an offset, a length, a checksum, and a copy of the blob's footer or zeros for a bake.
pub(super) const ENTRY_BYTES: usize = 32 + 8 + 8 + 4 + FOOTER_BYTES;
const MAX_SECTIONS: u32 = 64;

/// A bank whose header, manifest and media table have been checked. No media has been read.
#[derive(Debug)]
pub struct BankFile {
    /// The version of the format that it was written in.
    pub version: u32,
    /// Its assets.
    pub manifest: Manifest,
    /// Its media, in order of hash.
    pub media: Vec<MediaEntry>,
}

/// One blob or bake in a bank.
#[derive(Clone, Debug)]
pub struct MediaEntry {
    /// Its name.
    pub hash: MediaHash,
    /// What a blob says about itself, or nothing for a bake.
    pub blob: Option<Blob>,
    /// Its bytes, unverified.
    pub bytes: Region,
    checksum: u32,
}

impl MediaEntry {
    /// Reads all of its bytes and verifies them.
    pub fn read(&self) -> Result<Vec<u8>, FormatError> {
        let bytes = self.bytes.read_range(0, self.bytes.size())?;
        ensure(crc32fast::hash(&bytes) == self.checksum, "its media fails a checksum")?;
        Ok(bytes)
    }

    fn parse(entry: &[u8], file: &Region) -> Result<Self, FormatError> {
        let mut fields = Fields(entry);
        let (hash, offset, size, checksum) = (MediaHash(fields.array()?), fields.u64()?, fields.u64()?, fields.u32()?);
        let bytes = file.part(offset, size).map_err(|_| FormatError::damaged("its media lies outside the file"))?;
        let is_blob = fields.0.iter().any(|&byte| byte != 0);
        Ok(Self { hash, blob: is_blob.then(|| Blob::from_footer(fields.0, size)).transpose()?, bytes, checksum })
    }
}

impl BankFile {
    /// Reads the bank that `file` starts with.
    pub fn read(file: &Region) -> Result<Self, FormatError> {
        let (version, sections) = read_header(file)?;
        let manifest = section(file, &sections, MANIFEST, "its manifest")?;
        let manifest = crate::sharing::while_reading(|| decode(&manifest));
        let manifest = manifest.map_err(|error| match error {
            // Assets refuse fields that they do not know, as playing without them would sound wrong.
            ciborium::de::Error::Semantic(_, reason) if reason.starts_with("unknown ") => {
                FormatError::NewerFeature(reason.split(", expected").next().unwrap_or_default().into())
            }
            ciborium::de::Error::Semantic(_, reason) => FormatError::damaged(format!("its manifest has {reason}")),
            _ => FormatError::damaged("its manifest is malformed"),
        })?;
        let table = section(file, &sections, MEDIA_TABLE, "its media table")?;
        ensure(table.len().is_multiple_of(ENTRY_BYTES), "its media table has a wrong length")?;
        let mut media = Vec::with_capacity(table.len() / ENTRY_BYTES);
        for entry in table.chunks(ENTRY_BYTES) {
            media.push(MediaEntry::parse(entry, file)?);
        }
        ensure(media.is_sorted_by(|a, b| a.hash < b.hash), "its media table is out of order")?;
        // Entries that shared bytes would let a small file fill memory.
        let total = media.iter().fold(0_u64, |total, entry| total.saturating_add(entry.bytes.size()));
        ensure(total <= file.size(), "its media overlaps")?;
        Ok(Self { version, manifest, media })
    }

    /// One blob or bake.
    pub fn entry(&self, hash: MediaHash) -> Option<&MediaEntry> {
        self.media.binary_search_by_key(&hash, |entry| entry.hash).ok().map(|index| &self.media[index])
    }
}

/// WebAssembly goes by way of a tree of values, which takes more memory but far less code.
fn decode(cbor: &[u8]) -> Result<Manifest, ciborium::de::Error<std::io::Error>> {
    if !cfg!(target_family = "wasm") {
        return ciborium::from_reader(cbor);
    }
    let tree: ciborium::Value = ciborium::from_reader(cbor)?;
    tree.deserialized().map_err(|ciborium::value::Error::Custom(reason)| ciborium::de::Error::Semantic(None, reason))
}

/// Returns the format's version and the table of sections.
fn read_header(file: &Region) -> Result<(u32, Vec<u8>), FormatError> {
    let found = file.size();
    let start = file.read_range(0, found.min(HEADER_BYTES))?;
    if start.starts_with(b"version https://git-lfs") {
        return Err(FormatError::LfsPointer);
    }
    if !start.starts_with(&MAGIC[..4]) {
        return Err(FormatError::NotABank);
    }
    ensure(found >= HEADER_BYTES, "the file ends inside its header")?;
    let mut fields = Fields(&start);
    ensure(fields.array()? == MAGIC, "its line endings were converted; mark banks as binary in version control")?;
    let (version, least_reader, expected, count) = (fields.u32()?, fields.u32()?, fields.u64()?, fields.u32()?);
    // Only the fields up to here are promised to keep their place.
    if least_reader > FORMAT_VERSION {
        return Err(FormatError::TooNew(least_reader));
    }
    let length = HEADER_BYTES + u64::from(count) * SECTION_BYTES + 4;
    ensure(count <= MAX_SECTIONS && length <= found, "the file ends inside its header")?;
    let header = file.read_range(0, length)?;
    let sections = unseal(&header, "its header")?.0[HEADER_BYTES as usize..].to_vec();
    if found < expected { Err(FormatError::Truncated { expected, found }) } else { Ok((version, sections)) }
}

/// Reads and verifies one section. Those with other tags are left for later versions.
fn section(file: &Region, table: &[u8], tag: [u8; 4], what: &str) -> Result<Vec<u8>, FormatError> {
    let damaged = |how| FormatError::damaged(format!("{what} {how}"));
    let row = table.chunks(SECTION_BYTES as usize).find_map(|row| row.strip_prefix(&tag));
    let mut fields = Fields(row.ok_or_else(|| damaged("is missing"))?);
    let (checksum, offset, length) = (fields.u32()?, fields.u64()?, fields.u64()?);
    let bytes = file.part(offset, length).map_err(|_| damaged("lies outside the file"))?.read_range(0, length)?;
    if crc32fast::hash(&bytes) == checksum { Ok(bytes) } else { Err(damaged("fails its checksum")) }
}
