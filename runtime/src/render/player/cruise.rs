//! A short way through the block for the commonest instance: one clip in mid-flight, which only moves.
//!
//! It leaves out the steps of [`serve`](Act::serve) and [`play`](Act::play) that would change nothing, so it gives the
//! same bytes. Any command for the instance, any edit, and any change of a bus's speed puts it back on the long way.

use audiograph_dsp::{BLOCK, MAX_STEP, UNIT_STEP};

use super::{
    Act,
    part::{INAUDIBLE, Reaches},
};
use crate::{
    boundary::Reason,
    render::{mixer::LONGEST_SLEEP, pool::Id, ranking::Ranking, source::Stretch},
};

/// The frames of a clip that two blocks can cover at the highest pitch.
const LAST_STRETCH: i64 = (2 * BLOCK as u64 * (MAX_STEP / UNIT_STEP)) as i64;

#[derive(Clone, Copy)]
pub(in crate::render) struct Cruise {
    playhead: Id,
    /// The revision of the buses that its sends and `reaches` were worked out for.
    buses_seen: u64,
    reaches: Reaches,
    /// Whether its sends have changed since its lane was last told them.
    has_new_sends: bool,
    course: Course,
}

/// What [`play`](Act::play) last came to, if it would come to the same again.
#[derive(Clone, Copy)]
enum Course {
    Unsettled,
    /// It has a voice, with no fade or ramp of its own, and nothing to report within the stretch.
    Mixed {
        lane: Id,
        channels: u8,
        stretch: Stretch,
    },
    /// It has no voice, and keeps time.
    Virtual,
}

/// A stretch in which a cruising instance without a voice has nothing to do but keep time.
pub(in crate::render) struct Lull {
    pub blocks: u64,
    pub is_out_of_range: bool,
    /// Its loudness before `reaches` and its place.
    pub level: f32,
    pub reaches: Reaches,
}

