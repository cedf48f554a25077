//! The paper's claims, and the page that reports them.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use dbmf_paper::published::{LASTFM, MOVIELENS};
use dbmf_paper::real::Log;
use dbmf_paper::synthetic::{CURVES, Point, Setting};
use dbmf_paper::trial::{Algorithm, Mode, Share, Start};
use dbmf_paper::{figures, tables};
use dbmf_planted::Plan;
use thousands::Separable;

const PAGE: &str = include_str!("../../docs/paper.md");

#[test]
fn online_and_refined_asso_on_lastfm_are_near_the_paper_and_on_the_page() {
    let Some(log) = Log::find(LASTFM).unwrap() else { return };
    for given in [Share(1, 3), Share(1, 2), Share(2, 3)] {
        let started = log.trial().start(Start::Asso, given).unwrap();
        for (mode, tolerance) in [(Mode::Online, 0.01), (Mode::Refined, 0.02)] {
            let error = started.finish(mode).unwrap().error;
            let published = LASTFM.errors.get(Algorithm(Start::Asso, mode), given).unwrap();
            assert!((error as f64 / published - 1.0).abs() <= tolerance, "{mode:?} after {given}: {error}");
            let cell = format!("| {} ({}) |", error.separate_with_commas(), published.separate_with_commas());
            assert!(PAGE.contains(&cell), "the page lacks {cell}");
        }
    }
}

#[test]
fn the_published_competitive_factors_follow_from_the_published_errors() {
    for set in [LASTFM, MOVIELENS] {
        let offline = set.errors.get(Algorithm(Start::Asso, Mode::Online), Share::ALL).unwrap();
        for algorithm in [Mode::Online, Mode::Refined].map(|mode| Algorithm(Start::Asso, mode)) {
            for given in [Share(1, 3), Share(1, 2), Share(2, 3)] {
                let factor = set.errors.get(algorithm, given).unwrap() / offline;
                assert!((factor - set.competitive.get(algorithm, given).unwrap()).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn refinement_and_the_adaptive_policy_recover_planted_factors() {
    let claimed = [
        Algorithm(Start::Opt, Mode::Refined),
        Algorithm(Start::Asso, Mode::Refined),
        Algorithm(Start::Adaptive, Mode::Online),
    ];
    let settings = [
        Setting { rank: 5, ..Setting::BASE },
        Setting { rank: 25, ..Setting::BASE },
        Setting { density: 1, ..Setting::BASE },
        Setting { given: Share(9, 10), ..Setting::BASE },
    ];
    let points = settings.map(|setting| Point::run(setting, 2).unwrap());
    for point in &points {
        for (curve, algorithm) in CURVES.iter().enumerate().filter(|(_, algorithm)| claimed.contains(algorithm)) {
            let (mean, _) = point.spread(curve, |score| score.percent);
            assert!(mean <= 1.0, "{algorithm} at {:?} ends at {mean}% of the 1s", point.setting);
        }
    }
    let table = tables::synthetic(&points);
    assert!(table.placed_in(PAGE).unwrap().contains(&table.markdown));
    assert!(table.placed_in("# Another page\n").is_err());
    for svg in [figures::absolute(&points).unwrap(), figures::relative(&points).unwrap()] {
        assert!(CURVES.iter().all(|curve| svg.contains(&curve.to_string())));
    }
}

/// Runs the page's commands in `folder`, on files with these events of a user, an item and a time.
fn make_matrices(folder: &Path, events: &[(u32, u32, i64)]) {
    let mut text = String::from("userID\titemID\ttagID\ttimestamp\r\n");
    events.iter().for_each(|(user, item, time)| write!(text, "{user}\t{item}\t3.5\t{time}\r\n").unwrap());
    for name in ["user_taggedartists-timestamps.dat", "user_ratedmovies-timestamps.dat"] {
        fs::write(folder.join(name), &text).unwrap();
    }
    let script = PAGE.split_once("```sh matrices\n").unwrap().1.split_once("```").unwrap().0;
    assert!(Command::new("sh").args(["-euc", script]).current_dir(folder).status().unwrap().success());
}

fn rerun(folder: &Path) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dbmf-paper"));
    command.args(["--only", "real", "--figures", "figures", "--page", "paper.md"]);
    command.env("DBMF_DATA", "data").current_dir(folder).output().unwrap()
}

#[test]
fn the_pages_commands_keep_first_events_and_filter_items_before_users() {
    const DAY: i64 = 1_238_536_800_000;
    // Users 1 to 4 have items 11 to 13. Users 5 to 7 make those count, and then fall short with one such item
    // each. Item 14 has five events, but one user.
    let mut events: Vec<_> = (1..=4).flat_map(|user| (11..=13).map(move |item| (user, item, DAY))).collect();
    events.extend([(5, 11, DAY), (5, 14, DAY), (5, 15, DAY), (6, 12, DAY), (7, 13, DAY)]);
    events.extend([(1, 14, DAY); 5]);
    // An earlier event moves its pair to the front, and a later one moves nothing.
    events.extend([(4, 13, -428_720_400_000), (3, 13, 999_999_999_999), (1, 11, DAY + 1)]);
    let folder = tempfile::tempdir().unwrap();
    make_matrices(folder.path(), &events);
    let made = |name| fs::read_to_string(folder.path().join("data").join(name)).unwrap();
    let expected = "0 0,1 0,2 1,2 2,2 0,3 1,3 2,3 0,1 1,1 2,0 1,0 2,";
    assert_eq!(made("lastfm.tsv"), expected.replace(' ', "\t").replace(',', "\n"));
    assert_eq!(made("movielens2k.tsv"), "");
    let refusal = rerun(folder.path());
    assert!(!refusal.status.success() && String::from_utf8_lossy(&refusal.stderr).contains("movielens2k.tsv"));
}

#[test]
fn the_command_renews_the_page_from_matrices_made_by_it() {
    let ones = Plan::with_density(60, 50, 3, 0.3).unwrap().matrix(0.0, 0).unwrap().ones;
    let events: Vec<_> = ones.iter().zip(0..).map(|(&(user, item), time)| (user, item, time)).collect();
    let folder = tempfile::tempdir().unwrap();
    make_matrices(folder.path(), &events);
    fs::write(folder.path().join("paper.md"), PAGE).unwrap();

    let output = rerun(folder.path());
    let (printed, remarks) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    assert!(output.status.success() && remarks.contains("Delicious: skipped"), "{remarks}");
    assert!(printed.contains(" (42,004) |") && printed.contains(" (682,877) |"), "{printed}");
    let page = fs::read_to_string(folder.path().join("paper.md")).unwrap();
    assert!(printed.lines().all(|line| page.contains(line)));
    let is_prose = |line: &&str| !line.starts_with('|');
    assert!(page.lines().filter(is_prose).eq(PAGE.lines().filter(is_prose)));
    assert_eq!(page.lines().count(), PAGE.lines().count());
    assert!(fs::read_to_string(folder.path().join("figures/figure-3.svg")).unwrap().contains("MovieLens"));
}
