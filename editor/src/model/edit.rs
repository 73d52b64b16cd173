use audiograph_schema::Name;
use audiograph_schema::describe::{Path, Step, Value};

use super::{Subject, words};

/// One change that a panel asks for. The document works out which file it belongs in.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Replaces a value, or adds a field, a map's entry or an asset.
    Set(Path, Value),
    /// Adds an item to a list, before the index that the path ends on.
    Insert(Path, Value),
    /// Takes away an item, an entry or an asset, or returns a field to its default.
    Remove(Path),
    /// Moves a list's item so that it has this index.
    Move(Path, usize),
    /// Gives a map's entry another key.
    Rekey(Path, Name),
}

impl Edit {
    pub fn number(path: Path, number: f64) -> Self {
        Self::Set(path, Value::from_f32(number as f32))
    }

    pub fn text(path: Path, text: &str) -> Self {
        Self::Set(path, Value::Text(text.to_owned()))
    }

    pub fn path(&self) -> &Path {
        let (Self::Set(path, _)
        | Self::Insert(path, _)
        | Self::Remove(path)
        | Self::Move(path, _)
        | Self::Rekey(path, _)) = self;
        path
    }

    /// The same change in another place.
    pub fn at(&self, other: Path) -> Self {
        let mut edit = self.clone();
        let (Self::Set(path, _)
        | Self::Insert(path, _)
        | Self::Remove(path)
        | Self::Move(path, _)
        | Self::Rekey(path, _)) = &mut edit;
        *path = other;
        edit
    }

    /// What follows "Undo" in the menu.
    pub fn label(&self) -> String {
        let Some((subject, steps)) = Subject::of(self.path()) else { return "edit".into() };
        let field = steps.iter().rev().find(|step| matches!(step, Step::Field(_)));
        match (self, field) {
            (_, Some(Step::Field(audiograph_schema::Event::PLAY))) => format!("changing what {subject} plays"),
            (_, Some(field)) => format!("changing the {} of {subject}", words::step(field).to_lowercase()),
            (Self::Remove(_), None) => format!("deleting {subject}"),
            (_, None) => format!("changing {subject}"),
        }
    }

    /// Makes the change in `value`, which stands `depth` steps along the path. `None` if the path leads nowhere.
    pub fn apply(&self, value: &mut Value, depth: usize) -> Option<()> {
        let Some((last, steps)) = self.path().0[depth..].split_last() else {
            let Self::Set(_, new) = self else { return None };
            *value = new.clone();
            return Some(());
        };
        match (self, steps.iter().try_fold(value, child)?, last) {
            (Self::Set(_, new), Value::Map(entries), Step::Key(key)) => {
                entries.retain(|(other, _)| other != key.as_str());
                entries.push((key.to_string(), new.clone()));
                entries.sort_by(|a, b| a.0.cmp(&b.0));
            }
            (Self::Set(_, new), parent, _) => *child(parent, last)? = new.clone(),
            (Self::Insert(_, new), Value::List(items), &Step::Index(index)) if index <= items.len() => {
                items.insert(index, new.clone());
            }
            (Self::Remove(_), Value::List(items), &Step::Index(index)) if index < items.len() => {
                drop(items.remove(index))
            }
            (Self::Remove(_), Value::Map(entries), Step::Key(key)) => {
                entries.retain(|(other, _)| other != key.as_str())
            }
            (Self::Remove(_), Value::Record(fields), Step::Field(name)) => fields.retain(|(other, _)| other != name),
            (Self::Remove(_), Value::Variant(_, Some(payload)), Step::Field(name)) => {
                let Value::Record(fields) = &mut **payload else { return None };
                fields.retain(|(other, _)| other != name);
            }
            (&Self::Move(_, to), Value::List(items), &Step::Index(from)) if from.max(to) < items.len() => {
                let item = items.remove(from);
                items.insert(to, item);
            }
            (Self::Rekey(_, new), Value::Map(entries), Step::Key(key)) => {
                entries.iter_mut().find(|(other, _)| other == key.as_str())?.0 = new.to_string();
                entries.sort_by(|a, b| a.0.cmp(&b.0));
            }
            _ => return None,
        }
        Some(())
    }
}

fn child<'a>(value: &'a mut Value, step: &Step) -> Option<&'a mut Value> {
    match (value, step) {
        (Value::Record(fields), Step::Field(name)) => {
            fields.iter_mut().find(|field| field.0 == *name).map(|f| &mut f.1)
        }
        (Value::Map(entries), Step::Key(key)) => entries.iter_mut().find(|e| e.0 == key.as_str()).map(|e| &mut e.1),
        (Value::List(items) | Value::Tuple(items), Step::Index(index)) => items.get_mut(*index),
        (Value::Variant(_, Some(payload)), Step::Field(_)) => child(payload, step),
        (Value::Variant(_, Some(payload)), Step::Index(0)) => Some(payload),
        _ => None,
    }
}
