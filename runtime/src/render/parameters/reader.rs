//! Reads an input, as an instance or a bus sees it.

use std::cell::Cell;

use audiograph_dsp::math::{gain_to_db, sin_turns};
use audiograph_schema::{
    Envelope, Lfo, Parameter as Source, Wave,
    command::{Emitter, Place},
};

use super::{Values, Watch};
use crate::{
    linked::{Curve, Input, Mix, Output, gain_of},
    render::{
        events::EventState,
        pool::LocalId,
        random::Random,
        space::Tracker,
        time::{Clock, Cursor, Time},
    },
};

/// Below this gain, -60 dB, a curve counts as silence that a sound can rise from.
const SILENT: f32 = 1e-3;

/// What inputs depend on of an instance.
#[derive(Clone)]
pub(in crate::render) struct Subject {
    pub event: u32,
    pub place: Place,
    pub locals: Option<LocalId>,
    pub clock: Clock,
    pub stopped_at: Option<i64>,
    /// Its random stream as it began.
    pub seed: Random,
    /// That of its outermost timeline, for the curves that are in none.
    pub cursor: Option<Cursor>,
}

impl Subject {
    #[inline]
    pub fn emitter(&self) -> Option<Emitter> {
        if let Place::On(emitter) = self.place { Some(emitter) } else { None }
    }
}

