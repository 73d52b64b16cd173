//! The first half of the voices' block: where each part is, how loud that makes its voices, and which are mixed.

use audiograph_dsp::BLOCK;

use super::{Bid, Hold, INAUDIBLE, Inherited, Part, Settings, Standing, Surroundings, Voice, Voices, ranking::Ranking};
use crate::render::{
    alarms::Alarms,
    parameters::Watch,
    pool::{GroupId, Id, InstanceId, PartId, VoiceId, Worklist},
    time::{LONGEST_TURN, Time},
};

/// With more parts than this that are not mixed, each of those is placed only on its turn.
const CROWDED: usize = 64;
/// This many parts that lie side by side in memory take their turn together.
const NEIGHBOURS: usize = 16;

/// What has changed of the inputs that curves read.
#[derive(Clone, Copy)]
pub(in crate::render) struct Changed {
    /// Since the last block.
    pub now: Watch,
    /// The inputs in `now` that are labels, had been at rest, or move by themselves.
    pub sudden: Watch,
    /// Within the longest turn.
    pub lately: Watch,
}

impl Voices {
    /// Places the parts whose turn it is. Adds the instances among those, and among all that are mixed, whose curves must
    /// be read again to `stale`.
    #[inline(never)]
    pub fn place(
        &mut self,
        around: &Surroundings<'_>,
        changed: Changed,
        alarms: &mut Alarms,
        stale: &mut Worklist<InstanceId>,
    ) {
        let mut mixed = 0;
        for index in 0..self.playing.len() {
            self.playing.get(index + 4).inspect(|later| self.parts.prefetch(later.0, 2));
            let id = self.playing[index].0;
            let part = &mut self.parts[id];
            // A part can have several lanes.
            mixed += usize::from(part.lanes == Some(self.playing[index].1));
            let is_due = part.is_due(around);
            self.take_turn(id, is_due, (around, changed), alarms, stale);
        }
        let turn = match self.parts.len() - mixed {
            0 => return,
            1..=CROWDED => 1,
            waiting if waiting < 16 * CROWDED => LONGEST_TURN as usize / 2,
            _ => LONGEST_TURN as usize,
        };
        let span = self.parts.span();
        let first = (around.time.elapsed() / BLOCK as u64) as usize % turn * NEIGHBOURS;
        for first in (first..span).step_by(turn * NEIGHBOURS) {
            let ids = (first..span.min(first + NEIGHBOURS)).map(PartId::new);
            // They have long left the caches, and their loads should overlap.
            ids.clone().for_each(|id| self.prefetch_part(id));
            for part in ids.clone().filter_map(|id| self.parts.get(id)) {
                part.voices.into_iter().for_each(|voice| self.rows.prefetch(voice, 2));
                part.tracker.iter().for_each(|tracker| tracker.prefetch(around.world));
            }
            for id in ids {
                if self.parts.get(id).is_some_and(|part| !part.has_lanes()) {
                    self.take_turn(id, true, (around, changed), alarms, stale);
                }
            }
        }
    }

