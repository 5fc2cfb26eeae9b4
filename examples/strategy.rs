//! The whole `eggvn` command, with one more strategy: `mine`.
//!
//! ```sh
//! cargo run --example strategy -- opt examples/twice.ll --passes mine,dce
//! cargo run --example strategy -- compare tests/ir/classic --strategy mine --strategy 'mine<no-commute>'
//! cargo run --example strategy -- fuzz --passes 'pre<numbering=mine>'
//! ```
//!
//! To start your own, make this the `main.rs` of a crate that depends on `eggvn`.

use std::collections::HashMap;
use std::process::ExitCode;

use eggvn::view::{Dominators, Function, Value};
use eggvn::{Error, Log, Numbering, Registry, Strategy};

/// Hashes expressions in one walk, and knows that `x - x` and `x ^ x` are 0.
struct Mine {
    commute: bool,
}

impl Strategy for Mine {
    fn number<'f>(&self, func: Function<'f>, dom: Dominators<'f>, log: &mut Log) -> Result<Numbering<'f>, Error> {
        let mut numbering = Numbering::new(func);
        let mut seen = HashMap::new();
        // In this order, an instruction comes after its operands.
        for inst in dom.preorder().flat_map(|block| block.instructions()) {
            // Loads, phis and the like have no operator, and stay alone.
            let Some(operator) = inst.operator() else { continue };
            let mut operands: Vec<Value> = inst.operands().map(|operand| numbering.find(operand)).collect();

            let is_integer = inst.ty().integer_width().is_some();
            if is_integer && matches!(inst.opcode(), "sub" | "xor") && operands[0] == operands[1] {
                numbering.set_integer(inst, 0);
                log.count("zeros");
            }
            if let Some(&twin) = seen.get(&(operator.clone(), operands.clone())) {
                numbering.merge(twin, inst);
                continue;
            }
            seen.insert((operator.clone(), operands.clone()), inst);
            if let Some(commuted) = operator.commuted().filter(|_| self.commute) {
                operands.swap(0, 1);
                seen.insert((commuted, operands), inst);
            }
        }
        Ok(numbering)
    }
}

fn main() -> Result<ExitCode, Error> {
    let registry =
        Registry::builtin().strategy("mine", |params| Ok(Mine { commute: params.switch("commute", true) }))?;
    Ok(eggvn::cli::main_with(registry))
}
