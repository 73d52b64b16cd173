//! A recording's output, rendered once and kept in a temporary file.
//!
//! A mixer cannot start in the middle of a recording, so reaching a moment costs all that came before. The tape pays that
//! once: what it has passed can be heard at once, and what comes later goes on from where it stands.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use audiograph_dsp::BLOCK;
use audiograph_runtime::tools::Remote;
use audiograph_schema::Speakers;
use audiograph_tools::replay::{Material, Player, Recording};

use crate::document::Outcome;

/// About 2.7 s at 48 kHz.
const PAGE_FRAMES: usize = 1024 * BLOCK;
/// About 46 minutes of stereo. Beyond that the oldest pages are written over. Silence takes no room.
const MOST_BYTES: u64 = 1 << 30;

/// Some frames of the output, in one layout.
#[derive(Clone)]
pub struct Page {
    /// On the audio clock.
    pub start: u64,
    pub speakers: Speakers,
    pub channels: Vec<Vec<f32>>,
}

impl Page {
    fn empty(start: u64, speakers: Speakers) -> Self {
        Page { start, speakers, channels: vec![Vec::new(); speakers.channels()] }
    }

    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }
}

struct Stored {
    frames: usize,
    speakers: Speakers,
    /// Empty for silence.
    bytes: Range<u64>,
}

pub struct Tape {
    pub recording: Recording,
    /// Why it plays through the assets as they are now, though the recorded ones were asked for.
    pub substitution: Option<String>,
    player: Player,
    file: File,
    stored: BTreeMap<u64, Stored>,
    written_to: u64,
    /// The page that the player is filling.
    open: Page,
}

impl Tape {
    /// Plays `recording` with `material`, or else with `substitute`.
    pub fn new(recording: Recording, material: Material, substitute: Option<Material>) -> Outcome<Self> {
        let play = |material| Player::new(&recording, material, None).map_err(|failure| failure.to_string());
        let (player, substitution) = match (play(material), substitute) {
            (Err(why), Some(substitute)) => (play(substitute)?, Some(why)),
            (player, _) => (player?, None),
        };
        let open = Page::empty(player.frame(), player.renderer().speakers());
        let file = tempfile::tempfile().map_err(unwritable)?;
        Ok(Tape { recording, substitution, player, file, stored: BTreeMap::new(), written_to: 0, open })
    }

    /// Goes on into a later copy of the recording. Returns false if that is of another game.
    pub fn follow(&mut self, longer: &Recording) -> bool {
        self.player.follow(longer).then(|| self.recording = longer.clone()).is_some()
    }

    pub fn remote(&self) -> Remote {
        self.player.remote()
    }

    /// Renders one more block. Returns false at the recording's end.
    pub fn advance(&mut self) -> Outcome<bool> {
        let start = self.player.frame();
        if self.player.advance().map_err(|failure| failure.to_string())?.is_none() {
            return Ok(false);
        }
        let speakers = self.player.renderer().speakers();
        if self.open.frames() == PAGE_FRAMES || self.open.speakers != speakers {
            let full = std::mem::replace(&mut self.open, Page::empty(start, speakers));
            self.store(&full).map_err(unwritable)?;
        }
        let blocks = self.player.renderer().output();
        self.open.channels.iter_mut().zip(blocks).for_each(|(channel, block)| channel.extend_from_slice(&block[..]));
        Ok(true)
    }

    /// Renders until `frame` is on the tape, or the recording ends. `goes_on` is told how far it has come, from 0 to 1.
    pub fn wind(&mut self, frame: u64, goes_on: impl Fn(f32) -> bool) -> Outcome {
        let (frame, first) = (frame.max(self.recording.first_frame()), self.recording.first_frame());
        if frame < self.open.start && self.find(frame).is_none() {
            self.player.seek(first, || false).map_err(|failure| failure.to_string())?;
            (self.stored, self.open) = (BTreeMap::new(), Page::empty(first, self.player.renderer().speakers()));
        }
        let from = self.player.frame();
        while self.player.frame() <= frame && self.advance()? {
            let done = self.player.frame() - from;
            if done.is_multiple_of(PAGE_FRAMES as u64 / 4) && !goes_on(done as f32 / (frame + 1 - from) as f32) {
                break;
            }
        }
        Ok(())
    }

    /// The beginning of `frames`, as far as one page has it. `None` beyond the recording's end.
    pub fn read(&mut self, frames: Range<u64>, goes_on: impl Fn(f32) -> bool) -> Outcome<Option<Page>> {
        self.wind(frames.start, &goes_on)?;
        if frames.start >= self.open.start {
            self.wind(frames.end.min(self.open.start + PAGE_FRAMES as u64) - 1, goes_on)?;
        }
        let mut page = match self.find(frames.start) {
            Some(start) => self.load(start).map_err(unwritable)?,
            None => self.open.clone(),
        };
        let [skipped, end] = [frames.start, frames.end].map(|frame| frame.saturating_sub(page.start) as usize);
        for channel in &mut page.channels {
            channel.truncate(end);
            channel.drain(..skipped.min(channel.len()));
        }
        page.start += skipped as u64;
        Ok(Some(page).filter(|page| page.frames() > 0))
    }

    /// Where the stored page that holds a frame starts.
    fn find(&self, frame: u64) -> Option<u64> {
        let (start, stored) = self.stored.range(..=frame).next_back()?;
        (frame < start + stored.frames as u64).then_some(*start)
    }

    fn store(&mut self, page: &Page) -> io::Result<()> {
        let mut bytes = Vec::new();
        if page.channels.iter().flatten().any(|&sample| sample != 0.0) {
            page.channels.iter().flatten().for_each(|sample| bytes.extend_from_slice(&sample.to_le_bytes()));
        }
        let at = if self.written_to + bytes.len() as u64 > MOST_BYTES { 0 } else { self.written_to };
        let span = at..at + bytes.len() as u64;
        self.stored.retain(|_, old| old.bytes.start.max(span.start) >= old.bytes.end.min(span.end));
        self.file.seek(SeekFrom::Start(at))?;
        self.file.write_all(&bytes)?;
        self.written_to = span.end;
        self.stored.insert(page.start, Stored { frames: page.frames(), speakers: page.speakers, bytes: span });
        Ok(())
    }

    fn load(&mut self, start: u64) -> io::Result<Page> {
        let Stored { frames, speakers, bytes: span } = &self.stored[&start];
        let mut bytes = vec![0; 4 * frames * speakers.channels()];
        self.file.seek(SeekFrom::Start(span.start))?;
        self.file.read_exact(&mut bytes[..(span.end - span.start) as usize])?;
        let channel = |samples: &[[u8; 4]]| samples.iter().copied().map(f32::from_le_bytes).collect();
        Ok(Page { start, speakers: *speakers, channels: bytes.as_chunks().0.chunks(*frames).map(channel).collect() })
    }
}

fn unwritable(error: io::Error) -> String {
    format!("The recording's sound cannot be kept in the temporary folder: {error}")
}
