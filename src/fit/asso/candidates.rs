//! Asso's candidates: for each line, the lines that have at least a share τ of its 1s.

use core::ops::Range;

use crate::error::Result;
use crate::fit::buffer::Buffer;
use crate::fit::draft::Draft;
use crate::fit::options::TAU_PARTS;
use crate::fit::tally::{Bar, Question, Tally};
use crate::memory::{Heap, List};
use crate::random::mix;
use crate::state::Side;

/// The end of a chain of positions.
const NONE: u32 = u32::MAX;

/// One candidate, which stands for all the lines that give the same set.
struct Candidate {
    /// The first and the last of those lines that are unused, by their position in slot order.
    first: u32,
    last: u32,
    /// Its place in `members`. Once that is full, candidates are made again whenever they are needed.
    stored: Option<Range<usize>>,
}

/// Where a set of lines was seen.
#[derive(Clone, Copy, Default)]
struct Sighting {
    hash: u64,
    position: u32,
    candidate: u32,
}

/// Sightings by hash. A collision only forgets one, which costs time and changes no result.
struct Memo(List<Sighting>);

impl Memo {
    fn new(heap: &Heap, sets: u32) -> Result<Self> {
        List::filled(heap, 2 * sets as usize, Sighting::default()).map(Self)
    }

    /// The place of a set, whose order does not matter, and whether it is new.
    fn entry(&mut self, set: &[u32]) -> (&mut Sighting, bool) {
        let hash = set.iter().fold(0u64, |hash, &line| hash.wrapping_add(mix(u64::from(line) + 1))) | 1 << 63;
        let index = (hash % self.0.len() as u64) as usize;
        let is_new = core::mem::replace(&mut self.0[index].hash, hash) != hash;
        (&mut self.0[index], is_new)
    }
}

pub(super) struct Candidates<'a> {
    side: Side,
    tau: u32,
    no_factors: &'a Draft,
    by_slot: List<u32>,
    /// For each position, the next one with the same candidate.
    next: List<u32>,
    list: List<Candidate>,
    members: List<u32>,
    /// A number for each line.
    scratch: List<u32>,
}

impl<'a> Candidates<'a> {
    pub fn new(tally: &mut Tally<'_, '_>, no_factors: &'a Draft, side: Side, tau: u32) -> Result<Self> {
        let (heap, lines) = (tally.matrix.heap(), &tally.matrix.lines[side]);
        let mut by_slot = List::collect(heap, 0..lines.len())?;
        by_slot.sort_unstable_by_key(|&line| lines.slot(line));
        let next = List::filled(heap, by_slot.len(), NONE)?;
        let scratch = List::filled(heap, by_slot.len(), NONE)?;
        let (list, members) = (List::new(heap), List::new(heap));
        let mut all = Self { side, tau, no_factors, by_slot, next, list, members, scratch };

        let room = 4 * tally.matrix.ones() + 256 * u64::from(lines.len());
        let (mut by_ones, mut by_set) = (Memo::new(heap, lines.len())?, Memo::new(heap, lines.len())?);
        let mut set = Buffer::new(tally.matrix)?;
        for position in 0..lines.len() {
            let ones = lines.ones(all.by_slot[position as usize]);
            tally.beat(ones.len() as u64)?;
            let (same_ones, is_new) = by_ones.entry(ones);
            if !is_new && lines.ones(all.by_slot[same_ones.position as usize]) == ones {
                all.chain(same_ones.candidate, position);
                continue;
            }
            all.associate(tally, position, &mut set)?;
            let (same_set, is_new) = by_set.entry(&set);
            if !is_new && all.is_stored_as(same_set.candidate as usize, &set, position) {
                all.chain(same_set.candidate, position);
            } else {
                let place = all.members.len()..all.members.len() + set.len();
                let stored = (place.end as u64 <= room).then_some(place);
                all.members.extend_from_slice(if stored.is_some() { &set } else { &[] })?;
                same_set.candidate = all.list.len() as u32;
                all.list.push(Candidate { first: position, last: position, stored })?;
            }
            (same_ones.position, same_ones.candidate) = (position, same_set.candidate);
        }
        Ok(all)
    }

    fn chain(&mut self, candidate: u32, position: u32) {
        let last = core::mem::replace(&mut self.list[candidate as usize].last, position);
        self.next[last as usize] = position;
    }

    /// Whether `candidate` has just the lines of `set`. Each call needs a new `stamp`.
    fn is_stored_as(&mut self, candidate: usize, set: &[u32], stamp: u32) -> bool {
        set.iter().for_each(|&line| self.scratch[line as usize] = stamp);
        let is_in_set = |&line: &u32| self.scratch[line as usize] == stamp;
        self.stored(candidate).is_some_and(|lines| lines.len() == set.len() && lines.iter().all(is_in_set))
    }

    fn associate(&self, tally: &mut Tally<'_, '_>, position: u32, set: &mut Buffer<u32>) -> Result<()> {
        let given = tally.matrix.lines[self.side].ones(self.by_slot[position as usize]);
        // `ones >= τ * (ones + zeros)` is the same as losing nothing at these prices.
        let bar = Bar { miss: (TAU_PARTS - self.tau).max(1), extra: self.tau, slack: 1 };
        let counts = tally.count(Question { side: self.side, given, draft: self.no_factors, factor: None, bar })?;
        set.write(|set| counts.iter().for_each(|&count| set.offer(count.line, bar.gain(count) >= 0)));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Of candidates with equal gain, the lowest of these wins. `None` once the candidate is used up.
    pub fn precedence(&self, candidate: usize) -> Option<u32> {
        Some(self.list[candidate].first).filter(|&first| first != NONE)
    }

    pub fn stored(&self, candidate: usize) -> Option<&[u32]> {
        Some(&self.members[self.list.get(candidate)?.stored.clone()?])
    }

    /// The lines of a candidate that is not used up; in `spare`, if they had to be found again.
    pub fn lines<'s>(
        &'s self,
        tally: &mut Tally<'_, '_>,
        candidate: usize,
        spare: &'s mut Buffer<u32>,
    ) -> Result<&'s [u32]> {
        match self.stored(candidate) {
            Some(lines) => Ok(lines),
            None => self.associate(tally, self.list[candidate].first, spare).map(|()| &spare[..]),
        }
    }

    /// Moves the stored lines that are `inside` to the front, and returns their number.
    pub fn partition(&mut self, candidate: usize, inside: impl Fn(u32) -> bool) -> usize {
        let lines = &mut self.members[self.list[candidate].stored.clone().unwrap_or_default()];
        let sorted = &mut self.scratch[..lines.len()];
        let mut front = 0;
        for (index, &line) in lines.iter().enumerate() {
            // Writing to both ends spares a branch; the wrong copy is overwritten later.
            sorted[front] = line;
            sorted[lines.len() - 1 - (index - front)] = line;
            front += usize::from(inside(line));
        }
        lines.copy_from_slice(sorted);
        front
    }

    pub fn mark_used(&mut self, candidate: usize) {
        let first = &mut self.list[candidate].first;
        *first = self.next[*first as usize];
    }
}
