//! A line table's file, as text or as sheets.

use std::char::REPLACEMENT_CHARACTER;
use std::collections::BTreeMap;
use std::path::Path;

use audiograph_schema::Name;
use encoding_rs::UTF_8;

use super::grid::Grid;
use super::header::{find_separator, is_comment};
use super::workbook::{self, is_workbook};
use crate::diagnostic::{Diagnostic, Place, Severity, SourceText};
use crate::text::{self, Decoded, Encoding};

/// The largest line table that is read.
pub(super) const MAX_TABLE_BYTES: u64 = 256 << 20;

pub(super) enum Contents {
    /// With the encoding in which to save it.
    Text(SourceText, Encoding),
    Workbook(Vec<Grid>),
}

/// The encoding that a table's `encoding` names.
pub(super) fn stated_encoding(label: Option<&str>) -> Result<&'static encoding_rs::Encoding, Diagnostic> {
    let Some(label) = label else { return Ok(UTF_8) };
    encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let hint = r#"usual ones are "windows-1252", "windows-1251", "macintosh", "shift_jis", "gbk" and "euc-kr""#;
        Diagnostic::error(format!("there is no encoding {label:?}")).hint(hint.to_owned())
    })
}

/// Reads the file at `path`, which diagnostics call `name`.
pub(super) fn read(path: &Path, name: &Name, stated: &'static encoding_rs::Encoding) -> Result<Contents, Diagnostic> {
    let refusal = |message: &str, hint: &str| Diagnostic::error(format!("{name} {message}")).hint(hint.to_owned());
    let bytes = text::read_bytes(path, MAX_TABLE_BYTES).map_err(|error| error.in_file(name))?;
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(refusal("is a Git LFS pointer, not the table itself", "run `git lfs pull`"));
    }
    if is_workbook(name) {
        let hint = "save it again from the spreadsheet, with no password";
        let unreadable = |error| refusal(&format!("cannot be read as a workbook: {error}"), hint);
        return workbook::read(name, &bytes).map(Contents::Workbook).map_err(unreadable);
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(refusal("is a workbook, but not named .xlsx or .ods", "save it as one of those, or as CSV UTF-8"));
    }
    let Decoded { text, encoding, has_errors } = Decoded::new(&bytes, stated).map_err(|error| error.in_file(name))?;
    // Read as stated, a table that has since been saved as UTF-8 would be garbled without a sign.
    let is_marked = encoding_rs::Encoding::for_bom(&bytes).is_some();
    if stated != UTF_8
        && stated.is_ascii_compatible()
        && !is_marked
        && !bytes.is_ascii()
        && str::from_utf8(&bytes).is_ok()
    {
        let message = format!("is valid UTF-8, but its `encoding` says {}", stated.name().to_lowercase());
        return Err(refusal(&message, "keep it in UTF-8, and remove `encoding`").at(Place::of_file(name.clone())));
    }
    let source = SourceText::new(name.clone(), &*text);
    match has_errors.then(|| undecodable(&source, stated)).flatten() {
        Some(error) => Err(error),
        None => Ok(Contents::Text(source, encoding)),
    }
}

/// The error for the first cell outside a comment that could not be decoded.
fn undecodable(source: &SourceText, stated: &'static encoding_rs::Encoding) -> Option<Diagnostic> {
    let separator = find_separator(source, &BTreeMap::new(), &[]).unwrap_or(b',');
    let grid = Grid::split(source, separator, usize::MAX);
    let damage = |row| Some((row, grid.cells(row).position(|cell| cell.contains(REPLACEMENT_CHARACTER))?));
    let (row, column) = (0..grid.len()).filter(|&row| !is_comment(grid.cell(row, 0))).find_map(damage)?;
    let error = grid.report(row, column, Severity::Error, format!("this is not valid {}", stated.name()));
    let hint = r#"save the table as CSV UTF-8, or state its code page, as in `encoding: "windows-1252"`"#;
    Some(error.hint(hint.to_owned()))
}
