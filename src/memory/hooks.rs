//! The host's allocator, and alignment beyond what it promises.

use core::alloc::Layout;
use core::ffi::c_void;

/// Returns `size` bytes aligned to at least 8, or null. `size` is never 0.
pub type AllocateHook = unsafe extern "C" fn(context: *mut c_void, size: usize) -> *mut c_void;
/// Takes back a block, with the size that it was asked for.
pub type FreeHook = unsafe extern "C" fn(context: *mut c_void, block: *mut c_void, size: usize);

const HOST_ALIGNMENT: usize = 8;

/// An allocator of the host's.
#[derive(Clone, Copy, Debug)]
pub struct Hooks {
    context: *mut c_void,
    allocate: AllocateHook,
    free: FreeHook,
}

// SAFETY: `Hooks::new` makes the host promise that the hooks work from whichever thread uses the model.
unsafe impl Send for Hooks {}
// SAFETY: as above.
unsafe impl Sync for Hooks {}

impl Hooks {
    /// Wraps two functions and the context that they are called with.
    ///
    /// # Safety
    /// They must behave as [`AllocateHook`] and [`FreeHook`] say and always return, for as long as anything made with
    /// them lives, on any thread that changes or drops it.
    pub unsafe fn new(context: *mut c_void, allocate: AllocateHook, free: FreeHook) -> Self {
        Self { context, allocate, free }
    }

    /// The bytes asked of the host for `layout`: stricter alignments need room to shift.
    pub(super) fn size_for(layout: Layout) -> usize {
        layout.size() + if layout.align() > HOST_ALIGNMENT { layout.align() } else { 0 }
    }

    pub(super) fn take(&self, layout: Layout) -> *mut u8 {
        // SAFETY: promised in `new`.
        let block = unsafe { (self.allocate)(self.context, Self::size_for(layout)) }.cast::<u8>();
        if block.is_null() || layout.align() <= HOST_ALIGNMENT {
            return block;
        }
        let shift = layout.align() - block.addr() % layout.align();
        // SAFETY: `8 <= shift <= align`, so the shifted block fits, with a word before it to remember the shift.
        unsafe {
            let shifted = block.add(shift);
            shifted.cast::<usize>().sub(1).write(shift);
            shifted
        }
    }

    /// # Safety
    /// `block` came from `take` with this layout.
    pub(super) unsafe fn give_back(&self, mut block: *mut u8, layout: Layout) {
        // SAFETY: undoes the shift that `take` made and recorded.
        unsafe {
            if layout.align() > HOST_ALIGNMENT {
                block = block.sub(block.cast::<usize>().sub(1).read());
            }
            (self.free)(self.context, block.cast(), Self::size_for(layout));
        }
    }
}
