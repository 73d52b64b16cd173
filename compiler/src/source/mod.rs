//! One `.audiograph` file.

mod outline;

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, OnceLock};

use audiograph_schema::{AssetKey, Assets};

pub(crate) use outline::{Entry, Outline, kind_of};

use crate::diagnostic::Problem;
use crate::syntax::{self, Bracket, Item, Node, Span};
use crate::text::{self, Encoding, TextError};

/// The text of one source, and the assets written in it. It knows nothing of other files.
///
/// A change parses only the assets around it again, however large the file is.
#[derive(Clone, Debug)]
pub struct Source {
    text: Arc<str>,
    encoding: Encoding,
    pub(crate) outline: Outline,
    assets: OnceLock<Assets>,
}

impl Source {
    /// A source that is not on disk yet.
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        Self { outline: Outline::new(&text), text, encoding: Encoding::Utf8, assets: OnceLock::new() }
    }

    /// Reads a file, and remembers its encoding.
    pub fn read(path: &std::path::Path) -> Result<Self, TextError> {
        text::read(path).map(|read| Self { encoding: read.encoding, ..Self::new(read.text) })
    }

    /// Replaces a file in one step, in the encoding that was read.
    pub fn write(&self, path: &std::path::Path) -> io::Result<()> {
        text::write(path, &self.text, self.encoding)
    }

    /// The text.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Whether it is free of mistakes of syntax, which edits need.
    pub fn is_well_formed(&self) -> bool {
        self.outline.bad_syntax.is_empty()
    }

    /// The assets that it defines, in the order of the text, whether or not they have mistakes.
    pub fn keys(&self) -> impl Iterator<Item = &AssetKey> {
        self.outline.assets.iter().map(|entry| &entry.key)
    }

    /// Whether it defines an asset.
    pub fn defines(&self, key: &AssetKey) -> bool {
        self.outline.get(key).is_some()
    }

    /// The assets as written: unchecked, with globs and `like` unexpanded. What cannot be read is left out.
    pub fn assets(&self) -> &Assets {
        self.assets.get_or_init(|| {
            let mut assets = Assets::default();
            self.keys().for_each(|key| self.load(key, &mut assets));
            self.load_settings(&mut assets);
            assets
        })
    }

    /// Replaces the text, and returns the assets that this adds, changes or removes.
    pub fn set_text(&mut self, text: impl Into<Arc<str>>) -> Vec<AssetKey> {
        let (settings, was_well_formed) = (self.outline.settings.iter(), self.is_well_formed());
        let settings = Vec::from_iter(settings.map(|entry| (entry.key, entry.span.clone())));
        let old_text = std::mem::replace(&mut self.text, text.into());
        let (old, length) = difference(old_text.as_bytes(), self.text.as_bytes());
        if old.is_empty() && length == 0 {
            return Vec::new();
        }
        let changed = match self.outline.adjust(&self.text, old, length) {
            Some([before, after]) => differing(texts(&before, &old_text, None), texts(&after, &self.text, None)),
            None => {
                let (old, new) = (std::mem::replace(&mut self.outline, Outline::new(&self.text)), &self.outline);
                differing(texts(&old.assets, &old_text, Some(&old)), texts(&new.assets, &self.text, Some(new)))
            }
        };
        if let Some(mut assets) = self.assets.take() {
            changed.iter().for_each(|key| self.load(key, &mut assets));
            let before = settings.into_iter().map(|(key, span)| (key, &old_text[span]));
            if !(was_well_formed && self.is_well_formed() && before.eq(self.settings_texts())) {
                self.load_settings(&mut assets);
            }
            self.assets = assets.into();
        }
        changed
    }

    /// The tree of the value at `span`.
    pub(crate) fn tree(&self, span: &Span) -> Node {
        syntax::parse_value(&self.text, span.clone()).node
    }

    /// The name and the text of each section that holds no named assets.
    pub(crate) fn settings_texts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        self.outline.settings.iter().map(|entry| (entry.key, &self.text[entry.span.clone()]))
    }

    /// A tree of the whole file, less its named assets.
    pub(crate) fn settings_tree(&self) -> Node {
        let item = |entry: &Entry<&str>| Item::new(Some(entry.key), self.tree(&entry.span));
        Node::made(0..0, None, Bracket::Round, self.outline.settings.iter().map(item).collect())
    }

    fn load(&self, key: &AssetKey, assets: &mut Assets) {
        assets.remove(key);
        if let Some(entry) = self.outline.get(key) {
            syntax::load_asset(&mut self.tree(&entry.span), &mut Vec::<Problem>::new(), key, assets);
        }
    }

    fn load_settings(&self, assets: &mut Assets) {
        let settings: Assets = syntax::load(&mut self.settings_tree(), &mut Vec::new()).unwrap_or_default();
        assets.project = settings.project;
        assets.imports = settings.imports;
    }
}

/// Each asset's text, unless `outline` knows of bad syntax in it.
type Texts<'a> = HashMap<&'a AssetKey, Option<&'a str>>;

fn texts<'a>(entries: &'a [Entry<AssetKey>], text: &'a str, outline: Option<&Outline>) -> Texts<'a> {
    let is_sound = |span| outline.is_none_or(|outline| !outline.is_damaged(span));
    entries.iter().map(|entry| (&entry.key, is_sound(&entry.span).then(|| &text[entry.span.clone()]))).collect()
}

fn differing<'a>(mut before: Texts<'a>, after: Texts<'a>) -> Vec<AssetKey> {
    let changed = after.into_iter().filter(|(key, text)| before.remove(key) != Some(*text) || text.is_none());
    let mut changed: Vec<AssetKey> = changed.map(|(key, _)| key.clone()).collect();
    changed.extend(before.into_keys().cloned());
    changed.sort();
    changed
}

/// The bytes of `old` that were replaced to give `new`, and by how many.
fn difference(old: &[u8], new: &[u8]) -> (Span, usize) {
    // Whole chunks compare at memory speed.
    const CHUNK: usize = 1024;
    let most = old.len().min(new.len());
    let mut start = CHUNK * old.chunks_exact(CHUNK).zip(new.chunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    start += (start..most).take_while(|&at| old[at] == new[at]).count();
    let (old, new) = (&old[start..], &new[start..]);
    let mut end = CHUNK * old.rchunks_exact(CHUNK).zip(new.rchunks_exact(CHUNK)).take_while(|(a, b)| a == b).count();
    end += (end..most - start).take_while(|&at| old[old.len() - 1 - at] == new[new.len() - 1 - at]).count();
    (start..start + old.len() - end, new.len() - end)
}