/// It notes what it reads, which is what its user must then watch.
pub(in crate::render) struct Reader<'a> {
    mix: &'a Mix,
    values: &'a Values,
    time: &'a Time,
    /// `None` for a bus or a snapshot.
    subject: Option<(&'a Subject, &'a [EventState])>,
    tracker: Cell<Option<&'a Tracker>>,
    cursor: Cell<Option<Cursor>>,
    watch: Cell<Watch>,
    is_personal: Cell<bool>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn global(mix: &'a Mix, values: &'a Values, time: &'a Time) -> Self {
        Self {
            mix,
            values,
            time,
            subject: None,
            tracker: None.into(),
            cursor: None.into(),
            watch: Cell::default(),
            is_personal: false.into(),
        }
    }

    /// The same, for an instance.
    #[inline]
    pub fn of(self, subject: &'a Subject, events: &'a [EventState]) -> Self {
        Self { subject: Some((subject, events)), ..self }
    }

    /// Reads distances, speeds and angles from `tracker` from now on.
    #[inline]
    pub fn move_to(&self, tracker: Option<&'a Tracker>) {
        self.tracker.set(tracker);
    }

    /// Reads `@time` from `cursor` from now on, if it is one.
    #[inline]
    pub fn follow(&self, cursor: Option<Cursor>) {
        self.cursor.set(cursor);
    }

    /// All that it has read.
    pub fn watch(&self) -> Watch {
        self.watch.get()
    }

    /// Whether it has read anything that differs between instances which have no values of their own.
    pub fn is_personal(&self) -> bool {
        self.is_personal.get()
    }

    #[inline]
    pub fn read(&self, input: Input) -> f32 {
        match input {
            Input::Parameter(index) => self.parameter(index),
            Input::Distance => self.place().map_or(0.0, Tracker::distance_m),
            Input::Speed => self.place().map_or(0.0, Tracker::speed_mps),
            Input::Angle => self.place().map_or(0.0, Tracker::angle_deg),
            Input::Detour => self.place().map_or(0.0, |tracker| tracker.ways().heard().detour_m),
            Input::MapDb => self.place().map_or(0.0, |tracker| gain_to_db(tracker.ways().heard().gain)),
            Input::Age => self.seconds(false) as f32,
            Input::Time => self.cursor_s() as f32,
            Input::Instances => {
                self.note(Watch::MOVING, false);
                self.subject.map_or(0, |(subject, events)| events[subject.event as usize].instances) as f32
            }
            Input::Level(bus) => {
                self.note(Watch::MOVING, false);
                gain_to_db(self.values.bus_powers[bus as usize].sqrt())
            }
        }
    }

    #[inline]
    fn note(&self, watch: Watch, is_personal: bool) {
        self.watch.set(self.watch.get() | watch);
        self.is_personal.set(self.is_personal.get() | is_personal);
    }

    fn place(&self) -> Option<&'a Tracker> {
        self.note(Watch::MOVING, true);
        self.tracker.get()
    }

    fn parameter(&self, index: u32) -> f32 {
        let (parameter, subject) = (&self.mix.parameters[index as usize], self.subject.map(|it| it.0));
        self.note(Watch::parameter(index), false);
        match &*parameter.source {
            Source::Number(_) | Source::Label(_) => {
                let own = subject.and_then(|subject| self.values.own(index, subject));
                own.unwrap_or(&self.values.globals[index as usize]).value(parameter, self.time)
            }
            Source::Lfo(lfo) => self.lfo(lfo),
            Source::Noise(noise) => {
                let stream = subject.map_or(self.values.random, |subject| subject.seed).fork(parameter.id.0);
                let steps = self.seconds(false) * f64::from(noise.rate_hz);
                let [from, to] = [0, 1].map(|later| 2.0 * stream.fork(steps as u64 + later).unit() as f32 - 1.0);
                let t = (steps - steps as u64 as f64) as f32;
                from + (to - from) * t * t * (3.0 - 2.0 * t)
            }
            Source::Envelope(envelope) => subject.map_or(0.0, |subject| self.contour(envelope, subject)),
        }
    }

    /// The first few parameters that the instance or its emitter has values of, or that `curves` read.
    pub fn report<const N: usize>(&self, curves: &[Curve]) -> [Option<(u32, f32)>; N] {
        let lists = self.subject.into_iter().flat_map(|(subject, _)| self.values.lists(subject));
        let own = lists.flat_map(|list| self.values.locals.list(list)).map(|(_, local)| local.parameter);
        let read =
            curves.iter().filter_map(|it| if let Input::Parameter(index) = it.input { Some(index) } else { None });
        let mut found = [None::<(u32, f32)>; N];
        for index in own.chain(read) {
            if let Some(place) = found.iter_mut().find(|place| place.is_none_or(|(taken, _)| taken == index)) {
                *place = Some((index, self.parameter(index)));
            }
        }
        found
    }

    /// Whether a curve that moves with the instance's own time is bringing its volume in from silence.
    pub fn is_rising(&self, curve: &Curve) -> bool {
        let gain = |x: f32| match curve.output {
            Output::Gain => curve.at(x),
            Output::VolumeDb => gain_of(curve.at(x)),
            _ => 1.0,
        };
        let x = self.read(curve.input);
        let rises_at = |ahead: &dyn Fn(f32) -> bool| curve.corners().any(|at| ahead(at) && gain(at) > gain(x));
        let from_silence = gain(x).min(gain(0.0)) < SILENT;
        match curve.input {
            Input::Age | Input::Time => from_silence && rises_at(&|at| at > x),
            Input::Parameter(index) => match &*self.mix.parameters[index as usize].source {
                Source::Envelope(it) => {
                    let is_early = self.seconds(false) * 1000.0 < f64::from(it.attack_ms + it.decay_ms);
                    let next = if self.seconds(false) * 1000.0 < f64::from(it.attack_ms) { 1.0 } else { it.sustain };
                    from_silence && is_early && gain(next) > gain(x)
                }
                Source::Lfo(_) | Source::Noise(_) => gain(x) < SILENT && rises_at(&|_| true),
                _ => false,
            },
            _ => false,
        }
    }

    /// With no timeline, it is the instance's age.
    fn cursor_s(&self) -> f64 {
        let age_s = self.seconds(false);
        let cursor = self.subject.and_then(|(subject, _)| Some((self.cursor.get().or(subject.cursor)?, subject.clock)));
        cursor.map_or(age_s, |(cursor, clock)| cursor.reached_by(clock.now(self.time) as f64))
    }

    /// The instance's age, or the mixer's.
    fn seconds(&self, shared: bool) -> f64 {
        self.note(Watch::MOVING, !shared);
        let own = self.subject.filter(|_| !shared).map(|(subject, _)| subject.clock.now(self.time).max(0));
        own.unwrap_or(self.time.elapsed() as i64 + self.values.head_start) as f64 / f64::from(self.time.sample_rate)
    }

    fn lfo(&self, lfo: &Lfo) -> f32 {
        let own_cycles = self.seconds(lfo.shared) * f64::from(lfo.rate_hz);
        let cycles = lfo.beats.zip(self.values.beat).map_or(own_cycles, |(beats, beat)| beat / f64::from(beats));
        let phase = (cycles - crate::render::time::floor(cycles) as f64) as f32;
        match lfo.wave {
            Wave::Sine => sin_turns(phase),
            Wave::Triangle => 1.0 - 4.0 * (if phase < 0.75 { phase - 0.25 } else { phase - 1.25 }).abs(),
            Wave::Saw => 2.0 * phase - 1.0,
            Wave::Square => 1.0_f32.copysign(0.5 - f32::EPSILON - phase),
        }
    }

    fn contour(&self, envelope: &Envelope, subject: &Subject) -> f32 {
        let (time, clock) = (self.time, subject.clock.now(self.time));
        let progress =
            |frames: f64, ms: f32| if ms > 0.0 { (frames / time.frames(ms)).clamp(0.0, 1.0) as f32 } else { 1.0 };
        let held = subject.stopped_at.unwrap_or(clock).max(0) as f64;
        let decaying = held - time.frames(envelope.attack_ms);
        let level = match decaying < 0.0 {
            true => progress(held, envelope.attack_ms),
            false => 1.0 + (envelope.sustain - 1.0) * progress(decaying, envelope.decay_ms),
        };
        // A stop has its instance's curves read again, so one that only sustains need not be watched.
        let is_sustaining = decaying >= time.frames(envelope.decay_ms) && subject.stopped_at.is_none();
        self.note(if is_sustaining { Watch::NONE } else { Watch::MOVING }, true);
        // With no release of its own, it leaves the ending to the event's fade.
        let stopped_at = subject.stopped_at.filter(|_| envelope.release_ms > 0.0);
        level * (1.0 - stopped_at.map_or(0.0, |at| progress((clock - at) as f64, envelope.release_ms)))
    }
}
