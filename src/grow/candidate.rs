//! From a seed to a candidate, by alternating best responses.

use smallvec::SmallVec;

use crate::error::Result;
use crate::kernels::{Bits, Kernel};
use crate::random::{Random, mix};
use crate::state::{Cells, Cover, Factor, Half, Rule, Side};

/// The most friends that a seed starts with.
const MAX_FRIENDS: usize = 12;
/// About how many of a line's uncovered 1s its friends are judged by.
const SAMPLE: u32 = 32;
/// A candidate is given up once this many more rounds like its last would not make it good enough.
const PATIENCE: i64 = 8;
/// The lines that are loaded together.
const DRAWN: usize = 16;

/// Where a candidate starts.
///
/// One line and all its uncovered 1s is the best factor on very sparse data, but few other lines share half of those,
/// so it seldom grows. A sample of them and the lines that are most alike there make a start that does.
#[derive(Clone, Copy)]
pub(crate) struct Seed {
    side: Side,
    slot: u32,
    /// About how many of the line's uncovered 1s to start from.
    sample: u32,
    /// How many of the lines that share most of the sample join the seed, whether they gain or not.
    friends: usize,
    /// Picks the sample.
    salt: u64,
}

impl Seed {
    /// A line with all its uncovered 1s.
    pub fn whole(side: Side, slot: u32) -> Self {
        Self { side, slot, sample: u32::MAX, friends: 0, salt: 0 }
    }

    /// A line with a sample of its uncovered 1s and a few friends.
    pub fn with_friends(side: Side, slot: u32, random: &mut Random) -> Self {
        let friends = 1 + random.below(MAX_FRIENDS as u64) as usize;
        Self { side, slot, sample: SAMPLE, friends, salt: random.word() }
    }
}

/// Grows a candidate until neither side wants to move, or it has no hope of being worth more than `to_beat`.
pub(crate) fn grow(cover: &mut Cover, cells: &Cells, seed: Seed, to_beat: i64) -> Result<Factor> {
    let mut candidate = cover.candidate(cells)?;
    let mut side = seed.side;
    cover.flip_candidate(cells, &mut candidate, side, seed.slot);
    let missed = u64::from(cover.missed_in(side, seed.slot));
    let sampled = |slot: u32| ((mix(seed.salt ^ u64::from(slot)) >> 32) * missed) >> 32 < seed.sample.into();
    respond(cover, cells, &mut candidate, side.other(), sampled);
    candidate.halves[side.other()].recheck();
    if seed.friends > 0 {
        cover.charge(u64::from(cells.slots(side)) / 16);
        let closest = cover.kernel.run_as(
            #[inline(always)]
            |kernel| closest_lines(kernel, &candidate.halves[side], seed),
        );
        for (_, slot) in closest.into_iter().filter(|&(score, _)| score > 0) {
            cover.flip_candidate(cells, &mut candidate, side, slot);
        }
        side = side.other();
    }
    let mut worth = 0;
    for round in 0.. {
        let moved = respond(cover, cells, &mut candidate, side, |_| true);
        let before = core::mem::replace(&mut worth, candidate.worth(cover.costs()));
        let hopeless = round >= 2 && (to_beat - worth) / PATIENCE > worth - before;
        if (round > 0 && !moved) || hopeless {
            break;
        }
        side = side.other();
    }
    Ok(candidate)
}

/// Flips those lines of one side that want to and are `allowed`. Returns whether there were any.
fn respond(
    cover: &mut Cover,
    cells: &Cells,
    candidate: &mut Factor,
    side: Side,
    allowed: impl Fn(u32) -> bool,
) -> bool {
    // A flip changes no gain on its own side, so several can be drawn first and their lines loaded together.
    let (mut drawn, mut moved) = (SmallVec::<[u32; DRAWN + 64]>::new(), false);
    loop {
        while drawn.len() < DRAWN
            && let Some((base, lanes)) = candidate.halves[side].next_flips(cover.kernel, Rule::Strict)
        {
            for slot in Bits(lanes).map(|lane| base + lane as u32).filter(|&slot| allowed(slot)) {
                cells.prefetch_line(side, slot);
                cover.prefetch_line(side, slot);
                drawn.push(slot);
            }
        }
        if drawn.is_empty() {
            return moved;
        }
        drawn.iter().for_each(|&slot| cells.prefetch_ones(side, slot));
        drawn.drain(..).for_each(|slot| cover.flip_candidate(cells, candidate, side, slot));
        moved = true;
    }
}

/// The scores and slots of the seed's friends, best first. Unused entries have score 0.
#[inline(always)]
fn closest_lines(kernel: Kernel, half: &Half, seed: Seed) -> [(i32, u32); MAX_FRIENDS] {
    let (mut closest, last) = ([(0, 0); MAX_FRIENDS], seed.friends - 1);
    for (word, scores) in half.scores().iter().enumerate() {
        for lane in Bits(kernel.lanes_above(scores, closest[last].0)) {
            let (score, slot) = (scores[lane], (word * 64 + lane) as u32);
            if score > closest[last].0 && slot != seed.slot {
                let place = closest.partition_point(|&(better, _)| better >= score);
                closest.copy_within(place..last, place + 1);
                closest[place] = (score, slot);
            }
        }
    }
    closest
}
