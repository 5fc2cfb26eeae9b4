//! What the environment asks of `eggvn cc`.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser};

use crate::Error;
use crate::cli::opt;
use crate::toolchain::clang::{Compilation, When};

#[derive(Parser)]
#[command(name = "EGGVN_FLAGS", no_binary_name = true, disable_help_flag = true)]
pub struct Flags {
    #[command(flatten)]
    pub options: opt::Options,
}

pub struct Settings {
    pub flags: Flags,
    pub when: When,
}

pub fn clang() -> Result<PathBuf, Error> {
    std::env::var_os("EGGVN_CLANG").map_or_else(|| crate::toolchain::find("clang"), |path| Ok(path.into()))
}

impl Settings {
    /// `job` stands for all that one command compiles, since they share their flags.
    pub fn new(job: &Compilation) -> Result<Settings, Error> {
        let text = std::env::var_os("EGGVN_FLAGS").unwrap_or_default();
        let words = text.to_str().and_then(shlex::split);
        let words = words.ok_or_else(|| Error::new("EGGVN_FLAGS must be UTF-8, with every quote closed"))?;
        let refuse = |cause| Error::new(format_args!("in EGGVN_FLAGS: {cause}"));
        let matches = Flags::command().try_get_matches_from(words).map_err(refuse)?;
        let mut flags = Flags::from_arg_matches(&matches).map_err(refuse)?;
        let names_passes = matches.value_source("passes") == Some(ValueSource::CommandLine);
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

/// For code that LLVM's loop passes have yet to see: unrolled loops and reduced addresses would defeat
/// its vectorizer.
const BEFORE_LLVM: &str = "mem2reg,egraph,dse";
/// For code that LLVM has optimized.
const AFTER_LLVM: &str = "egraph,sink";

fn default_passes(job: &Compilation, when: When) -> &'static str {
    if when == When::Before || job.is_for_lto() {
        BEFORE_LLVM
    } else if job.is_optimized() {
        AFTER_LLVM
    } else {
        "default"
    }
}
