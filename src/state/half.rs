//! One side of one factor: its members, and what membership is worth to every line.
//!
//! For a line, look at its cells in the factor's other half. Let `shared` be those that another factor covers and
//! `ones` the 1s among the rest. Its *score* is `(miss + extra) × ones + extra × shared`, and its gain is the score
//! less the *bar*, `extra × (size of the other half)`.

use crate::error::Result;
use crate::kernels::{Bits, Kernel, Lanes, prefetch};
use crate::memory::{Heap, List};
use crate::objective::Costs;
use crate::sets::{Marks, SlotSet, bit};

/// Which lines should change their membership.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// A line belongs exactly if it gains. Each flip lowers the cost, or keeps it and shrinks the factor.
    Strict,
    /// The paper's extension: a line joins unless it loses, and none leaves.
    Extend,
}

/// The fields that every event reads come first, and so share a cache line.
#[repr(C)]
pub(crate) struct Half {
    scores: List<Lanes>,
    bar: i32,
    /// Below the bar. While the bar stays above it, only lines in warm words can come to gain.
    floor: i32,
    opposite: i32,
    /// In tiling only: each line's 1s in the other half. It may belong only if that is all of them.
    inside: Option<List<Lanes>>,
    members: SlotSet,
    /// Every word that holds a member or a score above the floor, and maybe more.
    warm: Marks,
    /// Every word that holds a line to flip, and maybe more. Which more never shows in a result.
    pending: Marks,
}

impl Half {
    pub(super) fn new(heap: &Heap, tiling: bool) -> Self {
        Self {
            members: SlotSet::new(heap),
            scores: List::new(heap),
            inside: tiling.then(|| List::new(heap)),
            opposite: 0,
            bar: 0,
            floor: 0,
            warm: Marks::new(heap),
            pending: Marks::new(heap),
        }
    }

    /// Sets the room to `words` words of lines. Scores go last: the rest must never be shorter.
    pub(super) fn resize(&mut self, words: usize) -> Result<()> {
        if words < self.scores.len() {
            self.scores.truncate(words);
            self.warm.clear();
            self.pending.clear();
            self.warm.insert_below(words);
            self.recheck();
        }
        self.members.resize(words)?;
        self.warm.resize(words)?;
        self.pending.resize(words)?;
        self.inside.as_mut().map_or(Ok(()), |inside| inside.resize(words, [0; 64]))?;
        self.scores.resize(words, [0; 64])
    }

    pub(super) fn release_slack(&mut self) -> Result<()> {
        let marks = self.warm.release_slack().and(self.pending.release_slack());
        let inside = self.inside.as_mut().map_or(Ok(()), List::release_slack);
        self.scores.release_slack().and(self.members.release_slack()).and(marks).and(inside)
    }

    #[inline(always)]
    pub fn members(&self) -> &SlotSet {
        &self.members
    }

    /// Every line's score, by slot.
    #[inline(always)]
    pub fn scores(&self) -> &[Lanes] {
        &self.scores
    }

    /// How much lower the cost is with this line in the factor than without.
    #[inline(always)]
    pub fn gain(&self, slot: u32) -> i32 {
        self.scores.as_flattened()[slot as usize] - self.bar
    }

    /// Whether the line may belong: in tiling, only if it covers no 0.
    #[inline(always)]
    pub fn admits(&self, slot: u32) -> bool {
        self.inside.as_ref().is_none_or(|inside| inside.as_flattened()[slot as usize] == self.opposite)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, slot: u32) {
        prefetch(self.scores.as_flattened(), slot as usize);
    }

    #[inline(always)]
    pub(super) fn has_pending(&self) -> bool {
        self.pending.may_have_any()
    }

    /// Returns whether the line is a member now. One that is flipped against its gain is queued to flip back.
    #[inline(always)]
    pub(super) fn toggle(&mut self, slot: u32) -> bool {
        self.warm.insert(slot as usize / 64);
        let inside = self.members.toggle(slot);
        self.add_to_line(slot as usize, 0);
        inside
    }

    /// Queues the word of `slot` for another look.
    #[inline(always)]
    pub(super) fn revisit(&mut self, slot: u32) {
        self.pending.insert(slot as usize / 64);
    }

    /// Queues every word that could hold a line to flip, under either rule.
    #[inline(always)]
    pub fn recheck(&mut self) {
        self.pending.insert_all(&self.warm);
    }

    /// The other half has one line more (`step` 1) or fewer (-1). The caller then checks the members.
    #[inline(always)]
    pub(super) fn move_bar(&mut self, step: i32, costs: Costs) {
        self.opposite += step;
        self.bar = self.opposite * costs.extra as i32;
        // Far enough below the bar that a scan of the whole side is paid for by many leaves.
        let floor = (self.opposite - 8).max(0) / 4 * 3 * costs.extra as i32;
        if step > 0 {
            self.floor = self.floor.max(floor);
            return;
        }
        if self.floor >= self.bar.max(1) {
            self.floor = floor;
            self.warm.insert_below(self.scores.len());
        }
        self.recheck();
    }

