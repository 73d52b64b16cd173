//! Changes to thousands of assets at once, each in one pass over its file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use audiograph_schema::describe::{Describe, Path, Shape, Step, Value};
use audiograph_schema::{AssetKey, ImportRule, Kind, Name, Note, check};

use super::{Document, Outcome};
use crate::model::{Edit, PathExt, Subject, starter, words};

/// For each file, the fields to set in it, or to remove.
type Fields = BTreeMap<Name, Vec<(Path, Option<Value>)>>;

impl Document {
    /// Makes the edits if each only sets a short, plain field of an asset. Returns whether they all did.
    pub(super) fn set_together(&mut self, edits: &[Edit]) -> Outcome<bool> {
        let mut fields = Fields::new();
        for edit in edits {
            let Some((file, value)) = self.as_plain_field(edit) else { return Ok(false) };
            fields.entry(file).or_default().push((edit.path().clone(), value));
        }
        self.set_fields(fields).map(|()| true)
    }

    fn as_plain_field(&self, edit: &Edit) -> Option<(Name, Option<Value>)> {
        let (Subject::Asset(key), [Step::Field(name)]) = Subject::of(edit.path())? else { return None };
        let Shape::Record(record) = key.kind.shape() else { return None };
        let field = record.fields.iter().find(|field| field.name == *name)?;
        let value = match edit {
            Edit::Remove(_) => return Some((self.locate(edit.path())?.0, None)),
            Edit::Set(_, Value::List(_)) if key.kind != Kind::Note => return None,
            Edit::Set(_, Value::Record(_) | Value::Map(_) | Value::Variant(_, Some(_))) => return None,
            Edit::Set(_, value) => value,
            Edit::Insert(..) | Edit::Move(..) | Edit::Rekey(..) => return None,
        };
        let inherits = key.kind == Kind::Event && self.assets.events.get(&key.name)?.like.is_some();
        let is_default = !inherits && field.default.is_some_and(|default| default() == *value);
        let is_left_out =
            is_default && (*value == Value::Unset || key.kind == Kind::Note || !self.is_saved(edit.path()));
        Some((self.locate(edit.path())?.0, (!is_left_out).then(|| value.clone())))
    }

    fn set_fields(&mut self, fields: Fields) -> Outcome {
        for (file, fields) in fields {
            self.file(&file).source.parsed()?.set_fields(&fields).map_err(|error| format!("{file}: {error}"))?;
            self.index(&[file]);
        }
        Ok(())
    }

    /// The notes of `subjects` after a change, for [`annotate`](Self::annotate).
    pub fn changed_notes<'a>(
        &self,
        subjects: impl Iterator<Item = &'a AssetKey>,
        change: impl Fn(&mut Note),
    ) -> Vec<(AssetKey, Note)> {
        let changed = |subject: &AssetKey| {
            let mut note = self.assets.note(subject).cloned().unwrap_or_default();
            change(&mut note);
            (subject.clone(), note)
        };
        subjects.map(changed).collect()
    }

    /// Gives each asset or file its note. One that says nothing is removed.
    pub fn annotate(&mut self, notes: &[(AssetKey, Note)]) -> Outcome {
        let label = format!("changing the notes of {}", words::some(notes.iter().map(|(key, _)| &key.name), "asset"));
        let (mut gone, mut new, mut edits) = (BTreeSet::new(), Vec::new(), Vec::new());
        for (subject, note) in notes {
            let (key, value) = (Note::key_for(subject), note.to_value());
            match (self.assets.note(subject).map(Note::to_value), value) {
                _ if *note == Note::default() => drop(gone.insert(key)),
                (Some(old), Value::Record(fields)) => {
                    let changed = fields.into_iter().filter(|(name, it)| old.child(&Step::Field(name)) != Some(it));
                    edits.extend(changed.map(|(name, value)| Edit::Set(check::path_of(&key).field(name), value)));
                }
                (_, value) => new.push((key, value)),
            }
        }
        self.change(&label, |document| {
            document.splice_all(&edits)?;
            let gone = gone.iter().collect();
            document.sources().try_for_each(|source| source.remove_all(&gone)).map_err(|error| error.to_string())?;
            document.add_all(new)
        })
    }

    /// Sets fields in the import rules that name one file each, and adds the rules that are lacking.
    pub fn set_rules(&mut self, label: &str, fields: &[(Name, &'static str, Value)]) -> Outcome {
        let rules = &self.assets.imports;
        let own: HashMap<&str, usize> = rules.iter().map(|rule| &*rule.files).zip(0..).collect();
        let all = audiograph_compiler::media::Rules::new(rules);
        let (mut changed, mut new) = (Fields::new(), BTreeMap::new());
        for (file, field, value) in fields {
            // A later pattern that sets the field would win over the file's own rule, so a new one goes after that.
            let last_setter = all.matching(file).into_iter().rfind(|&index| rules[index].sets(field));
            let index = own.get(file.as_str()).copied().filter(|&index| Some(index) >= last_setter);
            match index.and_then(|index| self.locate(&Subject::Imports.path().index(index).field(field))) {
                Some((home, path)) => changed.entry(home).or_default().push((path, Some(value.clone()))),
                None => {
                    let rule = new.entry(file).or_insert_with(|| ImportRule::new(file.as_str()).to_value());
                    starter::put(rule, field, value.clone());
                }
            }
        }
        let end = Subject::Imports.path().index(rules.len());
        let home = self.locate(&end).map_or_else(|| self.home_for(&end), |(file, _)| file);
        let new: Vec<_> = new.values().map(|rule| rule.pruned(ImportRule::shape())).collect();
        self.change(label, |document| {
            document.set_fields(changed)?;
            document.file(&home).source.parsed()?.add_rules(&new).map_err(|error| format!("{home}: {error}"))
        })
    }
}
