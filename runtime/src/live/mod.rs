//! The game's end of the live link, through which the editor and `audiograph watch` tune it.
//!
//! ```no_run
//! # fn game(engine: &audiograph_runtime::Engine) -> Result<(), audiograph_runtime::live::LinkError> {
//! let _link = engine.listen()?; // Tools can attach until this is dropped.
//! # Ok(()) }
//! ```
//!
//! Every socket is served by the link's own threads, so a slow, dead or babbling peer only ever holds up itself.

mod auditions;
mod door;
mod peer;
mod reports;

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener},
    path::PathBuf,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
    time::Duration,
};

use audiograph_schema::live::{Advert, Game, default_directory};

use crate::{Engine, control::Remote, journal::FlightRecorder, macros::setters};

/// How the link listens.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Where. By default, any free port on loopback.
    pub address: SocketAddr,
    /// Permits an address that other machines can reach. It also needs a `token`. The link is not encrypted.
    pub allow_remote: bool,
    /// What a tool must say to be let in. With none, a link that is announced on any free port makes up its own, which
    /// this user's tools read from the announcement; any other link lets in every program on this machine.
    pub token: Option<String>,
    /// The folder in which this machine's tools find the game. With none, they must be given its address.
    pub directory: Option<PathBuf>,
    /// How much of a journal is kept in memory for the editor's profiler, in bytes. The oldest part makes way.
    pub journal_bytes: usize,
    /// A peer that says or reads nothing for this long is dropped.
    pub patience: Duration,
}

setters!(LinkOptions {
    address: SocketAddr,
    allow_remote: bool,
    token: String,
    directory: Option<PathBuf>,
    journal_bytes: usize,
    patience: Duration,
});

impl Default for LinkOptions {
    fn default() -> Self {
        Self {
            address: (Ipv4Addr::LOCALHOST, 0).into(),
            allow_remote: false,
            token: None,
            directory: Some(default_directory()),
            journal_bytes: 32 << 20,
            patience: Duration::from_secs(10),
        }
    }
}

/// Why the link did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LinkError {
    /// The address is not loopback, and the options do not permit that.
    #[error("other machines could reach {0}; to listen there, set `allow_remote` and give a `token`")]
    Exposed(SocketAddr),
    /// The address cannot be listened on.
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, #[source] io::Error),
    /// The folder in which games are found cannot be written to.
    #[error("cannot announce the game in {0}: {1}; set AUDIOGRAPH_LINK_DIR to a folder that can be written to")]
    Announce(PathBuf, #[source] io::Error),
}

/// A listening link. Dropping it disconnects every tool; their edits stay.
#[must_use = "the link closes when this is dropped"]
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    _advert: Option<Advert>,
    stop: mpsc::Sender<()>,
    door: Option<JoinHandle<()>>,
}

/// What every peer's threads share.
struct Host {
    remote: Remote,
    game: Game,
    token: Option<String>,
    patience: Duration,
    journal: Option<FlightRecorder>,
}

impl Engine {
    /// Lets the editor and `audiograph watch` on this machine find this game and tune it.
    pub fn listen(&self) -> Result<Server, LinkError> {
        self.listen_with(LinkOptions::default())
    }

    /// Listens as `options` say, as for a tool on another machine.
    pub fn listen_with(&self, options: LinkOptions) -> Result<Server, LinkError> {
        Server::start(self.remote(), options)
    }
}

impl Server {
    /// Listens as `options` say, for the engine behind `remote`.
    #[doc(hidden)]
    pub fn start(remote: Remote, options: LinkOptions) -> Result<Self, LinkError> {
        let LinkOptions { address, allow_remote, token, directory, journal_bytes, patience } = options;
        let mut token = token.filter(|token| !token.is_empty());
        if !(address.ip().is_loopback() || allow_remote && token.is_some()) {
            return Err(LinkError::Exposed(address));
        }
        let failed = move |error| LinkError::Listen(address, error);
        if token.is_none() && address.port() == 0 && directory.is_some() {
            token = Some(random_token().map_err(failed)?);
        }
        let listener = TcpListener::bind(address).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;

        let game = describe(&remote, address);
        let announce = |directory: PathBuf| {
            Advert::publish(&directory, &game, token.as_deref().unwrap_or_default())
                .map_err(|error| LinkError::Announce(directory, error))
        };
        let journal =
            (journal_bytes > 0).then(|| FlightRecorder::start(&remote, Duration::MAX, journal_bytes).ok()).flatten();
        let _advert = directory.map(announce).transpose()?;
        let host = Arc::new(Host { remote, game, token, patience: patience.max(Duration::from_millis(1)), journal });
        let (stop, stopped) = mpsc::channel();
        let door = spawn(move || door::admit(&listener, &host, &stopped)).map_err(failed)?;
        Ok(Self { address, _advert, stop, door: Some(door) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.door.take().map(JoinHandle::join);
    }
}

/// 128 bits from the system's generator, in hexadecimal.
#[doc(hidden)]
pub fn random_token() -> io::Result<String> {
    Ok(format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?))
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    // Nested nodes are decoded and linked by recursion, which a console's small default stack would not hold.
    thread::Builder::new().name("audiograph link".into()).stack_size(8 << 20).spawn(work)
}

fn describe(remote: &Remote, mut address: SocketAddr) -> Game {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    let program = std::env::current_exe().unwrap_or_default();
    Game {
        name: program.file_stem().map_or("game".into(), |stem| stem.to_string_lossy().into_owned()),
        project: remote.content().assets.project.map(|project| project.name).unwrap_or_default(),
        pid: std::process::id(),
        address: address.to_string(),
    }
}
