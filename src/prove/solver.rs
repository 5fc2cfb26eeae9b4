//! A conversation with z3, which runs as a child process.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use num_bigint::BigUint;
use symbolic_expressions::{Sexp, parser::parse_str};

use crate::Error;

/// The resource limit ends every query long before this. Should it not, z3 exits, which is an error.
const LIFETIME: &str = "-T:86400";

pub struct Solver {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

/// What a formula speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Theory {
    Bits,
    Integers,
    Reals,
}

impl Theory {
    fn tactic(self) -> &'static str {
        match self {
            // Multiplies sums out, and then goes straight to SAT. This reaches wider than z3's own choice.
            Theory::Bits => {
                "(then solve-eqs (using-params simplify :som true) propagate-values solve-eqs fpa2bv simplify bit-blast sat)"
            }
            Theory::Integers => "(then simplify propagate-values solve-eqs smt)",
            Theory::Reals => "qfnra-nlsat",
        }
    }
}

pub enum Answer {
    Unsatisfiable,
    /// The values of the inputs that were asked for. A real number is given as the bits of a `double`.
    Satisfied(Vec<BigUint>),
    Unknown,
}

fn failure(cause: impl Display) -> Error {
    Error::new(format_args!("z3 failed: {cause}"))
}

impl Solver {
    pub fn start(program: &Path) -> Result<Solver, Error> {
        let mut command = Command::new(program);
        command.args(["-in", "-smt2", "pp.decimal=true", LIFETIME]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().map_err(failure)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        Ok(Solver { child, input, output: BufReader::new(output) })
    }

    /// [`Self::solve_in`] for a formula over bit-vectors.
    pub fn solve(&mut self, formula: &str, inputs: &[String], rlimit: u32) -> Result<Answer, Error> {
        self.solve_in(Theory::Bits, formula, inputs, rlimit)
    }

    /// `rlimit` counts z3's own steps, so that no answer depends on the machine's load.
    pub fn solve_in(&mut self, theory: Theory, formula: &str, inputs: &[String], rlimit: u32) -> Result<Answer, Error> {
        let limited =
            format!("(set-option :rlimit {rlimit})\n(check-sat-using {})\n(set-option :rlimit 0)", theory.tactic());
        let answer = match self.ask(&format!("(push)\n{formula}{limited}"))?.as_str() {
            "unsat" => Answer::Unsatisfiable,
            "unknown" => Answer::Unknown,
            "sat" => Answer::Satisfied(inputs.iter().map(|name| self.value_of(name)).collect::<Result<_, _>>()?),
            // Some tactics report a spent limit in this way. No answer to it may be left for the next question.
            other if other.starts_with("(error \"tactic failed") && self.ask("(echo \"next\")")?.contains("next") => {
                Answer::Unknown
            }
            other => return Err(failure(format_args!("it answered {other:?}"))),
        };
        self.input.write_all(b"(pop)\n").map_err(failure)?;
        Ok(answer)
    }

    fn value_of(&mut self, name: &str) -> Result<BigUint, Error> {
        let reply = self.ask(&format!("(get-value ({name}))"))?;
        let read = || {
            let pairs = parse_str(&reply).ok()?;
            let (sign, literal) = match pairs.list().ok()?.first()?.list().ok()?.get(1)? {
                Sexp::List(negation) => (-1.0, negation.get(1)?.string().ok()?),
                atom => (1.0, atom.string().ok()?),
            };
            match literal.split_at_checked(2)? {
                ("#x", digits) => BigUint::parse_bytes(digits.as_bytes(), 16),
                ("#b", digits) => BigUint::parse_bytes(digits.as_bytes(), 2),
                _ => Some((sign * literal.trim_end_matches('?').parse::<f64>().ok()?).to_bits().into()),
            }
        };
        read().ok_or_else(|| failure(format_args!("it answered {reply:?}")))
    }

    /// Sends commands of which one has a reply, and reads that.
    fn ask(&mut self, commands: &str) -> Result<String, Error> {
        self.input.write_all(format!("{commands}\n").as_bytes()).map_err(failure)?;
        let mut reply = String::new();
        while reply.is_empty() || reply.starts_with("((") && !reply.trim_end().ends_with("))") {
            if self.output.read_line(&mut reply).map_err(failure)? == 0 {
                return Err(failure("it ended without an answer"));
            }
        }
        Ok(reply.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
