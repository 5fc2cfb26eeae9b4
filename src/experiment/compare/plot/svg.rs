//! The shapes, colours and axes that plots are made of.

use minijinja::HtmlEscape;

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [&str; 8] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#333333"];
pub const GRID: &str = "#dddddd";
pub const INK: &str = "#222222";
/// The height of a line of text with its gap, and where the drawing starts below the title.
pub const LINE: f64 = 20.0;
pub const TOP: f64 = 44.0;
pub const LEFT: f64 = 16.0;
/// About how wide a character is.
const LETTER: f64 = 7.2;
const MAX_LABEL: usize = 44;
const MAX_NOTE: usize = 140;

pub type Point = (f64, f64);

/// A strategy keeps its own. Past the table, hues go round by the golden angle, so none comes twice.
pub fn colour(index: usize) -> String {
    let hue = || format!("hsl({:.1},55%,{}%)", (index as f64 * 137.508 + 260.0) % 360.0, [35, 70, 52][index % 3]);
    COLOURS.get(index).map_or_else(hue, |colour| colour.to_string())
}

/// How wide the longest of these labels is.
pub fn width_of(labels: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
    LETTER * labels.into_iter().map(|label| label.as_ref().chars().count()).max().unwrap_or(0).min(MAX_LABEL) as f64
}

/// A linear scale between two round numbers.
pub struct Axis {
    /// In steps.
    first: i64,
    last: i64,
    step: f64,
}

impl Axis {
    /// It holds all `values`, and is at least `least` long.
    pub fn over(values: impl Iterator<Item = f64>, least: f64) -> Axis {
        let finite = values.filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let high = high.max(low + least);
        let rough = (high - low) / 6.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        Axis { first: (low / step + 1e-9).floor() as i64, last: (high / step - 1e-9).ceil() as i64, step }
    }

    /// Where `value` lies, if the axis runs from `from` to `to`.
    pub fn place(&self, value: f64, (from, to): (f64, f64)) -> f64 {
        from + (to - from) * ((value / self.step - self.first as f64) / (self.last - self.first) as f64).clamp(0.0, 1.0)
    }

    /// Each with its text.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        (self.first..=self.last).map(|tick| tick as f64 * self.step).map(move |it| (it, format!("{it:.decimals$}")))
    }
}

pub struct Svg {
    elements: Vec<String>,
    /// What its title, legend and notes need.
    width: f64,
}

impl Svg {
    pub fn new(title: &str) -> Svg {
        let (shown, letters) = shorten(title, MAX_NOTE);
        let element = format!(r#"<text x="{LEFT}" y="24" font-size="15" font-weight="bold">{shown}</text>"#);
        Svg { elements: vec![element], width: 2.0 * LEFT + 8.2 * letters }
    }

    /// The point is at the middle of the text's height.
    pub fn text(&mut self, (x, y): Point, anchor: &str, text: &str) {
        let (y, shown) = (y + 4.5, shorten(text, MAX_LABEL).0);
        self.elements.push(format!(r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{shown}</text>"#));
    }

    /// It rises at 30 degrees, and ends at the point.
    pub fn slanted_text(&mut self, (x, y): Point, text: &str) {
        let (place, shown) = (format!("translate({x:.1} {y:.1}) rotate(-30)"), shorten(text, MAX_LABEL).0);
        self.elements.push(format!(r#"<text transform="{place}" text-anchor="end">{shown}</text>"#));
    }

    /// Between any two opposite corners.
    pub fn rectangle(&mut self, a: Point, b: Point, colour: &str, opacity: f64) {
        let (x, y, width, height) = (a.0.min(b.0), a.1.min(b.1), (a.0 - b.0).abs(), (a.1 - b.1).abs());
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        self.elements.push(format!(r#"<rect {place} fill="{colour}" opacity="{opacity:.2}"/>"#));
    }

    pub fn line(&mut self, (x1, y1): Point, (x2, y2): Point, colour: &str) {
        self.elements.push(format!(r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" stroke="{colour}"/>"#));
    }

    pub fn dot(&mut self, (x, y): Point, colour: &str) {
        self.elements.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="5.5" fill="{colour}" stroke="white"/>"#));
    }

    /// A column of colours and labels. Returns where it ends below.
    pub fn legend(&mut self, (x, mut y): Point, entries: &[(String, String)]) -> f64 {
        for (colour, label) in entries {
            self.rectangle((x, y - 6.0), (x + 12.0, y + 6.0), colour, 1.0);
            self.text((x + 18.0, y), "start", label);
            y += LINE;
        }
        self.width = self.width.max(x + 18.0 + width_of(entries.iter().map(|entry| &entry.1)) + LEFT);
        y
    }

    /// Puts the `notes` below the corner of the drawing. It brings its own background, so that it
    /// can be read on a dark page too.
    pub fn finish(mut self, (right, mut bottom): Point, notes: &[String]) -> String {
        for note in notes {
            bottom += 16.0;
            let (x, (shown, letters)) =
                (if note.starts_with(' ') { 2.0 * LEFT } else { LEFT }, shorten(note, MAX_NOTE));
            self.elements
                .push(format!(r#"<text x="{x}" y="{bottom:.1}" font-size="11" fill="dimgray">{shown}</text>"#));
            self.width = self.width.max(x + 5.8 * letters + LEFT);
        }
        let (width, height) = (self.width.max(right + LEFT), bottom + 12.0);
        let size = format!(r#"width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}""#);
        let font = r#"font-family="Helvetica, Arial, sans-serif" font-size="13""#;
        let (background, elements) = (r#"<rect width="100%" height="100%" fill="white"/>"#, self.elements.join("\n"));
        format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {font}>\n{background}\n{elements}\n</svg>\n")
    }
}

/// The start of `text`, escaped, and how many letters that shows.
fn shorten(text: &str, limit: usize) -> (String, f64) {
    let mut shown: String = text.chars().filter(|letter| !letter.is_control()).take(limit).collect();
    shown.extend((shown.len() < text.len()).then_some('…'));
    (HtmlEscape(&shown).to_string(), shown.chars().count() as f64)
}
