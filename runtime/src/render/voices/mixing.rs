//! The second half of the voices' block: each that sounds is resampled into its lane, and the lanes into the buses.

use audiograph_dsp::{Block, Kernels};
use audiograph_schema::Speakers;

use super::{
    GroupFades, Inserts, Part, Standing, Voice, Voices,
    lane::{Format, Outputs},
};
use crate::{
    linked::Mix,
    render::{
        buses::Buses,
        effects::Chain,
        pool::{InstanceId, LaneId, PartId, Pool, VoiceId, Worklist},
        source::Sources,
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
    fn with<'a>(&'a mut self, inserts: &'a mut [Inserts]) -> Outputs<'a> {
        Outputs { mix: self.mix, time: self.time, world: self.world, buses: self.buses, inserts, bpm: self.bpm }
    }
}

/// What resampling voices into their lanes takes.
struct VoiceReader<'a, G> {
    rows: &'a mut Pool<VoiceId, Voice>,
    sources: &'a mut Sources,
    changed: &'a mut Worklist<InstanceId>,
    groups: &'a G,
    time: &'a Time,
    kernels: Kernels,
}

impl<G: GroupFades> VoiceReader<'_, G> {
    /// Writes the next voice of a list that sounds in `lane`, and returns its standing. Those that have ceased to leave it.
    #[inline(always)]
    fn render_next(
        &mut self,
        list: &mut Option<VoiceId>,
        part: &Part,
        lane: LaneId,
        out: &mut [Block],
    ) -> Option<Standing> {
        let voice = loop {
            let voice = &mut self.rows[(*list)?];
            *list = voice.next;
            if voice.lane == Some(lane) {
                if voice.is_sounding() && part.clock.is_running() {
                    break voice;
                }
                voice.lane = None;
                self.changed.push(part.owner);
            }
        };
        let read = voice.head.read;
        voice.render(part.clock.now(self.time), (self.time, self.kernels), self.groups, self.sources, out);
        if voice.head.read != read {
            self.changed.push(part.owner);
        }
        Some(voice.standing)
    }

    /// Adds all such voices to `sum`, and returns how many of them are mixed.
    #[inline(never)]
    fn add_rest(
        &mut self,
        mut list: Option<VoiceId>,
        part: &Part,
        lane: LaneId,
        sum: &mut [Block],
        scratch: &mut [Block],
    ) -> u32 {
        let (scratch, mut mixed) = (&mut scratch[..sum.len()], 0);
        while let Some(standing) = self.render_next(&mut list, part, lane, scratch) {
            mixed += u32::from(standing == Standing::Mixed);
            scratch.iter().zip(&mut *sum).for_each(|(block, sum)| self.kernels.mix(block, 1.0, 1.0, sum));
        }
        mixed
    }
}

