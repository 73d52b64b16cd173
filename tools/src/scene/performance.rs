//! Plays the part of the game.

use std::{collections::BTreeMap, error::Error as StdError, iter::Peekable, vec};

use audiograph_compiler::Diagnostic;
use audiograph_dsp::{BLOCK, Simd};
use audiograph_runtime::{Engine, Error, Options, Post, Renderer, Which};
use audiograph_schema::{
    Name,
    command::{Instance, Scope, SpaceCommand},
};

use super::format::{Call, PostCall, TargetCall};
use super::{
    SceneFile,
    feed::FileInput,
    glide::Glides,
    schedule::{Cue, schedule},
    stage::SceneWorld,
};
use crate::{Failure, Origin, take::Take};

/// How often paths and gradual changes are brought up to date, as a game's frames would.
const UPDATES_PER_S: u64 = 60;

type Made = Result<(), Box<dyn StdError>>;

/// A scene that is being played.
pub struct Performance<'a> {
    file: &'a SceneFile,
    origin: &'a Origin,
    engine: Engine,
    renderer: Renderer,
    cues: Peekable<vec::IntoIter<Cue>>,
    stage: SceneWorld,
    instances: BTreeMap<Name, Instance>,
    glides: Glides<'a>,
    feeds: Vec<FileInput>,
    saved: BTreeMap<Name, SavedGame<'a>>,
    /// Each kind of post that the game's side refused, once.
    pub warnings: Vec<Diagnostic>,
}

/// The audio's state, with the scene's own.
#[derive(Clone)]
struct SavedGame<'a> {
    audio: Vec<u8>,
    frame: u64,
    stage: SceneWorld,
    instances: BTreeMap<Name, Instance>,
    glides: Glides<'a>,
}

impl<'a> Performance<'a> {
    pub fn new(file: &'a SceneFile, origin: &'a Origin, simd: Option<Simd>) -> Result<Self, Failure> {
        let mut options = Options::offline(file.scene.seed);
        options.simd = simd;
        options.speakers = file.scene.speakers;
        let (engine, renderer) = origin.start(options, file.scene.banks.as_deref())?;
        Ok(Self {
            cues: schedule(&file.scene, engine.sample_rate()).into_iter().peekable(),
            glides: Glides::new(&engine),
            stage: SceneWorld::new(),
            instances: BTreeMap::new(),
            feeds: Vec::new(),
            saved: BTreeMap::new(),
            warnings: Vec::new(),
            file,
            origin,
            engine,
            renderer,
        })
    }

    fn make(&mut self, call: &'a Call, frame: u64) -> Made {
        self.glides.interrupt(call, &self.stage, &self.instances);
        let (engine, stage) = (&mut self.engine, &mut self.stage);
        let instance = |id: &Name| self.instances.get(id).copied().unwrap_or_default();
        match call {
            Call::Listener(listener) => stage.listener(engine, listener)?,
            Call::RemoveListener(index) => engine.arrange(SpaceCommand::RemoveListener(*index))?,
            Call::Emitter(emitter) => stage.emitter(engine, emitter)?,
            Call::RemoveEmitter(emitter) => stage.remove_emitter(engine, emitter)?,
            Call::Area(area) => stage.area(engine, area)?,
            Call::RemoveArea(area) => stage.remove_area(engine, area)?,
            Call::Map(Some(map)) => engine.set_map(&**map)?,
            Call::Map(None) => engine.clear_map()?,
            Call::Door(door) => engine.set_door(door.name.as_str(), door.open)?,
            Call::Move(path) => self.glides.start_move(path, frame, engine, stage)?,
            Call::Post(post) => self.post(post, frame)?,
            Call::Stop(target) => match target.fade_ms {
                Some(fade_ms) => engine.stop_over(which(target, stage, instance), fade_ms)?,
                None => engine.stop(which(target, stage, instance))?,
            },
            Call::Pause(target) => engine.pause(which(target, stage, instance))?,
            Call::Resume(target) => engine.resume(which(target, stage, instance))?,
            Call::Seek(seek) => engine.seek(instance(&seek.id), seek.to_s)?,
            Call::RestoreMusic(call) => {
                let (section, segment, beat) = (call.section.as_str().into(), call.segment, call.beat);
                engine
                    .restore_music(instance(&call.id), audiograph_runtime::MusicPosition { section, segment, beat })?;
            }
            Call::Adjust(adjust) => {
                adjust.volume_db.map_or(Ok(()), |db| engine.set_volume_db(instance(&adjust.id), db))?;
                adjust.pitch_st.map_or(Ok(()), |semitones| engine.set_pitch_st(instance(&adjust.id), semitones))?;
                adjust.at.map_or(Ok(()), |position| engine.move_instance(instance(&adjust.id), position))?;
            }
            Call::Set(set) => {
                let scope = stage.scope(set.on.as_ref(), set.id.as_ref().map(instance));
                self.glides.start_set(set, scope, frame, engine)?;
            }
            Call::Select(select) => {
                let (parameter, label) = (&*select.parameter, &*select.label);
                match stage.scope(select.on.as_ref(), select.id.as_ref().map(instance)) {
                    Scope::Emitter(emitter) => engine.select_on(emitter, parameter, label)?,
                    Scope::Instance(instance) => engine.select_on(instance, parameter, label)?,
                    Scope::Global | Scope::NextPost => engine.select(parameter, label)?,
                }
            }
            Call::Speakers(speakers) => engine.set_speakers(*speakers),
            // A load or an unload takes effect at once, so the calls before it go first.
            Call::Load(bank) => {
                engine.commit();
                engine.load(self.origin.bank(bank)?)?;
            }
            Call::Unload(bank) => {
                engine.commit();
                engine.unload(bank)?;
            }
            Call::Locale(locale) => engine.set_locale(locale.as_str())?,
            Call::SaveState(name) => self.save(name),
            Call::RestoreState(name) => self.restore(name)?,
        }
        Ok(())
    }

