//! Everything that can be heard: the attached game, or else the editor's own engine.

mod analyser;
mod audition;
mod bounce;
mod deck;
mod desk;
mod feed;
mod listening;
mod metronome;
mod monitor;
mod pass;
mod preview;
mod review;
mod sessions;
mod spool;
mod stage;
mod sweep;
mod tape;
mod trace;
mod transport;

use std::collections::BTreeMap;
use std::sync::Arc;

use analyser::Analyser;
use audiograph_runtime::Engine;
use audiograph_schema::{AssetKey, Content, Kind, Name, Project};
use audiograph_tools::link::{Game, Link, Search, Status, Tag};
pub use bounce::{Bounce, Extent};
use deck::Deck;
pub use deck::Playback;
pub use desk::{Desk, attenuation_of};
pub use feed::Supply;
pub use listening::{TrackKey, TrackSwitches};
pub use monitor::Monitor;
pub use pass::Cursor;
use pass::Pass;
use preview::{Prepared, Preview};
pub use review::{Review, Stretch};
use sessions::Session;
pub use sessions::Sessions;
use stage::AuditionWorld;
pub use sweep::{Sweep, Swept};
pub use trace::{Trace, Track, silence_of};

use crate::builder::Built;
use crate::document::{Document, Outcome};
use crate::job::{Job, Wake};
use crate::model::Subject;

/// Something that a panel wants heard.
#[derive(Clone, Debug)]
pub enum Cue {
    /// An event or a file.
    Play(Subject),
    /// A file, from this many seconds in.
    PlayFile(Name, f64),
    Speak {
        line: Name,
        /// The event that speaks it. With none, it plays on the master bus.
        event: Option<Name>,
        /// With none, it is spoken in whichever the game has chosen.
        locale: Option<Name>,
    },
    /// Starts to measure a bus's loudness, afresh.
    Meter(Name),
    Stop,
    Solo(Name, bool),
    Mute(Name, bool),
    Tracks(TrackSwitches),
    /// Gives this event's music a click on each beat.
    Metronome(Option<Name>),
    Cursor(Cursor),
    /// Ends this event's auditions at once, so that it can start elsewhere.
    Cut(Name),
    /// Pauses the cursor's event, which has reached this place on the ruler.
    Pause(Option<f64>),
    Sweep(Option<Sweep>),
    Hold(Option<Name>),
    Value {
        parameter: Name,
        value: f32,
        global: bool,
    },
    Distance(f32),
    /// Moves auditions to this offset from the listener.
    Place([f32; 3]),
    /// These three are for the editor's own engine. A game has its own map, listener and doors.
    Map(Option<Name>),
    Stand([f32; 3]),
    Door(Name, f32),
    HearSource(bool),
    ClearClip(Name),
    /// Shows a journal in the profiler, or with `None`, the live mix again.
    Journal(Option<std::path::PathBuf>),
    /// Shows the game that has gone, and has this title, in the profiler.
    Session(String),
    /// Plays part of what the profiler shows.
    Review(Stretch),
    /// Gets the live mix ready to be heard again.
    KeepUp,
}

/// The editor's own engine.
struct Local {
    link: Arc<Link>,
    engine: Engine,
    project: Project,
}

pub struct Sound {
    pub monitor: Monitor,
    pub desk: Desk,
    stage: AuditionWorld,
    analyser: Analyser,
    pub review: Review,
    pub sessions: Sessions,
    /// How the link to a game stands. `None` while the editor does not look for one.
    pub status: Option<Status>,
    pub feed: Supply,
    pub playback: Playback,
    search: Search,
    wake: Wake,
    game: Option<Arc<Link>>,
    local: Option<Local>,
    /// The auditions that may still sound, oldest first.
    auditions: Vec<(Tag, Name)>,
    /// How those play, unless as they were built.
    passes: BTreeMap<Name, Pass>,
    paused: Option<Name>,
    hold: Option<Tag>,
    /// A line that the editor's own engine speaks, though a game may be attached.
    spoken: Option<Tag>,
    preparing: Option<Job<Prepared>>,
    preview: Option<Preview>,
    file: Option<(Name, Deck)>,
    loading: Option<Job<(Name, Deck)>>,
}

