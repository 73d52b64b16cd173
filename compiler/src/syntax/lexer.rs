//! Characters to tokens.

use serde::Deserialize;

use super::{Bracket, Number, Span, line_end};
use crate::diagnostic::Problem;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Open(Bracket),
    Close(Bracket),
    Comma,
    Colon,
    Number(Number),
    Text(String),
    Word(String),
    /// Something that has already been reported.
    Bad,
    End,
}

pub(super) struct Lexer<'a> {
    pub text: &'a str,
    pub at: usize,
    pub problems: Vec<Problem>,
}

/// Where the text first has `wanted`, other than in a comment.
pub(crate) fn find_outside_comments(text: &str, wanted: char) -> Option<usize> {
    let mut lexer = Lexer { text, at: 0, problems: Vec::new() };
    loop {
        let (token, span) = lexer.next();
        lexer.problems.clear();
        match text[span.clone()].find(wanted) {
            Some(offset) => return Some(span.start + offset),
            None if token == Token::End => return None,
            None => {}
        }
    }
}

/// Where the text has strings, and where it has comments.
pub(crate) fn strings_and_comments(text: &str) -> (Vec<Span>, Vec<Span>) {
    let (mut lexer, mut strings, mut comments) = (Lexer { text, at: 0, problems: Vec::new() }, Vec::new(), Vec::new());
    loop {
        lexer.take_while(char::is_whitespace);
        let start = lexer.at;
        match lexer.rest().as_bytes() {
            [b'/', b'/', ..] => lexer.at = line_end(text, start),
            [b'/', b'*', ..] => lexer.skip_block_comment(),
            _ => {
                match lexer.next() {
                    (Token::End, _) => return (strings, comments),
                    (Token::Text(_), span) => strings.push(span),
                    _ => {}
                }
                continue;
            }
        }
        comments.push(start..lexer.at);
    }
}

/// What a stretch of a source is, for colouring it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// `// ..` or `/* .. */`.
    Comment,
    /// A string.
    Text,
    /// A number, `true` or `false`.
    Number,
    /// One of several choices, such as `Clip`.
    Choice,
    /// A field's name.
    Field,
}

