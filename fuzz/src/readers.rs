//! The command's readers. The first four bytes pick options, and the rest are the file.

use dbmf::{Id, MAX_NAME_BYTES};
use dbmf_cli::input::{DecimalMark, Format, ReadOptions, read_all};

/// Each choice comes from some bits of `choices`; all 0 gives the defaults.
fn options(mut choices: u32) -> ReadOptions {
    let mut pick = |count: u32| {
        let choice = choices % count;
        choices /= count;
        choice as usize
    };
    let format = [None, Some(Format::Baskets), Some(Format::Dense), Some(Format::MatrixMarket)][pick(4)];
    let mut field = |spellings: [&str; 3]| pick(4).checked_sub(1).map(|choice| spellings[choice].parse().unwrap());
    let [time, value] = [["3", "4", "time"], ["3", "4", "rating"]].map(&mut field);
    let [row, column] = [["1", "2", "user"], ["1", "3", "item"]].map(&mut field);
    let [header, comments] = [pick(4), pick(4)];
    let delimiter = [None, Some("tab"), Some(","), Some(";"), Some("space"), Some("::"), Some("|"), None][pick(8)];
    let time_format = [None, Some("%d/%m/%Y"), Some("%s%.f"), Some("%y%j %z")][pick(4)].filter(|_| time.is_some());
    ReadOptions {
        format,
        row,
        column,
        time,
        time_format: time_format.map(str::to_owned),
        value,
        min_value: [None, None, Some(3.5), Some(-1.0)][pick(4)],
        decimal: [None, None, Some(DecimalMark::Point), Some(DecimalMark::Comma)][pick(4)],
        delimiter: delimiter.map(|delimiter| delimiter.parse().unwrap()),
        header: header == 1,
        no_header: header == 2,
        comments: comments == 1,
        no_comments: comments == 2,
        no_quotes: pick(4) == 3,
        ..ReadOptions::default()
    }
}

pub fn run(bytes: &[u8]) -> bool {
    let Some((choices, file)) = bytes.split_first_chunk() else { return false };
    let options = options(u32::from_le_bytes(*choices));
    let (cells, reading) = match read_all(file, &options) {
        Ok(read) => read,
        Err(error) => {
            assert!(!error.to_string().is_empty());
            return false;
        }
    };
    assert_eq!(reading.events, cells.len() as u64);
    for id in cells.iter().flat_map(<[Id<'_>; 2]>::from) {
        assert!(!matches!(id, Id::Name(name) if name.is_empty() || name.len() > MAX_NAME_BYTES), "{id:?}");
    }
    // Saved on Windows, the same text gives the same cells. Inside quotes a line break would be part of an id.
    if let Ok(text) = str::from_utf8(file)
        && !text.contains(['\r', '"', '\u{feff}'])
    {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert!(read_all(windows.as_bytes(), &options).unwrap().0.iter().eq(cells.iter()));
    }
    true
}

pub fn samples() -> Vec<Vec<u8>> {
    let samples: [(u32, &[u8]); 13] = [
        (0, b"1\t2\n1\t3\n2\t2\n18446744073709551615\t007\n"),
        (0, b"\xef\xbb\xbf# likes\r\nuser,item\r\n\"Ann, B\",tea\r\n\r\nbob,\"say \"\"hi\"\"\"\r\n"),
        (0, b"My export\n\nUser; Item; Note\n5;6;x\n7;8;y"),
        (0, b"\xff\xfe5\0 \x006\0\n\x007\0 \x008\0\n\0"),
        (0, b"%%MatrixMarket matrix coordinate integer symmetric\n% note\n3 3 2\n2 1 1\n3 3 4\n"),
        (0, b"%%MatrixMarket matrix array real general\n2 2\n1\n0\n0.0\n1e0\n"),
        (0, b"\x1f\x8b\x08\0\0\0\0\0\x02\x03\x33\x55\x30\xe3\x32\x57\xb0\xe0\x02\0\xe0\x94\xda\x5d\x08\0\0\0"),
        (1, b"3 4 5\n4 9\n\n7\n"),
        (2, b",tea,jam\nann,1,0\nbob,1,1\n"),
        (4, b"5,6,2021-03-04T05:06:07+01:00\n7,8,2021-03-03T10:00:00Z\n"),
        (4, b"5;6;31/12/2020 10:00\n7;8;01/02/2020 09:30\n"),
        (8 + 16, b"5::6::4.5::978300760\n7::8::0::978300700\n"),
        (12 + 48, b"user;item;rating;time\n5;6;4,5;1 Jan 2020\n7;8;1.234,5;2 Feb 2019\n"),
    ];
    samples.iter().map(|(choices, file)| [&choices.to_le_bytes()[..], file].concat()).collect()
}
