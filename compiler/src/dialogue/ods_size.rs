//! How large an OpenDocument workbook is once its repeated rows and cells are written out, as its reader does at once.

use std::io::{BufReader, Cursor};

use quick_xml::events::{BytesStart, Event};

use super::workbook::Outcome;

/// What the reader takes for each cell of the rectangle around a sheet's values.
const CELL_BYTES: u64 = size_of::<calamine::Data>() as u64;

#[derive(Default)]
struct Sheet {
    /// Where the present row and cell end, and how many times each is repeated.
    row: Run,
    cell: Run,
    /// The rows and columns up to the last that has a value.
    rows: u64,
    columns: u64,
    text_bytes: u64,
}

#[derive(Default)]
struct Run {
    end: u64,
    count: u64,
}

/// In bytes.
pub(super) fn of(workbook: &[u8]) -> Outcome<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(workbook))?;
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?));
    let (mut buffer, mut sheet, mut total) = (Vec::new(), Sheet::default(), 0_u64);
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => match tag.name().0 {
                "table:table" => total = total.saturating_add(std::mem::take(&mut sheet).bytes()),
                "table:table-row" => {
                    sheet.row.advance(count(&tag, "table:number-rows-repeated")?);
                    sheet.cell = Run::default();
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    sheet.cell.advance(count(&tag, "table:number-columns-repeated")?);
                    let mut attributes = tag.attributes().flatten();
                    if attributes.any(|it| it.key.0.contains("value") || it.key.0 == "table:formula") {
                        sheet.fill(tag.len() as u64);
                    }
                }
                "text:s" => sheet.fill(count(&tag, "text:c")?),
                _ => {}
            },
            Event::Text(text) if !text.trim().is_empty() => sheet.fill(text.len() as u64),
            Event::Eof => return Ok(total.saturating_add(sheet.bytes())),
            _ => {}
        }
    }
}

fn count(tag: &BytesStart<'_>, attribute: &str) -> Outcome<u64> {
    Ok(tag.try_get_attribute(attribute)?.map_or(Ok(1), |count| count.value.parse())?)
}

impl Run {
    fn advance(&mut self, count: u64) {
        *self = Self { end: self.end.saturating_add(count), count };
    }
}

impl Sheet {
    /// Notes that the present cell holds so many more bytes.
    fn fill(&mut self, bytes: u64) {
        self.rows = self.row.end;
        self.columns = self.columns.max(self.cell.end);
        let copies = self.row.count.saturating_mul(self.cell.count);
        self.text_bytes = self.text_bytes.saturating_add(copies.saturating_mul(bytes));
    }

    fn bytes(&self) -> u64 {
        self.rows.saturating_mul(self.columns).saturating_mul(CELL_BYTES).saturating_add(self.text_bytes)
    }
}
