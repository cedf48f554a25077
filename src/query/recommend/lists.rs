//! Many short lists of indices in one array: a sparse binary matrix that no longer changes.

use crate::error::Result;
use crate::memory::{Heap, List};
use crate::progress::Pulse;

pub(super) struct Lists {
    /// Where each list ends in `items`.
    ends: List<usize>,
    items: List<u32>,
}

impl Lists {
    pub fn new(heap: &Heap) -> Self {
        Self { ends: List::new(heap), items: List::new(heap) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u32] {
        &self.items[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The items of all lists, one after the other.
    #[inline(always)]
    pub fn items(&self) -> &[u32] {
        &self.items
    }

    pub fn reserve(&mut self, lists: usize, items: usize) -> Result<()> {
        self.ends.reserve(lists).and_then(|()| self.items.reserve(items))
    }

    /// Appends a list. On failure nothing has changed.
    pub fn push(&mut self, mut items: impl Iterator<Item = u32>) -> Result<()> {
        let start = self.items.len();
        let pushed = items.try_for_each(|item| self.items.push(item)).and_then(|()| self.ends.push(self.items.len()));
        pushed.inspect_err(|_| self.items.truncate(start))
    }

    /// For each index below `universe`, the positions in `order` of the lists that hold it, rising. So the order within
    /// these lists leaves no trace.
    pub fn transposed(&self, order: &[u32], universe: usize, pulse: &mut Pulse<'_>) -> Result<Self> {
        let heap = self.items.heap();
        let (mut ends, mut total) = (List::filled(heap, universe, 0usize)?, 0);
        for list in order.iter().map(|&index| self.get(index as usize)) {
            list.iter().for_each(|&item| ends[item as usize] += 1);
            pulse.beat(list.len() as u64)?;
        }
        // Each entry starts where its list does, and has reached the end once that is filled.
        for end in ends.iter_mut() {
            total += core::mem::replace(end, total);
        }
        let mut items = List::filled(heap, total, 0)?;
        for (list, position) in order.iter().map(|&index| self.get(index as usize)).zip(0..) {
            for &item in list {
                let end = &mut ends[item as usize];
                items[*end] = position;
                *end += 1;
            }
            pulse.beat(list.len() as u64)?;
        }
        Ok(Self { ends, items })
    }
}
