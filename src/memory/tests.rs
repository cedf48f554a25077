//! Accounting, the limit, and alignment on a host that promises only 8.

use core::alloc::Layout;
use core::ffi::c_void;
use std::alloc::{alloc, dealloc};

use allocator_api2::alloc::Allocator;

use super::*;
use crate::error::Error;

/// Puts each block `context` bytes past a multiple of 128.
unsafe extern "C" fn allocate(context: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the layout is not empty, and has room for the offset.
    unsafe { alloc(Layout::from_size_align(size + context.addr(), 128).unwrap()).add(context.addr()).cast() }
}

unsafe extern "C" fn free(context: *mut c_void, block: *mut c_void, size: usize) {
    assert_eq!(block.addr() % 128, context.addr());
    // SAFETY: undoes `allocate`.
    unsafe {
        dealloc(block.byte_sub(context.addr()).cast(), Layout::from_size_align(size + context.addr(), 128).unwrap())
    }
}

fn hooks(offset: usize) -> Option<Hooks> {
    // SAFETY: the two functions above keep the contract for any offset that is a multiple of 8.
    Some(unsafe { Hooks::new(core::ptr::without_provenance_mut(offset), allocate, free) })
}

#[test]
fn blocks_are_aligned_wherever_the_host_puts_them() {
    for offset in (0..128).step_by(8) {
        let heap = Heap::new(Memory { hooks: hooks(offset), limit: None }).unwrap();
        let empty = heap.used();
        for (size, align) in [(0, 64), (1, 1), (24, 8), (1, 16), (100, 32), (64, 64)] {
            let layout = Layout::from_size_align(size, align).unwrap();
            let block = heap.allocate(layout).unwrap().cast::<u8>();
            assert!(block.addr().get().is_multiple_of(align) && heap.used() >= empty + size);
            // SAFETY: the block has this layout.
            unsafe {
                block.write_bytes(0xff, size);
                heap.deallocate(block, layout);
            }
            assert_eq!(heap.used(), empty);
        }
    }
}

#[test]
fn a_list_stops_at_the_limit_with_all_its_items() {
    for hooks in [None, hooks(8)] {
        assert!(Heap::new(Memory { hooks, limit: Some(0) }).is_err());
        let heap = Heap::new(Memory { hooks, limit: Some(10_000) }).unwrap();
        let (empty, mut list) = (heap.used(), List::new(&heap));
        assert_eq!((0..10_000u32).try_for_each(|item| list.push(item)), Err(Error::OutOfMemory));
        assert!(list.len() >= 1000 && list.iter().copied().eq(0..list.len() as u32));
        assert_eq!(heap.used(), empty + size_of_val(&list[..]));

        list.truncate(10);
        list.release_slack().unwrap();
        assert!(heap.used() == empty + 40 && list.iter().copied().eq(0..10));
        drop(list.into_block().unwrap());
        assert_eq!(heap.used(), empty);
    }
}

#[test]
fn sizes_that_overflow_are_out_of_memory() {
    let heap = Heap::new(Memory { hooks: hooks(8), limit: Some(1 << 20) }).unwrap();
    let mut list = List::filled(&heap, 3, 0u64).unwrap();
    for len in [usize::MAX, usize::MAX / 8, isize::MAX as usize / 8] {
        assert_eq!(list.resize(len, 0), Err(Error::OutOfMemory));
        assert_eq!(list.reserve(len), Err(Error::OutOfMemory));
    }
    assert_eq!(list.len(), 3);
}

#[test]
fn a_list_outlives_the_handle_that_it_was_made_from() {
    let mut list = List::new(&Heap::new(Memory { hooks: hooks(8), limit: None }).unwrap());
    list.extend_from_slice(b"still here").unwrap();
    assert_eq!(&list[..], b"still here");
}
