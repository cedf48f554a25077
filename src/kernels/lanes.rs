//! Operations between a word of 64 bits and the 64 counters that those bits stand for.

use core::hint::select_unpredictable;

use super::{Kernel, arch};

/// One counter for each bit of a word.
pub(crate) type Lanes = [i32; 64];

/// The positions of a word's set bits, lowest first.
#[derive(Clone, Copy)]
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        self.0 &= word.wrapping_sub(1);
        (word != 0).then(|| word.trailing_zeros() as usize % 64)
    }
}

impl Kernel {
    /// Adds `delta` to the lanes whose bit is set.
    #[inline(always)]
    pub(crate) fn add_where(self, lanes: &mut Lanes, bits: u64, delta: i32) {
        self.add_where_either(lanes, [(bits, delta), (0, 0)]);
    }

    /// The same for two disjoint sets of bits, each with its own delta, in one pass.
    #[inline(always)]
    pub(crate) fn add_where_either(self, lanes: &mut Lanes, groups: [(u64, i32); 2]) {
        arch::add_where(self, lanes, groups);
    }

    /// The bits of the lanes that are greater than `bound`.
    #[inline(always)]
    pub(crate) fn lanes_above(self, lanes: &Lanes, bound: i32) -> u64 {
        let mut bits = 0;
        for (index, sixteen) in lanes.as_chunks::<16>().0.iter().enumerate() {
            bits |= u64::from(arch::sixteen_above(self, sixteen, bound)) << (index * 16);
        }
        bits
    }
}

#[inline(always)]
pub(super) fn plain_add_where(lanes: &mut Lanes, [(first, first_delta), (second, second_delta)]: [(u64, i32); 2]) {
    // Halves keep the bits as wide as the counters, which is what lets this become vector code.
    for (index, half) in lanes.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let (first, second) = ((first >> (32 * index)) as u32, (second >> (32 * index)) as u32);
        for (lane, count) in half.iter_mut().enumerate() {
            let has = |bits: u32| ((bits << (31 - lane)) as i32) < 0;
            let delta =
                select_unpredictable(has(first), first_delta, select_unpredictable(has(second), second_delta, 0));
            *count = count.wrapping_add(delta);
        }
    }
}

/// The bits of the entries that equal `value`.
#[inline(always)]
pub(crate) fn equal_in_bucket(bucket: &[u32; 8], value: u32) -> u32 {
    arch::equal_in_bucket(bucket, value)
}

/// Starts loading an item into the cache, where the CPU can. An index past the end does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let place = items.as_ptr().wrapping_add(index);
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    // SAFETY: SSE is on for the whole build, and a prefetch has no effect that a program can see.
    unsafe {
        core::arch::x86_64::_mm_prefetch(place.cast(), core::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags));
    }
    let _ = place;
}
