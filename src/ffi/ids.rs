//! Ids, lists of ids and sides, as C gives and takes them.

use core::ffi::c_char;
use core::ops::Range;

use super::arguments::{array, choose, optional_array};
use crate::error::{Error, Result};
use crate::state::{Id, Side};

/// All rows, or all columns.
#[repr(u32)]
pub enum dbmf_side {
    DBMF_ROWS = 0,
    DBMF_COLUMNS = 1,
}

pub type raw_side = u32;

pub(super) fn side_of(raw: raw_side) -> Result<Side> {
    let sides = [(dbmf_side::DBMF_ROWS as u32, Side::Rows), (dbmf_side::DBMF_COLUMNS as u32, Side::Columns)];
    choose(raw, sides, "the side is DBMF_ROWS or DBMF_COLUMNS")
}

/// A row or a column: `key` if `name` is NULL, else the `length` bytes at `name` (any bytes, at most 65,536, with no
/// NUL added). Key 7 and name "7" are different lines. Make one with `dbmf_key` or `dbmf_name`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dbmf_id {
    pub key: u64,
    pub name: *const c_char,
    pub length: usize,
}

impl dbmf_id {
    /// A name must be readable for as long as the result is used.
    #[inline(always)]
    pub(super) unsafe fn get<'a>(self) -> Result<Id<'a>> {
        if self.name.is_null() && self.length == 0 {
            return Ok(Id::Key(self.key));
        }
        // SAFETY: the caller's promise.
        unsafe { array(self.name.cast(), self.length) }.map(Id::Name)
    }
}

impl From<Id<'_>> for dbmf_id {
    #[inline]
    fn from(id: Id<'_>) -> Self {
        match id {
            Id::Key(key) => Self { key, name: core::ptr::null(), length: 0 },
            // Neither null, which means a key, nor the made-up address of an empty slice.
            Id::Name([]) => Self { key: 0, name: c"".as_ptr(), length: 0 },
            Id::Name(name) => Self { key: 0, name: name.as_ptr().cast(), length: name.len() },
        }
    }
}

/// In `dbmf_ids.lengths`: this entry is a key.
pub const DBMF_IS_KEY: u32 = 0xFFFF_FFFF;

/// `count` ids, in one of three forms. Fields of the other forms are 0.
/// - `keys` alone: integer keys. This is the fastest; see `dbmf_key_list`.
/// - `ids` alone: any ids; see `dbmf_id_list`.
/// - `keys` with `lengths`: id i is the `lengths[i]` bytes at offset `keys[i]` of the `names_size` bytes at `names`, or
///   the key `keys[i]` where `lengths[i]` is DBMF_IS_KEY. No array then holds a pointer, as cgo requires.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct dbmf_ids {
    pub count: usize,
    pub keys: *const u64,
    pub ids: *const dbmf_id,
    pub lengths: *const u32,
    pub names: *const c_char,
    pub names_size: usize,
}

/// A [`dbmf_ids`] whose arrays have been checked, though not yet their entries.
#[derive(Clone, Copy)]
pub(super) enum IdList<'a> {
    Keys(&'a [u64]),
    Ids(&'a [dbmf_id]),
    Packed { keys: &'a [u64], lengths: &'a [u32], names: &'a [u8] },
}

impl<'a> IdList<'a> {
    /// The arrays, and the names that they point to, must be readable for as long as the result is used.
    pub unsafe fn new(list: dbmf_ids) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            match (optional_array(list.ids, list.count)?, optional_array(list.lengths, list.count)?) {
                (Some(ids), None) if list.keys.is_null() => Ok(Self::Ids(ids)),
                (None, None) if list.names_size == 0 => Ok(Self::Keys(array(list.keys, list.count)?)),
                (None, Some(lengths)) => {
                    let (keys, names) = (array(list.keys, list.count)?, array(list.names.cast(), list.names_size)?);
                    Ok(Self::Packed { keys, lengths, names })
                }
                _ => Err(Error::InvalidArgument("a dbmf_ids mixes the fields of different forms")),
            }
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::Keys(keys) | Self::Packed { keys, .. } => keys.len(),
            Self::Ids(ids) => ids.len(),
        }
    }

    /// `index` is below `len`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Result<Id<'a>> {
        match self {
            Self::Keys(keys) => Ok(Id::Key(keys[index])),
            // SAFETY: promised in `new`.
            Self::Ids(ids) => unsafe { ids[index].get() },
            Self::Packed { keys, lengths, .. } if lengths[index] == DBMF_IS_KEY => Ok(Id::Key(keys[index])),
            Self::Packed { keys, lengths, names } => {
                let rest = usize::try_from(keys[index]).ok().and_then(|offset| names.get(offset..));
                let name = rest.and_then(|rest| rest.get(..lengths[index] as usize));
                name.map(Id::Name).ok_or(Error::InvalidArgument("a name lies outside the names of its dbmf_ids"))
            }
        }
    }

    /// Checks every entry, so that [`Self::part`] leaves none out.
    pub fn checked(self) -> Result<Self> {
        (0..self.len()).try_for_each(|index| self.get(index).map(drop)).map(|()| self)
    }

    pub fn part(self, range: Range<usize>) -> impl Iterator<Item = Id<'a>> + Clone {
        range.filter_map(move |index| self.get(index).ok())
    }
}
