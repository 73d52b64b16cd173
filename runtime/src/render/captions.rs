//! Tells the game which lines are being spoken, and which captioned sounds are in range.

use audiograph_schema::{command::Instance, telemetry::Bearing};

use super::{
    dialogue::TurnState,
    mixer::Mixer,
    player::{Act, Phase},
    pool::Id,
    stage::Stage,
};
use crate::boundary::{Captioned, MAX_CAPTIONS, Note, What};
use crate::macros::report;

/// Blocks from one look at the captioned sounds to the next.
const PERIOD: u64 = 8;

/// The instances whose events have captions, and whether each was in range when last seen.
pub(super) type Captions = Vec<(Instance, bool)>;

fn is_in_range(bearing: Option<Bearing>) -> bool {
    bearing.is_none_or(|bearing| bearing.in_range)
}

impl Stage {
    pub fn bearing(&self, part: Id) -> Option<Bearing> {
        let tracker = self.parts[part].tracker.as_ref()?;
        let direction = tracker.direction();
        let level = libm::hypotf(direction.x, direction.z);
        Some(report!(Bearing {
            azimuth_deg: if level > 1e-6 { libm::atan2f(direction.x, -direction.z).to_degrees() } else { 0.0 },
            elevation_deg: libm::atan2f(direction.y, level).to_degrees(),
            distance_m: tracker.distance_m(),
            in_range: tracker.gain() > 0.0 || tracker.send_gain() > 0.0,
        }))
    }
}

impl Act<'_> {
    /// Reports the caption of an instance that starts `at` frames into the block, and starts following it.
    pub fn begin_caption(&mut self, at: f64) {
        let bearing = self.stage.bearing(self.me.root_part);
        if let Some(program) =
            self.stage.events[self.me.event as usize].program.clone().filter(|_| is_in_range(bearing))
        {
            self.notify(at, What::Caption(Captioned { program, bearing }));
        }
        if self.stage.captions.len() < self.stage.captions.capacity() {
            self.stage.captions.push((self.me.handle, is_in_range(bearing)));
        }
    }
}

impl Mixer {
    /// Waits for nothing: if the game is reading, the lists stay as they are until next time. Notifications never do.
    pub fn publish_speech(&mut self) {
        let Stage { dialogue, captions, time, end, .. } = &self.stage;
        let is_due = (!captions.is_empty() || self.are_captions_listed) && time.block.is_multiple_of(PERIOD);
        if !is_due && !dialogue.is_shown && dialogue.turns.is_empty() {
            return;
        }
        let shared = end.shared.clone();
        let mut report = shared.try_report();
        if let Some(report) = &mut report {
            report.lines.clear();
            for turn in &dialogue.turns {
                if let TurnState::Speaking { spoken, .. } = &turn.state {
                    report.lines.push((turn.owner.instance, spoken.clone()));
                }
            }
            self.stage.dialogue.is_shown = !report.lines.is_empty();
        }
        if is_due {
            self.follow_captions(report.as_mut().map(|report| &mut report.captions));
        }
    }

    fn follow_captions(&mut self, mut listed: Option<&mut Vec<(Instance, Captioned)>>) {
        let mut captions = std::mem::take(&mut self.stage.captions);
        listed.iter_mut().for_each(|listed| listed.clear());
        captions.retain_mut(|(instance, was_in_range)| {
            let player = self.roster.find(*instance).map(|id| &self.roster.players[id]);
            let Some(player) = player.filter(|it| it.state.phase != Phase::Over && it.program.source.caption.is_some())
            else {
                return false;
            };
            // The clips of a `Scatter` each have a place of their own.
            let newest = self.stage.playheads.list(player.state.playheads).next();
            let bearing = self.stage.bearing(newest.map_or(player.state.root_part, |(_, playhead)| playhead.part));
            let (caption, in_range) = (Captioned { program: player.program.clone(), bearing }, is_in_range(bearing));
            if !std::mem::replace(was_in_range, in_range) && in_range {
                let (frame, what) = (self.stage.time.frame(), What::Caption(caption.clone()));
                self.stage.end.notify(Note { frame, instance: *instance, event: player.program.id, what });
            }
            if let Some(listed) = &mut listed
                && in_range
                && !player.state.is_paused
                && listed.len() < MAX_CAPTIONS
            {
                listed.push((*instance, caption));
            }
            true
        });
        self.are_captions_listed = listed.map_or(self.are_captions_listed, |listed| !listed.is_empty());
        self.stage.captions = captions;
    }
}
