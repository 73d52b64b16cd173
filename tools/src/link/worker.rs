//! The link's thread: find a game, keep it up to date, and start over when it goes.

use std::{
    collections::{BTreeSet, VecDeque},
    sync::{
        Arc,
        mpsc::{Receiver, Sender},
    },
    time::{Duration, Instant},
};

use audiograph_schema::{
    BusId, Content,
    live::{CHUNK_BYTES, Game, ToGame, ToTool, Toggle, WireError, default_directory, find_games},
};

use super::{
    Blobs, Search, Shared, Status,
    connection::{ConnectError, Connection},
    mirror::Mirror,
};

const SEARCH_PERIOD: Duration = Duration::from_millis(250);
const PING_PERIOD: Duration = Duration::from_secs(1);

pub(super) enum LinkJob {
    /// There is new content on the board.
    Sync,
    Ask(ToGame),
    Heard(ToTool),
    Lost,
    Quit,
}

pub(super) struct Worker {
    search: Search,
    /// An engine in this process is never of another project.
    is_own_engine: bool,
    shared: Arc<Shared>,
    jobs: Sender<LinkJob>,
    inbox: Receiver<LinkJob>,
    wanted: Option<(Arc<Content>, Blobs)>,
    toggles: BTreeSet<(Toggle, BusId)>,
    /// Games found to be of another project, which are not asked again until the content changes.
    foreign: Vec<Game>,
    has_quit: bool,
}

/// The state of one connection.
struct Visit {
    connection: Connection,
    mirror: Mirror,
    /// Whether the game may differ from the wanted content. Only this tool's changes and the game's loads set it, so
    /// two tools on one game never undo each other in a loop.
    is_stale: bool,
    in_flight: bool,
    problem: Option<String>,
    /// Requests that wait for the edits before them.
    waiting: VecDeque<ToGame>,
}

impl Worker {
    pub fn new(
        search: Search,
        own: bool,
        shared: Arc<Shared>,
        jobs: Sender<LinkJob>,
        inbox: Receiver<LinkJob>,
    ) -> Self {
        let (toggles, foreign) = Default::default();
        Self { search, is_own_engine: own, shared, jobs, inbox, wanted: None, toggles, foreign, has_quit: false }
    }

    pub fn run(mut self) {
        while !self.has_quit {
            self.take_wanted();
            let outcome = self.find().and_then(|visit| self.attend(visit));
            self.show(outcome.err().unwrap_or_default());
            // Auditions are dropped here: they would come out of nowhere when a game attached at last.
            let until = Instant::now() + SEARCH_PERIOD;
            while let Ok(job) = self.inbox.recv_timeout(until.saturating_duration_since(Instant::now())) {
                self.note(&job);
                if self.has_quit || matches!(job, LinkJob::Sync) && self.wanted.is_none() {
                    break;
                }
            }
        }
    }

    /// Keeps what outlasts a connection.
    fn note(&mut self, job: &LinkJob) {
        match job {
            LinkJob::Ask(ToGame::Toggle(toggle, bus, true)) => drop(self.toggles.insert((*toggle, *bus))),
            LinkJob::Ask(ToGame::Toggle(toggle, bus, false)) => drop(self.toggles.remove(&(*toggle, *bus))),
            LinkJob::Quit => self.has_quit = true,
            _ => {}
        }
    }

    fn take_wanted(&mut self) -> bool {
        let Some(wanted) = self.shared.board().wanted.take() else { return false };
        self.wanted = Some(wanted);
        self.foreign.clear();
        true
    }

    fn show(&self, mut status: Status) {
        let mut board = self.shared.board();
        if let Status::Connected { synced, .. } = &mut status {
            *synced &= board.wanted.is_none();
        }
        if std::mem::replace(&mut board.status, status.clone()) != status {
            drop(board);
            (self.shared.wake)();
        }
    }

