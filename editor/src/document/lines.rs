//! Changes to lines of dialogue, each made in whichever tables it belongs in.

use std::collections::BTreeMap;

use audiograph_compiler::edit::{self, CellEdit, Role, Sheet};
use audiograph_compiler::on_disk;
use audiograph_schema::describe::Value;
use audiograph_schema::{AssetKey, Kind, LineTable, Name, check};

use super::{Document, Outcome};
use crate::model::{Edit, starter};

#[derive(Clone, Debug)]
pub enum LineEdit {
    /// In this table, or else in the first that serves the first locale.
    Add(Option<Name>),
    Remove,
    Rename(String),
    /// In every locale that has one.
    Speaker(String),
    Text(Name, String),
    /// A locale's recording, by its path in the project. With an empty one, the table's `audio` decides.
    Recording(Name, String),
}

impl Document {
    /// Why a new line cannot have this key, if it cannot.
    pub fn check_key(&self, key: &str) -> Outcome {
        match key {
            "" => Err("Type a key, by which the game will ask for the line.".into()),
            _ if !Sheet::is_key(key) => Err("A key is one short line, and does not start like a comment.".into()),
            _ if !self.script().rows(key).is_empty() => Err(format!("There is a line {key:?} already.")),
            _ => Ok(()),
        }
    }

    /// `audio` is the project's audio files.
    pub fn edit_line(&mut self, key: &str, edit: LineEdit, audio: &[Name]) -> Outcome {
        let script = self.script();
        if !matches!(edit, LineEdit::Add(_)) && script.rows(key).is_empty() {
            return Err(format!("The line {key:?} is no longer there."));
        }
        let verb = match edit {
            LineEdit::Add(_) => "adding",
            LineEdit::Remove => "deleting",
            LineEdit::Rename(_) => "renaming",
            _ => "changing",
        };
        self.change(&format!("{verb} the line {key}"), |document| match edit {
            LineEdit::Add(table) => {
                document.check_key(key)?;
                match script.tables.iter().find(|own| Some(&own.name) == table.as_ref()) {
                    Some(table) => document.file(&table.file).source.set_text(table.sheet.add(key)),
                    None => drop(document.row_for(key, &script.locales()[0])?),
                }
                Ok(())
            }
            LineEdit::Remove => {
                while let (script, Some(&(table, row))) = (document.script(), document.script().rows(key).first()) {
                    let table = &script.tables[table];
                    document.file(&table.file).source.set_text(table.sheet.remove(row));
                }
                Ok(())
            }
            LineEdit::Rename(new) => {
                document.check_key(&new)?;
                document.set_everywhere(key, Role::Key, &new, audio)?;
                document.rewrite_scenes(|scene| edit::rename_line_in_scene(scene, key, &new))?;
                edit::rename_line(document.sources(), key, &new).map_err(|error| error.to_string())
            }
            LineEdit::Speaker(speaker) => document.set_everywhere(key, Role::Speaker, &speaker, audio),
            LineEdit::Text(locale, value) => {
                let (table, row) = document.row_for(key, &locale)?;
                document.set_cells(&[(table, vec![CellEdit { row, locale, role: Role::Text, value }])].into());
                Ok(())
            }
            LineEdit::Recording(locale, path) => {
                let (table, row) = document.row_for(key, &locale)?;
                let own = &document.script().tables[table];
                let value = if path.is_empty() { Some(String::new()) } else { own.sheet.file_for(row, &locale, &path) };
                let value =
                    value.ok_or_else(|| format!("The table {:?} takes only audio at {}.", own.name, own.audio))?;
                document.set_cells(&[(table, vec![CellEdit { row, locale, role: Role::File, value }])].into());
                Ok(())
            }
        })
    }

