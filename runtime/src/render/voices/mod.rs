//! Every clip in play, and where it is heard: place, rank, ramp, mix. Nothing here knows of nodes.
//!
//! A [`Voice`] is a row whether it is mixed or virtual, and belongs to a [`Part`]. On its turn a part is placed, and
//! its voices bid. The winners are resampled into lanes, which filter, process and pan them.

mod inserts;
mod lane;
mod mixing;
mod part;
mod placing;
mod playhead;
mod ranking;
mod saving;
#[cfg(test)]
mod tests;
mod voice;
mod windows;

use std::sync::Arc;

use audiograph_dsp::Kernels;
use audiograph_schema::{Project, Speakers, command::Place};
pub(crate) use inserts::{ChainPool, Inserts};
pub(crate) use lane::BinauralBuffers;
use lane::Lanes;
pub(super) use mixing::Destination;
pub(super) use part::{Hold, Layer, Part, Settings};
pub(super) use placing::Changed;
pub(super) use playhead::{Material, Playhead};
pub(super) use ranking::Bid;
use ranking::Ranking;
pub(super) use saving::SavedVoice;
pub(super) use voice::{GroupFades, Inherited, Standing, Voice};

use super::{
    buses::Buses,
    fade::Fade,
    pool::{GroupId, Id, InstanceId, LaneId, PartId, Pool, VoiceId, Worklist, bytes_of},
    ramp::Ramp,
    source::Sources,
    space::{Aim, Tracker, World},
    time::{Clock, Time, nearest},
};
use crate::{
    boundary::most_instances,
    linked::{Mix, Program},
};

/// Below -110 dB a sound gives up its place.
const INAUDIBLE: f32 = 3e-6;
/// Below this gain, -60 dB, a layer counts as faded out.
const FADED: f32 = 1e-3;

#[derive(Clone)]
pub(super) struct Voices {
    rows: Pool<VoiceId, Voice>,
    parts: Pool<PartId, Part>,
    /// Every lane with its part, in the order that they are mixed in.
    playing: Vec<(PartId, LaneId)>,
    /// Those among them that have fallen silent in this block, and whether any has been closed.
    silent: Vec<(PartId, LaneId)>,
    has_closed_lanes: bool,
    /// The parts with a voice that has yet to be given its lane.
    opening: Worklist<PartId>,
    ranking: Ranking,
    /// The voices whose standing a contest changes.
    movers: Vec<(VoiceId, Standing)>,
    lanes: Lanes,
    /// How many strands there have been.
    pub strands: u32,
    mixed_count: u32,
    /// The event of the weakest voice that is mixed, as of the last contest.
    weakest: u32,
    pub sources: Sources,
    /// By event.
    pub inserts: Vec<Inserts>,
    /// The instances for which something has changed here: a voice's standing or its stream, or the end of a tail.
    pub changed: Worklist<InstanceId>,
}

/// What voices are heard in.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub mix: &'a Mix,
    pub time: &'a Time,
    pub world: &'a World,
    pub buses: &'a Buses,
}

/// How a voice begins.
pub(super) struct Start {
    pub part: PartId,
    pub group: GroupId,
    pub node: u32,
    pub rms: f32,
    pub inherited: Inherited,
    /// The speed of its part.
    pub part_ratio: f32,
    /// It is on `frame` of its timeline at the time `at`.
    pub frame: i64,
    pub at: f64,
    /// Whether it carries straight on from other sound, and that of which strand if it is a voice.
    pub is_joined: bool,
    pub strand: Option<u32>,
    /// Whether it stands for a voice that was paused, and so bids as one that has been ranked before.
    pub is_returning: bool,
    /// The length in frames of the voice's fade in, if it starts in the middle of its clip.
    pub fade_frames: u32,
}

/// One for each instance, and more for scattered sounds and for layers with routes of their own.
pub(crate) fn most_parts(project: &Project) -> usize {
    most_instances(project) + project.voices as usize + 256
}

