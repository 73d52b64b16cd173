//! Meters on buses: loudness, spectrum, and the level of each channel.

use audiograph_dsp::{Kernels, loudness::Reading, math::gain_to_db, spectrum};
use audiograph_schema::{
    BusId, Name,
    command::Command,
    telemetry::{Loudness, MeterReport},
};

use super::{BusLevel, Engine, Error, Key};
use crate::boundary::MeterState;
use crate::macros::report;

/// One semitone of a bus's spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpectrumBand {
    /// Its middle.
    pub hz: f32,
    /// The level around that. A sine reads as its peak level.
    pub db: f32,
}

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

    /// A band for each semitone from 20 Hz up. It is of the mean of the bus's channels, as of at most 50 ms ago; `None`
    /// unless that is being measured.
    pub fn spectrum<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Option<Vec<SpectrumBand>> {
        let bus = self.bus_index(bus.into()).ok()?;
        let recent = self.hub.shared.report().meters.iter().find(|state| state.bus == bus)?.recent;
        let bands = spectrum::of(Kernels::detect(), &recent, self.sample_rate());
        Some(bands.into_iter().map(|(hz, db)| SpectrumBand { hz, db }).collect())
    }

    /// The level of each of a bus's channels after its fader, in WAV order, over the last 50 ms or less that were reported.
    pub fn channel_levels<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Result<Vec<BusLevel>, Error> {
        let bus = self.bus_index(bus.into())?;
        let report = self.hub.shared.report();
        let (state, channels) = (report.buses[bus as usize], report.speakers.channels());
        drop(report);
        let level = |channel: usize| BusLevel {
            peak_db: gain_to_db(state.peak[channel]),
            rms_db: gain_to_db((state.energy[channel] / state.frames.max(1) as f32).sqrt()),
        };
        Ok((0..channels).map(level).collect())
    }

    fn push_meter(&mut self, bus: Key<'_, BusId>, on: bool) -> Result<(), Error> {
        self.bus_index(bus).map(|_| self.push(Command::Meter { bus: bus.id, on }))
    }

    pub(super) fn bus_index(&self, bus: Key<'_, BusId>) -> Result<u32, Error> {
        self.hub.lock().directory.mix.bus_ids.find(bus.id.0).ok_or_else(|| Error::UnknownBus(bus.to_string()))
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
