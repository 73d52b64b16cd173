//! A `Switch` that follows its parameter.

use audiograph_schema::LabelId;
use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pass, Signal, Slot, done_now};
use crate::{
    boundary::Reason,
    linked::Switch,
    render::{fade::Fade, time::RAMP_MS},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct Follow {
    /// The label whose case it last started.
    label: Option<LabelId>,
    pass: Pass,
    is_released: bool,
}

impl Default for Follow {
    fn default() -> Self {
        Self { label: None, pass: Pass::Whole, is_released: false }
    }
}

impl Follow {
    pub fn step(&mut self, switch: &Switch, signal: Signal, cx: &mut impl Context) -> Next {
        let case = |label, children| switch.case(label, children);
        let (label, children) = (cx.label(switch.parameter), cx.children());
        match signal {
            Signal::Start(cue) => {
                self.label = label;
                self.pass = cue.pass;
                start(switch, case(label, children), cue.into(), cx);
            }
            Signal::Input if case(label, children) != case(self.label, children) => {
                self.label = label;
                self.cross(switch, case(label, children), cx);
            }
            Signal::Added(slot, _) if case(self.label, children) == Some(slot) => self.cross(switch, Some(slot), cx),
            Signal::Release => {
                self.is_released = true;
                cx.release(Children::All);
                return if cx.running() == 0 { done_now(cx) } else { Next::WAIT };
            }
            Signal::ChildDone(_, cue) if self.is_released && cx.running() == 0 => return Next::Done(cue),
            _ => return Next::Same,
        }
        Next::Wait { until: None, watch: Some(switch.parameter) }
    }

    fn cross(&self, switch: &Switch, case: Option<Slot>, cx: &mut impl Context) {
        let (ms, now) = (switch.fade_ms.unwrap_or(0.0), cx.span().now().max(0));
        let fade = |ms: f32| Fade::curved(now, cx.time().whole_frames(ms));
        let (fade_in, fade_out) = (Some(fade(ms)).filter(|_| ms > 0.0), fade(ms.max(RAMP_MS)));
        cx.fade(Children::All, fade_out);
        start(switch, case, Launch { fade_in, ..Cue::at(now as f64).in_pass(self.pass).into() }, cx);
    }
}

fn start(switch: &Switch, case: Option<Slot>, launch: Launch, cx: &mut impl Context) {
    match case {
        Some(slot) => _ = cx.start(slot, launch),
        None => cx.set_silent_reason(Some(Reason::NoSwitchCase(switch.parameter))),
    }
}
