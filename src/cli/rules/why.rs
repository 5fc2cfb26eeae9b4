//! `eggvn rules why`

use std::cmp::Reverse;
use std::fmt::Write;
use std::path::PathBuf;

use rayon::prelude::*;

use crate::Error;
use crate::cli::files;
use crate::cli::options::PipelineOptions;
use crate::ir::Function;
use crate::rules::{Outcome, Rule, Sighting};

#[derive(clap::Args)]
pub struct Args {
    /// The rule, as `eggvn rules list` names it
    name: String,
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// Look only at this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// `egraph` with options, or a list of passes that ends in it
    #[arg(long, value_name = "S", default_value = "egraph")]
    strategy: String,
    /// How many places of each kind are shown
    #[arg(long, value_name = "N", default_value_t = 10)]
    places: usize,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

pub fn run(args: Args) -> Result<(), Error> {
    args.pipeline.start_threads()?;
    let pipeline = args.pipeline.pipeline(&args.strategy)?;
    let forms: Vec<&Rule> = pipeline.rule_forms().filter(|rule| rule.name == args.name).collect();
    let Some(root) = forms.first().and_then(|rule| rule.left.op()) else {
        return Err(Error::new(format_args!("no rule called `{}` is on; `--rules FILE` adds yours", args.name)));
    };
    let module = pipeline.prepare(files::read_module(&args.input)?)?;
    let functions: Vec<&Function> = match &args.function {
        Some(name) => vec![files::function(&module, name)?],
        None => module.functions.iter().collect(),
    };
    let found: Vec<_> = functions
        .par_iter()
        .map(|&func| pipeline.sightings(&mut func.clone(), &args.name))
        .collect::<Result<_, _>>()?;
    let mut sightings: Vec<(&Function, Sighting)> = functions
        .into_iter()
        .zip(found)
        .flat_map(|(func, found)| found.into_iter().map(move |it| (func, it)))
        .collect();
    sightings.sort_by_key(|(_, sighting)| Reverse(sighting.outcome));

    let mut text: String = forms.iter().map(|rule| rule.place() + ": " + &rule.text + "\n").collect();
    if sightings.is_empty() {
        _ = writeln!(
            text,
            "It never fired. Its pattern needs the operator `{}`, which no instruction has.",
            crate::rules::spell_operator(root, Default::default())
        );
    }
    for group in sightings.chunk_by(|a, b| std::mem::discriminant(&a.1.outcome) == std::mem::discriminant(&b.1.outcome))
    {
        let places = if group.len() == 1 { "1 place".into() } else { format!("{} places", group.len()) };
        _ = match group[0].1.outcome {
            Outcome::Fired => writeln!(text, "It fired at {places}:"),
            Outcome::Matched => writeln!(text, "It matched at {places} where the instruction stays:"),
            Outcome::Missed(_) => writeln!(text, "It did not match at {places}, the nearest first:"),
        };
        for (func, Sighting { place, account, .. }) in group.iter().take(args.places) {
            _ = writeln!(text, "  @{}: {place}\n    {account}", func.name());
        }
        if group.len() > args.places {
            _ = writeln!(text, "  and {} more", group.len() - args.places);
        }
    }
    files::print(text)
}
