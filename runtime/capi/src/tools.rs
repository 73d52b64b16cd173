//! Finding out why a sound is silent: explanations, hints, the log, the journal and the live link.

use std::{
    ffi::{c_char, c_void},
    io::{self, BufWriter, Write},
    mem::MaybeUninit,
    time::Duration,
};

use audiograph_runtime::{
    Engine, Severity,
    journal::{Embed, FlightRecorder, Journal, JournalError, JournalOptions},
};

use crate::{
    call::{AgText, Growing, User, answer, bad, call, create, free, given, read_growing},
    engine::{AgEngine, with_engine, with_game},
    playback::AgInstance,
    result::{AgResult, Failure, Outcome, c_string},
    text::Lender,
};

/// How much a message of the log matters.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace for all variants")]
pub enum AgSeverity {
    AgSeverityInfo,
    AgSeverityWarning,
    AgSeverityError,
    /// Never given. It makes the type 32 bits wide, with room for later members.
    #[expect(dead_code, reason = "only the header needs it")]
    AgSeverityWidest = 0x7fff_ffff,
}

/// Takes one message of the log.
pub type AgLog = Option<extern "C" fn(user: *mut c_void, severity: AgSeverity, message: *const c_char)>;

/// Writes all of `bytes`, and returns whether it could.
pub type AgWrite = Option<extern "C" fn(user: *mut c_void, bytes: *const c_void, count: usize) -> bool>;

/// Which media a journal holds. The rest is taken from the banks.
#[repr(C)]
pub enum AgEmbed {
    /// What live edits brought.
    AgEmbedEdits,
    AgEmbedNothing,
    AgEmbedEverything,
}

/// Where a journal goes, and what it holds.
#[repr(C)]
pub struct AgJournalOptions {
    /// Set it to `sizeof(AgJournalOptions)`.
    pub size: usize,
    /// The file to write, if `write` is null.
    pub path: AgText,
    /// Any thread may call it, one at a time, until the journal ends.
    pub write: AgWrite,
    /// Given to the callback.
    pub user: *mut c_void,
    /// An `AgEmbed`.
    pub embed: u32,
    /// Whether it keeps what inputs play, such as players' voices.
    pub inputs: bool,
}

/// How the live link listens.
#[repr(C)]
pub struct AgLinkOptions {
    /// Set it to `sizeof(AgLinkOptions)`.
    pub size: usize,
    /// Such as "127.0.0.1:7000". Null means any free port on loopback.
    pub address: AgText,
    /// What a tool must say to be let in. It may be null, unless other machines can reach the address.
    pub token: AgText,
    /// Permits an address that other machines can reach. The link is not encrypted.
    pub allow_remote: bool,
    /// Keeps this machine's tools from finding the game, so that they must be given its address.
    pub unannounced: bool,
}

// SAFETY: it begins with its size, and zeros are a value of each field.
unsafe impl Growing for AgJournalOptions {}
// SAFETY: the same.
unsafe impl Growing for AgLinkOptions {}

pub(crate) enum Recording {
    File(Journal),
    Host(Journal<BufWriter<HostWriter>>),
}

pub(crate) struct HostWriter {
    write: extern "C" fn(user: *mut c_void, bytes: *const c_void, count: usize) -> bool,
    user: User,
}

