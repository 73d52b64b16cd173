//! A lane takes the voices of one part that have one layout, and filters, processes and pans their sum.
//! Its state outlasts each clip, so a filter or a ramp runs on unbroken across a join.

mod batch;
mod filter;
mod hearing;
mod pan;
mod routes;

use audiograph_dsp::{Block, Kernels, SILENCE};
use audiograph_schema::{Headphones as Method, Layout, Speakers, limits::MAX_CLIP_CHANNELS};
use batch::Batch;
use filter::Filters;
use hearing::Hearing;
use pan::Pan;
use routes::Routes;

use super::{Inserts, Part, Surroundings, inserts::Loan};
use crate::render::{
    buses::Buses,
    pool::{Column, LaneId, PartId, Pool, linked},
    space::{Aim, Headphones, Panner},
};

const STEREO: Layout = Layout::Speakers(0b11);

pub(super) struct Lanes {
    pub pool: Pool<LaneId, Lane>,
    pub kernels: Kernels,
    pub headphones: Headphones,
    hearings: Column<LaneId, Hearing>,
    panner: &'static Panner,
    batch: Batch,
    /// For each voice of a lane after the first, and for the two sides of one that is dual mono.
    scratch: Box<[Block; MAX_CLIP_CHANNELS]>,
}

/// What lanes play into.
pub(super) struct Outputs<'a> {
    pub buses: &'a mut Buses,
    /// By event.
    pub inserts: &'a mut [Inserts],
    pub bpm: Option<f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub layout: Layout,
    pub channels: usize,
    /// Whether its two channels are the same, so that only one is resampled and filtered.
    pub is_dual_mono: bool,
}

// Here and in its parts, what every block uses comes before the long tails for many routes and channels.
#[repr(C)]
pub(super) struct Lane {
    pub next: Option<LaneId>,
    pub part: PartId,
    /// The blocks that it resamples and filters.
    rows: usize,
    format: Format,
    /// Whether it has yet to play, and so starts at its final gains.
    pub is_new: bool,
    /// Whether a voice sounds in it in this block.
    is_fed: bool,
    /// Whether its direct sound goes through its [`Hearing`].
    has_hearing: bool,
    pub loan: Option<Loan>,
    routes: Routes,
    pan: Pan,
    filters: Filters,
}
linked!(Lane, LaneId);

impl Lanes {
    /// Each voice may have two that it replaced still fading out.
    pub fn new(voices: usize, speakers: Speakers, sample_rate: u32, kernels: Kernels) -> Self {
        let pool = Pool::new(3 * voices + 16 + crate::linked::MAX_CHAINS);
        Self {
            hearings: Column::new(pool.capacity(), Hearing::default),
            pool,
            kernels,
            headphones: Headphones::new(sample_rate),
            panner: Panner::of(speakers),
            batch: Batch::new(),
            scratch: Box::new([SILENCE; MAX_CLIP_CHANNELS]),
        }
    }

    /// The lane of a part's `list` for a format.
    pub fn find_or_add(&mut self, list: &mut Option<LaneId>, part: PartId, format: Format) -> Option<LaneId> {
        let found = self.pool.list(*list).find(|(_, lane)| lane.format == format).map(|(id, _)| id);
        found.or_else(|| {
            let lane = Lane {
                next: None,
                part,
                rows: if format.is_dual_mono { 1 } else { format.channels },
                format,
                is_new: true,
                is_fed: false,
                has_hearing: false,
                loan: None,
                routes: Routes::default(),
                pan: Pan::default(),
                filters: Filters::default(),
            };
            self.pool.add(lane).inspect(|&id| self.pool.push(list, id))
        })
    }

    pub fn remove(&mut self, list: &mut Option<LaneId>, id: LaneId) {
        if self.pool[id].has_hearing {
            self.hearings[id].release(&mut self.headphones);
        }
        self.pool.unlink(list, id);
        self.pool.remove(id);
    }

    /// Where a voice writes its block. One that is not the lane's first is then [added](Self::add_input).
    #[inline(always)]
    pub fn input(&mut self, id: LaneId, is_fed: bool) -> &mut [Block] {
        let rows = self.pool[id].rows;
        if is_fed { &mut self.scratch[..rows] } else { self.batch.vacancy(rows) }
    }

