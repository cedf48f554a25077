//! Making models, saving them and going on from them.

use std::collections::BTreeSet;

use dbmf::{FitOptions, Id, Memory, Method, Model, Options, Policy, Rank, Side};
use serde_json::json;

use crate::{Folder, shop_lines};

fn load(folder: &Folder, name: &str) -> (Model, Vec<u8>) {
    let (model, host_bytes) = Model::from_bytes(&folder.read(name), Memory::default(), None).unwrap();
    (model, host_bytes.to_vec())
}

/// The 1s as lines of a log, for a model whose ids are all keys.
fn ones(model: &Model) -> BTreeSet<String> {
    let line = |cell| match cell {
        (Id::Key(row), Id::Key(column)) => format!("{row}\t{column}\n"),
        _ => panic!("plain integers must be keys"),
    };
    model.lines(Side::Rows).flat_map(|row| row.ones().map(move |column| line((row.id(), column)))).collect()
}

fn streamed(lines: &[String], options: Options) -> Model {
    let mut model = Model::new(options).unwrap();
    for line in lines {
        let (row, column) = line.trim().split_once('\t').unwrap();
        model.add(row.parse::<u64>().unwrap(), column.parse::<u64>().unwrap()).unwrap();
    }
    model
}

/// Writes a drifting log as `all.tsv`, and in two parts as `a.tsv` and `b.tsv`.
fn drifting_log(folder: &Folder) -> Vec<String> {
    folder.run("generate --rows 60 --columns 50 --rank 4 --noise 0.1 --events 1500 --drift 2 -o all.tsv");
    let lines: Vec<_> = folder.text("all.tsv").split_inclusive('\n').map(str::to_owned).collect();
    assert_eq!(lines.len(), 1500);
    folder.write("a.tsv", lines[..1300].concat());
    folder.write("b.tsv", lines[1300..].concat());
    lines
}

#[test]
fn the_command_builds_the_model_that_the_library_does() {
    let folder = Folder::new();
    let lines = drifting_log(&folder);
    let summary = folder.json("stream all.tsv --rank 4 --seed 9 --effort 200 --miss-cost 3 --extra-cost 2 -o m");
    let mut options = Options::new(4);
    (options.seed, options.effort, options.miss_cost, options.extra_cost) = (9, 200, 3, 2);
    let model = streamed(&lines, options);
    assert!(folder.read("m") == model.to_bytes(&[]).unwrap());
    let stats = model.stats();
    let expected = json!({ "rows": stats.rows, "columns": stats.columns, "ones": stats.ones, "rank": stats.rank,
        "error": stats.error, "missed": stats.missed, "extra": stats.extra, "events": 1500,
        "repeats": 1500 - stats.ones, "fit_seconds": 0.0 });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&summary[key], value, "{key}"));
    assert!(summary["update_seconds"].as_f64().unwrap() > 0.0 && summary["bytes"].as_u64().unwrap() > 0);
}

#[test]
fn going_on_from_a_model_equals_an_unbroken_run() {
    let folder = Folder::new();
    drifting_log(&folder);
    for settings in ["--rank 4", "--rank auto --window 400", "--rank 4 --policy online --warm 500 --refine-every 70"] {
        folder.run(&format!("stream all.tsv {settings} -o whole"));
        folder.run(&format!("stream a.tsv {settings} -o parts"));
        folder.run("stream b.tsv --model parts -o parts");
        assert!(folder.read("whole") == folder.read("parts"), "{settings}");
    }
}

#[test]
fn a_window_holds_the_cells_of_the_last_events() {
    let folder = Folder::new();
    let lines = drifting_log(&folder);
    let last = |count: usize| lines[lines.len() - count..].iter().cloned().collect::<BTreeSet<_>>();
    for (first, second, kept) in
        [(400, 400, 400), (400, 1, 1), (400, 300, 300), (100, 0, 300), (0, 200, 200), (0, 201, 1500)]
    {
        folder.run(&format!("stream a.tsv --rank 4 --window {first} -o m"));
        folder.run(&format!("stream b.tsv --model m --window {second} -o m"));
        assert_eq!(ones(&load(&folder, "m").0), last(kept), "{first}, then {second}");
    }
}

#[test]
fn the_window_has_the_documented_bytes() {
    let folder = Folder::new();
    folder.write("log", "5\t6\n7\tab\n5\t6\n");
    folder.run("stream log --rank 1 --window 9 -o m");
    let number = u64::to_le_bytes;
    let key = |key| [&[0][..], &number(key)].concat();
    let head = [*b"dbmf-cli", number(1), number(9), number(3), number(0)].concat();
    let cells = [&number(2)[..], &key(7), &[1], &number(2), b"ab", &number(3), &key(5), &key(6)].concat();
    let (model, host_bytes) = load(&folder, "m");
    assert_eq!(host_bytes, [head, cells].concat());

    folder.write("cut", model.to_bytes(&host_bytes[..host_bytes.len() - 1]).unwrap());
    folder.refuses("info cut", "window is damaged");
    folder.write("new", model.to_bytes(&[*b"dbmf-cli", number(2)].concat()).unwrap());
    folder.refuses("info new", "newer dbmf");
}

