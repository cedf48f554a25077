//! The paper's three figures as SVG.

use std::ops::Range;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use crate::real::Results;
use crate::synthetic::{CURVES, Experiment, Point, Score, Setting};
use crate::tables::decimal;
use crate::trial::{Algorithm, Mode, Share, Start};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

const WIDTH: u32 = 1140;
const PANEL_HEIGHT: u32 = 380;
const LEGEND_HEIGHT: u32 = 36;
const FONT: (&str, u32) = ("sans-serif", 17);

/// How a curve is drawn.
#[derive(Clone, Copy)]
struct Pen {
    colour: RGBColor,
    /// The length of a dash and of a gap, or `None` for a solid line.
    dashes: Option<(u32, u32)>,
}

impl Pen {
    const REFERENCE: Self = Self { colour: RGBColor(130, 130, 130), dashes: Some((2, 4)) };

    /// The colour tells the start (from Okabe and Ito's palette for colour-blind readers), and the dashes the mode.
    fn of(Algorithm(start, mode): Algorithm) -> Self {
        let colour = match start {
            Start::Opt => RGBColor(0, 158, 115),
            Start::Asso => RGBColor(0, 114, 178),
            Start::Mdl => RGBColor(204, 121, 167),
            Start::Panda => RGBColor(213, 94, 0),
            Start::Adaptive => BLACK,
        };
        let dashes = match mode {
            Mode::Online => None,
            Mode::Refined => Some((8, 5)),
            Mode::Offline => Some((2, 4)),
        };
        Self { colour, dashes }
    }

    fn draw(self, area: &Area<'_>, pixels: Vec<(i32, i32)>) -> Result<()> {
        let style = self.colour.stroke_width(2);
        Ok(match self.dashes {
            Some((dash, gap)) => area.draw(&DashedPathElement::new(pixels, dash, gap, style)),
            None => area.draw(&PathElement::new(pixels, style)),
        }?)
    }

    fn plot(self, chart: &Chart<'_, '_>, points: impl Iterator<Item = (f64, f64)>) -> Result<()> {
        let mut pixels: Vec<_> = points.map(|point| chart.backend_coord(&point)).collect();
        pixels.dedup();
        self.draw(&chart.plotting_area().strip_coord_spec().use_screen_coord(), pixels)
    }
}

/// Figure 1: the error in the synthetic experiments.
pub fn absolute(points: &[Point]) -> Result<String> {
    experiments(points, "error", 0, |score| score.error)
}

/// Figure 2: the relative error in the synthetic experiments.
pub fn relative(points: &[Point]) -> Result<String> {
    experiments(points, "relative error", 1, |score| score.relative)
}

/// Figure 3, for each data set: the error over the last third of the 1s.
pub fn over_time(all: &[Results]) -> Result<String> {
    let curves = [
        Algorithm(Start::Asso, Mode::Online),
        Algorithm(Start::Asso, Mode::Refined),
        Algorithm(Start::Adaptive, Mode::Online),
    ];
    let mut legend = Vec::from(curves.map(|curve| (curve.to_string(), Pen::of(curve))));
    legend.push(("one more error for each addition".to_owned(), Pen::REFERENCE));
    figure(all, &legend, |area, results| {
        let mut lines: Vec<(Pen, Vec<(f64, f64)>)> = Vec::new();
        for curve in curves {
            let trace = results.get(curve, Share(2, 3)).into_iter().flat_map(|outcome| &outcome.trace);
            lines.push((Pen::of(curve), trace.map(|&(additions, error)| (additions as f64, error as f64)).collect()));
        }
        if let [(_, initial), .., (additions, _)] = lines[0].1[..] {
            lines.push((Pen::REFERENCE, vec![(0.0, initial), (additions, initial + additions)]));
        }
        let points = lines.iter().flat_map(|line| &line.1);
        let (x, y) = (span(points.clone().map(|point| point.0), 0.0), span(points.map(|point| point.1), 0.03));
        let chart = panel(area, results.set.name, ("additions", x), ("error", y), 0)?;
        lines.into_iter().try_for_each(|(pen, points)| pen.plot(&chart, points.into_iter()))
    })
}