impl Sound {
    pub fn new(playback: Playback, search: Search, wake: &Wake) -> Self {
        let mut sound = Sound {
            monitor: Monitor::default(),
            desk: Desk::default(),
            stage: AuditionWorld::default(),
            analyser: Analyser::default(),
            review: Review::new(&playback, wake),
            sessions: Sessions::default(),
            status: None,
            feed: Supply::default(),
            playback,
            search,
            wake: wake.clone(),
            game: None,
            local: None,
            auditions: Vec::new(),
            passes: BTreeMap::new(),
            paused: None,
            hold: None,
            spoken: None,
            preparing: None,
            preview: None,
            file: None,
            loading: None,
        };
        sound.look_for_games(true);
        sound
    }

    pub fn look_for_games(&mut self, look: bool) {
        self.game.iter().for_each(|game| self.feed.release(game));
        self.follow_game(None);
        let wake = self.wake.clone();
        self.game = look.then(|| Arc::new(Link::to_games(self.search.clone(), move || wake())));
        self.game.iter().for_each(|game| self.introduce(game));
    }

    /// Moves the editor's own sound to another card, or with none to the system's default. A game keeps its own.
    pub fn choose_device(&mut self, id: Option<String>) {
        if self.playback.device().is_some() {
            self.playback = id.map_or(Playback::Device, Playback::Chosen);
            self.review.playback = self.playback.clone();
            self.local
                .iter()
                .zip(self.playback.device())
                .for_each(|(local, choice)| local.engine.output().choose(choice));
        }
    }

    fn links(&self) -> impl Iterator<Item = &Arc<Link>> {
        self.game.iter().chain(self.local.iter().map(|local| &local.link))
    }

    /// Gives a new link the desk's settings and the latest build.
    fn introduce(&self, link: &Arc<Link>) {
        self.desk.solos.iter().for_each(|bus| link.solo(bus, true));
        self.desk.metered.iter().chain(self.analyser.bus()).for_each(|bus| link.meter(bus, true));
        self.feed.add(link);
    }

    pub fn is_attached(&self) -> bool {
        matches!(self.status, Some(Status::Connected { .. }))
    }

    /// The link to whatever is being listened to.
    pub fn link(&self) -> Option<&Arc<Link>> {
        if self.is_attached() { self.game.as_ref() } else { self.local.as_ref().map(|local| &local.link) }
    }

    /// Whether what plays has caught up with the last good build.
    pub fn is_synced(&self) -> bool {
        self.link().is_some_and(|link| matches!(link.status(), Status::Connected { synced: true, .. }))
    }

    pub fn progress(&self) -> Option<(f32, String)> {
        let preparing = self.preparing.as_ref().and_then(Job::progress);
        self.loading.as_ref().and_then(Job::progress).or(preparing).or(self.review.progress())
    }

    /// Pairs of a frequency and a level. The first call sets off the measuring and gives none.
    pub fn spectrum(&self, bus: &Name) -> &[(f32, f32)] {
        self.analyser.ask_for(bus);
        self.monitor.frame.meters.iter().find(|meter| meter.bus == *bus).map_or(&[], |meter| &meter.spectrum)
    }

    /// What the profiler shows: an opened journal, or else the live mix.
    pub fn trace(&self) -> &Trace {
        self.review.journal().map_or(&self.monitor.trace, |(_, trace)| trace)
    }

    /// Whether the window has to keep drawing by itself.
    pub fn is_moving(&self) -> bool {
        self.monitor.is_moving() || self.file.is_some() || self.preview.is_some() || self.review.is_active()
    }

