//! Text files as editors save them: UTF-8, unless a byte-order mark or a stated encoding says otherwise.

use std::borrow::Cow;
use std::char::REPLACEMENT_CHARACTER;
use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use audiograph_schema::Name;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::atomic;
use crate::diagnostic::{Diagnostic, Place, SourceText};
use crate::syntax::find_outside_comments;

/// The largest source or scene that is read.
pub const MAX_FILE_BYTES: u64 = 64 << 20;

/// How a file's text is stored, so that saving can keep it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Plain UTF-8.
    #[default]
    Utf8,
    /// UTF-8 after a byte-order mark.
    Utf8Bom,
    /// UTF-16 after a byte-order mark, which Windows calls "Unicode".
    Utf16 {
        /// Whether the high byte comes first.
        big_endian: bool,
    },
}

/// A decoded file. Line endings are left as they were.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    /// The text, without any byte-order mark.
    pub text: String,
    /// How it was stored.
    pub encoding: Encoding,
}

/// Why a file is not text.
#[derive(Debug, thiserror::Error)]
pub enum TextError {
    /// The file could not be read.
    #[error("the file cannot be read: {0}")]
    Io(#[from] io::Error),
    /// The file is over a limit, of this many bytes.
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// Something that matters could not be decoded.
    #[error("this character is not valid Unicode")]
    Undecodable {
        /// The text, with U+FFFD for what could not be decoded.
        lossy: String,
        /// Where in `lossy` the first such place is.
        offset: usize,
    },
    /// It has zeros between its letters.
    #[error("the file has zero bytes in it, as UTF-16 with no byte-order mark has")]
    Zeros,
}

impl TextError {
    /// The diagnostic for this in the file called `name`.
    pub fn in_file(&self, name: &Name) -> Diagnostic {
        let error = Diagnostic::error(self.to_string());
        match self {
            Self::Undecodable { lossy, offset } => error
                .at(SourceText::new(name.clone(), &**lossy).place(*offset..offset + REPLACEMENT_CHARACTER.len_utf8()))
                .hint("open the file in the encoding that it was written in, and save it as UTF-8".to_owned()),
            Self::Zeros => error.at(Place::of_file(name.clone())).hint("save it again as UTF-8".to_owned()),
            _ => Diagnostic::error(format!("{name}: {self}")),
        }
    }
}

/// Reads and decodes a source or a scene.
pub fn read(path: &Path) -> Result<Text, TextError> {
    decode(read_bytes(path, MAX_FILE_BYTES)?)
}

pub(crate) fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, TextError> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > most {
        return Err(TextError::TooLarge(most));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most { Err(TextError::TooLarge(most)) } else { Ok(bytes) }
}

/// Decodes a source or a scene. What cannot be decoded is harmless in a comment.
pub fn decode(bytes: Vec<u8>) -> Result<Text, TextError> {
    let Decoded { text, encoding, has_errors } = Decoded::new(&bytes, UTF_8)?;
    match has_errors.then(|| find_outside_comments(&text, REPLACEMENT_CHARACTER)).flatten() {
        Some(offset) => Err(TextError::Undecodable { lossy: text.into(), offset }),
        None => Ok(Text { text: text.into(), encoding }),
    }
}

/// Any text file's text, with U+FFFD for what could not be decoded.
pub(crate) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// How to save it.
    pub encoding: Encoding,
    pub has_errors: bool,
}

