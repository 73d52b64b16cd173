//! Reading scenes, and making their calls.

mod feed;
pub mod format;
mod glide;
mod path;
mod performance;
mod schedule;
mod stage;

use std::path::{Path, PathBuf};

use audiograph_compiler::{Diagnostic, Document, Place, Severity, edit, text};
use audiograph_schema::{
    Assets, Content, Kind, Name,
    check::{self, Fault, Problem, World},
    describe::{Describe, Path as FieldPath, Step},
};
pub use performance::Performance;
pub use schedule::frame_at;

use self::format::{Call, Scene};
use crate::{Failure, Origin, report};

/// A scene whose names and numbers have been checked against the banks that it is played with.
pub struct SceneFile {
    pub path: PathBuf,
    pub document: Document,
    pub scene: Scene,
}

/// The assets at hand, and the events of banks that are not.
struct Known<'a> {
    content: Content,
    origin: &'a Origin,
}

impl World for Known<'_> {
    fn assets(&self) -> &Assets {
        &self.content.assets
    }

    fn contains(&self, kind: Kind, name: &str) -> bool {
        let mut elsewhere = self.origin.manifests().flat_map(|manifest| manifest.others.values()).flatten();
        self.content.contains(kind, name) || kind == Kind::Event && elsewhere.any(|event| **event == *name)
    }
}

impl SceneFile {
    /// Reads a scene.
    pub fn open(path: &Path, origin: &Origin) -> Result<Self, Failure> {
        let document = Document::read(path)?;
        Self::check(path, document.load()?, document, origin, Severity::Error)
    }

    /// Reads a scene without its expectations. As in a game, it may post events that do not exist.
    pub fn open_calls(path: &Path, origin: &Origin) -> Result<Self, Failure> {
        let document = Document::read(path)?;
        Self::check(path, Scene { expect: Vec::new(), ..document.load()? }, document, origin, Severity::Warning)
    }

    fn check(
        path: &Path,
        scene: Scene,
        document: Document,
        origin: &Origin,
        unknown_event: Severity,
    ) -> Result<Self, Failure> {
        let known = Known { content: origin.content(), origin };
        let explain = |fault: Fault| {
            let mut diagnostic = document.explain(&fault, known.assets());
            if matches!(&fault.problem, Problem::Unknown(key) if key.kind == Kind::Event) {
                diagnostic.severity = unknown_event;
            }
            diagnostic
        };
        let faults =
            check::value(FieldPath::default(), &scene, &known).into_iter().chain(unknown_banks(&scene, origin));
        let mut diagnostics: Vec<_> = faults.map(explain).collect();
        diagnostics.sort_by_key(|diagnostic| diagnostic.place.as_ref().map(|place| place.span.start));
        let file = Self { path: path.into(), document, scene };
        if let Some(late) = file.scene.steps.iter().position(|step| step.0 > file.scene.duration_s) {
            let message = format!("this step never happens: the scene ends at {} s", file.scene.duration_s);
            diagnostics.push(Diagnostic::warning(message).at(file.place_of_step(late)));
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics.into());
        }
        report(&diagnostics, "".as_ref());
        Ok(file)
    }

    /// Its length at a rate.
    pub fn frames(&self, sample_rate: u32) -> u64 {
        frame_at(self.scene.duration_s, sample_rate)
    }

    fn place_of_step(&self, index: usize) -> Place {
        self.document.place(&step_path(index))
    }
}

/// The audio files that a scene's posts feed to `Input` nodes, whatever mistakes it has.
pub fn inputs(scene: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = text::read(scene).map(|read| edit::files_in_scene(&read.text, Scene::shape())).unwrap_or_default();
    let folder = scene.with_file_name("");
    files.into_iter().map(move |file| folder.join(file))
}

fn step_path(index: usize) -> [Step; 3] {
    [Step::Field("steps"), Step::Index(index), Step::Index(1)]
}

fn unknown_banks(scene: &Scene, origin: &Origin) -> Vec<Fault> {
    let known: Vec<Name> = origin.manifests().map(|manifest| manifest.name.clone()).collect();
    let at_start =
        scene.banks.iter().flatten().zip(0..).map(|(bank, at)| (bank, vec![Step::Field("banks"), Step::Index(at)]));
    let in_steps = scene.steps.iter().zip(0..).filter_map(|(step, at)| match &step.1 {
        Call::Load(bank) | Call::Unload(bank) => Some((bank, step_path(at).to_vec())),
        _ => None,
    });
    let fault = |(bank, steps): (&Name, _)| {
        let what = format!("bank of {}", origin.path().display());
        let problem = Problem::NotAmong { what, name: bank.clone(), known: known.clone() };
        Fault { path: FieldPath(steps), in_key: false, problem }
    };
    at_start.chain(in_steps).filter(|(bank, _)| !known.contains(bank)).map(fault).collect()
}