impl Voices {
    /// Gives each voice that has begun to sound a lane, and each lane that needs them its event's effects. Adds the
    /// instances that have been given effects to `equipped`.
    pub fn open_lanes(&mut self, to: &mut Destination<'_>, equipped: &mut Worklist<InstanceId>) {
        while let Some(id) = self.opening.pop() {
            let Some(part) = self.parts.get(id) else { continue };
            let (owner, has_effects) = (part.owner, part.layer.pool > 0 || !part.program.source.effects.is_empty());
            let mut current = part.voices;
            while let Some(voice) = current {
                current = self.rows[voice].next;
                self.open_lane(voice, has_effects, to.time);
            }
            let mut current = self.parts[id].lanes.filter(|_| has_effects);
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
        let format = Format { layout, channels, is_dual_mono };
        voice.lane = self
            .lanes
            .find(part.lanes, format)
            .or_else(|| self.lanes.add(&mut part.lanes, format).inspect(|&lane| self.playing.push((voice.part, lane))));
        if voice.lane.is_none() {
            self.move_strand(id, Standing::NoLane, time);
        }
    }

    fn is_fed(&self, part: PartId, lane: LaneId) -> bool {
        self.rows.list(self.parts[part].voices).any(|(_, voice)| voice.lane == Some(lane))
    }

    /// If all of the event's effects are in use, the quietest tail fades out within this block, and gives up its own.
    fn lend_effects(&mut self, part: PartId, lane: LaneId, to: &mut Destination<'_>) {
        let (event, pool) = (self.parts[part].event, self.parts[part].layer.pool);
        let loan = self.inserts[event as usize].lend(event, pool).or_else(|| {
            let loans = self.playing.iter().filter_map(|&(part, id)| Some((id, self.lanes.pool[id].loan?, part)));
            let tails =
                loans.filter(|(id, loan, part)| (loan.event, loan.pool) == (event, pool) && !self.is_fed(*part, *id));
            let (tail, _, owner) = tails.min_by(|a, b| a.1.tail.total_cmp(&b.1.tail))?;
            self.lanes.fade_out_tail(tail, &self.parts[owner], &mut to.with(&mut self.inserts));
            self.close_lane(owner, tail);
            self.drop_closed_lanes();
            self.inserts[event as usize].lend(event, pool)
        });
        let lane = &mut self.lanes.pool[lane];
        lane.lend(loan);
        // A lane that was playing when its event gained its first effects has them fade in.
        if let Some(loan) = loan.filter(|_| lane.is_new) {
            loan.chain_mut(&mut self.inserts).reset();
        }
    }

    fn close_lane(&mut self, part: PartId, lane: LaneId) {
        if let Some(loan) = self.lanes.pool[lane].loan {
            self.inserts[loan.event as usize].take_back(loan);
        }
        let part = &mut self.parts[part];
        self.lanes.remove(&mut part.lanes, lane);
        self.has_closed_lanes = true;
        if !part.has_lanes() {
            self.changed.push(part.owner);
        }
    }

    /// Visits the effects of each lane of a part, with the place among them of the first of the event's own.
    pub fn for_each_chain(&mut self, part: PartId, mut visit: impl FnMut(&mut Chain, usize)) {
        for loan in self.lanes.pool.list(self.parts[part].lanes).filter_map(|it| it.1.loan) {
            let first = loan.first_of_event(&self.inserts);
            visit(loan.chain_mut(&mut self.inserts), first);
        }
    }

    #[inline(never)]
    pub fn mix(&mut self, groups: &impl GroupFades, to: &mut Destination<'_>) {
        let Self { rows, parts, lanes, sources, changed, silent, .. } = self;
        let mut reader = VoiceReader { rows, sources, changed, groups, time: to.time, kernels: lanes.kernels };
        let (mut to, mut all_mixed) = (to.with(&mut self.inserts), 0);
        for (index, &(id, lane)) in self.playing.iter().enumerate() {
            // Each of these loads leads to the next, so they are spread over the turns of three lanes before.
            if let Some(&[next, second, third]) = self.playing.get(index + 1..index + 4) {
                parts.prefetch(third.0, 1);
                parts[second.0].voices.inspect(|&voice| reader.rows.prefetch(voice, 4));
                parts[next.0].voices.inspect(|&voice| reader.rows[voice].head.prefetch());
                lanes.prefetch(next.1);
            }
            let (part, mut mixed) = (&parts[id], 0);
            let is_playing = lanes.play(lane, part, &mut to, |sum, scratch| {
                let mut rest = part.voices;
                let first = reader.render_next(&mut rest, part, lane, sum);
                mixed = u32::from(first == Some(Standing::Mixed));
                if rest.is_some() {
                    mixed += reader.add_rest(rest, part, lane, sum, scratch);
                }
                first.is_some()
            });
            to.buses.strips[part.bus as usize].own_voices += mixed;
            all_mixed += mixed;
            if !is_playing {
                silent.push((id, lane));
            }
        }
        lanes.finish(&mut to);
        self.mixed_count = all_mixed;
        while let Some((id, lane)) = self.silent.pop() {
            self.close_lane(id, lane);
        }
        self.drop_closed_lanes();
    }

    /// Keeps the order of the others, since that is the order of the sums.
    fn drop_closed_lanes(&mut self) {
        if std::mem::take(&mut self.has_closed_lanes) {
            self.playing.retain(|&(_, lane)| self.lanes.pool.get(lane).is_some());
        }
    }

    /// Takes in an edit of the mix. The caller still holds the old one, and with it the head that it had.
    pub fn follow_mix(&mut self, old: &Mix, new: &Mix, blocks: u32) {
        self.lanes.headphones.set_head(new.head.as_ref().map(|(_, head)| head));
        for part in self.playing.iter().map(|&(id, _)| &self.parts[id]) {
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
