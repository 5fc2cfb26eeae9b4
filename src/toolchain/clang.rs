//! What clang's driver would run for a command line, as `clang -###` tells it.
//!
//! The driver has then dealt with languages, response files, the names of outputs and thousands of
//! flags, so that nothing here has to know them. Any word may be a flag's value, as the `-v` of
//! `-target-feature -v` is, so the words of a job are told by their place.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::Error;

/// The flags by which `clang -cc1` is asked for code.
const GENERATES_CODE: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];
/// The flags that name a file which the code generator writes.
const OUTPUTS: [&str; 4] = ["-o", "-split-dwarf-output", "-stack-usage-file", "-opt-record-file"];
/// The flags whose values, with the triple, decide the data layout.
const TARGET: [&str; 3] = ["-target-cpu", "-target-feature", "-target-abi"];
/// A line of the banner of every clang, whatever its vendor calls it.
const BANNER: &str = "\nInstalledDir: ";

/// Where a job is cut, in relation to LLVM's passes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    Before,
    After,
}

pub struct Plan {
    pub jobs: Vec<Job>,
    /// The driver's own warnings, and under `-v` its version.
    pub messages: Vec<String>,
    pub is_verbose: bool,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Job(Vec<OsString>);

impl Plan {
    /// The jobs pass their results on through files in `scratch`. There are none if the driver
    /// refuses the arguments, or answers them by itself.
    pub fn new(clang: &Path, args: &[OsString], scratch: &Path) -> Result<Plan, Error> {
        let ask = |question: &str, args: &[OsString]| -> Result<Output, Error> {
            let mut driver = Command::new(clang);
            let output = driver.arg(question).args(args).env("TMPDIR", scratch).stdin(Stdio::null()).output();
            output.map_err(|cause| super::cannot_run(&driver, cause))
        };
        let answer = ask("-###", args)?;
        if !mentions(&answer.stderr, BANNER) && !mentions(&ask("--version", &[])?.stdout, BANNER) {
            return Err(Error::new(format_args!("`{}` is not a clang; EGGVN_CLANG has to name one", clang.display())));
        }
        if !answer.status.success() || args.iter().any(|arg| arg == "-###") {
            return Ok(Plan { jobs: Vec::new(), messages: Vec::new(), is_verbose: false });
        }
        let (jobs, mut messages) = read_answer(&answer.stderr);
        // Only the driver knows whether a `-v` is a flag. If it is, any other answer has the banner too.
        let is_verbose = jobs.iter().any(|job| job.0.iter().any(|word| word == "-v"))
            && mentions(&ask("-ccc-print-phases", args)?.stderr, BANNER);
        messages.retain(|line| is_verbose || line.contains("warning: ") || line.contains("note: "));
        Ok(Plan { jobs, messages, is_verbose })
    }

    /// Whether the plan links C++ code, which needs its runtime library. One command serves as `CC`
    /// and as `CXX`, so only the inputs can tell.
    pub fn links_cxx(&self, args: &[OsString]) -> bool {
        let Some(linker) = self.jobs.iter().find(|job| job.is_linker()) else { return false };
        if self.jobs.iter().filter_map(Job::language).any(|language| language.contains("c++")) {
            return true;
        }
        // The driver names its own start-up files by absolute paths; a response file hides the user's.
        let has_response_file = args.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"@"));
        let is_input = |word: &&OsString| {
            Some(word.as_os_str()) != linker.output()
                && (has_response_file || args.contains(word))
                && Path::new(word).is_file()
        };
        let inputs: Vec<&OsString> = linker.0[1..].iter().filter(is_input).collect();
        !inputs.is_empty() && has_cxx_symbols(&inputs)
    }
}

/// The jobs in what `-###` prints, and its other lines.
fn read_answer(text: &[u8]) -> (Vec<Job>, Vec<String>) {
    let (mut jobs, mut messages, mut job) = (Vec::new(), Vec::new(), Vec::new());
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        if line.starts_with(b" \"") || !job.is_empty() {
            // A job goes on for as long as a quote is open.
            job.extend(line);
            if let Some(words) = shlex::bytes::split(&job) {
                jobs.push(Job(words.into_iter().map(OsString::from_vec).collect()));
                job.clear();
            }
        } else {
            messages.push(String::from_utf8_lossy(line).trim_end().into());
        }
    }
    (jobs, messages)
}

