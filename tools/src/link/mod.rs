//! A tool's end of the live link. It finds the game, keeps it equal to the project, and brings back its telemetry.
//!
//! A [`Link`] owns a thread, and none of its methods waits for the game.

mod connection;
mod mirror;
mod worker;

use std::{
    collections::{BTreeMap, VecDeque},
    fmt, io,
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
};

use audiograph_runtime::{
    live::{LinkOptions, Server, random_token},
    tools::Remote,
};
pub use audiograph_schema::live::{Audition, Game, Tag};
use audiograph_schema::{
    BusId, Content, ParameterId,
    bank::Region,
    command::{Instance, ParameterValue},
    live::{ToGame, Toggle},
    telemetry::Frame,
};

pub use crate::Blobs;
use crate::replay::Recording;
use worker::LinkJob;

/// Where to look for the game.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// Its `host:port`. With none, the newest game of this project on this machine.
    pub address: Option<String>,
    /// What the game at that address asks for.
    pub token: Option<String>,
    /// Where this machine's games announce themselves, if not in the usual folder.
    pub directory: Option<PathBuf>,
}

/// How the link stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// No game has been found.
    #[default]
    Searching,
    /// The only game found belongs to another project, and is left alone.
    Foreign(Game),
    /// A game would not talk, for this reason.
    Refused(String),
    /// A game is attached.
    Connected {
        /// Which one.
        game: Game,
        /// Whether it has been given the latest content.
        synced: bool,
        /// Why it does not play all of that content, if it does not.
        problem: Option<String>,
    },
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Searching => f.write_str("looking for a game"),
            Self::Foreign(game) if game.project.is_empty() => write!(f, "{} belongs to another project", game.name),
            Self::Foreign(game) => write!(f, "{} belongs to another project, {:?}", game.name, game.project),
            Self::Refused(reason) => write!(f, "cannot attach: {reason}"),
            Self::Connected { game, problem: Some(problem), .. } => write!(f, "{}: {problem}", game.name),
            Self::Connected { game, synced: true, .. } => write!(f, "{} is up to date", game.name),
            Self::Connected { game, .. } => write!(f, "updating {}", game.name),
        }
    }
}

/// What the link's threads leave for its owner, and the other way round.
#[derive(Default)]
struct Board {
    status: Status,
    /// Content that the worker has not yet taken up.
    wanted: Option<(Arc<Content>, Blobs)>,
    frames: VecDeque<Frame>,
    auditions: BTreeMap<Tag, Result<Instance, String>>,
    last_tag: u32,
    /// The latest game, and its journal so far.
    game: Option<Game>,
    journal: Vec<u8>,
    /// The same of the one before, since the next may attach before the owner has seen it go.
    earlier: Option<(Game, Vec<u8>)>,
}

struct Shared {
    board: Mutex<Board>,
    wake: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A link to one game at a time. Dropping it ends its auditions and solos.
pub struct Link {
    shared: Arc<Shared>,
    jobs: mpsc::Sender<LinkJob>,
    _server: Option<Server>,
}

impl Link {
    /// Looks for a game from the first [`sync`](Self::sync) on, and again whenever it goes. `wake` is called, on
    /// another thread, when there is something new to show.
    pub fn to_games(search: Search, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self::start(search, None, Box::new(wake))
    }

    /// Links to an engine in this process, exactly as to a game. Other tools cannot find it.
    pub fn to_engine(remote: Remote, wake: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let token = random_token()?;
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 0));
        let options = LinkOptions::default().address(address).token(token.clone()).directory(None);
        let server = Server::start(remote, options).map_err(io::Error::other)?;
        let search = Search { address: Some(server.address().to_string()), token: Some(token), directory: None };
        Ok(Self::start(search, Some(server), Box::new(wake)))
    }

    fn start(search: Search, server: Option<Server>, wake: Box<dyn Fn() + Send + Sync>) -> Self {
        let shared = Arc::new(Shared { board: Mutex::default(), wake });
        let (jobs, inbox) = mpsc::channel();
        let worker = worker::Worker::new(search, server.is_some(), shared.clone(), jobs.clone(), inbox);
        thread::spawn(move || worker.run());
        Self { shared, jobs, _server: server }
    }

    /// Makes the game play `content`. Only what differs is sent, and only the latest content if calls come quickly.
    pub fn sync(&self, content: impl Into<Arc<Content>>, blobs: Blobs) {
        let mut board = self.shared.board();
        board.wanted = Some((content.into(), blobs));
        if let Status::Connected { synced, .. } = &mut board.status {
            *synced = false;
        }
        let _ = self.jobs.send(LinkJob::Sync);
    }

    /// How the link stands.
    pub fn status(&self) -> Status {
        self.shared.board().status.clone()
    }

    /// The telemetry that has come since the last call: 30 frames a second while anything plays.
    pub fn frames(&self) -> Vec<Frame> {
        self.shared.board().frames.drain(..).collect()
    }

    /// Plays an event in the game, once any content given before has arrived there.
    pub fn play(&self, audition: Audition) -> Tag {
        let mut board = self.shared.board();
        board.last_tag = board.last_tag.wrapping_add(1);
        self.ask(ToGame::Play(Tag(board.last_tag), audition));
        Tag(board.last_tag)
    }

    /// The instance that an audition became, once the game has said.
    pub fn instance(&self, tag: Tag) -> Option<Instance> {
        self.shared.board().auditions.get(&tag)?.clone().ok()
    }

    /// Why the game did not play an audition, once it has said.
    pub fn refusal(&self, tag: Tag) -> Option<String> {
        self.shared.board().auditions.get(&tag)?.clone().err()
    }

    /// Moves an audition that began with a position.
    pub fn place(&self, tag: Tag, position: [f32; 3]) {
        self.ask(ToGame::Place(tag, position));
    }

    /// Sets a parameter on an audition, or globally.
    pub fn set(&self, tag: Option<Tag>, parameter: ParameterId, value: ParameterValue) {
        self.ask(ToGame::Set(tag, parameter, value));
    }

    /// Stops an audition.
    pub fn stop(&self, tag: Tag) {
        self.ask(ToGame::Stop(tag));
    }

    /// Solos a bus, or lets it go. A game that attaches later gets the same solos.
    pub fn solo(&self, bus: &str, solo: bool) {
        self.ask(ToGame::Toggle(Toggle::Solo, BusId::new(bus), solo));
    }

    /// Starts a bus's loudness and spectrum meter afresh, or stops it. A game that attaches later gets the same meters.
    pub fn meter(&self, bus: &str, on: bool) {
        self.ask(ToGame::Toggle(Toggle::Meter, BusId::new(bus), on));
    }

    /// The journal of the latest game so far, which outlasts the game. It has no media and no `Input` samples.
    pub fn recording(&self) -> Option<Recording> {
        Recording::read(Region::new(self.journal())).ok()
    }

    /// The same, as a journal's file holds it.
    pub fn journal(&self) -> Vec<u8> {
        self.shared.board().journal.clone()
    }

    /// The journal of `game`, if that is the latest or the one before.
    pub fn journal_of(&self, game: &Game) -> Option<Vec<u8>> {
        let board = self.shared.board();
        let earlier = board.earlier.as_ref().map(|(game, journal)| (game, journal));
        let mut kept = board.game.as_ref().map(|game| (game, &board.journal)).into_iter().chain(earlier);
        kept.find(|(other, _)| *other == game).map(|(_, journal)| journal.clone())
    }

    fn ask(&self, request: ToGame) {
        let _ = self.jobs.send(LinkJob::Ask(request));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.jobs.send(LinkJob::Quit);
    }
}
