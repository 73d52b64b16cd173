//! The second half of the voices' block: each that sounds is resampled into its lane, and the lanes into the buses.

use audiograph_schema::Speakers;

use super::{
    GroupFades, Standing, Surroundings, Voices,
    inserts::Loan,
    lane::{Format, Outputs},
};
use crate::{
    linked::Mix,
    render::{
        buses::Buses,
        effects::Chain,
        pool::{InstanceId, LaneId, PartId, VoiceId, Worklist},
        space::World,
        time::Time,
    },
};

/// What voices are mixed into.
pub(in crate::render) struct Destination<'a> {
    pub mix: &'a Mix,
    pub time: &'a Time,
    pub world: &'a World,
    pub buses: &'a mut Buses,
    /// The music's tempo, for effects that follow it.
    pub bpm: Option<f32>,
}

impl Destination<'_> {
    #[inline(always)]
    fn around(&self) -> Surroundings<'_> {
        Surroundings { mix: self.mix, time: self.time, world: self.world, buses: self.buses }
    }
}

impl Voices {
    /// Gives each voice that has begun to sound a lane, and each lane that needs them its event's effects. Adds the
    /// instances that have been given effects to `equipped`.
    pub fn open_lanes(&mut self, to: &mut Destination<'_>, equipped: &mut Worklist<InstanceId>) {
        while let Some(id) = self.opening.pop() {
            let Some(part) = self.parts.get(id) else { continue };
            let (owner, has_effects) = (part.owner, !part.program.source.effects.is_empty());
            let mut current = part.voices;
            while let Some(voice) = current {
                current = self.rows[voice].next;
                self.open_lane(voice, has_effects, to.time);
            }
            let part = &mut self.parts[id];
            if part.has_lanes() && !std::mem::replace(&mut part.is_listed, true) {
                self.mixed.push(id);
            }
            let mut current = part.lanes.filter(|_| has_effects);
            while let Some(lane) = current {
                if self.lanes.pool[lane].loan.is_none() && self.is_fed(id, lane) {
                    self.lend_effects(id, lane, to);
                    equipped.push(owner);
                }
                current = self.lanes.pool[lane].next;
            }
        }
    }

    fn open_lane(&mut self, id: VoiceId, has_effects: bool, time: &Time) {
        let voice = &mut self.rows[id];
        let part = &mut self.parts[voice.part];
        if voice.lane.is_some() || !voice.is_sounding() || !part.clock.is_running() {
            return;
        }
        let (layout, channels) = voice.head.format();
        // Effects can make two sides differ.
        let is_dual_mono = !has_effects && voice.head.take().is_some_and(|take| take.is_dual_mono);
        voice.lane = self.lanes.find_or_add(&mut part.lanes, voice.part, Format { layout, channels, is_dual_mono });
        if voice.lane.is_none() {
            self.move_strand(id, Standing::NoLane, time);
        }
    }

    fn is_fed(&self, part: PartId, lane: LaneId) -> bool {
        self.rows.list(self.parts[part].voices).any(|(_, voice)| voice.lane == Some(lane))
    }

    /// If all of the event's effects are in use, the quietest tail fades out within this block, and gives up its own.
    fn lend_effects(&mut self, part: PartId, lane: LaneId, to: &mut Destination<'_>) {
        let event = self.parts[part].event;
        let chain = self.inserts[event as usize].lend().or_else(|| {
            let lanes = self.mixed.iter().flat_map(|&part| self.lanes.pool.list(self.parts[part].lanes));
            let loans = lanes.filter_map(|(id, lane)| Some((id, lane.loan?, lane.part)));
            let tails = loans.filter(|(id, loan, part)| loan.event == event && !self.is_fed(*part, *id));
            let (tail, _, owner) = tails.min_by(|a, b| a.1.tail.total_cmp(&b.1.tail))?;
            self.lanes.steer(tail, &self.parts[owner], &to.around());
            self.lanes.fade_out_tail(tail, &mut Outputs { buses: to.buses, inserts: &mut self.inserts, bpm: to.bpm });
            self.close_lane(owner, tail);
            self.inserts[event as usize].lend()
        });
        let lane = &mut self.lanes.pool[lane];
        lane.loan = chain.map(|chain| Loan { event, chain, tail: 0.0 });
        // A lane that was playing when its event gained its first effects has them fade in.
        if let Some(chain) = chain.filter(|_| lane.is_new) {
            self.inserts[event as usize].chains[chain].reset();
        }
    }

