//! What each system knows of a file that a copy cannot imitate.

use std::path::Path;
use std::{fs, io};

/// Of a file or a folder. Copying and unpacking can keep its size and date, but not these.
pub(crate) struct Entry {
    /// When anything about it last changed, its date included, in nanoseconds since 1970. FAT does not record that.
    pub changed: Option<i64>,
    /// Its number on the disk.
    pub number: u64,
}

impl Entry {
    #[cfg(unix)]
    pub fn of(_: &Path, found: &fs::Metadata) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;

        let changed = found.ctime().saturating_mul(1_000_000_000).saturating_add(found.ctime_nsec());
        Ok(Self { changed: Some(changed), number: found.ino() })
    }

    #[cfg(windows)]
    #[allow(unsafe_code)]
    pub fn of(path: &Path, _: &fs::Metadata) -> io::Result<Self> {
        use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};

        use windows_sys::Win32::Storage::FileSystem::{
            BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FileBasicInfo,
            GetFileInformationByHandle, GetFileInformationByHandleEx,
        };

        /// Windows counts tenths of a microsecond from 1601.
        const TICKS_TO_1970: i64 = 116_444_736_000_000_000;

        // With no access asked for, a program that is writing the file is not in the way. The flag admits folders.
        let file = fs::File::options().access_mode(0).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
        let (mut times, mut place) = (FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
        let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
        // SAFETY: the handle is open, and each call is given the struct that it fills. One that fails leaves zeros.
        unsafe {
            GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size);
            GetFileInformationByHandle(handle, &raw mut place);
        }
        Ok(Self {
            changed: (times.ChangeTime > 0).then(|| (times.ChangeTime - TICKS_TO_1970).saturating_mul(100)),
            number: u64::from(place.nFileIndexHigh) << 32 | u64::from(place.nFileIndexLow),
        })
    }

    #[cfg(not(any(unix, windows)))]
    pub fn of(_: &Path, _: &fs::Metadata) -> io::Result<Self> {
        Ok(Self { changed: None, number: 0 })
    }
}