impl Voices {
    pub fn new(project: &Project, instances: usize, speakers: Speakers, kernels: Kernels, sources: Sources) -> Self {
        let budget = project.voices as usize;
        let (voices, parts) = (Self::capacity(project, instances), most_parts(project));
        let lanes = Lanes::new(budget, speakers, project.sample_rate, kernels);
        Self {
            rows: Pool::new(voices),
            parts: Pool::new(parts),
            playing: Vec::with_capacity(lanes.pool.capacity()),
            silent: Vec::with_capacity(lanes.pool.capacity()),
            has_closed_lanes: false,
            opening: Worklist::new(parts),
            ranking: Ranking::new(budget, voices),
            movers: Vec::with_capacity(voices),
            lanes,
            strands: 0,
            mixed_count: 0,
            weakest: 0,
            sources,
            inserts: Vec::new(),
            changed: Worklist::new(instances),
        }
    }

    pub fn equip(&mut self, room: &mut BinauralBuffers) {
        self.lanes.equip(room);
    }

    /// How many clips can be in play at once.
    pub fn capacity(project: &Project, instances: usize) -> usize {
        (2 * instances + 2 * project.voices as usize).max(1024)
    }

    /// How many voices were mixed in the last block, and how many are virtual.
    pub fn counts(&self) -> (u32, u32) {
        (self.mixed_count, (self.rows.len() as u32).saturating_sub(self.mixed_count))
    }

    /// The event of the weakest voice that is mixed.
    pub fn weakest(&self) -> u32 {
        self.weakest
    }

    #[inline]
    pub fn voice(&self, id: VoiceId) -> &Voice {
        &self.rows[id]
    }

    #[inline]
    pub fn head_mut(&mut self, id: VoiceId) -> &mut Playhead {
        &mut self.rows[id].head
    }

    #[inline]
    pub fn part(&self, id: PartId) -> &Part {
        &self.parts[id]
    }

    /// The parts on a list.
    #[inline]
    pub fn parts(&self, first: Option<PartId>) -> impl Iterator<Item = (PartId, &Part)> + Clone {
        self.parts.list(first)
    }

    /// Their voices, the newest of each part first.
    #[inline]
    pub fn of(&self, first: Option<PartId>) -> impl Iterator<Item = (VoiceId, &Voice, &Part)> + Clone {
        self.parts(first).flat_map(|(_, part)| self.rows.list(part.voices).map(move |(id, voice)| (id, voice, part)))
    }

    /// Adds a part to an instance's list.
    pub fn add_part(&mut self, part: Part, list: &mut Option<PartId>) -> Option<PartId> {
        self.parts.add(part).inspect(|&id| self.parts.push(list, id))
    }

    /// Adds one that is like `parent`, and `offset` metres from it. It has yet to be located there.
    pub fn add_part_beside(&mut self, parent: PartId, offset: [f32; 3], list: &mut Option<PartId>) -> Option<PartId> {
        self.add_part(self.parts[parent].sibling(offset), list)
    }

    pub fn set_group_of_part(&mut self, id: PartId, group: Option<GroupId>) {
        self.parts[id].group = group;
    }

    /// Says where a part goes.
    pub fn set_layer(&mut self, id: PartId, layer: Layer) {
        self.parts[id].set_layer(layer);
    }

    /// Gives the layers of a list of parts the numbers that their nodes have after an edit.
    pub fn renumber_layers(&mut self, list: Option<PartId>, renumber: impl Fn(u32) -> Option<u32>) {
        self.parts.for_each(list, |_, part| part.layer.node = part.layer.node.and_then(&renumber));
    }

    /// Frees the parts of a list that have no group and no tail left.
    pub fn sweep_parts(&mut self, list: &mut Option<PartId>) {
        let mut current = *list;
        while let Some(id) = current {
            let part = &self.parts[id];
            current = part.next();
            if part.group.is_none() && !part.has_lanes() {
                self.parts.unlink(list, id);
                self.parts.remove(id);
            }
        }
    }

    /// Starts following a part from where `place` is now. `volume` is its instance's own. False if it is a `Classic`
    /// sound too far away to start.
    pub fn locate(&mut self, id: PartId, place: Place, volume: f32, around: &Surroundings<'_>) -> bool {
        let (part, world) = (&mut self.parts[id], around.world);
        let is_scattered = place == Place::Flat && part.offset != [0.0; 3];
        let place = if is_scattered { Place::At(world.listener_position()) } else { place };
        let mut starts = true;
        let tracker = part.program.attenuation.filter(|_| part.bed_aim.is_none()).and_then(|falloff| {
            let falloff = &around.mix.falloffs[falloff as usize];
            let mut tracker = Tracker::start(id.index(), place, part.offset, world, falloff)?;
            if falloff.is_classic() {
                let buses = around.buses.gain_along(around.mix.lineage(part.program.bus));
                starts = tracker.fix(falloff, part.program.drive.gain * volume, buses);
            }
            Some(tracker)
        });
        part.locate(tracker, around.time.block);
        starts
    }

