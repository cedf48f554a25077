//! The readers: every way of saving a matrix gives its cells, or a message that names the cause.

use std::io::{self, Read, Write};

use clap::Parser;
use dbmf::Id;
use dbmf_cli::input::{Cells, LONGEST_LINE, ReadOptions, Reader, id_of, read_all};
use dbmf_planted::Random;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: ReadOptions,
}

fn options(arguments: &str) -> ReadOptions {
    Arguments::parse_from(["dbmf"].into_iter().chain(arguments.split_whitespace())).options
}

/// Keys as digits and names in angle brackets: `1 <tea>|2 <007>`.
fn spelled(cells: &Cells) -> String {
    let spell = |id| match id {
        Id::Key(key) => key.to_string(),
        Id::Name(name) => format!("<{}>", String::from_utf8_lossy(name)),
    };
    let cells = cells.iter().map(|(row, column)| format!("{} {}", spell(row), spell(column)));
    cells.collect::<Vec<_>>().join("|")
}

fn read(file: impl AsRef<[u8]>, arguments: &str) -> Result<String, String> {
    let result = read_all(file.as_ref(), &options(arguments));
    result.map(|(cells, _)| spelled(&cells)).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_all_read(expected: &str, files: &[(&str, &str)]) {
    for (file, arguments) in files {
        assert_eq!(read(file, arguments).as_deref(), Ok(expected), "{file:?} {arguments}");
    }
}

/// Each file is refused in this line, with a message that holds these words.
#[track_caller]
fn assert_all_refused(files: &[(&str, &str, u64, &str)]) {
    for (file, arguments, line, words) in files {
        let message = read(file, arguments).expect_err(file);
        let named = message.starts_with(&format!("line {line}: ")) && message.contains(words);
        assert!(named, "{file:.80} {arguments}: {message}");
    }
}

const NUMBERS: &str = "5 20|6 20|5 21";

#[test]
fn separators_line_ends_and_spaces() {
    assert_all_read(
        NUMBERS,
        &[
            ("5\t20\n6\t20\n5\t21\n", ""),
            ("5,20\r\n6,20\r\n5,21", ""),
            ("5;20\r6;20\r5;21\r", ""),
            ("5|20\n6|20\r\n5|21\n\n\n", ""),
            ("   5   20 \n   6\t20\n  \n   5   21\n", ""),
            ("5::20::4::978300760\n6::20::5::978300761\n5::21::3::978300762\n", ""),
            ("\u{feff}\"5\",\"20\"\n\"6\", \"20\"\n 5 , 21 \n", ""),
            ("5,20,\n6,20,\n5,21\n,,\n", ""),
            ("5;20;4,5\n6;20;3,5\n5;21;2,0\n", ""),
            ("5 20 4,5\n6 20 3,5\n5 21 2,0\n", ""),
            ("5,20,2024-03-01 10:00\n6,20,2024-03-01 11:00\n5,21,2024-03-01 12:00\n", ""),
            ("sep=;\n5;20\n6;20\n5;21\n", ""),
            ("5/20\n6/20\n5/21\n", "--delimiter /"),
            ("5,20,\"two\nlines\"\n6,20,\"a \"\"b\"\"\"\n5,21,\n", ""),
        ],
    );
}

#[test]
fn headers_titles_and_comments() {
    assert_all_read(
        NUMBERS,
        &[
            ("userId,movieId,rating\n5,20,4\n6,20,3\n5,21,5\n", ""),
            (" USER ID ; Item-No \n5;20\n6;20\n5;21\n", ""),
            ("Kunde;Artikel;Preis\n5;20;3,50\n6;20;3,50\n5;21;3,50\n", ""),
            ("Orders of March\n\nuser,item\n5,20\n\n6,20\n5,21\n", ""),
            ("Orders, March\n\nuser,item\n5,20\n6,20\n5,21\n", ""),
            ("Orders,\n,\nuser,item\n5,20\n6,20\n5,21\n", ""),
            ("Orders of March\n5\t20\n6\t20\n5\t21\n", ""),
            ("Orders of March\n\n5 20\n6 20\n5 21\n", ""),
            ("# a \"graph\n% of, three; edges\n5 20\n#6 21\n6 20\n5 21\n# end", ""),
            ("#user,item\n5,20\n6,20\n5,21\n", "--row user"),
            ("user,item\n5,20\n\u{feff}user,item\n6,20\n5,21\n", ""),
            ("who,what\n5,20\n6,20\n5,21\n", "--header"),
            ("Orders\nwho,what\n5,20\n6,20\n5,21\n", "--header"),
            ("what,who\n20,5\n20,6\n21,5\n", "--row WHO"),
            ("2024-03-01,20,5\n2024-03-01,20,6\n2024-03-01,21,5\n", "--row 3 --column 2"),
        ],
    );
}

#[test]
fn ids_come_back_as_typed() {
    let file = "user,item\n007,\"jam, plum\"\n7, \"12\"\" pan\"\n+7,\"Al\" Y\n0,5\" disc\n\
        18446744073709551615,18446744073709551616\n李雷,=SUM(A1)\n";
    let expected = "<007> <jam, plum>|7 <12\" pan>|<+7> <\"Al\" Y>|0 <5\" disc>|\
        18446744073709551615 <18446744073709551616>|<李雷> <=SUM(A1)>";
    assert_all_read(expected, &[(file, "")]);
    assert_all_read("<a:b> <c d>", &[("a:b::c d\n", "--no-header"), ("a:b \"c d\"\n", "--no-header")]);
    assert_all_read("<#rust> <ann>", &[("tag,user\n#rust,ann\n", "--no-comments")]);
    assert_all_read("1 <\"a>|2 <b\">", &[("1\t\"a\n2\tb\"\n", "--no-quotes")]);
}

#[test]
fn gzip_and_encodings() {
    let gzip = |text: &str| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(text.as_bytes()).unwrap();
        packer.finish().unwrap()
    };
    let joined = [gzip("5,20\n6,20\n"), gzip("5,21\n")].concat();
    assert_eq!(read(&joined, "").unwrap(), NUMBERS);
    assert!(read(&joined[..joined.len() - 3], "").unwrap_err().contains("cannot be read to its end"));

    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    assert_eq!(read(utf16("\u{feff}1\tcrème\r\n"), "").unwrap(), "1 <crème>");
    assert!(read(utf16("1\t2\r\n3\t4\r\n"), "").unwrap_err().contains("--encoding"));
    assert_eq!(read(b"1,cr\xe8me\n", "--encoding windows-1252").unwrap(), "1 <crème>");
    assert!(read(b"1,tea\n1,cr\xe8me\n", "").unwrap_err().starts_with("line 2: "));
}

