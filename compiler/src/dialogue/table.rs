//! Checks the rows of a page, and makes lines of them for the locales that it serves.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::rc::Rc;

use audiograph_schema::limits::MAX_NAME_BYTES;
use audiograph_schema::{LineId, Name};

use super::grid::Flaw;
use super::header::{Role, fold};
use super::page::{Page, Reading};
use super::recordings::Recordings;
use super::{Findings, Locales};
use crate::diagnostic::{Diagnostic, Severity};

/// The most that one subtitle may hold.
const MAX_TEXT_BYTES: usize = 16_384;

const QUOTING: &str = r#"end the cell with a quote, and double each quote inside it, as in "He said ""go"".""#;

/// One row, as one locale reads it. There can be a million, so their words stay in the page.
pub(super) struct Line {
    /// It is freed with the last of its lines, which makes room for the next locale's reels.
    page: Rc<Page>,
    /// Which of the page's readings this is.
    reading: u32,
    row: u32,
    pub id: LineId,
    pub recording: Option<Name>,
    /// Whether the table gives a path for its audio.
    pub names_audio: bool,
    /// Whether it has neither text nor a recording.
    pub is_blank: bool,
    /// Whether its row has nothing but the key, and so may be a title.
    pub is_lone_key: bool,
}

impl Line {
    fn reading(&self) -> &Reading {
        &self.page.readings[self.reading as usize]
    }

    pub fn cell(&self, role: Role) -> &str {
        self.page.cell(self.row as usize, self.reading(), role)
    }

    pub fn key(&self) -> &str {
        self.cell(Role::Key)
    }

    /// The path that its audio should have, if the table gives one.
    pub fn audio_path(&self) -> Option<String> {
        self.page.audio_path(self.row as usize, self.reading(), self.cell(Role::File))
    }

    /// The column of `role`, or else of the key.
    fn column(&self, role: Role) -> usize {
        self.reading().column(role).or(self.reading().column(Role::Key)).unwrap_or(0)
    }

    pub fn report(&self, role: Role, severity: Severity, message: impl Display) -> Diagnostic {
        self.page.grid.report(self.row as usize, self.column(role), severity, message)
    }

    /// `diagnostic`, which also points at this line's cell.
    pub fn mention(&self, role: Role, label: &str, diagnostic: Diagnostic) -> Diagnostic {
        self.page.grid.mention(self.row as usize, self.column(role), label, diagnostic)
    }
}

pub(super) struct Reader<'a, 'f> {
    pub page: &'a Rc<Page>,
    pub recordings: &'a mut Recordings<'f>,
    pub found: &'a mut Findings,
}

impl Reader<'_, '_> {
    /// Adds the page's lines to `locales`, and says whether there are any.
    pub fn read(mut self, locales: &mut Locales) -> bool {
        let page = self.page;
        for &twin in &page.twins {
            let message = format!("a second column is headed `{}`", page.grid.cell(page.headings, twin));
            self.fault(page.headings, twin, message, "rename one");
        }
        self.check_quotes();
        let width = page.grid.sheet.is_none().then(|| page.grid.spans(page.headings).len());
        let rows: Vec<usize> = page.body().filter(|&row| self.is_sound(row, width)).collect();
        let (mut has_lines, mut speakers) = (false, HashSet::new());
        for (index, reading) in page.readings.iter().enumerate().filter(|(_, reading)| reading.is_served) {
            let lines = locales.entry(reading.locale.clone()).or_default();
            let before = lines.len();
            lines.reserve(rows.len());
            lines.extend(rows.iter().filter_map(|&row| self.line(row, index)));
            has_lines |= lines.len() > before;
            if let Some(column) = reading.column(Role::Speaker).filter(|column| speakers.insert(*column)) {
                self.check_speakers(&rows, column);
            }
        }
        has_lines
    }

    fn fault(&mut self, row: usize, column: usize, message: impl Display, hint: &str) {
        let grid = &self.page.grid;
        self.found.add(Severity::Error, || grid.report(row, column, Severity::Error, message).hint(hint.to_owned()));
    }

    /// A quote that is left open takes the rows below it, even in a row that is no line.
    fn check_quotes(&mut self) {
        let grid = &self.page.grid;
        for row in self.page.headings..grid.len() {
            if let Some((column, _)) = grid.flaws(row).find(|(_, flaw)| *flaw == Flaw::Unclosed) {
                self.fault(row, column, "this quote is not closed", QUOTING);
            }
        }
    }

