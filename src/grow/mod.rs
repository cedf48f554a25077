//! Growing candidate factors on the uncovered 1s.

mod candidate;
mod seeds;

pub(crate) use candidate::{Seed, grow};
pub(crate) use seeds::{heaviest_line, random_line};
