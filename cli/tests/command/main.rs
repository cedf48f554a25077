//! The `dbmf` command, run as its users run it.

mod manual;
mod models;
mod results;
#[cfg(unix)]
mod signals;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

/// Three overlapping groups, with names that programs like to misread.
const GROUPS: [(&[&str], &[&str]); 3] = [
    (&["007", "Zoë", "u3", "u4", "u5"], &["tea", "jam, plum", "12\" pan", "milk"]),
    (&["u5", "u6", "u7", "18446744073709551615"], &["milk", "flour", "42", "@home"]),
    (&["7", "u9", "u10"], &["=SUM(A1)", "<b>yeast</b>", "flour"]),
];

/// The 1s of `GROUPS` as CSV records, in a mixed order.
fn shop_lines() -> Vec<String> {
    let cells = GROUPS.iter().flat_map(|(rows, columns)| {
        let quoted = |column: &str| column.replace('"', "\"\"");
        rows.iter().flat_map(move |row| columns.iter().map(move |column| format!("{row},\"{}\"\n", quoted(column))))
    });
    let mut lines: Vec<_> = cells.collect::<BTreeSet<_>>().into_iter().collect();
    dbmf_planted::Random::new(1).shuffle(&mut lines);
    lines
}

/// An empty folder to run the command in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `shop.csv`, and its model `shop.dbmf`.
    fn with_shop() -> Self {
        let folder = Self::new();
        folder.write("shop.csv", format!("user,item\n{}", shop_lines().concat()));
        assert_eq!(folder.json("fit shop.csv --rank 3 -o shop.dbmf")["error"], 0);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dbmf"));
        command.args(arguments.split(' ')).current_dir(&self.0).stdin(Stdio::null());
        command
    }

    /// What a run prints. It must succeed, and say nothing on standard error.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
        assert!(output.status.success(), "{arguments}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))).unwrap()
    }

    /// The run must fail, print nothing, and say these words on standard error.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{arguments}: {message}");
        assert!(message.contains(words), "{arguments}: {message}");
    }
}
