//! Puts back the comments that a value lost when it was written in another shape.

use audiograph_schema::describe::Path;

use super::EditError;
use super::layout::Style;
use super::splice::{self, Splices};
use crate::Source;
use crate::syntax::{Span, indentation, line_end, line_start, starts_line, strings_and_comments};

impl Source {
    /// `before` is the text that the value at `path` had. Each comment that has gone since goes back by the string that
    /// it was nearest, such as a clip's file. One whose string has gone too stays away.
    pub fn restore_comments(&mut self, path: &Path, before: &str) -> Result<(), EditError> {
        let (file, after) = (self.text().clone(), self.text_at(path).ok_or(EditError::NotThere)?);
        let start = after.as_ptr().addr() - self.text().as_ptr().addr();
        let ((old_strings, old_comments), (new_strings, mut kept)) =
            (strings_and_comments(before), strings_and_comments(after));
        let (newline, mut splices) = (Style::of(&file).newline, Splices::new());
        for span in old_comments {
            let comment = &before[span.clone()];
            if let Some(found) = kept.iter().position(|other| after[other.clone()] == *comment) {
                kept.swap_remove(found);
                continue;
            }
            let place = match nearest(before, &old_strings, &span) {
                Some(string) => counterpart(string, (before, &old_strings), (after, &new_strings)),
                None => Some(0),
            };
            let Some(at) = place.map(|place| start + place) else { continue };
            let (first, last) = (line_start(&file, at), line_end(&file, at));
            let has_room = !file[at..last].contains('/') || strings_and_comments(&file[at..last]).1.is_empty();
            let is_taken = splices.iter().any(|(span, _)| span.start == last);
            splices.push(if !starts_line(before, span.start) && has_room && !is_taken {
                (last..last, format!(" {comment}"))
            } else {
                (first..first, [indentation(&file, at), comment, newline].concat())
            });
        }
        if splices.is_empty() {
            return Ok(());
        }
        self.all_or_nothing(|source| {
            source.set_text(splice::apply(&file, splices));
            Ok(())
        })
    }
}

/// The last string before a comment on its line, or else the next string, or else the last of all.
fn nearest<'a>(text: &str, strings: &'a [Span], comment: &Span) -> Option<&'a Span> {
    let (earlier, later) = strings.split_at(strings.partition_point(|string| string.start < comment.start));
    let beside = earlier.last().filter(|string| string.start >= line_start(text, comment.start));
    beside.or(later.first()).or(earlier.last())
}

/// Where an old string is in the new text, unless there are fewer like it than there were.
fn counterpart(string: &Span, old: (&str, &[Span]), new: (&str, &[Span])) -> Option<usize> {
    let alike = |(text, strings): (&str, &[Span])| -> Vec<usize> {
        let same = strings.iter().filter(|other| text[(*other).clone()] == old.0[string.clone()]);
        same.map(|other| other.start).collect()
    };
    let (were, are) = (alike(old), alike(new));
    let ordinal = were.iter().position(|start| *start == string.start)?;
    (are.len() >= were.len()).then(|| are[ordinal])
}

#[cfg(test)]
mod tests {
    use audiograph_schema::describe::Step;

    use super::*;

    fn restored(before: &str, after: &str) -> String {
        let mut source = Source::new(format!("(events: {{\n    \"e\": {after},\n}})"));
        let event = Path(vec![Step::Field("events"), Step::Key("e".into())]);
        source.restore_comments(&event, before).unwrap();
        source.text_at(&event).unwrap().to_owned()
    }

    #[test]
    fn comments_follow_their_clips_into_another_shape() {
        let before = "(play: Layer([\n  // Low.\n  Clip(\"a\"),\n  Clip(\"b\"), // High.\n]))";
        let after = "(play: Sequence([\n\tLoop(Clip(\"b\")),\n\tLoop(Clip(\"a\")),\n]))";
        let expected = "(play: Sequence([\n\tLoop(Clip(\"b\")), // High.\n\t// Low.\n\tLoop(Clip(\"a\")),\n]))";
        assert_eq!(restored(before, after), expected);
    }

    #[test]
    fn a_comment_goes_with_its_clip_and_one_that_stayed_is_not_doubled() {
        let before = "(play: Layer([\n  Clip(\"a\"), // First.\n  Clip(\"a\"), // Second.\n]))";
        let after = "(play: Layer([\n  Clip(\"a\"), // Second.\n]))";
        assert_eq!(restored(before, after), after);
    }
}