impl Act<'_> {
    /// Whether it can cruise, now that it has been served in full.
    #[inline]
    pub(super) fn find_cruise(&self) -> Option<Cruise> {
        let me = &*self.me;
        let is_plain = self.program.curves.is_empty() && me.bed_of.is_none() && me.parts.is_none();
        if !is_plain || u64::from(me.calm_blocks) <= LONGEST_SLEEP || me.window.is_leaving() || self.is_paused() {
            return None;
        }
        let id = self.sole_playhead().filter(|&id| me.playheads == Some(id))?;
        let playhead = &self.stage.playheads[id];
        let is_steady = playhead.next.is_none() && playhead.has_begun && !playhead.window.is_leaving();
        let is_free = me.is_running && me.ending.is_none() && !me.is_held;
        (is_steady && is_free && !playhead.take()?.sound.is_streamed()).then(|| Cruise {
            playhead: id,
            buses_seen: self.stage.buses.revision,
            reaches: self.reaches(me.root_part),
            has_new_sends: false,
            course: Course::Unsettled,
        })
    }

    /// Notes what a full [`play`](Self::play) came to.
    pub(super) fn settle_cruise(&mut self) {
        let me = &*self.me;
        let Some(cruise) = me.cruise.filter(|_| me.ending.is_none() && !me.is_held) else {
            return self.me.cruise = None;
        };
        let playhead = &self.stage.playheads[cruise.playhead];
        let course = match me.lanes {
            _ if self.program.crowd.is_some() || me.share.is_some() => None,
            None => (!me.is_voiced).then_some(Course::Virtual),
            Some(lane) if me.silence.is_none() && me.window.is_open(me.clock) && self.stage.lanes.is_alone(lane) => {
                let channels = playhead.format().1 as u8;
                playhead.plain_stretch(me.clock).map(|stretch| Course::Mixed { lane, channels, stretch })
            }
            Some(_) => None,
        };
        self.me.cruise = Some(Cruise { course: course.unwrap_or(Course::Unsettled), has_new_sends: false, ..cruise });
    }

    /// Stands in for [`serve`](Self::serve), unless it returns false.
    #[inline(always)]
    pub fn serve_cruising(&mut self, id: Id, ranking: &mut Ranking) -> bool {
        let Some(Cruise { playhead: playhead_id, buses_seen, .. }) = self.me.cruise else { return false };
        if self.me.caught_up != self.stage.time.block {
            self.catch_up();
        }
        let (me, stage) = (&mut *self.me, &mut *self.stage);
        let playhead = &mut stage.playheads[playhead_id];
        let longest_sleep = ((playhead.cursor.step * (LONGEST_SLEEP + 2) * BLOCK as u64) >> 32) as i64;
        if playhead.cursor.frame + longest_sleep + LAST_STRETCH >= playhead.timeline.end {
            return false;
        }
        let blocks = (stage.time.block - std::mem::replace(&mut me.served, stage.time.block)) as u32;
        (me.unrun_frames, me.outranked) = (0.0, None);
        let part = &mut stage.parts[me.root_part];
        if let (Some(tracker), Some(falloff)) = (&mut part.tracker, self.program.attenuation) {
            let before = tracker.pitch_ratio();
            tracker.advance(blocks, &stage.world, &self.mix.falloffs[falloff as usize]);
            if tracker.pitch_ratio() != before {
                playhead.tune(me.drive.ratio * tracker.pitch_ratio());
            }
        }
        let is_stale = buses_seen != stage.buses.revision || self.mix.zones.has_rooms();
        let Some(cruise) = me.cruise.as_ref().filter(|_| !is_stale && self.program.crowd.is_none()) else {
            self.bid_afresh(id, blocks, ranking);
            return true;
        };
        part.reach = cruise.reaches.times(part.gains());
        let gain = playhead.gain * part.reach;
        let had_voice = std::mem::replace(&mut playhead.is_voiced, gain > INAUDIBLE);
        if playhead.is_voiced {
            ranking.enter(self.program, had_voice, playhead.rms.max(1e-6) * gain, id, playhead_id);
        }
        true
    }

    #[inline(never)]
    fn bid_afresh(&mut self, id: Id, blocks: u32, ranking: &mut Ranking) {
        let (root, revision) = (self.me.root_part, self.stage.buses.revision);
        if self.me.cruise.is_some_and(|cruise| cruise.buses_seen != revision) {
            self.steer_sends();
        }
        self.steer_rooms(root, blocks);
        let (reaches, part) = (self.reaches(root), &mut self.stage.parts[root]);
        part.reach = reaches.times(part.gains());
        if let Some(cruise) = &mut self.me.cruise {
            (cruise.buses_seen, cruise.reaches, cruise.has_new_sends) = (revision, reaches, true);
        }
        self.bid(id, false, ranking);
    }

    /// Stands in for [`play`](Self::play) while it keeps its voice, unless it returns false.
    #[inline(always)]
    pub fn play_cruising(&mut self) -> bool {
        let (me, stage) = (&mut *self.me, &mut *self.stage);
        let Some(Cruise { playhead, course: Course::Mixed { lane, channels, stretch }, has_new_sends, .. }) =
            &mut me.cruise
        else {
            return false;
        };
        let (playhead, lane) = (&mut stage.playheads[*playhead], *lane);
        let out = stage.lanes.vacancy(usize::from(*channels));
        if !playhead.is_voiced || !playhead.play_within(*stretch, stage.kernels, out) {
            return false;
        }
        let has_new_sends = std::mem::take(has_new_sends);
        me.run_on(BLOCK as u64, &stage.end.shared);
        me.caught_up = stage.time.block + 1;
        stage.buses.strips[self.program.bus as usize].own_voices += 1;
        self.deliver_sole_lane(lane, has_new_sends);
        true
    }

    /// Stands in for [`play`](Self::play) while it lacks a voice for the same reason, unless it returns false.
    #[inline]
    pub fn rest_cruising(&mut self) -> bool {
        let me = &mut *self.me;
        let Some(Cruise { course: Course::Virtual, .. }) = me.cruise else { return false };
        match (me.silence, me.outranked) {
            (Some(Reason::OverBudget { .. }), Some(Reason::OverBudget { .. })) => me.silence = me.outranked,
            (Some(Reason::OutOfRange), None) if self.stage.parts[me.root_part].gains() == (0.0, 0.0) => {}
            _ => return false,
        }
        self.advance(BLOCK as u64, 0.0);
        self.me.caught_up = self.stage.time.block + 1;
        true
    }

    /// What lies ahead of it, once it has been played.
    pub fn lull(&self) -> Option<Lull> {
        let Some(Cruise { playhead, reaches, course: Course::Virtual, .. }) = self.me.cruise else { return None };
        let is_out_of_range = match self.me.silence? {
            Reason::OutOfRange => true,
            Reason::OverBudget { .. } => false,
            _ => return None,
        };
        let playhead = &self.stage.playheads[playhead];
        let frames_a_block = ((playhead.cursor.step * BLOCK as u64) >> 32) + 1;
        let blocks_to = |frame: i64| frame.saturating_sub(playhead.cursor.frame).max(0) as u64 / frames_a_block;
        // It wakes up to a turn late, and must then have as long to go as any other sleeper.
        let to_end = blocks_to(playhead.timeline.end - LAST_STRETCH).saturating_sub(3 * LONGEST_SLEEP);
        let blocks = blocks_to(playhead.next_cue()).min(to_end);
        Some(Lull { blocks, is_out_of_range, level: playhead.rms.max(1e-6) * playhead.gain, reaches })
    }
}
