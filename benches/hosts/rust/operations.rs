//! The CPU time of each operation from Rust, by which the hosts' times are divided. ../README.md defines them.

use std::hint::black_box;

use dbmf::{Event, FitOptions, Id, Memory, Method, Model, Options, Policy, Ranking, Request, Scorer, Side, Workspace};
use rustix::time::{ClockId, clock_gettime};

type Cell = (u64, u64);
type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

struct Bench {
    chosen: Vec<String>,
    checksum: u64,
}

impl Bench {
    fn is_chosen(&self, operation: &str) -> bool {
        self.chosen.is_empty() || self.chosen.iter().any(|chosen| chosen == operation)
    }

    /// Times `body`, which runs even if the operation was not chosen.
    fn once<T>(&self, operation: &str, count: usize, body: impl FnOnce() -> dbmf::Result<T>) -> Outcome<T> {
        let began = cpu_seconds();
        let result = body()?;
        if self.is_chosen(operation) {
            println!("{operation}\t{:.6}\t{count}", cpu_seconds() - began);
        }
        Ok(result)
    }

    /// Times `body` for each index below `count`, if the operation was chosen, and adds up what it returns.
    fn each(&mut self, operation: &str, count: usize, mut body: impl FnMut(usize) -> dbmf::Result<u64>) -> Outcome {
        if self.is_chosen(operation) {
            let all = || (0..count).try_fold(self.checksum, |sum, index| Ok(sum.wrapping_add(body(index)?)));
            self.checksum = self.once(operation, count, all)?;
        }
        Ok(())
    }

    fn finish(&mut self, model: Model) {
        self.checksum = self.checksum.wrapping_add(model.stats().error);
    }
}

fn start(policy: Policy) -> dbmf::Result<Model> {
    let mut options = Options::new(30);
    options.policy = policy;
    Model::new(options)
}

fn add(model: &mut Model, cells: &[Cell]) -> dbmf::Result<()> {
    model.apply(cells.iter().map(|&(row, column)| Event::Add(row.into(), column.into()))).result
}

/// Makes every item of a list, as a host's call does.
fn visit<T>(items: impl Iterator<Item = T>) -> u64 {
    items.fold(0, |count, item| {
        black_box(item);
        count + 1
    })
}

fn add_names(bench: &mut Bench, cells: &[Cell]) -> Outcome {
    let (mut text, mut bounds) = (Vec::new(), vec![0]);
    for key in cells.iter().flat_map(|&(row, column)| [row, column]) {
        text.extend(key.to_string().bytes());
        bounds.push(text.len());
    }
    let (name, mut model) =
        (|index: usize| Id::Name(&text[bounds[index]..bounds[index + 1]]), start(Policy::Adaptive)?);
    let events = (0..cells.len()).map(|index| Event::Add(name(2 * index), name(2 * index + 1)));
    bench.once("batch_names", cells.len(), || model.apply(events).result)?;
    bench.finish(model);
    Ok(())
}

fn query(bench: &mut Bench, model: &Model, cells: &[Cell]) -> Outcome {
    let (many, calls) = (cells.len().min(1_000_000), cells.len().min(20_000));
    let ids: Vec<u64> = model.factors().map(|factor| factor.id()).collect();
    let (factor, with_factor) = (|i: usize| model.factor(ids[i % ids.len()]), if ids.is_empty() { 0 } else { many });
    let row = |i: usize| model.line(Side::Rows, cells[i].0).expect("it has a 1");
    bench.each("contains", many, |i| Ok(model.contains(cells[i].0, cells[i / 2].1).into()))?;
    bench.each("covers", many, |i| Ok(model.covers(cells[i].0, cells[i / 2].1).into()))?;
    bench.each("covering", many, |i| Ok(visit(model.covering(cells[i].0, cells[i / 2].1).map(|f| f.id()))))?;
    bench.each("line_factors", many, |i| Ok(visit(row(i).factors().map(|factor| factor.id()))))?;
    bench.each("gain", with_factor, |i| Ok((factor(i)?.gain(Side::Rows, cells[i].0) > Some(0)).into()))?;
    let facts =
        |f: dbmf::Factor<'_>| (f.ones(), f.id(), f.version(), Side::BOTH.map(|s| f.len(s)), f.worth(), f.density());
    bench.each("factor", with_factor, |i| Ok(black_box(facts(factor(i)?)).0))?;
    bench.each("stats", calls, |_| Ok(black_box(black_box(model).stats()).ones))?;
    bench.each("description_length", calls, |_| Ok(black_box(model).description_length() as u64))?;
    bench.each("factors", calls, |_| Ok(visit(model.factors().map(facts))))?;
    bench.each("line_ones", calls, |i| Ok(visit(row(i).ones())))?;

    let halves = || model.factors().flat_map(|factor| Side::BOTH.map(|side| (factor, side)));
    let count = halves().map(|(factor, side)| factor.len(side) as usize).sum();
    let members = bench.once("members", count, || Ok(visit(halves().flat_map(|(f, side)| f.members(side)))))?;
    let count = (model.stats().rows + model.stats().columns) as usize;
    let all = Side::BOTH.into_iter().flat_map(|side| model.lines(side)).map(|line| line.id());
    let lines = bench.once("lines", count, || Ok(visit(all)))?;
    bench.checksum = bench.checksum.wrapping_add(members + lines);
    Ok(())
}

