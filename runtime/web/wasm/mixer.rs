//! Carries out the page's calls on an engine.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::mpsc,
};

use audiograph_runtime::{Area, Emitter, Engine, Error, Holder, Instance, Post, Renderer, Severity, Which};
use serde_json::json;

use crate::{
    calls::{self, Call, Question, Target, Value},
    reports::{self, Clock},
};

/// How many instances can still be explained after their end.
const REMEMBERED: usize = 1024;
/// A commit also frees memory and writes the log, so one is made this often even if the page is idle.
const COMMIT_EVERY_QUANTA: u32 = 32;

pub struct Mixer {
    pub engine: Engine,
    renderer: Renderer,
    clock: Clock,
    instances: BTreeMap<u32, Instance>,
    ended: VecDeque<u32>,
    emitters: BTreeMap<u32, Emitter>,
    areas: BTreeMap<u32, Area>,
    log: mpsc::Receiver<serde_json::Value>,
    quanta_since_commit: u32,
    interleaved: Vec<f32>,
    planar: Vec<f32>,
}

impl Mixer {
    pub fn new(mut engine: Engine, renderer: Renderer) -> Self {
        let (write, log) = mpsc::channel();
        engine.set_log(move |severity, message| {
            _ = write.send(json!({"type": "log", "isError": severity == Severity::Error, "message": message}));
        });
        Self {
            clock: Clock { origin: 0.0, rate: engine.sample_rate().into() },
            engine,
            renderer,
            instances: BTreeMap::new(),
            ended: VecDeque::new(),
            emitters: BTreeMap::new(),
            areas: BTreeMap::new(),
            log,
            quanta_since_commit: 0,
            interleaved: Vec::new(),
            planar: Vec::new(),
        }
    }

    /// Says what time the context's next frame has.
    pub fn set_time(&mut self, now: f64) {
        let heard = self.engine.clock() as f64 - self.renderer.latency_frames() as f64;
        self.clock.origin = now - heard / self.clock.rate;
    }

    /// Makes and commits a batch of calls.
    pub fn apply(&mut self, mut batch: &[u8], reports: &mut Vec<serde_json::Value>) {
        while let Ok((call, rest)) = postcard::take_from_bytes(batch) {
            batch = rest;
            let post = if let Call::Post(post) = &call { post.instance } else { 0 };
            match self.call(call, reports) {
                // An instance may end while a call for it is on its way.
                Err(Error::Stale) if post == 0 => {}
                Err(error) => reports.push(reports::failure(post, &error)),
                Ok(()) => {}
            }
        }
        self.engine.commit();
        // A context that is not running asks for no sound, and the calls would pile up.
        self.renderer.render(&mut []);
        self.quanta_since_commit = 0;
    }

    /// One channel after another.
    pub fn render(&mut self, frames: usize) -> &[f32] {
        self.quanta_since_commit += 1;
        if self.quanta_since_commit >= COMMIT_EVERY_QUANTA {
            self.quanta_since_commit = 0;
            self.engine.commit();
        }
        let channels = self.renderer.channels();
        self.interleaved.resize(frames * channels, 0.0);
        self.planar.resize(frames * channels, 0.0);
        self.renderer.render(&mut self.interleaved);
        for (channel, plane) in self.planar.chunks_exact_mut(frames.max(1)).enumerate() {
            plane
                .iter_mut()
                .zip(self.interleaved.chunks_exact(channels))
                .for_each(|(out, frame)| *out = frame[channel]);
        }
        &self.planar
    }

    /// Adds what has happened since the last call.
    pub fn poll(&mut self, reports: &mut Vec<serde_json::Value>) {
        reports.extend(self.log.try_iter());
        while let Some(notification) = self.engine.poll() {
            if notification.what.is_end() {
                self.ended.push_back(notification.user_data as u32);
            }
            reports.extend(reports::notification(&notification, self.clock));
        }
        for id in self.ended.drain(..self.ended.len().saturating_sub(REMEMBERED)) {
            self.instances.remove(&id);
        }
    }

