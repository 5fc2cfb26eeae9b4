//! A running program that answers each line with a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::Error;
use crate::toolchain::Running;

/// The longest answer, in bytes.
const MAX_LINE: u64 = 1 << 28;
/// How much of a failed program's standard error is shown, in bytes from its end.
const MESSAGES: u64 = 2000;
/// How long a program gets to end by itself, once a pipe to it is closed.
const GRACE: Duration = Duration::from_millis(500);

pub struct Session {
    program: Running,
    /// `None` closes the program's input.
    questions: Option<Sender<Vec<u8>>>,
    answers: Receiver<Vec<u8>>,
    stderr: File,
}

impl Session {
    pub fn start(command: Command) -> Result<Session, Error> {
        Session::spawn(command).map_err(|cause| Error::new(format_args!("cannot start: {cause}")))
    }

    /// Each pipe has a thread, so that a program that neither reads nor writes blocks only those.
    fn spawn(mut command: Command) -> io::Result<Session> {
        let stderr = tempfile::tempfile()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone()?);
        let mut program = Running::start(&mut command)?;
        let (mut stdin, stdout) = program.child.stdin.take().zip(program.child.stdout.take()).expect("both are piped");
        let (questions, to_write) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(&line)));
        let (were_read, answers) = mpsc::sync_channel(0);
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            loop {
                let mut line = Vec::new();
                let length = stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).unwrap_or(0);
                if length == 0 || were_read.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Session { program, questions: Some(questions), answers, stderr })
    }

    pub fn ask(&mut self, line: Vec<u8>, timeout: Duration) -> Result<Vec<u8>, Error> {
        // If the program has closed its input, the missing answer shows it.
        _ = self.questions.as_ref().map(|questions| questions.send(line));
        let cause = match self.answers.recv_timeout(timeout) {
            Ok(answer) => return Ok(answer),
            Err(RecvTimeoutError::Timeout) => format!("timed out after {timeout:?}; it must flush each answer"),
            Err(RecvTimeoutError::Disconnected) => match self.program.child.wait_timeout(GRACE) {
                Ok(Some(status)) => format!("ended with {status}, and gave no answer"),
                _ => "closed its output, and gave no answer".into(),
            },
        };
        let messages = self.last_messages().unwrap_or_default();
        Err(Error::new(format!("{cause}\n{}", String::from_utf8_lossy(&messages)).trim_end()))
    }

    fn last_messages(&mut self) -> io::Result<Vec<u8>> {
        let mut messages = Vec::new();
        self.stderr.seek(SeekFrom::Start(self.stderr.metadata()?.len().saturating_sub(MESSAGES)))?;
        (&self.stderr).take(MESSAGES).read_to_end(&mut messages).map(|_| messages)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.questions = None;
        if !matches!(self.program.child.wait_timeout(GRACE), Ok(Some(_))) {
            _ = self.program.kill();
        }
    }
}
