//! The kinds of chart. Each is `None` if it would be empty, and has its `notes` beneath it.

use super::svg::{Axis, GRID, INK, LEFT, LINE, Svg, TOP, colour, width_of};
use crate::experiment::compare::statistics::{Ratio, quantile};

/// The size of the area that holds the data.
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 240.0;
/// The height of a bar, a box or a cell, with its gap.
const ROW: f64 = 28.0;

pub struct Mark<T> {
    pub label: String,
    pub colour: String,
    pub value: T,
}

/// One bar a row, with its value in words.
pub fn bars(title: &str, marks: &[Mark<f64>], show: fn(f64) -> String, notes: &[String]) -> Option<String> {
    let left = LEFT + width_of(marks.iter().map(|mark| &mark.label)) + 10.0;
    let axis = Axis::over(marks.iter().map(|mark| mark.value).chain([0.0]), 1.0);
    let x = |value| axis.place(value, (left, left + WIDTH));
    let (mut svg, mut y) = (Svg::new(title), TOP);
    for Mark { label, colour, value } in marks {
        svg.text((left - 10.0, y + ROW / 2.0), "end", label);
        svg.rectangle((x(0.0), y + 4.0), (x(*value), y + ROW - 4.0), colour, 1.0);
        svg.text((x(value.max(0.0)) + 6.0, y + ROW / 2.0), "start", &show(*value));
        y += ROW;
    }
    svg.line((x(0.0), TOP), (x(0.0), y), INK);
    (!marks.is_empty()).then(|| svg.finish((left + WIDTH + 54.0, y), notes))
}

/// For each group, a bar for each series from 1 to its ratio. The last group stands apart.
pub fn grouped(title: &str, groups: &[String], series: &[Mark<Vec<Option<Ratio>>>], notes: &[String]) -> String {
    let ratios = series.iter().flat_map(|mark| mark.value.iter().flatten());
    let ends = ratios.flat_map(|ratio| <[f64; 2]>::from(ratio.interval().unwrap_or((1.0, ratio.value()))));
    let axis = Axis::over(ends.chain([1.0]), 0.005);
    // Slanted labels reach to the left of their group, and down.
    let (reach, gap) = (width_of(groups), 16.0);
    let bar = ((WIDTH / groups.len() as f64 - gap) / series.len() as f64).clamp(7.0, 26.0);
    let pitch = bar * series.len() as f64 + gap;
    let overhangs = groups.iter().zip(0..).map(|(label, group)| 0.87 * width_of([label]) - pitch * f64::from(group));
    let left = overhangs.fold(LEFT + 44.0, f64::max);
    let (right, bottom) = (left + pitch * groups.len() as f64, TOP + HEIGHT);
    let y = |value| axis.place(value, (bottom, TOP + 6.0));
    let mut svg = Svg::new(title);
    svg.rectangle((right - pitch, TOP + 6.0), (right, bottom), GRID, 0.4);
    for (tick, text) in axis.ticks() {
        svg.line((left, y(tick)), (right, y(tick)), GRID);
        svg.text((left - 6.0, y(tick)), "end", &text);
    }
    for (group, label) in groups.iter().enumerate() {
        let start = left + pitch * group as f64;
        svg.slanted_text((start + pitch / 2.0 + 6.0, bottom + 16.0), label);
        for (position, mark) in series.iter().enumerate() {
            let Some(ratio) = &mark.value[group] else { continue };
            let (x, end) = (start + gap / 2.0 + bar * position as f64, y(ratio.value()));
            // A ratio of 1 still gets a sliver, so that its strategy is seen to be there.
            let ends = if (end - y(1.0)).abs() < 2.0 { (y(1.0) - 1.5, y(1.0) + 1.5) } else { (y(1.0), end) };
            let opacity = if ratio.is_within_noise() { 0.4 } else { 1.0 };
            svg.rectangle((x, ends.0), (x + bar - 1.0, ends.1), &mark.colour, opacity);
            if let Some((low, high)) = ratio.interval() {
                svg.line((x + bar / 2.0 - 0.5, y(low)), (x + bar / 2.0 - 0.5, y(high)), INK);
            }
        }
    }
    svg.line((left, y(1.0)), (right, y(1.0)), INK);
    let entries: Vec<_> = series.iter().map(|mark| (mark.colour.clone(), mark.label.clone())).collect();
    let legend_end = svg.legend((right + 16.0, TOP + 12.0), &entries);
    svg.finish((right, legend_end.max(bottom + 20.0 + reach / 2.0)), notes)
}

