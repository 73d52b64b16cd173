//! Lanes that are filtered wait here until there are enough to fill the vector unit. Then they go to their buses.

use audiograph_dsp::{Aligned, Block, SILENCE, VoiceFilter};
use audiograph_schema::limits::MAX_CLIP_CHANNELS;

use super::{
    Lanes, Outputs,
    filter::{Crossing, HIGH_PASS, LOW_PASS, SHADE, STAGES, TILT},
};
use crate::render::{effects::MixState, pool::LaneId, voices::Part};

/// How many channels the filter kernel runs at once.
const WIDTH: usize = 16;
const ROOM: usize = WIDTH - 1 + MAX_CLIP_CHANNELS;
/// What a block leaves of a tail's level: 20 dB a second at 48 kHz, so that it holds from one echo to the next.
const TAIL_KEPT: f32 = 0.994;

#[derive(Clone)]
pub(super) struct Batch {
    blocks: Box<Aligned<[Block; ROOM]>>,
    used: usize,
    /// Each lane that waits, with the index of its first block.
    lanes: Vec<(LaneId, usize)>,
    /// Whether any of them has each stage on.
    stages: [bool; STAGES],
    filters: Box<[VoiceFilter; ROOM]>,
    old_tilts: Box<[VoiceFilter; ROOM]>,
    /// The blocks whose filter is coming on or going off, as they were before it.
    crossings: Vec<(usize, Crossing, Block)>,
}

impl Batch {
    pub fn new() -> Self {
        Self {
            blocks: Box::new(Aligned([SILENCE; ROOM])),
            used: 0,
            lanes: Vec::with_capacity(WIDTH),
            stages: [false; STAGES],
            filters: Box::default(),
            old_tilts: Box::default(),
            crossings: Vec::with_capacity(ROOM),
        }
    }

    /// Where the next lane's blocks go.
    #[inline(always)]
    pub fn vacancy(&mut self, rows: usize) -> &mut [Block] {
        &mut self.blocks.0[self.used..][..rows]
    }
}

impl Lanes {
    /// Takes the lane whose blocks were just written to the vacancy.
    #[inline(never)]
    pub(super) fn submit(&mut self, id: LaneId, to: &mut Outputs<'_>) {
        let (lane, batch) = (&self.pool[id], &mut self.batch);
        let stages = lane.filters.stages_on();
        if stages == [false; STAGES] {
            return self.deliver(id, self.batch.used, to);
        }
        batch.stages = std::array::from_fn(|stage| batch.stages[stage] | stages[stage]);
        batch.lanes.push((id, batch.used));
        batch.used += lane.rows;
        if batch.used >= WIDTH {
            self.flush(to);
        }
    }

    /// Adds to the buses whatever the lanes have left waiting.
    pub fn finish(&mut self, to: &mut Outputs<'_>) {
        self.flush(to);
        self.headphones.decode(self.kernels, |bus, ears| {
            ears.iter().zip(to.buses.input(bus)).for_each(|(ear, sum)| self.kernels.mix(ear, 1.0, 1.0, sum));
        });
    }

    /// Mixes the last block of a lane that only rings, fading it out. Nothing is waiting in the batch.
    pub fn fade_out_tail(&mut self, id: LaneId, part: &Part, to: &mut Outputs<'_>) {
        self.pool[id].advance();
        self.follow(id, part, &to.around());
        let lane = &mut self.pool[id];
        lane.is_fed = false;
        lane.routes.close();
        self.batch.vacancy(lane.rows).fill(SILENCE);
        self.submit(id, to);
        self.flush(to);
    }

    #[inline(never)]
    fn flush(&mut self, to: &mut Outputs<'_>) {
        self.filter(LOW_PASS);
        self.filter(HIGH_PASS);
        self.filter(TILT);
        for index in 0..self.batch.lanes.len() {
            let (id, first) = self.batch.lanes[index];
            self.deliver(id, first, to);
        }
        if self.filter(SHADE) {
            for index in 0..self.batch.lanes.len() {
                let (id, first) = self.batch.lanes[index];
                if self.pool[id].filters.stages_on()[SHADE] {
                    self.deliver_direct(id, first, to);
                }
            }
        }
        self.batch.lanes.clear();
        self.batch.used = 0;
    }

