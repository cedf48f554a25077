//! Algorithm 1 of the paper: factors only ever grow.

use crate::kernels::Bits;
use crate::sets::set_bits;
use crate::state::{Cell, Cells, Cover, Rule, Side};

/// Extends the factor that gains most by covering a new, uncovered 1, and then as far as it loses nothing.
#[inline(never)]
pub(crate) fn extend(cover: &mut Cover, cells: &Cells, cell: Cell) {
    let Some((index, side)) = best_extension(cover, cell) else { return };
    cover.flip(cells, index, side, cell[side]);
    let mut extend_along = |side: Side| {
        let mut grew = false;
        while let Some((base, lanes)) = cover.next_flips(index, side, Rule::Extend) {
            Bits(lanes).for_each(|lane| cover.flip(cells, index, side, base + lane as u32));
            grew = true;
        }
        grew
    };
    while extend_along(side.other()) | extend_along(side) {}
}

/// The factor, the first of equals, and the side on which it would take the cell's line.
fn best_extension(cover: &Cover, cell: Cell) -> Option<(usize, Side)> {
    let mut best = (-1, 0, Side::Rows);
    for side in Side::BOTH {
        for index in set_bits(cover.mask(side.other(), cell[side.other()])) {
            let half = &cover.factor(index).halves[side];
            let gain = half.gain(cell[side]);
            if (gain > best.0 || (gain == best.0 && index < best.1)) && half.admits(cell[side]) {
                best = (gain, index, side);
            }
        }
    }
    (best.0 >= 0).then_some((best.1, best.2))
}
