//! Building banks from a Cargo build script.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, process};

use crate::{Diagnostic, Language, Options, Session, atomic};

/// Builds the project in `folder`, from a `build.rs`, whenever it changes. Mistakes fail the build.
///
/// ```no_run
/// audiograph_compiler::build_script("audio");
/// ```
///
/// The game finds the banks in the folder `env!("AUDIOGRAPH_BANKS")`, and gets constants for its events with
/// `include!(env!("AUDIOGRAPH_CONSTANTS"))`. `$AUDIOGRAPH_PLATFORM` chooses one of the project's `platforms`.
pub fn build_script(folder: impl AsRef<Path>) {
    let folder = folder.as_ref();
    println!("cargo::rerun-if-changed={}", folder.display());
    println!("cargo::rerun-if-env-changed=AUDIOGRAPH_PLATFORM");
    let result = match variable("OUT_DIR") {
        Some(out) => build(folder, out.as_ref()),
        None => Err(vec![Diagnostic::error("OUT_DIR is not set: `build_script` is for a build.rs")]),
    };
    let (Ok(diagnostics) | Err(diagnostics)) = &result;
    for diagnostic in diagnostics {
        let text = diagnostic.render(&folder.to_string_lossy(), false);
        if diagnostic.is_error() {
            eprintln!("{text}\n");
        } else {
            text.trim_start_matches("warning: ").lines().for_each(|line| println!("cargo::warning={line}"));
        }
    }
    if result.is_err() {
        process::exit(1);
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Returns the warnings, or else all diagnostics.
pub(crate) fn build(folder: &Path, out: &Path) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let options = Options {
        platform: variable("AUDIOGRAPH_PLATFORM").map(|name| name.to_string_lossy().into()),
        // A cache inside the project would count as a change to it.
        cache: Some(variable("AUDIOGRAPH_CACHE").map_or_else(|| out.join("cache"), PathBuf::from)),
        progress: None,
    };
    let mut session = Session::open(folder, options).map_err(|error| vec![error])?;
    let build = session.compile();
    let packing = session.pack(&build);
    if !packing.ok {
        return Err(packing.diagnostics);
    }
    let (banks, constants) = (out.join("banks"), out.join("audiograph.rs"));
    let text = session.constants(&build.content.assets, Language::Rust)?;
    packing.write(&banks).map_err(|error| vec![error])?;
    atomic::write_if_changed(&constants, text.as_bytes())
        .map_err(|error| vec![Diagnostic::error(format!("cannot write {}: {error}", constants.display()))])?;
    for path in outside_inputs(&session, out) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    println!("cargo::rustc-env=AUDIOGRAPH_BANKS={}", banks.display());
    println!("cargo::rustc-env=AUDIOGRAPH_CONSTANTS={}", constants.display());
    Ok(packing.diagnostics)
}

/// What Cargo must watch for the files that the project reaches with `../`.
fn outside_inputs(session: &Session, out: &Path) -> BTreeSet<PathBuf> {
    let files = session.used_names();
    let out = crate::real_path(out).unwrap_or_else(|_| out.into());
    // A folder also shows a new file that a pattern matches, but one that holds the output would change at each build.
    let watched = |file: PathBuf| {
        let folder = file.parent().filter(|folder| crate::real_path(folder).is_ok_and(|real| !out.starts_with(real)));
        folder.unwrap_or(&file).to_owned()
    };
    files.filter(|path| path.starts_with("../")).map(|path| watched(crate::on_disk(session.root(), path))).collect()
}
