//! The one allocator type: a shared handle on a ledger that counts every byte.

use core::alloc::Layout;
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering, fence};

use allocator_api2::alloc::{AllocError, Allocator};

use super::{Hooks, Memory};
use crate::error::{Error, Result};

struct Ledger {
    hooks: Option<Hooks>,
    limit: usize,
    used: AtomicUsize,
    handles: AtomicUsize,
}

/// Allocates from a [`Memory`] and keeps to its limit. Clones share one account.
pub(crate) struct Heap(NonNull<Ledger>);

// SAFETY: the ledger is immutable but for atomics, and `Hooks` is `Send + Sync`.
unsafe impl Send for Heap {}
// SAFETY: as above.
unsafe impl Sync for Heap {}

fn size_for(hooks: Option<Hooks>, layout: Layout) -> usize {
    hooks.map_or(layout.size(), |_| Hooks::size_for(layout))
}

/// `layout` must not be empty.
fn take(hooks: Option<Hooks>, layout: Layout) -> Option<NonNull<u8>> {
    debug_assert!(layout.size() > 0);
    NonNull::new(match hooks {
        Some(hooks) => hooks.take(layout),
        // SAFETY: both callers rule out an empty layout.
        None => unsafe { alloc::alloc::alloc(layout) },
    })
}

/// # Safety
/// `block` came from `take` with these hooks and this layout.
unsafe fn give_back(hooks: Option<Hooks>, block: NonNull<u8>, layout: Layout) {
    // SAFETY: the caller's promise.
    unsafe {
        match hooks {
            Some(hooks) => hooks.give_back(block.as_ptr(), layout),
            None => alloc::alloc::dealloc(block.as_ptr(), layout),
        }
    }
}

impl Heap {
    pub fn new(memory: Memory) -> Result<Self> {
        let (layout, limit) = (Layout::new::<Ledger>(), memory.limit.unwrap_or(usize::MAX));
        let used = size_for(memory.hooks, layout);
        if used > limit {
            return Err(Error::OutOfMemory);
        }
        let place = take(memory.hooks, layout).ok_or(Error::OutOfMemory)?.cast::<Ledger>();
        let ledger = Ledger { hooks: memory.hooks, limit, used: used.into(), handles: 1.into() };
        // SAFETY: `place` is fresh and has the ledger's layout.
        unsafe { place.write(ledger) };
        Ok(Self(place))
    }

    /// The bytes held now, the ledger's own included.
    pub fn used(&self) -> usize {
        self.ledger().used.load(Ordering::Relaxed)
    }

    /// A hash seed that differs between models and runs, so that chosen keys cannot be made to collide.
    pub fn salt(&self) -> u64 {
        crate::random::mix(self.0.addr().get() as u64)
    }

    fn ledger(&self) -> &Ledger {
        // SAFETY: the ledger lives as long as any handle.
        unsafe { self.0.as_ref() }
    }

    /// Books `bytes`, runs `allocate`, and takes the booking back if that fails.
    fn booked(
        &self,
        bytes: usize,
        allocate: impl FnOnce() -> Option<NonNull<u8>>,
    ) -> core::result::Result<NonNull<u8>, AllocError> {
        let Ledger { used, limit, .. } = self.ledger();
        let within_limit = |now: usize| now.checked_add(bytes).filter(|total| total <= limit);
        used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit).map_err(|_| AllocError)?;
        allocate().ok_or_else(|| {
            used.fetch_sub(bytes, Ordering::Relaxed);
            AllocError
        })
    }
}

impl Clone for Heap {
    fn clone(&self) -> Self {
        self.ledger().handles.fetch_add(1, Ordering::Relaxed);
        Self(self.0)
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        if self.ledger().handles.fetch_sub(1, Ordering::Release) == 1 {
            fence(Ordering::Acquire);
            // SAFETY: this was the last handle, and `new` took the ledger with this layout.
            unsafe { give_back(self.ledger().hooks, self.0.cast(), Layout::new::<Ledger>()) };
        }
    }
}

// SAFETY: blocks stay valid until they are given back, and clones share the hooks that take them back.
unsafe impl Allocator for Heap {
    fn allocate(&self, layout: Layout) -> core::result::Result<NonNull<[u8]>, AllocError> {
        let hooks = self.ledger().hooks;
        let block = match layout.size() {
            0 => NonNull::new(core::ptr::without_provenance_mut(layout.align())).ok_or(AllocError)?,
            _ => self.booked(size_for(hooks, layout), || take(hooks, layout))?,
        };
        Ok(NonNull::slice_from_raw_parts(block, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        if layout.size() > 0 {
            let Ledger { hooks, used, .. } = self.ledger();
            // SAFETY: the trait's contract: `block` came from `allocate` or `grow` with this layout.
            unsafe { give_back(*hooks, block, layout) };
            used.fetch_sub(size_for(*hooks, layout), Ordering::Relaxed);
        }
    }

    unsafe fn grow(
        &self,
        block: NonNull<u8>,
        old: Layout,
        new: Layout,
    ) -> core::result::Result<NonNull<[u8]>, AllocError> {
        // The global allocator can often grow a large block without copying it.
        if self.ledger().hooks.is_none() && old.size() > 0 && old.align() == new.align() {
            let grown = self.booked(new.size() - old.size(), || {
                // SAFETY: the trait's contract: `block` has layout `old`, and `new` is valid and no smaller.
                NonNull::new(unsafe { alloc::alloc::realloc(block.as_ptr(), old, new.size()) })
            })?;
            return Ok(NonNull::slice_from_raw_parts(grown, new.size()));
        }
        let grown = self.allocate(new)?;
        // SAFETY: as above, and the two blocks are distinct.
        unsafe {
            block.copy_to_nonoverlapping(grown.cast(), old.size());
            self.deallocate(block, old);
        }
        Ok(grown)
    }
}
