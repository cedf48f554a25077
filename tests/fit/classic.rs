//! Asso, Asso+MDL and Panda give the factors of their plain twins.

use dbmf::{Error, FitOptions, Kernel, Method, Options, Rank, Side};
use dbmf_planted::{Cell, Factor, Plan, Random};

use crate::data::{factors_of, fitted, load, priced, varied};
use crate::twin;

fn asso_at(percent: usize) -> FitOptions {
    FitOptions { tau: Some(percent as f64 / 100.0), ..FitOptions::new(Method::Asso) }
}

fn assert_every_kernel_gives(expected: &[Factor], cells: &[Cell], options: Options, how: FitOptions) {
    for kernel in Kernel::available() {
        let mut model = load(cells, options);
        model.set_kernel(kernel);
        model.fit(&how, None).unwrap();
        assert_eq!(factors_of(&model), expected, "{} {how:?} {options:?}", kernel.name());
    }
}

#[test]
fn asso_equals_its_twin_with_candidates_from_either_side() {
    let mut most = 0;
    for seed in 0..30 {
        let (cells, mut random) = (varied(seed), Random::new(seed));
        let options = priced([5, 63, 64, 65, 130][seed as usize / 6], &mut random);
        let tau = [10, 25, 50, 60, 67, 90, 100][random.index(7)];
        let expected = twin::asso(&cells, options, tau);
        assert_every_kernel_gives(&expected, &cells, options, asso_at(tau));
        most = most.max(expected.len());

        let cells: Vec<Cell> = cells.iter().map(|&(row, column)| (column, row)).collect();
        let expected: Vec<Factor> =
            expected.into_iter().map(|factor| Factor { rows: factor.columns, columns: factor.rows }).collect();
        assert_every_kernel_gives(&expected, &cells, options, FitOptions { candidates: Side::Columns, ..asso_at(tau) });
    }
    assert!(most > 128, "no case had three words of factors");
}

#[test]
fn asso_makes_again_the_candidates_that_it_has_no_room_for() {
    // Each row shares one of two heavy columns with half of the rows, and a light one with a few of the others.
    let cells: Vec<Cell> =
        (0..600).flat_map(|row| [(row, row % 2 * 2), (row, if row < 2 { 1 } else { 3 + row / 2 })]).collect();
    let options = Options::new(2);
    assert_every_kernel_gives(&twin::asso(&cells, options, 50), &cells, options, asso_at(50));
}

#[test]
fn asso_takes_the_first_best_tau() {
    for seed in [0, 1, 6, 7] {
        let (cells, options) = (varied(seed), Options::new(4));
        let tries = (1..10).map(|tenths| twin::asso(&cells, options, 10 * tenths));
        let best = tries.min_by_key(|factors| dbmf_planted::error(factors, cells.iter().copied())).unwrap();
        assert_eq!(factors_of(&fitted(&cells, options, FitOptions::new(Method::Asso))), best);
    }
}

#[test]
fn mdl_keeps_the_prefix_with_the_shortest_description() {
    for seed in [0, 1, 6, 7] {
        let (cells, options) = (varied(seed), Options::new(12));
        let mut judge = load(&cells, options);
        let mut best = (judge.description_length(), Vec::new());
        for tenths in 1..10 {
            let factors = twin::asso(&cells, options, 10 * tenths);
            for prefix in (1..=factors.len()).map(|rank| &factors[..rank]) {
                let keys = |lines: &[u32]| lines.iter().map(|&line| u64::from(line)).collect::<Vec<_>>();
                judge.set_factors(prefix.iter().map(|f| (keys(&f.rows), keys(&f.columns))), None).unwrap();
                if judge.description_length() < best.0 {
                    best = (judge.description_length(), prefix.to_vec());
                }
            }
        }
        assert!(!best.1.is_empty());
        assert_eq!(factors_of(&fitted(&cells, options, FitOptions::new(Method::Mdl))), best.1);
    }
}

#[test]
fn mdl_finds_the_planted_rank() {
    let matrix = Plan::drift(12).matrix(0.05, 2000).unwrap();
    let model = fitted(&matrix.ones, Options::new(Rank::AUTO), FitOptions::new(Method::Mdl));
    assert_eq!(model.stats().rank, 12);
}

#[test]
fn panda_equals_its_twin() {
    let mut found = 0;
    for seed in 0..48 {
        let (cells, mut random) = (varied(seed), Random::new(seed));
        let options = priced([3, 70][random.index(2)], &mut random);
        let expected = twin::panda(&cells, options);
        assert_every_kernel_gives(&expected, &cells, options, FitOptions::new(Method::Panda));
        found = found.max(expected.len());
    }
    assert!(found > 64, "no case had two words of factors");
}

#[test]
fn a_tau_out_of_range_is_refused() {
    let mut model = load(&[(0, 0)], Options::new(1));
    for tau in [0.0, -0.5, 1.001, f64::NAN, f64::INFINITY] {
        let outcome = model.fit(&FitOptions { tau: Some(tau), ..FitOptions::new(Method::Asso) }, None);
        assert!(matches!(outcome, Err(Error::InvalidArgument(_))), "{tau}");
    }
}
