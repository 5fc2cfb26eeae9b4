//! What the tests share: running eggvn and outside tools, and scratch folders.
//!
//! A tool that is missing fails the test. `tests/run` installs them all.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const EGGVN: &str = env!("CARGO_BIN_EXE_eggvn");

/// A path from the root of the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it, and 124 if it hung.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Standard output if the program succeeded, and otherwise its complaint.
    pub fn result(self) -> Result<String, String> {
        match self.status {
            Some(0) => Ok(self.stdout),
            status => Err(format!("ended with {status:?}\n{}", self.stderr)),
        }
    }

    /// Standard output, of a program that has to succeed.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Standard error, of an eggvn that has to refuse its input or usage.
    #[track_caller]
    pub fn refused(self) -> String {
        assert_eq!(self.status, Some(2), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// A command that is ended if it hangs. It starts in the root of the repository, and keeps out of the user's cache.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new("timeout");
    command.arg("120").arg(program).current_dir(repo(""));
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// Runs `command` with `input` as its standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
    let output = command.stdin(stdin).output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn tool(program: &str, args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    run(command(program).args(args), input)
}

pub fn eggvn(args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    tool(EGGVN, args, input)
}

/// The path of a program of `examples/`. Only a run of all tests builds those by itself.
pub fn example(name: &str) -> String {
    let build = ["build", "--offline", "--message-format=json", "--example", name];
    let messages = run(Command::new(env!("CARGO")).current_dir(repo("")).args(build), "").ok();
    let mut messages = messages.lines().rev().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    messages.find_map(|message| Some(message["executable"].as_str()?.to_owned())).unwrap()
}

/// `module` after these passes, each of which is verified.
#[track_caller]
pub fn optimize(passes: &str, module: impl AsRef<[u8]>) -> String {
    eggvn(&["opt", "-", "--verify-each", "--passes", passes], module).ok()
}

/// `module` as LLVM prints it, if LLVM finds it valid.
pub fn reprint(module: impl AsRef<[u8]>) -> Outcome {
    tool("opt-22", &["-S", "-passes=verify"], module)
}

/// Runs the `main` of `module` under LLVM's JIT.
pub fn lli(module: &str) -> Outcome {
    tool("lli-22", &[], module)
}

/// A folder that is removed at the end of a test.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// The full path of `name`, or of the folder itself for `""`.
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    /// Returns the file's full path.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        fs::create_dir_all(Path::new(&path).parent().unwrap()).and_then(|()| fs::write(&path, contents)).unwrap();
        path
    }

    /// A shell script. Another process writes it, as a file that any thread has open cannot be run.
    pub fn script(&self, name: &str, body: &str) -> String {
        tool("install", &["/dev/stdin", &self.path(name)], format!("#!/bin/sh\n{body}\n")).ok();
        self.path(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

/// The `.ll` files in a folder of the repository and below it, sorted.
pub fn ir_files(folder: &str) -> Vec<PathBuf> {
    let (mut files, mut waiting) = (Vec::new(), vec![repo(folder)]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "ll") {
            files.push(path);
        }
    }
    files.sort();
    files
}