    /// What keeps the designer from hearing their edits, if anything does.
    pub fn trouble(&self) -> Option<String> {
        if let Some(preview) = &self.preview {
            return Some(format!(
                "playing {} by itself, outside the meters, until the project is built",
                preview.event
            ));
        }
        let device = self.local.as_ref().filter(|_| !self.is_attached()).map(|local| local.engine.output().status());
        match (self.link()?.status(), device) {
            (Status::Connected { problem: Some(problem), .. }, _) => Some(problem),
            (_, Some(status @ audiograph_runtime::output::Status::NoDevice(_))) if self.playback.device().is_some() => {
                Some(status.to_string())
            }
            (_, None) if self.monitor.lacks_device && self.playback.device().is_some() => {
                Some("the game has no output device".into())
            }
            _ => None,
        }
    }

    /// Follows the links and the project's settings. Called before each frame of the window.
    pub fn update(&mut self, built: &Built) -> Outcome {
        self.follow_game(self.game.as_ref().map(|game| game.status()));
        let frames = self.link().map(|link| link.frames()).unwrap_or_default();
        self.links()
            .filter(|link| self.link().is_none_or(|own| !Arc::ptr_eq(own, link)))
            .for_each(|other| drop(other.frames()));
        self.monitor.update(self.feed.restore(frames));
        self.advance_sweep(&built.content);
        // The loudness meter's own bus is measured anyway, and must not start afresh.
        for (bus, on) in self.analyser.changes().iter().filter(|(bus, _)| Some(bus) != self.desk.metered.as_ref()) {
            self.links().for_each(|link| link.meter(bus, *on));
        }
        self.review.update(built)?;
        self.file.take_if(|(_, deck)| deck.position_s().is_none());
        if let Some(loaded) = Job::finish(&mut self.loading) {
            self.file = Some(loaded?);
        }
        self.preview.take_if(Preview::is_over);
        if let Some(prepared) = Job::finish(&mut self.preparing) {
            self.start_preview(prepared?)?;
        }
        let project = built.content.assets.project.clone().unwrap_or_default();
        let fixed = |project: &Project| {
            (
                project.sample_rate,
                project.speakers,
                project.voices,
                project.instances,
                project.emitters,
                project.streams,
            )
        };
        if built.revision > 0 && self.local.as_ref().is_none_or(|local| fixed(&local.project) != fixed(&project)) {
            self.start_engine(project)?;
        }
        Ok(())
    }

    /// Keeps the session of a game that has gone, and shows it until the next game comes.
    fn follow_game(&mut self, status: Option<Status>) {
        fn game_of(status: &Option<Status>) -> Option<Game> {
            if let Some(Status::Connected { game, .. }) = status { Some(game.clone()) } else { None }
        }
        let (old, new) = (game_of(&self.status), game_of(&status));
        if old != new {
            let mut ended = None;
            if let Some((game, link)) = old.zip(self.game.as_ref()) {
                if new.is_none() {
                    self.monitor.update(self.feed.restore(link.frames()));
                }
                let trace = std::mem::take(&mut self.monitor.trace);
                ended = Some(self.sessions.keep(&game.name, trace, link.journal_of(&game).unwrap_or_default()));
            }
            if !self.review.has_file() {
                self.review.show(ended.filter(|_| new.is_none()));
            }
            self.start_afresh();
        }
        self.status = status;
    }

    /// The journal of the game that the profiler shows, live or gone.
    pub fn journal(&self) -> Outcome<Vec<u8>> {
        let bytes = self.review.kept().map(|kept| kept.to_vec()).or_else(|| Some(self.link()?.journal()));
        let none = "There is no journal to save, since the game keeps none.";
        bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(|| none.into())
    }

    fn start_afresh(&mut self) {
        self.stop_auditions();
        self.passes.clear();
        self.listen();
        self.review.forget_game();
        self.set_hold(None);
        self.monitor = Monitor::default();
    }

    fn start_engine(&mut self, project: Project) -> Outcome {
        if !self.is_attached() {
            self.start_afresh();
        }
        let mut content = Content::default();
        content.assets.project = Some(Project { hrtf: None, ..project.clone() });
        let engine = self.playback.engine(content, Vec::new(), |_| {})?;
        let wake = self.wake.clone();
        let link = Link::to_engine(engine.remote(), move || wake())
            .map_err(|error| format!("The editor cannot play: {error}"))?;
        let link = Arc::new(link);
        self.introduce(&link);
        self.local = Some(Local { link, engine, project });
        self.set_stage(|_| {});
        Ok(())
    }

