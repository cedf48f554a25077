//! The Bloom filter of the factors' memberships, which `docs/bloom.md` describes.
//!
//! A [`Bloom`] answers questions. A model's is kept current by a `Keeper`; a host's own comes from a blob.

mod bits;
mod blob;
mod filter;
mod keeper;

pub use filter::{Bloom, BloomStats, MAX_BLOOM_RATE, MIN_BLOOM_RATE};
pub(crate) use keeper::Keeper;
