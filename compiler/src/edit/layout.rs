//! New text, laid out as the file around it is.

use audiograph_schema::describe::Value;

use crate::syntax::{indentation, quote};

/// A value that would pass this column is spread over lines.
const WIDTH: usize = 110;
/// The field that lists a track's regions. Each stays on one line unless it is longer than this, so that a trim, which
/// changes three of its fields, is a one-line diff.
pub(super) const REGIONS: &str = "regions";
const LONGEST_REGION: usize = 280;

/// A file's habits.
#[derive(Clone, Copy)]
pub(super) struct Style<'a> {
    pub newline: &'static str,
    /// One level of indentation.
    pub unit: &'a str,
}

impl<'a> Style<'a> {
    pub fn of(text: &'a str) -> Self {
        let newline = match text.find(['\r', '\n']).map(|at| &text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let is_code = |line: &&str| line.trim_start().starts_with(char::is_alphabetic);
        let indents = text.split(['\r', '\n']).filter(is_code).map(|line| indentation(line, line.len()));
        Self { newline, unit: indents.take(50).find(|indent| !indent.is_empty()).unwrap_or("    ") }
    }

    /// `value` as RON, for a place that is `depth` brackets in. Its closing bracket is not indented.
    pub fn write(self, value: &Value, depth: usize) -> String {
        let line = value.to_string();
        if line.chars().count() + 4 * depth + 16 <= WIDTH {
            return line;
        }
        let inner = |item: &Value| self.write(item, depth + 1);
        let field = |(name, item): &(&str, Value)| match item {
            Value::List(regions) if *name == REGIONS && !regions.is_empty() => {
                format!("{name}: {}", self.tall('[', ']', regions.iter().map(|it| self.write_region(it, depth + 2))))
            }
            _ => format!("{name}: {}", inner(item)),
        };
        match value {
            Value::List(items) => self.tall('[', ']', items.iter().map(inner)),
            Value::Map(items) => self.tall('{', '}', items.iter().map(|(key, item)| quote(key) + ": " + &inner(item))),
            Value::Record(fields) => self.tall('(', ')', fields.iter().map(field)),
            Value::Variant(name, Some(inner)) if matches!(**inner, Value::Record(_)) => {
                format!("{name}{}", self.write(inner, depth))
            }
            Value::Variant(name, Some(inner)) => format!("{name}({})", self.write(inner, depth)),
            _ => line,
        }
    }

    pub fn write_region(self, region: &Value, depth: usize) -> String {
        let line = region.to_string();
        if line.chars().count() <= LONGEST_REGION { line } else { self.write(region, depth) }
    }

    fn tall(self, open: char, close: char, items: impl Iterator<Item = String>) -> String {
        let lines = items.map(|item| format!("{0}{1},\n", self.unit, item.replace('\n', &format!("\n{}", self.unit))));
        format!("{open}\n{}{close}", lines.collect::<String>())
    }

    /// `text` for a line that starts with `indent`. If its last line closes a bracket, that lines up there.
    pub fn fit(self, text: &str, indent: &str) -> String {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let last = text.rsplit('\n').next().unwrap_or_default();
        let old = last.trim_start().starts_with([')', ']', '}']).then(|| indentation(last, last.len()));
        let mut lines = text.split('\n');
        let first = lines.next().unwrap_or_default().to_owned();
        lines.fold(first, |all, line| {
            match old.and_then(|old| line.strip_prefix(old)).filter(|rest| !rest.is_empty()) {
                Some(rest) => all + self.newline + indent + rest,
                None => all + self.newline + line,
            }
        })
    }
}
