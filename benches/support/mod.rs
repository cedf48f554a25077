//! Data and clocks for the benchmarks.

use std::path::Path;
use std::time::Instant;

use dbmf::{Event, Id, Model, Options, Policy};
use dbmf_planted::{Cell, Matrix};

/// Whether the command line names this part, or none.
pub fn wanted(part: &str) -> bool {
    let parts: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    parts.is_empty() || parts.iter().any(|named| named == part)
}

/// The `row<TAB>column` lines of a file in the folder `DBMF_DATA`. Says so if there is none.
pub fn real(name: &str) -> Option<Vec<Cell>> {
    let path = std::env::var_os("DBMF_DATA").map(|folder| Path::new(&folder).join(format!("{name}.tsv")));
    let Some(text) = path.and_then(|path| std::fs::read_to_string(path).ok()) else {
        println!("{name}: skipped, as DBMF_DATA is unset or has no {name}.tsv");
        return None;
    };
    let cell = |line: &str| {
        let (row, column) = line.split_once('\t')?;
        Some((row.parse().ok()?, column.parse().ok()?))
    };
    Some(text.lines().map(|line| cell(line).expect("a line has two numbers")).collect())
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

/// How long `work` takes, and its result.
pub fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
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
