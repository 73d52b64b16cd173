//! Plays a stretch of a tape, of any length: a thread keeps the next few pages scheduled in an engine of their own.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use audiograph_runtime::Post;
use audiograph_runtime::tools::{Media, Remote, Update};

use audiograph_schema::bank::{BlobWriter, Codec, Storage};
use audiograph_schema::{Clip, Content, Event, Layout, Name, Node, Patch, Project};

use super::Playback;
use super::tape::{PAGE_FRAMES, Page, Tape};
use crate::document::Outcome;
use crate::job::{Job, Progress, Wake, lock};

const MOST_QUEUED: usize = 64;
const PAUSE: Duration = Duration::from_millis(20);
/// How long the last samples are given to leave the device.
const DRAIN_S: f64 = 0.25;

/// What is to be played, in frames of the recording's clock.
#[derive(Clone)]
pub struct Passage {
    pub span: Range<u64>,
    pub from: u64,
    pub looped: bool,
}

#[derive(Default)]
struct Queue {
    engine: Option<Remote>,
    /// For each page: when it plays on the engine's clock, and the frame of the recording that it starts at.
    pages: VecDeque<(Range<u64>, u64)>,
    /// Whether the last page has been scheduled.
    has_all: bool,
}

/// Dropping it stops the sound.
pub struct Spool {
    passage: Passage,
    queue: Arc<Mutex<Queue>>,
    job: Option<Job<()>>,
}

impl Spool {
    pub fn start(tape: Arc<Mutex<Tape>>, passage: Passage, playback: &Playback, wake: &Wake) -> Self {
        let queue = Arc::<Mutex<Queue>>::default();
        let (own, shared, playback) = (passage.clone(), queue.clone(), playback.clone());
        let job = Job::start(wake, "", move |progress| feed(&tape, &own, &playback, &shared, progress));
        Spool { passage, queue, job: Some(job) }
    }

    /// How it ended, once it has.
    pub fn finish(&mut self) -> Option<Outcome> {
        Job::finish(&mut self.job)
    }

    /// Whether it has yet to get as far ahead of the listener as it means to.
    pub fn is_behind(&self) -> bool {
        let queue = lock(&self.queue);
        let is_full = |engine: &Remote| queue.pages.len() == MOST_QUEUED && queue.pages[0].0.end > engine.clock();
        !queue.has_all && !queue.engine.as_ref().is_some_and(is_full)
    }

    pub fn has_begun(&self) -> bool {
        lock(&self.queue).engine.is_some()
    }

    /// The frame of the recording that is being heard.
    pub fn position(&self) -> u64 {
        let (queue, Passage { span, from, looped }) = (lock(&self.queue), &self.passage);
        let clock = queue.engine.as_ref().map_or(0, Remote::clock);
        let page = queue.pages.iter().rfind(|(when, _)| when.start <= clock).or(queue.pages.front());
        let frame = page.map_or(*from, |(when, start)| start + clock.clamp(when.start, when.end) - when.start);
        if *looped { span.start + frame.saturating_sub(span.start) % (span.end - span.start).max(1) } else { frame }
    }
}

fn feed(
    tape: &Mutex<Tape>,
    passage: &Passage,
    playback: &Playback,
    queue: &Mutex<Queue>,
    progress: &Progress,
) -> Outcome {
    let sample_rate = lock(tape).recording.sample_rate();
    let mut next = passage.from;
    let mut read = || next_page(tape, passage, &mut next, sample_rate, progress);
    let first = read()?.ok_or("The recording does not reach that far.")?;
    let mut content = Content::default();
    let plain = super::deck::plain_project(&Project { sample_rate, speakers: first.speakers, ..Project::default() });
    content.assets.project = Some(Project { instances: 4 * MOST_QUEUED as u32, ..plain });
    let mut scheduled = Ok(());
    let engine = playback.engine(content, Vec::new(), |engine| {
        scheduled = schedule(&engine.remote(), &first, 0, sample_rate, 0);
    })?;
    scheduled?;
    let (remote, mut end, mut count) = (engine.remote(), first.frames() as u64, 1);
    *lock(queue) = Queue { engine: Some(remote.clone()), pages: [(0..end, first.start)].into(), has_all: false };
    let mut has_more = true;
    while !progress.is_cancelled() && (has_more || remote.clock() < end + (DRAIN_S * f64::from(sample_rate)) as u64) {
        let mut waiting = lock(queue);
        while waiting.pages.len() > 1 && waiting.pages[0].0.end <= remote.clock() {
            waiting.pages.pop_front();
        }
        let is_filled = !has_more || waiting.pages.len() == MOST_QUEUED;
        waiting.has_all = !has_more;
        drop(waiting);
        if is_filled {
            remote.pump();
            std::thread::sleep(PAUSE);
        } else if let Some(page) = read()? {
            // A recording that renders more slowly than it plays leaves gaps, and loses nothing.
            let start = end.max(remote.clock() + 1024);
            schedule(&remote, &page, count, sample_rate, start)?;
            end = start + page.frames() as u64;
            count += 1;
            lock(queue).pages.push_back((start..end, page.start));
        } else {
            has_more = false;
        }
    }
    Ok(())
}