#[test]
fn values_select_lines() {
    assert_all_read(
        NUMBERS,
        &[
            ("5,20,1\n7,22,0\n6,20,1.0\n5,21,TRUE\n8,8,no\n", "--value 3"),
            ("user,item,rating\n5,20,4\n7,22,3.5\n6,20,4.5e0\n5,21,5\n", "--value rating --min-value 4"),
            ("5;20;4,0\n7;22;3,99\n6;20;1.234,5\n5;21;1 234,5\n", "--value 3 --min-value 4"),
            ("5;20;1.000\n7;22;-9\n6;20;4\n5;21;5\n", "--value 3 --min-value 4 --decimal comma"),
            ("5,20,0\n6,20,1\n5,21,0\n", "--value 3 --min-value 0"),
            ("5,20,0\n6,20,1\n5,21,2\n", ""),
            ("5,20,1\n6,20,1\n5,21,1\n", ""),
        ],
    );
}

#[test]
fn times_set_the_order() {
    for [first, second, third] in [
        ["9", "10", "10"],
        ["1709971200.25", "1709971200.5", "1709971201"],
        ["1709971200000000001", "1709971200000000002", "1709971200000000003"],
        ["45360,5", "45360,75", "45361"],
        ["2023-12-31", "2024-01-01 09:00", "2024-01-01T10:00:00.5"],
        ["2024-01-01T12:00:00+05:30", "2024-01-01 07:00:00Z", "2024-01-01 03:00 -0500"],
        ["2024/1/9", "2024/1/10", "2024/2/1"],
        ["31.01.2024 23:59", "01.02.2024", "2.2.2024"],
        ["02/01/2024", "13/01/2024", "01/02/2024"],
        ["1/13/24 12:30 AM", "1/13/24 11:00 AM", "1/13/24 1:00 PM"],
        ["01/02/2024", "01/03/2024", "01/04/2024"],
        ["31 Jan 2024", "1 February 2024", "Mar 1, 2024 8:00"],
    ] {
        let file = format!("user;item;when\n6;20;{second}\n5;21;{third}\n5;20;{first}\n");
        assert_all_read(NUMBERS, &[(&file, "--time when")]);
    }
    assert_all_read(
        NUMBERS,
        &[
            ("5,21,01/03/2024\n5,20,03/01/2024\n6,20,02/02/2024\n", "--time 3 --time-format %d/%m/%Y"),
            ("5 21 2024-01-01 12:00\n5 20 2024-01-01 9:00\n6 20 2024-01-01 10:00\n", "--time 3"),
            ("when,user,item\n3,5,21\n1,5,20\n2,6,20\n", "--time when"),
        ],
    );
}

