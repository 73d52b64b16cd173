//! Each `audiograph` command in the manual and in the help goes through the argument parser.

use audiograph_cli::commands::Cli;
use clap::{CommandFactory, Parser, error::ErrorKind};

use crate::{assert_none, pages};

/// The arguments that a line of a shell gives to `audiograph`, if it runs that.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let is_lead = |word: &&str| ["$", "-", "run:"].contains(word) || word.contains('=');
    let is_end = |word: &&str| ["#", ">", ">>", "|", "&&"].contains(word);
    // What stands in single quotes is one word.
    let parts = line.split('\'').zip([false, true].into_iter().cycle());
    let words =
        parts.flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() });
    let words: Vec<_> = words.skip_while(is_lead).take_while(|word| !is_end(word)).collect();
    match words[..] {
        ["audiograph", ref rest @ ..] if !rest.is_empty() => Some(rest.into()),
        ["cargo", "run", ..] if words.contains(&"audiograph-cli") => Some(words.split(|it| *it == "--").nth(1)?.into()),
        _ => None,
    }
}

/// Why the parser refuses a line, unless that is for a reason in `excused`.
fn refusal(line: &str, excused: &[ErrorKind]) -> Option<String> {
    let error = Cli::try_parse_from(["audiograph"].into_iter().chain(arguments(line)?)).err()?;
    (error.use_stderr() && !excused.contains(&error.kind())).then(|| format!("`{line}`: {error}"))
}

#[test]
fn every_command_in_the_manual_is_accepted() {
    // In a sentence, a command may leave arguments out, or have a word in capitals stand for one.
    let partial = [ErrorKind::MissingRequiredArgument, ErrorKind::ValueValidation, ErrorKind::InvalidValue];
    let (mut mistakes, mut count) = (Vec::new(), 0);
    for page in pages::all() {
        let indented = page.prose().flat_map(str::lines).filter(|line| line.starts_with("    "));
        let whole = page.blocks().flat_map(|block| block.text.lines()).chain(indented).map(|line| (line, &[][..]));
        let quoted = page.prose().flat_map(|prose| prose.split('`').skip(1).step_by(2));
        for (line, excused) in whole.chain(quoted.filter(|it| !it.contains("COMMAND")).map(|it| (it, &partial[..]))) {
            count += usize::from(arguments(line).is_some());
            mistakes.extend(refusal(line, excused).map(|refusal| format!("{}: {refusal}", page.name)));
        }
    }
    assert_none(&mistakes);
    assert!(count > 50 && refusal("$ audiograph build . --loud", &partial).is_some());
}

#[test]
fn every_example_in_the_help_is_accepted() {
    let top = Cli::command();
    let helps = top.get_subcommands().chain([&top]).filter_map(|command| command.get_after_help());
    let examples: String = helps.map(|help| format!("{help}\n")).collect();
    assert_none(&Vec::from_iter(examples.lines().filter_map(|line| refusal(line, &[]))));
}

#[test]
fn the_manual_names_every_command_and_option() {
    let (manual, list) =
        (String::from_iter(pages::all().into_iter().map(|page| page.text)), pages::read("docs/commands.md"));
    let mut missing = Vec::new();
    for command in Cli::command().get_subcommands() {
        let name = command.get_name();
        missing.extend((!list.text.contains(&format!("| `{name}"))).then(|| name.to_owned()));
        let options = command.get_arguments().filter_map(|argument| Some(format!("--{}", argument.get_long()?)));
        missing.extend(options.filter(|option| !manual.contains(option)).map(|option| format!("{name} {option}")));
    }
    assert_none(&missing);
}
