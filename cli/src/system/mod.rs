//! What the command needs of the operating system.

mod output;
mod progress;
mod signals;
mod source;

pub use output::{Output, print, print_json};
pub use progress::ProgressBar;
pub use signals::Signals;
pub use source::Source;