/// The stretches of `text` that are neither punctuation nor space, in order. It need not be a whole source.
pub fn classify(text: &str) -> Vec<(Span, Class)> {
    let comments = strings_and_comments(text).1.into_iter().map(|span| (span, Class::Comment));
    let (mut lexer, mut found) = (Lexer { text, at: 0, problems: Vec::new() }, Vec::from_iter(comments));
    loop {
        let (token, span) = lexer.next();
        let class = match token {
            Token::End => break,
            Token::Text(_) => Class::Text,
            Token::Number(_) => Class::Number,
            Token::Word(word) if word == "true" || word == "false" => Class::Number,
            Token::Word(word) if word.starts_with(char::is_uppercase) => Class::Choice,
            Token::Word(_) => Class::Field,
            Token::Open(_) | Token::Close(_) | Token::Comma | Token::Colon | Token::Bad => continue,
        };
        found.push((span, class));
    }
    found.sort_by_key(|(span, _)| span.start);
    found
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|letter| !wanted(letter)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn report(&mut self, span: Span, message: impl Into<String>, hint: &str) {
        self.problems.push(Problem::new(span, message).hint((!hint.is_empty()).then(|| hint.to_owned())));
    }

    pub fn next(&mut self) -> (Token, Span) {
        self.skip_blanks();
        let start = self.at;
        let Some(first) = self.rest().chars().next() else { return (Token::End, start..start) };
        let single = match first {
            '(' => Some(Token::Open(Bracket::Round)),
            '[' => Some(Token::Open(Bracket::Square)),
            '{' => Some(Token::Open(Bracket::Curly)),
            ')' => Some(Token::Close(Bracket::Round)),
            ']' => Some(Token::Close(Bracket::Square)),
            '}' => Some(Token::Close(Bracket::Curly)),
            ',' | ';' => Some(Token::Comma),
            ':' | '=' => Some(Token::Colon),
            _ => None,
        };
        let token = match (single, first) {
            (Some(token), _) => {
                self.at += 1;
                match first {
                    ';' => self.report(start..self.at, "expected `,`, found `;`", "commas separate items"),
                    '=' => self.report(start..self.at, "expected `:`, found `=`", "write `name: value`"),
                    _ => {}
                }
                token
            }
            (_, '"') => self.string(),
            (_, 'r') if self.rest()[1..].trim_start_matches('#').starts_with('"') => self.raw_string(),
            (_, '0'..='9' | '-' | '+' | '.' | '\u{2212}' | '\u{2013}') => self.number(),
            (_, '\'' | '`' | '‘' | '“' | '”' | '„') => self.misquoted(first),
            _ if first.is_alphabetic() || first == '_' => self.word(),
            _ => {
                self.at += first.len_utf8();
                self.take_while(|letter| !letter.is_whitespace() && !"()[]{},:\"".contains(letter));
                self.report(start..self.at, format!("unexpected character {first:?}"), "");
                Token::Bad
            }
        };
        (token, start..self.at)
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at += self.rest().bytes().take_while(|&byte| byte == b' ').count();
            // Pasted text brings no-break and zero-width spaces, and old tools end a file with Ctrl-Z.
            self.take_while(|letter| {
                letter.is_whitespace() || matches!(letter, '\u{FEFF}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{1A}')
            });
            let (start, rest) = (self.at, self.rest());
            match rest.as_bytes() {
                [b'/', b'/', ..] => self.at = line_end(self.text, start),
                [b'/', b'*', ..] => self.skip_block_comment(),
                // RON's extension headers ask for what is always on here.
                [b'#', b'!', b'[', ..] => self.at += rest.find(']').map_or(rest.len(), |end| end + 1),
                [b'#', ..] => {
                    self.report(start..start + 1, "`#` does not start a comment", "comments start with `//`");
                    self.at = line_end(self.text, start);
                }
                [b'<', ..] if rest.starts_with("<<<<<<<") => {
                    let hint = "keep what each side added, as the editor offers to, and delete the marks";
                    self.report(start..start + 7, "this file has an unresolved merge conflict", hint);
                    self.at = line_end(self.text, start);
                }
                [b'=' | b'|', ..] if rest.starts_with("=======") || rest.starts_with("|||||||") => {
                    let Some(end) = rest.find(">>>>>>>") else { return };
                    self.at = line_end(self.text, start + end);
                }
                _ => return,
            }
        }
    }

    fn skip_block_comment(&mut self) {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut depth = 0;
        while self.at < bytes.len() {
            match bytes[self.at..] {
                [b'/', b'*', ..] => (depth, self.at) = (depth + 1, self.at + 2),
                [b'*', b'/', ..] => (depth, self.at) = (depth - 1, self.at + 2),
                _ => self.at += 1,
            }
            if depth == 0 {
                return;
            }
        }
        self.report(start..start + 2, "this comment never ends", "comments nest, so each `/*` needs its own `*/`");
    }

    fn word(&mut self) -> Token {
        let start = self.at;
        // RON's raw identifiers.
        self.at += if self.rest().starts_with("r#") { 2 } else { 0 };
        let word = self.take_while(|letter| letter.is_alphanumeric() || letter == '_');
        let rest = self.rest();
        if rest.starts_with(['/', '.', '\\', '-']) && rest[1..].starts_with(char::is_alphanumeric) {
            self.take_while(|letter| letter.is_alphanumeric() || "_/.\\-*".contains(letter));
            let text = &self.text[start..self.at];
            self.report(start..self.at, "names and paths go in double quotes", &format!("write \"{text}\""));
            return Token::Text(text.into());
        }
        match word {
            "NaN" | "NaNf32" | "NaNf64" => Token::Number(Number { value: f64::NAN, whole: None }),
            "inf" | "inff32" | "inff64" => Token::Number(Number { value: f64::INFINITY, whole: None }),
            _ => Token::Word(word.into()),
        }
    }

    fn number(&mut self) -> Token {
        let start = self.at;
        let written = self.take_while(|letter| letter.is_alphanumeric() || "_.+-%\u{2212}\u{2013}".contains(letter));
        if let Some(number) = parse_number(written) {
            let unit = self.rest().trim_start_matches(' ');
            let length = unit.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(unit.len());
            let units = ["db", "ms", "s", "hz", "khz", "m", "st", "deg"];
            if !units.iter().any(|known| unit[..length].eq_ignore_ascii_case(known)) {
                return Token::Number(number);
            }
            self.at = self.text.len() - unit.len() + length;
        }
        let written = &self.text[start..self.at];
        let hint = if written.contains(['\u{2212}', '\u{2013}']) {
            "the minus sign is `-`"
        } else if written.contains("..") {
            "a range is a pair, as in `(-2, 2)`"
        } else if parse_number(written.trim_end_matches(|end: char| end.is_alphabetic() || " %".contains(end)))
            .is_some()
        {
            "write the number alone: the unit is in the field's name"
        } else {
            "names and paths go in double quotes"
        };
        self.report(start..self.at, format!("`{written}` is not a number"), hint);
        Token::Bad
    }

    fn string(&mut self) -> Token {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start + 1;
        while end < bytes.len() && bytes[end] != b'"' {
            end += 1 + usize::from(bytes[end] == b'\\');
        }
        // A quote on a later line that no punctuation follows is the start of the next string, not the end of this.
        let closed = end < bytes.len() && {
            let after = self.text[end + 1..].trim_start();
            !self.text[start..end].contains('\n') || after.is_empty() || after.starts_with([',', ')', ']', '}', '/'])
        };
        if !closed {
            self.at += 1;
            self.take_while(|letter| !")]},:\r\n".contains(letter));
            self.report(start..self.at, "this string never ends", "close it with `\"`");
            return Token::Bad;
        }
        self.at = end + 1;
        let literal = &self.text[start..self.at];
        unescape(literal).map(Token::Text).unwrap_or_else(|escape| {
            let span = start + escape.start..start + escape.end;
            let hint = "in a path, separate folders with `/`; a backslash itself is written `\\\\`";
            self.report(span, format!("unknown escape `{}`", &literal[escape]), hint);
            Token::Bad
        })
    }

    fn raw_string(&mut self) -> Token {
        let start = self.at;
        self.at += 1;
        let closing = format!("\"{}", self.take_while(|letter| letter == '#'));
        self.at += 1;
        let Some((inside, _)) = self.rest().split_once(&closing) else {
            self.report(start..self.at, "this string never ends", &format!("close it with `{closing}`"));
            self.at = self.text.len();
            return Token::Bad;
        };
        self.at += inside.len() + closing.len();
        Token::Text(inside.replace("\r\n", "\n"))
    }

    fn misquoted(&mut self, quote: char) -> Token {
        let start = self.at;
        self.at += quote.len_utf8();
        let inside = self.take_while(|letter| !"'`’“”\"\r\n".contains(letter));
        self.at += self.rest().chars().next().filter(|end| !end.is_whitespace()).map_or(0, char::len_utf8);
        self.report(start..self.at, "strings go in straight double quotes", &format!("write \"{inside}\""));
        Token::Text(inside.into())
    }
}

