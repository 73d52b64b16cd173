//! A line table as rows of cells to change. Every other byte of the file stays as it is.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use audiograph_schema::limits::MAX_NAME_BYTES;
use audiograph_schema::{Assets, LineTable, Name};

use super::csv::quoted;
use super::file::{self, Contents};
use super::grid::Grid;
use super::header::{Role, fold, is_comment};
use super::page::{Page, Reading, locales_of};
use super::workbook::is_workbook;
use crate::diagnostic::SourceText;
use crate::edit::splice;
use crate::text::{Encoding, Text};

/// Stands between a workbook's sheets in the text that is made of it. No cell holds one.
const SHEET_BREAK: &str = "\u{c}";

/// One table's text, split into the rows that have a key. Changes give the new text.
pub struct Sheet {
    table: LineTable,
    /// Only a workbook has more than one, and it is not changed.
    pages: Vec<Page>,
    /// The page and the row of each key.
    rows: Vec<(usize, usize)>,
}

/// A new value for one cell.
#[derive(Clone, Debug)]
pub struct CellEdit {
    /// Its row, among those that have a key.
    pub row: usize,
    /// The locale that reads it.
    pub locale: Name,
    /// Its column, which is added if the table lacks it.
    pub role: Role,
    /// What it is to hold.
    pub value: String,
}

impl Sheet {
    /// Reads a table's file, unless it is damaged. One in a code page is to be saved as UTF-8, which holds any edit. A
    /// workbook comes as CSV, to be looked at only.
    pub fn read(path: &Path, stated_encoding: Option<&str>) -> Option<Text> {
        let (name, stated) = (path.to_string_lossy().into_owned().into(), file::stated_encoding(stated_encoding).ok()?);
        Some(match file::read(Some(path).filter(|path| path.is_file())?, &name, stated).ok()? {
            Contents::Text(source, encoding) => Text { text: source.text.to_string(), encoding },
            Contents::Workbook(sheets) => {
                let line =
                    |grid: &Grid, row| Vec::from_iter(grid.cells(row).map(|it| quoted(it, b','))).join(",") + "\n";
                let sheets = sheets.iter().map(|grid| String::from_iter((0..grid.len()).map(|row| line(grid, row))));
                Text { text: Vec::from_iter(sheets).join(SHEET_BREAK), encoding: Encoding::Utf8 }
            }
        })
    }

    /// Whether `file` is a workbook, whose text must never be saved in its place.
    pub fn is_read_only(file: &str) -> bool {
        is_workbook(file)
    }

    /// `None` if no row of `text` has the heading of a key.
    pub fn new(text: Arc<str>, table: &LineTable, assets: &Assets) -> Option<Self> {
        let locales = locales_of(table, assets);
        let pages = if is_workbook(&table.file) {
            let sheets = text.split(SHEET_BREAK).map(|text| Grid::split(&SourceText::new("", text), b',', usize::MAX));
            Page::of_sheets(sheets, table, &locales)
        } else {
            Vec::from_iter(Page::of_text(&SourceText::new("", text), table, &locales))
        };
        let mut rows = Vec::new();
        for (index, page) in pages.iter().enumerate() {
            let keyed = page.body().filter(|&row| !page.cell(row, &page.readings[0], Role::Key).is_empty());
            rows.extend(keyed.map(|row| (index, row)));
        }
        (!pages.is_empty()).then(|| Self { table: table.clone(), pages, rows })
    }

    /// Whether a line can have this key.
    pub fn is_key(key: &str) -> bool {
        !key.is_empty() && key.len() <= MAX_NAME_BYTES && !key.contains(char::is_control) && !is_comment(key)
    }

    /// The locales that it has columns for.
    pub fn locales(&self) -> impl Iterator<Item = &Name> {
        let is_served =
            |locale: &&Name| self.pages.iter().any(|page| reading(page, locale).is_some_and(|it| it.is_served));
        self.pages[0].readings.iter().map(|reading| &reading.locale).filter(is_served)
    }

    /// Whether it has columns for `locale`, or could be given them.
    pub fn can_serve(&self, locale: &str) -> bool {
        reading(&self.pages[0], locale).is_some()
    }

