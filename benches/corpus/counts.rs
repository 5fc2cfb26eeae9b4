//! The figures of a module that are counts. They repeat, so each is remembered under a hash of the text.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Figure;
use crate::programs::{Result, name_of, output};

/// Calls that are hints or markers, and so no operations.
const FREE_CALLEES: [&str; 8] = [
    "@llvm.lifetime.",
    "@llvm.invariant.",
    "@llvm.assume",
    "@llvm.experimental.noalias.",
    "@llvm.dbg.",
    "@llvm.pseudoprobe",
    "@llvm.returnaddress",
    "@__cyg_profile_func_",
];

/// Holds the count of executed operations, and writes it to a file at exit.
const COUNTER: &str = r#"
@bench.count = global i64 0
@bench.format = private constant [5 x i8] c"%llu\00"
@bench.file = private constant [6 x i8] c"count\00"
@bench.mode = private constant [2 x i8] c"w\00"
@bench.at_exit = constant ptr @bench.report, section ".fini_array"
define void @bench.report() {
  %file = call ptr @fopen(ptr @bench.file, ptr @bench.mode)
  %count = load i64, ptr @bench.count
  call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @bench.format, i64 %count)
  ret void
}
declare ptr @fopen(ptr, ptr)
declare i32 @fprintf(ptr, ptr, ...)
"#;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Found {
    pub count: u64,
    /// Empty if the figure needs no run.
    pub prints: String,
}

pub fn measure(module: &Path, figure: Figure) -> Result<Found> {
    let mut hasher = DefaultHasher::new();
    (fs::read(module)?, include_str!("counts.rs")).hash(&mut hasher);
    let memo = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}-{:x}", name_of(figure), hasher.finish()));
    if let Some(found) = fs::read(&memo).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(found);
    }
    // LLVM verifies the module and lays it out in its own way, on which the counting relies.
    let text = output(Command::new("opt-22").args(["-S", "-passes=verify"]).arg(module))?;
    let scratch = tempfile::tempdir()?;
    let found = match figure {
        Figure::Executed => executed(&text, scratch.path())?,
        Figure::Native => native(&text, scratch.path())?,
        _ => Found { count: text.lines().filter(|line| is_operation(line)).count() as u64, prints: String::new() },
    };
    fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    fs::write(memo, serde_json::to_vec(&found)?)?;
    Ok(found)
}

/// The first line of an instruction, from its opcode on.
fn instruction(line: &str) -> Option<&str> {
    let line = line.strip_prefix("  ")?;
    let line = if line.starts_with('%') { line.split_once(" = ")?.1 } else { line };
    line.starts_with(|first: char| first.is_ascii_lowercase()).then_some(line)
}

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

fn is_operation(line: &str) -> bool {
    instruction(line).is_some_and(|text| {
        let is_free_call = text.contains("call ") && FREE_CALLEES.iter().any(|callee| text.contains(callee));
        !is_free_call && !starts_with_any(text, &["phi ", "br label ", "alloca ", "unreachable"])
    })
}

/// Each block adds all its operations to the count when it is entered.
fn executed(text: &str, scratch: &Path) -> Result<Found> {
    let mut counted = String::new();
    // A blank line follows each block, and each function.
    for (index, block) in text.split_inclusive("\n\n").enumerate() {
        let mut operations = block.lines().filter(|line| is_operation(line)).count();
        for line in block.split_inclusive('\n') {
            let may_be_preceded = |text| !starts_with_any(text, &["phi ", "landingpad ", "alloca "]);
            if operations > 0 && instruction(line).is_some_and(may_be_preceded) {
                counted += &format!("  %bench.{index} = atomicrmw add ptr @bench.count, i64 {operations} monotonic\n");
                operations = 0;
            }
            counted += line;
        }
    }
    counted += "@bench.count = external global i64\n";
    let program = link(&[&counted, COUNTER], "-O0", scratch)?;
    let prints = output(Command::new("timeout").arg("300").arg(program).current_dir(scratch))?;
    Ok(Found { count: fs::read_to_string(scratch.join("count"))?.parse()?, prints })
}

fn native(text: &str, scratch: &Path) -> Result<Found> {
    let program = link(&[text], "-O2", scratch)?;
    let valgrind = ["900", "valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=count"];
    let prints = output(Command::new("timeout").args(valgrind).arg(program).current_dir(scratch))?;
    let profile = fs::read_to_string(scratch.join("count"))?;
    let total = profile.lines().find_map(|line| line.strip_prefix("summary:")).ok_or("valgrind gave no total")?;
    Ok(Found { count: total.trim().parse()?, prints })
}

/// `llc` runs none of `opt`'s passes, so the modules are compiled as they are.
fn link(modules: &[&str], level: &str, scratch: &Path) -> Result<PathBuf> {
    let (program, mut linker) = (scratch.join("program"), Command::new("clang++-22"));
    for (index, text) in modules.iter().enumerate() {
        let (source, object) = (scratch.join(format!("{index}.ll")), scratch.join(format!("{index}.o")));
        fs::write(&source, text)?;
        let flags = [level, "-relocation-model=pic", "-filetype=obj", "-o"];
        output(Command::new("llc-22").args(flags).args([&object, &source]))?;
        linker.arg(object);
    }
    if modules[0].contains("@rust_eh_personality") {
        let folder = output(Command::new("rustc").args(["--print", "target-libdir"]))?;
        let files = fs::read_dir(folder.trim())?.flatten().map(|file| file.path());
        linker.args(files.filter(|file| file.extension().is_some_and(|it| it == "so")));
        linker.arg(format!("-Wl,-rpath,{}", folder.trim()));
    }
    output(linker.arg("-o").arg(&program)).map(|_| program)
}
