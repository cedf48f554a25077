//! What the command shows of a model.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::{Folder, GROUPS};

type Members = BTreeSet<(usize, &'static str, String)>;

/// Each member of `GROUPS`, which are in order of worth, with the number of its group and its side.
fn planted(spell: impl Fn(&str) -> String) -> Members {
    let mut members = Members::new();
    for ((rows, columns), group) in GROUPS.into_iter().zip(1..) {
        for (side, ids) in [("row", rows), ("column", columns)] {
            members.extend(ids.iter().map(|id| (group, side, spell(id))));
        }
    }
    members
}

fn marked_as_text(id: &str) -> String {
    let risky = ["007", "18446744073709551615", "12\" pan", "@home", "=SUM(A1)"];
    if risky.contains(&id) { format!("'{id}") } else { id.to_owned() }
}

fn records(text: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(text.as_bytes()).records().map(Result::unwrap).collect()
}

#[test]
fn json_has_every_id_as_typed() {
    let json = Folder::with_shop().json("factors shop.dbmf");
    let mut found = Members::new();
    for (factor, group) in json["factors"].as_array().unwrap().iter().zip(1..) {
        for side in ["row", "column"] {
            let ids = factor[format!("{side}s")].as_array().unwrap();
            found.extend(ids.iter().map(|id| (group, side, id.as_str().unwrap().to_owned())));
        }
    }
    assert_eq!(found, planted(str::to_owned));
}

#[test]
fn csv_keeps_names_from_becoming_formulas_or_numbers() {
    let folder = Folder::with_shop();
    let member = |record: &csv::StringRecord| {
        (record[0].parse().unwrap(), if &record[1] == "row" { "row" } else { "column" }, record[2].to_owned())
    };
    let found: Members = records(&folder.run("factors shop.dbmf --members")).iter().map(member).collect();
    assert_eq!(found, planted(marked_as_text));
    let groups = records(&folder.run("factors shop.dbmf --csv"));
    assert_eq!(groups[2], vec!["3", "9", "3", "3", "1.0000", "7 | u10 | u9", "flour | <b>yeast</b> | '=SUM(A1)"]);
}

#[test]
fn matrix_market_files_hold_the_groups() {
    let folder = Folder::with_shop();
    folder.run("factors shop.dbmf --matrix-market x");
    let mut found = Members::new();
    for (side, matrix, size, line_at) in [("row", "x.B.mtx", "11 3 12", 0), ("column", "x.C.mtx", "3 9 11", 1)] {
        let (ids, text) = (records(&folder.text(&format!("x.{side}s.csv"))), folder.text(matrix));
        assert_eq!(text.lines().nth(1), Some(size));
        for entry in text.lines().skip(2) {
            let entry: Vec<usize> = entry.split(' ').map(|index| index.parse().unwrap()).collect();
            found.insert((entry[1 - line_at], side, ids[entry[line_at] - 1][1].to_owned()));
        }
    }
    assert_eq!(found, planted(marked_as_text));
}

#[test]
fn the_report_shows_names_as_text_and_every_kind_of_cell() {
    let folder = Folder::with_shop();
    let without = |line: &&str| *line != "u3,\"tea\"";
    let log =
        folder.text("shop.csv").lines().filter(without).collect::<Vec<_>>().join("\n") + "\nu9,tea\nu6,<script>\n";
    folder.write("a&b.csv", log);
    let summary = folder.json("stream a&b.csv --rank 3 --warm 40 --report page.html");
    let page = folder.text("page.html");
    assert!(page.contains("&lt;b&gt;yeast&lt;/b&gt;") && page.contains("a&amp;b.csv") && page.contains("<polyline"));
    assert!(!page.contains("<b>") && !page.contains("<script") && !page.contains("src="));

    let image = page.split_once("base64,").unwrap().1.split_once('"').unwrap().0;
    let mut decoder = png::Decoder::new(std::io::Cursor::new(BASE64_STANDARD.decode(image).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let cells = |colour: [u8; 3]| pixels.chunks(3).filter(|&pixel| pixel == colour).count() as u64 / (32 * 32);
    let [ones, missed, extra] = ["ones", "missed", "extra"].map(|key| summary[key].as_u64().unwrap());
    assert!(missed > 0 && extra > 0);
    assert_eq!([[27, 73, 125], [235, 125, 20], [150, 215, 240]].map(cells), [ones - missed, missed, extra]);
}

#[test]
fn the_report_of_a_large_matrix_is_small() {
    let folder = Folder::new();
    folder.run("generate --rows 60000 --columns 3000 --rank 3 --height 900 --width 12 --noise 1 -o log");
    folder.run("stream log --rank 3 --report page.html");
    assert!(folder.read("page.html").len() < 300_000);
}

#[test]
fn sparse_data_gets_advice() {
    let folder = Folder::with_shop();
    assert!(!folder.run("factors shop.dbmf").contains("Try"));
    folder.run("generate --rank 0 --events 2000 -o noise");
    let summary = folder.run("stream noise --rank 2");
    assert!(summary.contains("--miss-cost 4") && summary.contains("--rank auto"), "{summary}");
}

#[test]
fn recommendations_fill_a_gap_in_a_group() {
    let folder = Folder::with_shop();
    folder.write("new.csv", "user,item\nnew,tea\nnew,\"jam, plum\"\nnew,milk\n");
    folder.run("stream new.csv --model shop.dbmf -o shop.dbmf");
    let answers = folder.json("recommend shop.dbmf new 007 -n 2");
    assert_eq!(answers["new"][0]["column"], "12\" pan");
    assert!(answers["new"][0]["score"].as_f64() > answers["new"][1]["score"].as_f64());
    assert_eq!(answers["007"].as_array().unwrap().len(), 2);
    let unknown = folder.command("recommend shop.dbmf nobody -n 1").output().unwrap();
    assert!(unknown.status.success() && String::from_utf8_lossy(&unknown.stdout).contains("milk"));
    assert!(String::from_utf8_lossy(&unknown.stderr).contains("no row \"nobody\""));
}

#[test]
fn the_demo_finds_its_five_themes() {
    let folder = Folder::new();
    let text = folder.run("demo -o m");
    let groups = folder.run("factors m --names 9");
    for pair in
        [["flour", "sugar"], ["spaghetti", "basil"], ["rice", "ginger"], ["coffee", "muesli"], ["charcoal", "sausages"]]
    {
        assert!(groups.lines().any(|line| pair.iter().all(|name| line.contains(name))), "{groups}");
    }
    assert!(text.contains("With 5 groups"), "{text}");
    assert!(folder.run("--version").contains(dbmf::Kernel::best().name()));
}
