//! What `diff` and `compare` share: their inputs, and the strategies that they run.

use std::fs;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::options::PipelineOptions;
use crate::experiment::Contender;
use crate::{Error, Pipeline};

#[derive(clap::Args)]
pub struct ExperimentOptions {
    /// The passes that run after every strategy, LLVM's too
    #[arg(long, value_name = "LIST", default_value = "dce")]
    pub clean_up: String,
    #[command(flatten)]
    pub pipeline: PipelineOptions,
}

impl ExperimentOptions {
    /// Reads `[LABEL=]LIST [FLAG]...`.
    pub fn contender(&self, text: &str) -> Result<Contender, Error> {
        let labelled = text.split_once('=').filter(|(label, _)| !label.contains('<') && !label.contains(" -"));
        let (name, definition) = labelled.map_or((text, text), |(label, rest)| (label.trim(), rest.trim()));
        let (list, flags) = definition.split_at(definition.find(" -").unwrap_or(definition.len()));
        let list = match list.trim().strip_prefix("llvm:") {
            Some("") => return Err(Error::new("`llvm:` needs passes, as in `llvm:newgvn`")),
            Some(passes) => format!("llvm<{passes}>"),
            None => list.trim().into(),
        };
        if name.is_empty() {
            return Err(Error::new(format_args!("the strategy `{text}` has an empty name")));
        }
        let pipeline = if flags.is_empty() {
            self.pipeline.pipeline(&list)?
        } else {
            let own = self.pipeline.with(flags).map_err(|cause| cause.within(format_args!("in the strategy `{name}`")));
            own?.pipeline(&list)?
        };
        let pipeline = pipeline.count_by_rule(true).time_by_function();
        Ok(Contender { name: name.into(), definition: definition.into(), list, pipeline })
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
