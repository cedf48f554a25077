//! A list of at most one item for each line, for loops that cannot afford to check for room or to branch.

use core::ops::Deref;

use super::matrix::Matrix;
use crate::error::Result;
use crate::memory::List;
use crate::state::Side;

pub(super) struct Buffer<T> {
    room: List<T>,
    len: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub fn new(matrix: &Matrix) -> Result<Self> {
        let lines = matrix.lines[Side::Rows].len().max(matrix.lines[Side::Columns].len());
        Ok(Self { room: List::filled(matrix.heap(), lines as usize + 1, T::default())?, len: 0 })
    }

    /// Replaces the items by those that `write` offers and keeps.
    #[inline(always)]
    pub fn write<R>(&mut self, write: impl FnOnce(&mut Writer<'_, T>) -> R) -> R {
        let mut writer = Writer { room: &mut self.room, len: 0 };
        let result = write(&mut writer);
        self.len = writer.len;
        result
    }

    #[inline(always)]
    pub fn set(&mut self, items: impl IntoIterator<Item = T>) {
        self.write(|writer| items.into_iter().for_each(|item| writer.offer(item, true)));
    }

    #[inline(always)]
    pub fn retain(&mut self, keep: impl Fn(T) -> bool) {
        let len = self.len;
        self.write(|writer| (0..len).for_each(|index| writer.offer(writer.room[index], keep(writer.room[index]))));
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.room[..self.len]
    }
}

pub(super) struct Writer<'a, T> {
    room: &'a mut [T],
    len: usize,
}

impl<T> Writer<'_, T> {
    #[inline(always)]
    pub fn offer(&mut self, item: T, keep: bool) {
        self.room[self.len] = item;
        self.len += usize::from(keep);
    }

    #[inline(always)]
    pub fn kept(&self) -> &[T] {
        &self.room[..self.len]
    }
}
