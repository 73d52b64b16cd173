//! What has happened: recent notifications in order, and the fate of the last post in each slot.

use std::collections::VecDeque;

use audiograph_schema::{
    EventId,
    command::{Instance, Place},
    telemetry::{Happening, Notification, Silence},
};

/// How many notifications are kept for readers that are behind, beyond two for each instance.
const SPARE: usize = 1024;

/// What has become of a post.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fate {
    /// The renderer has not started it: it awaits a commit, or the frame that it was posted for.
    Pending,
    /// It is being mixed.
    Playing,
    /// It exists, but cannot be heard.
    Silent(Silence),
    /// It played to its end.
    Finished,
    /// It was stopped.
    Stopped,
    /// It was ended to make room, or because it lost its voice.
    Stolen(Silence),
    /// It never made a sound.
    Refused(Silence),
}

impl Fate {
    /// The fate that a happening leads to, if it changes it.
    pub(crate) fn after(what: &Happening) -> Option<Self> {
        match what {
            Happening::Started | Happening::Returned => Some(Self::Playing),
            Happening::Silenced(why) => Some(Self::Silent(why.clone())),
            Happening::Finished => Some(Self::Finished),
            Happening::Stopped => Some(Self::Stopped),
            Happening::Stolen(why) => Some(Self::Stolen(why.clone())),
            Happening::Refused(why) => Some(Self::Refused(why.clone())),
            _ => None,
        }
    }
}

pub(super) struct History {
    log: VecDeque<Notification>,
    capacity: usize,
    /// How many notifications there have ever been.
    total: u64,
    fates: Vec<(u32, EventId, Fate)>,
    /// By slot.
    posts: Vec<Posted>,
}

/// What the game's side keeps of the last post in a slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Posted {
    pub instance: Instance,
    pub event: EventId,
    pub place: Place,
    /// The game's own.
    pub user_data: u64,
}

impl History {
    pub fn new(slots: usize) -> Self {
        let capacity = 2 * slots + SPARE;
        Self {
            log: VecDeque::with_capacity(capacity),
            capacity,
            total: 0,
            fates: vec![(0, EventId(0), Fate::Pending); slots],
            posts: vec![Posted::default(); slots],
        }
    }

    #[inline]
    pub fn set_fate(&mut self, instance: Instance, event: EventId, fate: Fate) {
        if let Some(entry) = self.fates.get_mut(instance.slot as usize).filter(|_| instance.generation != 0) {
            *entry = (instance.generation, event, fate);
        }
    }

    #[inline]
    pub fn note_post(&mut self, posted: Posted) {
        self.posts[posted.instance.slot as usize] = posted;
        self.set_fate(posted.instance, posted.event, Fate::Pending);
    }

    #[inline]
    pub fn set_user_data(&mut self, instance: Instance, user_data: u64) {
        self.posts[instance.slot as usize].user_data = user_data;
    }

    pub fn posted(&self, instance: Instance) -> Option<&Posted> {
        self.posts.get(instance.slot as usize).filter(|posted| posted.instance == instance && instance.generation != 0)
    }

    /// The last of each slot, which may have ended.
    pub fn posts(&self) -> &[Posted] {
        &self.posts
    }

    pub fn fate(&self, instance: Instance) -> Option<(EventId, Fate)> {
        let (generation, event, fate) = self.fates.get(instance.slot as usize)?;
        (instance.generation != 0 && *generation == instance.generation).then(|| (*event, fate.clone()))
    }

    pub fn record(&mut self, notification: Notification) {
        // After a restore, a slot can be in use again before its last holder has faded out.
        let Instance { slot, generation } = notification.instance;
        let is_replaced = self.posts.get(slot as usize).is_some_and(|last| last.instance.generation > generation);
        if let Some(fate) = Fate::after(&notification.what).filter(|_| !is_replaced) {
            self.set_fate(notification.instance, notification.event, fate);
        }
        if self.log.len() == self.capacity {
            self.log.pop_front();
        }
        self.log.push_back(notification);
        self.total += 1;
    }

    /// A cursor from which only later notifications are read.
    pub fn end(&self) -> u64 {
        self.total
    }

    /// Moves a cursor past what is no longer kept, and returns how much that was.
    pub fn skip_lost(&self, cursor: &mut u64) -> u64 {
        let lost = (self.total - self.log.len() as u64).saturating_sub(*cursor);
        *cursor += lost;
        lost
    }

    pub fn read(&self, cursor: &mut u64) -> Option<Notification> {
        let index = self.log.len().checked_sub((self.total - *cursor) as usize)?;
        self.log.get(index).cloned().inspect(|_| *cursor += 1)
    }
}
