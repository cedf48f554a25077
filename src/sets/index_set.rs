//! The 1s of one line: a set of slots that changes form with its size.

use super::cuckoo::{self, Bucket, SLOTS_PER_BUCKET, VACANT};
use super::{bit, set_bits};
use crate::error::Result;
use crate::kernels::{Kernel, prefetch};
use crate::memory::{Block, Heap, List};

const INLINE: usize = 7;
/// A list has room for a multiple of this: a few cache lines, which are searched without a branch.
const STEP: usize = 32;
/// The longest list that is quick to search.
const SHORT: usize = 2 * STEP;

/// The longest list that is scanned for each removal, rather than made a table.
const SCANNED: usize = 8 * STEP;

/// How a set is used, which decides the form of a long one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    /// Slots are looked up, so it needs a table.
    Searched,
    /// It only grows and is walked. A list does that without hashing, until a removal makes it a table.
    Appended,
}

/// The entries of the list or the table that holds `capacity` slots.
fn entries_for(capacity: usize, usage: Use) -> usize {
    if capacity <= SHORT || usage == Use::Appended {
        capacity.max(1).div_ceil(STEP).saturating_mul(STEP)
    } else {
        capacity.div_ceil(SLOTS_PER_BUCKET).saturating_mul(8)
    }
}

/// A bitmap is faster than a table and need not grow, so a small one is worth four times the bytes.
fn prefers_bitmap(words: usize, entries: usize) -> bool {
    words * 2 <= entries.max(entries.saturating_mul(4).min(512))
}

/// Inline while tiny, then a list or a cuckoo table, and a bitmap once that is about as small.
pub(crate) enum IndexSet {
    Inline { len: u8, slots: [u32; INLINE] },
    List { len: u32, slots: Block<u32> },
    Table { len: u32, buckets: Block<Bucket> },
    Bitmap { len: u32, words: Block<u64> },
}

