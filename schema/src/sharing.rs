//! Thousands of events name the same few buses and attenuations. While a bank is read, they share those names.

use std::{cell::RefCell, fmt};

use serde::{Deserializer, de::Visitor};

use crate::{EventId, Name};

const PLACES: usize = 1024;

thread_local! {
    /// The last name read with each hash. It is empty outside [`while_reading`], and serde offers no other way in.
    static RECENT: RefCell<Vec<Name>> = const { RefCell::new(Vec::new()) };
}

pub(crate) fn while_reading<T>(read: impl FnOnce() -> T) -> T {
    RECENT.set(vec![Name::default(); PLACES]);
    let value = read();
    RECENT.take();
    value
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Name, D::Error> {
    from.deserialize_str(Shared)
}

struct Shared;

impl Visitor<'_> for Shared {
    type Value = Name;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, name: &str) -> Result<Name, E> {
        RECENT.with_borrow_mut(|recent| {
            let Some(last) = recent.get_mut(EventId::new(name).0 as usize % PLACES) else { return Ok(name.into()) };
            if last.as_str() != name {
                *last = name.into();
            }
            Ok(last.clone())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bus, Ref};

    #[test]
    fn references_keep_their_text_and_equal_ones_share_it() {
        let names: Vec<String> = (0..4 * PLACES).flat_map(|n| [format!("bus {n}"), format!("bus {n}")]).collect();
        let mut bytes = Vec::new();
        ciborium::into_writer(&names, &mut bytes).unwrap();
        let read: Vec<Ref<Bus>> = while_reading(|| ciborium::from_reader(&bytes[..]).unwrap());
        assert!(read.iter().map(|it| &**it).eq(names.iter().map(String::as_str)));
        assert!(read.chunks(2).all(|pair| pair[0].as_ptr() == pair[1].as_ptr()));
        assert_eq!(RECENT.take().capacity(), 0);
    }
}
