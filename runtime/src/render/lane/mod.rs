//! A lane takes the clips of one part of an instance that have one layout, and filters, processes and pans their sum.
//! Its state outlasts each clip, so a filter or a ramp runs on unbroken across a join.

mod batch;
mod filter;
mod hearing;
mod pan;
mod routes;

use audiograph_dsp::{Block, SILENCE};
use audiograph_schema::{Headphones, Layout, Speakers, limits::MAX_CLIP_CHANNELS};
use batch::Batch;
pub(super) use batch::finish;
use filter::Filters;
use hearing::Hearing;
use pan::Pan;
use routes::Routes;

use super::{
    player::Act,
    pool::{Id, Pool, linked},
    space::{Aim, Panner},
};
use crate::boundary::Reason;

pub(super) struct Lanes {
    pool: Pool<Lane>,
    /// By lane.
    hearings: Box<[Hearing]>,
    panner: &'static Panner,
    batch: Batch,
    /// For each playhead of a lane after the first.
    scratch: Box<[Block; MAX_CLIP_CHANNELS]>,
}

// Here and in its parts, what every block uses comes before the long tails for many routes and channels.
#[repr(C)]
struct Lane {
    next: Option<Id>,
    part: Id,
    layout: Layout,
    channels: usize,
    /// Whether it has yet to play, and so starts at its final gains.
    is_new: bool,
    /// Whether a playhead sounded in it in the last block.
    is_fed: bool,
    /// Whether its direct sound goes through its [`Hearing`].
    has_hearing: bool,
    /// Whether it is one placed channel, with no effects or hearing.
    is_plain: bool,
    /// Its event, and which of that event's chains it has.
    chain: Option<(u32, usize)>,
    routes: Routes,
    pan: Pan,
    filters: Filters,
}
linked!(Lane);

impl Lanes {
    /// Each voice may have two that it replaced still fading out.
    pub fn new(voices: usize, speakers: Speakers) -> Self {
        let scratch = Box::new([SILENCE; MAX_CLIP_CHANNELS]);
        let pool = Pool::new(3 * voices + 16);
        let hearings = (0..pool.capacity()).map(|_| Hearing::default()).collect();
        Self { pool, hearings, panner: Panner::of(speakers), batch: Batch::new(), scratch }
    }

    /// Whether it is the last of its instance's lanes.
    pub fn is_alone(&self, id: Id) -> bool {
        self.pool[id].next.is_none()
    }

    /// Where the next lane's block is to be written.
    #[inline(always)]
    pub fn vacancy(&mut self, channels: usize) -> &mut [Block] {
        self.batch.vacancy(channels)
    }

    /// Makes every lane glide to its gains on another layout.
    pub fn set_speakers(&mut self, speakers: Speakers, blocks: u32) {
        self.panner = Panner::of(speakers);
        self.pool.iter_mut().for_each(|lane| lane.pan.soften(blocks));
    }

    /// Makes an instance's lanes glide to whatever an edit has made of their panning.
    pub fn soften(&mut self, first: Option<Id>, blocks: u32) {
        self.pool.for_each(first, |id, lane| {
            lane.pan.soften(blocks);
            if lane.has_hearing {
                self.hearings[id as usize].field.soften(blocks);
            }
        });
    }
}