    /// Changes a cell that a recording's path may be made from. The line keeps its recordings all the same.
    fn set_everywhere(&mut self, key: &str, role: Role, value: &str, audio: &[Name]) -> Outcome {
        let (script, mut cells) = (self.script(), BTreeMap::<_, Vec<_>>::new());
        let recordings: Vec<_> = script.locales().iter().filter_map(|it| script.recording(key, it, audio)).collect();
        for &(table, row) in script.rows(key) {
            // A translated speaker has a column of its own, and stays.
            let locale = script.tables[table].sheet.locales().next().cloned().unwrap_or_default();
            cells.entry(table).or_default().push(CellEdit { row, locale, role, value: value.into() });
        }
        self.set_cells(&cells);
        let mut breaks = Vec::new();
        self.set_cells(&self.script().pin(&recordings, &mut breaks));
        if breaks.is_empty() {
            Ok(())
        } else {
            Err("The line would lose its recording, whose path is made of that.".into())
        }
    }

    pub(super) fn set_cells(&mut self, cells: &BTreeMap<usize, Vec<CellEdit>>) {
        let script = self.script();
        for (table, edits) in cells.iter().map(|(table, edits)| (&script.tables[*table], edits)) {
            self.file(&table.file).source.set_text(table.sheet.set(edits));
        }
    }

    /// The table and row for a line in a locale. A row is added if there is none, and so is a table.
    fn row_for(&mut self, key: &str, locale: &Name) -> Outcome<(usize, usize)> {
        if let Some(found) = self.script().row(key, locale) {
            return Ok(found);
        }
        let can_serve = |document: &Self| document.script().tables.iter().any(|table| table.sheet.can_serve(locale));
        if !can_serve(self) {
            if self.script().tables.len() < self.assets.dialogue.len() {
                return Err("A line table cannot be read. See Problems.".into());
            }
            let own = Some(locale).filter(|locale| !locale.is_empty() && !self.assets.dialogue.is_empty());
            self.create_table(&self.free_name(Kind::LineTable, own.map_or("lines", |own| own)), own)?;
        }
        let script = self.script();
        let row_in = |table: usize| script.rows(key).iter().copied().find(|(own, _)| *own == table);
        let tables = script.tables.iter().enumerate().filter(|(_, table)| table.sheet.can_serve(locale));
        let best = tables.min_by_key(|(index, table)| (!table.has_locale, row_in(*index).is_none()));
        let (index, table) = best.ok_or("No table can hold that line.")?;
        if let Some(found) = row_in(index) {
            return Ok(found);
        }
        self.file(&table.file).source.set_text(table.sheet.add(key));
        let (row, speaker) = (table.sheet.keys().count(), script.cell(key, &script.locales()[0], Role::Speaker));
        if !speaker.is_empty() {
            let cell = CellEdit { row, locale: locale.clone(), role: Role::Speaker, value: speaker.into() };
            self.set_cells(&[(index, vec![cell])].into());
        }
        Ok((index, row))
    }

    /// Makes a table with a file of its own, which has only headings.
    pub(super) fn create_table(&mut self, name: &Name, locale: Option<&Name>) -> Outcome {
        let stem: String = name.chars().map(|it| if it.is_alphanumeric() || it == '-' { it } else { '_' }).collect();
        let is_free =
            |file: &Name| self.text(file).is_none_or(|text| text.is_empty()) && !on_disk(&self.root, file).exists();
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut files =
            std::iter::once(stem.clone()).chain(numbered).map(|stem| Name::from(format!("dialogue/{stem}.csv")));
        let (file, mut table) =
            (files.find(is_free).unwrap_or_default(), starter::asset(Kind::LineTable, &self.assets));
        starter::put(&mut table, LineTable::FILE, Value::Text(file.to_string()));
        starter::put(
            &mut table,
            LineTable::LOCALE,
            locale.map_or(Value::Unset, |locale| Value::Text(locale.to_string())),
        );
        let made = self.file(&file);
        made.source.set_text("key,speaker,text,file\n");
        // Spreadsheets know UTF-8 by its mark.
        made.encoding = audiograph_compiler::text::Encoding::Utf8Bom;
        self.splice(&Edit::Set(check::path_of(&AssetKey::new(Kind::LineTable, name.clone())), table))
    }
}
