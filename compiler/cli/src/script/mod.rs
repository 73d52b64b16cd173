//! Changes to a project's sources that a script asks for. They are made in memory, checked, and then written together.

mod address;
mod files;
mod request;

use std::path::Path as FilePath;

use address::Address;
use audiograph_compiler::edit::{self, Edit, Renames};
use audiograph_compiler::{MAX_LIKE_DEPTH, SOURCE_EXTENSION, Source, suggest};
use audiograph_schema::describe::{Describe, Path, Shape, Step, Value};
use audiograph_schema::{AssetKey, Kind, MASTER, Name, Note, check};
use audiograph_tools::scene::format::Scene;
use audiograph_tools::{Failure, Outcome};
use files::Files;
pub use request::{Request, Verb};

type Answer<T = ()> = Result<T, String>;

pub struct Project {
    files: Files,
}

impl Project {
    pub fn open(folder: &FilePath) -> Result<Self, Failure> {
        Files::read(folder).map(|files| Self { files })
    }

    /// Writes what has changed, unless that would give the project a new error.
    pub fn finish(self, dry_run: bool) -> Outcome {
        self.files.check()?;
        if dry_run { Ok(()) } else { self.files.write() }
    }

    /// Returns the answer to a `get`.
    pub fn carry_out(&mut self, Request { verb, asset, field }: &Request) -> Answer<Option<String>> {
        let field = field.as_deref().unwrap_or_default();
        if let (Verb::Get, Some(&kind)) = (verb, Kind::SECTIONS.iter().find(|kind| kind.section() == asset)) {
            return Ok(Some(self.names(kind).join("\n")));
        }
        let address = Address::parse(asset)?;
        match verb {
            Verb::Get => return self.get(&address, field).map(Some),
            Verb::Set(value) => self.set(&address, field, value),
            Verb::Add { value, file } => match &address {
                Address::Asset(key) if field.is_empty() => self.add_asset(key, value, file.as_deref()),
                _ => self.add_item(&address, field, value),
            },
            Verb::Rename(name) => self.rename(&address, name),
            Verb::Remove => self.remove(&address, field),
        }
        .map(|()| None)
    }

    fn names(&self, kind: Kind) -> Vec<&str> {
        let keys = self.files.sources.values().flat_map(Source::keys).filter(|key| key.kind == kind);
        let mut names: Vec<_> = keys.map(|key| key.name.as_str()).collect();
        names.sort_unstable();
        names
    }

    fn home(&self, key: &AssetKey) -> Option<&Name> {
        self.files.sources.iter().find(|(_, source)| source.defines(key)).map(|(file, _)| file)
    }

    /// The file for something new: that of the name most like its own, or else the first.
    fn new_home(&self, key: &AssetKey) -> Name {
        let likeness = |name: &&str| name.bytes().zip(key.name.bytes()).take_while(|(a, b)| a == b).count();
        let nearest = self.names(key.kind).into_iter().max_by_key(likeness);
        match nearest.and_then(|name| self.home(&AssetKey::new(key.kind, name))) {
            Some(file) => file.clone(),
            None if key.kind == Kind::Note => format!("notes.{SOURCE_EXTENSION}").into(),
            None => self.files.first(),
        }
    }

    fn missing(&self, key: &AssetKey) -> String {
        let near = suggest::nearest(&key.name, self.names(key.kind));
        format!(
            "no source defines the {key}{}",
            near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default()
        )
    }

