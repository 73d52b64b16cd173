//! One file for each bus.

use std::{
    collections::BTreeSet,
    ops::Range,
    path::{Path, PathBuf},
};

use audiograph_compiler::atomic::make_parent;
use audiograph_runtime::Renderer;
use audiograph_schema::{Name, Speakers};

use super::{Listener, cannot_write, interleave_bus, wav::Wav, within};
use crate::{Failure, Outcome};

/// Each bus after its fader, in step with the output.
pub(super) struct Stems {
    files: Vec<(Name, Wav)>,
    speakers: Speakers,
    span: Range<u64>,
    samples: Vec<f32>,
}

impl Stems {
    /// The file of each bus.
    pub fn paths(folder: &Path, buses: BTreeSet<Name>) -> Vec<(Name, PathBuf)> {
        let mut taken = BTreeSet::new();
        buses.into_iter().map(|bus| (bus.clone(), folder.join(file_name(&bus, &mut taken)))).collect()
    }

    pub fn create(paths: Vec<(Name, PathBuf)>, renderer: &Renderer, span: Range<u64>) -> Result<Self, Failure> {
        let speakers = renderer.speakers();
        let create = |(bus, path): (Name, PathBuf)| {
            make_parent(&path).map_err(|error| cannot_write(&path, error))?;
            Wav::create(&path, speakers, renderer.sample_rate(), span.end - span.start).map(|file| (bus, file))
        };
        let files = paths.into_iter().map(create).collect::<Result<_, _>>()?;
        Ok(Self { files, speakers, span, samples: Vec::new() })
    }

    pub fn finish(self) -> Outcome {
        self.files.into_iter().try_for_each(|(_, file)| file.finish())
    }
}

impl Listener for Stems {
    fn block(&mut self, frame: u64, renderer: &mut Renderer) -> Outcome {
        self.files.iter_mut().try_for_each(|(bus, file)| {
            interleave_bus(renderer, bus, self.speakers, &mut self.samples);
            file.write(within(&self.span, frame, &self.samples, self.speakers.channels()).1)
        })
    }
}

/// A name that stays inside the folder, and differs from those `taken` in more than letter case.
fn file_name(bus: &str, taken: &mut BTreeSet<String>) -> String {
    let plain = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    let mut stem: String = bus.chars().take(48).map(plain).collect();
    while !taken.insert(stem.to_lowercase()) {
        stem = format!("{stem}_{}", taken.len());
    }
    stem + ".wav"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_bus_name_leaves_the_folder_or_replaces_another_stem() {
        let mut taken = BTreeSet::new();
        let names = ["sfx/guns", "SFX_guns", "../up"].map(|bus| file_name(bus, &mut taken));
        assert_eq!(names, ["sfx_guns.wav", "SFX_guns_1.wav", "___up.wav"]);
    }
}
