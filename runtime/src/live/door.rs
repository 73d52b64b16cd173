//! Accepts connections, and lets in those that say the right things in time.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{Receiver, RecvTimeoutError},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use audiograph_schema::{
    MediaHash,
    live::{MAX_HELLO_BYTES, ToGame, ToTool, WireError, encode, greet, hang_up, read_frame, read_greeting},
};

use super::{Host, peer, spawn};

/// The most connections at once, let in or not.
const MAX_PEERS: usize = 8;
/// One connection is taken in each such period, so that a flood of them costs the game next to nothing.
const PERIOD: Duration = Duration::from_millis(25);

struct Caller {
    socket: Arc<TcpStream>,
    is_inside: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

impl Caller {
    fn start(socket: TcpStream, host: &Arc<Host>) -> io::Result<Self> {
        let socket = Arc::new(socket);
        let (own, host, is_inside) = (socket.clone(), host.clone(), Arc::new(AtomicBool::new(false)));
        let flag = is_inside.clone();
        let thread = spawn(move || {
            if handshake(&own, &host).is_ok() {
                flag.store(true, Relaxed);
                peer::serve(&own, &host);
            }
            hang_up(&own);
        })?;
        Ok(Self { socket, is_inside, thread })
    }

    fn dismiss(self) {
        hang_up(&self.socket);
        let _ = self.thread.join();
    }
}

/// Runs until `stopped` has a message.
pub(super) fn admit(listener: &TcpListener, host: &Arc<Host>, stopped: &Receiver<()>) {
    let mut callers: Vec<Caller> = Vec::new();
    while stopped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
        callers.retain(|caller| !caller.thread.is_finished());
        let Ok((socket, _)) = listener.accept() else { continue };
        if callers.len() == MAX_PEERS {
            // Those that only hold a connection open must not keep the editor out.
            match callers.iter().position(|caller| !caller.is_inside.load(Relaxed)) {
                Some(idler) => callers.remove(idler).dismiss(),
                None => continue,
            }
        }
        callers.extend(Caller::start(socket, host));
    }
    callers.into_iter().for_each(Caller::dismiss);
}

fn handshake(mut socket: &TcpStream, host: &Host) -> Result<(), WireError> {
    // On some systems a connection inherits its listener's mode.
    socket.set_nonblocking(false)?;
    socket.set_nodelay(true)?;
    socket.set_write_timeout(Some(host.patience))?;
    socket.write_all(&greet())?;
    let mut reader = DeadlineReader { socket, since: Instant::now(), patience: host.patience };
    read_greeting(&mut reader)?;
    let ToGame::Hello { token } = read_frame(&mut reader, MAX_HELLO_BYTES)? else { return Err(WireError::Stranger) };
    // Hashes are compared, so that the time taken says nothing about the token.
    let hash = |token: &str| MediaHash::of(token.as_bytes());
    if host.token.as_deref().is_some_and(|wanted| hash(wanted) != hash(&token)) {
        let reason = if token.is_empty() { "the game asks for a token" } else { "the token is wrong" };
        socket.write_all(&encode(&ToTool::Refused(reason.into()))?)?;
        return Err(WireError::Stranger);
    }
    socket.set_read_timeout(Some(host.patience))?;
    Ok(socket.write_all(&encode(&ToTool::Welcome(host.game.clone()))?)?)
}

/// Gives all reads together one time limit, which a trickle of bytes cannot stretch.
struct DeadlineReader<'a> {
    socket: &'a TcpStream,
    since: Instant,
    patience: Duration,
}

impl Read for DeadlineReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.patience.checked_sub(self.since.elapsed()).ok_or(io::ErrorKind::TimedOut)?;
        self.socket.set_read_timeout(Some(left))?;
        self.socket.read(buffer)
    }
}
