//! Children that may lead a process group of their own, which the terminal's signals then do not reach.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};

/// The process numbers of all that are [`Running`].
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<u32>> {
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
        let child = command.spawn()?;
        running().push(child.id());
        Ok(Running { child })
    }

    /// Ends a child that has not been waited for, and its process group if it leads one.
    pub fn kill(&mut self) -> io::Result<()> {
        kill_group(self.child.id());
        self.child.kill().and_then(|()| self.child.wait()).map(drop)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        running().retain(|&id| id != self.child.id());
    }
}

/// Ends every group, for a command that is itself about to end.
pub fn kill_groups() {
    running().iter().copied().for_each(kill_group);
}

fn kill_group(leader: u32) {
    // SAFETY: `killpg` touches no memory. Until the child is reaped, no other group can have its number.
    unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
}
