//! Names and ids, with their indices.
//!
//! Each bank adds to them while the renderer and the game still hold the last version. So they are kept in *runs*, which
//! versions share. A run is merged into the one before it once it is half as long, which keeps them few.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use audiograph_schema::{Kind, Name};

/// The index of every name ever linked. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Names(BTreeMap<Kind, Vec<Arc<Run>>>);

#[derive(Clone, Default)]
struct Run {
    /// The index of its first name.
    first: u32,
    names: Vec<Name>,
    indices: HashMap<Name, u32>,
}

/// Takes the last of `runs` off, if it should be merged into the one before.
fn pop_long<T>(runs: &mut Vec<T>, length: impl Fn(&T) -> usize) -> Option<T> {
    let [.., before, last] = &runs[..] else { return None };
    (2 * length(last) >= length(before)).then(|| runs.pop())?
}

impl Run {
    fn push(&mut self, name: Name) -> u32 {
        let index = self.first + self.names.len() as u32;
        self.indices.insert(name.clone(), index);
        self.names.push(name);
        index
    }

    fn reserve(&mut self, more: usize) {
        self.indices.reserve(more);
        self.names.reserve_exact(more);
    }
}

impl Names {
    /// The name's index, which is new if the name is.
    pub fn intern(&mut self, kind: Kind, name: &Name) -> u32 {
        self.find(kind, name).unwrap_or_else(|| self.own_run(kind).push(name.clone()))
    }

    /// Makes room for a bank's names at once, which spares hashing each again whenever the table grows.
    pub fn reserve(&mut self, kind: Kind, count: usize) {
        if let more @ 1.. = count.saturating_sub(self.count(kind)) {
            self.own_run(kind).reserve(more);
        }
    }

    /// The last run, which is a new one if another version shares that.
    fn own_run(&mut self, kind: Kind) -> &mut Run {
        let first = self.count(kind) as u32;
        let runs = self.0.entry(kind).or_default();
        if runs.last_mut().and_then(Arc::get_mut).is_none() {
            while let Some(last) = pop_long(runs, |run| run.names.len()) {
                runs.last_mut().map(Arc::make_mut).into_iter().for_each(|before| {
                    before.reserve(last.names.len());
                    last.names.iter().for_each(|name| _ = before.push(name.clone()));
                });
            }
            runs.push(Arc::new(Run { first, ..Run::default() }));
        }
        let last = runs.len() - 1;
        Arc::make_mut(&mut runs[last])
    }

    fn runs(&self, kind: Kind) -> &[Arc<Run>] {
        self.0.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        self.runs(kind).iter().find_map(|run| run.indices.get(name).copied())
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.runs(kind).last().map_or(0, |run| run.first as usize + run.names.len())
    }

    /// The names of one kind, by index.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Name> {
        self.runs(kind).iter().flat_map(|run| &run.names)
    }

    pub fn name(&self, kind: Kind, index: u32) -> Name {
        let run = self.runs(kind).iter().rfind(|run| run.first <= index);
        run.and_then(|run| run.names.get((index - run.first) as usize)).cloned().unwrap_or_default()
    }

    pub fn collision(&self, kind: Kind, pair: [u32; 2]) -> String {
        let [a, b] = pair.map(|index| self.name(kind, index));
        format!("the {} {a:?} and {b:?} have the same id; rename one", kind.section())
    }
}

/// Finds an index by the hash of its name. Each run is in order of id.
#[derive(Clone, Default)]
pub(crate) struct IdTable(Vec<Arc<[(u64, u32)]>>);

impl IdTable {
    /// The error holds two indices whose names hash alike.
    pub fn new(entries: impl Iterator<Item = (u64, u32)>) -> Result<Self, [u32; 2]> {
        Self::default().with(entries)
    }

    /// A table of this one's entries and `entries`. The error holds two indices whose names hash alike.
    pub fn with(&self, entries: impl Iterator<Item = (u64, u32)>) -> Result<Self, [u32; 2]> {
        let mut entries: Vec<_> = entries.collect();
        entries.sort_unstable();
        let twice = entries.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]);
        if let Some(pair) = twice.or_else(|| entries.iter().find_map(|&(id, index)| Some([self.find(id)?, index]))) {
            return Err(pair);
        }
        let mut runs = self.0.clone();
        runs.push(entries.into());
        while let Some((last, before)) = pop_long(&mut runs, |run| run.len()).zip(runs.last_mut()) {
            let mut merged = [&before[..], &last].concat();
            // This sort merges what is in order already.
            merged.sort();
            *before = merged.into();
        }
        Ok(Self(runs))
    }

    /// Searches the whole table.
    pub fn id_of(&self, index: u32) -> Option<u64> {
        self.0.iter().flat_map(|run| run.iter()).find(|entry| entry.1 == index).map(|entry| entry.0)
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<u32> {
        self.0.iter().find_map(|run| run.binary_search_by_key(&id, |entry| entry.0).ok().map(|at| run[at].1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_keeps_its_names_and_shares_a_few_runs_with_the_next() {
        let (mut versions, name) =
            (vec![(Names::default(), IdTable::default())], |index| Name::from(format!("e{index}")));
        for bank in 0..100 {
            let (mut names, ids) = versions[bank as usize].clone();
            (7 * bank..7 * bank + 7).for_each(|index| assert_eq!(names.intern(Kind::Event, &name(index)), index));
            versions.push((names, ids.with((7 * bank..7 * bank + 7).map(|index| (u64::from(!index), index))).unwrap()));
        }
        for (count, (names, ids)) in (0..).step_by(7).zip(&versions) {
            assert!(names.all(Kind::Event).cloned().eq((0..count).map(name)));
            assert!(names.runs(Kind::Event).len() <= 8 && ids.0.len() <= 8);
            for index in (0..700).step_by(13) {
                let known = Some(index).filter(|_| index < count);
                assert_eq!((names.find(Kind::Event, &name(index)), ids.find((!index).into())), (known, known));
                assert_eq!(names.name(Kind::Event, index), known.map(name).unwrap_or_default());
            }
        }
        assert_eq!(versions[100].1.with([(u64::from(!5_u32), 700)].into_iter()).err(), Some([5, 700]));
    }
}
