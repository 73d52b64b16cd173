//! An instance's volume, pitch, pan, filters and sends: its event's, its post's, its curves' and its bus's together.

use audiograph_dsp::BLOCK;
use audiograph_schema::limits::MAX_SENDS;

use super::layers;
use crate::{
    linked::{Curve, Drive, Mix, Output, Program, Tree, gain_of},
    render::{
        groups::Steering,
        parameters::{Reader, Watch},
        pools::Pools,
        runner::Performance,
        voices::Settings,
    },
};

/// The number of entries in [`SharedCurves`]. Each holds the values of one event's curves.
const SHARED: usize = 64;

#[derive(Clone)]
pub(super) struct Controls {
    /// The pitch that it was posted with, as a factor.
    pub pitch: f32,
    /// For a crowd's bed: the gain that gives it the energy of those that it stands for.
    pub bed_gain: Option<f32>,
    /// Its gain in all, and the share of that which comes from curves.
    pub gain: f32,
    pub curves_gain: f32,
    /// Whether a stem is fading in.
    pub has_rising_stem: bool,
    ratio: f32,
    /// The bus's speed and the event's rate, as its timers have them.
    pace: (f32, f32),
    strength: f32,
    /// Its position in frames at a time of its clock. That runs faster or slower with its pitch, and seeks move it.
    position: (f64, i64),
}

/// What an event's own curves come to.
#[derive(Clone, Copy)]
struct Curves {
    drive: Drive,
    sends: [f32; MAX_SENDS],
    watch: Watch,
}

/// Curves that read only global values are worked out once, for all the instances of their event.
#[derive(Clone)]
pub(in crate::render) struct SharedCurves(Box<[Option<(Key, Curves)>; SHARED]>);

/// The event, the block, and the revision of the values.
type Key = (u32, u64, u64);

impl SharedCurves {
    pub fn new() -> Self {
        Self(Box::new([None; SHARED]))
    }

    pub fn forget(&mut self) {
        self.0.fill(None);
    }

    #[inline]
    fn of(&mut self, performance: &Performance, program: &Program, mix: &Mix, pools: &Pools) -> Curves {
        let key = (performance.subject.event, pools.time.block, pools.values.changes.revision);
        let place = &mut self.0[key.0 as usize % SHARED];
        let may_share = program.curves.is_empty() || !pools.values.has_own(&performance.subject);
        if let Some((_, curves)) = place.as_ref().filter(|(known, _)| *known == key && may_share) {
            return *curves;
        }
        let reader = Reader::global(mix, &pools.values, &pools.time).of(&performance.subject, &pools.events);
        reader.move_to(pools.voices.part(performance.family.root_part).tracker.as_ref());
        let read = |input| reader.read(input);
        let mut sends = [0.0; MAX_SENDS];
        for (gain, send) in sends.iter_mut().zip(&program.sends) {
            let db = Curve::values(&program.curves, Output::SendDb(send.bus), read).reduce(|a, b| a + b);
            *gain = send.gain * db.map_or(1.0, gain_of).min(Drive::MAX_GAIN);
        }
        let drive = Drive { gain: 1.0, ..program.drive }.under(&program.curves, read);
        let curves = Curves { drive, sends, watch: reader.watch() };
        if may_share && !reader.is_personal() {
            *place = Some((key, curves));
        }
        curves
    }
}

impl Controls {
    pub fn new(pitch: f32, is_bed: bool) -> Self {
        Self {
            pitch,
            bed_gain: is_bed.then_some(0.0),
            gain: 1.0,
            curves_gain: 1.0,
            has_rising_stem: false,
            ratio: 0.0,
            pace: (0.0, 0.0),
            strength: 1.0,
            position: (0.0, 0),
        }
    }

    pub fn is_bed(&self) -> bool {
        self.bed_gain.is_some()
    }

    /// In frames, at a time of its clock.
    pub fn position(&self, clock: i64) -> f64 {
        self.position.0 + (clock - self.position.1).max(0) as f64 * f64::from(self.ratio)
    }

    pub fn set_position(&mut self, frames: f64, clock: i64) {
        self.position = (frames, clock);
    }

