//! What the environment asks of `eggvn cc`.

use std::path::PathBuf;

use crate::Error;
use crate::cli::environment::{self, Parsed};
use crate::cli::opt;
use crate::toolchain::clang::{Compilation, When};

/// For code that LLVM's loop passes have yet to see: unrolled loops and reduced addresses would defeat
/// its vectorizer.
const BEFORE_LLVM: &str = "mem2reg,egraph,dse";
/// For code that LLVM has optimized. The other loop passes would lose more than they win. So would the
/// boldest guesses, which merge the counters that LLVM has chosen.
const AFTER_LLVM: &str = "pre<hoist;speculate;rounds=1;numbering=egraph<bold=0>>,dce,promote,dse,\
    unroll<runtime;runtime-limit=64;frugal;no-regions>,sink";

#[derive(clap::Parser)]
pub struct Flags {
    #[command(flatten)]
    pub options: opt::Options,
    /// Save each module in this folder, inlined and in SSA form but otherwise unoptimized
    #[arg(long, value_name = "FOLDER")]
    pub save_modules: Option<PathBuf>,
    /// Save the counters and the remarks of each module in this folder
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["stats_json", "remarks"])]
    pub save_reports: Option<PathBuf>,
}

pub struct Settings {
    pub flags: Flags,
    pub when: When,
}

impl Settings {
    /// `job` stands for all that one command compiles, since they share their flags.
    pub fn new(job: &Compilation) -> Result<Settings, Error> {
        let Parsed::<Flags> { mut flags, names_passes } = environment::flags()?;
        let when = match std::env::var_os("EGGVN_WHEN").unwrap_or_default().to_string_lossy().as_ref() {
            "before" => When::Before,
            "after" => When::After,
            "" if names_passes => When::Before,
            "" => When::After,
            other => return Err(Error::new(format_args!("EGGVN_WHEN must be `before` or `after`, not `{other}`"))),
        };
        if !names_passes {
            flags.options.passes = default_passes(job, when).into();
        }
        Ok(Settings { flags, when })
    }
}

fn default_passes(job: &Compilation, when: When) -> &'static str {
    if when == When::Before || job.is_for_lto() {
        BEFORE_LLVM
    } else if job.is_optimized() {
        AFTER_LLVM
    } else {
        "default"
    }
}
