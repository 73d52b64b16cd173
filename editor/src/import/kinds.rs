//! What an imported file is for, and where it goes.

use audiograph_schema::Kind;

pub const AUDIO_FOLDER: &str = "audio";

/// The kind of asset that a file which is not audio is for.
pub fn kind_of(file: &str) -> Option<Kind> {
    match file.rsplit_once('.')?.1.to_lowercase().as_str() {
        "csv" | "tsv" | "xlsx" | "ods" => Some(Kind::LineTable),
        "glb" | "gltf" | "obj" => Some(Kind::Map),
        "sofa" => Some(Kind::Hrtf),
        _ => None,
    }
}
