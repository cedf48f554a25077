//! The default method.

use std::ops::ControlFlow;

use dbmf::{FitOptions, Kernel, Method, Options, Progress, Rank};
use dbmf_planted::{Cell, Plan, Random};

use crate::data::{factors_of, fitted, load, priced, varied};

fn with_budget(budget: u64) -> FitOptions {
    FitOptions { budget: Some(budget), ..FitOptions::default() }
}

/// The model counts its cost in its own way, so this checks every count of the search.
#[test]
fn it_reports_the_cost_that_the_model_counts_on_every_kernel() {
    for seed in 0..36 {
        let (cells, mut random) = (varied(seed), Random::new(seed));
        let ranks = [Rank::Fixed(2), Rank::Fixed(9), Rank::Fixed(64), Rank::Fixed(70), Rank::Auto { max: 20 }];
        let options = priced(ranks[random.index(ranks.len())], &mut random);
        let mut results = Kernel::available().map(|kernel| {
            let (mut model, mut last) = (load(&cells, options), None);
            model.set_kernel(kernel);
            let mut watch = |progress: Progress| {
                last = Some(progress);
                if progress.work < 2_000_000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            model.fit(&with_budget(u64::MAX), Some(&mut watch)).unwrap();
            let (stats, last) = (model.stats(), last.unwrap());
            assert_eq!(stats.cost, if last.work < 2_000_000 { 0 } else { last.cost }, "seed {seed}");
            assert!(stats.rank <= options.rank.most() && !(options.tiling && stats.extra > 0), "seed {seed}");
            factors_of(&model)
        });
        let first = results.next().unwrap();
        assert!(results.all(|factors| factors == first), "seed {seed}");
    }
}

#[test]
fn more_budget_is_never_worse() {
    let cells = varied(1);
    let cost = |budget| fitted(&cells, Options::new(20), with_budget(budget)).stats().cost;
    let costs: Vec<u64> = (0..=23).map(|power| cost(1 << power)).collect();
    assert!(costs.is_sorted_by(|before, after| after <= before), "{costs:?}");
    assert!(costs[23] < costs[16] && costs[16] < costs[0], "{costs:?}");
}

#[test]
fn it_beats_asso_and_leaves_better_factors_alone() {
    for seed in 0..4 {
        let (cells, options) = (varied(seed), Options::new(6));
        let mut model = fitted(&cells, options, FitOptions::default());
        assert!(model.stats().error <= fitted(&cells, options, FitOptions::new(Method::Asso)).stats().error);
        let factors = factors_of(&model);
        model.fit(&with_budget(10_000), None).unwrap();
        assert_eq!(factors_of(&model), factors);
    }
}

#[test]
fn it_recovers_planted_factors() {
    for (rank, density) in [(5, 0.1), (25, 0.1), (10, 0.01), (10, 0.3)] {
        let matrix = Plan::paper(rank, density).matrix(0.0, 0).unwrap();
        assert_eq!(fitted(&matrix.ones, Options::new(rank), FitOptions::default()).stats().error, 0);
    }
    let sparse = Plan { rows: 20_000, columns: 3000, rank: 70, height: 40, width: 15, seed: 1 };
    let matrix = sparse.matrix(0.1, 10_000).unwrap();
    assert!(fitted(&matrix.ones, Options::new(70), FitOptions::default()).stats().error <= matrix.error());
}

#[test]
fn under_automatic_rank_it_finds_the_planted_one_and_nothing_in_noise() {
    for rank in [0, 10, 25] {
        let matrix = Plan::drift(rank).matrix(0.1, 5000).unwrap();
        assert_eq!(fitted(&matrix.ones, Options::new(Rank::AUTO), FitOptions::default()).stats().rank, rank as _);
    }
}

#[test]
fn it_frees_a_factor_that_others_can_stand_in_for() {
    // The overlap of the first two columns is the best single factor, and wasted once each has its own.
    let columns = [0..5000, 2000..7000, 8000..8100];
    let cells: Vec<Cell> = (0..).zip(columns).flat_map(|(column, rows)| rows.map(move |row| (row, column))).collect();
    assert_eq!(fitted(&cells, Options::new(3), FitOptions::default()).stats().error, 0);
}

#[test]
fn with_rank_to_spare_it_is_exact() {
    assert_eq!(fitted(&varied(0), Options::new(100), FitOptions::default()).stats().error, 0);
}

/// Work is counted in cells and lines, so this bounds growth without timing anything.
#[test]
fn hard_shapes_take_work_in_proportion_to_their_ones() {
    const ONES: u32 = 90_000;
    type Shape = fn(u32) -> Cell;
    let shapes: [(Shape, u64); 4] =
        [(|i| (i, i), 89_996), (|i| (i / 300, i % 300), 0), (|i| (0, i), 0), (|i| (i, 0), 0)];
    for (cell, error) in shapes {
        let (mut model, mut work) = (load(&(0..ONES).map(cell).collect::<Vec<_>>(), Options::new(4)), 0);
        let mut watch = |progress: Progress| {
            work = progress.work;
            ControlFlow::Continue(())
        };
        model.fit(&FitOptions::default(), Some(&mut watch)).unwrap();
        assert_eq!(model.stats().error, error);
        assert!(work < 1100 * u64::from(ONES), "{work}");
    }
}