    /// Adds a part's instance to `stale` if its curves must be read again, and places it if it `is_due`.
    #[inline(always)]
    fn take_turn(
        &mut self,
        id: PartId,
        is_due: bool,
        (around, changed): (&Surroundings<'_>, Changed),
        alarms: &mut Alarms,
        stale: &mut Worklist<InstanceId>,
    ) {
        let part = &mut self.parts[id];
        let is_stale = part.is_stale(changed, around.time.block, is_due);
        if is_stale {
            stale.push(part.owner);
        }
        // Reading curves ends with a refresh in any case. But a curve that moves by itself may read the place.
        if is_due && (!is_stale || part.watch.meets(Watch::MOVING)) {
            self.refresh_part(id, around, alarms);
        }
    }

    #[inline(always)]
    pub fn prefetch_part(&self, id: PartId) {
        self.parts.prefetch(id, Part::PLACED_LINES);
    }

    #[inline(always)]
    pub fn prefetch_voice(&self, id: VoiceId) {
        self.rows.prefetch(id, 6);
    }

    #[inline]
    pub fn set(&mut self, id: PartId, settings: &Settings) {
        self.parts[id].set(settings);
    }

    /// Has the voices of a list of parts take what their groups now come to.
    #[inline]
    pub fn inherit(&mut self, list: Option<PartId>, inherited: impl Fn(GroupId) -> Inherited) {
        self.parts.for_each(list, |_, part| {
            self.rows.for_each(part.voices, |_, voice| voice.inherit(inherited(voice.group)));
            part.is_tuned = false;
        });
    }

    /// Brings the parts of a list up to this block, and has their voices bid again.
    #[inline]
    pub fn refresh(&mut self, list: Option<PartId>, around: &Surroundings<'_>, alarms: &mut Alarms) {
        let mut current = list;
        while let Some(id) = current {
            self.refresh_part(id, around, alarms);
            current = self.parts[id].next();
        }
    }

    fn refresh_part(&mut self, id: PartId, around: &Surroundings<'_>, alarms: &mut Alarms) {
        let (part, time) = (&mut self.parts[id], around.time);
        part.follow(around);
        let clock = part.clock.now(time);
        if let Some(ratio) = part.new_ratio() {
            part.ratio = ratio;
            part.is_tuned = true;
            self.rows.for_each(part.voices, |_, voice| {
                if voice.retune(ratio, clock.max(0) as f64) {
                    alarms.bring_forward(part.owner, part.clock.block_of(voice.alarm_time()));
                }
            });
        }
        let (reach, mut current) = (part.reach(), part.voices);
        while let Some(id) = current {
            let voice = &mut self.rows[id];
            current = voice.next;
            if score(id, voice, part, (reach, clock), time, &mut self.ranking) {
                self.changed.push(part.owner);
            }
        }
    }

    /// Holds a contest if one is needed. A voice that would win it with a bid from an earlier block must bid again
    /// first: if `stale` is given, such instances are added to it and nothing is decided; otherwise they wait.
    #[inline(never)]
    pub fn rank(&mut self, around: &Surroundings<'_>, stale: Option<&mut Worklist<InstanceId>>) -> bool {
        if self.ranking.is_settled() {
            return true;
        }
        let (rows, parts, time) = (&self.rows, &self.parts, around.time);
        let is_fresh = |id: VoiceId| parts[rows[id].part].placed >= time.block;
        match stale {
            None => self.ranking.contest(rows.span(), is_fresh),
            Some(stale) => {
                self.ranking.contest(rows.span(), |_| true);
                self.ranking
                    .promoted()
                    .filter(|&id| !is_fresh(id))
                    .for_each(|id| stale.push(parts[rows[id].part].owner));
                if stale.len() > 0 {
                    self.ranking.call_off();
                    return false;
                }
            }
        }
        self.weakest = self.ranking.decide().map_or(self.weakest, |id| parts[rows[id].part].event);
        self.movers.extend(self.ranking.demoted().map(|id| (id, Standing::Outranked)));
        self.movers.extend(self.ranking.promoted().map(|id| (id, Standing::Mixed)));
        while let Some((id, standing)) = self.movers.pop() {
            self.move_strand(id, standing, time);
        }
        true
    }

    /// Gives a voice a new standing, and with it those that it is joined to.
    pub(super) fn move_strand(&mut self, id: VoiceId, standing: Standing, time: &Time) {
        let (part_id, strand) = (self.rows[id].part, self.rows[id].strand);
        let part = &self.parts[part_id];
        self.rows.for_each(part.voices, |other, voice| {
            if other == id || voice.is_followed && voice.strand == strand {
                voice.standing = standing;
                voice.is_favoured = false;
                score(other, voice, part, (part.reach(), part.clock.now(time)), time, &mut self.ranking);
            }
        });
        self.changed.push(part.owner);
        if standing == Standing::Mixed {
            self.opening.push(part_id);
        }
    }
}

/// Works out a voice's loudness, and bids it. True if its standing changed.
#[inline(always)]
fn score(
    id: VoiceId,
    voice: &mut Voice,
    part: &Part,
    (reach, clock): (f32, i64),
    time: &Time,
    ranking: &mut Ranking,
) -> bool {
    let (gain, before) = (voice.inherited.gain * reach, voice.standing);
    let last_ramp = i64::from(time.ramp_blocks) * BLOCK as i64;
    let mut bid = Bid::NONE;
    if part.is_paused || gain <= INAUDIBLE {
        voice.standing = Standing::Inaudible;
    } else if part.is_windowed && !voice.is_leaving && part.is_under_window(voice, clock) {
        voice.standing = Standing::UnderWindow;
    } else if part.holds[Hold::Folded as usize] {
        voice.standing = Standing::Folded;
    } else if part.holds[Hold::Unseated as usize] {
        voice.standing = Standing::Unseated;
    } else if !(voice.is_leaving || voice.inherited.shut_at <= clock + last_ramp)
        || !(voice.is_ranked || voice.is_followed)
    {
        // The ends of clips and last fades keep the standing that they have, on the spare lanes.
        let is_mixed = before == Standing::Mixed;
        let loudness = if voice.rms > 1e-6 { voice.rms } else { 1e-6 } * gain;
        bid = Bid::new(part.rank, loudness, voice.strand, is_mixed || voice.is_favoured, is_mixed);
        voice.standing = if is_mixed || before == Standing::NoLane { before } else { Standing::Outranked };
    }
    ranking.bid(id, bid);
    voice.standing != before
}
