//! Parsing, against the `csv` crate's bare record loop on the same bytes.
//!
//! `cargo bench -p dbmf-cli --bench parsing`. The ratio is our speed over theirs, by CPU time.

use std::fmt::Write;
use std::hint::black_box;

use cpu_time::ThreadTime;
use dbmf_cli::input::{Cells, Field, ReadOptions, Reader, decode};
use dbmf_planted::Matrix;

const ROUNDS: usize = 9;

fn bare_loop(file: &[u8], delimiter: u8) -> usize {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.has_headers(false).delimiter(delimiter).from_reader(file);
    let (mut record, mut records) = (csv::ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record).expect("the file is well formed") {
        black_box(&record);
        records += 1;
    }
    records
}

fn dbmf_reader(file: &[u8], options: &ReadOptions) -> usize {
    let mut reader = Reader::new(decode(file, None).expect("it is in memory"), options.clone());
    let (mut cells, mut events) = (Cells::default(), 0);
    while reader.next_batch(&mut cells).expect("the file is well formed") {
        events += black_box(&cells).len();
    }
    events
}

fn timed(work: impl FnOnce() -> usize) -> (f64, usize) {
    let start = ThreadTime::now();
    let count = work();
    (start.elapsed().as_secs_f64(), count)
}

fn compare(name: &str, file: &[u8], delimiter: u8, options: &ReadOptions) {
    let (mut theirs, mut ours, mut lines) = (f64::MAX, f64::MAX, 0.0);
    for _ in 0..ROUNDS {
        let (bare, records) = timed(|| bare_loop(file, delimiter));
        let (full, events) = timed(|| dbmf_reader(file, options));
        assert_eq!(records, events);
        (theirs, ours, lines) = (theirs.min(bare), ours.min(full), events as f64);
    }
    let nanoseconds = |seconds: f64| seconds * 1e9 / lines;
    let (bare, full) = (nanoseconds(theirs), nanoseconds(ours));
    println!("{name:<24} {lines:>9} {bare:>12.1} {full:>13.1} {:>6.2}", theirs / ours);
}

fn main() {
    let ones = Matrix::medium().ones;
    let file = |line: fn(u32, u32) -> String| {
        ones.iter().fold(String::new(), |mut file, &(row, column)| {
            writeln!(file, "{}", line(row, column)).expect("a string takes anything");
            file
        })
    };
    let plain = ReadOptions { no_header: true, ..ReadOptions::default() };
    let by_time = ReadOptions { time: "3".parse::<Field>().ok(), ..plain.clone() };
    println!("{:<24} {:>9} {:>12} {:>13} {:>6}", "input", "lines", "csv ns/line", "dbmf ns/line", "ratio");
    let numbers = file(|row, column| format!("{row}\t{column}"));
    compare("numbers", numbers.as_bytes(), b'\t', &plain);
    let ratings = file(|row, column| format!("{row},{column},4.5,{}", 1_700_000_000 + row));
    compare("numbers, four fields", ratings.as_bytes(), b',', &plain);
    let names = file(|row, column| format!("customer {row},product {column}"));
    compare("names", names.as_bytes(), b',', &plain);
    let quoted = file(|row, column| format!("\"Doe, {row}\",\"product {column}\""));
    compare("quoted names", quoted.as_bytes(), b',', &plain);
    let dated = file(|row, column| format!("{row},{column},2024-03-{:02} 10:00:00", 1 + row % 28));
    compare("numbers, sorted by date", dated.as_bytes(), b',', &by_time);

    let Some(folder) = std::env::var_os("DBMF_DATA") else {
        return println!("Real data was skipped: DBMF_DATA is not set.");
    };
    for name in ["lastfm.tsv", "movielens2k.tsv", "online-retail.tsv", "retail.tsv"] {
        let file = std::fs::read(std::path::Path::new(&folder).join(name)).expect(name);
        compare(name, &file, b'\t', &plain);
    }
}
