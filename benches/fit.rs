//! Error and time of each batch method, on planted data and on the data sets in `DBMF_DATA`.
//!
//! `cargo bench --bench fit -- [NAME...] [--time-limits]` takes the named data sets, or all but `large`. The floor is
//! the time to insert the same cells into a fresh hash set. Times are CPU times.

mod support;

use std::ops::ControlFlow;

use cpu_time::ThreadTime;
use dbmf::{FitOptions, Method, Model, Options, Policy, Progress, Rank, Side};
use dbmf_planted::{Cell, Matrix};

struct DataSet {
    name: &'static str,
    ranks: &'static [u32],
    /// Asso's best settings, or the only side that it can afford.
    asso: (f64, Side),
    /// The lowest errors of other programs.
    milestones: &'static [u64],
    /// Seconds for the search under `--time-limits`.
    time_limit: f64,
}

const fn set(name: &'static str, tau: f64, side: Side, milestones: &'static [u64]) -> DataSet {
    DataSet { name, ranks: &[30], asso: (tau, side), milestones, time_limit: 10.0 }
}

const DATA_SETS: [DataSet; 10] = [
    set("lastfm", 0.6, Side::Rows, &[41_978]),
    set("movielens2k", 0.6, Side::Rows, &[644_952, 642_828]),
    set("online-retail", 0.5, Side::Columns, &[243_155]),
    set("mushroom", 0.8, Side::Columns, &[49_866]),
    set("americas_small", 0.8, Side::Rows, &[5_756]),
    set("retail", 0.9, Side::Columns, &[]),
    DataSet { ranks: &[2, 5, 10], time_limit: 2.0, ..set("zoo", 0.8, Side::Columns, &[]) },
    DataSet { ranks: &[2, 5, 10], time_limit: 2.0, ..set("lymp", 0.8, Side::Columns, &[]) },
    DataSet { ranks: &[32], ..set("medium", 0.5, Side::Columns, &[]) },
    DataSet { ranks: &[32], ..set("large", 0.5, Side::Columns, &[]) },
];

fn cells_of(name: &str) -> Option<Vec<Cell>> {
    if name == "medium" || name == "large" {
        let matrix = if name == "medium" { Matrix::medium() } else { Matrix::large() };
        println!("{name:<15} the planted factors have error {}", matrix.error());
        return Some(matrix.ones);
    }
    support::real(name)
}

struct Bench<'a> {
    name: &'a str,
    cells: &'a [Cell],
    floor: f64,
}

impl Bench<'_> {
    /// Fits a fresh model, until `is_done` says so of its cost and the seconds that it has had.
    fn run(&self, label: &str, rank: Rank, how: FitOptions, is_done: impl Fn(u64, f64) -> bool) {
        let mut options = Options::new(rank);
        options.policy = Policy::Online;
        let mut model = Model::new(options).unwrap();
        self.cells.iter().for_each(|&(row, column)| _ = model.add(u64::from(row), u64::from(column)).unwrap());
        let start = ThreadTime::now();
        let mut watch = |progress: Progress| match is_done(progress.cost, start.elapsed().as_secs_f64()) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        model.fit(&how, Some(&mut watch)).unwrap();
        let (seconds, stats, bits) = (start.elapsed().as_secs_f64(), model.stats(), model.description_length());
        let (name, rank, error, ratio) = (self.name, stats.rank, stats.error, seconds / self.floor);
        println!("{name:<15} {label:<22} {rank:>4} {error:>9} {bits:>10.0} {seconds:>8.3} {ratio:>8.1}");
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_given = |word: &str| arguments.iter().any(|argument| argument == word);
    let any_named = DATA_SETS.iter().any(|data| is_given(data.name));
    let (to_the_end, endless) = (|_, _| false, FitOptions { budget: Some(u64::MAX), ..FitOptions::default() });
    println!("{:<15} {:<22} rank     error       bits  seconds  ÷ floor", "data", "method");
    for data in DATA_SETS.iter().filter(|data| if any_named { is_given(data.name) } else { data.name != "large" }) {
        let Some(cells) = cells_of(data.name) else { continue };
        let bench = Bench { name: data.name, cells: &cells, floor: support::floor_seconds(&cells) };
        let (tau, candidates) = data.asso;
        for rank in data.ranks.iter().copied().map(Rank::Fixed) {
            bench.run("search", rank, FitOptions::default(), to_the_end);
            for &error in data.milestones {
                let is_done = |cost, seconds| cost <= error || seconds > data.time_limit;
                bench.run(&format!("search to {error}"), rank, endless, is_done);
            }
            if is_given("--time-limits") {
                let is_done = |_, seconds| seconds > data.time_limit;
                bench.run(&format!("search for {} s", data.time_limit), rank, endless, is_done);
            }
            let asso = FitOptions { tau: Some(tau), candidates, ..FitOptions::new(Method::Asso) };
            bench.run(&format!("asso {tau} {candidates:?}").to_lowercase(), rank, asso, to_the_end);
            bench.run("panda", rank, FitOptions::new(Method::Panda), to_the_end);
        }
        bench.run("search, rank auto", Rank::AUTO, FitOptions::default(), to_the_end);
        // On these two, nine values of τ at hundreds of factors each take minutes.
        let tau = ["retail", "large"].contains(&data.name).then_some(tau);
        let mdl = FitOptions { tau, candidates, ..FitOptions::new(Method::Mdl) };
        bench.run(&tau.map_or("mdl".into(), |tau| format!("mdl {tau}")), Rank::AUTO, mdl, to_the_end);
    }
}
