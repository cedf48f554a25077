//! A host's allocator that counts, aligns to 8 and no more, and fails when told to.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;

use dbmf::{Hooks, Memory};

/// It must outlive all that is allocated from it, on one thread. It checks for leaks when it is dropped.
#[derive(Default)]
pub struct Arena {
    /// Bytes handed out and not yet taken back.
    pub held: Cell<usize>,
    pub peak: Cell<usize>,
    /// Requests so far, the refused ones too.
    pub requests: Cell<usize>,
    /// Bytes ever handed out: a measure of the copying done.
    pub turnover: Cell<u64>,
    refused: Cell<(usize, usize)>,
}

impl Arena {
    pub fn new() -> Box<Self> {
        Box::default()
    }

    pub fn memory(&self) -> Memory {
        // SAFETY: the hooks keep their contract, and the tests drop their models before the arena.
        let hooks = unsafe { Hooks::new(std::ptr::from_ref(self).cast_mut().cast(), allocate, free) };
        Memory { hooks: Some(hooks), limit: None }
    }

    /// Refuses these requests, counted from the next one, and no others.
    pub fn refuse(&self, requests: Range<usize>) {
        let now = self.requests.get();
        self.refused.set((now.saturating_add(requests.start), now.saturating_add(requests.end)));
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        assert!(self.held.get() == 0 || std::thread::panicking(), "{} bytes leaked", self.held.get());
    }
}

/// A word before each block holds its size, and puts the block off the 16-byte grid.
fn layout(size: usize) -> Layout {
    Layout::from_size_align(size + 8, 16).unwrap()
}

unsafe extern "C" fn allocate(context: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: `memory` passes a living arena.
    let arena = unsafe { &*context.cast::<Arena>() };
    let (start, end) = arena.refused.get();
    assert!(size > 0);
    if (start..end).contains(&arena.requests.replace(arena.requests.get() + 1)) {
        return std::ptr::null_mut();
    }
    arena.held.set(arena.held.get() + size);
    arena.turnover.set(arena.turnover.get() + size as u64);
    arena.peak.set(arena.peak.get().max(arena.held.get()));
    // SAFETY: the layout has room for the word and the block.
    unsafe {
        let word = System.alloc(layout(size)).cast::<u64>();
        assert!(!word.is_null());
        word.write(size as u64);
        word.add(1).cast()
    }
}

unsafe extern "C" fn free(context: *mut c_void, block: *mut c_void, size: usize) {
    // SAFETY: `memory` passes a living arena, and `block` came from `allocate`.
    unsafe {
        let (arena, word) = (&*context.cast::<Arena>(), block.cast::<u64>().sub(1));
        assert_eq!(word.read(), size as u64, "a block came back with another size");
        arena.held.set(arena.held.get() - size);
        System.dealloc(word.cast(), layout(size));
    }
}
