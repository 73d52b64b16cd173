//! From what is written for one asset to what it stands for: `like`, event globs and `Clips`.

use audiograph_schema::describe::{Field, Shape};
use audiograph_schema::{AssetKey, Kind, Name};

use super::sources::Sources;
use super::tree::Tree;
use crate::diagnostic::Problem;
use crate::files::{Files, has_extension, is_foreign_audio};
use crate::glob::{Glob, normalise};
use crate::media::EXTENSIONS;
use crate::suggest;
use crate::syntax::{self, Bracket, Item, Node};

/// How long a chain of `like` may be.
pub const MAX_LIKE_DEPTH: usize = 32;

/// What an asset depends on, beyond sources and the clips that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reads {
    #[default]
    Nothing,
    /// Which files the project has.
    Listing,
    /// Which files exist outside the listing.
    Disk,
}

impl Reads {
    fn add_path(&mut self, path: &str) {
        *self = if Files::is_unlisted(&normalise(path)) { Self::Disk } else { Self::Listing.max(*self) };
    }
}

/// Where a pattern is written, and the files that it passes over.
type Skipped = Vec<(syntax::Span, Vec<Name>)>;

/// One asset's source, expanded.
pub(super) struct Resolved<'a> {
    pub tree: Tree<'a>,
    pub problems: Vec<Problem>,
    /// The audio that each of its patterns matches and that cannot be imported.
    pub skipped: Skipped,
    /// The events that it takes fields from, or would if they existed.
    pub likes: Vec<Name>,
    pub reads: Reads,
    /// Whether something that it takes fields from is missing or has bad syntax.
    pub is_incomplete: bool,
    /// For an event glob: the names of its events.
    pub generated: Option<Vec<Name>>,
    /// What the wildcards stand for, if it is like a glob.
    stem: Option<String>,
}

/// Whether an asset stands for one event for each of several files.
pub(super) fn is_glob(key: &AssetKey) -> bool {
    key.kind == Kind::Event && key.name.contains('*')
}

impl<'a> Resolved<'a> {
    /// Expands the asset `key`, if any source defines it.
    pub fn new(key: &AssetKey, sources: &'a Sources, files: &Files) -> Option<Self> {
        let mut resolved = Self::of_tree(Tree::of_asset(key, sources)?);
        if key.kind == Kind::Event {
            resolved.inherit(key, sources, files);
        }
        resolved.expand_paths(key.kind.shape(), files);
        if is_glob(key) {
            resolved.generated = Some(resolved.generate(key, files));
        } else if let Some(stem) = resolved.stem.take() {
            resolved.reads.add_path(&stem);
            fill_wildcards(&mut resolved.tree.node, &stem);
        }
        Some(resolved)
    }

    pub fn of_tree(tree: Tree<'a>) -> Self {
        let (problems, skipped, likes, reads) = Default::default();
        Self { tree, problems, skipped, likes, reads, is_incomplete: false, generated: None, stem: None }
    }

    /// The tree of one of the events that the glob `key` generates.
    pub fn instance(&self, key: &AssetKey, name: &str) -> Node {
        let (start, end) = name_ends(&key.name);
        let mut node = self.tree.node.clone();
        fill_wildcards(&mut node, &name[start.len()..name.len() - end.len()]);
        node
    }

