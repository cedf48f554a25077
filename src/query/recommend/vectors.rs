//! A column's vector, as floats while it is worked on and as one cache line of bytes while it is kept.

use crate::kernels::prefetch;

/// The length of a vector, whatever the model's rank.
pub(super) const WIDTH: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Vector(pub [f32; WIDTH]);

/// A vector's direction, rounded to integers. Its unit is kept beside it.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Code<T = i8>(pub [T; WIDTH]);

impl Vector {
    pub const ZERO: Self = Self([0.0; WIDTH]);

    #[inline(always)]
    pub fn prefetch(&self) {
        self.0.as_chunks::<16>().0.iter().for_each(|line| prefetch(line, 0));
    }

    /// Adds `weight` times `other`.
    #[inline(always)]
    pub fn add<T: Copy + Into<f32>>(&mut self, weight: f32, other: &[T; WIDTH]) {
        for (sum, &value) in self.0.iter_mut().zip(other) {
            *sum += weight * value.into();
        }
    }

    /// The nearest integers of at most `most` in size, and the unit that they count in.
    #[inline(always)]
    fn rounded(&self, most: f32) -> ([i32; WIDTH], f32) {
        // Adding this leaves the nearest integer in the low bits of a float, which vectorises where a cast does not.
        const SHIFT: f32 = 12_582_912.0;
        let largest = f32::from_bits(self.0.iter().fold(0, |largest, value| largest.max(value.abs().to_bits())));
        let (mut integers, per_unit) = ([0; WIDTH], most / largest);
        if !per_unit.is_normal() {
            return (integers, 0.0);
        }
        for (integer, value) in integers.iter_mut().zip(&self.0) {
            *integer = (value * per_unit + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32;
        }
        (integers, largest / most)
    }

    #[inline(always)]
    pub fn to_bytes(self) -> (Code, f32) {
        let (integers, unit) = self.rounded(i8::MAX.into());
        (Code(integers.map(|integer| integer as i8)), unit)
    }

    #[inline(always)]
    pub fn to_shorts(self) -> (Code<i16>, f32) {
        let (integers, unit) = self.rounded(i16::MAX.into());
        (Code(integers.map(|integer| integer as i16)), unit)
    }
}

impl<T: Copy + Into<i32>> Code<T> {
    /// Exact, so the compiler may add in any order.
    #[inline(always)]
    pub fn dot(&self, other: &Code) -> i32 {
        let mut sum = 0i32;
        for (&left, &right) in self.0.iter().zip(&other.0) {
            sum = sum.wrapping_add(left.into().wrapping_mul(right.into()));
        }
        sum
    }

    pub fn norm(&self) -> f32 {
        libm::sqrtf(self.0.iter().map(|&value| i64::from(value.into()).pow(2)).sum::<i64>() as f32)
    }
}
