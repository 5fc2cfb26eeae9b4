//! `eggvn plugin`: names the pass plugin, or with `--serve` is the process behind it.
//!
//! The plugin (`plugin/server.h`) sends three texts and gets two back. Each text is a length, in eight
//! bytes of the machine's order, and that many bytes. The first of an answer is `ok` or `error`.
//!
//! | Question | Second text | Third text | Answer |
//! |---|---|---|---|
//! | `optimize` | The passes, or nothing for those of `EGGVN_FLAGS` | A module | The module, or nothing if it is unchanged |
//! | `gvn` | | | `keep` or `replace` |

use std::collections::hash_map::{Entry, HashMap};
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::environment::{self, Parsed};
use super::{files, opt};
use crate::{Error, Pipeline, Report, toolchain};

/// What runs where `gvn` does, unless `EGGVN_FLAGS` names passes.
const LIKE_GVN: &str = "egraph,pre";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  opt -load-pass-plugin=\"$(eggvn plugin)\" -passes='sroa,eggvn<egraph+pre>' in.ll
  EGGVN_FLAGS=--replace-gvn clang -O2 -fpass-plugin=\"$(eggvn plugin)\" main.c")]
pub struct Args {
    /// The `opt` or `clang` that is to load it [default: EGGVN_CLANG, or else the newest `opt` on the PATH]
    #[arg(long = "for", value_name = "PROGRAM")]
    tool: Option<PathBuf>,
    #[arg(long, hide = true, conflicts_with = "tool")]
    serve: bool,
}

#[derive(clap::Parser)]
struct Flags {
    #[command(flatten)]
    options: opt::Options,
    /// Run in the place of `gvn`, and not just before it
    #[arg(long)]
    replace_gvn: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    if args.serve {
        serve()?;
    } else {
        let tool = args.tool.or_else(environment::clang).map_or_else(|| toolchain::find("opt"), Ok)?;
        files::print([toolchain::plugin::path(&tool)?.as_os_str().as_encoded_bytes(), b"\n"].concat())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn serve() -> Result<(), Error> {
    let broken = |cause| Error::new(format_args!("eggvn has lost its plugin: {cause}"));
    let mut input = io::stdin().lock();
    // Bad flags are the answer to the first question, so that LLVM reports them.
    let mut server = Server::new();
    while !input.fill_buf().map_err(broken)?.is_empty() {
        let mut next = || receive(&mut input).map_err(broken);
        let (question, passes, module) = (next()?, next()?, next()?);
        let answer = match &mut server {
            Ok(server) if question == b"gvn" => Ok(if server.flags.replace_gvn { "replace" } else { "keep" }.into()),
            Ok(server) => server.optimize(&String::from_utf8_lossy(&passes), module),
            Err(refusal) => Err(refusal.clone()),
        };
        match answer {
            Ok(text) => send(["ok", &text]),
            Err(error) => send(["error", &error.to_string()]),
        }
        .map_err(broken)?;
    }
    server.map_or(Ok(()), Server::finish)
}

fn receive(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    input.read_exact(&mut length)?;
    let (length, mut text) = (u64::from_ne_bytes(length), Vec::new());
    let copied = io::copy(&mut io::Read::take(input, length), &mut text)?;
    if copied == length { Ok(text) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn send(texts: [&str; 2]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    for text in texts {
        output.write_all(&(text.len() as u64).to_ne_bytes())?;
        output.write_all(text.as_bytes())?;
    }
    output.flush()
}

struct Server {
    flags: Flags,
    pipelines: HashMap<String, Pipeline>,
    /// Of all functions so far.
    report: Report,
    reading: Duration,
    writing: Duration,
}

impl Server {
    fn new() -> Result<Server, Error> {
        let Parsed::<Flags> { mut flags, names_passes } = environment::flags()?;
        if !names_passes {
            flags.options.passes = LIKE_GVN.into();
        }
        if flags.options.stats_json.iter().chain(&flags.options.remarks).any(|path| files::is_standard(path)) {
            return Err(Error::new("EGGVN_FLAGS: a report of the plugin needs a file, or /dev/stderr, and not `-`"));
        }
        // Functions come one at a time.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        pool.map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))?;
        let report = Report { functions: Vec::new() };
        Ok(Server { flags, pipelines: HashMap::new(), report, reading: Duration::ZERO, writing: Duration::ZERO })
    }

    fn optimize(&mut self, passes: &str, module: Vec<u8>) -> Result<String, Error> {
        let options = &self.flags.options;
        // `opt` splits its own list at every comma, so that of `eggvn<...>` has `+` in its place.
        let passes = if passes.is_empty() { options.passes.clone() } else { passes.replace('+', ",") };
        let pipeline = match self.pipelines.entry(passes) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let pipeline = options.pipeline_for(new.key())?;
                if pipeline.needs_whole_module() {
                    return Err(Error::new(format_args!(
                        "`{}` needs a whole module, and the plugin has one function",
                        new.key()
                    )));
                }
                new.insert(pipeline)
            }
        };
        // The plugin sends no module when it only wants the list checked.
        if module.is_empty() {
            return Ok(String::new());
        }
        let start = Instant::now();
        let mut module = crate::read("<excerpt>", module)?;
        let before = crate::write(&module);
        self.reading += start.elapsed();
        self.report.functions.extend(pipeline.run(&mut module)?.functions);
        let start = Instant::now();
        let after = crate::write(&module);
        self.writing += start.elapsed();
        Ok(if after == before { String::new() } else { after })
    }

    fn finish(self) -> Result<(), Error> {
        self.flags.options.write_reports(&self.report)?;
        self.flags.options.print_reports(&self.report, self.reading, self.writing);
        Ok(())
    }
}
