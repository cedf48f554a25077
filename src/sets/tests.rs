//! Each kind of set against a `BTreeSet`.

use std::collections::BTreeSet;
use std::vec::Vec;

use super::*;
use crate::error::Error;
use crate::kernels::Kernel;
use crate::memory::{Heap, Memory};
use crate::random::Random;

const USES: [Use; 2] = [Use::Searched, Use::Appended];

fn heap(limit: Option<usize>) -> Heap {
    Heap::new(Memory { hooks: None, limit }).unwrap()
}

fn assert_same(set: &IndexSet, plain: &BTreeSet<u32>) {
    assert_eq!(set.len() as usize, plain.len());
    assert_eq!(&set.iter().collect::<BTreeSet<_>>(), plain);
    // A short buffer makes a table take many passes.
    let mut sorted = Vec::new();
    let collect = |slot| {
        sorted.push(slot);
        Ok(())
    };
    set.try_for_each_sorted(Kernel::best(), &mut [0; 100], collect).unwrap();
    assert!(sorted.iter().eq(plain));
}

#[test]
fn an_index_set_grows_through_its_forms_and_shrinks_back() {
    let (heap, random, mut forms) = (heap(None), &mut Random(1), BTreeSet::new());
    let empty = heap.used();
    let shapes = [(10, 1), (300, 1), (60_000, 1), (1 << 30, 1), (1 << 30, 1 << 16)];
    for ((universe, stride), usage) in shapes.into_iter().flat_map(|shape| USES.map(|usage| (shape, usage))) {
        let (mut set, mut plain) = (IndexSet::EMPTY, BTreeSet::new());
        for step in 0..12_000 {
            // The universe grows, as it does while the other side gets new lines.
            let universe = universe / 8 * (1 + step / 700).min(8) + 1;
            let slot = random.below(universe.into()) as u32 / stride * stride;
            assert_eq!(set.contains(slot), plain.contains(&slot));
            // No removal at first, so that a list can get long.
            if step < 1500 || random.below(10) < if step < 6000 { 8 } else { 1 } {
                if plain.insert(slot) {
                    set.insert(&heap, slot, universe, usage).unwrap();
                }
            } else {
                let slot = plain.range(slot..).chain(&plain).next().filter(|_| step % 8 > 0).copied().unwrap_or(slot);
                assert_eq!(set.remove(slot), plain.remove(&slot));
                set.adapt(&heap, universe).unwrap();
            }
            assert!(heap.used() - empty <= 2048 + 64 * plain.len());
            forms.insert(match set {
                IndexSet::Inline { .. } => "inline",
                IndexSet::List { len: ..=64, .. } => "short list",
                IndexSet::List { .. } => "long list",
                IndexSet::Table { .. } => "table",
                IndexSet::Bitmap { .. } => "bitmap",
            });
            if step % 499 == 0 {
                assert_same(&set, &plain);
            }
        }
        for slot in plain {
            assert!(set.remove(slot));
            set.adapt(&heap, universe + 1).unwrap();
        }
        assert_eq!((set.len(), heap.used()), (0, empty));
    }
    assert_eq!(forms.len(), 5);
}

#[test]
fn an_index_set_that_cannot_grow_stays_as_it_was() {
    for usage in USES {
        let (heap, mut set, mut plain) = (heap(Some(3000)), IndexSet::EMPTY, BTreeSet::new());
        let mut slots = (0..10_000).map(|number| number * 1009);
        let outcome =
            slots.try_for_each(|slot| set.insert(&heap, slot, 1 << 30, usage).map(|()| _ = plain.insert(slot)));
        assert_eq!(outcome, Err(Error::OutOfMemory));
        assert_same(&set, &plain);
    }
}

#[test]
fn a_removal_makes_a_long_list_a_table_but_does_not_need_to() {
    for limit in [None, Some(7000)] {
        let (heap, mut set) = (heap(limit), IndexSet::EMPTY);
        let mut plain: BTreeSet<u32> = (0..1000).map(|number| number * 1009).collect();
        plain.iter().for_each(|&slot| set.insert(&heap, slot, 1 << 30, Use::Appended).unwrap());
        assert!(set.remove(1009) && plain.remove(&1009));
        assert_eq!(set.adapt(&heap, 1 << 30).is_ok(), limit.is_none());
        assert_eq!(matches!(set, IndexSet::Table { .. }), limit.is_none());
        assert_same(&set, &plain);
    }
}

#[test]
fn marks_are_a_set() {
    const LEN: usize = 700;
    let (heap, random, mut plain) = (heap(None), &mut Random(2), BTreeSet::new());
    let [mut marks, mut other] = [(); 2].map(|()| Marks::new(&heap));
    marks.resize(LEN).and(other.resize(LEN)).unwrap();
    for _ in 0..5000 {
        let [index, second] = [(); 2].map(|()| random.below(LEN as u64) as usize);
        match random.below(12) {
            0 => (marks.clear(), plain.clear()),
            1 => (marks.insert_below(index / 4), plain.extend(0..index / 4)),
            2 => (marks.extend([(index, true), (second, false)].into_iter()), _ = plain.insert(index)),
            3 => {
                other.clear();
                other.extend([(index, true), (second, true)].into_iter());
                (marks.insert_all(&other), plain.extend([index, second]))
            }
            4 => {
                let bitmap: Vec<u64> =
                    (0..index).map(|_| u64::from(random.below(9) == 0) << random.below(64)).collect();
                (marks.insert_occupied(&bitmap), plain.extend((0..index).filter(|&word| bitmap[word] != 0)))
            }
            5..7 => (marks.insert(index), _ = plain.insert(index)),
            _ => {
                assert_eq!(marks.first(), plain.first().copied());
                (marks.remove(plain.pop_first().unwrap_or(index)), ())
            }
        };
        assert!(marks.iter().eq(plain.iter().copied()));
        assert_eq!(marks.count(), plain.len() as u64);
        assert!(marks.blocks().eq(plain.iter().map(|index| index / BLOCK).collect::<BTreeSet<_>>()));
        assert_eq!(marks.first_from(second), plain.range(second..).next().copied());
        assert!(marks.may_have_any() || plain.is_empty());
    }
}

#[test]
fn a_slot_set_is_a_set() {
    let (random, mut set, mut plain) = (&mut Random(3), SlotSet::new(&heap(None)), BTreeSet::new());
    set.resize(200).unwrap();
    for _ in 0..3000 {
        let slot = (random.below(100) * 127 + random.below(2)) as u32;
        assert_eq!(set.toggle(slot), plain.insert(slot) || !plain.remove(&slot));
        assert_eq!((set.contains(slot), set.len() as usize), (plain.contains(&slot), plain.len()));
        assert_eq!(set.first(), plain.first().copied());
        assert!(set.iter().eq(plain.iter().copied()));
        assert!(set_bits(set.words()).eq(plain.iter().map(|&slot| slot as usize)));
    }
    assert!(!set.contains(u32::MAX));
}
