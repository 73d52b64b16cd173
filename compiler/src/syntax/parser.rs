//! Tokens to a tree, going on after mistakes.

use audiograph_schema::SOURCE_FORMAT_VERSION;

use super::lexer::{Lexer, Token};
use super::{Bracket, Group, Item, Key, Kind, Node, Span, indentation, starts_line};
use crate::diagnostic::Problem;

/// How deep brackets may nest.
pub const MAX_NESTING: usize = 100;

/// After this many, what follows is probably not RON at all.
const MAX_PROBLEMS: usize = 25;

/// A tree and the mistakes met on the way.
#[derive(Debug)]
pub struct Parsed {
    /// The value. Parts that could not be understood are marked as broken.
    pub node: Node,
    /// Empty for well-formed text.
    pub problems: Vec<Problem>,
}

/// Parses a whole file. One that holds nothing, or only comments, is taken as `()`.
pub fn parse_file(text: &str) -> Parsed {
    let mut parser = Parser::new(text, 0);
    let node = match (&parser.token, parser.peek_is_colon()) {
        (Token::End, _) => Node::made(text.len()..text.len(), None, Bracket::Round, Vec::new()),
        (Token::Word(_), true) => {
            let problem = Problem::new(parser.span.clone(), "a file is one value in round brackets");
            parser.give_up(problem.hint("put `(` at the top of the file and `)` at the bottom".to_owned()));
            Node::hole(0..0)
        }
        _ => parser.value(),
    };
    let Some(problem) = too_new(&node) else { return parser.finish(node) };
    // Nothing else in it can be judged, not even its syntax.
    Parsed { node: Node::made(node.span, None, Bracket::Round, Vec::new()), problems: vec![problem] }
}

fn too_new(file: &Node) -> Option<Problem> {
    let (stated, newest) = (&file.item("format_version")?.value, i128::from(SOURCE_FORMAT_VERSION));
    let Kind::Number(number) = &stated.kind else { return None };
    let version = number.whole.filter(|version| *version > newest)?;
    let message =
        format!("this file needs a newer Audiograph: it is in format {version}, and this version reads up to {newest}");
    Some(Problem::new(stated.span.clone(), message))
}

