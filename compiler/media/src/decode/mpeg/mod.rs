//! MP3 and the other layers of MPEG audio.
//!
//! The format has no container, so files are often joined byte for byte. Each part then has a header, a delay and a
//! padding of its own, and perhaps other channels or another rate. symphonia's reader knows only of the first.

mod header;
mod part;
mod scan;

use super::outer::Outer;
use super::tags::Gapless;
use super::{FileSlice, Source};
use crate::shape::resample::{Edges, Resampled, convert};
use crate::{Error, Result, Signal, Sink};
use header::Summary;
use part::Part;
use scan::{Item, Packet, Scanner};

/// The decoder's own delay, which encoders leave out of what they state.
pub(super) const DECODER_DELAY: u64 = 529;

/// How much junk may come before the first frame.
const MOST_JUNK: u64 = 1 << 20;

pub(super) fn is_mpeg(file: &FileSlice) -> Result<bool> {
    let mut scanner = Scanner::new(file);
    for start in 0..file.size().min(MOST_JUNK) {
        if scanner.starts_stream(start)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The packets from one header to the next, or to a change of rate or layer.
struct Run {
    gapless: Option<Gapless>,
    packets: Vec<Packet>,
}

/// `gapless` is what a tag before the file says.
pub(super) fn open(file: &FileSlice, gapless: Option<Gapless>) -> Result<Source> {
    let runs = runs(file, gapless)?;
    let headers = || runs.iter().flat_map(|run| &run.packets).map(|packet| packet.header);
    let (Some(sample_rate), Some(channels)) =
        (headers().map(|header| header.sample_rate).max(), headers().map(|header| header.channels.into()).max())
    else {
        return Err(Error::truncated("it ends before its first whole packet"));
    };

    let (mut parts, mut left) = (Vec::new(), headers().map(|header| header.samples()).sum());
    for Run { gapless, packets } in &runs {
        parts.extend(Part::divide(file, packets, *gapless, left, channels)?);
        left -= packets.len() as u64 * packets[0].header.samples();
    }
    parts.retain(|part| part.frames() > 0);
    let frames = parts.iter().map(|part| convert(part.frames(), (part.sample_rate(), sample_rate))).sum();
    let decode = Box::new(move |sink: &mut Sink| {
        parts.iter().try_for_each(|part| match part.sample_rate() {
            rate if rate == sample_rate => part.play(sink),
            rate => {
                Resampled::new(Box::new(part.clone()), part.frames(), (rate, sample_rate), Edges::Silence)?.play(sink)
            }
        })
    });
    Ok(Source { frames: Some(frames), ..Source::new(sample_rate, channels, None, decode)? })
}

/// None of them is empty.
fn runs(file: &FileSlice, gapless: Option<Gapless>) -> Result<Vec<Run>> {
    let (mut scanner, mut runs) = (Scanner::new(file), Vec::<Run>::new());
    // Set between a header and the first packet that it describes.
    let mut announced = Some(gapless);
    while let Some(item) = scanner.next()? {
        match item {
            Item::Summary(Summary::Gapless(gapless)) => announced = Some(Some(gapless)),
            Item::Summary(Summary::Other) => announced = Some(announced.flatten()),
            Item::Tag(tag) => {
                let mut outer = Outer::default();
                outer.read(&tag);
                announced = outer.tags.gapless().map(Some).or(announced);
            }
            Item::Audio(packet) => match (announced.take(), runs.last_mut()) {
                (None, Some(run)) if run.packets[0].header.is_like(packet.header) => run.packets.push(packet),
                (gapless, _) => runs.push(Run { gapless: gapless.flatten(), packets: vec![packet] }),
            },
        }
    }
    Ok(runs)
}
