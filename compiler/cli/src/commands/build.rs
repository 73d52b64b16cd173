//! `audiograph build`

use std::path::{Path, PathBuf};

use audiograph_compiler::atomic::{Staged, make_parent};
use audiograph_compiler::pack::count;
use audiograph_compiler::{Diagnostic, Language};
use audiograph_tools::output::note;
use audiograph_tools::{Outcome, overwriting};

use crate::args::ProjectArgs;

const EXAMPLES: &str = "\
Examples:
  audiograph build audio -o banks
  audiograph build audio -o banks --platform mobile --report
  audiograph build audio -o banks --rust src/audio.rs --deny-warnings --message-format github";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder for main.bank and any other banks. A failed build leaves it as it was
    #[arg(short, long, value_name = "OUT", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,
    #[command(flatten)]
    project: ProjectArgs,
    /// Also write Rust constants for the events, parameters, labels and buses
    #[arg(long, value_name = "FILE")]
    rust: Option<PathBuf>,
    /// Also write the constants as a C header
    #[arg(long, value_name = "FILE")]
    c_header: Option<PathBuf>,
    /// Also write the constants in GDScript
    #[arg(long, value_name = "FILE")]
    gdscript: Option<PathBuf>,
    /// Also write the constants in TypeScript
    #[arg(long, value_name = "FILE")]
    typescript: Option<PathBuf>,
    /// Also write the constants in C#
    #[arg(long, value_name = "FILE")]
    csharp: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let (session, build, mut packing) = args.project.pack()?;
    let wanted = [
        (&args.rust, Language::Rust),
        (&args.c_header, Language::C),
        (&args.gdscript, Language::GdScript),
        (&args.typescript, Language::TypeScript),
        (&args.csharp, Language::CSharp),
    ];
    overwriting::check(wanted.map(|(path, _)| path.as_deref()), session.used_files().chain([args.out.clone()]))?;
    let mut constants = Vec::new();
    for (path, language) in wanted {
        let Some(path) = path.as_ref().filter(|_| packing.ok) else { continue };
        match session.constants(&build.content.assets, language) {
            Ok(text) => constants.push((path, text)),
            Err(errors) => {
                packing.diagnostics.extend(errors);
                packing.ok = false;
            }
        }
    }
    args.project.conclude(&mut packing)?;

    // Staged before the banks are touched, so that a bad path changes nothing.
    let failed =
        |path: &Path, error| args.project.fail(Diagnostic::error(format!("cannot write {}: {error}", path.display())));
    let mut staged = Vec::new();
    for (path, text) in constants {
        let file = make_parent(path).and_then(|()| Staged::if_changed(path, text.as_bytes()));
        staged.extend(file.map_err(|error| failed(path, error))?.map(|file| (path, file)));
    }
    let written = packing.write(&args.out).map_err(|error| args.project.fail(error))?;
    for (path, file) in staged {
        file.commit().map_err(|error| failed(path, error))?;
    }
    if !args.project.quiet {
        packing.banks.iter().for_each(|bank| note(bank.summary()));
        let unchanged = Some(packing.banks.len() - written).filter(|count| *count > 0);
        let unchanged = unchanged.map_or_else(String::new, |count| format!("; {count} up to date"));
        note(format!("wrote {} to {}{unchanged}", count(written, "bank"), args.out.display()));
    }
    Ok(())
}
