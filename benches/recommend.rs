//! The scorer: quality on real data, speed, and what a rebuild costs a writer.
//!
//! `cargo bench --bench recommend [-- quality speed serving]`. Real data comes from the folder `DBMF_DATA`.

mod support;

use std::collections::HashSet;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dbmf::{Capture, Id, Memory, Model, Options, Request, Scorer, Side, Workspace};
use dbmf_planted::{Cell, Matrix, Plan, Random};
use parking_lot::RwLock;
use support::{additions, model_of, planted, real, seconds, wall_seconds, wanted};

const TOP: usize = 10;

fn main() {
    if wanted("quality") {
        println!("nDCG@10 with every fifth line held out, at rank 30");
        println!("{:<16}{:>10}{:>12}{:>8}", "data", "miss_cost", "popularity", "scorer");
        for name in ["lastfm", "online-retail", "movielens2k", "retail", "mushroom", "americas_small"] {
            real(name).inspect(|ones| quality(name, ones, 1));
        }
        real("online-retail").inspect(|ones| quality("online-retail", ones, 4));
    }
    if wanted("speed") {
        println!("\nSeconds to build, and microseconds for a row");
        let titles = ["rank", "columns", "capture", "solve", "B/column", "top 10", "reasons", "fold-in"];
        println!("{:<16}{}", "data", titles.map(|title| format!("{title:>10}")).concat());
        for name in ["lastfm", "online-retail", "movielens2k", "retail"] {
            real(name).inspect(|ones| speed(name, &model_of(Options::new(30), ones)));
        }
        speed("medium", &planted(&Matrix::medium()));
        speed("large", &planted(&Matrix::large()));
        let shapes = [("many factors", 20_000, 20_000, 4096), ("many columns", 100_000, 1_000_000, 30)];
        for (name, rows, columns, rank) in shapes {
            let plan = Plan { rows, columns, rank, height: 20, width: 20, seed: 0 };
            speed(name, &planted(&plan.matrix(0.1, 3 * u64::from(columns)).unwrap()));
        }
    }
    if wanted("serving") {
        serving();
    }
}

fn quality(name: &str, ones: &[Cell], miss_cost: u32) {
    let lines = |held| ones.iter().enumerate().filter(move |(line, _)| (line % 5 == 4) == held).map(|(_, &cell)| cell);
    let mut options = Options::new(30);
    options.miss_cost = miss_cost;
    let model = model_of(options, &lines(false).collect::<Vec<_>>());
    let scorer = Scorer::new(&model, Memory::default(), None).unwrap();
    let workspace = &mut Workspace::new(Memory::default()).unwrap();

    let mut held = vec![HashSet::new(); 1 + ones.iter().map(|&(row, _)| row as usize).max().unwrap_or(0)];
    lines(true).for_each(|(row, column)| _ = held[row as usize].insert(Id::Key(column.into())));
    let discount = |place: usize| 1.0 / (place as f64 + 2.0).log2();
    let (mut sums, mut rows) = ([0.0; 2], 0.0);
    for (row, held) in (0..).zip(&held).filter(|&(row, held)| !held.is_empty() && model.line(Side::Rows, row).is_some())
    {
        let ndcg = |ranking: dbmf::Ranking<'_, '_>| {
            let hits = ranking.enumerate().filter(|(_, found)| held.contains(&found.column));
            hits.map(|(place, _)| discount(place)).sum::<f64>() / (0..held.len().min(TOP)).map(discount).sum::<f64>()
        };
        let unseen = Request { filter: Some(&mut |column| !model.contains(row, column)), ..Request::top(TOP) };
        sums[0] += ndcg(scorer.recommend_for(None, [0; 0], unseen, workspace).unwrap());
        sums[1] += ndcg(scorer.recommend(&model, row, Request::top(TOP), workspace).unwrap());
        rows += 1.0;
    }
    println!("{name:<16}{miss_cost:>10}{:>12.3}{:>8.3}", sums[0] / rows, sums[1] / rows);
}

