//! Random numbers whose sequence no CPU and no dependency's release can change.

use std::collections::BTreeSet;

/// The SplitMix64 generator of Steele, Lea and Flood.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// The sequence for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let x = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    }

    /// A number below `end`, or 0 if `end` is 0.
    pub fn below(&mut self, end: u32) -> u32 {
        self.index(end as usize) as u32
    }

    /// An index into `len` items, or 0 if there are none.
    pub fn index(&mut self, len: usize) -> usize {
        ((u128::from(self.bits()) * len as u128) >> 64) as usize
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.bits() >> 11) as f64) < probability * (1u64 << 53) as f64
    }

    /// Puts `items` in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }

    /// `count` different numbers below `end` (all of them, if there are fewer), ascending.
    pub fn subset(&mut self, count: u32, end: u32) -> Vec<u32> {
        // Floyd's sampling: one draw a member, however full the subset is.
        let mut members = BTreeSet::new();
        for last in end.saturating_sub(count)..end {
            if !members.insert(self.below(last + 1)) {
                members.insert(last);
            }
        }
        members.into_iter().collect()
    }
}
