//! Where a new asset goes. Two people who add to the end of a section always conflict; in order of name, they seldom do.

use std::collections::BTreeMap;
use std::ops::Bound;

use audiograph_schema::{AssetKey, Kind};

use crate::Source;

/// The assets of one section, which need not be written in order.
pub(super) struct Order<'a> {
    written: Vec<&'a AssetKey>,
    /// Each one's place in `written`.
    by_name: BTreeMap<&'a str, usize>,
}

impl<'a> Order<'a> {
    pub fn of(source: &'a Source, kind: Kind) -> Self {
        let written: Vec<_> = source.keys().filter(|key| key.kind == kind).collect();
        Self { by_name: written.iter().map(|key| key.name.as_str()).zip(0..).collect(), written }
    }

    /// The asset that a new one goes in front of, so that it follows the name that sorts before its own. With none, it
    /// goes last.
    pub fn next_after(&self, name: &str) -> Option<&'a AssetKey> {
        let previous = self.by_name.range::<str, _>((Bound::Unbounded, Bound::Excluded(name))).next_back();
        self.written.get(previous.map_or(0, |(_, at)| at + 1)).copied()
    }
}
