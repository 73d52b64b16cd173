use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use audiograph_schema::{Kind, Name};

/// The index of every name ever linked. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Names(BTreeMap<Kind, Arc<OfKind>>);

#[derive(Clone, Default)]
struct OfKind {
    indices: HashMap<Name, u32>,
    names: Vec<Name>,
}

impl Names {
    /// The name's index, which is new if the name is.
    pub fn intern(&mut self, kind: Kind, name: &Name) -> u32 {
        self.find(kind, name).unwrap_or_else(|| {
            let known = Arc::make_mut(self.0.entry(kind).or_default());
            let index = known.names.len() as u32;
            known.indices.insert(name.clone(), index);
            known.names.push(name.clone());
            index
        })
    }

    /// Makes room for a bank's names at once, which spares hashing each again whenever the table grows.
    pub fn reserve(&mut self, kind: Kind, count: usize) {
        if count > self.all(kind).len() {
            let known = Arc::make_mut(self.0.entry(kind).or_default());
            known.indices.reserve(count - known.names.len());
            known.names.reserve_exact(count - known.names.len());
        }
    }

    pub fn find(&self, kind: Kind, name: &str) -> Option<u32> {
        self.0.get(&kind)?.indices.get(name).copied()
    }

    /// The names of one kind, by index.
    pub fn all(&self, kind: Kind) -> &[Name] {
        self.0.get(&kind).map_or(&[], |known| &known.names)
    }

    pub fn name(&self, kind: Kind, index: u32) -> Name {
        self.all(kind).get(index as usize).cloned().unwrap_or_default()
    }

    pub fn collision(&self, kind: Kind, pair: [u32; 2]) -> String {
        let [a, b] = pair.map(|index| self.name(kind, index));
        format!("the {} {a:?} and {b:?} have the same id; rename one", kind.section())
    }
}

/// Finds an index by the hash of its name.
#[derive(Clone, Default)]
pub(crate) struct IdTable(Box<[(u64, u32)]>);

impl IdTable {
    /// The error holds two indices whose names hash alike.
    pub fn new(entries: impl Iterator<Item = (u64, u32)>) -> Result<Self, [u32; 2]> {
        let mut entries: Box<[_]> = entries.collect();
        entries.sort_unstable();
        match entries.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err([pair[0].1, pair[1].1]),
            None => Ok(Self(entries)),
        }
    }

    /// Searches the whole table.
    pub fn id_of(&self, index: u32) -> Option<u64> {
        self.0.iter().find(|entry| entry.1 == index).map(|entry| entry.0)
    }

    #[inline]
    pub fn find(&self, id: u64) -> Option<u32> {
        self.0.binary_search_by_key(&id, |entry| entry.0).ok().map(|at| self.0[at].1)
    }
}
