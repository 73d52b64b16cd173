//! The reference of every field, made from the descriptions that also drive the checks and the inspector.

use audiograph_schema::describe::{Choice, Field, Record, Shape, Value};

const INTRODUCTION: &str = "\
# Asset reference

Every field of a source ([Assets](#assets)) and of a scene ([Scene](#scene)). [Sources](assets.md) explains the syntax.
A *range* is a number, or a pair such as `(-2, 2)`. A field with no default and no *required* may be left out.

`audiograph reference > docs/reference.md` makes this page.
";

/// The reference of `roots`, which are a source and a scene, in Markdown.
pub fn reference(roots: &[Shape]) -> String {
    let (mut page, mut text) = (Page::default(), INTRODUCTION.to_owned());
    let mut done = 0;
    for &root in roots {
        page.describe(root);
        while let Some(&shape) = page.types.get(done) {
            done += 1;
            text += &match shape {
                Shape::Record(record) | Shape::Shorthand(record) => page.record(record),
                Shape::Choice(choice) => page.choice(choice),
                _ => continue,
            };
        }
    }
    text
}

#[derive(Default)]
struct Page {
    /// The types that have been mentioned, in order. Each gets a section.
    types: Vec<Shape>,
}

impl Page {
    fn record(&mut self, record: &Record) -> String {
        let mut text = format!("\n## {}\n\n{}\n", record.name, record.doc);
        if !record.fields.is_empty() {
            text += "\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n";
        }
        for field in record.fields {
            let default = match field.default.map(|default| default().pruned((field.shape)())) {
                None => "*required*".into(),
                Some(Value::Unset) => String::new(),
                Some(value) => format!("`{value}`"),
            };
            text += &row(&[&format!("`{}`", field.name), &self.describe_field(field), &default, field.doc]);
        }
        text
    }

    fn choice(&mut self, choice: &Choice) -> String {
        let mut text =
            format!("\n## {}\n\n{}\n\n| Choice | Holds | Meaning |\n|---|---|---|\n", choice.name, choice.doc);
        for variant in choice.variants {
            let (brackets, holds) = match &variant.payload {
                Some(field) if matches!((field.shape)(), Shape::Record(_)) => {
                    ("(..)", format!("the fields of {}", self.describe_field(field)))
                }
                Some(field) => ("(..)", self.describe_field(field)),
                None => ("", String::new()),
            };
            text += &row(&[&format!("`{}{brackets}`", variant.name), &holds, variant.doc]);
        }
        text
    }

    fn describe_field(&mut self, field: &Field) -> String {
        let kind = self.describe((field.shape)());
        let kind = if field.is_file { kind.replace("text", "path") } else { kind };
        let bounds = field.range.map(|(min, max)| format!("{min} to {max}")).unwrap_or_default();
        match format!("{bounds} {}", field.unit).trim() {
            "" => kind,
            details => format!("{kind}, {details}"),
        }
    }

    fn describe(&mut self, shape: Shape) -> String {
        match shape {
            Shape::Bool => "`true` or `false`".into(),
            Shape::Integer => "whole number".into(),
            Shape::Number => "number".into(),
            Shape::Range => "range".into(),
            Shape::Text => "text".into(),
            Shape::Ref(kind) => format!("{} name", kind.noun()),
            Shape::Optional(inner) => self.describe(inner()),
            Shape::List(inner) => format!("list of {}", self.describe(inner())),
            // A scene's step is a time and then a call.
            Shape::Tuple(2, inner) if matches!(inner(), Shape::Choice(_)) => {
                format!("(seconds, {})", self.describe(inner()))
            }
            Shape::Tuple(count, inner) => format!("({})", vec![self.describe(inner()); count].join(", ")),
            Shape::Map(key, value) => format!("{{{}: {}}}", self.describe(key()), self.describe(value())),
            Shape::Shorthand(_) => format!("number or {}", self.link(shape)),
            Shape::Record(_) | Shape::Choice(_) => self.link(shape),
        }
    }

    fn link(&mut self, shape: Shape) -> String {
        let index = self.types.iter().position(|known| title(*known) == title(shape)).unwrap_or_else(|| {
            self.types.push(shape);
            self.types.len() - 1
        });
        // Markdown numbers the anchors of headings that repeat.
        let name = title(shape).0;
        match self.types[..index].iter().filter(|known| title(**known).0 == name).count() {
            0 => format!("[{name}](#{})", name.to_lowercase()),
            earlier => format!("[{name}](#{}-{earlier})", name.to_lowercase()),
        }
    }
}

/// A type's name and description, which together tell it from all others.
fn title(shape: Shape) -> (&'static str, &'static str) {
    match shape {
        Shape::Record(record) | Shape::Shorthand(record) => (record.name, record.doc),
        Shape::Choice(choice) => (choice.name, choice.doc),
        _ => ("", ""),
    }
}

fn row(cells: &[&str]) -> String {
    cells.iter().map(|cell| format!("| {} ", cell.replace('|', "\\|"))).collect::<String>() + "|\n"
}