impl Write for HostWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_written = (self.write)(self.user.get(), bytes.as_ptr().cast(), bytes.len());
        is_written.then_some(bytes.len()).ok_or_else(|| io::Error::other("the game's writer failed"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl From<JournalError> for Failure {
    fn from(error: JournalError) -> Self {
        let is_misuse = matches!(error, JournalError::TooMany | JournalError::TooLate);
        Self::new(if is_misuse { AgResult::AgWrongState } else { AgResult::AgIo }, error)
    }
}

/// A few lines on what became of a post and why, with every gain from its clip to the output.
#[unsafe(no_mangle)]
pub extern "C" fn ag_explain(
    engine: Option<&AgEngine>,
    instance: AgInstance,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> AgResult {
    with_engine(engine, |engine, _| answer(out, || Ok(Lender::new().text(engine.explain(instance.into())?))))
}

/// Likely mistakes in the game's calls so far, one a line. Empty if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn ag_hints(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<*const c_char>>) -> AgResult {
    with_engine(engine, |engine, _| {
        let lines: Vec<_> = engine.hints().iter().map(ToString::to_string).collect();
        answer(out, || Ok(Lender::new().text(lines.join("\n"))))
    })
}

/// `AG_IO`, with the reason as the last error, if a stream could not be read since the last call.
#[unsafe(no_mangle)]
pub extern "C" fn ag_stream_fault(engine: Option<&AgEngine>) -> AgResult {
    with_engine(engine, |engine, _| {
        engine.stream_fault().map_or(Ok(()), |fault| Err(Failure::new(AgResult::AgIo, fault)))
    })
}

/// Starts a journal in a new file, for `audiograph replay`, without what inputs play.
#[unsafe(no_mangle)]
pub extern "C" fn ag_record(engine: Option<&AgEngine>, path: AgText) -> AgResult {
    start(engine, |engine| Ok(Recording::File(engine.record(path.get("path")?)?)))
}

/// Starts a journal with options, in a new file or through the game's callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_record_with(engine: Option<&AgEngine>, options: *const AgJournalOptions) -> AgResult {
    start(engine, |engine| {
        // SAFETY: the host promises that the size is true.
        let host = unsafe { read_growing(options, "options") }?;
        let embed =
            [Embed::Edits, Embed::Nothing, Embed::Everything].get(host.embed as usize).ok_or_else(|| bad("embed"))?;
        let options = JournalOptions::default().embed(*embed).inputs(host.inputs);
        let Some(write) = host.write else {
            return Ok(Recording::File(engine.record_to_file(host.path.get("path or write")?, options)?));
        };
        let out = HostWriter { write, user: User::new(host.user) };
        Ok(Recording::Host(engine.record_with(BufWriter::new(out), options)?))
    })
}

fn start(engine: Option<&AgEngine>, begin: impl FnOnce(&Engine) -> Outcome<Recording>) -> AgResult {
    with_game(engine, |game, _| {
        if game.journal.is_some() {
            return Err(Failure::new(AgResult::AgWrongState, "a journal is being written already"));
        }
        game.journal = Some(begin(&game.engine)?);
        Ok(())
    })
}

/// Ends the journal, and says whether all of it was written. Freeing the engine also ends it.
#[unsafe(no_mangle)]
pub extern "C" fn ag_finish_recording(engine: Option<&AgEngine>) -> AgResult {
    with_game(engine, |game, _| match game.journal.take() {
        Some(Recording::File(journal)) => Ok(journal.finish().map(drop)?),
        Some(Recording::Host(journal)) => Ok(journal.finish().map(drop)?),
        None => Err(Failure::new(AgResult::AgWrongState, "no journal is being written")),
    })
}

/// A journal of the last few minutes, in memory, with no audio and no samples of inputs. Any thread can use it.
pub struct AgFlightRecorder(FlightRecorder);

/// Starts keeping at least the last `seconds` of the game, or as much of them as fits in `bytes`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_flight_recorder_create(
    engine: Option<&AgEngine>,
    seconds: f64,
    bytes: usize,
    out: Option<&mut MaybeUninit<*mut AgFlightRecorder>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        create(out, || {
            let span = Duration::try_from_secs_f64(seconds).map_err(|_| bad("seconds"))?;
            Ok(AgFlightRecorder(engine.flight_recorder(span, bytes)?))
        })
    })
}

/// Writes what it has to a file, for `audiograph replay`. Recording goes on.
#[unsafe(no_mangle)]
pub extern "C" fn ag_flight_recorder_save(recorder: Option<&AgFlightRecorder>, path: AgText) -> AgResult {
    call(|| Ok(given(recorder, "recorder")?.0.save(path.get("path")?)?))
}

