//! What is futile, wasteful or too large, though it would play.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::bank::MAIN;
use audiograph_schema::check::{self, Problem, path_of};
use audiograph_schema::describe::Step;
use audiograph_schema::{AssetKey, Content, Effect, EventId, Kind, Name};
use audiograph_schema::{MASTER, limits::MAX_BUSES};

use super::assign::bank_path;
use super::{Bytes, PackedBank};
use crate::diagnostic::{Diagnostic, Place};
use crate::files::has_extension;
use crate::glob::Glob;
use crate::media::EXTENSIONS;
use crate::{Session, suggest};

/// How many files a message names before it counts the rest.
pub(crate) const NAMED: usize = 5;

pub(super) fn budgets(
    session: &Session,
    content: &Content,
    banks: &mut [PackedBank],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let assets = &content.assets;
    let budgets_path = |platform: &str, bank: &Name| {
        path_of(&AssetKey::new(Kind::Platform, platform)).then(Step::Field("budgets")).then(Step::Key(bank.clone()))
    };
    for (name, platform) in &assets.platforms {
        for bank in platform.budgets.keys().filter(|bank| banks.iter().all(|known| known.name() != *bank)) {
            let error =
                Diagnostic::error(format!("there is no bank {bank:?}")).at(session.place(&budgets_path(name, bank)));
            diagnostics.push(error.hint(suggest::hint(bank, assets.banks.keys().map(|name| &**name).chain([MAIN]))));
        }
    }
    for bank in banks {
        let name = bank.name().clone();
        let platform = session.options.platform.as_deref().and_then(|platform| {
            Some((*assets.platforms.get(platform)?.budgets.get(&name)?, budgets_path(platform, &name)))
        });
        let own = assets.banks.get(&name).map(|rule| (rule.budget, bank_path(&name).then(Step::Field("budget"))));
        let Some((budget, path)) = platform.or(own) else { continue };
        let bytes = |mb: Option<f64>| mb.map(|mb| (mb * 1e6).round() as u64);
        bank.size_budget = bytes(budget.size_mb);
        bank.memory_budget = bytes(budget.memory_mb);
        for (field, what, used, most) in [
            ("size_mb", "on disk", bank.size, bank.size_budget),
            ("memory_mb", "in memory", bank.memory, bank.memory_budget),
        ] {
            let Some(most) = most.filter(|most| used > *most) else { continue };
            let mut parts: Vec<_> = bank
                .parts
                .iter()
                .map(|part| (if field == "size_mb" { part.size } else { part.memory }, &part.name))
                .collect();
            parts.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
            let largest: Vec<_> =
                parts.iter().take(3).map(|(bytes, name)| format!("{name} ({})", Bytes(*bytes))).collect();
            let (used, over, most) = (Bytes(used), Bytes(used - most), Bytes(most));
            let error =
                Diagnostic::error(format!("the bank {name:?} takes {used} {what}, {over} over its budget of {most}"));
            let hint = (!largest.is_empty()).then(|| format!("its largest parts are {}", largest.join(", ")));
            let path = path.then(Step::Field(field));
            diagnostics.push(Diagnostic { place: session.place(&path), path: Some(path), ..error.hint(hint) });
        }
    }
}

/// Warns, once a folder, of audio that nothing names.
pub(super) fn unused_audio(session: &Session, content: &Content, diagnostics: &mut Vec<Diagnostic>) {
    let impulses: BTreeSet<&str> = content.assets.impulses.values().map(|impulse| &*impulse.file).collect();
    let ignored: Vec<Glob> =
        content.assets.project.iter().flat_map(|project| &project.ignore).map(|glob| Glob::new(glob)).collect();
    let mut folders: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in session.files().filter(|path| has_extension(path, EXTENSIONS) && !path.ends_with("go.mod")) {
        let is_used = session.media.imported.contains_key(path)
            || impulses.contains(path.as_str())
            || session.media.dialogue.recordings.contains(path);
        if !is_used && !ignored.iter().any(|glob| glob.matches(path)) {
            folders.entry(path.rsplit_once('/').map_or("", |(folder, _)| folder)).or_default().push(path);
        }
    }
    for paths in folders.into_values() {
        let hint = "play it, delete it, or list it in the project's `ignore`".to_owned();
        diagnostics.push(
            Diagnostic::warning(format!("unused audio: {}", some_of(&paths))).at(Place::of_file(paths[0])).hint(hint),
        );
    }
}

