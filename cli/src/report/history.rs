//! The error over a stream of any length, in a bounded number of points.

use dbmf::Model;

/// When there are so many points, every other one is dropped.
const MOST_POINTS: usize = 512;

/// How a model stood after so many events.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub events: u64,
    pub ones: u64,
    pub error: u64,
}

/// Evenly spaced points of a stream.
#[derive(Clone, Default)]
pub struct History {
    pub(super) points: Vec<Point>,
    /// How often the points have been thinned.
    halvings: u32,
}

impl History {
    /// After how many more events the next point is due.
    pub fn due_in(&self, events: u64) -> u64 {
        let step = 1 << self.halvings;
        step - events % step
    }

    /// Notes how the model stands after so many events.
    pub fn record(&mut self, events: u64, model: &Model) {
        let stats = model.stats();
        self.points.pop_if(|last| last.events == events);
        self.points.push(Point { events, ones: stats.ones, error: stats.error });
        if self.points.len() == MOST_POINTS {
            self.points = self.points.iter().copied().skip(1).step_by(2).collect();
            self.halvings += 1;
        }
    }
}
