//! The Typed XOR DtM description length of Miettinen and Vreeken, in bits.

use libm::{lgamma, log2};

/// The counts that the description length depends on, besides the factors' sizes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Totals {
    pub rows: u64,
    pub columns: u64,
    pub ones: u64,
    /// Cells that some factor covers.
    pub covered: u64,
    /// The 1s among them.
    pub covered_ones: u64,
}

/// Rissanen's code for a positive integer.
fn integer_bits(number: u64) -> f64 {
    let terms = core::iter::successors(Some(log2(number as f64)), |&term| Some(log2(term)));
    log2(2.865_064) + terms.take_while(|&term| term > 0.0).sum::<f64>()
}

/// Says how many of `all` things are chosen, and which.
fn subset_bits(all: u64, chosen: u64) -> f64 {
    if all == 0 {
        return 0.0;
    }
    let log_factorial = |number: u64| lgamma(number as f64 + 1.0) / core::f64::consts::LN_2;
    log2(all as f64) + log_factorial(all) - log_factorial(chosen) - log_factorial(all - chosen)
}

impl Totals {
    /// The bits of one factor of this size.
    pub fn factor_bits(&self, rows: u32, columns: u32) -> f64 {
        subset_bits(self.rows, rows.into()) + subset_bits(self.columns, columns.into())
    }

    /// The bits that list the missed and the extra cells.
    pub fn error_bits(&self) -> f64 {
        let (missed, extra) = (self.ones - self.covered_ones, self.covered - self.covered_ones);
        if missed == 0 && extra == 0 {
            return 0.0;
        }
        subset_bits(self.rows * self.columns - self.covered, missed) + subset_bits(self.covered, extra)
    }

    /// The whole length, given each factor's numbers of rows and columns.
    pub fn bits(&self, factors: impl Iterator<Item = (u32, u32)>) -> f64 {
        let shorter = self.rows.min(self.columns);
        if shorter == 0 {
            return 0.0;
        }
        let header = integer_bits(self.rows) + integer_bits(self.columns) + log2(shorter as f64);
        let factors: f64 = factors.map(|(rows, columns)| self.factor_bits(rows, columns)).sum();
        header + factors + self.error_bits()
    }
}