    /// Moves one line's score. Returns whether the line may now want to flip.
    #[inline(always)]
    pub(super) fn add_to_line(&mut self, slot: usize, delta: i32) -> bool {
        if self.members.words()[slot / 64] & bit(slot) != 0 {
            self.add_to_member(slot, delta)
        } else {
            self.add_to_outsider(slot, delta)
        }
    }

    /// The same for a line that is known to be a member.
    #[inline(always)]
    pub(super) fn add_to_member(&mut self, slot: usize, delta: i32) -> bool {
        let stirred = self.add_to_score(slot, delta) <= self.bar || self.inside.is_some();
        if stirred {
            self.pending.insert(slot / 64);
        }
        stirred
    }

    /// The same for a line that is known not to be.
    #[inline(always)]
    pub(super) fn add_to_outsider(&mut self, slot: usize, delta: i32) -> bool {
        let score = self.add_to_score(slot, delta);
        if score <= self.floor {
            return false;
        }
        self.warm.insert(slot / 64);
        if score >= self.bar {
            self.pending.insert(slot / 64);
        }
        score >= self.bar
    }

    #[inline(always)]
    fn add_to_score(&mut self, slot: usize, delta: i32) -> i32 {
        let score = &mut self.scores.as_flattened_mut()[slot];
        *score += delta;
        *score
    }

    /// Moves the scores of two disjoint groups of lanes, each by its delta. The word must then be stirred.
    #[inline(always)]
    pub(super) fn add_to_word(&mut self, kernel: Kernel, word: usize, groups: [(u64, i32); 2]) {
        kernel.add_where_either(&mut self.scores[word], groups);
    }

    /// The same lane by lane, which checks each and the lanes `also`, so that the word needs no stirring.
    #[inline(always)]
    pub(super) fn add_to_lanes(&mut self, word: usize, groups: [(u64, i32); 2], also: u64) {
        let [(first, first_delta), (second, second_delta)] = groups;
        for lane in Bits(first | second | also) {
            let share = |bits: u64, delta: i32| delta & -((bits >> lane & 1) as i32);
            self.add_to_line(word * 64 + lane, share(first, first_delta) + share(second, second_delta));
        }
    }

    /// Has a word looked at again, whose scores have moved unchecked.
    #[inline(always)]
    pub(super) fn stir_word(&mut self, word: usize) {
        self.warm.insert(word);
        self.pending.insert(word);
    }

    #[inline(always)]
    pub(super) fn stir(&mut self, words: &Marks) {
        self.warm.insert_all(words);
        self.pending.insert_all(words);
    }

    /// In tiling, one line has a 1 more (`step` 1) or fewer (-1) in the other half.
    #[inline(always)]
    pub(super) fn add_inside_line(&mut self, slot: usize, step: i32) {
        if let Some(inside) = &mut self.inside {
            inside.as_flattened_mut()[slot] += step;
        }
    }

    /// In tiling, the lanes `ones` have one 1 more or fewer in the other half.
    #[inline(always)]
    pub(super) fn add_inside(&mut self, kernel: Kernel, word: usize, ones: u64, step: i32) {
        if let Some(inside) = &mut self.inside {
            kernel.add_where(&mut inside[word], ones, step);
        }
    }

    /// Takes words off the queue, lowest first, until one has lines to flip. Returns the first slot of that word
    /// and those lanes.
    #[inline]
    pub fn next_flips(&mut self, kernel: Kernel, rule: Rule) -> Option<(u32, u64)> {
        self.pending.first()?;
        kernel.run_as(
            #[inline(always)]
            |kernel| self.examine_pending(kernel, rule),
        )
    }

    #[inline(always)]
    fn examine_pending(&mut self, kernel: Kernel, rule: Rule) -> Option<(u32, u64)> {
        while let Some(word) = self.pending.first() {
            self.pending.remove(word);
            let (scores, members) = (&self.scores[word], self.members.words()[word]);
            let mut wanted = kernel.lanes_above(scores, self.bar - i32::from(rule == Rule::Extend));
            if wanted | members == 0 && kernel.lanes_above(scores, self.floor) == 0 {
                self.warm.remove(word);
            }
            if let Some(inside) = &self.inside {
                wanted &= kernel.lanes_above(&inside[word], self.opposite - 1);
            }
            let flips = if rule == Rule::Extend { wanted & !members } else { wanted ^ members };
            if flips != 0 {
                return Some((word as u32 * 64, flips));
            }
        }
        None
    }
}
