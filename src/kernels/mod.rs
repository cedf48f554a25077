//! Bit counting and scans. The only place that knows about CPUs.
//!
//! A routine is written once, as plain loops marked `#[inline(always)]`. [`Kernel::run`] compiles it once per
//! instruction set and picks the copy at run time.

mod dispatch;
mod lanes;
#[cfg(test)]
mod tests;

pub use dispatch::Kernel;
pub(crate) use lanes::{Bits, Lanes, add_where, add_where_either, equal_in_bucket, lanes_above, prefetch};
