//! The square matrices of the regression: a Gram matrix, and the change of basis that makes it the identity.

use super::vectors::{Vector, WIDTH};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::memory::{Heap, List};
use crate::progress::Pulse;

/// Vectors whose products are added up together, so that a row of the sum stays in registers.
const BATCH: usize = 16;

/// A direction with less than this share of the largest squared length holds only rounding errors.
const NEGLIGIBLE: f64 = 1e-10;

/// A symmetric matrix. It holds squares, and so needs twice the digits of the vectors.
pub(super) struct Gram(List<[f64; WIDTH]>);

impl Gram {
    /// The sum over `index` of the outer product of `left(index)` and `right[index]`.
    pub fn of(
        heap: &Heap,
        kernel: Kernel,
        left: impl Fn(usize) -> Vector,
        right: &[Vector],
        pulse: &mut Pulse<'_>,
    ) -> Result<Self> {
        let mut sums = List::filled(heap, WIDTH, [0.0; WIDTH])?;
        let mut pairs = List::filled(heap, BATCH, [[0.0; WIDTH]; 2])?;
        for (batch, start) in right.chunks(BATCH).zip((0..).step_by(BATCH)) {
            kernel.run(
                #[inline(always)]
                || {
                    let pairs = &mut pairs[..batch.len()];
                    for (offset, (pair, right)) in pairs.iter_mut().zip(batch).enumerate() {
                        let left = left(start + offset);
                        for (wide, narrow) in pair.iter_mut().zip([&left, right]) {
                            wide.iter_mut().zip(&narrow.0).for_each(|(wide, &narrow)| *wide = narrow.into());
                        }
                    }
                    for (lane, row) in sums[..WIDTH].iter_mut().enumerate() {
                        let mut sum = *row;
                        for [left, right] in &*pairs {
                            sum.iter_mut().zip(right).for_each(|(sum, right)| *sum += left[lane] * right);
                        }
                        *row = sum;
                    }
                },
            );
            pulse.beat((BATCH * WIDTH) as u64)?;
        }
        Ok(Self(sums))
    }

    /// With this matrix as `L Lᵀ` (Cholesky), the map from `v` to `L⁻¹ v`. Directions that depend on earlier ones map
    /// to 0.
    pub fn whitening(self) -> Result<Basis> {
        let Self(mut lower) = self;
        let largest = (0..WIDTH).map(|lane| lower[lane][lane]).fold(0.0, f64::max);
        // The diagonal ends up holding the reciprocals of `L`'s.
        for row in 0..WIDTH {
            for column in 0..=row {
                let known: f64 = (0..column).map(|lane| lower[row][lane] * lower[column][lane]).sum();
                let rest = lower[row][column] - known;
                lower[row][column] = match column < row {
                    true => rest * lower[column][column],
                    false if rest > NEGLIGIBLE * largest => 1.0 / libm::sqrt(rest),
                    false => 0.0,
                };
            }
        }
        let image = |axis: usize| {
            let mut solved = [0.0; WIDTH];
            for row in axis..WIDTH {
                let known: f64 = (axis..row).map(|lane| lower[row][lane] * solved[lane]).sum();
                solved[row] = (f64::from(row == axis) - known) * lower[row][row];
            }
            Vector(solved.map(|value| value as f32))
        };
        List::collect(lower.heap(), (0..WIDTH).map(image)).map(Basis)
    }
}

/// A linear map, as the image of each axis.
pub(super) struct Basis(List<Vector>);

impl Basis {
    #[inline(always)]
    pub fn apply(&self, vector: &Vector) -> Vector {
        let mut image = Vector::ZERO;
        for (axis, &weight) in self.0.iter().zip(&vector.0) {
            image.add(weight, &axis.0);
        }
        image
    }
}
