//! Writing a snapshot. It allocates nothing, so a model at its memory limit can still be saved.

use super::frames::{Sink, Writer};
use super::{FREE, KEY, MAGIC, NAME, VERSION, listing_side};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::options::{Options, Policy, Rank};
use crate::state::{Cells, Cover, Directory, Id, Side};
use crate::update::Updater;

/// How many lines before its turn a line starts to load.
const AHEAD: u32 = 16;

pub(crate) fn save(updater: &Updater, host_bytes: &[u8], sink: Sink<'_>) -> Result<()> {
    let out = &mut Writer::start(sink, MAGIC, VERSION)?;
    let cells = &updater.state.cells;
    write_options(out, &updater.options)?;
    let counters = [updater.events, updater.additions, updater.cursor.side as u64, updater.cursor.index as u64];
    counters.into_iter().chain(updater.adaptive.to_words()).try_for_each(|number| out.number(number))?;
    Side::BOTH.into_iter().try_for_each(|side| write_lines(out, cells.directory(side)))?;
    write_ones(out, cells, updater.state.cover.kernel)?;
    write_factors(out, &updater.state.cover)?;
    out.bytes(host_bytes)?;
    out.finish()
}

fn write_options(out: &mut Writer<'_>, options: &Options) -> Result<()> {
    let numbers = [
        matches!(options.rank, Rank::Auto { .. }).into(),
        options.rank.most().into(),
        (options.policy == Policy::Online).into(),
        options.effort.into(),
        options.miss_cost.into(),
        options.extra_cost.into(),
        options.tiling.into(),
        options.refine_every,
        options.seed,
    ];
    numbers.into_iter().try_for_each(|number| out.number(number))
}

fn write_lines(out: &mut Writer<'_>, directory: &Directory) -> Result<()> {
    out.number(directory.slots().into())?;
    (0..directory.slots()).try_for_each(|slot| match directory.is_used(slot).then(|| directory.id(slot)) {
        None => out.number(FREE),
        Some(Id::Key(key)) => out.number(KEY).and_then(|()| out.number(key)),
        Some(Id::Name(name)) => out.number(NAME).and_then(|()| out.bytes(name)),
    })
}

/// Writes rising slots, each as the number of slots skipped since the last.
fn gaps(out: &mut Writer<'_>) -> impl FnMut(u32) -> Result<()> {
    let mut next = 0;
    move |slot| out.number((slot - core::mem::replace(&mut next, slot + 1)).into())
}

fn write_ones(out: &mut Writer<'_>, cells: &Cells, kernel: Kernel) -> Result<()> {
    let (side, mut buffer) = (listing_side(cells), [0; 4096]);
    (0..cells.slots(side)).try_for_each(|slot| {
        cells.prefetch_ones(side, slot + AHEAD);
        let line = cells.line(side, slot);
        out.number(line.len().into())?;
        line.try_for_each_sorted(kernel, &mut buffer, gaps(out))
    })
}

fn write_factors(out: &mut Writer<'_>, cover: &Cover) -> Result<()> {
    out.number(cover.next_id)?;
    out.number(cover.rank() as u64)?;
    for (index, factor) in cover.factors() {
        [index as u64, factor.id, factor.version].into_iter().try_for_each(|number| out.number(number))?;
        for half in &factor.halves.0 {
            out.number(half.members().len().into())?;
            half.members().iter().try_for_each(gaps(out))?;
        }
    }
    Ok(())
}
