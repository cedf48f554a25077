//! A library for a machine with no operating system, whose models take their memory from hooks.

#![no_std]

use core::alloc::{GlobalAlloc, Layout};

use dbmf::{AllocateHook, FitOptions, FreeHook, Hooks, Memory, Model, Options, Result};

struct NoHeap;

#[global_allocator]
static ALLOCATOR: NoHeap = NoHeap;

// SAFETY: it hands nothing out.
unsafe impl GlobalAlloc for NoHeap {
    unsafe fn alloc(&self, _: Layout) -> *mut u8 {
        core::ptr::null_mut()
    }

    unsafe fn dealloc(&self, _: *mut u8, _: Layout) {}
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}

fn factorize(memory: Memory) -> Result<u64> {
    let mut model = Model::with_memory(Options::new(2), memory)?;
    model.set_bloom(Some(0.01))?;
    (0..40).try_for_each(|one| model.add(one / 5, one % 7).map(drop))?;
    model.fit(&FitOptions::default(), None)?;
    Ok(model.stats().error)
}

/// The error of a small factorization, or `u64::MAX`.
///
/// # Safety
/// The hooks keep the contract of [`Hooks::new`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn small_error(allocate: AllocateHook, free: FreeHook) -> u64 {
    // SAFETY: the caller's promise.
    let hooks = unsafe { Hooks::new(core::ptr::null_mut(), allocate, free) };
    factorize(Memory { hooks: Some(hooks), limit: None }).unwrap_or(u64::MAX)
}
