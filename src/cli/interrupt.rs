//! What has to be tidied up when a signal ends the command.

use std::sync::Mutex;
use std::{io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

type Task = Box<dyn Fn() + Send>;

static TASKS: Mutex<Vec<Task>> = Mutex::new(Vec::new());

/// Runs `prepare`, and has the task that it gives run if a signal comes. No signal falls between the two.
pub fn guard<T>(prepare: impl FnOnce() -> io::Result<(T, Task)>) -> io::Result<T> {
    let mut tasks = TASKS.lock().expect("nothing panics under this lock");
    if tasks.is_empty() {
        watch()?;
    }
    let (prepared, task) = prepare()?;
    tasks.push(task);
    Ok(prepared)
}

fn watch() -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&it| !is_ignored(it)))?;
    thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            TASKS.lock().expect("nothing panics under this lock").iter().for_each(|task| task());
            // `make` and shells tell an interrupt from a failure by how the process ends.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// As under `nohup`. A handler would undo that, for the programs that we start too.
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: `sigaction` is plain data, and without a new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
