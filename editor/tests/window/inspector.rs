//! The inspector has a named control for everything in the schema.

use audiograph_schema::describe::{Describe, Shape};
use audiograph_schema::{Effect, Kind, Node};
use eframe::egui::{Key, Modifiers};

use crate::studio;
use crate::support::Designer;

/// Checks that each field has its row, and each control its name.
fn check_rows(designer: &mut Designer, shape: Shape) {
    let Shape::Record(record) = shape else { return };
    designer.unfold();
    let squeezed = |text: &str| text.to_lowercase().replace([' ', '_'], "");
    let rows: Vec<_> = designer.labels().iter().filter_map(|label| label.strip_suffix(" row").map(squeezed)).collect();
    for field in record.fields {
        assert!(
            rows.iter().any(|row| row.starts_with(match field.name {
                "ms" => "length",
                "like" => "basedon",
                name => name.split('_').next().unwrap(),
            })),
            "{} has no row for {} among {rows:?}",
            record.name,
            field.name
        );
    }
    designer.window.check_accessibility();
}

fn check_variants(designer: &mut Designer, shape: Shape) {
    let Shape::Choice(choice) = shape else { panic!("not a choice") };
    for variant in choice.variants {
        let words =
            variant.name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
        let title = if variant.name == "With" { "Adjust".into() } else { words.collect::<String>() };
        designer.set("Kind", title.trim()).sees(&variant.doc.replace("`With`", "Adjust").replace('`', ""));
        variant.payload.iter().for_each(|payload| check_rows(designer, (payload.shape)()));
        designer.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn every_asset_node_and_effect_is_drawn() {
    let studio = studio();
    studio.write(
        "project/more.audiograph",
        r#"(buses: {"wet": (effects: [Gate()])}, events: {"bare": (play: Layer([Input]))})"#,
    );
    let mut designer = studio.open();
    designer.click("event bare").click("Node Input");
    check_variants(&mut designer, Node::shape());
    designer.view("Mixer").click("wet effect 1: Gate");
    check_variants(&mut designer, Effect::shape());
    // A note is not made by itself. The tests of notes set each of its fields.
    for &kind in Kind::SECTIONS.iter().filter(|kind| **kind != Kind::Note) {
        designer.create(kind.noun(), "fresh");
        check_rows(&mut designer, kind.shape());
    }
    check_variants(designer.command("fresh parameter"), audiograph_schema::Parameter::shape());
    check_rows(designer.command("Project settings"), audiograph_schema::Project::shape());
    designer.command("Import rules").click("Add to Rules").sees("1 Codec row");
}
