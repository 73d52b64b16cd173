//! The pages about sources. `tests/manual` holds the rest of the manual to the code.

use std::fs;
use std::path::Path;

use super::{Project, assert_reports};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs");

fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(DOCS).join(path)).unwrap().replace("\r\n", "\n")
}

fn snippets(page: &str) -> impl Iterator<Item = &str> {
    page.split("```ron\n").skip(1).filter_map(|rest| rest.split("```").next())
}

#[test]
fn the_examples_of_sources_build() {
    let clips = ["hit", "step_1", "rifle", "ui/back", "wind", "drip", "theme"].map(|name| format!("audio/{name}.wav"));
    let project = Project::new("", &clips.each_ref().map(String::as_str));
    for snippet in snippets(&page("assets.md")) {
        project.write("main.audiograph", snippet);
        let mut found = project.pack(snippet.contains("mobile").then_some("mobile")).diagnostics;
        found.retain(|diagnostic| !diagnostic.message.starts_with("unused audio"));
        assert_reports(&found, &[]);
    }
}
