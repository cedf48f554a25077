//! The stored format, which `docs/formats.md` describes.

pub(crate) mod frames;
mod load;
mod save;

pub(crate) use load::load;
pub(crate) use save::save;

use crate::state::{Cells, Side};

const MAGIC: [u8; 8] = *b"dbmfSNAP";
const VERSION: u32 = 1;

/// What a slot holds.
const FREE: u64 = 0;
const KEY: u64 = 1;
const NAME: u64 = 2;

/// The side whose lines list the 1s: the longer one, so that its sets are short and their slots small.
fn listing_side(cells: &Cells) -> Side {
    if cells.slots(Side::Rows) >= cells.slots(Side::Columns) { Side::Rows } else { Side::Columns }
}
