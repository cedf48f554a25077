//! What `x86` has, as plain loops for every other CPU.

use super::Kernel;
use super::lanes::{Lanes, plain_add_where};

#[inline(always)]
pub(super) fn add_where(_: Kernel, lanes: &mut Lanes, groups: [(u64, i32); 2]) {
    plain_add_where(lanes, groups);
}

#[inline(always)]
pub(super) fn sixteen_above(_: Kernel, lanes: &[i32; 16], bound: i32) -> u16 {
    lanes.iter().enumerate().fold(0, |bits, (lane, &count)| bits | u32::from(count > bound) << lane) as u16
}

#[inline(always)]
pub(super) fn equal_in_bucket(bucket: &[u32; 8], value: u32) -> u32 {
    bucket.iter().enumerate().fold(0, |bits, (lane, &entry)| bits | u32::from(entry == value) << lane)
}
