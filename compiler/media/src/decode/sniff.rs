//! Tells formats apart by their first bytes, and names the usual impostors.

use super::{FileSlice, mpeg, tracker};
use crate::{Error, Result};

pub(super) enum Container {
    Wav,
    Aiff,
    Caf,
    Ogg,
    Mp4,
    Mpeg,
    Tracker,
    /// Left to symphonia's probe.
    Other,
}

impl Container {
    /// Whether its own sizes keep a tag at the end of the file apart, so that none has to be guessed at.
    pub fn states_its_end(&self) -> bool {
        matches!(self, Self::Wav | Self::Aiff | Self::Caf | Self::Mp4)
    }
}

/// Offset, signature and name.
const FOREIGN: &[(usize, &[u8], &str)] = &[
    (0, b"MThd", "MIDI"),
    (8, b"RMID", "MIDI"),
    (8, b"XWMA", "xWMA"),
    (0, b"\x30\x26\xb2\x75\x8e\x66\xcf\x11", "WMA"),
    (0, b"wvpk", "WavPack"),
    (0, b"MAC ", "Monkey's Audio"),
    (0, b"MPCK", "Musepack"),
    (0, b"TTA1", "True Audio"),
    (0, b"Creative Voice", "Creative VOC"),
    (28, b"Speex   ", "Speex"),
    (0, b".snd", "Sun AU"),
    (0, b"DSD ", "DSD"),
    (0, b"#!AMR", "AMR"),
    (0, b"FSB5", "FSB"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"\x1f\x8b\x08", "a gzip archive"),
    (0, b"\x1a\x45\xdf\xa3", "Matroska or WebM"),
];

/// Music that needs a player of its own, in the same form.
const FOREIGN_SONGS: &[(usize, &[u8], &str)] = &[
    (0, b"Extended Module:", "the XM tracker format"),
    (0, b"Extended module:", "the XM tracker format"),
    (0, b"IMPM", "the IT tracker format"),
    (0, b"tpm.", "the MPTM tracker format"),
    (44, b"SCRM", "the S3M tracker format"),
    (20, b"!Scream!", "the STM tracker format"),
    (0, b"MTM\x10", "the MTM tracker format"),
    (44, b"PTMF", "the PTM tracker format"),
    (0, b"MAS_UTrack", "the ULT tracker format"),
    (0, b"FAR\xfe", "the FAR tracker format"),
    (0, b"MMD0", "the MED tracker format"),
    (0, b"MMD1", "the MED tracker format"),
    (0, b"MMD2", "the MED tracker format"),
    (0, b"MMD3", "the MED tracker format"),
    (0, b"OKTASONG", "Oktalyzer's own format"),
    (0, b"DBM0", "DigiBooster's format"),
    (0, b"DIGI Booster", "DigiBooster's format"),
    (8, b"MODLVERS", "ProTracker 3.6's IFF format"),
    (1464, b"MTN\0", "SoundTracker 2.6's format"),
    (1464, b"IT10", "Ice Tracker's format"),
    (0, b"MO3\0", "a module packed as MO3"),
    (0, b"MO3\x01", "a module packed as MO3"),
    (0, b"MO3\x03", "a module packed as MO3"),
    (0, b"MO3\x04", "a module packed as MO3"),
    (0, b"MO3\x05", "a module packed as MO3"),
    (0, b"PP20", "a module packed by PowerPacker"),
    (0, b"XPKF", "a module packed by XPK"),
    (0, b"ziRCONia", "a module packed by MMCMP"),
    (0, b"\xc1\x83\x2a\x9e", "a module in an Unreal package"),
];

pub(super) fn container(file: &FileSlice) -> Result<Container> {
    let head = file.read_at(0, tracker::HEAD_BYTES)?;
    let has = |at: usize, signature: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(signature));

    if head.is_empty() {
        return Err(Error::new("the file is empty").hint("copy or export it again"));
    }
    // A module starts with its title, which can begin like any other format: "FORMULA ONE".
    let signature = tracker::signature_after_valid_header(&head);
    if signature.is_some() && tracker::is_module(&head) {
        return Ok(Container::Tracker);
    }
    let name_in = |table: &[(usize, &[u8], &'static str)]| table.iter().find(|row| has(row.0, row.1)).map(|row| row.2);
    let foreign_song = |name: &str| Error::unsupported(name).hint("render it to WAV or FLAC, with OpenMPT for example");
    if let Some(refusal) = name_in(FOREIGN).map(Error::unsupported).or_else(|| name_in(FOREIGN_SONGS).map(foreign_song))
    {
        return Err(refusal);
    }
    Ok(match head.get(..4).unwrap_or_default() {
        b"RIFF" | b"RIFX" | b"RF64" | b"BW64" | b"riff" => Container::Wav,
        b"FORM" => Container::Aiff,
        b"caff" => Container::Caf,
        b"OggS" => Container::Ogg,
        _ if has(4, b"ftyp") => Container::Mp4,
        b"\x00\x05\x16\x07" => {
            return Err(Error::new("it is the metadata that macOS keeps beside a file, not audio")
                .hint("delete the files whose names start with `._`"));
        }
        b"fLaC" => Container::Other,
        _ if tracker::is_module(&head) => Container::Tracker,
        _ => match signature {
            Some(unknown) => {
                return Err(foreign_song(&format!("a MOD file with the signature `{}`", unknown.escape_ascii())));
            }
            None if mpeg::is_mpeg(file)? => Container::Mpeg,
            None => not_text(&head).map(|()| Container::Other)?,
        },
    })
}

fn not_text(head: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start_matches('\u{feff}');
    if text.starts_with("version https://git-lfs") || text.starts_with("version https://hawser") {
        return Err(Error::new("it is a Git LFS pointer, not the audio itself")
            .hint("run `git lfs install` and `git lfs pull`; in CI, check out with LFS turned on"));
    }
    if text.starts_with("/annex/objects/") {
        return Err(Error::new("it is a git-annex pointer, not the audio itself").hint("run `git annex get`"));
    }
    if text.chars().all(|c| c.is_whitespace() || !(c.is_control() || c == '\u{fffd}')) {
        return Err(
            Error::new("it is text, not audio").hint("a failed download can leave a web page in a file's place")
        );
    }
    Ok(())
}
