//! Keeping what each of two versions of a source has.

use audiograph_schema::AssetKey;
use audiograph_schema::check::path_of;
use audiograph_schema::describe::{Path, Step};

use super::{Edit, EditError};
use crate::Source;

/// The two versions of a file in which Git has marked conflicts: ours, then theirs.
///
/// Deleting only the marks would not do, since Git leaves lines that both sides end with outside them.
pub fn conflict_sides(text: &str) -> Option<[String; 2]> {
    const NEITHER: [bool; 2] = [false; 2];
    const BOTH: [bool; 2] = [true; 2];
    let (mut sides, mut takes, mut is_marked) = ([String::new(), String::new()], BOTH, false);
    for line in text.split_inclusive('\n') {
        takes = match line.get(..7) {
            Some("<<<<<<<") => [true, false],
            Some("|||||||") if takes != BOTH => NEITHER,
            Some("=======") if takes != BOTH => [false, true],
            Some(">>>>>>>") if takes != BOTH => BOTH,
            _ => {
                sides.iter_mut().zip(takes).filter(|(_, takes)| *takes).for_each(|(side, _)| *side += line);
                continue;
            }
        };
        is_marked = true;
    }
    (is_marked && takes == BOTH).then_some(sides)
}

/// One version of a source, with the assets and import rules that only another has.
#[derive(Clone)]
pub struct Union {
    /// Its text.
    pub text: String,
    /// The assets that came from the other.
    pub added: Vec<AssetKey>,
    /// What both have, and differ in. These stay as the first has them.
    pub disputed: Vec<Path>,
}

impl Union {
    /// Adds to `first` what only `other` has, with its comments.
    pub fn of(first: &str, other: &str) -> Result<Self, EditError> {
        let (mut source, other) = (Source::new(first), Source::new(other));
        if !(source.is_well_formed() && other.is_well_formed()) {
            return Err(EditError::BadSyntax);
        }
        let (shared, added): (Vec<_>, Vec<_>) = other.keys().cloned().partition(|key| source.defines(key));
        let mut disputed: Vec<_> = shared.iter().map(path_of).collect();
        let project = Path(vec![Step::Field("project")]);
        match (source.text_at(&project), other.text_at(&project)) {
            (None, Some(settings)) => source.edit(Edit::SetText(project, settings.into()))?,
            (Some(_), Some(_)) => disputed.push(project),
            (_, None) => {}
        }
        disputed.retain(|path| source.text_at(path) != other.text_at(path));
        for key in &added {
            source.paste(key.kind, &other.clone().cut(key)?)?;
        }
        let rule = |index| Path(vec![Step::Field("imports"), Step::Index(index)]);
        let rules = |source: &Source| Vec::from_iter((0..).map_while(|at| source.text_at(&rule(at)).map(String::from)));
        let own = rules(&source);
        for (text, end) in rules(&other).into_iter().filter(|text| !own.contains(text)).zip(own.len()..) {
            source.edit(Edit::InsertText(rule(end), text))?;
        }
        Ok(Self { text: source.text().to_string(), added, disputed })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKED: &str = r#"(
    buses: {
<<<<<<< HEAD
        "a": (volume_db: -1),
        "c": (
||||||| base
        "a": (),
=======
        "a": (volume_db: -2),
        // Theirs.
        "b": (
>>>>>>> other
            mute: true,
        ),
    },
<<<<<<< HEAD
    imports: [(files: "c/*")],
=======
    imports: [(files: "b/*")],
>>>>>>> other
)
"#;

    const KEPT: &str = r#"(
    buses: {
        "a": (volume_db: -1),
        // Theirs.
        "b": (
            mute: true,
        ),
        "c": (
            mute: true,
        ),
    },
    imports: [(files: "c/*"), (files: "b/*")],
)
"#;

    #[test]
    fn assets_that_share_their_last_lines_are_both_kept_whole() {
        for newline in ["\n", "\r\n"] {
            let [ours, theirs] = conflict_sides(&MARKED.replace('\n', newline)).unwrap();
            let union = Union::of(&ours, &theirs).unwrap();
            assert_eq!(union.text, KEPT.replace('\n', newline));
            assert_eq!(union.disputed, [Path(vec![Step::Field("buses"), Step::Key("a".into())])]);
        }
        assert_eq!(conflict_sides(KEPT), None);
    }
}
