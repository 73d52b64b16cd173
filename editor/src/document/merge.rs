//! Three-way merge of a file that changed on disk under unsaved edits.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

/// After this long a diff settles for coarser changes, which at worst makes the editor ask.
const PATIENCE: Duration = Duration::from_millis(50);

/// Bytes of the base, and what one side put there.
#[derive(Clone, Debug, PartialEq)]
struct Change<'a> {
    range: Range<usize>,
    text: &'a str,
}

/// Both sides' changes to `base`, or `None` if they touch the same value.
///
/// It compares words, not lines: two faders on neighbouring lines, or two fields of one event, do not conflict.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let mut all = changes(base, ours);
    all.extend(changes(base, theirs));
    all.sort_by_key(|change| (change.range.start, change.range.end));
    all.dedup();
    let mut merged = String::with_capacity(ours.len().max(theirs.len()));
    let mut done = 0;
    for (index, change) in all.iter().enumerate() {
        let whole_lines = |change: &Change| change.text.is_empty() || change.text.ends_with('\n');
        let touches = index > 0 && change.range.start == done && !whole_lines(&all[index - 1]);
        if change.range.start < done || touches {
            return None;
        }
        merged += &base[done..change.range.start];
        merged += change.text;
        done = change.range.end;
    }
    Some(merged + &base[done..])
}

/// What turns `old` into `new`, in order.
fn changes<'a>(old: &str, new: &'a str) -> Vec<Change<'a>> {
    let mut found = Vec::new();
    for (old_lines, new_lines) in differences(old, new, |text| text.split_inclusive('\n').collect()) {
        let (before, after) = (&old[old_lines.clone()], &new[new_lines]);
        // Only lines that were edited in place can be compared word by word.
        let in_place = before.lines().count() == after.lines().count();
        let parts = if in_place { differences(before, after, words) } else { vec![(0..before.len(), 0..after.len())] };
        found.extend(parts.into_iter().map(|(range, text)| Change {
            range: old_lines.start + range.start..old_lines.start + range.end,
            text: &after[text],
        }));
    }
    found
}

/// The lines in which two versions differ, as each has them.
pub fn differing_lines(first: &str, second: &str) -> [String; 2] {
    let found = differences(first, second, |text| text.split_inclusive('\n').collect());
    let shown = |lines: Vec<&str>| {
        lines.into_iter().flat_map(str::lines).take(200).map(str::trim).collect::<Vec<_>>().join("\n")
    };
    let (ours, theirs) = found.into_iter().map(|(ours, theirs)| (&first[ours], &second[theirs])).unzip();
    [shown(ours), shown(theirs)]
}

/// Numbers, names and whole strings are one word each, so that no merge can splice two of them into a third.
fn words(text: &str) -> Vec<&str> {
    let in_word = |c: char| c.is_alphanumeric() || "_.-+".contains(c);
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => rest[1..].find(['"', '\n']).map_or(rest.len(), |end| end + 2),
            _ if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        words.push(&rest[..length]);
        rest = &rest[length..];
    }
    words
}

fn differences(old: &str, new: &str, split: fn(&str) -> Vec<&str>) -> Vec<(Range<usize>, Range<usize>)> {
    let (old, new) = (split(old), split(new));
    let starts = |parts: &[&str]| -> Vec<usize> {
        let ends = parts.iter().scan(0, |end, part| Some(*end + part.len()).inspect(|next| *end = *next));
        std::iter::once(0).chain(ends).collect()
    };
    let (old_starts, new_starts) = (starts(&old), starts(&new));
    let (mut old_at, mut new_at) = (0, 0);
    let mut found = Vec::new();
    for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE)) {
        let (old_end, new_end) = (old_at + step.old_range().len(), new_at + step.new_range().len());
        if !matches!(step, DiffOp::Equal { .. }) {
            found.push((old_starts[old_at]..old_starts[old_end], new_starts[new_at]..new_starts[new_end]));
        }
        old_at = old_end;
        new_at = new_end;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::merge;

    const BASE: &str = "\"music\": (volume_db: -6, parent: \"a b\"),\n\"sfx\": (volume_db: 0),\n";

    #[test]
    fn changes_to_neighbouring_lines_and_to_one_line_both_survive() {
        let ours = BASE.replace("-6", "-9");
        for (from, to) in [(": 0", ": -1"), ("a b", "c"), ("\"sfx\"", "// Loud\n\"sfx\"")] {
            assert_eq!(merge(BASE, &ours, &BASE.replace(from, to)), Some(ours.replace(from, to)));
        }
    }

    #[test]
    fn two_changes_to_one_value_conflict_unless_they_agree() {
        let ours = BASE.replace("-6", "-9");
        assert_eq!(merge(BASE, &ours, &BASE.replace("-6", "-6.5")), None);
        assert_eq!(merge(BASE, &BASE.replace("a b", "x b"), &BASE.replace("a b", "a y")), None);
        assert_eq!(merge(BASE, &ours, "\"sfx\": (volume_db: 0),\n"), None);
        assert_eq!(merge(BASE, &ours, &ours), Some(ours));
    }

    #[test]
    fn lines_that_both_sides_add_at_one_place_are_all_kept() {
        let merged = merge(BASE, &format!("{BASE}\"ui\": (),\n"), &format!("{BASE}\"vo\": (),\n"));
        assert_eq!(merged, Some(format!("{BASE}\"ui\": (),\n\"vo\": (),\n")));
    }
}
