//! A study's plots, each a whole SVG document that also fits into the page.

use minijinja::HtmlEscape;

use super::study::Study;
use super::summary::{self, Change, Totals};

/// Okabe and Ito's colours, which stay apart for colour-blind readers. A strategy keeps its own.
const COLOURS: [&str; 7] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555"];
const WIDTH: f64 = 720.0;
/// The height of a bar or a cell with its gap, and of the title.
const LINE: f64 = 28.0;
const TOP: f64 = 44.0;
/// About how wide a character is.
const LETTER: f64 = 7.4;
const MAX_LABEL: usize = 44;
const MAX_RULES: usize = 15;

/// Those for which the study has figures, by name.
pub fn plots(study: &Study) -> Vec<(&'static str, String)> {
    let strategies = &study.settings.strategies;
    let totals: Vec<_> = strategies.iter().map(|strategy| Totals::of(&study.rows, strategy)).collect();
    let gains = |change: fn(&Totals) -> Change| {
        let marks = strategies.iter().zip(&totals).enumerate();
        marks.filter_map(move |(at, (label, totals))| Some(Mark { label, strategy: at, value: change(totals).gain()? }))
    };
    let percent = |gain| format!("{gain:.1}%");
    let timed = gains(|it| it.size).map(|mark| (totals[mark.strategy].time_us.max(1) as f64 / 1e3, mark));
    // Strategies with the same rules would repeat every bar, so only the first is drawn.
    let rules = summary::ranked_rules(study);
    let strategy = strategies.iter().position(|name| rules.iter().any(|rule| rule.strategy == *name)).unwrap_or(0);
    let rules = rules.into_iter().filter(|rule| rule.uses > 0 && strategies.get(strategy) == Some(&rule.strategy));
    let rules = rules.take(MAX_RULES).map(|rule| Mark { label: &rule.rule, strategy, value: rule.uses as f64 });
    let plots = [
        ("size", bars("Operations removed from the code", gains(|it| it.size).collect(), percent)),
        ("executed", bars("Executed operations saved", gains(|it| it.executed).collect(), percent)),
        ("time", scatter("Operations removed, against time", timed.collect())),
        ("wins", matrix("Functions that the row leaves smaller than the column", strategies, &summary::wins(study))),
        ("rules", bars("Uses of each rule in the extracted code", rules.collect(), |uses| format!("{uses}"))),
    ];
    plots.into_iter().filter_map(|(name, plot)| Some((name, plot?))).collect()
}

struct Mark<'a> {
    label: &'a str,
    strategy: usize,
    value: f64,
}

impl Mark<'_> {
    fn colour(&self) -> &'static str {
        COLOURS[self.strategy % COLOURS.len()]
    }
}

/// Maps `low..high` to `from..to`.
fn scale((low, high): (f64, f64), (from, to): (f64, f64)) -> impl Fn(f64) -> f64 {
    move |value| from + (to - from) * (value - low) / if high > low { high - low } else { 1.0 }
}

/// The least range that has zero and all these in it.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)))
}

fn margin<'a>(labels: impl Iterator<Item = &'a str>) -> f64 {
    24.0 + LETTER * labels.map(|label| label.chars().count()).max().unwrap_or(0).min(MAX_LABEL) as f64
}

fn bars(title: &str, marks: Vec<Mark>, show: impl Fn(f64) -> String) -> Option<String> {
    let left = margin(marks.iter().map(|mark| mark.label));
    let x = scale(extent(marks.iter().map(|mark| mark.value)), (left, WIDTH - 70.0));
    let mut svg = Svg::new(title);
    let mut y = TOP;
    for mark in &marks {
        let (start, end) = (x(mark.value.min(0.0)), x(mark.value.max(0.0)));
        svg.text(left - 10.0, y + LINE / 2.0, "end", mark.label);
        svg.rectangle(start, y + 4.0, end - start, LINE - 8.0, mark.colour(), 1.0);
        svg.text(end + 6.0, y + LINE / 2.0, "start", &show(mark.value));
        y += LINE;
    }
    svg.line((x(0.0), TOP), (x(0.0), y), "#444");
    (!marks.is_empty()).then(|| svg.finish(WIDTH, y + 12.0))
}