fn recommend(bench: &mut Bench, model: &Model, cells: &[Cell]) -> Outcome {
    let ones = |cell: &Cell| model.line(Side::Rows, cell.0).into_iter().flat_map(|row| row.ones()).collect();
    let sets: Vec<Vec<Id<'_>>> = cells.iter().take(2000).map(ones).collect();
    let set = |i: usize| sets[i].iter().copied();
    let scorer = bench.once("scorer", 1, || Scorer::new(model, Memory::default(), None))?;
    let space = &mut Workspace::new(Memory::default())?;
    let sum = |best: Ranking<'_, '_>| {
        best.map(|item| if let Id::Key(key) = item.column { key } else { 0 }).fold(0, u64::wrapping_add)
    };
    bench.each("recommend", sets.len(), |i| scorer.recommend(model, cells[i].0, Request::top(10), space).map(sum))?;
    bench.each("recommend_for", sets.len(), |i| {
        scorer.recommend_for(Some(model), set(i), Request::top(10), space).map(sum)
    })?;
    bench.each("fold_in", sets.len(), |i| Ok(scorer.fold_in(set(i), space)?.len() as u64))
}

fn store(bench: &mut Bench, model: &Model) -> Outcome {
    let (bytes, mut loaded) = (bench.once("save", 1, || model.to_bytes(&[]))?, None);
    bench.each("load", 1, |_| Ok(loaded.insert(Model::from_bytes(&bytes, Memory::default(), None)?).0.stats().error))
}

fn take_out(bench: &mut Bench, model: &mut Model, cells: &[Cell]) -> Outcome {
    let tenth = cells.len() / 10;
    let removal = |i: usize| Event::Remove(cells[i].0.into(), cells[i].1.into());
    bench.each("remove", tenth, |i| model.update(removal(i)).map(|_| 0))?;
    if bench.is_chosen("remove_batch") {
        bench.once("remove_batch", tenth, || model.apply((tenth..2 * tenth).map(removal)).result)?;
    }
    let erasure = |i: usize| Event::RemoveLine(Side::Rows, cells[cells.len() - 1 - i].0.into());
    bench.each("remove_line", cells.len().min(1000), |i| model.update(erasure(i)).map(|_| 0))
}

fn factorize(bench: &mut Bench, cells: &[Cell]) -> Outcome {
    if bench.is_chosen("refine") {
        let (mut model, (first, rest)) = (start(Policy::Online)?, cells.split_at(cells.len() / 2));
        add(&mut model, first)?;
        model.fit(&FitOptions::default(), None)?;
        add(&mut model, rest)?;
        bench.once("refine", 1, || Ok(model.refine(None, None)))?;
        bench.finish(model);
    }
    let names = ["fit_search", "fit_asso", "fit_panda", "fit_mdl"];
    for (name, method) in names.into_iter().zip([Method::Search, Method::Asso, Method::Panda, Method::Mdl]) {
        if bench.is_chosen(name) {
            let (mut model, mut how) = (start(Policy::Online)?, FitOptions::new(method));
            add(&mut model, cells)?;
            how.candidates = if model.stats().columns < model.stats().rows { Side::Columns } else { Side::Rows };
            bench.once(name, 1, || model.fit(&how, None))?;
            bench.finish(model);
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let mut arguments = std::env::args().skip(1);
    let text = std::fs::read_to_string(arguments.next().ok_or("usage: operations-rust FILE [OPERATION...]")?)?;
    let cell = |line: &str| {
        let (row, column) = line.split_once('\t').ok_or("expected two integers on each line")?;
        Ok((row.parse()?, column.parse()?))
    };
    let cells = text.lines().map(cell).collect::<Outcome<Vec<Cell>>>()?;
    let bench = &mut Bench { chosen: arguments.collect(), checksum: 0 };

    let mut model = start(Policy::Adaptive)?;
    bench.each("update", cells.len(), |i| model.add(cells[i].0, cells[i].1).map(|_| 0))?;
    bench.finish(model);
    let mut model = start(Policy::Adaptive)?;
    bench.once("batch", cells.len(), || add(&mut model, &cells))?;
    if bench.is_chosen("batch_names") {
        add_names(bench, &cells)?;
    }
    query(bench, &model, &cells)?;
    recommend(bench, &model, &cells)?;
    store(bench, &model)?;
    take_out(bench, &mut model, &cells)?;
    bench.finish(model);
    factorize(bench, &cells)?;
    eprintln!("checksum {}", bench.checksum);
    Ok(())
}
