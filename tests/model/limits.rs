//! Each limit of `docs/guarantees.md`: the last value that works, and a clear refusal of the next.

use std::ops::ControlFlow;

use dbmf::{Error, Event, MAX_COST, MAX_EFFORT, MAX_NAME_BYTES, MAX_RANK, Memory, Model, Options, Policy, Rank, Side};

use crate::options;
use crate::plain::trial::snapshot;

#[test]
fn settings_out_of_range_are_refused_and_change_nothing() {
    type Setter = fn(&mut Options, u32);
    let settings: [(Setter, u32); 5] = [
        (|options, value| options.rank = Rank::Fixed(value), MAX_RANK),
        (|options, value| options.rank = Rank::Auto { max: value }, MAX_RANK),
        (|options, value| options.effort = value, MAX_EFFORT),
        (|options, value| options.miss_cost = value, MAX_COST),
        (|options, value| options.extra_cost = value, MAX_COST),
    ];
    for (set, most) in settings {
        let mut options = Options::new(2);
        set(&mut options, most);
        let mut model = Model::new(options).unwrap();
        (0..12).for_each(|one| _ = model.add(one / 4, one % 4).unwrap());
        let before = snapshot(&model);
        for value in [0, most + 1, 1_000_000 + most, u32::MAX] {
            set(&mut options, value);
            let error = Model::new(options).unwrap_err();
            assert!(matches!((value, error), (0, Error::InvalidArgument(_)) | (1.., Error::LimitExceeded(_))));
            assert_eq!(model.set_options(options), Err(error));
        }
        assert!(snapshot(&model) == before);
    }
}

#[test]
fn the_largest_rank_works() {
    let mut model = Model::new(options(MAX_RANK, Policy::Online)).unwrap();
    let lines = 0..u64::from(MAX_RANK);
    lines.clone().for_each(|line| _ = model.add(line / 64, line % 64).unwrap());
    model.set_factors(lines.map(|line| ([line / 64], [line % 64])), None).unwrap();
    assert_eq!((model.stats().rank, model.stats().error), (MAX_RANK, 0));
    model.set_options(Options::new(MAX_RANK)).unwrap();
    (0..200).for_each(|one| _ = model.add(100 + one / 10, 100 + one % 10).unwrap());
    let loaded = Model::from_bytes(&snapshot(&model), Memory::default(), None).unwrap().0;
    assert!(loaded.stats().rank <= MAX_RANK && snapshot(&loaded) == snapshot(&model));
}

#[test]
fn names_may_be_any_bytes_up_to_the_limit() {
    let (mut model, long) = (Model::new(Options::new(2)).unwrap(), vec![0xff; MAX_NAME_BYTES + 1]);
    for name in [&b""[..], b"\0", b"\0\0", b"7", b"007", &long[1..]] {
        assert_eq!(model.add(name, 7), Ok(true));
    }
    assert_eq!(model.add(7, 7), Ok(true));
    let before = snapshot(&model);
    assert!(matches!(model.add(8, &long[..]), Err(Error::LimitExceeded(_))));
    assert!(!model.contains(&long[..], 7) && !model.remove(&long[..], 7));
    assert!(snapshot(&model) == before);
    let loaded = Model::from_bytes(&before, Memory::default(), None).unwrap().0;
    assert!(loaded.lines(Side::Rows).map(|line| line.id()).eq(model.lines(Side::Rows).map(|line| line.id())));
}

/// At the largest costs the limit on lines is at its lowest, and a full factor brings a score to the edge of its range.
#[test]
fn no_count_overflows_at_the_largest_costs_and_the_most_lines() {
    const MOST_LINES: u64 = 1_073_728;
    let mut costly = options(2, Policy::Online);
    (costly.miss_cost, costly.extra_cost) = (MAX_COST, MAX_COST);
    let mut model = Model::new(costly).unwrap();
    model.add(0, 0).unwrap();
    model.set_factors([([0], [0]), ([0], [1])], None).unwrap();
    let batch = model.apply((1..=MOST_LINES).map(|column| Event::Add(0.into(), column.into())));
    assert!(matches!(batch.result, Err(Error::LimitExceeded(_))));
    assert_eq!((model.stats().columns, model.stats().cost), (MOST_LINES, 0));
    model.refine(None, None);
    let gains = model.factors().map(|factor| factor.gain(Side::Rows, 0).unwrap());
    assert_eq!(gains.sum::<i64>(), MOST_LINES as i64 * i64::from(MAX_COST));
    assert!(model.remove_line(Side::Columns, 5) && model.add(0, MOST_LINES) == Ok(true));

    model.set_factors([([0], [0])], None).unwrap();
    model.refine(None, None);
    model.set_factors(Vec::<([u64; 0], _)>::new(), None).unwrap();
    model.set_options(options(2, Policy::Online)).unwrap();
    assert_eq!(model.add(0, 5), Ok(true));
    assert!(matches!(model.set_options(costly), Err(Error::LimitExceeded(_))));
    assert_eq!(model.stats().cost, MOST_LINES + 1);
}

/// A factor's area can be far larger than the data, so taking it on must be open to cancelling throughout.
#[test]
fn a_huge_sparse_factor_reports_progress_until_the_end() {
    const LINES: u64 = 3000;
    fn longest_silence(model_work: impl FnOnce(dbmf::Watcher<'_>) -> u64) -> u64 {
        let mut reports = vec![0];
        let total = model_work(Some(&mut |progress| {
            reports.push(progress.work);
            ControlFlow::Continue(())
        }));
        assert!(total > LINES * LINES);
        reports.push(total.max(reports[reports.len() - 1]));
        reports.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap()
    }
    let mut model = Model::new(options(1, Policy::Online)).unwrap();
    let setting = longest_silence(|watcher| {
        model.set_factors([(0..LINES, 0..LINES)], watcher).unwrap();
        model.work()
    });
    let bytes = snapshot(&model);
    let loading = longest_silence(|watcher| Model::from_bytes(&bytes, Memory::default(), watcher).unwrap().0.work());
    assert!(setting.max(loading) < 1 << 20, "{setting} and {loading}");

    let mut late = |progress: dbmf::Progress| match progress.work > LINES * LINES {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    assert_eq!(model.set_factors([(1..LINES + 1, 0..LINES)], Some(&mut late)), Err(Error::Cancelled));
    assert!(snapshot(&model) == bytes);
    assert_eq!(Model::from_bytes(&bytes, Memory::default(), Some(&mut late)).unwrap_err(), Error::Cancelled);
}
