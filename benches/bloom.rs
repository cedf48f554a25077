//! The Bloom filter beside exact membership: its rates, its size, and what it costs to ask and to keep.
//!
//! `cargo bench --features bloom --bench bloom [-- rates speed]`. Real data comes from the folder `DBMF_DATA`.

mod support;

use std::hint::black_box;

use dbmf::{Id, Model, Options, Side};
use dbmf_planted::{Cell, Matrix, Random};
use support::{additions, best_in_parts, best_of, planted, real, seconds, wanted};

const QUESTIONS: usize = 400_000;

fn main() {
    let real = ["lastfm", "online-retail", "movielens2k", "retail", "mushroom"].map(|name| Some((name, real(name)?)));
    let data: Vec<_> = real.into_iter().flatten().chain([("medium", Matrix::medium().ones)]).collect();
    let heading = |titles: &[&str]| {
        println!("{:<16}{}", "data", titles.iter().map(|title| format!("{title:>12}")).collect::<String>());
    };
    if wanted("rates") {
        println!("False positives at the end of a stream at rank 30, and bits for a membership");
        heading(&["set rate", "members", "member rate", "cell rate", "blob", "plain keys", "snapshot"]);
        for (name, ones) in &data {
            [0.01, 0.001].into_iter().for_each(|rate| rates(name, &stream(ones, Some(rate))));
        }
    }
    if wanted("speed") {
        println!("\nNanoseconds for a question at a rate of 1%, and a stream's time with the filter over that without");
        heading(&["may_contain", "contains", "may_cover", "covers", "stream"]);
        for (name, ones) in &data {
            let feed = |model: &mut Model, part: &[Cell]| model.apply(additions(part)).result.unwrap();
            let [on, off] = [Some(0.01), None].map(|rate| best_in_parts(ones, || stream(&[], rate), feed));
            println!("{name:<16}{}{:>12.2}", questions(&stream(ones, Some(0.01))), on / off);
        }
        let mut large = planted(&Matrix::large());
        let (building, ()) = seconds(|| large.set_bloom(Some(0.01)).unwrap());
        println!("{:<16}{}  (built in {:.1} ms)", "large", questions(&large), building * 1e3);
    }
}

fn stream(ones: &[Cell], rate: Option<f64>) -> Model {
    let mut model = Model::new(Options::new(30)).unwrap();
    model.set_bloom(rate).unwrap();
    model.apply(additions(ones)).result.unwrap();
    model
}

/// Cells of the model's own lines, drawn evenly.
fn cells(model: &Model) -> Vec<[Id<'_>; 2]> {
    let ids = Side::BOTH.map(|side| model.lines(side).map(|line| line.id()).collect::<Vec<_>>());
    let mut random = Random::new(1);
    (0..QUESTIONS).map(|_| ids.each_ref().map(|ids| ids[random.index(ids.len())])).collect()
}

/// The share of "maybe" among the answers that should be "no", from pairs of the truth and the answer.
fn false_positives(answers: impl Iterator<Item = (bool, bool)>) -> f64 {
    let (mut negatives, mut wrong) = (0.0, 0.0);
    for (truth, answer) in answers {
        assert!(answer || !truth, "a false negative");
        negatives += f64::from(!truth);
        wrong += f64::from(answer && !truth);
    }
    wrong / negatives
}

fn rates(name: &str, model: &Model) {
    let bloom = model.bloom().unwrap();
    let lines = Side::BOTH.into_iter().flat_map(|side| model.lines(side).map(move |line| (side, line.id())));
    let member = false_positives(model.factors().flat_map(|factor| {
        lines.clone().map(move |(side, id)| (factor.contains(side, id), bloom.may_contain(factor.id(), side, id)))
    }));
    let cell = cells(model).into_iter().map(|[row, column]| (model.covers(row, column), bloom.may_cover(row, column)));
    let (cell, stats) = (false_positives(cell), bloom.stats());

    // The exact rival: each factor's keys, sorted, as LEB128 gaps. Dense keys are its best case.
    let mut plain = 0;
    for (factor, side) in model.factors().flat_map(|factor| Side::BOTH.map(|side| (factor, side))) {
        let key = |id| if let Id::Key(key) = id { key } else { unreachable!("the data has no names") };
        let mut keys: Vec<u64> = factor.members(side).map(key).chain([0]).collect();
        keys.sort_unstable();
        plain += keys.windows(2).map(|pair| (pair[1] - pair[0]).max(1).ilog2() as usize / 7 + 1).sum::<usize>();
    }
    let sizes = [bloom.to_bytes().unwrap().len(), plain, model.to_bytes(b"").unwrap().len()];
    let bits = sizes.map(|bytes| format!("{:>12.1}", 8.0 * bytes as f64 / stats.memberships as f64)).concat();
    println!("{name:<16}{:>12}{:>12}{member:>12.5}{cell:>12.5}{bits}", stats.rate, stats.memberships);
}

fn questions(model: &Model) -> String {
    let (bloom, cells, factors) = (model.bloom().unwrap(), cells(model), model.factors().collect::<Vec<_>>());
    let members: Vec<_> = factors.iter().cycle().zip(&cells).map(|(factor, [row, _])| (*factor, *row)).collect();
    let times = [
        best_of(&members, |&(factor, row)| _ = black_box(bloom.may_contain(factor.id(), Side::Rows, row))),
        best_of(&members, |&(factor, row)| _ = black_box(factor.contains(Side::Rows, row))),
        best_of(&cells, |&[row, column]| _ = black_box(bloom.may_cover(row, column))),
        best_of(&cells, |&[row, column]| _ = black_box(model.covers(row, column))),
    ];
    times.map(|time| format!("{:>12.1}", time * 1e9)).concat()
}
