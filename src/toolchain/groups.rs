//! Children that may lead a process group of their own, which the terminal's signals then do not reach.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};

/// The process numbers of all that are [`Running`], until [`kill_all`] takes them.
static RUNNING: Mutex<Option<Vec<u32>>> = Mutex::new(Some(Vec::new()));

fn running() -> MutexGuard<'static, Option<Vec<u32>>> {
    RUNNING.lock().expect("nothing panics under this lock")
}

/// A shell command in a process group of its own, so that [`Running::kill`] reaches all that it starts.
pub fn shell(command: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).process_group(0);
    shell
}

pub struct Running {
    pub child: Child,
}

impl Running {
    pub fn start(command: &mut Command) -> io::Result<Running> {
        let mut running = running();
        let ids = running.as_mut().ok_or_else(|| io::Error::other("eggvn is about to end"))?;
        let child = command.spawn()?;
        ids.push(child.id());
        Ok(Running { child })
    }

    /// Ends a child that has not been waited for, and its process group if it leads one.
    pub fn kill(&mut self) -> io::Result<()> {
        kill_with_group(self.child.id());
        self.child.wait().map(drop)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(ids) = running().as_mut() {
            ids.retain(|&id| id != self.child.id());
        }
    }
}

/// Ends every child and lets no other start, for a command that is itself about to end.
pub fn kill_all() {
    running().take().into_iter().flatten().for_each(kill_with_group);
}

fn kill_with_group(id: u32) {
    // SAFETY: neither call touches memory. Until the child is reaped, nothing else can have its number.
    unsafe {
        libc::killpg(id.cast_signed(), libc::SIGKILL);
        libc::kill(id.cast_signed(), libc::SIGKILL);
    }
}
