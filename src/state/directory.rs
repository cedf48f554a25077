//! The host's ids of one side's lines, and the dense slots that stand for them inside.

use core::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::error::{Error, Result};
use crate::kernels::prefetch;
use crate::memory::{Block, Heap, List};
use crate::sets::SlotSet;

/// The longest name, in bytes.
pub const MAX_NAME_BYTES: usize = 1 << 16;

/// How the host knows a row or a column. A key and a name are never the same line: `Key(7)` is not `Name(b"7")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Id<'a> {
    /// Any number.
    Key(u64),
    /// Any bytes, up to [`MAX_NAME_BYTES`]. The model keeps a copy.
    Name(&'a [u8]),
}

impl From<u64> for Id<'_> {
    #[inline]
    fn from(key: u64) -> Self {
        Self::Key(key)
    }
}

impl<'a> From<&'a [u8]> for Id<'a> {
    fn from(name: &'a [u8]) -> Self {
        Self::Name(name)
    }
}

impl<'a> From<&'a str> for Id<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name.as_bytes())
    }
}

/// A key with its slot, or the hash of a name with its slot. Holding it here spares a lookup a cache miss.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry {
    key: u64,
    slot: u32,
}

struct Table {
    entries: HashTable<Entry, Heap>,
    hasher: FixedState,
}

impl Table {
    fn new(heap: &Heap) -> Self {
        Self { entries: HashTable::new_in(heap.clone()), hasher: FixedState::with_seed(heap.salt()) }
    }

    #[inline(always)]
    fn find(&self, key: u64, accept: impl Fn(u32) -> bool) -> Option<u32> {
        let matches = |entry: &Entry| entry.key == key && accept(entry.slot);
        self.entries.find(self.hasher.hash_one(key), matches).map(|entry| entry.slot)
    }

    fn reserve(&mut self, additional: usize) -> Result<()> {
        let hash = |entry: &Entry| self.hasher.hash_one(entry.key);
        self.entries.try_reserve(additional, hash).map_err(|_| Error::OutOfMemory)
    }

    /// Room must have been reserved.
    fn insert(&mut self, entry: Entry) {
        let hash = |entry: &Entry| self.hasher.hash_one(entry.key);
        self.entries.insert_unique(hash(&entry), entry, hash);
    }

    fn remove(&mut self, key: u64, slot: u32) {
        if let Ok(found) = self.entries.find_entry(self.hasher.hash_one(key), |entry| entry.slot == slot) {
            found.remove();
        }
    }

    /// hashbrown's own shrinking aborts when memory runs out, so this builds the smaller table itself.
    fn release_slack(&mut self) -> Result<()> {
        if self.entries.len() * 8 + 64 < self.entries.num_buckets() {
            let mut smaller = Self::new(self.entries.allocator());
            smaller.reserve(self.entries.len() * 2)?;
            self.entries.iter().for_each(|&entry| smaller.insert(entry));
            *self = smaller;
        }
        Ok(())
    }
}

/// Maps ids to slots and back. A new line gets the lowest free slot.
pub(crate) struct Directory {
    by_key: Table,
    by_name: Table,
    /// By slot: the key, or the hash of the name. The last slot is never free.
    keys: List<u64>,
    /// By slot, as far as the last named line.
    names: List<Option<Block<u8>>>,
    free: SlotSet,
}

impl Directory {
    pub fn new(heap: &Heap) -> Self {
        Self {
            by_key: Table::new(heap),
            by_name: Table::new(heap),
            keys: List::new(heap),
            names: List::new(heap),
            free: SlotSet::new(heap),
        }
    }

    /// The number of lines.
    #[inline]
    pub fn len(&self) -> u32 {
        self.slots() - self.free.len()
    }

    /// Every slot in use is below this.
    #[inline(always)]
    pub fn slots(&self) -> u32 {
        self.keys.len() as u32
    }

    #[inline]
    pub fn is_used(&self, slot: u32) -> bool {
        slot < self.slots() && !self.free.contains(slot)
    }

    #[inline]
    pub fn has_names(&self) -> bool {
        !self.by_name.entries.is_empty()
    }

