//! What a library without std must bring itself, taken from libc: an allocator and an end for panics.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::{c_int, c_void};

unsafe extern "C" {
    fn posix_memalign(block: *mut *mut c_void, alignment: usize, size: usize) -> c_int;
    fn free(block: *mut c_void);
    safe fn abort() -> !;
}

struct Libc;

// SAFETY: `posix_memalign` gives a block of this size and alignment, or fails; `free` takes it back.
unsafe impl GlobalAlloc for Libc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (mut block, alignment) = (core::ptr::null_mut(), layout.align().max(size_of::<usize>()));
        // SAFETY: the alignment is a power of two, and a multiple of a pointer's size.
        match unsafe { posix_memalign(&mut block, alignment, layout.size()) } {
            0 => block.cast(),
            _ => core::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the trait's contract: `block` came from `alloc`.
        unsafe { free(block.cast()) }
    }
}

#[global_allocator]
static ALLOCATOR: Libc = Libc;

/// Without std nothing can unwind, so a fault in the library ends the process.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}

/// The precompiled `core` names this symbol, though it is never called.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
