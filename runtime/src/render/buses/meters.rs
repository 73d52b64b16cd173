//! Loudness meters, which games and tools put on any bus.

use audiograph_dsp::{BLOCK, Block, Kernels, SILENCE, loudness::Meter, spectrum};
use audiograph_schema::{Speakers, limits::MAX_METERS};

use super::Buses;
use crate::boundary::MeterState;

#[derive(Clone)]
pub(in crate::render) struct Meters {
    /// Those in use come first, the newest last.
    all: [Box<BusMeter>; MAX_METERS],
    in_use: usize,
}

#[derive(Clone)]
struct BusMeter {
    bus: u32,
    speakers: Speakers,
    meter: Meter,
    /// The mean of the channels, as a ring of blocks.
    recent: [Block; spectrum::FRAMES / BLOCK],
    oldest: usize,
}

impl Meters {
    pub fn new(kernels: Kernels, sample_rate: u32, speakers: Speakers) -> Self {
        let meter = || Meter::new(kernels, sample_rate, speakers.mask());
        let spare = |_| Box::new(BusMeter { bus: 0, speakers, meter: meter(), recent: [SILENCE; _], oldest: 0 });
        Self { all: std::array::from_fn(spare), in_use: 0 }
    }

    /// Starts afresh on a bus, or stops. With none to spare, the oldest meter moves to it.
    pub fn set(&mut self, bus: u32, on: bool, speakers: Speakers) {
        let own = self.all[..self.in_use].iter().position(|meter| meter.bus == bus);
        if let Some(index) = own.or((on && self.in_use == MAX_METERS).then_some(0)) {
            self.all[index..self.in_use].rotate_left(1);
            self.in_use -= 1;
        }
        if on {
            let meter = &mut self.all[self.in_use];
            meter.bus = bus;
            meter.speakers = speakers;
            meter.meter.reset(speakers.mask());
            meter.recent.fill(SILENCE);
            self.in_use += 1;
        }
    }

    pub fn measure(&mut self, buses: &Buses, kernels: Kernels) {
        for meter in &mut self.all[..self.in_use] {
            if std::mem::replace(&mut meter.speakers, buses.speakers) != buses.speakers {
                meter.meter.reset(buses.speakers.mask());
            }
            let output =
                buses.output(meter.bus).unwrap_or(&[SILENCE; Speakers::MAX_CHANNELS][..buses.speakers.channels()]);
            meter.meter.process(output);
            let (mean, share) = (&mut meter.recent[meter.oldest], 1.0 / output.len() as f32);
            *mean = SILENCE;
            output.iter().for_each(|block| kernels.mix(block, share, share, mean));
            meter.oldest = (meter.oldest + 1) % meter.recent.len();
        }
    }

    /// Replaces `states`, without growing it.
    pub fn report(&self, states: &mut Vec<MeterState>) {
        states.clear();
        for meter in self.all[..self.in_use].iter().take(states.capacity()) {
            let mut recent = [0.0; spectrum::FRAMES];
            recent.copy_from_slice(meter.recent.as_flattened());
            recent.rotate_left(meter.oldest * BLOCK);
            states.push(MeterState { bus: meter.bus, reading: meter.meter.reading(), recent });
        }
    }

    pub fn bytes(&self) -> usize {
        self.all.iter().map(|it| size_of::<BusMeter>() + it.meter.bytes()).sum()
    }
}
