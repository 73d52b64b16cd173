//! The workers that read and decode streams.
//!
//! A stream is a row of *pages*. The audio thread decides which pages it will need, loops and seeks included, and
//! orders them; a worker answers each order with the page, and later frees it. Workers know nothing of time but
//! which order is the most urgent.

mod engine;
mod input;
mod jobs;
mod relay;
mod worker;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicU32, Ordering},
};

pub(crate) use input::InputEnd;
pub use input::{Input, InputId};
pub use jobs::{Jobs, Workers};
pub use relay::{PageOrder, StreamRelay};
use rtrb::{Consumer, Producer, RingBuffer};
use worker::Queues;
pub(crate) use worker::WorkerShared;

use crate::{
    media::{Samples, Sound},
    threads::Threads,
};

/// The pages that one stream holds: 0.85 s of stereo at 48 kHz, in 160 KB.
pub(crate) const PAGES: usize = 20;
pub(crate) const STREAM_BYTES: usize = PAGES * 8192;
/// The room in the queues for each stream that may be open.
pub(crate) const QUEUE_BYTES: usize = PAGES * (2 * size_of::<Order>() + size_of::<Reply>() + 2 * size_of::<Samples>());
/// Room for replies beyond the pages that streams hold, for those that have been cancelled meanwhile.
const SPARE_REPLIES: usize = 16;

/// Names one page for one use of a stream slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ticket {
    pub slot: usize,
    /// Orders and replies from an earlier use of the slot are dropped.
    pub generation: u32,
    /// Which of the slot's [`PAGES`] places is to hold it. A later order for the place replaces this one.
    pub place: usize,
    pub page: u64,
}

pub(crate) struct Order {
    pub ticket: Ticket,
    pub sound: Arc<Sound>,
    /// About the block in which it is needed.
    pub due: u64,
}

impl Order {
    /// The page's first frame and its length.
    fn frames(&self) -> (u64, u64) {
        Sound::page(&self.sound.blob, self.ticket.page)
    }
}

pub(crate) struct Reply {
    pub ticket: Ticket,
    /// Nothing if the page could not be read.
    pub samples: Option<Samples>,
}

/// The audio thread's end. Nothing here allocates, frees or locks.
pub(crate) struct StreamEnd {
    orders: Producer<Order>,
    replies: Consumer<Reply>,
    spent: Producer<Samples>,
    worker_shared: Arc<WorkerShared>,
    workers: Threads,
}

/// A checkpoint's copy has no workers, and takes no orders.
impl Clone for StreamEnd {
    fn clone(&self) -> Self {
        Self::start(0, &Workers::new(0))
    }
}

impl StreamEnd {
    /// Starts workers for `slots` streams. They end when this is dropped.
    pub fn start(slots: usize, options: &Workers) -> Self {
        let pages = slots * PAGES + SPARE_REPLIES;
        let (orders, orders_out) = RingBuffer::new(2 * pages);
        let (replies_in, replies) = RingBuffer::new(pages);
        // Room for every page that is held or on its way. Workers empty it before each reply, so it cannot fill.
        let (spent, spent_out) = RingBuffer::new(2 * pages);
        let worker_shared = Arc::new(WorkerShared {
            queues: Mutex::new(Queues::new(orders_out, replies_in, spent_out)),
            generations: (0..slots).map(|_| AtomicU32::new(0)).collect(),
            setups: Default::default(),
            fault: Mutex::default(),
            forced_dry: AtomicBool::new(false),
            closed: AtomicBool::new(false),
        });
        let mut workers = Threads::default();
        for _ in 0..options.threads.min(slots) {
            let (worker_shared, on_start) = (worker_shared.clone(), options.on_start.clone());
            // A platform with no threads does without.
            _ = workers.spawn("audiograph-stream", move || {
                on_start.inspect(|on_start| on_start());
                worker_shared.work();
            });
        }
        Self { orders, replies, spent, worker_shared, workers }
    }

    pub fn worker_shared(&self) -> &Arc<WorkerShared> {
        &self.worker_shared
    }

    /// Whether threads could be started. If not, somebody has to call [`WorkerShared::serve`].
    pub fn has_workers(&self) -> bool {
        !self.workers.is_empty()
    }

    /// Returns false if the workers are too far behind to take it.
    pub fn order(&mut self, ticket: Ticket, sound: &Arc<Sound>, due: u64) -> bool {
        self.orders.push(Order { ticket, sound: sound.clone(), due }).is_ok()
    }

    pub fn reply(&mut self) -> Option<Reply> {
        self.replies.pop().ok()
    }

    /// Hands a page back to be freed.
    pub fn discard(&mut self, samples: Samples) {
        let pushed = self.spent.push(samples);
        debug_assert!(pushed.is_ok());
    }

    /// Cancels a slot's orders, and lets its decoder go.
    pub fn cancel(&self, slot: usize, new_generation: u32) {
        self.worker_shared.generations[slot].store(new_generation, Ordering::Release);
    }

    pub fn wake(&self) {
        self.workers.unpark();
    }
}

impl Drop for StreamEnd {
    fn drop(&mut self) {
        self.worker_shared.closed.store(true, Ordering::Release);
        self.wake();
    }
}
