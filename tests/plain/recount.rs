//! Every answer of a model, counted afresh by the twin.

use dbmf::{Factor, Memory, Model, Request, Scorer, Side, Workspace};

use super::ids::{id_of, line_of};
use super::twin::{Members, Twin, cells_of};

pub fn members_of(factor: Factor<'_>) -> Members {
    Side::BOTH.map(|side| factor.members(side).map(line_of).collect())
}

pub fn factors_of(model: &Model) -> Vec<Members> {
    model.factors().map(members_of).collect()
}

/// Panics unless the model has the twin's data and factors, and all its counts are right.
pub fn recount(model: &Model, twin: &Twin) {
    assert_eq!(model.options(), twin.options);
    assert_eq!(factors_of(model), twin.factors());
    recount_totals(model, twin);
    Side::BOTH.into_iter().for_each(|side| recount_lines(model, twin, side));
    model.factors().enumerate().for_each(|(index, factor)| recount_factor(factor, twin, index));
    if let Some(bloom) = model.bloom() {
        for (factor, side) in model.factors().flat_map(|factor| Side::BOTH.map(|side| (factor, side))) {
            assert!(factor.members(side).all(|line| bloom.may_contain(factor.id(), side, line)), "a false no");
        }
    }
}

/// However old a scorer is, it offers a row only columns that exist and that the row lacks, best first.
pub fn review_scorer(scorer: &Scorer, model: &Model, twin: &Twin) {
    let workspace = &mut Workspace::new(Memory::default()).unwrap();
    for row in twin.lines(Side::Rows).take(4) {
        let mut last = f32::INFINITY;
        for offer in scorer.recommend(model, id_of(row), Request::top(5), workspace).unwrap() {
            let column = line_of(offer.column);
            assert!(twin.exists(Side::Columns, column) && !twin.is_one([row, column]));
            assert!(offer.score.is_finite() && offer.score <= std::mem::replace(&mut last, offer.score));
        }
        scorer.fold_in(twin.ones_of(Side::Rows, row).into_iter().map(id_of), workspace).unwrap();
    }
}

fn recount_totals(model: &Model, twin: &Twin) {
    let (mut ones, mut missed, mut extra) = (0, 0, 0);
    for row in twin.lines(Side::Rows) {
        for column in twin.lines(Side::Columns) {
            let (one, covers) = (twin.is_one([row, column]), twin.covers([row, column]));
            ones += u64::from(one);
            missed += u64::from(one && covers == 0);
            extra += u64::from(!one && covers > 0);
            if one || covers > 0 || (row + column) % 16 == 0 {
                let (row, column) = (id_of(row), id_of(column));
                assert_eq!((model.contains(row, column), model.covers(row, column)), (one, covers > 0));
                assert_eq!(model.covering(row, column).count(), covers as usize);
            }
        }
    }
    let (stats, options) = (model.stats(), twin.options);
    assert_eq!((stats.ones, stats.missed, stats.extra, stats.error), (ones, missed, extra, missed + extra));
    assert_eq!(stats.cost, u64::from(options.miss_cost) * missed + u64::from(options.extra_cost) * extra);
    assert_eq!(stats.rank as usize, twin.factors().len());
    assert!(stats.rank <= options.rank.most());
    assert!(!options.tiling || extra == 0, "tiling covers a 0");
    assert!(model.description_length().is_finite());
}

fn recount_lines(model: &Model, twin: &Twin, side: Side) {
    let ids: Vec<u64> = model.factors().map(Factor::id).collect();
    let mut listed: Vec<usize> = model.lines(side).map(|line| line_of(line.id())).collect();
    listed.sort_unstable();
    assert_eq!(listed, twin.lines(side).filter(|&line| twin.exists(side, line)).collect::<Vec<_>>());
    assert_eq!([model.stats().rows, model.stats().columns][side as usize], listed.len() as u64);
    for line in twin.lines(side) {
        let found = model.line(side, id_of(line));
        assert_eq!(found.is_some(), listed.binary_search(&line).is_ok());
        let Some(found) = found else { continue };
        let mut ones: Vec<usize> = found.ones().map(line_of).collect();
        ones.sort_unstable();
        assert_eq!(ones, twin.ones_of(side, line));
        assert_eq!(found.count() as usize, ones.len());
        assert!(found.factors().map(Factor::id).eq(twin.factors_of(side, line).into_iter().map(|index| ids[index])));
    }
}

fn recount_factor(factor: Factor<'_>, twin: &Twin, index: usize) {
    let members = &twin.factors()[index];
    let ones = cells_of(members).filter(|&cell| twin.is_one(cell)).count();
    assert_eq!((factor.ones(), factor.worth()), (ones as u64, twin.worth(index)));
    assert_eq!(factor.density(), ones as f64 / cells_of(members).count() as f64);
    for side in Side::BOTH {
        assert_eq!(factor.len(side) as usize, members[side as usize].len());
        for line in twin.lines(side) {
            assert_eq!(factor.contains(side, id_of(line)), twin.holds(index, side, line));
            match factor.gain(side, id_of(line)) {
                Some(gain) => assert_eq!(gain, twin.gain(index, side, line), "factor {index}, {side:?} {line}"),
                None => assert!(!twin.exists(side, line)),
            }
        }
    }
}

/// Panics if refinement has a flip left to make.
pub fn assert_settled(twin: &Twin) {
    for factor in 0..twin.factors().len() {
        for side in Side::BOTH {
            let misplaced = twin.lines(side).find(|&line| twin.is_misplaced(factor, side, line));
            assert_eq!(misplaced, None, "factor {factor}, {side:?}");
        }
    }
}
