//! The sizes of a planted matrix and of its factors.

use std::fmt;

use crate::{Factor, Random};

/// Why nothing was generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The matrix has no row or no column.
    EmptyMatrix,
    /// A factor has no row or no column, or more than the matrix.
    FactorSize,
    /// A density or a share is not between 0 and 1.
    Share,
    /// The output does not fit in memory.
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::EmptyMatrix => "the matrix needs at least one row and one column",
            Self::FactorSize => "a factor needs from one to all of the rows, and of the columns",
            Self::Share => "a density or a share must be between 0 and 1",
            Self::TooLarge => "the planted data does not fit in memory",
        })
    }
}

impl std::error::Error for Error {}

/// A matrix with `rank` factors of `height` random rows and `width` random columns each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Rows of the matrix.
    pub rows: u32,
    /// Columns of the matrix.
    pub columns: u32,
    /// Planted factors; 0 leaves pure noise.
    pub rank: u32,
    /// Rows of each factor.
    pub height: u32,
    /// Columns of each factor.
    pub width: u32,
    /// Picks the factors, the noise and the order.
    pub seed: u64,
}

impl Plan {
    /// Factors shaped like the matrix, sized to cover an expected share `density` of its cells.
    pub fn with_density(rows: u32, columns: u32, rank: u32, density: f64) -> Result<Self, Error> {
        check_share(density)?;
        // Bisection needs only exactly rounded arithmetic, which `powf` is not.
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..50 {
            let side: f64 = (low + high) / 2.0;
            if 1.0 - power(1.0 - side * side, rank) < density {
                low = side;
            } else {
                high = side;
            }
        }
        let share_of = |lines: u32| ((high * f64::from(lines)).round() as u32).max(1);
        let (height, width) = (share_of(rows), share_of(columns));
        Ok(Self { rows, columns, rank, height, width, seed: 0 })
    }

    /// The 500 × 700 matrices of Miettinen's synthetic experiments.
    ///
    /// # Panics
    /// If `density` is not between 0 and 1.
    pub fn paper(rank: u32, density: f64) -> Self {
        Self::with_density(500, 700, rank, density).expect("a density between 0 and 1")
    }

    /// 1,000 × 800 with factors of 50 × 40: the plan of the drifting streams.
    pub fn drift(rank: u32) -> Self {
        Self { rows: 1000, columns: 800, rank, height: 50, width: 40, seed: 0 }
    }

    /// The same plan with another seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The cells of all factors, counting overlaps as often as they are covered.
    pub fn area(&self) -> u64 {
        (u64::from(self.height) * u64::from(self.width)).saturating_mul(self.rank.into())
    }

    /// Three times the area: so many events set 93% of the planted cells, at a tenth of noise.
    pub fn window(&self) -> u64 {
        self.area().saturating_mul(3)
    }

    /// Draws `count` factors of this plan's size.
    pub(crate) fn draw(&self, count: u32, random: &mut Random) -> Result<Vec<Factor>, Error> {
        if self.rows == 0 || self.columns == 0 {
            return Err(Error::EmptyMatrix);
        }
        let fits = (1..=self.rows).contains(&self.height) && (1..=self.columns).contains(&self.width);
        if count > 0 && !fits {
            return Err(Error::FactorSize);
        }
        let members = u64::from(self.height) + u64::from(self.width);
        with_room::<u32>(members.saturating_mul(count.into()))?;
        let mut factors = with_room(count.into())?;
        factors.extend((0..count).map(|_| Factor {
            rows: random.subset(self.height, self.rows),
            columns: random.subset(self.width, self.columns),
        }));
        Ok(factors)
    }
}

fn power(base: f64, exponent: u32) -> f64 {
    (0..u32::BITS)
        .rev()
        .fold(1.0, |result: f64, bit| result * result * if exponent >> bit & 1 == 1 { base } else { 1.0 })
}

pub(crate) fn check_share(share: f64) -> Result<(), Error> {
    (0.0..=1.0).contains(&share).then_some(()).ok_or(Error::Share)
}

/// An empty vector with room for `len` items, so that an absurd size is an error and no abort.
pub(crate) fn with_room<T>(len: u64) -> Result<Vec<T>, Error> {
    let len = usize::try_from(len).map_err(|_| Error::TooLarge)?;
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| Error::TooLarge)?;
    Ok(items)
}
