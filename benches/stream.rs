//! Error, time and memory of the update policies, beside the floor: inserting the same pairs into a fresh hash set.
//!
//! `cargo bench --bench stream -- [PART...]` runs the named parts, or all but `scale`:
//!
//! - `online`: the online policy on the second half of a stream, after Asso and after the default fit on the first
//! - `adaptive`: the default policy from an empty model, in batches and one event at a time
//! - `tenths`: its error at each tenth of the stream, over that of the default fit of the same prefix
//! - `auto`: the description length that an automatic rank ends with
//! - `ranks`: ranks from 8 to 1,024, on shapes that nothing was tuned to
//! - `scale`: 1, 10 and 100 million 1s, which takes minutes and 8 GB

mod support;

use std::time::Instant;

use dbmf::{Event, FitOptions, Memory, Method, Model, Options, Policy, Rank, Request, Scorer, Side, Workspace};
use dbmf_planted::{Cell, Matrix, Plan, Random};
use support::{additions, floor_seconds, model_of, real, seconds, wanted};

const FOUR: [&str; 4] = ["lastfm", "movielens2k", "online-retail", "retail"];

/// The quickest of a few runs, fewer for a long stream, and the last result.
fn quickest<T>(ones: &[Cell], mut run: impl FnMut() -> (f64, T)) -> (f64, T) {
    let more = if ones.len() > 2_000_000 { 0 } else { 2 };
    (0..more).fold(run(), |(least, _), _| {
        let (time, result) = run();
        (least.min(time), result)
    })
}

fn stream(options: Options, ones: &[Cell]) -> (f64, Model) {
    quickest(ones, || seconds(|| model_of(options, ones)))
}

fn fitted(ones: &[Cell], how: FitOptions) -> Model {
    let mut options = Options::new(30);
    options.policy = Policy::Online;
    let mut model = model_of(options, ones);
    model.fit(&how, None).unwrap();
    model
}

fn reloaded(snapshot: &[u8]) -> Model {
    Model::from_bytes(snapshot, Memory::default(), None).unwrap().0
}

fn online(name: &str, ones: &[Cell]) {
    let (first, rest) = ones.split_at(ones.len() / 2);
    let floor = floor_seconds(ones) / ones.len() as f64;
    let candidates = if name == "retail" { Side::Columns } else { Side::Rows };
    for how in [FitOptions { candidates, ..FitOptions::new(Method::Asso) }, FitOptions::default()] {
        let start = fitted(first, how).to_bytes(&[]).unwrap();
        let (time, error) = quickest(ones, || {
            let mut model = reloaded(&start);
            (seconds(|| model.apply(additions(rest)).result.unwrap()).0, model.stats().error)
        });
        let (each, method) = (time / rest.len() as f64, format!("{:?}", how.method));
        let (floor_ns, each_ns, ratio) = (floor * 1e9, each * 1e9, each / floor);
        println!("{name:<15} {method:<7} {error:>9} {floor_ns:>8.1} {each_ns:>8.1} {ratio:>7.1}");
    }
}

/// The 50th, 99th and 99.9th percentile and the maximum of one update, in seconds by the wall clock.
fn percentiles(options: Options, ones: &[Cell]) -> [f64; 4] {
    let mut model = Model::new(options).unwrap();
    let timed = |event| {
        let start = Instant::now();
        model.update(event).unwrap();
        start.elapsed()
    };
    let mut times: Vec<_> = additions(ones).map(timed).collect();
    times.sort_unstable();
    [500, 990, 999, 1000].map(|thousandths| times[(times.len() - 1) * thousandths / 1000].as_secs_f64())
}

fn adaptive(name: &str, rank: u32, ones: &[Cell]) {
    let (options, floor) = (Options::new(rank), floor_seconds(ones));
    let (time, stats) = {
        let (time, model) = stream(options, ones);
        (time, model.stats())
    };
    let (singly, ()) = quickest(ones, || {
        let mut model = Model::new(options).unwrap();
        seconds(|| additions(ones).for_each(|event| _ = model.update(event).unwrap()))
    });
    let count = ones.len() as f64;
    let [median, p99, p999, most] = percentiles(options, ones).map(|time| time / (floor / count));
    println!(
        "{name:<15} {:>9} {:>8.1} {:>7.2} {:>7.1} {:>7.1} {median:>6.0} {p99:>6.0} {p999:>6.0} {most:>9.0} {:>7.1}",
        stats.error,
        floor / count * 1e9,
        count / time / 1e6,
        time / floor,
        singly / floor,
        stats.bytes as f64 / count,
    );
}

fn tenths(name: &str, ones: &[Cell]) {
    let mut model = Model::new(Options::new(30)).unwrap();
    print!("{name:<15}");
    for tenth in 0..10 {
        let [from, to] = [tenth, tenth + 1].map(|tenths| ones.len() * tenths / 10);
        model.apply(additions(&ones[from..to])).result.unwrap();
        print!(" {:.3}", model.stats().error as f64 / fitted(&ones[..to], FitOptions::default()).stats().error as f64);
    }
    println!();
}

