use audiograph_compiler::{Document, edit::rename_in_scene};
use audiograph_schema::{Kind, describe::Describe};

use super::Scene;

fn renamed(scene: &str, kind: Kind, old: &str, new: &str) -> String {
    rename_in_scene(scene, Scene::shape(), kind, &[(old.into(), new.into())].into()).unwrap()
}

#[test]
fn a_scene_reports_every_bad_step() {
    let text = "(duration_s: 1, steps: [\n(0, Pots(event: \"a\")),\n(0, Post(event: \"a\")),\n(Stop(id: \"a\")),\n])";
    let found = Document::new("s.ron", text).load::<Scene>().unwrap_err();
    let [first, second] = &found[..] else { panic!("{found:#?}") };
    let [first, second] = [first, second].map(|it| it.render("", false));
    assert!(["s.ron:2", "Pots", "did you mean `Post`"].iter().all(|part| first.contains(part)), "{first}");
    assert!(second.contains("s.ron:4") && second.contains("expected 2 values"), "{second}");
}

#[test]
fn an_event_is_renamed_but_not_an_id_that_is_spelt_the_same() {
    let scene = r#"(duration_s: 1, steps: [(0, Post(event: "hit", id: "hit"))])"#;
    assert_eq!(renamed(scene, Kind::Event, "hit", "new"), scene.replacen("hit", "new", 1));
}

#[test]
fn a_bank_is_renamed_wherever_a_scene_loads_it() {
    let scene = r#"(duration_s: 1, banks: ["cave"], steps: [(0, Unload("cave")), (1, Load("cave"))])"#;
    assert_eq!(renamed(scene, Kind::Bank, "cave", "mine"), scene.replace("cave", "mine"));
}
