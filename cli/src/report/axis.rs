//! Orders the rows or the columns so that groups show as blocks, and fits them into a picture.

use std::cmp::Reverse;
use std::ops::Range;

use dbmf::{Id, Model, Side};
use foldhash::HashMap;

use crate::groups::Group;

/// So many groups get a band of their own; lines of the others go with the ungrouped ones.
const MOST_BANDS: usize = 100;

/// One side of the picture. Lines fall into bins, and each bin takes one pixel or more.
pub struct Axis<'a> {
    /// The lines, in the model's order. They are known by their index here.
    pub ids: Vec<Id<'a>>,
    pub index_of: HashMap<Id<'a>, u32>,
    /// The groups of each line, ascending.
    pub memberships: Memberships,
    pub bin_of_line: Vec<u32>,
    pub lines_in_bin: Vec<u32>,
    pub bin_of_pixel: Vec<u32>,
    pub bands: Vec<Band>,
    /// Whether every line has a bin to itself, and all are equally wide.
    pub to_scale: bool,
}

/// The lines that belong mainly to one group, or to none.
pub struct Band {
    pub group: Option<usize>,
    pub pixels: Range<usize>,
}

/// A list of groups for each line, in one allocation.
pub struct Memberships {
    starts: Vec<usize>,
    groups: Vec<u32>,
}

impl Memberships {
    /// From pairs of a line and a group.
    fn new(lines: usize, mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_unstable();
        let mut starts = vec![0; lines + 1];
        pairs.iter().for_each(|&(line, _)| starts[line as usize + 1] += 1);
        (0..lines).for_each(|line| starts[line + 1] += starts[line]);
        Self { starts, groups: pairs.into_iter().map(|(_, group)| group).collect() }
    }

    pub fn of(&self, line: usize) -> &[u32] {
        &self.groups[self.starts[line]..self.starts[line + 1]]
    }
}

impl<'a> Axis<'a> {
    /// An axis of about `pixels` pixels.
    pub fn new(model: &'a Model, groups: &[Group<'a>], side: Side, pixels: usize) -> Self {
        let (ids, ones): (Vec<_>, Vec<_>) = model.lines(side).map(|line| (line.id(), line.count())).unzip();
        let index_of: HashMap<_, _> = ids.iter().copied().zip(0..).collect();
        let mut pairs = Vec::new();
        for (group, place) in groups.iter().zip(0..) {
            pairs.extend(group.members(side).iter().map(|id| (index_of[id], place)));
        }
        let memberships = Memberships::new(ids.len(), pairs);

        // A line goes with the group in which it has the most cells. Within that band, lines that
        // share earlier groups come first and those that share later ones last, next to those.
        let band_of = |line: usize| {
            let banded = memberships.of(line).iter().map(|&at| at as usize).filter(|&at| at < MOST_BANDS);
            banded.min_by_key(|&at| Reverse(groups[at].members(side.other()).len())).unwrap_or(MOST_BANDS)
        };
        let mut order: Vec<_> =
            (0..ids.len()).map(|line| (band_of(line), memberships.of(line), Reverse(ones[line]), line)).collect();
        order.sort_unstable();
        let bands: Vec<(usize, Vec<usize>)> = order
            .chunk_by(|one, other| one.0 == other.0)
            .map(|band| (band[0].0, band.iter().map(|entry| entry.3).collect()))
            .collect();

        let (bin_of_line, to_scale) = (vec![0; ids.len()], ids.len() <= pixels);
        let (lines_in_bin, bin_of_pixel) = Default::default();
        let mut axis =
            Self { ids, index_of, memberships, bin_of_line, lines_in_bin, bin_of_pixel, bands: Vec::new(), to_scale };
        axis.share_out(&bands, pixels);
        axis
    }

    /// Where lines outnumber pixels, a band's share goes by the root of its size: a group of ten
    /// lines among a million must still show. The ungrouped lines get half of the pixels at most.
    fn share_out(&mut self, bands: &[(usize, Vec<usize>)], pixels: usize) {
        const WIDEST_LINE: usize = 32;
        let root = |lines: &[usize]| (lines.len() as f64).sqrt();
        let grouped: f64 = bands.iter().filter(|band| band.0 < MOST_BANDS).map(|(_, lines)| root(lines)).sum();
        let weight = |lines: &[usize]| root(lines).min(grouped.max(1.0));
        let total: f64 = bands.iter().map(|(_, lines)| weight(lines)).sum();
        for (group, lines) in bands {
            let width = match self.to_scale {
                true => lines.len() * (pixels / self.ids.len()).min(WIDEST_LINE),
                false => (pixels as f64 * weight(lines) / total).round().max(3.0) as usize,
            };
            self.add_band(Some(*group).filter(|&group| group < MOST_BANDS), lines, width);
        }
    }

    fn add_band(&mut self, group: Option<usize>, lines: &[usize], width: usize) {
        let (first_bin, bins) = (self.lines_in_bin.len(), lines.len().min(width));
        let bin = |place: usize, of: usize| first_bin + (place as u64 * bins as u64 / of as u64) as usize;
        self.lines_in_bin.resize(first_bin + bins, 0);
        for (place, &line) in lines.iter().enumerate() {
            self.bin_of_line[line] = bin(place, lines.len()) as u32;
            self.lines_in_bin[bin(place, lines.len())] += 1;
        }
        let start = self.pixels();
        self.bin_of_pixel.extend((0..width).map(|pixel| bin(pixel, width) as u32));
        self.bands.push(Band { group, pixels: start..start + width });
    }

    pub fn pixels(&self) -> usize {
        self.bin_of_pixel.len()
    }
}
