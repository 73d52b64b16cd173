//! Lets edits be heard while the compiler is busy encoding, by laying them over the last good build.

use std::sync::Arc;

use audiograph_compiler::Build;
use audiograph_schema::{AssetKey, Assets, Content, Event, Kind, check};

/// The kinds of asset that a build takes as they are written.
const AS_WRITTEN: [Kind; 8] =
    [Kind::Bus, Kind::Duck, Kind::Snapshot, Kind::Attenuation, Kind::Preset, Kind::Zone, Kind::Group, Kind::Crowd];

/// Hands builds on, and never one that is older than what has been heard.
pub struct Outlet {
    publish: Box<dyn Fn(Arc<Build>) + Send>,
    good: Option<Arc<Build>>,
    /// The number of the latest texts that have been dealt with.
    latest: u64,
    is_interim: bool,
}

impl Outlet {
    pub fn new(publish: impl Fn(Arc<Build>) + Send + 'static) -> Self {
        Outlet { publish: Box::new(publish), good: None, latest: 0, is_interim: false }
    }

    /// One with errors takes back any edits that went ahead of it.
    pub fn built(&mut self, number: u64, build: Arc<Build>) {
        let is_news = build.ok || self.is_interim;
        self.good = Some(build).filter(|build| build.ok).or(self.good.take());
        if number >= self.latest {
            self.latest = number;
            self.is_interim = false;
            self.good.iter().filter(|_| is_news).for_each(|good| (self.publish)(good.clone()));
        }
    }

    pub fn overtake(&mut self, number: u64, written: &Assets) {
        let Some(good) = self.good.as_ref().filter(|_| number > self.latest) else { return };
        if let Some(content) = laid_over(&good.content, written) {
            (self.publish)(Arc::new(Build { content, blobs: good.blobs.clone(), diagnostics: Vec::new(), ok: true }));
        }
        self.latest = number;
        // The build that is under way may now be held back, so the next must be handed on even if it has errors.
        self.is_interim = true;
    }
}

/// `built` with the mix as it is written, and with its own events as far as they can play from its audio.
fn laid_over(built: &Content, written: &Assets) -> Option<Content> {
    let mut content = built.clone();
    let key = |kind| move |name: &audiograph_schema::Name| AssetKey::new(kind, name.clone());
    for kind in AS_WRITTEN {
        written.names(kind).map(key(kind)).for_each(|key| content.assets.copy(&key, written));
    }
    for (name, old) in &built.assets.events {
        let Some(new) = written.events.get(name).filter(|new| new.like.is_none() && *new != old) else { continue };
        let is_sound = |event: &Event| {
            !event.play.as_ref().is_some_and(has_pattern)
                && check::asset(&key(Kind::Event)(name), event, &content).is_empty()
        };
        let versions = [Event::clone(new), Event { play: old.play.clone(), ..Event::clone(new) }];
        if let Some(event) = versions.into_iter().find(is_sound) {
            content.assets.events.insert(name.clone(), Arc::new(event));
        }
    }
    let mix = content.assets.iter().filter(|(key, _)| AS_WRITTEN.contains(&key.kind));
    let faults = mix.flat_map(|(key, asset)| check::asset(&key, asset, &content)).count() + check::mix(&content).len();
    (faults == 0).then_some(content)
}

fn has_pattern(node: &audiograph_schema::Node) -> bool {
    matches!(node, audiograph_schema::Node::Clips(_)) || node.children().any(has_pattern)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use audiograph_compiler::Source;

    use super::*;

    fn assets(bus_db: i32, event: &str) -> Assets {
        let text = format!(r#"(buses: {{"sfx": (volume_db: {bus_db})}}, events: {{"hit": ({event})}})"#);
        Source::new(text).assets().clone()
    }

    #[test]
    fn edits_go_ahead_of_a_slow_build_which_then_does_not_undo_them() {
        let (sender, heard) = mpsc::channel();
        let mut outlet = Outlet::new(move |build| sender.send(build.content.assets.clone()).unwrap());
        let build = |assets, ok| {
            let content = Content { assets, ..Content::default() };
            Arc::new(Build { content, blobs: Default::default(), diagnostics: Vec::new(), ok })
        };
        let old = "play: Silence(ms: 1)";
        outlet.built(1, build(assets(0, old), true));
        outlet.overtake(3, &assets(-6, r#"play: Clip("not_encoded.wav"), volume_db: -3"#));
        outlet.built(2, build(assets(-1, old), true));
        outlet.overtake(4, &assets(900, old));
        outlet.built(4, build(assets(900, old), false));
        let wanted = [assets(0, old), assets(-6, &format!("{old}, volume_db: -3")), assets(-1, old)];
        assert_eq!(Vec::from_iter(heard.try_iter()), wanted);
    }
}
