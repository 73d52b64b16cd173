//! From line tables and their recordings to each locale's reels.

mod audit;
mod csv;
mod file;
mod findings;
mod grid;
mod header;
mod ods_size;
mod page;
mod recordings;
mod reels;
pub(crate) mod sheet;
mod table;
mod workbook;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use audiograph_schema::{Assets, ImportRule, Kind, LineId, LineTable, Name, Section};

pub(crate) use self::audit::check_nodes;
use self::file::Contents;
use self::findings::Findings;
pub use self::header::Role;
use self::page::{Page, locales_of};
use self::recordings::Recordings;
use self::table::{Line, Reader};
use crate::diagnostic::{Diagnostic, Severity, SourceText};
use crate::files::{Files, on_disk};
use crate::media::{ImportedClip, Importer, Progress};
use crate::suggest;

/// What the dialogue is compiled from.
pub(crate) struct Request<'a> {
    pub assets: &'a Assets,
    /// Those with no fault of their own.
    pub tables: &'a Section<LineTable>,
    /// Text that stands in for their files'.
    pub unsaved: &'a BTreeMap<Name, Arc<str>>,
    pub files: &'a Files,
    pub rules: &'a [ImportRule],
    pub sample_rate: u32,
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

/// The compiled dialogue.
#[derive(Default)]
pub(crate) struct Dialogue {
    /// By the names of their clips.
    pub reels: BTreeMap<Name, ImportedClip>,
    /// The audio files that lines use.
    pub recordings: BTreeSet<Name>,
    /// The key of every line of any locale, or `None` if some table could not be read.
    pub keys: Option<BTreeSet<String>>,
    /// Those with a `path` and no `place` are about an asset, and are placed anew at each compile.
    pub diagnostics: Vec<Diagnostic>,
}

type Locales = BTreeMap<Name, Vec<Line>>;

impl Dialogue {
    pub fn compile(request: &Request, importer: &mut Importer) -> Self {
        let (mut diagnostics, mut locales) = (audit::check_locales(request.assets), Locales::new());
        let mut recordings = Recordings::new(request.files);
        for (name, table) in request.tables {
            match load(name, table, request) {
                Ok(pages) => read(table, pages, &mut recordings, &mut locales).report(&table.file, &mut diagnostics),
                Err(error) => diagnostics.push(error),
            }
        }
        let mut found = Findings::default();
        locales.values_mut().for_each(|lines| remove_duplicates(lines, &mut found));
        found.report("the line tables", &mut diagnostics);

        let keys = keys(&locales);
        let is_whole =
            request.tables.len() == request.assets.dialogue.len() && !diagnostics.iter().any(Diagnostic::is_error);
        if is_whole {
            audit::coverage(request.assets, &locales, &keys, &mut diagnostics);
        }
        let keys = is_whole.then(|| keys.into_values().map(String::from).collect());
        let recordings = locales.values().flatten().filter_map(|line| line.recording.clone()).collect();
        let reels = reels::wind(locales, &recordings, request, importer, &mut diagnostics);
        Self { reels, recordings, keys, diagnostics }
    }
}

