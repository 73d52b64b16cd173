//! The lines of all tables, as they are written now.

use std::collections::BTreeMap;
use std::sync::Arc;

use audiograph_compiler::edit::{CellEdit, Role, Sheet};
use audiograph_compiler::glob::normalise;
use audiograph_compiler::media::EXTENSIONS;
use audiograph_schema::describe::Path;
use audiograph_schema::{Kind, LineTable, Name};

use super::Document;
use crate::model::{PathExt, Subject};

/// The locales, first one first, and each table with its file's text.
type Inputs = (Vec<Name>, Vec<(Name, Arc<LineTable>, Option<Arc<str>>)>);

pub struct Table {
    pub name: Name,
    pub file: Name,
    pub audio: String,
    /// Whether it is written in one locale only.
    pub has_locale: bool,
    pub sheet: Sheet,
}

pub struct Script {
    /// The dialogue tables that can be read.
    pub tables: Vec<Table>,
    /// In the order of the tables and their rows.
    pub keys: Vec<Name>,
    /// The tables and rows that have each key.
    rows: BTreeMap<Name, Vec<(usize, usize)>>,
    inputs: Inputs,
}

/// The audio file that one locale has for a line.
pub struct Recording {
    pub table: usize,
    row: usize,
    locale: Name,
    pub file: Name,
    pub path: Path,
}

/// How a line is selected: as if it were an entry of its table.
fn line_path(table: &Name, key: &str) -> Path {
    Subject::asset(Kind::LineTable, table.clone()).path().key(key)
}

impl Document {
    pub fn script(&self) -> Arc<Script> {
        let first = self.assets.first_locale();
        let others = self.assets.locales.keys().filter(|locale| **locale != first).cloned();
        let tables = self.assets.dialogue.iter();
        let tables =
            tables.map(|(name, table)| (name.clone(), table.clone(), self.text(&normalise(&table.file)).cloned()));
        let inputs = (std::iter::once(first.clone()).chain(others).collect(), tables.collect());
        let known = self.script.take().filter(|script| script.inputs == inputs);
        let script = known.unwrap_or_else(|| Arc::new(Script::read(inputs, self)));
        self.script.replace(Some(script.clone()));
        script
    }
}

impl Script {
    fn read(inputs: Inputs, document: &Document) -> Self {
        let table = |(name, table, text): &(Name, Arc<LineTable>, Option<Arc<str>>)| {
            let sheet = Sheet::new(text.clone()?, table, document.assets())?;
            let (file, audio) = (normalise(&table.file).into(), table.audio.clone());
            Some(Table { name: name.clone(), file, audio, has_locale: table.locale.is_some(), sheet })
        };
        let tables: Vec<_> = inputs.1.iter().filter_map(table).collect();
        let (mut keys, mut rows) = (Vec::new(), BTreeMap::<Name, Vec<_>>::new());
        for (index, table) in tables.iter().enumerate() {
            for (row, key) in table.sheet.keys().map(Name::from).enumerate() {
                let places = rows.entry(key.clone()).or_default();
                keys.extend(places.is_empty().then_some(key));
                places.push((index, row));
            }
        }
        Script { tables, keys, rows, inputs }
    }

    /// The one that a game starts in comes first. A project with no locales has one with no name.
    pub fn locales(&self) -> &[Name] {
        &self.inputs.0
    }

    /// The tables and rows that have a key.
    pub fn rows(&self, key: &str) -> &[(usize, usize)] {
        self.rows.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn path(&self, key: &str) -> Option<Path> {
        self.rows(key).first().map(|(table, _)| line_path(&self.tables[*table].name, key))
    }

    /// The table and row from which a locale reads a line.
    pub fn row(&self, key: &str, locale: &Name) -> Option<(usize, usize)> {
        self.rows(key).iter().copied().find(|(table, _)| self.tables[*table].sheet.locales().any(|own| own == locale))
    }

    pub fn cell(&self, key: &str, locale: &Name, role: Role) -> &str {
        self.row(key, locale).map_or("", |(table, row)| self.tables[table].sheet.cell(row, locale, role))
    }

    /// A line's recording in a locale, if it is among `audio`.
    pub fn recording(&self, key: &str, locale: &Name, audio: &[Name]) -> Option<Recording> {
        let (table, row) = self.row(key, locale)?;
        let path = self.tables[table].sheet.audio(row, locale)?;
        let find = |path: &str| audio.binary_search_by(|file| file.as_str().cmp(path)).ok();
        let found = find(&path).or_else(|| EXTENSIONS.iter().find_map(|ending| find(&format!("{path}.{ending}"))))?;
        let (locale, path) = (locale.clone(), line_path(&self.tables[table].name, key));
        Some(Recording { table, row, locale, file: audio[found].clone(), path })
    }

    pub fn recordings(&self, audio: &[Name]) -> Vec<Recording> {
        let of_line = |key| self.locales().iter().filter_map(move |locale| self.recording(key, locale, audio));
        self.keys.iter().map(Name::as_str).flat_map(of_line).collect()
    }

    /// The cells, by table, that make each row name its recording. Rows that cannot are added to `breaks`.
    pub(super) fn pin(&self, recordings: &[Recording], breaks: &mut Vec<Path>) -> BTreeMap<usize, Vec<CellEdit>> {
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for Recording { table, row, locale, file, path } in recordings {
            let (sheet, row) = (&self.tables[*table].sheet, *row);
            let stem = file.rsplit_once('.').map_or("", |(stem, _)| stem);
            match sheet.file_for(row, locale, file) {
                _ if sheet.audio(row, locale).is_some_and(|named| named == **file || named == stem) => {}
                Some(value) => {
                    cells.entry(*table).or_default().push(CellEdit {
                        row,
                        locale: locale.clone(),
                        role: Role::File,
                        value,
                    });
                }
                None => breaks.push(path.clone()),
            }
        }
        cells
    }
}
