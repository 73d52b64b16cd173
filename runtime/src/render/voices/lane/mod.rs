//! A lane takes the voices of one part that have one layout, and filters, processes and pans their sum.
//! Its state outlasts each clip, so a filter or a ramp runs on unbroken across a join.

mod batch;
mod binaural;
mod filter;
mod pan;
mod routes;
mod slopes;

use audiograph_dsp::{Block, Kernels, SILENCE, prefetch};
use audiograph_schema::{Headphones as Method, Layout, Speakers, limits::MAX_CLIP_CHANNELS};
use batch::Batch;
use binaural::Binaural;
use filter::Filters;
use pan::Pan;
use routes::Routes;

use super::{Inserts, Part, Surroundings, inserts::Loan};
use crate::linked::Mix;
use crate::render::{
    buses::Buses,
    pool::{Column, LaneId, Pool, linked},
    space::{Aim, Headphones, Panner, World},
    time::Time,
};

#[derive(Clone)]
pub(super) struct Lanes {
    pub pool: Pool<LaneId, Lane>,
    pub kernels: Kernels,
    pub headphones: Headphones,
    binaurals: Column<LaneId, Binaural>,
    panner: &'static Panner,
    batch: Batch,
    /// For each voice of a lane after the first.
    scratch: Box<[Block; MAX_CLIP_CHANNELS]>,
}

/// What lanes play into.
pub(super) struct Outputs<'a> {
    pub mix: &'a Mix,
    pub time: &'a Time,
    pub world: &'a World,
    pub buses: &'a mut Buses,
    /// By event.
    pub inserts: &'a mut [Inserts],
    pub bpm: Option<f32>,
}

impl Outputs<'_> {
    #[inline(always)]
    fn around(&self) -> Surroundings<'_> {
        Surroundings { mix: self.mix, time: self.time, world: self.world, buses: self.buses }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub layout: Layout,
    pub channels: usize,
    /// Whether its two channels are the same, so that only one is resampled and filtered.
    pub is_dual_mono: bool,
}

impl Format {
    /// The blocks that are resampled and filtered.
    #[inline(always)]
    fn rows(self) -> usize {
        if self.is_dual_mono { 1 } else { self.channels }
    }
}

// Here and in its parts, what every block uses comes before the long tails for many routes and channels.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Lane {
    pub next: Option<LaneId>,
    rows: usize,
    format: Format,
    /// Whether it has yet to play, and so starts at its final gains.
    pub is_new: bool,
    /// Whether a voice sounds in it in this block.
    is_fed: bool,
    /// Whether its direct sound goes through its [`Binaural`].
    is_binaural: bool,
    /// Whether it has nothing between its voices and its pan.
    is_bare: bool,
    /// The `routing` of its part that its routes have arrived at, if they have.
    routed: Option<u16>,
    /// The `revision` of its part that all else has arrived at, if it has.
    settled: Option<u16>,
    pub loan: Option<Loan>,
    routes: Routes,
    /// What it was last panned to, unless that must be worked out again.
    aim: Option<Aim>,
    /// The blocks that its next pan takes at least.
    softness: u32,
    pan: Pan,
    filters: Filters,
}
linked!(Lane, LaneId);

/// What binaural output needs. It is allocated only for a game that asks for that.
pub(crate) struct BinauralBuffers {
    headphones: Headphones,
    binaurals: Column<LaneId, Binaural>,
}

impl BinauralBuffers {
    pub fn new(voices: usize, sample_rate: u32) -> Self {
        Self { headphones: Headphones::new(sample_rate), binaurals: Column::new(capacity(voices), Binaural::default) }
    }

    pub fn bytes(&self) -> usize {
        self.binaurals.bytes() + self.headphones.bytes()
    }
}

/// Each voice may have two that it replaced still fading out.
fn capacity(voices: usize) -> usize {
    3 * voices + 16 + crate::linked::MAX_CHAINS
}

impl Lanes {
    pub fn new(voices: usize, speakers: Speakers, sample_rate: u32, kernels: Kernels) -> Self {
        let mut lanes = Self {
            pool: Pool::new(capacity(voices)),
            binaurals: Column::new(0, Binaural::default),
            kernels,
            headphones: Headphones::default(),
            panner: Panner::of(speakers),
            batch: Batch::new(),
            scratch: Box::new([SILENCE; MAX_CLIP_CHANNELS]),
        };
        if speakers == Speakers::Binaural {
            lanes.equip(&mut BinauralBuffers::new(voices, sample_rate));
        }
        lanes
    }

    /// Takes what binaural output needs, unless it has that already.
    pub fn equip(&mut self, room: &mut BinauralBuffers) {
        if self.binaurals.bytes() == 0 {
            self.headphones.swap_buffers(&mut room.headphones);
            std::mem::swap(&mut self.binaurals, &mut room.binaurals);
        }
    }

    /// The lane of a part's `list` for a format.
    pub fn find(&self, list: Option<LaneId>, format: Format) -> Option<LaneId> {
        self.pool.list(list).find(|(_, lane)| lane.format == format).map(|(id, _)| id)
    }

    pub fn add(&mut self, list: &mut Option<LaneId>, format: Format) -> Option<LaneId> {
        let lane = Lane {
            next: None,
            rows: format.rows(),
            format,
            is_new: true,
            is_fed: false,
            is_binaural: false,
            is_bare: false,
            routed: None,
            settled: None,
            loan: None,
            routes: Routes::default(),
            aim: None,
            softness: 0,
            pan: Pan::default(),
            filters: Filters::default(),
        };
        self.pool.add(lane).inspect(|&id| self.pool.push(list, id))
    }

