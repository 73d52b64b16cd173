//! Tests of whole projects on disk.

mod banks;
mod diagnostics;
mod dialogue;
mod edits;
mod expansion;
mod files;
mod incremental;
mod manual;
mod round_trip;
mod tables;
mod watching;

use std::fs;
use std::path::PathBuf;

use audiograph_schema::describe::{Describe, Path, Step};
use audiograph_schema::{Content, Event};

use crate::scaffold::sounds::wav;
use crate::{Build, Diagnostic, Options, Packing, Session};

struct Project {
    scratch: tempfile::TempDir,
}

impl Project {
    /// A project with one source, and a different tenth of a second in each of `clips`.
    fn new(source: &str, clips: &[&str]) -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap() };
        project.write("main.audiograph", source);
        clips.iter().zip(1..).for_each(|(path, number)| project.clip(path, 100 * number));
        project
    }

    fn root(&self) -> PathBuf {
        self.scratch.path().join("project")
    }

    fn out(&self) -> PathBuf {
        self.scratch.path().join("out")
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(self.root()).and_then(|()| fs::create_dir_all(path.parent().unwrap())).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn clip(&self, path: &str, hz: u32) {
        self.write(path, wav(0.1, |time| 0.5 * (std::f64::consts::TAU * f64::from(hz) * time).sin()));
    }

    fn open(&self) -> Session {
        Session::open(self.root(), Options::default()).unwrap()
    }

    fn compile(&self) -> Build {
        self.open().compile()
    }

    fn content(&self) -> Content {
        let build = self.compile();
        assert_eq!(lines(&build.diagnostics), [""; 0]);
        build.content
    }

    fn pack(&self, platform: Option<&str>) -> Packing {
        let options = Options { platform: platform.map(String::from), ..Options::default() };
        let mut session = Session::open(self.root(), options).unwrap();
        let build = session.compile();
        session.pack(&build)
    }
}

/// Each diagnostic as `file:line underlined: message (hint)`.
fn lines(diagnostics: &[Diagnostic]) -> Vec<String> {
    let line = |diagnostic: &Diagnostic| {
        let place = diagnostic.place.iter();
        let place = place.map(|at| format!("{}:{} {}: ", at.file, at.line, &at.excerpt[at.highlight.clone()]));
        place
            .chain([diagnostic.message.clone()])
            .chain(diagnostic.hint.iter().map(|hint| format!(" ({hint})")))
            .collect()
    };
    diagnostics.iter().map(line).collect()
}

/// Asserts that there is one diagnostic for each of `wanted`, in order, which holds each of its parts between `..`.
#[track_caller]
fn assert_reports(diagnostics: &[Diagnostic], wanted: &[&str]) {
    let found = lines(diagnostics);
    let fits = |(line, wanted): (&String, &&str)| wanted.split(" .. ").all(|part| line.contains(part));
    assert!(found.len() == wanted.len() && found.iter().zip(wanted).all(fits), "wanted {wanted:#?}, found {found:#?}");
}

/// An event as a designer would write it.
fn event(content: &Content, name: &str) -> String {
    content.assets.events[name].to_value().pruned(Event::shape()).to_string()
}

/// `buses 'music effects 0` for `buses["music"].effects[0]`.
fn path(steps: &'static str) -> Path {
    let step = |step: &'static str| match (step.strip_prefix('\''), step.parse()) {
        (Some(key), _) => Step::Key(key.into()),
        (_, Ok(index)) => Step::Index(index),
        _ => Step::Field(step),
    };
    Path(steps.split_whitespace().map(step).collect())
}

#[test]
fn a_new_project_has_no_warnings_and_is_never_overwritten() {
    let project = Project { scratch: tempfile::tempdir().unwrap() };
    crate::scaffold::create(&project.root()).unwrap();
    assert_reports(&project.pack(None).diagnostics, &[]);
    project.write("events.audiograph", "// mine");
    assert!(crate::scaffold::create(&project.root()).is_err());
    assert_eq!(fs::read_to_string(project.root().join("events.audiograph")).unwrap(), "// mine");
}
