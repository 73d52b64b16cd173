//! A recording's output, rendered a page at a time from wherever it is asked for.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use audiograph_dsp::BLOCK;
use audiograph_runtime::tools::Remote;
use audiograph_schema::Speakers;
use audiograph_tools::Failure;
use audiograph_tools::replay::{Material, Player, Recording, Remix, Shuttle};

use crate::document::Outcome;
use crate::job::lock;

/// About 0.17 s at 48 kHz. The first must be rendered before anything is heard.
pub const PAGE_FRAMES: usize = 64 * BLOCK;

/// Some frames of the output, in one layout.
pub struct Page {
    /// On the audio clock.
    pub start: u64,
    pub speakers: Speakers,
    pub channels: Vec<Vec<f32>>,
}

impl Page {
    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }
}

pub struct Tape {
    pub recording: Recording,
    /// Why it plays through the assets as they are now, though the recorded ones were asked for.
    pub substitution: Option<String>,
    /// Shared with the tapes that play the same recording through edits.
    recorded: Arc<Mutex<Shuttle>>,
    remix: Option<Remix>,
    /// The last block that was rendered, of which the next page may need the rest.
    last: Option<Page>,
}

impl Tape {
    /// Plays `recording` with `material`, or else with `substitute`.
    pub fn new(recording: Recording, material: Material, substitute: Material) -> Outcome<Self> {
        let (shuttle, substitution) = match Shuttle::new(&recording, material) {
            Ok(shuttle) => (shuttle, None),
            Err(why) => (Shuttle::new(&recording, substitute).map_err(words)?, Some(words(why))),
        };
        Ok(Tape { recording, substitution, recorded: Arc::new(Mutex::new(shuttle)), remix: None, last: None })
    }

    /// The same recording through other assets.
    pub fn through(&self, material: Material) -> Self {
        let (recording, recorded) = (self.recording.clone(), self.recorded.clone());
        Tape { recording, substitution: None, recorded, remix: Some(Remix::new(material)), last: None }
    }

    /// Goes on into a later copy of the recording. Returns false if that is of another game.
    pub fn follow(&mut self, longer: &Recording) -> bool {
        lock(&self.recorded).follow(longer).then(|| self.recording = longer.clone()).is_some()
    }

    pub fn remote(&self) -> Remote {
        lock(&self.recorded).player().remote()
    }

    /// Renders one more block as it was recorded. Returns false at the recording's end.
    pub fn advance(&mut self) -> Outcome<bool> {
        lock(&self.recorded).advance().map_err(words)
    }

    /// Gets ready to play from `frame`. `goes_on` is told how far it has come, from 0 to 1.
    pub fn wind(&mut self, frame: u64, goes_on: impl Fn(f32) -> bool) -> Outcome {
        let mut recorded = lock(&self.recorded);
        match &mut self.remix {
            Some(remix) => remix.seek(&mut recorded, frame, goes_on).map(drop).map_err(words),
            None => recorded.seek(frame, goes_on).map_err(words),
        }
    }

    /// The beginning of `frames`, as far as one page has it. `None` beyond the recording's end.
    pub fn read(&mut self, frames: Range<u64>, goes_on: impl Fn(f32) -> bool) -> Outcome<Option<Page>> {
        let mut page = None::<Page>;
        let mut next = frames.start;
        while next < frames.end && page.as_ref().is_none_or(|page| page.frames() < PAGE_FRAMES) {
            let Some(block) = self.block_at(next, &goes_on)? else { break };
            let (speakers, channels) = (block.speakers, vec![Vec::new(); block.channels.len()]);
            let page = page.get_or_insert(Page { start: next, speakers, channels });
            if page.speakers != speakers {
                break;
            }
            let wanted = (next - block.start) as usize..BLOCK.min((frames.end - block.start) as usize);
            next += wanted.len() as u64;
            page.channels.iter_mut().zip(&block.channels).for_each(|(all, more)| all.extend(&more[wanted.clone()]));
        }
        Ok(page)
    }

    fn block_at(&mut self, frame: u64, goes_on: impl Fn(f32) -> bool) -> Outcome<Option<&Page>> {
        let holds_it = |block: &Page| (block.start..block.start + BLOCK as u64).contains(&frame);
        if !self.last.as_ref().is_some_and(holds_it) {
            let mut recorded = lock(&self.recorded);
            self.last = match &mut self.remix {
                Some(remix) => {
                    let player = remix.seek(&mut recorded, frame, goes_on).map_err(words)?;
                    player.advance().map_err(words)?.is_some().then(|| last_block(player))
                }
                None => {
                    recorded.seek(frame, goes_on).map_err(words)?;
                    recorded.advance().map_err(words)?.then(|| last_block(recorded.player()))
                }
            };
        }
        Ok(self.last.as_ref().filter(|block| holds_it(block)))
    }
}

fn last_block(player: &Player) -> Page {
    let channels = player.renderer().output().iter().map(|block| block.to_vec()).collect();
    Page { start: player.frame() - BLOCK as u64, speakers: player.renderer().speakers(), channels }
}

fn words(failure: Failure) -> String {
    failure.to_string()
}
