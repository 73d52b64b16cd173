//! From line tables and their recordings to each locale's reels.

mod audit;
mod encoding;
mod grid;
mod header;
mod reels;
pub(crate) mod sheet;
mod table;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use audiograph_schema::{Assets, ImportRule, LineId, LineTable, Name, Section};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostic, Severity, SourceText};
use crate::files::{Files, has_extension};
use crate::media::{EXTENSIONS, ImportedClip, Importer, Progress};
use crate::{suggest, text};
pub(crate) use audit::check_nodes;
pub use header::Role;
use table::{Entry, Reader};

/// How many mistakes of one table are shown. One wrong setting can spoil every row.
const SHOWN: usize = 25;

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

/// A line of one locale, with the recording that was found for it.
struct Line {
    entry: Entry,
    recording: Option<Name>,
}

impl Line {
    fn is_blank(&self) -> bool {
        self.entry.text.is_empty() && self.recording.is_none()
    }
}

type Locales = BTreeMap<Name, Vec<Line>>;

impl Dialogue {
    pub fn compile(request: &Request, importer: &mut Importer) -> Self {
        let (mut diagnostics, mut locales) = (audit::check_locales(request.assets), Locales::new());
        let mut folded = None;
        for (name, table) in request.tables {
            let mut found = Vec::new();
            for (locale, entries) in read(name, table, request, &mut found) {
                let line = |entry: Entry| Line {
                    recording: find_recording(&entry, request.files, &mut folded, &mut found),
                    entry,
                };
                locales.entry(locale).or_default().extend(entries.into_iter().map(line));
            }
            report(found, &table.file, &mut diagnostics);
        }
        let mut found = Vec::new();
        locales.values_mut().for_each(|lines| remove_duplicates(lines, &mut found));
        report(found, "the line tables", &mut diagnostics);

        let keys: BTreeSet<_> = locales.values().flatten().map(|line| line.entry.key.clone()).collect();
        let is_whole =
            request.tables.len() == request.assets.dialogue.len() && !diagnostics.iter().any(Diagnostic::is_error);
        if is_whole {
            audit::coverage(request.assets, &locales, &keys, &mut diagnostics);
        }
        let recordings = locales.values().flatten().filter_map(|line| line.recording.clone()).collect();
        let reels = reels::wind(&locales, &recordings, request, importer, &mut diagnostics);
        Self { reels, recordings, keys: is_whole.then_some(keys), diagnostics }
    }
}

fn report(mut found: Vec<Diagnostic>, whose: &str, diagnostics: &mut Vec<Diagnostic>) {
    crate::diagnostic::tidy(&mut found);
    found.sort_by_key(|diagnostic| diagnostic.severity);
    if let Some(next) = found.get(SHOWN) {
        let mut rest = Diagnostic::error(format!("{} more problems in {whose} are not shown", found.len() - SHOWN));
        rest.severity = next.severity;
        found.splice(SHOWN.., [rest]);
    }
    diagnostics.append(&mut found);
}

fn read(name: &Name, table: &LineTable, request: &Request, found: &mut Vec<Diagnostic>) -> BTreeMap<Name, Vec<Entry>> {
    let source = match load(name, table, request, found) {
        Ok(source) => Arc::new(source),
        Err(error) => {
            found.push(*error);
            return BTreeMap::new();
        }
    };
    Reader { table, source, diagnostics: found }.read(&locales_of(table, request.assets))
}

/// The locales that a table may serve. The first also reads the columns that name no locale.
fn locales_of(table: &LineTable, assets: &Assets) -> Vec<Name> {
    let first = assets.first_locale();
    let others = assets.locales.keys().filter(|locale| **locale != first).cloned();
    match &table.locale {
        Some(locale) => vec![locale.name.clone()],
        None => std::iter::once(first.clone()).chain(others).collect(),
    }
}

