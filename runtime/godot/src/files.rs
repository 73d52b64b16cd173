//! Reads banks through Godot's file system, so that they stream from an exported game's pack.

use std::io::{self, Read, Seek, SeekFrom};

use audiograph_runtime::{Bank, BankError};
use godot::{
    classes::{Engine, FileAccess, file_access::ModeFlags},
    global::Error as Code,
    prelude::*,
};

use crate::settings;

struct File(Gd<FileAccess>);

// SAFETY: nothing else has the `FileAccess`, and Godot lets any one thread at a time use one.
unsafe impl Send for File {}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.0.get_buffer(buffer.len() as i64);
        buffer[..bytes.len()].copy_from_slice(bytes.as_slice());
        Ok(bytes.len())
    }
}

impl Seek for File {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.0.get_length().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.0.get_position().checked_add_signed(offset),
        };
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.0.seek(position);
        Ok(position)
    }
}

pub fn path_of(bank: &str) -> String {
    settings::banks_folder().path_join(&format!("{bank}.bank")).to_string()
}

/// The names of the banks in the folder.
pub fn names() -> Vec<String> {
    let folder = godot::classes::DirAccess::open(&settings::banks_folder());
    let files = folder.map(|folder| folder.get_files()).unwrap_or_default();
    files.as_slice().iter().filter_map(|file| file.to_string().strip_suffix(".bank").map(String::from)).collect()
}

pub fn open(path: &str) -> Result<Bank, BankError> {
    let unreadable = |reason, io| BankError::Unreadable { origin: path.into(), reason, io };
    let Some(file) = FileAccess::open(path, ModeFlags::READ) else {
        return Err(match FileAccess::get_open_error() {
            Code::ERR_FILE_NOT_FOUND => unreadable("there is no such file".into(), Some(io::ErrorKind::NotFound)),
            code => unreadable(format!("it cannot be opened ({code:?})"), Some(io::ErrorKind::Other)),
        });
    };
    // The editor keeps no file open, since the next build must replace it.
    let bank = match Engine::singleton().is_editor_hint() {
        true => Bank::from_bytes(FileAccess::get_file_as_bytes(path).to_vec()),
        false => Bank::from_reader(File(file)),
    };
    bank.map_err(|error| match error {
        BankError::Unreadable { reason, io, .. } => unreadable(reason, io),
        error => error,
    })
}
