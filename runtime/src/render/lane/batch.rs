//! Lanes that are filtered wait here until there are enough to fill the vector unit.

use audiograph_dsp::{Aligned, Block, SILENCE, VoiceFilter};
use audiograph_schema::{Speakers, limits::MAX_CLIP_CHANNELS};

use super::{
    Lanes,
    filter::{HIGH_PASS, LOW_PASS, SHADE, STAGES},
};
use crate::render::{effects::Surroundings, pool::Id, stage::Stage};

/// How many channels the filter kernel runs at once.
const WIDTH: usize = 16;
const ROOM: usize = WIDTH - 1 + MAX_CLIP_CHANNELS;
const _: () = assert!(ROOM <= u32::BITS as usize);

pub(super) struct Batch {
    blocks: Box<Aligned<[Block; ROOM]>>,
    used: usize,
    /// For each stage that some waiting lane has on.
    rows: Box<[Option<Row>; STAGES]>,
    lanes: Vec<Id>,
}

/// One stage's filter for each block.
#[derive(Default)]
struct Row {
    filters: [VoiceFilter; ROOM],
    /// A bit for each that is [joining](super::Filters::take_joining).
    joining: u32,
}

impl Batch {
    pub fn new() -> Self {
        Self {
            blocks: Box::new(Aligned([SILENCE; ROOM])),
            used: 0,
            rows: Box::default(),
            lanes: Vec::with_capacity(WIDTH),
        }
    }

    /// Where the next lane's channels go.
    #[inline]
    pub fn vacancy(&mut self, channels: usize) -> &mut [Block] {
        &mut self.blocks.0[self.used..][..channels]
    }
}

/// Takes the lane whose channels were just written to the vacancy.
#[inline(always)]
pub(super) fn add(id: Id, stage: &mut Stage) {
    if stage.lanes.pool[id].filters.are_open() { deliver(id, stage.lanes.batch.used, stage) } else { wait(id, stage) }
}

/// Copies the lane's filters to the batch, while the lane is in the cache.
#[inline]
fn wait(id: Id, stage: &mut Stage) {
    let Lanes { pool, batch, .. } = &mut stage.lanes;
    let lane = &mut pool[id];
    for (index, row) in batch.rows.iter_mut().enumerate() {
        if lane.filters.is_on(index) {
            let (row, is_joining) = (row.get_or_insert_default(), lane.filters.take_joining(index));
            for (place, own) in (batch.used..).zip(&lane.filters.channels[..lane.channels]) {
                row.filters[place] = own[index];
                row.joining |= u32::from(is_joining) << place;
            }
        }
    }
    batch.lanes.push(id);
    batch.used += lane.channels;
    if batch.used >= WIDTH {
        flush(stage);
    }
}

/// Filters and mixes the lanes that are waiting.
fn flush(stage: &mut Stage) {
    filter(LOW_PASS, stage);
    filter(HIGH_PASS, stage);
    for_each_waiting(stage, deliver);
    if filter(SHADE, stage) {
        for_each_waiting(stage, |id, first, stage| {
            if stage.lanes.pool[id].filters.is_on(SHADE) {
                deliver_direct(id, first, stage);
            }
        });
    }
    stage.lanes.batch.lanes.clear();
    stage.lanes.batch.used = 0;
}

/// Runs one stage of the waiting lanes' filters, and gives them back. False if none has it on.
#[inline(always)]
fn filter(index: usize, stage: &mut Stage) -> bool {
    let Lanes { pool, batch, .. } = &mut stage.lanes;
    let Some(Row { filters, joining }) = &mut batch.rows[index] else { return false };
    while *joining != 0 {
        let place = joining.trailing_zeros() as usize;
        // A trapezoidal filter's state lies half a frame before its next input.
        let [first, second, ..] = batch.blocks.0[place];
        filters[place].prime(first - 0.5 * (second - first));
        *joining &= *joining - 1;
    }
    stage.kernels.filter_voices(&mut filters[..batch.used], &mut batch.blocks.0[..batch.used]);
    let mut results = filters.iter();
    for &id in &batch.lanes {
        let lane = &mut pool[id];
        lane.filters.channels[..lane.channels].iter_mut().zip(&mut results).for_each(|(own, run)| own[index] = *run);
    }
    batch.rows[index] = None;
    true
}

/// Visits each waiting lane, with the index of its first block.
#[inline]
fn for_each_waiting(stage: &mut Stage, visit: impl Fn(Id, usize, &mut Stage)) {
    let mut first = 0;
    for position in 0..stage.lanes.batch.lanes.len() {
        let id = stage.lanes.batch.lanes[position];
        visit(id, first, stage);
        first += stage.lanes.pool[id].channels;
    }
}

/// Adds to the buses whatever the lanes have left waiting.
pub(in crate::render) fn finish(stage: &mut Stage) {
    flush(stage);
    stage.headphones.decode(stage.kernels, |bus, ears| {
        ears.iter().zip(stage.buses.input(bus)).for_each(|(ear, sum)| stage.kernels.mix(ear, 1.0, 1.0, sum));
    });
}

/// Adds a lane's blocks, which begin at `first`, to its buses. Most are one placed channel on two speakers.
#[inline(always)]
fn deliver(id: Id, first: usize, stage: &mut Stage) {
    let lane = &stage.lanes.pool[id];
    if !lane.is_plain || lane.filters.is_on(SHADE) || stage.buses.speakers != Speakers::Stereo {
        return deliver_any(id, first, stage);
    }
    for (bus, from, to) in lane.routes.open(|_| true) {
        if let Ok(pair) = stage.buses.input(bus).try_into() {
            lane.pan.mix_pair(&stage.lanes.batch.blocks.0[first], (from, to), pair, stage.kernels);
        }
    }
}

/// Runs the lane's effects first, and leaves out a direct sound that has yet to be shaded.
#[inline(never)]
fn deliver_any(id: Id, first: usize, stage: &mut Stage) {
    let lane = &stage.lanes.pool[id];
    let bpm = lane.chain.and_then(|_| stage.bpm());
    let blocks = &mut stage.lanes.batch.blocks.0[first..][..lane.channels];
    if let Some((event, index)) = lane.chain {
        let around = Surroundings { speakers: stage.buses.speakers, bpm, buses: &stage.buses.levels, is_timed: false };
        let is_silent = !lane.is_fed && !lane.filters.is_ringing(lane.channels);
        stage.events[event as usize].chains[index].process(blocks, is_silent, &around);
    }
    let is_plain = !lane.has_hearing && !lane.filters.is_on(SHADE);
    for (bus, from, to) in lane.routes.open(|is_send| is_send || is_plain) {
        lane.pan.mix(blocks, (from, to), stage.buses.input(bus), stage.kernels);
    }
    if lane.has_hearing && !lane.filters.is_on(SHADE) {
        deliver_direct(id, first, stage);
    }
}

/// Adds a lane's direct sound to its bus, when that is shaded or goes to headphones.
fn deliver_direct(id: Id, first: usize, stage: &mut Stage) {
    let lane = &stage.lanes.pool[id];
    let (blocks, routes) =
        (&stage.lanes.batch.blocks.0[first..][..lane.channels], lane.routes.open(|is_send| !is_send));
    if lane.has_hearing {
        let outputs = (&mut stage.headphones, &mut stage.buses);
        stage.lanes.hearings[id as usize].mix(blocks, routes, &lane.pan, outputs, stage.kernels);
    } else {
        routes.for_each(|(bus, from, to)| lane.pan.mix(blocks, (from, to), stage.buses.input(bus), stage.kernels));
    }
}
