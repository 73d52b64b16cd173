//! Runs an event's nodes. Each node that takes time has a [`Task`]; the rest act at once, when they are started.
//!
//! Times are frames from the start of the block, with their fractions. A clip says that it is over a little ahead of
//! time, so that the next can start under its last frames: the resampler's ringing from the two then sums to what one
//! unbroken clip would give, and a join needs no shared history.

mod choose;
mod clip;
mod line;
mod music;
mod run;
mod sequence;
mod start;
mod together;

use audiograph_dsp::BLOCK;
use audiograph_schema::limits::MAX_NODES;
pub(super) use music::{Pulse, Score};

use super::{
    fade::Window,
    player::Act,
    pool::{Id, linked},
};
use crate::linked::Drive;

/// How far past the block's end a clip looks for its own. A post in the next block then knows whether it has ended.
const LOOKAHEAD: f64 = BLOCK as f64;
/// How many nodes one instance can start in a block.
pub(super) const FUEL: u32 = MAX_NODES as u32;

pub(super) struct Task {
    next: Option<Id>,
    children: Option<Id>,
    node: u32,
    /// When it starts, until it has first been run.
    at: Option<f64>,
    /// Its volume and pitch, with those of the nodes above it that needed no task.
    gain: f32,
    ratio: f32,
    window: Window,
    /// Where its clips are heard, if not where its parent's are.
    part: Option<Id>,
    /// Which of its parent's children it was started as.
    branch: u32,
    /// Whether it has outlived its parent, which a release moved on.
    is_loose: bool,
    /// Whether that parent had told it to end with its current pass.
    is_releasing: bool,
    job: Job,
}
linked!(Task);

enum Job {
    /// A clip or an input that has no playhead yet.
    Cued(Cue),
    /// `skew` is how much later than its playhead it really started, since that was put on a whole frame.
    Playing {
        playhead: Id,
        skew: f64,
    },
    Silence {
        left: f64,
    },
    With(WithJob),
    Music {
        score: Id,
    },
    /// A `Sequence`, a `Loop` or a `Sustain`, and how many nodes it has started.
    InTurn {
        started: u32,
    },
    /// A `Layer` or a `Blend`, and the latest end of a child so far, on the instance's clock.
    Together {
        last_end: f64,
    },
    Follow {
        case: Option<u32>,
        pass: Pass,
    },
    Repeat {
        left: f64,
        starts_left: Option<u32>,
    },
    Line {
        ticket: u64,
    },
    Hold {
        snapshot: u32,
    },
}

/// A `With` that has a delay or curves.
#[derive(Clone, Copy, Default)]
struct WithJob {
    /// The delay that is left, and the cue for its node.
    waiting: Option<(f64, Cue)>,
    part: Option<Id>,
    /// If the gain of its curves waits for the music or fades: what that gain is, and what it is heading for.
    stem: Option<(f32, f32)>,
}

/// When and how a node starts. One that ends gives the cue for what follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cue {
    pub at: f64,
    /// How far into the node it starts.
    pub skip_s: f64,
    /// Whether it carries straight on from a clip.
    pub is_joined: bool,
    pub pass: Pass,
}

/// Which part of a clip with loop points is played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pass {
    Whole,
    /// The intro and the loop.
    First,
    /// The loop.
    Again,
    /// The intro, and then the loop for ever.
    Endless,
}

/// What a task inherits while it runs.
#[derive(Clone, Copy)]
struct Scope {
    drive: Drive,
    part: Id,
    window: Window,
    /// Whether a stop that released the instance's `Sustain`s is fading it out.
    is_fading: bool,
    /// Whether it is inside a `Sustain`, and so outlasts a stop.
    is_sustained: bool,
    /// Whether whatever repeats should end with its current pass.
    is_releasing: bool,
}

/// A node's task, or if it is over already, the cue for what follows.
type Started = Result<Id, Cue>;

impl Cue {
    pub fn at(at: f64) -> Self {
        Self { at, skip_s: 0.0, is_joined: false, pass: Pass::Whole }
    }
}

impl Act<'_> {
    /// Whether any of its tasks could last until stopped.
    pub fn is_endless(&self) -> bool {
        self.stage.tasks.list(self.me.tasks).any(|(_, task)| match task.job {
            Job::Cued(cue) if cue.pass == Pass::Endless => true,
            Job::Playing { playhead, .. } => self.stage.playheads[playhead].timeline.end == i64::MAX,
            _ => self.tree.node(task.node).endless,
        })
    }

    /// Ends all of its tasks. Their clips play on, as orphans.
    pub fn drop_tasks(&mut self) {
        let first = self.me.tasks.take();
        self.drop_list(first);
    }

    fn drop_list(&mut self, mut first: Option<Id>) {
        while let Some(id) = first {
            first = self.stage.tasks[id].next;
            self.drop_task(id);
        }
    }

    /// Frees a task that is on no list, and those under it.
    fn drop_task(&mut self, id: Id) {
        let task = &self.stage.tasks[id];
        let children = task.children;
        match task.job {
            Job::Line { ticket } => self.drop_line(ticket),
            Job::Music { score } => self.drop_score(task.node, score),
            Job::Playing { playhead, .. } => self.stage.playheads[playhead].is_orphan = true,
            Job::Hold { snapshot } => self.stage.snapshots[snapshot as usize].holders -= 1,
            _ => {}
        }
        self.drop_list(children);
        self.stage.tasks.remove(id);
    }
}
