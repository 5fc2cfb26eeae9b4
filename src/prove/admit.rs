//! The check of a user's rule when it is loaded: the quick check, and a short search by z3.
//!
//! A build loads the same rules for each of its files, so a rule that has passed is remembered. Its
//! entry in the cache is named by a hash, and holds all that the verdict rests on. An entry that
//! says anything else, or that cannot be opened, only means that the rule is checked again.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use super::solver::Solver;
use super::{Attempt, Prover};
use crate::Error;
use crate::rules::{Kind, Rule, quick};

/// The steps that z3 may take at one width.
const RLIMIT: u32 = 200_000;
/// z3 is asked only about the widths that programs use most.
const WIDTHS: [u32; 4] = [8, 16, 32, 64];

/// Fails if one of the alternatives of `form` is found false. If z3 breaks down, the quick check
/// has to do, and the answer is a warning.
pub fn admit(form: &[&Rule], z3: Option<&Path>, cache: Option<&Path>) -> Result<Option<String>, Error> {
    if form[0].kind == Kind::Assume {
        return Ok(None);
    }
    let record = record(form[0], z3);
    let mut entry = cache.and_then(|folder| lock_entry(folder, &record).ok());
    if entry.as_mut().is_some_and(|entry| holds(entry, &record)) {
        return Ok(None);
    }
    for rule in form {
        quick::check(rule).map_err(Error::finding)?;
    }
    match z3.map_or(Ok(()), |z3| form.iter().try_for_each(|rule| search(rule, z3))) {
        Ok(()) => _ = entry.map(|entry| write(entry, &record)),
        Err(error) if error.is_finding() => return Err(error),
        Err(error) => return Ok(Some(format!("{}: `{}` is only tested: {error}", form[0].place(), form[0].name))),
    }
    Ok(None)
}

fn search(rule: &Rule, z3: &Path) -> Result<(), Error> {
    let mut prover = Prover::new(rule, Solver::start(z3)?, RLIMIT);
    for widths in rule.widths_to_check() {
        if rule.free_slots().all(|slot| WIDTHS.contains(&widths[slot]))
            && let Attempt::Refuted(counterexample) = prover.attempt(&widths)?
        {
            return Err(Error::finding(counterexample));
        }
    }
    Ok(())
}

/// The rule and who judged it, so that it is checked anew once eggvn or z3 is installed or replaced.
fn record(rule: &Rule, z3: Option<&Path>) -> String {
    let solver = z3.and_then(|z3| fs::metadata(z3).ok()).map(|file| (file.len(), file.modified().ok()));
    format!("{}\npassed in eggvn {} with z3 {solver:?}\n", rule.text, env!("CARGO_PKG_VERSION"))
}

/// Other processes that load the same rule wait here, and then find the verdict.
fn lock_entry(folder: &Path, record: &str) -> io::Result<File> {
    let mut hasher = DefaultHasher::new();
    record.hash(&mut hasher);
    let path = folder.join(format!("{:016x}", hasher.finish()));
    let writable = fs::create_dir_all(folder)
        .and_then(|()| File::options().read(true).write(true).create(true).truncate(false).open(&path));
    let entry = writable.or_else(|_| File::open(&path))?;
    entry.lock().map(|()| entry)
}

fn holds(entry: &mut File, record: &str) -> bool {
    let mut contents = Vec::new();
    entry.take(record.len() as u64 + 1).read_to_end(&mut contents).is_ok() && contents == record.as_bytes()
}

fn write(mut entry: File, record: &str) -> io::Result<()> {
    entry.set_len(0)?;
    entry.rewind()?;
    entry.write_all(record.as_bytes())
}
