//! Keeps the panels' edits from breaking the build: what can be mended is, and a gesture that cannot be is refused.

use std::collections::BTreeSet;

use audiograph_schema::check::{self, Fault, World};
use audiograph_schema::describe::{Path, Shape, Value};
use audiograph_schema::{AssetKey, Assets, Event, Kind, Name, Node, Parameter, SelectLabel};

use super::{Document, Outcome};
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter, typed};

/// The assets as written. Only the compiler knows the files, and the events that patterns make.
impl World for Document {
    fn assets(&self) -> &Assets {
        &self.assets
    }

    fn contains(&self, kind: Kind, name: &str) -> bool {
        matches!(kind, Kind::Clip | Kind::Event) || Document::contains(self, &AssetKey::new(kind, name))
    }
}

impl Document {
    /// Makes the edits, and gives new nodes what they cannot do without. `audio` is the project's audio files.
    pub fn fill_in(&mut self, edits: &[Edit], audio: &[Name]) -> Outcome {
        self.change(&label(edits), |document| document.splice_and_mend(edits, audio))
    }

    /// The same, unless that would add a mistake.
    pub fn gesture(&mut self, edits: &[Edit], audio: &[Name]) -> Outcome {
        self.gesture_as(&label(edits), edits, audio)
    }

    /// The same. `label` follows "Undo" in the menu.
    pub fn gesture_as(&mut self, label: &str, edits: &[Edit], audio: &[Name]) -> Outcome {
        let touched = touched(edits.iter());
        let mut known: Vec<_> = self.faults(&touched).iter().map(|fault| fault.problem.to_string()).collect();
        self.change(label, |document| {
            document.splice_and_mend(edits, audio)?;
            // A fault's path shifts with the items before it, so faults are told apart by their words.
            for problem in document.faults(&touched).iter().map(|fault| fault.problem.to_string()) {
                match known.iter().position(|old| *old == problem) {
                    Some(at) => drop(known.swap_remove(at)),
                    None => return Err(format!("That would not build: {}.", crate::model::words::plain(&problem))),
                }
            }
            Ok(())
        })
    }

    fn faults(&self, keys: &BTreeSet<AssetKey>) -> Vec<Fault> {
        let of_asset = |key: &AssetKey| match self.assets.events.get(&key.name).filter(|_| key.kind == Kind::Event) {
            Some(event) if event.like.is_some() => {
                let whole: Event = typed(&self.value(&Subject::Asset(key.clone()))?)?;
                Some(check::asset(key, &whole, self))
            }
            _ => Some(check::asset(key, self.assets.get(key.kind, &key.name)?, self)),
        };
        keys.iter().filter_map(of_asset).flatten().chain(check::mix(self)).collect()
    }

    fn splice_and_mend(&mut self, edits: &[Edit], audio: &[Name]) -> Outcome {
        let may_move_nodes = |edit: &&Edit| matches!(edit, Edit::Insert(..) | Edit::Set(_, Value::Variant(_, Some(_))));
        let events = touched(edits.iter().filter(may_move_nodes)).into_iter().filter(|key| key.kind == Kind::Event);
        let wordings: Vec<_> = events.filter_map(|key| self.wording(Subject::Asset(key), edits)).collect();
        self.splice_all(edits)?;
        wordings.into_iter().try_for_each(|wording| self.restore(wording))?;
        let reshaped =
            touched(edits.iter().filter(|edit| !matches!(edit, Edit::Set(_, Value::Number(_) | Value::Text(_)))));
        for key in reshaped.into_iter().filter(|key| key.kind == Kind::Event) {
            let subject = Subject::Asset(key);
            let value = self.value(&subject).unwrap_or(Value::Unset);
            let (root, mut found) = (Part::new(&value, subject.shape(), None), Vec::new());
            root.walk(&subject.path(), &mut |path, part| found.extend(part.is_node().then(|| (path.clone(), part))));
            for (path, node) in found {
                if node.variant() == Node::LINE && self.assets.dialogue.is_empty() {
                    self.create_table(&"lines".into(), None)?;
                }
                let mends = self.mends(root, &path, node, audio);
                self.splice_all(&mends)?;
            }
        }
        Ok(())
    }

    /// The edits that make one node of the event `root` fit to be built.
    fn mends(&self, root: Part<'_>, path: &Path, node: Part<'_>, audio: &[Name]) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (step, part) in node.children() {
            let (place, is_blank) = (path.then(step), *part.value == Value::Text(String::new()));
            match part.shape {
                Shape::List(_) if nodes::picks_one(node.variant()) && part.children().is_empty() => {
                    edits.push(Edit::Insert(place.index(0), nodes::empty()));
                }
                _ if is_blank && part.field.is_some_and(|field| field.is_file) => {
                    edits.extend(audio.first().map(|file| Edit::text(place, file)));
                }
                Shape::Ref(kind @ (Kind::Parameter | Kind::Snapshot)) if is_blank => {
                    let key = AssetKey::new(kind, self.free_name(kind, starter::STAND_IN));
                    let value = starter::asset_for(kind, node.variant(), &self.assets);
                    edits.extend([Edit::Set(check::path_of(&key), value), Edit::text(place, &key.name)]);
                }
                Shape::Text if is_blank && node.variant() == Node::SELECT => {
                    edits.push(Edit::text(place, self.first_label(node)));
                }
                Shape::Map(..) if node.variant() == Node::MUSIC && part.children().is_empty() => {
                    edits.push(Edit::Set(place.key(self.first_label(node)), starter::section(&self.assets)));
                }
                _ => {}
            }
        }
        if node.variant() == Node::CLIPS && nodes::list_holder(root, path).is_none() {
            let mut pattern = node.value.clone();
            edits.drain(..).for_each(|edit| _ = edit.apply(&mut pattern, path.0.len()));
            edits.extend(
                nodes::container(Node::RANDOM, vec![pattern], &self.assets).map(|it| Edit::Set(path.clone(), it)),
            );
        }
        edits
    }

    /// That of the node's parameter, or of one that is yet to be made.
    fn first_label(&self, node: Part<'_>) -> &str {
        match node
            .get(SelectLabel::PARAMETER)
            .and_then(|name| self.assets.parameters.get(name.text()))
            .map(|found| &**found)
        {
            Some(Parameter::Label(labels)) if let Some(first) = labels.of.first() => first,
            _ => starter::FIRST_LABEL,
        }
    }

    /// Whether an asset was made only so that one node could be built, and has been neither changed nor used since.
    pub fn is_stand_in(&self, key: &AssetKey, holder: &str) -> bool {
        key.name.starts_with(starter::STAND_IN)
            && self.value(&Subject::Asset(key.clone())) == Some(starter::asset_for(key.kind, holder, &self.assets))
            && self.uses(std::slice::from_ref(key), &[]).len() == 1
    }
}

fn label(edits: &[Edit]) -> String {
    edits.first().map(Edit::label).unwrap_or_default()
}

fn touched<'a>(edits: impl Iterator<Item = &'a Edit>) -> BTreeSet<AssetKey> {
    edits.filter_map(|edit| Subject::of(edit.path())?.0.key().cloned()).collect()
}
