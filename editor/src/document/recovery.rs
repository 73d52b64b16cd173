//! A copy of the unsaved edits outside the project, from which the next start recovers them after a crash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use audiograph_compiler::atomic;
use audiograph_compiler::edit::Renames;
use audiograph_compiler::on_disk;
use audiograph_schema::Name;
use serde::{Deserialize, Serialize};

use super::Document;
use super::disk::{self, merged};

/// The most work that a crash can lose.
const PAUSE: Duration = Duration::from_millis(300);
const MOST_WINDOWS: usize = 16;

#[derive(Serialize, Deserialize)]
struct Unsaved {
    base: Arc<str>,
    text: Arc<str>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Draft {
    files: BTreeMap<Name, Unsaved>,
    moves: Renames,
}

pub struct Recovery {
    drafts: Option<mpsc::Sender<Draft>>,
    writer: Option<JoinHandle<()>>,
    failure: Arc<Mutex<Option<String>>>,
    revision: u64,
    /// Held for as long as this window lives, so that a second window on the project leaves its draft alone.
    _lock: File,
}

impl Recovery {
    /// Restores what an earlier run left unsaved, and starts to keep this run's copy in `folder`.
    pub fn start(folder: &Path, document: &mut Document) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let project = blake3::hash(document.root.as_os_str().as_encoded_bytes()).to_hex();
        let mut free = Vec::new();
        for window in 0..MOST_WINDOWS {
            let path = folder.join(format!("{}-{window}.json", &project[..16]));
            if path.exists() || free.is_empty() {
                let lock = File::create(path.with_extension("lock"))?;
                free.extend(lock.try_lock().is_ok().then_some((path, lock)));
            }
        }
        let chosen = free.into_iter().min_by_key(|(path, _)| !path.exists());
        let (path, _lock) = chosen.ok_or_else(|| io::Error::other("too many windows have this project open"))?;
        match fs::read(&path).map(|bytes| serde_json::from_slice(&bytes)) {
            Ok(Ok(draft)) => document.recover(draft),
            Ok(Err(_)) => fs::rename(&path, path.with_extension("damaged"))?,
            Err(_) => {}
        }
        let (drafts, queue) = mpsc::channel();
        let failure = Arc::<Mutex<_>>::default();
        let report = failure.clone();
        let writer = thread::Builder::new().name("recovery".into()).spawn(move || keep(&path, &queue, &report))?;
        Ok(Recovery { drafts: Some(drafts), writer: Some(writer), failure, revision: document.revision, _lock })
    }

    /// Notes the document's state. Returns why the last copy could not be written, if it could not.
    pub fn note(&mut self, document: &Document) -> Option<String> {
        if std::mem::replace(&mut self.revision, document.revision) != document.revision {
            let dirty = document.files.iter().filter(|(_, file)| file.is_dirty());
            let unsaved =
                |file: &super::File| Unsaved { base: file.saved.text().clone(), text: file.source.text().clone() };
            let files = dirty.map(|(name, file)| (name.clone(), unsaved(file))).collect();
            self.send(Draft { files, moves: document.moves.clone() });
        }
        self.failure.lock().ok()?.take()
    }

    /// Forgets the unsaved edits, because the designer said so.
    pub fn discard(self) {
        self.send(Draft::default());
    }

    fn send(&self, draft: Draft) {
        _ = self.drafts.as_ref().map(|drafts| drafts.send(draft));
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        self.drafts = None;
        if let Some(writer) = self.writer.take() {
            writer.thread().unpark();
            _ = writer.join();
        }
    }
}

fn keep(path: &Path, queue: &mpsc::Receiver<Draft>, failure: &Mutex<Option<String>>) {
    while let Ok(first) = queue.recv() {
        // Waiting first keeps the writing out of the way of the edit's own journey to the game.
        thread::park_timeout(PAUSE);
        let draft = queue.try_iter().last().unwrap_or(first);
        let written = match draft.files.is_empty() && draft.moves.is_empty() {
            true if path.exists() => fs::remove_file(path),
            true => Ok(()),
            false => serde_json::to_vec(&draft)
                .map_err(io::Error::other)
                .and_then(|json| atomic::write_if_changed(path, &json)),
        };
        if let (Err(error), Ok(mut failure)) = (written, failure.lock()) {
            *failure = Some(format!("Unsaved work would not survive a crash: {}: {error}", path.display()));
        }
    }
}

impl Document {
    fn recover(&mut self, Draft { files, mut moves }: Draft) {
        const LABEL: &str = "recovering unsaved work";
        // A table that only the unsaved text names has not been read yet.
        for name in files.keys().filter(|name| !self.files.contains_key(*name)).cloned().collect::<Vec<_>>() {
            disk::read(&self.root, &name, None).into_iter().for_each(|read| _ = self.take_in(&name, read));
        }
        moves.retain(|from, _| on_disk(&self.root, from).is_file());
        if !moves.is_empty() {
            self.change_places(LABEL, moves);
        }
        _ = self.change(LABEL, |document| {
            for (name, Unsaved { base, text }) in files {
                let file = document.file(&name);
                let on_disk = file.saved.clone();
                file.source.set_text(text);
                match merged(&base, &file.source, &on_disk) {
                    Some(merged) => file.source = merged,
                    None => {
                        file.saved.set_text(base);
                        file.conflict = Some(on_disk);
                    }
                }
            }
            Ok(())
        });
        self.end_step();
    }
}
