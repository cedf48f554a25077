//! A fit that is stopped, or runs out of memory, leaves a model that can go on.

use std::ops::ControlFlow;

use dbmf::{Error, FitOptions, Method, Model, Options, Progress, Rank};
use dbmf_planted::Plan;

use crate::arena::Arena;
use crate::data::{factors_of, fitted, load, load_into, varied};

const METHODS: [Method; 4] = [Method::Search, Method::Asso, Method::Panda, Method::Mdl];

#[test]
fn an_empty_model_fits_to_nothing() {
    for (method, rank) in METHODS.into_iter().flat_map(|method| [(method, Rank::Fixed(3)), (method, Rank::AUTO)]) {
        let mut model = Model::new(Options::new(rank)).unwrap();
        model.fit(&FitOptions::new(method), None).unwrap();
        assert_eq!(model.stats().rank, 0);
    }
}

#[test]
fn a_stop_keeps_the_best_of_the_search_and_cancels_the_other_methods() {
    let matrix = Plan::paper(25, 0.3).matrix(0.1, 5000).unwrap();
    for (method, reports) in METHODS.into_iter().flat_map(|method| [(method, 1), (method, 3)]) {
        let (mut model, mut left) = (load(&matrix.ones, Options::new(25)), reports);
        let mut watch = |_: Progress| {
            left -= 1;
            if left > 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let outcome = model.fit(&FitOptions::new(method), Some(&mut watch));
        assert_eq!(left, 0, "{method:?} asked again after a stop, or too seldom");
        assert_eq!(outcome, if method == Method::Search { Ok(()) } else { Err(Error::Cancelled) });
        assert_eq!(model.stats().rank > 0, method == Method::Search && reports > 1);
    }
}

#[test]
fn any_allocation_may_fail() {
    let (cells, options) = (varied(0), Options::new(3));
    for method in METHODS {
        let how = FitOptions { tau: Some(0.5), budget: Some(100_000), ..FitOptions::new(method) };
        let (arena, expected) = (Arena::new(), factors_of(&fitted(&cells, options, how)));
        let mut model = load_into(arena.memory(), &cells, options);
        let held = arena.held.get();
        for request in 0.. {
            arena.refuse(request..request + 1);
            let Err(error) = model.fit(&how, None) else { break };
            assert_eq!((error, model.stats().rank, arena.held.get()), (Error::OutOfMemory, 0, held));
        }
        assert_eq!(factors_of(&model), expected);
    }
}

#[test]
fn sparse_data_needs_no_table_of_all_pairs() {
    let plan = Plan { rows: 40_000, columns: 40_000, rank: 4, height: 50, width: 50, seed: 0 };
    let cells = plan.matrix(0.1, 40_000).unwrap().ones;
    for method in METHODS {
        let arena = Arena::new();
        let mut model = load_into(arena.memory(), &cells, Options::new(4));
        let before = arena.peak.get();
        model.fit(&FitOptions { tau: Some(0.5), ..FitOptions::new(method) }, None).unwrap();
        assert!(arena.peak.get() - before < 150 * cells.len(), "{method:?}: {}", arena.peak.get() - before);
    }
}
