//! The optimizers that can be named, and what one run of each costs.

use std::path::Path;
use std::process::Command;
use std::str::FromStr;
use std::time::Instant;

use wait4::Wait4;

use crate::Figure;
use crate::programs::Result;

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// LLVM's lists that have a short name.
fn llvm_list(name: &str) -> Option<String> {
    let passes: &[&str] = match name {
        "early-cse" => &["early-cse<memssa>,adce"],
        "newgvn" => &["newgvn,adce"],
        "gvn" => &["gvn,adce"],
        // Value numbering, with the passes that bring algebra and facts about values.
        "combined" => &["sccp", COMBINE, "reassociate,correlated-propagation,newgvn", COMBINE, "adce"],
        // What -O2 does within one function, short of vectorizing.
        "scalar" => &[
            "early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg",
            COMBINE,
            "reassociate,loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),gvn,sccp",
            COMBINE,
            "jump-threading,correlated-propagation,adce,dse,simplifycfg",
            COMBINE,
        ],
        "O2" => &["default<O2>"],
        _ => return None,
    };
    Some(passes.join(","))
}

#[derive(Clone)]
pub struct Contender {
    pub name: String,
    is_eggvn: bool,
    /// The passes, then any further flags.
    words: Vec<String>,
}

impl FromStr for Contender {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Contender, Self::Err> {
        let (label, name) = text.split_once('=').filter(|(label, _)| !label.contains(':')).unwrap_or((text, text));
        let (is_eggvn, rest) = match name.split_once(':') {
            Some(("eggvn", rest)) => (true, rest.into()),
            Some(("llvm", rest)) => (false, rest.into()),
            _ if name == "eggvn" => (true, "default".into()),
            _ => (false, llvm_list(name).ok_or("eggvn's passes are written `eggvn:PASSES`, and LLVM's `llvm:PASSES`")?),
        };
        let words = shlex::split(&rest).filter(|words| !words.is_empty()).ok_or("passes or a quote are missing")?;
        Ok(Contender { name: label.into(), is_eggvn, words })
    }
}

impl Contender {
    /// The whole command is measured, from text to text.
    pub fn run(&self, eggvn: &Path, input: &Path, output: &Path) -> Result<[(Figure, f64); 3]> {
        let mut command = Command::new(if self.is_eggvn { eggvn } else { Path::new("opt-22") });
        // One vector operation would count as much as a scalar one.
        let flags =
            if self.is_eggvn { &["opt"][..] } else { &["-S", "-vectorize-loops=false", "-vectorize-slp=false"] };
        command.args(flags).arg(input).arg("-o").arg(output).arg("--passes").args(&self.words);
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        if !ended.status.success() {
            return Err(format!("the optimizer ended with {}", ended.status).into());
        }
        Ok([
            (Figure::Wall, start.elapsed().as_secs_f64()),
            (Figure::Cpu, (ended.rusage.utime + ended.rusage.stime).as_secs_f64()),
            (Figure::Memory, ended.rusage.maxrss as f64 / f64::from(1 << 20)),
        ])
    }
}
