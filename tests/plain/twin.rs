//! The paper's method as the paper tells it: a stored product, and every gain counted afresh from it.

use std::collections::BTreeSet;

use dbmf::{Options, Side};

/// A row and a column.
pub type Cell = [usize; 2];
/// The rows and the columns of a factor.
pub type Members = [BTreeSet<usize>; 2];

pub fn cell_at(side: Side, line: usize, crossing: usize) -> Cell {
    if side == Side::Rows { [line, crossing] } else { [crossing, line] }
}

pub fn cells_of([rows, columns]: &Members) -> impl Iterator<Item = Cell> {
    rows.iter().flat_map(move |&row| columns.iter().map(move |&column| [row, column]))
}

/// A matrix of a fixed size, and factors of it.
pub struct Twin {
    pub options: Options,
    size: [usize; 2],
    ones: Vec<Vec<bool>>,
    /// How many factors cover each cell.
    product: Vec<Vec<u32>>,
    factors: Vec<Members>,
}

impl Twin {
    pub fn new(size: [usize; 2], options: Options) -> Self {
        let (ones, product) = (vec![vec![false; size[1]]; size[0]], vec![vec![0; size[1]]; size[0]]);
        Self { options, size, ones, product, factors: Vec::new() }
    }

    pub fn lines(&self, side: Side) -> std::ops::Range<usize> {
        0..self.size[side as usize]
    }

    pub fn is_one(&self, [row, column]: Cell) -> bool {
        self.ones[row][column]
    }

    pub fn covers(&self, [row, column]: Cell) -> u32 {
        self.product[row][column]
    }

    pub fn factors(&self) -> &[Members] {
        &self.factors
    }

    pub fn ones_of(&self, side: Side, line: usize) -> Vec<usize> {
        self.lines(side.other()).filter(|&crossing| self.is_one(cell_at(side, line, crossing))).collect()
    }

    pub fn factors_of(&self, side: Side, line: usize) -> Vec<usize> {
        (0..self.factors.len()).filter(|&factor| self.holds(factor, side, line)).collect()
    }

    pub fn exists(&self, side: Side, line: usize) -> bool {
        !self.ones_of(side, line).is_empty() || !self.factors_of(side, line).is_empty()
    }

    pub fn holds(&self, factor: usize, side: Side, line: usize) -> bool {
        self.factors[factor][side as usize].contains(&line)
    }

    /// Replaces the factors, leaving out those with an empty side.
    pub fn set_factors(&mut self, mut factors: Vec<Members>) {
        factors.retain(|members| members.iter().all(|lines| !lines.is_empty()));
        if factors != self.factors {
            self.factors.iter().flat_map(cells_of).for_each(|[row, column]| self.product[row][column] -= 1);
            self.factors = factors;
            self.factors.iter().flat_map(cells_of).for_each(|[row, column]| self.product[row][column] += 1);
        }
    }

    fn drop_empty_factors(&mut self) {
        self.factors.retain(|members| members.iter().all(|lines| !lines.is_empty()));
    }

    /// The cells that a factor covers of a line, or would if the line were in it.
    fn cells_along(&self, factor: usize, side: Side, line: usize) -> impl Iterator<Item = Cell> {
        self.factors[factor][side.other() as usize].iter().map(move |&crossing| cell_at(side, line, crossing))
    }

    /// The paper's `cover` function, with costs, over some cells.
    fn value(&self, cells: impl Iterator<Item = Cell>) -> i64 {
        let (miss, extra) = (i64::from(self.options.miss_cost), i64::from(self.options.extra_cost));
        cells.map(|cell| if self.is_one(cell) { miss } else { -extra }).sum()
    }

    pub fn gain(&self, factor: usize, side: Side, line: usize) -> i64 {
        let own = u32::from(self.holds(factor, side, line));
        self.value(self.cells_along(factor, side, line).filter(|&cell| self.covers(cell) == own))
    }

    pub fn worth(&self, factor: usize) -> i64 {
        self.value(cells_of(&self.factors[factor]).filter(|&cell| self.covers(cell) == 1))
    }

    fn may_belong(&self, factor: usize, side: Side, line: usize) -> bool {
        !self.options.tiling || self.cells_along(factor, side, line).all(|cell| self.is_one(cell))
    }