    /// The part of each lane that plays, and about the level of its loudest voice before its place has any effect.
    pub fn levels(&self) -> impl Iterator<Item = (&Part, f32)> {
        self.playing.iter().map(|&(id, _)| &self.parts[id]).map(|part| {
            let levels = self.rows.list(part.voices).map(|(_, voice)| voice.rms * voice.gain());
            (part, part.drive().gain * levels.fold(0.0, f32::max))
        })
    }

    /// Has the parts of a list take their emitter's last pose, since it is about to be removed.
    pub fn keep_bodies(&mut self, list: Option<PartId>, world: &World) {
        self.parts.for_each(list, |_, part| part.tracker.iter_mut().for_each(|tracker| tracker.keep_body(world)));
    }

    /// Has the parts of a list, which are on no emitter, head for another position.
    pub fn move_bodies(&mut self, list: Option<PartId>, position: [f32; 3]) {
        self.parts.for_each(list, |_, part| part.tracker.iter_mut().for_each(|tracker| tracker.move_to(position)));
    }

    /// Gives the parts of a list their instance's clock, and says whether it is paused.
    pub fn set_clock(&mut self, list: Option<PartId>, clock: Clock, is_paused: bool) {
        self.parts.for_each(list, |id, part| {
            part.clock = clock;
            part.is_paused = is_paused;
            if clock.is_running() {
                self.opening.push(id);
            } else {
                self.rows.for_each(part.voices, |_, voice| voice.level = Ramp::at(0.0));
            }
        });
    }

    /// Holds the parts of a list back from the mix for a reason, or lets them go. True if that is a change.
    pub fn hold(&mut self, list: Option<PartId>, why: Hold, is_held: bool) -> bool {
        let mut is_changed = false;
        self.parts.for_each(list, |_, part| {
            is_changed |= std::mem::replace(&mut part.holds[why as usize], is_held) != is_held;
        });
        is_changed
    }

    /// Makes the parts of a list a crowd's bed, heard from `aim`.
    pub fn aim_bed(&mut self, list: Option<PartId>, aim: Aim) {
        self.parts.for_each(list, |_, part| part.aim_bed(aim));
    }

    /// Gives the parts of a list their event as it is after an edit.
    pub fn adopt(&mut self, list: Option<PartId>, program: &Arc<Program>) {
        self.parts.for_each(list, |id, part| {
            part.adopt(program.clone());
            if part.has_lanes() {
                self.opening.push(id);
            }
        });
    }

    /// It bids once its part is [refreshed](Self::refresh).
    pub fn add(&mut self, mut head: Playhead, start: Start) -> Option<VoiceId> {
        if self.rows.vacancy().is_none() {
            self.sources.release(&mut head.tape);
            return None;
        }
        let ratio = f64::from(start.inherited.ratio) * f64::from(start.part_ratio);
        // At a step of one, a start between two frames would filter a clip that should come out unchanged.
        let at = if start.is_joined && !head.is_at_unit_step(ratio) { start.at } else { nearest(start.at) as f64 };
        head.place(start.frame, at, ratio);
        self.strands = self.strands.wrapping_add(1);
        let part = &mut self.parts[start.part];
        let mut voice = Voice {
            next: part.voices,
            lane: None,
            standing: Standing::New,
            is_leaving: false,
            has_level: false,
            is_ranked: start.is_returning,
            is_favoured: part.has_lanes() && self.rows.list(part.voices).any(|it| it.1.standing == Standing::Mixed),
            rms: start.rms,
            strand: self.strands,
            level: Ramp::at(0.0),
            inherited: start.inherited,
            head,
            part: start.part,
            group: start.group,
            node: start.node,
            is_joined: start.is_joined,
            is_followed: false,
            start: nearest(at),
            skew: start.at - at,
            entry: Fade::PAST,
            exit: Fade::NEVER,
        };
        if !start.is_joined {
            // The resampler would ring ahead of it.
            voice.enter_by(Fade::straight(voice.start, start.fade_frames));
        }
        let is_before = |it: &(VoiceId, &Voice)| Some(it.1.strand) == start.strand;
        let before = self.rows.list(part.voices).find(is_before).map(|it| it.0);
        if let Some(before) = before {
            voice.carry_on_from(&mut self.rows[before]);
        }
        if voice.is_sounding() {
            self.opening.push(start.part);
        }
        part.voices = self.rows.add(voice);
        part.voices
    }

