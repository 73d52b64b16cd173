//! Each node alone: the signals that it is sent, and what it asks for and answers.

mod mock;
mod shaping;

use audiograph_schema::{LabelId, Range};
use mock::{Asked, Mock};

use super::{
    Children, Cue, Launch, Next, Pace, Pass, Signal, Slot, follow::Follow, layer::Layer, looping::Loop,
    protocol::Timer, repeat::Repeat, sequence::Sequence, step_plain, sustain::Sustain, with::With,
};
use crate::{
    boundary::Reason,
    linked::{self, Op},
    render::fade::Fade,
};

fn start(at: f64) -> Signal {
    Signal::Start(Cue::at(at))
}

fn done(at: f64) -> Next {
    Next::Done(Cue::at(at))
}

fn started(slot: Slot, at: f64) -> Asked {
    Asked::Start(slot, Cue::at(at).into())
}

/// Tells the mock that a child is over, and gives the signal for that.
fn end_child(cx: &mut Mock, slot: Slot, at: f64) -> Signal {
    cx.running -= 1;
    Signal::ChildDone(slot, Cue::at(at))
}

fn timer(at: f64, pace: Pace) -> Next {
    Next::until(Timer { at, pace })
}

fn fixed(value: f64) -> Range {
    Range { min: value, max: value }
}

#[test]
fn a_sequence_passes_over_what_takes_no_time_and_begins_nothing_after_a_release() {
    let (mut node, cx) = (Sequence::default(), &mut Mock::with_children(4));
    cx.instant = vec![1];
    assert_eq!(node.step(start(1300.0), cx), Next::WAIT);
    assert_eq!(node.step(end_child(cx, 0, 1350.5), cx), Next::WAIT);
    assert_eq!(cx.asked(), [started(0, 1300.0), started(1, 1350.5), started(2, 1350.5)]);
    node.step(Signal::Release, cx);
    assert_eq!(node.step(end_child(cx, 2, 1400.0), cx), done(1400.0));
    assert_eq!(cx.asked(), [Asked::Release(Children::All)]);
}

#[test]
fn a_layer_ends_with_the_latest_of_its_children_in_whatever_order_they_say_so() {
    let (mut node, cx) = (Layer::default(), &mut Mock::with_children(2));
    assert_eq!(node.step(start(1300.0), cx), Next::WAIT);
    assert_eq!(cx.asked(), [started(0, 1300.0), started(1, 1300.0)]);
    assert_eq!(node.step(end_child(cx, 1, 1400.0), cx), Next::WAIT);
    assert_eq!(node.step(end_child(cx, 0, 1390.0), cx), done(1400.0));
    assert_eq!(Layer::default().step(start(1300.0), &mut Mock::with_children(0)), done(1300.0));
}

#[test]
fn a_loop_goes_round_on_the_fraction_of_a_frame_and_finishes_its_pass_when_released() {
    let (mut node, cx) = (Loop::default(), &mut Mock::with_children(1));
    let pass = |at, pass| Asked::Start(0, Cue::at(at).in_pass(pass).into());
    node.step(start(1300.0), cx);
    node.step(end_child(cx, 0, 1333.25), cx);
    assert_eq!(node.step(Signal::Release, cx), Next::Same);
    assert_eq!(node.step(end_child(cx, 0, 1366.5), cx), done(1366.5));
    assert_eq!(cx.asked(), [pass(1300.0, Pass::First), pass(1333.25, Pass::Again), Asked::Release(Children::Endless)]);
}

#[test]
fn a_loop_of_nothing_tries_again_once_a_block() {
    let (mut node, cx) = (Loop::default(), &mut Mock::with_children(1));
    cx.instant = vec![0];
    assert_eq!(node.step(start(1300.0), cx), Next::at(1300.0));
    assert_eq!(node.step(Signal::Timer(1300.0), cx), Next::at(1408.0));
    assert_eq!(node.step(Signal::Release, cx), done(1280.0));
}

#[test]
fn a_loop_in_a_run_up_leaps_by_whole_passes() {
    let (mut node, cx) = (Loop::default(), &mut Mock::with_children(1));
    cx.span.lands_at = 1_000_050.0;
    node.step(start(0.0), cx);
    node.step(end_child(cx, 0, 100.0), cx);
    node.step(end_child(cx, 0, 200.0), cx);
    assert_eq!(cx.asked().pop(), Some(Asked::Start(0, Cue::at(1_000_000.0).in_pass(Pass::Again).into())));
}

#[test]
fn a_with_shapes_its_group_then_waits_at_its_buses_pace_then_starts_its_child_at_its_offset() {
    let with = linked::With {
        volume_db: Range { min: -120.0, max: 120.0 },
        pitch_st: Range { min: 0.0, max: 24.0 },
        delay_ms: fixed(10.0),
        offset_ms: fixed(250.0),
        curves: Box::default(),
        colours: false,
        quantise: None,
        fade_ms: 0.0,
        trim: None,
        routing: None,
    };
    let (mut node, cx) = (With::default(), &mut Mock::with_children(1));
    cx.speed = 0.5;
    assert_eq!(node.step(&with, || false, start(1300.0), cx), timer(1300.0 + 960.0, Pace::Bus));
    assert_eq!({ node }.step(&with, || false, Signal::Release, cx), done(1280.0));
    assert_eq!(node.step(&with, || false, Signal::Timer(2260.0), cx), Next::WAIT);
    assert_eq!(
        cx.asked(),
        [Asked::Shape(1.0, 2.0), Asked::Start(0, Launch { skip_s: 0.25, ..Cue::at(2260.0).into() })]
    );
}

