//! Reading a snapshot. Nothing in it is trusted: counts are rebuilt, and memory is taken only as bytes arrive.

use super::frames::{Reader, Source};
use super::{FREE, KEY, MAGIC, NAME, VERSION, listing_side};
use crate::error::{Error, Result};
use crate::memory::{Heap, List};
use crate::options::{MAX_RANK, Options, Policy, Rank};
use crate::progress::Pulse;
use crate::state::{Directory, Factor, Id, Pair, Side, State};
use crate::update::{Adaptive, Cursor, Updater};

/// Counters stay below this, which leaves them room to rise for ever.
const COUNTER_BOUND: u64 = 1 << 62;

/// A model and the host's bytes.
pub(crate) fn load(heap: &Heap, source: Source<'_>, pulse: Pulse<'_>) -> Result<(Updater, List<u8>)> {
    let input = &mut Reader::start(source, MAGIC, VERSION, pulse)?;
    // What would be a caller's mistake elsewhere is damage here.
    let updater = read_updater(input, heap).map_err(|error| match error {
        Error::InvalidArgument(rule) | Error::LimitExceeded(rule) => Error::Corrupt(rule),
        other => other,
    })?;
    let mut host_bytes = List::new(heap);
    input.bytes(&mut host_bytes)?;
    input.finish()?;
    Ok((updater, host_bytes))
}

fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Corrupt(otherwise)) }
}

fn flag(input: &mut Reader<'_, '_>) -> Result<bool> {
    Ok(input.below(2)? == 1)
}

fn small(input: &mut Reader<'_, '_>) -> Result<u32> {
    Ok(input.below(1 << 31)? as u32)
}

fn read_updater(input: &mut Reader<'_, '_>, heap: &Heap) -> Result<Updater> {
    let mut updater = Updater::new(heap, read_options(input)?)?;
    updater.events = input.below(COUNTER_BOUND)?;
    updater.additions = input.below(COUNTER_BOUND)?;
    updater.cursor = Cursor { side: Side::BOTH[usize::from(flag(input)?)], index: small(input)? as usize };
    let mut words = updater.adaptive.to_words();
    for word in &mut words {
        *word = input.number()?;
    }
    updater.adaptive = Adaptive::from_words(words).ok_or(Error::Corrupt("the policy's state is out of range"))?;

    let state = &mut updater.state;
    Side::BOTH.into_iter().try_for_each(|side| read_lines(input, state, side))?;
    read_ones(input, state)?;
    read_factors(input, state, updater.options.rank.most())?;
    state.sweep();
    require(state.generation == 0, "a line has no 1 and no factor")?;
    Ok(updater)
}

fn read_options(input: &mut Reader<'_, '_>) -> Result<Options> {
    Ok(Options {
        rank: if flag(input)? { Rank::Auto { max: small(input)? } } else { Rank::Fixed(small(input)?) },
        policy: if flag(input)? { Policy::Online } else { Policy::Adaptive },
        effort: small(input)?,
        miss_cost: small(input)?,
        extra_cost: small(input)?,
        tiling: flag(input)?,
        refine_every: input.number()?,
        seed: input.number()?,
    })
}

fn read_lines(input: &mut Reader<'_, '_>, state: &mut State, side: Side) -> Result<()> {
    let (slots, mut name) = (small(input)?, List::new(state.cells.heap()));
    for slot in 0..slots {
        let id = match input.below(NAME + 1)? {
            FREE => continue,
            KEY => Id::Key(input.number()?),
            _ => input.bytes(&mut name).map(|()| Id::Name(&name))?,
        };
        require(state.find(side, id).is_none(), "two lines have one id")?;
        state.insert_line_at(side, id, slot)?;
    }
    require(state.cells.slots(side) == slots, "the last slot is free")
}

/// Replaces the contents of `slots` with a set of lines that exist.
fn read_set(input: &mut Reader<'_, '_>, lines: &Directory, slots: &mut List<u32>) -> Result<()> {
    slots.clear();
    let mut next = 0;
    for _ in 0..input.number()? {
        let slot = next + small(input)?;
        require(lines.is_used(slot), "a set names a line that does not exist")?;
        slots.push(slot)?;
        next = slot + 1;
    }
    Ok(())
}

fn read_ones(input: &mut Reader<'_, '_>, state: &mut State) -> Result<()> {
    let (side, mut ones) = (listing_side(&state.cells), List::new(state.cells.heap()));
    for slot in 0..state.cells.slots(side) {
        read_set(input, state.cells.directory(side.other()), &mut ones)?;
        require(ones.is_empty() || state.cells.directory(side).is_used(slot), "a free slot has 1s")?;
        state.reserve_line(side, slot, ones.len())?;
        for &crossing in ones.iter() {
            state.set(Pair::facing(side, slot, crossing))?;
        }
    }
    Ok(())
}

fn read_factors(input: &mut Reader<'_, '_>, state: &mut State, most: u32) -> Result<()> {
    let State { cells, cover, .. } = state;
    cover.next_id = input.below(COUNTER_BOUND)?;
    require(cover.next_id > 0, "factor ids start at 1")?;
    let (mut members, mut lowest) = (Pair::from_fn(|_| List::new(cells.heap())), 0);
    for _ in 0..input.below(u64::from(most) + 1)? {
        // A challenger takes one index beyond the rank.
        let index = input.below(u64::from(MAX_RANK) + 1)? as usize;
        let (id, version) = (input.below(cover.next_id)?, input.below(COUNTER_BOUND)?);
        require(index >= lowest, "factors are out of order")?;
        require(id > 0 && cover.factors().all(|(_, other)| other.id != id), "a factor's id is not its own")?;
        for side in Side::BOTH {
            read_set(input, cells.directory(side), &mut members[side])?;
            require(!members[side].is_empty(), "a factor has an empty side")?;
        }
        let factor = cover.candidate_of(cells, Pair::from_fn(|side| &members[side][..]), &mut input.pulse)?;
        cover.reserve_index(index)?;
        cover.attach_watched(cells, index, Factor { id, version, ..factor }, &mut input.pulse)?;
        lowest = index + 1;
    }
    Ok(())
}
