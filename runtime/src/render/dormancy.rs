//! Among thousands of instances, a plain one that would not win a voice lies *dormant*. On its turn the mixer only
//! glances at a small record of it, which spares the cache the instance itself.

use audiograph_dsp::BLOCK;
use audiograph_schema::command::{Instance, Place};

use super::{
    mixer::{LONGEST_SLEEP, Mixer},
    player::{Act, Reaches},
    pool::Id,
    ranking::{Bar, worth},
    roster::Roster,
    space::Glimpse,
    stage::Stage,
};
use crate::linked::Mix;

/// The [`wake_at`](Roster::wake_at) of a dormant instance.
pub(super) const DORMANT: u64 = u64::MAX - 1;
/// How often it is served in full all the same, for its Doppler, its rooms and reports: 0.68 s at 48 kHz.
const LONGEST_DORMANCY: u64 = 16 * LONGEST_SLEEP;
/// This many players that lie side by side in memory take their turn together.
const NEIGHBOURS: usize = 16;

/// A sleeper's turn comes when this and the block add up to a multiple of its period, which spreads the work evenly.
pub(super) fn turn(id: Id) -> u64 {
    u64::from(id) / NEIGHBOURS as u64
}

#[derive(Clone, Copy, Default)]
pub(super) struct Dormant {
    handle: Instance,
    place: Place,
    falloff: u32,
    rank: u8,
    is_out_of_range: bool,
    /// Its occlusion and obstruction. They change gradually, which takes the instance itself.
    blocked: [f32; 2],
    /// Its loudness before its place and its buses have any effect.
    level: f32,
    reaches: Reaches,
    buses_seen: u64,
    /// The block in which it was last served.
    since: u64,
    /// The block from which it has something to do.
    until: u64,
    /// The position that it would have had on block zero, and the frames that this gains in a block.
    origin: f64,
    pace: f64,
    /// As of the last glance.
    pub distance_m: f32,
    pub loudness: f32,
}

impl Dormant {
    #[inline]
    fn claim(&self) -> u64 {
        if self.is_out_of_range { 0 } else { worth(self.rank, self.loudness) }
    }

    /// Whether it would still go without a voice, for the same reason.
    #[inline(always)]
    fn glance(&mut self, bar: Bar, mix: &Mix, stage: &Stage) -> bool {
        if stage.time.block >= self.until || self.buses_seen != stage.buses.revision {
            return false;
        }
        let glimpse = match self.place {
            Place::Flat => Some(Glimpse::FLAT),
            place => Glimpse::of(place, &stage.world, &mix.falloffs[self.falloff as usize]),
        };
        let Some(Glimpse { gains, distance_m, .. }) = glimpse.filter(|it| it.blocked == self.blocked) else {
            return false;
        };
        (self.distance_m, self.loudness) = (distance_m, self.level * self.reaches.times(gains));
        if gains == (0.0, 0.0) { self.is_out_of_range } else { !self.is_out_of_range && bar.stops(self.claim()) }
    }
}

impl Act<'_> {
    /// Its record, if it has just been played and can lie dormant.
    pub fn doze(&self, bar: Bar) -> Option<Dormant> {
        let (me, stage) = (&*self.me, &*self.stage);
        // A caption's bearing has to follow the listener.
        let lull = self.lull().filter(|lull| lull.is_out_of_range || self.program.source.caption.is_none())?;
        let tracker = stage.parts[me.root_part].tracker.as_ref();
        let pace = BLOCK as f64 * f64::from(me.drive.ratio);
        let mut dormant = Dormant {
            handle: me.handle,
            blocked: tracker.map_or([0.0; 2], |tracker| tracker.blocked()),
            place: tracker.map_or(Some(Place::Flat), |tracker| tracker.place())?,
            falloff: self.program.attenuation.unwrap_or(0),
            rank: self.program.rank,
            is_out_of_range: lull.is_out_of_range,
            level: lull.level,
            reaches: lull.reaches,
            buses_seen: stage.buses.revision,
            since: me.served,
            until: stage.time.block.saturating_add(lull.blocks),
            origin: me.position - me.caught_up as f64 * pace,
            pace,
            ..Dormant::default()
        };
        dormant.glance(bar, self.mix, stage).then_some(dormant)
    }
}

impl Roster {
    /// A player's record, if that is newer than its own state: while it is dormant, and from then until it is served.
    pub fn dormant(&self, id: Id) -> Option<&Dormant> {
        let state = &self.players[id].state;
        Some(&self.dormants[id as usize]).filter(|it| (it.handle, it.since) == (state.handle, state.served))
    }

    /// Has an instance served in full on its next turn, in case it is dormant.
    pub fn stir(&mut self, id: Id) {
        self.dormants[id as usize].until = 0;
    }
}

impl Mixer {
    /// Glances at the dormant instances whose turn it is, and wakes those that need it.
    #[inline(never)]
    pub fn tend_sleepers(&mut self) {
        // Each dormant instance counts among these.
        if self.virtual_voices == 0 {
            return;
        }
        let (Roster { wake_at, dormants, claims, players, .. }, stage) = (&mut self.roster, &self.stage);
        let (block, bar) = (stage.time.block, self.ranking.bar());
        self.awake.clear();
        let first = (block.wrapping_neg() % LONGEST_SLEEP) as usize * NEIGHBOURS;
        let (end, stride) = (wake_at.len(), LONGEST_SLEEP as usize * NEIGHBOURS);
        for id in (first..end).step_by(stride).flat_map(|first| first..end.min(first + NEIGHBOURS)) {
            if wake_at[id] == DORMANT {
                let dormant = &mut dormants[id];
                if !(block + turn(id as Id)).is_multiple_of(LONGEST_DORMANCY) && dormant.glance(bar, &self.mix, stage) {
                    claims[id] = dormant.claim();
                    let position = dormant.origin + (block + 1) as i64 as f64 * dormant.pace;
                    stage.end.shared.set_position(dormant.handle, (position as i64).max(0) as u64);
                    continue;
                }
                wake_at[id] = block;
            }
            if wake_at[id] == block {
                players.prefetch(id as Id);
                self.awake.push(id as Id);
            }
        }
        // Those that have slept are no longer in the cache. Asking for all of them first lets the waits overlap.
        for player in self.awake.iter().filter_map(|&id| players.get(id)) {
            stage.parts.prefetch(player.state.root_part);
            player.state.playheads.into_iter().for_each(|id| stage.playheads.prefetch(id));
        }
    }
}
