//! A piece of music, to and from a saved state.

use audiograph_schema::{EventId, command::Instance};

use super::{Piece, Plan, Score, Scores, Spot};
use crate::{
    linked::Music,
    render::time::{Time, is_time},
};

impl Piece {
    /// Its score, on an audio clock that reads zero now.
    pub fn saved(&self, scores: &Scores, time: &Time) -> Option<Score> {
        let score = scores.0[self.0?];
        Some(Score { lead: score.lead.shifted(-(time.block as i64)), ..score })
    }

    /// `None` if there is no room for its score.
    pub fn restore(mut score: Score, of: (Instance, EventId, u32), scores: &mut Scores, time: &Time) -> Option<Self> {
        (score.state.handle, score.state.event, score.state.node) = of;
        score.lead = score.lead.shifted(time.block as i64);
        // The beats that were announced ahead fall on other frames now.
        score.announced_s = score.at_s;
        scores.restore(score).map(|id| Self(Some(id)))
    }
}

impl Score {
    pub fn suits(&self, music: &Music) -> bool {
        let is_seconds = |seconds: f64| seconds.abs() < 1e9;
        let is_sound = |plan: Plan| {
            plan.next.suits(music)
                && is_seconds(plan.leave_s)
                && plan.leave_s > self.at_s - 1.0
                && (0.0..1e9).contains(&plan.enter_s)
        };
        self.now.suits(music)
            && self.plan.is_none_or(is_sound)
            && is_seconds(self.at_s)
            && is_time(self.beats_before)
            && is_time(self.began)
            && self.lap.is_sound()
            && self.lead.is_sound()
    }
}

impl Spot {
    fn suits(self, music: &Music) -> bool {
        self.segment.is_none_or(|segment| match self.bridging {
            Some(_) => (segment as usize) < music.segments.len(),
            None => music.section(self.label).is_some_and(|(_, section)| section.segments.contains(&segment)),
        })
    }
}
