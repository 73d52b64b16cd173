//! Tells the game which lines are being spoken, and which captioned sounds are in range.

use audiograph_schema::{command::Instance as Handle, telemetry::Bearing};

use super::Instances;
use crate::{
    boundary::{Captioned, MAX_CAPTIONS, What},
    render::pools::Pools,
};

/// Blocks from one look at the captioned sounds to the next.
const PERIOD: u64 = 8;

#[derive(Clone)]
pub(in crate::render) struct Captions {
    /// The instances whose events have captions, and whether each was in range when last seen.
    followed: Vec<(Handle, bool)>,
    /// Whether the game has been shown captions, or lines, that it must be told are gone.
    has_listed_captions: bool,
    has_listed_lines: bool,
}

fn is_in_range(bearing: Option<Bearing>) -> bool {
    bearing.is_none_or(|bearing| bearing.in_range)
}

impl Captions {
    pub fn new(instances: usize) -> Self {
        Self { followed: Vec::with_capacity(2 * instances), has_listed_captions: false, has_listed_lines: false }
    }

    /// Waits for nothing: if the game is reading, the lists stay as they are until next time. Notifications never do.
    pub fn publish(&mut self, instances: &mut Instances, pools: &mut Pools) {
        for instance in instances.newly_captioned.drain(..).filter_map(|id| instances.roster.alive(id)) {
            let performance = &instance.performance;
            if self.followed.len() < 2 * instances.roster.pool.capacity() {
                self.followed.push((performance.handle, is_in_range(pools.bearing(performance.family.root_part))));
            }
        }
        let is_due = (!self.followed.is_empty() || self.has_listed_captions) && pools.time.block.is_multiple_of(PERIOD);
        if !is_due && !self.has_listed_lines && pools.dialogue.is_empty() {
            return;
        }
        let shared = pools.end.shared.clone();
        let mut report = shared.try_report();
        if let Some(report) = &mut report {
            report.lines.clear();
            report.lines.extend(pools.dialogue.speaking().map(|(handle, spoken)| (handle, spoken.clone())));
            self.has_listed_lines = !report.lines.is_empty();
        }
        if is_due {
            self.follow(report.as_mut().map(|report| &mut report.captions), instances, pools);
        }
    }

    fn follow(&mut self, mut listed: Option<&mut Vec<(Handle, Captioned)>>, instances: &Instances, pools: &mut Pools) {
        listed.iter_mut().for_each(|listed| listed.clear());
        self.followed.retain_mut(|(handle, was_in_range)| {
            let instance = instances.roster.find(*handle).map(|id| &instances.roster.pool[id]);
            let Some(instance) = instance.filter(|it| it.program.source.caption.is_some()) else { return false };
            // The clips of a `Scatter` each have a place of their own.
            let family = &instance.performance.family;
            let newest = pools.voices.of(family.parts).next();
            let bearing = pools.bearing(newest.map_or(family.root_part, |(_, voice, _)| voice.part));
            let (caption, in_range) = (Captioned { program: instance.program.clone(), bearing }, is_in_range(bearing));
            if !std::mem::replace(was_in_range, in_range) && in_range {
                instance.notify(pools.time.frame(), What::Caption(caption.clone()), pools);
            }
            if let Some(listed) = &mut listed
                && in_range
                && !instance.pause.is_asked
                && listed.len() < MAX_CAPTIONS
            {
                listed.push((*handle, caption));
            }
            true
        });
        self.has_listed_captions = listed.map_or(self.has_listed_captions, |listed| !listed.is_empty());
    }
}
