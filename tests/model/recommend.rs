//! The scorer, against plain twins of its regression, its ranking, its reasons and its fold-in.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use dbmf::{Capture, Error, Id, Kernel, Memory, Model, Options, Policy, Ranking, Request, Scorer, Side, Workspace};
use dbmf_planted::{Matrix, Plan, Random};

use crate::plain::arena::Arena;
use crate::plain::ids::{id_of, line_of};
use crate::plain::trial::{set_factors, snapshot};
use crate::seeds;

type Answer = Vec<(usize, f32)>;

fn answer(ranking: dbmf::Result<Ranking<'_, '_>>) -> Answer {
    ranking.unwrap().map(|found| (line_of(found.column), found.score)).collect()
}

fn build(model: &Model) -> (Scorer, Workspace) {
    (Scorer::new(model, Memory::default(), None).unwrap(), Workspace::new(Memory::default()).unwrap())
}

fn everything() -> Request<'static> {
    Request::top(usize::MAX)
}

fn ids(columns: &[usize]) -> impl Iterator<Item = Id<'static>> {
    columns.iter().copied().map(id_of)
}

fn planted(columns: u32, rank: u32, seed: u64) -> Matrix {
    Plan { rows: 300, columns, rank, height: 30, width: columns.min(200) / 8, seed }.matrix(0.2, 300).unwrap()
}

/// The matrix with its planted factors, which the online policy then leaves almost alone.
fn model_of(matrix: &Matrix, change: impl FnOnce(&mut Options)) -> Model {
    let mut options = Options::new(matrix.factors.len().max(1) as u32);
    options.policy = Policy::Online;
    change(&mut options);
    let mut model = Model::new(options).unwrap();
    for &(row, column) in &matrix.ones {
        model.add(id_of(row as usize), id_of(column as usize)).unwrap();
    }
    let lines = |lines: &[u32]| lines.iter().map(|&line| line as usize).collect();
    let factors: Vec<_> = matrix.factors.iter().map(|factor| [lines(&factor.rows), lines(&factor.columns)]).collect();
    set_factors(&mut model, &factors).unwrap();
    model
}

fn ones_of(model: &Model, row: usize) -> Vec<usize> {
    model.line(Side::Rows, id_of(row)).into_iter().flat_map(|row| row.ones()).map(line_of).collect()
}

fn factor_columns(model: &Model) -> BTreeMap<u64, BTreeSet<usize>> {
    model.factors().map(|factor| (factor.id(), factor.members(Side::Columns).map(line_of).collect())).collect()
}

/// With fewer columns than directions the scorer spans them all, so its scores are those of the full ridge regression
/// `(G + λ I)⁻¹ G`, with `G` the damped Gram matrix and `λ` the mean of its diagonal.
#[test]
#[allow(clippy::needless_range_loop, reason = "plain matrix algebra")]
fn scores_are_those_of_a_plain_ridge_regression() {
    const COLUMNS: usize = 40;
    for seed in seeds(5) {
        let model = model_of(&planted(COLUMNS as u32, 6, seed), |_| {});
        let count = |column| f64::from(model.line(Side::Columns, id_of(column)).unwrap().count());
        let rows_with_a_one = (0..300).filter(|&row| !ones_of(&model, row).is_empty()).count() as f64;
        let mut gram = [[0.0; COLUMNS]; COLUMNS];
        for ones in (0..300).map(|row| ones_of(&model, row)) {
            for (&i, &j) in ones.iter().flat_map(|i| ones.iter().map(move |j| (i, j))) {
                gram[i][j] += (count(i) * count(j)).powf(-0.3) / (ones.len() as f64).sqrt();
            }
        }
        let (mut left, ridge) = (gram, (0..COLUMNS).map(|i| gram[i][i]).sum::<f64>() / COLUMNS as f64);
        (0..COLUMNS).for_each(|i| left[i][i] += ridge);
        for (pivot, row) in (0..COLUMNS).flat_map(|pivot| (0..COLUMNS).map(move |row| (pivot, row))) {
            let share = if row == pivot { 0.0 } else { left[row][pivot] / left[pivot][pivot] };
            for column in 0..COLUMNS {
                left[row][column] -= share * left[pivot][column];
                gram[row][column] -= share * gram[pivot][column];
            }
        }
        let (scorer, workspace) = &mut build(&model);
        for row in 0..300 {
            let ones = ones_of(&model, row);
            for (j, score) in answer(scorer.recommend(&model, id_of(row), everything(), workspace)) {
                let affinity: f64 = ones.iter().map(|&i| count(i).powf(-0.3) * gram[i][j] / left[i][i]).sum();
                let expected = affinity * count(j).powf(0.2) + 0.01 * count(j) / rows_with_a_one;
                // A vector is kept in bytes, so each given column brings a small rounding error.
                let tolerance = 0.007 * (ones.len() as f64).sqrt() + 1e-6;
                assert!((f64::from(score) - expected).abs() < tolerance, "{score} for {expected}");
            }
        }
    }
}

