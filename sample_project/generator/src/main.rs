//! Synthesises every sound of the sample project except speech, which `speak.sh` makes, and the mesh of its map.
//!
//! Usage: `cargo run --release -p audiograph-sample-generator [PROJECT]`

mod cave;
mod crowd;
mod engine;
mod filter;
mod foley;
mod forest;
mod lodge;
mod music;
mod random;
mod sound;

use std::error::Error;
use std::path::{Path, PathBuf};

use sound::Sound;

/// Sounds, each with its path under the audio folder. The extension chooses the format.
type Files = Vec<(String, Sound)>;

fn main() -> Result<(), Box<dyn Error>> {
    let beside_generator = || Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folder = std::env::args_os().nth(1).map_or_else(beside_generator, PathBuf::from);
    std::fs::create_dir_all(folder.join("maps"))?;
    std::fs::write(folder.join("maps/lodge.obj"), lodge::mesh()?)?;
    for family in [foley::files, engine::files, forest::files, cave::files, crowd::files, music::files] {
        for (name, sound) in family() {
            sound.save(&folder.join("audio").join(&name)).map_err(|error| format!("{name}: {error}"))?;
            println!(
                "{name:28} {:5.2} s  peak {:5.1} dB  RMS {:5.1} dB",
                sound.seconds(),
                sound.peak_db(),
                sound.rms_db()
            );
        }
    }
    Ok(())
}
