//! Keeps the text that calls give back.
//!
//! Each thread keeps its own, and frees it only in a later call that gives text, once the engine has had a commit. So a
//! frame's texts can all be used together, whatever other threads do.

use std::{
    cell::{Cell, RefCell},
    ffi::{CString, c_char},
    fmt::Display,
};

use crate::result::c_string;

/// A thread keeps text for this many engines, since it cannot know which of them still exist.
const ENGINES: usize = 64;

/// An engine's number, and how many commits it has had.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    pub engine: u64,
    pub commits: u64,
}

thread_local! {
    /// That of the engine whose call this thread is in.
    pub(crate) static FRAME: Cell<Option<Frame>> = const { Cell::new(None) };
    /// The engine that was asked last comes last. `None` is for the calls that take no engine.
    static LENT: RefCell<Vec<(Option<Frame>, Vec<CString>)>> = RefCell::default();
}

/// Gathers the text of one call.
pub(crate) struct Lender(Vec<CString>);

impl Lender {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn text(&mut self, text: impl Display) -> *const c_char {
        self.0.push(c_string(text.to_string()));
        self.0[self.0.len() - 1].as_ptr()
    }
}

impl Drop for Lender {
    fn drop(&mut self) {
        if self.0.is_empty() {
            return;
        }
        let (mut texts, now) = (std::mem::take(&mut self.0), FRAME.get());
        let engine = |frame: Option<Frame>| frame.map(|frame| frame.engine);
        let keep = |lent: &RefCell<Vec<(Option<Frame>, Vec<CString>)>>| {
            let lent = &mut *lent.borrow_mut();
            let own = lent.iter().position(|(frame, _)| engine(*frame) == engine(now)).map(|index| lent.remove(index));
            let mut kept = own.filter(|(frame, _)| frame.is_some() && *frame == now).map_or(Vec::new(), |own| own.1);
            kept.append(&mut texts);
            lent.push((now, kept));
            lent.drain(..lent.len().saturating_sub(ENGINES));
        };
        // A thread that is ending has nowhere to keep them, and a leak is better than a dangling pointer.
        if LENT.try_with(keep).is_err() {
            std::mem::forget(texts);
        }
    }
}
