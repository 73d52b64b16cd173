//! The project settings under `audiograph/`.

use godot::{classes::ProjectSettings, prelude::*, register::info::PropertyHint};

const BANKS_FOLDER: &str = "audiograph/files/banks_folder";
const BUS: &str = "audiograph/output/bus";
const PLAY_AUTOMATICALLY: &str = "audiograph/output/play_automatically";
const WAIT_FOR_STREAMS: &str = "audiograph/output/wait_for_streams";
const PIXELS_PER_METRE: &str = "audiograph/world/pixels_per_metre";
const RAYS: &str = "audiograph/world/rays_per_physics_frame";
const SEED: &str = "audiograph/debug/seed";
const LIVE_LINK: &str = "audiograph/debug/live_link";

pub fn register() {
    let mut settings = ProjectSettings::singleton();
    for (name, default, hint, range) in [
        ("audiograph/files/project_folder", "res://audio".to_variant(), PropertyHint::DIR, ""),
        (BANKS_FOLDER, "res://banks".to_variant(), PropertyHint::DIR, ""),
        ("audiograph/files/constants", "res://audio_names.gd".to_variant(), PropertyHint::SAVE_FILE, "*.gd"),
        (BUS, "Master".to_variant(), PropertyHint::NONE, ""),
        (PLAY_AUTOMATICALLY, true.to_variant(), PropertyHint::NONE, ""),
        (WAIT_FOR_STREAMS, false.to_variant(), PropertyHint::NONE, ""),
        (PIXELS_PER_METRE, 50.0.to_variant(), PropertyHint::RANGE, "1,1000,or_greater"),
        (RAYS, 8.to_variant(), PropertyHint::RANGE, "0,64,or_greater"),
        (SEED, 0.to_variant(), PropertyHint::NONE, ""),
        (LIVE_LINK, true.to_variant(), PropertyHint::NONE, ""),
    ] {
        if !settings.has_setting(name) {
            settings.set_setting(name, &default);
        }
        settings.set_initial_value(name, &default);
        settings.set_as_basic(name, true);
        let info: VarDictionary =
            vdict! { "name" => name, "type" => default.get_type().ord(), "hint" => hint.ord(), "hint_string" => range };
        settings.add_property_info(&info);
    }
}

fn get<T: FromGodot + Default>(name: &str) -> T {
    ProjectSettings::singleton().get_setting_with_override(name).try_to_relaxed().unwrap_or_default()
}

pub fn banks_folder() -> GString {
    get(BANKS_FOLDER)
}

pub fn bus() -> StringName {
    get(BUS)
}

pub fn plays_automatically() -> bool {
    get(PLAY_AUTOMATICALLY)
}

pub fn waits_for_streams() -> bool {
    get(WAIT_FOR_STREAMS)
}

pub fn pixels_per_metre() -> f32 {
    get(PIXELS_PER_METRE)
}

pub fn rays_per_physics_frame() -> usize {
    get::<u32>(RAYS) as usize
}

/// Nothing for a fresh one.
pub fn seed() -> Option<u64> {
    Some(get::<i64>(SEED) as u64).filter(|seed| *seed != 0)
}

pub fn has_live_link() -> bool {
    get(LIVE_LINK)
}
