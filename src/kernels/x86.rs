//! The lane operations for which compilers do not find the x86 instructions: those between bits and lanes.

use core::arch::x86_64::*;

use super::dispatch::{Kernel, Level};
use super::lanes::{Lanes, plain_add_where};

#[inline(always)]
pub(super) fn add_where(kernel: Kernel, lanes: &mut Lanes, groups: [(u64, i32); 2]) {
    if kernel.0 != Level::Avx512 {
        return plain_add_where(lanes, groups);
    }
    for (index, sixteen) in lanes.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        // SAFETY: a kernel's level is one that the CPU has, and the unaligned load and store cover the chunk exactly.
        unsafe {
            let mut counts = _mm512_loadu_epi32(sixteen.as_ptr());
            for (bits, delta) in groups {
                counts = _mm512_mask_add_epi32(counts, (bits >> (16 * index)) as u16, counts, _mm512_set1_epi32(delta));
            }
            _mm512_storeu_epi32(sixteen.as_mut_ptr(), counts);
        }
    }
}

#[inline(always)]
pub(super) fn sixteen_above(kernel: Kernel, lanes: &[i32; 16], bound: i32) -> u16 {
    let at = |lane: usize| lanes[lane..].as_ptr();
    // SAFETY: a kernel's level is one that the CPU has, and each arm's unaligned loads cover the lanes exactly.
    unsafe {
        match kernel.0 {
            Level::Avx512 => _mm512_cmpgt_epi32_mask(_mm512_loadu_epi32(at(0)), _mm512_set1_epi32(bound)),
            Level::Avx2 => {
                // No closure here: it would be compiled without AVX2.
                let low = _mm256_cmpgt_epi32(_mm256_loadu_si256(at(0).cast()), _mm256_set1_epi32(bound));
                let high = _mm256_cmpgt_epi32(_mm256_loadu_si256(at(8).cast()), _mm256_set1_epi32(bound));
                (_mm256_movemask_ps(_mm256_castsi256_ps(low)) | _mm256_movemask_ps(_mm256_castsi256_ps(high)) << 8)
                    as u16
            }
            Level::Baseline => {
                let above = |lane| _mm_cmpgt_epi32(_mm_loadu_si128(at(lane).cast()), _mm_set1_epi32(bound));
                let bytes = _mm_packs_epi16(_mm_packs_epi32(above(0), above(4)), _mm_packs_epi32(above(8), above(12)));
                _mm_movemask_epi8(bytes) as u16
            }
        }
    }
}

#[inline(always)]
pub(super) fn equal_in_bucket(bucket: &[u32; 8], value: u32) -> u32 {
    // SAFETY: SSE2 is on for the whole build, and the two unaligned loads cover the bucket exactly.
    unsafe {
        let (halves, value) = (bucket.as_ptr().cast::<__m128i>(), _mm_set1_epi32(value as i32));
        let equal = |half| _mm_movemask_ps(_mm_castsi128_ps(_mm_cmpeq_epi32(half, value))) as u32;
        equal(_mm_loadu_si128(halves)) | equal(_mm_loadu_si128(halves.add(1))) << 4
    }
}
