//! Builds each file of `benches/programs` as one module with a `main`.
//!
//! A program includes the whole source of the library that it drives. SQLite and Lua come from
//! crates.io, and the others from the system's packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

pub type Result<T, E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

const PACKAGES: &str = "llvm-22 clang-22 valgrind duktape-dev libstb-dev libxxhash-dev nlohmann-json3-dev";

const CRATES: &str = r#"
    package = { name = "sources", edition = "2024" }
    lib = { path = "none.rs" }
    workspace = {}
    dependencies = { libsqlite3-sys = "=0.41.0", lua-src = "=551.1.1" }"#;
const INCLUDES: [&str; 3] = ["libsqlite3-sys/sqlite3", "lua-src/lua-5.4.9", "/usr/share/duktape"];

const INLINE_TO_SSA: &str = "function(lower-expect,sroa),cgscc(inline,function(sroa)),globaldce";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// Inlined and in SSA form, but otherwise as the front end left it
    Ssa,
    /// After LLVM's -O2
    O2,
    /// As `ssa`, with debug information
    Debug,
    /// As `ssa`, with a profiling call where each function, inlined or not, is entered and left
    Hooks,
}

#[derive(clap::Parser)]
pub struct Corpus {
    #[arg(long, default_value = "ssa")]
    pub form: Form,
    /// Where the modules are built and kept
    #[arg(long = "corpus", value_name = "FOLDER", default_value = "target/corpus")]
    folder: PathBuf,
}

/// What a command prints, if it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let ended = command.output().map_err(|cause| format!("{program}: {cause}; the benchmarks need {PACKAGES}"))?;
    if !ended.status.success() {
        return Err(format!("{program} ended with {}\n{}", ended.status, String::from_utf8_lossy(&ended.stderr)).into());
    }
    Ok(String::from_utf8(ended.stdout)?)
}

pub fn name_of(value: impl clap::ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().into()
}

impl Corpus {
    /// The name and module of each program in `only`, or of all. A module that is there is kept.
    pub fn build(&self, only: &[String]) -> Result<Vec<(String, PathBuf)>> {
        let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs"))?.flatten();
        let named = files.filter_map(|file| Some((file.path().file_stem()?.to_str()?.to_owned(), file.path())));
        let mut sources: Vec<_> = named.filter(|(name, _)| only.is_empty() || only.contains(name)).collect();
        if let Some(unknown) = only.iter().find(|&wanted| sources.iter().all(|(name, _)| name != wanted)) {
            return Err(format!("benches/programs has no program `{unknown}`").into());
        }
        sources.sort();
        self.fetch_crates()?;
        let build = |(name, source): (String, PathBuf)| {
            let module = self.folder.join(format!("{name}.{}.ll", name_of(self.form)));
            if !module.exists() {
                eprintln!("building {}", module.display());
                self.compile(&source, &module).map_err(|cause| format!("{cause}The programs need {PACKAGES}"))?;
            }
            Ok((name, module))
        };
        sources.into_par_iter().map(build).collect()
    }

    fn fetch_crates(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        if !self.folder.join("sources").exists() {
            let scratch = tempfile::tempdir_in(&self.folder)?;
            fs::write(scratch.path().join("Cargo.toml"), CRATES)?;
            output(Command::new(env!("CARGO")).args(["vendor", "--respect-source-config"]).current_dir(&scratch))?;
            fs::rename(scratch.path().join("vendor"), self.folder.join("sources"))?;
        }
        Ok(())
    }

    fn compile(&self, source: &Path, module: &Path) -> Result<()> {
        let scratch = tempfile::tempdir_in(&self.folder)?;
        let (raw, done) = (scratch.path().join("raw.ll"), scratch.path().join("done.ll"));
        let is_rust = source.extension().is_some_and(|extension| extension == "rs");
        let mut front_end = Command::new(if is_rust { "rustc" } else { "clang-22" });
        if is_rust {
            front_end.args(["--edition=2021", "--emit=llvm-ir", "-Copt-level=2", "-Cno-prepopulate-passes"]);
            front_end.args(["-Ccodegen-units=1", "-Cprefer-dynamic"]);
        } else {
            front_end.args(["-S", "-emit-llvm", "-O2", "-Xclang", "-disable-llvm-passes", "-DNDEBUG", "-w"]);
            front_end.args(INCLUDES.map(|folder| format!("-I{}", self.folder.join("sources").join(folder).display())));
        }
        output(front_end.args((self.form == Form::Debug).then_some("-g")).arg(source).arg("-o").arg(&raw))?;
        let passes = match self.form {
            Form::Ssa | Form::Debug => INLINE_TO_SSA.into(),
            Form::O2 => "default<O2>".into(),
            Form::Hooks => {
                fs::write(&raw, with_hooks(&fs::read_to_string(&raw)?))?;
                format!("function(ee-instrument),{INLINE_TO_SSA}")
            }
        };
        output(Command::new("opt-22").args(["-S", "-passes", &passes, "-o"]).args([&done, &raw]))?;
        Ok(fs::rename(done, module)?)
    }
}

/// Asks `ee-instrument` for hooks that return and touch no memory of the program's.
fn with_hooks(module: &str) -> String {
    let (enter, exit) = ("__cyg_profile_func_enter", "__cyg_profile_func_exit");
    let request = format!(r#"{{ "instrument-function-entry"="{enter}" "instrument-function-exit"="{exit}""#);
    let lines = module.split_inclusive('\n');
    let lines = lines.map(|line| line.replacen('{', &request, usize::from(line.starts_with("attributes #"))));
    let declare =
        |hook| format!("declare void @{hook}(ptr, ptr) nounwind willreturn memory(inaccessiblemem: readwrite)\n");
    lines.chain([enter, exit].map(declare)).collect()
}
