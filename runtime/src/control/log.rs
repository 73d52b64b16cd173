//! One place for all that a game would otherwise have to ask about.

use std::{
    collections::HashSet,
    mem::{Discriminant, discriminant},
    sync::{Mutex, PoisonError},
};

use audiograph_schema::telemetry::Counters;

use super::{Engine, Hint};

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Nothing is wrong.
    Info,
    /// Something is likely to be, or was for a moment.
    Warning,
    /// Something has failed.
    Error,
}

type Write = Box<dyn FnMut(Severity, &str) + Send>;

/// It is only ever reached through `&mut`. The mutex lets an engine be shared whatever the callback is.
#[derive(Default)]
pub(super) struct Log(Option<Mutex<Logger>>);

struct Logger {
    write: Write,
    /// The frame of the audio clock from which the hints and counters are looked at again.
    due: u64,
    hinted: HashSet<Discriminant<Hint>>,
    counters: Counters,
}

impl Engine {
    /// Has each [`commit`](Self::commit) call `write` with what has gone wrong: failed streams and journals, changes of
    /// device, each kind of [hint](Self::hints) once, and each second's underruns, late callbacks and muted effects.
    ///
    /// It takes what [`stream_fault`](Self::stream_fault) and the output's `poll` would have given.
    pub fn set_log(&mut self, write: impl FnMut(Severity, &str) + Send + 'static) {
        let logger = Logger { write: Box::new(write), due: 0, hinted: HashSet::new(), counters: self.counters() };
        self.log = Log(Some(logger.into()));
    }

    /// Drops the callback.
    pub fn clear_log(&mut self) {
        self.log = Log(None);
    }

    pub(super) fn write_log(&mut self) {
        let Some(mut logger) = self.log.0.take() else { return };
        logger.get_mut().unwrap_or_else(PoisonError::into_inner).catch_up(self);
        self.log = Log(Some(logger));
    }
}

impl Logger {
    fn catch_up(&mut self, engine: &mut Engine) {
        let faults = std::mem::take(&mut engine.hub.lock().faults);
        let stream = engine.stream_fault().map(|fault| format!("a stream cannot be read: {fault}"));
        faults.iter().chain(&stream).for_each(|fault| (self.write)(Severity::Error, fault));
        #[cfg(feature = "device")]
        while let Some(status) = engine.output().poll() {
            let is_lost = matches!(status, crate::output::Status::NoDevice(_));
            (self.write)(if is_lost { Severity::Warning } else { Severity::Info }, &status.to_string());
        }
        if engine.clock() < self.due {
            return;
        }
        self.due = engine.clock() + u64::from(engine.sample_rate());
        for hint in engine.hints().iter().filter(|hint| self.hinted.insert(discriminant(*hint))) {
            (self.write)(Severity::Warning, &hint.to_string());
        }
        let now = engine.counters();
        let before = std::mem::replace(&mut self.counters, now);
        for (severity, what, now, before) in [
            (Severity::Warning, "times that a stream or an input ran dry", now.underruns, before.underruns),
            (Severity::Warning, "callbacks that were late", now.late_callbacks, before.late_callbacks),
            (
                Severity::Error,
                "effects that failed and were muted",
                now.muted_effects.into(),
                before.muted_effects.into(),
            ),
        ] {
            if now > before {
                (self.write)(severity, &format!("{what}: {} more", now - before));
            }
        }
    }
}