/// The page at `next`, which moves on.
fn next_page(
    tape: &Mutex<Tape>,
    passage: &Passage,
    next: &mut u64,
    rate: u32,
    progress: &Progress,
) -> Outcome<Option<Page>> {
    let (Passage { span, from, looped }, mut joined) = (passage, None::<Page>);
    // A loop that is shorter than a page is repeated within one, so that the queue always lasts.
    while joined.as_ref().is_none_or(|page| page.frames() < PAGE_FRAMES) && !progress.is_cancelled() {
        if *next >= span.end && *looped {
            *next = span.start;
        }
        let read =
            if *next < span.end { lock(tape).read(*next..span.end, |_| !progress.is_cancelled())? } else { None };
        let Some(mut page) = read.filter(|page| joined.as_ref().is_none_or(|it| it.speakers == page.speakers)) else {
            break;
        };
        *next = page.start + page.frames() as u64;
        // The ends are cut from the middle of sounds, and would click.
        let (fade, begins) = (u64::from(rate / 200), if *looped { span.start } else { *from });
        for channel in &mut page.channels {
            for (sample, frame) in channel.iter_mut().zip(page.start..) {
                let to_edge = frame.saturating_sub(begins).min(span.end - 1 - frame);
                *sample *= to_edge.min(fade) as f32 / fade as f32;
            }
        }
        match &mut joined {
            Some(joined) => joined.channels.iter_mut().zip(page.channels).for_each(|(all, more)| all.extend(more)),
            None => joined = Some(page),
        }
    }
    Ok(joined)
}

/// Loads a page in place of one that is long over, and posts it for the frame `at`.
fn schedule(engine: &Remote, page: &Page, number: usize, sample_rate: u32, at: u64) -> Outcome {
    let (channels, frames) = (page.channels.len() as u8, page.frames() as u64);
    let mut writer = BlobWriter::new(Vec::new(), Codec::Float, channels, sample_rate);
    let written = writer.float(&page.channels).and_then(|()| writer.finish(frames, 1.0, Storage::Memory));
    let (bytes, media) = written.map_err(|error| error.to_string())?;
    let clip = Clip {
        media,
        channels,
        layout: Layout::Speakers(page.speakers.mask()),
        sample_rate,
        frames,
        looped: None,
        markers: Vec::new(),
        rms: 1.0,
        envelope: None,
        reel: None,
        resampler: Default::default(),
        bandwidth_hz: None,
    };
    let (name, mut content) = (Name::from((number % (2 * MOST_QUEUED)).to_string()), Content::default());
    content.clips.insert(name.clone(), Arc::new(clip));
    let event = Event { play: Some(Node::Clip(name.as_str().into())), ..Event::default() };
    content.assets.events.insert(name.clone(), Arc::new(event));
    let media = vec![(media, Media::from_blob(bytes).map_err(|error| error.to_string())?)];
    let update = Update { patch: Patch { content, removed: Vec::new() }, media, ..Update::default() };
    let posted = engine.apply(update).and_then(|()| engine.post(Post::new(name.as_str()).at_frame(at)));
    posted.map(drop).map_err(|error| format!("The editor cannot play: {error}"))
}
