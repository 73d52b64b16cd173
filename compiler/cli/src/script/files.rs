//! The texts that a script changes: reading them, checking the result, and writing it.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use audiograph_compiler::atomic::{self, Staged};
use audiograph_compiler::text::{self, Encoding, Text};
use audiograph_compiler::{Diagnostic, Options, SOURCE_EXTENSION, Session, Source, on_disk, source_files};
use audiograph_schema::Name;
use audiograph_tools::{Failure, Outcome};

use super::Answer;

pub struct Files {
    root: PathBuf,
    /// Never empty.
    pub sources: BTreeMap<Name, Source>,
    pub scenes: BTreeMap<Name, String>,
    read: BTreeMap<Name, Text>,
}

impl Files {
    pub fn read(root: &Path) -> Result<Self, Failure> {
        let mut files =
            Self { root: root.into(), sources: BTreeMap::new(), scenes: BTreeMap::new(), read: BTreeMap::new() };
        for name in source_files(root) {
            let read = text::read(&on_disk(root, &name)).map_err(|error| error.in_file(&name))?;
            files.sources.insert(name.clone(), Source::new(&*read.text));
            files.read.insert(name, read);
        }
        if files.sources.is_empty() {
            return Err(format!("there is no .{SOURCE_EXTENSION} file in {}", root.display()).into());
        }
        let scenes = std::fs::read_dir(root.join("scenes")).into_iter().flatten().flatten();
        let scenes = scenes.map(|entry| Name::from(format!("scenes/{}", entry.file_name().display())));
        for name in scenes.filter(|name| name.ends_with(".ron")) {
            let read = text::read(&on_disk(root, &name)).map_err(|error| error.in_file(&name))?;
            files.scenes.insert(name.clone(), read.text.clone());
            files.read.insert(name, read);
        }
        Ok(files)
    }

    pub fn first(&self) -> Name {
        self.sources.keys().next().cloned().unwrap_or_default()
    }

    fn changed(&self) -> impl Iterator<Item = (&Name, &str)> {
        let sources = self.sources.iter().map(|(name, source)| (name, &**source.text()));
        let all = sources.chain(self.scenes.iter().map(|(name, text)| (name, text.as_str())));
        all.filter(|(name, text)| self.read.get(*name).is_none_or(|read| read.text != *text))
    }

    /// Fails if the changes bring an error. Those that the project had before do not count, so that a script can mend
    /// them one at a time.
    pub fn check(&self) -> Outcome {
        if self.changed().next().is_none() {
            return Ok(());
        }
        let errors = |session: &mut Session| {
            let build = session.compile();
            Vec::from_iter(session.pack(&build).diagnostics.into_iter().filter(Diagnostic::is_error))
        };
        let mut session = Session::open(&self.root, Options::default())?;
        self.sources.iter().for_each(|(name, source)| session.set_source(name.clone(), Some(source.text().clone())));
        let mut new = errors(&mut session);
        if !new.is_empty() {
            self.sources.keys().for_each(|name| session.set_source(name.clone(), None));
            for old in errors(&mut session) {
                new.iter().position(|error| error.message == old.message).map(|at| new.remove(at));
            }
        }
        if new.is_empty() {
            return Ok(());
        }
        audiograph_tools::report(&new, &self.root);
        Err("nothing was changed, since the project would not build".to_owned().into())
    }

    /// Every file is on the disk beside its place before the first is moved there.
    pub fn write(&self) -> Outcome {
        let stage = |(name, new): (&Name, &str)| {
            let (path, old) = (on_disk(&self.root, name), self.read.get(name));
            let is_as_read = match old {
                Some(old) => text::read(&path).is_ok_and(|now| now.text == old.text),
                None => !path.exists(),
            };
            if !is_as_read {
                return Err(format!("nothing was changed, since another program has written {name} meanwhile"));
            }
            let staged = atomic::make_parent(&path).and_then(|()| Staged::new(&path)).and_then(|mut staged| {
                staged.write_all(&text::encode(new, old.map_or(Encoding::Utf8, |old| old.encoding)))?;
                staged.sync().map(|()| (name.clone(), staged))
            });
            staged.map_err(|error| format!("nothing was changed, since {name} cannot be written: {error}"))
        };
        for (name, staged) in self.changed().map(stage).collect::<Answer<Vec<_>>>()? {
            staged.commit().map_err(|error| format!("{name} was not replaced: {error}"))?;
        }
        Ok(())
    }
}

/// The name of a source inside the project, with or without its extension.
pub fn source_name(file: &str) -> Answer<Name> {
    let path = file.replace('\\', "/");
    let stem = path.strip_suffix(&format!(".{SOURCE_EXTENSION}")).unwrap_or(&path);
    if stem.split('/').any(|part| part.is_empty() || part.starts_with('.') || part.contains(':')) {
        return Err(format!("{file:?} is not a file inside the project"));
    }
    Ok(format!("{stem}.{SOURCE_EXTENSION}").into())
}
