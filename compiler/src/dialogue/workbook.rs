//! The sheets of an Excel or OpenDocument workbook.

use std::io::Cursor;

use audiograph_schema::Name;
use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};

use super::file::MAX_TABLE_BYTES;
use super::grid::{Flaw, Grid};
use crate::diagnostic::SourceText;
use crate::files::has_extension;

/// A stray value far to the right would cost memory for every cell before it.
const MAX_COLUMNS: usize = 1024;
const MAX_ODS_BYTES: u64 = 1 << 30;

pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Whether the table in `file` is a workbook.
pub fn is_workbook(file: &str) -> bool {
    has_extension(file, &["xlsx", "xlsm", "ods"])
}

/// The sheets that are not hidden, in order.
pub(super) fn read(file: &Name, bytes: &[u8]) -> Outcome<Vec<Grid>> {
    if has_extension(file, &["ods"]) {
        if super::ods_size::of(bytes)? > MAX_ODS_BYTES {
            return Err(format!(
                "its cells would take more than {} GiB; delete stray values far below or beside the lines",
                MAX_ODS_BYTES >> 30
            )
            .into());
        }
        return sheets(file, Ods::new(Cursor::new(bytes))?, |book, name, grid| {
            let range = book.worksheet_range(name)?;
            let (top, left) = range.start().unwrap_or_default();
            range
                .used_cells()
                .try_for_each(|(row, column, value)| add(grid, (top + row as u32, left + column as u32), value))
        });
    }
    // Cell by cell, since a range is as large as the rectangle around all that is used.
    sheets(file, Xlsx::new(Cursor::new(bytes))?, |book, name, grid| {
        let mut cells = book.worksheet_cells_reader(name)?;
        while let Some(cell) = cells.next_cell()? {
            add(grid, cell.get_position(), &cell.get_value().clone().into())?;
        }
        Ok(())
    })
}

fn sheets<'a, B: Reader<Cursor<&'a [u8]>>>(
    file: &Name,
    mut book: B,
    fill: impl Fn(&mut B, &str, &mut Grid) -> Outcome<()>,
) -> Outcome<Vec<Grid>> {
    let mut sheets = book.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let grid = |sheet: calamine::Sheet| {
        let mut grid = Grid::new(SourceText::new(file.clone(), ""), b',', Some(sheet.name.clone()));
        fill(&mut book, &sheet.name, &mut grid).map(|()| grid)
    };
    sheets.into_iter().map(grid).collect()
}

fn add(grid: &mut Grid, (row, column): (u32, u32), value: &Data) -> Outcome<()> {
    let (text, flaw) = match value {
        // Spreadsheets show 15 digits, and so hide the last bits of a sum.
        Data::Float(number) => (format!("{number:.14e}").parse::<f64>()?.to_string(), None),
        Data::Bool(flag) => (flag.to_string().to_uppercase(), None),
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => (value.to_string(), Some(Flaw::Date)),
        Data::Error(_) => (value.to_string(), Some(Flaw::Formula)),
        Data::Int(_) | Data::String(_) | Data::Empty => (value.to_string(), None),
    };
    if (column as usize) < MAX_COLUMNS {
        grid.add(row, column as usize, &text, flaw);
    }
    if grid.bytes() as u64 > MAX_TABLE_BYTES {
        return Err(format!("a sheet holds more than {} MiB of text", MAX_TABLE_BYTES >> 20).into());
    }
    Ok(())
}
