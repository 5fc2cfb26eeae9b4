//! The flags that say how each program is linked and run.

use std::path::{Path, PathBuf};

use crate::Error;
use crate::cli::files;
use crate::toolchain::native::Invocation;

/// `NAME` is a file's path, its name, or its name up to a dot. A study records these flags.
#[derive(clap::Args, serde::Serialize)]
pub struct ProgramOptions {
    /// The arguments of one program's `main`, as in 'lua=bench.lua 20'
    #[arg(long, value_name = "NAME=ARGUMENTS", value_parser = named_words)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    args: Vec<(String, Vec<String>)>,
    /// The file that one program gets as its standard input
    #[arg(long, value_name = "NAME=FILE", value_parser = named_file, requires = "native")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stdin: Vec<(String, PathBuf)>,
    /// More arguments of the linker for one program, as in 'pack=-lz'
    #[arg(long, value_name = "NAME=ARGUMENTS", value_parser = named_words, requires = "native")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    link: Vec<(String, Vec<String>)>,
}

impl ProgramOptions {
    /// Refuses a name that fits none of the `paths`, and an input that cannot be read.
    pub fn check(&self, paths: &[PathBuf]) -> Result<(), Error> {
        let named = self.args.iter().chain(&self.link).map(|(name, _)| name);
        let mut names = named.chain(self.stdin.iter().map(|(name, _)| name));
        if let Some(name) = names.find(|name| !paths.iter().any(|path| is_called(path, name))) {
            return Err(Error::new(format_args!("no input is called `{name}`")));
        }
        self.stdin.iter().try_for_each(|(_, file)| files::read_bytes(file).map(drop))
    }

    pub fn invocation(&self, path: &Path) -> Result<Invocation, Error> {
        let words = |flag: &[(String, Vec<String>)]| {
            flag.iter().filter(|(name, _)| is_called(path, name)).flat_map(|(_, words)| words.clone()).collect()
        };
        let stdin = self.stdin.iter().rfind(|(name, _)| is_called(path, name));
        let stdin = stdin.map(|(_, file)| files::read_bytes(file)).transpose()?.unwrap_or_default();
        Ok(Invocation { args: words(&self.args), stdin, libraries: words(&self.link) })
    }
}

fn is_called(path: &Path, name: &str) -> bool {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    path.ends_with(name) || file_name.starts_with(&format!("{name}."))
}

fn named(text: &str) -> Result<(String, &str), &'static str> {
    let (name, rest) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("it must start with NAME=")?;
    Ok((name.into(), rest))
}

fn named_words(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, words) = named(text)?;
    Ok((name, shlex::split(words).ok_or("a quote is not closed")?))
}

fn named_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    named(text).map(|(name, file)| (name, file.into()))
}
