//! Sets of slots, each shaped for one use.

mod bitmap;
mod cuckoo;
mod index_set;
#[cfg(test)]
mod tests;

pub(crate) use bitmap::{BLOCK, Marks, SlotSet, bit, set_bits};
pub(crate) use index_set::{IndexSet, Stored, Use};
