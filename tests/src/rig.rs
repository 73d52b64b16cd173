//! A running engine, with the test standing in for both the game and the sound card.

use audiograph_compiler::Session;
use audiograph_runtime::{Engine, Options, Renderer, tools::Update};
use audiograph_schema::{
    Content,
    bank::Region,
    telemetry::{Happening, Notification},
};

use crate::{
    Audio, Project, allocations,
    project::{SOURCE, compile},
};

/// An engine and its renderer. Call the engine as a game would, then [`run`](Self::run).
pub struct Rig {
    /// The game's side.
    pub engine: Engine,
    /// The audio thread's side.
    pub renderer: Renderer,
    /// The frames in each pretended callback.
    pub buffer: usize,
    /// The project that it plays. Change its files, then [`reload`](Self::reload).
    pub project: Project,
    session: Session,
    content: Content,
    /// What `render` gives, whatever layout the game switches to.
    channels: usize,
}

impl Rig {
    #[track_caller]
    pub(crate) fn new(project: Project, options: Options) -> Self {
        let mut session = project.session();
        let content = compile(&mut session).content;
        let (engine, renderer) = start(&content, &session, options);
        Self { channels: renderer.channels(), engine, renderer, buffer: 512, project, session, content }
    }

    /// Replaces `main.audiograph`, and starts another engine on it. The audio is not imported again.
    #[track_caller]
    pub fn restart(&mut self, ron: &str, options: Options) {
        self.project.write(SOURCE, ron);
        self.session.refresh();
        self.content = compile(&mut self.session).content;
        (self.engine, self.renderer) = start(&self.content, &self.session, options);
        self.channels = self.renderer.channels();
    }

    /// Commits, then renders for `seconds`, failing if the renderer allocates or frees.
    ///
    /// Calls apply at the start of a block, so the next ones land exactly where this audio ends only if it is a whole
    /// number of blocks: any multiple of 8 ms is, at 48 kHz. A project with a limiter also lags by its look-ahead.
    #[track_caller]
    pub fn run(&mut self, seconds: f64) -> Audio {
        self.run_frames((seconds * f64::from(self.engine.sample_rate())).round() as usize)
    }

    /// [`run`](Self::run) for a number of frames.
    #[track_caller]
    pub fn run_frames(&mut self, frames: usize) -> Audio {
        let mut samples = vec![f32::NAN; frames * self.channels];
        self.engine.commit();
        for callback in samples.chunks_mut(self.buffer * self.channels) {
            allocations::forbid(|| self.renderer.render(callback));
            self.engine.commit();
        }
        Audio::from_interleaved(self.engine.sample_rate(), self.channels, &samples)
    }

    /// The state as it is after the calls so far. No time passes.
    #[track_caller]
    pub fn save(&mut self) -> Vec<u8> {
        let mut saving = self.engine.save_state();
        allocations::forbid(|| self.renderer.render(&mut []));
        saving.try_bytes().expect("a state").to_vec()
    }

    /// Replaces `main.audiograph`, and hot-swaps the change.
    #[track_caller]
    pub fn edit(&mut self, ron: &str) {
        self.project.write(SOURCE, ron);
        self.reload();
    }

    /// Hot-swaps whatever has changed in the project's folder.
    #[track_caller]
    pub fn reload(&mut self) {
        self.session.refresh();
        let (content, remote) = (compile(&mut self.session).content, self.engine.remote());
        let has = |hash| remote.media(hash).is_some();
        let update = Update::edit(self.content.diff(&content), has, |hash| self.session.blob(hash).map(Region::new));
        remote.apply(update.expect("sound media")).expect("a sound edit");
        self.content = content;
    }

    /// Every notification since the last call.
    pub fn notifications(&mut self) -> Vec<Notification> {
        std::iter::from_fn(|| self.engine.poll()).collect()
    }

    /// The same, as only what happened.
    pub fn happenings(&mut self) -> Vec<Happening> {
        self.notifications().into_iter().map(|notification| notification.what).collect()
    }
}

#[track_caller]
fn start(content: &Content, session: &Session, options: Options) -> (Engine, Renderer) {
    let first = Update::new(content.clone(), |hash| session.blob(hash).map(Region::new)).expect("sound media");
    Engine::from_update(first, options).expect("a sound mix")
}