    /// Adds the fields that the event leaves to those that it is `like`.
    fn inherit(&mut self, key: &AssetKey, sources: &'a Sources, files: &Files) {
        let (mut own, mut links) = (key.name.clone(), Vec::new());
        while let Some((name, span)) = self.take_like() {
            let report = |message: String| Problem::new(span.clone(), message);
            if let Some(start) = std::iter::once(&key.name).chain(&self.likes).position(|seen| *seen == name) {
                self.is_incomplete = true;
                // The first of a cycle's members reports it.
                if start == 0 && self.likes.iter().all(|member| *member > key.name) {
                    let names = [&key.name].into_iter().chain(&self.likes).chain([&name]).map(|n| format!("{n:?}"));
                    let message = format!("events are `like` each other: {}", names.collect::<Vec<_>>().join(" -> "));
                    self.problems.push(Problem { also: links, ..report(message).hint("remove one `like`".to_owned()) });
                }
                return;
            }
            if links.len() == MAX_LIKE_DEPTH {
                self.is_incomplete = true;
                return self.problems.push(report(format!("a chain of `like` is longer than {MAX_LIKE_DEPTH}")));
            }
            self.likes.push(name.clone());
            links.push((span.clone(), format!("{own:?} is like {name:?}")));
            let mut parent = AssetKey::new(Kind::Event, name.clone());
            if !sources.defines(&parent)
                && let Some(glob) = sources.globs().find(|glob| stem_of(&glob.name, &name).is_some())
            {
                self.likes.push(glob.name.clone());
                parent = glob.clone();
                own = name.clone();
            }
            if is_glob(&parent) && self.stem.is_none() {
                self.stem = stem_of(&parent.name, &own).map(String::from);
            }
            let Some(tree) = Tree::of_asset(&parent, sources) else {
                self.is_incomplete = true;
                if sources.may_hide(&name) {
                    return;
                }
                let near = files.suggestions.take().then(|| suggest::nearest(&name, sources.names(Kind::Event)));
                let hint = near.flatten().map(|near| format!("did you mean {near:?}?"));
                return self.problems.push(report(format!("there is no {parent}")).hint(hint));
            };
            self.is_incomplete |= tree.has_bad_syntax;
            self.tree.inherit(tree);
            own = name;
        }
    }

    fn take_like(&mut self) -> Option<(Name, syntax::Span)> {
        let items = &mut self.tree.node.group_mut()?.items;
        let index = items.iter().position(|item| item.name() == Some("like"))?;
        let value = items[index].value.plain();
        let like = (value.text()?.into(), value.span.clone());
        items.remove(index);
        Some(like)
    }

    /// Gives each path its one spelling, and replaces each `Clips` with the clips that it matches.
    pub fn expand_paths(&mut self, shape: Shape, files: &Files) {
        let Self { tree, problems, skipped, reads, .. } = self;
        tree.node.visit_shaped(shape, None, &mut |node, shape, field| match (shape, &mut node.kind) {
            (Shape::List(inner), syntax::Kind::Group(list)) if is_node(inner()) => {
                if list.items.iter().any(|item| pattern_of(&item.value).is_some()) {
                    list.items.iter().filter_map(|item| pattern_of(&item.value)).for_each(|path| reads.add_path(path));
                    let items = std::mem::take(&mut list.items).into_iter();
                    list.items = items.flat_map(|item| expand_clips(item, files, problems, skipped)).collect();
                }
            }
            (_, syntax::Kind::Text(path)) if is_path(shape, field) => {
                *path = normalise(path);
                let is_one_file = field.is_some_and(|field| field.name == "file") && matches!(shape, Shape::Text);
                if is_one_file || Files::is_unlisted(path) {
                    reads.add_path(path);
                }
                if is_one_file && !files.contains(path) {
                    let (message, hint) = files.explain_missing(path, "file");
                    problems.push(Problem::new(node.span.clone(), message).hint(hint));
                    node.broken = true;
                }
            }
            _ => {
                if is_node(shape)
                    && !node.broken
                    && let Some(pattern) = pattern_of(node)
                {
                    let hint = format!("to play one at random, write `Random(of: [Clips({pattern:?})])`");
                    problems.push(Problem::new(node.head(), "`Clips` can stand only in a list of nodes").hint(hint));
                    node.broken = true;
                }
            }
        });
    }

