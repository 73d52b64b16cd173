//! What an imported file is for, and where it goes.

use audiograph_schema::Kind;

pub const AUDIO_FOLDER: &str = "audio";

/// The rest of a path that starts in the audio folder, in whatever letter case the project has that.
pub fn inside_audio_folder(path: &str) -> Option<&str> {
    path.split_once('/').filter(|(folder, _)| folder.eq_ignore_ascii_case(AUDIO_FOLDER)).map(|(_, rest)| rest)
}

/// The kind of asset that a file which is not audio is for.
pub fn kind_of(file: &str) -> Option<Kind> {
    match file.rsplit_once('.')?.1.to_lowercase().as_str() {
        "csv" | "tsv" | "xlsx" | "ods" => Some(Kind::LineTable),
        "glb" | "gltf" | "obj" => Some(Kind::Map),
        "sofa" => Some(Kind::Hrtf),
        _ => None,
    }
}
