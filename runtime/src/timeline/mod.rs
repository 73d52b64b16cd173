//! What happened over a stretch of time: each post and what became of it.
//!
//! `audiograph explain`, `test` and the editor's profiler read a [`Timeline`]. A game's own tests get one from an [`Ear`].

mod ear;
mod post;

use std::{collections::HashMap, ops::Range};

use audiograph_schema::{
    EventId, Name,
    command::Instance,
    limits::AUDIBLE_DB,
    telemetry::{Frame, Happening, Notification},
};
pub use ear::Ear;
pub use post::PostRecord;

/// How many frames are kept for each second.
const FRAMES_PER_S: u64 = 20;

/// What happened, post by post.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// The mixer every 50 ms, without its instances and notifications. Peaks, ducks and voices are the extremes of
    /// that time.
    #[doc(hidden)]
    pub frames: Vec<Frame>,
    /// Every post, in order.
    pub posts: Vec<PostRecord>,
    /// Where each instance that still exists is in `posts`.
    open: HashMap<Instance, usize>,
    /// How many frames have gone into the last one.
    merged: u32,
    since: u64,
    period: Option<u64>,
}

impl Timeline {
    /// One that judges how loud a post was only from the frame `since` on, and keeps the mixer's state once in each
    /// `period` frames.
    #[doc(hidden)]
    pub fn focused(since: u64, period: u64) -> Self {
        Self { since, period: Some(period), ..Self::default() }
    }

    /// Adds the next frame.
    #[doc(hidden)]
    pub fn push(&mut self, mut frame: Frame) {
        let names: HashMap<_, _> =
            std::mem::take(&mut frame.event_names).into_iter().map(|name| (EventId::new(&name), name)).collect();
        let (notifications, instances) =
            (std::mem::take(&mut frame.notifications), std::mem::take(&mut frame.instances));
        let mut ended = Vec::new();
        for Notification { frame, instance, event, what, .. } in notifications {
            let name = || names.get(&event).cloned().unwrap_or_else(|| format!("{:#018x}", event.0).into());
            let post = self.post(instance, frame, name);
            post.note(frame, what);
            if post.end.is_some() {
                ended.push(instance);
            }
            // Posts that were refused at once all have the default handle.
            self.open.remove(&Instance::default());
        }
        let is_new = self.frames.last().is_none_or(|last| last.clock != frame.clock);
        for report in instances.into_iter().filter(|_| is_new) {
            // Only the first frame has instances whose start was missed. Later, an unknown one has just ended.
            if self.frames.is_empty() && !self.open.contains_key(&report.instance) && report.age_s > 0.0 {
                let began = frame.clock.saturating_sub((report.age_s * frame.sample_rate as f32) as u64);
                self.post(report.instance, began, || report.event.clone()).note(began, Happening::Started);
            }
            if let Some(&index) = self.open.get(&report.instance) {
                self.posts[index].observe(frame.clock, report);
            }
        }
        for instance in ended {
            self.open.remove(&instance);
        }
        if is_new {
            self.keep(frame);
        }
    }

    /// The posts of one event.
    pub fn posts_of<'a>(&'a self, event: &'a str) -> impl Iterator<Item = &'a PostRecord> + Clone {
        self.posts.iter().filter(move |post| *post.event == *event)
    }

    /// The highest level at which `event` reached the output within a span of the audio clock, if it did at all.
    pub fn level_db(&self, event: &str, span: &Range<u64>) -> Option<f32> {
        self.posts_of(event).filter_map(|post| post.level_db(span)).reduce(f32::max)
    }

    /// Whether `event` reached the output above -60 dB.
    pub fn was_heard(&self, event: &str) -> bool {
        self.posts_of(event).any(PostRecord::was_heard)
    }

    /// Panics, with the reason, unless `event` [was heard](Self::was_heard).
    #[track_caller]
    pub fn assert_heard(&self, event: &str) {
        assert!(self.was_heard(event), "{event:?} was not heard above {AUDIBLE_DB} dB:\n{}", self.account(event));
    }

    /// Panics, with its gains, if `event` [was heard](Self::was_heard).
    #[track_caller]
    pub fn assert_silent(&self, event: &str) {
        assert!(!self.was_heard(event), "{event:?} was heard:\n{}", self.account(event));
    }

    fn account(&self, event: &str) -> String {
        let posts: Vec<_> = self.posts_of(event).take(8).map(|post| format!("{post:#}")).collect();
        if posts.is_empty() { "it was never posted, or the post was never committed".into() } else { posts.join("\n") }
    }

    fn post(&mut self, instance: Instance, frame: u64, name: impl FnOnce() -> Name) -> &mut PostRecord {
        let index = *self.open.entry(instance).or_insert_with(|| {
            self.posts.push(PostRecord::new(name(), instance, frame, self.since));
            self.posts.len() - 1
        });
        &mut self.posts[index]
    }

    fn keep(&mut self, mut frame: Frame) {
        let period = self.period.unwrap_or(u64::from(frame.sample_rate) / FRAMES_PER_S).max(1);
        let Some(last) = self.frames.pop_if(|last| last.clock.div_ceil(period) == frame.clock.div_ceil(period)) else {
            self.merged = 1;
            return self.frames.push(frame);
        };
        let share = 1.0 / (self.merged + 1) as f32;
        for (bus, before) in frame.buses.iter_mut().zip(&last.buses).filter(|(bus, before)| bus.name == before.name) {
            bus.peak.iter_mut().zip(&before.peak).for_each(|(peak, before)| *peak = peak.max(*before));
            for (rms, before) in bus.rms.iter_mut().zip(&before.rms) {
                *rms = (*rms * *rms * share + before * before * (1.0 - share)).sqrt();
            }
            bus.duck_db = bus.duck_db.min(before.duck_db);
        }
        for (duck, before) in frame.ducks.iter_mut().zip(&last.ducks).filter(|(duck, before)| duck.name == before.name)
        {
            duck.triggered |= before.triggered;
            duck.gain_db = duck.gain_db.min(before.gain_db);
        }
        frame.counters.voices = frame.counters.voices.max(last.counters.voices);
        self.merged += 1;
        self.frames.push(frame);
    }
}
