//! How good the default policy's factors are, with one set of defaults for all data.

use std::collections::{HashMap, VecDeque};

use dbmf::{Model, Options, Rank};
use dbmf_planted::{Cell, Phase, Plan};

use crate::seeds;

/// A model of the cells that the latest events name.
struct Window {
    model: Model,
    length: usize,
    events: VecDeque<Cell>,
    counts: HashMap<Cell, u32>,
}

impl Window {
    fn new(rank: impl Into<Rank>, length: u64) -> Self {
        let model = Model::new(Options::new(rank)).unwrap();
        Self { model, length: length as usize, events: VecDeque::new(), counts: HashMap::new() }
    }

    fn take(&mut self, events: impl Iterator<Item = Cell>) {
        for cell in events {
            self.model.add(u64::from(cell.0), u64::from(cell.1)).unwrap();
            *self.counts.entry(cell).or_default() += 1;
            self.events.push_back(cell);
            if self.events.len() > self.length {
                let old = self.events.pop_front().unwrap();
                let count = self.counts.get_mut(&old).unwrap();
                *count -= 1;
                if *count == 0 {
                    self.model.remove(u64::from(old.0), u64::from(old.1));
                }
            }
        }
    }
}

fn streamed(options: Options, ones: &[Cell]) -> Model {
    let mut model = Model::new(options).unwrap();
    ones.iter().for_each(|&(row, column)| _ = model.add(u64::from(row), u64::from(column)).unwrap());
    model
}

#[test]
fn two_windows_after_half_the_factors_are_replaced_the_new_ones_are_found() {
    for seed in seeds(5) {
        let plan = Plan::drift(20).seed(seed);
        let events = 2 * plan.window();
        let stream = plan.stream(0.1, &[Phase::new(20, events), Phase::new(20, events).replacing(10)]).unwrap();
        let mut window = Window::new(20, plan.window());
        window.take(stream.events());
        let (error, planted) = (window.model.stats().error, dbmf_planted::error(stream.factors(1), window.events));
        println!("error {error}, planted {planted}");
        assert!(error * 100 <= planted * 102);
    }
}

#[test]
fn an_automatic_rank_ends_each_phase_at_the_true_rank() {
    for seed in seeds(5) {
        let (plan, ranks) = (Plan::drift(25).seed(seed), [10, 25, 10]);
        let stream = plan.stream(0.1, &ranks.map(|rank| Phase::new(rank, 3 * plan.window()))).unwrap();
        let mut window = Window::new(Rank::AUTO, plan.window());
        for (phase, rank) in ranks.into_iter().enumerate() {
            window.take(stream.phase(phase));
            assert_eq!(window.model.stats().rank, rank, "phase {phase}");
        }
    }
}

#[test]
fn an_automatic_rank_finds_no_factor_in_noise() {
    for seed in seeds(5) {
        let plan = Plan::drift(10).seed(seed);
        let mut window = Window::new(Rank::AUTO, plan.window());
        window.take(plan.stream(1.0, &[Phase::new(10, 2 * plan.window())]).unwrap().events());
        assert_eq!(window.model.stats().rank, 0);
    }
}

#[test]
fn a_few_dozen_events_in_any_order_are_explained_exactly() {
    let blocks = [(0..5, 0..4), (4..9, 3..7), (8..12, 6..9)];
    let cells = |(rows, columns): (std::ops::Range<u32>, std::ops::Range<u32>)| {
        rows.flat_map(move |row| columns.clone().map(move |column| (row, column)))
    };
    let mut ones: Vec<Cell> = blocks.into_iter().flat_map(cells).collect();
    for seed in seeds(200) {
        dbmf_planted::Random::new(seed).shuffle(&mut ones);
        assert_eq!(streamed(Options::new(3), &ones).stats().error, 0);
    }
}

#[test]
fn a_line_that_outgrows_a_factor_takes_its_place_without_waiting() {
    let row = |row: u32, ones: u32| (0..ones).map(move |column| (row, row * 10_000 + column));
    // So many lone 1s that challenges have become rare.
    let lone = (100_000..300_000).map(|line| (line, line));
    let ones: Vec<Cell> = row(0, 1000).chain(row(1, 400)).chain(lone).chain(row(2, 416)).collect();
    assert_eq!(streamed(Options::new(2), &ones).stats().error, 200_000 + 400);
}

#[test]
fn real_streams_end_within_reach_of_the_best_batch_programs() {
    let bounds = [
        ("lastfm", 41_978 * 101 / 100),
        ("movielens2k", 642_828 * 101 / 100),
        ("online-retail", 243_155 * 101 / 100),
        ("mushroom", 49_866 * 101 / 100),
        ("americas_small", 5_756 * 110 / 100),
        ("retail", 720_000),
    ];
    for (name, bound) in bounds {
        let Some(ones) = dbmf_planted::data_set(name) else { return };
        let error = streamed(Options::new(30), &ones).stats().error;
        assert!(error <= bound, "{name}: {error}");
    }
}

#[test]
fn an_automatic_rank_describes_a_real_stream_as_briefly_as_asso_with_mdl() {
    let Some(ones) = dbmf_planted::data_set("lastfm") else { return };
    assert!(streamed(Options::new(Rank::AUTO), &ones).description_length() <= 1.01 * 376_076.0);
}

#[test]
fn at_a_high_effort_single_lines_do_not_crowd_out_the_blocks() {
    let Some(ones) = dbmf_planted::data_set("movielens2k") else { return };
    let mut options = Options::new(Rank::AUTO);
    options.effort = 400;
    assert!(streamed(options, &ones).description_length() <= 3_661_723.0);
}
