//! The command line: one thin file for each subcommand. Only this layer prints or exits.

mod cc;
mod classes;
mod compare;
mod diff;
mod environment;
mod experiment;
mod explain;
mod files;
mod findings;
mod fuzz;
mod interrupt;
mod opt;
mod options;
mod plugin;
mod reduce;
mod rules;
mod run;
mod verdicts;

use std::process::ExitCode;
use std::sync::OnceLock;

use clap::{Parser, Subcommand};

use crate::Registry;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Optimize a module
    Opt(opt::Args),
    /// Interpret a module
    Run(run::Args),
    /// List or check rules
    Rules(rules::Args),
    /// Say why two values are equal, or why that was not found
    Explain(explain::Args),
    /// Show the partition into equal values
    Classes(classes::Args),
    /// List the equalities that one strategy proves and another misses
    Diff(diff::Args),
    /// Measure strategies side by side
    Compare(Box<compare::Args>),
    /// Test a pipeline on generated programs
    Fuzz(fuzz::Args),
    /// Shrink a module while a command still finds it interesting
    Reduce(reduce::Args),
    /// Stand in for clang, with eggvn between the front end and code generation
    Cc(cc::Args),
    /// Print the path of a plugin that makes eggvn a pass of `opt` and clang
    Plugin(plugin::Args),
}

/// The exit status when a check found something.
const FOUND: u8 = 1;
/// The exit status for bad input or usage.
const REFUSED: u8 = 2;

/// A process is one command, so all its subcommands share one registry.
static REGISTRY: OnceLock<Registry> = OnceLock::new();

fn registry() -> Registry {
    REGISTRY.get_or_init(Registry::builtin).clone()
}

/// The whole `eggvn` command, in which every subcommand knows the names of `registry`.
///
/// # Panics
/// If the command has run in this process before.
pub fn main_with(registry: Registry) -> ExitCode {
    assert!(REGISTRY.set(registry).is_ok(), "the command runs once in a process");
    main()
}

/// The `eggvn` command, on the arguments of this process.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Opt(args) => opt::run(args),
        Command::Run(args) => run::run(args),
        Command::Rules(args) => rules::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Classes(args) => classes::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Compare(args) => compare::run(*args),
        Command::Fuzz(args) => fuzz::run(args),
        Command::Reduce(args) => reduce::run(args),
        Command::Cc(args) => cc::run(args),
        Command::Plugin(args) => plugin::run(args),
    };
    outcome.unwrap_or_else(|error| {
        files::tell(&error);
        if error.is_finding() { FOUND } else { REFUSED }.into()
    })
}
