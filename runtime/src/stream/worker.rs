use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    thread,
};

use audiograph_schema::bank::FormatError;
use rtrb::{Consumer, Producer, PushError};

use super::{Order, Reply};
use crate::media::{Body, Decoder, Samples, Setups};

const MAX_SPARE_PAGES: usize = 64;

/// What the workers share. The audio thread touches only the atomics.
pub(crate) struct WorkerShared {
    pub(super) queues: Mutex<Queues>,
    pub(super) generations: Box<[AtomicU32]>,
    pub(super) setups: Setups,
    /// The first failure that the game has not collected.
    pub(super) fault: Mutex<Option<FormatError>>,
    /// Makes every stream act as if its disk had stopped.
    pub forced_dry: AtomicBool,
    pub(super) closed: AtomicBool,
}

/// The queues, and each open stream's work. It is never locked during a read.
pub(super) struct Queues {
    orders: Consumer<Order>,
    replies: Producer<Reply>,
    spent: Consumer<Samples>,
    /// Spent pages, to be filled again. Without reuse each worker's heap grows to hold nearly every stream's pages.
    spare: Vec<Samples>,
    /// By slot and generation.
    decks: BTreeMap<(usize, u32), Deck>,
}

#[derive(Default)]
struct Deck {
    orders: Vec<Order>,
    decoder: Option<Box<Decoder>>,
    /// A worker has the decoder.
    is_busy: bool,
}

struct Job {
    order: Order,
    decoder: Option<Box<Decoder>>,
    page: Option<Samples>,
}

impl WorkerShared {
    pub(super) fn work(&self) {
        while !self.closed.load(Ordering::Acquire) {
            if !self.serve() {
                thread::park();
            }
        }
    }

    /// Answers the most urgent order. Returns false if there is nothing to do.
    pub fn serve(&self) -> bool {
        let Some(Job { order, mut decoder, page }) = self.queues().take_job(&self.generations) else { return false };
        // A game's own reader may panic, and an offline render would wait for this page for ever.
        let page = catch_unwind(AssertUnwindSafe(|| self.decode(&order, &mut decoder, page))).unwrap_or_else(|_| {
            decoder = None;
            Err(std::io::Error::other("the bank's reader panicked").into())
        });
        let samples = match page {
            Ok(samples) => Some(samples),
            Err(error) => {
                lock(&self.fault).get_or_insert(error);
                None
            }
        };
        self.queues().finish_job(Reply { ticket: order.ticket, samples }, decoder);
        true
    }

    pub(super) fn queues(&self) -> MutexGuard<'_, Queues> {
        lock(&self.queues)
    }

    pub fn take_fault(&self) -> Option<FormatError> {
        lock(&self.fault).take()
    }

    fn decode(
        &self,
        order: &Order,
        decoder: &mut Option<Box<Decoder>>,
        page: Option<Samples>,
    ) -> Result<Samples, FormatError> {
        let sound = &*order.sound;
        let Body::Stream { bytes, .. } = &sound.body else { return Ok(Samples::default()) };
        let decoder = match decoder {
            Some(decoder) => decoder,
            None => decoder.insert(Box::new(Decoder::open(sound.blob, bytes.clone(), &self.setups)?)),
        };
        let (first, frames) = order.frames();
        let mut samples = page.map_or_else(|| Samples::new(&sound.blob, frames), Ok)?;
        decoder.read(first, &mut samples)?;
        Ok(samples)
    }
}

impl Queues {
    pub fn new(orders: Consumer<Order>, replies: Producer<Reply>, spent: Consumer<Samples>) -> Self {
        Self { orders, replies, spent, spare: Vec::new(), decks: BTreeMap::new() }
    }

    fn take_job(&mut self, generations: &[AtomicU32]) -> Option<Job> {
        self.collect_spent();
        while let Ok(order) = self.orders.pop() {
            let deck = self.decks.entry((order.ticket.slot, order.ticket.generation)).or_default();
            deck.orders.retain(|earlier| earlier.ticket.place != order.ticket.place);
            deck.orders.push(order);
        }
        self.decks.retain(|&(slot, generation), _| generations[slot].load(Ordering::Acquire) == generation);
        // Every job must have room for its reply.
        if self.replies.slots() <= self.decks.values().filter(|deck| deck.is_busy).count() {
            return None;
        }
        // A stream's orders are served as they came, so that its decoder runs forwards.
        let idle = self.decks.values_mut().filter(|deck| !deck.is_busy && !deck.orders.is_empty());
        let Some(deck) = idle.min_by_key(|deck| deck.orders[0].due) else {
            self.spare.truncate(self.decks.len());
            return None;
        };
        deck.is_busy = true;
        let order = deck.orders.remove(0);
        Some(Job { decoder: deck.decoder.take(), page: self.spare_page(&order), order })
    }

    pub fn spare_page(&mut self, order: &Order) -> Option<Samples> {
        let spare = self.spare.iter().rposition(|page| page.suit(&order.sound.blob, order.frames().1));
        spare.map(|index| self.spare.remove(index))
    }

    /// For a relay, which keeps no decks: the oldest order.
    pub fn next_order(&mut self) -> Option<Order> {
        self.collect_spent();
        self.orders.pop().ok()
    }

    /// For a relay: sends a reply, or gives it back if the queue is full.
    pub fn offer(&mut self, reply: Reply) -> Result<(), Reply> {
        self.collect_spent();
        self.replies.push(reply).map_err(|PushError::Full(reply)| reply)
    }

    fn finish_job(&mut self, reply: Reply, decoder: Option<Box<Decoder>>) {
        self.collect_spent();
        if let Some(deck) = self.decks.get_mut(&(reply.ticket.slot, reply.ticket.generation)) {
            deck.decoder = decoder;
            deck.is_busy = false;
            let pushed = self.replies.push(reply);
            debug_assert!(pushed.is_ok());
        }
    }

    fn collect_spent(&mut self) {
        self.spare.extend(std::iter::from_fn(|| self.spent.pop().ok()));
        self.spare.drain(..self.spare.len().saturating_sub(MAX_SPARE_PAGES));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
