//! Changes to whole assets, which may reach into every file.

use std::collections::BTreeSet;

use audiograph_compiler::Source;
use audiograph_compiler::edit::{self, Edit as Splice, EditError, Renames};
use audiograph_compiler::glob::Glob;
use audiograph_schema::describe::{Describe, Path, Shape, Value};
use audiograph_schema::limits::MAX_NAME_BYTES;
use audiograph_schema::{AssetKey, Kind, MASTER, Name, Node, check};
use audiograph_tools::scene::format::Scene;

use super::{Document, FileKind, Outcome};
use crate::model::{Edit, Part, Subject, words};

impl Document {
    /// Why a new asset cannot have this name, if it cannot.
    pub fn check_name(&self, key: &AssetKey) -> Outcome {
        match &key.name {
            name if name.trim().is_empty() => Err("Type a name.".into()),
            name if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) => {
                Err(format!("A name has at most {MAX_NAME_BYTES} bytes, and no control characters."))
            }
            name if key.kind == Kind::Parameter && name.starts_with('@') => {
                Err("Only built-in parameters start with @.".into())
            }
            _ if self.contains(key) => Err(format!("The {key} exists already.")),
            _ => Ok(()),
        }
    }

    /// `name`, or `name` with the first number that makes it free.
    pub fn free_name(&self, kind: Kind, name: &str) -> Name {
        let numbered = (2..).map(|number| Name::from(format!("{name}_{number}")));
        let mut candidates = std::iter::once(name.into()).chain(numbered);
        candidates.find(|name| !self.contains(&AssetKey::new(kind, name.clone()))).unwrap_or_default()
    }

    pub fn create(&mut self, key: &AssetKey, value: Value) -> Outcome {
        self.check_name(key)?;
        if key.kind == Kind::LineTable {
            return self.change(&format!("creating {}", key.name), |document| document.create_table(&key.name, None));
        }
        self.edit_as(&format!("creating {}", key.name), &[Edit::Set(check::path_of(key), value)])
    }

    /// Renames assets of one kind, and every reference to them.
    pub fn rename(&mut self, kind: Kind, renames: &Renames) -> Outcome {
        renames.values().try_for_each(|name| self.check_name(&AssetKey::new(kind, name.clone())))?;
        if kind == Kind::Bus && renames.contains_key(MASTER) {
            return Err("The master bus keeps its name.".into());
        }
        self.change(&format!("renaming {}", words::some(renames.keys(), "asset")), |document| {
            document.rewrite_scenes(|scene| edit::rename_in_scene(scene, Scene::shape(), kind, renames))?;
            edit::rename_all(document.sources(), kind, renames).map_err(|error| error.to_string())
        })
    }

    /// Renames one of a parameter's labels, in every case, section, rule and scene that has it.
    pub fn rename_label(&mut self, parameter: &str, old: &str, new: &str) -> Outcome {
        fn follows(node: &Node, parameter: &str) -> bool {
            matches!(node, Node::Music(music) if music.parameter.as_deref() == Some(parameter))
                || node.children().any(|inner| follows(inner, parameter))
        }
        let events = self.assets.events.clone();
        let pieces =
            events.iter().filter(|(_, event)| event.play.as_ref().is_some_and(|play| follows(play, parameter)));
        let pieces: Vec<_> = pieces.map(|(name, _)| name.as_str()).collect();
        self.change(&format!("renaming {old}"), |document| {
            document.rewrite_scenes(|scene| edit::rename_label_in_scene(scene, parameter, &pieces, old, new))?;
            edit::rename_label(document.sources(), parameter, old, new).map_err(|error| error.to_string())
        })
    }

    pub(super) fn rewrite_scenes(&mut self, rewrite: impl Fn(&str) -> Result<String, EditError>) -> Outcome {
        for (scene, file) in self.files.iter_mut().filter(|(name, _)| FileKind::of(name) == FileKind::Scene) {
            let text = rewrite(file.source.text()).map_err(|error| format!("{scene}: {error}"))?;
            file.source.set_text(text);
        }
        Ok(())
    }

    pub(super) fn sources(&mut self) -> impl Iterator<Item = &mut Source> {
        self.files.values_mut().filter_map(|file| file.source.parsed().ok())
    }

    /// Copies an asset's text under a free name, which it returns.
    pub fn duplicate(&mut self, key: &AssetKey) -> Outcome<AssetKey> {
        let copy = AssetKey::new(key.kind, self.free_name(key.kind, &key.name));
        let (file, path) = self.home(key)?;
        self.change(&format!("duplicating {}", key.name), |document| {
            let source = document.file(&file).source.parsed()?;
            let text = source.text_at(&path).unwrap_or_default().to_owned();
            source.edit(Splice::SetText(check::path_of(&copy), text)).map_err(|error| format!("{file}: {error}"))
        })?;
        Ok(copy)
    }

    /// Moves an asset, with its comments, to a file that need not exist yet.
    pub fn move_to_file(&mut self, key: &AssetKey, to: &str) -> Outcome {
        let stem = to.trim().replace('\\', "/");
        let stem = stem.strip_suffix(".audiograph").unwrap_or(&stem);
        if stem.split('/').any(|part| part.is_empty() || part.starts_with('.') || part.contains(':')) {
            return Err(format!("{to:?} is not a file inside the project."));
        }
        let (to, (from, _)) = (Name::from(format!("{stem}.audiograph")), self.home(key)?);
        if to == from {
            return Ok(());
        }
        self.change(&format!("moving {}", key.name), |document| {
            let text = document.file(&from).source.parsed()?.cut(key).map_err(|error| format!("{from}: {error}"))?;
            document.file(&to).source.parsed()?.paste(key.kind, &text).map_err(|error| format!("{to}: {error}"))
        })
    }

    fn home(&self, key: &AssetKey) -> Outcome<(Name, Path)> {
        self.locate(&check::path_of(key)).ok_or_else(|| format!("No file defines the {key}."))
    }
    /// Every place that names one of `keys`. `audio` is the project's audio files.
    pub fn uses(&self, keys: &[AssetKey], audio: &[Name]) -> Vec<Path> {
        let of_kind = |kind| keys.iter().filter(|key| key.kind == kind).map(|key| &key.name).collect::<BTreeSet<_>>();
        let (files, events, mut found) = (of_kind(Kind::Clip), of_kind(Kind::Event), Vec::new());
        if !files.is_empty() {
            let named = self.file_references().into_iter().filter(|(_, text)| names_any(text, &files));
            let spoken = self.script().recordings(audio).into_iter().filter(|line| files.contains(&line.file));
            found.extend(named.map(|(path, _)| path).chain(spoken.map(|line| line.path)));
        }
        let keys: BTreeSet<_> = keys.iter().filter(|key| key.kind != Kind::Clip).collect();
        let mut search = |subject: Subject, value: Value| {
            Part::new(&value, subject.shape(), None).walk(&subject.path(), &mut |path, part| {
                let is_use = match part.shape {
                    Shape::Ref(kind) => keys.contains(&AssetKey::new(kind, part.text())),
                    _ => subject.kind() == Some(Kind::Bank) && names_any(part.text(), &events),
                };
                found.extend(is_use.then(|| path.clone()));
            });
        };
        search(Subject::Project, self.value(&Subject::Project).unwrap_or(Value::Unset));
        let mut references = Vec::new();
        for (owner, asset) in self.assets.iter().filter(|_| !keys.is_empty()) {
            // A bank names its events by globs, which the schema's own list of references cannot follow.
            if owner.kind == Kind::Bank {
                search(Subject::Asset(owner), asset.value());
            } else {
                let uses = check::uses(&owner, asset).into_iter().filter(|used| keys.contains(&used.target));
                references.extend(uses.map(|used| used.path));
            }
        }
        found.extend(references);
        found
    }
}

fn names_any(text: &str, names: &BTreeSet<&Name>) -> bool {
    let glob = Glob::is_pattern(text).then(|| Glob::new(text));
    glob.map_or_else(|| names.contains(&Name::from(text)), |glob| names.iter().any(|name| glob.matches(name)))
}
