//! A [`Context`] that only writes down what a node asks of it.

use audiograph_schema::{EventId, LabelId, LineId, command::MusicPosition};

use crate::{
    boundary::{Reason, What},
    linked::{Action, Input, Setting},
    render::{
        fade::Fade,
        nodes::{Children, Context, Cue, Dialogue, Launch, Order, Pace, Playback, Scores, Slot, Span, Speaker},
        source::Sources,
        time::{Cursor, Time},
        voices::{Material, Playhead},
    },
};

#[derive(Debug, PartialEq)]
pub enum Asked {
    Start(Slot, Launch),
    Release(Children),
    Fade(Children, Fade),
    PlayOut,
    Order(Slot, Order),
    FadeDown(Fade),
    Shape(f32, f32),
    Hold(u32),
    Excuse(Option<Reason>),
}

/// At 48 kHz, in the block from frame 1,280 on.
pub struct Mock {
    pub span: Span,
    time: Time,
    children: u32,
    /// The children that are over as soon as they start.
    pub instant: Vec<Slot>,
    pub running: u32,
    pub speed: f64,
    pub draw: f64,
    pub label: Option<LabelId>,
    pub is_leaving: bool,
    pub forecast: Option<f64>,
    /// That of every input.
    pub value: f32,
    cursor: Cursor,
    asked: Vec<Asked>,
}

impl Mock {
    pub fn with_children(children: u32) -> Self {
        let never = f64::NEG_INFINITY;
        Self {
            span: Span {
                from: 1280.0,
                until: 1408.0,
                lands_at: never,
                heard_from: never,
                is_replay: false,
                is_edit: false,
            },
            time: Time::new(48_000, 0),
            children,
            instant: Vec::new(),
            running: 0,
            speed: 1.0,
            draw: 0.5,
            label: None,
            is_leaving: false,
            forecast: None,
            value: 0.0,
            cursor: Cursor { at: 0.0, at_s: 0.0, frame_s: 1.0 / 48_000.0 },
            asked: Vec::new(),
        }
    }

    pub fn has_been_left_alone(&self) -> bool {
        self.asked.is_empty()
    }

    /// What it has been asked since the last call.
    pub fn asked(&mut self) -> Vec<Asked> {
        std::mem::take(&mut self.asked)
    }
}

impl Context for Mock {
    fn span(&self) -> Span {
        self.span
    }

    fn time(&self) -> &Time {
        &self.time
    }

    fn frame_of(&self, at: f64) -> i64 {
        at as i64
    }

    fn speed(&self, _: Pace) -> f64 {
        self.speed
    }

    fn may_leap(&self, _: u32) -> bool {
        true
    }

    fn spend(&mut self) -> bool {
        true
    }

    fn start(&mut self, slot: Slot, launch: Launch) -> Result<(), Cue> {
        self.asked.push(Asked::Start(slot, launch));
        if self.instant.contains(&slot) {
            return Err(launch.cue);
        }
        self.running += 1;
        Ok(())
    }

    fn children(&self) -> u32 {
        self.children
    }

    fn running(&self) -> u32 {
        self.running
    }

    fn release(&mut self, which: Children) {
        self.asked.push(Asked::Release(which));
    }

    fn play_out(&mut self, _: Children) {
        self.asked.push(Asked::PlayOut);
    }

    fn is_running(&self, slot: Slot) -> bool {
        slot < self.running
    }

    fn is_tagged_running(&self, _: u32) -> bool {
        self.running > 0
    }

    fn order(&mut self, slot: Slot, order: Order) -> Option<Cue> {
        self.asked.push(Asked::Order(slot, order));
        None
    }

    fn forecast(&self) -> Option<f64> {
        self.forecast
    }

    fn longest_s(&self, _: Slot) -> f64 {
        1.0
    }

    fn fade_down(&mut self, fade: Fade) {
        self.asked.push(Asked::FadeDown(fade));
    }

    fn read(&mut self, _: Input) -> f32 {
        self.value
    }

    fn cursor(&self) -> Cursor {
        self.cursor
    }

    fn move_cursor(&mut self, at: f64, seconds: f64) -> Result<(), Reason> {
        self.cursor = Cursor { at, at_s: seconds, ..self.cursor };
        Ok(())
    }

    fn fade(&mut self, which: Children, fade: Fade) {
        self.asked.push(Asked::Fade(which, fade));
    }

    fn release_sustains(&mut self) {}

    fn is_leaving(&self) -> bool {
        self.is_leaving
    }

    fn is_stopping(&self) -> bool {
        self.is_leaving
    }

    fn shape(&mut self, gain: f32, ratio: f32) -> Result<(), Reason> {
        self.asked.push(Asked::Shape(gain, ratio));
        Ok(())
    }

    fn play(&mut self, _: Playback) -> Result<(), Reason> {
        Err(Reason::PoolFull)
    }

    fn playhead(&mut self) -> Option<&mut Playhead> {
        None
    }

    fn cut(&mut self) {}

    fn input(&mut self) -> Option<Material> {
        None
    }

    fn draw(&mut self) -> f64 {
        self.draw
    }

    fn choose(&mut self) -> Option<Slot> {
        Some((self.draw * f64::from(self.children)) as Slot)
    }

    fn label(&self, _: u32) -> Option<LabelId> {
        self.label
    }

    fn memory(&mut self) -> &mut [u32] {
        &mut []
    }

    fn act(&mut self, _: Action, _: f64) {}

    fn notify(&mut self, _: f64, _: What) {}

    fn set(&mut self, _: &Setting, _: f64) {}

    fn hold(&mut self, snapshot: u32) -> Result<(), Reason> {
        self.asked.push(Asked::Hold(snapshot));
        Ok(())
    }

    fn set_silent_reason(&mut self, why: Option<Reason>) {
        self.asked.push(Asked::Excuse(why));
    }

    fn scores(&mut self) -> &mut Scores {
        unreachable!("music is tested by rendering it")
    }

    fn restored_position(&mut self) -> Option<MusicPosition> {
        None
    }

    fn event(&self) -> EventId {
        EventId::new("event")
    }

    fn speaker(&self) -> Speaker {
        unreachable!("lines are tested by rendering them")
    }

    fn dialogue(&mut self) -> (&mut Dialogue, &mut Sources) {
        unreachable!("lines are tested by rendering them")
    }

    fn posted_line(&self) -> Option<LineId> {
        None
    }
}
