//! What each bus and effect costs.

use std::sync::atomic::Ordering::Relaxed;

use audiograph_dsp::BLOCK;
use audiograph_schema::BusId;

use super::{Engine, Error, Key};
use crate::{
    boundary::{BusState, Report},
    linked::MASTER,
};

/// What a bus costs, in shares of one core, over about the last third of a second.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BusCpu {
    /// Its own effects, and an even share of all voices' time for each voice on it or below it.
    pub total: f32,
    /// Each of its effects, in order.
    pub effects: Vec<f32>,
}

impl BusCpu {
    pub(super) fn of(bus: &BusState, effects: usize, report: &Report, sample_rate: u32) -> Self {
        let blocks_a_second = sample_rate as f32 / BLOCK as f32;
        let effects: Vec<f32> =
            bus.effects.iter().take(effects).map(|effect| effect.cost_s * blocks_a_second).collect();
        let voice = report.voices_s * blocks_a_second / report.buses[MASTER as usize].voices.max(1) as f32;
        Self { total: effects.iter().sum::<f32>() + voice * bus.voices as f32, effects }
    }
}

impl Engine {
    /// What a bus costs. The first call starts the timing, so the figures take a second to rise from zero.
    pub fn bus_cpu<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Result<BusCpu, Error> {
        let index = self.bus_index(bus.into())? as usize;
        let effects = self.hub.lock().directory.mix.buses[index].source.effects.len();
        self.hub.shared.is_cpu_wanted.store(true, Relaxed);
        let report = self.hub.shared.report();
        Ok(report.buses.get(index).map(|bus| BusCpu::of(bus, effects, &report, self.sample_rate())).unwrap_or_default())
    }
}
