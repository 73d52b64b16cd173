//! Which bank each event, map and clip goes into.

use std::collections::BTreeMap;
use std::ops::Bound;

use audiograph_schema::bank::MAIN;
use audiograph_schema::check::{self, path_of};
use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{AssetKey, Assets, BankRule, Content, Kind, Locale, MediaHash, Name, Section};

use crate::diagnostic::Diagnostic;
use crate::glob::{Glob, specificity};
use crate::{Session, suggest};

/// The content of each bank. Whatever two banks need is stored once, in main.
pub(super) fn split(
    session: &Session,
    content: &Content,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeMap<Name, Content> {
    let (assets, main) = (&content.assets, Name::from(MAIN));
    check_names(session, assets, diagnostics);
    let mut banks: BTreeMap<Name, Content> =
        assets.banks.keys().map(|name| (name.clone(), Content::default())).collect();
    let mut rest = content.clone();
    (rest.assets.imports, rest.assets.banks, rest.assets.platforms) = Default::default();
    rest.assets.project.iter_mut().for_each(|project| project.ignore.clear());
    banks.extend(assets.locales.keys().map(|locale| (Locale::bank(locale), Content::default())));
    for (name, clip) in &content.clips {
        if let Some(reel) = clip.reel.as_ref().filter(|reel| !reel.locale.is_empty()) {
            banks.entry(Locale::bank(&reel.locale)).or_default().clips.extend(rest.clips.remove_entry(name));
        }
    }
    let events = assign(session, assets, (Kind::Event, &assets.events), |rule| &rule.events, diagnostics);
    if events.values().any(|bank| **bank != main) {
        for (key, home) in homes(content, &events, &main).into_iter().filter(|(_, home)| **home != main) {
            let bank = banks.entry(home.clone()).or_default();
            bank.assets.copy(&key, assets);
            rest.assets.remove(&key);
            if key.kind == Kind::Clip {
                bank.clips.extend(rest.clips.remove_entry(&key.name));
            }
        }
    }
    for (name, home) in assign(session, assets, (Kind::Map, &assets.maps), |rule| &rule.maps, diagnostics) {
        let key = AssetKey::new(Kind::Map, name.clone());
        if let Some(bank) = banks.get_mut(home).filter(|_| *home != main) {
            bank.assets.copy(&key, assets);
            bank.bakes.extend(rest.bakes.remove_entry(&key));
            rest.assets.remove(&key);
        }
    }
    banks.insert(main, rest);
    banks
}

/// The bank of every asset and clip.
fn homes<'a>(content: &Content, events: &BTreeMap<&Name, &'a Name>, main: &'a Name) -> BTreeMap<AssetKey, &'a Name> {
    let mut homes = BTreeMap::new();
    for (key, asset) in content.assets.iter() {
        let home = events.get(&key.name).filter(|_| key.kind == Kind::Event).map_or(main, |bank| bank);
        for clip in check::uses(&key, asset).into_iter().map(|found| found.target).filter(|to| to.kind == Kind::Clip) {
            homes.entry(clip).and_modify(|other| *other = if *other == home { home } else { main }).or_insert(home);
        }
        homes.insert(key, home);
    }
    // Files with the same audio share one blob, so they stay together.
    let mut by_media: BTreeMap<MediaHash, &Name> = BTreeMap::new();
    let clips = || content.clips.iter().map(|(name, clip)| (AssetKey::new(Kind::Clip, name.clone()), clip.media));
    for (key, media) in clips() {
        let home = homes.get(&key).map_or(main, |home| home);
        by_media.entry(media).and_modify(|other| *other = if *other == home { home } else { main }).or_insert(home);
    }
    homes.extend(clips().map(|(key, media)| (key, by_media[&media])));
    homes
}

/// The bank of each asset of a section that some bank has `listed`.
fn assign<'a, T>(
    session: &Session,
    assets: &'a Assets,
    (kind, section): (Kind, &'a Section<T>),
    listed: fn(&BankRule) -> &[String],
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeMap<&'a Name, &'a Name> {
    let (field, noun) = (Step::Field(kind.section()), kind.noun());
    let place = |bank: &Name, index| session.place(&bank_path(bank).then(field.clone()).then(Step::Index(index)));
    let mut entries: Vec<_> = assets
        .banks
        .iter()
        .flat_map(|(bank, rule)| {
            listed(rule).iter().enumerate().map(move |(index, entry)| (specificity(entry), bank, index, entry))
        })
        .collect();
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.0));
    let mut chosen = BTreeMap::new();
    for (rank, bank, index, entry) in entries {
        let glob = Glob::new(entry);
        let prefix = if entry.contains('*') { glob.prefix() } else { entry };
        let from = section.range::<str, _>((Bound::Included(prefix), Bound::Unbounded)).map(|(name, _)| name);
        let matches = |name: &&Name| if entry.contains('*') { glob.matches(name) } else { name.as_str() == entry };
        let (mut is_empty, mut clash) = (true, None);
        for asset in from.take_while(|name| name.starts_with(prefix)).filter(matches) {
            let first = *chosen.entry(asset).or_insert((rank, bank, index));
            is_empty = false;
            clash = clash.or((first.0 == rank && first.1 != bank).then_some((asset, first)));
        }
        if let Some((asset, (_, other, other_index))) = clash {
            let message = format!("the {noun} {asset:?} is in both the banks {other:?} and {bank:?}");
            let error = Diagnostic::error(message).at(place(bank, index));
            let also = Vec::from_iter(place(other, other_index).map(|place| place.labelled("also listed here")));
            diagnostics
                .push(Diagnostic { also, ..error.hint("remove one entry, or make it more specific".to_owned()) });
        } else if is_empty && entry.contains('*') {
            let warning = Diagnostic::warning(format!("no {noun} matches {entry:?}")).at(place(bank, index));
            diagnostics.push(warning.hint("`*` stops at a `/`, and `**` does not".to_owned()));
        } else if is_empty {
            let near = suggest::nearest(entry, section.keys().map(|name| &**name));
            let error = Diagnostic::error(format!("there is no {noun} {entry:?}")).at(place(bank, index));
            diagnostics.push(error.hint(near.map(|near| format!("did you mean {near:?}?"))));
        }
    }
    chosen.into_iter().map(|(asset, (_, bank, _))| (asset, bank)).collect()
}

pub(super) fn bank_path(bank: &Name) -> Path {
    path_of(&AssetKey::new(Kind::Bank, bank.clone()))
}

/// A bank's name is its file's, which has to work on every system.
fn check_names(session: &Session, assets: &Assets, diagnostics: &mut Vec<Diagnostic>) {
    let mut folded = BTreeMap::from([(MAIN.to_owned(), MAIN)]);
    for name in assets.banks.keys() {
        let lower = name.to_lowercase();
        let stem = lower.split('.').next().unwrap_or_default();
        let is_device = ["con", "prn", "aux", "nul"].contains(&stem)
            || matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter));
        let message = if !is_plain || stem.trim().is_empty() || is_device || name.len() > 200 {
            format!("{name:?} cannot be a file's name on every system")
        } else if let Some(twin) = folded.insert(lower, name).filter(|twin| *twin != name.as_str()) {
            format!("the banks {name:?} and {twin:?} differ only in letter case, which Windows and macOS ignore")
        } else {
            continue;
        };
        let error = Diagnostic::error(message).at(session.place(&bank_path(name)));
        diagnostics.push(error.hint("name a bank with letters, digits, `_` and `-`".to_owned()));
    }
}
