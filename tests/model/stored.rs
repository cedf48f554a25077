//! What users have stored opens whole. The files in `tests/fixtures` are never made again.

use dbmf::{Bloom, Id, Memory, Model, Options, Policy, Rank, Side};

use crate::options;
use crate::plain::ids::id_of;
use crate::plain::recount::recount;
use crate::plain::twin::{Cell, Members, Twin, cells_of};

#[test]
fn the_example_of_the_manual_is_a_real_snapshot() {
    let page = include_str!("../../docs/formats.md");
    let listing = page.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let digits = listing.lines().flat_map(|line| line.split("  ").next().unwrap().split(' '));
    let shown: Vec<u8> = digits.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();

    let mut model = Model::new(options(1, Policy::Online)).unwrap();
    for (row, column) in [(7, "tea"), (300, "tea"), (300, "jam")] {
        model.add(row, column).unwrap();
    }
    model.set_factors([(vec![Id::Key(7), Id::Key(300)], vec!["tea".into()])], None).unwrap();
    assert_eq!(model.to_bytes(b"hi").unwrap(), shown);
}

/// Loads a fixture, checks all that it holds, and checks that it takes events.
fn open(bytes: &[u8], options: Options, cells: impl Iterator<Item = Cell>, factors: Vec<Members>) -> Model {
    let (model, host_bytes) = Model::from_bytes(bytes, Memory::default(), None).unwrap();
    assert_eq!(&*host_bytes, b"log position 42");
    assert!(model.to_bytes(&host_bytes).unwrap() == bytes, "some field was lost or changed");
    let mut twin = Twin::new([500, 500], options);
    cells.for_each(|cell| _ = twin.set(cell));
    twin.set_factors(factors);
    recount(&model, &twin);

    let mut copy = Model::from_bytes(bytes, Memory::default(), None).unwrap().0;
    assert!(copy.add("a new row", id_of(0)).unwrap() && copy.refine(None, None));
    assert_eq!(copy.stats().ones, model.stats().ones + 1);
    model
}

fn adaptive_options() -> Options {
    let mut options = Options::new(Rank::Auto { max: 9 });
    (options.effort, options.miss_cost, options.extra_cost, options.seed) = (250, 3, 2, u64::MAX - 1);
    options
}

/// Three overlapping blocks, in the order in which the policy held them.
fn adaptive_factors() -> Vec<Members> {
    [(120..300, 20..45), (280..400, 50..70), (0..150, 0..30)]
        .map(|(rows, columns)| [rows.filter(|row| row % 50 != 7).collect(), columns.collect()])
        .into()
}

fn adaptive_cells() -> impl Iterator<Item = Cell> {
    let cells: Vec<Cell> = adaptive_factors().iter().flat_map(cells_of).collect();
    cells.into_iter().filter(|[row, column]| (row + 3 * column) % 13 != 0).chain([[450, 90], [3, 95]])
}

/// It has two frames of contents, free slots, keys and names, and the policy in mid-stream.
#[test]
fn an_adaptive_snapshot_of_version_1_opens_whole() {
    let bytes = include_bytes!("../fixtures/adaptive-v1.dbmf");
    let model = open(bytes, adaptive_options(), adaptive_cells(), adaptive_factors());
    assert_eq!(model.stats().events, 10_077);
    assert_eq!(
        model.factors().map(|factor| (factor.id(), factor.version())).collect::<Vec<_>>(),
        [(10, 329), (11, 257), (15, 278)]
    );
}

fn tiling_options() -> Options {
    let mut options = options(70, Policy::Online);
    (options.tiling, options.refine_every) = (true, 1000);
    options
}

fn tiles() -> Vec<Members> {
    (0..70).map(|tile| [(tile..tile + 2).collect(), (3 * tile..3 * tile + 4).collect()]).collect()
}

/// It has more than 64 factors, and more columns than rows.
#[test]
fn a_tiling_snapshot_of_version_1_opens_whole() {
    let bytes = include_bytes!("../fixtures/tiling-v1.dbmf");
    let model = open(bytes, tiling_options(), tiles().iter().flat_map(cells_of), tiles());
    assert!(model.factors().map(|factor| (factor.id(), factor.version())).eq((1..=70).map(|id| (id, 1))));
}

/// It was exported from the tiling model, at a rate of 1%.
#[test]
fn a_bloom_blob_of_version_1_opens_whole() {
    let bytes = include_bytes!("../fixtures/tiling-v1.bloom");
    let bloom = Bloom::from_bytes(bytes, Memory::default()).unwrap();
    assert!(bloom.to_bytes().unwrap() == bytes[..] && bloom.factors().iter().copied().eq(1..=70));
    assert_eq!((bloom.stats().rate, bloom.stats().memberships), (0.01, 420));
    let mut false_positives = 0;
    for (members, id) in tiles().iter().zip(1..) {
        assert!(cells_of(members).all(|[row, column]| bloom.may_cover(id_of(row), id_of(column))));
        for (side, line) in Side::BOTH.into_iter().flat_map(|side| (0..200).map(move |line| (side, line))) {
            let (member, answer) = (members[side as usize].contains(&line), bloom.may_contain(id, side, id_of(line)));
            assert!(answer || !member);
            false_positives += u32::from(answer && !member);
        }
    }
    assert_eq!(false_positives, 97);
}