    /// The file that holds what `address` and `field` lead to, and what is there.
    fn find(&self, address: &Address, field: &str) -> Answer<(Name, address::Found)> {
        let sources = || self.files.sources.iter();
        let (file, top, value, shape, field) = match address {
            Address::Asset(key) => {
                let written = self.home(key).map(|file| (file, self.files.sources[file].assets()));
                let (file, value) = match written.map(|(file, assets)| (file, assets.get(key.kind, &key.name))) {
                    Some((file, Some(asset))) => (file.clone(), asset.value()),
                    Some((file, None)) => return Err(format!("the {key} in {file} has a mistake; `check` shows it")),
                    None if key.kind == Kind::Note => (self.new_home(key), Note::default().to_value()),
                    None if *key == AssetKey::new(Kind::Bus, MASTER) => {
                        (self.new_home(key), audiograph_schema::Bus::default().to_value())
                    }
                    None => return Err(self.missing(key)),
                };
                (file, check::path_of(key), value, key.kind.shape(), field.to_owned())
            }
            Address::Project => {
                let written =
                    sources().find_map(|(file, source)| Some((file.clone(), source.assets().project.clone()?)));
                let (file, project) = written.unwrap_or((self.files.first(), Default::default()));
                let top = Path(vec![Step::Field("project")]);
                (file, top, project.to_value(), audiograph_schema::Project::shape(), field.to_owned())
            }
            Address::Imports => {
                let (file, field) = self.rule_home(field)?;
                let rules = self.files.sources[&file].assets().imports.to_value();
                let shape = Vec::<audiograph_schema::ImportRule>::shape();
                (file, Path(vec![Step::Field("imports")]), rules, shape, field)
            }
        };
        Ok((file, address::follow(top, value, shape, &field)?))
    }

    /// Import rules are numbered across the files. Gives the file of the one that `field` starts with, or else of the
    /// last, and `field` as that file numbers them.
    fn rule_home(&self, field: &str) -> Answer<(Name, String)> {
        let counts = self.files.sources.iter().map(|(file, source)| (file, source.assets().imports.len()));
        let mut counts = counts.filter(|(_, count)| *count > 0);
        if field.is_empty() {
            return Ok((counts.next_back().map_or(self.files.first(), |(file, _)| file.clone()), String::new()));
        }
        let (first, rest) = field.split_at(field.find('.').unwrap_or(field.len()));
        let mut index: usize =
            first.parse().map_err(|_| format!("import rules go by number, from 0, not {first:?}"))?;
        for (file, count) in counts {
            match index.checked_sub(count) {
                Some(later) => index = later,
                None => return Ok((file.clone(), format!("{index}{rest}"))),
            }
        }
        Err(format!("there is no import rule {first}"))
    }

    /// The event from which `address` takes the field that `path` starts with, if it leaves that out.
    fn giver(&self, address: &Address, file: &Name, path: &Path) -> Option<Address> {
        let Address::Asset(key @ AssetKey { kind: Kind::Event, .. }) = address else { return None };
        let (source, own) = (self.files.sources.get(file)?, Path(path.0.get(..3)?.to_vec()));
        let like = source.assets().events.get(&key.name)?.like.as_ref().filter(|_| source.text_at(&own).is_none())?;
        Some(Address::Asset(AssetKey::new(Kind::Event, like.name.clone())))
    }

    fn get(&self, address: &Address, field: &str) -> Answer<String> {
        if matches!(address, Address::Imports) && field.is_empty() {
            let rules = self.files.sources.values().flat_map(|source| source.assets().imports.clone());
            return Ok(Vec::from_iter(rules)
                .to_value()
                .pruned(Vec::<audiograph_schema::ImportRule>::shape())
                .to_string());
        }
        let (mut address, first) = (address.clone(), field.split('.').next().unwrap_or_default());
        for _ in 0..MAX_LIKE_DEPTH {
            let (file, found) = self.find(&address, first)?;
            match self.giver(&address, &file, &found.path) {
                Some(giver) => address = giver,
                None => break,
            }
        }
        let (file, found) = self.find(&address, field)?;
        let written = self.files.sources.get(&file).and_then(|source| source.text_at(&found.path));
        Ok(match (found.value, written) {
            (Value::Text(text), _) => text,
            (_, Some(text)) => text.to_owned(),
            (value, None) => value.pruned(found.shape).to_string(),
        })
    }

