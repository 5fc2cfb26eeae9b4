//! `eggvn classes`

use std::process::ExitCode;

use crate::Error;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Result<ExitCode, Error> {
    Err(Error::new("`eggvn classes` is not built yet"))
}