#[test]
fn the_top_is_the_start_of_the_full_ranking_with_every_kernel() {
    for seed in seeds(3) {
        let mut model = model_of(&planted(900, [0, 9, 70][seed as usize % 3], seed), |_| {});
        let (reference, workspace) = &mut build(&model);
        for kernel in Kernel::available() {
            model.set_kernel(kernel);
            let scorer = build(&model).0;
            for row in (0..310).step_by(7) {
                let full = answer(reference.recommend(&model, id_of(row), everything(), workspace));
                let ones = ones_of(&model, row);
                assert_eq!(full.len() + ones.len(), model.stats().columns as usize);
                assert!(full.is_sorted_by(|a, b| a.1 >= b.1) && full.iter().all(|found| !ones.contains(&found.0)));
                for count in [0, 1, 10, 100] {
                    let top = answer(scorer.recommend(&model, id_of(row), Request::top(count), workspace));
                    assert_eq!(top, full[..count]);
                    let mut asked = BTreeSet::new();
                    let mut even = |id: Id<'_>| {
                        assert!(asked.insert(line_of(id)));
                        line_of(id).is_multiple_of(2)
                    };
                    let request = Request { filter: Some(&mut even), ..Request::top(count) };
                    let top = answer(scorer.recommend(&model, id_of(row), request, workspace));
                    assert!(top.iter().eq(full.iter().filter(|found| found.0.is_multiple_of(2)).take(count)));
                }
            }
        }
    }
}

#[test]
fn scores_depend_neither_on_the_layout_nor_on_the_order_of_the_question() {
    let model = model_of(&planted(900, 9, 1), |_| {});
    let reloaded = Model::from_bytes(&snapshot(&model), Memory::default(), None).unwrap().0;
    let ((scorer, workspace), other) = (&mut build(&model), build(&reloaded).0);
    for row in 0..40 {
        let ones = ones_of(&model, row);
        let jumbled = ids(&ones).chain(["unknown".into()]).chain(ones.iter().rev().copied().map(id_of));
        let expected = answer(scorer.recommend(&model, id_of(row), everything(), workspace));
        assert_eq!(answer(other.recommend_for(None, jumbled, everything(), workspace)), expected);
    }
}

#[test]
fn a_few_columns_of_a_factor_bring_its_others_and_name_it() {
    let matrix = planted(900, 9, 2);
    let model = model_of(&matrix, |_| {});
    let (scorer, workspace) = &mut build(&model);
    for (factor, columns) in factor_columns(&model) {
        let given: Vec<usize> = columns.iter().copied().take(5).collect();
        let request = Request { reasons: 1, ..Request::top(10) };
        for found in scorer.recommend_for(None, ids(&given), request, workspace).unwrap() {
            assert!(columns.contains(&line_of(found.column)));
            assert!(matches!(found.reasons, [reason] if reason.factor == factor && reason.holds_column));
        }
    }
}

#[test]
fn a_reason_weighs_what_its_factors_share_of_the_row_scores() {
    let model = model_of(&planted(200, 12, 3), |_| {});
    let ((scorer, workspace), mut second) = (&mut build(&model), build(&model).1);
    let mut score = |given: &[usize], column| {
        let request = Request { filter: Some(&mut |id| id == column), ..Request::top(1) };
        answer(scorer.recommend_for(None, ids(given), request, &mut second))[0].1
    };
    let factors = factor_columns(&model);
    for row in 0..30 {
        let request = Request { reasons: usize::MAX, ..Request::top(5) };
        for found in scorer.recommend(&model, id_of(row), request, workspace).unwrap() {
            assert!(found.reasons.is_sorted_by(|a, b| a.weight >= b.weight));
            for (&factor, columns) in &factors {
                let share: Vec<usize> = ones_of(&model, row).into_iter().filter(|one| columns.contains(one)).collect();
                let expected = (score(&share, found.column) - score(&[], found.column)).max(0.0);
                let reason = found.reasons.iter().find(|reason| reason.factor == factor);
                assert!((reason.map_or(0.0, |reason| reason.weight) - expected).abs() < 1e-4);
                assert!(reason.is_none_or(|reason| reason.holds_column == columns.contains(&line_of(found.column))));
            }
        }
    }
}