fn mentions(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

fn has_cxx_symbols(files: &[impl AsRef<OsStr>]) -> bool {
    let Ok(nm) = super::find("llvm-nm").or_else(|_| super::find("nm")) else { return false };
    // It also fails for what is no object, such as a linker script, but lists the others.
    let Ok(listing) = Command::new(nm).args(files).output() else { return false };
    [" _Z", " __Z", "__gxx_personality", "__cxa_guard"].iter().any(|mark| mentions(&listing.stdout, mark))
}

impl Job {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }

    pub fn words(&self) -> &[OsString] {
        &self.0
    }

    /// Whether clang itself does this job, and so says why it failed.
    pub fn is_clang(&self) -> bool {
        self.0.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"-cc1"))
    }

    pub fn is_linker(&self) -> bool {
        let program = Path::new(&self.0[0]).file_name().unwrap_or_default().to_string_lossy();
        program.split(['-', '.']).any(|part| matches!(part, "ld" | "ld64" | "lld" | "mold" | "link"))
    }

    /// The position of the value of the last `flag`.
    fn value_of(&self, flag: &str) -> Option<usize> {
        Some(self.0[..self.0.len() - 1].iter().rposition(|word| word == flag)? + 1)
    }

    pub fn output(&self) -> Option<&OsStr> {
        match &self.0[..] {
            [.., o, output, x, _, _] if self.is_clang() && o == "-o" && x == "-x" => Some(output),
            _ => Some(&self.0[self.value_of("-o")?]),
        }
    }

    /// Of the source that this job compiles.
    pub fn language(&self) -> Option<&str> {
        match &self.0[..] {
            [.., x, language, _] if self.is_clang() && x == "-x" => language.to_str(),
            _ => None,
        }
    }

    /// This job, if it generates code.
    pub fn as_compilation(&self) -> Option<Compilation<'_>> {
        let [.., o, _, _, _, _] = &self.0[..] else { return None };
        let head = self.0.iter().position(|word| word == "-main-file-name")?;
        let action = self.0[..head].iter().position(|word| GENERATES_CODE.iter().any(|flag| word == flag))?;
        (self.language().is_some() && o == "-o").then_some(Compilation { job: self, head, action })
    }

    /// Makes `flag`, if the job has it, name `path`.
    fn redirect(&mut self, flag: &str, path: &Path) {
        if let Some(at) = self.value_of(flag) {
            self.0[at] = path.into();
        }
    }
}

/// A job of the form `clang -cc1 HEAD... -main-file-name ... -o OUTPUT -x LANGUAGE SOURCE`.
pub struct Compilation<'a> {
    job: &'a Job,
    /// The end of the head, which says what kind of job it is and holds no word of the user's.
    head: usize,
    /// The position of the flag that asks for code.
    action: usize,
}

impl Compilation<'_> {
    pub fn source(&self) -> &Path {
        Path::new(&self.job.0[self.job.0.len() - 1])
    }

    /// What tells it from other compilations. The output may be a temporary file.
    pub fn words_but_output(&self) -> [&[OsString]; 2] {
        let output = self.job.0.len() - 4;
        [&self.job.0[..output], &self.job.0[output + 1..]]
    }

    /// Whether the linker is going to optimize the code.
    pub fn is_for_lto(&self) -> bool {
        self.job.0[..self.head].iter().any(|word| word.as_encoded_bytes().starts_with(b"-flto="))
    }

    /// Whether clang runs LLVM's optimizer at all.
    pub fn is_optimized(&self) -> bool {
        let is_level = |word: &&str| {
            word.strip_prefix("-O")
                .is_some_and(|it| matches!(it, "" | "0" | "1" | "2" | "3" | "s" | "z" | "g" | "fast"))
        };
        let level = self.job.0.iter().filter_map(|word| word.to_str()).rfind(is_level);
        level.is_some_and(|level| level != "-O0") && !self.job.0.iter().any(|word| word == "-disable-llvm-passes")
    }

    /// The job as it is, but that `-O0` does not forbid later optimization.
    pub fn without_optnone(&self) -> Command {
        let mut whole = self.job.command();
        whole.arg("-disable-O0-optnone");
        whole
    }

    /// The first half of the job, which writes IR to `ir`.
    pub fn front(&self, when: When, ir: &Path) -> Command {
        let mut front = self.job.clone();
        let output = front.0.len() - 4;
        front.0[self.action] = "-emit-llvm".into();
        front.0[output] = ir.into();
        let mut front = front.command();
        front.arg("-disable-O0-optnone");
        if when == When::Before {
            front.arg("-disable-llvm-passes");
        }
        front
    }

    /// The second half, which reads IR from standard input. What it must not write goes to `waste`.
    pub fn back(&self, when: When, waste: &Path) -> Command {
        let writes_summary = when == When::After && self.is_for_lto() && self.job.0[self.action] == "-emit-llvm-bc";
        let mut back = if writes_summary { self.as_bitcode_writer() } else { self.job.clone() };
        back.0.truncate(back.0.len() - 2);
        back.0.extend(["ir".into(), "-".into()]);
        // Text cannot be read without its names.
        back.0.extract_if(..self.head, |word| word == "-discard-value-names").for_each(drop);
        // The front end has said all there is to say of flags.
        back.0.push("-Wno-unknown-warning-option".into());
        if when == When::After && !writes_summary {
            back.0.push("-disable-llvm-passes".into());
            // The record of LLVM's passes is the one to keep.
            back.redirect("-opt-record-file", waste);
        }
        back.command()
    }

    /// The job at `-O0`, and without the flags that would instrument the code a second time.
    /// `-disable-llvm-passes` would also leave out the summary, and so turn ThinLTO into full LTO.
    fn as_bitcode_writer(&self) -> Job {
        let (head, rest) = self.job.0.split_at(self.head);
        let (flags, files) = rest.split_at(rest.len() - 5);
        let target = flags.windows(2).filter(|pair| TARGET.iter().any(|flag| pair[0] == *flag)).flatten();
        Job(head.iter().chain(target).chain([&"-O0".into()]).chain(files).cloned().collect())
    }

    /// The job in one piece, for its messages alone: the code goes to `waste`.
    pub fn rehearsal(&self, waste: &Path) -> Command {
        let mut whole = self.job.clone();
        OUTPUTS.iter().for_each(|flag| whole.redirect(flag, waste));
        whole.command()
    }
}
