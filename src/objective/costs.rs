//! The price of each kind of error.

/// The largest `miss_cost` or `extra_cost`.
pub const MAX_COST: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Costs {
    pub miss: u32,
    pub extra: u32,
    /// No 0 may be covered.
    pub tiling: bool,
}

impl Costs {
    /// The most lines on one side. It keeps every line's score within an `i32`, and every cost within an `i64`.
    pub fn max_lines(self) -> u32 {
        i32::MAX as u32 / (self.miss + self.extra)
    }

    pub fn of(self, missed: u64, extra: u64) -> u64 {
        u64::from(self.miss) * missed + u64::from(self.extra) * extra
    }

    /// What covering `cells` uncovered cells saves, if `ones` of them are 1s.
    #[inline(always)]
    pub fn saving(self, cells: u64, ones: u64) -> i64 {
        i64::from(self.miss) * ones as i64 - i64::from(self.extra) * (cells - ones) as i64
    }
}
