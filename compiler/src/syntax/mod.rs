//! RON as a tree that remembers where everything was written.
//!
//! The tree places diagnostics, carries source sugar until it is expanded, and tells edits where to splice. The parser
//! goes on after a mistake, so that one run reports them all.

mod lexer;
mod load;
mod locate;
mod parser;
mod tree;

pub use lexer::{Class, classify};
pub(crate) use lexer::{find_outside_comments, strings_and_comments};
#[cfg(test)]
pub(crate) use load::ron_options;
pub(crate) use load::{load, load_asset, load_shaped};
pub(crate) use locate::{Found, inner_shape, required};
pub use parser::{MAX_NESTING, Parsed, parse_file, parse_value};
pub use tree::{Bracket, Group, Item, Key, Kind, Node, Number, Span};

/// `text` as a RON string.
pub fn quote(text: &str) -> String {
    let mut quoted = String::new();
    push_quoted(&mut quoted, text);
    quoted
}

fn push_quoted(quoted: &mut String, text: &str) {
    quoted.push('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => quoted.extend(['\\', letter]),
            _ if letter.is_control() => quoted.extend(letter.escape_default()),
            _ => quoted.push(letter),
        }
    }
    quoted.push('"');
}

/// Where the line that holds `offset` starts.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// Where the line that holds `offset` ends, before its line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\n', '\r']).map_or(text.len(), |end| offset + end)
}

/// The white space that leads the line that holds `offset`.
pub(crate) fn indentation(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..offset];
    &line[..line.len() - line.trim_start().len()]
}

/// Whether only white space comes before `offset` on its line.
pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with(['\n', '\r'])
}
