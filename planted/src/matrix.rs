//! A planted matrix as its 1s in random order.

use crate::plan::{check_share, with_room};
use crate::{Cell, Error, Factor, Plan, Random};

/// A matrix, the factors that were planted in it, and how far they are off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// The planted factors.
    pub factors: Vec<Factor>,
    /// Every 1, once, in random order.
    pub ones: Vec<Cell>,
    /// The 1s that no planted factor covers: the noise.
    pub missed: u64,
    /// The planted cells that were dropped.
    pub extra: u64,
}

impl Matrix {
    /// A million 1s: [`Matrix::scaled`] by 1.
    pub fn medium() -> Self {
        Self::scaled(1, 0)
    }

    /// Ten million 1s: [`Matrix::scaled`] by 10.
    pub fn large() -> Self {
        Self::scaled(10, 0)
    }

    /// The benchmark matrix of about `millions` million 1s, which take 8 bytes each.
    ///
    /// For each million it has 100,000 rows, 10,000 columns and 200,000 random 1s, and each of its
    /// 32 factors has 700 rows. A factor has 40 columns, and a tenth of its cells are dropped.
    ///
    /// # Panics
    /// If `millions` is 0 or the matrix does not fit in memory.
    pub fn scaled(millions: u16, seed: u64) -> Self {
        let times = |count: u32| count.saturating_mul(millions.into());
        let (rows, columns, height) = (times(100_000), times(10_000), times(700));
        let plan = Plan { rows, columns, rank: 32, height, width: 40, seed };
        let noise = 200_000 * u64::from(millions);
        plan.matrix(0.1, noise).expect("a matrix that fits in memory")
    }

    /// The error of the planted factors.
    pub fn error(&self) -> u64 {
        self.missed + self.extra
    }
}

impl Plan {
    /// Plants the factors, drops a share `dropped` of their cells and adds `noise` random 1s
    /// outside them (fewer, where a row has no 0 left).
    pub fn matrix(&self, dropped: f64, noise: u64) -> Result<Matrix, Error> {
        check_share(dropped)?;
        let mut random = Random::new(self.seed);
        let cells = u64::from(self.rows) * u64::from(self.columns);
        let noise = noise.min(cells);
        let mut ones = with_room(self.area().saturating_add(noise).min(cells))?;
        let factors = self.draw(self.rank, &mut random)?;

        let mut memberships = with_room(u64::from(self.rank) * u64::from(self.height))?;
        for (index, factor) in (0u32..).zip(&factors) {
            memberships.extend(factor.rows.iter().map(|&row| (row, index)));
        }
        memberships.sort_unstable();
        let mut memberships = memberships.into_iter().peekable();
        let mut noisy_rows = with_room(noise)?;
        noisy_rows.extend((0..noise).map(|_| random.below(self.rows)));
        noisy_rows.sort_unstable();
        let mut noisy_rows = noisy_rows.into_iter().peekable();

        // Going row by row, the last row that used each column is enough to tell a repeat.
        let mut last_row = with_room(self.columns.into())?;
        last_row.resize(self.columns as usize, u32::MAX);
        let (mut missed, mut extra) = (0, 0);
        for row in 0..self.rows {
            let mut claim = |column: u32| std::mem::replace(&mut last_row[column as usize], row) != row;
            let mut free = self.columns;
            while let Some((_, index)) = memberships.next_if(|&(member, _)| member == row) {
                for &column in factors[index as usize].columns.iter().filter(|&&column| claim(column)) {
                    free -= 1;
                    if random.chance(dropped) {
                        extra += 1;
                    } else {
                        ones.push((row, column));
                    }
                }
            }
            while noisy_rows.next_if_eq(&row).is_some() {
                if free > 0 {
                    let mut draws = std::iter::repeat_with(|| random.below(self.columns));
                    ones.extend(draws.find(|&column| claim(column)).map(|column| (row, column)));
                    free -= 1;
                    missed += 1;
                }
            }
        }
        random.shuffle(&mut ones);
        Ok(Matrix { factors, ones, missed, extra })
    }
}