/// Warns of files that are copies of each other.
pub(super) fn duplicate_audio(session: &Session, diagnostics: &mut Vec<Diagnostic>) {
    let mut by_source: BTreeMap<_, Vec<&Name>> = BTreeMap::new();
    for (path, imported) in &session.media.imported {
        by_source.entry(imported.source).or_default().push(path);
    }
    by_source.retain(|_, paths| paths.len() > 1);
    let uses = session.first_uses(by_source.values().map(|paths| paths[1]));
    for paths in by_source.into_values() {
        let (asset, place) = uses.get(paths[1]).cloned().unzip();
        let paths: Vec<&str> = paths.into_iter().map(Name::as_str).collect();
        let warning =
            Diagnostic::warning(format!("duplicate audio: {} have the same bytes", some_of(&paths))).at(place);
        diagnostics.push(Diagnostic { asset, ..warning.hint(format!("use {:?} alone", paths[0])) });
    }
}

pub(super) fn idle_rules(session: &Session, diagnostics: &mut Vec<Diagnostic>) {
    for (index, rule) in session.settings.rules.iter().enumerate() {
        if session.files.matching(&Glob::new(&rule.files)).is_empty() {
            let path = session.rule_path(index).then(Step::Field("files"));
            let warning = Diagnostic::warning(format!("no file matches {:?}", rule.files)).at(session.place(&path));
            diagnostics
                .push(Diagnostic { path: Some(path), ..warning.hint(session.files.explain_no_match(&rule.files)) });
        }
    }
}

/// Warns of what events cannot do, once for each place, however many events are made from it.
pub(super) fn futile_settings(session: &Session, content: &Content, diagnostics: &mut Vec<Diagnostic>) {
    for (name, event) in &content.assets.events {
        for fault in check::warnings(name, event, content) {
            let Problem::Invalid { message, hint } = fault.problem else { continue };
            let warning = Diagnostic::warning(message).at(session.place(&fault.path)).hint(hint);
            let asset = Some(AssetKey::new(Kind::Event, name.clone()));
            diagnostics.push(Diagnostic { asset, path: Some(fault.path), ..warning });
        }
    }
}

/// The reverb of an event or a layer plays on a bus of its own, as does each of a map's.
pub(super) fn count_reverbs(session: &Session, content: &Content, diagnostics: &mut Vec<Diagnostic>) {
    let assets = &content.assets;
    let has_reverb = |effects: &[Effect]| effects.iter().any(|effect| effect.expanded(assets).is_reverb());
    let of_maps = assets.maps.iter().filter(|(_, map)| map.reverb.is_some()).map(|(name, _)| {
        let report =
            content.bakes.get(&AssetKey::new(Kind::Map, name.clone())).and_then(|it| session.media.maps.get(it));
        (Kind::Map, name, report.map_or(0, |report| report.decays_s.len()))
    });
    let of_events = assets.events.iter().map(|(name, event)| {
        let mut count = usize::from(has_reverb(&event.effects));
        if let Some(play) = &event.play {
            play.fold_channels(&(), &mut |(), layer| count += usize::from(has_reverb(layer.effects)));
        }
        (Kind::Event, name, count)
    });
    let mut buses = assets.buses.len() + usize::from(!assets.buses.contains_key(MASTER));
    for (kind, name, count) in of_maps.chain(of_events).filter(|(.., count)| *count > 0) {
        buses += count;
        if buses > MAX_BUSES {
            let message =
                format!("each reverb of an event, a layer or a map takes a bus, and the limit is {MAX_BUSES} buses");
            let place = session.place(&path_of(&AssetKey::new(kind, name.clone())));
            let hint = "put one reverb on a bus, and send to that".to_owned();
            return diagnostics.push(Diagnostic::error(message).at(place).hint(hint));
        }
    }
}

/// A game names events by their hashes, so no two may share one.
pub(super) fn colliding_ids(session: &Session, content: &Content, diagnostics: &mut Vec<Diagnostic>) {
    for kind in [Kind::Event, Kind::Parameter, Kind::Bus] {
        let mut seen = BTreeMap::new();
        for name in content.assets.names(kind) {
            if let Some(other) = seen.insert(EventId::new(name), name) {
                let place = session.place(&path_of(&AssetKey::new(kind, name.clone())));
                let error = Diagnostic::error(format!("{name:?} and {other:?} happen to have the same id")).at(place);
                diagnostics.push(error.hint("rename one of them".to_owned()));
            }
        }
    }
}

pub(crate) fn some_of(paths: &[&str]) -> String {
    let named: Vec<String> = paths.iter().take(NAMED).map(|path| format!("{path:?}")).collect();
    let rest = paths.len() - named.len();
    named.join(", ") + &if rest > 0 { format!(" and {rest} more") } else { String::new() }
}
