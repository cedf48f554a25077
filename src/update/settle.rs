//! The paper's iterative update: flips that lower the cost, until there are none.

use crate::error::Result;
use crate::kernels::Bits;
use crate::progress::Pulse;
use crate::state::{Cells, Cover, Rule, Side};

/// One line moving into a factor or out of it.
#[derive(Clone, Copy)]
pub(crate) struct Flip {
    pub index: usize,
    pub side: Side,
    pub slot: u32,
}

/// Where settling goes on. It takes the columns of each factor in turn, then the rows, round and round, and within
/// each the lines by slot. So the order of flips follows from the factors and the cursor alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub side: Side,
    pub index: usize,
}

impl Cursor {
    pub const START: Self = Self { side: Side::Columns, index: 0 };

    /// Flips lines while `proceed`, which is asked before each, agrees. Returns whether none is left to flip.
    #[inline(never)]
    pub fn settle(&mut self, cover: &mut Cover, cells: &Cells, mut proceed: impl FnMut(&Cover, Flip) -> bool) -> bool {
        let mut at = *self;
        while cover.may_be_unsettled() {
            let side = at.side;
            let Some(index) = cover.first_unsettled(side, at.index) else {
                at = Self { side: side.other(), index: 0 };
                continue;
            };
            at.index = index + 1;
            while let Some((base, lanes)) = cover.next_flips(index, side, Rule::Strict) {
                for slot in Bits(lanes).map(|lane| base + lane as u32) {
                    if !proceed(cover, Flip { index, side, slot }) {
                        cover.revisit(index, side, slot);
                        return false;
                    }
                    cover.flip(cells, index, side, slot);
                    // Past this factor, so that a busy one cannot starve the rest.
                    *self = at;
                }
            }
        }
        *self = Self::START;
        true
    }

    /// Settles until `budget` work is spent; the last flip may overrun it.
    #[inline(always)]
    pub fn settle_within(&mut self, cover: &mut Cover, cells: &Cells, budget: u64) -> bool {
        // Most events queue nothing, and should not pay for a call.
        if !cover.may_be_unsettled() {
            *self = Self::START;
            return true;
        }
        let start = cover.work;
        self.settle(cover, cells, |cover, _| cover.work_since(start) < budget)
    }

    /// The same, for a long call that can be cancelled.
    pub fn settle_watched(
        &mut self,
        cover: &mut Cover,
        cells: &Cells,
        budget: u64,
        pulse: &mut Pulse<'_>,
    ) -> Result<bool> {
        let (start, mut counted, mut outcome) = (cover.work, cover.work, Ok(()));
        let settled = self.settle(cover, cells, |cover, _| {
            pulse.cost = cover.cost(cells);
            outcome = pulse.beat(cover.work_since(core::mem::replace(&mut counted, cover.work)));
            outcome.is_ok() && cover.work_since(start) < budget
        });
        outcome.map(|()| settled)
    }
}
