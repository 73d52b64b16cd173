//! A scene: parsed, and if it is short, checked, played and judged by `audiograph test`.

use std::{fs, path::PathBuf, sync::LazyLock};

use audiograph_cli::commands::Cli;
use audiograph_compiler::{Document, text};
use audiograph_schema::describe::Describe;
use audiograph_tools::scene::format::Scene;
use clap::Parser;
use fastrand::Rng;

use crate::{
    mutate::{self, shape::Inventor},
    project,
};

const LONGEST_S: f64 = 1.0;

static BANKS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::TempDir::new().unwrap().keep();
    let mut session = project::session(&project::EVERYTHING.replace("Vorbis(quality: 6)", "Pcm16"));
    let build = session.compile();
    session.pack(&build).write(&folder).unwrap();
    fs::create_dir(folder.join("scenes")).unwrap();
    fs::copy(project::FOLDER.join("pcm.wav"), folder.join("scenes/pcm.wav")).unwrap();
    folder
});

pub fn seeds() -> Vec<Vec<u8>> {
    let calls = include_str!("../../seeds/calls.ron").to_owned();
    let short = |event| format!(r#"(duration_s: 0.25, steps: [(0, Post(event: "{event}", id: "t"))])"#);
    let ours = ["clip/pcm", "music", "crowd"].map(short).into_iter().chain([calls]).map(String::into_bytes);
    let folders = ["sample_project/scenes", "tests/fixtures/formats_1/project/scenes"];
    ours.chain(folders.into_iter().flat_map(|folder| project::files(folder, &[".ron"]))).collect()
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    match Document::new("", &String::from_utf8_lossy(bytes)).load::<Scene>() {
        Ok(scene) if random.u8(..4) > 0 => {
            let mut value = scene.to_value();
            Inventor { assets: &project::BUILD.content.assets, random }.vary(&mut value, Scene::shape(), None);
            *bytes = value.pruned(Scene::shape()).to_string().into_bytes();
        }
        _ => mutate::text::change(bytes, random),
    }
}

pub fn run(bytes: &[u8]) {
    let Ok(read) = text::decode(bytes.to_vec()) else { return };
    match Document::new("scene.ron", &read.text).load::<Scene>() {
        Ok(scene) if scene.duration_s > LONGEST_S => {}
        Ok(_) => {
            fs::write(BANKS.join("scenes/scene.ron"), bytes).unwrap();
            _ = Cli::parse_from(["audiograph", "test", BANKS.to_str().unwrap()]).run();
        }
        Err(diagnostics) => super::source::show(&diagnostics),
    }
}
