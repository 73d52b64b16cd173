//! Changes one value of anything that is stored as CBOR.

use ciborium::Value;
use fastrand::Rng;
use serde::{Serialize, de::DeserializeOwned};

use super::mutation::change;

/// Changes encoded CBOR, or else its bytes.
pub fn encoded(bytes: &mut Vec<u8>, random: &mut Rng) {
    match ciborium::from_reader::<Value, _>(&bytes[..]) {
        Ok(mut tree) if random.u8(..8) > 0 => {
            change(&mut tree, random, super::bytes);
            bytes.clear();
            ciborium::into_writer(&tree, bytes).unwrap();
        }
        _ => super::bytes(bytes),
    }
}

/// Changes a value into another of its type.
pub fn typed<T: Serialize + DeserializeOwned>(value: &mut T, random: &mut Rng) {
    let tree = Value::serialized(value).unwrap();
    let attempt = |_| {
        let mut tree = tree.clone();
        change(&mut tree, random, super::bytes);
        tree.deserialized().ok()
    };
    if let Some(changed) = (0..4).find_map(attempt) {
        *value = changed;
    }
}
