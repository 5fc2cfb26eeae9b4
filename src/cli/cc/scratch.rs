//! A temporary folder that an interrupt does not leave behind.

use std::path::Path;
use std::{fs, io};

use tempfile::TempDir;

use crate::cli::interrupt;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        interrupt::guard(|| {
            let folder = tempfile::tempdir()?;
            let path = folder.path().to_owned();
            // A job that is still running may add a file while the folder is being emptied.
            let remove = move || {
                while fs::remove_dir_all(&path).is_err_and(|cause| cause.kind() == io::ErrorKind::DirectoryNotEmpty) {}
            };
            Ok((Scratch(folder), Box::new(remove)))
        })
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
