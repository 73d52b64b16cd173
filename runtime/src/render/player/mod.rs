//! One posted event, from its start to its end.

mod cruise;
mod life;
mod part;
mod play;
mod serve;

use std::sync::Arc;

use audiograph_schema::{
    LineId,
    command::{Emitter, Instance, MusicPosition, Place},
    limits::MAX_SENDS,
};
pub(super) use part::{Part, Reaches};

use super::{
    crowds::Share,
    fade::{Fade, Window},
    logic::FUEL,
    parameters::Reader,
    pool::Id,
    random::Random,
    stage::Stage,
};
use crate::{
    boundary::{Note, Reason, Shared, What},
    linked::{Drive, Mix, Program, Tree},
};

pub(super) struct Player {
    pub program: Arc<Program>,
    /// Its program's, unless that was edited while this one-shot played.
    pub tree: Arc<Tree>,
    pub state: State,
}

pub(super) struct State {
    pub handle: Instance,
    pub event: u32,
    pub phase: Phase,
    pub cruise: Option<cruise::Cruise>,
    pub place: Place,
    pub line: Option<LineId>,
    pub input: Option<u16>,
    /// The volume and pitch that it was posted with, as factors.
    pub volume: f32,
    pub pitch: f32,
    /// Its random stream as it began, and as it is.
    pub seed: Random,
    pub random: Random,

    pub tasks: Option<Id>,
    pub playheads: Option<Id>,
    pub lanes: Option<Id>,
    pub locals: Option<Id>,
    pub root_part: Id,
    /// Its other parts.
    pub parts: Option<Id>,

    /// The frames that it has run for, at the start of the block. Negative in its first block if it starts within it.
    pub clock: i64,
    /// The same, faster or slower with its pitch, and moved by seeks.
    pub position: f64,
    /// The block that `clock` has reached, and the last in which it was served.
    pub caught_up: u64,
    pub served: u64,
    /// Frames that it slept through, which its tasks have yet to count.
    pub unrun_frames: f64,
    /// How many blocks it could sleep through with nothing to do.
    pub calm_blocks: u32,
    /// The frame on which its last task ended.
    pub last_frame: u64,

    /// Its volume, pitch, pan and filters in this block: the event's, the post's, the curves' and the bus's speed.
    pub drive: Drive,
    /// The share of `drive.gain` that comes from curves.
    pub curves_gain: f32,
    /// The gain of each send, with the buses that it takes, but without the distance.
    pub sends: [f32; MAX_SENDS],
    pub window: Window,

    pub is_paused: bool,
    /// Whether it waits for a voice, as its event's `when_virtual` says.
    pub is_held: bool,
    /// Whether it has gone back to its beginning for that, and has had no voice since.
    pub is_rewound: bool,
    /// Whether its clock moves.
    pub is_running: bool,
    pub is_voiced: bool,
    pub was_heard: bool,
    /// Whether it has played a clip or carried out an action.
    pub has_acted: bool,
    /// Whether it was stopped, and is playing its release.
    pub is_released: bool,
    /// What then fades the nodes outside its `Sustain`s.
    pub stop_fade: Fade,
    pub stopped_at: Option<i64>,
    pub restart: Option<Restart>,
    /// Where its music picks up when it starts or restarts.
    pub music_from: Option<MusicPosition>,
    pub ending: Option<Ending>,
    /// Why a node last played nothing.
    pub void: Option<Reason>,
    /// Why it cannot be heard, as last reported.
    pub silence: Option<Reason>,
    /// Why it has lost its voices in this block.
    pub outranked: Option<Reason>,
    /// The worth of its best bid that lost, while it is `outranked`.
    pub lost_with: u64,
    /// What it adds to a crowd's bed.
    pub share: Option<Share>,
    /// The crowd whose bed it is.
    pub bed_of: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Phase {
    /// Until this frame.
    Scheduled(u64),
    /// Begun, and not yet served.
    New,
    Playing,
    Over,
}

/// Why its nodes have just been started again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Restart {
    Seek,
    Edit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Stopped,
    Stolen(Reason),
    Refused(Reason),
}

/// A player at work, with all that it needs.
pub(super) struct Act<'a> {
    pub mix: &'a Mix,
    pub stage: &'a mut Stage,
    pub program: &'a Program,
    pub tree: &'a Tree,
    pub me: &'a mut State,
    /// How many more nodes it may start.
    pub fuel: u32,
    /// The frames that its tasks are run for: a block, or none while it is frozen.
    pub span: f64,
    /// How many frames after this block its tasks next have something to do.
    pub calm: f64,
}

impl Player {
    #[inline]
    pub fn act<'a>(&'a mut self, mix: &'a Mix, stage: &'a mut Stage) -> Act<'a> {
        Act {
            mix,
            stage,
            program: &self.program,
            tree: &self.tree,
            me: &mut self.state,
            fuel: FUEL,
            span: 0.0,
            calm: f64::MAX,
        }
    }
}

impl State {
    pub fn new(handle: Instance, event: u32, root_part: Id, frame: u64) -> Self {
        Self {
            handle,
            event,
            phase: Phase::Scheduled(frame),
            cruise: None,
            place: Place::Flat,
            line: None,
            input: None,
            volume: 1.0,
            pitch: 1.0,
            seed: Random::new(0),
            random: Random::new(0),
            tasks: None,
            playheads: None,
            lanes: None,
            locals: None,
            root_part,
            parts: None,
            clock: 0,
            position: 0.0,
            caught_up: 0,
            served: 0,
            unrun_frames: 0.0,
            calm_blocks: 0,
            last_frame: 0,
            drive: Drive::NEUTRAL,
            curves_gain: 1.0,
            sends: [0.0; MAX_SENDS],
            window: Window::OPEN,
            is_paused: false,
            is_held: false,
            is_rewound: false,
            is_running: false,
            is_voiced: false,
            was_heard: false,
            has_acted: false,
            is_released: false,
            stop_fade: Fade::NEVER,
            stopped_at: None,
            restart: None,
            music_from: None,
            ending: None,
            void: None,
            silence: None,
            outranked: None,
            lost_with: 0,
            share: None,
            bed_of: None,
        }
    }

    /// Moves its clock on, and tells the game where it is.
    #[inline(always)]
    fn run_on(&mut self, frames: u64, shared: &Shared) {
        let played = (self.clock + frames as i64).min(frames as i64);
        self.clock += frames as i64;
        self.position += played as f64 * f64::from(self.drive.ratio);
        // The signed conversion is one instruction.
        shared.set_position(self.handle, (self.position as i64).max(0) as u64);
    }

    #[inline]
    pub fn emitter(&self) -> Option<Emitter> {
        if let Place::On(emitter) = self.place { Some(emitter) } else { None }
    }
}

impl Act<'_> {
    /// Reads inputs as they are where `part` is.
    #[inline]
    pub fn reader(&self, part: Id) -> Reader<'_> {
        Reader { mix: self.mix, stage: self.stage, me: Some(self.me), tracker: self.stage.parts[part].tracker.as_ref() }
    }

    /// Tells the game of something that happens `at` frames into the block.
    pub fn notify(&mut self, at: f64, what: What) {
        let frame = self.stage.time.frame_at(at);
        self.stage.end.notify(Note { frame, instance: self.me.handle, event: self.program.id, what });
    }
}
