//! Requests from outside: to stop, and to save a checkpoint.

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// The signals that have arrived.
#[derive(Clone, Default)]
pub struct Signals {
    /// The number of the signal that asked to stop, or 0.
    stop: Arc<AtomicUsize>,
    checkpoint: Arc<AtomicBool>,
    released: Arc<AtomicBool>,
}

impl Signals {
    /// From now on, Ctrl-C and SIGTERM ask to stop.
    ///
    /// A second signal does no more than the first: `timeout` and supervisors send one to the
    /// process and another to its group, and that must not cost the last checkpoint.
    pub fn listen() -> io::Result<Self> {
        let signals = Self::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, signals.released.clone())?;
            flag::register_usize(signal, signals.stop.clone(), signal as usize)?;
        }
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGUSR1, signals.checkpoint.clone())?;
        Ok(signals)
    }

    /// Nothing is left to lose: from now on, a signal to stop ends the process at once.
    pub fn release(&self) {
        self.released.store(true, SeqCst);
    }

    pub fn stop_requested(&self) -> bool {
        self.stop.load(SeqCst) != 0
    }

    /// Whether a checkpoint has been asked for since the last call.
    pub fn take_checkpoint_request(&self) -> bool {
        self.checkpoint.swap(false, SeqCst)
    }

    /// After a stop, what a shell would report: scripts must not take a part for the whole.
    pub fn exit_code(&self) -> ExitCode {
        match self.stop.load(SeqCst) {
            0 => ExitCode::SUCCESS,
            signal => ExitCode::from(128 + signal as u8),
        }
    }
}