/// Checks the table's settings, and finds the headings in its file. There is at least one page.
fn load(name: &Name, table: &LineTable, request: &Request) -> Result<Vec<Page>, Diagnostic> {
    let about = |field, error: Diagnostic| match error.place {
        Some(_) => error,
        None => audit::about(Kind::LineTable, name, Some(field), error),
    };
    let locales = locales_of(table, request.assets);
    if let Some(unknown) = table.columns.keys().find(|name| header::meaning(name, &locales).is_none()) {
        let known = Role::ALL.map(Role::name).into_iter().chain(locales.iter().map(Name::as_str));
        let error = Diagnostic::error(format!("{unknown:?} is neither a column nor a locale of this table"));
        return Err(about("columns", error.hint(suggest::hint(unknown, known.filter(|name| !name.is_empty())))));
    }
    let plain =
        ["{key}", "{speaker}", "{file}", "{locale}"].iter().fold(table.audio.clone(), |rest, it| rest.replace(it, ""));
    if plain.contains(['{', '}']) || !(table.audio.contains("{key}") || table.audio.contains("{file}")) {
        let error = Diagnostic::error(format!("{:?} does not give each line a path", table.audio));
        return Err(about(
            "audio",
            error.hint("it needs {key} or {file}, and may hold {speaker} and {locale}".to_owned()),
        ));
    }
    let stated = file::stated_encoding(table.encoding.as_deref()).map_err(|error| about("encoding", error))?;
    let file = Name::from(&*table.file);
    let contents = match request.unsaved.get(&file).filter(|_| !workbook::is_workbook(&file)) {
        Some(unsaved) => Contents::Text(SourceText::new(file.clone(), unsaved.clone()), Default::default()),
        None => {
            let path = on_disk(&request.files.root, request.files.origins.get(&file).unwrap_or(&file));
            file::read(&path, &file, stated).map_err(|error| about("file", error))?
        }
    };
    let (pages, source, is_empty) = match contents {
        Contents::Text(source, _) => {
            let is_empty = source.text.trim().is_empty();
            (Vec::from_iter(Page::of_text(&source, table, &locales)), source, is_empty)
        }
        Contents::Workbook(sheets) => {
            let is_empty = sheets.iter().all(|sheet| sheet.len() == 0);
            (Page::of_sheets(sheets, table, &locales), SourceText::new(file, ""), is_empty)
        }
    };
    if pages.is_empty() {
        let key = table.columns.get("key").map_or("key", String::as_str);
        let message =
            if is_empty { "the table is empty".into() } else { format!("no row has a column headed `{key}`") };
        let hint = r#"head the columns key, speaker, text and file, or name yours, as in `columns: {"key": "Cue"}`"#;
        return Err(Diagnostic::error(message).at(source.place(0..0)).hint(hint.to_owned()));
    }
    Ok(pages)
}

/// Adds the lines of one table to `locales`.
fn read(table: &LineTable, pages: Vec<Page>, recordings: &mut Recordings, locales: &mut Locales) -> Findings {
    let pages = Vec::from_iter(pages.into_iter().map(Rc::new));
    let (mut found, first) = (Findings::default(), &pages[0]);
    let at_headings = |severity, message: &str| first.grid.report(first.headings, 0, severity, message);
    for heading in first.lacking.iter().filter(|heading| pages.iter().all(|page| page.lacking.contains(heading))) {
        let error = at_headings(Severity::Error, &format!("no column is headed `{heading}`"));
        found.push(error.hint("correct the table's `columns`".to_owned()));
    }
    let lacks = |role| pages.iter().all(|page| page.readings[0].column(role).is_none());
    if lacks(Role::Text) && found.is_empty() {
        let severity =
            if lacks(Role::File) && table.audio.contains("{file}") { Severity::Error } else { Severity::Warning };
        let hint = r#"head it `text`, or name yours, as in `columns: {"text": "English"}`"#.to_owned();
        found.push(at_headings(severity, "the table has no column of text").hint(hint));
    }
    let mut has_lines = false;
    for page in &pages {
        has_lines |= Reader { page, recordings, found: &mut found }.read(locales);
    }
    if !has_lines && found.is_empty() {
        found.push(at_headings(Severity::Warning, "there are no lines under these headings"));
    }
    found
}

/// Leaves the lines in order of id.
fn remove_duplicates(lines: &mut Vec<Line>, found: &mut Findings) {
    lines.sort_by_key(|line| (line.id, line.is_lone_key));
    lines.dedup_by(|later, first| {
        // A section may have the name of one of its lines.
        if later.id == first.id && !later.is_lone_key {
            found.add(Severity::Error, || {
                let message = match later.key() == first.key() {
                    true => format!("the key {:?} is used twice", later.key()),
                    false => format!("the keys {:?} and {:?} happen to have the same id", later.key(), first.key()),
                };
                let error = later.report(Role::Key, Severity::Error, message).hint("rename one of them".to_owned());
                first.mention(Role::Key, "first used here", error)
            });
        }
        later.id == first.id
    });
}

/// The key of every line of any locale.
fn keys(locales: &Locales) -> BTreeMap<LineId, &str> {
    let mut keys = BTreeMap::new();
    for line in locales.values().flatten() {
        keys.entry(line.id).or_insert_with(|| line.key());
    }
    keys
}