    /// The names of the events that the glob `key` stands for.
    fn generate(&mut self, key: &AssetKey, files: &Files) -> Vec<Name> {
        let mut first = None;
        visit_wildcards(&mut self.tree.node, &mut |path, span| _ = first.get_or_insert((path.clone(), span)));
        let Some((pattern, span)) = first else {
            let message = "an event with `*` in its name needs a `Clip` with `*` in its path";
            let hint = r#"write `"ui/*": (play: Clip("audio/ui/*.wav"))` for one event for each file"#.to_owned();
            let is_news = self.problems.is_empty() && !self.is_incomplete && !self.tree.has_bad_syntax;
            self.problems.extend(is_news.then(|| Problem::new(self.tree.key_span.clone(), message).hint(hint)));
            return Vec::new();
        };
        self.reads.add_path(&pattern);
        let (glob, (start, end)) = (Glob::new(&pattern), name_ends(&key.name));
        let paths = audio_matching(&pattern, span, files, &mut self.problems, &mut self.skipped);
        paths.iter().filter_map(|path| Some([start, &glob.stem(path)?, end].concat().into())).collect()
    }
}

fn is_node(shape: Shape) -> bool {
    matches!(shape, Shape::Choice(choice) if choice.name == "Node")
}

fn is_path(shape: Shape, field: Option<&Field>) -> bool {
    matches!(shape, Shape::Ref(Kind::Clip)) || field.is_some_and(|field| field.is_file)
}

fn pattern_of(node: &Node) -> Option<&str> {
    node.wrapped().filter(|_| node.word() == Some("Clips"))?.text()
}

fn expand_clips(item: Item, files: &Files, problems: &mut Vec<Problem>, skipped: &mut Skipped) -> Vec<Item> {
    let (Some(pattern), Some(inner)) = (pattern_of(&item.value), item.value.wrapped()) else { return vec![item] };
    let paths = audio_matching(pattern, inner.span.clone(), files, problems, skipped);
    let clip = |path: &Name| {
        let path = Item::new(None, Node::new(inner.span.clone(), syntax::Kind::Text(path.to_string())));
        Item::new(None, Node::made(item.value.span.clone(), Some("Clip"), Bracket::Round, vec![path]))
    };
    if paths.is_empty() { vec![Item::new(None, Node::hole(item.span()))] } else { paths.iter().map(clip).collect() }
}

/// The files that a pattern matches. Where it leaves the extension open, it skips what DAWs keep beside the audio.
fn audio_matching(
    pattern: &str,
    span: syntax::Span,
    files: &Files,
    problems: &mut Vec<Problem>,
    skipped: &mut Skipped,
) -> Vec<Name> {
    let is_kept = |path: &Name| !pattern.ends_with(['*', '?']) || has_extension(path, EXTENSIONS);
    let (paths, mut foreign): (Vec<_>, Vec<_>) = files.matching(&Glob::new(pattern)).into_iter().partition(is_kept);
    foreign.retain(|path| is_foreign_audio(path));
    if paths.is_empty() {
        let hint = match foreign.first() {
            Some(path) => {
                format!("{path:?} is not named as audio that can be imported; convert it to WAV, FLAC or Ogg")
            }
            None => files.explain_no_match(pattern),
        };
        problems.push(Problem::new(span, format!("no audio file matches {pattern:?}")).hint(hint));
    } else if !foreign.is_empty() {
        skipped.push((span, foreign));
    }
    paths
}

/// What comes before the first `*` of a name, and after the last.
fn name_ends(glob: &str) -> (&str, &str) {
    (glob.split('*').next().unwrap_or_default(), glob.rsplit('*').next().unwrap_or_default())
}

pub(super) fn stem_of<'a>(glob: &str, name: &'a str) -> Option<&'a str> {
    let (start, end) = name_ends(glob);
    name.strip_prefix(start)?.strip_suffix(end)
}

fn visit_wildcards(event: &mut Node, visit: &mut dyn FnMut(&mut String, syntax::Span)) {
    event.visit_shaped(Kind::Event.shape(), None, &mut |node, shape, _| {
        if let (Shape::Ref(Kind::Clip), syntax::Kind::Text(path)) = (shape, &mut node.kind)
            && path.contains('*')
        {
            visit(path, node.span.clone());
        }
    });
}

fn fill_wildcards(event: &mut Node, stem: &str) {
    visit_wildcards(event, &mut |path, _| *path = normalise(&Glob::new(path).with_stem(stem)));
}
