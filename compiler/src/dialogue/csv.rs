//! Rows of delimited text. `csv-core` splits them; the `csv` crate above it cannot tell where a cell is.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::grid::Flaw;
use crate::syntax::Span;

pub(super) struct Parser<'a> {
    text: &'a str,
    reader: Reader,
    unquoted: Vec<u8>,
    /// Where the next row starts.
    pub at: usize,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, separator: u8, at: usize) -> Self {
        Self { text, reader: ReaderBuilder::new().delimiter(separator).build(), unquoted: vec![0; 256], at }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// Calls `cell` with the span, the text and any flaw of each cell of the next row. An empty line has none.
    pub fn row(&mut self, mut cell: impl FnMut(Span, &str, Option<Flaw>)) {
        // The library passes over empty lines, which a spreadsheet counts as rows.
        let mut is_last = self.text[self.at..].starts_with(['\r', '\n']);
        self.reader.reset();
        while !is_last {
            let (start, length);
            start = self.at;
            (length, is_last) = self.field();
            let raw = self.text[start..self.at].trim_matches(' ');
            match raw.strip_prefix('"').map(quoting) {
                Some(Ok(Quoting::Whole)) => {
                    cell(start..self.at, &String::from_utf8_lossy(&self.unquoted[..length]), None)
                }
                None | Some(Ok(Quoting::Speech)) => cell(start..self.at, raw, None),
                Some(Err(flaw)) => cell(start..self.at, raw, Some(flaw)),
            }
            self.at += usize::from(!is_last);
        }
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| self.text[self.at..].starts_with(ending));
        self.at += ending.map_or(0, str::len);
    }

    /// Moves to the end of a cell. Gives the length of its unquoted text, and whether it ends the row.
    fn field(&mut self) -> (usize, bool) {
        // People type a space after a comma, and mean the quote after it.
        let unspaced = self.text[self.at..].trim_start_matches(' ');
        if unspaced.starts_with('"') {
            self.at = self.text.len() - unspaced.len();
        }
        let mut length = 0;
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let (result, read, written) = self.reader.read_field(rest, &mut self.unquoted[length..]);
            self.at += read;
            length += written;
            match result {
                ReadFieldResult::OutputFull => self.unquoted.resize(2 * length, 0),
                ReadFieldResult::InputEmpty | ReadFieldResult::End => return (length, true),
                ReadFieldResult::Field { record_end } => {
                    self.at -= read.min(1);
                    return (length, record_end);
                }
            }
        }
    }
}

/// What the quote that starts a cell is.
enum Quoting {
    /// It encloses the cell.
    Whole,
    /// It is part of the text, as in `"Run," he said` from a program that never quotes.
    Speech,
}

/// Judges what follows a cell's first quote. The library makes something of anything, and drops quotes to do it.
fn quoting(inside: &str) -> Result<Quoting, Flaw> {
    let mut quotes = inside.match_indices('"').map(|(at, _)| at).peekable();
    while let Some(at) = quotes.next() {
        if quotes.next_if_eq(&(at + 1)).is_some() {
            continue;
        }
        let (before, after) = (&inside[..at], &inside[at + 1..]);
        let closes = !before.ends_with([' ', '\\']) && !after.starts_with(char::is_alphanumeric);
        return match () {
            () if after.is_empty() => Ok(Quoting::Whole),
            () if before.contains(['\r', '\n']) => Err(Flaw::Unclosed),
            () if closes && quotes.count() % 2 == 0 => Ok(Quoting::Speech),
            () => Err(Flaw::StrayQuote),
        };
    }
    Err(Flaw::Unclosed)
}

/// `value` as a cell.
pub(super) fn quoted(value: &str, separator: u8) -> String {
    if value.contains([separator.into(), '"', '\n', '\r']) {
        format!("\"{}\"", value.replace('"', "\"\""))
    } else {
        value.to_owned()
    }
}