#[test]
fn baskets_dense_and_matrix_market() {
    assert_all_read(
        "1 1|1 3|2 2",
        &[
            ("1 3 \n\n2\n", "--format baskets"),
            ("# sold\n1,3,\n2,,\n", "--format baskets"),
            ("1,1,3\n2,2\n", "--format baskets --row 1"),
            ("1,0,1\n0,1,0\n", "--format dense"),
            ("1.0 0.0 1E+00\n0.0 1.0 0.0\n", "--format dense"),
            ("5,2,4\n,4,1\n", "--format dense --min-value 4"),
            (",1,2,3\n1,1,0,1\n2,0,1,0\n", "--format dense"),
            ("%%MatrixMarket matrix coordinate pattern general\n%note\n2 3 3\n1 1\n1 3\n2 2\n", ""),
            ("%%MatrixMarket matrix coordinate real general\n2 3 4\n1 1 1e0\n2 1 0.0\n1 3 -2\n2 2 1\n", ""),
        ],
    );
    assert_all_read(
        "<Ana> <green tea>|<Ana> <jam>|<007> <jam>",
        &[
            (",green tea,jam\nAna,1,1\n007,0,1\n", "--format dense"),
            ("Shop\n\nwho;green tea;jam\nAna;yes;yes\n007;no;yes\n", "--format dense"),
            ("\"green tea\" \"jam\"\n\"Ana\" 1 1\n\"007\" 0 1\n", "--format dense"),
            ("Ana,green tea,jam\n007,jam\n", "--format baskets --row 1"),
        ],
    );
    assert_all_read(
        "1 1|2 1|1 2",
        &[
            ("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", ""),
            ("%%MatrixMarket matrix array integer general\n2 2\n1\n1\n1\n0\n", ""),
            ("%%MatrixMarket matrix array real symmetric\n2 2\n1\n1\n0\n", ""),
        ],
    );
}

