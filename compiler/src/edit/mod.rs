//! Changes to sources that keep their comments and layout. A changed value is a one-line diff.
//!
//! ```
//! use audiograph_compiler::{Source, edit::Edit};
//! use audiograph_schema::describe::{Path, Step, Value};
//!
//! let mut source = Source::new(r#"(buses: {"music": (volume_db: -6 /* under the voices */)})"#);
//! let fader = Path(vec![Step::Field("buses"), Step::Key("music".into()), Step::Field("volume_db")]);
//! source.edit(Edit::Set(fader, Value::Number(-9.0)))?;
//! assert_eq!(&**source.text(), r#"(buses: {"music": (volume_db: -9 /* under the voices */)})"#);
//! # Ok::<(), audiograph_compiler::edit::EditError>(())
//! ```

mod bulk;
mod comments;
mod layout;
mod order;
mod plan;
mod relabel;
mod rename;
pub(crate) mod splice;
mod union;

use audiograph_schema::check::path_of;
use audiograph_schema::describe::{Describe, Path, Step, Value};
use audiograph_schema::{AssetKey, Assets, Kind, Name};

use self::layout::Style;
use self::order::Order;
use self::plan::{Change, Plan, Target};
pub use self::relabel::{rename_label, rename_label_in_scene, rename_line, rename_line_in_scene};
pub use self::rename::{Renames, files_in_scene, rename, rename_all, rename_in_scene};
use self::splice::Passage;
pub use self::union::{Union, conflict_sides};
pub use crate::dialogue::Role;
pub use crate::dialogue::sheet::{CellEdit, Sheet};
use crate::source::kind_of;
use crate::syntax::{self, Span};
use crate::{Document, Source};

/// One change to a source. Paths start at the top of the file.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Sets a value, and makes whatever is missing around it. The parts that stay the same keep their text.
    Set(Path, Value),
    /// The same, given as RON.
    SetText(Path, String),
    /// Adds an item to a list, before the one at the path's last index, or at the end.
    Insert(Path, Value),
    /// The same, given as RON.
    InsertText(Path, String),
    /// Removes a field, an entry or an item of a list.
    Remove(Path),
    /// Moves an item of a list, with its comments.
    Move {
        /// The list.
        list: Path,
        /// The item's index now.
        from: usize,
        /// Its index afterwards.
        to: usize,
    },
    /// Changes an entry's key, and nothing that refers to it. For that there is [`rename`].
    RenameKey(Path, Name),
}

/// Why an edit was not made. The text is then as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The text that would change cannot be parsed.
    #[error("the file has a syntax error, which has to be fixed first")]
    BadSyntax,
    /// The new text is not one RON value.
    #[error("the new value is not valid: {0}")]
    BadValue(String),
    /// The path leads nowhere.
    #[error("there is no such value in the file")]
    NotThere,
    /// The path ends in something that has no items to add or take.
    #[error("that value is not in a list")]
    NotAList,
    /// The name is in use.
    #[error("{0:?} exists already")]
    Taken(Name),
}

impl Source {
    /// The text of the value at `path`, or `None` if this file leaves it out.
    pub fn text_at(&self, path: &Path) -> Option<&str> {
        let is_absent = path.0.len() > 1 && self.scope(&path.0).is_none();
        let (span, depth) = self.scope(&path.0).map_or((None, 0), |(span, depth)| (Some(span), depth));
        let root = match span {
            Some(span) if depth == path.0.len() => return Some(&self.text()[span]),
            Some(span) => self.tree(&span),
            None if is_absent => return None,
            None => syntax::parse_file(self.text()).node,
        };
        let found = root.find(&path.0[depth..]);
        (depth + found.depth == path.0.len()).then(|| &self.text()[found.node.span.clone()])
    }

