//! No gesture breaks the build, or changes what it was not aimed at.

use audiograph_schema::Node;
use audiograph_schema::describe::{Describe, Shape};
use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;

use crate::support::{Designer, Studio};
use crate::{TONE_DB, studio};

const TAKES: &str = r#"Clips("take_*.wav")"#;

/// Opens an event that plays this, with TAKES standing for a pattern of two files.
fn open(play: &str) -> (Studio, Designer) {
    let studio = studio();
    studio.wav("project/take_1.wav", &tone(1000.0, 0.1, 1.0)).wav("project/take_2.wav", &tone(3000.0, 0.1, 1.0));
    studio.write(
        "project/more.audiograph",
        &format!(r#"(events: {{"shot": (play: {})}})"#, play.replace("TAKES", TAKES)),
    );
    let mut designer = studio.open();
    designer.click("event shot");
    (studio, designer)
}

#[track_caller]
fn assert_plays(studio: &Studio, designer: &mut Designer, play: &str) {
    designer.save();
    studio.built();
    studio.assert_saved(&[&format!(r#""shot": (play: {}"#, play.replace("TAKES", TAKES))]);
}

#[test]
fn takes_added_to_a_layer_are_one_random_whose_row_moves_alone() {
    let (studio, mut designer) = open(r#"Layer([Clip("low.wav")])"#);
    designer.set("Add to Layer", "take_*");
    assert_plays(&studio, &mut designer, r#"Layer([Clip("low.wav"), Random(of: [TAKES])])"#);
    let length = designer.find("take region 1").width();
    let audio = designer.drag("take region 1", [length / 2.0, 0.0]).play(1.0).only(0);
    let takes_heard = |from: f64| [1000.0, 3000.0].map(|hz| audio.span(from..from + 0.3).tone_db(hz) > -60.0);
    assert_near(audio.span(0.1..0.4).tone_db(500.0), TONE_DB, 0.1);
    assert!(takes_heard(0.1) == [false; 2] && takes_heard(0.6)[0] != takes_heard(0.6)[1]);
}

#[test]
fn a_pattern_that_is_written_in_a_layer_is_wrapped_by_itself_and_spelled_out_to_move_one_file() {
    let (studio, mut designer) = open(r#"Layer([Clip("low.wav"), TAKES])"#);
    designer.drag("take_2 region 1", [100.0, 0.0]);
    assert_plays(
        &studio,
        &mut designer,
        r#"Layer([Clip("low.wav"), Clip("take_1.wav"), With(node: Clip("take_2.wav"), delay_ms: "#,
    );
    designer.undo();
    for kind in ["Loop", "With", "Random", "Sequence", "Timeline", "Switch", "Blend", "Repeat", "Chance"] {
        designer.right_click("Node Clips*").click("Wrap in*").click(&kind.replace("With", "Adjust"));
        assert_plays(&studio, &mut designer, &format!(r#"Layer([Clip("low.wav"), {kind}("#));
        designer.undo();
    }
}

#[test]
fn a_pattern_that_leaves_its_random_still_plays_one_take() {
    let (studio, mut designer) = open(r#"Sequence([Layer([Clip("low.wav")]), Random(of: [TAKES])])"#);
    assert!(!designer.right_click("Node Random").labels().contains(&"Unwrap".into()));
    designer.click("Copy").drag_onto("Node Clips*", "Node Layer");
    let moved = r#"Sequence([Layer([Clip("low.wav"), Random(of: [TAKES])]), Random(of: [Silence(ms: 0)])])"#;
    assert_plays(&studio, &mut designer, moved);
    designer.right_click("Node Clips*").click("Copy").right_click("Node Sequence").click("Paste in its place");
    assert_plays(&studio, &mut designer, "Random(of: [TAKES])");
    designer.click("Node Random").set("Kind", "Loop");
    assert_plays(&studio, &mut designer, "Loop(Random(of: [TAKES]))");
}

#[test]
fn every_kind_of_node_builds_as_soon_as_it_is_chosen() {
    let (studio, mut designer) = open(r#"Repeat(node: Input, every_ms: 50)"#);
    let Shape::Choice(kinds) = Node::shape() else { panic!("a node is a choice") };
    let mut broken = Vec::new();
    for kind in kinds.variants.iter().filter(|kind| kind.name != "Input") {
        designer.click("Node Input").set("Kind", kind.name).settle();
        if designer.labels().iter().any(|label| label.contains("The last good mix")) {
            designer.click("Problems*").save();
            broken.push((kind.name, designer.labels().into_iter().find(|label| label.contains(".audiograph:"))));
        }
        designer.undo();
    }
    assert_eq!(broken, [], "{}", studio.sources());
}

#[test]
fn a_stand_in_parameter_goes_when_the_real_one_is_named() {
    let (studio, mut designer) = open(r#"Clip("low.wav")"#);
    designer.right_click("Node Clip*").click("Wrap in*").click("Switch").set("Parameter", "surface").save();
    assert_eq!(Vec::from_iter(studio.built().parameters.keys().map(|name| name.as_str())), ["surface"]);
}

#[test]
fn a_drag_that_would_make_a_loop_of_buses_is_refused() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("Mixer").drag_onto("cave strip", "music strip").drag_onto("music strip", "cave strip");
    designer.sees("That would not build: buses form a cycle").save();
    assert_eq!(studio.built().buses["music"].parent, None);
}