    #[inline]
    pub fn name(&self, slot: u32) -> Option<&[u8]> {
        self.names.get(slot as usize)?.as_deref()
    }

    /// The id in a slot that is in use.
    #[inline]
    pub fn id(&self, slot: u32) -> Id<'_> {
        self.name(slot).map_or_else(|| Id::Key(self.keys[slot as usize]), Id::Name)
    }

    #[inline(always)]
    pub fn find(&self, id: Id<'_>) -> Option<u32> {
        match id {
            Id::Key(key) => self.by_key.find(key, |_| true),
            Id::Name(name) => self.find_name(name),
        }
    }

    /// Starts loading the entry where the search for a key begins. That hashbrown begins at the hash's low bits is its
    /// own affair: if it changed, only the speed would.
    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        let Table { entries, hasher } = &self.by_key;
        if let Some(entry) = entries.get_bucket(hasher.hash_one(key) as usize & (entries.num_buckets() - 1)) {
            prefetch(core::slice::from_ref(entry), 0);
        }
    }

    /// As `find`, but takes a name's hash for the name, which it starts loading for the caller to compare.
    #[inline(always)]
    pub fn guess(&self, id: Id<'_>) -> Option<u32> {
        let Id::Name(name) = id else { return self.find(id) };
        let slot = self.by_name.find(self.by_name.hasher.hash_one(name), |_| true)?;
        prefetch(&self.names, slot as usize);
        Some(slot)
    }

    /// Starts loading the bytes of the name in a slot, if there is one.
    #[inline(always)]
    pub fn prefetch_name(&self, slot: u32) {
        if let Some(name) = self.name(slot) {
            prefetch(name, 0);
        }
    }

    fn find_name(&self, name: &[u8]) -> Option<u32> {
        self.by_name.find(self.by_name.hasher.hash_one(name), |slot| self.name(slot) == Some(name))
    }

    /// The slot that the next new line gets.
    pub fn next_slot(&mut self) -> u32 {
        self.free.first().unwrap_or(self.slots())
    }

    /// Gives an unknown id a slot: a free one, or one past the end, which leaves those between free.
    pub fn insert(&mut self, id: Id<'_>, slot: u32) -> Result<()> {
        let (index, end) = (slot as usize, self.slots());
        if slot >= end {
            self.keys.reserve(index + 1 - self.keys.len())?;
            self.free.resize(index / 64 + 1)?;
        }
        let (table, key) = match id {
            Id::Key(key) => {
                self.by_key.reserve(1)?;
                (&mut self.by_key, key)
            }
            Id::Name(name) => {
                if name.len() > MAX_NAME_BYTES {
                    return Err(Error::LimitExceeded("a name has at most 65,536 bytes"));
                }
                self.by_name.reserve(1)?;
                let copy = List::collect(self.keys.heap(), name.iter().copied())?.into_block()?;
                while self.names.len() <= index {
                    self.names.push(None)?;
                }
                self.names[index] = Some(copy);
                let hash = self.by_name.hasher.hash_one(name);
                (&mut self.by_name, hash)
            }
        };
        table.insert(Entry { key, slot });
        if slot < end {
            self.free.toggle(slot);
        } else {
            (end..slot).for_each(|skipped| self.free.insert(skipped));
            self.keys.resize(index + 1, 0)?;
        }
        self.keys[index] = key;
        Ok(())
    }

    /// Frees a slot that is in use. Never allocates.
    pub fn remove(&mut self, slot: u32) {
        let named = self.names.get_mut(slot as usize).and_then(Option::take).is_some();
        let table = if named { &mut self.by_name } else { &mut self.by_key };
        table.remove(core::mem::take(&mut self.keys[slot as usize]), slot);
        self.free.toggle(slot);
        while let Some(last) = self.slots().checked_sub(1).filter(|&last| self.free.contains(last)) {
            self.free.toggle(last);
            self.keys.pop();
        }
        self.names.truncate(self.keys.len());
    }

    pub fn release_slack(&mut self) -> Result<()> {
        self.free.resize(self.keys.len().div_ceil(64))?;
        let tables = self.by_key.release_slack().and(self.by_name.release_slack());
        tables.and(self.keys.release_slack()).and(self.names.release_slack()).and(self.free.release_slack())
    }
}
