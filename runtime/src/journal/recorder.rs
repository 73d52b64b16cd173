//! The journal's thread, which gathers what the game's and the audio thread have seen.

use std::{
    io::{self, Write},
    sync::{
        Arc, Mutex,
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    time::Duration,
};

use audiograph_dsp::BLOCK;
use audiograph_schema::journal::{Note, Start};

use super::{
    JournalError, JournalOptions,
    encoder::Encoder,
    queue::{MAX_QUEUED, Queue, lock},
    ring::Ring,
};
use crate::{
    control::{Hold, Remote},
    media::Update,
};

const PERIOD: Duration = Duration::from_millis(250);
/// An offline render waits for the journal when its ring is full, so the journal must not keep it waiting.
const OFFLINE_PERIOD: Duration = Duration::from_millis(20);

/// What the journal's thread is asked.
pub(super) enum Request {
    /// To write all that has been rendered, and then to drop this.
    CatchUp(Sender<()>),
    /// To stop. For an offline render, this holds the length in frames.
    End(Option<u64>),
}

pub(super) struct Recorder<W> {
    hold: Hold,
    queue: Arc<Mutex<Queue>>,
    encoder: Encoder<W>,
    /// Kept until the first block is known: in mid-game, that of the keyframe.
    opening: Option<(Start, Option<Update>)>,
    has_device: bool,
}

impl<W: Write> Recorder<W> {
    /// `ring` is where the writer's bytes go, if only the latest are kept.
    pub fn new(
        remote: &Remote,
        options: JournalOptions,
        ring: Option<Ring>,
        open: impl FnOnce() -> io::Result<W>,
    ) -> Result<Self, JournalError> {
        let (hub, queue) = (&remote.hub, Arc::<Mutex<Queue>>::default());
        let (shared, limit) = (queue.clone(), if hub.options.offline { usize::MAX } else { MAX_QUEUED });
        let (hold, loaded) =
            Hold::take(hub, Box::new(move |block, consumed| lock(&shared).push(block, consumed, limit)))?;
        let start = Start {
            seed: remote.seed(),
            speakers: hub.options.speakers.unwrap_or(remote.project().speakers),
            version: env!("CARGO_PKG_VERSION").into(),
            dsp_revision: audiograph_dsp::REVISION,
            vorbis_rounding: Some(crate::media::vorbis_rounding()),
            is_mid_game: hold.is_mid_game,
        };
        let encoder = Encoder::new(open()?, options, ring, remote.clone())?;
        Ok(Self { hold, queue, encoder, opening: Some((start, loaded)), has_device: true })
    }

    /// Writes until it is asked to stop.
    pub fn run(mut self, requests: &Receiver<Request>) -> Result<W, JournalError> {
        let options = &self.hold.hub.options;
        let period = if options.offline { OFFLINE_PERIOD } else { PERIOD };
        if let Some((start, loaded)) = self.opening.take_if(|(start, _)| !start.is_mid_game) {
            self.encoder.open(options.first_frame / BLOCK as u64, start, loaded)?;
        }
        loop {
            let (end, _waiter) = match requests.recv_timeout(period) {
                Ok(Request::End(frames)) => (Some(frames), None),
                Ok(Request::CatchUp(waiter)) => (None, Some(waiter)),
                Err(error) => ((error == RecvTimeoutError::Disconnected).then_some(None), None),
            };
            let outcome = self.catch_up();
            match (&outcome, end) {
                (Err(JournalError::Overflow(block)), _) => self.encoder.writer.note(*block, &Note::Overflow)?,
                (Ok(()), Some(frames)) if self.opening.is_none() => self.encoder.note(&Note::End(frames))?,
                _ => {}
            }
            self.encoder.writer.out().flush()?;
            if outcome.is_err() || end.is_some() {
                return outcome.map(|()| self.encoder.writer.into_inner());
            }
            if self.encoder.takes_keyframe() {
                self.hold.ask_for_keyframe();
            }
        }
    }

    fn catch_up(&mut self) -> Result<(), JournalError> {
        let (hold, encoder) = (&mut self.hold, &mut self.encoder);
        // Counted before the pump, so that every batch that reached these blocks is in hand.
        let words = hold.blocks.waiting();
        hold.pump();
        std::mem::swap(&mut *lock(&self.queue), &mut encoder.taken);
        if self.opening.is_some() {
            let Some((block, (start, loaded))) =
                encoder.taken.skip_to_keyframe().and_then(|at| Some((at, self.opening.take()?)))
            else {
                return hold.blocks.read(words, |_| Ok(()));
            };
            encoder.open(block, start, loaded)?;
        }
        let has_device = !hold.hub.shared.no_device.load(Relaxed);
        if std::mem::replace(&mut self.has_device, has_device) != has_device {
            encoder.note(&Note::Device(has_device))?;
        }
        let outcome = hold.blocks.read(words, |logged| encoder.write_block(logged));
        encoder.write_rest()?;
        outcome?;
        encoder.taken.overflow.map_or(Ok(()), |block| Err(JournalError::Overflow(block)))
    }
}