#[test]
fn doubtful_logs_are_refused() {
    let late_zero = "5,20,1\n".repeat(50_000) + "6,20,0\n";
    assert_all_refused(&[
        ("Ana,tea\nBo,jam\n", "", 1, "--header or --no-header"),
        ("user,item,%\n5,20,4\n", "", 1, "--header or --no-header"),
        ("Orders 2024\n\n5 20\n6 20\n", "", 1, "--header or --no-header"),
        ("who,what\n5,20\n", "", 1, "--header or --no-header"),
        ("user,group\nuser,page\n", "", 1, "--header or --no-header"),
        ("when,item,user\n2024-03-01 10:00,tea,Ana\n", "", 2, "--row and --column"),
        ("5\t1/2/2024\n6\t1/3/2024\n", "", 1, "holds dates"),
        ("timestamp,item,user\n1709971200,20,5\n", "", 1, "--row and --column"),
        (",user,item\n0,5,20\n1,6,20\n", "", 1, "--row and --column"),
        ("1 2 3\n4 5\n6 7 8\n", "", 2, "--format baskets"),
        ("5,20,4\r\n\r\n6,20,3\r\n5,2", "", 4, "cut short"),
        ("user,item\nAna,jam, plum\n", "", 2, "quote fields"),
        ("5\n6\n", "", 1, "--delimiter"),
        ("1,0,1\n0,1,1\n", "", 1, "--format dense"),
        (",tea,jam\nAna,1,0\n", "", 1, "--format dense"),
        ("user,item,liked\n5,20,1\n6,20,0\n", "--row user --column item", 3, "--value liked"),
        ("5,20,true\n6,20,false\n", "", 2, "--value 3"),
        (&late_zero, "", 50_001, "--value 3"),
        ("5,20\n,20\n", "", 2, "row id is empty"),
        ("Ana,\nBo,jam\n", "--no-header", 1, "column id is empty"),
        ("5\t20\t1\n6\t\t1\n", "", 2, "column id is empty"),
        ("5,20,a;b\n6,20,c;d\n", "", 1, "--delimiter"),
        ("5,20,ok\n6,20,\"open\n5,21,ok\n", "", 2, "--no-quotes"),
        ("5,20,\"open\n6,20,\"shut\"\n", "", 1, "--no-quotes"),
        ("1\t\"a\n2\tb\"\n", "", 1, "--no-quotes"),
        ("tag,user\nrust,ann\n#go,bo\n", "", 3, "--comments or --no-comments"),
        ("5,20\n6,20\nTotal,40\n", "", 3, "totals"),
        ("user,item\n5,20\n", "--row customer", 1, "not in the header"),
        ("5,20\n", "--column 3", 1, "past the last field"),
        ("5,20\n", "--row 1 --column 1", 1, "already holds ids"),
    ]);
}

#[test]
fn doubtful_values_times_and_matrices_are_refused() {
    let banner = "%%MatrixMarket matrix coordinate pattern general\n";
    assert_all_refused(&[
        ("5;20;1,234\n", "--value 3 --min-value 4", 1, "--decimal"),
        ("5;20;1.234\n", "--value 3 --min-value 4", 1, "--decimal"),
        ("5,20,4\n6,20,NaN\n", "--value 3", 2, "not a number"),
        ("5,20,4\n6,20,\n", "--value 3", 2, "not a number"),
        ("5,20,-1\n", "--value 3", 1, "--min-value"),
        ("5,20,01/02/2024\n6,20,02/01/2024\n", "--time 3", 1, "--time-format"),
        ("5,20,13/02/2024\n6,20,02/13/2024\n", "--time 3", 2, "--time-format"),
        ("5,20,2024-01-01\n6,20,2024-02-30\n", "--time 3", 2, "--time-format"),
        ("5,20,2024-01-01\n6,20,17\n", "--time 3", 2, "cannot be compared"),
        ("item1,item2\ntea,jam\n", "--format baskets", 1, "--header"),
        ("20,21\n1,0\n", "--format dense", 1, "--header"),
        ("1,0,1\n0,1\n", "--format dense", 2, "number of fields"),
        ("1,0,1\nNA,1,0\n0,0,1\n", "--format dense", 2, "neither 0 nor 1"),
        ("1,0,1\n#REF!,1,0\n0,0,1\n", "--format dense", 2, "neither 0 nor 1"),
        ("1,NA,1\n0,1,0\n", "--format dense", 1, "neither 0 nor 1"),
        (&("#note\n".repeat(300) + "5 20 4\n"), "", 1, "--comments"),
        (",tea,tea\nAna,1,0\n", "--format dense", 1, "two columns"),
        (&format!("{banner}2 2 2\n1 1\n"), "", 2, "ends after 1"),
        (&format!("{banner}2 2 1\n1 1\n2 2\n"), "", 4, "one more entry"),
        (&format!("{banner}2 2 1\n0 1\n"), "", 3, "outside"),
        ("%%MatrixMarket matrix coordinate complex general\n1 1 0\n", "", 1, "banner"),
        (&format!("5,20,\"{}", "5,20,x\n".repeat(LONGEST_LINE / 6)), "", 1, "16 MiB"),
    ]);
}