    /// Each row's key.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().map(|&(page, row)| self.pages[page].cell(row, &self.pages[page].readings[0], Role::Key))
    }

    /// What a locale reads in a row; nothing if it has no such column.
    pub fn cell(&self, row: usize, locale: &str, role: Role) -> &str {
        self.find(row, locale).map_or("", |(page, row, reading)| page.cell(row, reading, role))
    }

    /// The path that a row's recording should have. It may lack its extension.
    pub fn audio(&self, row: usize, locale: &str) -> Option<String> {
        let (page, row, reading) = self.find(row, locale)?;
        page.audio_path(row, reading, page.cell(row, reading, Role::File))
    }

    /// What a row's `file` has to be for its recording to be `path`, if the table's `audio` allows that path.
    pub fn file_for(&self, row: usize, locale: &str, path: &str) -> Option<String> {
        let (page, row, reading) = self.find(row, locale)?;
        let pattern = page.audio_path(row, reading, "\0")?;
        let (before, after) = pattern.split_once('\0')?;
        Some(path.strip_prefix(before)?.strip_suffix(after)?.to_owned())
    }

    /// The text with these cells changed.
    pub fn set(&self, edits: &[CellEdit]) -> String {
        let page = &self.pages[0];
        let width = page.grid.spans(page.headings).len();
        let (mut added, mut rows) = (Vec::<String>::new(), BTreeMap::<usize, BTreeMap<usize, &str>>::new());
        for CellEdit { row, locale, role, value } in edits {
            let (Some(&(0, row)), Some(reading)) = (self.rows.get(*row), reading(page, locale)) else { continue };
            let is_shared = *role == Role::File && reading.shares_files;
            let column = reading.column(*role).filter(|_| !is_shared).unwrap_or_else(|| {
                let heading = self.heading(locale, *role, is_shared);
                if let Some(place) = added.iter().position(|other| *other == heading) {
                    return width + place;
                }
                let column = width + added.len();
                added.push(heading);
                // A locale's own column hides the shared one, so it starts as a copy of that.
                let shared = page.body().map(|row| (row, page.cell(row, reading, *role)));
                for (row, cell) in shared.filter(|(_, cell)| !cell.is_empty()) {
                    rows.entry(row).or_default().insert(column, cell);
                }
                column
            });
            rows.entry(row).or_default().insert(column, value);
        }
        rows.insert(page.headings, (width..).zip(added.iter().map(String::as_str)).collect());
        splice::apply(self.text(), rows.iter().flat_map(|(row, values)| splices(&page.grid, *row, values)).collect())
    }

    /// The text with one more row, which has only its key.
    pub fn add(&self, key: &str) -> String {
        let (text, Page { grid, headings, readings, .. }) = (self.text(), &self.pages[0]);
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| text.contains(ending)).unwrap_or("\n");
        let mut cells = vec![String::new(); grid.spans(*headings).len()];
        cells[readings[0].column(Role::Key).unwrap_or(0)] = quoted(key, grid.separator);
        let before = if text.ends_with(['\n', '\r']) { "" } else { ending };
        [text, before, &cells.join(&char::from(grid.separator).to_string()), ending].concat()
    }

    /// The text without a row.
    pub fn remove(&self, row: usize) -> String {
        let Some(&(page, row)) = self.rows.get(row) else { return self.text().into() };
        let (grid, spans) = (&self.pages[page].grid, self.pages[page].grid.spans(row));
        let rest = &grid.source.text[spans[spans.len() - 1].end..];
        let ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| rest.starts_with(ending));
        [&grid.source.text[..spans[0].start], &rest[ending.map_or(0, str::len)..]].concat()
    }

    fn text(&self) -> &str {
        &self.pages[0].grid.source.text
    }

    fn find(&self, row: usize, locale: &str) -> Option<(&Page, usize, &Reading)> {
        let &(page, row) = self.rows.get(row)?;
        Some((&self.pages[page], row, reading(&self.pages[page], locale)?))
    }

    fn heading(&self, locale: &str, role: Role, is_shared: bool) -> String {
        let page = &self.pages[0];
        // Yarn Spinner has a `file` of its own.
        let is_free = |usual: &&&str| page.grid.cells(page.headings).all(|heading| fold(heading) != **usual);
        let is_plain = (page.readings[0].locale.as_str() == locale || role == Role::Speaker) && !is_shared;
        let usual = role.headings().iter().find(|usual| !is_plain || is_free(usual)).map_or(role.name(), |it| it);
        let heading = self.table.columns.get(role.name()).map_or(usual, String::as_str);
        if is_plain { heading.to_owned() } else { format!("{heading} {locale}") }
    }
}

