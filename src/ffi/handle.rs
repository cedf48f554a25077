//! What a C handle points to: a value on its own heap, behind a gate that refuses re-entry.

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicUsize, Ordering};

use allocator_api2::boxed::Box;

use super::arguments::NULL;
use super::status::{Failure, Outcome, dbmf_status};
use crate::error::{Error, Result};
use crate::memory::Heap;

/// The gate while a call changes the value. Lower numbers count the calls that have pinned it.
const CHANGING: usize = usize::MAX - 1;
/// The gate after a change panicked.
const POISONED: usize = usize::MAX;

/// The gate is no lock: it never waits, and plain reads only look at it, so that they share no cache line for writing.
pub(super) struct Handle<T> {
    gate: AtomicUsize,
    heap: Heap,
    value: UnsafeCell<T>,
}

/// An opaque C type, whose pointers are really to a [`Handle`] of `Value`.
pub(super) trait Opaque: Sized {
    type Value;

    fn make(heap: Heap, value: Self::Value) -> Result<*mut Self> {
        let handle = Handle { gate: 0.into(), heap: heap.clone(), value: value.into() };
        let boxed = Box::try_new_in(handle, heap).map_err(|_| Error::OutOfMemory)?;
        Ok(Box::into_raw_with_allocator(boxed).0.cast())
    }

    /// `pointer` is null, or came from `make` and has not been destroyed.
    #[inline(always)]
    unsafe fn handle<'a>(pointer: *const Self) -> Result<&'a Handle<Self::Value>> {
        // SAFETY: the caller's promise.
        unsafe { pointer.cast::<Handle<Self::Value>>().as_ref() }.ok_or(NULL)
    }

    /// `pointer` is as for `handle`.
    unsafe fn destroy(pointer: *mut Self) -> Outcome {
        // SAFETY: the caller's promise.
        let Ok(handle) = (unsafe { Self::handle(pointer) }) else { return Ok(()) };
        let unused = |gate| matches!(gate, 0 | POISONED).then_some(CHANGING);
        handle.gate.fetch_update(Ordering::Acquire, Ordering::Relaxed, unused).map_err(refusal)?;
        let (heap, handle) = (handle.heap.clone(), pointer.cast::<Handle<Self::Value>>());
        // SAFETY: the closed gate keeps every other call out, `make` boxed the handle on this heap, and each field is
        // dropped once. No reference covers the gate meanwhile, as a free hook that calls back still reads it.
        unsafe {
            (&raw mut (*handle).value).drop_in_place();
            (&raw mut (*handle).heap).drop_in_place();
            drop(Box::from_raw_in(handle.cast::<core::mem::MaybeUninit<Handle<Self::Value>>>(), heap));
        }
        Ok(())
    }
}

#[cold]
fn refusal(gate: usize) -> Failure {
    Failure::Boundary(if gate == POISONED { dbmf_status::DBMF_INTERNAL } else { dbmf_status::DBMF_BUSY })
}

impl<T> Handle<T> {
    /// For a call that runs no host code, neither a callback nor an allocator hook, while it holds the result.
    #[inline(always)]
    pub fn read(&self) -> Outcome<&T> {
        match self.gate.load(Ordering::Acquire) {
            gate @ CHANGING.. => Err(refusal(gate)),
            // SAFETY: no change is under way on this thread, and the C contract rules out one on another.
            _ => Ok(unsafe { &*self.value.get() }),
        }
    }

    /// For a call that reads and runs host code: other reads may go on, but changes are refused.
    pub fn pin<R>(&self, body: impl FnOnce(&T) -> Outcome<R>) -> Outcome<R> {
        let one_more = |gate| (gate < CHANGING).then(|| gate + 1);
        self.gate.fetch_update(Ordering::Acquire, Ordering::Relaxed, one_more).map_err(refusal)?;
        let _unpin = OnDrop(|| _ = self.gate.fetch_sub(1, Ordering::Release));
        // SAFETY: the gate keeps changes out until `_unpin` is dropped.
        body(unsafe { &*self.value.get() })
    }

    /// For a call that changes the value: every other call is refused.
    #[inline(always)]
    pub fn change<R>(&self, body: impl FnOnce(&mut T) -> Outcome<R>) -> Outcome<R> {
        self.gate.compare_exchange(0, CHANGING, Ordering::Acquire, Ordering::Relaxed).map_err(refusal)?;
        let poison = OnDrop(|| self.gate.store(POISONED, Ordering::Release));
        // SAFETY: the gate keeps out later calls; earlier reads have ended, by `read`'s rule and the C contract.
        let outcome = body(unsafe { &mut *self.value.get() });
        core::mem::forget(poison);
        self.gate.store(0, Ordering::Release);
        outcome
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::super::status::boundary;
    use super::*;
    use crate::memory::Memory;

    struct Counter;

    impl Opaque for Counter {
        type Value = u32;
    }

    #[test]
    fn a_panic_is_a_status_and_poisons_only_what_it_was_changing() {
        let heap = Heap::new(Memory::default()).unwrap();
        let (empty, pointer) = (heap.used(), Counter::make(heap.clone(), 7).unwrap());
        // SAFETY: just made.
        let handle = unsafe { Counter::handle(pointer) }.unwrap();

        assert_eq!(boundary(|| handle.pin(|_| panic!("while reading"))), dbmf_status::DBMF_INTERNAL);
        assert_eq!(boundary(|| handle.change(|_| Ok(()))), dbmf_status::DBMF_OK);

        assert_eq!(boundary(|| handle.change(|_| panic!("while changing"))), dbmf_status::DBMF_INTERNAL);
        assert_eq!(boundary(|| handle.read().map(drop)), dbmf_status::DBMF_INTERNAL);
        assert_eq!(boundary(|| handle.pin(|_| Ok(()))), dbmf_status::DBMF_INTERNAL);
        assert_eq!(boundary(|| handle.change(|_| Ok(()))), dbmf_status::DBMF_INTERNAL);

        // SAFETY: not used again.
        assert_eq!(boundary(|| unsafe { Counter::destroy(pointer) }), dbmf_status::DBMF_OK);
        assert_eq!(heap.used(), empty);
    }
}
