//! Files that a whole build leaves in one folder, one for each compilation.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::cli::files;
use crate::toolchain::clang::Compilation;
use crate::{Error, toolchain};

/// The passes of LLVM's that make the benchmarks' form `ssa`.
const INLINE_TO_SSA: &str = "function(lower-expect,sroa),cgscc(inline,function(sroa)),globaldce";
const TIMEOUT: Duration = Duration::from_secs(3600);

/// `FOLDER/util-HASH.EXTENSION` for a `util.c`. Sources of one name in two folders, or one source under
/// two sets of flags, get two names. The same compilation gets the same name again.
pub fn path_for(job: &Compilation, folder: &Path, extension: &str) -> Result<PathBuf, Error> {
    fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format_args!("cannot make {}: {cause}", folder.display())))?;
    let mut key = DefaultHasher::new();
    (std::env::current_dir().ok(), job.words_but_output()).hash(&mut key);
    let mut name = job.source().file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{:012x}.{extension}", key.finish() >> 16));
    Ok(folder.join(name))
}

/// Saves the front end's output `ir` in the form that the benchmarks use.
pub fn module(clang: &Path, ir: &Path, target: &Path) -> Result<(), Error> {
    let mut opt = Command::new(toolchain::beside(clang, "opt")?);
    opt.args(["-S", "-passes", INLINE_TO_SSA]);
    files::write(target, toolchain::output(&mut opt, &files::read_bytes(ir)?, TIMEOUT)?)
}
