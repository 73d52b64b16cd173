//! Replacing files so that a crash at any moment leaves the old one or the new one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

/// How the name of an unfinished file starts.
const STAGED_PREFIX: &str = ".audiograph-staged-";
/// How long to wait before each new try at a rename that Windows refused.
const RETRIES_MS: [u64; 6] = [5, 15, 40, 100, 250, 600];
/// Windows' `ERROR_ACCESS_DENIED` and `ERROR_SHARING_VIOLATION`.
const IN_USE: [i32; 2] = [5, 32];
/// How a file system says that it lacks an operation. On macOS the first two differ.
#[cfg(unix)]
const UNSUPPORTED: [i32; 5] = [libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOSYS, libc::EINVAL, libc::ENOTTY];
/// Windows' `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
#[cfg(not(unix))]
const UNSUPPORTED: [i32; 2] = [1, 50];

/// A file being written beside its destination. Dropping it changes nothing.
pub struct Staged {
    file: BufWriter<NamedTempFile>,
    destination: PathBuf,
}

impl Staged {
    /// Starts a replacement for `path`. A link is followed, a read-only file is refused, and an existing file's permissions are kept.
    pub fn new(path: &Path) -> io::Result<Self> {
        let destination = crate::real_path(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&destination).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it exists and is not an ordinary file"));
        }
        check_writable(&destination)?;
        let folder = destination.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created as any new file is, since a temporary file's usual permissions would shut out other users.
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().prefix(STAGED_PREFIX).make_in(folder, create)?;
        // Tells `remove_abandoned` that it is in use. Not every file system has locks.
        file.as_file().try_lock().ok();
        if let Some(existing) = existing {
            if_supported(file.as_file().set_permissions(existing.permissions()))?;
        }
        Ok(Self { file: BufWriter::with_capacity(1 << 18, file), destination })
    }

    /// Stages `bytes`, unless the file already holds them: an untouched file triggers no rebuild of what reads it.
    pub fn if_changed(path: &Path, bytes: &[u8]) -> io::Result<Option<Self>> {
        if path.is_file() && fs::read(path).is_ok_and(|present| present == bytes) {
            return Ok(None);
        }
        let mut file = Self::new(path)?;
        file.write_all(bytes).map(|()| Some(file))
    }

    /// Puts what has been written on the disk, so that little can still fail in [`commit`](Self::commit).
    pub fn sync(&mut self) -> io::Result<()> {
        self.file.flush()?;
        if_supported(self.file.get_ref().as_file().sync_data())
    }

    /// Moves the finished file into place.
    pub fn commit(mut self) -> io::Result<()> {
        self.sync()?;
        let mut file = self.file.into_inner()?;
        if cfg!(windows) {
            // There a lock keeps readers out, and they come as soon as the file has its name.
            file.as_file().unlock().ok();
        }
        rename(&mut file, &self.destination)
    }
}

/// Fails if `path` is a file that may not be changed. Unix would let it be replaced, moved or removed all the same.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let Some(found) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else { return Ok(()) };
    // The mode alone does not show a file that only another user may write.
    let is_denied = |error: io::Error| error.kind() == io::ErrorKind::PermissionDenied;
    if found.permissions().readonly() || File::options().write(true).open(path).is_err_and(is_denied) {
        let reason = "it is read-only; check it out, or make it writable";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, reason));
    }
    Ok(())
}

/// Network shares and FUSE mounts may be unable to sync or to keep permissions, and still hold the file.
fn if_supported(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.raw_os_error().is_some_and(|code| UNSUPPORTED.contains(&code)) => Ok(()),
        other => other,
    }
}

/// Gives a temporary file its lasting name.
///
/// On Windows, tempfile's `persist` takes no long path, and cannot replace a bank that a game is streaming from. The
/// standard library does both. A virus scanner or an indexer can still hold either file for a moment.
pub(crate) fn rename(file: &mut NamedTempFile, to: &Path) -> io::Result<()> {
    let mut retries = RETRIES_MS.into_iter();
    while let Err(error) = fs::rename(file.path(), to) {
        let is_in_use = cfg!(windows) && error.raw_os_error().is_some_and(|code| IN_USE.contains(&code));
        match retries.next() {
            Some(ms) if is_in_use => thread::sleep(Duration::from_millis(ms)),
            _ => return Err(error),
        }
    }
    file.disable_cleanup(true);
    Ok(())
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Staged {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Removes the unfinished files that killed processes left in `folder`.
pub(crate) fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // An empty one may be so new that it is not locked yet.
        let is_begun = |found: fs::Metadata| found.len() > 0 || found.modified().is_ok_and(is_old);
        if entry.file_name().to_string_lossy().starts_with(STAGED_PREFIX)
            && entry.metadata().is_ok_and(is_begun)
            && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok())
        {
            fs::remove_file(entry.path()).ok();
        }
    }
}

fn is_old(time: std::time::SystemTime) -> bool {
    time.elapsed().is_ok_and(|age| age.as_secs() > 60)
}

/// Makes the folder that a file is to go in, and any above it.
pub fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Replaces a file, unless it already holds `bytes`.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Staged::if_changed(path, bytes)?.map_or(Ok(()), Staged::commit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_only_file_is_refused_unless_it_would_not_change() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ids.h");
        fs::write(&path, "kept").unwrap();
        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert!(write_if_changed(&path, b"new").unwrap_err().to_string().contains("read-only"));
        write_if_changed(&path, b"kept").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"kept");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_sync_that_is_not_supported_is_no_failure_and_a_full_disk_is() {
        // A pipe cannot be synced either.
        let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(pipe.sync_data().is_err() && if_supported(pipe.sync_data()).is_ok());
        let passes = |code| if_supported(Err(io::Error::from_raw_os_error(code))).is_ok();
        assert_eq!([libc::ENOTSUP, libc::ENOSPC, libc::EIO].map(passes), [true, false, false]);
    }
}
