//! Printing. Unlike `println!`, none of it panics when a pipe closes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use audiograph_compiler::media::Progress;
use audiograph_compiler::{Diagnostic, OnProgress};

const BAR_WIDTH: usize = 24;
const REDRAW: Duration = Duration::from_millis(50);

/// Prints a line to standard output.
pub fn print(line: impl Display) {
    writeln!(io::stdout(), "{line}").ok();
}

/// Prints a line to standard error.
pub fn note(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

/// Prints diagnostics to standard error, in colour on a terminal, with their paths under `folder`.
pub fn report(diagnostics: &[Diagnostic], folder: &Path) {
    let colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    for diagnostic in diagnostics {
        let text = diagnostic.render(&folder.to_string_lossy(), colour);
        write!(anstream::stderr(), "{text}\n{}", if diagnostic.place.is_some() { "\n" } else { "" }).ok();
    }
}

/// A bar that shows how far encoding or baking has come, if standard error is a terminal.
pub fn progress_bar() -> Option<OnProgress> {
    let drawn = Mutex::new(Instant::now());
    let draw = move |progress: Progress<'_>| {
        let Ok(mut last) = drawn.lock() else { return };
        if progress.done == progress.total {
            write!(io::stderr(), "\r{:79}\r", "").ok();
        } else if last.elapsed() > REDRAW {
            *last = Instant::now();
            write!(io::stderr(), "\r{:79.79}", bar(progress)).ok();
        }
    };
    io::stderr().is_terminal().then(|| Arc::new(draw) as OnProgress)
}

fn bar(Progress { done, total, file }: Progress<'_>) -> String {
    let name = file.rsplit('/').next().unwrap_or(file).replace(|letter: char| !(' '..='~').contains(&letter), "?");
    format!("building [{:BAR_WIDTH$}] {done}/{total} {name}", "=".repeat(BAR_WIDTH * done / total.max(1)))
}
