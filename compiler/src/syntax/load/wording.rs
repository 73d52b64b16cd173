//! Says in a designer's words why `ron` stopped where it did.

use audiograph_schema::describe::{Choice, Field, Shape, Variant};

use super::strict::{Naming, Part, own_brackets};
use crate::diagnostic::Problem;
use crate::suggest;
use crate::syntax::{Bracket, Key, Kind, Node, Number, quote, required};

pub(super) struct Mistake<'a> {
    /// What to leave out of the next attempt.
    pub node: &'a Node,
    /// Nothing if it only follows from a mistake that has been reported.
    pub problem: Option<Problem>,
}

impl<'a> Mistake<'a> {
    pub fn twice(node: &'a Node, key: &Key, first: &Key) -> Self {
        let problem = Problem::new(key.span.clone(), format!("`{}` is given twice", key.text));
        let problem = problem.hint("remove one of them".to_owned()).also(first.span.clone(), "first given here");
        Self { node, problem: Some(problem) }
    }

    pub fn not_finite(part: Part<'a>, number: Number) -> Self {
        Self::of_value(part, fault(part, format!("{} must be a finite number, not {}", subject(part), number.value)))
    }

    fn of_value(Part { node, .. }: Part<'a>, problem: Problem) -> Self {
        let inner = own_brackets(node).map_or(&[][..], Node::items);
        let is_news = node.items().iter().chain(inner).all(|item| !item.value.broken);
        Self { node, problem: is_news.then_some(problem) }
    }
}

/// Blames the outermost of `parts` that does not look like what is expected of it, or else the innermost.
pub(super) fn explain<'a>(mut parts: Vec<Part<'a>>, error: &ron::Error) -> Mistake<'a> {
    // The shape of a scene's step does not tell of its time.
    if let (ron::Error::ExpectedFloat, [.., Part { shape: Some(Shape::Tuple(..)), .. }, time]) = (error, &mut parts[..])
    {
        time.shape = Some(Shape::Number);
    }
    for &part in &parts {
        if let Some(problem) = wrong_name(part) {
            return Mistake { node: part.node, problem: Some(problem) };
        }
        if let Some(problem) = part.shape.and_then(|shape| wrong_form(part, required(shape))) {
            return Mistake::of_value(part, problem);
        }
    }
    let part = parts[parts.len() - 1];
    let problem = match (error, &part.node.kind, part.shape.map(required)) {
        (ron::Error::MissingStructField { field, .. }, ..) => fault(part, format!("the field `{field}` is missing"))
            .hint(format!("add `{field}: ..` inside the brackets")),
        (_, Kind::Number(number), Some(Shape::Integer)) => {
            fault(part, format!("{} is out of range for {}", number.value, subject(part)))
        }
        _ => fault(part, error.to_string()),
    };
    Mistake::of_value(part, problem)
}

fn fault(part: Part<'_>, message: impl Into<String>) -> Problem {
    Problem::new(part.node.head(), message)
}

fn subject(part: Part<'_>) -> String {
    if part.owner.is_empty() { "this".into() } else { format!("`{}`", part.owner) }
}

fn mismatch(part: Part<'_>, wanted: &str, hint: impl Into<Option<String>>) -> Option<Problem> {
    Some(fault(part, format!("{} takes {wanted}, not {}", subject(part), part.node.describe())).hint(hint))
}

/// A hint that shows a record with its main field.
fn example(fields: &[Field]) -> Option<String> {
    let main = fields.iter().find(|field| !["like", "name"].contains(&field.name))?;
    Some(format!("write `({}: ..)`", main.name))
}

fn wrong_name(part: Part<'_>) -> Option<Problem> {
    let names = |fields: &'static [Field]| fields.iter().map(|field| field.name);
    let follows_comma = part.previous_end.is_some_and(|end| end + 1 == part.node.span.start);
    let hint = match (part.key, part.naming) {
        (Some(Key { text, span }), Naming::Nothing) => {
            return Some(Problem::new(span.clone(), "values here have no names").hint(format!("remove `{text}:`")));
        }
        (Some(Key { text, span }), Naming::OneOf(fields)) if names(fields).all(|name| name != text) => {
            let problem = Problem::new(span.clone(), format!("there is no field `{text}` here"));
            return Some(problem.hint(suggest::hint(text, names(fields))));
        }
        (Some(_), _) | (None, Naming::Nothing | Naming::Unknown) => return None,
        _ if follows_comma && matches!(part.node.kind, Kind::Number(_)) => {
            Some("decimals follow a `.`, not a `,`".into())
        }
        (None, Naming::OneOf(fields)) if part.previous_end.is_none() => example(fields),
        (None, Naming::OneOf(fields)) => suggest::choices(names(fields)),
        (None, Naming::AnyName) => Some("write `\"name\": value`".into()),
    };
    Some(fault(part, "this value needs a name and a colon before it").hint(hint))
}

