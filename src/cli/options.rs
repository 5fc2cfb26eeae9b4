//! The flags that several subcommands share.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use clap::{Args, FromArgMatches};
use serde_json::Value;

use super::{files, interrupt};
use crate::pipeline::{Opt, TIMEOUT};
use crate::{Error, Pipeline, Registry, Rules, toolchain};

/// How a pipeline runs, whatever its passes. A study records these flags.
#[derive(clap::Args, serde::Serialize)]
pub struct PipelineOptions {
    /// Add the rules of this file, unless a test or z3 finds one false
    #[arg(long, value_name = "FILE")]
    pub rules: Vec<PathBuf>,
    /// Leave out the built-in rules
    #[arg(long)]
    no_builtin_rules: bool,
    /// Do not check the files given by `--rules`; a false rule then miscompiles
    #[arg(long)]
    unchecked_rules: bool,
    /// Switch off a rule or a whole topic, as `eggvn rules list` names them
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    disable_rule: Vec<String>,
    /// Override the extractor's costs with this file's, as in `mul 30`
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    #[arg(skip)]
    #[serde(skip)]
    loaded: OnceLock<Result<Rules, Error>>,
    /// Make NAME a strategy: COMMAND reads functions as lines of JSON, and prints their classes
    #[arg(long, value_name = "NAME=COMMAND", value_parser = named_command)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outside_strategy: Vec<(String, String)>,
    /// Make NAME a pass: COMMAND reads a module, and prints a module
    #[arg(long, value_name = "NAME=COMMAND", value_parser = named_command)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outside_pass: Vec<(String, String)>,
    /// The `opt` for `llvm<PASSES>` [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    #[serde(skip)]
    opt: Option<PathBuf>,
    /// How long `opt` or an outside pass may take on a module, and an outside strategy on a function [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    #[serde(skip)]
    pub timeout: Option<u32>,
    #[arg(skip)]
    #[serde(skip)]
    registry: OnceLock<Result<Registry, Error>>,
    /// Check every function after every pass
    #[arg(long)]
    verify_each: bool,
    /// Also optimize functions marked `optnone`, as clang marks all at -O0
    #[arg(long)]
    ignore_optnone: bool,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    #[serde(skip)]
    threads: Option<NonZeroU16>,
}

impl PipelineOptions {
    /// Call it once, before any module is read.
    pub fn start_threads(&self) -> Result<(), Error> {
        let count = self.threads.map_or(0, |count| count.get().into());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build_global();
        pool.map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))
    }

    pub fn pipeline(&self, passes: &str) -> Result<Pipeline, Error> {
        self.pipeline_from(self.registry()?, passes)
    }

    pub fn pipeline_from(&self, registry: &Registry, passes: &str) -> Result<Pipeline, Error> {
        let mut pipeline = Pipeline::parse_with(passes, registry)?.rules(self.rules()?);
        if let Some(path) = &self.costs {
            pipeline = pipeline.costs(&files::origin(path), &files::read_text(path)?)?;
        }
        Ok(pipeline.verify_each(self.verify_each).ignore_optnone(self.ignore_optnone))
    }

    /// The passes of this command, and the other programs that its flags name.
    pub fn registry(&self) -> Result<&Registry, Error> {
        let make = || {
            if !self.outside_strategy.is_empty() || !self.outside_pass.is_empty() {
                let watched = interrupt::guard(|| Ok(((), Box::new(toolchain::kill_all))));
                watched.map_err(|cause| Error::new(format_args!("cannot watch for signals: {cause}")))?;
            }
            self.registry_waiting(self.time_limit())
        };
        self.registry.get_or_init(make).as_ref().map_err(Error::clone)
    }

    /// These options with more `flags`, which add to a list and replace a single value.
    pub fn with(&self, flags: &str) -> Result<PipelineOptions, Error> {
        let own = shlex::split(flags).ok_or_else(|| Error::new("a quote is not closed"))?;
        let command = clap::Command::new("LIST").no_binary_name(true).disable_help_flag(true).args_override_self(true);
        let matches = Self::augment_args(command).try_get_matches_from(self.words().into_iter().chain(own));
        let both = matches.and_then(|matches| Self::from_arg_matches(&matches));
        let both = both.map_err(|cause| Error::new(cause.to_string().trim_start_matches("error: ").trim_end()))?;
        if both.threads.is_some() {
            return Err(Error::new("--threads holds for the whole command"));
        }
        Ok(PipelineOptions {
            opt: both.opt.or_else(|| self.opt.clone()),
            timeout: both.timeout.or(self.timeout),
            ..both
        })
    }

    /// The flags that a study records, as a command line would have them.
    pub fn words(&self) -> Vec<String> {
        fn text(value: &Value) -> String {
            match value {
                Value::String(text) => text.clone(),
                Value::Array(pair) => pair.iter().map(text).collect::<Vec<_>>().join("="),
                other => other.to_string(),
            }
        }
        let mut words = Vec::new();
        for (field, value) in serde_json::to_value(self).iter().filter_map(Value::as_object).flatten() {
            let flag = format!("--{}", field.replace('_', "-"));
            match value {
                Value::Null | Value::Bool(false) => {}
                Value::Bool(true) => words.push(flag),
                Value::Array(values) => words.extend(values.iter().map(|value| format!("{flag}={}", text(value)))),
                value => words.push(format!("{flag}={}", text(value))),
            }
        }
        words
    }

    /// How long another program may take.
    pub fn time_limit(&self) -> Duration {
        self.timeout.map_or(TIMEOUT, |seconds| Duration::from_secs(seconds.into()))
    }

    /// A new registry, in which other programs get this long.
    pub fn registry_waiting(&self, timeout: Duration) -> Result<Registry, Error> {
        let mut registry = super::registry();
        registry.opt = Opt { program: self.opt.clone(), timeout, plugin_flags: self.words() };
        for (name, command) in &self.outside_strategy {
            registry = registry.outside_strategy(name, command, timeout)?;
        }
        for (name, command) in &self.outside_pass {
            registry = registry.outside_pass(name, command, timeout)?;
        }
        Ok(registry)
    }

    pub fn rules(&self) -> Result<Rules, Error> {
        self.loaded.get_or_init(|| self.load_rules()).clone()
    }

    fn load_rules(&self) -> Result<Rules, Error> {
        let mut rules = if self.no_builtin_rules { Rules::none() } else { Rules::builtin() };
        for path in &self.rules {
            let (origin, text) = (files::origin(path), files::read_text(path)?);
            rules = if self.unchecked_rules {
                rules.with_unchecked(&origin, &text)?
            } else {
                rules.with_cache(&origin, &text, toolchain::cache_folder("verdicts").as_deref())?
            };
        }
        rules.warnings().iter().for_each(|warning| files::tell(format_args!("warning: {warning}")));
        self.disable_rule.iter().try_fold(rules, |rules, name| rules.without(name))
    }
}

fn named_command(text: &str) -> Result<(String, String), &'static str> {
    let (name, command) =
        text.split_once('=').filter(|(_, command)| !command.trim().is_empty()).ok_or("expected NAME=COMMAND")?;
    Ok((name.into(), command.into()))
}