#[test]
fn another_hosts_model_works_and_keeps_its_bytes() {
    let folder = Folder::new();
    let mut model = Model::new(Options::new(2)).unwrap();
    let name = Id::Name(b"\xff\x1b");
    for (row, column) in
        [(Id::from("1"), name), (Id::from("1"), Id::Key(3)), (Id::Key(2), name), (Id::Key(2), Id::Key(3))]
    {
        model.add(row, column).unwrap();
    }
    folder.write("m", model.to_bytes(b"offset 17").unwrap());
    assert!(folder.run("factors m").contains(r"\xff\u{1b}"));
    assert_eq!(folder.json("recommend m 1"), json!({ "1": [] }));
    folder.write("log", "8\t9\n");
    for window in ["", " --window 5", " --window 0"] {
        assert_eq!(folder.json(&format!("stream log --model m -o m{window}"))["ones"], 5);
        assert_eq!(load(&folder, "m").1 == b"offset 17", window != " --window 5");
    }
}

#[test]
fn names_and_basket_numbers_go_on_in_a_second_file() {
    let folder = Folder::new();
    let lines = shop_lines();
    folder.write("a.csv", lines[..20].concat());
    folder.write("b.csv", lines[10..].concat());
    folder.run("stream a.csv --no-header --rank 3 -o m");
    let summary = folder.json("stream b.csv --no-header --model m");
    assert_eq!([&summary["rows"], &summary["columns"], &summary["repeats"]], [11, 9, 10]);

    folder.write("baskets", "5 6\n6\n");
    folder.run("stream baskets --format baskets --rank 2 -o m");
    assert_eq!(folder.json("stream baskets --format baskets --model m")["rows"], 4);
}

#[test]
fn every_method_fits_as_the_library_does() {
    let folder = Folder::new();
    let lines = drifting_log(&folder);
    let asso = FitOptions { tau: Some(0.7), candidates: Side::Columns, ..FitOptions::new(Method::Asso) };
    for (arguments, rank, method) in [
        ("--rank 3", Rank::Fixed(3), FitOptions::default()),
        ("--rank 3 --tau 0.7 --candidates columns", Rank::Fixed(3), asso),
        ("--rank 3 --method panda", Rank::Fixed(3), FitOptions::new(Method::Panda)),
        ("--method mdl", Rank::AUTO, FitOptions::new(Method::Mdl)),
    ] {
        let summary = folder.json(&format!("fit all.tsv {arguments}"));
        let mut options = Options::new(rank);
        options.policy = Policy::Online;
        let mut model = streamed(&lines, options);
        model.fit(&method, None).unwrap();
        assert_eq!([&summary["missed"], &summary["extra"]], [model.stats().missed, model.stats().extra], "{arguments}");
    }
    assert!(folder.json("fit all.tsv --rank 3 --time-limit 0.3")["fit_seconds"].as_f64() >= Some(0.3));
}

#[test]
fn settings_are_kept_until_others_are_given() {
    let folder = Folder::new();
    folder.run("generate --rows 90 --columns 80 --rank 3 --height 14 --width 12 -o log");
    folder.run("fit log --rank auto:7 --tiling --seed 5 -o m");
    let expected = json!({ "rank": "auto:7", "policy": "adaptive", "effort": 100, "miss_cost": 1, "extra_cost": 1,
        "tiling": true, "refine_every": 0, "seed": 5, "window": 0 });
    assert_eq!(folder.json("info m")["settings"], expected);
    assert_eq!(folder.json("stream - --model m --rank 2")["rank"], 2);
}

#[test]
fn a_refusal_leaves_every_file_alone() {
    let folder = Folder::with_shop();
    folder.write("bad.csv", "5,6\n".repeat(40_000) + "7,\n");
    folder.write("flags.csv", "5,6,1\n7,8,0\n");
    folder.write("empty.csv", "");
    let before = [folder.read("shop.dbmf"), folder.read("shop.csv")];
    for (arguments, words) in [
        ("stream bad.csv --rank 3 -o shop.dbmf", "bad.csv: line 40001: the column id is empty"),
        ("stream flags.csv --rank 3 -o shop.dbmf --checkpoint-every 1", "--value 3"),
        ("fit empty.csv --rank 3 -o shop.dbmf", "no events"),
        ("stream empty.csv --rank 3 -o shop.dbmf", "no events"),
        ("stream absent.csv --rank 3 -o shop.dbmf", "cannot open absent.csv"),
        ("stream shop.csv -o shop.dbmf", "--rank"),
        ("stream shop.csv --rank 3 -o ./shop.csv", "uses that file"),
        ("stream shop.csv --model shop.dbmf --report shop.dbmf", "uses that file"),
        ("stream shop.csv --rank 3 -o absent/m", "cannot write absent/m"),
        ("stream shop.csv --rank 3 --method asso", "--warm"),
        ("fit shop.csv --rank 3 --method panda --tau 0.5", "--tau"),
        ("fit shop.csv --rank 3 --method asso --time-limit 0 -o shop.dbmf", "--time-limit"),
        ("fit shop.csv --rank 0", "1 to 4096"),
        ("factors shop.csv", "cannot load the model shop.csv"),
    ] {
        folder.refuses(arguments, words);
    }
    assert!(before == [folder.read("shop.dbmf"), folder.read("shop.csv")]);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 5);
}
