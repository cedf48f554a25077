//! What a factorization is judged by: its cost, and its description length.

mod area;
mod costs;
mod length;

pub(crate) use area::Area;
pub(crate) use costs::Costs;
pub use costs::MAX_COST;
pub(crate) use length::Totals;
