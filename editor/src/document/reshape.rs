//! Keeps an event's comments and layout when its nodes are wrapped, unwrapped or moved.

use audiograph_compiler::edit::Edit as Splice;
use audiograph_schema::describe::{Path, Value};

use super::{Document, Outcome};
use crate::model::{Edit, Part, PathExt, Subject};

/// How an event was written before some edits.
pub(super) struct Wording {
    subject: Subject,
    text: String,
    /// The nodes that have a layout of their own, and that an edit writes afresh.
    tall_nodes: Vec<(Value, String)>,
    rewritten: Vec<Path>,
}

impl Document {
    /// `None` if the edits leave the text of the event's nodes where it is.
    pub(super) fn wording(&self, subject: Subject, edits: &[Edit]) -> Option<Wording> {
        let home = subject.path();
        let own = || edits.iter().filter(|edit| edit.path().is_within(&home));
        let rewrites = own().filter(|edit| matches!(edit, Edit::Set(_, Value::Variant(_, Some(_)))));
        let rewritten: Vec<_> = rewrites.map(|edit| edit.path().clone()).collect();
        let relocates = own().any(|it| matches!(it, Edit::Remove(_))) && own().any(|it| matches!(it, Edit::Insert(..)));
        if rewritten.is_empty() && !relocates {
            return None;
        }
        let (text, value, mut tall_nodes) = (self.text_at(&home)?.to_owned(), self.value(&subject)?, Vec::new());
        Part::new(&value, subject.shape(), None).walk(&home, &mut |path, part| {
            if part.is_node() && rewritten.iter().any(|outer| path.is_within(outer)) {
                let tall = self.text_at(path).filter(|text| text.contains('\n'));
                tall_nodes.extend(tall.map(|text| (part.value.clone(), text.to_owned())));
            }
        });
        Some(Wording { subject, text, tall_nodes, rewritten })
    }

    pub(super) fn restore(&mut self, Wording { subject, text, mut tall_nodes, rewritten }: Wording) -> Outcome {
        let home = subject.path();
        let (Some(value), Some((file, _))) = (self.value(&subject), self.locate(&home)) else { return Ok(()) };
        let mut grafts: Vec<(Path, String)> = Vec::new();
        Part::new(&value, subject.shape(), None).walk(&home, &mut |path, part| {
            let is_new =
                || rewritten.iter().any(|it| path.is_within(it)) && grafts.iter().all(|(it, _)| !path.is_within(it));
            if let Some(found) = tall_nodes.iter().position(|(node, _)| node == part.value).filter(|_| is_new()) {
                grafts.push((path.clone(), tall_nodes.remove(found).1));
            }
        });
        let source = self.file(&file).source.parsed()?;
        let grafted = grafts.into_iter().try_for_each(|(path, text)| source.edit(Splice::SetText(path, text)));
        grafted.and_then(|()| source.restore_comments(&home, &text)).map_err(|error| format!("{file}: {error}"))
    }
}