fn reading<'a>(page: &'a Page, locale: &str) -> Option<&'a Reading> {
    page.readings.iter().find(|reading| reading.locale.as_str() == locale)
}

/// Sets some cells of a row, by column, and adds those that it lacks.
fn splices(grid: &Grid, row: usize, values: &BTreeMap<usize, &str>) -> splice::Splices {
    let (spans, quoted) = (grid.spans(row), |value: &str| quoted(value, grid.separator));
    let mut splices: Vec<_> =
        values.range(..spans.len()).map(|(&at, value)| (spans[at].clone(), quoted(value))).collect();
    let (end, last) = (spans[spans.len() - 1].end, values.keys().next_back().map_or(0, |last| last + 1));
    let more = (spans.len()..last).map(|column| quoted(values.get(&column).unwrap_or(&"")));
    splices.push((end..end, more.flat_map(|cell| [char::from(grid.separator).to_string(), cell]).collect()));
    splices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Source;

    const TEXT: &str = "Act one\r\nid;who;Line;notes\r\n// Cut;x;y\r\nhi;Ann; Hello ;warm\r\nbye;Bob;\"So; long\"";

    fn sheet(text: &str) -> Sheet {
        let source = Source::new(
            r#"(dialogue: {"t": (file: "t", audio: "vo/{file}.wav")}, locales: {"en": (), "es": (fallback: "en")})"#,
        );
        Sheet::new(text.into(), &source.assets().dialogue["t"], source.assets()).unwrap()
    }

    fn edit(row: usize, locale: &str, role: Role, value: &str) -> CellEdit {
        CellEdit { row, locale: locale.into(), role, value: value.into() }
    }

    #[test]
    fn a_change_touches_one_cell_and_reads_back_whatever_it_holds() {
        assert_eq!(sheet(TEXT).set(&[edit(0, "en", Role::Speaker, "Eve")]), TEXT.replace("Ann", "Eve"));
        for value in ["\"Run;\" he said", "two\nlines", "a, b", "雨", ""] {
            let changed =
                sheet(&sheet(TEXT).set(&[edit(1, "en", Role::Text, value), edit(1, "es", Role::Text, value)]));
            assert_eq!(["en", "es"].map(|locale| changed.cell(1, locale, Role::Text)), [value; 2]);
            assert_eq!(changed.keys().collect::<Vec<_>>(), ["hi", "bye"]);
        }
    }

    #[test]
    fn columns_and_rows_are_added_in_the_tables_own_style() {
        let translated = sheet(TEXT).set(&[edit(1, "es", Role::Text, "Adiós")]);
        assert_eq!(translated, TEXT.replace("notes", "notes;text es") + ";;Adiós");
        assert_eq!(sheet(TEXT).add("new"), format!("{TEXT}\r\nnew;;;\r\n"));
        assert_eq!(sheet(TEXT).remove(0), TEXT.replace("hi;Ann; Hello ;warm\r\n", ""));
    }

    #[test]
    fn one_locales_file_changes_without_the_others() {
        let source =
            r#"(dialogue: {"t": (file: "t", audio: "{locale}/{file}")}, locales: {"en": (), "es": (fallback: "en")})"#;
        let assets = Source::new(source).assets().clone();
        let sheet = Sheet::new("key,file\na,1\nb,2\n".into(), &assets.dialogue["t"], &assets).unwrap();
        assert_eq!(sheet.set(&[edit(1, "en", Role::File, "3")]), "key,file,file en\na,1,1\nb,2,3\n");
    }

    #[test]
    fn a_recording_has_to_fit_the_tables_pattern() {
        assert_eq!(sheet(TEXT).file_for(0, "en", "vo/a/hi.wav").as_deref(), Some("a/hi"));
        assert_eq!(sheet(TEXT).file_for(0, "en", "sfx/hi.wav"), None);
    }
}
