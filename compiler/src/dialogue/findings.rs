//! The mistakes of one table, of which only the first are shown. One wrong setting can spoil every row.

use crate::diagnostic::{self, Diagnostic, Severity};

const SHOWN: usize = 25;
/// How many of each severity are put into words. Several locales can meet the same mistake, so it is more than are shown.
const KEPT: usize = 40 * SHOWN;

#[derive(Default)]
pub(super) struct Findings {
    kept: Vec<Diagnostic>,
    /// By [`Severity`].
    counts: [usize; 2],
}

impl Findings {
    pub fn add(&mut self, severity: Severity, describe: impl FnOnce() -> Diagnostic) {
        self.counts[severity as usize] += 1;
        if self.counts[severity as usize] <= KEPT {
            self.kept.push(describe());
        }
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.add(diagnostic.severity, || diagnostic);
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn report(self, whose: &str, diagnostics: &mut Vec<Diagnostic>) {
        let Self { mut kept, counts } = self;
        let dropped = counts.iter().sum::<usize>() - kept.len();
        // A workbook's mistakes all have one place, and sorting would put row 10 before row 2.
        if kept.iter().any(|found| found.place.as_ref().is_some_and(|place| !place.excerpt.is_empty())) {
            diagnostic::tidy(&mut kept);
        }
        let mut seen = std::collections::HashSet::new();
        kept.retain(|found| seen.insert((found.place.as_ref().map(|place| place.file.clone()), found.message.clone())));
        kept.sort_by_key(|diagnostic| diagnostic.severity);
        if let Some(next) = kept.get(SHOWN) {
            let message = format!("{} more problems in {whose} are not shown", kept.len() + dropped - SHOWN);
            let rest = Diagnostic { severity: next.severity, ..Diagnostic::error(message) };
            kept.splice(SHOWN.., [rest]);
        }
        diagnostics.append(&mut kept);
    }
}