    fn flip(&mut self, factor: usize, side: Side, line: usize) {
        let lines = &mut self.factors[factor][side as usize];
        let joined = lines.insert(line) || !lines.remove(&line);
        for [row, column] in self.cells_along(factor, side, line).collect::<Vec<_>>() {
            self.product[row][column] = self.product[row][column].wrapping_add_signed(if joined { 1 } else { -1 });
        }
    }

    /// Flips the lines that `wanted` picks, and says whether there were any.
    fn flip_where(&mut self, factor: usize, side: Side, wanted: fn(&Self, usize, Side, usize) -> bool) -> bool {
        let mut any = false;
        for line in self.lines(side) {
            if wanted(self, factor, side, line) {
                self.flip(factor, side, line);
                any = true;
            }
        }
        any
    }

    /// Sets a cell and leaves the factors alone. Says whether it was 0.
    pub fn set(&mut self, [row, column]: Cell) -> bool {
        !std::mem::replace(&mut self.ones[row][column], true)
    }

    fn extends_to(&self, factor: usize, side: Side, line: usize) -> bool {
        !self.holds(factor, side, line) && self.gain(factor, side, line) >= 0 && self.may_belong(factor, side, line)
    }

    /// Algorithm 1, for a cell that has just been set.
    pub fn update_online(&mut self, cell: Cell) {
        if self.covers(cell) > 0 {
            return;
        }
        let mut best = None;
        for factor in 0..self.factors.len() {
            for side in Side::BOTH {
                let (line, crossing) = (cell[side as usize], cell[side.other() as usize]);
                if self.holds(factor, side.other(), crossing) && self.extends_to(factor, side, line) {
                    let gain = self.gain(factor, side, line);
                    if best.is_none_or(|(most, _, _)| gain > most) {
                        best = Some((gain, factor, side));
                    }
                }
            }
        }
        if let Some((_, factor, side)) = best {
            self.flip(factor, side, cell[side as usize]);
            let mut extend = |side| self.flip_where(factor, side, Self::extends_to);
            while extend(side.other()) | extend(side) {}
        }
    }

    /// Whether refinement would move this line: it belongs exactly if it gains.
    pub fn is_misplaced(&self, factor: usize, side: Side, line: usize) -> bool {
        self.holds(factor, side, line) != (self.gain(factor, side, line) > 0 && self.may_belong(factor, side, line))
    }

    /// The iterative update: the columns of each factor, then the rows, until nothing moves.
    pub fn refine(&mut self) {
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for side in [Side::Columns, Side::Rows] {
                for factor in 0..self.factors.len() {
                    moved |= self.flip_where(factor, side, Self::is_misplaced);
                }
            }
        }
        self.drop_empty_factors();
    }

    /// Clears a cell, and says whether it was 1. In tiling, the line that loses less leaves each covering factor.
    pub fn clear(&mut self, cell @ [row, column]: Cell) -> bool {
        for factor in 0..self.factors.len() {
            if self.options.tiling && self.holds(factor, Side::Rows, row) && self.holds(factor, Side::Columns, column) {
                let loss = |side: &Side| self.gain(factor, *side, cell[*side as usize]);
                let side = Side::BOTH.into_iter().min_by_key(loss).unwrap();
                self.flip(factor, side, cell[side as usize]);
            }
        }
        self.drop_empty_factors();
        std::mem::take(&mut self.ones[row][column])
    }

    /// Erases a line, and says whether there was one.
    pub fn clear_line(&mut self, side: Side, line: usize) -> bool {
        let existed = self.exists(side, line);
        for factor in self.factors_of(side, line) {
            self.flip(factor, side, line);
        }
        for crossing in self.lines(side.other()) {
            let [row, column] = cell_at(side, line, crossing);
            self.ones[row][column] = false;
        }
        self.drop_empty_factors();
        existed
    }

    /// Takes new settings. A lower rank drops the factors that are worth least.
    pub fn set_options(&mut self, options: Options) {
        self.options = options;
        while self.factors.len() > options.rank.most() as usize {
            let mut rest = self.factors.clone();
            rest.remove((0..rest.len()).min_by_key(|&factor| self.worth(factor)).unwrap());
            self.set_factors(rest);
        }
    }

    pub fn covers_a_zero(&self, factors: &[Members]) -> bool {
        factors.iter().flat_map(cells_of).any(|cell| !self.is_one(cell))
    }
}