impl<'a> Decoded<'a> {
    /// A byte-order mark wins over `stated`.
    pub fn new(bytes: &'a [u8], stated: &'static encoding_rs::Encoding) -> Result<Self, TextError> {
        let (text, used, has_errors) = stated.decode(bytes);
        // A stray zero is harmless. These would be the high bytes of the punctuation that every file has.
        if text.as_bytes().windows(3).take(4096).any(|bytes| matches!(bytes, [0, 1..=0x7F, 0])) {
            return Err(TextError::Zeros);
        }
        let encoding = if used == UTF_16LE || used == UTF_16BE {
            Encoding::Utf16 { big_endian: used == UTF_16BE }
        } else if stated == UTF_8 && encoding_rs::Encoding::for_bom(bytes).is_none() {
            Encoding::Utf8
        } else {
            // It holds any edit, and its mark overrules a code page, here and in a spreadsheet.
            Encoding::Utf8Bom
        };
        Ok(Self { text, encoding, has_errors })
    }
}

/// The bytes of `text` in `encoding`.
pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::Utf8Bom => ["\u{FEFF}", text].concat().into(),
        Encoding::Utf16 { big_endian } => {
            let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
            std::iter::once(0xFEFF).chain(text.encode_utf16()).flat_map(bytes).collect()
        }
    }
}

/// Replaces a file in one step: a reader sees the old text or the new, never a part.
pub fn write(path: &Path, text: &str, encoding: Encoding) -> io::Result<()> {
    let mut file = atomic::Staged::new(path)?;
    let mut bytes = encode(text, encoding);
    if encoding == Encoding::Utf8 && text.contains(REPLACEMENT_CHARACTER) {
        bytes = with_undecoded_words(&bytes, &std::fs::read(path).unwrap_or_default());
    }
    file.write_all(&bytes)?;
    file.commit()
}

/// Puts back the words of `old` that could not be decoded, so that saving does not spoil a comment in a code page.
fn with_undecoded_words(new: &[u8], old: &[u8]) -> Vec<u8> {
    let mut originals = HashMap::<Vec<u8>, VecDeque<&[u8]>>::new();
    let is_gap = |byte: &u8| byte.is_ascii_whitespace() || b"/*".contains(byte);
    for word in old.split(is_gap).filter(|word| str::from_utf8(word).is_err()) {
        originals.entry(String::from_utf8_lossy(word).as_bytes().into()).or_default().push_back(word);
    }
    let mut bytes = Vec::with_capacity(new.len());
    for run in new.chunk_by(|a, b| is_gap(a) == is_gap(b)) {
        bytes.extend(originals.get_mut(run).and_then(VecDeque::pop_front).unwrap_or(run));
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_comes_back_as_it_went() {
        let utf16 = [false, true].map(|big_endian| Encoding::Utf16 { big_endian });
        for encoding in [Encoding::Utf8, Encoding::Utf8Bom].into_iter().chain(utf16) {
            let text = String::from("(\r\n// café 🎵\r\n)");
            assert_eq!(decode(encode(&text, encoding)).unwrap(), Text { text, encoding });
        }
    }

    #[test]
    fn a_legacy_code_page_is_refused_at_its_first_byte_outside_a_comment() {
        assert!(matches!(decode(b"(\"caf\xE9\")".to_vec()), Err(TextError::Undecodable { offset: 5, .. })));
        assert!(matches!(decode(b"/*\xE9*/\"\xE9\"".to_vec()), Err(TextError::Undecodable { offset: 8, .. })));
    }

    #[test]
    fn utf16_with_no_mark_is_refused_with_the_fix() {
        for big_endian in [false, true] {
            let error = decode(encode("// Mix\n()", Encoding::Utf16 { big_endian })[2..].to_vec()).unwrap_err();
            assert_eq!(error.in_file(&"a".into()).hint.unwrap(), "save it again as UTF-8");
        }
    }

    #[test]
    fn saving_keeps_the_bytes_of_a_comment_in_a_code_page() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.audiograph");
        std::fs::write(&path, b"(a: 1) // d\xE9 d\xE8 \x93\xFA\x96\x7B\r\n").unwrap();
        let Text { text, encoding } = read(&path).unwrap();
        write(&path, &text.replace('1', "2"), encoding).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), b"(a: 2) // d\xE9 d\xE8 \x93\xFA\x96\x7B\r\n");
    }
}
