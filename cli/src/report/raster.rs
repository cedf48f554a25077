//! Counts the kinds of cell under each pixel, and paints them.

use dbmf::{Model, Side};

use super::axis::Axis;
use crate::groups::Group;

/// Explained 1s, missed 1s and extra 0s. The colours differ in lightness too, for the colour-blind.
pub const KINDS: [(&str, [u8; 3]); 3] = [
    ("one in a group", [27, 73, 125]),
    ("missed: a one in no group", [235, 125, 20]),
    ("extra: a zero in a group", [150, 215, 240]),
];
const EXPLAINED: usize = 0;
const MISSED: usize = 1;
const EXTRA: usize = 2;

/// Shades of each kind. Their combinations fit a PNG palette, which keeps the file small.
const SHADES: u8 = 6;

/// The matrix as a PNG file.
pub fn raster(model: &Model, groups: &[Group<'_>], rows: &Axis<'_>, columns: &Axis<'_>) -> anyhow::Result<Vec<u8>> {
    let width = columns.lines_in_bin.len();
    let shades = |(bin, counts): (usize, [u64; 3])| {
        let cells = f64::from(rows.lines_in_bin[bin / width]) * f64::from(columns.lines_in_bin[bin % width]);
        // The root lifts thin ink, and no cell that is there is rounded away.
        let shade = |count| ((count as f64 / cells).sqrt() * f64::from(SHADES - 1)).round() as u8;
        counts.iter().fold(0, |index, &count| index * SHADES + shade(count).max(u8::from(count > 0)))
    };
    let bins: Vec<u8> = count_cells(model, groups, rows, columns).into_iter().enumerate().map(shades).collect();
    let mut pixels = Vec::with_capacity(rows.pixels() * columns.pixels());
    for &row in &rows.bin_of_pixel {
        let line = &bins[row as usize * width..];
        pixels.extend(columns.bin_of_pixel.iter().map(|&column| line[column as usize]));
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, columns.pixels() as u32, rows.pixels() as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_palette((0..SHADES.pow(3)).flat_map(colour).collect::<Vec<u8>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    Ok(file)
}

/// The cells of each kind in each pair of bins, row by row.
fn count_cells(model: &Model, groups: &[Group<'_>], rows: &Axis<'_>, columns: &Axis<'_>) -> Vec<[u64; 3]> {
    let width = columns.lines_in_bin.len();
    let mut counts = vec![[0; 3]; rows.lines_in_bin.len() * width];
    let indices = |group: &Group<'_>| -> Vec<usize> {
        group.members(Side::Columns).iter().map(|id| columns.index_of[id] as usize).collect()
    };
    let columns_of: Vec<_> = groups.iter().map(indices).collect();
    // The last row that was seen to have each column covered.
    let mut covered_in = vec![usize::MAX; columns.ids.len()];
    for (row, line) in model.lines(Side::Rows).enumerate() {
        let counts = &mut counts[rows.bin_of_line[row] as usize * width..];
        for &column in rows.memberships.of(row).iter().flat_map(|&at| &columns_of[at as usize]) {
            if std::mem::replace(&mut covered_in[column], row) != row {
                counts[columns.bin_of_line[column] as usize][EXTRA] += 1;
            }
        }
        for column in line.ones().map(|id| columns.index_of[&id] as usize) {
            let counts = &mut counts[columns.bin_of_line[column] as usize];
            if covered_in[column] == row {
                counts[EXTRA] -= 1;
                counts[EXPLAINED] += 1;
            } else {
                counts[MISSED] += 1;
            }
        }
    }
    counts
}

/// The inks of a palette entry, mixed on white paper.
fn colour(index: u8) -> [u8; 3] {
    let shades = [index / SHADES / SHADES, index / SHADES % SHADES, index % SHADES];
    let shares = shades.map(|shade| (f64::from(shade) / f64::from(SHADES - 1)).powi(2));
    let ink: f64 = shares.iter().sum();
    let strength = ink.min(1.0).sqrt() / ink.max(f64::MIN_POSITIVE);
    std::array::from_fn(|channel| {
        let absorbed = KINDS.iter().zip(shares).map(|((_, ink), share)| f64::from(255 - ink[channel]) * share);
        (255.0 - strength * absorbed.sum::<f64>()).round() as u8
    })
}
