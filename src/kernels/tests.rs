//! Each routine, compiled for each kernel, against a loop over bits.

use std::vec::Vec;

use super::*;
use crate::random::Random;

/// Words from empty to full.
fn words(random: &mut Random) -> Vec<u64> {
    let mut words = Vec::from([0, 1, 1 << 31, 1 << 32, 1 << 63, u64::MAX]);
    for _ in 0..200 {
        let [first, second, third] = [(); 3].map(|()| random.word());
        words.extend([first & second & third, first, first | second]);
    }
    words
}

fn is_set(word: u64, lane: usize) -> bool {
    word >> lane & 1 == 1
}

#[test]
fn bits_come_lowest_first() {
    for word in words(&mut Random(1)) {
        assert!(Bits(word).eq((0..64).filter(|&lane| is_set(word, lane))));
    }
}

#[test]
fn lanes_are_added_and_compared_one_by_one() {
    let random = &mut Random(2);
    for kernel in Kernel::available() {
        for word in words(random) {
            let mut number = || [i32::MIN, -2, -1, 0, 1, 2, 1000, i32::MAX][random.below(8) as usize];
            let (before, delta, bound): (Lanes, _, _) = (core::array::from_fn(|_| number()), number(), number());
            let (mut after, other_delta) = (before, number());
            let other = word.rotate_left(7) & !word;
            let above = kernel.run_as(
                #[inline(always)]
                |kernel| {
                    kernel.add_where_either(&mut after, [(word, delta), (other, other_delta)]);
                    kernel.lanes_above(&after, bound)
                },
            );
            for lane in 0..64 {
                let added = [(word, delta), (other, other_delta)].into_iter().find(|group| is_set(group.0, lane));
                assert_eq!(after[lane], before[lane].wrapping_add(added.map_or(0, |group| group.1)));
                assert_eq!(is_set(above, lane), after[lane] > bound);
            }
        }
    }
}

#[test]
fn a_few_numbers_are_sorted() {
    let random = &mut Random(4);
    for (kernel, len) in Kernel::available().flat_map(|kernel| (0..=64).map(move |len| (kernel, len))) {
        let (mut numbers, mut sorted) = (Vec::from_iter((0..len).map(|_| random.word() as u32)), [0; 64]);
        kernel.sort_few(&numbers, &mut sorted);
        numbers.sort_unstable();
        assert_eq!(sorted[..len], numbers);
    }
}

#[test]
fn a_bucket_is_searched_entry_by_entry() {
    let random = &mut Random(3);
    let mut entry = || [0, 1, 1 << 31, u32::MAX][random.below(4) as usize];
    for _ in 0..1000 {
        let (bucket, value) = ([(); 8].map(|()| entry()), entry());
        assert!(Bits(equal_in_bucket(&bucket, value).into()).eq((0..8).filter(|&lane| bucket[lane] == value)));
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_best_kernel_is_the_one_that_std_would_pick() {
    use std::is_x86_feature_detected as has;
    let avx2 = has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt");
    let avx512 = has!("avx512f") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl") && has!("avx512vpopcntdq");
    let expected = [("baseline", true), ("avx2", avx2), ("avx512", avx2 && avx512)];
    assert!(
        Kernel::available().map(Kernel::name).eq(expected.into_iter().filter(|kernel| kernel.1).map(|kernel| kernel.0))
    );
    assert_eq!(Kernel::available().last(), Some(Kernel::best()));
}
