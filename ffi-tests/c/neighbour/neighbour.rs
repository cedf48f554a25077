//! Another Rust static library, with its own copy of the standard library.

/// Allocates, panics and catches the panic. Returns 42.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_answer() -> usize {
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| std::panic::panic_any(vec![0u8; 42]));
    caught.unwrap_err().downcast::<Vec<u8>>().map_or(0, |bytes| bytes.len())
}