#[test]
fn a_repeat_counts_its_starts_and_ends_with_the_last_sound() {
    let repeat = linked::Repeat { every_ms: fixed(1.0), times: Some(2), longest_s: 1.0, scatter_m: None };
    let (mut node, cx) = (Repeat::default(), &mut Mock::with_children(1));
    assert_eq!(node.step(&repeat, start(1300.0), cx), timer(1348.0, Pace::Rate));
    assert_eq!(node.step(&repeat, Signal::Timer(1348.0), cx), Next::WAIT);
    assert_eq!(node.step(&repeat, end_child(cx, 0, 1400.0), cx), Next::WAIT);
    assert_eq!(node.step(&repeat, end_child(cx, 0, 1360.0), cx), done(1400.0));
    assert_eq!(cx.asked(), [started(0, 1300.0), started(0, 1348.0)]);
}

#[test]
fn a_released_repeat_ends_where_it_would_have_started_again() {
    let repeat = linked::Repeat { every_ms: fixed(1.0), times: None, longest_s: 1.0, scatter_m: None };
    let (mut node, cx) = (Repeat::default(), &mut Mock::with_children(1));
    node.step(&repeat, start(1300.0), cx);
    assert_eq!(node.step(&repeat, Signal::Release, cx), Next::Same);
    assert_eq!(node.step(&repeat, Signal::Timer(1348.0), cx), done(1348.0));
    assert_eq!(cx.asked(), [started(0, 1300.0), Asked::Release(Children::Endless)]);
}

#[test]
fn a_sustain_that_is_released_in_its_start_leaves_out_its_hold() {
    let sustain = linked::Sustain { slots: [Some(0), Some(1), Some(2)], fade_ms: None };
    let (mut node, cx) = (Sustain::default(), &mut Mock::with_children(3));
    node.step(&sustain, start(1300.0), cx);
    node.step(&sustain, Signal::Release, cx);
    node.step(&sustain, end_child(cx, 0, 1350.0), cx);
    assert_eq!(cx.asked(), [started(0, 1300.0), Asked::Release(Children::Endless), started(2, 1350.0), Asked::PlayOut]);
    assert_eq!(node.step(&sustain, end_child(cx, 2, 1400.0), cx), done(1400.0));
}

#[test]
fn a_sustain_with_a_fade_crosses_at_once_and_does_not_wait_for_its_hold() {
    let sustain = linked::Sustain { slots: [None, Some(0), Some(1)], fade_ms: Some(10.0) };
    let (mut node, cx) = (Sustain::default(), &mut Mock::with_children(2));
    node.step(&sustain, start(0.0), cx);
    node.step(&sustain, Signal::Release, cx);
    let fade = Fade::curved(1280, 480);
    let release = Asked::Start(1, Launch { fade_in: Some(fade), ..Cue::at(1280.0).into() });
    assert_eq!(cx.asked(), [started(0, 0.0), Asked::Fade(Children::All, fade), release, Asked::PlayOut]);
    assert_eq!(node.step(&sustain, end_child(cx, 0, 1300.0), cx), Next::Same);
    assert_eq!(node.step(&sustain, end_child(cx, 1, 1400.0), cx), done(1400.0));
}

#[test]
fn a_following_switch_crosses_only_when_its_case_changes() {
    let switch = linked::Switch { parameter: 7, labels: [LabelId::new("a")].into(), fade_ms: Some(10.0) };
    let (mut node, cx) = (Follow::default(), &mut Mock::with_children(2));
    cx.label = Some(LabelId::new("b"));
    assert_eq!(node.step(&switch, start(0.0), cx), Next::Wait { until: None, watch: Some(7) });
    cx.label = Some(LabelId::new("c"));
    node.step(&switch, Signal::Input, cx);
    assert_eq!(cx.asked(), [started(1, 0.0)]);
    cx.label = Some(LabelId::new("a"));
    node.step(&switch, Signal::Input, cx);
    let fade = Fade::curved(1280, 480);
    let next = Asked::Start(0, Launch { fade_in: Some(fade), ..Cue::at(1280.0).into() });
    assert_eq!(cx.asked(), [Asked::Fade(Children::All, fade), next]);
}

#[test]
fn a_node_that_plays_nothing_says_why() {
    let switch = linked::Switch { parameter: 7, labels: [LabelId::new("a")].into(), fade_ms: None };
    for (op, why) in [
        (Op::Chance { percent: 50.0 }, Reason::Chance),
        (Op::Switch(Box::new(switch)), Reason::NoSwitchCase(7)),
        (Op::Input, Reason::Starved),
    ] {
        let cx = &mut Mock::with_children(1);
        assert_eq!(step_plain(&op, start(1300.0), cx), done(1300.0));
        assert_eq!(cx.asked(), [Asked::Excuse(Some(why))]);
    }
}

#[test]
fn a_silence_lasts_through_a_fade_and_a_snapshot_lets_go() {
    let (silence, cx) = (Op::Silence(Box::new(fixed(2.0))), &mut Mock::with_children(0));
    assert_eq!(step_plain(&silence, start(1300.0), cx), timer(1396.0, Pace::Bus));
    assert_eq!(step_plain(&silence, Signal::Fade, cx), Next::Same);
    assert_eq!(step_plain(&Op::Snapshot(3), start(1300.0), cx), Next::WAIT);
    assert_eq!(step_plain(&Op::Snapshot(3), Signal::Fade, cx), done(1280.0));
    cx.is_leaving = true;
    assert_eq!(step_plain(&Op::Snapshot(3), start(1300.0), cx), done(1300.0));
    assert_eq!(cx.asked(), [Asked::Hold(3)]);
}
