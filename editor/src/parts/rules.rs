//! The import rule that names one file alone.

use audiograph_schema::ImportRule;
use audiograph_schema::describe::Describe;

use crate::context::Cx;
use crate::model::{Edit, PathExt, Subject};

/// The place of the rule that is for this file alone, and whether it exists.
pub fn own_rule(cx: &Cx, file: &str) -> (usize, bool) {
    let found = cx.assets().imports.iter().rposition(|rule| rule.files == file);
    (found.unwrap_or(cx.assets().imports.len()), found.is_some())
}

pub fn change_rule(cx: &mut Cx, file: &str, change: impl FnOnce(&mut ImportRule)) {
    let (index, exists) = own_rule(cx, file);
    let mut rule = cx.assets().imports.get(index).cloned().unwrap_or_else(|| ImportRule::new(file));
    change(&mut rule);
    let path = Subject::Imports.path().index(index);
    cx.edit(if exists { Edit::Set(path, rule.to_value()) } else { Edit::Insert(path, rule.to_value()) });
}
