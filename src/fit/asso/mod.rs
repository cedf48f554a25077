//! Asso, and Asso+MDL, which keeps the prefix of Asso's factors with the shortest description.
//!
//! Each round picks the candidate with the highest gain. Most need no new count for that: a candidate's gain only
//! rises where a new factor covers 0s in its lines, so an old gain plus those 0s is a ceiling. Where that ceiling
//! would soon call for a new count, the exact change is worked out instead (`shift`).

mod candidates;
mod shift;

use core::cmp::Reverse;

use super::Best;
use super::buffer::Buffer;
use super::draft::Draft;
use super::tally::{Bar, Question, Tally};
use crate::error::Result;
use crate::memory::List;
use crate::objective::Costs;
use crate::sets::bit;
use crate::state::Side;
use candidates::Candidates;
use shift::{Strip, WIDTH};

pub(super) fn run(
    tally: &mut Tally<'_, '_>,
    best: &mut Best,
    side: Side,
    taus: impl Iterator<Item = u32>,
) -> Result<()> {
    let goal = best.goal;
    let (no_factors, mut draft) = (Draft::new(tally.matrix)?, Draft::new(tally.matrix)?);
    for tau in taus {
        draft.copy_from(&no_factors)?;
        let candidates = Candidates::new(tally, &no_factors, side, tau)?;
        let mut greedy = Greedy::new(tally, candidates, side, goal.costs)?;
        let (mut lowest, mut lowest_at) = (f64::INFINITY, 0);
        for rank in 1..=goal.rank {
            let Some(candidate) = greedy.pick(tally, &draft)? else { break };
            greedy.add(tally, &mut draft, candidate)?;
            let score = best.offer(&draft, tally)?;
            if score < lowest {
                (lowest, lowest_at) = (score, rank);
            } else if goal.by_length && rank > lowest_at + lowest_at / 4 + 10 {
                break;
            }
        }
    }
    Ok(())
}

/// A line's cells in the current draft.
#[derive(Clone, Copy)]
struct Load {
    open_ones: u32,
    /// Cells that would cost nothing to cover: 1s, and 0s that are covered already.
    free: u32,
    /// The 0s that the newest factor covered.
    new_zeros: u32,
}

struct Greedy<'a> {
    candidates: Candidates<'a>,
    side: Side,
    costs: Costs,
    bar: Bar,
    /// No candidate gains more than this.
    ceilings: List<i64>,
    /// The work of each candidate's last count, or 0.
    count_work: List<u64>,
    loads: List<Load>,
    /// The candidates whose ceiling gets the exact change, and how many of their lines the new factor has.
    shifted: List<(usize, usize)>,
    strip: Strip,
    order: List<usize>,
    spare: Buffer<u32>,
}

impl<'a> Greedy<'a> {
    fn new(tally: &Tally<'_, '_>, candidates: Candidates<'a>, side: Side, costs: Costs) -> Result<Self> {
        let (heap, lines) = (tally.matrix.heap(), &tally.matrix.lines[side]);
        let load = |line| Load { open_ones: lines.degree(line), free: lines.degree(line), new_zeros: 0 };
        let mut greedy = Self {
            ceilings: List::filled(heap, candidates.len(), i64::MAX)?,
            count_work: List::filled(heap, candidates.len(), 0)?,
            shifted: List::new(heap),
            strip: Strip::new(tally.matrix),
            candidates,
            side,
            costs,
            bar: Bar::of(costs),
            loads: List::collect(heap, (0..lines.len()).map(load))?,
            order: List::new(heap),
            spare: Buffer::new(tally.matrix)?,
        };
        greedy.update_ceilings(0, |_, _, _| false)?;
        Ok(greedy)
    }

    /// The first candidate with the highest gain, if any gains.
    fn pick(&mut self, tally: &mut Tally<'_, '_>, draft: &Draft) -> Result<Option<usize>> {
        let Self { candidates, ceilings, order, bar, side, .. } = self;
        let key = |candidate, gain: i64| candidates.precedence(candidate).map(|first| (gain, Reverse(first)));
        let (mut winner, mut to_beat) = (None, Some((0, Reverse(0))));
        let heavy = tally.matrix.lines[*side].heavy();
        tally.beat(4 * candidates.len() as u64)?;
        // Counting the most promising one first leaves few that need sorting.
        order.refill((0..candidates.len()).max_by_key(|&candidate| key(candidate, ceilings[candidate])))?;
        for _ in 0..2 {
            for &candidate in order.iter() {
                if key(candidate, ceilings[candidate]) <= to_beat {
                    break;
                }
                let given = candidates.lines(tally, candidate, &mut self.spare)?;
                if given.iter().any(|&line| line >= heavy) {
                    ceilings[candidate] = ceilings[candidate].min(ceiling_by_sizes(&self.loads, given, *bar));
                }
                if key(candidate, ceilings[candidate]) > to_beat {
                    let start = tally.pulse.work();
                    let counts = tally.count(Question { side: side.other(), given, draft, factor: None, bar: *bar })?;
                    ceilings[candidate] = counts.iter().map(|&count| bar.gain(count)).sum();
                    self.count_work[candidate] = tally.pulse.work() - start;
                }
                if key(candidate, ceilings[candidate]) > to_beat {
                    (winner, to_beat) = (Some(candidate), key(candidate, ceilings[candidate]));
                }
            }
            order.refill((0..candidates.len()).filter(|&candidate| key(candidate, ceilings[candidate]) > to_beat))?;
            order.sort_unstable_by_key(|&candidate| Reverse(key(candidate, ceilings[candidate])));
        }
        Ok(winner)
    }

