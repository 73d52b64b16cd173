//! Puts names and words to the renderer's report.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use audiograph_dsp::math::{SILENCE_DB, gain_to_db};
use audiograph_schema::{
    AssetKey, Kind, Parameter, ZoneId,
    telemetry::{
        BusReport, ClipReport, Course, DuckReport, Frame, Gain, HdrReport, InstanceReport, Silence, SpaceReport,
        WayReport, ZoneReport,
    },
};

use super::{
    BusCpu,
    hub::{Hub, Locked},
    meters,
};
use crate::{
    boundary::{BusState, ClipState, InstanceState, MeterState, Report, SpaceState, WayState},
    linked::{Mix, Names},
    macros::report,
};

/// What it takes to read a report without holding the hub's lock.
pub(super) struct Namer {
    names: Names,
    mix: Arc<Mix>,
    sample_rate: u32,
    pub no_device: bool,
}

impl Namer {
    pub fn new(hub: &Hub, locked: &Locked) -> Self {
        Self {
            names: locked.directory.names.clone(),
            mix: locked.directory.mix.clone(),
            sample_rate: hub.project.sample_rate,
            no_device: hub.shared.no_device.load(Relaxed),
        }
    }

    pub fn frame(&self, report: &Report) -> Frame {
        let (mix, names) = (&self.mix, |kind| self.names.all(kind).cloned());
        let buses = (0..).zip(&report.buses).zip(&mix.buses).filter(|(_, bus)| !bus.removed);
        let ducks = names(Kind::Duck).zip(&report.ducks).zip(&mix.ducks).filter(|(_, duck)| duck.is_some());
        let values = names(Kind::Parameter).zip(report.parameters.iter().copied()).zip(&mix.parameters);
        let can_be_set = |it: &Parameter| matches!(it, Parameter::Number(_) | Parameter::Label(_));
        let meter = |state: &MeterState| meters::report(self.names.name(Kind::Bus, state.bus), state, self.sample_rate);
        Frame {
            clock: report.clock,
            sample_rate: self.sample_rate,
            speakers: report.speakers,
            buses: buses.map(|((index, state), _)| self.bus(index, state, report)).collect(),
            meters: report.meters.iter().map(meter).collect(),
            ducks: ducks.map(|((name, &(triggered, gain_db)), _)| DuckReport { name, triggered, gain_db }).collect(),
            snapshots: names(Kind::Snapshot).zip(report.snapshots.iter().copied()).filter(|it| it.1 > 0.0).collect(),
            parameters: values.filter(|(_, it)| !it.removed && can_be_set(&it.source)).map(|(it, _)| it).collect(),
            instances: with_clips(report).map(|(state, clips)| self.instance(state, clips, &report.buses)).collect(),
            space: self.space(&report.space),
            ..Frame::default()
        }
    }

    fn space(&self, state: &SpaceState) -> SpaceReport {
        let zones = (0..).zip(self.names.all(Kind::Zone)).filter(|(index, _)| self.mix.zones.get(*index).is_some());
        let zones = zones.map(|(index, name)| {
            let id = ZoneId::new(name);
            ZoneReport {
                name: name.clone(),
                added: state.areas.iter().filter(|(zone, _)| *zone == id).map(|(_, area)| *area).collect(),
                weight: state.visits.iter().find(|(zone, _)| *zone == index).map_or(0.0, |(_, weight)| *weight),
            }
        });
        let map = state.map.and_then(|map| self.mix.map(map));
        let doors = map.iter().flat_map(|map| map.geometry.doors()).map(|door| door.name.as_str().into());
        SpaceReport {
            listeners: state.listeners.clone(),
            emitters: state.emitters.clone(),
            zones: zones.collect(),
            map: map.map(|map| map.name.clone()),
            doors: doors.zip(state.doors.iter().copied()).collect(),
        }
    }

    fn way(&self, state: &InstanceState) -> Option<WayReport> {
        let WayState { map, course, count, door, gain, listener_is_outside } = state.way?;
        let doors = self.mix.map(map)?.geometry.doors();
        let is_round = course == Course::Round;
        Some(report!(WayReport {
            course,
            corners: if is_round { count } else { 0 },
            walls: if is_round { 0 } else { count },
            length_m: state.distance_m,
            door: door.and_then(|(index, _)| Some(doors.get(usize::from(index))?.name.as_str().into())),
            door_open: door.map_or(0.0, |(_, open)| open),
            gain_db: gain_to_db(gain),
            listener_is_outside
        }))
    }