fn parse_number(written: &str) -> Option<Number> {
    let plain = written.replace('_', "");
    let (sign, digits) = plain.strip_prefix('-').map_or((1, plain.trim_start_matches('+')), |digits| (-1, digits));
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)] {
        if let Some(Ok(whole)) = digits.strip_prefix(prefix).map(|digits| u64::from_str_radix(digits, radix)) {
            let whole = sign * i128::from(whole);
            return Some(Number { value: whole as f64, whole: Some(whole) });
        }
    }
    let Ok(value) = plain.parse::<f64>() else {
        // A suffix such as `f32` or `u8` says no more than the field's type does.
        ron::from_str(written).ok().filter(|value| matches!(value, ron::Value::Number(_)))?;
        return parse_number(&written[..written.rfind(['f', 'i', 'u'])?]);
    };
    Some(Number { value, whole: (value.fract() == 0.0).then_some(value as i128) })
}

/// The text of a string with its quotes, or where its first bad escape is. A line break inside is `\n` however the
/// file was saved.
fn unescape(literal: &str) -> Result<String, Span> {
    if !literal.contains(['\\', '\r']) {
        return Ok(literal[1..literal.len() - 1].into());
    }
    let plain = literal.replace("\r\n", "\n").replace('\r', "\n");
    let mut from = ron::Deserializer::from_str(&plain).map_err(|_| 0..literal.len())?;
    String::deserialize(&mut from).map_err(|_| {
        let passed = plain[..plain.len() - from.remainder().len()].matches('\\').count();
        let at = literal.match_indices('\\').take(passed).last().map_or(0, |(at, _)| at);
        at..at + literal[at..].chars().take(2).map(char::len_utf8).sum::<usize>()
    })
}