    fn add(&mut self, tally: &mut Tally<'_, '_>, draft: &mut Draft, candidate: usize) -> Result<()> {
        let (side, bar) = (self.side, self.bar);
        let given = self.candidates.lines(tally, candidate, &mut self.spare)?;
        let factor = draft.start(side, given)?;
        let counts = tally.count(Question { side: side.other(), given, draft, factor: Some(factor), bar })?;
        draft.revise(factor, side.other(), counts, |count| bar.gain(count) > 0, |_| ());
        self.candidates.mark_used(candidate);

        self.spare.set(draft.members(factor, side.other()));
        self.loads.iter_mut().for_each(|load| load.new_zeros = 0);
        for count in tally.count(Question { side, given: &self.spare, draft, factor: Some(factor), bar })? {
            if draft.sets[side].get(factor, count.line as usize) {
                let Load { open_ones, free, .. } = self.loads[count.line as usize];
                self.loads[count.line as usize] =
                    Load { open_ones: open_ones - count.ones, free: free + count.zeros, new_zeros: count.zeros };
            }
        }
        // A ceiling that rises by about this factor's gain costs a count.
        let own = draft.shapes[factor].own;
        let (gain, strips) = (own.saving(self.costs) as f64, self.spare.len().div_ceil(WIDTH) as u64);
        let has_room = self.loads.len() as u64 * WIDTH as u64 <= 8 * tally.matrix.ones();
        let is_worth_a_shift = |lines: u64, rise: i64, count_work: u64| {
            has_room && (strips * (lines + 64)) as f64 * gain < 4.0 * count_work as f64 * gain.min(rise as f64)
        };
        tally.beat(self.update_ceilings(own.zeros(), is_worth_a_shift)?)?;
        self.shift_ceilings(tally, draft, factor)
    }

    /// Takes in a factor that covered `new_zeros` 0s, and returns the work.
    fn update_ceilings(&mut self, new_zeros: u64, is_worth_a_shift: impl Fn(u64, i64, u64) -> bool) -> Result<u64> {
        let price = |cost: u32, cells: u64| i64::from(cost).saturating_mul(cells as i64);
        let mut work = 0;
        self.shifted.clear();
        for (candidate, ceiling) in self.ceilings.iter_mut().enumerate() {
            let Some(lines) = self.candidates.stored(candidate) else {
                *ceiling = ceiling.saturating_add(price(self.bar.extra, new_zeros));
                continue;
            };
            let loads = lines.iter().map(|&line| self.loads[line as usize]);
            let (ones, zeros) =
                loads.fold((0, 0), |sum, load| (sum.0 + u64::from(load.open_ones), sum.1 + u64::from(load.new_zeros)));
            let rise = price(self.bar.extra, zeros);
            if is_worth_a_shift(lines.len() as u64, rise, self.count_work[candidate]) {
                self.shifted.push((candidate, 0))?;
            } else {
                *ceiling = ceiling.saturating_add(rise).min(price(self.bar.miss, ones));
            }
            work += lines.len() as u64;
        }
        Ok(work)
    }

    /// Moves the ceilings in `shifted` by just what `factor`, whose crossing lines are in `spare`, has changed.
    fn shift_ceilings(&mut self, tally: &mut Tally<'_, '_>, draft: &Draft, factor: usize) -> Result<()> {
        if self.shifted.is_empty() {
            return Ok(());
        }
        let members = draft.sets[self.side].row(factor);
        for (candidate, inside) in self.shifted.iter_mut() {
            *inside =
                self.candidates.partition(*candidate, |line| members[line as usize / 64] & bit(line as usize) != 0);
        }
        for crossing in self.spare.chunks(WIDTH) {
            self.strip.fill(tally.matrix, draft, factor, self.side, crossing)?;
            tally.beat(16 * self.loads.len() as u64)?;
            for &(candidate, inside) in self.shifted.iter() {
                let lines = self.candidates.stored(candidate).unwrap_or_default();
                self.ceilings[candidate] +=
                    self.strip.shift(tally.kernel, self.costs, &lines[..inside], &lines[inside..]);
                tally.beat(lines.len() as u64 + 64)?;
            }
        }
        Ok(())
    }
}

/// The gain of `lines` if their 1s lined up as well as their numbers allow. It rules out the many candidates of sparse
/// data that add a light line to a heavy one.
fn ceiling_by_sizes(loads: &[Load], lines: &[u32], bar: Bar) -> i64 {
    let loads = || lines.iter().map(|&line| loads[line as usize]);
    let gain = |crossing: u32| -> i128 {
        let ones: u64 = loads().map(|load| u64::from(load.open_ones.min(crossing))).sum();
        let zeros: u64 = loads().map(|load| u64::from(crossing.saturating_sub(load.free))).sum();
        i128::from(bar.miss) * i128::from(ones) - i128::from(bar.extra) * i128::from(zeros)
    };
    // The gain is concave in the number of crossing lines.
    let (mut low, mut high) = (0, loads().map(|load| load.open_ones).max().unwrap_or(0));
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) = if gain(middle + 1) > gain(middle) { (middle + 1, high) } else { (low, middle) };
    }
    gain(low) as i64
}
