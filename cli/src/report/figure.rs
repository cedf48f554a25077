//! The picture of the matrix, with its labels and its legend.

use std::fmt::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use dbmf::{Model, Side};
use html_escape::encode_text;

use super::axis::{Axis, Band};
use super::raster::{KINDS, raster};
use crate::groups::Group;
use crate::spelling::{counted, shown};

const WIDTH: usize = 768;
const HEIGHT: usize = 480;
/// A label needs so many pixels.
const LINE_HEIGHT: usize = 12;
const LONGEST_LABEL: usize = 16;
const LETTER_WIDTH: usize = 7;

/// Writes the figure of a model that has rows and columns.
pub fn write_figure(page: &mut String, model: &Model, groups: &[Group<'_>]) -> anyhow::Result<()> {
    let rows = Axis::new(model, groups, Side::Rows, HEIGHT);
    let columns = Axis::new(model, groups, Side::Columns, WIDTH);
    let image = BASE64_STANDARD.encode(raster(model, groups, &rows, &columns)?);
    let (width, height) = (columns.pixels(), rows.pixels());
    let [row_labels, column_labels] = [(&rows, "row"), (&columns, "column")].map(|(axis, noun)| Labels::of(axis, noun));
    let (left, top) = (row_labels.margin(), column_labels.margin());
    let (outer_width, outer_height) = (left + width + 40, top + height + 22);
    write!(
        page,
        r#"<figure><svg class="matrix" width="{outer_width}" viewBox="-{left} -{top} {outer_width} {outer_height}" role="img" aria-label="The matrix, reordered by group">
<image width="{width}" height="{height}" href="data:image/png;base64,{image}"/>"#
    )?;
    row_labels.write(page, Side::Rows, height)?;
    column_labels.write(page, Side::Columns, width)?;
    write_bands(page, &rows.bands, Side::Rows, width)?;
    write_bands(page, &columns.bands, Side::Columns, height)?;
    write!(page, r#"<rect width="{width}" height="{height}"/></svg><figcaption><p>"#)?;
    for (name, [red, green, blue]) in KINDS {
        write!(page, r#"<span class="key"><i style="background:rgb({red},{green},{blue})"></i>{name}</span> "#)?;
    }
    page.push_str("</p>Each row and column stands with the group in which it has the most cells; the numbers name those groups. A group that shares its lines shows in pieces.");
    if !(rows.to_scale && columns.to_scale) {
        page.push_str(" A pixel mixes the colours of many cells, and small groups are drawn larger than life.");
    }
    page.push_str("</figcaption></figure>\n");
    Ok(())
}

/// What stands before an axis: the name of each line where they fit, or else their number.
enum Labels {
    Names(Vec<(usize, String)>),
    Count(String),
}

impl Labels {
    fn of(axis: &Axis<'_>, noun: &str) -> Self {
        let step = axis.pixels() / axis.ids.len();
        if !axis.to_scale || step < LINE_HEIGHT {
            return Self::Count(counted(axis.ids.len() as u64, noun));
        }
        let label = |(&id, &bin)| (bin as usize * step + step / 2, shown(id, LONGEST_LABEL));
        Self::Names(axis.ids.iter().zip(&axis.bin_of_line).map(label).collect())
    }

    fn margin(&self) -> usize {
        let Self::Names(names) = self else { return 2 * LINE_HEIGHT };
        let longest = names.iter().map(|(_, name)| name.chars().count()).max();
        LINE_HEIGHT + LETTER_WIDTH * longest.unwrap_or(0)
    }

    fn write(&self, page: &mut String, side: Side, length: usize) -> fmt::Result {
        let middle = length / 2;
        match (self, side) {
            (Self::Count(text), Side::Rows) => {
                write!(page, r#"<text class="middle" transform="rotate(-90)" x="-{middle}" y="-12">{text}</text>"#)
            }
            (Self::Count(text), Side::Columns) => {
                write!(page, r#"<text class="middle" x="{middle}" y="-12">{text}</text>"#)
            }
            (Self::Names(names), _) => names.iter().try_for_each(|(at, name)| {
                let place = match side {
                    Side::Rows => r#"text-anchor="end" x="-6""#,
                    Side::Columns => r#"transform="rotate(-90)" x="6""#,
                };
                write!(page, r#"<text {place} y="{at}">{}</text>"#, encode_text(name))
            }),
        }
    }
}

/// Ticks between the bands and the numbers of their groups, on the far side of the picture.
fn write_bands(page: &mut String, bands: &[Band], side: Side, edge: usize) -> fmt::Result {
    for Band { group, pixels } in bands {
        let name = group.map_or("rest".to_owned(), |group| (group + 1).to_string());
        let (end, middle) = (pixels.end, pixels.start.midpoint(pixels.end));
        let (tick, label, room) = match side {
            Side::Rows => (format!("M{edge} {end}h6"), format!(r#"x="{}" y="{middle}""#, edge + 8), LINE_HEIGHT),
            Side::Columns => (
                format!("M{end} {edge}v6"),
                format!(r#"class="middle" x="{middle}" y="{}""#, edge + 13),
                LETTER_WIDTH * name.len() + 2,
            ),
        };
        write!(page, r#"<path d="{tick}"/>"#)?;
        if pixels.len() >= room {
            write!(page, "<text {label}>{name}</text>")?;
        }
    }
    Ok(())
}