#[test]
fn it_follows_the_live_row_and_outlives_its_model() {
    let mut model = model_of(&planted(200, 6, 4), |_| {});
    let (scorer, workspace) = &mut build(&model);
    let popular = answer(scorer.recommend(&model, "new", everything(), workspace));
    let count = |column: usize| model.line(Side::Columns, id_of(column)).unwrap().count();
    assert!(popular.len() == scorer.columns() as usize && popular.is_sorted_by(|a, b| count(a.0) >= count(b.0)));

    let liked = popular[20].0;
    model.add("new", id_of(liked)).unwrap();
    model.add("new", "a column that is newer than the scorer").unwrap();
    let own = answer(scorer.recommend(&model, "new", Request::top(10), workspace));
    assert!(
        own != popular[..10] && own == answer(scorer.recommend_for(None, ids(&[liked]), Request::top(10), workspace))
    );

    // The next new column takes the removed one's place inside the model.
    model.remove_line(Side::Columns, id_of(own[0].0));
    model.add("other", "successor").unwrap();
    assert_eq!(answer(scorer.recommend(&model, "new", Request::top(9), workspace)), own[1..]);
    assert_eq!(scorer.age(&model), 4);
    drop(model);
    let (scorer, own) = (&*scorer, &own);
    std::thread::scope(|scope| {
        for mut workspace in [(); 3].map(|()| Workspace::new(Memory::default()).unwrap()) {
            scope.spawn(move || {
                assert_eq!(&answer(scorer.recommend_for(None, ids(&[liked]), Request::top(10), &mut workspace)), own);
            });
        }
    });
}

#[test]
fn degenerate_matrices_give_finite_scores() {
    let shapes: [fn(usize, usize) -> bool; 5] =
        [|_, _| false, |_, _| true, |row, column| row == column, |row, _| row == 0, |_, column| column == 0];
    for (shape, size) in shapes.into_iter().flat_map(|shape| [1, 3, 100].map(|size| (shape, size))) {
        let mut model = Model::new(Options::new(3)).unwrap();
        for (row, column) in
            (0..size * size).map(|cell| (cell / size, cell % size)).filter(|cell| shape(cell.0, cell.1))
        {
            model.add(id_of(row), id_of(column)).unwrap();
        }
        let (scorer, workspace) = &mut build(&model);
        let found = answer(scorer.recommend_for(None, ids(&[0]), everything(), workspace));
        assert_eq!(found.len() as u64, model.stats().columns.saturating_sub(1));
        assert!(found.iter().all(|(_, score)| score.abs() < 2.0), "{found:?}");
    }
}

#[test]
fn a_capture_in_steps_gives_the_same_scorer_and_survives_any_change_between_them() {
    for seed in seeds(10) {
        let (mut model, mut random) = (model_of(&planted(120, 8, seed), |_| {}), Random::new(seed));
        assert!(matches!(Capture::new(Memory::default()).unwrap().solve(None), Err(Error::InvalidArgument(_))));
        let (whole, workspace) = &mut build(&model);
        let mut capture = Capture::new(Memory::default()).unwrap();
        while !capture.step(&model, seed * 50).unwrap() {}
        let scorers = [&*whole, &capture.solve(None).unwrap()];
        let [whole, stepped] = scorers.map(|scorer| answer(scorer.recommend(&model, 0, everything(), workspace)));
        assert_eq!(whole, stepped);

        let (mut capture, events) = (Capture::new(Memory::default()).unwrap(), model.stats().events);
        while !capture.step(&model, 0).unwrap() {
            for _ in 0..=seed {
                let side = Side::BOTH[random.index(2)];
                model.remove_line(side, id_of(random.index(120)));
                model.add(id_of(random.index(900)), id_of(random.index(140))).unwrap();
            }
        }
        let scorer = capture.solve(None).unwrap();
        let found = answer(scorer.recommend_for(None, ids(&[]), everything(), workspace));
        assert_eq!(found.iter().map(|found| found.0).collect::<BTreeSet<_>>().len(), scorer.columns() as usize);
        assert_eq!(scorer.events(), events);
        let found = answer(scorer.recommend(&model, 0, everything(), workspace));
        assert!(found.iter().all(|found| found.1.is_finite() && model.line(Side::Columns, id_of(found.0)).is_some()));
    }
}