    fn close_lane(&mut self, part: PartId, lane: LaneId) {
        if let Some(Loan { event, chain, .. }) = self.lanes.pool[lane].loan {
            self.inserts[event as usize].take_back(chain);
        }
        self.lanes.remove(&mut self.parts[part].lanes, lane);
    }

    /// Visits the effects of each lane of a part.
    pub fn for_each_chain(&mut self, part: PartId, mut visit: impl FnMut(&mut Chain)) {
        for Loan { event, chain, .. } in self.lanes.pool.list(self.parts[part].lanes).filter_map(|it| it.1.loan) {
            visit(&mut self.inserts[event as usize].chains[chain]);
        }
    }

    #[inline(never)]
    pub fn mix(&mut self, groups: &impl GroupFades, to: &mut Destination<'_>) {
        self.mixed_count = 0;
        let mut kept = 0;
        for index in 0..self.mixed.len() {
            let id = self.mixed[index];
            let mut current = self.parts[id].lanes;
            while let Some(lane) = current {
                current = self.lanes.pool[lane].next;
                self.mix_lane(id, lane, groups, to);
            }
            let part = &mut self.parts[id];
            part.is_listed = part.has_lanes();
            if part.is_listed {
                self.mixed[kept] = id;
                kept += 1;
            } else {
                self.changed.push(part.owner);
            }
        }
        self.mixed.truncate(kept);
        self.lanes.finish(&mut Outputs { buses: to.buses, inserts: &mut self.inserts, bpm: to.bpm });
    }

    #[inline(always)]
    fn mix_lane(&mut self, part_id: PartId, id: LaneId, groups: &impl GroupFades, to: &mut Destination<'_>) {
        let (part, kernels) = (&self.parts[part_id], self.lanes.kernels);
        let (clock, mut is_fed, mut mixed) = (part.clock.now(to.time), false, 0);
        let mut current = part.voices;
        while let Some(voice) = current.map(|voice| &mut self.rows[voice]) {
            current = voice.next;
            if voice.lane != Some(id) {
                continue;
            }
            if !voice.is_sounding() || !part.clock.is_running() {
                voice.lane = None;
                self.changed.push(part.owner);
                continue;
            }
            let read = voice.head.read;
            voice.render(clock, (to.time, kernels), groups, &mut self.sources, self.lanes.input(id, is_fed));
            if std::mem::replace(&mut is_fed, true) {
                self.lanes.add_input(id);
            }
            if voice.head.read != read {
                self.changed.push(part.owner);
            }
            mixed += u32::from(voice.standing == Standing::Mixed);
        }
        if !self.lanes.feed(id, is_fed, &self.inserts) {
            return self.close_lane(part_id, id);
        }
        self.mixed_count += mixed;
        to.buses.strips[part.outputs()[0].bus as usize].own_voices += mixed;
        self.lanes.steer(id, part, &to.around());
        self.lanes.submit(id, &mut Outputs { buses: to.buses, inserts: &mut self.inserts, bpm: to.bpm });
    }

    /// Takes in an edit of the mix. The caller still holds the old one, and with it the head that it had.
    pub fn follow_mix(&mut self, old: &Mix, new: &Mix, blocks: u32) {
        self.lanes.headphones.set_head(new.head.as_ref().map(|(_, head)| head));
        for part in self.mixed.iter().map(|&id| &self.parts[id]) {
            let is_edited = |index: u32| old.falloffs.get(index as usize) != new.falloffs.get(index as usize);
            if part.falloff.is_some_and(is_edited) || old.project.hrtf != new.project.hrtf {
                self.lanes.soften(part.lanes, blocks);
            }
        }
    }

    /// Makes every lane glide to its gains on another layout.
    pub fn set_speakers(&mut self, speakers: Speakers, blocks: u32) {
        self.lanes.set_speakers(speakers, blocks);
    }

    /// Makes the lanes of a list of parts glide to whatever an edit has made of their panning.
    pub fn soften(&mut self, list: Option<PartId>, blocks: u32) {
        self.parts.list(list).for_each(|(_, part)| self.lanes.soften(part.lanes, blocks));
    }
}
