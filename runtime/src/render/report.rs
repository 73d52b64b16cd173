//! Writes the mixer's state for the game's side to read.

use std::sync::atomic::Ordering::Relaxed;

use super::{mixer::Mixer, space::refill};
use crate::boundary::BusState;

/// Blocks from one report to the next, with an observer and without.
const PERIODS: [u64; 2] = [4, 16];
/// With no observer, more voices than this have their instances listed only in every second report.
const CROWDED: u32 = 64;

impl Mixer {
    pub fn report_if_due(&mut self) {
        let is_observed = self.pools.end.shared.observers.load(Relaxed) > 0;
        let period = PERIODS[usize::from(!is_observed)];
        let is_due = |period: u64| (self.pools.time.block + 1).is_multiple_of(period);
        if is_due(period) {
            let lists_instances = is_observed || self.pools.voices.counts().0 <= CROWDED || is_due(2 * period);
            self.write_report(self.pools.time.frame() + audiograph_dsp::BLOCK as u64, lists_instances);
        }
    }

    /// `clock` is the frame that has been mixed up to.
    pub fn report(&mut self, clock: u64) {
        self.write_report(clock, true);
    }

    fn write_report(&mut self, clock: u64, lists_instances: bool) {
        let shared = self.pools.end.shared.clone();
        let Some(mut report) = shared.try_report() else { return };
        let pools = &mut self.pools;
        let is_observed = pools.end.shared.observers.load(Relaxed) > 0;
        let starts_afresh = std::mem::take(&mut report.seen) || !is_observed;
        report.clock = clock;
        report.speakers = pools.buses.speakers;
        for (state, strip) in report.buses.iter_mut().zip(&mut pools.buses.strips) {
            let mut new = BusState { voices: strip.voices, over_db: strip.window.over_db, ..strip.report };
            new.duck = strip.duck.map(|duck| duck.0);
            new.duck_db = strip.duck.map_or(0.0, |duck| duck.1);
            strip.chain.report(&mut new.effects);
            if !starts_afresh {
                new.frames += state.frames;
                new.peak.iter_mut().zip(state.peak).for_each(|(new, old)| *new = new.max(old));
                new.energy.iter_mut().zip(state.energy).for_each(|(new, old)| *new += old);
            }
            *state = new;
            (strip.report.peak, strip.report.energy, strip.report.frames) = Default::default();
        }
        self.meters.report(&mut report.meters);
        report.voices_s = self.voices_s;
        report.ducks.iter_mut().zip(&pools.buses.ducks).for_each(|(to, duck)| *to = (duck.triggered, duck.gain_db));
        report.snapshots.iter_mut().zip(&pools.buses.snapshots).for_each(|(to, hold)| *to = hold.strength);
        if is_observed {
            pools.world.report(&mut report.space);
            refill(&mut report.space.visits, self.visits.weights());
            let values = pools.values.globals.iter().zip(&self.mix.parameters);
            report.parameters.iter_mut().zip(values).for_each(|(to, (slew, it))| *to = slew.value(it, &pools.time));
        }
        report.music.clear();
        report.music.extend(pools.scores.states());
        if lists_instances {
            self.instances.report(clock, is_observed, &self.mix, pools, &mut report);
        }
    }
}