/// The same to the game's callback, which is called once.
#[unsafe(no_mangle)]
pub extern "C" fn ag_flight_recorder_write(
    recorder: Option<&AgFlightRecorder>,
    write: AgWrite,
    user: *mut c_void,
) -> AgResult {
    call(|| {
        let mut out = HostWriter { write: given(write, "write")?, user: User::new(user) };
        Ok(out.write_all(&given(recorder, "recorder")?.0.journal()?).map_err(JournalError::Io)?)
    })
}

/// Stops it, and joins its thread. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_flight_recorder_free(recorder: Option<Box<AgFlightRecorder>>) {
    free(recorder);
}

/// Has each `ag_commit` call `log` with what has gone wrong: failed streams and journals, changes of device, hints,
/// underruns, late callbacks and muted effects. It takes what `ag_stream_fault` would have given. The message lasts for
/// the call. A null `log` ends it.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_log(engine: Option<&AgEngine>, log: AgLog, user: *mut c_void) -> AgResult {
    let user = User::new(user);
    with_engine(engine, |engine, _| {
        match log {
            Some(log) => engine.set_log(move |severity, message| {
                let severity = match severity {
                    Severity::Info => AgSeverity::AgSeverityInfo,
                    Severity::Warning => AgSeverity::AgSeverityWarning,
                    _ => AgSeverity::AgSeverityError,
                };
                log(user.get(), severity, c_string(message.into()).as_ptr());
            }),
            None => engine.clear_log(),
        }
        Ok(())
    })
}

/// Lets the editor and `audiograph watch` on this machine find this game and tune it. It needs the `live` feature.
#[unsafe(no_mangle)]
pub extern "C" fn ag_listen(engine: Option<&AgEngine>) -> AgResult {
    #[cfg(feature = "live")]
    return with_game(engine, |game, _| {
        if game.link.is_none() {
            game.link = Some(game.engine.listen().map_err(|error| Failure::new(AgResult::AgIo, error))?);
        }
        Ok(())
    });
    #[cfg(not(feature = "live"))]
    with_game(engine, |_, _| Err(no_link()))
}

/// Listens as `options` say, as for a tool on another machine, in place of any earlier link. `port`, which may be null,
/// gets the one that it listens on.
#[unsafe(no_mangle)]
#[cfg_attr(not(feature = "live"), expect(unused_variables))]
pub unsafe extern "C" fn ag_listen_with(
    engine: Option<&AgEngine>,
    options: *const AgLinkOptions,
    port: Option<&mut MaybeUninit<u16>>,
) -> AgResult {
    #[cfg(feature = "live")]
    return with_game(engine, |game, _| {
        use audiograph_runtime::live::{LinkError, LinkOptions};
        // SAFETY: the host promises that the size is true.
        let (host, mut options) = (unsafe { read_growing(options, "options") }?, LinkOptions::default());
        if let Some(address) = host.address.optional("address")? {
            options.address = address.parse().map_err(|_| bad("address"))?;
        }
        options.token = host.token.optional("token")?.map(Into::into);
        options.allow_remote = host.allow_remote;
        options.directory.take_if(|_| host.unannounced);
        let link = game.engine.listen_with(options).map_err(|error| match error {
            LinkError::Exposed(_) => Failure::new(AgResult::AgBadArgument, error),
            _ => Failure::new(AgResult::AgIo, error),
        })?;
        port.into_iter().for_each(|port| _ = port.write(link.address().port()));
        game.link = Some(link);
        Ok(())
    });
    #[cfg(not(feature = "live"))]
    with_game(engine, |_, _| Err(no_link()))
}

#[cfg(not(feature = "live"))]
fn no_link() -> Failure {
    Failure::new(AgResult::AgUnsupported, "this library was built without the live link")
}