    pub fn remove(&mut self, id: VoiceId) {
        let voice = &mut self.rows[id];
        self.sources.release(&mut voice.head.tape);
        let part = &mut self.parts[voice.part];
        self.ranking.bid(id, Bid::NONE);
        self.rows.unlink(&mut part.voices, id);
        self.rows.remove(id);
    }

    /// Notes that its node has moved on. It rings out on a spare lane, and leaves its place to another.
    pub fn let_go(&mut self, id: VoiceId) {
        self.rows[id].is_leaving = true;
    }

    /// Lets it go with a fade that ends no later than it does, since nothing will follow it.
    pub fn dismiss(&mut self, id: VoiceId, fade: Fade) {
        let voice = &mut self.rows[id];
        let end = if voice.is_leaving { fade.end() } else { nearest(voice.end_time()).min(fade.end()) };
        let frames = if voice.is_sounding() { (end - fade.start).max(0) as u32 } else { 0 };
        voice.exit_by(Fade { frames, ..fade });
        voice.head.drop_cues();
        voice.is_leaving = true;
    }

    /// Moves it to another group, or tells it that its node has another number.
    pub fn relabel(&mut self, id: VoiceId, group: GroupId, node: Option<u32>) {
        let voice = &mut self.rows[id];
        voice.group = group;
        voice.node = node.unwrap_or(voice.node);
    }

    /// Ends a silent run-up at the time `at`: from there it has these speeds, and if it has begun it fades in.
    pub fn land(&mut self, id: VoiceId, inherited: Inherited, part_ratio: f32, at: f64, fade_frames: u32) {
        let (voice, frame) = (&mut self.rows[id], nearest(at));
        if voice.start < frame {
            voice.start = frame;
            voice.is_joined = false;
            voice.entry = Fade::straight(frame, fade_frames);
            voice.head.skip_cues(frame);
        }
        voice.inherit(inherited);
        voice.retune(part_ratio, at);
    }

    /// After an edit, puts each voice of a list of parts that started with it where the voice that it replaces was in
    /// the same clip. If nothing about the clip has changed, the new simply takes over from the old.
    pub fn carry_over(&mut self, list: Option<PartId>, crossfade: Fade) {
        let is_old = |voice: &Voice| voice.is_leaving && voice.exit.start == crossfade.start && !voice.is_followed;
        let is_new = |voice: &Voice| {
            voice.standing == Standing::New && voice.entry.start == crossfade.start && voice.entry.frames > 0
        };
        let clip = |voice: &Voice| voice.head.take().map(|take| take.index);
        loop {
            let pair = self.of(list).filter(|it| is_new(it.1) && !it.1.has_level).find_map(|(new_id, new, _)| {
                let olds = self.of(list).filter(|it| is_old(it.1) && clip(it.1).is_some() && clip(it.1) == clip(new));
                olds.min_by_key(|it| it.1.node.abs_diff(new.node)).map(|old| [old.0, new_id])
            });
            let Some([old, new]) = pair.and_then(|pair| self.rows.pair_mut(pair)) else { return };
            new.take_over(old, crossfade);
            if new.is_sounding() {
                self.opening.push(new.part);
            }
        }
    }

    /// Closes the block for a list of parts, and tends the streams and inputs of their voices that are not heard.
    /// True if some need that again in the next block.
    pub fn close_block(&mut self, list: Option<PartId>, time: &Time) -> bool {
        let mut goes_on = false;
        self.parts.for_each(list, |_, part| {
            self.rows.for_each(part.voices, |_, voice| {
                voice.is_ranked = true;
                voice.is_favoured = false;
                if voice.lane.is_none() {
                    // A layer that is faded out of an audible sound must be able to come in on time.
                    let is_faded_layer = voice.gain() < FADED && part.reach() > INAUDIBLE;
                    let stays_ready = !part.clock.is_running() || is_faded_layer;
                    goes_on |= voice.head.rest(part.clock.now(time), stays_ready, &mut self.sources);
                }
            });
        });
        goes_on
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + self.parts.bytes() + self.ranking.bytes() + self.lanes.bytes() + bytes_of(&self.movers)
    }
}