fn speed(name: &str, model: &Model) {
    let mut capture = Capture::new(Memory::default()).unwrap();
    let (capturing, _) = seconds(|| capture.step(model, u64::MAX).unwrap());
    let (solving, scorer) = seconds(|| capture.solve(None).unwrap());
    let workspace = &mut Workspace::new(Memory::default()).unwrap();
    let sample = (20_000_000 / scorer.columns()).clamp(20, 2000) as usize;
    let rows: Vec<_> = model.lines(Side::Rows).step_by(1 + model.stats().rows as usize / sample).collect();
    let mut ranking = |reasons| {
        support::best_of(&rows, |row| {
            let request = Request { reasons, ..Request::top(TOP) };
            scorer.recommend(model, row.id(), request, workspace).unwrap().for_each(|found| _ = black_box(found));
        })
    };
    let (plain, explained) = (ranking(0), ranking(3));
    let folding = support::best_of(&rows, |row| _ = black_box(scorer.fold_in(row.ones(), workspace).unwrap()));
    let (rank, columns, bytes) = (scorer.rank(), scorer.columns(), scorer.bytes() / u64::from(scorer.columns()));
    let micros = [plain, explained, folding].map(|time| format!("{:>10.1}", time * 1e6)).concat();
    println!("{name:<16}{rank:>10}{columns:>10}{capturing:>10.4}{solving:>10.3}{bytes:>10}{micros}");
}

/// A writer takes in the end of `large` under a reader-writer lock, beside a thread that answers rows or rebuilds.
fn serving() {
    let matrix = Matrix::large();
    let (start, rest) = matrix.ones.split_at(matrix.ones.len() * 7 / 10);
    let model = RwLock::new(model_of(Options::new(32), start));
    let scorer = Scorer::new(&model.read(), Memory::default(), None).unwrap();
    let workspace = &mut Workspace::new(Memory::default()).unwrap();
    let (mut random, mut answers) = (Random::new(1), Vec::new());

    let beside = |other: &mut dyn FnMut()| {
        let done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| write_until(&model, rest, &done));
            other();
            done.store(true, Ordering::Relaxed);
            writer.join().unwrap()
        })
    };
    // The first pass grows the tables, which no later one has to.
    let [_, alone] = [(); 2].map(|()| beside(&mut || std::thread::sleep(Duration::from_secs(1))));
    let rebuilding = beside(&mut || {
        let mut capture = Capture::new(Memory::default()).unwrap();
        while !capture.step(&model.read(), Capture::STEP).unwrap() {}
        black_box(capture.solve(None).unwrap());
    });
    let answering = beside(&mut || {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(1) {
            let row = u64::from(random.below(1_000_000));
            let answer = || scorer.recommend(&model.read(), row, Request::top(TOP), workspace).unwrap().count();
            answers.push(wall_seconds(answer).0);
        }
    });
    println!("\nA writer on `large`\n{:<16}{:>12}{:>10}{:>18}", "beside", "events/s", "ratio", "longest stall, ms");
    for (name, (rate, stall)) in [("nothing", alone), ("a rebuild", rebuilding), ("a busy reader", answering)] {
        println!("{name:<16}{rate:>12.0}{:>10.2}{:>18.2}", rate / alone.0, stall * 1e3);
    }
    answers.sort_by(f64::total_cmp);
    let [median, slow] = [50, 99].map(|percent| answers[answers.len() * percent / 100] * 1e6);
    println!("The reader: {} answers, median {median:.0} µs, 99th percentile {slow:.0} µs", answers.len());
}

/// Adds `ones` in batches until told to stop, and takes them out again untimed. Returns the events a second, and the
/// longest wait for the lock.
fn write_until(model: &RwLock<Model>, ones: &[Cell], done: &AtomicBool) -> (f64, f64) {
    let (start, mut events, mut stall) = (Instant::now(), 0, 0.0f64);
    for batch in ones.chunks(1024).take_while(|_| !done.load(Ordering::Relaxed)) {
        let (wait, mut model) = wall_seconds(|| model.write());
        events += model.apply(additions(batch)).applied;
        stall = stall.max(wait);
    }
    let rate = events as f64 / start.elapsed().as_secs_f64();
    let mut model = model.write();
    ones[..events].iter().for_each(|&(row, column)| _ = model.remove(u64::from(row), u64::from(column)));
    (rate, stall)
}
