//! Passes a renderer's orders on to a decoder that shares no memory with it, as in a browser.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak, atomic::Ordering},
};

use super::{Jobs, Order, Reply, WorkerShared};
use crate::media::{Samples, Sound};

/// A page that a [`BankSource`](crate::tools::BankSource) is to decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct PageOrder {
    /// The number under which its bank was [assembled](crate::tools::BankAssembly).
    pub bank: u32,
    /// The place of its clip in that bank's table.
    pub media: u32,
    /// The stream that wants it. Each has a decoder of its own, which then runs forwards.
    pub stream: u32,
    /// Its number within the clip.
    pub page: u32,
}

/// Stands in for the workers. Orders must be answered in the order in which they were taken.
pub struct StreamRelay {
    worker_shared: Arc<WorkerShared>,
    /// Each stream's sound, with its bank and its place there.
    sounds: Vec<(Weak<Sound>, u32, u32)>,
    taken: VecDeque<Order>,
    /// Replies for which the renderer's queue has no room yet.
    answered: VecDeque<Reply>,
}

impl StreamRelay {
    /// Takes over an engine's streams.
    pub fn new(jobs: Jobs) -> Self {
        Self { worker_shared: jobs.0, sounds: Vec::new(), taken: VecDeque::new(), answered: VecDeque::new() }
    }

    pub(crate) fn add(&mut self, bank: u32, streams: impl Iterator<Item = (u32, Weak<Sound>)>) {
        self.sounds.retain(|(sound, ..)| sound.strong_count() > 0);
        self.sounds.extend(streams.map(|(media, sound)| (sound, bank, media)));
        self.sounds.sort_unstable_by_key(|(sound, ..)| sound.as_ptr());
    }

    /// Whether the engine still has a stream of this bank.
    pub fn needs(&self, bank: u32) -> bool {
        self.sounds.iter().any(|(sound, of, _)| *of == bank && sound.strong_count() > 0)
    }

    /// The next page that the renderer wants. Take them all after each block.
    pub fn take(&mut self) -> Option<PageOrder> {
        self.deliver();
        loop {
            let order = self.worker_shared.queues().next_order()?;
            let ticket = order.ticket;
            if self.worker_shared.generations[ticket.slot].load(Ordering::Acquire) != ticket.generation {
                continue;
            }
            let Ok(at) = self.sounds.binary_search_by_key(&Arc::as_ptr(&order.sound), |(sound, ..)| sound.as_ptr())
            else {
                self.answered.push_back(Reply { ticket, samples: None });
                continue;
            };
            let (_, bank, media) = self.sounds[at];
            self.taken.push_back(order);
            return Some(PageOrder { bank, media, stream: ticket.slot as u32, page: ticket.page as u32 });
        }
    }

    /// Answers the oldest order with the bytes of its page. Any others, such as none, say that it could not be read.
    pub fn answer(&mut self, bytes: &[u8]) {
        let Some(order) = self.taken.pop_front() else { return };
        let spare = self.worker_shared.queues().spare_page(&order);
        let page = spare.or_else(|| Samples::new(&order.sound.blob, order.frames().1).ok());
        let samples = page.and_then(|mut page| page.fill_from(bytes).then_some(page));
        self.answered.push_back(Reply { ticket: order.ticket, samples });
        self.deliver();
    }

    /// How many orders await their answer.
    pub fn awaited(&self) -> usize {
        self.taken.len()
    }

    fn deliver(&mut self) {
        let mut queues = self.worker_shared.queues();
        while let Some(reply) = self.answered.pop_front() {
            if let Err(reply) = queues.offer(reply) {
                return self.answered.push_front(reply);
            }
        }
    }
}
