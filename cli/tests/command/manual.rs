//! Every example in the manual and in `--help` runs.
#![cfg(unix)]

use std::path::Path;
use std::process::{Command, Stdio};

use crate::Folder;

/// Runs a script with `dbmf` on the path, and returns what it prints.
fn shell(folder: &Folder, script: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_dbmf")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).env("PATH", path).current_dir(folder.path("")).stdin(Stdio::null());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A page's `sh` blocks run in order; a `text` block quotes what the one before it prints.
#[test]
fn the_pages_run() {
    for page in ["command.md", "input.md"] {
        let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page)).unwrap();
        let (folder, mut printed, mut scripts) = (Folder::new(), String::new(), 0);
        for block in text.split("```").skip(1).step_by(2) {
            if let Some(script) = block.strip_prefix("sh\n") {
                printed = shell(&folder, script);
                scripts += 1;
            } else if let Some(quoted) = block.strip_prefix("text\n") {
                assert!(printed.contains(quoted), "{page} quotes:\n{quoted}\nbut it prints:\n{printed}");
            }
        }
        assert!(scripts > 1);
    }
}

#[test]
fn the_examples_of_help_run() {
    let folder = Folder::new();
    folder.run("generate --rows 60 --columns 60 --rank 3 -o log.csv");
    folder.write("ratings.csv", "user,item,rating\n5,6,4.5\n5,7,2\n");
    for command in ["", "demo ", "stream ", "fit ", "factors ", "info ", "recommend ", "generate "] {
        let help = folder.run(&format!("{command}--help"));
        let examples = help.split_once("Examples:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
        assert!(examples.clone().count() > 1);
        for example in examples {
            shell(&folder, example);
        }
    }
}
