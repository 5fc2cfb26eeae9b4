//! A temporary folder that an interrupt does not leave behind.

use std::path::Path;
use std::{fs, io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> io::Result<Scratch> {
        // Signals are held from here on, so that none falls between making the folder and watching it.
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&it| !is_ignored(it)))?;
        let folder = tempfile::tempdir()?;
        let path = folder.path().to_owned();
        thread::Builder::new().spawn(move || {
            for signal in signals.forever() {
                // A job that is still running may add a file while the folder is being emptied.
                while fs::remove_dir_all(&path).is_err_and(|cause| cause.kind() == io::ErrorKind::DirectoryNotEmpty) {}
                // `make` and shells tell an interrupt from a failure by how the process ends.
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
        Ok(Scratch(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

/// As under `nohup`. A handler would undo that, for the jobs too.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` is plain data, and without a new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
