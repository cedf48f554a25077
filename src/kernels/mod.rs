//! Bit counting and scans. The only place that knows about CPUs.
//!
//! A routine is written once, as plain loops marked `#[inline(always)]`. [`Kernel::run`] compiles it once per
//! instruction set and picks the copy at run time.

#[cfg_attr(all(target_arch = "x86_64", target_feature = "sse2"), path = "x86.rs")]
#[cfg_attr(not(all(target_arch = "x86_64", target_feature = "sse2")), path = "portable.rs")]
mod arch;
mod dispatch;
mod lanes;
mod sort;
#[cfg(test)]
mod tests;

pub use dispatch::Kernel;
pub(crate) use lanes::{Bits, Lanes, equal_in_bucket, prefetch};