#[test]
fn fold_in_ends_where_no_flip_helps_and_mostly_at_the_optimum() {
    let (mut cases, mut optimal) = (0, 0);
    for seed in seeds(12) {
        let (tiling, (miss, extra)) = (seed % 4 == 3, [(1, 1), (4, 1), (2, 3)][seed as usize % 3]);
        let matrix = Plan { rows: 60, columns: 30, rank: 8, height: 5, width: 7, seed }.matrix(0.0, 200).unwrap();
        let model = model_of(&matrix, |it| (it.tiling, it.miss_cost, it.extra_cost) = (tiling, miss, extra));
        let ((scorer, workspace), factors, before) = (&mut build(&model), factor_columns(&model), snapshot(&model));
        for given in (0..60).map(|row| ones_of(&model, row)) {
            // Factor `id` is bit `id - 1` of a choice.
            let cost = |choice: u32| {
                let chosen = factors.iter().filter(|(id, _)| choice >> (*id - 1) & 1 == 1);
                let covered: BTreeSet<&usize> = chosen.flat_map(|(_, columns)| columns).collect();
                let hits = given.iter().filter(|column| covered.contains(column)).count();
                let price = if tiling { 1000 } else { i64::from(extra) };
                i64::from(miss) * (given.len() - hits) as i64 + price * (covered.len() - hits) as i64
            };
            let usages = scorer.fold_in(ids(&given), workspace).unwrap();
            let choice = usages.iter().map(|usage| 1 << (usage.factor - 1)).sum();
            assert!((0..8).all(|bit| cost(choice ^ 1 << bit) >= cost(choice)));
            assert!(usages.is_sorted_by(|a, b| a.gain >= b.gain));
            for usage in usages {
                let columns = &factors[&usage.factor];
                let ones = given.iter().filter(|column| columns.contains(column)).count();
                assert_eq!((usage.ones as usize, usage.columns as usize), (ones, columns.len()));
                assert!(usage.gain > 0 && usage.gain == cost(choice ^ 1 << (usage.factor - 1)) - cost(choice));
            }
            cases += 1;
            optimal += usize::from((0..256).all(|other| cost(other) >= cost(choice)));
        }
        assert!(snapshot(&model) == before);
    }
    assert!(optimal * 100 >= cases * 97, "{optimal} of {cases}");
}

#[test]
fn fold_in_gives_up_a_large_factor_for_two_that_fit() {
    let mut model = Model::new(Options::new(3)).unwrap();
    let columns: [&[usize]; 3] = [&[1, 2, 3, 4, 5, 6, 7, 8, 9], &[1, 2, 3, 4], &[5, 6, 7, 8]];
    set_factors(&mut model, &columns.map(|columns| [[0].into(), columns.iter().copied().collect()])).unwrap();
    let (scorer, workspace) = &mut build(&model);
    let usages = scorer.fold_in(ids(&columns[0][..8]), workspace).unwrap();
    assert!(usages.iter().map(|usage| (usage.factor, usage.gain)).eq([(2, 4), (3, 4)]));
}

#[test]
fn every_allocation_can_fail() {
    let model = model_of(&planted(24, 3, 5), |_| {});
    let given = ones_of(&model, 0);
    let serve = |memory, retry: &dyn Fn()| {
        let (mut capture, mut workspace) = (Capture::new(memory)?, Workspace::new(memory)?);
        while !capture.step(&model, 100).inspect_err(|_| retry()).unwrap_or(false) {}
        let scorer = capture.solve(None)?;
        let mut ask = || {
            let usages = scorer.fold_in(ids(&given), &mut workspace)?.to_vec();
            let ranking = scorer.recommend(&model, 0, Request { reasons: 2, ..Request::top(5) }, &mut workspace)?;
            Ok(format!("{usages:?} {ranking:?}"))
        };
        let answers = ask().inspect_err(|_| retry()).or_else(|_: Error| ask())?;
        Ok((answers, scorer.bytes() + workspace.bytes(), scorer, workspace))
    };
    let arena = Arena::new();
    let (expected, bytes, scorer, mut workspace) = serve(arena.memory(), &|| unreachable!()).unwrap();
    let requests = arena.requests.get();
    scorer.recommend(&model, 0, Request { reasons: 2, ..Request::top(5) }, &mut workspace).unwrap();
    assert_eq!((bytes, requests), (arena.held.get() as u64, arena.requests.get()));
    for first in 0..requests {
        let arena = Arena::new();
        arena.refuse(first..usize::MAX);
        let outcome = serve(arena.memory(), &|| arena.refuse(0..0)).map(|served| served.0);
        assert!(outcome == Err(Error::OutOfMemory) || outcome.as_ref() == Ok(&expected));
    }
}

#[test]
fn a_build_can_be_stopped() {
    let model = model_of(&planted(900, 70, 6), |_| {});
    let mut reports = 0;
    let mut second = |_| {
        reports += 1;
        if reports < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    assert_eq!(Scorer::new(&model, Memory::default(), Some(&mut second)).map(drop), Err(Error::Cancelled));
}
