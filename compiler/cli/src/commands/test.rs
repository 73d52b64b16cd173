//! `audiograph test`

use std::{
    fs,
    path::{Path, PathBuf},
};

use audiograph_compiler::{Diagnostic, atomic, pack::count};
use audiograph_tools::{
    Failure, Origin, Outcome,
    output::note,
    overwriting, print, report,
    scene::{self, SceneFile},
    take::cannot_write,
    verdict::{self, Grade, Verdict, junit},
};
use rayon::prelude::*;

const EXAMPLES: &str = "\
Examples:
  audiograph test audio
  audiograph test audio fight --verbose
  audiograph test audio --junit results.xml
  audiograph test audio --bless";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The project. Its scenes are DIR/scenes/*.ron
    #[arg(value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// Only the scenes whose names contain this
    filter: Option<String>,
    /// Write the present hashes into every `Hash` expectation that does not hold
    #[arg(long)]
    bless: bool,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// Also print what was measured for the expectations that hold
    #[arg(short, long)]
    verbose: bool,
    /// Apply one of the project's `platforms`
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    if args.folder.is_file() {
        let hint = "give the project's folder, and then part of a scene's name to run only that one";
        return Err(Diagnostic::error(format!("{} is not a folder", args.folder.display()))
            .hint(hint.to_owned())
            .into());
    }
    let origin = Origin::open(&args.folder, args.platform.as_deref())?;
    let folder = args.folder.join("scenes");
    let scenes = find_scenes(&folder, args.filter.as_deref())?;
    // Those that the filter leaves out are no less dear.
    let of_scenes = find_scenes(&folder, None)?.into_iter().flat_map(|path| scene::inputs(&path).chain([path]));
    overwriting::check([args.junit.as_deref()], origin.used_files().chain(of_scenes))?;
    let outcomes = scenes.par_iter().with_max_len(1).map(|path| {
        let file = SceneFile::open(path, &origin)?;
        let mut verdict = verdict::judge(&file, &origin)?;
        let is_blessed = args.bless && verdict::bless(&file, &mut verdict)?;
        Ok::<_, Failure>((verdict, is_blessed))
    });
    let outcomes: Vec<_> = outcomes.collect();

    let mut results = Vec::new();
    let passed = scenes.iter().zip(&outcomes).filter(|(path, outcome)| {
        results.push((path.display().to_string(), outcome.as_ref().map(|it| &it.0).map_err(Failure::to_string)));
        show(path, outcome, args.verbose)
    });
    let failed = scenes.len() - passed.count();
    if let Some(path) = &args.junit {
        atomic::make_parent(path)
            .and_then(|()| atomic::write_if_changed(path, junit::document(&results)?.as_bytes()))
            .map_err(|error| cannot_write(path, error))?;
    }
    if failed > 0 {
        note(format!("failed: {failed} of {}", count(scenes.len(), "scene")));
        return Err(Failure::Reported);
    }
    Ok(())
}

fn find_scenes(folder: &Path, filter: Option<&str>) -> Result<Vec<PathBuf>, Failure> {
    let is_wanted =
        |name: &str| name.ends_with(".ron") && !name.starts_with('.') && name.contains(filter.unwrap_or_default());
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut scenes: Vec<_> =
        entries.filter(|it| is_wanted(&it.file_name().to_string_lossy())).map(|it| it.path()).collect();
    scenes.sort();
    if scenes.is_empty() {
        let which = filter.map(|filter| format!(" with {filter:?} in its name")).unwrap_or_default();
        return Err(format!("{} has no .ron scene{which}, so nothing was tested", folder.display()).into());
    }
    Ok(scenes)
}

/// Prints a scene's line and its diagnostics, and says whether it passed.
fn show(path: &Path, outcome: &Result<(Verdict, bool), Failure>, verbose: bool) -> bool {
    let (verdict, is_blessed) = match outcome {
        Ok(outcome) => outcome,
        Err(failure) => {
            print(format!("FAIL  {}: it cannot be rendered", path.display()));
            match failure {
                Failure::Input(diagnostics) => report(diagnostics, "".as_ref()),
                other => report(&[Diagnostic::error(other.to_string())], "".as_ref()),
            }
            return false;
        }
    };
    let findings = &verdict.findings;
    let failed = findings.iter().filter(|finding| finding.grade == Grade::Failed).count();
    let total = count(findings.len(), "expectation");
    print(match findings.iter().map(|finding| finding.grade).max() {
        Some(Grade::Failed) => format!("FAIL  {}: {failed} of {total}", path.display()),
        Some(Grade::MediaDiffers) => format!("ok    {}: {total}, media differs", path.display()),
        _ => format!("ok    {}: {total}{}", path.display(), if *is_blessed { ", blessed" } else { "" }),
    });
    for finding in findings.iter().filter(|_| verbose) {
        print(format!("      line {}: {}", finding.place.line, finding.sentence()));
    }
    if failed > 0 {
        report(&verdict.warnings, "".as_ref());
    }
    report(&Vec::from_iter(findings.iter().filter_map(|finding| finding.diagnostic())), "".as_ref());
    failed == 0
}
