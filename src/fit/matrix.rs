//! A copy of the cells, packed for batch work.

use core::cmp::Reverse;

use super::table::{Table, write_bits};
use crate::error::Result;
use crate::memory::{Heap, List};
use crate::objective::Totals;
use crate::progress::Pulse;
use crate::state::{Cells, Pair, Side};

/// The words that are worked on at once. Every set of lines is padded to whole chunks.
pub(super) const CHUNK: usize = 4;
/// The lines in one chunk.
pub(super) const CHUNK_LINES: usize = 64 * CHUNK;

/// A line is also kept as a bitmap if that takes no more than this many words for each of its 1s.
const WORDS_PER_ONE: usize = 2;

/// The lines of one side that have a 1. They are numbered by falling number of 1s, then by slot, so that a scan can
/// stop at the first line that is too light to matter.
pub(super) struct Lines {
    slots: List<u32>,
    starts: List<usize>,
    ones: List<u32>,
    /// The first `heavy` lines again, as bits.
    bitmaps: Table,
    heavy: u32,
}

impl Lines {
    fn sized(cells: &Cells, side: Side) -> Result<Self> {
        let (heap, degree) = (cells.heap(), |slot| cells.line(side, slot).len());
        let used = (0..cells.slots(side)).map(|slot| (Reverse(degree(slot)), slot)).filter(|line| line.0.0 > 0);
        let mut order = List::collect(heap, used)?;
        order.sort_unstable();
        let mut starts = List::filled(heap, order.len() + 1, 0)?;
        for (line, (Reverse(degree), _)) in order.iter().enumerate() {
            starts[line + 1] = starts[line] + *degree as usize;
        }
        let ones = List::filled(heap, starts[order.len()], 0)?;
        let slots = List::collect(heap, order.iter().map(|line| line.1))?;
        Ok(Self { slots, starts, ones, bitmaps: Table::new(heap, 0, 0)?, heavy: 0 })
    }

    /// Fills in the 1s from each of the `crossing` lines of the other side in turn, which leaves them sorted.
    fn transpose<I: Iterator<Item = u32>>(
        &mut self,
        crossing: u32,
        ones_of: impl Fn(u32) -> I,
        pulse: &mut Pulse<'_>,
    ) -> Result<()> {
        let mut ends = List::collect(self.ones.heap(), self.starts.iter().copied())?;
        for other in 0..crossing {
            let written = ones_of(other).fold(0, |written, line| {
                self.ones[ends[line as usize]] = other;
                ends[line as usize] += 1;
                written + 1
            });
            pulse.beat(written)?;
        }
        Ok(())
    }

    fn add_bitmaps(&mut self, stride: usize) -> Result<()> {
        let is_heavy = |&line: &u32| stride.div_ceil(WORDS_PER_ONE) <= self.degree(line) as usize;
        let heavy = (0..self.len()).take_while(is_heavy).count();
        let mut bitmaps = Table::new(self.ones.heap(), heavy, stride)?;
        for line in 0..heavy {
            write_bits(bitmaps.row_mut(line), self.ones(line as u32));
        }
        (self.bitmaps, self.heavy) = (bitmaps, heavy as u32);
        Ok(())
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.slots.len() as u32
    }

    /// The words in a set of these lines.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.slots.len().div_ceil(CHUNK_LINES) * CHUNK
    }

    /// Where the model keeps this line.
    pub fn slot(&self, line: u32) -> u32 {
        self.slots[line as usize]
    }

    /// The lines of the other side where this one has a 1, ascending.
    #[inline(always)]
    pub fn ones(&self, line: u32) -> &[u32] {
        &self.ones[self.starts[line as usize]..self.starts[line as usize + 1]]
    }

    #[inline(always)]
    pub fn degree(&self, line: u32) -> u32 {
        (self.starts[line as usize + 1] - self.starts[line as usize]) as u32
    }

    /// The same 1s as bits, unless the line is too light for that.
    #[inline(always)]
    pub fn bitmap(&self, line: u32) -> Option<&[u64]> {
        (line < self.heavy).then(|| self.bitmaps.row(line as usize))
    }

    /// The lines below this have a bitmap.
    #[inline(always)]
    pub fn heavy(&self) -> u32 {
        self.heavy
    }

    /// The line and the crossing line of the 1 with this number.
    pub fn nth_one(&self, index: usize) -> (u32, u32) {
        (self.starts.partition_point(|&start| start <= index) as u32 - 1, self.ones[index])
    }
}

pub(super) struct Matrix {
    pub lines: Pair<Lines>,
}

impl Matrix {
    pub fn new(cells: &Cells, pulse: &mut Pulse<'_>) -> Result<Self> {
        let mut rows = Lines::sized(cells, Side::Rows)?;
        let mut columns = Lines::sized(cells, Side::Columns)?;
        let mut column_at = List::filled(cells.heap(), cells.slots(Side::Columns) as usize, 0)?;
        (0..columns.len()).for_each(|column| column_at[columns.slot(column) as usize] = column);
        let ones_of = |row| cells.line(Side::Rows, rows.slot(row)).iter().map(|slot| column_at[slot as usize]);
        columns.transpose(rows.len(), ones_of, pulse)?;
        rows.transpose(columns.len(), |column| columns.ones(column).iter().copied(), pulse)?;
        rows.add_bitmaps(columns.stride())?;
        columns.add_bitmaps(rows.stride())?;
        Ok(Self { lines: Pair([rows, columns]) })
    }

    pub fn heap(&self) -> &Heap {
        self.lines[Side::Rows].ones.heap()
    }

    pub fn ones(&self) -> u64 {
        self.lines[Side::Rows].ones.len() as u64
    }

    /// The counts of a factorization that covers `ones` 1s and `zeros` 0s.
    pub fn totals(&self, ones: u64, zeros: u64) -> Totals {
        let Pair([rows, columns]) = Pair::from_fn(|side| self.lines[side].len().into());
        Totals { rows, columns, ones: self.ones(), covered: ones + zeros, covered_ones: ones }
    }
}
