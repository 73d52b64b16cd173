//! Patterns for paths and names: `*` stays within a folder, `**` crosses folders, `?` is one character.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token {
    Literal(char),
    One,
    Within,
    Across,
    /// `**/`, which also matches no folder at all.
    Folders,
}

/// A compiled pattern. Matching takes time in proportion to pattern times text, whatever the pattern.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob {
    prefix: String,
    tokens: Vec<Token>,
    suffix: String,
}

impl Glob {
    /// Compiles `pattern`, which may be written with Windows' separators.
    pub fn new(pattern: &str) -> Self {
        let pattern = normalise(pattern);
        let first = pattern.find(['*', '?']).unwrap_or(pattern.len());
        let (prefix, mut rest) = pattern.split_at(first);
        let mut tokens = Vec::new();
        while rest.contains(['*', '?']) {
            let stars = rest.len() - rest.trim_start_matches('*').len();
            let (token, length) = match rest.chars().next() {
                _ if stars > 1 && rest[stars..].starts_with('/') => (Token::Folders, stars + 1),
                _ if stars > 1 => (Token::Across, stars),
                Some('*') => (Token::Within, 1),
                Some('?') => (Token::One, 1),
                Some(other) => (Token::Literal(other), other.len_utf8()),
                None => break,
            };
            tokens.push(token);
            rest = &rest[length..];
        }
        Self { prefix: prefix.into(), tokens, suffix: rest.into() }
    }

    /// Whether `text` has a wildcard.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(['*', '?'])
    }

    /// What every match starts with, however its accents are encoded.
    pub fn prefix(&self) -> &str {
        self.prefix.split(|letter: char| !letter.is_ascii()).next().unwrap_or_default()
    }

    /// The folder that holds every match, with its final `/`.
    pub(crate) fn folder(&self) -> &str {
        crate::files::folder_of(&self.prefix)
    }

    /// How many folders further down a match can be.
    pub(crate) fn depth(&self) -> usize {
        if self.tokens.iter().any(|token| matches!(token, Token::Across | Token::Folders)) {
            return usize::MAX;
        }
        self.tokens.iter().filter(|token| **token == Token::Literal('/')).count() + self.suffix.matches('/').count()
    }

    /// Whether the whole of `text` matches.
    pub fn matches(&self, text: &str) -> bool {
        self.middle(&composed(text)).is_some()
    }

    /// The part of a match from the first wildcard to the last: `wood/3` for `steps/wood/3.wav` under `steps/**.wav`.
    pub fn stem(&self, text: &str) -> Option<String> {
        self.middle(&composed(text)).map(String::from)
    }

    fn middle<'a>(&self, text: &'a str) -> Option<&'a str> {
        let middle = text.strip_prefix(&self.prefix)?.strip_suffix(&self.suffix)?;
        let matched = match self.tokens[..] {
            [] => middle.is_empty(),
            [Token::Within] => !middle.contains('/'),
            [Token::Across] | [Token::Folders, Token::Within] => true,
            _ => self.matches_middle(middle),
        };
        matched.then_some(middle)
    }

    /// The text whose [`stem`](Self::stem) is `stem`.
    pub fn with_stem(&self, stem: &str) -> String {
        [&self.prefix, stem, &self.suffix].concat()
    }

    fn matches_middle(&self, text: &str) -> bool {
        let text: Vec<char> = text.chars().collect();
        // reached[n]: the tokens so far can match the first n characters.
        let mut reached = vec![false; text.len() + 1];
        reached[0] = true;
        for &token in &self.tokens {
            let (mut before, mut any_before) = (reached[0], reached[0]);
            reached[0] &= !matches!(token, Token::Literal(_) | Token::One);
            for (index, &letter) in text.iter().enumerate() {
                let here = reached[index + 1];
                reached[index + 1] = match token {
                    Token::Literal(wanted) => before && letter == wanted,
                    Token::One => before && letter != '/',
                    Token::Within => here || (reached[index] && letter != '/'),
                    Token::Across => here || any_before,
                    Token::Folders => here || (any_before && letter == '/'),
                };
                (before, any_before) = (here, any_before || here);
            }
        }
        reached[text.len()]
    }
}

/// `text` with each accented letter as one character. macOS often stores them as two, and keyboards type one.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// The one spelling of a path: forward slashes and composed accents, with no `.` and no `..` that can be resolved.
pub fn normalise(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    root.to_owned() + &composed(&parts.join("/"))
}

/// A name beats any glob, and of two globs the one with more fixed text wins.
pub(crate) fn specificity(entry: &str) -> (bool, usize, bool) {
    (!entry.contains('*'), entry.chars().filter(|letter| *letter != '*').count(), !entry.contains("**"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stays_in_a_folder_and_two_cross() {
        for (pattern, text, wanted) in [
            ("*", "a.wav", true),
            ("*", "x/a.wav", false),
            ("**", "x/a.wav", true),
            ("**/*.wav", "a.wav", true),
            ("**/a.wav", "a.wav", true),
            ("**/a.wav", "x/y/a.wav", true),
            ("**/a.wav", "x/ya.wav", false),
            ("x/**/s_*.wav", "x/y/z/s_1.wav", true),
            ("x/**/s_*.wav", "x/s_1/z.wav", false),
            ("s_?.wav", "s_é.wav", true),
            ("s_?.wav", "s_10.wav", false),
            ("a*a", "a", false),
            (".\\x\\*.wav", "x/a.wav", true),
            ("take [1].wav", "take [1].wav", true),
        ] {
            assert_eq!(Glob::new(pattern).matches(text), wanted, "{pattern} on {text}");
        }
    }

    #[test]
    fn many_stars_do_not_backtrack() {
        assert!(!Glob::new(&("*a".repeat(50) + "b*")).matches(&"a".repeat(200)));
    }

    #[test]
    fn paths_have_one_spelling() {
        assert_eq!(normalise(".\\a//b/../c.wav"), "a/c.wav");
        assert_eq!(normalise("a/../../c.wav"), "../c.wav");
    }
}
