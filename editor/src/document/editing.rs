//! Turns a panel's edit into the smallest change to the right file.

use std::collections::BTreeMap;

use audiograph_compiler::{edit::Edit as Splice, text::Encoding};
use audiograph_schema::describe::{Path, Shape, Step, Value};
use audiograph_schema::{AssetKey, Event, Kind, Name, Region, check};

use super::{Document, File, Outcome};
use crate::model::{Edit, Part, PathExt, Subject};

const WIDEST: usize = 120;
/// Up to this many edits are made one at a time.
const FEW: usize = 4;

impl Document {
    /// Makes all of the edits, or none. `label` follows "Undo" in the menu.
    pub fn edit_as(&mut self, label: &str, edits: &[Edit]) -> Outcome {
        self.change(label, |document| document.splice_all(edits))
    }

    pub(super) fn splice_all(&mut self, edits: &[Edit]) -> Outcome {
        let is_note = |edit: &Edit| edit.path().0.first() == Some(&Step::Field(Kind::Note.section()));
        if (edits.len() > FEW || edits.iter().any(is_note)) && self.set_together(edits)? {
            return Ok(());
        }
        edits.iter().try_for_each(|edit| self.splice(edit))?;
        let grows = |edit: &&Edit| {
            matches!(edit, Edit::Insert(..) | Edit::Set(_, Value::Variant(_, Some(_)) | Value::Record(_)))
        };
        edits
            .iter()
            .filter(grows)
            .filter_map(|edit| Subject::of(edit.path()))
            .try_for_each(|(subject, _)| self.unfold(&subject))
    }

    /// Makes many new assets at once. As many edits would each cost as much as the file is long.
    pub fn create_all(&mut self, label: &str, assets: Vec<(AssetKey, Value)>) -> Outcome {
        self.change(label, |document| document.add_all(assets))
    }

    pub(super) fn add_all(&mut self, assets: Vec<(AssetKey, Value)>) -> Outcome {
        let (mut homes, mut groups) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (key, value) in assets {
            let (path, folder) = (check::path_of(&key), key.name.rsplit_once('/').map(|(folder, _)| folder.to_owned()));
            let home = homes.entry((key.kind, folder)).or_insert_with(|| self.home_for(&path));
            groups.entry((home.clone(), key.kind)).or_default().push((key.name, value.pruned(key.kind.shape())));
        }
        groups.into_iter().try_for_each(|((home, kind), assets)| {
            self.file(&home).source.parsed()?.add_all(kind, &assets).map_err(|error| format!("{home}: {error}"))
        })
    }

    /// Lays an asset out over several lines once it has grown, part by part, too wide to review. One with comments, or
    /// one that inherits, would not say the same afterwards and is left alone.
    fn unfold(&mut self, subject: &Subject) -> Outcome {
        let (path, Some(key)) = (subject.path(), subject.key()) else { return Ok(()) };
        let Some((file, _)) = self.locate(&path) else { return Ok(()) };
        let text = self.files[&file].source.text_at(&path).unwrap_or_default();
        let inherits =
            key.kind == Kind::Event && self.assets.events.get(&key.name).is_some_and(|event| event.like.is_some());
        let is_plain = !inherits && !text.contains("//") && !text.split('"').step_by(2).any(|code| code.contains("/*"));
        let mut wide: Vec<_> = text.lines().filter(|line| is_plain && line.chars().count() > WIDEST).collect();
        let Some(value) = (!wide.is_empty()).then(|| self.value(subject)).flatten() else { return Ok(()) };
        // A region is meant to have one line, however long.
        Part::new(&value, subject.shape(), None).walk(&path, &mut |path, part| {
            if let Some(region) = (part.type_name() == Region::TYPE).then(|| self.text_at(path)).flatten() {
                wide.retain(|line| line.trim().trim_end_matches(',') != region);
            }
        });
        if wide.is_empty() {
            return Ok(());
        }
        // Setting a value over one of the same shape would keep the old layout.
        let source = self.file(&file).source.parsed()?;
        let splices = [Splice::SetText(path.clone(), "0".into()), Splice::Set(path, value.pruned(subject.shape()))];
        splices.into_iter().try_for_each(|splice| source.edit(splice)).map_err(|error| format!("{file}: {error}"))
    }

    /// Replaces a file's whole text.
    pub fn set_text(&mut self, file: &Name, text: &str) -> Outcome {
        self.change(&format!("typing in {file}"), |document| {
            document.file(file).source.set_text(text);
            Ok(())
        })
    }

    pub(super) fn file(&mut self, name: &Name) -> &mut File {
        self.files.entry(name.clone()).or_insert_with(|| File::new(name, "", Encoding::Utf8))
    }

