//! The flags that several subcommands share.

use std::num::NonZeroU16;

use crate::{Error, Pipeline};

/// How a pipeline runs, whatever its passes. A study records these flags.
#[derive(clap::Args, serde::Serialize)]
pub struct PipelineOptions {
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
        Ok(Pipeline::parse(passes)?.verify_each(self.verify_each).ignore_optnone(self.ignore_optnone))
    }
}
