//! Operations between a word of 64 bits and the 64 counters that those bits stand for.

use core::hint::select_unpredictable;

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

/// Adds `delta` to the lanes whose bit is set.
#[inline(always)]
pub(crate) fn add_where(lanes: &mut Lanes, bits: u64, delta: i32) {
    add_where_either(lanes, [(bits, delta), (0, 0)]);
}

/// The same for two disjoint sets of bits, each with its own delta, in one pass.
#[inline(always)]
pub(crate) fn add_where_either(lanes: &mut Lanes, [(first, first_delta), (second, second_delta)]: [(u64, i32); 2]) {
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

/// The bits of the lanes that are greater than `bound`.
#[inline(always)]
pub(crate) fn lanes_above(lanes: &Lanes, bound: i32) -> u64 {
    let mut bits = 0;
    for (index, sixteen) in lanes.as_chunks::<16>().0.iter().enumerate() {
        bits |= u64::from(sixteen_above(sixteen, bound)) << (index * 16);
    }
    bits
}

/// By hand, since compilers do not turn a loop into the instruction that gathers one bit per lane.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn sixteen_above(lanes: &[i32; 16], bound: i32) -> u16 {
    use core::arch::x86_64::*;
    // SAFETY: SSE2 is on for the whole build, and the four unaligned loads cover the lanes exactly.
    unsafe {
        let above = |quarter| {
            _mm_cmpgt_epi32(_mm_loadu_si128(lanes.as_ptr().cast::<__m128i>().add(quarter)), _mm_set1_epi32(bound))
        };
        let bytes = _mm_packs_epi16(_mm_packs_epi32(above(0), above(1)), _mm_packs_epi32(above(2), above(3)));
        _mm_movemask_epi8(bytes) as u16
    }
}

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[inline(always)]
fn sixteen_above(lanes: &[i32; 16], bound: i32) -> u16 {
    lanes.iter().enumerate().fold(0, |bits, (lane, &count)| bits | u32::from(count > bound) << lane) as u16
}

/// The bits of the entries that equal `value`.
#[inline(always)]
pub(crate) fn equal_in_bucket(bucket: &[u32; 8], value: u32) -> u32 {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    // SAFETY: SSE2 is on for the whole build, and the two unaligned loads cover the bucket exactly.
    unsafe {
        use core::arch::x86_64::*;
        let (halves, value) = (bucket.as_ptr().cast::<__m128i>(), _mm_set1_epi32(value as i32));
        let equal = |half| _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(half, value))) as u32;
        equal(_mm_loadu_si128(halves)) | equal(_mm_loadu_si128(halves.add(1))) << 4
    }
    #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
    bucket.iter().enumerate().fold(0, |bits, (lane, &entry)| bits | u32::from(entry == value) << lane)
}

/// Starts loading `place` into the cache, where the CPU can.
#[inline(always)]
pub(crate) fn prefetch<T>(place: Option<&T>) {
    let Some(place) = place.map(core::ptr::from_ref) else { return };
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
