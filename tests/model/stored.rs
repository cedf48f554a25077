//! What users have stored opens whole. The files in `tests/fixtures` are never made again.

use dbmf::{Bloom, Factor, Id, Memory, Model, Policy, Rank, Side};

use crate::options;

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
