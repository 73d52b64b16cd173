//! Trims, crossfades and timelines.

use audiograph_schema::{self as schema, FadeShape, Trim};

use super::{
    done,
    mock::{Asked, Mock},
    start, timer,
};
use crate::{
    linked::{self, Generators, Library, Names, Op, Takes, Tree},
    render::{
        fade::Fade,
        nodes::{
            Children, Cue, Landing, Launch, Next, Order, Pace, Signal, crossfade::Crossfade, timeline::Timeline,
            trim::Trimming,
        },
    },
};

/// Sends a node each timer that it asks for, until it asks for anything else. Returns its last answer, and how many timers that took.
fn run_timers(cx: &mut Mock, mut next: Next, mut step: impl FnMut(Signal, &mut Mock) -> Next) -> (Next, usize) {
    let mut timers = 0;
    while let (Next::Wait { until: Some(timer), .. }, true) = (next, cx.has_been_left_alone()) {
        next = step(Signal::Timer(timer.at), cx);
        timers += 1;
    }
    (next, timers)
}

#[test]
fn a_fade_out_closes_in_on_its_nodes_end_in_a_few_looks() {
    let (trim, cx) = (Trim { fade_out_ms: Some(100.0), ..Trim::default() }, &mut Mock::with_children(1));
    cx.forecast = Some(4_800_000.0);
    let (mut node, next) = Trimming::start(&trim, Cue::at(1300.0).into(), cx);
    cx.asked();
    let (_, timers) = run_timers(cx, next, |signal, cx| node.step(&trim, signal, cx));
    assert_eq!(cx.asked(), [Asked::FadeDown(Fade::straight(4_795_200, 4800))]);
    assert!(timers < 16, "{timers}");
}

#[test]
fn a_cut_is_announced_a_block_ahead_at_its_buses_pace() {
    let (trim, cx) = (Trim { length_ms: Some(100.0), ..Trim::default() }, &mut Mock::with_children(1));
    cx.forecast = Some(f64::INFINITY);
    cx.speed = 0.5;
    let (mut node, next) = Trimming::start(&trim, Cue::at(1300.0).into(), cx);
    assert_eq!(next, timer(10_900.0 - 480.0 - 128.0, Pace::Bus));
    assert_eq!(node.step(&trim, Signal::Timer(10_292.0), cx), Next::at(10_772.0));
    assert_eq!(node.step(&trim, Signal::Timer(10_772.0), cx), done(10_900.0));
    let fades = [Asked::FadeDown(Fade::straight(10_420, 480)), Asked::Fade(Children::All, Fade::straight(10_900, 0))];
    assert_eq!(cx.asked()[1..], fades);
}

#[test]
fn a_crossfade_takes_at_most_half_of_what_it_leaves() {
    let def = linked::Crossfade { ms: 1000.0, shape: FadeShape::EqualPower, is_loop: false };
    let (mut node, cx) = (Crossfade::default(), &mut Mock::with_children(2));
    cx.forecast = Some(9300.0);
    let next = node.step(&def, start(1300.0), cx);
    cx.asked();
    run_timers(cx, next, |signal, cx| node.step(&def, signal, cx));
    let fade = Fade::curved(5300, 4000);
    let launch = Launch { fade_in: Some(fade), tag: 2, ..Cue::at(5300.0).into() };
    assert_eq!(cx.asked(), [Asked::Fade(Children::All, fade), Asked::Start(1, launch)]);
}

#[test]
fn a_timeline_orders_its_regions_in_and_lands_its_tracks_until_it_is_released() {
    let source = held_loop();
    let mut library = Library { takes: &Takes::new(), generators: &mut Generators::new(48_000) };
    let tree = Tree::link(Some(&source), &mut library, &mut Names::default());
    let Op::Timeline(timeline) = &tree.node(0).op else { panic!("the root is a timeline") };
    let (mut node, cx) = (Timeline::default(), &mut Mock::with_children(1));
    let at = |next: Next| if let Next::Wait { until: Some(timer), .. } = next { timer.at.round() } else { f64::NAN };
    assert_eq!(at(node.step(timeline, start(1300.0), cx)), 49_300.0);
    cx.asked();
    assert_eq!(at(node.step(timeline, Signal::Timer(49_300.0), cx)), 73_300.0);
    let landing = Landing { at: 49_300.0, seconds: 0.5, fade: Fade::straight(49_300, 240), tag: None };
    assert_eq!(cx.asked(), [Asked::Order(0, Order::Land(landing))]);
    // The region on the jump is reached only once that is no longer taken.
    assert_eq!(at(node.step(timeline, Signal::Release, cx)), 73_300.0);
    assert_eq!(node.step(timeline, Signal::Timer(73_300.0), cx), Next::WAIT);
    assert_eq!(
        cx.asked(),
        [Asked::PlayOut, Asked::Order(0, Order::Enter(0, 73_300.0)), Asked::Order(0, Order::Expect(false))]
    );
}

/// A region at one second, where a jump goes back by half of that.
fn held_loop() -> schema::Node {
    let json = r#"{"Timeline": {"tracks": [{"regions": [{"at_ms": 1000, "play": "Input"}]}],
        "jumps": [{"at_ms": 1000, "to_ms": 500, "until_stop": true}]}}"#;
    serde_json::from_str(json).unwrap()
}
