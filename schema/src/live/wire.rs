//! Greetings and frames.

use std::io::{self, Read};

use serde::{Serialize, de::DeserializeOwned};

const MAGIC: [u8; 8] = *b"AGRAPHLK";

/// The protocol's version. Both sides must have the same.
pub const VERSION: u32 = 2;
/// The largest frame that is read from a peer that has not been let in yet.
pub const MAX_HELLO_BYTES: usize = 4 << 10;
/// The largest frame.
pub const MAX_FRAME_BYTES: usize = 32 << 20;

/// Why a link cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// The connection failed, ended or timed out.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The peer speaks some other protocol.
    #[error("the other side is not Audiograph")]
    Stranger,
    /// The peer has another version of this one.
    #[error(
        "{older} needs a newer Audiograph: the other side speaks version {0} of the link, and this side version {VERSION}",
        older = older_side(.0)
    )]
    Version(u32),
    /// A frame is over the limit.
    #[error("a message of {size} bytes is over the limit of {limit}")]
    TooLarge {
        /// Its length.
        size: usize,
        /// The limit.
        limit: usize,
    },
    /// A frame holds no message that this version knows.
    #[error("a message cannot be read: {0}")]
    Malformed(String),
}

fn older_side(theirs: &u32) -> &'static str {
    if *theirs > VERSION { "this side" } else { "the other side" }
}

/// The first bytes that each side sends. Their layout never changes, so any two versions can tell each other apart.
pub fn greet() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes()].concat()
}

fn read_array<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

/// Reads and checks the other side's greeting.
pub fn read_greeting(from: &mut impl Read) -> Result<(), WireError> {
    if read_array(from)? != MAGIC {
        return Err(WireError::Stranger);
    }
    match u32::from_le_bytes(read_array(from)?) {
        VERSION => Ok(()),
        other => Err(WireError::Version(other)),
    }
}

/// One message as a frame.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>, WireError> {
    let mut frame = vec![0; 4];
    ciborium::into_writer(message, &mut frame).map_err(|error| WireError::Malformed(error.to_string()))?;
    let size = frame.len() - 4;
    if size > MAX_FRAME_BYTES {
        return Err(WireError::TooLarge { size, limit: MAX_FRAME_BYTES });
    }
    frame[..4].copy_from_slice(&(size as u32).to_le_bytes());
    Ok(frame)
}

/// Reads one frame of at most `limit` bytes. Memory grows with what arrives, not with what the peer announces.
pub fn read_frame<T: DeserializeOwned>(from: &mut impl Read, limit: usize) -> Result<T, WireError> {
    let size = u32::from_le_bytes(read_array(from)?) as usize;
    if size > limit {
        return Err(WireError::TooLarge { size, limit });
    }
    let mut bytes = Vec::new();
    if from.take(size as u64).read_to_end(&mut bytes)? < size {
        return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
    }
    ciborium::from_reader(&bytes[..]).map_err(|error| WireError::Malformed(error.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::ToGame;

    #[test]
    fn the_handshake_differs_from_version_1_by_its_number_alone() {
        let frozen = b"AGRAPHLK\x02\0\0\0\x11\0\0\0\xa1\x65Hello\xa1\x65token\x62ab";
        let hello = ToGame::Hello { token: "ab".into() };
        assert_eq!([greet(), encode(&hello).unwrap()].concat(), frozen);
        let mut bytes = &frozen[..];
        read_greeting(&mut bytes).unwrap();
        assert_eq!(read_frame::<ToGame>(&mut bytes, MAX_HELLO_BYTES).unwrap(), hello);
    }

    #[test]
    fn another_version_or_protocol_is_named() {
        assert!(matches!(read_greeting(&mut &b"AGRAPHLK\x01\0\0\0"[..]), Err(WireError::Version(1))));
        assert!(matches!(read_greeting(&mut &b"AGRAPHLK\x07\0\0\0"[..]), Err(WireError::Version(7))));
        assert!(matches!(read_greeting(&mut &b"GET / HTTP/1.1\r\n"[..]), Err(WireError::Stranger)));
    }

    #[test]
    fn a_frame_over_the_limit_is_refused_by_its_length_alone() {
        let error = read_frame::<ToGame>(&mut &u32::MAX.to_le_bytes()[..], MAX_FRAME_BYTES).unwrap_err();
        assert!(matches!(error, WireError::TooLarge { limit: MAX_FRAME_BYTES, .. }));
    }
}
