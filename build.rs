//! Reads and indexes the built-in rules, so that no run has to. `src/builtin.rs` takes them up.

// Only a small part of each module is needed here.
#![allow(dead_code, unused_imports)]

#[path = "src/error.rs"]
mod error;
#[path = "src/facts/mod.rs"]
mod facts;
#[path = "src/ir/mod.rs"]
mod ir;
#[path = "src/rules/mod.rs"]
mod rules;
#[path = "src/semantics/mod.rs"]
mod semantics;

use std::path::Path;
use std::{env, fs};

use error::Error;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The rule files are compiled into this program, so a change to one runs it again.
    println!("cargo::rerun-if-changed=build.rs");
    match rules::RuleSet::read_builtin() {
        Ok(set) => fs::write(Path::new(&env::var("OUT_DIR")?).join("builtin"), postcard::to_allocvec(&set)?)?,
        Err(faults) => faults.to_string().lines().for_each(|fault| println!("cargo::error={fault}")),
    }
    Ok(())
}
