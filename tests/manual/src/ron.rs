//! The manual's RON is read and checked as a build would, except that it may name assets that it does not show.

use audiograph_compiler::{Diagnostic, Document};
use audiograph_schema::{
    Assets, Effect, Event, ImportRule, Kind, Node,
    check::{self, World},
    describe::{Describe, Described, Path},
};
use audiograph_tools::scene::format::Scene;
use serde::de::DeserializeOwned;

use crate::{assert_none, pages};

struct AnyProject(Assets);

impl World for AnyProject {
    fn assets(&self) -> &Assets {
        &self.0
    }

    fn contains(&self, _: Kind, _: &str) -> bool {
        true
    }
}

/// A text's faults if it is a `T`, or else the first sign that it is not.
type Reading = Result<Vec<String>, Box<Diagnostic>>;

fn read<T: DeserializeOwned + Describe + Described>(text: &str) -> Reading {
    let document = Document::new("snippet", text);
    let value: T = document.load().map_err(|mut found| Box::new(found.remove(0)))?;
    let world = AnyProject(document.load().unwrap_or_default());
    let faults = check::value(Path::default(), &value, &world).into_iter().map(|fault| fault.to_string());
    // A build takes such an event as a template.
    Ok(faults.filter(|fault| !fault.ends_with("this event has no `play`")).collect())
}

/// The snippet in each of the places where it could stand.
fn readings(snippet: &str) -> Vec<Reading> {
    let inside = |before: &str, after: &str| format!("{before}{snippet}\n{after}");
    let mut all = vec![
        read::<Assets>(snippet),
        read::<Assets>(&inside("(", ")")),
        read::<Scene>(snippet),
        read::<Scene>(&inside("(duration_s: 600, ", ")")),
        read::<Scene>(&inside("(duration_s: 600, steps: [", "])")),
        read::<Scene>(&inside("(duration_s: 600, expect: [", "])")),
        read::<Event>(&inside("(", ")")),
        read::<Vec<Node>>(&inside("[", "]")),
        read::<Vec<Effect>>(&inside("[", "]")),
        read::<Vec<ImportRule>>(&inside("[", "]")),
    ];
    all.extend(Kind::SECTIONS.iter().map(|kind| read::<Assets>(&inside(&format!("({}: {{", kind.section()), "})"))));
    all
}

/// Nothing if some reading has no mistake. Otherwise that of the reading that gets furthest.
fn mistake(snippet: &str) -> Option<String> {
    let progress = |reading: &Reading| match reading {
        Ok(faults) => (true, faults.is_empty(), None),
        Err(found) => (false, false, found.place.as_ref().map(|place| (place.line, place.column))),
    };
    let best = readings(snippet).into_iter().max_by_key(progress)?;
    best.map_or_else(|found| Some(found.to_string()), |faults| faults.into_iter().next())
}

#[test]
fn every_snippet_is_part_of_a_sound_source_or_scene() {
    let mut mistakes = Vec::new();
    for page in pages::all() {
        for block in page.blocks().filter(|block| block.language == "ron") {
            // A recipe lists assets of several sections, and the end-to-end tests hold it to the sample project.
            let found = mistake(block.text).filter(|_| page.name != "docs/recipes.md");
            mistakes.extend(found.map(|found| format!("{}:{}: {found}", page.name, block.line)));
        }
    }
    assert_none(&mistakes);
}

#[test]
fn a_wrong_field_or_number_in_a_snippet_is_noticed() {
    assert_eq!(mistake(r#"buses: {"a": (volume_db: -6)}"#), None);
    assert!(mistake(r#"buses: {"a": (volume: -6)}"#).is_some());
    assert!(mistake(r#"buses: {"a": (volume_db: 600)}"#).is_some_and(|found| found.contains("-120 to 24")));
}
