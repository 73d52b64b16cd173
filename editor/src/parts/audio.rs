//! Choosing audio for a node to play.

use audiograph_schema::describe::Value;
use eframe::egui::Response;

use crate::context::Cx;
use crate::import::variations;
use crate::model::nodes;
use crate::widgets::controls::{Choice, pick};

/// A pattern for each set of takes, and then every audio file.
pub fn audio_choices(cx: &Cx) -> Vec<Choice> {
    let files = &cx.built.audio_files;
    let sets = variations::sets(files, files).into_iter().filter_map(|set| set.pattern);
    sets.map(Choice::from).chain(files.iter().map(|file| file.as_str().into())).collect()
}

pub fn audio_node(choice: &str) -> Value {
    if choice.contains('*') { variations::one_of(vec![variations::clips(choice)]) } else { nodes::clip(choice) }
}

/// Offers the project's audio under `button`, and gives a node that plays what was picked.
pub fn pick_audio(cx: &Cx, button: &Response) -> Option<Value> {
    pick(button, false, || audio_choices(cx)).map(|choice| audio_node(&choice))
}