    fn call(&mut self, call: Call<'_>, reports: &mut Vec<serde_json::Value>) -> Result<(), Error> {
        let Self { engine, instances, emitters, areas, .. } = self;
        let which = |target| match target {
            Target::All => Ok(Which::All),
            Target::Instance(id) => find(instances, id).map(Which::from),
            Target::Emitter(id) => find(emitters, id).map(Which::from),
            Target::Event(name) => Ok(Which::from(name)),
        };
        match call {
            Call::Post(post) => self.post(post),
            Call::Stop { target, fade_ms: None } => engine.stop(which(target)?),
            Call::Stop { target, fade_ms: Some(fade_ms) } => engine.stop_over(which(target)?, fade_ms),
            Call::Pause { target, paused: true } => engine.pause(which(target)?),
            Call::Pause { target, paused: false } => engine.resume(which(target)?),
            Call::Seek { instance, seconds } => engine.seek(find(instances, instance)?, seconds),
            Call::SetVolume { instance, db } => engine.set_volume_db(find(instances, instance)?, db),
            Call::SetPitch { instance, semitones } => engine.set_pitch_st(find(instances, instance)?, semitones),
            Call::MoveInstance { instance, position } => engine.move_instance(find(instances, instance)?, position),
            Call::Set { target, parameter, value } => {
                let holder = match target {
                    Target::Instance(id) => Some(Holder::from(find(instances, id)?)),
                    Target::Emitter(id) => Some(Holder::from(find(emitters, id)?)),
                    Target::All | Target::Event(_) => None,
                };
                match (holder, value) {
                    (None, Value::Number(number)) => engine.set(parameter, number),
                    (None, Value::Label(label)) => engine.select(parameter, label),
                    (Some(holder), Value::Number(number)) => engine.set_on(holder, parameter, number),
                    (Some(holder), Value::Label(label)) => engine.select_on(holder, parameter, label),
                }
            }
            Call::AddEmitter(id) => engine.add_emitter().map(|emitter| _ = emitters.insert(id, emitter)),
            Call::RemoveEmitter(id) => engine.remove_emitter(emitters.remove(&id).ok_or(Error::Stale)?),
            Call::MoveEmitter { emitter, pose } => engine.move_emitter(find(emitters, emitter)?, pose),
            Call::SetShape { emitter, shape } => engine.set_shape(find(emitters, emitter)?, shape.into()),
            Call::SetOcclusion { emitter, occlusion, obstruction } => {
                engine.set_occlusion(find(emitters, emitter)?, occlusion, obstruction)
            }
            Call::MoveListener { listener, pose } => engine.move_nth_listener(listener, pose),
            Call::RemoveListener(listener) => engine.remove_listener(listener),
            Call::AddArea { area, zone, region } => {
                engine.add_area(zone, region.into()).map(|it| _ = areas.insert(area, it))
            }
            Call::MoveArea { area, region } => engine.move_area(find(areas, area)?, region.into()),
            Call::RemoveArea(id) => engine.remove_area(areas.remove(&id).ok_or(Error::Stale)?),
            Call::SetMap(Some(map)) => engine.set_map(map),
            Call::SetMap(None) => engine.clear_map(),
            Call::SetDoor { door, open } => engine.set_door(door, open),
            Call::SetLocale(locale) => engine.set_locale(locale),
            Call::SetSpeakers(speakers) => {
                engine.set_speakers(speakers);
                Ok(())
            }
            Call::Suspend(is_suspended) => {
                engine.set_suspended(is_suspended);
                Ok(())
            }
            Call::Ask { id, question } => {
                let answer = reports::answer(id, self.answer(question, reports));
                reports.push(answer);
                Ok(())
            }
        }
    }

    fn post(&mut self, given: calls::Post<'_>) -> Result<(), Error> {
        let mut post = Post::new(given.event).user_data(given.instance.into());
        post = post.volume_db(given.volume_db).pitch_st(given.pitch_st);
        if let Some(emitter) = given.emitter {
            post = post.on(find(&self.emitters, emitter)?);
        } else if let Some(position) = given.position {
            post = post.at(position);
        }
        if let Some(when) = given.when {
            post = post.at_frame(self.clock.frame(when));
        }
        if let Some(line) = given.line {
            post = post.line(line);
        }
        for (parameter, value) in given.values {
            post = match value {
                Value::Number(number) => post.set(parameter, number),
                Value::Label(label) => post.select(parameter, label),
            };
        }
        self.instances.insert(given.instance, self.engine.post(post)?);
        Ok(())
    }

    fn answer(
        &mut self,
        question: Question<'_>,
        reports: &mut Vec<serde_json::Value>,
    ) -> Result<serde_json::Value, Error> {
        let engine = &mut self.engine;
        Ok(match question {
            Question::Status => reports::status(engine),
            Question::Levels => reports::levels(engine),
            Question::Subtitles => engine.subtitles().iter().map(|line| reports::subtitle(line, self.clock)).collect(),
            Question::Explain(id) => engine.explain(find(&self.instances, id)?)?.to_string().into(),
            Question::Position(id) => find(&self.instances, id).and_then(|it| engine.position_s(it)).ok().into(),
            Question::Unload(bank) => {
                engine.unload(bank)?;
                reports.push(reports::catalogue(engine));
                bank.into()
            }
        })
    }
}

fn find<T: Copy>(handles: &BTreeMap<u32, T>, id: u32) -> Result<T, Error> {
    handles.get(&id).copied().ok_or(Error::Stale)
}
