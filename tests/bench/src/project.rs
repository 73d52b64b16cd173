//! Projects in temporary folders, built into real banks by the command that `$AUDIOGRAPH` names.

use std::path::{Path, PathBuf};
use std::process::Command;

use audiograph_runtime::{Bank, Engine, Options, Renderer};
use hound::{Sample, SampleFormat, WavSpec, WavWriter};
use tempfile::TempDir;

use crate::scene::{CLIP_RATE, RATE};

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../sample_project");

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a temporary folder"))
    }

    /// Writes `clip0.wav` and so on.
    pub fn with_clips(clips: &[Vec<i16>]) -> Self {
        let project = Self::new();
        clips.iter().enumerate().for_each(|(index, clip)| project.clip(&format!("clip{index}.wav"), &[clip]));
        project
    }

    /// Has the sample project's recordings in `audio`.
    pub fn with_sample_audio() -> Self {
        let (project, audio) = (Self::new(), Path::new(SAMPLE).join("audio"));
        std::os::unix::fs::symlink(audio, project.0.path().join("audio")).expect("a writable folder");
        project
    }

    pub fn file(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).expect("a writable folder");
    }

    pub fn clip(&self, name: &str, channels: &[&[i16]]) {
        self.wav(name, CLIP_RATE, SampleFormat::Int, channels);
    }

    pub fn response(&self, name: &str, [left, right]: &[Vec<f32>; 2]) {
        self.wav(name, RATE, SampleFormat::Float, &[left, right]);
    }

    fn wav<T: Sample + Copy>(&self, name: &str, sample_rate: u32, sample_format: SampleFormat, channels: &[&[T]]) {
        let bits_per_sample = 8 * size_of::<T>() as u16;
        let spec = WavSpec { channels: channels.len() as u16, sample_rate, bits_per_sample, sample_format };
        let mut writer = WavWriter::create(self.0.path().join(name), spec).expect("a writable folder");
        for frame in 0..channels[0].len() {
            channels.iter().for_each(|channel| writer.write_sample(channel[frame]).expect("room on the disk"));
        }
    }

    /// Builds this source, and returns the main bank's path.
    pub fn build(&self, source: &str) -> PathBuf {
        self.file("main.audiograph", source);
        self.build_from(self.0.path())
    }

    /// Builds the sources in any folder into this one, and returns the main bank's path.
    pub fn build_from(&self, sources: &Path) -> PathBuf {
        let root = self.0.path();
        let mut command = Command::new(std::env::var_os("AUDIOGRAPH").unwrap_or("audiograph".into()));
        let built = command.arg("build").arg(sources).arg("-o").arg(root.join("banks")).output();
        let built = built.expect("the `audiograph` command; tests/bench/run builds it");
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        root.join("banks/main.bank")
    }

    /// Builds this source and loads it. The engine is offline, so that streams keep up with any speed.
    pub fn start(&self, source: &str) -> (Engine, Renderer) {
        Engine::new(Bank::open(self.build(source)).expect("a bank"), Options::offline(1)).expect("an engine")
    }
}

/// The entries of a RON map or list.
pub fn entries(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| entry(index) + ",\n").collect()
}
