//! How much a new factor changes the gains of candidates.
//!
//! Only the factor's own crossing lines are affected, and counting on those alone is far cheaper than a full count.

use crate::error::Result;
use crate::fit::draft::Draft;
use crate::fit::matrix::Matrix;
use crate::kernels::Kernel;
use crate::memory::List;
use crate::objective::Costs;
use crate::sets::set_bits;
use crate::state::Side;

/// The crossing lines that are counted at once.
pub(super) const WIDTH: usize = 64;

/// An uncovered 1 counts in the low byte and an uncovered 0 in the high one, so one addition does both.
const ONE: u16 = 1;
const ZERO: u16 = 1 << 8;

/// The cells of all lines in a few crossing lines, as they were before a factor was added.
pub(super) struct Strip {
    lines: List<[u16; WIDTH]>,
    /// For each factor, which of the crossing lines it has.
    crossings: List<u64>,
}

impl Strip {
    pub fn new(matrix: &Matrix) -> Self {
        Self { lines: List::new(matrix.heap()), crossings: List::new(matrix.heap()) }
    }

    /// Takes up to `WIDTH` `crossing` lines of `factor`.
    pub fn fill(&mut self, matrix: &Matrix, draft: &Draft, factor: usize, side: Side, crossing: &[u32]) -> Result<()> {
        self.lines.clear();
        let zeros = core::array::from_fn(|lane| if lane < crossing.len() { ZERO } else { 0 });
        self.lines.resize(matrix.lines[side].len() as usize, zeros)?;
        self.crossings.clear();
        self.crossings.resize(draft.places(), 0)?;
        for (lane, &other) in crossing.iter().enumerate() {
            matrix.lines[side.other()].ones(other).iter().for_each(|&line| self.lines[line as usize][lane] = ONE);
            draft.factors_of(side.other(), other).for_each(|factor| self.crossings[factor] |= 1 << lane);
        }
        self.crossings[factor] = 0;
        for (line, cells) in (0..).zip(self.lines.iter_mut()) {
            let covered = draft.factors_of(side, line).fold(0, |covered, factor| covered | self.crossings[factor]);
            set_bits(&[covered]).for_each(|lane| cells[lane] = 0);
        }
        Ok(())
    }

    /// The change in the gain of a candidate, whose lines are `inside` the factor or `outside`.
    pub fn shift(&self, kernel: Kernel, costs: Costs, inside: &[u32], outside: &[u32]) -> i64 {
        kernel.run(
            #[inline(always)]
            || {
                let mut gains = [0; WIDTH];
                let after = self.add(&mut gains, costs, outside);
                after - self.add(&mut gains, costs, inside)
            },
        )
    }

    /// Adds what each crossing line gains in `lines`, and returns the sum of the positive gains.
    #[inline(always)]
    fn add(&self, gains: &mut [i32; WIDTH], costs: Costs, lines: &[u32]) -> i64 {
        for lines in lines.chunks(u8::MAX.into()) {
            let mut counts = [0u16; WIDTH];
            for &line in lines {
                let cells = &self.lines[line as usize];
                for lane in 0..WIDTH {
                    counts[lane] = counts[lane].wrapping_add(cells[lane]);
                }
            }
            for (gain, count) in gains.iter_mut().zip(counts) {
                *gain += costs.miss as i32 * i32::from(count % ZERO) - costs.extra as i32 * i32::from(count / ZERO);
            }
        }
        gains.iter().map(|&gain| i64::from(gain.max(0))).sum()
    }
}
