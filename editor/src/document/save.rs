//! Saving, in three parts, so that the one which waits for the disk can run on another thread.

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use audiograph_compiler::edit::Renames;
use audiograph_compiler::glob::normalise;
use audiograph_compiler::on_disk;
use audiograph_compiler::text::{self, Encoding, Text};
use audiograph_schema::Name;

use super::{Body, Document, Outcome, TRASH, disk, folders};

/// One file to write.
struct Write {
    name: Name,
    /// What the disk should hold now.
    base: std::sync::Arc<str>,
    body: Body,
    encoding: Encoding,
    stated_encoding: Option<String>,
}

/// What was unsaved at one moment.
pub struct Saving {
    root: PathBuf,
    writes: Vec<Write>,
    moves: Renames,
}

/// What became of it.
#[derive(Default)]
pub struct Saved {
    /// Files that another program had changed. If there are any, nothing was done.
    newer: Vec<(Name, Text)>,
    /// Each rename on disk, in order.
    moved: Vec<(Name, Name)>,
    written: Vec<(Name, Body)>,
    count: usize,
    failure: Option<String>,
}

impl Saved {
    pub fn failed(why: String) -> Self {
        Saved { failure: Some(why), ..Saved::default() }
    }
}

impl Document {
    /// Edits may go on until [`finish_save`](Self::finish_save), and stay unsaved.
    pub fn begin_save(&mut self) -> Saving {
        self.end_step();
        self.is_saving = true;
        let write = |(name, file): (&Name, &super::File)| Write {
            name: name.clone(),
            base: file.saved.text().clone(),
            body: file.source.clone(),
            encoding: file.encoding,
            stated_encoding: self.stated_encoding(name),
        };
        let mut writes: Vec<_> = self.files.iter().filter(|(_, file)| file.is_dirty()).map(write).collect();
        // Files that grow go first, and a failure stops the rest, so that a moved asset is always in some file on disk.
        writes.sort_by_key(|write| write.base.len() as isize - write.body.text().len() as isize);
        Saving { root: self.root.clone(), writes, moves: self.moves.clone() }
    }

    /// The `encoding` of the line table that has this file.
    pub(super) fn stated_encoding(&self, file: &str) -> Option<String> {
        self.assets.dialogue.values().find(|table| normalise(&table.file) == file)?.encoding.clone()
    }

    /// How many files were saved. `None` if what was newer on disk has been merged, and the save should begin again.
    pub fn finish_save(&mut self, saved: Saved) -> Outcome<Option<usize>> {
        self.is_saving = false;
        self.saved_at = Some(Instant::now());
        self.revision += 1;
        for (from, to) in saved.moved {
            let wanted = self.moves.remove(&from).unwrap_or(from);
            self.moves.extend((wanted != to).then_some((to, wanted)));
        }
        saved.written.into_iter().for_each(|(name, body)| self.file(&name).saved = body);
        let is_done = saved.newer.is_empty();
        for (name, text) in saved.newer {
            self.end_step();
            self.take_in(&name, text);
            self.end_step();
        }
        match (saved.failure, self.conflict()) {
            (Some(why), _) => Err(why),
            (_, Some((name, ..))) if !is_done => {
                Err(format!("{name} was not saved: it has changed on disk in the same place"))
            }
            _ => Ok(is_done.then_some(saved.count)),
        }
    }
}

impl Saving {
    pub fn run(self) -> Saved {
        let mut saved = Saved { count: self.writes.len() + self.moves.len(), ..Saved::default() };
        saved.failure = self.attempt(&mut saved).err();
        // The sources on disk still name the old paths.
        while let Some((from, to)) = saved.moved.last().filter(|_| saved.failure.is_some() && saved.written.is_empty())
            && self.rename(to, from).is_ok()
        {
            saved.moved.pop();
        }
        if saved.failure.is_some() && saved.moved.is_empty() {
            _ = folders::respell(&self.root, self.moves.keys().map(|file| &**file));
        }
        saved
    }

    fn attempt(&self, saved: &mut Saved) -> Outcome {
        for Write { name, base, stated_encoding, .. } in &self.writes {
            let read = disk::read(&self.root, name, stated_encoding.as_deref());
            let read = read.map_err(|why| format!("{name} was not saved: {why}"))?;
            saved.newer.extend((read.text != **base).then(|| (name.clone(), read)));
        }
        if !saved.newer.is_empty() {
            return Ok(());
        }
        self.check_writable()?;
        self.move_files(&mut saved.moved)?;
        for write in &self.writes {
            self.write(write).map_err(|why| format!("{} was not saved: {why}", write.name))?;
            saved.written.push((write.name.clone(), write.body.clone()));
        }
        Ok(())
    }

    /// Refuses before anything is touched, since half of a rename on disk would not build. A file that another is moved
    /// onto is replaced just as one that is written.
    fn check_writable(&self) -> Outcome {
        let replaced = self.moves.values().filter(|to| self.moves.contains_key(*to));
        for name in self.writes.iter().map(|write| &write.name).chain(replaced) {
            let writable = audiograph_compiler::atomic::check_writable(&on_disk(&self.root, name));
            writable.map_err(|why| format!("{name} was not saved: {why}"))?;
        }
        Ok(())
    }

    fn move_files(&self, moved: &mut Vec<(Name, Name)>) -> Outcome {
        // One that another program has taken away meanwhile leaves nothing to do but to forget it.
        let (present, gone): (Vec<_>, Vec<_>) =
            self.moves.iter().partition(|(from, _)| on_disk(&self.root, from).exists());
        moved.extend(gone.into_iter().map(|(from, to)| (from.clone(), to.clone())));
        let mut step = |from: &Name, to: &Name| {
            self.rename(from, to).map_err(|why| format!("{from} was not moved to {to}: {why}"))?;
            moved.push((from.clone(), to.clone()));
            Outcome::Ok(())
        };
        let mut blocked = Vec::new();
        for (from, to) in present {
            // What is in the way may be about to move too, or may be the file itself in another letter case.
            if on_disk(&self.root, to).exists() {
                let aside = Name::from(format!("{from}.moving"));
                step(from, &aside)?;
                blocked.push((aside, to));
            } else {
                step(from, to)?;
            }
        }
        blocked.iter().try_for_each(|(aside, to)| step(aside, to))?;
        folders::respell(&self.root, self.moves.values().map(|file| &**file))
    }

    /// Never replaces a file. A folder that it leaves empty goes too.
    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        let target = on_disk(&self.root, to);
        if target.symlink_metadata().is_ok() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, "another file is there"));
        }
        audiograph_compiler::atomic::make_parent(&target)?;
        if to.starts_with(TRASH) {
            super::make_trash(&self.root)?;
        }
        fs::rename(on_disk(&self.root, from), target)?;
        let mut folders = Path::new(from).ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
        _ = folders.try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
        Ok(())
    }

    fn write(&self, Write { name, body, encoding, .. }: &Write) -> io::Result<()> {
        let path = on_disk(&self.root, name);
        if body.text().is_empty() {
            // The step that made the file has been undone.
            return fs::remove_file(&path);
        }
        audiograph_compiler::atomic::make_parent(&path)?;
        text::write(&path, body.text(), *encoding)
    }
}
