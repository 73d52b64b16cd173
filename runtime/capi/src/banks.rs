//! Reading, loading and unloading banks.

use std::{
    ffi::{CString, c_char, c_void},
    io::{self, Read, Seek, SeekFrom},
    mem::MaybeUninit,
    sync::Mutex,
};

use audiograph_runtime::{Bank, Loading};

use crate::{
    call::{AgText, array, call, create, free, given},
    engine::{AgEngine, with_engine},
    renderer::alone,
    result::{AgResult, Failure, Outcome, c_string},
};

/// A bank that has been read, verified and decoded. Making one is the slow part of loading.
pub struct AgBank(pub(crate) Bank, CString);

impl AgBank {
    fn new(bank: Bank) -> Self {
        let name = c_string(bank.name().into());
        Self(bank, name)
    }
}

/// A bank that is being loaded on another thread.
pub struct AgLoading(Mutex<Loading>);

/// The game's own source of a bank's bytes, such as an entry of a pak file.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgReader {
    /// Given to the callbacks.
    pub user: *mut c_void,
    /// How many bytes the bank has.
    pub size: u64,
    /// Fills all of `buffer` from `offset` on, and returns whether it could. Any thread may call it, one at a time.
    pub read: Option<extern "C" fn(user: *mut c_void, offset: u64, buffer: *mut c_void, count: usize) -> bool>,
    /// Called once, on any thread, when nothing more will be read, even if the bank was refused. It may be null.
    pub close: Option<extern "C" fn(user: *mut c_void)>,
}

struct HostReader {
    host: AgReader,
    position: u64,
}

// SAFETY: the host is told that any thread may call the callbacks, and `Read` takes `&mut self`, so one does at a time.
unsafe impl Send for HostReader {}

impl Read for HostReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.host.size.saturating_sub(self.position).min(buffer.len() as u64);
        let (user, buffer) = (self.host.user, buffer.as_mut_ptr().cast());
        if count > 0 && !self.host.read.is_some_and(|read| read(user, self.position, buffer, count as usize)) {
            return Err(io::Error::other("the game's reader failed"));
        }
        self.position += count;
        Ok(count as usize)
    }
}

impl Seek for HostReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.host.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl Drop for HostReader {
    fn drop(&mut self) {
        self.host.close.inspect(|close| close(self.host.user));
    }
}

/// Reads a bank file. If the bank has streams, the file stays open until it is unloaded and freed.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bank_open(path: AgText, out: Option<&mut MaybeUninit<*mut AgBank>>) -> AgResult {
    call(|| create(out, || Ok(AgBank::new(Bank::open(path.get("path")?)?))))
}

/// Reads a bank from a copy of `bytes`. To stream from memory with no copy, use `ag_bank_from_reader`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_bank_from_bytes(
    bytes: *const c_void,
    count: usize,
    out: Option<&mut MaybeUninit<*mut AgBank>>,
) -> AgResult {
    call(|| {
        create(out, || {
            // SAFETY: the host promises that the count is true.
            let bytes = unsafe { array(bytes.cast::<u8>(), count, "bytes") }?;
            Ok(AgBank::new(Bank::from_bytes(bytes.to_vec())?))
        })
    })
}

/// Reads a bank through the game's callbacks. If it has streams, worker threads go on calling them.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bank_from_reader(reader: AgReader, out: Option<&mut MaybeUninit<*mut AgBank>>) -> AgResult {
    let reader = HostReader { host: reader, position: 0 };
    call(|| create(out, || given(reader.host.read, "read").and_then(|_| Ok(AgBank::new(Bank::from_reader(reader)?)))))
}

/// Frees a bank, which may be null. Engines that have loaded it keep what they need.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bank_free(bank: Option<Box<AgBank>>) {
    free(bank);
}

/// Adds a bank, whose events can be posted at once. Free the bank afterwards, or unloading will not free its memory.
#[unsafe(no_mangle)]
pub extern "C" fn ag_load(engine: Option<&AgEngine>, bank: Option<&AgBank>) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.load(given(bank, "bank")?.0.clone())?))
}

/// Reads and adds a bank file on another thread.
#[unsafe(no_mangle)]
pub extern "C" fn ag_load_in_background(
    engine: Option<&AgEngine>,
    path: AgText,
    out: Option<&mut MaybeUninit<*mut AgLoading>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        create(out, || {
            let path = path.get("path")?.to_owned();
            Ok(AgLoading(Mutex::new(engine.load_in_background(|| Bank::open(path)))))
        })
    })
}

/// `AG_OK` once the bank's events can be posted, or why it was not loaded. Until then it waits, or gives `AG_PENDING`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_loading_result(loading: Option<&AgLoading>, wait: bool) -> AgResult {
    call(|| {
        let mut loading = alone(&given(loading, "loading")?.0)?;
        let outcome = if wait { Some(loading.wait()) } else { loading.outcome() };
        outcome.ok_or_else(|| Failure::new(AgResult::AgPending, "the bank is still loading"))??;
        Ok(())
    })
}

/// Frees the handle, which may be null. The load goes on.
#[unsafe(no_mangle)]
pub extern "C" fn ag_loading_free(loading: Option<Box<AgLoading>>) {
    free(loading);
}

/// Removes the bank of this name, unless another hold is on it. Its sounds fade out, and a later commit frees their memory.
#[unsafe(no_mangle)]
pub extern "C" fn ag_unload(engine: Option<&AgEngine>, name: AgText) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.unload(name.get("name")?)?))
}

/// Takes one more hold on a bank that is loaded, for another part of the game. Each hold needs its own `ag_unload`, as
/// the load does.
#[unsafe(no_mangle)]
pub extern "C" fn ag_hold(engine: Option<&AgEngine>, name: AgText) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.hold_bank(name.get("name")?)?))
}

/// Swaps newer builds of loaded banks in under the playing sounds. Banks of one build that depend on each other must be
/// given together.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_reload(engine: Option<&AgEngine>, banks: *const Option<&AgBank>, count: usize) -> AgResult {
    with_engine(engine, |engine, _| {
        // SAFETY: the host promises that the count is true.
        let banks = unsafe { array(banks, count, "banks") }?.iter().map(|bank| Ok(given(*bank, "bank")?.0.clone()));
        Ok(engine.reload(banks.collect::<Outcome<Vec<_>>>()?)?)
    })
}

/// A bank's name. It lasts until the bank is freed. Never null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bank_name(bank: Option<&AgBank>) -> *const c_char {
    bank.map_or(c"".as_ptr(), |bank| bank.1.as_ptr())
}

/// Reads a bank through the game's callbacks, and adds it, on another thread.
#[unsafe(no_mangle)]
pub extern "C" fn ag_load_reader_in_background(
    engine: Option<&AgEngine>,
    reader: AgReader,
    out: Option<&mut MaybeUninit<*mut AgLoading>>,
) -> AgResult {
    let reader = HostReader { host: reader, position: 0 };
    with_engine(engine, |engine, _| {
        create(out, || {
            given(reader.host.read, "read")?;
            Ok(AgLoading(Mutex::new(engine.load_in_background(|| Bank::from_reader(reader)))))
        })
    })
}
