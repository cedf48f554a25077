//! The flips since someone last looked, so that the Bloom filter can follow them without a scan.

use super::Side;
use crate::error::Result;
use crate::memory::{Heap, List};

/// A factor's index, and the side and slot of a line that joined or left it. The flip may have been undone since.
pub(crate) type Noted = (u32, Side, u32);

/// Notes nothing until it is restarted, and gives up on anything but a few flips. It never allocates while it notes.
pub(crate) struct Journal {
    flips: List<Noted>,
    /// How many more flips it can note, plus one; 0 once it has given up.
    room: usize,
}

impl Journal {
    pub fn new(heap: &Heap) -> Self {
        Self { flips: List::new(heap), room: 0 }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, index: usize, side: Side, slot: u32) {
        if self.room > 0 {
            self.room -= 1;
            if self.room > 0 && self.flips.push((index as u32, side, slot)).is_err() {
                self.give_up();
            }
        }
    }

    /// For a change that is no flip, such as a factor that comes or goes.
    #[inline(always)]
    pub fn give_up(&mut self) {
        self.room = 0;
    }

    /// Every change of the factors since the restart, or `None` if it has given up.
    #[inline(always)]
    pub fn flips(&self) -> Option<&[Noted]> {
        (self.room > 0).then_some(&self.flips)
    }

    /// Forgets all, and notes up to `flips` from now on.
    pub fn restart(&mut self, flips: usize) -> Result<()> {
        self.flips.clear();
        self.flips.reserve(flips).map(|()| self.room = 1 + flips)
    }
}
