//! What the commands that compile a project share.

use std::path::PathBuf;

use audiograph_compiler::pack::count;
use audiograph_compiler::{Build, Diagnostic, Options, Packing, Session, Severity};
use audiograph_tools::output::{note, progress_bar};
use audiograph_tools::{Failure, Outcome, print, report};
use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum MessageFormat {
    /// Nothing more
    Human,
    /// One JSON object a line, for each diagnostic and each bank
    Json,
    /// GitHub Actions commands, which annotate a pull request
    Github,
}

/// The arguments of both `build` and `check`.
#[derive(clap::Args)]
pub(crate) struct ProjectArgs {
    /// The project: a folder with .audiograph files in it
    #[arg(value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// Apply one of the project's `platforms`
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Show which formats, folders and files take the space in each bank
    #[arg(long)]
    report: bool,
    /// What to write to standard output, beside the diagnostics on standard error
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// Where encoded audio is kept [default: $AUDIOGRAPH_CACHE, or DIR/.audiograph-cache]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Print nothing but diagnostics
    #[arg(short, long)]
    pub quiet: bool,
}

impl ProjectArgs {
    /// Compiles and packs. Only a project that cannot be opened is a failure yet.
    pub fn pack(&self) -> Result<(Session, Build, Packing), Failure> {
        let progress = progress_bar().filter(|_| !self.quiet);
        let options = Options { platform: self.platform.clone(), cache: self.cache.clone(), progress };
        let mut session = Session::open(&self.folder, options).map_err(|error| self.fail(error))?;
        let build = session.compile();
        let packing = session.pack(&build);
        Ok((session, build, packing))
    }

    /// Prints the diagnostics and any report, and fails if they call for it.
    pub fn conclude(&self, packing: &mut Packing) -> Outcome {
        let errors = packing.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        let warnings = packing.diagnostics.len() - errors;
        if self.deny_warnings {
            packing.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        self.emit(&packing.diagnostics);
        for bank in &packing.banks {
            match self.message_format {
                MessageFormat::Json => print(bank.to_json()),
                _ if self.report => print(bank.report()),
                _ => {}
            }
        }
        match (errors, warnings) {
            (0, 1..) if self.deny_warnings => {
                note(format!("failed: {} with --deny-warnings", count(warnings, "warning")))
            }
            (0, _) => return Ok(()),
            (_, 0) => note(format!("failed: {}", count(errors, "error"))),
            _ => note(format!("failed: {} and {}", count(errors, "error"), count(warnings, "warning"))),
        }
        Err(Failure::Reported)
    }

    /// Prints one more error.
    pub fn fail(&self, error: Diagnostic) -> Failure {
        self.emit(&[error]);
        Failure::Reported
    }

    fn emit(&self, diagnostics: &[Diagnostic]) {
        report(diagnostics, &self.folder);
        let folder = self.folder.to_string_lossy();
        for diagnostic in diagnostics {
            match self.message_format {
                MessageFormat::Human => {}
                MessageFormat::Json => print(diagnostic.to_json(&folder)),
                MessageFormat::Github => print(diagnostic.to_github(&folder)),
            }
        }
    }
}
