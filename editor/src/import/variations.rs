//! Finds the numbered takes of one sound, such as `step_01.wav` and `step_02.wav`.

use std::collections::BTreeMap;

use audiograph_compiler::glob::Glob;
use audiograph_schema::describe::Value;
use audiograph_schema::{Name, Node, Random};

use crate::model::nodes;

/// The takes of one sound, or a file that stands alone.
#[derive(Debug, PartialEq)]
pub struct Set {
    /// Its path, less the number and the extension.
    pub name: String,
    pub files: Vec<Name>,
    /// A glob for just these files, which will also catch takes that are added later.
    pub pattern: Option<String>,
}

/// Splits `sfx/step_01.wav` into `sfx/step_` and `wav`. `None` if the name does not end in a number.
fn numbered(file: &str) -> Option<(&str, &str)> {
    let (stem, extension) = file.rsplit_once('.')?;
    let digits = stem.strip_suffix(')').unwrap_or(stem);
    let prefix = digits.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (prefix.len() < digits.len()).then_some((prefix, extension))
}

/// Groups `files`. `all`, in order, is every audio file that a pattern could match.
pub fn sets(files: &[Name], all: &[Name]) -> Vec<Set> {
    let mut groups: BTreeMap<_, Vec<Name>> = BTreeMap::new();
    for file in files {
        groups.entry(numbered(file).unwrap_or((file, ""))).or_default().push(file.clone());
    }
    let set = |((prefix, extension), files): ((&str, &str), Vec<Name>)| {
        if let [only] = &files[..] {
            return Set {
                name: only.rsplit_once('.').map_or(&**only, |(stem, _)| stem).to_owned(),
                files,
                pattern: None,
            };
        }
        let pattern = format!("{prefix}*.{extension}");
        let (glob, candidates) =
            (Glob::new(&pattern), all[all.partition_point(|file| file.as_str() < prefix)..].iter());
        let matched = candidates.take_while(|file| file.starts_with(prefix)).filter(|file| glob.matches(file));
        let is_exact = matched.count() == files.len() && !Glob::is_pattern(prefix);
        let name = prefix.trim_end_matches(['_', '-', ' ', '.', '(', '#', '/']).to_owned();
        Set { name, files, pattern: is_exact.then_some(pattern) }
    };
    groups.into_iter().map(set).collect()
}

impl Set {
    pub fn node(&self) -> Value {
        match (&self.files[..], &self.pattern) {
            ([only], _) => nodes::clip(only),
            (_, Some(pattern)) => one_of(vec![clips(pattern)]),
            (files, None) => one_of(files.iter().map(|file| nodes::clip(file)).collect()),
        }
    }
}

pub fn clips(pattern: &str) -> Value {
    Value::Variant(Node::CLIPS, Some(Box::new(Value::Text(pattern.to_owned()))))
}

pub fn one_of(all: Vec<Value>) -> Value {
    let mut random = crate::model::starter::variant(nodes::kinds(), Node::RANDOM, &Default::default());
    crate::model::starter::put(&mut random, Random::OF, Value::List(all));
    random
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbered_takes_group_and_get_a_pattern_only_if_it_matches_nothing_else() {
        let files = [
            "a/door1.ogg",
            "a/door2.ogg",
            "a/doorbell.ogg",
            "a/hit (1).wav",
            "a/hit (2).wav",
            "a/mp5.wav",
            "b/01.wav",
            "b/02.wav",
        ];
        let files = files.map(Name::from);
        let found: Vec<_> =
            sets(&files, &files).into_iter().map(|set| (set.name, set.files.len(), set.pattern)).collect();
        let expected = [
            ("a/door", 2, None),
            ("a/doorbell", 1, None),
            ("a/hit", 2, Some("a/hit (*.wav")),
            ("a/mp5", 1, None),
            ("b", 2, Some("b/*.wav")),
        ];
        assert_eq!(found, expected.map(|(name, count, pattern)| (name.to_owned(), count, pattern.map(str::to_owned))));
    }
}
