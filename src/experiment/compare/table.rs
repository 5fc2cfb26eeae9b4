//! A table, and its text for a terminal, in Markdown and in LaTeX.

use std::fmt;

use comfy_table::{CellAlignment, presets};

#[derive(Clone)]
pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    /// How many columns hold text. The others hold numbers.
    pub labels: usize,
    pub rows: Vec<Vec<String>>,
    /// Lines beneath it. One that is indented is an item of a list.
    pub notes: Vec<String>,
}

impl Table {
    pub fn new(title: &str, labels: &[&str], numbers: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Table {
        let header = labels.iter().chain(numbers).map(ToString::to_string).collect();
        Table { title: title.into(), header, labels: labels.len(), rows: rows.collect(), notes: Vec::new() }
    }

    pub fn with_notes(self, notes: impl IntoIterator<Item = String>) -> Table {
        Table { notes: notes.into_iter().collect(), ..self }
    }

    fn grid(&self, escape: fn(&str) -> String) -> comfy_table::Table {
        let escaped = |cells: &Vec<String>| cells.iter().map(|cell| escape(cell)).collect::<Vec<_>>();
        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::ASCII_MARKDOWN).set_header(escaped(&self.header));
        grid.add_rows(self.rows.iter().map(escaped));
        grid.column_iter_mut().skip(self.labels).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        grid
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("### {}\n\n{}\n", escape_markdown(&self.title), self.grid(escape_markdown));
        for note in &self.notes {
            text += &match note.strip_prefix("  ") {
                Some(item) => format!("- {}\n", escape_markdown(item)),
                None => format!("\n{}\n", escape_markdown(note)),
            };
        }
        text
    }

    /// It needs the `booktabs` package.
    pub fn latex(&self) -> String {
        let line = |cells: &Vec<String>| {
            let cells: Vec<_> = cells.iter().map(|cell| escape_latex(cell)).collect();
            format!("    {} \\\\\n", cells.join(" & "))
        };
        let sentences = [&self.title].into_iter().chain(&self.notes).map(|sentence| {
            let end = if sentence.ends_with(['.', ':']) { "" } else { "." };
            escape_latex(sentence.trim()) + end
        });
        let caption = sentences.collect::<Vec<_>>().join(" ");
        let columns = "l".repeat(self.labels) + &"r".repeat(self.header.len() - self.labels);
        let (header, rows) = (line(&self.header), self.rows.iter().map(line).collect::<String>());
        format!(
            "\\begin{{table}}\n  \\centering\n  \\caption{{{caption}}}\n  \\begin{{tabular}}{{{columns}}}\n    \
             \\toprule\n{header}    \\midrule\n{rows}    \\bottomrule\n  \\end{{tabular}}\n\\end{{table}}\n"
        )
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.grid(printable))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
    }
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn escape_markdown(text: &str) -> String {
    let escape = |letter: char| if r"\`*_[]<>|&~$#".contains(letter) { format!("\\{letter}") } else { letter.into() };
    printable(text).chars().map(escape).collect()
}

fn escape_latex(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '~' => r"$\sim$".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        // At the start of a row, these would be read as an option of the `\\` before it.
        '[' | '*' => format!("{{{letter}}}"),
        _ => letter.into(),
    };
    // Two hyphens would become a dash.
    printable(text).chars().map(escape).collect::<String>().replace("--", "-{}-")
}
