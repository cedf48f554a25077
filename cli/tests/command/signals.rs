//! Streams that do not end: checkpoints, Ctrl-C and kills.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::Folder;

/// Ends the command even if a test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Running {
    fn new(folder: &Folder, arguments: &str) -> Self {
        Self(folder.command(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    }

    fn feed(&mut self, text: &str) {
        self.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn signal(&self, name: &str) {
        let status = Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.0.id())).status();
        assert!(status.unwrap().success());
    }
}

#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if done() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}

#[test]
fn a_quiet_pipe_is_saved_on_request_and_on_a_stop() {
    for (signal, code) in [("INT", 130), ("TERM", 143)] {
        let folder = Folder::new();
        let ones = || if folder.path("m").exists() { folder.json("info m")["ones"].as_u64() } else { None };
        let mut stream = Running::new(&folder, "stream - --rank 2 -o m --checkpoint-every 3");
        stream.feed("5,6\n5,7\n8,6\n8,7\n");
        wait_until(|| ones() == Some(3));
        stream.signal("USR1");
        wait_until(|| ones() == Some(4));
        // The last line is incomplete, and may be the start of another id.
        stream.feed("9,6\n9,7\n10,6\n11,6");
        wait_until(|| ones() == Some(6));
        stream.signal(signal);
        wait_until(|| stream.0.try_wait().unwrap().is_some());
        assert_eq!((stream.0.wait().unwrap().code(), ones()), (Some(code), Some(7)));
    }
}

#[test]
fn a_stop_before_the_first_groups_leaves_the_old_model() {
    for command in ["fit - --rank 2 --method asso", "stream - --rank 2 --warm 9000000 --method asso"] {
        let folder = Folder::with_shop();
        let before = folder.read("shop.dbmf");
        let mut run = Running::new(&folder, &format!("{command} -o shop.dbmf"));
        // More than a pipe holds, so it is reading by the time that this returns.
        run.feed(&"5,6\n".repeat(100_000));
        run.signal("INT");
        wait_until(|| run.0.try_wait().unwrap().is_some());
        assert!(!run.0.wait().unwrap().success() && folder.read("shop.dbmf") == before);
    }
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_model() {
    let folder = Folder::new();
    folder.run("generate --rows 400 --columns 400 --noise 0.2 -o base");
    folder.write("more", (1000..20_000).map(|row| format!("{row}\t5\n")).collect::<String>());
    let base = folder.json("stream base --rank 5 -o m")["ones"].as_u64().unwrap();
    let first = folder.read("m");
    for round in 0..20 {
        folder.write("m", &first);
        // It spends nearly all of its time saving.
        let stream = Running::new(&folder, "stream more --model m -o m --checkpoint-every 7");
        if round > 0 {
            wait_until(|| folder.read("m") != first);
        }
        std::thread::sleep(Duration::from_micros(370 * round));
        drop(stream);
        let added = folder.json("info m")["ones"].as_u64().unwrap() - base;
        assert!(added.is_multiple_of(7) || added == 19_000, "{added}");
    }
}

#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_shop();
    std::fs::set_permissions(folder.path("shop.dbmf"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("shop.dbmf", folder.path("link")).unwrap();
    folder.run("demo -o link");
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.json("info shop.dbmf")["rank"], 5);
    assert_eq!(folder.path("shop.dbmf").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
