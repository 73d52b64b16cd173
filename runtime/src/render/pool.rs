//! Fixed storage for things that come and go, their typed ids, and lists threaded through them.

use std::{
    collections::VecDeque,
    num::NonZeroU32,
    ops::{Index, IndexMut},
};

/// A place in a [`Pool`] or a [`Column`].
pub(super) trait Id: Copy + Eq {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) struct $name(NonZeroU32);

        impl Id for $name {
            #[inline(always)]
            fn new(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )+};
}
ids!(InstanceId, TaskId, ScoreId, GroupId, PartId, VoiceId, LaneId, LocalId);

/// An item that can be on one list.
pub(super) trait Linked<I> {
    fn next(&self) -> Option<I>;
    fn set_next(&mut self, next: Option<I>);
}

/// Implements [`Linked`] for a type with a `next` field.
macro_rules! linked {
    ($item:ty, $id:ty) => {
        impl $crate::render::pool::Linked<$id> for $item {
            #[inline(always)]
            fn next(&self) -> Option<$id> {
                self.next
            }

            #[inline(always)]
            fn set_next(&mut self, next: Option<$id>) {
                self.next = next;
            }
        }
    };
}
pub(super) use linked;

/// An `Option` whose tag is in the same cache line as the start of its item.
#[derive(Clone)]
#[repr(u8)]
enum Entry<T> {
    Vacant,
    Taken(T),
}

impl<T> Entry<T> {
    #[inline(always)]
    fn as_ref(&self) -> Option<&T> {
        if let Self::Taken(item) = self { Some(item) } else { None }
    }

    #[inline(always)]
    fn as_mut(&mut self) -> Option<&mut T> {
        if let Self::Taken(item) = self { Some(item) } else { None }
    }
}

/// A copy holds only as much as has been in use, and allocates for the rest as it goes.
#[derive(Clone)]
pub(super) struct Pool<I, T> {
    /// Those that have ever been taken.
    items: Vec<Entry<T>>,
    capacity: usize,
    /// The place freed last is used first, while it is still in the cache.
    free: Vec<I>,
}

impl<I: Id, T> Pool<I, T> {
    pub fn new(capacity: usize) -> Self {
        // Filled once, so that their pages are in memory before the audio thread writes to them.
        let mut items: Vec<_> = (0..capacity).map(|_| Entry::Vacant).collect();
        let mut free: Vec<_> = (0..capacity).map(I::new).collect();
        std::hint::black_box((&mut items, &mut free));
        items.clear();
        free.clear();
        Self { items, capacity, free }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.items) + bytes_of(&self.free)
    }

    /// No item has ever been at this index or beyond, so a scan can stop there.
    pub fn span(&self) -> usize {
        self.items.len()
    }

    /// The place that the next item will take.
    pub fn vacancy(&self) -> Option<I> {
        self.free.last().copied().or_else(|| (self.items.len() < self.capacity).then(|| I::new(self.items.len())))
    }

    #[inline(always)]
    pub fn add(&mut self, item: T) -> Option<I> {
        let id = self.vacancy()?;
        if self.free.pop().is_none() {
            self.items.push(Entry::Vacant);
        }
        self.items[id.index()] = Entry::Taken(item);
        Some(id)
    }

    #[inline]
    pub fn remove(&mut self, id: I) {
        if let Some(item @ Entry::Taken(_)) = self.items.get_mut(id.index()) {
            *item = Entry::Vacant;
            self.free.push(id);
        }
    }

    #[inline(always)]
    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())?.as_ref()
    }

    /// Asks for the first cache lines of an item that will soon be used.
    #[inline(always)]
    pub fn prefetch(&self, id: I, lines: usize) {
        self.items.get(id.index()).into_iter().for_each(|item| audiograph_dsp::prefetch(item, lines));
    }

    pub fn pair_mut(&mut self, ids: [I; 2]) -> Option<[&mut T; 2]> {
        let [a, b] = self.items.get_disjoint_mut(ids.map(I::index)).ok()?;
        Some([a.as_mut()?, b.as_mut()?])
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter().filter_map(Entry::as_ref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().filter_map(Entry::as_mut)
    }
}

impl<I: Id, T: Linked<I>> Pool<I, T> {
    #[inline]
    pub fn list(&self, first: Option<I>) -> impl Iterator<Item = (I, &T)> + Clone {
        let mut next = first;
        std::iter::from_fn(move || {
            let (id, item) = next.map(|id| (id, &self[id]))?;
            next = item.next();
            Some((id, item))
        })
    }

    /// Puts an item that is on no list at the front of one.
    #[inline]
    pub fn push(&mut self, first: &mut Option<I>, id: I) {
        self[id].set_next(first.replace(id));
    }

    /// Takes an item off its list.
    #[inline]
    pub fn unlink(&mut self, first: &mut Option<I>, id: I) {
        let next = self[id].next();
        let before = self.list(*first).take_while(|(other, _)| *other != id).last().map(|(before, _)| before);
        match before {
            Some(before) => self[before].set_next(next),
            None => *first = next,
        }
    }

    /// Frees every item of a list.
    pub fn clear(&mut self, first: &mut Option<I>) {
        while let Some(id) = *first {
            *first = self[id].next();
            self.remove(id);
        }
    }

    #[inline(always)]
    pub fn for_each(&mut self, mut first: Option<I>, mut visit: impl FnMut(I, &mut T)) {
        while let Some(id) = first {
            let item = &mut self[id];
            first = item.next();
            visit(id, item);
        }
    }
}

impl<I: Id, T> Index<I> for Pool<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        self.items[id.index()].as_ref().expect("an id is never kept past its item")
    }
}

impl<I: Id, T> IndexMut<I> for Pool<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.items[id.index()].as_mut().expect("an id is never kept past its item")
    }
}

pub(super) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

/// One value for each place of a pool, side by side, for scans that need nothing else of the items.
#[derive(Clone)]
pub(super) struct Column<I, T>(Box<[T]>, std::marker::PhantomData<I>);

impl<I: Id, T> Column<I, T> {
    pub fn new(capacity: usize, value: impl Fn() -> T) -> Self {
        Self((0..capacity).map(|_| value()).collect(), std::marker::PhantomData)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The first `span` values.
    pub fn up_to(&self, span: usize) -> &[T] {
        &self.0[..span]
    }
}

impl<I: Id, T> Index<I> for Column<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.0[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Column<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// Ids that wait for some work, each at most once, in the order that they came.
#[derive(Clone)]
pub(super) struct Worklist<I> {
    queue: VecDeque<I>,
    is_queued: Column<I, bool>,
}

impl<I: Id> Worklist<I> {
    pub fn new(capacity: usize) -> Self {
        Self { queue: VecDeque::with_capacity(capacity), is_queued: Column::new(capacity, || false) }
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    #[inline]
    pub fn push(&mut self, id: I) {
        if !std::mem::replace(&mut self.is_queued[id], true) {
            self.queue.push_back(id);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<I> {
        self.queue.pop_front().inspect(|&id| self.is_queued[id] = false)
    }

    /// The one that is this many places from the front.
    #[inline]
    pub fn peek(&self, place: usize) -> Option<I> {
        self.queue.get(place).copied()
    }

    pub fn sort_by_key(&mut self, key: impl Fn(I) -> u64) {
        self.queue.make_contiguous().sort_unstable_by_key(|&id| key(id));
    }
}
