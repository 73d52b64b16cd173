//! What a node is told, what it answers, and all that it can do.
//!
//! Times are frames of the instance's clock, with their fractions.

use audiograph_dsp::BLOCK;
use audiograph_schema::{EventId, FadeShape, LabelId, LineId, Range, command::MusicPosition};
use serde::{Deserialize, Serialize};

use super::{Dialogue, Scores, dialogue::Speaker};
use crate::{
    boundary::{Reason, What},
    linked::{Action, Input, Setting},
    render::{
        fade::Fade,
        source::{Sources, Tape, Timeline},
        time::{Cursor, Time, nearest},
        voices::{Material, Playhead},
    },
};

/// A place among a node's children.
pub(in crate::render) type Slot = u32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Signal {
    Start(Cue),
    /// Its timer has run out, at this time.
    Timer(f64),
    /// Its clip is about to end.
    Played(Cue),
    ChildDone(Slot, Cue),
    /// The parameter that it watches may have changed.
    Input,
    /// It is to end by itself, and begin nothing new.
    Release,
    /// It is being faded out. What makes sound goes on, but what only holds or waits lets go.
    Fade,
    /// It is about to be made a remnant, so it must do now what it would have done to its children later.
    Retire,
    /// For a track: from its timeline.
    Order(Order),
    /// For `Music`: it is to go on from here.
    Restore(MusicPosition),
    /// An edit has changed its numbers.
    Edited,
    /// An edit has given it this child, which would have started this many seconds ago.
    Added(Slot, f64),
}

/// What a timeline tells its tracks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Order {
    /// A region is to start at this time.
    Enter(Slot, f64),
    /// The cursor may land here soon, so the regions that stream are to start.
    Prepare(Landing),
    /// The prepared jump will not be taken, so the regions with this tag are to go.
    Cancel(u32),
    /// It lands here, and what was playing fades out.
    Land(Landing),
    /// Whether any region is still to come.
    Expect(bool),
}

/// The cursor comes to `seconds` at the time `at`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Landing {
    pub at: f64,
    pub seconds: f64,
    pub fade: Fade,
    /// The tag of the regions that have been prepared for this landing, if any have.
    pub tag: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Next {
    /// It is over, and gives the cue for what follows. Its children and its clip play on.
    Done(Cue),
    Wait {
        until: Option<Timer>,
        watch: Option<u32>,
    },
    /// It waits as it did.
    Same,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Timer {
    pub at: f64,
    /// The speed that the timer follows. If that speed changes before the timer runs out, `at` moves.
    pub pace: Pace,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::render) enum Pace {
    Fixed,
    /// The bus's speed.
    Bus,
    /// The bus's speed, times the curves that drive `Rate`.
    Rate,
    /// The speed of its clips.
    Pitch,
}

/// When and how a node starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::render) struct Cue {
    pub at: f64,
    /// Whether it carries straight on from other sound, and the strand of the voice that it follows.
    pub is_joined: bool,
    pub strand: Option<u32>,
    pub pass: Pass,
}

/// Which part of a clip with loop points is played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::render) enum Pass {
    Whole,
    /// The intro and the loop.
    First,
    /// The intro, and then round the loop as often as the offset takes it.
    Offset,
    /// The loop.
    Again,
    /// The intro, and then the loop for ever.
    Endless,
}

/// How a child starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Launch {
    pub cue: Cue,
    /// How far into it, at its own pitch.
    pub skip_s: f64,
    /// Whether that is a time for which it has been due instead, at the pitch of all that is around it.
    pub is_late: bool,
    pub fade_in: Option<Fade>,
    /// Metres from its parent's place.
    pub offset: Option<[f32; 3]>,
    /// What its parent knows it by.
    pub tag: u32,
}

/// Which of its running children a node means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Children {
    All,
    Newest,
    /// Those that would otherwise last until stopped.
    Endless,
    /// The layers of a `Blend` that have slowed to a halt.
    Stalled,
    Tagged(u32),
    AllBut(Option<u32>),
}

/// What a leaf plays.
pub(in crate::render) struct Playback {
    pub material: Material,
    pub timeline: Timeline,
    pub rms: f32,
    /// The frames of its timeline that it leaves out. It then fades in.
    pub skipped: i64,
    pub cue: Cue,
    /// A stream that has been opened for it.
    pub tape: Tape,
}

/// The stretch of time that nodes are being run through: a block, or part of a silent run-up.
#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct Span {
    pub from: f64,
    pub until: f64,
    /// Where the innermost run-up ends, and the outermost; minus infinity outside any.
    pub lands_at: f64,
    pub heard_from: f64,
    /// Whether a seek or an edit is starting again what had been playing.
    pub is_replay: bool,
    pub is_edit: bool,
}

/// All that a node can do.
pub(in crate::render) trait Context {
    fn span(&self) -> Span;
    fn time(&self) -> &Time;
    /// The frame of the audio clock at a time.
    fn frame_of(&self, at: f64) -> i64;
    fn speed(&self, pace: Pace) -> f64;
    /// Whether a run-up may now take the last `passes` of something that repeats for all the rest.
    fn may_leap(&self, passes: u32) -> bool;

    /// Counts a step that starts no node against the bound on a block's work. False once that has been reached.
    fn spend(&mut self) -> bool;