    /// Makes an edit.
    pub fn edit(&mut self, edit: Edit) -> Result<(), EditError> {
        self.all_or_nothing(|source| match edit {
            Edit::Set(path, value) => source.set(&path.0, &value),
            Edit::SetText(path, text) => source.put(&path.0, one_value(&text)?),
            Edit::Insert(path, value) => source.insert(&path.0, &source.write_value(&value, &path.0).into()),
            Edit::InsertText(path, text) => source.insert(&path.0, &one_value(&text)?.to_owned().into()),
            Edit::Remove(path) => source.take(&path.0, false).map(drop),
            Edit::Move { from, to, .. } if from == to => Ok(()),
            Edit::Move { list, from, to } => {
                let passage = source.take(&list.then(Step::Index(from)).0, true)?;
                source.insert(&list.then(Step::Index(to)).0, &passage)
            }
            Edit::RenameKey(path, name) if source.is_taken(&path.0, &name) => Err(EditError::Taken(name)),
            Edit::RenameKey(path, name) => source.follow(&path.0, 1, |target| target.rename_key(&name).map(Plan::Done)),
        })
    }

    /// Removes an asset, and returns its text with its name and its comments.
    pub fn cut(&mut self, key: &AssetKey) -> Result<String, EditError> {
        let passage = self.take(&path_of(key).0, true)?;
        Ok(passage.lines(Style::of(""), "", ","))
    }

    /// Adds an asset, as [`cut`](Self::cut) gave it, to its section.
    pub fn paste(&mut self, kind: Kind, text: &str) -> Result<(), EditError> {
        let text = format!("{{\n{text}\n}}");
        let parsed = syntax::parse_file(&text);
        let ([item], []) = (parsed.node.items(), &parsed.problems[..]) else {
            return Err(EditError::BadValue("expected one asset with its name".into()));
        };
        let key = AssetKey::new(kind, item.name().ok_or_else(|| EditError::BadValue("it has no name".into()))?);
        let passage = Passage { body: text[item.value.span.clone()].into(), ..Passage::of(&text, item) };
        self.all_or_nothing(|source| source.insert(&path_of(&key).0, &passage))
    }

    fn all_or_nothing(&mut self, change: impl FnOnce(&mut Self) -> Result<(), EditError>) -> Result<(), EditError> {
        let (before, mistakes) = (self.text().clone(), self.outline.bad_syntax.len());
        let result = change(self).and_then(|()| match self.outline.bad_syntax.get(mistakes) {
            Some(problem) => Err(EditError::BadValue(problem.message.clone())),
            None => Ok(()),
        });
        result.inspect_err(|_| drop(self.set_text(before)))
    }

    /// Whether `steps` lead to an asset, and another of its kind is called `name`.
    fn is_taken(&self, steps: &[Step], name: &Name) -> bool {
        let other = key_of(steps).filter(|key| steps.len() == 2 && key.name != *name);
        other.is_some_and(|key| self.defines(&AssetKey::new(key.kind, name.clone())))
    }

    fn write_value(&self, value: &Value, steps: &[Step]) -> String {
        match steps {
            [.., Step::Field(layout::REGIONS), Step::Index(_)] => {
                Style::of(self.text()).write_region(value, steps.len())
            }
            _ => Style::of(self.text()).write(value, steps.len()),
        }
    }

    fn set(&mut self, steps: &[Step], value: &Value) -> Result<(), EditError> {
        let mut changes = Vec::new();
        match self.text_at(&Path(steps.into())).map(syntax::parse_file).filter(|old| old.problems.is_empty()) {
            Some(old) => plan::changes(&old.node, value, &mut steps.to_vec(), &mut changes),
            None => changes.push((steps.into(), Change::Set(value))),
        }
        changes.into_iter().try_for_each(|(steps, change)| match change {
            Change::Set(value) => self.put(&steps, &self.write_value(value, &steps)),
            Change::Remove => self.take(&steps, false).map(drop),
        })
    }

    fn put(&mut self, steps: &[Step], text: &str) -> Result<(), EditError> {
        self.follow(steps, 0, |target| target.set(text))
    }

