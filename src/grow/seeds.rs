//! The lines that candidates start from.

use crate::random::Random;
use crate::state::{Cells, Cover, Side};

/// The line with the most uncovered 1s, and their number. The first of equals.
pub(crate) fn heaviest_line(cover: &mut Cover, cells: &Cells, side: Side) -> Option<(u32, u32)> {
    cover.charge(u64::from(cells.slots(side)) / 16);
    let missed = cover.missed_by_line(side);
    let (word, most) = cover.kernel.run(
        #[inline(always)]
        || {
            let mut best = (0, 0);
            for (word, lanes) in missed.iter().enumerate() {
                let most = lanes.iter().fold(0, |most, &count| most.max(count));
                if most > best.1 {
                    best = (word, most);
                }
            }
            best
        },
    );
    let lane = missed.get(word)?.iter().position(|&count| count == most)?;
    (most > 0).then_some(((word * 64 + lane) as u32, most as u32))
}

/// The line of an uncovered 1 drawn at random.
pub(crate) fn random_line(cover: &mut Cover, cells: &Cells, side: Side, random: &mut Random) -> Option<u32> {
    cover.charge(u64::from(cells.slots(side)) / 16);
    let mut rest = random.below(cover.missed(cells));
    let missed = cover.missed_by_line(side);
    let mut reaches = |count: u64| rest.checked_sub(count).map(|left| rest = left).is_none();
    let word = cover.kernel.run(
        #[inline(always)]
        || {
            for (word, lanes) in missed.iter().enumerate() {
                if reaches(lanes.iter().map(|&count| u64::from(count as u32)).sum()) {
                    return Some(word);
                }
            }
            None
        },
    )?;
    let lane = missed[word].iter().position(|&count| reaches(count as u64))?;
    Some((word * 64 + lane) as u32)
}