/// Parses the one value that fills `span` of `text`.
pub fn parse_value(text: &str, span: Span) -> Parsed {
    let mut parser = Parser::new(&text[..span.end], span.start);
    let node = parser.value();
    parser.finish(node)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token,
    span: Span,
    following: (Token, Span),
    previous_end: usize,
    open: Vec<Bracket>,
    /// Set once nothing more can usefully be said.
    stopped: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, at: usize) -> Self {
        let mut lexer = Lexer { text, at, problems: Vec::new() };
        let ((token, span), following) = (lexer.next(), lexer.next());
        Self { lexer, token, span, following, previous_end: at, open: Vec::new(), stopped: false }
    }

    fn finish(mut self, node: Node) -> Parsed {
        if self.token == Token::Comma {
            self.advance();
        }
        if self.token != Token::End && self.lexer.problems.is_empty() {
            let problem = Problem::new(self.span.clone(), "unexpected text after the end")
                .also(node.span.end - 1..node.span.end, "the outermost value ends here");
            self.report(problem);
        }
        self.lexer.problems.sort_by_key(|problem| problem.span.start);
        self.lexer.problems.dedup_by_key(|problem| problem.span.start);
        Parsed { node, problems: self.lexer.problems }
    }

    fn advance(&mut self) -> Token {
        if self.lexer.problems.len() >= MAX_PROBLEMS {
            self.stop();
        }
        let (token, span) = std::mem::replace(&mut self.following, self.lexer.next());
        self.previous_end = std::mem::replace(&mut self.span, span).end;
        std::mem::replace(&mut self.token, token)
    }

    fn peek_is_colon(&self) -> bool {
        self.following.0 == Token::Colon
    }

    fn report(&mut self, problem: Problem) {
        if !self.stopped {
            self.lexer.problems.push(problem);
        }
    }

    fn stop(&mut self) {
        self.stopped = true;
        self.lexer.at = self.lexer.text.len();
        self.following = self.lexer.next();
    }

    fn give_up(&mut self, problem: Problem) {
        self.report(problem);
        self.stop();
        self.advance();
    }

    fn value(&mut self) -> Node {
        let span = self.span.clone();
        if matches!(self.token, Token::Close(_) | Token::Comma | Token::Colon | Token::End) {
            self.report(Problem::new(span.clone(), "expected a value"));
            if self.token == Token::Colon {
                self.advance();
            }
            return Node::hole(span.start..span.start);
        }
        match self.advance() {
            Token::Number(number) => Node::new(span, Kind::Number(number)),
            Token::Text(text) => Node::new(span, Kind::Text(text)),
            Token::Word(word) => match self.token {
                Token::Open(bracket) if bracket == Bracket::Round || self.span.start == span.end => {
                    let open = self.span.start;
                    self.advance();
                    let mut node = self.group(span.start, Some(word), bracket, open);
                    if bracket != Bracket::Round {
                        let (left, right) = bracket.pair();
                        let hint = format!("write `{}({left}..{right})`", node.word().unwrap_or_default());
                        self.report(Problem::new(open..open + 1, format!("expected `(`, found `{left}`")).hint(hint));
                        node.broken = true;
                    }
                    node
                }
                _ => Node::new(span, Kind::Word(word)),
            },
            Token::Open(bracket) => self.group(span.start, None, bracket, span.start),
            _ => Node::hole(span),
        }
    }

    fn group(&mut self, start: usize, name: Option<String>, bracket: Bracket, open: usize) -> Node {
        if self.open.len() == MAX_NESTING {
            let message = format!("brackets nest more than {MAX_NESTING} deep here");
            self.give_up(Problem::new(open..open + 1, message).hint("flatten the structure".to_owned()));
            return Node::hole(start..open + 1);
        }
        self.open.push(bracket);
        let mut items = Vec::new();
        let closed = self.items(bracket, open, &mut items);
        self.open.pop();
        let span = start..self.previous_end.max(open + 1);
        Node { span, kind: Kind::Group(Group { name, bracket, open, items }), broken: !closed }
    }

    /// Reads up to and including the closing bracket. False if that is missing.
    fn items(&mut self, bracket: Bracket, open: usize, items: &mut Vec<Item>) -> bool {
        let text = self.lexer.text;
        let (left, right) = bracket.pair();
        loop {
            let here = self.span.start;
            match self.token {
                Token::Close(found) if found == bracket => {
                    self.advance();
                    return true;
                }
                // Layout tells a bracket too many from one too few: people close a tall group on a line of its own.
                Token::Close(found) if !starts_line(text, here) && text[open..here].contains('\n') => {
                    let problem = Problem::new(self.span.clone(), format!("unexpected `{}`", found.pair().1));
                    self.report(problem.also(open..open + 1, format!("the innermost open bracket is this `{left}`")));
                    self.advance();
                    if self.token == Token::Comma {
                        self.advance();
                    }
                    continue;
                }
                Token::Close(found) if !self.open.contains(&found) => {
                    let message = format!("expected `{right}`, found `{}`", found.pair().1);
                    self.report(Problem::new(self.span.clone(), message).also(open..open + 1, "to close this"));
                    self.advance();
                    return true;
                }
                Token::Close(_) | Token::End => break,
                Token::Comma => {
                    self.report(Problem::new(self.span.clone(), "unexpected `,`").hint("remove it".to_owned()));
                    self.advance();
                    continue;
                }
                _ if self.starts_outer_item(bracket, open) => break,
                _ => {}
            }
            if let Some(last) = items.last().filter(|last| last.comma.is_none() && !last.value.broken)
                && last.value.span.end == self.previous_end
                && self.token != Token::Bad
            {
                let problem = Problem::new(self.previous_end..self.previous_end, format!("expected `,` or `{right}`"));
                self.report(problem.hint("a comma is missing here".to_owned()));
            }
            items.push(self.item(bracket));
        }
        // One missing bracket leaves all those around it open too, which is no news.
        let news = self.lexer.problems.last().is_none_or(|last| last.also.iter().all(|(at, _)| *at != self.span));
        if news && (self.token != Token::End || self.lexer.problems.is_empty()) {
            let problem = Problem::new(open..open + 1, format!("this `{left}` is never closed"));
            self.report(problem.also(self.span.clone(), format!("expected `{right}` before this")));
        }
        false
    }

    /// Whether the next token starts an item that, by its form and its indentation, belongs to an outer group.
    fn starts_outer_item(&self, bracket: Bracket, open: usize) -> bool {
        let text = self.lexer.text;
        let home = match self.token {
            Token::Text(_) => Bracket::Curly,
            Token::Word(_) => Bracket::Round,
            _ => return false,
        };
        self.peek_is_colon()
            && home != bracket
            && self.open.contains(&home)
            && starts_line(text, self.span.start)
            && indentation(text, self.span.start).len() <= indentation(text, open).len()
    }

    fn item(&mut self, bracket: Bracket) -> Item {
        let mut key = None;
        let named = matches!(self.token, Token::Text(_) | Token::Word(_) | Token::Number(_) | Token::Bad);
        let before_value =
            matches!(self.following.0, Token::Open(_) | Token::Number(_) | Token::Text(_) | Token::Word(_));
        let lacks_colon = match self.token {
            Token::Text(_) => bracket == Bracket::Curly && before_value,
            Token::Word(_) => {
                bracket == Bracket::Round && matches!(self.following.0, Token::Number(_) | Token::Text(_))
            }
            _ => false,
        };
        if named && (self.peek_is_colon() || lacks_colon) {
            let span = self.span.clone();
            let (text, quoted) = match self.advance() {
                Token::Text(text) => (text, true),
                Token::Bad => (self.lexer.text[span.clone()].trim_matches('"').to_owned(), bracket == Bracket::Curly),
                Token::Word(word) => (word, false),
                _ => (self.lexer.text[span.clone()].to_owned(), false),
            };
            if lacks_colon {
                self.report(Problem::new(span.end..span.end, "expected `:` after the name"));
            } else {
                self.advance();
            }
            if bracket == Bracket::Curly && !quoted && text.starts_with(|first: char| !first.is_ascii_digit()) {
                let hint = format!("write \"{text}\"; a set of fields goes in `(..)` instead");
                self.report(Problem::new(span.clone(), "names in `{..}` go in double quotes").hint(hint));
            }
            key = Some(Key { text, span });
        }
        let value = self.value();
        let comma = (self.token == Token::Comma).then_some(self.span.start);
        if comma.is_some() {
            self.advance();
        }
        Item { key, value, comma }
    }
}
