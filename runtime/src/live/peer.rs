//! Does what one tool asks.

use std::{
    collections::BTreeMap,
    io::{self, BufReader},
    net::TcpStream,
    sync::mpsc,
    thread,
    time::Duration,
};

use audiograph_schema::{
    MediaHash, Patch,
    bank::Region,
    live::{MAX_FRAME_BYTES, ToGame, ToTool, WireError, hang_up, read_frame},
};

use super::{
    Host,
    auditions::Auditions,
    reports::{self, Order},
};
use crate::media::Update;

/// The most media that may wait for its edit.
const MAX_STAGED_BYTES: usize = 1 << 30;
/// What each piece counts for beyond its length, so that empty ones are limited too.
const PIECE_BYTES: usize = 256;
/// The rest after each request, which keeps a flood of them from filling the audio thread's queue. Media only waits
/// here, and needs none.
const REST: Duration = Duration::from_micros(500);

/// Returns when the tool has gone or has been dropped, with its auditions stopped and its solos let go.
pub(super) fn serve(socket: &TcpStream, host: &Host) {
    let (orders, ordered) = mpsc::sync_channel(64);
    thread::scope(|scope| {
        let report = move || {
            let _ = reports::send(socket, host, &ordered);
            hang_up(socket);
        };
        if thread::Builder::new().name("audiograph link".into()).spawn_scoped(scope, report).is_err() {
            return;
        }
        let mut peer = Peer { host, auditions: Auditions::new(&host.remote), staged: BTreeMap::new(), staged_bytes: 0 };
        let mut requests = BufReader::new(socket);
        let error = loop {
            let request = read_frame(&mut requests, MAX_FRAME_BYTES);
            let is_media = matches!(request, Ok(ToGame::Media { .. }));
            match request.and_then(|request| peer.answer(request)) {
                Ok(order) => drop(order.map(|order| orders.send(order))),
                Err(error) => break error,
            }
            if !is_media {
                thread::sleep(REST);
            }
        };
        drop(peer);
        if !matches!(error, WireError::Io(_)) {
            let _ = orders.send(Order::Say(ToTool::Refused(error.to_string())));
        }
        drop(orders);
    });
}

struct Peer<'a> {
    host: &'a Host,
    auditions: Auditions<'a>,
    staged: BTreeMap<MediaHash, Vec<u8>>,
    staged_bytes: usize,
}

impl Peer<'_> {
    fn answer(&mut self, request: ToGame) -> Result<Option<Order>, WireError> {
        let say = |reply| Ok(Some(Order::Say(reply)));
        match request {
            ToGame::Media { hash, bytes } => {
                self.staged_bytes += bytes.len() + PIECE_BYTES;
                if self.staged_bytes > MAX_STAGED_BYTES {
                    return Err(WireError::TooLarge { size: self.staged_bytes, limit: MAX_STAGED_BYTES });
                }
                self.staged.entry(hash).or_default().extend(bytes);
            }
            ToGame::Edit(patch) => return say(ToTool::Applied(self.edit(*patch).err())),
            ToGame::Play(tag, audition) => return say(ToTool::Playing(tag, self.auditions.play(tag, &audition))),
            ToGame::Place(tag, position) => self.auditions.place(tag, position),
            ToGame::Set(tag, parameter, value) => self.auditions.set(tag, parameter, value),
            ToGame::Stop(tag) => self.auditions.stop(tag),
            ToGame::Toggle(toggle, bus, on) => self.auditions.toggle(toggle, bus, on),
            ToGame::Follow => return Ok(Some(Order::Follow)),
            ToGame::Hello { .. } | ToGame::Ping => {}
        }
        Ok(None)
    }

    fn edit(&mut self, patch: Patch) -> Result<(), String> {
        self.staged_bytes = 0;
        let mut staged = std::mem::take(&mut self.staged);
        let remote = &self.host.remote;
        let open = |hash| match staged.remove(&hash) {
            Some(bytes) if MediaHash::of(&bytes) == hash => Ok(Region::new(bytes)),
            Some(_) => Err(io::Error::other(format!("the media {hash} arrived damaged"))),
            None => Err(io::Error::other(format!("the media {hash} was not sent"))),
        };
        let update =
            Update::edit(patch, |hash| remote.media(hash).is_some(), open).map_err(|error| error.to_string())?;
        remote.apply(update).map_err(|error| error.to_string())
    }
}
