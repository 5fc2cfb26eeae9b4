//! Makes a region of a function like its outlined copy again, after that was optimized.

use smallvec::SmallVec;

use super::region::Outlined;
use crate::ir::*;

impl Outlined {
    /// The copy's CFG must be as it was. `replaced` pairs its instructions with what took their place.
    pub fn write_back(&mut self, source: &mut Function, replaced: impl Iterator<Item = (Inst, Value)>) {
        let blocks: Vec<_> =
            self.func.blocks().filter_map(|it| Some((it, self.original_blocks[it].expand()?))).collect();
        for &(block, home) in &blocks {
            self.add_new(source, block, home);
        }
        for inst in blocks.iter().flat_map(|&(block, _)| self.func.insts(block)) {
            self.update(source, inst);
        }
        for (inst, by) in replaced {
            if let Some((old, new)) = self.original[inst].expand().zip(self.counterpart(source, by)) {
                source.replace_uses(old, new);
            }
        }
        for (inst, original) in self.original.iter().rev() {
            if let Some(original) =
                original.expand().filter(|_| self.func[inst].is_inst() && self.func.block_of(inst).is_none())
            {
                source.remove(original);
            }
        }
    }

    /// Gives the new instructions of `block` their counterparts, as yet without operands.
    fn add_new(&mut self, source: &mut Function, block: Block, home: Block) {
        let mut anchor = source.terminator(home);
        for inst in self.func.insts_before(self.func.terminator(block)) {
            if let Some(original) = self.original[inst].expand() {
                anchor = original;
                continue;
            }
            let mut data = self.func[inst].copy();
            data.name = self.func[inst].name;
            let new = source.create(data, &[], &[]);
            self.original[inst] = new.into();
            if self.func[inst].op == Op::Phi {
                let poison = source.poison(self.func[inst].ty);
                source.preds(home).to_vec().into_iter().for_each(|pred| source.add_incoming(new, pred, poison));
                source.prepend(home, new);
            } else {
                source.insert_before(anchor, new);
                anchor = new;
            }
        }
    }

    fn update(&self, source: &mut Function, inst: Inst) {
        let (copy, original) = (&self.func, self.original[inst].expect("every instruction has a counterpart by now"));
        let (data, old) = (&copy[inst], &mut source[original]);
        old.flags = data.flags;
        old.metadata.clone_from(&data.metadata);
        if old.detail != data.detail {
            old.detail = data.detail.clone();
        }
        if data.op != Op::Phi {
            let counterpart =
                |&operand: &Value| self.counterpart(source, operand).expect("only what has a counterpart is used");
            let operands: SmallVec<[Value; 4]> = copy.operands(inst).iter().map(counterpart).collect();
            return source.set_operands(original, &operands);
        }
        // The edges from outside the region keep what they bring.
        for (pred, value) in copy.incoming(inst) {
            let Some((pred, value)) = self.original_blocks[pred].expand().zip(self.counterpart(source, value)) else {
                continue;
            };
            for index in 0..source.targets(original).len() {
                if source.targets(original)[index] == pred {
                    source.set_operand(original, index, value);
                }
            }
        }
    }

    fn counterpart(&self, source: &mut Function, value: Value) -> Option<Value> {
        match self.func.as_constant(value) {
            Some(constant) => Some(source.constant(self.func[value].ty, constant.clone())),
            None => self.original[value].expand(),
        }
    }
}
