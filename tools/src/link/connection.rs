//! One connection to a game.

use std::{
    io::{self, BufReader, Write},
    net::{TcpStream, ToSocketAddrs},
    sync::{Arc, mpsc::Sender},
    thread::{self, JoinHandle},
    time::Duration,
};

use audiograph_schema::{
    live::{
        Game, MAX_FRAME_BYTES, MAX_HELLO_BYTES, ToGame, ToTool, WireError, encode, greet, hang_up, is_news, read_frame,
        read_greeting,
    },
    telemetry::Frame,
};

use super::{Shared, worker::LinkJob};

/// A game that says nothing for this long has gone.
const PATIENCE: Duration = Duration::from_secs(10);
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);
/// Frames that nobody takes are dropped beyond this many, a minute's worth.
const MAX_FRAMES: usize = 1800;
const MAX_AUDITIONS: usize = 1024;
const MAX_JOURNAL_BYTES: usize = 1 << 30;

/// A game that has let this tool in.
pub(super) struct Connection {
    socket: Arc<TcpStream>,
    reader: Option<JoinHandle<()>>,
    pub game: Game,
}

/// Why there is no connection.
pub(super) enum ConnectError {
    /// Nothing answers there, which is usual while a game is not running.
    Absent,
    /// Something answered, and this is what went wrong.
    Refused(String),
}

impl From<WireError> for ConnectError {
    fn from(error: WireError) -> Self {
        if matches!(error, WireError::Io(_)) { Self::Absent } else { Self::Refused(error.to_string()) }
    }
}

impl Connection {
    pub fn open(address: &str, token: &str) -> Result<Self, ConnectError> {
        let mut choices =
            address.to_socket_addrs().map_err(|error| ConnectError::Refused(format!("{address}: {error}")))?;
        let socket = choices.find_map(|choice| TcpStream::connect_timeout(&choice, CONNECT_PATIENCE).ok());
        let socket = Arc::new(socket.ok_or(ConnectError::Absent)?);
        match handshake(&socket, token)? {
            ToTool::Welcome(game) => Ok(Self { socket, reader: None, game: Game { address: address.into(), ..game } }),
            ToTool::Refused(reason) => Err(ConnectError::Refused(reason)),
            _ => Err(WireError::Stranger.into()),
        }
    }

    /// Waits for the next message. Only before [`listen`](Self::listen).
    pub fn receive(&mut self) -> Result<ToTool, WireError> {
        read_frame(&mut &*self.socket, MAX_FRAME_BYTES)
    }

    pub fn send(&mut self, request: &ToGame) -> Result<(), WireError> {
        Ok((&*self.socket).write_all(&encode(request)?)?)
    }

    /// Starts reading. Telemetry goes straight to the board, so that it flows while a long upload is under way.
    pub fn listen(&mut self, shared: Arc<Shared>, jobs: Sender<LinkJob>) -> io::Result<()> {
        let socket = self.socket.clone();
        self.reader = Some(thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let mut from = BufReader::new(&*socket);
            let mut last = Frame::default();
            while let Ok(message) = read_frame(&mut from, MAX_FRAME_BYTES) {
                if let Some(message) = pin_up(message, &mut last, &shared) {
                    let _ = jobs.send(LinkJob::Heard(message));
                }
            }
            let _ = jobs.send(LinkJob::Lost);
        })?);
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        hang_up(&self.socket);
        let _ = self.reader.take().map(JoinHandle::join);
    }
}

fn handshake(mut socket: &TcpStream, token: &str) -> Result<ToTool, WireError> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(PATIENCE))?;
    socket.set_write_timeout(Some(PATIENCE))?;
    // The game greets first, so the token is never given to some other program.
    read_greeting(&mut socket)?;
    socket.write_all(&[greet(), encode(&ToGame::Hello { token: token.into() })?].concat())?;
    read_frame(&mut socket, MAX_HELLO_BYTES)
}

/// Puts a message on the board, or gives it back if it is for the worker.
fn pin_up(message: ToTool, last: &mut Frame, shared: &Shared) -> Option<ToTool> {
    let mut board = shared.board();
    match message {
        ToTool::Frame(frame) => {
            let is_news = is_news(last, &frame);
            last.clone_from(&frame);
            if board.frames.len() == MAX_FRAMES {
                board.frames.pop_front();
            }
            board.frames.push_back(*frame);
            if !is_news {
                return None;
            }
        }
        ToTool::Playing(tag, outcome) => {
            if board.auditions.len() == MAX_AUDITIONS {
                board.auditions.pop_first();
            }
            board.auditions.insert(tag, outcome);
        }
        ToTool::Journal(bytes) => {
            let room = MAX_JOURNAL_BYTES - board.journal.len();
            board.journal.extend(bytes.iter().take(room));
            return None;
        }
        other => return Some(other),
    }
    drop(board);
    (shared.wake)();
    None
}