    pub fn add_input(&mut self, id: LaneId) {
        let sum = self.batch.vacancy(self.pool[id].rows);
        self.scratch.iter().zip(sum).for_each(|(block, sum)| self.kernels.mix(block, 1.0, 1.0, sum));
    }

    /// Ends a lane's input for this block. False if it had none, and has no tail either.
    #[inline(always)]
    pub fn feed(&mut self, id: LaneId, is_fed: bool, inserts: &[Inserts]) -> bool {
        self.pool[id].is_fed = is_fed;
        is_fed || self.ring_on(id, inserts)
    }

    fn ring_on(&mut self, id: LaneId, inserts: &[Inserts]) -> bool {
        let lane = &self.pool[id];
        self.batch.vacancy(lane.rows).fill(SILENCE);
        lane.filters.is_ringing(lane.rows)
            || lane.has_hearing && self.hearings[id].is_ringing(&self.headphones)
            || lane.loan.is_some_and(|loan| inserts[loan.event as usize].chains[loan.chain].is_ringing())
    }

    /// Moves a lane's gains, pan and filters on by a block, towards what its part asks for.
    #[inline(always)]
    pub fn steer(&mut self, id: LaneId, part: &Part, around: &Surroundings<'_>) {
        let (lane, time) = (&mut self.pool[id], around.time);
        let is_new = std::mem::take(&mut lane.is_new);
        lane.routes.steer(part, is_new, time);
        lane.filters.steer(part.cutoffs(), lane.rows, is_new, time);
        let is_on_pair = around.buses.speakers == Speakers::Stereo && !lane.has_hearing && !is_new;
        match (part.aim(around), lane.format) {
            (Aim::Placed { direction, .. }, Format { channels: 1, .. })
                if is_on_pair && part.tracker.is_some() && lane.pan.is_sharp() =>
            {
                lane.pan.follow_mono(direction);
            }
            (Aim::Placed { direction, half_width }, Format { layout: STEREO, channels: 2, .. })
                if is_on_pair && part.tracker.is_some() && lane.pan.is_sharp() =>
            {
                lane.pan.follow_stereo(direction, half_width);
            }
            (aim, _) => self.pan(id, aim, is_new, part, around),
        }
    }

    /// For any layout of the clip and of the speakers.
    #[inline(never)]
    fn pan(&mut self, id: LaneId, aim: Aim, is_new: bool, part: &Part, around: &Surroundings<'_>) {
        let (lane, panning, time) = (&mut self.pool[id], &part.program.panning, around.time);
        let format = (lane.format.layout, lane.format.channels);
        // A bed's aim is not smooth, as a tracker's is.
        let is_bed = part.bed_aim.is_some();
        if is_bed {
            lane.pan.soften(time.crossfade_blocks);
        }
        lane.pan.steer(format, aim, is_new, time, |channel| self.panner.pan(channel, aim, panning, around.world));
        let wanted = if around.buses.speakers == Speakers::Binaural { panning.headphones } else { Method::Bypass };
        let method = hearing::suitable(wanted, format.1, aim);
        if lane.has_hearing || method != Method::Bypass {
            let hearing = &mut self.hearings[id];
            if !lane.has_hearing {
                hearing.begin();
            }
            if is_bed {
                hearing.field.soften(time.crossfade_blocks);
            }
            lane.has_hearing = hearing.steer(format, (aim, method), is_new, (&mut self.headphones, around.world), time);
        }
    }

    pub fn set_speakers(&mut self, speakers: Speakers, blocks: u32) {
        self.panner = Panner::of(speakers);
        self.pool.iter_mut().for_each(|lane| lane.pan.soften(blocks));
    }

    pub fn soften(&mut self, first: Option<LaneId>, blocks: u32) {
        self.pool.for_each(first, |id, lane| {
            lane.pan.soften(blocks);
            if lane.has_hearing {
                self.hearings[id].field.soften(blocks);
            }
        });
    }
}
