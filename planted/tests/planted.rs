//! The generator makes what its plan says.

use std::collections::HashSet;

use dbmf_planted::{Error, Matrix, Phase, Plan, Random, error};

#[test]
fn the_sequence_is_splitmix64() {
    assert_eq!(Random::new(0).bits(), 0xe220_a839_7b1d_cdaf);
}

#[test]
fn medium_has_a_million_distinct_ones_and_knows_its_error() {
    let matrix = Matrix::medium();
    assert!(matrix.ones.len().abs_diff(1_000_000) < 10_000);
    assert_eq!(matrix.ones.iter().collect::<HashSet<_>>().len(), matrix.ones.len());
    assert_eq!(matrix.missed, 200_000);
    assert!(matrix.extra.abs_diff(89_600) < 1_500);
    assert_eq!(matrix.error(), error(&matrix.factors, matrix.ones.iter().copied()));
    assert!(!matrix.ones.is_sorted_by_key(|cell| cell.0));
}

#[test]
fn the_papers_matrices_have_their_density() {
    for (rank, density) in [(5, 0.1), (25, 0.1), (10, 0.01), (10, 0.3)] {
        let matrix = Plan::paper(rank, density).matrix(0.0, 0).unwrap();
        let measured = matrix.ones.len() as f64 / 350_000.0;
        assert!((measured / density - 1.0).abs() < 0.05, "{measured} for {density}");
        assert_eq!((matrix.factors.len(), matrix.error()), (rank as usize, 0));
    }
}

#[test]
fn the_seed_decides() {
    let matrix = |seed| Plan::drift(3).seed(seed).matrix(0.1, 50).unwrap();
    assert_eq!(matrix(1), matrix(1));
    assert_ne!(matrix(1).factors, matrix(2).factors);
}

#[test]
fn phases_keep_factors_and_events_follow_them() {
    let phases = [10, 25, 10, 0].map(|rank| Phase::new(rank, 20_000));
    let stream = Plan::drift(0).stream(0.1, &phases).unwrap();
    assert_eq!(stream.factors(0), &stream.factors(1)[..10]);
    assert_eq!(stream.factors(2), &stream.factors(1)[15..]);
    let planted: HashSet<_> = stream.factors(2).iter().flat_map(|factor| factor.cells()).collect();
    let outside = |phase| stream.phase(phase).filter(|cell| !planted.contains(cell)).count();
    assert!(outside(2).abs_diff(1_950) < 200);
    assert!(outside(3) > 19_000);
    assert!(stream.events().skip(20_000).take(20_000).eq(stream.phase(1)));
}

#[test]
fn impossible_plans_are_refused() {
    let plan = Plan::drift(2);
    assert_eq!(Plan { rows: 0, ..plan }.matrix(0.0, 0), Err(Error::EmptyMatrix));
    assert_eq!(Plan { width: 801, ..plan }.matrix(0.0, 0), Err(Error::FactorSize));
    assert_eq!(plan.matrix(f64::NAN, 0), Err(Error::Share));
    let huge = Plan { rows: u32::MAX, columns: u32::MAX, ..plan };
    assert_eq!(huge.matrix(0.0, u64::MAX), Err(Error::TooLarge));
    let full = Plan { rows: 50, columns: 40, ..plan }.matrix(0.0, 99).unwrap();
    assert_eq!((full.ones.len(), full.missed), (2_000, 0));
}
