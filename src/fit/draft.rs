//! A factorization in the making: memberships as bits, with no counts to keep up.

use super::matrix::Matrix;
use super::table::Table;
use crate::error::Result;
use crate::kernels::Bits;
use crate::memory::List;
use crate::objective::{Area, Costs};
use crate::sets::set_bits;
use crate::state::{Pair, Side};

/// A line against a set of crossing lines: its 1s and 0s there that no other factor covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Count {
    pub line: u32,
    pub ones: u32,
    pub zeros: u32,
}

impl Count {
    #[inline(always)]
    fn area(self) -> Area {
        Area { cells: u64::from(self.ones) + u64::from(self.zeros), ones: self.ones.into() }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Shape {
    pub len: Pair<u32>,
    /// Every member is below this.
    pub end: Pair<u32>,
    /// The cells that only this factor covered when it was last revised.
    pub own: Area,
    /// Changes with the members, so that a copy can skip the factors that it already has.
    stamp: u64,
}

pub(super) struct Draft {
    /// For each line, its factors.
    pub masks: Pair<Table>,
    /// For each factor, its lines.
    pub sets: Pair<Table>,
    pub shapes: List<Shape>,
    pub covered: Area,
    stamps: u64,
}

impl Draft {
    pub fn new(matrix: &Matrix) -> Result<Self> {
        let heap = matrix.heap();
        let masks = |side| Table::new(heap, matrix.lines[side].len() as usize, 1);
        let sets = |side| Table::new(heap, 0, matrix.lines[side].stride());
        Ok(Self {
            masks: Pair([masks(Side::Rows)?, masks(Side::Columns)?]),
            sets: Pair([sets(Side::Rows)?, sets(Side::Columns)?]),
            shapes: List::new(heap),
            covered: Area::default(),
            stamps: 0,
        })
    }

    /// The places for factors, some of which may be empty.
    pub fn places(&self) -> usize {
        self.shapes.len()
    }

    fn add_place(&mut self) -> Result<usize> {
        let place = self.places();
        for side in Side::BOTH {
            self.masks[side].widen(place / 64 + 1)?;
            self.sets[side].resize(place + 1)?;
        }
        self.shapes.push(Shape::default())?;
        Ok(place)
    }

    /// The places whose factor covers something.
    pub fn factors(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.places()).filter(|&factor| !self.shapes[factor].len.0.contains(&0))
    }

    pub fn rank(&self) -> usize {
        self.factors().count()
    }

    #[inline(always)]
    pub fn members(&self, factor: usize, side: Side) -> impl Iterator<Item = u32> {
        let words = (self.shapes[factor].end[side] as usize).div_ceil(64);
        set_bits(&self.sets[side].row(factor)[..words]).map(|line| line as u32)
    }

    #[inline(always)]
    pub fn factors_of(&self, side: Side, line: u32) -> impl Iterator<Item = usize> {
        set_bits(self.masks[side].row(line as usize))
    }

    #[inline(always)]
    pub fn covers(&self, side: Side, line: u32, crossing: u32) -> bool {
        let other = self.masks[side.other()].row(crossing as usize);
        self.masks[side].row(line as usize).iter().zip(other).any(|(mask, other)| mask & other != 0)
    }

    /// Starts a factor from the lines of one side. It covers nothing until the other side is revised.
    pub fn start(&mut self, side: Side, lines: &[u32]) -> Result<usize> {
        let empty = self.shapes.iter().position(|shape| shape.len == Pair([0, 0]));
        let factor = empty.map_or_else(|| self.add_place(), Ok)?;
        lines.iter().for_each(|&line| self.toggle(factor, side, line));
        Ok(factor)
    }

    /// Chooses the members on one side anew, given the `counts` of all that are members or may become one, and tells
    /// `flipped` the factors of each line that joins or leaves. A factor that is left with none is emptied.
    pub fn revise(
        &mut self,
        factor: usize,
        side: Side,
        counts: &[Count],
        mut is_member: impl FnMut(Count) -> bool,
        mut flipped: impl FnMut(&[u64]),
    ) {
        let (mut before, mut own, mut end) = (Area::default(), Area::default(), 0);
        for &count in counts {
            let (was, is) = (self.sets[side].get(factor, count.line as usize), is_member(count));
            before.shift(if was { count } else { Count::default() }.area(), 1);
            own.shift(if is { count } else { Count::default() }.area(), 1);
            end = end.max(if is { count.line + 1 } else { 0 });
            if was != is {
                self.toggle(factor, side, count.line);
                flipped(self.masks[side].row(count.line as usize));
            }
        }
        self.covered.ones = self.covered.ones - before.ones + own.ones;
        self.covered.cells = self.covered.cells - before.cells + own.cells;
        self.shapes[factor].own = own;
        self.shapes[factor].end[side] = end;
        if end == 0 {
            self.assign(factor, side.other(), |_| 0);
            self.shapes[factor].end[side.other()] = 0;
        }
    }

    #[inline]
    fn toggle(&mut self, factor: usize, side: Side, line: u32) {
        let shape = &mut self.shapes[factor];
        if self.sets[side].get(factor, line as usize) {
            shape.len[side] -= 1;
        } else {
            shape.len[side] += 1;
            shape.end[side] = shape.end[side].max(line + 1);
        }
        self.stamps += 1;
        shape.stamp = self.stamps;
        self.sets[side].toggle(factor, line as usize);
        self.masks[side].toggle(line as usize, factor);
    }

    fn assign(&mut self, factor: usize, side: Side, word: impl Fn(usize) -> u64) {
        for index in 0..self.sets[side].stride() {
            for bit in Bits(self.sets[side].word(factor, index) ^ word(index)) {
                self.toggle(factor, side, (index * 64 + bit) as u32);
            }
        }
    }

    /// Becomes a copy of `source`. Of drafts that copy each other, only one may be changed in any other way.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        while self.places() < source.places() {
            self.add_place()?;
        }
        for factor in 0..self.places() {
            let shape = source.shapes.get(factor).copied();
            if shape.unwrap_or_default().stamp != self.shapes[factor].stamp {
                for side in Side::BOTH {
                    self.assign(factor, side, |word| shape.map_or(0, |_| source.sets[side].word(factor, word)));
                }
            }
            self.shapes[factor] = shape.unwrap_or_default();
        }
        self.covered = source.covered;
        Ok(())
    }

    pub fn cost(&self, matrix: &Matrix, costs: Costs) -> u64 {
        costs.of(matrix.ones() - self.covered.ones, self.covered.zeros())
    }

    /// The description length.
    pub fn bits(&self, matrix: &Matrix) -> f64 {
        let sizes = self.factors().map(|factor| self.shapes[factor].len.0.into());
        matrix.totals(self.covered.ones, self.covered.zeros()).bits(sizes)
    }
}