    /// False for a row whose cells cannot be trusted. A delimited text's rows have at most `width`.
    fn is_sound(&mut self, row: usize, width: Option<usize>) -> bool {
        let (page, grid) = (self.page, &self.page.grid);
        let is_read = |column| page.readings.iter().any(|it| it.is_served && it.columns.contains(&Some(column)));
        let is_title = grid.cells(row).filter(|cell| !cell.is_empty()).count() == 1;
        for (column, flaw) in grid.flaws(row) {
            let (message, hint) = match flaw {
                Flaw::Unclosed => return false,
                Flaw::StrayQuote => ("a quote inside this cell is not doubled", QUOTING),
                _ if is_title || !is_read(column) => continue,
                Flaw::Date => ("this cell is a date or a time", "format it as text, and type it again"),
                Flaw::Formula => ("this cell's formula has failed", "correct it in the spreadsheet"),
            };
            self.fault(row, column, message, hint);
            return false;
        }
        let count = grid.cells(row).len();
        let Some(width) = width.filter(|width| count > *width) else { return true };
        let column = (width..count).find(|&column| !grid.cell(row, column).is_empty()).unwrap_or(width);
        let message = format!("the row has {count} cells, and the headings have {width}");
        self.fault(row, column, message, "put quotes round a text that holds the separator");
        false
    }

    fn line(&mut self, row: usize, reading_index: usize) -> Option<Line> {
        let page = self.page;
        let reading = &page.readings[reading_index];
        let [key, speaker, text, file] = Role::ALL.map(|role| page.cell(row, reading, role));
        let audio = page.audio_path(row, reading, file);
        // A lone cell is the title of a section, unless it is a key that has a recording.
        let is_lone = page.grid.cells(row).filter(|cell| !cell.is_empty()).nth(1).is_none();
        let is_title = is_lone && key.is_empty() && !page.grid.cell(row, 0).is_empty();
        if is_title || text.is_empty() && file.is_empty() && (key.is_empty() || audio.is_none()) {
            return None;
        }
        let recording = audio.as_ref().map_or(Ok(None), |path| self.recordings.find(path));
        let is_lone_key = is_lone && !key.is_empty();
        if is_lone_key && !matches!(recording, Ok(Some(_))) {
            return None;
        }
        let mut line = Line {
            page: page.clone(),
            reading: reading_index as u32,
            row: row as u32,
            id: LineId::new(key),
            recording: None,
            names_audio: audio.is_some(),
            is_blank: false,
            is_lone_key,
        };
        if key.is_empty() || key.len() > MAX_NAME_BYTES || key.contains(char::is_control) {
            let message = if key.is_empty() {
                "this line has no key".into()
            } else {
                format!("a key is one line of at most {MAX_NAME_BYTES} bytes")
            };
            self.fault(row, line.column(Role::Key), message, "give it the name by which the game will ask for it");
            return None;
        }
        if let Some((_, role)) =
            [(speaker, Role::Speaker), (text, Role::Text)].iter().find(|it| it.0.len() > MAX_TEXT_BYTES)
        {
            let message = format!("this cell has over {MAX_TEXT_BYTES} bytes");
            self.fault(row, line.column(*role), message, "look for a missing quote, or split the line");
            return None;
        }
        match recording {
            Ok(recording) => line.recording = recording,
            Err((message, hint)) => self.fault(row, line.column(Role::File), message, &hint),
        }
        line.is_blank = text.is_empty() && line.recording.is_none();
        Some(line)
    }

    /// Two spellings of one name would be two speakers, who could talk at once.
    fn check_speakers(&mut self, rows: &[usize], column: usize) {
        let grid = &self.page.grid;
        let (mut spellings, mut firsts) = (HashSet::new(), HashMap::new());
        for &row in rows.iter().filter(|&&row| spellings.insert(grid.cell(row, column))) {
            let Some(folded) = Some(fold(grid.cell(row, column))).filter(|folded| !folded.is_empty()) else { continue };
            let first = *firsts.entry(folded).or_insert(row);
            if first != row {
                self.found.add(Severity::Warning, || {
                    let [this, other] = [row, first].map(|row| grid.cell(row, column));
                    let message = format!("the speaker {this:?} is also spelled {other:?}");
                    let warning = grid.report(row, column, Severity::Warning, message);
                    let warning = warning.hint("spell it one way, or they count as two speakers".to_owned());
                    grid.mention(first, column, "here", warning)
                });
            }
        }
    }
}