    /// Refuses a change inside an inherited field, which would drop the rest of that field.
    fn check_own(&self, address: &Address, file: &Name, path: &Path) -> Answer {
        match self.giver(address, file, path).filter(|_| path.0.len() > 3) {
            Some(_) => Err(format!("{} comes from `like`; set the whole of it", Path(path.0[..3].to_vec()))),
            None => Ok(()),
        }
    }

    fn edit(&mut self, file: &Name, edit: Edit) -> Answer {
        let source = self.files.sources.entry(file.clone()).or_insert_with(|| Source::new(""));
        source.edit(edit).map_err(|error| format!("{file}: {error}"))
    }

    fn set(&mut self, address: &Address, field: &str, value: &str) -> Answer {
        if field.is_empty() {
            return Err("`set` needs a `field`".into());
        }
        let (file, found) = self.find(address, field)?;
        self.check_own(address, &file, &found.path)?;
        self.edit(&file, Edit::SetText(found.path, spelled(value, found.shape)))
    }

    fn add_asset(&mut self, key: &AssetKey, value: &str, file: Option<&str>) -> Answer {
        if let Some(home) = self.home(key) {
            return Err(format!("{home} has the {key} already"));
        }
        let file = file.map_or_else(|| Ok(self.new_home(key)), files::source_name)?;
        self.edit(&file, Edit::SetText(check::path_of(key), value.into()))
    }

    fn add_item(&mut self, address: &Address, field: &str, value: &str) -> Answer {
        let (file, found) = self.find(address, field)?;
        let (Shape::List(item), Value::List(items)) = (found.shape, &found.value) else {
            return Err(format!("{} is not a list; use `set`", found.path));
        };
        let end = found.path.then(Step::Index(items.len()));
        self.check_own(address, &file, &end)?;
        self.edit(&file, Edit::InsertText(end, spelled(value, item())))
    }

    fn rename(&mut self, address: &Address, name: &str) -> Answer {
        let Address::Asset(key) = address else { return Err("only an asset has a name".into()) };
        if *key == AssetKey::new(Kind::Bus, MASTER) || AssetKey::new(key.kind, name) == AssetKey::new(Kind::Bus, MASTER)
        {
            return Err("the master bus keeps its name".into());
        }
        self.home(key).ok_or_else(|| self.missing(key))?;
        let renames = Renames::from([(key.name.clone(), name.into())]);
        for (file, scene) in &mut self.files.scenes {
            let renamed = edit::rename_in_scene(scene, Scene::shape(), key.kind, &renames);
            *scene = renamed.map_err(|error| format!("{file}: {error}"))?;
        }
        edit::rename_all(self.files.sources.values_mut(), key.kind, &renames).map_err(|error| error.to_string())
    }

    fn remove(&mut self, address: &Address, field: &str) -> Answer {
        match address {
            Address::Asset(key) if field.is_empty() => {
                self.home(key).ok_or_else(|| self.missing(key))?;
                for key in [key.clone(), Note::key_for(key)] {
                    if let Some(file) = self.home(&key).cloned() {
                        self.edit(&file, Edit::Remove(check::path_of(&key)))?;
                    }
                }
                Ok(())
            }
            _ if field.is_empty() => Err("name the field or the rule to remove".into()),
            _ => {
                let (file, found) = self.find(address, field)?;
                self.check_own(address, &file, &found.path)?;
                let is_written = self.files.sources.get(&file).is_some_and(|it| it.text_at(&found.path).is_some());
                if is_written { self.edit(&file, Edit::Remove(found.path)) } else { Ok(()) }
            }
        }
    }
}

/// `value` as a source has it. A text is always taken as it is, whatever it looks like.
fn spelled(value: &str, shape: Shape) -> String {
    if matches!(shape, Shape::Text | Shape::Ref(_)) { Value::Text(value.into()).to_string() } else { value.into() }
}