/// A set's storage, for routines that treat a bitmap by whole words.
pub(crate) enum Stored<'a> {
    /// Slots in no order, among entries of [`IndexSet::VACANT`].
    Entries(&'a [u32]),
    Words(&'a [u64]),
}

impl IndexSet {
    pub const EMPTY: Self = Self::Inline { len: 0, slots: [VACANT; INLINE] };
    pub const VACANT: u32 = VACANT;

    /// An empty set in the smallest form that holds `capacity` slots below `universe`.
    pub fn with_capacity(heap: &Heap, capacity: usize, universe: u32, usage: Use) -> Result<Self> {
        if capacity <= INLINE {
            return Ok(Self::EMPTY);
        }
        // The slack keeps a bitmap from being copied for every new line of the other side.
        let words = (universe as usize + universe as usize / 4).div_ceil(64);
        let entries = entries_for(capacity, usage);
        Ok(if prefers_bitmap(words, entries) {
            Self::Bitmap { len: 0, words: List::filled(heap, words, 0)?.into_block()? }
        } else if entries <= SHORT || usage == Use::Appended {
            Self::List { len: 0, slots: List::filled(heap, entries, VACANT)?.into_block()? }
        } else {
            Self::Table { len: 0, buckets: List::filled(heap, entries / 8, [VACANT; 8])?.into_block()? }
        })
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        match self {
            Self::Inline { len, .. } => u32::from(*len),
            Self::List { len, .. } | Self::Table { len, .. } | Self::Bitmap { len, .. } => *len,
        }
    }

    #[inline(always)]
    pub fn stored(&self) -> Stored<'_> {
        match self {
            Self::Inline { len, slots } => Stored::Entries(&slots[..usize::from(*len)]),
            Self::List { len, slots } => Stored::Entries(&slots[..*len as usize]),
            Self::Table { buckets, .. } => Stored::Entries(buckets.as_flattened()),
            Self::Bitmap { words, .. } => Stored::Words(words),
        }
    }

    /// The slots, in an order that depends on the layout: no result may depend on it.
    pub fn iter(&self) -> impl Iterator<Item = u32> + Clone + '_ {
        let (entries, words): (&[u32], &[u64]) = match self.stored() {
            Stored::Entries(entries) => (entries, &[]),
            Stored::Words(words) => (&[], words),
        };
        let entries = entries.iter().copied().filter(|&slot| slot != VACANT);
        entries.chain(set_bits(words).map(|slot| slot as u32))
    }

    /// Visits the slots in rising order without allocating, in passes that each sort what fits in `buffer`.
    pub fn try_for_each_sorted(
        &self,
        kernel: Kernel,
        buffer: &mut [u32],
        mut visit: impl FnMut(u32) -> Result<()>,
    ) -> Result<()> {
        let entries = match (self, self.stored()) {
            (_, Stored::Words(words)) => return set_bits(words).try_for_each(|slot| visit(slot as u32)),
            (Self::Inline { .. } | Self::List { .. }, Stored::Entries(slots)) if slots.len() <= SHORT => {
                kernel.sort_few(slots, buffer);
                return buffer[..slots.len()].iter().try_for_each(|&slot| visit(slot));
            }
            (_, Stored::Entries(entries)) => entries,
        };
        let mut from = 0;
        while from != VACANT {
            let (mut len, mut below) = (0, VACANT);
            for &slot in entries {
                buffer[len] = slot;
                len += usize::from(slot.wrapping_sub(from) < below - from);
                if len == buffer.len() {
                    len = buffer.len() * 3 / 4;
                    below = *buffer.select_nth_unstable(len).1;
                }
            }
            buffer[..len].sort_unstable();
            buffer[..len].iter().try_for_each(|&slot| visit(slot))?;
            from = below;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn contains(&self, slot: u32) -> bool {
        match self {
            Self::Inline { slots, .. } => holds(slots, slot),
            Self::List { slots, .. } => slots.as_chunks::<STEP>().0.iter().any(|step| holds(step, slot)),
            Self::Table { buckets, .. } => cuckoo::contains(buckets, slot),
            Self::Bitmap { words, .. } => {
                words.get(slot as usize / 64).is_some_and(|word| word & bit(slot as usize) != 0)
            }
        }
    }

    /// Starts loading the memory that inserting `slot` would touch, and that a lookup would read if it is searched.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32, usage: Use) {
        match self {
            Self::Inline { .. } => {}
            Self::List { slots, .. } if usage == Use::Searched => {
                for step in slots.as_chunks::<STEP>().0 {
                    [0, STEP / 2, STEP - 1].into_iter().for_each(|entry| prefetch(step, entry));
                }
            }
            Self::List { len, slots } => prefetch(slots, *len as usize),
            Self::Table { buckets, .. } => cuckoo::prefetch_homes(buckets, slot),
            Self::Bitmap { words, .. } => prefetch(words, slot as usize / 64),
        }
    }

    /// Starts loading what a walk reads first. The CPU sees for itself where a longer one is going.
    #[inline(always)]
    pub fn prefetch_start(&self) {
        for line in 0..4 {
            match self.stored() {
                Stored::Entries(entries) => prefetch(entries, entries.len().min(line * 16)),
                Stored::Words(words) => prefetch(words, words.len().min(line * 8)),
            }
        }
    }

    /// Adds a slot that is not there yet. Every slot of the set is below `universe`.
    #[inline(always)]
    pub fn insert(&mut self, heap: &Heap, slot: u32, universe: u32, usage: Use) -> Result<()> {
        if self.insert_in_place(slot) { Ok(()) } else { self.grow_and_insert(heap, slot, universe, usage) }
    }

    #[inline(always)]
    fn insert_in_place(&mut self, slot: u32) -> bool {
        match self {
            Self::Inline { len, slots } => {
                let Some(entry) = slots.get_mut(usize::from(*len)) else { return false };
                *entry = slot;
                *len += 1;
            }
            Self::List { len, slots } => {
                let Some(entry) = slots.get_mut(*len as usize) else { return false };
                *entry = slot;
                *len += 1;
            }
            Self::Table { len, buckets } => {
                if *len as usize >= buckets.len() * SLOTS_PER_BUCKET || !cuckoo::insert(buckets, slot) {
                    return false;
                }
                *len += 1;
            }
            Self::Bitmap { len, words } => {
                let Some(word) = words.get_mut(slot as usize / 64) else { return false };
                *word |= bit(slot as usize);
                *len += 1;
            }
        }
        true
    }

    #[inline(never)]
    fn grow_and_insert(&mut self, heap: &Heap, slot: u32, universe: u32, usage: Use) -> Result<()> {
        let usage = if matches!(self, Self::Table { .. }) { Use::Searched } else { usage };
        let mut capacity = self.len() as usize;
        loop {
            capacity = capacity.saturating_mul(2).max(INLINE + 1);
            if let Some(mut grown) = self.copy(heap, capacity, universe, usage)?
                && grown.insert_in_place(slot)
            {
                *self = grown;
                return Ok(());
            }
        }
    }

    /// The same slots in the form for `capacity`, or `None` in the rare case that they collide there.
    fn copy(&self, heap: &Heap, capacity: usize, universe: u32, usage: Use) -> Result<Option<Self>> {
        let mut copy = Self::with_capacity(heap, capacity, universe, usage)?;
        match (&mut copy, self.stored()) {
            (Self::Bitmap { len, words }, Stored::Words(old)) => {
                let common = old.len().min(words.len());
                words[..common].copy_from_slice(&old[..common]);
                *len = self.len();
                return Ok(Some(copy));
            }
            (Self::List { len, slots }, Stored::Entries(old)) if old.len() == self.len() as usize => {
                slots[..old.len()].copy_from_slice(old);
                *len = self.len();
                return Ok(Some(copy));
            }
            _ => {}
        }
        let complete = match self.stored() {
            Stored::Entries(entries) => copy.fill(entries.iter().copied().filter(|&slot| slot != VACANT)),
            Stored::Words(words) => copy.fill(set_bits(words).map(|slot| slot as u32)),
        };
        Ok(complete.then_some(copy))
    }

    #[inline(always)]
    fn fill(&mut self, slots: impl Iterator<Item = u32>) -> bool {
        for slot in slots {
            if !self.insert_in_place(slot) {
                return false;
            }
        }
        true
    }

    /// Takes out `slot`, and says whether it was there. Never allocates.
    #[inline]
    pub fn remove(&mut self, slot: u32) -> bool {
        match self {
            Self::Inline { len, slots } => {
                if !swap_remove(&mut slots[..usize::from(*len)], slot) {
                    return false;
                }
                *len -= 1;
            }
            Self::List { len, slots } => {
                let steps = slots.as_chunks::<STEP>().0;
                let Some(step) = steps.iter().position(|step| holds(step, slot)) else { return false };
                swap_remove(&mut slots[step * STEP..*len as usize], slot);
                *len -= 1;
            }
            Self::Table { len, buckets } => {
                if !cuckoo::remove(buckets, slot) {
                    return false;
                }
                *len -= 1;
            }
            Self::Bitmap { len, words } => {
                let bit = bit(slot as usize);
                let Some(word) = words.get_mut(slot as usize / 64).filter(|word| **word & bit != 0) else {
                    return false;
                };
                *word &= !bit;
                *len -= 1;
            }
        }
        true
    }

    /// Follows a removal: moves to a smaller form once the set has dwindled to a quarter of its room, and from a long
    /// list to a table. On failure it stays as it is.
    #[inline]
    pub fn adapt(&mut self, heap: &Heap, universe: u32) -> Result<()> {
        let len = self.len() as usize;
        // Twice what the smaller form gets: the margin keeps a set from changing back and forth.
        let enough = entries_for(len.saturating_mul(4), Use::Searched);
        let unfit = match self {
            Self::Inline { .. } => return Ok(()),
            Self::List { slots, .. } => slots.len() > enough || len > SCANNED,
            Self::Table { buckets, .. } => buckets.len() * 8 > enough,
            Self::Bitmap { words, .. } => !prefers_bitmap(words.len(), enough),
        };
        if (unfit || len <= INLINE / 2)
            && let Some(fitting) = self.copy(heap, len * 2, universe, Use::Searched)?
        {
            *self = fitting;
        }
        Ok(())
    }
}

#[inline(always)]
fn holds<const N: usize>(slots: &[u32; N], slot: u32) -> bool {
    slots.iter().fold(0, |found, &held| found | u32::from(held == slot)) != 0
}

/// Puts the last of `slots` in the place of `slot`, if that is among them.
fn swap_remove(slots: &mut [u32], slot: u32) -> bool {
    let Some(at) = slots.iter().position(|&held| held == slot) else { return false };
    slots[at] = slots[slots.len() - 1];
    slots[slots.len() - 1] = VACANT;
    true
}
