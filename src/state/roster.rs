//! Whole factors coming into a cover and leaving it.

use super::{Cells, Cover, Factor, Half, Pair, Side};
use crate::error::{Error, Result};
use crate::memory::List;
use crate::objective::{Area, Costs};
use crate::progress::Pulse;

fn unwatched(_work: u64) -> core::result::Result<(), core::convert::Infallible> {
    Ok(())
}

impl Cover {
    /// The same factors, counted at other costs.
    pub fn with_costs(&self, cells: &Cells, costs: Costs) -> Result<Self> {
        let mut cover = self.successor_at(cells, costs)?;
        for (index, factor) in self.factors() {
            let [rows, columns] =
                Side::BOTH.map(|side| List::collect(cells.heap(), factor.halves[side].members().iter()));
            let copy = cover.candidate_of(cells, Pair([&rows?, &columns?]), &mut Pulse::new(None))?;
            cover.reserve_index(index)?;
            cover.attach(cells, index, Factor { id: factor.id, version: factor.version, ..copy });
        }
        Ok(cover)
    }

    /// An empty candidate.
    pub fn candidate(&mut self, cells: &Cells) -> Result<Factor> {
        let mut halves = Pair::from_fn(|_| Half::new(cells.heap(), self.costs.tiling));
        for side in Side::BOTH {
            halves[side].resize(self.lines[side].room)?;
            self.charge(100 + u64::from(cells.slots(side)) / 8);
        }
        Ok(Factor { halves, id: 0, version: 0, own: Area::default(), ones: 0 })
    }

    /// A candidate with these members, which may repeat. Fails in tiling if it covers a 0.
    pub fn candidate_of(&mut self, cells: &Cells, members: Pair<&[u32]>, pulse: &mut Pulse<'_>) -> Result<Factor> {
        let mut candidate = self.candidate(cells)?;
        // A flip walks the other half, so the long side goes first, while that is empty.
        let long = if members[Side::Rows].len() > members[Side::Columns].len() { Side::Rows } else { Side::Columns };
        for side in [long, long.other()] {
            for (at, &slot) in members[side].iter().enumerate() {
                if let Some(&[near, .., far]) = members[side].get(at + 4..at + 9) {
                    cells.prefetch_ones(side, near);
                    cells.prefetch_line(side, far);
                    self.prefetch_line(side, far);
                }
                if !candidate.halves[side].members().contains(slot) {
                    let start = self.work;
                    self.flip_candidate(cells, &mut candidate, side, slot);
                    pulse.beat(self.work_since(start))?;
                }
            }
        }
        if self.costs.tiling && candidate.own.cells != candidate.own.ones {
            return Err(Error::InvalidArgument("in tiling, no factor may cover a 0"));
        }
        Ok(candidate)
    }

    /// Adds a factor with these members, unless a side is empty. After an error the cover must be thrown away.
    pub fn add_factor(&mut self, cells: &Cells, members: Pair<&[u32]>, pulse: &mut Pulse<'_>) -> Result<()> {
        if members.0.iter().all(|slots| !slots.is_empty()) {
            let (candidate, index) = (self.candidate_of(cells, members, pulse)?, self.vacancy()?);
            self.attach_watched(cells, index, candidate, pulse)?;
        }
        Ok(())
    }

    /// The lowest unused index, with room reserved for a factor there.
    pub fn vacancy(&mut self) -> Result<usize> {
        let index = self.first_vacancy();
        self.reserve_index(index).map(|()| index)
    }

    fn first_vacancy(&self) -> usize {
        self.factors.0.iter().position(Option::is_none).unwrap_or(self.factors.0.len())
    }

    pub fn reserve_index(&mut self, index: usize) -> Result<()> {
        while self.factors.0.len() <= index {
            for lines in &mut self.lines.0 {
                lines.masks.widen(index / 64 + 1)?;
                lines.unsettled.resize(index + 1)?;
            }
            self.factors.0.push(None)?;
        }
        Ok(())
    }

    /// Makes a candidate the factor at a vacant index.
    pub fn attach(&mut self, cells: &Cells, index: usize, candidate: Factor) {
        let Ok(()) = self.lay(cells, &candidate, 1, unwatched);
        self.enter(cells, index, candidate);
    }

    /// The same for a cover that is being built, and must be thrown away if the host cancels.
    pub fn attach_watched(
        &mut self,
        cells: &Cells,
        index: usize,
        candidate: Factor,
        pulse: &mut Pulse<'_>,
    ) -> Result<()> {
        self.lay(cells, &candidate, 1, |work| pulse.beat(work))?;
        self.enter(cells, index, candidate);
        Ok(())
    }

    fn enter(&mut self, cells: &Cells, index: usize, mut candidate: Factor) {
        if candidate.id == 0 {
            (candidate.id, candidate.version) = (self.next_id, 1);
            self.next_id += 1;
        }
        self.toggle_masks(cells, index, &candidate);
        self.any_hollow |= candidate.is_hollow();
        self.factors.0[index] = Some(candidate);
        self.rank += 1;
        self.lines.0.iter_mut().for_each(|lines| lines.unsettled.insert(index));
    }

    /// The reverse of `enter`.
    fn leave(&mut self, cells: &Cells, index: usize) -> Factor {
        let factor = self.factors.0[index].take().expect("only living factors leave");
        self.rank -= 1;
        self.lines.0.iter_mut().for_each(|lines| lines.unsettled.remove(index));
        self.toggle_masks(cells, index, &factor);
        factor
    }

    /// Takes a factor out. What comes back is a candidate with exact gains.
    pub fn detach(&mut self, cells: &Cells, index: usize) -> Factor {
        let factor = self.leave(cells, index);
        let Ok(()) = self.lay(cells, &factor, -1, unwatched);
        factor
    }

    /// Moves a factor down to a vacant index, so that masks use no more words than the rank needs.
    pub fn move_down(&mut self, cells: &Cells, from: usize, to: usize) {
        if to < from && self.factors.0[from].is_some() {
            let factor = self.leave(cells, from);
            self.enter(cells, to, factor);
        }
        if from + 1 == self.factors.0.len() {
            self.trim();
        }
    }

    fn trim(&mut self) {
        while self.factors.0.last().is_some_and(Option::is_none) {
            self.factors.0.pop();
        }
    }

    /// Closes the gaps between the factors, in their order. An error only says that the masks could not shrink.
    pub fn pack(&mut self, cells: &Cells) -> Result<()> {
        self.trim();
        for from in 0..self.factors.0.len() {
            self.move_down(cells, from, self.first_vacancy());
        }
        let words = self.factors.mask_words();
        self.lines.0.iter_mut().map(|lines| lines.masks.narrow(words)).fold(self.factors.0.release_slack(), Result::and)
    }

    fn toggle_masks(&mut self, cells: &Cells, index: usize, factor: &Factor) {
        #[cfg(feature = "bloom")]
        self.journal.give_up();
        for side in Side::BOTH {
            let lines = &mut self.lines[side];
            factor.halves[side].members().iter().for_each(|slot| {
                lines.masks.toggle(slot, index);
                if cells.line(side, slot).len() == 0 {
                    lines.idle.insert(slot);
                }
            });
            self.charge(factor.len(side).into());
        }
    }

    /// Drops the factors that have an empty side.
    #[inline]
    pub fn drop_hollow(&mut self, cells: &Cells) {
        if core::mem::take(&mut self.any_hollow) {
            for index in 0..self.factors.0.len() {
                if self.factors.0[index].as_ref().is_some_and(Factor::is_hollow) {
                    self.detach(cells, index);
                }
            }
        }
    }
}
