//! The cells of a delimited text, or of one sheet of a workbook.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::csv::Parser;
use crate::diagnostic::{Diagnostic, Place, Severity, SourceText};
use crate::syntax::Span;

/// Why a cell does not hold what its writer meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    /// It opens a quote that nothing closes.
    Unclosed,
    /// It is in quotes, and has one inside that is not doubled.
    StrayQuote,
    /// A spreadsheet has made a date or a time of it.
    Date,
    /// Its formula has failed.
    Formula,
}

/// The rows that hold something. They are known by their index here, which is not their number in a spreadsheet.
///
/// A table can have a million cells, so each is only a range of the file's text, unless tidying changed it.
pub(super) struct Grid {
    /// A workbook's has no text.
    pub source: SourceText,
    pub separator: u8,
    /// Its name, if it is a sheet of a workbook.
    pub sheet: Option<String>,
    /// Ranges count on into this, past the end of the source.
    tidied: String,
    cells: Vec<[u32; 2]>,
    rows: Vec<Row>,
    /// By row and column.
    flaws: BTreeMap<(usize, usize), Flaw>,
}

struct Row {
    /// As a spreadsheet counts, but from zero.
    number: u32,
    /// Where it starts in the source.
    offset: u32,
    first_cell: u32,
}

impl Grid {
    /// An empty one.
    pub fn new(source: SourceText, separator: u8, sheet: Option<String>) -> Self {
        let (tidied, cells, rows, flaws) = Default::default();
        Self { source, separator, sheet, tidied, cells, rows, flaws }
    }

    /// The first `most` rows of a text.
    pub fn split(source: &SourceText, separator: u8, most: usize) -> Self {
        let mut grid = Self::new(source.clone(), separator, None);
        let (mut parser, mut number) = (Parser::new(&source.text, separator, 0), 0);
        while !parser.is_done() && grid.len() < most {
            let (offset, mut column) = (parser.at, 0);
            parser.row(|span, text, flaw| {
                grid.push(number, column, text, offset, span, flaw);
                column += 1;
            });
            number += 1;
        }
        grid
    }

    /// Adds a cell of a workbook. Cells come in the order in which they are read.
    pub fn add(&mut self, number: u32, column: usize, text: &str, flaw: Option<Flaw>) {
        self.push(number, column, text, 0, 0..0, flaw);
    }

    fn push(&mut self, number: u32, column: usize, text: &str, offset: usize, span: Span, flaw: Option<Flaw>) {
        let text = tidy(text);
        if text.is_empty() {
            return;
        }
        if self.rows.last().is_none_or(|last| last.number != number) {
            self.rows.push(Row { number, offset: offset as u32, first_cell: self.cells.len() as u32 });
        }
        let raw = &self.source.text[span.clone()];
        let inside = raw.trim_start_matches([' ', '"']);
        let start = if inside.starts_with(&*text) {
            span.end - inside.len()
        } else {
            self.tidied += &text;
            self.bytes() - text.len()
        };
        let row = self.rows.len() - 1;
        let index = self.rows[row].first_cell as usize + column;
        self.cells.resize(self.cells.len().max(index + 1), [0, 0]);
        self.cells[index] = [start as u32, (start + text.len()) as u32];
        if let Some(flaw) = flaw {
            self.flaws.insert((row, column), flaw);
        }
    }

    /// How much text it holds.
    pub fn bytes(&self) -> usize {
        self.source.text.len() + self.tidied.len()
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    fn ranges(&self, row: usize) -> &[[u32; 2]] {
        let end = self.rows.get(row + 1).map_or(self.cells.len(), |next| next.first_cell as usize);
        &self.cells[self.rows[row].first_cell as usize..end]
    }

    fn text(&self, &[start, end]: &[u32; 2]) -> &str {
        let (start, end, base) = (start as usize, end as usize, self.source.text.len());
        if start < base || end == 0 { &self.source.text[start..end] } else { &self.tidied[start - base..end - base] }
    }

    /// Trimmed and in NFC, with `\n` for any line break, and no other control character but the tab.
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.ranges(row).get(column).map_or("", |range| self.text(range))
    }

    /// A row's cells, up to the last that holds something.
    pub fn cells(&self, row: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.ranges(row).iter().map(|range| self.text(range))
    }

    /// The flawed cells of a row, by column.
    pub fn flaws(&self, row: usize) -> impl Iterator<Item = (usize, Flaw)> {
        self.flaws.range((row, 0)..(row + 1, 0)).map(|(&(_, column), &flaw)| (column, flaw))
    }

    /// Where each cell of a row is in the source, empty ones too.
    pub fn spans(&self, row: usize) -> Vec<Span> {
        let mut spans = Vec::new();
        Parser::new(&self.source.text, self.separator, self.rows[row].offset as usize)
            .row(|span, _, _| spans.push(span));
        spans
    }

    pub fn place(&self, row: usize, column: usize) -> Place {
        let spans = self.spans(row);
        let end = spans.last().map_or(0, |last| last.end);
        self.source.place(spans.get(column).cloned().unwrap_or(end..end))
    }

    /// A cell's place as a spreadsheet shows it.
    pub fn address(&self, row: usize, column: usize) -> String {
        let places = std::iter::successors(Some(column), |column| (column / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|column| char::from(b'A' + (column % 26) as u8)).collect();
        let sheet = self.sheet.as_ref().map_or(String::new(), |name| format!("sheet {name:?}, "));
        format!(
            "{sheet}row {}, column {}",
            u64::from(self.rows[row].number) + 1,
            String::from_iter(letters.iter().rev())
        )
    }

    /// `diagnostic`, which also points at this cell. A workbook has no text to point into.
    pub fn mention(&self, row: usize, column: usize, label: &str, mut diagnostic: Diagnostic) -> Diagnostic {
        match self.sheet {
            None => diagnostic.also.push(self.place(row, column).labelled(label)),
            Some(_) => {
                diagnostic.message += &format!(" ({label}: {}, {})", self.source.name, self.address(row, column))
            }
        }
        diagnostic
    }

    pub fn report(&self, row: usize, column: usize, severity: Severity, message: impl Display) -> Diagnostic {
        let error = Diagnostic::error(format!("{}: {message}", self.address(row, column)));
        Diagnostic { severity, ..error.at(self.place(row, column)) }
    }
}

fn tidy(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\0' | '\u{1a}' | '\u{200b}' | '\u{feff}')
    });
    let is_kept = |letter: &char| !letter.is_control() || matches!(letter, '\n' | '\t');
    let is_plain = cell.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte));
    if is_plain || cell.chars().all(|letter| is_kept(&letter)) && is_nfc_quick(cell.chars()) == IsNormalized::Yes {
        return cell.into();
    }
    cell.replace("\r\n", "\n").replace(['\r', '\u{b}'], "\n").nfc().filter(is_kept).collect()
}