    /// Runs one stage of the waiting lanes' filters. False if none has it on.
    #[inline(always)]
    fn filter(&mut self, stage: usize) -> bool {
        let (Batch { blocks, used, lanes, stages, filters, old_tilts, crossings }, kernels) =
            (&mut self.batch, self.kernels);
        if !std::mem::take(&mut stages[stage]) {
            return false;
        }
        for &(id, first) in &*lanes {
            let lane = &self.pool[id];
            let crossing = lane.filters.crossing(stage);
            for (place, filter) in (first..).zip(lane.filters.of_stage(stage, lane.rows)) {
                filters[place] = filter;
                if stage == TILT {
                    old_tilts[place] = lane.filters.old_tilt().unwrap_or(filter);
                }
                crossings.extend(crossing.map(|crossing| (place, crossing, blocks.0[place])));
                if crossing == Some(Crossing::On) {
                    // A trapezoidal filter's state lies half a frame before its next input.
                    let [first, second, ..] = blocks.0[place];
                    filters[place].prime(first - 0.5 * (second - first));
                }
            }
        }
        match stage {
            TILT => kernels.tilt_voices(&mut filters[..*used], &old_tilts[..*used], &mut blocks.0[..*used]),
            _ => kernels.filter_voices(&mut filters[..*used], &mut blocks.0[..*used]),
        }
        for (place, crossing, dry) in crossings.drain(..) {
            let (from, to) = if crossing == Crossing::On { (0.0, 1.0) } else { (1.0, 0.0) };
            kernels.scale(&mut blocks.0[place], from, to);
            kernels.mix(&dry, to, from, &mut blocks.0[place]);
        }
        for &(id, first) in &*lanes {
            let lane = &mut self.pool[id];
            lane.filters.keep(stage, &filters[first..][..lane.rows]);
        }
        true
    }

    /// Adds a lane's blocks, which begin at `first`, to its buses, but for a direct sound that has yet to be shaded.
    #[inline(always)]
    fn deliver(&mut self, id: LaneId, first: usize, to: &mut Outputs<'_>) {
        let mut lane = &self.pool[id];
        if lane.loan.is_some() {
            self.run_effects(id, first, to);
            lane = &self.pool[id];
        }
        let is_shaded = lane.filters.stages_on()[SHADE];
        lane.mix(&self.batch.blocks.0[first..][..lane.rows], [!lane.is_binaural && !is_shaded, true], to, self.kernels);
        if lane.is_binaural && !is_shaded {
            self.deliver_direct(id, first, to);
        }
    }

    #[inline(never)]
    fn run_effects(&mut self, id: LaneId, first: usize, to: &mut Outputs<'_>) {
        let lane = &mut self.pool[id];
        let Some(loan) = &mut lane.loan else { return };
        let blocks = &mut self.batch.blocks.0[first..][..lane.rows];
        let around = MixState { speakers: to.buses.speakers, bpm: to.bpm, buses: &to.buses.levels, is_timed: false };
        let is_silent = !lane.is_fed && !lane.filters.is_ringing(lane.rows);
        loan.chain_mut(to.inserts).process(blocks, is_silent, &around);
        let peak = blocks.iter().fold(0.0, |peak, block| self.kernels.measure(block).0.max(peak));
        let mut gain = 0.0;
        lane.routes.for_each_open([true; 2], |_, [_, own]| gain = own.max(gain));
        loan.tail = (peak * gain).max(loan.tail * TAIL_KEPT + 1e-12);
    }

    /// Adds a lane's direct sound to its bus, when that is shaded or goes to headphones.
    #[inline(never)]
    fn deliver_direct(&mut self, id: LaneId, first: usize, to: &mut Outputs<'_>) {
        let (lane, kernels) = (&self.pool[id], self.kernels);
        let blocks = &self.batch.blocks.0[first..][..lane.rows];
        if lane.is_binaural {
            self.binaurals[id].mix(blocks, &lane.routes, &lane.pan, (&mut self.headphones, to.buses), kernels);
        } else {
            lane.mix(blocks, [true, false], to, kernels);
        }
    }
}
