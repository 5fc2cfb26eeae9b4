//! `eggvn run`

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use super::{FOUND, files};
use crate::interp::{Options, Program, Run, Stop, Val};
use crate::ir::{Function, Type};
use crate::{Error, text};

/// What a shell reports of a process that called `abort`.
const ABORTED: u8 = 134;

#[derive(clap::Args)]
pub struct Args {
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// Call this function on the arguments and print its result, in place of running `main`
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// For `main`, its `argv`. For `--function`: numbers, `true`, `false`, `null`, `undef` or `poison`
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Stop after this many instructions
    #[arg(long, value_name = "N", default_value_t = 1_000_000_000)]
    steps: u64,
    /// Print the executed operations, by opcode and by function, to standard error
    #[arg(long)]
    stats: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let module = files::read_module(&args.input)?;
    let (program, ctx) = (Program::new(&module), &module.ctx);
    let name = args.function.as_deref().map_or("main", |name| name.trim_start_matches('@'));
    let func = program.function(name).or_else(|| program.function(&format!("\"{name}\"")));
    let func = func.ok_or_else(|| Error::new(format_args!("{} defines no function @{name}", ctx.origin)))?;
    let options = Options { steps: args.steps, open_world: false, ..Options::default() };
    let run = match args.function {
        Some(_) => program.run(func, &parse_arguments(func, &args.arguments)?, options),
        None => program.run_main(func, &[vec![ctx.origin.clone()], args.arguments].concat(), options),
    };
    files::print(&run.stdout)?;
    _ = io::stderr().write_all(&run.stderr);
    if args.stats {
        print_counts(&run);
    }

    let located = |stop: &Stop| match &run.place {
        Some((name, offset)) => Error::at(&ctx.origin, &ctx.source, *offset, format_args!("@{name} {stop}")),
        None => Error::new(format_args!("{}: @{name} {stop}", ctx.origin)),
    };
    let result_type = func.signature().result;
    let status = match &run.end {
        Ok(_) if result_type == Type::Void => 0,
        Ok(Val::Bits(status)) if args.function.is_none() => status.zext_or_trunc(8).to_u64().unwrap_or(0) as u8,
        Ok(result) if args.function.is_none() => {
            files::tell(format_args!("{}: @main returns {result}, which is no exit status", ctx.origin));
            FOUND
        }
        Ok(result) => files::print(result.show(ctx, result_type) + "\n").map(|()| 0)?,
        Err(Stop::Exit(status)) => *status as u8,
        Err(stop @ (Stop::Abort | Stop::Undefined(_))) => {
            files::tell(located(stop));
            if *stop == Stop::Abort { ABORTED } else { FOUND }
        }
        Err(stop) => return Err(located(stop)),
    };
    Ok(status.into())
}

fn parse_arguments(func: &Function, words: &[String]) -> Result<Vec<Val>, Error> {
    let types = &func.signature().params;
    let type_name = |ty: &Type| text::type_name(&func.ctx, *ty);
    if words.len() != types.len() {
        let (name, types) = (func.name(), types.iter().map(type_name).collect::<Vec<_>>().join(", "));
        return Err(Error::new(format_args!("@{name} takes ({types}), but was given ({})", words.join(", "))));
    }
    let parse = |(word, ty): (&String, &Type)| {
        Val::parse(word, *ty).ok_or_else(|| Error::new(format_args!("`{word}` is no value of type {}", type_name(ty))))
    };
    words.iter().zip(types).map(parse).collect()
}

fn print_counts(run: &Run) {
    let (mut opcodes, mut functions) = (BTreeMap::<String, u64>::new(), BTreeMap::new());
    for ((function, opcode), count) in &run.counts {
        *opcodes.entry(opcode.to_string()).or_default() += count;
        *functions.entry(format!("@{function}")).or_default() += count;
    }
    files::tell(format_args!("{:>12}  operations", run.operations()));
    for (name, count) in opcodes.iter().chain(&functions) {
        files::tell(format_args!("{count:>12}  {name}"));
    }
}
