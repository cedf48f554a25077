//! The questions that a filter answers.

use super::bits::{BitArray, LineHash};
use crate::memory::List;
use crate::state::{Id, Side};

/// The lowest false-positive rate that can be set.
pub const MIN_BLOOM_RATE: f64 = 1e-6;
/// The highest false-positive rate that can be set.
pub const MAX_BLOOM_RATE: f64 = 0.5;

/// The factors' memberships as a Bloom filter: "no" is certain, and "maybe" is wrong at a set rate.
///
/// [`Model::bloom`](crate::Model::bloom) lends one that follows its model. [`Bloom::load`] makes one from a blob, which
/// needs neither the model nor the data. Questions never allocate, and any number of threads may ask at once.
pub struct Bloom {
    pub(super) bits: BitArray,
    /// The ids of the living factors, rising.
    pub(super) factors: List<u64>,
    pub(super) rate: f64,
    pub(super) memberships: u64,
    pub(super) events: u64,
}

/// A filter's size and rates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BloomStats {
    /// The false-positive rate per membership that the host set.
    pub rate: f64,
    /// The rate now, for a line that was never in the factor. It passes `rate` only when memory has run out.
    pub expected_rate: f64,
    /// The rows and columns of all factors, added up.
    pub memberships: u64,
    /// The length of the bit array.
    pub bits: u64,
    /// How many factors there are.
    pub rank: u32,
    /// The model's [`events`](crate::Stats::events) that it reflects.
    pub events: u64,
}

impl Bloom {
    /// False only if the line is not in the factor with this id. A factor that does not exist holds nothing.
    #[inline]
    pub fn may_contain<'i>(&self, factor: u64, side: Side, id: impl Into<Id<'i>>) -> bool {
        self.bits.may_hold(factor, LineHash::of(side, id.into())) && self.factors.binary_search(&factor).is_ok()
    }

    /// False only if no factor covers the cell. It is wrong about as often as `rate` times the factors of its two lines.
    pub fn may_cover<'i>(&self, row: impl Into<Id<'i>>, column: impl Into<Id<'i>>) -> bool {
        let (row, column) = (LineHash::of(Side::Rows, row.into()), LineHash::of(Side::Columns, column.into()));
        self.factors.iter().any(|&factor| self.bits.may_hold(factor, row) && self.bits.may_hold(factor, column))
    }

    /// The ids of the factors, rising.
    pub fn factors(&self) -> &[u64] {
        &self.factors
    }

    #[cfg(feature = "ffi")]
    pub(crate) fn heap(&self) -> &crate::memory::Heap {
        self.factors.heap()
    }

    /// Its size and rates.
    pub fn stats(&self) -> BloomStats {
        let Self { rate, memberships, events, .. } = *self;
        let (bits, rank) = (self.bits.len(), self.factors.len() as u32);
        BloomStats { rate, expected_rate: self.bits.rate(), memberships, bits, rank, events }
    }
}

impl core::fmt::Debug for Bloom {
    fn fmt(&self, out: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        out.debug_tuple("Bloom").field(&self.stats()).finish()
    }
}
