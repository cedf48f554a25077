//! Alternating best responses.

use crate::error::Result;
use crate::kernels::Bits;
use crate::state::{Cells, Cover, Factor, Rule, Side};

/// Gives one side of a candidate exactly the lines that gain. Returns whether any moved.
pub(crate) fn respond(cover: &mut Cover, cells: &Cells, candidate: &mut Factor, side: Side) -> bool {
    let mut moved = false;
    while let Some((base, lanes)) = candidate.halves[side].next_flips(cover.kernel, Rule::Strict) {
        for lane in Bits(lanes) {
            cover.flip_candidate(cells, candidate, side, base + lane as u32);
        }
        moved = true;
    }
    moved
}

/// A candidate grown from one line until neither side wants to move.
pub(crate) fn grow(cover: &mut Cover, cells: &Cells, mut side: Side, seed: u32) -> Result<Factor> {
    let mut candidate = cover.candidate(cells)?;
    cover.flip_candidate(cells, &mut candidate, side, seed);
    while respond(cover, cells, &mut candidate, side.other()) {
        side = side.other();
    }
    Ok(candidate)
}
