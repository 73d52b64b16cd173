//! What tracks and regions are called.

use audiograph_schema::describe::Describe;
use audiograph_schema::{Node, Track};

use super::{Library, pieces};
use crate::model::{nodes, words};

/// Its own name, or else one after what it plays.
pub fn track(track: &Track, index: usize, library: &dyn Library) -> String {
    let Some(first) = track.regions.first().filter(|_| track.name.is_empty()) else {
        return if track.name.is_empty() { format!("track {}", index + 1) } else { track.name.clone() };
    };
    let files = pieces::files(&first.play, library);
    let Some(file) = files.first().map(|file| words::file_name(file)) else { return kind(&first.play).to_lowercase() };
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let family = stem.trim_end_matches(|letter: char| letter.is_ascii_digit() || "_- ".contains(letter));
    if files.len() > 1 && !family.is_empty() { family } else { stem }.to_owned()
}

pub fn node(node: &Node, library: &dyn Library) -> String {
    match (node, &pieces::files(node, library)[..]) {
        (Node::Clip(file), _) => words::file_name(file).to_owned(),
        (Node::Tone(tone), _) => format!("{} tone, {} Hz", words::summary(&tone.wave.to_value()), tone.frequency_hz),
        (Node::Noise(noise), _) => format!("{} noise", words::summary(&noise.colour.to_value())),
        (Node::With(with), _) => self::node(&with.node, library),
        (_, []) => format!("{} {}", kind(node), nodes::detail(nodes::part(&node.to_value()))).trim().to_owned(),
        (_, [only]) => format!("{}: {}", kind(node), words::file_name(only)),
        (_, [first, others @ ..]) => format!("{}: {} +{}", kind(node), words::file_name(first), others.len()),
    }
}

fn kind(node: &Node) -> String {
    words::variant(nodes::part(&node.to_value()).variant())
}
