//! The settings of commands that a build system starts, and that therefore take no flags of their own.

use std::path::PathBuf;

use clap::Parser;
use clap::parser::ValueSource;

use crate::Error;

/// The clang that `EGGVN_CLANG` names.
pub fn clang() -> Option<PathBuf> {
    std::env::var_os("EGGVN_CLANG").map(PathBuf::from)
}

pub struct Parsed<Flags> {
    pub flags: Flags,
    pub names_passes: bool,
}

/// Reads `EGGVN_FLAGS`. `Flags` includes those of `eggvn opt`.
pub fn flags<Flags: Parser>() -> Result<Parsed<Flags>, Error> {
    let text = std::env::var_os("EGGVN_FLAGS").unwrap_or_default();
    let words = text.to_str().and_then(shlex::split);
    let words = words.ok_or_else(|| Error::new("EGGVN_FLAGS must be UTF-8, with every quote closed"))?;
    let refuse = |cause| Error::new(format_args!("in EGGVN_FLAGS: {cause}"));
    let command = Flags::command().name("EGGVN_FLAGS").no_binary_name(true).disable_help_flag(true);
    let matches = command.try_get_matches_from(words).map_err(refuse)?;
    let names_passes = matches.value_source("passes") == Some(ValueSource::CommandLine);
    Ok(Parsed { flags: Flags::from_arg_matches(&matches).map_err(refuse)?, names_passes })
}
