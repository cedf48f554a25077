//! A bucketed cuckoo table of slots: each slot lives in one of two buckets of eight.

use crate::kernels::{equal_in_bucket, prefetch};

pub(super) type Bucket = [u32; 8];

/// Fills the unused entries. No slot is this large.
pub(super) const VACANT: u32 = u32::MAX;

/// A table grows once its buckets hold this many slots on average.
pub(super) const SLOTS_PER_BUCKET: usize = 7;

#[inline(always)]
fn homes(buckets: usize, slot: u32) -> [usize; 2] {
    let hash = (u64::from(slot) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let home = |half: u64| ((half * buckets as u64) >> 32) as usize;
    [home(hash >> 32), home(hash & 0xffff_ffff)]
}

/// Buckets fill from the front.
#[inline(always)]
fn tenants(bucket: &Bucket) -> usize {
    (equal_in_bucket(bucket, VACANT) | 0x100).trailing_zeros() as usize
}

#[inline(always)]
pub(super) fn prefetch_homes(table: &[Bucket], slot: u32) {
    for home in homes(table.len(), slot) {
        // A bucket may lie across two cache lines.
        prefetch(table.as_flattened(), home * 8);
        prefetch(table.as_flattened(), home * 8 + 7);
    }
}

#[inline(always)]
pub(super) fn contains(table: &[Bucket], slot: u32) -> bool {
    let [first, second] = homes(table.len(), slot);
    equal_in_bucket(&table[first], slot) | equal_in_bucket(&table[second], slot) != 0
}

/// Adds a slot that is not there yet. False, with nothing changed, if no room can be made.
#[inline(always)]
pub(super) fn insert(table: &mut [Bucket], slot: u32) -> bool {
    let [first, second] = homes(table.len(), slot);
    let (in_first, in_second) = (tenants(&table[first]), tenants(&table[second]));
    let home = core::hint::select_unpredictable(in_first <= in_second, first, second);
    match table[home].get_mut(in_first.min(in_second)) {
        Some(entry) => *entry = slot,
        None => return displace(table, [first, second], slot),
    }
    true
}

/// Moves one tenant of the two full buckets to its other home. With 16 to choose from, longer chains are not needed.
#[cold]
fn displace(table: &mut [Bucket], full: [usize; 2], slot: u32) -> bool {
    for home in full {
        for lane in 0..8 {
            let tenant = table[home][lane];
            let [first, second] = homes(table.len(), tenant);
            if let Some(entry) = table[first ^ second ^ home].iter_mut().find(|entry| **entry == VACANT) {
                *entry = tenant;
                table[home][lane] = slot;
                return true;
            }
        }
    }
    false
}

#[inline]
pub(super) fn remove(table: &mut [Bucket], slot: u32) -> bool {
    for home in homes(table.len(), slot) {
        let found = equal_in_bucket(&table[home], slot);
        if found != 0 {
            let bucket = &mut table[home];
            let last = tenants(bucket) - 1;
            bucket[found.trailing_zeros() as usize] = bucket[last];
            bucket[last] = VACANT;
            return true;
        }
    }
    false
}