#[test]
fn the_reading_is_accounted_for() {
    let file = "Sales\n\n# note\nuser;item;rating;shop\n5;20;4;a\n6;20;1;b\n";
    let (_, reading) = read_all(file.as_bytes(), &options("--value rating --min-value 4")).unwrap();
    assert_eq!(reading.events, 1);
    assert_eq!(
        reading.sentences(),
        [
            "A log, semicolon-separated, with a header.",
            "Rows are field 1 (\"user\"), columns are field 2 (\"item\").",
            "An entry counts if field 3 (\"rating\") is at least 4: 1 did not.",
            "Ignored field 4 (\"shop\").",
            "Lines skipped as a title or a comment: 2.",
        ]
    );
}

#[test]
fn text_among_integer_ids_is_pointed_out() {
    let (_, reading) = read_all(b"5,tea\nn/a,tea\n6,jam\n", &options("")).unwrap();
    assert_eq!(reading.sentences()[2..], ["In 1 of the events the row id is text, such as \"n/a\" in line 2."]);
}

/// Hands out a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], Random);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1 + self.1.index(40));
        self.0.read(&mut buffer[..length])
    }
}

#[test]
fn whatever_the_csv_crate_writes_is_read_back_in_pieces_of_any_size() {
    const PARTS: [&str; 10] = ["7", "0", "é", "a b", ",", ";", "\"", ":", "x\ty", "42"];
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let (byte, name) = [(b',', "comma"), (b';', "semicolon"), (b'\t', "tab")][seed as usize % 3];
        let ending = [csv::Terminator::CRLF, csv::Terminator::Any(b'\n')][seed as usize % 2];
        let mut writer = csv::WriterBuilder::new().delimiter(byte).terminator(ending).from_writer(Vec::new());
        let mut expected = Cells::default();
        for _ in 0..1000 {
            let [row, column, note]: [String; 3] =
                std::array::from_fn(|_| (0..=random.below(3)).map(|_| PARTS[random.index(PARTS.len())]).collect());
            writer.write_record([&row, &column, &note.replace(':', "\r\n")]).unwrap();
            expected.push(id_of(row.as_bytes()), id_of(column.as_bytes()));
        }
        let file = writer.into_inner().unwrap();
        let options = options(&format!("--no-header --delimiter {name}"));
        let mut reader = Reader::new(Trickle(&file, random), options);
        let (mut found, mut batch) = (Cells::default(), Cells::default());
        while reader.next_batch(&mut batch).unwrap() {
            batch.iter().for_each(|(row, column)| found.push(row, column));
        }
        assert_eq!(spelled(&found), spelled(&expected), "seed {seed}");
    }
}

#[test]
fn no_jumble_of_pieces_panics() {
    const PARTS: [&str; 22] = [
        "0",
        "1",
        "27",
        "user",
        "item",
        "é",
        ",",
        ";",
        "\t",
        " ",
        "::",
        "\"",
        "\n",
        "\n",
        "\r",
        "#",
        "1/2/2024",
        "1,234",
        "-",
        ".",
        "sep=",
        "%%MatrixMarket matrix array real symmetric\n",
    ];
    let arguments = ["", "--format dense", "--format baskets --row 1", "--time 3", "--value 1 --header"];
    let arguments = arguments.map(options);
    let mut random = Random::new(1);
    let mut accepted = 0;
    for round in 0..5000 {
        let file: String = (0..random.below(14)).map(|_| PARTS[random.index(PARTS.len())]).collect();
        accepted += u32::from(read_all(file.as_bytes(), &arguments[round % 5]).is_ok());
    }
    assert!((250..4750).contains(&accepted), "{accepted}");
}
