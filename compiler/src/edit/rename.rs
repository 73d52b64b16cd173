//! Renaming something together with everything that refers to it.

use std::collections::BTreeMap;

use audiograph_schema::describe::{Describe, Field, Shape};
use audiograph_schema::{AssetKey, Assets, Kind, Name, Note};

use super::EditError;
use super::splice::{self, Splices};
use crate::Source;
use crate::glob::normalise;
use crate::syntax::{self, Node, quote};

/// The new name for each old one.
pub type Renames = BTreeMap<Name, Name>;

/// Renames an asset, its note, and every reference to it in `sources`. For [`Kind::Clip`], changes each use of the file's path.
///
/// It changes all of them or, with an error, none.
pub fn rename<'a>(
    sources: impl IntoIterator<Item = &'a mut Source>,
    key: &AssetKey,
    new: &str,
) -> Result<(), EditError> {
    rename_all(sources, key.kind, &[(key.name.clone(), new.into())].into())
}

/// The same for several assets of one kind at once. For [`Kind::Clip`], a name may also be a pattern as it is written.
pub fn rename_all<'a>(
    sources: impl IntoIterator<Item = &'a mut Source>,
    kind: Kind,
    renames: &Renames,
) -> Result<(), EditError> {
    let sources: Vec<_> = sources.into_iter().collect();
    let is_taken = |new: &&Name| {
        !renames.contains_key(*new) && sources.iter().any(|source| source.defines(&AssetKey::new(kind, (*new).clone())))
    };
    if let Some(new) = renames.values().find(is_taken) {
        return Err(EditError::Taken(new.as_str().into()));
    }
    let note = |name: &Name| Note::key_for(&AssetKey::new(kind, name.clone()));
    let has_note = |name: &Name| sources.iter().any(|source| source.defines(&note(name)));
    let collides = |(old, new): &(&Name, &Name)| has_note(old) && has_note(new) && !renames.contains_key(*new);
    if let Some((_, new)) = renames.iter().find(collides) {
        return Err(EditError::Taken(format!("{}/{}", Kind::Note.section(), note(new).name).into()));
    }
    rewrite(sources, &Vec::from_iter(renames.keys().map(|old| &old[leaf(kind, old)..])), |source, root| {
        let mut splices = references(root, Assets::shape(), kind, renames);
        for (old, new) in renames {
            let definition = source.outline.get(&AssetKey::new(kind, old.clone()));
            splices.extend(definition.map(|entry| (entry.key_span.clone(), quote(new))));
            splices
                .extend(source.outline.get(&note(old)).map(|entry| (entry.key_span.clone(), quote(&note(new).name))));
        }
        splices
    })
}

/// The text of a scene, whose fields `shape` describes, with its references to some assets renamed.
pub fn rename_in_scene(text: &str, shape: Shape, kind: Kind, renames: &Renames) -> Result<String, EditError> {
    if !renames.keys().any(|old| text.contains(&old[leaf(kind, old)..])) {
        return Ok(text.into());
    }
    rewrite_scene(text, |root| references(root, shape, kind, renames))
}

/// The paths in a scene, as they are written, even among mistakes.
pub fn files_in_scene(text: &str, shape: Shape) -> Vec<String> {
    let mut files = Vec::new();
    syntax::parse_file(text).node.visit_shaped(shape, None, &mut |node, _, field| {
        files.extend(node.text().filter(|_| field.is_some_and(|field| field.is_file)).map(String::from));
    });
    files
}

/// Where the part of a name begins that every spelling of it has: for a path, the file's own name.
fn leaf(kind: Kind, name: &str) -> usize {
    name.rfind('/').filter(|_| kind == Kind::Clip).map_or(0, |slash| slash + 1)
}

pub(super) fn rewrite_scene(text: &str, find: impl FnOnce(&mut Node) -> Splices) -> Result<String, EditError> {
    let mut parsed = syntax::parse_file(text);
    if !parsed.problems.is_empty() {
        return Err(EditError::BadSyntax);
    }
    Ok(splice::apply(text, find(&mut parsed.node)))
}

/// Applies the splices that `find` gives for each source that may mention one of `names`.
pub(super) fn rewrite(
    sources: Vec<&mut Source>,
    names: &[&str],
    find: impl Fn(&Source, &mut Node) -> Splices,
) -> Result<(), EditError> {
    let mentions = |source: &Source| names.iter().any(|name| source.text().contains(name));
    if sources.iter().any(|source| !source.is_well_formed() && mentions(source)) {
        return Err(EditError::BadSyntax);
    }
    for source in sources.into_iter().filter(|source| source.is_well_formed()) {
        // An escape can spell any name.
        if mentions(source) || source.text().contains('\\') {
            let splices = find(source, &mut syntax::parse_file(source.text()).node);
            source.set_text(splice::apply(source.text(), splices));
        }
    }
    Ok(())
}

fn references(root: &mut Node, shape: Shape, kind: Kind, renames: &Renames) -> Splices {
    let mut splices = Splices::new();
    // Banks are named by plain text, and so are a bank's events, which may be globs.
    let by_text = |field: Option<&Field>| {
        matches!(
            (kind, field.map(|field| field.name)),
            (Kind::Event, Some("events"))
                | (Kind::Bank, Some("budgets" | "banks" | "Load" | "Unload"))
                | (Kind::Locale, Some("Locale"))
        )
    };
    let new = |text: &str| renames.get(text).map(|new| quote(new));
    let renamed = |text: &str, shape: Shape, field: Option<&Field>| match shape {
        Shape::Ref(Kind::Parameter) if kind == Kind::Bus => {
            Some(quote(&format!("@level:{}", renames.get(text.strip_prefix("@level:")?)?)))
        }
        Shape::Ref(_) | Shape::Text if kind == Kind::Clip => {
            let is_path = matches!(shape, Shape::Ref(Kind::Clip)) || field.is_some_and(|field| field.is_file);
            is_path.then(|| new(&normalise(text))).flatten()
        }
        Shape::Ref(target) if target == kind => new(text),
        Shape::Text if by_text(field) => new(text),
        _ => None,
    };
    root.visit_shaped(shape, None, &mut |node, shape, field| match shape {
        Shape::Map(keys, _) => {
            // The keys of a section are definitions.
            let field = field.filter(|field| field.name == "budgets");
            let names = node.items().iter().filter_map(|item| item.key.as_ref());
            splices.extend(names.filter_map(|name| Some((name.span.clone(), renamed(&name.text, keys(), field)?))));
        }
        _ => splices.extend(node.text().and_then(|text| Some((node.span.clone(), renamed(text, shape, field)?)))),
    });
    splices
}
