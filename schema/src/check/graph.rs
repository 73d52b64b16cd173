use std::collections::{BTreeMap, BTreeSet};

use super::{Problem, path_of};
use crate::{
    AssetKey, Kind, MASTER, Name,
    describe::{Path, Step, Walker},
    limits::{MAX_BUSES, MAX_MIX_ASSETS, MAX_PARAMETERS},
};

pub(super) fn check_counts(walker: &mut Walker<'_>) {
    let assets = walker.world().assets();
    let implied_master = usize::from(!assets.buses.contains_key(MASTER));
    walker.at_most("buses", assets.buses.len() + implied_master, MAX_BUSES);
    walker.at_most("parameters", assets.parameters.len(), MAX_PARAMETERS);
    for kind in [Kind::Duck, Kind::Snapshot, Kind::Group, Kind::Crowd, Kind::Zone, Kind::Map] {
        walker.at_most(kind.section(), assets.names(kind).count(), MAX_MIX_ASSETS);
    }
}

pub(super) fn check_routing(walker: &mut Walker<'_>) {
    let buses = &walker.world().assets().buses;
    let mut links: BTreeMap<Name, Vec<(Name, Path)>> = BTreeMap::new();
    for (name, bus) in buses {
        let path = path_of(&AssetKey::new(Kind::Bus, name.clone()));
        let (parent_path, sends_path) = (path.then(Step::Field("parent")), path.then(Step::Field("sends")));
        let outputs = links.entry(name.clone()).or_default();
        if name.as_str() != MASTER {
            outputs.push((bus.parent_name().into(), parent_path));
        } else if bus.parent.is_some() {
            walker.fault(&parent_path.0, "the master bus is the output, so it has no parent", "remove `parent`");
        }
        outputs.extend(bus.sends.keys().map(|to| (to.name.clone(), sends_path.then(Step::Key(to.name.clone())))));
    }
    for (name, _) in buses.iter().filter(|(_, bus)| bus.hdr.is_some()) {
        if let Some((outer, _)) = walker.world().assets().lineage(name).skip(1).find(|(_, bus)| bus.hdr.is_some()) {
            let path = path_of(&AssetKey::new(Kind::Bus, name.clone())).then(Step::Field("hdr"));
            walker.fault(&path.0, format!("this bus is already in the HDR window of {outer:?}"), "keep one `hdr`");
        }
    }
    for cycle in find_cycles(Kind::Bus, &links) {
        let first_link = cycle[0].1.clone();
        walker.report(&first_link.0, Problem::Cycle(cycle));
    }
}

/// Cycles that share no asset, given each asset's links and their places. Iterative, so that no input is too deep.
pub fn find_cycles(kind: Kind, links: &BTreeMap<Name, Vec<(Name, Path)>>) -> Vec<Vec<(AssetKey, Path)>> {
    let (mut cycles, mut seen, mut reported) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for root in links.keys() {
        // Each entry is an asset on the current trail, and how many of its links have been followed.
        let mut trail = if seen.insert(root) { vec![(root, 0)] } else { continue };
        while let Some((name, followed)) = trail.last_mut() {
            let Some((next, _)) = links.get(*name).and_then(|outputs| outputs.get(*followed)) else {
                trail.pop();
                continue;
            };
            *followed += 1;
            if seen.insert(next) {
                trail.push((next, 0));
            } else if let Some(start) = trail.iter().position(|(name, _)| *name == next)
                && trail[start..].iter().all(|(name, _)| !reported.contains(name))
            {
                reported.extend(trail[start..].iter().map(|(name, _)| *name));
                let link = |&(name, followed): &(&Name, usize)| {
                    (AssetKey::new(kind, name.clone()), links[name][followed - 1].1.clone())
                };
                cycles.push(trail[start..].iter().map(link).collect());
            }
        }
    }
    cycles
}
