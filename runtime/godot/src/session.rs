//! The one engine, which starts at its first use.
//!
//! It is locked while it is used, so no signal may be emitted meanwhile: a script could call back.

use std::sync::{Mutex, MutexGuard, PoisonError};

use audiograph_runtime::{Engine, Loading, Options, Severity, Speakers, live::Server};
use godot::{
    classes::{self, AudioServer, Os},
    global::Error as Code,
    prelude::*,
};

use crate::{
    error::{Failure, Outcome},
    files,
    geometry::Geometry,
    playing::Playing,
    settings, stream,
    world::World,
};

enum State {
    Unstarted,
    Failed(Failure),
    Running(Box<Session>),
    Closed,
}

static STATE: Mutex<State> = Mutex::new(State::Unstarted);

pub struct Session {
    /// Ends before the engine.
    _link: Option<Server>,
    pub engine: Engine,
    pub playing: Playing,
    pub world: World,
    pub geometry: Geometry,
    pub loading: Vec<(String, Loading)>,
}

// SAFETY: of Godot's objects it holds only references to `AudiographInstance`s, which are counted atomically.
unsafe impl Send for Session {}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_editor() -> bool {
    classes::Engine::singleton().is_editor_hint()
}

/// Starts the engine if that has not been tried yet.
pub fn with<T>(work: impl FnOnce(&mut Session) -> Outcome<T>) -> Outcome<T> {
    let mut state = state();
    if matches!(*state, State::Unstarted) {
        *state = Session::start().map_or_else(State::Failed, |session| State::Running(Box::new(session)));
    }
    match &mut *state {
        State::Running(session) => work(session),
        State::Failed(failure) => Err(failure.clone()),
        _ => Err(Failure { code: Code::ERR_UNAVAILABLE, message: "the game is quitting".into() }),
    }
}

/// The same for a call of the engine alone.
pub fn engine<T>(call: impl FnOnce(&mut Engine) -> Result<T, audiograph_runtime::Error>) -> Outcome<T> {
    with(|session| Ok(call(&mut session.engine)?))
}

pub fn if_running<T>(work: impl FnOnce(&mut Session) -> T) -> Option<T> {
    if let State::Running(session) = &mut *state() { Some(work(session)) } else { None }
}

/// Tries again after a failure. The editor, whose nodes hold nothing, also starts afresh from new banks.
pub fn start() -> Outcome {
    let mut state = state();
    if matches!(*state, State::Failed(_)) || is_editor() {
        *state = State::Unstarted;
    }
    drop(state);
    with(|_| Ok(()))
}

pub fn close() {
    *state() = State::Closed;
    stream::set_renderer(None);
}

impl Session {
    fn start() -> Outcome<Self> {
        let main = files::open(&files::path_of("main"))?;
        let mut options = Options::default().output_rate(AudioServer::singleton().get_mix_rate() as u32);
        options.seed = settings::seed();
        // Movie Maker mixes as fast as it can draw.
        options.offline =
            settings::waits_for_streams() || !classes::Engine::singleton().get_write_movie_path().is_empty();
        let (mut engine, mut renderer) = Engine::new(main.clone(), options.clone())?;
        if renderer.channels() != 2 {
            (engine, renderer) = Engine::new(main, options.speakers(Speakers::Stereo))?;
        }
        stream::set_renderer(Some(renderer));
        let mut link = None;
        if is_editor() {
            // A bank that is left from an older build has no events to list.
            for name in files::names().iter().filter(|name| *name != "main") {
                _ = files::open(&files::path_of(name)).map(|bank| engine.load(bank));
            }
        } else {
            engine.set_log(|severity, message| match severity {
                Severity::Error => godot_error!("Audiograph: {message}"),
                _ => godot_warn!("Audiograph: {message}"),
            });
            if Os::singleton().is_debug_build() && settings::has_live_link() {
                link = engine.listen().inspect_err(|error| godot_warn!("Audiograph: no live link: {error}")).ok();
            }
        }
        Ok(Self {
            _link: link,
            engine,
            playing: Playing::default(),
            world: World::new(),
            geometry: Geometry::default(),
            loading: Vec::new(),
        })
    }

    /// Loads a bank, or takes one more hold on it.
    pub fn hold_bank(&mut self, name: &str) -> Outcome {
        // One that is on its way is waited for, and reports its own outcome.
        self.loading.iter_mut().filter(|(coming, _)| coming == name).for_each(|(_, loading)| _ = loading.wait());
        if self.engine.hold_bank(name).is_err() {
            self.engine.load(files::open(&files::path_of(name))?)?;
        }
        Ok(())
    }
}