/// Each mark comes with its time in milliseconds, which goes on a logarithmic axis.
fn scatter(title: &str, mut marks: Vec<(f64, Mark)>) -> Option<String> {
    marks.sort_by(|a, b| b.1.value.total_cmp(&a.1.value));
    let powers = marks.iter().map(|(time, _)| time.log10().floor() as i32);
    let (first, last) = (powers.clone().min()?, powers.max()? + 1);
    let (low, high) = extent(marks.iter().map(|(_, mark)| mark.value));
    let step = [1, 2, 5, 10, 20, 50].map(f64::from).into_iter().find(|step| high - low <= 6.0 * step);
    let step = step.unwrap_or(((high - low) / 600.0).ceil() * 100.0);
    let (lowest, highest) = ((low / step).floor() as i32, (high / step).floor() as i32 + 1);
    let (left, right, bottom) = (60.0, WIDTH - 10.0 - margin(marks.iter().map(|(_, mark)| mark.label)), 300.0);
    let x = scale((first.into(), last.into()), (left, right - 20.0));
    let y = scale((f64::from(lowest) * step, f64::from(highest) * step), (bottom, TOP + 6.0));
    let mut svg = Svg::new(title);
    for power in first..=last {
        svg.line((x(power.into()), TOP + 6.0), (x(power.into()), bottom), "#ddd");
        svg.text(x(power.into()), bottom + 16.0, "middle", &format!("{} ms", 10f64.powi(power)));
    }
    for gain in (lowest..=highest).map(|tick| f64::from(tick) * step) {
        svg.line((left, y(gain)), (right - 20.0, y(gain)), "#ddd");
        svg.text(left - 8.0, y(gain), "end", &format!("{gain}%"));
    }
    // Labels stand in a column at the side, pushed down where they would overlap.
    let mut label = 0.0;
    for (time, mark) in &marks {
        let point = (x(time.log10()), y(mark.value));
        label = point.1.max(label + 17.0);
        svg.line(point, (right, label), &format!("{}55", mark.colour()));
        svg.dot(point, mark.colour());
        svg.text(right + 6.0, label, "start", mark.label);
    }
    Some(svg.finish(WIDTH, (bottom + 34.0).max(label + 14.0)))
}

/// Columns go by the numbers of the rows. One more stands for all of them together.
fn matrix(title: &str, names: &[String], counts: &[Vec<usize>]) -> Option<String> {
    let labels: Vec<_> = names.iter().zip(1..).map(|(name, number)| format!("({number}) {name}")).collect();
    let (left, cell) = (margin(labels.iter().map(String::as_str)), 64.0);
    let most = counts.iter().flatten().copied().max()?.max(1);
    let mut svg = Svg::new(title);
    let x = |column: usize| left + cell * column as f64;
    for (column, label) in (1..=names.len()).map(|number| format!("({number})")).chain(["all".into()]).enumerate() {
        svg.text(x(column) + cell / 2.0, TOP + LINE / 2.0, "middle", &label);
    }
    let mut y = TOP + LINE;
    for (row, (label, counts)) in labels.iter().zip(counts).enumerate() {
        svg.text(16.0, y + LINE / 2.0, "start", label);
        for (column, &count) in counts.iter().enumerate().filter(|&(column, _)| column != row) {
            let opacity = 0.06 + 0.5 * count as f64 / most as f64;
            svg.rectangle(x(column) + 1.0, y + 1.0, cell - 2.0, LINE - 2.0, COLOURS[0], opacity);
            svg.text(x(column) + cell / 2.0, y + LINE / 2.0, "middle", &count.to_string());
        }
        y += LINE;
    }
    (names.len() > 1).then(|| svg.finish(WIDTH.max(x(names.len() + 1) + 16.0), y + 12.0))
}

/// The elements so far.
struct Svg(Vec<String>);

impl Svg {
    fn new(title: &str) -> Svg {
        Svg(vec![format!(r#"<text x="16" y="24" font-size="15" font-weight="bold">{title}</text>"#)])
    }

    fn text(&mut self, x: f64, y: f64, anchor: &str, text: &str) {
        let mut shown: String = text.chars().filter(|it| !it.is_control()).take(MAX_LABEL).collect();
        shown.extend((shown.len() < text.len()).then_some('…'));
        let (y, shown) = (y + 4.5, HtmlEscape(&shown));
        self.0.push(format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{shown}</text>"#));
    }

    fn rectangle(&mut self, x: f64, y: f64, width: f64, height: f64, colour: &str, opacity: f64) {
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        self.0.push(format!(r#"<rect {place} fill="{colour}" opacity="{opacity:.2}"/>"#));
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) {
        self.0.push(format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"/>"#));
    }

    fn dot(&mut self, (x, y): (f64, f64), colour: &str) {
        self.0.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="5" fill="{colour}"/>"#));
    }

    /// It brings its own background, so that it can be read on a dark page too.
    fn finish(self, width: f64, height: f64) -> String {
        let size = format!(r#"width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}""#);
        let font = r#"font-family="Helvetica, Arial, sans-serif" font-size="13""#;
        let background = r#"<rect width="100%" height="100%" fill="white"/>"#;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {font}>\n{background}\n{}\n</svg>\n",
            self.0.join("\n")
        )
    }
}
