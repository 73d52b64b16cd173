//! Loudness meters on buses.

use audiograph_dsp::{Kernels, loudness::Reading, spectrum};
use audiograph_schema::{
    BusId, Name,
    command::Command,
    telemetry::{Loudness, MeterReport},
};

use super::{Engine, Error, Key};
use crate::boundary::MeterState;
use crate::macros::report;

impl Engine {
    /// Starts measuring a bus's loudness, afresh. Four buses can be measured at once; a fifth takes the oldest's meter.
    pub fn start_meter<'a>(&mut self, bus: impl Into<Key<'a, BusId>>) -> Result<(), Error> {
        self.push_meter(bus.into(), true)
    }

    /// Stops measuring a bus.
    pub fn stop_meter<'a>(&mut self, bus: impl Into<Key<'a, BusId>>) -> Result<(), Error> {
        self.push_meter(bus.into(), false)
    }

    /// A bus's loudness after its fader, as of at most 50 ms ago; `None` unless it is being measured.
    pub fn loudness<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Option<Loudness> {
        let bus = self.bus_index(bus.into()).ok()?;
        self.hub.shared.report().meters.iter().find(|state| state.bus == bus).map(|state| loudness(state.reading))
    }

    fn push_meter(&mut self, bus: Key<'_, BusId>, on: bool) -> Result<(), Error> {
        self.bus_index(bus).map(|_| self.push(Command::Meter { bus: bus.id, on }))
    }

    pub(super) fn bus_index(&self, bus: Key<'_, BusId>) -> Result<u32, Error> {
        self.hub.desk().directory.mix.bus_ids.find(bus.id.0).ok_or_else(|| Error::UnknownBus(bus.to_string()))
    }
}

fn loudness(reading: Reading) -> Loudness {
    let Reading { momentary_lufs, short_term_lufs, integrated_lufs, range_lu, true_peak_db, .. } = reading;
    report!(Loudness { momentary_lufs, short_term_lufs, integrated_lufs, range_lu, true_peak_db })
}

pub(super) fn report(bus: Name, state: &MeterState, sample_rate: u32) -> MeterReport {
    let spectrum = spectrum::of(Kernels::detect(), &state.recent, sample_rate);
    MeterReport { bus, loudness: loudness(state.reading), spectrum }
}