    fn insert(&mut self, steps: &[Step], passage: &Passage) -> Result<(), EditError> {
        self.follow(steps, 1, |target| target.insert(passage))
    }

    fn take(&mut self, steps: &[Step], with_comments: bool) -> Result<Passage, EditError> {
        let mut taken = Passage::default();
        self.follow(steps, 1, |target| {
            let splices;
            (splices, taken) = target.remove(with_comments)?;
            Ok(Plan::Done(splices))
        })?;
        Ok(taken)
    }

    /// Carries out plans until one is final. They see the least of the file that holds all but the last `spare` steps.
    fn follow(
        &mut self,
        steps: &[Step],
        spare: usize,
        mut plan: impl FnMut(&Target<'_>) -> Result<Plan, EditError>,
    ) -> Result<(), EditError> {
        loop {
            let text = self.text().clone();
            let key = key_of(steps);
            let new = key.as_ref().filter(|key| !self.defines(key));
            let before = new.and_then(|key| Order::of(self, key.kind).next_after(&key.name).cloned());
            let (root, depth, shape) = match self.scope(&steps[..steps.len().saturating_sub(spare)]) {
                Some((span, 2)) if !self.outline.is_damaged(&span) => {
                    (self.tree(&span), 2, key.map(|key| key.kind.shape()))
                }
                _ if self.is_well_formed() => {
                    (self.outline.skeleton(&text, before.clone().or(key)), 0, Some(Assets::shape()))
                }
                _ => return Err(EditError::BadSyntax),
            };
            if root.span.is_empty() {
                let newline = Style::of(&text).newline;
                let gap = if syntax::starts_line(&text, text.len()) { "" } else { newline };
                self.set_text([&text, gap, "(", newline, ")", newline].concat());
                continue;
            }
            let before = before.as_ref().map(|key| key.name.as_str());
            let plan = plan(&Target { text: &text, root: &root, shape, steps: &steps[depth..], depth, before })?;
            let is_done = matches!(plan, Plan::Done(_));
            let (Plan::Done(splices) | Plan::Prepare(splices)) = plan;
            self.set_text(splice::apply(&text, splices));
            if is_done {
                return Ok(());
            }
        }
    }

    /// The asset or setting that `steps` lead into, and how many of them it takes to reach it.
    fn scope(&self, steps: &[Step]) -> Option<(Span, usize)> {
        if let Some(key) = key_of(steps) {
            return self.outline.get(&key).map(|entry| (entry.span.clone(), 2));
        }
        let setting = self.outline.settings.iter().find(|entry| steps.first() == Some(&Step::Field(entry.key)));
        setting.map(|entry| (entry.span.clone(), 1))
    }
}

impl Document {
    /// The text with the value at `steps` set to `value`, which is RON. Everything else stays as it is.
    pub fn set(&self, steps: &[Step], value: &str) -> Result<String, EditError> {
        let mut text = self.text().to_owned();
        loop {
            let parsed = syntax::parse_file(&text);
            if !parsed.problems.is_empty() || parsed.node.span.is_empty() {
                return Err(EditError::BadSyntax);
            }
            match (Target { text: &text, root: &parsed.node, shape: None, steps, depth: 0, before: None })
                .set(one_value(value)?)?
            {
                Plan::Done(splices) => return Ok(splice::apply(&text, splices)),
                Plan::Prepare(splices) => text = splice::apply(&text, splices),
            }
        }
    }
}

/// The asset that `steps` lead to or into.
fn key_of(steps: &[Step]) -> Option<AssetKey> {
    let [Step::Field(section), Step::Key(name), ..] = steps else { return None };
    Some(AssetKey::new(kind_of(section)?, name.clone()))
}

/// `text` without what surrounds its one value.
fn one_value(text: &str) -> Result<&str, EditError> {
    let parsed = syntax::parse_value(text, 0..text.len());
    parsed
        .problems
        .first()
        .map_or_else(|| Ok(&text[parsed.node.span]), |problem| Err(EditError::BadValue(problem.message.clone())))
}
