//! The results of a comparison, as they are stored and merged.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Of the CSV and the JSON. A new column or field does not change it.
const VERSION: u32 = 1;
/// How many gaps are kept, of long functions and of short ones each.
const GAPS: usize = 6;
/// A function with no more operations than this is short enough to be read whole.
const SHORT: usize = 60;

#[derive(Serialize, Deserialize)]
pub struct Study {
    version: u32,
    pub settings: Settings,
    /// Those that it is made of; empty if it is whole.
    pub shards: Vec<Shard>,
    /// By file, then function, then strategy.
    pub rows: Vec<Row>,
    pub(super) rules: Vec<RuleUse>,
    pub(super) gaps: Vec<Gap>,
    /// By file, then strategy. Only `--native` makes any.
    #[serde(default)]
    pub programs: Vec<Program>,
    #[serde(default)]
    pub(super) not_executed: Vec<NotExecuted>,
}

/// All that the results depend on, besides the input.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub tool: String,
    pub strategies: Vec<String>,
    /// For each strategy that has a label, its passes and flags.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub definitions: BTreeMap<String, String>,
    pub clean_up: String,
    pub steps: u64,
    /// The version of `opt`, if it was used.
    pub llvm: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub native: Option<NativeSettings>,
    /// The flags that every pipeline was given, and those of single programs.
    #[serde(flatten)]
    pub flags: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NativeSettings {
    pub runs: u32,
    /// What counted the instructions, if anything did.
    pub counter: Option<String>,
}

/// One file's executable under one strategy.
#[derive(Default, Serialize, Deserialize)]
pub struct Program {
    pub file: String,
    pub strategy: String,
    pub instructions: Option<u64>,
    /// The mean of the `samples`.
    pub seconds: Option<f64>,
    pub code_bytes: Option<u64>,
    /// Half the width of the 95% confidence interval of `seconds`.
    pub margin: Option<f64>,
    /// Whether its time cannot be told from that of the first strategy.
    pub within_noise: Option<bool>,
    /// The seconds of each round.
    pub samples: Vec<f64>,
    pub error: Option<String>,
}

/// Why the interpreter has no counts for a file.
#[derive(Serialize, Deserialize)]
pub(super) struct NotExecuted {
    pub file: String,
    pub reason: String,
}

/// One function under one strategy. A file that cannot be read has one row for each strategy.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Row {
    pub file: String,
    pub function: String,
    pub strategy: String,
    pub before: Option<usize>,
    pub after: Option<usize>,
    pub executed_before: Option<u64>,
    pub executed_after: Option<u64>,
    pub classes: Option<u64>,
    pub nodes: Option<u64>,
    pub rounds: Option<u64>,
    pub time_us: Option<u64>,
    pub budget_spent: bool,
    pub error: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct RuleUse {
    pub strategy: String,
    pub rule: String,
    pub matches: u64,
    pub merges: u64,
    pub nodes: u64,
    pub uses: u64,
}

/// A function on which the strategies end far apart.
#[derive(Serialize, Deserialize)]
pub(super) struct Gap {
    pub file: String,
    pub function: String,
    pub before: usize,
    /// For each strategy that did not fail.
    pub after: Vec<Option<usize>>,
    /// The input, then each strategy's output.
    pub listings: Vec<Option<String>>,
}

/// Every `count`-th file, from the `index`-th on. The first is 1.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Row {
    pub(super) fn new(file: &str, strategy: &str) -> Row {
        Row { file: file.into(), strategy: strategy.into(), ..Row::default() }
    }

    /// A crash goes on to print addresses, which differ from run to run, so one line is kept.
    pub(super) fn failed(self, cause: &str) -> Row {
        Row { error: cause.lines().next().map(Into::into), ..self }
    }

    /// Before and after.
    pub(super) fn sizes(&self) -> Option<(u64, u64)> {
        Some((self.before? as u64, self.after? as u64))
    }

    pub(super) fn executed(&self) -> Option<(u64, u64)> {
        self.executed_before.zip(self.executed_after)
    }
}

impl Program {
    pub(super) fn failed(self, cause: &Error) -> Program {
        let error = cause.to_string().lines().next().map(Into::into);
        Program { file: self.file, strategy: self.strategy, error, ..Program::default() }
    }
}

impl Gap {
    pub fn width(&self) -> usize {
        let sizes = || self.after.iter().flatten();
        sizes().max().zip(sizes().min()).map_or(0, |(most, least)| most - least)
    }

    pub fn is_short(&self) -> bool {
        self.before <= SHORT
    }
}

impl Study {
    pub fn new(settings: Settings) -> Study {
        let (shards, rows, rules, gaps, programs, not_executed) = Default::default();
        Study { version: VERSION, settings, shards, rows, rules, gaps, programs, not_executed }
    }

