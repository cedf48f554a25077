//! Turning C's pointers, enums and growable structs into checked Rust values.

use core::mem::MaybeUninit;

use crate::error::{Error, Result};

pub(super) const NULL: Error = Error::InvalidArgument("a required pointer is NULL");
pub(super) const NEWER_FIELD: Error = Error::InvalidArgument("a struct sets a field that needs a newer dbmf");

/// A place for one result. The host need not have initialized it.
pub(super) type Out<'a, T> = &'a mut MaybeUninit<T>;

/// `pointer` is null or writable.
pub(super) unsafe fn out<'a, T>(pointer: *mut T) -> Result<Out<'a, T>> {
    // SAFETY: the caller's promise.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or(NULL)
}

/// Writes a result that the host may not want. `pointer` is null or writable.
pub(super) unsafe fn tell<T>(pointer: *mut T, value: T) {
    // SAFETY: the caller's promise.
    if let Ok(place) = unsafe { out(pointer) } {
        place.write(value);
    }
}

#[inline(always)]
fn check_array<T>(start: *const T, len: usize) -> Result<()> {
    if start.is_null() {
        return Err(NULL);
    }
    if len > isize::MAX as usize / size_of::<T>() {
        return Err(Error::InvalidArgument("a length is larger than any array"));
    }
    Ok(())
}

/// `start` is null or has `len` items that outlive the result.
#[inline(always)]
pub(super) unsafe fn array<'a, T>(start: *const T, len: usize) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(start, len)?;
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { core::slice::from_raw_parts(start, len) })
}

/// As [`array`], for an array that the host may leave out.
pub(super) unsafe fn optional_array<'a, T>(start: *const T, len: usize) -> Result<Option<&'a [T]>> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| unsafe { array(start, len) }).transpose()
}

/// The host's room for a list, and for the list's full length.
pub(super) struct ListOut<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    total: Out<'a, usize>,
}

impl<T> ListOut<'_, T> {
    /// `start` is null or has room for `capacity` items; `total` is null or writable.
    pub unsafe fn new(start: *mut T, capacity: usize, total: *mut usize) -> Result<Self> {
        let mut room: &mut [MaybeUninit<T>] = &mut [];
        if capacity > 0 {
            check_array(start, capacity)?;
            // SAFETY: the caller's promise, and the check above.
            room = unsafe { core::slice::from_raw_parts_mut(start.cast(), capacity) };
        }
        // SAFETY: the caller's promise.
        Ok(Self { room, total: unsafe { out(total) }? })
    }

    pub fn room(&mut self) -> &mut [MaybeUninit<T>] {
        self.room
    }

    /// Writes the first of `total` items, without visiting those that do not fit.
    pub fn fill(self, total: usize, items: impl Iterator<Item = T>) {
        self.room.iter_mut().zip(items).for_each(|(place, item)| *place = MaybeUninit::new(item));
        self.total.write(total);
    }
}

/// The host's places for the start and the length of a list that the library keeps.
pub(super) struct LentList<'a, T>(Out<'a, *const T>, Out<'a, usize>);

impl<T> LentList<'_, T> {
    /// Each pointer is null or writable.
    pub unsafe fn new(start: *mut *const T, len: *mut usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { Ok(Self(out(start)?, out(len)?)) }
    }

    pub fn lend(self, items: &[T]) {
        self.0.write(start_of(items));
        self.1.write(items.len());
    }
}

/// Null for an empty slice, whose own address is made up: Go's runtime would take that for corruption.
pub(super) fn start_of<T>(items: &[T]) -> *const T {
    if items.is_empty() { core::ptr::null() } else { items.as_ptr() }
}

/// The value that stands beside `raw` in `choices`.
#[inline(always)]
pub(super) fn choose<T, const N: usize>(raw: u32, choices: [(u32, T); N], otherwise: &'static str) -> Result<T> {
    let found = choices.into_iter().find(|(number, _)| *number == raw);
    found.map(|(_, value)| value).ok_or(Error::InvalidArgument(otherwise))
}

/// In an option struct, 0 asks for the default.
pub(super) fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

/// A struct that later versions may lengthen.
///
/// # Safety
/// It is `repr(C)`, starts with its size as a `u32`, and is valid when any of its fields are zeroed.
pub(super) unsafe trait Growable: Sized {
    /// The size that the host's version has. `pointer` is null or points to such a version.
    unsafe fn host_size(pointer: *const Self) -> Result<usize> {
        // SAFETY: the caller's promise, and the trait's.
        let size = *unsafe { pointer.cast::<u32>().as_ref() }.ok_or(NULL)? as usize;
        // A size that cuts a pointer or a 64-bit field in two was never that of any version.
        let plausible = (1..=4096).contains(&size) && size.is_multiple_of(align_of::<Self>());
        if plausible { Ok(size) } else { Err(Error::InvalidArgument("set a struct's size field to its sizeof")) }
    }

    /// Reads the host's version: fields that it lacks are 0, and fields that this one lacks must be.
    unsafe fn read(pointer: *const Self) -> Result<Self> {
        // SAFETY: the host's struct has `size` bytes, and any prefix of it followed by zeros is a valid `Self`.
        unsafe {
            let size = Self::host_size(pointer)?;
            let known = size.min(size_of::<Self>());
            if array(pointer.cast::<u8>().add(known), size - known)?.iter().any(|&byte| byte != 0) {
                return Err(NEWER_FIELD);
            }
            let mut value = MaybeUninit::<Self>::zeroed();
            pointer.cast::<u8>().copy_to_nonoverlapping(value.as_mut_ptr().cast(), known);
            Ok(value.assume_init())
        }
    }

    /// Fills the host's version, but for its size: fields that this one lacks become 0.
    unsafe fn write(self, pointer: *mut Self) -> Result<()> {
        // SAFETY: the host's struct has `size` writable bytes.
        unsafe {
            let size = Self::host_size(pointer)?;
            pointer.cast::<u8>().write_bytes(0, size);
            pointer.cast::<u8>().copy_from_nonoverlapping((&raw const self).cast(), size.min(size_of::<Self>()));
            pointer.cast::<u32>().write(size as u32);
        }
        Ok(())
    }
}
