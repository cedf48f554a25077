//! The report, against the time that it took to stream the same matrix.
//!
//! `cargo bench -p dbmf-cli --bench report`. Times are CPU time.

use cpu_time::ThreadTime;
use dbmf::{Event, Id, Model, Options};
use dbmf_cli::report::{History, report};
use dbmf_planted::{Cell, Matrix, Plan};

fn measure(name: &str, ones: &[Cell]) -> anyhow::Result<()> {
    let (mut model, mut history, mut events) = (Model::new(Options::new(32))?, History::default(), 0);
    let start = ThreadTime::now();
    for cells in ones.chunks(ones.len().div_ceil(400)) {
        let additions = cells.iter().map(|&(row, column)| Event::Add(Id::Key(row.into()), Id::Key(column.into())));
        model.apply(additions).result?;
        events += cells.len() as u64;
        history.record(events, &model);
    }
    let (streaming, start) = (start.elapsed().as_secs_f64(), ThreadTime::now());
    let page = report(&model, name, &[], &history)?;
    let (reporting, rows, size) = (start.elapsed().as_secs_f64(), model.stats().rows, page.len() / 1000);
    println!("{name:<8} {rows:>9} {events:>10} {size:>8} {reporting:>9.3} {:>16.2}", reporting / streaming);
    Ok(())
}

fn main() -> anyhow::Result<()> {
    println!("matrix        rows       ones  page kB  report s  report ÷ stream");
    measure("small", &Plan::paper(10, 0.1).matrix(0.05, 1000)?.ones)?;
    measure("medium", &Matrix::medium().ones)?;
    measure("large", &Matrix::large().ones)
}
