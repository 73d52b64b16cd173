//! The pages of one open stream.

use std::{mem, sync::Arc};

use audiograph_dsp::BLOCK;

use super::Timeline;
use crate::{
    media::{Body, Samples, Sound},
    stream::{PAGES, Reply, StreamEnd, Ticket},
};

/// How long a stream waits before it asks again for a page that could not be read: 85 ms at 48 kHz.
const RETRY_BLOCKS: u64 = 32;

#[derive(Default)]
pub(super) struct Slot {
    pub generation: u32,
    /// Never the last reference, since the engine keeps a sound until nothing else has it.
    pub sound: Option<Arc<Sound>>,
    /// The block in which it was last used.
    pub used: u64,
    places: [(u64, Page); PAGES],
    /// The timeline, and the frames on it, for which every page has been ordered.
    planned: Option<(Timeline, i64, i64)>,
    /// The block from which pages that failed are ordered again.
    retry: Option<u64>,
}

#[derive(Default)]
enum Page {
    #[default]
    Unused,
    Ordered,
    Failed,
    Here(Samples),
}

/// Whether some frames can be played.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Supply {
    Here,
    Coming,
    Failed,
}

/// A checkpoint's copy has no pages, and orders them again.
impl Clone for Slot {
    fn clone(&self) -> Self {
        Self { generation: self.generation, sound: self.sound.clone(), used: self.used, ..Self::default() }
    }
}

impl Slot {
    /// Gives back every page, and makes replies that are on their way stale.
    pub fn close(&mut self, index: usize, stream_end: &mut StreamEnd) {
        self.places.iter_mut().for_each(|(_, page)| page.clear(stream_end));
        self.generation = self.generation.wrapping_add(1);
        self.sound = None;
        self.planned = None;
        self.retry = None;
        stream_end.cancel(index, self.generation);
    }

    /// Orders the pages that follow `from`, in place of those that no longer do. Returns how many pages away the
    /// nearest new order is.
    pub fn plan(
        &mut self,
        index: usize,
        timeline: Timeline,
        from: i64,
        now: u64,
        stream_end: &mut StreamEnd,
    ) -> Option<usize> {
        if self.retry.take_if(|due| *due <= now).is_some() {
            let failed = self.places.iter_mut().filter(|(_, page)| matches!(page, Page::Failed));
            failed.for_each(|(_, page)| *page = Page::Unused);
        } else if self.planned.is_some_and(|(known, start, end)| known == timeline && (start..end).contains(&from)) {
            return None;
        }
        let sound = self.sound.as_ref()?;
        let (mut wanted, mut count) = ([(0, 0); PAGES], 0);
        for (page, at) in pages_between(sound, timeline, from, from.saturating_add(PAGES as i64 * page_length(sound))) {
            if count < PAGES && wanted[..count].iter().all(|(known, _)| *known != page) {
                wanted[count] = (page, at);
                count += 1;
            }
        }
        let wanted = &wanted[..count];
        for (number, page) in &mut self.places {
            if wanted.iter().all(|(wanted, _)| wanted != number) {
                page.clear(stream_end);
            }
        }
        self.planned = Some((timeline, from, from.saturating_add(page_length(sound))));
        let mut nearest = None;
        for &(page, at) in wanted {
            if find(&self.places, page).is_some() {
                continue;
            }
            let place = self.places.iter().position(|(_, page)| matches!(page, Page::Unused))?;
            let ticket = Ticket { slot: index, generation: self.generation, place, page };
            let ahead = (at - from) as u64;
            nearest.get_or_insert((ahead / sound.page_frames()) as usize);
            if !stream_end.order(ticket, sound, now + ahead / BLOCK as u64) {
                self.planned = None;
                break;
            }
            self.places[place] = (page, Page::Ordered);
        }
        nearest
    }

    /// Makes the next [`Slot::plan`] look again.
    pub fn replan(&mut self) {
        self.planned = None;
    }

    pub fn receive(&mut self, Reply { ticket, samples }: Reply, now: u64, stream_end: &mut StreamEnd) {
        let (number, page) = &mut self.places[ticket.place];
        let is_awaited =
            ticket.generation == self.generation && *number == ticket.page && matches!(page, Page::Ordered);
        match samples {
            Some(samples) if is_awaited => *page = Page::Here(samples),
            Some(samples) => stream_end.discard(samples),
            None if is_awaited => {
                *page = Page::Failed;
                self.retry.get_or_insert(now + RETRY_BLOCKS);
            }
            None => {}
        }
    }

    /// The state of the frames between `from` and `to`.
    pub fn supply(&self, timeline: Timeline, from: i64, to: i64) -> Supply {
        let Some(sound) = &self.sound else { return Supply::Failed };
        let states = pages_between(sound, timeline, from, to).map(|(page, _)| match find(&self.places, page) {
            Some(Page::Here(_)) => Supply::Here,
            Some(Page::Failed) => Supply::Failed,
            _ => Supply::Coming,
        });
        states.max().unwrap_or(Supply::Here)
    }

    /// The head or the page that holds the clip's `frame`, with its first frame.
    pub fn piece(&self, frame: u64) -> Option<(u64, &Samples)> {
        let sound = self.sound.as_deref()?;
        let page = frame / sound.page_frames();
        match (&sound.body, find(&self.places, page)) {
            (Body::Stream { head, .. }, _) if frame < head.frames() as u64 => Some((0, head)),
            (_, Some(Page::Here(samples))) => Some((page * sound.page_frames(), samples)),
            _ => None,
        }
    }
}

impl Page {
    fn clear(&mut self, stream_end: &mut StreamEnd) {
        if let Self::Here(samples) = mem::take(self) {
            stream_end.discard(samples);
        }
    }
}

fn find(places: &[(u64, Page)], wanted: u64) -> Option<&Page> {
    places.iter().find(|(number, page)| *number == wanted && !matches!(page, Page::Unused)).map(|(_, page)| page)
}

fn page_length(sound: &Sound) -> i64 {
    sound.page_frames() as i64
}

/// The pages outside the head that sound between `from` and `to`, each with the frame on which it is reached.
fn pages_between(sound: &Sound, timeline: Timeline, from: i64, to: i64) -> impl Iterator<Item = (u64, i64)> {
    let size = sound.page_frames();
    let head = if let Body::Stream { head, .. } = &sound.body { head.frames() as u64 / size } else { 0 };
    // Two runs cover a whole pass of the loop, and later ones only repeat it.
    timeline.runs(from, to, sound.frames()).take(2).flat_map(move |run| {
        let pages = (run.source / size).max(head)..(run.source + run.count).div_ceil(size);
        pages.map(move |page| (page, run.at + (page * size).saturating_sub(run.source) as i64))
    })
}