    pub fn cue(&mut self, cue: Cue, document: &Document, built: &Built) -> Outcome {
        let assets = &built.content.assets;
        // The lists of posts have to show what is about to play.
        let is_post = matches!(&cue, Cue::Speak { .. } | Cue::Play(Subject::Asset(AssetKey { kind: Kind::Event, .. })));
        if is_post && self.review.kept().is_some() {
            self.review.show(None);
        }
        match cue {
            Cue::Play(Subject::Asset(AssetKey { kind: Kind::Event, name })) => {
                if !self.resume(&name) {
                    self.audition(name, None, &built.content)?;
                }
            }
            Cue::Play(Subject::Asset(AssetKey { kind: Kind::Clip, name })) => {
                self.play_file(name, 0.0, document, built)
            }
            Cue::Play(_) => {}
            Cue::PlayFile(name, from_s) => self.play_file(name, from_s, document, built),
            Cue::Speak { line, event, locale } => self.speak(line, event, locale, &built.content)?,
            Cue::Meter(bus) => {
                let old = self.desk.metered.replace(bus.clone());
                for link in self.links() {
                    old.iter().filter(|old| Some(*old) != self.analyser.bus()).for_each(|old| link.meter(old, false));
                    link.meter(&bus, true);
                }
            }
            Cue::Stop => self.stop(),
            Cue::Solo(bus, solo) => {
                self.links().for_each(|link| link.solo(&bus, solo));
                _ = if solo { self.desk.solos.insert(bus) } else { self.desk.solos.remove(&bus) };
            }
            Cue::Mute(bus, mute) => {
                _ = if mute { self.desk.mutes.insert(bus) } else { self.desk.mutes.remove(&bus) };
                self.listen();
            }
            Cue::Tracks(switches) => {
                self.desk.tracks = switches;
                self.listen();
            }
            Cue::Metronome(event) => {
                self.desk.metronome = event;
                self.listen();
            }
            Cue::Cursor(cursor) => self.set_cursor(cursor, &built.content)?,
            Cue::Cut(event) => self.cut(&event),
            Cue::Pause(at_ms) => self.pause(at_ms),
            Cue::Sweep(sweep) => self.desk.sweep = sweep,
            Cue::Hold(snapshot) => self.set_hold(snapshot),
            Cue::Value { parameter, value, global } => self.set_value(parameter, value, global, assets),
            Cue::Distance(metres) => {
                self.desk.set_distance(metres);
                self.place();
            }
            Cue::Place(offset) => {
                self.desk.offset = offset;
                self.place();
            }
            Cue::Map(map) => self.set_stage(|stage| stage.choose(map)),
            Cue::Stand(position) => self.stand(position),
            Cue::Door(door, open) => self.set_stage(|stage| _ = stage.doors.insert(door, open)),
            Cue::HearSource(source) => {
                self.desk.hears_source = source;
                if let Some((file, deck)) = &mut self.file
                    && !deck.hear(source.into())
                {
                    let (file, from_s) = (file.clone(), deck.position_s().unwrap_or(0.0));
                    self.play_file(file, from_s, document, built);
                }
            }
            Cue::Journal(path) => self.review.open(path, built),
            Cue::Session(title) => self.review.show(self.sessions.iter().find(|session| session.title == title)),
            Cue::Review(stretch) => {
                let link = self.link().cloned();
                self.review.play(stretch, link, built);
            }
            Cue::KeepUp => self.review.keep_up(self.link().cloned(), built),
            Cue::ClearClip(bus) => self.monitor.clear_clip(&bus),
        }
        Ok(())
    }
}

impl Drop for Sound {
    fn drop(&mut self) {
        self.game.iter().for_each(|game| self.feed.release(game));
    }
}
