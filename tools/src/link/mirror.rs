//! What the game has, and what it would take to make that the project.

use std::{collections::BTreeSet, sync::Arc};

use audiograph_compiler::glob::Glob;
use audiograph_schema::{Content, EventId, Kind, MediaHash, Name, Patch, Project, Section, bank::MAIN, check};

/// So many are not worth a pass over all the others.
const FEW_COPIES: usize = 100;

/// The game's assets, as it has reported them.
#[derive(Default)]
pub(super) struct Mirror {
    content: Content,
    /// The events of banks that the game has not loaded.
    dormant: BTreeSet<EventId>,
    /// How many events and clips have been reported since the last plan.
    copies: usize,
    /// Whether it is a tool's own engine, which loads no banks and so is given every locale.
    pub takes_all: bool,
}

/// What to send.
pub(super) struct Plan {
    pub patch: Patch,
    /// The media that the patch needs and the game lacks.
    pub media: BTreeSet<MediaHash>,
    /// What only a restart can change.
    pub restart: Option<String>,
}

impl Mirror {
    pub fn update(&mut self, patch: &Patch, dormant: Option<Vec<EventId>>) {
        self.content.apply(patch);
        self.copies += patch.content.assets.events.len() + patch.content.clips.len();
        if let Some(dormant) = dormant {
            self.dormant = dormant.into_iter().collect();
        }
    }

    /// Whether the game is of another project than `wanted`. Names decide; without them, having no event in common.
    pub fn is_foreign(&self, wanted: &Content) -> bool {
        let (ours, theirs) = (settings(wanted).name, settings(&self.content).name);
        if !ours.is_empty() && !theirs.is_empty() {
            return ours != theirs;
        }
        let (events, loaded) = (&wanted.assets.events, &self.content.assets.events);
        let is_known = |name: &str| loaded.contains_key(name) || self.dormant.contains(&EventId::new(name));
        !(loaded.is_empty() && self.dormant.is_empty() || events.keys().any(|name| is_known(name)))
    }

    pub fn plan(&mut self, wanted: &Content) -> Plan {
        let (running, written) = (settings(&self.content), settings(wanted));
        if running.sample_rate != written.sample_rate {
            // Every clip and bake was made for the other rate.
            let restart = Some("a new `sample_rate` needs new banks and a restart; until then no edit applies".into());
            return Plan { patch: Patch::default(), media: BTreeSet::new(), restart };
        }
        if std::mem::take(&mut self.copies) > FEW_COPIES {
            share(&mut self.content.assets.events, &wanted.assets.events);
            share(&mut self.content.clips, &wanted.clips);
        }
        let mut patch = self.content.diff(wanted);
        let (settings, restart) = keep_pools(written, &running);
        patch.content.assets.project = (settings != running).then_some(settings);

        // Banks stay the game's to load. Their events and maps are brought up to date when it does.
        let Content { assets, clips, bakes } = &mut patch.content;
        let is_dormant = |map: &Name| {
            let mut listed =
                wanted.assets.banks.iter().filter(|(bank, _)| bank.as_str() != MAIN).flat_map(|it| &it.1.maps);
            !self.takes_all
                && !self.content.assets.maps.contains_key(map)
                && listed.any(|it| Glob::new(it).matches(map))
        };
        assets.maps.retain(|name, _| !is_dormant(name));
        bakes.retain(|key, _| key.kind != Kind::Map || !is_dormant(&key.name));
        assets.events.retain(|name, _| !self.dormant.contains(&EventId::new(name)));
        let uses = assets.iter().flat_map(|(key, asset)| check::uses(&key, asset));
        let used: BTreeSet<_> =
            uses.filter(|used| used.target.kind == Kind::Clip).map(|used| used.target.name).collect();
        // So do those of the locales. The lines of a project that has none are in main.
        let reels = self.content.clips.values().filter_map(|clip| clip.reel.as_ref());
        let locales: BTreeSet<_> = reels.map(|reel| reel.locale.as_str()).chain([""]).collect();
        clips.retain(|name, clip| {
            let is_spoken =
                clip.reel.as_ref().is_some_and(|reel| self.takes_all || locales.contains(reel.locale.as_str()));
            is_spoken || used.contains(name) || self.content.clips.contains_key(name)
        });

        let mut media: BTreeSet<_> = patch.content.media().collect();
        if !media.is_empty() {
            for hash in self.content.media() {
                media.remove(&hash);
            }
        }
        Plan { patch, media, restart }
    }
}

/// Replaces the game's copies with the project's own where they are equal, so that later diffs compare only pointers.
fn share<T: PartialEq>(reported: &mut Section<T>, wanted: &Section<T>) {
    let shared = |(name, copy): (Name, Arc<T>)| match wanted.get_key_value(&name) {
        Some((name, own)) if *own == copy => (name.clone(), own.clone()),
        _ => (name, copy),
    };
    *reported = std::mem::take(reported).into_iter().map(shared).collect();
}

fn settings(content: &Content) -> Project {
    content.assets.project.clone().unwrap_or_default()
}

/// The written settings with the pools that the game started with, and a word on those that differ.
fn keep_pools(mut written: Project, running: &Project) -> (Project, Option<String>) {
    let pools = [
        ("`voices`", &mut written.voices, running.voices),
        ("`instances`", &mut written.instances, running.instances),
        ("`emitters`", &mut written.emitters, running.emitters),
        ("`streams`", &mut written.streams, running.streams),
    ];
    let kept =
        pools.into_iter().filter_map(|(name, size, fixed)| (std::mem::replace(size, fixed) != fixed).then_some(name));
    let kept: Vec<_> = kept.collect();
    (written, (!kept.is_empty()).then(|| format!("a change to {} needs new banks and a restart", kept.join(" and "))))
}
