//! Writing banks so that a failure or a kill leaves the old ones.

use std::fs::{self, File};
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};

use audiograph_schema::bank::{BankFile, BankWriter, FORMAT_VERSION, MAIN, Manifest, Region};

use super::{PackedBank, Packing, Part};
use crate::atomic::{self, Staged};
use crate::diagnostic::Diagnostic;

impl Packing {
    /// The bytes of one of its banks.
    pub fn bytes(&self, bank: &PackedBank) -> io::Result<Vec<u8>> {
        self.write_bank(bank, Cursor::new(Vec::with_capacity(bank.size as usize))).map(Cursor::into_inner)
    }

    /// Writes the banks that changed into `folder`, removes this project's obsolete ones, and returns how many it
    /// wrote. All are complete on disk before the first is moved into place.
    pub fn write(&self, folder: &Path) -> Result<usize, Diagnostic> {
        if !self.ok {
            return Err(Diagnostic::error("a build with errors cannot be written"));
        }
        let failed =
            |path: &Path, error: io::Error| Diagnostic::error(format!("cannot write {}: {error}", path.display()));
        if folder.is_file() {
            return Err(Diagnostic::error(format!("{} is a file; banks are written into a folder", folder.display())));
        }
        fs::create_dir_all(folder).map_err(|error| failed(folder, error))?;
        atomic::remove_abandoned(folder);
        let obsolete = self.obsolete(folder);
        let cannot_remove = |path: &Path, error: io::Error| {
            Diagnostic::error(format!("cannot remove the obsolete {}: {error}", path.display()))
        };
        for path in &obsolete {
            atomic::check_writable(path).map_err(|error| cannot_remove(path, error))?;
        }
        let mut staged = Vec::new();
        for bank in &self.banks {
            let path = folder.join(bank.file_name());
            if self.receipt(bank, &path).is_none_or(|(file, text)| fs::read_to_string(file).ok() != Some(text)) {
                let written = Staged::new(&path).and_then(|file| self.write_bank(bank, file));
                let synced = written.and_then(|mut file| file.sync().map(|()| file));
                staged.push((synced.map_err(|error| failed(&path, error))?, bank, path));
            }
        }
        // Main goes last, so that whoever watches it finds the others in place.
        let mut written = Vec::new();
        for (file, bank, path) in staged.into_iter().rev() {
            file.commit().map_err(|error| failed(&path, error))?;
            written.push((bank, path));
        }
        for (file, text) in written.iter().filter_map(|(bank, path)| self.receipt(bank, path)) {
            // Without a receipt the bank is only written again.
            atomic::make_parent(&file).ok();
            fs::write(file, text).ok();
        }
        for path in obsolete {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(cannot_remove(&path, error)),
                _ => {}
            }
        }
        self.cache.as_deref().into_iter().for_each(crate::media::trim);
        Ok(written.len())
    }

    fn write_bank<W: Write + Seek>(&self, bank: &PackedBank, out: W) -> io::Result<W> {
        let mut writer = BankWriter::new(out)?;
        for Part { hash, codec, name, .. } in &bank.parts {
            let path = &self.blobs.get(*hash)?.path;
            let damaged = |why: &str| io::Error::other(format!("the cache's copy of {name} {why}; build again"));
            let file = File::open(path).map_err(|error| damaged(&format!("cannot be read ({error})")))?;
            let mut reader = Hashing { file, hasher: blake3::Hasher::new() };
            let added = if codec.is_some() { writer.blob(*hash, &mut reader) } else { writer.bake(*hash, &mut reader) };
            let is_read = added.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::InvalidData);
            if is_read && *reader.hasher.finalize().as_bytes() != hash.0 {
                fs::remove_file(path).ok();
                return Err(damaged("was damaged, and has been removed"));
            }
            added?;
        }
        writer.finish(&bank.manifest)
    }

    /// A file in the cache, and the text that it has if the file at `path` is `bank`, untouched since it was written.
    fn receipt(&self, bank: &PackedBank, path: &Path) -> Option<(PathBuf, String)> {
        let (found, real) = (fs::metadata(path).ok()?, crate::real_path(path).ok()?);
        let name = blake3::hash(real.as_os_str().as_encoded_bytes()).to_hex();
        let mut manifest = blake3::Hasher::new();
        ciborium::into_writer(&bank.manifest, io::BufWriter::new(&mut manifest)).ok()?;
        let (version, stamp) = (env!("CARGO_PKG_VERSION"), (found.len(), found.modified().ok()?));
        let text = format!("{version} {FORMAT_VERSION} {} {stamp:?}", manifest.finalize());
        Some((self.cache.as_ref()?.join("written").join(&name[..32]), text))
    }

    /// The banks in `folder` that an earlier build of this project wrote, and that this one does not have.
    fn obsolete(&self, folder: &Path) -> Vec<PathBuf> {
        let read = |path: &Path| -> Option<Manifest> { Some(BankFile::read(&Region::open(path).ok()?).ok()?.manifest) };
        let old_main = std::cell::LazyCell::new(|| read(&folder.join(format!("{MAIN}.bank"))).unwrap_or_default());
        let is_obsolete = |path: &PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".bank"));
            // Where letter case is ignored, a bank renamed by case alone keeps its file.
            let is_current =
                |name: &str| self.banks.iter().any(|bank| bank.name().to_lowercase() == name.to_lowercase());
            name.filter(|name| !is_current(name) && path.is_file()).is_some_and(|name| {
                read(path).is_some_and(|found| {
                    let is_ours = found.project == self.banks[0].manifest.project || old_main.others.contains_key(name);
                    found.name.as_str() == name && is_ours
                })
            })
        };
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_obsolete).collect()
    }
}

struct Hashing {
    file: File,
    hasher: blake3::Hasher,
}

impl Read for Hashing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}