    /// Connects to the first game of this project, or says why there is none.
    fn find(&mut self) -> Result<Visit, Status> {
        let (wanted, _) = self.wanted.as_ref().ok_or(Status::Searching)?;
        let candidates = match &self.search.address {
            Some(address) => vec![(address.clone(), self.search.token.clone().unwrap_or_default())],
            None => {
                let games = find_games(&self.search.directory.clone().unwrap_or_else(default_directory));
                games.into_iter().map(|(game, token)| (game.address, token)).collect()
            }
        };
        let mut status = Status::Searching;
        for (address, token) in candidates {
            let introduce = |mut connection: Connection| {
                let mut mirror = Mirror::default();
                mirror.takes_all = self.is_own_engine;
                if !self.foreign.contains(&connection.game) {
                    let ToTool::Content { patch, dormant } = connection.receive()? else {
                        return Err(ConnectError::Absent);
                    };
                    mirror.update(&patch, dormant);
                }
                Ok((connection, mirror))
            };
            match Connection::open(&address, &token).and_then(introduce) {
                Ok((known, _)) if self.foreign.contains(&known.game) => status = Status::Foreign(known.game.clone()),
                Ok((other, mirror)) if !self.is_own_engine && mirror.is_foreign(wanted) => {
                    self.foreign.push(other.game.clone());
                    status = Status::Foreign(other.game.clone());
                }
                Ok((connection, mirror)) => {
                    let waiting = self
                        .toggles
                        .iter()
                        .map(|&(toggle, bus)| ToGame::Toggle(toggle, bus, true))
                        .chain([ToGame::Follow])
                        .collect();
                    return Ok(Visit { connection, mirror, is_stale: true, in_flight: false, problem: None, waiting });
                }
                Err(ConnectError::Refused(reason)) => status = Status::Refused(reason),
                Err(ConnectError::Absent) => {}
            }
        }
        Err(status)
    }

    /// Serves one game until it goes.
    fn attend(&mut self, mut visit: Visit) -> Result<(), Status> {
        let mut board = self.shared.board();
        let journal = std::mem::take(&mut board.journal);
        board.earlier = board.game.replace(visit.connection.game.clone()).map(|game| (game, journal));
        board.auditions.clear();
        drop(board);
        visit.connection.listen(self.shared.clone(), self.jobs.clone()).map_err(|_| Status::Searching)?;
        let mut pinged = Instant::now();
        while !self.has_quit {
            // Freeing the content of before takes a moment, which the edit need not wait for.
            let before = self.wanted.clone();
            visit.is_stale |= self.take_wanted();
            if pinged.elapsed() >= PING_PERIOD {
                pinged = Instant::now();
                visit.connection.send(&ToGame::Ping).map_err(|_| Status::Searching)?;
            }
            self.catch_up(&mut visit).map_err(|_| Status::Searching)?;
            self.show(visit.status());
            drop(before);
            let Ok(job) = self.inbox.recv_timeout(PING_PERIOD) else { continue };
            self.note(&job);
            match job {
                LinkJob::Ask(request) => visit.waiting.push_back(request),
                LinkJob::Heard(ToTool::Content { patch, dormant }) => {
                    visit.is_stale |= dormant.is_some();
                    visit.mirror.update(&patch, dormant);
                }
                LinkJob::Heard(ToTool::Applied(refusal)) => {
                    visit.in_flight = false;
                    visit.problem = refusal.map(|reason| format!("the edit was refused: {reason}")).or(visit.problem);
                }
                LinkJob::Heard(ToTool::Refused(reason)) => return Err(Status::Refused(reason)),
                LinkJob::Lost => break,
                LinkJob::Heard(_) | LinkJob::Sync | LinkJob::Quit => {}
            }
        }
        Ok(())
    }

    /// Sends the next edit, unless one is in flight, and then the requests that waited for it.
    fn catch_up(&self, visit: &mut Visit) -> Result<(), WireError> {
        if let Some((content, blobs)) = self.wanted.as_ref().filter(|_| visit.is_stale && !visit.in_flight) {
            visit.is_stale = false;
            match visit.edit(content, blobs) {
                Err(WireError::Io(error)) => return Err(error.into()),
                Err(error) => visit.problem = Some(format!("the edit cannot be sent: {error}")),
                Ok(()) => {}
            }
        }
        while let Some(request) = visit.waiting.pop_front_if(|_| !visit.is_stale) {
            visit.connection.send(&request)?;
        }
        Ok(())
    }
}

impl Visit {
    fn status(&self) -> Status {
        let (game, problem) = (self.connection.game.clone(), self.problem.clone());
        Status::Connected { game, synced: !self.is_stale && !self.in_flight, problem }
    }

    fn edit(&mut self, content: &Content, blobs: &Blobs) -> Result<(), WireError> {
        let mut plan = self.mirror.plan(content);
        self.problem = plan.restart;
        if plan.patch.is_empty() {
            return Ok(());
        }
        for hash in plan.media {
            match blobs(hash) {
                Ok(blob) => blob
                    .chunks(CHUNK_BYTES)
                    .try_for_each(|bytes| self.connection.send(&ToGame::Media { hash, bytes: bytes.to_vec() }))?,
                Err(error) => {
                    // An empty edit makes the game drop the media that it has been sent so far.
                    self.problem = Some(format!("built audio cannot be read: {error}"));
                    plan.patch = Default::default();
                    break;
                }
            }
        }
        self.connection.send(&ToGame::Edit(Box::new(plan.patch)))?;
        self.in_flight = true;
        Ok(())
    }
}
