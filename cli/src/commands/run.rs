//! One pass of events into a model: its warm start, checkpoints, history and clocks.

use std::num::NonZeroU64;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use dbmf::{Error, Options, Policy, Progress};

use super::settings::Fitting;
use crate::input::{Cells, ReadOptions, Reader, Reading};
use crate::report::History;
use crate::saved::Saved;
use crate::system::{Output, ProgressBar, Signals, Source};

/// A fit that is waiting for its events.
struct WarmStart {
    events: u64,
    fitting: Fitting,
    /// The model's options from the fit on.
    options: Options,
}

/// When and where to save while the events go on.
pub struct Checkpoints<'a> {
    pub output: &'a Output,
    pub every: Option<NonZeroU64>,
}

pub struct Run {
    pub saved: Saved,
    pub signals: Signals,
    pub events: u64,
    /// Events whose cell was already 1.
    pub repeats: u64,
    /// Storing the cells for a fit, and the fit.
    pub fit_time: Duration,
    pub update_time: Duration,
    pub history: History,
    warm_start: Option<WarmStart>,
    bar: ProgressBar,
}

/// What messages call a source.
pub fn source_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

fn stop_if(stop: bool) -> ControlFlow<()> {
    if stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

impl Run {
    pub fn new(saved: Saved) -> Result<Self> {
        Ok(Self {
            saved,
            signals: Signals::listen()?,
            events: 0,
            repeats: 0,
            fit_time: Duration::ZERO,
            update_time: Duration::ZERO,
            history: History::default(),
            warm_start: None,
            bar: ProgressBar::new(),
        })
    }

    /// Has the first so many events fitted at once, or all if there are fewer.
    pub fn warm_up_on(&mut self, events: u64, fitting: Fitting) -> Result<()> {
        let options = self.saved.model.options();
        // With no factor to grow, the online policy only stores cells.
        let mut storing = options;
        (storing.policy, storing.refine_every) = (Policy::Online, 0);
        self.saved.model.set_options(storing)?;
        self.warm_start = Some(WarmStart { events, fitting, options });
        Ok(())
    }

    /// Takes in the events of a file, until it ends or a signal says stop.
    pub fn read(&mut self, path: &Path, options: ReadOptions, checkpoints: Option<Checkpoints<'_>>) -> Result<Reading> {
        let source = Source::open(path, options.encoding, &self.signals, &self.bar)?;
        let (mut reader, mut cells) = (Reader::new(source, options), Cells::default());
        let name = || source_name(path);
        let mut more = true;
        while more {
            more = match self.signals.stop_requested() {
                true => reader.last_batch(&mut cells).map(|()| false).with_context(name)?,
                false => reader.next_batch(&mut cells).with_context(name)?,
            };
            let mut taken = 0;
            loop {
                let every = checkpoints.as_ref().and_then(|checkpoints| checkpoints.every);
                let due_in = every.map_or(u64::MAX, |every| every.get() - self.events % every);
                let count = due_in.min((cells.len() - taken) as u64) as usize;
                self.add(&cells, taken..taken + count)?;
                taken += count;
                // Before its fit, a model has other options and no factors: a request waits.
                if let Some(Checkpoints { output, .. }) = &checkpoints
                    && self.warm_start.is_none()
                    && (self.signals.take_checkpoint_request() || count as u64 == due_in)
                {
                    reader.check().with_context(name)?;
                    self.saved.save(output)?;
                }
                if taken == cells.len() {
                    break;
                }
            }
            self.bar.show_stream(self.events, &self.saved.model);
        }
        Ok(reader.reading().clone())
    }

    /// Refuses a reading that gave no event.
    pub fn expect_events(&self, path: &Path, reading: &Reading) -> Result<()> {
        let name = source_name(path);
        match (self.events, reading.skipped_values) {
            (0, _) if self.signals.stop_requested() => bail!("interrupted before the first event; nothing was written"),
            (0, 0) => bail!("{name}: it holds no events"),
            (0, _) => bail!("{name}: none of its values counts; check --value and --min-value"),
            _ => Ok(()),
        }
    }

    /// Takes in some of these cells.
    pub fn add(&mut self, cells: &Cells, mut range: std::ops::Range<usize>) -> Result<()> {
        while !range.is_empty() {
            let point_due_in = self.history.due_in(self.events);
            let fit_due_in = self.warm_start.as_ref().map(|warm| warm.events - self.events);
            let count = fit_due_in.unwrap_or(point_due_in).min(range.len() as u64);
            let start = Instant::now();
            let new = self.saved.add(range.by_ref().take(count as usize).map(|index| cells.get(index)))?;
            *(if fit_due_in.is_some() { &mut self.fit_time } else { &mut self.update_time }) += start.elapsed();
            self.events += count;
            self.repeats += count - new;
            if fit_due_in == Some(count) {
                self.fit()?;
            } else if fit_due_in.is_none() && count == point_due_in {
                self.history.record(self.events, &self.saved.model);
            }
        }
        Ok(())
    }

    /// Does the fit that is waiting, if one is. Fails if a signal leaves it with no factors, as such a model must not
    /// replace a good one.
    pub fn fit(&mut self) -> Result<()> {
        let Some(WarmStart { fitting, options, .. }) = self.warm_start.take() else { return Ok(()) };
        let start = Instant::now();
        let mut watcher = |progress: Progress| {
            self.bar.show_fit(progress.cost);
            stop_if(self.signals.stop_requested() || fitting.time_limit.is_some_and(|limit| start.elapsed() >= limit))
        };
        match self.saved.model.fit(&fitting.options, Some(&mut watcher)) {
            Err(Error::Cancelled) if self.signals.stop_requested() => {}
            Err(Error::Cancelled) => bail!("--time-limit ran out; only --method search has a result before its end"),
            outcome => outcome?,
        }
        if self.signals.stop_requested() && self.saved.model.stats().rank == 0 {
            bail!("interrupted before there were any groups; nothing was written");
        }
        self.saved.model.set_options(options)?;
        self.fit_time += start.elapsed();
        self.history.record(self.events, &self.saved.model);
        Ok(())
    }

    /// Flips lines until none lowers the cost, or a signal says stop.
    pub fn refine(&mut self) {
        let start = Instant::now();
        let mut watcher = |_| stop_if(self.signals.stop_requested());
        self.saved.model.refine(None, Some(&mut watcher));
        self.update_time += start.elapsed();
    }

    /// Adds the last point to the history, and wipes the progress bar.
    pub fn finish(&mut self) {
        self.history.record(self.events, &self.saved.model);
        self.bar.clear();
    }
}