    pub fn remove(&mut self, list: &mut Option<LaneId>, id: LaneId) {
        if self.pool[id].is_binaural {
            self.binaurals[id].release(&mut self.headphones);
        }
        self.pool.unlink(list, id);
        self.pool.remove(id);
    }

    /// Asks for what playing a lane reads: the starts of its routes, its pan and its filters.
    #[inline(always)]
    pub fn prefetch(&self, id: LaneId) {
        let lane = &self.pool[id];
        prefetch(lane, 3);
        prefetch(&lane.pan, 2);
        prefetch(&lane.filters, 3);
    }

    /// Plays a block of a lane. `fill` writes the sum of its voices to the first blocks that it is given, with the second
    /// as scratch, and says whether any sounds. False if none does and the lane has no tail either.
    #[inline(always)]
    pub fn play(
        &mut self,
        id: LaneId,
        part: &Part,
        to: &mut Outputs<'_>,
        fill: impl FnOnce(&mut [Block], &mut [Block]) -> bool,
    ) -> bool {
        let mut lane = &mut self.pool[id];
        let mut blocks = self.batch.vacancy(lane.rows);
        lane.is_fed = fill(blocks, &mut *self.scratch);
        lane.advance();
        if !lane.is_fed || lane.settled != Some(part.revision) {
            if !lane.is_fed && !self.ring_on(id, to.inserts) {
                return false;
            }
            self.follow(id, part, &to.around());
            lane = &mut self.pool[id];
            blocks = self.batch.vacancy(lane.rows);
        } else if lane.routed != Some(part.routing) {
            lane.routed = lane.routes.ramp(part, false, to.time).then_some(part.routing);
        }
        if lane.is_bare {
            lane.mix(blocks, [true; 2], to, self.kernels)
        } else {
            self.submit(id, to)
        }
        true
    }

    #[inline(never)]
    fn ring_on(&mut self, id: LaneId, inserts: &[Inserts]) -> bool {
        let lane = &self.pool[id];
        self.batch.vacancy(lane.rows).fill(SILENCE);
        lane.filters.is_ringing(lane.rows)
            || lane.is_binaural && self.binaurals[id].is_ringing(&self.headphones)
            || lane.loan.is_some_and(|loan| loan.chain(inserts).is_ringing())
    }

    /// Takes a lane's gains, pan and filters towards what its part asks for.
    #[inline(never)]
    fn follow(&mut self, id: LaneId, part: &Part, around: &Surroundings<'_>) {
        let (lane, time) = (&mut self.pool[id], around.time);
        let is_new = std::mem::take(&mut lane.is_new);
        lane.routes.follow_place(part, is_new, time);
        if lane.routed != Some(part.routing) {
            lane.routed = lane.routes.ramp(part, is_new, time).then_some(part.routing);
        }
        let has_arrived = lane.filters.steer(part, lane.rows, is_new, time);

        let (aim, format, panning) = (part.aim(around), lane.format, &part.program.panning);
        // A sound field turns with the listener, whatever its aim.
        let is_field = format.layout == Layout::Ambisonic;
        let turn = (lane.aim.replace(aim) != Some(aim) || is_field).then(|| match (aim, is_new) {
            (_, true) => 0,
            // Only a tracker's aim is smooth.
            _ if part.bed_aim.is_some() => time.crossfade_blocks,
            (Aim::Flat(_), _) if !is_field => time.ramp_blocks.max(lane.softness),
            _ => if is_field && part.tracker.is_none() { 1 } else { part.lead(time) }.max(lane.softness),
        });
        if let Some(blocks) = turn {
            lane.pan.aim(
                format,
                blocks,
                #[inline(always)]
                |channel| self.panner.pan(channel, aim, panning, around.world),
            );
        }
        lane.softness = 0;

        let is_binaural = around.buses.speakers == Speakers::Binaural && self.binaurals.bytes() > 0;
        let wanted = if is_binaural { panning.headphones } else { Method::Bypass };
        let method = binaural::suitable(wanted, format.channels, aim);
        if lane.is_binaural || method != Method::Bypass {
            let binaural = &mut self.binaurals[id];
            if !lane.is_binaural {
                binaural.begin();
            }
            lane.is_binaural = binaural.steer(format, (aim, method), turn, (&mut self.headphones, around.world), time);
        }
        lane.is_bare = lane.filters.stages_on() == [false; filter::STAGES] && !lane.is_binaural && lane.loan.is_none();
        lane.settled = (has_arrived && !is_field && !lane.is_binaural).then_some(part.revision);
    }

    pub fn set_speakers(&mut self, speakers: Speakers, blocks: u32) {
        self.panner = Panner::of(speakers);
        self.pool.iter_mut().for_each(|lane| lane.soften(blocks));
    }

    pub fn soften(&mut self, first: Option<LaneId>, blocks: u32) {
        self.pool.for_each(first, |_, lane| lane.soften(blocks));
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes() + self.binaurals.bytes() + self.headphones.bytes()
    }
}

impl Lane {
    pub fn lend(&mut self, loan: Option<Loan>) {
        self.loan = loan;
        self.settled = None;
    }

    /// Moves its gains on to the next block.
    #[inline(always)]
    fn advance(&mut self) {
        self.routes.advance();
        self.pan.advance();
    }

    /// Pans its blocks into the buses of the `kinds` of route that [`Routes::for_each_open`] takes.
    #[inline(always)]
    fn mix(&self, blocks: &[Block], kinds: [bool; 2], to: &mut Outputs<'_>, kernels: Kernels) {
        self.routes.for_each_open(
            kinds,
            #[inline(always)]
            |bus, gain| self.pan.mix(blocks, gain, to.buses.input(bus), kernels),
        );
    }

    /// Has it work out its pan again, and glide there.
    fn soften(&mut self, blocks: u32) {
        self.aim = None;
        self.settled = None;
        self.softness = blocks;
    }
}
