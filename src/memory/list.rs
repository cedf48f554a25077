//! A vector with no method that aborts when memory runs out.

use core::ops::{Deref, DerefMut};

use allocator_api2::boxed::Box;
use allocator_api2::vec::Vec;

use super::Heap;
use crate::error::{Error, Result};

/// A slice of fixed length on a [`Heap`]: a word smaller than a [`List`].
pub(crate) type Block<T> = Box<[T], Heap>;

/// A growable array on a [`Heap`]. A call that fails has changed nothing.
pub(crate) struct List<T>(Vec<T, Heap>);

impl<T> List<T> {
    /// Above this many bytes, slack costs more than copying, so growth slows from 2x to 1.25x.
    const DOUBLING_BYTES: usize = 1 << 18;

    pub fn new(heap: &Heap) -> Self {
        Self(Vec::new_in(heap.clone()))
    }

    pub fn with_capacity(heap: &Heap, capacity: usize) -> Result<Self> {
        let mut list = Self::new(heap);
        list.reserve_exact(capacity)?;
        Ok(list)
    }

    pub fn filled(heap: &Heap, len: usize, value: T) -> Result<Self>
    where
        T: Clone,
    {
        let mut list = Self::with_capacity(heap, len)?;
        list.0.resize(len, value);
        Ok(list)
    }

    pub fn collect(heap: &Heap, items: impl IntoIterator<Item = T>) -> Result<Self> {
        let mut items = items.into_iter();
        let mut list = Self::with_capacity(heap, items.size_hint().0)?;
        items.try_for_each(|item| list.push(item))?;
        Ok(list)
    }

    /// Replaces the items, keeping the room. If that fails, some of the new ones are there.
    #[inline]
    pub fn refill(&mut self, items: impl IntoIterator<Item = T>) -> Result<()> {
        self.clear();
        items.into_iter().try_for_each(|item| self.push(item))
    }

    pub fn heap(&self) -> &Heap {
        self.0.allocator()
    }

    fn reserve_exact(&mut self, additional: usize) -> Result<()> {
        self.0.try_reserve_exact(additional).map_err(|_| Error::OutOfMemory)
    }

    /// Makes room for `additional` more items, so that pushing them cannot fail.
    #[inline]
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        if additional <= self.0.capacity() - self.len() { Ok(()) } else { self.grow(additional) }
    }

    #[cold]
    fn grow(&mut self, additional: usize) -> Result<()> {
        let doubling = size_of_val(&self[..]) < Self::DOUBLING_BYTES;
        self.reserve_exact(additional.max(if doubling { self.len() } else { self.len() / 4 }))
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<()> {
        self.reserve(1)?;
        self.0.push(item);
        Ok(())
    }

    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<()>
    where
        T: Copy,
    {
        self.reserve(items.len())?;
        self.0.extend_from_slice(items);
        Ok(())
    }

    pub fn resize(&mut self, len: usize, value: T) -> Result<()>
    where
        T: Clone,
    {
        self.reserve(len.saturating_sub(self.len()))?;
        self.0.resize(len, value);
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Moves to a smaller block if at most a third of this one is in use.
    pub fn release_slack(&mut self) -> Result<()> {
        if self.len() * 3 < self.0.capacity() { self.fit() } else { Ok(()) }
    }

    fn fit(&mut self) -> Result<()> {
        if self.len() < self.0.capacity() {
            let mut exact = Self::with_capacity(self.heap(), self.len())?;
            exact.0.append(&mut self.0);
            *self = exact;
        }
        Ok(())
    }

    pub fn into_block(mut self) -> Result<Block<T>> {
        // With no slack left, boxing does not reallocate.
        self.fit()?;
        Ok(self.0.into_boxed_slice())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
