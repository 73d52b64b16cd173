//! The length and loudness of every audio file, measured in the background from the time that something asks.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use audiograph_compiler::media::{Figures, Gauge, Rules, Subject};
use audiograph_schema::{ImportRule, Name};

use crate::document::Document;
use crate::job::{Wake, lock};

/// How many files are measured before their figures are shown, and before a newer request is looked for.
const BATCH: usize = 32;

#[derive(Default)]
struct Shared {
    figures: HashMap<Name, Result<Figures, String>>,
    revision: u64,
    /// The last request that was finished, and how far the one under way has come.
    answered: u64,
    share: f32,
}

struct Request {
    number: u64,
    subjects: Vec<Subject>,
    rules: Vec<ImportRule>,
    sample_rate: u32,
}

pub struct Measures {
    shared: Arc<Mutex<Shared>>,
    requests: mpsc::Sender<Request>,
    is_wanted: Cell<bool>,
    sent: u64,
    /// What the last request was made from, unless the disk has changed since.
    inputs: Option<(Arc<[Name]>, Vec<ImportRule>, u32)>,
}

impl Measures {
    pub fn start(root: PathBuf, wake: &Wake) -> Self {
        let (requests, inbox) = mpsc::channel();
        let shared = Arc::<Mutex<Shared>>::default();
        let (theirs, wake) = (shared.clone(), wake.clone());
        std::thread::spawn(move || work(&root, &inbox, &theirs, &wake));
        Measures { shared, requests, is_wanted: Cell::new(false), sent: 0, inputs: None }
    }

    pub fn get(&self, file: &str) -> Option<Result<Figures, String>> {
        self.is_wanted.set(true);
        lock(&self.shared).figures.get(file).cloned()
    }

    /// Rises whenever a figure changes.
    pub fn revision(&self) -> u64 {
        lock(&self.shared).revision
    }

    pub fn progress(&self) -> Option<(f32, String)> {
        let shared = lock(&self.shared);
        (shared.answered < self.sent).then(|| (shared.share, "Measuring loudness".into()))
    }

    pub fn doubt(&mut self) {
        self.inputs = None;
    }

    /// Measures again if the files or their rules have changed.
    pub fn follow(&mut self, document: &Document, files: &Arc<[Name]>) {
        let rules = &document.assets().imports;
        let sample_rate = document.assets().project.as_ref().map_or(48_000, |project| project.sample_rate);
        let is_current =
            |old: &(Arc<[Name]>, Vec<_>, u32)| Arc::ptr_eq(&old.0, files) && old.1 == *rules && old.2 == sample_rate;
        if !self.is_wanted.get() || self.inputs.as_ref().is_some_and(is_current) {
            return;
        }
        self.inputs = Some((files.clone(), rules.clone(), sample_rate));
        self.sent += 1;
        let lines: BTreeSet<_> = document.script().recordings(files).into_iter().map(|line| line.file).collect();
        let origins: HashMap<_, _> = document.moves().iter().map(|(origin, file)| (file, origin)).collect();
        let subject = |file: &Name| Subject {
            file: file.clone(),
            origin: Name::clone(origins.get(file).unwrap_or(&file)),
            is_line: lines.contains(file),
        };
        let subjects = files.iter().map(subject).collect();
        _ = self.requests.send(Request { number: self.sent, subjects, rules: rules.clone(), sample_rate });
    }
}

fn work(root: &std::path::Path, inbox: &mpsc::Receiver<Request>, shared: &Mutex<Shared>, wake: &Wake) {
    let (mut gauge, mut newer) = (None, None);
    'requests: while let Some(request) = newer.take().or_else(|| inbox.recv().ok()) {
        let (gauge, rules) = (gauge.get_or_insert_with(|| Gauge::open(root)), Rules::new(&request.rules));
        for (index, batch) in request.subjects.chunks(BATCH).enumerate() {
            match inbox.try_recv() {
                Ok(next) => {
                    newer = Some(next);
                    continue 'requests;
                }
                Err(mpsc::TryRecvError::Disconnected) => return gauge.save(),
                Err(mpsc::TryRecvError::Empty) => {}
            }
            let results = gauge.measure(batch, &rules, request.sample_rate);
            let mut shared = lock(shared);
            for (subject, result) in batch.iter().zip(results) {
                let result = result.map_err(|problem| problem.message);
                let old = shared.figures.insert(subject.file.clone(), result.clone());
                shared.revision += u64::from(old != Some(result));
            }
            shared.share = (index * BATCH) as f32 / request.subjects.len() as f32;
            drop(shared);
            wake();
        }
        gauge.save();
        lock(shared).answered = request.number;
        wake();
    }
}