    fn bus(&self, index: u32, state: &BusState, report: &Report) -> BusReport {
        let (source, channels) = (&self.mix.buses[index as usize].source, report.speakers.channels());
        let effects = state.effects.iter().take(source.effects.len());
        let cpu = BusCpu::of(state, source.effects.len(), report, self.sample_rate);
        BusReport {
            name: self.names.name(Kind::Bus, index),
            peak: state.peak[..channels].to_vec(),
            rms: state.energy[..channels].iter().map(|energy| (energy / state.frames.max(1) as f32).sqrt()).collect(),
            volume_db: source.volume_db + state.curves_db + state.snapshots_db,
            duck_db: state.duck_db,
            hdr: source.hdr.map(|hdr| {
                let top_db = hdr.threshold_db + state.over_db;
                report!(HdrReport { top_db, floor_db: top_db - hdr.window_db, gain_db: 0.0 - state.over_db })
            }),
            reductions_db: effects.clone().map(|effect| effect.reduction_db).collect(),
            faults: (0..).zip(effects).filter_map(|(index, effect)| Some((index, effect.fault?))).collect(),
            cpu: cpu.total,
            effects_cpu: cpu.effects,
            muted: state.muted,
            paused: state.paused,
            voices: state.voices,
        }
    }

    pub fn instance(&self, state: &InstanceState, clips: &[ClipState], buses: &[BusState]) -> InstanceReport {
        let gains = self.gains(state, buses);
        let gain_db = gains.iter().map(|gain| gain.db).sum();
        let clip = |clip: &ClipState| {
            report!(ClipReport {
                clip: clip.clip.map(|index| self.names.name(Kind::Clip, index)).unwrap_or_default(),
                node: clip.node,
                frame: clip.frame,
                gain_db: gain_to_db(clip.gain),
                mixed: clip.mixed,
            })
        };
        let parameter = |(index, value)| (self.names.name(Kind::Parameter, index), value);
        report!(InstanceReport {
            instance: state.handle,
            event: self.names.name(Kind::Event, state.event),
            bus: self.names.name(Kind::Bus, state.bus),
            emitter: state.emitter,
            attenuation: state.attenuation.map(|index| self.names.name(Kind::Attenuation, index)),
            position: state.position,
            distance_m: state.distance_m,
            way: self.way(state),
            age_s: state.age_s,
            cursor_s: state.cursor_s,
            parameters: state.parameters.into_iter().flatten().map(parameter).collect(),
            clips: clips.iter().map(clip).collect(),
            gains,
            gain_db,
            level_db: (gain_to_db(state.rms) + gain_db).max(SILENCE_DB),
            silence: state.silence.map(|why| why.named(&self.names)).or(self.no_device.then_some(Silence::NoDevice)),
        })
    }

    /// Every gain from the clip to the output. Of those that change nothing, only the faders are listed.
    fn gains(&self, state: &InstanceState, buses: &[BusState]) -> Vec<Gain> {
        let key = |kind, index| AssetKey::new(kind, self.names.name(kind, index));
        let mut gains = Vec::new();
        let mut add = |stage: String, asset: Option<AssetKey>, db: f32, always: bool| {
            if always || db != 0.0 {
                gains.push(report!(Gain { stage, asset, db }));
            }
        };
        for (stage, gain) in InstanceState::OWN_STAGES.into_iter().zip(state.own_gains) {
            add(stage.into(), Some(key(Kind::Event, state.event)), gain_to_db(gain), stage == "event volume");
        }
        for (stage, gain) in InstanceState::PLACE_STAGES.into_iter().zip(state.place_gains.into_iter().flatten()) {
            let attenuation = state.attenuation.map(|index| key(Kind::Attenuation, index));
            add(stage.into(), attenuation, gain_to_db(gain), stage == "distance");
        }
        if let Some((way, map)) = state.way.and_then(|way| Some((way, self.mix.map(way.map)?))) {
            let asset = AssetKey::new(Kind::Map, map.name.clone());
            add(asset.to_string(), Some(asset), gain_to_db(way.gain), false);
        }
        for (index, bus) in self.mix.lineage(state.output).filter_map(|index| Some((index, buses.get(index as usize)?)))
        {
            let asset = key(Kind::Bus, index);
            if self.mix.buses[index as usize].source.hdr.is_some() {
                add(format!("HDR window of {asset}"), Some(asset.clone()), 0.0 - bus.over_db, true);
            }
            add(asset.to_string(), Some(asset.clone()), self.mix.buses[index as usize].source.volume_db, true);
            let mute_db = if bus.muted { SILENCE_DB } else { 0.0 };
            for (stage, db) in [("curves", bus.curves_db), ("snapshots", bus.snapshots_db), ("mute", mute_db)] {
                add(format!("{stage} on {asset}"), Some(asset.clone()), db, false);
            }
            if let Some(duck) = bus.duck.map(|index| key(Kind::Duck, index)) {
                add(format!("{duck} on {asset}"), Some(duck), bus.duck_db, false);
            }
        }
        gains
    }
}

/// Each instance of a report, with its clips.
pub(super) fn with_clips(report: &Report) -> impl Iterator<Item = (&InstanceState, &[ClipState])> {
    let mut rest = &report.clips[..];
    report.instances.iter().map(move |state| (state, rest.split_off(..state.clips as usize).unwrap_or_default()))
}
