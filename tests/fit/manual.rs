//! The example of docs/fit.md.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use dbmf::{FitOptions, Model, Options, Progress};

use crate::data::{load, varied};

fn fit_for(model: &mut Model, limit: Duration) -> dbmf::Result<()> {
    let start = Instant::now();
    let mut watch = |_: Progress| match start.elapsed() < limit {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    model.fit(&FitOptions { budget: Some(u64::MAX), ..FitOptions::default() }, Some(&mut watch))
}

#[test]
fn the_manual_quotes_a_function_that_ends_an_endless_search() {
    let example = include_str!("../../docs/fit.md").split("```").nth(1).unwrap();
    assert!(include_str!("manual.rs").contains(example.strip_prefix("rust").unwrap()));
    assert_eq!(fit_for(&mut load(&varied(1), Options::new(2)), Duration::from_millis(20)), Ok(()));
}
