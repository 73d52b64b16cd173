//! The manual's pages, and the code in them.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// Every page in this folder is part of the manual.
pub const FOLDER: &str = "docs";
/// So are these.
pub const PAGES: [&str; 3] = ["README.md", "CONTRIBUTING.md", "sample_project/README.md"];
/// Its Rust needs Bevy, which is outside the workspace.
pub const BEVY: &str = "docs/bevy.md";

pub struct Page {
    /// Its path in the repository.
    pub name: String,
    pub text: String,
}

/// A fenced block.
pub struct Block<'a> {
    /// The first word after the fence.
    pub language: &'a str,
    pub text: &'a str,
    /// The line of its opening fence.
    pub line: usize,
}

pub fn path(name: &str) -> PathBuf {
    Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it")).join("../..").join(name)
}

pub fn read(name: &str) -> Page {
    let text = fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    Page { name: name.into(), text: text.replace("\r\n", "\n") }
}

pub fn all() -> Vec<Page> {
    let files = fs::read_dir(path(FOLDER)).expect("the manual's folder").flatten();
    let names = files.map(|file| format!("{FOLDER}/{}", file.file_name().display()));
    let mut names: Vec<_> = names.filter(|name| name.ends_with(".md")).chain(PAGES.map(String::from)).collect();
    names.sort();
    names.iter().map(|name| read(name)).collect()
}

impl Page {
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let parts = self.text.split("```").scan(1, |next, part| {
            let line = *next;
            *next += part.matches('\n').count();
            Some((line, part))
        });
        parts.skip(1).step_by(2).filter_map(|(line, part)| {
            let (info, text) = part.split_once('\n')?;
            Some(Block { language: info.split(',').next()?, text, line })
        })
    }

    /// What lies between the blocks.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2)
    }
}
