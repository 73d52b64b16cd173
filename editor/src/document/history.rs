//! Undo and redo, as splices of text, so that undoing everything gives back the very bytes.

use std::collections::{BTreeMap, VecDeque};

use audiograph_compiler::edit::{Renames, Sheet};
use audiograph_schema::Name;

use super::{Document, Outcome};

const MOST_STEPS: usize = 2000;

/// One stretch of one file, before and after.
struct Splice {
    file: Name,
    at: usize,
    old: String,
    new: String,
}

impl Splice {
    fn between(file: &Name, old: &str, new: &str) -> Self {
        let mut at = shared(old.as_bytes().chunks(256), new.as_bytes().chunks(256));
        at += old.bytes().skip(at).zip(new.bytes().skip(at)).take_while(|(a, b)| a == b).count();
        at = old.floor_char_boundary(at);
        let (old, new) = (&old[at..], &new[at..]);
        let mut tail = shared(old.as_bytes().rchunks(256), new.as_bytes().rchunks(256));
        tail += old.bytes().rev().skip(tail).zip(new.bytes().rev().skip(tail)).take_while(|(a, b)| a == b).count();
        tail = old.len() - old.ceil_char_boundary(old.len() - tail);
        Splice { file: file.clone(), at, old: old[..old.len() - tail].into(), new: new[..new.len() - tail].into() }
    }
}

/// How many bytes two texts share in whole chunks. Comparing chunks keeps a drag in a large file cheap.
fn shared<'a>(old: impl Iterator<Item = &'a [u8]>, new: impl Iterator<Item = &'a [u8]>) -> usize {
    old.zip(new).take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum()
}

struct Step {
    label: String,
    splices: Vec<Splice>,
    /// Each set of audio files that moved together.
    moves: Vec<Renames>,
}

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// Whether further changes join the last step, as those of one drag do.
    open: bool,
    draft: Option<Draft>,
}

/// How far a drag has got.
#[derive(Clone, Copy)]
struct Draft {
    drag: u64,
    /// The document's, after the drag's last change.
    revision: u64,
    /// Whether the last step is the drag's.
    has_step: bool,
}

impl Document {
    /// Runs `change` as part of the current undo step. If it fails, every file is left as it was.
    pub(super) fn change<T>(&mut self, label: &str, change: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let before: BTreeMap<_, _> =
            self.files.iter().map(|(name, file)| (name.clone(), file.source.text().clone())).collect();
        let outcome = change(self).and_then(|value| {
            let is_refused = |(name, file): &(&Name, &super::File)| Sheet::is_read_only(name) && file.is_dirty();
            match self.files.iter().find(is_refused) {
                Some((name, _)) => Err(format!("{name} is a workbook. Change its lines in your spreadsheet.")),
                None => Ok(value),
            }
        });
        let (mut splices, mut touched) = (Vec::new(), Vec::new());
        for (name, file) in &mut self.files {
            let old = before.get(name).cloned().unwrap_or_default();
            if *file.source.text() != old {
                touched.push(name.clone());
                match outcome {
                    Ok(_) => splices.push(Splice::between(name, &old, file.source.text())),
                    Err(_) => file.source.set_text(old),
                }
            }
        }
        self.index(&touched);
        if !splices.is_empty() {
            self.step(label).splices.extend(splices);
        }
        outcome
    }

    /// Runs `change` in place of all that this drag has changed so far, so that what it passes leaves no trace.
    /// If it fails, the drag stays where it was.
    pub fn redraft(&mut self, drag: u64, change: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let earlier = self.history.draft.filter(|draft| draft.drag == drag);
        if earlier.is_some_and(|draft| draft.revision != self.revision) {
            return Err("The project changed during the drag, which stays where it had got to.".into());
        }
        let had_step = earlier.is_some_and(|draft| draft.has_step);
        if had_step {
            self.undo();
        }
        self.end_step();
        let outcome = change(self);
        let has_step = match &outcome {
            Err(_) if had_step => {
                self.redo();
                true
            }
            _ => {
                self.history.undone.pop_if(|_| had_step);
                self.history.open
            }
        };
        self.history.draft = Some(Draft { drag, revision: self.revision, has_step });
        outcome
    }

    /// Moves audio files as part of the current undo step.
    pub(super) fn change_places(&mut self, label: &str, renames: Renames) {
        self.shift(renames.iter());
        self.step(label).moves.push(renames);
    }

    fn step(&mut self, label: &str) -> &mut Step {
        let history = &mut self.history;
        if !std::mem::replace(&mut history.open, true) || history.done.is_empty() {
            history.done.push_back(Step { label: label.to_owned(), splices: Vec::new(), moves: Vec::new() });
        }
        if history.done.len() > MOST_STEPS {
            history.done.pop_front();
        }
        history.undone.clear();
        let last = history.done.len() - 1;
        &mut history.done[last]
    }

    /// Makes the next change a step of its own.
    pub fn end_step(&mut self) {
        self.history.open = false;
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.history.done.back().map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.history.undone.last().map(|step| step.label.as_str())
    }

    pub fn undo(&mut self) {
        if let Some(step) = self.history.done.pop_back() {
            self.replace(step.splices.iter().rev().map(|splice| (splice, &splice.new, &splice.old)));
            step.moves.iter().rev().for_each(|renames| self.shift(renames.iter().map(|(from, to)| (to, from))));
            self.history.undone.push(step);
        }
    }

    pub fn redo(&mut self) {
        if let Some(step) = self.history.undone.pop() {
            self.replace(step.splices.iter().map(|splice| (splice, &splice.old, &splice.new)));
            step.moves.iter().for_each(|renames| self.shift(renames.iter()));
            self.history.done.push_back(step);
        }
    }

    fn replace<'a>(&mut self, splices: impl Iterator<Item = (&'a Splice, &'a String, &'a String)>) {
        let mut texts = BTreeMap::new();
        for (Splice { file, at, .. }, from, to) in splices {
            let text = texts.entry(file.clone()).or_insert_with(|| self.files[file].source.text().to_string());
            text.replace_range(*at..at + from.len(), to);
        }
        let touched: Vec<_> = texts.keys().cloned().collect();
        texts.into_iter().for_each(|(file, text)| self.file(&file).source.set_text(text));
        self.index(&touched);
        self.end_step();
    }
}