/// Lines whose popularity falls as a power law, with no structure beyond that.
fn skewed(events: usize) -> Vec<Cell> {
    let mut random = Random::new(8);
    let mut line = |lines: f64| lines.powf(f64::from(random.below(1 << 24)) / f64::from(1 << 24)) as u32;
    let mut seen = std::collections::HashSet::new();
    (0..events).map(|_| (line(50_000.0), line(20_000.0))).filter(|&cell| seen.insert(cell)).collect()
}

/// Each operation's time for one item, over the floor's for one insert; whole-model operations count a 1 as an item.
fn ranks(name: &str, ones: &[Cell]) {
    let (count, floor) = (ones.len(), floor_seconds(ones) / ones.len() as f64);
    let (tenth, few) = (&ones[..count / 10], &ones[..1000]);
    for rank in [8, 30, 64, 65, 256, 1024] {
        let (add, mut model) = seconds(|| model_of(Options::new(rank), ones));
        let stats = model.stats();
        let covers = seconds(|| tenth.iter().filter(|(r, c)| model.covers(u64::from(*r), u64::from(*c))).count()).0;
        let (save, snapshot) = seconds(|| model.to_bytes(&[]).unwrap());
        let load = seconds(|| reloaded(&snapshot)).0;
        let (build, scorer) = seconds(|| Scorer::new(&model, Memory::default(), None).unwrap());
        let space = &mut Workspace::new(Memory::default()).unwrap();
        let mut top_ten = |row: u32| scorer.recommend(&model, u64::from(row), Request::top(10), space).unwrap().len();
        let recommend = seconds(|| few.iter().map(|cell| top_ten(cell.0)).sum::<usize>()).0;
        let refine = seconds(|| model.refine(None, None)).0;
        let removals = tenth.iter().map(|&(r, c)| Event::Remove(u64::from(r).into(), u64::from(c).into()));
        let remove = seconds(|| model.apply(removals).result.unwrap()).0;
        print!("{name:<9} {rank:>5} {:>5} {:>8} {:>8.1}", stats.rank, stats.error, stats.bytes as f64 / count as f64);
        let per_one = [add, refine, save, load, build].map(|time| time / count as f64);
        let per_call = [remove / tenth.len() as f64, covers / tenth.len() as f64, recommend / few.len() as f64];
        per_one.into_iter().chain(per_call).for_each(|time| print!(" {:>7.1}", time / floor));
        println!();
    }
}

fn scale(millions: u16) {
    let matrix = Matrix::scaled(millions, 0);
    let (count, floor) = (matrix.ones.len() as f64, floor_seconds(&matrix.ones));
    let (time, model) = stream(Options::new(32), &matrix.ones);
    let (stats, floor_ns) = (model.stats(), floor / count * 1e9);
    let (over_planted, bytes) = (stats.error as f64 / matrix.error() as f64, stats.bytes as f64 / count);
    let (rows, ones, ratio) = (stats.rows, stats.ones, time / floor);
    println!("{ones:>10} {rows:>9} {over_planted:>9.4} {floor_ns:>8.1} {time:>8.2} {ratio:>7.1} {bytes:>7.1}");
}

fn each_real(names: &[&str], mut run: impl FnMut(&str, &[Cell])) {
    names.iter().for_each(|name| real(name).map_or((), |ones| run(name, &ones)));
}

fn main() {
    if wanted("online") {
        println!("\nonline          start       error floor ns event ns ÷ floor");
        each_real(&FOUR, online);
    }
    if wanted("adaptive") {
        println!("\nadaptive            error floor ns     M/s ÷ floor  singly   50th   99th 99.9th   maximum bytes/1");
        each_real(&[&FOUR[..], &["mushroom", "americas_small"]].concat(), |name, ones| adaptive(name, 30, ones));
        for (name, matrix) in [("medium", Matrix::medium()), ("large", Matrix::large())] {
            adaptive(name, 32, &matrix.ones);
            println!("{:<15} {:>9}", "  its planted", matrix.error());
        }
        let ten: Vec<Cell> = (0..10).map(|cell| (cell, cell)).collect();
        println!("ten 1s in ten factors take {} bytes", model_of(Options::new(30), &ten).stats().bytes);
    }
    if wanted("tenths") {
        println!("\nerror at each tenth ÷ that of the default fit");
        each_real(&FOUR[..3], tenths);
    }
    if wanted("auto") {
        println!("\nautomatic rank   rank     error      bits ÷ floor");
        each_real(&FOUR[..2], |name, ones| {
            let (time, model) = seconds(|| model_of(Options::new(Rank::AUTO), ones));
            let (stats, bits, ratio) = (model.stats(), model.description_length(), time / floor_seconds(ones));
            println!("{name:<15} {:>5} {:>9} {bits:>9.0} {ratio:>7.1}", stats.rank, stats.error);
        });
    }
    if wanted("ranks") {
        println!(
            "\n÷ floor    rank  used    error  bytes/1     add  refine    save    load  scorer  remove  covers  top 10"
        );
        ranks("skewed", &skewed(400_000));
        let overlapping = Plan::with_density(3_000, 2_000, 100, 0.08).unwrap().seed(9);
        ranks("overlap", &overlapping.matrix(0.15, 40_000).unwrap().ones);
        ranks("medium", &Matrix::medium().ones);
    }
    if std::env::args().any(|part| part == "scale") {
        println!("\n      ones      rows ÷ planted floor ns  seconds ÷ floor bytes/1");
        [1, 10, 100].into_iter().for_each(scale);
    }
}
