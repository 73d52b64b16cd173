//! A grid with its headings understood: which cells each locale reads.

use audiograph_schema::{Assets, LineTable, Name};

use super::grid::Grid;
use super::header::{Columns, Header, Role, find_separator, is_comment};
use crate::diagnostic::SourceText;
use crate::glob::normalise;

/// A delimited text, or one sheet of a workbook.
pub(super) struct Page {
    pub grid: Grid,
    /// The row of the headings.
    pub headings: usize,
    /// Each locale that it may serve. The first also reads the columns that name no locale.
    pub readings: Vec<Reading>,
    /// Columns whose heading an earlier one has too.
    pub twins: Vec<usize>,
    /// The headings in the table's `columns` that it lacks.
    pub lacking: Vec<String>,
    /// The table's `audio`.
    pub audio: String,
}

/// What one locale reads.
pub(super) struct Reading {
    pub locale: Name,
    pub columns: Columns,
    /// Whether it is the first, or has a column of its own.
    pub is_served: bool,
    /// Whether it reads its files' names from a column that others read too.
    pub shares_files: bool,
}

/// The locales that a table may serve, starting with the one that reads the columns that name no locale.
pub(super) fn locales_of(table: &LineTable, assets: &Assets) -> Vec<Name> {
    let first = assets.first_locale();
    let others = assets.locales.keys().filter(|locale| **locale != first).cloned();
    match &table.locale {
        Some(locale) => vec![locale.name.clone()],
        None => std::iter::once(first.clone()).chain(others).collect(),
    }
}

impl Page {
    /// `None` if no row has the heading of a key.
    pub fn of_text(source: &SourceText, table: &LineTable, locales: &[Name]) -> Option<Self> {
        Self::new(Grid::split(source, find_separator(source, &table.columns, locales)?, usize::MAX), table, locales)
    }

    /// The sheets that hold lines. A cast list has ids too, but neither text nor files.
    pub fn of_sheets(sheets: impl IntoIterator<Item = Grid>, table: &LineTable, locales: &[Name]) -> Vec<Self> {
        let mut pages: Vec<_> = sheets.into_iter().filter_map(|grid| Self::new(grid, table, locales)).collect();
        let has_lines = |page: &Self| {
            page.readings.iter().any(|it| it.column(Role::Text).is_some() || it.column(Role::File).is_some())
        };
        if pages.iter().any(has_lines) {
            pages.retain(has_lines);
        }
        pages
    }

    fn new(grid: Grid, table: &LineTable, locales: &[Name]) -> Option<Self> {
        let header = Header::find(&grid, &table.columns, locales)?;
        let locales = header.language().map_or(locales, std::slice::from_ref);
        // One file name serves every locale if the path tells them apart.
        let may_share = table.audio.contains("{locale}");
        let reading = |(index, locale): (usize, &Name)| {
            let own = Role::ALL.map(|role| header.column_for(role, locale));
            let is_shared = |role| matches!(role, Role::Key | Role::Speaker) || role == Role::File && may_share;
            let column = |role| own[role as usize].or(header.column(role).filter(|_| index == 0 || is_shared(role)));
            let [_, _, has_text, has_files] = own.map(|column| column.is_some());
            Reading {
                locale: locale.clone(),
                columns: Role::ALL.map(column),
                is_served: index == 0 || has_text || has_files,
                shares_files: locales.len() > 1 && may_share && !has_files,
            }
        };
        let readings: Vec<_> = locales.iter().enumerate().map(reading).collect();
        let read = readings.iter().flat_map(|reading| reading.columns.into_iter().zip(Role::ALL));
        let twins = read.filter_map(|(column, role)| header.twin(column?, role)).collect();
        let lacking = table.columns.values().filter(|heading| header.headed(heading).is_none()).cloned().collect();
        Some(Self { headings: header.row, grid, readings, twins, lacking, audio: table.audio.clone() })
    }

    /// The rows under the headings, but for comments and the headings again.
    pub fn body(&self) -> impl Iterator<Item = usize> {
        (self.headings + 1..self.grid.len()).filter(|&row| {
            let (cells, headings) = (self.grid.cells(row), self.grid.cells(self.headings));
            let is_heading = cells.len() > 1 && cells.zip(headings).all(|(cell, heading)| cell == heading);
            !is_heading && !is_comment(self.grid.cell(row, 0))
        })
    }

    /// What a locale reads in a row; nothing if it has no such column.
    pub fn cell(&self, row: usize, reading: &Reading, role: Role) -> &str {
        reading.column(role).map_or("", |column| self.grid.cell(row, column))
    }

    /// The path that a row's audio should have if its file is `file`. It may lack its extension.
    pub fn audio_path(&self, row: usize, reading: &Reading, file: &str) -> Option<String> {
        let mut rest = match (self.audio.contains("{file}"), file.is_empty()) {
            (true, true) => return None,
            // Where the path needs no file name, one that is given anyway overrides it.
            (false, false) => "{file}",
            _ => &self.audio,
        };
        let mut path = String::with_capacity(96);
        while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            let cell = |role| self.cell(row, reading, role);
            path += before;
            path += match name {
                "locale" => &reading.locale,
                "speaker" => cell(Role::Speaker),
                // Yarn Spinner's ids start so, and no file's name on Windows can.
                "key" => cell(Role::Key).strip_prefix("line:").unwrap_or(cell(Role::Key)),
                _ => file,
            };
            rest = after;
        }
        Some(normalise(&(path + rest)))
    }
}

impl Reading {
    pub fn column(&self, role: Role) -> Option<usize> {
        self.columns[role as usize]
    }
}
