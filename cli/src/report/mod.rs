//! The report: one HTML page that needs no other file and runs no script.

mod axis;
mod chart;
mod figure;
mod history;
mod raster;

use std::fmt::Write;

use dbmf::{Model, Side};
use html_escape::encode_text;

use crate::groups::{Group, explanation, groups, leading_names};
use crate::spelling::{count, percent, signed_count};
pub use history::History;

/// The page lists so many groups at most, each with so many names a side.
const MOST_GROUPS: usize = 512;
const NAMES: usize = 10;

/// The page for a model. `notes` say where the data came from; `history` may be empty.
pub fn report(model: &Model, title: &str, notes: &[String], history: &History) -> anyhow::Result<String> {
    let (title, groups) = (encode_text(title), groups(model));
    let mut page = format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Groups in {title}</title>
<style>{}</style></head>
<body><h1>Groups in {title}</h1>
"#,
        include_str!("style.css")
    );
    for sentence in explanation(model) {
        writeln!(page, "<p>{}</p>", encode_text(&sentence))?;
    }
    writeln!(page, r#"<p class="note">{}</p>"#, encode_text(&notes.join(" ")))?;
    if model.stats().ones > 0 {
        page.push_str("<h2>The matrix</h2>\n");
        figure::write_figure(&mut page, model, &groups)?;
    }
    if history.points.len() > 1 {
        writeln!(page, "<h2>The error over the stream</h2>\n{}", chart::chart(history)?)?;
    }
    write_groups(&mut page, &groups)?;
    page.push_str("</body></html>\n");
    Ok(page)
}

fn write_groups(page: &mut String, groups: &[Group<'_>]) -> std::fmt::Result {
    page.push_str(
        "<h2>The groups</h2>\n<table><tr><th>Group<th>Worth<th>Rows<th>Columns<th>Density\
        <th>Leading columns<th>Leading rows\n",
    );
    for (group, place) in groups.iter().zip(1..=MOST_GROUPS) {
        let [rows, columns] = Side::BOTH.map(|side| count(group.members(side).len() as u64));
        let density = percent(group.density);
        write!(
            page,
            "<tr><td>{place}<td>{}<td>{rows}<td>{columns}<td>{}",
            signed_count(group.worth),
            encode_text(&density)
        )?;
        for side in [Side::Columns, Side::Rows] {
            write!(page, "<td>{}", encode_text(&leading_names(group.members(side), NAMES)))?;
        }
        page.push('\n');
    }
    let listed = groups.len().min(MOST_GROUPS);
    writeln!(
        page,
        r#"</table><p class="note">{listed} of {} groups. A group's worth is how much the cost would rise without it; its density is the share of its cells that are ones.</p>"#,
        groups.len()
    )
}
