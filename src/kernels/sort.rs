//! Sorting a few numbers without a branch that depends on them.

use super::Kernel;

impl Kernel {
    /// Writes up to 64 distinct `numbers` to the start of `sorted`, each at the count of those below it.
    #[inline(always)]
    pub(crate) fn sort_few(self, numbers: &[u32], sorted: &mut [u32]) {
        self.run(
            #[inline(always)]
            || match numbers.len() {
                ..=8 => place::<8>(numbers, sorted),
                9..=32 => place::<32>(numbers, sorted),
                _ => place::<64>(numbers, sorted),
            },
        );
    }
}

#[inline(always)]
fn place<const LANES: usize>(numbers: &[u32], sorted: &mut [u32]) {
    let (mut lanes, mut below) = ([0; LANES], [0u32; LANES]);
    lanes[..numbers.len()].copy_from_slice(numbers);
    for &number in numbers {
        for lane in 0..LANES {
            below[lane] += u32::from(number < lanes[lane]);
        }
    }
    for (&number, place) in numbers.iter().zip(below) {
        sorted[place as usize] = number;
    }
}
