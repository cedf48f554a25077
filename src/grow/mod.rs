//! Growing candidate factors on the uncovered 1s.

mod respond;
mod seeds;

pub(crate) use respond::grow;
pub(crate) use seeds::{heaviest_line, random_line};
