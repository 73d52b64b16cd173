//! Finding out why a sound is silent: explanations, hints, the journal and the live link.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::journal::{JournalError, JournalOptions};

use crate::{
    call::{AgText, Lender, answer},
    engine::{AgEngine, with_engine, with_game},
    playback::AgInstance,
    result::{AgResult, Failure},
};

impl From<JournalError> for Failure {
    fn from(error: JournalError) -> Self {
        let is_misuse = matches!(error, JournalError::TooLate | JournalError::TooMany);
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
    with_engine(engine, |engine, _| engine.stream_fault().map_or(Ok(()), |fault| Err(Failure(AgResult::AgIo, fault))))
}

/// Starts a journal in a new file, for `audiograph replay`, without what inputs play. Call it before the first commit.
#[unsafe(no_mangle)]
pub extern "C" fn ag_record(engine: Option<&AgEngine>, path: AgText) -> AgResult {
    record(engine, path, JournalOptions::default())
}

/// The same, but the journal also keeps what inputs play, such as players' voices.
#[unsafe(no_mangle)]
pub extern "C" fn ag_record_with_inputs(engine: Option<&AgEngine>, path: AgText) -> AgResult {
    record(engine, path, JournalOptions::default().inputs(true))
}

fn record(engine: Option<&AgEngine>, path: AgText, options: JournalOptions) -> AgResult {
    with_game(engine, |game, _| {
        if game.journal.is_some() {
            return Err(Failure::new(AgResult::AgWrongState, "a journal is being written already"));
        }
        game.journal = Some(game.engine.record_file(path.get("path")?, options)?);
        Ok(())
    })
}

/// Ends the journal, and says whether all of it was written. Freeing the engine also ends it.
#[unsafe(no_mangle)]
pub extern "C" fn ag_finish_recording(engine: Option<&AgEngine>) -> AgResult {
    with_game(engine, |game, _| {
        let none = || Failure::new(AgResult::AgWrongState, "no journal is being written");
        game.journal.take().ok_or_else(none)?.finish()?;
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
    with_game(engine, |_, _| Err(Failure::new(AgResult::AgUnsupported, "this library was built without the live link")))
}
