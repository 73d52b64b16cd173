//! Going to any moment of a recording, without rendering all that leads there.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use audiograph_dsp::BLOCK;

use super::{Material, Player, Recording, player::Checkpoint};
use crate::{Failure, Outcome};

/// The time that it takes to render from one checkpoint to the next, while they all fit in memory.
const SPACING: Duration = Duration::from_millis(150);
const MOST_BYTES: usize = 512 << 20;
/// How long changed assets play unheard, so that their tails ring and their compressors have settled.
const RUN_UP_S: u64 = 3;

/// A player that leaves checkpoints behind it. Whatever it has passed once, it plays again with the same samples.
pub struct Shuttle {
    player: Player,
    /// By frame, each with the time that rendering up to it takes.
    checkpoints: BTreeMap<u64, (Duration, Checkpoint)>,
    /// The same time for where the player stands.
    cost: Duration,
    most_bytes: usize,
}

/// The calls of a [`Shuttle`]'s recording, through other assets.
pub struct Remix {
    material: Material,
    /// With the frame that was last asked for, to which a loop comes back.
    playing: Option<(Player, u64, Checkpoint)>,
}

impl Shuttle {
    /// Stands at the recording's beginning.
    pub fn new(recording: &Recording, material: Material) -> Result<Self, Failure> {
        let mut player = Player::new(recording, material, None)?;
        let checkpoints = [(player.frame(), (Duration::ZERO, player.checkpoint()))].into();
        Ok(Self { player, checkpoints, cost: Duration::ZERO, most_bytes: MOST_BYTES })
    }

    /// Limits what its checkpoints take, which is otherwise 512 MiB. With less, they lie further apart.
    pub fn most_bytes(self, most_bytes: usize) -> Self {
        Self { most_bytes, ..self }
    }

    /// What they take now.
    pub fn bytes(&self) -> usize {
        self.checkpoints.values().map(|(_, checkpoint)| checkpoint.bytes()).sum()
    }

    /// Its player, which has the last block.
    pub fn player(&self) -> &Player {
        &self.player
    }

    /// See [`Player::follow`].
    pub fn follow(&mut self, longer: &Recording) -> bool {
        self.player.follow(longer)
    }

    /// Renders the next block. Returns false at the recording's end.
    pub fn advance(&mut self) -> Result<bool, Failure> {
        let began = Instant::now();
        if self.player.advance()?.is_none() {
            return Ok(false);
        }
        self.cost += began.elapsed();
        match self.checkpoints.range(..=self.player.frame()).next_back() {
            Some((&frame, (cost, _))) if frame == self.player.frame() => self.cost = *cost,
            Some((_, (cost, _))) if self.cost < *cost + SPACING => {}
            _ => self.leave_checkpoint(),
        }
        Ok(true)
    }

    /// Goes to the block that holds a frame of the audio clock, or as near as the recording reaches. `goes_on` is told
    /// how far it has come, from 0 to 1, and can give up.
    pub fn seek(&mut self, frame: u64, goes_on: impl Fn(f32) -> bool) -> Outcome {
        let frame = block_start(frame).max(self.player.recording().first_frame());
        self.approach(frame);
        let from = self.player.frame();
        while self.player.frame() < frame
            && goes_on((self.player.frame() - from) as f32 / (frame - from) as f32)
            && self.advance()?
        {}
        if self.player.frame() != from {
            // A loop comes back here.
            self.leave_checkpoint();
        }
        Ok(())
    }

    /// Goes to the last checkpoint up to `frame`, unless it stands nearer already.
    fn approach(&mut self, frame: u64) {
        let Some((&at, (cost, checkpoint))) = self.checkpoints.range(..=frame).next_back() else { return };
        if !(at..=frame).contains(&self.player.frame()) {
            self.player.rewind(checkpoint);
            self.cost = *cost;
        }
    }

    fn leave_checkpoint(&mut self) {
        let here = self.player.frame();
        self.checkpoints.entry(here).or_insert_with(|| (self.cost, self.player.checkpoint()));
        while self.bytes() > self.most_bytes {
            // The one whose neighbours are nearest to each other is missed least.
            let all = Vec::from_iter(self.checkpoints.iter().map(|(frame, (cost, _))| (*frame, *cost)));
            let spare = all
                .windows(3)
                .filter(|three| three[1].0 != here)
                .min_by_key(|three| three[2].1.saturating_sub(three[0].1));
            let Some(three) = spare else { return };
            self.checkpoints.remove(&three[1].0);
        }
    }
}

impl Remix {
    /// It has to [`seek`](Self::seek) before it can play.
    pub fn new(material: Material) -> Self {
        Self { material, playing: None }
    }

    /// A player that stands on the block that holds `frame`. It goes on from how things stood in the recording a few
    /// seconds earlier. `goes_on` is as for [`Shuttle::seek`].
    pub fn seek(
        &mut self,
        recorded: &mut Shuttle,
        frame: u64,
        goes_on: impl Fn(f32) -> bool,
    ) -> Result<&mut Player, Failure> {
        let recording = recorded.player.recording().clone();
        let frame = block_start(frame).max(recording.first_frame());
        let run_up = frame.saturating_sub(RUN_UP_S * u64::from(recording.sample_rate()))..=frame;
        let (mut player, landing) = match self.playing.take() {
            Some((player, landed, checkpoint)) if run_up.contains(&player.frame()) => {
                (player, Some((landed, checkpoint)))
            }
            Some((mut player, landed, checkpoint)) if run_up.contains(&landed) => {
                player.rewind(&checkpoint);
                (player, Some((landed, checkpoint)))
            }
            _ => {
                recorded.seek(*run_up.start(), &goes_on)?;
                (recorded.player.branch(self.material.clone())?, None)
            }
        };
        player.follow(&recording);
        while player.frame() < frame && goes_on(1.0) && player.advance()?.is_some() {}
        let (landed, checkpoint) = landing.unwrap_or_else(|| (player.frame(), player.checkpoint()));
        Ok(&mut self.playing.insert((player, landed, checkpoint)).0)
    }
}

fn block_start(frame: u64) -> u64 {
    frame - frame % BLOCK as u64
}
