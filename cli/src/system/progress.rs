//! The progress bar. It draws on standard error, and only if that is a terminal.

use std::io::Read;
use std::time::Duration;

use dbmf::Model;
use indicatif::ProgressStyle;

use crate::spelling::count;

/// Shows how far the reading is, and how the model stands. It is wiped when dropped.
pub struct ProgressBar(indicatif::ProgressBar);

impl ProgressBar {
    pub fn new() -> Self {
        let bar = indicatif::ProgressBar::no_length();
        bar.set_style(style("{spinner} {wide_msg}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    /// Moves the bar as `file` is read, if its length is known.
    pub fn follow<R: Read>(&self, file: R, length: Option<u64>) -> impl Read + use<R> {
        if let Some(length) = length {
            self.0.set_length(length);
            self.0.set_style(style("{bar:16} {percent:>3}% {wide_msg}"));
        }
        self.0.wrap_read(file)
    }

    pub fn show_stream(&self, events: u64, model: &Model) {
        if !self.0.is_hidden() {
            let rate = count((events as f64 / self.0.elapsed().as_secs_f64()) as u64);
            let (events, stats) = (count(events), model.stats());
            let (error, rank) = (count(stats.error), stats.rank);
            self.0.set_message(format!("{events} events, {rate}/s, error {error}, rank {rank}"));
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    pub fn show_fit(&self, cost: u64) {
        if !self.0.is_hidden() {
            self.0.set_message(format!("fitting, cost {}", count(cost)));
        }
    }
}

impl Drop for ProgressBar {
    /// The reading thread may still hold a clone, while it waits on a pipe.
    fn drop(&mut self) {
        self.clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are constants")
}
