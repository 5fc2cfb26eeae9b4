//! Measures eggvn beside LLVM on real programs. `docs/benchmarks.md` gives the method.
//!
//! It uses nothing of eggvn but its command line, so that no figure rests on eggvn's own counting.

mod contender;
mod counts;
mod programs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use rayon::prelude::*;

use contender::Contender;
use programs::{Corpus, Result, name_of};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench corpus --", about = "Measures eggvn beside LLVM on real programs")]
struct Args {
    /// `eggvn`, `eggvn:PASSES [FLAG]...`, `llvm:PASSES`, or one of LLVM's lists among the defaults; each may follow a `LABEL=`
    #[arg(default_values = ["gvn", "early-cse", "newgvn", "combined", "scalar", "O2", "eggvn:egraph", "eggvn"])]
    contenders: Vec<Contender>,
    #[arg(long, value_delimiter = ',', default_value = "size,executed,native,cpu,wall,memory")]
    figures: Vec<Figure>,
    /// The programs to measure, by name [default: all]
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    only: Vec<String>,
    #[command(flatten)]
    corpus: Corpus,
    /// How often each command is timed
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The program to measure, if not the one just built
    #[arg(long, value_name = "FILE", default_value = env!("CARGO_BIN_EXE_eggvn"), hide_default_value = true)]
    eggvn: PathBuf,
    /// Also write one row for each program, contender and figure
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Figure {
    /// Operations in the text
    Size,
    /// Operations executed
    Executed,
    /// Machine instructions executed
    Native,
    /// The optimizer's processor time in seconds, summed over threads
    Cpu,
    /// Its elapsed time in seconds
    Wall,
    /// Its peak resident memory in MiB
    Memory,
}

impl Figure {
    /// Whether it is what optimizing costs, rather than what it gains.
    fn is_cost(self) -> bool {
        self >= Figure::Cpu
    }
}

/// A program as one contender left it, or as it came.
struct Version {
    name: String,
    module: PathBuf,
    figures: BTreeMap<Figure, f64>,
}

struct Program {
    name: String,
    input: Version,
    outputs: Vec<Version>,
}

impl Program {
    /// Gains are relative to the input, and costs to the first contender.
    fn base(&self, figure: Figure) -> &Version {
        if figure.is_cost() { &self.outputs[0] } else { &self.input }
    }

    fn ratio(&self, version: &Version, figure: Figure) -> f64 {
        version.figures[&figure] / self.base(figure).figures[&figure]
    }
}

fn main() -> ExitCode {
    let args = Args::parse();
    // `cargo test --all-targets` runs every benchmark too, but without the flag.
    match if args.bench { run(&args) } else { Ok(()) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("{cause}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    // Costs come first, while nothing else runs and this process is small: a child inherits its peak memory.
    let mut programs = (args.corpus.build(&args.only)?.into_iter())
        .map(|(name, module)| optimize(args, name, module, scratch.path()))
        .collect::<Result<Vec<_>>>()?;
    for &figure in args.figures.iter().filter(|figure| !figure.is_cost()) {
        programs.par_iter_mut().try_for_each(|program| count(program, figure))?;
    }
    for &figure in &args.figures {
        print_table(&programs, figure);
    }
    args.csv.as_ref().map_or(Ok(()), |path| write_csv(path, args, &programs))
}

fn optimize(args: &Args, name: String, module: PathBuf, scratch: &Path) -> Result<Program> {
    eprintln!("optimizing {name}");
    let runs = if args.figures.iter().any(|figure| figure.is_cost()) { args.runs } else { 1 };
    let mut outputs: Vec<Version> = (args.contenders.iter().enumerate())
        .map(|(index, contender)| Version {
            name: contender.name.clone(),
            module: scratch.join(format!("{name}.{index}.ll")),
            figures: BTreeMap::new(),
        })
        .collect();
    // The contenders take turns, so that a busy spell does not fall on one alone.
    for _ in 0..runs {
        for (contender, output) in args.contenders.iter().zip(&mut outputs) {
            let costs = contender.run(&args.eggvn, &module, &output.module);
            for (figure, cost) in costs.map_err(|cause| format!("{name}, {}: {cause}", contender.name))? {
                output.figures.entry(figure).and_modify(|least| *least = least.min(cost)).or_insert(cost);
            }
        }
    }
    Ok(Program { name, input: Version { name: "input".into(), module, figures: BTreeMap::new() }, outputs })
}

/// Every output has to print what the input prints.
fn count(program: &mut Program, figure: Figure) -> Result<()> {
    eprintln!("counting {}: {}", program.name, name_of(figure));
    let mut expected = None;
    for version in [&mut program.input].into_iter().chain(&mut program.outputs) {
        let place = format!("{}, {}", program.name, version.name);
        let found = counts::measure(&version.module, figure).map_err(|cause| format!("{place}: {cause}"))?;
        let expected = expected.get_or_insert_with(|| found.prints.clone());
        if found.prints != *expected {
            return Err(format!("{place}: the program prints {:?} instead of {expected:?}", found.prints).into());
        }
        version.figures.insert(figure, found.count as f64);
    }
    Ok(())
}

fn print_table(programs: &[Program], figure: Figure) {
    let (first, base) = (&programs[0], programs[0].base(figure).name.clone());
    let names = first.outputs.iter().map(|output| output.name.clone());
    let mut rows = vec![[name_of(figure), base].into_iter().chain(names).collect::<Vec<_>>()];
    for program in programs {
        let base = format!("{:.*}", if figure.is_cost() { 3 } else { 0 }, program.base(figure).figures[&figure]);
        let ratios = program.outputs.iter().map(|output| format!("{:.3}", program.ratio(output, figure)));
        rows.push([program.name.clone(), base].into_iter().chain(ratios).collect());
    }
    let means = (0..first.outputs.len()).map(|index| {
        let logs = programs.iter().map(|program| program.ratio(&program.outputs[index], figure).ln());
        format!("{:.3}", (logs.sum::<f64>() / programs.len() as f64).exp())
    });
    rows.push(["geometric mean".into(), String::new()].into_iter().chain(means).collect());
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::ASCII_MARKDOWN).set_header(rows.remove(0)).add_rows(rows);
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(comfy_table::CellAlignment::Right));
    println!("\n{table}");
}

fn write_csv(path: &Path, args: &Args, programs: &[Program]) -> Result<()> {
    let mut csv = csv::Writer::from_path(path)?;
    csv.write_record(["version", "program", "form", "contender", "figure", "value", "ratio"])?;
    for (program, &figure) in programs.iter().flat_map(|program| args.figures.iter().map(move |it| (program, it))) {
        for version in [&program.input].into_iter().chain(&program.outputs) {
            if let Some(value) = version.figures.get(&figure) {
                let (form, ratio) = (name_of(args.corpus.form), program.ratio(version, figure));
                csv.serialize((1, &program.name, form, &version.name, figure, value, ratio))?;
            }
        }
    }
    Ok(csv.flush()?)
}