    /// Tells the game where it is, and how fast that moves.
    pub fn publish(&self, performance: &Performance, pools: &Pools) {
        let (clock, time) = (performance.subject.clock, &pools.time);
        let now = clock.now(time).max(0);
        let speed = if clock.is_running() { self.ratio } else { 0.0 };
        pools.end.shared.set_position(
            performance.handle,
            self.position(now),
            clock.frame_of(now as f64, time) as u64,
            speed,
        );
    }

    /// Reads every curve of the instance, and sets its parts and voices. True if its timers must be moved.
    #[inline]
    pub fn steer(
        &mut self,
        performance: &mut Performance,
        (mix, program, tree): (&Mix, &Program, &Tree),
        is_new: bool,
        pools: &mut Pools,
        shared: &mut SharedCurves,
    ) -> bool {
        performance.progress.is_stale = false;
        let Curves { mut drive, mut sends, mut watch } = shared.of(performance, program, mix, pools);
        let bus_ratio = pools.buses.strips[program.bus as usize].ratio;
        self.curves_gain = drive.gain * self.bed_gain.unwrap_or(1.0);
        self.gain = self.curves_gain * (program.drive.gain * performance.volume);
        drive.gain = self.gain;
        drive.ratio *= self.pitch * bus_ratio;
        sends
            .iter_mut()
            .zip(&program.sends)
            .filter(|(_, send)| !send.pre_fader)
            .for_each(|(gain, _)| *gain *= drive.gain);

        let now = performance.subject.clock.now(&pools.time);
        let mut is_quick = drive.ratio != self.ratio && !is_new;
        if drive.ratio != self.ratio {
            self.position = (self.position(now), now.max(0));
            self.ratio = drive.ratio;
            self.publish(performance, pools);
        }
        let mut is_retimed = std::mem::replace(&mut self.pace, (bus_ratio, drive.rate)) != (bus_ratio, drive.rate);
        if is_retimed || drive.strength != self.strength {
            self.strength = drive.strength;
            pools.groups[performance.family.root].driven =
                Drive { rate: drive.rate, strength: drive.strength, ..Drive::NEUTRAL };
        }
        self.has_rising_stem = false;
        if performance.family.driven.is_some() {
            let Pools { groups, values, time, events, voices, pulse, .. } = pools;
            let reader = Reader::global(mix, values, time).of(&performance.subject, events);
            let steering = Steering { tree, reader: &reader, voices, time, next_point: &|point| (*pulse)?.next(point) };
            let steered = groups.steer_all(&performance.family, is_new, &steering);
            watch |= reader.watch() | if steered.is_settling { Watch::MOVING } else { Watch::NONE };
            is_quick |= steered.has_changed_pitch || steered.is_settling;
            is_retimed |= steered.has_changed_rate;
            self.has_rising_stem = steered.is_rising;
            if steered.has_changed {
                voices.inherit(performance.family.parts, |group| groups.inherited(group, None));
            }
        }
        if tree.has_routing {
            watch |= layers::route(performance, tree, mix, pools);
        }
        if !program.dials.is_empty() || tree.has_routing {
            watch |= layers::turn_dials(performance, (mix, program, tree), pools);
        }
        // A gain takes two blocks to arrive in any case, so reading it in each would only round its corners.
        if !is_quick && pools.time.ramp_blocks > 1 {
            // Counting from a timeline's last jump gives the same blocks however the cursor got there.
            let since = now - performance.subject.cursor.map_or(0, |cursor| cursor.at as i64);
            watch = watch.every_second(pools.time.block.wrapping_sub(since.div_euclid(BLOCK as i64) as u64) % 2);
        }
        let is_plain = performance.family.driven.is_none() && program.dials.is_empty() && !tree.has_routing;
        let mut current = performance.family.parts;
        while let Some(id) = current {
            let part = pools.voices.part(id);
            current = part.next();
            let drive = match part.group {
                _ if id == performance.family.root_part => drive,
                Some(group) => drive.coloured_by(&pools.groups.colour(group)),
                // The part's group has gone, so its tail keeps its last settings, and follows only the instance's gain.
                None => Drive { gain: drive.gain, ..part.drive() },
            };
            pools.voices.set(id, &Settings { drive, sends, watch, is_plain });
        }
        is_retimed
    }
}