/// What is wrong with the value itself, whatever is inside it.
fn wrong_form(part: Part<'_>, shape: Shape) -> Option<Problem> {
    let node = part.node;
    let bracket = node.group().filter(|group| group.name.is_none()).map(|group| group.bracket);
    let is_sequence = matches!(bracket, Some(Bracket::Round | Bracket::Square));
    let count = node.items().iter().filter(|item| !item.value.broken).count();
    match (shape, &node.kind) {
        _ if node.word() == Some("Some") && matches!(part.shape, Some(Shape::Optional(_))) => {
            not_one_value(part, "Some", shape)
        }
        (Shape::Bool, Kind::Word(word)) if word == "true" || word == "false" => None,
        (Shape::Bool, _) => mismatch(part, "`true` or `false`", None),
        (Shape::Integer, Kind::Number(Number { whole: None, .. })) => mismatch(part, "a whole number", None),
        (Shape::Integer | Shape::Number | Shape::Range | Shape::Shorthand(_), Kind::Number(_)) => None,
        (Shape::Integer | Shape::Number | Shape::Range | Shape::Shorthand(_), Kind::Text(text))
            if text.trim().parse::<f64>().is_ok() =>
        {
            mismatch(part, "a number", "remove the quotes".to_owned())
        }
        (Shape::Number, _) if count == 2 && ["volume_db", "pitch_st"].contains(&part.owner) => {
            mismatch(part, "one number", format!("for a range, write `With(node: .., {}: (..))`", part.owner))
        }
        (Shape::Integer | Shape::Number, _) => mismatch(part, "a number", None),
        (Shape::Range, _) if !is_sequence => mismatch(part, "a number, or a pair such as (-2, 2)", None),
        (Shape::Range, _) => (count != 2).then(|| fault(part, "a range has two numbers, as in (-2, 2)")),
        (Shape::Text | Shape::Ref(_), Kind::Text(_)) => None,
        (Shape::Text | Shape::Ref(_), Kind::Word(word)) => mismatch(part, "a string", format!("write \"{word}\"")),
        (Shape::Text | Shape::Ref(_), _) => mismatch(part, "a string", "strings go in double quotes".to_owned()),
        (Shape::List(_), _) if bracket != Some(Bracket::Square) => {
            mismatch(part, "a list", "a list goes in square brackets, even if it has one item".to_owned())
        }
        (Shape::Tuple(length, _), _) if !is_sequence => {
            mismatch(part, &format!("{length} values in round brackets"), None)
        }
        (Shape::Tuple(length, _), _) if count != length => {
            Some(fault(part, format!("expected {length} values here, found {count}")))
        }
        (Shape::Map(..), _) if bracket != Some(Bracket::Curly) => {
            mismatch(part, "names and values in braces", "write `{\"name\": value}`".to_owned())
        }
        (Shape::Record(record) | Shape::Shorthand(record), Kind::Group(group))
            if group.bracket == Bracket::Round && node.word().is_none_or(|word| word == record.name) =>
        {
            // A shorthand's values are not looked into unless they have names.
            let is_unnamed =
                matches!(shape, Shape::Shorthand(_)) && group.items.first().is_some_and(|it| it.key.is_none());
            is_unnamed.then(|| mismatch(part, "a number, or fields with their names", example(record.fields))).flatten()
        }
        (Shape::Record(record), _) => mismatch(part, "fields in round brackets", example(record.fields)),
        (Shape::Shorthand(record), _) if bracket != Some(Bracket::Curly) => {
            mismatch(part, "a number, or fields in round brackets", example(record.fields))
        }
        (Shape::Choice(choice), _) => wrong_choice(part, choice),
        (Shape::List(_) | Shape::Tuple(..) | Shape::Map(..) | Shape::Shorthand(_) | Shape::Optional(_), _) => None,
    }
}

fn wrong_choice(part: Part<'_>, choice: &Choice) -> Option<Problem> {
    let (node, names) = (part.node, choice.variants.iter().map(|variant| variant.name));
    let Some(word) = node.word() else {
        let hint = match node.text().map(|text| (text, suggest::nearest(text, names.clone()))) {
            Some((_, Some(variant))) => Some(format!("write `{variant}`, with no quotes")),
            Some((text, None)) if names.clone().any(|name| name == "Clip") => Some(format!("write `Clip({text:?})`")),
            _ => suggest::choices(names.clone()),
        };
        return mismatch(part, &format!("a choice such as `{}`", names.clone().next().unwrap_or_default()), hint);
    };
    match choice.variants.iter().find(|variant| variant.name == word) {
        None => {
            let span = node.span.start..node.span.start + word.len();
            Some(
                Problem::new(span, format!("`{word}` is not one of the choices here")).hint(suggest::hint(word, names)),
            )
        }
        Some(Variant { payload: None, .. }) if node.items().is_empty() => None,
        Some(Variant { payload: None, .. }) => {
            Some(fault(part, format!("`{word}` takes no values")).hint(format!("write `{word}` alone")))
        }
        Some(Variant { payload: Some(payload), .. }) => match (payload.shape)() {
            Shape::Record(_) | Shape::Tuple(..) => None,
            _ if node.wrapped().is_some_and(|inner| !inner.broken) => None,
            shape => not_one_value(part, word, shape),
        },
    }
}

/// For the brackets of `name`, which should hold one value of `shape`.
fn not_one_value(part: Part<'_>, name: &str, shape: Shape) -> Option<Problem> {
    let items = part.node.items();
    let inside = match (shape, items.iter().find_map(|item| item.value.text())) {
        (Shape::Text | Shape::Ref(_), Some(text)) => quote(text),
        (Shape::Text | Shape::Ref(_), None) => "\"..\"".into(),
        (Shape::List(_), _) => "[.., ..]".into(),
        _ => "..".into(),
    };
    let usage = format!("write `{name}({inside})`");
    let (message, hint) = match items.iter().any(|item| item.key.is_some()) {
        true if name == "Clip" && items.len() > 1 => {
            ("takes one value, and no named fields", "write `With(node: Clip(..), volume_db: ..)`".into())
        }
        true => ("takes one value, and no named fields", usage),
        false if items.is_empty() => ("needs a value", usage),
        false if matches!(shape, Shape::List(_)) => {
            ("takes one value", format!("several values go in a list: {usage}"))
        }
        false => ("takes one value", usage),
    };
    Some(fault(part, format!("`{name}` {message}")).hint(hint))
}
