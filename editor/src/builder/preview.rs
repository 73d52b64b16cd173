//! Compiles one event by itself, so that it can be heard while the whole project cannot be built yet.

use std::collections::BTreeSet;

use audiograph_compiler::{Build, Options, Session};
use audiograph_schema::describe::Describe;
use audiograph_schema::{AssetKey, Assets, Kind, Name, check};

use super::worker;
use crate::document::{Document, Outcome, Version};

/// The work that builds `event`, with the mix that it plays through and nothing else.
pub fn preview(document: &Document, event: &Name) -> impl FnOnce() -> Outcome<Build> + Send + use<> {
    let (root, assets, Version { mut texts, overlay }) =
        (document.root().to_owned(), document.assets().clone(), document.version(false));
    let event = event.clone();
    move || {
        texts.values_mut().for_each(|text| *text = "()".into());
        let source = needs(&assets, &event).to_value().pruned(Assets::shape()).to_string();
        texts.insert("preview.audiograph".into(), source.into());
        let mut session = Session::open(root, Options::default()).map_err(|error| error.message)?;
        worker::give(&mut session, &Version { texts, overlay });
        let build = session.compile();
        match build.diagnostics.iter().find(|found| found.is_error()) {
            Some(error) => Err(format!("{event} cannot play: {}", error.message)),
            None => Ok(build),
        }
    }
}

fn needs(all: &Assets, event: &Name) -> Assets {
    let mut needed = Assets { project: all.project.clone(), imports: all.imports.clone(), ..Assets::default() };
    let mut next = vec![AssetKey::new(Kind::Event, event.clone())];
    next.extend([Kind::Bus, Kind::Locale, Kind::Hrtf].into_iter().flat_map(|kind| keys(all, kind)));
    let mut seen = BTreeSet::new();
    while let Some(key) = next.pop() {
        if !seen.insert(key.clone()) {
            continue;
        }
        let Some(asset) = all.get(key.kind, &key.name) else {
            // An event that no file spells out is made by a pattern.
            let makes =
                |glob: &AssetKey| glob.name.split_once('*').is_some_and(|(start, _)| key.name.starts_with(start));
            next.extend(keys(all, Kind::Event).filter(|glob| key.kind == Kind::Event && makes(glob)));
            continue;
        };
        needed.copy(&key, all);
        next.extend(check::uses(&key, asset).into_iter().map(|used| used.target));
        if let Some(event) = all.events.get(&key.name).filter(|_| key.kind == Kind::Event) {
            next.extend(event.like.iter().map(|like| AssetKey::new(Kind::Event, like.name.clone())));
            next.extend(keys(all, Kind::LineTable).filter(|_| event.play.as_ref().is_some_and(speaks)));
        }
    }
    needed
}

fn keys(assets: &Assets, kind: Kind) -> impl Iterator<Item = AssetKey> {
    assets.names(kind).map(move |name| AssetKey::new(kind, name.clone()))
}

fn speaks(node: &audiograph_schema::Node) -> bool {
    matches!(node, audiograph_schema::Node::Line(_)) || node.children().any(speaks)
}
