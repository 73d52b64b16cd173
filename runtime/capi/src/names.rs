//! Ids, and the names that they were hashed from.

use std::cell::RefCell;

use audiograph_runtime::{EventId, Key};

use crate::call::{AgText, call};

/// The hash of the name of an event, parameter, label, bus, zone, map, door, line or locale.
/// `audiograph build --c-header` writes constants for them.
pub type AgId = u64;

const REMEMBERED: usize = 64;

/// The names that this thread hashed lately, so that an error can quote the one that was misspelt.
pub(crate) struct Names([(AgId, String); REMEMBERED]);

thread_local! {
    static NAMES: RefCell<Names> = const { RefCell::new(Names::EMPTY) };
}

impl Names {
    const EMPTY: Self = Self([const { (0, String::new()) }; REMEMBERED]);

    pub fn with<T>(body: impl FnOnce(&Self) -> T) -> T {
        match NAMES.try_with(|_| ()) {
            Ok(()) => NAMES.with_borrow(body),
            Err(_) => body(&Self::EMPTY),
        }
    }

    pub fn key<'a, Id>(&'a self, typed: fn(u64) -> Id, id: AgId) -> Key<'a, Id>
    where
        Key<'a, Id>: From<Id> + From<&'a str>,
    {
        match &self.0[id as usize % REMEMBERED] {
            (known, name) if *known == id && id != 0 => Key::from(name.as_str()),
            _ => Key::from(typed(id)),
        }
    }
}

/// The id of a name, or 0 if the name is null or not UTF-8. Errors that follow soon on this thread quote the name.
#[unsafe(no_mangle)]
pub extern "C" fn ag_id(name: AgText) -> AgId {
    let mut id = 0;
    call(|| {
        let name = name.get("name")?;
        // Every kind of id is the same hash.
        id = EventId::new(name).0;
        _ = NAMES.try_with(|names| {
            // It is borrowed while a callback runs.
            let Ok(mut names) = names.try_borrow_mut() else { return };
            let (known, text) = &mut names.0[id as usize % REMEMBERED];
            if std::mem::replace(known, id) != id {
                name.clone_into(text);
            }
        });
        Ok(())
    });
    id
}
