//! What the views of the mix agree on.

use audiograph_schema::describe::Value;
use audiograph_schema::{Bus, Kind, MASTER, Name};

use crate::context::Cx;
use crate::model::{Edit, PathExt, Subject};
use crate::widgets::number::Measure;

pub const LEVEL: Measure = Measure::new("dB", -120.0, 24.0);

/// The buses with their depths, each before those that feed it. Any that never reach master come last.
pub fn tree(cx: &Cx) -> Vec<(Name, usize)> {
    let buses = &cx.assets().buses;
    let (mut order, mut stack) = (Vec::new(), vec![(Name::from(MASTER), 0)]);
    while let Some((name, depth)) = stack.pop() {
        let feeders =
            buses.iter().rev().filter(|(own, bus)| bus.parent_name() == name.as_str() && own.as_str() != MASTER);
        stack.extend(feeders.map(|(own, _)| (own.clone(), depth + 1)));
        order.push((name, depth));
    }
    let strays: Vec<_> = buses.keys().filter(|&name| order.iter().all(|(placed, _)| placed != name)).cloned().collect();
    order.extend(strays.into_iter().map(|name| (name, 1)));
    order
}

/// Whether the project's limiter follows the master bus.
pub fn is_limited(cx: &Cx) -> bool {
    cx.assets().project.as_ref().is_none_or(|project| project.limiter)
}

pub fn reparent(bus: &Name, parent: &Name) -> Edit {
    let path = Subject::asset(Kind::Bus, bus.clone()).path().field(Bus::PARENT);
    if parent.as_str() == MASTER { Edit::Set(path, Value::Unset) } else { Edit::text(path, parent) }
}