impl Act<'_> {
    /// Mixes its sounding playheads, and the tails of its lanes, into the buses.
    #[inline]
    pub fn mix_lanes(&mut self) {
        let mut current = self.me.playheads;
        while let Some(id) = current {
            let playhead = &self.stage.playheads[id];
            current = playhead.next;
            let wants_lane = self.me.is_running && playhead.is_sounding();
            let lane = if wants_lane { self.lane_for(playhead.part, playhead.format()) } else { None };
            let playhead = &mut self.stage.playheads[id];
            playhead.lane = lane;
            if wants_lane && lane.is_none() {
                (playhead.is_voiced, self.me.outranked) = (false, Some(Reason::PoolFull));
            }
        }
        let (mut before, mut current) = (None, self.me.lanes);
        while let Some(id) = current {
            current = self.stage.lanes.pool[id].next;
            if self.mix_lane(id) {
                before = Some(id);
                continue;
            }
            let pool = &mut self.stage.lanes.pool;
            if let Some((event, chain)) = pool[id].chain {
                self.stage.events[event as usize].chains_taken &= !(1 << chain);
            }
            if pool[id].has_hearing {
                self.stage.lanes.hearings[id as usize].release(&mut self.stage.headphones);
            }
            pool.unlink(&mut self.me.lanes, before, id);
            pool.remove(id);
        }
    }

    /// Finishes [`mix_lanes`](Self::mix_lanes) for its only lane, whose block is in the [vacancy](Lanes::vacancy).
    #[inline(always)]
    pub fn deliver_sole_lane(&mut self, id: Id, has_new_sends: bool) {
        let (me, stage) = (&*self.me, &mut *self.stage);
        let (lane, part) = (&mut stage.lanes.pool[id], &stage.parts[me.root_part]);
        let is_plain = !has_new_sends && lane.is_plain && lane.routes.are_settled() && lane.pan.is_sharp();
        match &part.tracker {
            Some(tracker) if is_plain && stage.buses.speakers == Speakers::Stereo => {
                lane.routes.follow(part.gains(), &stage.time);
                lane.pan.follow_pair(tracker.direction().x);
                if lane.filters.rest_at != Some(tracker.muffling()) {
                    let cutoffs_hz = part.cutoffs_hz(&me.drive);
                    lane.filters.rest_at =
                        lane.filters.steer(cutoffs_hz, 1, false, &stage.time).then(|| tracker.muffling());
                }
                batch::add(id, stage);
            }
            _ => self.steer_and_add(id),
        }
    }

    #[inline]
    fn lane_for(&mut self, part: Id, (layout, channels): (Layout, usize)) -> Option<Id> {
        let mut lanes = self.stage.lanes.pool.list(self.me.lanes);
        let found =
            lanes.find(|(_, lane)| (lane.part, lane.layout, lane.channels) == (part, layout, channels)).map(|it| it.0);
        drop(lanes);
        found.or_else(|| self.add_lane(part, layout, channels))
    }

    fn add_lane(&mut self, part: Id, layout: Layout, channels: usize) -> Option<Id> {
        self.stage.lanes.pool.vacancy()?;
        let chain = if self.program.source.effects.is_empty() { None } else { Some(self.take_chain()?) };
        let (routes, pan, filters) = Default::default();
        let lane = Lane {
            next: None,
            part,
            layout,
            channels,
            is_new: true,
            is_fed: false,
            has_hearing: false,
            is_plain: false,
            chain,
            routes,
            pan,
            filters,
        };
        let pool = &mut self.stage.lanes.pool;
        pool.add(lane).inspect(|&id| pool.push(&mut self.me.lanes, id))
    }

    fn take_chain(&mut self) -> Option<(u32, usize)> {
        let event = &mut self.stage.events[self.me.event as usize];
        let index = event.chains_taken.trailing_ones() as usize;
        event.chains.get_mut(index)?.reset();
        event.chains_taken |= 1 << index;
        Some((self.me.event, index))
    }

    /// Gives chains to lanes that were playing when their event gained its first effects. These fade in.
    pub fn adopt_chains(&mut self) {
        let mut current = self.me.lanes.filter(|_| !self.program.source.effects.is_empty());
        while let Some(id) = current {
            current = self.stage.lanes.pool[id].next;
            let event = &mut self.stage.events[self.me.event as usize];
            let index = event.chains_taken.trailing_ones() as usize;
            if self.stage.lanes.pool[id].chain.is_none() && index < event.chains.len() {
                event.chains_taken |= 1 << index;
                self.stage.lanes.pool[id].chain = Some((self.me.event, index));
            }
        }
    }

    /// Returns false, having done nothing, if the lane has no more to give.
    #[inline]
    fn mix_lane(&mut self, id: Id) -> bool {
        let (me, stage) = (&*self.me, &mut *self.stage);
        let Lanes { pool, hearings, batch, scratch, .. } = &mut stage.lanes;
        let lane = &mut pool[id];
        let (sum, scratch) = (batch.vacancy(lane.channels), &mut scratch[..lane.channels]);
        lane.is_fed = false;
        stage.playheads.for_each(me.playheads, |_, playhead| {
            if playhead.lane == Some(id) {
                let out = if lane.is_fed { &mut *scratch } else { &mut *sum };
                playhead.render(me.clock, &me.window, stage.time.ramp_blocks, &mut stage.sources, stage.kernels, out);
                if std::mem::replace(&mut lane.is_fed, true) {
                    scratch.iter().zip(&mut *sum).for_each(|(block, sum)| stage.kernels.mix(block, 1.0, 1.0, sum));
                }
            }
        });
        if !lane.is_fed {
            let chain = lane.chain.map(|(event, index)| &stage.events[event as usize].chains[index]);
            let is_in_ears = lane.has_hearing && hearings[id as usize].is_ringing(&stage.headphones);
            if !is_in_ears && !lane.filters.is_ringing(lane.channels) && !chain.is_some_and(|chain| chain.is_ringing())
            {
                return false;
            }
            sum.fill(SILENCE);
        }
        self.steer_and_add(id);
        true
    }

    #[inline(never)]
    fn steer_and_add(&mut self, id: Id) {
        self.steer_lane(id);
        batch::add(id, self.stage);
    }

    #[inline(always)]
    fn steer_lane(&mut self, id: Id) {
        let Lane { part, chain, .. } = self.stage.lanes.pool[id];
        if let Some((event, index)) = chain {
            for (number, dial) in self.program.dials.iter().enumerate() {
                let reader = self.reader(part);
                let value = dial.driven(number, &self.program.curves, |input| reader.read(input));
                self.stage.events[event as usize].chains[index].set(dial.effect, dial.setting, value);
            }
        }
        let falloff = self.falloff();
        let (me, program, stage) = (&*self.me, self.program, &mut *self.stage);
        let (lane, part, time) = (&mut stage.lanes.pool[id], &mut stage.parts[part], &stage.time);
        part.is_used = true;
        let is_new = std::mem::take(&mut lane.is_new);

        let direct = if stage.buses.strips[program.bus as usize].takes_voices { me.drive.gain } else { 0.0 };
        let sends = program.sends.iter().zip(&me.sends).map(|(send, &gain)| (send.bus, gain)).chain(part.room_sends());
        lane.routes.steer((program.bus, direct), sends, part.gains(), is_new, time);

        let aim = match (part.tracker.as_ref().zip(falloff), me.bed_of) {
            (_, Some(crowd)) => stage.beds[crowd as usize].aim(),
            (Some((tracker, falloff)), _) => tracker.aim(falloff),
            (None, _) => Aim::Flat((me.drive.pan + part.pan).clamp(-1.0, 1.0)),
        };
        if me.bed_of.is_some() {
            lane.pan.soften(time.crossfade_blocks);
        }
        let pan = |channel| stage.lanes.panner.pan(channel, aim, &program.panning, &stage.world);
        lane.pan.steer((lane.layout, lane.channels), aim, is_new, time, pan);
        let wanted =
            if stage.buses.speakers == Speakers::Binaural { program.panning.headphones } else { Headphones::Bypass };
        let method = hearing::suitable(wanted, lane.channels, aim);
        if lane.has_hearing || method != Headphones::Bypass {
            let (hearing, around) = (&mut stage.lanes.hearings[id as usize], (&mut stage.headphones, &stage.world));
            if !lane.has_hearing {
                hearing.begin();
            }
            if me.bed_of.is_some() {
                hearing.field.soften(time.crossfade_blocks);
            }
            lane.has_hearing = hearing.steer((lane.layout, lane.channels), (aim, method), is_new, around, time);
        }

        lane.is_plain = lane.channels == 1 && chain.is_none() && !lane.has_hearing && matches!(aim, Aim::Placed { .. });
        lane.filters.steer(part.cutoffs_hz(&me.drive), lane.channels, is_new, time);
        lane.filters.rest_at = None;
    }
}
