use serde::{Deserialize, Serialize};

/// 64-bit FNV-1a. Games and journals store these values, so the function can never change.
const fn hash(name: &str) -> u64 {
    let (bytes, mut hash, mut index) = (name.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while index < bytes.len() {
        hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
        index += 1;
    }
    hash
}

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $id(pub u64);

        impl $id {
            /// Hashes a name; in a `const`, at compile time.
            pub const fn new(name: &str) -> Self {
                Self(hash(name))
            }
        }

        impl From<&str> for $id {
            fn from(name: &str) -> Self {
                Self::new(name)
            }
        }
    )*};
}

ids! {
    /// The hash of an event's name.
    EventId;
    /// The hash of a parameter's name.
    ParameterId;
    /// The hash of one of a parameter's labels.
    LabelId;
    /// The hash of a bus's name.
    BusId;
    /// The hash of a zone's name.
    ZoneId;
    /// The hash of a map's name.
    MapId;
    /// The hash of a door's name.
    DoorId;
    /// The hash of a dialogue line's key.
    LineId;
    /// The hash of a locale's name.
    LocaleId;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_match_the_published_fnv_vectors() {
        assert_eq!(EventId::new("a").0, 0xaf63_dc4c_8601_ec8c);
        assert_eq!(EventId::new("foobar").0, 0x8594_4171_f739_67e8);
    }
}
