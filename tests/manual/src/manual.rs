//! Holds the manual to the code. The end-to-end tests also follow its tutorials, and the C binding's tests run its C.

mod commands;
mod links;
mod pages;
mod ron;
mod rust;

/// The pages whose code `tests/platforms` runs in its host.
const HOSTS: [(&str, &[&str]); 3] =
    [("dotnet.md", &["csharp"]), ("godot.md", &["gdscript"]), ("web.md", &["ts", "js", "html"])];

#[track_caller]
fn assert_none(mistakes: &[String]) {
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n\n"));
}

#[test]
fn every_block_is_of_a_language_that_some_test_reads_or_is_no_code() {
    let mut unread = Vec::new();
    for page in pages::all() {
        for block in page.blocks() {
            let is_read = ["ron", "rust", "sh", "console", "yaml"].contains(&block.language)
                || block.language == "c" && page.name == "docs/c.md"
                || HOSTS
                    .iter()
                    .any(|(host, languages)| page.name.ends_with(host) && languages.contains(&block.language));
            if !is_read && !["text", "toml", "json", "csv"].contains(&block.language) {
                unread.push(format!("{}:{}: no test reads {:?} here", page.name, block.line, block.language));
            }
        }
    }
    assert_none(&unread);
}

#[test]
fn the_reference_is_current() {
    let (name, reference) = ("docs/reference.md", audiograph_tools::reference());
    if std::env::var_os("AUDIOGRAPH_BLESS").is_some() {
        std::fs::write(pages::path(name), &reference).unwrap();
    }
    let is_current = pages::read(name).text.trim_end() == reference.trim_end();
    assert!(is_current, "run this test with AUDIOGRAPH_BLESS=1 to write the page again");
}
