//! From the 1s and the factors to a vector for each column.
//!
//! Let `N` be the data with heavy lines damped, and `V` the factors' columns, a direction each. A factor knows only its
//! own columns, so a few rounds of `V ← orthonormal(Nᵀ N V)` spread it to those that go with them. Then, with
//! `Z = Nᵀ N V`, the vectors `E` satisfy `E Eᵀ = Z (Zᵀ Z + λ Vᵀ Z)⁻¹ Zᵀ`: a ridge regression of the data on itself,
//! through those directions.

use super::algebra::Gram;
use super::lists::Lists;
use super::vectors::{Code, Vector, WIDTH};
use crate::error::Result;
use crate::kernels::{Kernel, prefetch};
use crate::memory::{Heap, List};
use crate::progress::Pulse;
use crate::random::Random;

/// Passes over the 1s, the regression's own included.
const PASSES: usize = 4;

/// How many 1s ahead a pass starts to load their columns' vectors.
const LOOK_AHEAD: usize = 12;

/// The data to learn from.
pub(super) struct Lesson<'a> {
    /// Each row's columns.
    pub rows: &'a Lists,
    /// What a 1 counts for in each column. In a row, it counts for the row's 1s to the power of -1/4.
    pub damping: &'a [f32],
    pub heap: &'a Heap,
    pub kernel: Kernel,
}

/// A vector for each column: its code times its unit.
pub(super) struct Embedding {
    pub codes: List<Code>,
    pub units: List<f32>,
}

impl Lesson<'_> {
    /// `factors` holds each factor's columns, the worthiest factor first.
    pub fn learn(&self, factors: &Lists, pulse: &mut Pulse<'_>) -> Result<Embedding> {
        let (heap, columns) = (self.heap, self.damping.len());
        let mut embedding = Embedding {
            codes: List::filled(heap, columns, Code([0; WIDTH]))?,
            units: List::filled(heap, columns, 0.0)?,
        };
        let mut vectors = self.first_directions(factors, pulse)?;
        self.store(&vectors, |vector| *vector, &mut embedding, pulse)?;
        for pass in 1..=PASSES {
            self.spread(&embedding, &mut vectors, pulse)?;
            let ridge = if pass == PASSES { mean_strength(&embedding, &vectors) } else { 0.0 };
            let gram = Gram::of(
                heap,
                self.kernel,
                #[inline(always)]
                |column| {
                    let mut left = vectors[column];
                    left.add(ridge * embedding.units[column], &embedding.codes[column].0);
                    left
                },
                &vectors,
                pulse,
            );
            let basis = gram?.whitening()?;
            self.store(
                &vectors,
                #[inline(always)]
                |vector| basis.apply(vector),
                &mut embedding,
                pulse,
            )?;
        }
        Ok(embedding)
    }

    /// The factors over seeded noise, which keeps the directions apart and fills those that have no factor.
    fn first_directions(&self, factors: &Lists, pulse: &mut Pulse<'_>) -> Result<List<Vector>> {
        let (columns, mut random) = (self.damping.len(), Random(0));
        let step = 1.0 / (128.0 * libm::sqrtf(columns as f32));
        let mut vectors = List::with_capacity(self.heap, columns)?;
        for _ in 0..columns {
            let noise: [[u8; 8]; WIDTH / 8] = core::array::from_fn(|_| random.word().to_le_bytes());
            vectors.push(Vector(core::array::from_fn(|lane| step * f32::from(noise[lane / 8][lane % 8] as i8))))?;
            pulse.beat(WIDTH as u64 / 8)?;
        }
        for lane in 0..factors.len().min(WIDTH) {
            let members = factors.get(lane);
            let height = 1.0 / libm::sqrtf(members.len() as f32);
            members.iter().for_each(|&column| vectors[column as usize].0[lane] += height);
            pulse.beat(members.len() as u64)?;
        }
        Ok(vectors)
    }

    /// `spread = Nᵀ N V`, row by row, so that there is never a table of the rows' vectors.
    fn spread(&self, from: &Embedding, spread: &mut [Vector], pulse: &mut Pulse<'_>) -> Result<()> {
        let weights =
            List::collect(self.heap, from.units.iter().zip(self.damping).map(|(unit, damping)| unit * damping))?;
        spread.fill(Vector::ZERO);
        self.kernel.run(
            #[inline(always)]
            || {
                let (codes, weights) = (&from.codes[..], &weights[..]);
                let mut ahead = self.rows.items().get(LOOK_AHEAD..).unwrap_or_default().iter();
                for row in 0..self.rows.len() {
                    let (ones, mut taste) = (self.rows.get(row), Vector::ZERO);
                    for &column in ones {
                        if let Some(&coming) = ahead.next() {
                            prefetch(codes, coming as usize);
                            spread[coming as usize].prefetch();
                        }
                        taste.add(weights[column as usize], &codes[column as usize].0);
                    }
                    let damping = 1.0 / libm::sqrtf(ones.len().max(1) as f32);
                    taste.0.iter_mut().for_each(|value| *value *= damping);
                    for &column in ones {
                        spread[column as usize].add(1.0, &taste.0);
                    }
                    pulse.beat(1 + 4 * ones.len() as u64)?;
                }
                for (vector, damping) in spread.iter_mut().zip(self.damping) {
                    vector.0.iter_mut().for_each(|value| *value *= damping);
                }
                Ok(())
            },
        )
    }

    /// Rounds `map` of each vector into the embedding.
    fn store(
        &self,
        vectors: &[Vector],
        map: impl Fn(&Vector) -> Vector,
        into: &mut Embedding,
        pulse: &mut Pulse<'_>,
    ) -> Result<()> {
        self.kernel.run(
            #[inline(always)]
            || {
                for ((vector, code), unit) in vectors.iter().zip(into.codes.iter_mut()).zip(into.units.iter_mut()) {
                    (*code, *unit) = map(vector).to_bytes();
                    pulse.beat(WIDTH as u64)?;
                }
                Ok(())
            },
        )
    }
}

/// `λ`: the mean of `vᵀ Nᵀ N v` over the directions. Weaker directions than this count for less than half.
fn mean_strength(directions: &Embedding, spread: &[Vector]) -> f32 {
    let (mut strengths, mut lengths) = ([0.0f64; WIDTH], [0.0f64; WIDTH]);
    for ((code, &unit), spread) in directions.codes.iter().zip(directions.units.iter()).zip(spread) {
        for lane in 0..WIDTH {
            let value = f64::from(unit * f32::from(code.0[lane]));
            strengths[lane] += value * f64::from(spread.0[lane]);
            lengths[lane] += value * value;
        }
    }
    (strengths.iter().sum::<f64>() / lengths.iter().sum::<f64>().max(1.0)) as f32
}
