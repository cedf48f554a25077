//! Data and clocks for the benchmarks.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::hint::black_box;
use std::time::Instant;

use cpu_time::ThreadTime;
use dbmf::{Event, Id, Model, Options, Policy};
pub use dbmf_planted::data_set as real;
use dbmf_planted::{Cell, Matrix};

/// Whether the command line names this part, or none.
pub fn wanted(part: &str) -> bool {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    parts.is_empty() || parts.iter().any(|named| named == part)
}

/// The time to insert these pairs, packed in a word, into a fresh hash set: the least that any updater must do.
pub fn floor_seconds(ones: &[Cell]) -> f64 {
    let fill = || {
        let mut set = hashbrown::HashSet::with_hasher(foldhash::fast::FixedState::default());
        ones.iter().for_each(|&(row, column)| _ = set.insert(u64::from(row) << 32 | u64::from(column)));
        black_box(set)
    };
    (0..if ones.len() > 20_000_000 { 1 } else { 3 }).map(|_| seconds(fill).0).fold(f64::INFINITY, f64::min)
}

pub fn additions(ones: &[Cell]) -> impl Iterator<Item = Event<'static>> {
    ones.iter().map(|&(row, column)| Event::Add(Id::Key(row.into()), Id::Key(column.into())))
}

/// A new model that has taken in these 1s.
pub fn model_of(options: Options, ones: &[Cell]) -> Model {
    let mut model = Model::new(options).unwrap();
    model.apply(additions(ones)).result.unwrap();
    model
}

/// A model with a matrix's 1s and its planted factors.
pub fn planted(matrix: &Matrix) -> Model {
    let mut options = Options::new(matrix.factors.len() as u32);
    options.policy = Policy::Online;
    let mut model = model_of(options, &matrix.ones);
    let keys = |lines: &[u32]| lines.iter().map(|&line| u64::from(line)).collect::<Vec<_>>();
    model.set_factors(matrix.factors.iter().map(|factor| (keys(&factor.rows), keys(&factor.columns))), None).unwrap();
    model
}

/// The CPU time that `work` takes, and its result.
pub fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = ThreadTime::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The same by the wall clock, for work that waits on other threads.
pub fn wall_seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

/// The mean seconds for an item.
pub fn best_of<T>(items: &[T], mut work: impl FnMut(&T)) -> f64 {
    best_in_parts(items, || (), |(), part| part.iter().for_each(&mut work))
}

/// The mean seconds for an item over five passes, each from a fresh `start`. Each short part counts at its quickest,
/// which leaves out the time that other programs took.
pub fn best_in_parts<S, T>(items: &[T], mut start: impl FnMut() -> S, mut work: impl FnMut(&mut S, &[T])) -> f64 {
    let parts = items.chunks(items.len().div_ceil(1000));
    let mut best = vec![f64::INFINITY; parts.len()];
    for _ in 0..5 {
        let mut state = start();
        for (best, part) in best.iter_mut().zip(parts.clone()) {
            *best = best.min(seconds(|| work(&mut state, part)).0);
        }
    }
    best.iter().sum::<f64>() / items.len() as f64
}