/// A panel for each experiment, with the mean and a standard deviation to either side.
fn experiments(points: &[Point], name: &str, places: usize, measure: fn(&Score) -> f64) -> Result<String> {
    let legend = CURVES.map(|curve| (curve.to_string(), Pen::of(curve)));
    figure(&Experiment::ALL, &legend, |area, experiment| {
        let (title, axis, x_of): (_, _, fn(Setting) -> f64) = match experiment {
            Experiment::Rank => ("(a) Rank", "planted factors", |setting| setting.rank.into()),
            Experiment::Density => ("(b) Density", "percent of the cells", |setting| setting.density.into()),
            Experiment::Length => ("(c) Length of the sequence", "percent of the 1s", |setting| {
                100.0 - 100.0 * setting.given.0 as f64 / setting.given.1 as f64
            }),
        };
        let find = |setting| points.iter().find(|point| point.setting == setting);
        let points: Vec<_> = experiment.settings().into_iter().filter_map(find).collect();
        let bars = |curve| points.iter().map(move |point| (x_of(point.setting), point.spread(curve, measure)));
        let ends = (0..CURVES.len()).flat_map(bars).flat_map(|(_, (mean, spread))| [mean - spread, mean + spread]);
        let x = span(points.iter().map(|point| x_of(point.setting)), 0.08);
        let step = (x.end - x.start) / 130.0;
        let mut chart = panel(area, title, (axis, x), (name, span(ends, 0.04)), places)?;
        for (curve, &(_, pen)) in legend.iter().enumerate() {
            // Many curves coincide, so each is moved a little to one side.
            let shift = step * (curve as f64 - (CURVES.len() / 2) as f64);
            let bars = bars(curve).map(|(x, (mean, spread))| (x + shift, mean, spread));
            pen.plot(&chart, bars.clone().map(|(x, mean, _)| (x, mean)))?;
            let style = pen.colour.filled();
            chart.draw_series(
                bars.map(|(x, y, spread)| ErrorBar::new_vertical(x, y - spread, y, y + spread, style, 6)),
            )?;
        }
        Ok(())
    })
}

/// Panels side by side, above one legend.
fn figure<T>(panels: &[T], legend: &[(String, Pen)], draw: impl Fn(&Area<'_>, &T) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    {
        let whole = SVGBackend::with_string(&mut svg, (WIDTH, PANEL_HEIGHT + LEGEND_HEIGHT)).into_drawing_area();
        whole.fill(&WHITE)?;
        let (upper, lower) = whole.split_vertically(PANEL_HEIGHT);
        upper.split_evenly((1, panels.len())).iter().zip(panels).try_for_each(|(area, panel)| draw(area, panel))?;
        let mut left = 70;
        for (name, pen) in legend {
            pen.draw(&lower, vec![(left, 14), (left + 34, 14)])?;
            lower.draw(&Text::new(name.as_str(), (left + 40, 8), FONT))?;
            left += 62 + 7 * name.len() as i32;
        }
        whole.present()?;
    }
    Ok(svg)
}

fn panel<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    (x_name, x): (&str, Range<f64>),
    (y_name, y): (&str, Range<f64>),
    y_places: usize,
) -> Result<Chart<'a, 'b>> {
    let mut chart = ChartBuilder::on(area)
        .caption(title, ("sans-serif", 19))
        .margin(10)
        .margin_right(24)
        .x_label_area_size(44)
        .y_label_area_size(78)
        .build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .light_line_style(TRANSPARENT)
        .bold_line_style(RGBColor(232, 234, 237))
        .x_labels(7)
        .y_labels(8)
        .x_label_formatter(&|&x| decimal(x, 0))
        .y_label_formatter(&|&y| decimal(y, y_places))
        .label_style(FONT)
        .x_desc(x_name)
        .y_desc(y_name)
        .draw()?;
    Ok(chart)
}

/// From the least to the greatest value, and a share of that further on either side.
fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let room = if high > low { margin * (high - low) } else { 1.0 };
    low - room..high + room
}
