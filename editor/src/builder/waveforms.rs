//! The outlines of the audio files that are on show, decoded one at a time in the background.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::time::SystemTime;

use audiograph_compiler::edit::Renames;
use audiograph_compiler::media;
use audiograph_compiler::on_disk;
use audiograph_schema::Name;

use crate::job::{Wake, lock};
use crate::widgets::waveform::Waveform;

const BUCKETS: usize = 1 << 17;
const COLUMNS: usize = 768;
const MOST_KEPT: usize = 96;

#[derive(Default)]
struct Entry {
    outline: Option<Result<Arc<Waveform>, String>>,
    /// The size and date of the file that it shows.
    stamp: Option<(u64, SystemTime)>,
    is_asked: bool,
    wants_spectrogram: bool,
    spectrogram: Option<Arc<media::Spectrogram>>,
    used: Option<std::time::Instant>,
}

type Entries = Arc<Mutex<HashMap<Name, Entry>>>;

pub struct Waveforms {
    entries: Entries,
    /// Each file, and where it is on disk.
    requests: mpsc::Sender<(Name, Name)>,
    origins: Renames,
}

impl Waveforms {
    pub fn start(root: PathBuf, wake: Wake) -> Self {
        let (requests, inbox) = mpsc::channel::<(Name, Name)>();
        let entries = Entries::default();
        let shared = entries.clone();
        std::thread::spawn(move || {
            for (file, origin) in inbox {
                let path = on_disk(&root, &origin);
                let stamp = path.metadata().and_then(|found| Ok((found.len(), found.modified()?))).ok();
                if lock(&shared).get(&file).is_some_and(|entry| entry.outline.is_none() || entry.stamp != stamp) {
                    let outline = media::waveform(&path, BUCKETS).map(|outline| Arc::new(Waveform::new(outline)));
                    if let Some(entry) = lock(&shared).get_mut(&file) {
                        entry.outline = Some(outline.map_err(|error| error.to_string()));
                        entry.stamp = stamp;
                        entry.spectrogram = None;
                    }
                    wake();
                }
                let lacks = |entry: &&Entry| entry.wants_spectrogram && entry.spectrogram.is_none();
                let outline = lock(&shared).get(&file).filter(lacks).and_then(|entry| entry.outline.clone()?.ok());
                if let Some(outline) = outline {
                    let made = media::spectrogram(&path, outline.frames() as u64, COLUMNS).ok().map(Arc::new);
                    lock(&shared).entry(file).and_modify(|entry| entry.spectrogram = made);
                    wake();
                }
            }
        });
        Waveforms { entries, requests, origins: Renames::new() }
    }

    /// Takes note of the moves that have yet to be saved.
    pub fn follow(&mut self, moves: &Renames) {
        let origins = moves.iter().map(|(origin, file)| (file.clone(), origin.clone())).collect();
        if std::mem::replace(&mut self.origins, origins) != self.origins {
            self.doubt();
        }
    }

    pub fn get(&self, file: &Name) -> Option<Result<Arc<Waveform>, String>> {
        let mut entries = lock(&self.entries);
        if entries.len() > MOST_KEPT
            && let Some(oldest) = entries.iter().min_by_key(|(_, entry)| entry.used).map(|(name, _)| name.clone())
        {
            entries.remove(&oldest);
        }
        let entry = entries.entry(file.clone()).or_default();
        entry.used = Some(std::time::Instant::now());
        if !std::mem::replace(&mut entry.is_asked, true) {
            _ = self.requests.send((file.clone(), self.origins.get(file).unwrap_or(file).clone()));
        }
        entry.outline.clone()
    }

    pub fn spectrogram(&self, file: &Name) -> Option<Arc<media::Spectrogram>> {
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(file)?;
        if !std::mem::replace(&mut entry.wants_spectrogram, true) {
            _ = self.requests.send((file.clone(), self.origins.get(file).unwrap_or(file).clone()));
        }
        entry.spectrogram.clone()
    }

    /// Says that files may have changed. The old outlines stay on show until new ones are ready.
    pub fn doubt(&self) {
        lock(&self.entries).values_mut().for_each(|entry| entry.is_asked = false);
    }
}