    /// Adds studies of other files, made with the same settings.
    pub fn absorb(&mut self, others: impl IntoIterator<Item = Study>) {
        for other in others {
            self.shards.extend(other.shards);
            self.rows.extend(other.rows);
            self.rules.extend(other.rules);
            self.gaps.extend(other.gaps);
            self.programs.extend(other.programs);
            self.not_executed.extend(other.not_executed);
        }
        self.tidy();
    }

    /// Merges stored studies, each with what messages call it.
    pub fn merge(parts: Vec<(String, Study)>) -> Result<Study, Error> {
        let Some((first, study)) = parts.first() else { return Err(Error::new("there is no study to merge")) };
        let mut owners = FxHashMap::default();
        for (position, (origin, part)) in parts.iter().enumerate() {
            if part.settings != study.settings {
                return Err(Error::new(format_args!("{origin} and {first} were made with different settings")));
            }
            for row in &part.rows {
                let owner = *owners.entry(&row.file).or_insert(position);
                if owner != position {
                    return Err(Error::new(format_args!("{origin} and {} both measure {}", parts[owner].0, row.file)));
                }
            }
        }
        let mut merged = Study::new(study.settings.clone());
        merged.absorb(parts.into_iter().map(|(_, part)| part));
        if merged.missing_shard().is_none() {
            merged.shards.clear();
        }
        Ok(merged)
    }

    /// The first shard that a whole study would have too.
    pub fn missing_shard(&self) -> Option<Shard> {
        let count = self.shards.first()?.count;
        (1..=count).map(|index| Shard { index, count }).find(|shard| self.shards.binary_search(shard).is_err())
    }

    /// Brings it into the one form that does not depend on the order of its parts.
    pub fn tidy(&mut self) {
        self.shards.sort();
        self.rows.sort_by(|a, b| a.file.cmp(&b.file));
        self.programs.sort_by(|a, b| a.file.cmp(&b.file));
        self.not_executed.sort_by(|a, b| a.file.cmp(&b.file));
        self.rules.sort_by(|a, b| (&a.strategy, &a.rule).cmp(&(&b.strategy, &b.rule)));
        self.rules.dedup_by(|next, sum| {
            let is_same = (&next.strategy, &next.rule) == (&sum.strategy, &sum.rule);
            if is_same {
                sum.matches += next.matches;
                sum.merges += next.merges;
                sum.nodes += next.nodes;
                sum.uses += next.uses;
            }
            is_same
        });
        self.gaps.sort_by_cached_key(|gap| (Reverse(gap.width()), gap.file.clone()));
        let mut seen = [0; 2];
        self.gaps.retain(|gap| {
            seen[usize::from(gap.is_short())] += 1;
            seen[usize::from(gap.is_short())] <= GAPS
        });
    }

    pub fn from_json(origin: &str, json: &str) -> Result<Study, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let json = json.trim_start_matches('\u{feff}');
        let refuse = |cause| Error::new(format_args!("{origin} is not the JSON of `eggvn compare`: {cause}"));
        match serde_json::from_str(json).map_err(refuse)? {
            Versioned { version: VERSION } => serde_json::from_str(json).map_err(refuse),
            Versioned { version } => Err(Error::new(format_args!("{origin} has version {version}, not {VERSION}"))),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it is plain data") + "\n"
    }

    /// The fields of a [`Row`], between the version and the settings.
    pub fn to_csv(&self) -> Vec<u8> {
        let fields = |row: &Row| match serde_json::to_value(row) {
            Ok(serde_json::Value::Object(fields)) => fields,
            _ => unreachable!("a row is a struct"),
        };
        let mut csv = csv::Writer::from_writer(Vec::new());
        let mut line = |first: &str, middle: Vec<String>, last: &str| {
            let cells = [first].into_iter().chain(middle.iter().map(String::as_str)).chain([last]);
            csv.write_record(cells).expect("it is written to memory");
        };
        line("version", fields(&Row::default()).keys().cloned().collect(), "settings");
        let (version, settings) = (VERSION.to_string(), self.settings.to_string());
        self.rows.iter().for_each(|row| line(&version, fields(row).values().map(cell).collect(), &settings));
        csv.into_inner().expect("it is written to memory")
    }
}

/// A spreadsheet takes a cell that starts with an apostrophe for text.
fn cell(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => String::new(),
        serde_json::Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The strategies are left out, as every row and table names its own. So are flags that are not set.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}; clean_up={}; steps={}", self.tool, self.clean_up, self.steps)?;
        let is_set = |value: &serde_json::Value| !matches!(&*value.to_string(), "null" | "false" | "[]");
        for (flag, value) in self.flags.iter().filter(|(_, value)| is_set(value)) {
            write!(out, "; {flag}={value}")?;
        }
        for (label, definition) in &self.definitions {
            write!(out, "; {label} is {definition}")?;
        }
        if let Some(NativeSettings { runs, counter }) = &self.native {
            write!(out, "; runs={runs}; counter={}", counter.as_deref().unwrap_or("none"))?;
        }
        self.llvm.iter().try_for_each(|version| write!(out, "; {version}"))
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard.filter(|shard| (1..=shard.count).contains(&shard.index)).ok_or("write it as I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}