    /// Starts a child. If that is over at once, the error is the cue for what follows.
    fn start(&mut self, slot: Slot, launch: Launch) -> Result<(), Cue>;
    fn children(&self) -> u32;
    /// How many of its children have been started, and are not done.
    fn running(&self) -> u32;
    fn release(&mut self, which: Children);
    /// Lets children play to their ends, but with one pass of each loop.
    fn play_out(&mut self, which: Children);
    fn is_running(&self, slot: Slot) -> bool;
    fn is_tagged_running(&self, tag: u32) -> bool;
    /// Steps the running child in a slot at once. If that ends it, returns the cue for what follows.
    fn order(&mut self, slot: Slot, order: Order) -> Option<Cue>;
    /// When its running children will all be done: infinity if never, and `None` if that cannot be known yet.
    fn forecast(&self) -> Option<f64>;
    /// The longest that a child can last at the pitch that it would have, in seconds of the bus's time.
    fn longest_s(&self, slot: Slot) -> f64;
    /// Fades all that is inside it to silence, and ends nothing.
    fn fade_down(&mut self, fade: Fade);
    /// Fades children out, with all that still rings of those that are done.
    fn fade(&mut self, which: Children, fade: Fade);
    /// Releases any `Sustain` that plays among its children, as a stop would.
    fn release_sustains(&mut self);
    /// Whether it, or anything above it, is fading out.
    fn is_leaving(&self) -> bool;
    /// Whether its instance has been stopped. It is for what the game is told, and changes no sound.
    fn is_stopping(&self) -> bool;
    /// Sets its own volume and pitch, and takes up its curves.
    fn shape(&mut self, gain: f32, ratio: f32) -> Result<(), Reason>;

    fn play(&mut self, playback: Playback) -> Result<(), Reason>;
    fn playhead(&mut self) -> Option<&mut Playhead>;
    /// Fades its own clip or input out.
    fn cut(&mut self);
    /// The instance's input, if it has one that still exists.
    fn input(&mut self) -> Option<Material>;

    /// The next number of the instance's random stream, from 0 up to 1.
    fn draw(&mut self) -> f64;
    /// The child that a `Random`, `Shuffle` or `Step` plays next.
    fn choose(&mut self) -> Option<Slot>;
    fn read(&mut self, input: Input) -> f32;
    /// The cursor of the nearest timeline, which may be this node.
    fn cursor(&self) -> Cursor;
    /// Puts its own cursor on `seconds` at the time `at`. From there it moves with the bus's speed.
    fn move_cursor(&mut self, at: f64, seconds: f64) -> Result<(), Reason>;
    fn label(&self, parameter: u32) -> Option<LabelId>;
    /// Its cells of what the event remembers across posts. None, if the event has been edited since it began.
    fn memory(&mut self) -> &mut [u32];

    /// `act` and `notify` do nothing in a run-up.
    fn act(&mut self, action: Action, at: f64);
    fn notify(&mut self, at: f64, what: What);
    fn set(&mut self, setting: &Setting, at: f64);
    /// Holds a snapshot until it is done.
    fn hold(&mut self, snapshot: u32) -> Result<(), Reason>;
    /// Says why it plays nothing, or with `None` that it has done something.
    fn set_silent_reason(&mut self, why: Option<Reason>);

    /// What `Music` and `Line` share among instances.
    fn scores(&mut self) -> &mut Scores;
    fn restored_position(&mut self) -> Option<MusicPosition>;
    fn event(&self) -> EventId;
    fn speaker(&self) -> Speaker;
    fn dialogue(&mut self) -> (&mut Dialogue, &mut Sources);
    fn posted_line(&self) -> Option<LineId>;

    /// Draws even from a fixed range, so that widening one changes no other choice.
    fn draw_from(&mut self, range: Range) -> f64 {
        range.at(self.draw())
    }

    /// A fade of `ms` from the time `at`, at a pace.
    fn fade_from(&self, at: f64, ms: f32, shape: FadeShape, pace: Pace) -> Fade {
        let frames = self.time().frames(ms) / self.speed(pace);
        Fade { start: nearest(at), frames: (frames + 0.5).min(1e9) as u32, shape }
    }

    /// When to look again, after `at`, for something that a change of pitch could move from the time `due`. `None` if
    /// that is so near that it must be settled now.
    fn approach(&self, at: f64, due: f64) -> Option<f64> {
        let block = BLOCK as f64;
        (due >= at + 2.0 * block).then_some(if due > at + 8.0 * block { 0.5 * (at + due) } else { due - block })
    }

    /// A timer for `ms` after `from`.
    fn after(&self, from: f64, ms: f64, pace: Pace) -> Next {
        Next::until(Timer { at: from + self.time().frames(ms) / self.speed(pace), pace })
    }
}

impl Span {
    pub fn is_run_up(&self) -> bool {
        self.lands_at > f64::NEG_INFINITY
    }

    /// The first whole frame on which anything can still start or fade.
    pub fn now(&self) -> i64 {
        self.from as i64
    }
}

impl Cue {
    pub fn at(at: f64) -> Self {
        Self { at, is_joined: false, strand: None, pass: Pass::Whole }
    }

    pub fn in_pass(self, pass: Pass) -> Self {
        Self { pass, ..self }
    }
}

impl From<Cue> for Launch {
    fn from(cue: Cue) -> Self {
        Self { cue, skip_s: 0.0, is_late: false, fade_in: None, offset: None, tag: 0 }
    }
}

impl Next {
    /// For a child or its clip.
    pub const WAIT: Self = Self::Wait { until: None, watch: None };

    pub fn until(timer: Timer) -> Self {
        Self::Wait { until: Some(timer), watch: None }
    }

    pub fn at(at: f64) -> Self {
        Self::until(Timer { at, pace: Pace::Fixed })
    }

    /// Waits for what was started, unless that is over already.
    pub fn awaiting(started: Result<(), Cue>) -> Self {
        started.map_or_else(Self::Done, |()| Self::WAIT)
    }
}
