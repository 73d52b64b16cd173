//! Works out what each bus is heading for, from its settings, its curves and the snapshots that are held.

use audiograph_dsp::math::{gain_to_db, semitones_to_ratio};
use audiograph_schema::Wins;

use super::{Buses, routing::Tap};
use crate::{
    linked::{Bus, Curve, Drive, Mix, Output, gain_of},
    render::parameters::Reader,
};

impl Buses {
    /// Does nothing if nothing that could change them has happened since the last call.
    pub fn steer(&mut self, mix: &Mix, reader: &Reader<'_>) {
        if std::mem::replace(&mut self.is_steered, true) {
            return;
        }
        let any_solo = self.strips.iter().zip(&mix.buses).any(|(strip, bus)| strip.is_soloed && !bus.removed);
        // From the output back, since a bus inherits from those that it feeds.
        for position in (0..self.order.len()).rev() {
            let index = self.order[position];
            steer_fader(index, any_solo, mix, reader, self);
            steer_routes(index, mix, reader, self);
            steer_dials(index, mix, reader, self);
        }
        self.note_gains();
    }
}

fn steer_fader(index: u32, any_solo: bool, mix: &Mix, reader: &Reader<'_>, buses: &mut Buses) {
    let bus = &mix.buses[index as usize];
    let drive = Drive::NEUTRAL.under(&bus.curves, |input| reader.read(input));
    let (mut snapshots_db, mut pitch_st, mut open, mut paused) = (0.0, bus.source.pitch_st, 1.0_f32, false);
    for change in &bus.changes {
        let hold = &buses.snapshots[change.snapshot as usize];
        snapshots_db += change.volume_db * hold.strength;
        pitch_st += change.pitch_st * hold.strength;
        open = if change.mute { open.min(1.0 - hold.strength) } else { open };
        paused |= change.pause && hold.holders > 0;
    }
    let parent = bus.parent.map(|parent| &buses.strips[parent as usize]);
    let ratio = (parent.map_or(1.0, |it| it.ratio) * drive.ratio * semitones_to_ratio(pitch_st)).clamp(1e-4, 1e4);
    let paused = paused || parent.is_some_and(|it| it.is_paused());
    let under_solo = parent.is_some_and(|it| it.takes_voices);

    let strip = &mut buses.strips[index as usize];
    strip.is_retimed |= ratio != strip.ratio || paused != strip.is_paused();
    buses.has_retimed |= strip.is_retimed;
    let open = if bus.source.mute { 0.0 } else { open };
    strip.fader = (gain_of(bus.source.volume_db + snapshots_db) * drive.gain * open).min(Drive::MAX_GAIN);
    strip.aim();
    strip.ratio = ratio;
    strip.takes_voices = !any_solo || under_solo || strip.is_soloed;
    let as_db = |gain: f32| if gain == 1.0 || gain == 0.0 && open == 0.0 { 0.0 } else { gain_to_db(gain) };
    let report = &mut strip.report;
    report.curves_db = as_db(drive.gain);
    report.snapshots_db = snapshots_db + as_db(open);
    report.muted = open == 0.0;
    report.paused = paused;
}

fn steer_routes(index: u32, mix: &Mix, reader: &Reader<'_>, buses: &mut Buses) {
    let bus = &mix.buses[index as usize];
    let strips = &buses.strips;
    let (own, muted) = (strips[index as usize].target, strips[index as usize].report.muted);
    let mut reach = own * bus.parent.map_or(1.0, |parent| strips[parent as usize].reach);
    for send in &bus.sends {
        let above = buses.gain_along(mix.send_path(index, send.bus).skip(1));
        let gain = if muted {
            0.0
        } else {
            (send.gain * send_change(bus, send.bus, reader, buses) * above).min(Drive::MAX_GAIN)
        };
        let strips = &mut buses.strips;
        reach = reach.max(if send.pre_fader { gain } else { gain * own } * strips[send.bus as usize].reach);
        let routes = strips[index as usize].routes.all().iter_mut();
        routes.filter(|it| it.is_wanted && it.to == send.bus && it.tap != Tap::Parent).for_each(|it| it.target = gain);
    }
    buses.strips[index as usize].reach = reach.min(Drive::MAX_GAIN);
}

/// What curves and snapshots do to a bus's send.
fn send_change(bus: &Bus, to: u32, reader: &Reader<'_>, buses: &Buses) -> f32 {
    let mut db: f32 = Curve::values(&bus.curves, Output::SendDb(to), |input| reader.read(input)).sum();
    for change in &bus.changes {
        let strength = buses.snapshots[change.snapshot as usize].strength;
        db += change.sends.iter().find(|send| send.0 == to).map_or(0.0, |send| send.1 * strength);
    }
    gain_of(db).min(Drive::MAX_GAIN)
}

fn steer_dials(index: u32, mix: &Mix, reader: &Reader<'_>, buses: &mut Buses) {
    let bus = &mix.buses[index as usize];
    for (number, dial) in bus.dials.iter().enumerate() {
        let base = dial.driven(number, &bus.curves, |input| reader.read(input));
        let mut value = base;
        for change in &bus.changes {
            let strength = buses.snapshots[change.snapshot as usize].strength;
            if let Some(&(_, wanted)) = change.dials.iter().find(|it| it.0 == number).filter(|_| strength > 0.0) {
                let from = if dial.wins == Wins::Priority { value } else { base };
                value = dial.winner(value, dial.between(from, wanted, strength));
            }
        }
        buses.strips[index as usize].chain.set(dial.effect, dial.setting, value);
    }
}
