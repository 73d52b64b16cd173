//! Everything that the game says to one tool.

use std::{
    io::Write,
    net::TcpStream,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use audiograph_schema::{
    Content, EventId,
    live::{CHUNK_BYTES, ToTool, WireError, encode, is_news},
    telemetry::Frame,
};

use super::Host;

const FRAME_PERIOD: Duration = Duration::from_millis(33);
/// While nothing changes, only one frame in so many is sent, to show that the game is there.
const HEARTBEAT_FRAMES: u32 = 30;

/// What the thread that reads a tool's requests asks of this one.
pub(super) enum Order {
    Say(ToTool),
    Follow,
}

/// Reports until `orders` closes, or until the tool stops reading.
pub(super) fn send(socket: &TcpStream, host: &Host, orders: &Receiver<Order>) -> Result<(), WireError> {
    let mut told = Told { socket, host, revision: None, content: Content::default(), bank_changes: None };
    let mut observer = host.remote.observe();
    let (mut last, mut unsent, mut is_followed, mut cursor) = (Frame::default(), 0, false, None);
    let mut due = Instant::now();
    loop {
        let order = orders.recv_timeout(due.saturating_duration_since(Instant::now()));
        // A tool must know what its edit did before it hears that the edit is done.
        told.content()?;
        match order {
            Ok(Order::Say(reply)) => told.say(&reply)?,
            Ok(Order::Follow) => is_followed = true,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        if Instant::now() < due {
            continue;
        }
        // The game may be in a loading screen, and commit nothing for a long time.
        host.remote.pump();
        let frame = observer.frame();
        unsent += 1;
        if unsent >= HEARTBEAT_FRAMES || is_news(&last, &frame) {
            last = frame.clone();
            told.say(&ToTool::Frame(Box::new(frame)))?;
            unsent = 0;
        }
        if let Some(ring) = host.journal.as_ref().map(|journal| &journal.ring).filter(|_| is_followed) {
            let bytes = match &mut cursor {
                Some(cursor) => ring.read(cursor, CHUNK_BYTES),
                None => ring.join().map_or(Vec::new(), |(opening, joined)| {
                    cursor = Some(joined);
                    opening
                }),
            };
            bytes.chunks(CHUNK_BYTES).try_for_each(|chunk| told.say(&ToTool::Journal(chunk.to_vec())))?;
        }
        due = Instant::now() + FRAME_PERIOD;
    }
}

/// What the tool has been told of the game's assets.
struct Told<'a> {
    socket: &'a TcpStream,
    host: &'a Host,
    revision: Option<u64>,
    content: Content,
    bank_changes: Option<u64>,
}

impl Told<'_> {
    fn say(&mut self, message: &ToTool) -> Result<(), WireError> {
        Ok(self.socket.write_all(&encode(message)?)?)
    }

    fn content(&mut self) -> Result<(), WireError> {
        let remote = &self.host.remote;
        let revision = Some(remote.revision());
        if std::mem::replace(&mut self.revision, revision) == revision {
            return Ok(());
        }
        let (content, ledger) = remote.content_and_ledger();
        let dormant = (self.bank_changes.replace(ledger.bank_changes) != Some(ledger.bank_changes)).then(|| {
            let homes = remote.homes().unwrap_or_default();
            let events = homes.events().filter(|(_, bank)| !ledger.loaded.contains(*bank));
            events.map(|(event, _)| EventId::new(event)).collect()
        });
        let patch = Box::new(self.content.diff(&content));
        self.content = content;
        self.say(&ToTool::Content { patch, dormant })
    }
}
