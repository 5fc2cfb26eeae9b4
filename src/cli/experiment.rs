//! What `diff` and `compare` share: their inputs, and the strategies that they run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::options::PipelineOptions;
use crate::experiment::{Contender, Method, Opt};
use crate::{Error, Pipeline, toolchain};

#[derive(clap::Args)]
pub struct ExperimentOptions {
    /// The passes that run after every strategy, LLVM's too
    #[arg(long, value_name = "LIST", default_value = "dce")]
    pub clean_up: String,
    /// The `opt` for `llvm:PASSES` [default: the newest on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    opt: Option<PathBuf>,
    /// How long `opt` may take on one file
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    #[command(flatten)]
    pub pipeline: PipelineOptions,
}

impl ExperimentOptions {
    pub fn contender(&self, name: &str) -> Result<Contender, Error> {
        let method = match name.strip_prefix("llvm:") {
            Some("") => return Err(Error::new("`llvm:` needs passes, as in `llvm:newgvn`")),
            Some(passes) => {
                let program = self.opt.clone().map_or_else(|| toolchain::find("opt"), Ok)?;
                Method::Llvm {
                    opt: Opt { program, timeout: Duration::from_secs(self.timeout.into()) },
                    passes: passes.into(),
                }
            }
            None => Method::Own(self.pipeline.pipeline(name)?.count_by_rule(true)),
        };
        Ok(Contender { name: name.into(), method })
    }

    pub fn clean_up(&self) -> Result<Pipeline, Error> {
        self.pipeline.pipeline(&self.clean_up)
    }
}

/// The named files, and those with one of the `extensions` in the named folders and below. Sorted.
pub fn gather(inputs: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>, Error> {
    let unreadable = |path: &Path, cause| Error::new(format_args!("cannot read {}: {cause}", path.display()));
    let (mut folders, mut files): (Vec<_>, Vec<_>) = inputs.iter().cloned().partition(|path| path.is_dir());
    for file in files.iter().filter(|file| file.as_os_str() != "-") {
        fs::metadata(file).map_err(|cause| unreadable(file, cause))?;
    }
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        for entry in entries.map_err(|cause| unreadable(&folder, cause))? {
            let path = entry.path();
            // A link to a folder is not followed, as it may lead in a circle.
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extensions.iter().any(|wanted| extension == *wanted)) {
                files.push(path);
            }
        }
    }
    files.sort();
    files.dedup();
    if files.is_empty() {
        return Err(Error::new(format_args!(
            "there is no .{} file in {}",
            extensions.join(" or ."),
            inputs[0].display()
        )));
    }
    Ok(files)
}

pub fn gather_modules(inputs: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    gather(inputs, &["ll", "bc"])
}

/// It shows only on a terminal.
pub fn progress(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} files, {elapsed} {wide_msg}");
    ProgressBar::new(files as u64).with_style(style.expect("the template is right"))
}