    fn save(&mut self, name: &Name) {
        let mut saving = self.engine.save_state();
        let audio = loop {
            self.renderer.render(&mut []);
            if let Some(bytes) = saving.try_bytes() {
                break bytes.to_vec();
            }
        };
        let (stage, instances, glides) = (self.stage.clone(), self.instances.clone(), self.glides.clone());
        self.saved.insert(name.clone(), SavedGame { audio, frame: self.engine.clock(), stage, instances, glides });
    }

    fn restore(&mut self, name: &Name) -> Made {
        let saved = self.saved.get(name).cloned().ok_or(Error::Stale)?;
        let restored = self.engine.restore_state(&saved.audio)?;
        self.stage = saved.stage;
        self.instances = saved.instances;
        self.glides = saved.glides;
        self.stage.take_handles(&restored);
        self.instances.values_mut().for_each(|instance| *instance = restored.instance(*instance));
        self.glides.resume(&restored, self.engine.clock() - saved.frame);
        Ok(())
    }

    fn post(&mut self, call: &'a PostCall, frame: u64) -> Made {
        let mut post = Post::new(&*call.event).volume_db(call.volume_db).pitch_st(call.pitch_st).at_frame(frame);
        if let Some(emitter) = &call.on {
            post = post.on(self.stage.handle(emitter));
        }
        if let Some(position) = call.at {
            post = post.at(position);
        }
        if let Some(line) = &call.line {
            post = post.line(line.as_str());
        }
        if let Some(file) = &call.input {
            let feed = FileInput::open(&self.file.path.with_file_name(file), &mut self.engine)?;
            post = post.input(&feed.input);
            self.feeds.push(feed);
        }
        post = call.set.iter().fold(post, |post, (parameter, value)| post.set(&**parameter, *value));
        post = call.select.iter().fold(post, |post, (parameter, label)| post.select(&**parameter, label.as_str()));
        let posted = self.engine.post(post);
        self.instances.extend(call.id.clone().map(|id| (id, posted.clone().unwrap_or_default())));
        Ok(posted.map(drop)?)
    }
}

fn which<'a>(target: &'a TargetCall, stage: &SceneWorld, instance: impl Fn(&Name) -> Instance) -> Which<'a> {
    match target {
        TargetCall { id: Some(id), .. } => instance(id).into(),
        TargetCall { on: Some(emitter), .. } => stage.handle(emitter).into(),
        TargetCall { event: Some(event), .. } => (&**event).into(),
        _ => Which::All,
    }
}

impl Take for Performance<'_> {
    fn parts(&mut self) -> (&mut Engine, &mut Renderer) {
        (&mut self.engine, &mut self.renderer)
    }

    fn cue(&mut self) -> Result<u64, Failure> {
        let (block, file) = (self.renderer.block(), self.file);
        let period = (u64::from(self.engine.sample_rate()) / UPDATES_PER_S / BLOCK as u64).max(1);
        if block.is_multiple_of(period) {
            self.glides.advance(block * BLOCK as u64, &mut self.engine, &mut self.stage);
        }
        while let Some(cue) = self.cues.next_if(|cue| cue.block <= block) {
            let Err(error) = self.make(&file.scene.steps[cue.step].1, cue.frame) else { continue };
            let message = error.to_string();
            match error.downcast_ref() {
                // A sound may well have ended before the step that names it.
                Some(Error::Stale) => {}
                Some(
                    Error::UnknownEvent(_) | Error::BankNotLoaded { .. } | Error::Full("instances") | Error::QueueFull,
                ) => {
                    if self.warnings.iter().all(|known| known.message != message) {
                        self.warnings.push(Diagnostic::warning(message).at(file.place_of_step(cue.step)));
                    }
                }
                _ => return Err(Diagnostic::error(message.trim_end()).at(file.place_of_step(cue.step)).into()),
            }
        }
        self.feeds.retain_mut(FileInput::top_up);
        self.engine.commit();
        let next_update = period - block % period;
        Ok(self.cues.peek().map_or(next_update, |cue| next_update.min(cue.block - block)))
    }
}
