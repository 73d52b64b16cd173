//! Finds the row of headings, the separator, and which column is which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use audiograph_schema::Name;

use super::grid::Grid;
use crate::diagnostic::SourceText;
use crate::files::has_extension;

/// How far down the headings may be, and how many rows under them show what a column holds.
const SEARCHED_ROWS: usize = 50;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What the game asks for.
    Key,
    /// Who says it.
    Speaker,
    /// The subtitle.
    Text,
    /// The recording.
    File,
}

/// The columns that one locale reads, by [`Role`].
pub(super) type Columns = [Option<usize>; 4];

impl Role {
    pub(super) const ALL: [Self; 4] = [Self::Key, Self::Speaker, Self::Text, Self::File];

    /// The usual headings, best first, as [`fold`] leaves them.
    pub(super) fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Key => &["key", "linekey", "lineid", "stringid", "keys", "id"],
            Self::Speaker => &["speaker", "character", "charactername", "speakername", "who"],
            Self::Text => &["text", "subtitle", "linetext", "dialogue", "dialog", "line"],
            Self::File => &["file", "audiofile", "filename", "audio", "audiopath", "filepath", "path", "wav"],
        }
    }

    pub(super) fn name(self) -> &'static str {
        self.headings()[0]
    }
}

/// Whether a row that starts with this cell is skipped.
pub(super) fn is_comment(cell: &str) -> bool {
    ["```", "# ", "//"].iter().any(|mark| cell.starts_with(mark))
}

/// Only the letters and digits, in lower case.
pub(super) fn fold(heading: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    heading.nfkc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A table's `columns`.
type Named = BTreeMap<Name, String>;

/// The role, and the locale if any, that a key of `columns` such as `text`, `es` or `file es` stands for.
pub(super) fn meaning<'a>(name: &str, locales: &'a [Name]) -> Option<(Role, Option<&'a Name>)> {
    if let Some(role) = Role::ALL.into_iter().find(|role| role.name() == name) {
        return Some((role, None));
    }
    let name = fold(name);
    locales.iter().filter(|locale| !locale.is_empty()).find_map(|locale| {
        let code = fold(locale);
        let role_of = |rest: &str| Role::ALL[1..].iter().copied().find(|role| role.name() == rest);
        let role = name.strip_suffix(&code).and_then(role_of).or_else(|| name.strip_prefix(&code).and_then(role_of));
        Some((role.or((name == code).then_some(Role::Text))?, Some(locale)))
    })
}

/// The separator under which a text has the best headings.
pub(super) fn find_separator(source: &SourceText, named: &Named, locales: &[Name]) -> Option<u8> {
    let rank = |separator| {
        let grid = Grid::split(source, separator, 2 * SEARCHED_ROWS);
        Some((Header::find(&grid, named, locales)?.rank(), separator))
    };
    b",;\t|".iter().copied().filter_map(rank).min_by_key(|(rank, _)| *rank).map(|(_, separator)| separator)
}

/// A row, taken as headings.
pub(super) struct Header<'a> {
    pub row: usize,
    grid: &'a Grid,
    named: &'a Named,
    locales: &'a [Name],
    folded: Vec<String>,
    key: Option<usize>,
}

impl<'a> Header<'a> {
    /// The row that names a key and the most other columns.
    pub fn find(grid: &'a Grid, named: &'a Named, locales: &'a [Name]) -> Option<Self> {
        let candidates = (0..grid.len().min(SEARCHED_ROWS)).map(|row| {
            let header = Self { row, grid, named, locales, folded: grid.cells(row).map(fold).collect(), key: None };
            Self { key: header.find_key(), ..header }
        });
        candidates.filter(|header| header.key.is_some()).min_by_key(Self::rank)
    }

    fn rank(&self) -> (Reverse<usize>, usize) {
        let has = |role: &&Role| {
            self.column(**role).is_some() || self.locales.iter().any(|locale| self.column_for(**role, locale).is_some())
        };
        (Reverse(Role::ALL.iter().filter(has).count()), self.row)
    }

    fn written(&self, column: usize) -> &str {
        self.grid.cell(self.row, column)
    }

    /// What a column holds under the headings, as far as is looked.
    fn sample(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let rows = (self.row + 1..self.grid.len()).take(SEARCHED_ROWS);
        rows.map(move |row| self.grid.cell(row, column)).filter(|cell| !cell.is_empty())
    }

    fn positions(&self, heading: String) -> impl Iterator<Item = usize> {
        (0..self.folded.len()).filter(move |&column| self.folded[column] == heading && !heading.is_empty())
    }

    /// The column that `columns` means by `heading`. Its very spelling tells `no` from `No.`.
    pub fn headed(&self, heading: &str) -> Option<usize> {
        let exact = self.grid.cells(self.row).position(|cell| cell == heading && !cell.is_empty());
        exact.or_else(|| self.positions(fold(heading)).next())
    }

    fn headings(&self, role: Role) -> Vec<String> {
        let usual = || role.headings().iter().map(|&heading| heading.to_owned()).collect();
        self.named.get(role.name()).map_or_else(usual, |own| vec![fold(own)])
    }

    fn find_key(&self) -> Option<usize> {
        if let Some(heading) = self.named.get(Role::Key.name()) {
            return self.headed(heading);
        }
        // Godot leaves the first heading blank. The rest are mostly locales, or start with a mark that says they are not.
        let is_locale = |cell: &str| is_code(cell) || self.locales.iter().any(|locale| **locale == *cell);
        let rest = self.grid.cells(self.row).filter(|cell| !cell.is_empty() && !cell.starts_with(['_', '?']));
        let is_godot = self.written(0).is_empty() && 2 * rest.clone().filter(|it| is_locale(it)).count() > rest.count();
        // There `id` is Indonesian.
        let has_own_key =
            |column: &usize| !is_godot || self.written(*column) != "id" || self.sample(0).next().is_none();
        let usual = self.headings(Role::Key).into_iter().find_map(|heading| self.positions(heading).next());
        usual.filter(has_own_key).or(is_godot.then_some(0))
    }

