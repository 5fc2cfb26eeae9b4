//! The flags that several subcommands share.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::sync::OnceLock;

use super::files;
use crate::{Error, Pipeline, Rules};

/// How a pipeline runs, whatever its passes. A study records these flags.
#[derive(clap::Args, serde::Serialize)]
pub struct PipelineOptions {
    /// Add the rules of this file, unless a test or z3 finds one false
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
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
        let mut pipeline = Pipeline::parse(passes)?.rules(self.loaded.get_or_init(|| self.load_rules()).clone()?);
        if let Some(path) = &self.costs {
            pipeline = pipeline.costs(&files::origin(path), &files::read_text(path)?)?;
        }
        Ok(pipeline.verify_each(self.verify_each).ignore_optnone(self.ignore_optnone))
    }

    fn load_rules(&self) -> Result<Rules, Error> {
        let mut rules = if self.no_builtin_rules { Rules::none() } else { Rules::builtin() };
        for path in &self.rules {
            let (origin, text) = (files::origin(path), files::read_text(path)?);
            rules = if self.unchecked_rules {
                rules.with_unchecked(&origin, &text)?
            } else {
                rules.with_cache(&origin, &text, crate::toolchain::cache_folder("verdicts").as_deref())?
            };
        }
        rules.warnings().iter().for_each(|warning| files::tell(format_args!("warning: {warning}")));
        self.disable_rule.iter().try_fold(rules, |rules, name| rules.without(name))
    }
}
