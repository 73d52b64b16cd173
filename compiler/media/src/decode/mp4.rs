//! What symphonia leaves unread in an MP4 file: the edit list that trims the encoder's delay and padding.

use super::bytes::{Endian, Fields};
use super::{FileSlice, Source, demuxed};
use crate::{Error, Result};

pub(super) fn open(file: &FileSlice) -> Result<Source> {
    let (movie, end) = read_movie(file)?;
    let mut source = demuxed::open(&file.slice(0..end), None)?;
    if source.frames.is_none()
        && let Some((skip, frames)) = audible_part(&movie, source.sample_rate)
    {
        source.skip = skip;
        source.frames = frames;
        source.may_fall_short = true;
    }
    Ok(source)
}

/// The body of the `moov` box, and where the last whole box ends. A tag may follow that.
fn read_movie(file: &FileSlice) -> Result<(Vec<u8>, u64)> {
    let (file_size, mut at, mut movie) = (file.size(), 0, None);
    while at < file_size {
        let header = file.read_at(at, 16)?;
        let Some((id, header_size, size)) = box_header(&header, file_size - at) else { break };
        if size > file_size - at && matches!(&id, b"mdat" | b"moov" | b"moof") {
            return Err(Error::truncated(format!(
                "it declares {} bytes, and has {file_size}",
                at.saturating_add(size)
            )));
        }
        if size > file_size - at {
            break;
        }
        if &id == b"ftyp" && movie.is_some() {
            return Err(Error::joined());
        }
        if &id == b"moov" {
            movie = Some(file.read_at(at + header_size, size - header_size)?);
        }
        at += size;
    }
    Ok((movie.ok_or_else(|| Error::truncated("it has no index (`moov`), as when a recording is interrupted"))?, at))
}

/// A box's type, the size of its header, and its whole size.
fn box_header(bytes: &[u8], left: u64) -> Option<([u8; 4], u64, u64)> {
    let mut fields = Fields::new(bytes, Endian::Big);
    let (size, id) = (fields.u32()?, fields.id()?);
    let (header_size, size) = match size {
        0 => (8, left),
        1 => (16, fields.u64()?),
        size => (8, size.into()),
    };
    (size >= header_size).then_some((id, header_size, size))
}

fn children<'a>(mut bytes: &'a [u8], wanted: &[u8; 4]) -> impl Iterator<Item = &'a [u8]> {
    let all = std::iter::from_fn(move || {
        let (id, header_size, size) = box_header(bytes, bytes.len() as u64)?;
        Some((id, bytes.split_off(..size as usize)?.get(header_size as usize..)?))
    });
    all.filter(move |(id, _)| id == wanted).map(|(_, body)| body)
}

fn descend<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    path.iter().try_fold(bytes, |bytes, id| children(bytes, id).next())
}

/// The fields of a versioned box, and how wide its times are.
fn versioned(body: &[u8]) -> Option<(Fields<'_>, usize)> {
    Some((Fields::new(body.get(4..)?, Endian::Big), if body[0] == 1 { 8 } else { 4 }))
}

/// Ticks a second and duration, from `mvhd` or `mdhd`.
fn clock(body: &[u8]) -> Option<(u64, u64)> {
    let (mut fields, width) = versioned(body)?;
    fields.take(2 * width)?;
    Some((fields.u32().filter(|&scale| scale > 0)?.into(), fields.unsigned(width)?))
}

/// The frames to skip, and how many to keep if that is known.
fn audible_part(movie: &[u8], sample_rate: u32) -> Option<(u64, Option<u64>)> {
    let is_sound =
        |track: &&[u8]| descend(track, &[b"mdia", b"hdlr"]).and_then(|body| body.get(8..12)) == Some(b"soun");
    let track = children(movie, b"trak").find(is_sound)?;
    let (movie_scale, _) = clock(descend(movie, &[b"mvhd"])?)?;
    let (scale, duration) = clock(descend(track, &[b"mdia", b"mdhd"])?)?;
    let frames = |ticks: u64, scale: u64| (ticks as f64 * f64::from(sample_rate) / scale as f64).round() as u64;

    let (edited, start) = descend(track, &[b"edts", b"elst"]).and_then(first_edit).unwrap_or((0, 0));
    let (edited, stored) = (frames(edited, movie_scale), frames(duration.saturating_sub(start), scale));
    // The edit is timed on the movie's clock, often in milliseconds. Where the track's own length agrees, it is exact.
    let agrees = edited.abs_diff(stored) < frames(1, movie_scale).max(1);
    let length = if edited == 0 || agrees { stored } else { edited };
    let fragmented = descend(movie, &[b"mvex"]).is_some();
    Some((frames(start, scale), Some(length).filter(|&length| length > 0 && !fragmented)))
}

/// The duration and media time of the first edit that is not a gap.
fn first_edit(body: &[u8]) -> Option<(u64, u64)> {
    let (mut fields, width) = versioned(body)?;
    fields.u32()?;
    loop {
        let (duration, start, _rate) = (fields.unsigned(width)?, fields.unsigned(width)?, fields.u32()?);
        if start >> (width * 8 - 1) == 0 {
            return Some((duration, start));
        }
    }
}