    pub(super) fn splice(&mut self, edit: &Edit) -> Outcome {
        let gone = || format!("{} is no longer there", edit.path());
        let (subject, steps) = Subject::of(edit.path()).ok_or_else(gone)?;
        let depth = edit.path().0.len() - steps.len();
        let mut value = self.value(&subject).unwrap_or(Value::Unset);
        let is_removal = matches!(edit, Edit::Remove(_));
        if !is_removal || !steps.is_empty() {
            edit.apply(&mut value, depth).ok_or_else(gone)?;
        }
        let root = Part::new(&value, subject.shape(), None);
        let pruned = |path: &Path| root.at(&path.0[depth..]).map(|part| part.value.pruned(part.shape)).ok_or_else(gone);
        let inherits =
            subject.kind() == Some(Kind::Event) && root.get(Event::LIKE).is_some_and(|like| !like.text().is_empty());

        if let (Subject::Imports, Edit::Move(from, to), [_]) = (&subject, edit, steps) {
            let to = from.parent().index(*to);
            if self.locate(from).map(|found| found.0) != self.locate(&to).map(|found| found.0) {
                self.splice(&Edit::Remove(from.clone()))?;
                return self.splice(&Edit::Insert(to.clone(), pruned(&to)?));
            }
        }
        // A field that the text leaves out shows a default or an inherited value, which has to be written out whole.
        let outer = (depth + 1..edit.path().0.len()).map(|length| Path(edit.path().0[..length].to_vec()));
        let unwritten = outer.into_iter().find(|path| !self.is_written(path));
        let (path, value) = match (unwritten, edit) {
            (Some(path), _) => (path.clone(), pruned(&path)?),
            (None, Edit::Set(path, _)) => (path.clone(), pruned(path)?),
            (None, Edit::Insert(path, _)) => {
                let item = pruned(path)?;
                return self.write(path, |local| Splice::Insert(local, item));
            }
            (None, Edit::Remove(path)) => return self.erase(path),
            (None, Edit::Rekey(path, key)) => return self.write(path, |local| Splice::RenameKey(local, key.clone())),
            (None, Edit::Move(path, to)) => {
                let (from, to) = (path.last_index().ok_or_else(gone)?, *to);
                // Import rules are numbered across files, so both ends shift alike.
                let shift = |local: &Path| from - local.last_index().unwrap_or(from);
                let moved = |local: Path| Splice::Move {
                    list: local.parent(),
                    from: from - shift(&local),
                    to: to - shift(&local),
                };
                return self.write(path, moved);
            }
        };
        let part = root.at(&path.0[depth..]).ok_or_else(gone)?;
        let default =
            part.field.and_then(|field| field.default).filter(|_| matches!(path.0.last(), Some(Step::Field(_))));
        let is_default =
            default.is_some_and(|default| default() == *part.value) && !(inherits && path.0.len() == depth + 1);
        let holder = path.parent().0.get(depth..).and_then(|steps| root.at(steps));
        if holder.is_some_and(|holder| matches!(holder.shape, Shape::Shorthand(_))) && !self.is_written(&path) {
            let whole = pruned(&path.parent())?;
            return self.write(&path.parent(), |local| Splice::Set(local, whole));
        }
        // Going back to a default that the saved file never spelled out leaves no trace.
        if is_default && (value == Value::Unset || !self.is_saved(&path)) {
            return self.erase(&path);
        }
        self.write(&path, |local| Splice::Set(local, value))
    }

    pub(super) fn is_saved(&self, path: &Path) -> bool {
        self.locate(path).is_some_and(|(file, local)| self.files[&file].saved.text_at(&local).is_some())
    }

    fn erase(&mut self, path: &Path) -> Outcome {
        if self.is_written(path) { self.write(path, Splice::Remove) } else { Ok(()) }
    }

    fn write(&mut self, path: &Path, splice: impl FnOnce(Path) -> Splice) -> Outcome {
        let (name, local) = self.locate(path).unwrap_or_else(|| (self.home_for(path), path.clone()));
        self.file(&name).source.parsed()?.edit(splice(local)).map_err(|error| format!("{name}: {error}"))?;
        self.index(&[name]);
        Ok(())
    }

    /// The file for something new: that of the asset whose name is most like its own, else one that suits its kind.
    pub(super) fn home_for(&self, path: &Path) -> Name {
        let key = Subject::of(path).and_then(|(subject, _)| subject.key().cloned());
        let neighbour = key.as_ref().and_then(|key| {
            let likeness = |name: &&Name| name.bytes().zip(key.name.bytes()).take_while(|(a, b)| a == b).count();
            let nearest = self.assets.names(key.kind).max_by_key(likeness)?;
            self.locate(&Subject::asset(key.kind, nearest.clone()).path())
        });
        let only = self.files().next().filter(|_| self.files().count() == 1).cloned();
        let only = only.filter(|_| key.as_ref().is_none_or(|key| key.kind != Kind::Note));
        let usual = match key.map(|key| key.kind) {
            Some(Kind::Bus | Kind::Duck | Kind::Snapshot | Kind::Impulse | Kind::Preset) => "mix.audiograph",
            Some(Kind::Note) => "notes.audiograph",
            Some(Kind::Event) => "events.audiograph",
            _ => "project.audiograph",
        };
        neighbour.map(|(file, _)| file).or(only).unwrap_or_else(|| usual.into())
    }
}