/// One box a row, for sorted percentages.
pub fn boxes(title: &str, marks: &[Mark<Vec<f64>>], notes: &[String]) -> Option<String> {
    if marks.is_empty() || marks.iter().any(|mark| mark.value.is_empty()) {
        return None;
    }
    let quantiles = |mark: &Mark<Vec<f64>>| [0.05, 0.25, 0.5, 0.75, 0.95].map(|share| quantile(&mark.value, share));
    let left = LEFT + width_of(marks.iter().map(|mark| &mark.label)) + 14.0;
    let axis = Axis::over(marks.iter().flat_map(quantiles).chain([0.0]), 5.0);
    let (x, bottom) = (|value| axis.place(value, (left, left + WIDTH)), TOP + ROW * marks.len() as f64);
    let mut svg = Svg::new(title);
    for (tick, text) in axis.ticks() {
        svg.line((x(tick), TOP), (x(tick), bottom), GRID);
        svg.text((x(tick), bottom + 12.0), "middle", &format!("{text}%"));
    }
    for (row, mark) in marks.iter().enumerate() {
        let ([least, low, median, high, most], y) = (quantiles(mark).map(x), TOP + ROW * (row as f64 + 0.5));
        svg.text((left - 14.0, y), "end", &mark.label);
        svg.line((least, y), (most, y), INK);
        svg.rectangle((low, y - 8.0), (high, y + 8.0), &mark.colour, 1.0);
        svg.rectangle((median - 1.0, y - 11.0), (median + 1.0, y + 11.0), INK, 1.0);
    }
    Some(svg.finish((left + WIDTH + 16.0, bottom + 24.0), notes))
}

/// Percentages over milliseconds, which go on a logarithmic axis. A legend names the points from the top down.
pub fn scatter(title: &str, mut marks: Vec<Mark<(f64, f64)>>, notes: &[String]) -> Option<String> {
    marks.sort_by(|a, b| b.value.1.total_cmp(&a.value.1));
    let powers = marks.iter().map(|mark| mark.value.0.log10().floor() as i32);
    let (first, last) = (powers.clone().min()?, powers.max()? + 1);
    let axis = Axis::over(marks.iter().map(|mark| mark.value.1).chain([0.0]), 1.0);
    let (left, bottom) = (LEFT + 44.0, TOP + HEIGHT);
    let x = |power: f64| left + WIDTH * (power - f64::from(first)) / f64::from(last - first);
    let y = |gain| axis.place(gain, (bottom, TOP + 6.0));
    let mut svg = Svg::new(title);
    for power in first..=last {
        svg.line((x(power.into()), TOP + 6.0), (x(power.into()), bottom), GRID);
        svg.text((x(power.into()), bottom + 16.0), "middle", &format!("{} ms", 10_f64.powi(power)));
    }
    for (tick, text) in axis.ticks() {
        svg.line((left, y(tick)), (left + WIDTH, y(tick)), GRID);
        svg.text((left - 8.0, y(tick)), "end", &format!("{text}%"));
    }
    marks.iter().for_each(|mark| svg.dot((x(mark.value.0.log10()), y(mark.value.1)), &mark.colour));
    let entry = |mark: Mark<(f64, f64)>| (mark.colour, format!("{:.1}%  {}", mark.value.1, mark.label));
    let legend_end = svg.legend((left + WIDTH + 24.0, TOP + 12.0), &marks.into_iter().map(entry).collect::<Vec<_>>());
    Some(svg.finish((left + WIDTH, legend_end.max(bottom + LINE + 8.0)), notes))
}

/// Columns go by the numbers of the rows. One more stands for all of them together.
pub fn matrix(title: &str, names: &[&str], counts: &[Vec<usize>], notes: &[String]) -> Option<String> {
    let labels: Vec<_> = names.iter().zip(1..).map(|(name, number)| format!("({number}) {name}")).collect();
    let (left, cell) = (LEFT + width_of(&labels) + 8.0, 64.0);
    let most = counts.iter().flatten().copied().max()?.max(1);
    let mut svg = Svg::new(title);
    let x = |column: usize| left + cell * column as f64;
    for (column, label) in (1..=names.len()).map(|number| format!("({number})")).chain(["all".into()]).enumerate() {
        svg.text((x(column) + cell / 2.0, TOP + ROW / 2.0), "middle", &label);
    }
    let mut y = TOP + ROW;
    for (row, (label, counts)) in labels.iter().zip(counts).enumerate() {
        svg.text((LEFT, y + ROW / 2.0), "start", label);
        for (column, &count) in counts.iter().enumerate().filter(|&(column, _)| column != row) {
            let opacity = 0.06 + 0.5 * count as f64 / most as f64;
            svg.rectangle((x(column) + 1.0, y + 1.0), (x(column + 1) - 1.0, y + ROW - 1.0), &colour(0), opacity);
            svg.text((x(column) + cell / 2.0, y + ROW / 2.0), "middle", &count.to_string());
        }
        y += ROW;
    }
    (names.len() > 1).then(|| svg.finish((x(names.len() + 1), y), notes))
}