    /// The column that names no locale.
    pub fn column(&self, role: Role) -> Option<usize> {
        if role == Role::Key {
            return self.key;
        }
        if let Some(heading) = self.named.get(role.name()) {
            return self.headed(heading);
        }
        let is_script = |column: usize| {
            let is_yarn = self.is_yarn() && self.folded[column] == "file";
            role == Role::File && (is_yarn || self.sample(column).any(|cell| has_extension(cell, &["yarn"])))
        };
        let usual =
            self.headings(role).into_iter().find_map(|heading| self.positions(heading).find(|&it| !is_script(it)));
        // A project with no locales takes the first language of a table that has several.
        let has_no_locales = role == Role::Text && self.locales.iter().all(|locale| locale.is_empty());
        let is_language = |column: &usize| {
            let code = self.bracketed(*column).unwrap_or(self.written(*column));
            is_code(code) && self.may_be_locale(*column, role)
        };
        usual.or_else(|| (0..self.folded.len()).filter(|_| has_no_locales).find(is_language))
    }

    /// The column headed as in `text es` or `ES text`, or for the text `es` or `Spanish(es)`.
    pub fn column_for(&self, role: Role, locale: &Name) -> Option<usize> {
        let code = Some(fold(locale)).filter(|code| !code.is_empty() && role != Role::Key)?;
        let is_meant = |name: &Name| meaning(name, self.locales) == Some((role, Some(locale)));
        if let Some((_, heading)) = self.named.iter().find(|(name, _)| is_meant(name)) {
            return self.headed(heading);
        }
        let paired = self.headings(role).into_iter().flat_map(|it| [format!("{it}{code}"), format!("{code}{it}")]);
        let headings = paired.chain((role == Role::Text).then(|| code.clone()));
        let is_bracketed =
            |column: &usize| role == Role::Text && self.bracketed(*column).is_some_and(|it| fold(it) == code);
        let columns = headings.flat_map(|heading| self.positions(heading));
        columns.chain((0..self.folded.len()).filter(is_bracketed)).find(|&column| self.may_be_locale(column, role))
    }

    /// `es`, for a language's name and code as in `Spanish(es)`.
    fn bracketed(&self, column: usize) -> Option<&str> {
        let (name, code) = self.written(column).strip_suffix(')')?.rsplit_once('(')?;
        let other_roles = [Role::Speaker, Role::File].into_iter().flat_map(Role::headings);
        let is_other = other_roles.chain(&REMARKS).any(|word| [*word, &format!("{word}s")].contains(&&*fold(name)));
        // Unity writes no space. Beside a column of text, one with a space is likelier to be about that text.
        let has_text =
            || self.folded.iter().any(|it| self.headings(Role::Text).iter().any(|text| it.starts_with(text)));
        (!(is_other || name.ends_with(' ') && has_text())).then_some(code)
    }

    /// `No` and `ID` are also the codes of Norwegian and Indonesian, so what such a column holds has to decide.
    fn may_be_locale(&self, column: usize, role: Role) -> bool {
        let (heading, sample) = (self.written(column), self.sample(column));
        if Some(column) == self.key || heading.starts_with('_') {
            return false;
        }
        if heading.ends_with(')') || !["no", "nr", "id"].iter().any(|word| self.folded[column].ends_with(word)) {
            return true;
        }
        let is_label = |cell: &&str| match role {
            Role::Text => !cell.contains(' ') && cell.contains(|letter: char| letter.is_ascii_digit() || letter == '_'),
            _ => cell.parse::<f64>().is_ok(),
        };
        !heading.ends_with('.') && 2 * sample.clone().filter(is_label).count() <= sample.count()
    }

    fn is_yarn(&self) -> bool {
        ["node", "linenumber"].iter().all(|heading| self.folded.iter().any(|folded| folded == heading))
    }

    /// The locale that a table of Yarn Spinner's says it is written in.
    pub fn language(&self) -> Option<&'a Name> {
        let column = self.positions("language".into()).next().filter(|_| self.is_yarn())?;
        let code = fold(self.sample(column).next()?);
        self.locales.iter().find(|locale| fold(locale) == code)
    }

    /// A later column that could be taken for this one.
    pub fn twin(&self, column: usize, role: Role) -> Option<usize> {
        let is_named = self.named.values().any(|heading| heading == self.written(column));
        let is_rival = |other: &usize| match role {
            _ if self.written(*other) == self.written(column) => true,
            Role::Key => !is_named && !self.locales.iter().any(|locale| **locale == *self.written(*other)),
            _ => !is_named && self.may_be_locale(*other, role),
        };
        self.positions(self.folded.get(column)?.clone()).filter(|&other| other > column).find(is_rival)
    }
}

/// Headings of what is said about a text, as [`fold`] leaves them.
const REMARKS: [&str; 8] = ["comment", "note", "context", "description", "direction", "status", "actor", "length"];

/// Whether `text` is written as `en` or `pt_BR` is.
fn is_code(text: &str) -> bool {
    let language = text.split(['_', '-']).next().unwrap_or_default();
    language.len() == 2 && language.bytes().all(|byte| byte.is_ascii_lowercase()) && !text.contains(' ')
}
