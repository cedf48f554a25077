//! The chart of the error over the stream.

use plotters::prelude::*;

use super::history::{History, Point};
use crate::spelling::count;

const ONES: RGBColor = RGBColor(150, 156, 165);
const ERROR: RGBColor = RGBColor(217, 95, 2);

/// The chart as an SVG element.
pub fn chart(history: &History) -> anyhow::Result<String> {
    let points = &history.points;
    let last = points.iter().map(|point| point.events).max().unwrap_or(0).max(1);
    let highest = points.iter().map(|point| point.ones.max(point.error)).max().unwrap_or(0);
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (900, 280)).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(8)
        .margin_right(40)
        .x_label_area_size(44)
        .y_label_area_size(84)
        .build_cartesian_2d(0..last, 0..highest + highest / 20 + 1)?;
    let (font, label) = (("sans-serif", 15), |number: &u64| count(*number));
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(232, 234, 237))
        .x_labels(8)
        .y_labels(6)
        .x_label_formatter(&label)
        .y_label_formatter(&label)
        .label_style(font)
        .x_desc("events")
        .draw()?;
    type Curve = (&'static str, RGBColor, fn(&Point) -> u64);
    let curves: [Curve; 2] =
        [("ones: the error with no groups", ONES, |point| point.ones), ("error", ERROR, |point| point.error)];
    for (name, colour, value) in curves {
        let style = colour.stroke_width(2);
        let line = LineSeries::new(points.iter().map(|point| (point.events, value(point))), style);
        let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style);
        chart.draw_series(line)?.label(name).legend(key);
    }
    chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft).label_font(font).draw()?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