/// Checks the table's settings, and decodes its file.
fn load(
    name: &Name,
    table: &LineTable,
    request: &Request,
    found: &mut Vec<Diagnostic>,
) -> Result<SourceText, Box<Diagnostic>> {
    let about = |field, diagnostic| audit::about(audiograph_schema::Kind::LineTable, name, Some(field), diagnostic);
    let fault =
        |field, message: String, hint: Option<String>| Box::new(about(field, Diagnostic::error(message).hint(hint)));
    let roles = Role::ALL.map(Role::name);
    if let Some(unknown) = table.columns.keys().find(|role| !roles.contains(&role.as_str())) {
        return Err(fault(
            "columns",
            format!("{unknown:?} is not a column of a line table"),
            suggest::hint(unknown, roles),
        ));
    }
    let plain =
        ["{key}", "{speaker}", "{file}", "{locale}"].iter().fold(table.audio.clone(), |rest, it| rest.replace(it, ""));
    if plain.contains(['{', '}']) || !(table.audio.contains("{key}") || table.audio.contains("{file}")) {
        let hint = "it needs {key} or {file}, and may hold {speaker} and {locale}".to_owned();
        return Err(fault("audio", format!("{:?} does not give each line a path", table.audio), Some(hint)));
    }
    let unknown = |label| {
        fault(
            "encoding",
            format!("there is no encoding {label:?}"),
            Some(
                r#"usual ones are "windows-1252", "windows-1251", "macintosh", "shift_jis", "gbk" and "euc-kr""#.into(),
            ),
        )
    };
    let stated = table
        .encoding
        .as_ref()
        .map(|label| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| unknown(label)))
        .transpose()?;

    let (file, path) = (&table.file, crate::on_disk(&request.files.root, &table.file));
    if let Some(unsaved) = request.unsaved.get(file.as_str()) {
        return Ok(SourceText::new(file.as_str(), unsaved.clone()));
    }
    let unreadable = |error: text::TextError| fault("file", format!("{file}: {error}"), None);
    if std::fs::metadata(&path).is_ok_and(|found| found.len() > text::MAX_FILE_BYTES) {
        return Err(unreadable(text::TextError::TooLarge));
    }
    let bytes = std::fs::read(&path).map_err(|error| unreadable(error.into()))?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(fault(
            "file",
            format!("{file} is a workbook, not a text table"),
            Some("save the sheet as CSV UTF-8".into()),
        ));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(fault(
            "file",
            format!("{file} is a Git LFS pointer, not the table itself"),
            Some("run `git lfs pull`".into()),
        ));
    }
    let decoded = encoding::decode(&bytes, stated);
    let (label, source) = (decoded.encoding.name().to_lowercase(), SourceText::new(file.as_str(), decoded.text));
    if let Some(at) = decoded.damage {
        let error = Diagnostic::error(format!("this character is not valid {label}")).at(source.place(at..at + 3));
        return Err(Box::new(
            error.hint("retype it and save the table as CSV UTF-8, or correct its `encoding`".to_owned()),
        ));
    }
    if decoded.is_guess {
        let at = source.text.find(|letter: char| !letter.is_ascii()).unwrap_or(0);
        let warning = Diagnostic::warning(format!("the table is not Unicode, and is read as {label}"))
            .at(source.place(at..at + 1));
        found.push(warning.hint(format!("save it as CSV UTF-8, or if this looks right, set `encoding: {label:?}`")));
    }
    Ok(source)
}

/// The file that an entry names, allowing for a missing extension and for accents as macOS stores them.
///
/// A file that does not exist is a line not yet recorded. A name that works only on some systems is an error.
fn find_recording(
    entry: &Entry,
    files: &Files,
    folded: &mut Option<HashMap<String, Name>>,
    found: &mut Vec<Diagnostic>,
) -> Option<Name> {
    let path = entry.audio.as_ref()?;
    let endings =
        EXTENSIONS.iter().filter(|_| !has_extension(path, EXTENSIONS)).map(|ending| format!("{path}.{ending}"));
    let candidates = std::iter::once(path.clone()).chain(endings);
    let spellings =
        candidates.clone().flat_map(|path| [(!path.is_ascii()).then(|| path.nfd().collect()), Some(path)]).flatten();
    if let Some(path) = spellings.into_iter().find(|path| files.contains(path)) {
        return Some(path.into());
    }
    let fold = |path: &str| path.nfc().flat_map(char::to_lowercase).collect::<String>();
    let folded = folded.get_or_insert_with(|| files.names.iter().map(|name| (fold(name), name.clone())).collect());
    let (message, hint) = match candidates.clone().find_map(|path| folded.get(&fold(&path))) {
        Some(near) if !files.twins.contains_key(near) => (
            format!("{path:?} differs in letter case from the file's name, which would fail on some systems"),
            format!("write {near:?}"),
        ),
        Some(twin) => files.explain_missing(twin, "audio file"),
        None if path.starts_with('/') || path.contains(":/") => files.explain_missing(path, "audio file"),
        None => return None,
    };
    found.push(entry.audio_at.report(Severity::Error, message).hint(hint));
    None
}

/// Leaves the lines in order of id.
fn remove_duplicates(lines: &mut Vec<Line>, found: &mut Vec<Diagnostic>) {
    lines.sort_by_cached_key(|line| LineId::new(&line.entry.key));
    lines.dedup_by(|Line { entry: later, .. }, Line { entry: first, .. }| {
        let clash = LineId::new(&later.key) == LineId::new(&first.key);
        if clash {
            let message = match later.key == first.key {
                true => format!("the key {:?} is used twice", later.key),
                false => format!("the keys {:?} and {:?} happen to have the same id", later.key, first.key),
            };
            let mut error = later.key_at.report(Severity::Error, message).hint("rename one of them".to_owned());
            error.also.push(first.key_at.place().labelled("first used here"));
            found.push(error);
        }
        clash
    });
}
