//! Real data to set beside the generated, for tests and benchmarks.

use std::path::Path;

use crate::Cell;

/// The `row<TAB>column` lines of `NAME.tsv` in the folder that `DBMF_DATA` names. Where that is unset, says that the
/// data set is skipped.
///
/// # Panics
/// If the folder is set but the file is missing or has another form, so that a test cannot pass without its data.
pub fn data_set(name: &str) -> Option<Vec<Cell>> {
    let Some(folder) = std::env::var_os("DBMF_DATA") else {
        // Not `eprintln!`, which a test harness would swallow.
        _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped {name}: DBMF_DATA is not set\n").as_bytes(),
        );
        return None;
    };
    let path = Path::new(&folder).join(format!("{name}.tsv"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let cell = |line: &str| line.split_once('\t').and_then(|(row, column)| row.parse().ok().zip(column.parse().ok()));
    Some(text.lines().map(|line| cell(line).expect("each line is row<TAB>column")).collect())
}
