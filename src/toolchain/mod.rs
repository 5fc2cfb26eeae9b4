//! Finds and runs outside programs: clang, LLVM's tools, the SMT solver.

#[cfg(feature = "cli")]
pub mod alive;
mod cache;
pub mod clang;
mod groups;
pub mod native;
pub mod plugin;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::Duration;

use wait_timeout::ChildExt;

pub use self::cache::cache_folder;
pub use self::groups::{Running, kill_all, shell};
use crate::Error;

/// The program `name` on the `PATH`. Where LLVMs are installed side by side, as `opt-19` and
/// `opt-22`, the newest is taken, since a plain `opt` is often the oldest.
pub fn find(name: &str) -> Result<PathBuf, Error> {
    let version = |file: &OsStr| file.to_str()?.strip_prefix(name)?.strip_prefix('-')?.parse::<u32>().ok();
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let files = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let newest = files.filter_map(|file| version(&file.file_name())).max();
    (newest.and_then(|version| which::which(format!("{name}-{version}")).ok()))
        .or_else(|| which::which(name).ok())
        .ok_or_else(|| Error::new(format_args!("`{name}` is needed, but it is not on the PATH")))
}

/// The program `name` of the same LLVM as `tool`.
pub fn beside(tool: &Path, name: &str) -> Result<PathBuf, Error> {
    let real = which::which(tool).ok().and_then(|tool| tool.canonicalize().ok());
    let found = real.map(|tool| tool.with_file_name(name)).filter(|program| program.is_file());
    let tool = tool.display();
    found.ok_or_else(|| Error::new(format_args!("`{name}` is needed, but it is not installed beside `{tool}`")))
}

/// Runs `command` on `input`, and collects its output whatever its exit status.
///
/// It fails if the program cannot start, or is still running after `timeout`, when it is killed.
pub fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Output, Error> {
    let outcome = run_through_files(command, input, timeout);
    let program = command.get_program().display();
    match outcome {
        Ok(Some(output)) => Ok(output),
        Ok(None) => Err(Error::new(format_args!("`{program}` timed out after {timeout:?}"))),
        Err(cause) => Err(cannot_run(command, cause)),
    }
}

/// Runs `command` on our own standard streams, and returns its exit status. A signal is an error.
pub fn status(command: &mut Command) -> Result<u8, Error> {
    let status = command.status().map_err(|cause| cannot_run(command, cause))?;
    exit_code(command, status)
}

/// Like [`status`], but what the program writes to standard error is added to `messages`.
pub fn status_and_messages(command: &mut Command, messages: &mut Vec<u8>) -> Result<u8, Error> {
    let output = command.stderr(Stdio::piped()).spawn().and_then(Child::wait_with_output);
    let output = output.map_err(|cause| cannot_run(command, cause))?;
    messages.extend(output.stderr);
    exit_code(command, output.status)
}

fn exit_code(command: &Command, status: ExitStatus) -> Result<u8, Error> {
    let code = status.code().map(|code| u8::try_from(code).unwrap_or(u8::MAX));
    code.ok_or_else(|| Error::new(format_args!("`{}` ended with {status}", command.get_program().display())))
}

fn cannot_run(command: &Command, cause: io::Error) -> Error {
    Error::new(format_args!("cannot run `{}`: {cause}", command.get_program().display()))
}

/// Like [`run`], but it returns standard output alone, and an exit status other than 0 is an error.
pub fn output(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Vec<u8>, Error> {
    let Output { status, stdout, stderr } = run(command, input, timeout)?;
    if status.success() {
        return Ok(stdout);
    }
    let (program, messages) = (command.get_program().display(), String::from_utf8_lossy(&stderr));
    Err(Error::new(format_args!("`{program}` failed with {status}: {}", messages.trim_end())))
}

/// Unlike pipes, files cannot fill up, nor be held open by what the program leaves behind.
fn run_through_files(command: &mut Command, input: &[u8], timeout: Duration) -> io::Result<Option<Output>> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut running = Running::start(command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?))?;
    let Some(status) = running.child.wait_timeout(timeout)? else {
        return running.kill().map(|()| None);
    };
    let contents = |mut file: File| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
    };
    Ok(Some(Output { status, stdout: contents(stdout)?, stderr: contents(stderr)? }))
}
