//! The lines of JSON that an outside strategy reads and writes. `docs/library.md` describes them.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::view::{Block, Dominators, Function, Operator, Value};
use crate::{Error, Log, Numbering};

/// How many characters of a bad answer are shown.
const EXCERPT: usize = 80;

/// A function whose reachable blocks and values are numbered from 0.
pub struct Question<'f> {
    func: Function<'f>,
    dom: Dominators<'f>,
    blocks: IndexSet<Block<'f>, FxBuildHasher>,
    values: IndexSet<Value<'f>, FxBuildHasher>,
}

#[derive(Serialize)]
struct FunctionLine<'f> {
    version: u32,
    function: &'f str,
    blocks: Vec<BlockRecord>,
    values: Vec<ValueRecord>,
}

#[derive(Serialize)]
struct BlockRecord {
    name: String,
    dominator: Option<usize>,
    successors: Vec<usize>,
    instructions: Vec<usize>,
}

#[derive(Serialize)]
struct ValueRecord {
    name: String,
    opcode: &'static str,
    r#type: String,
    operands: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    integer: Option<i128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operator: Option<OperatorRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    from: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    reads: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    writes: bool,
}

#[derive(Serialize)]
struct OperatorRecord {
    id: usize,
    name: String,
    commuted: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `classes`")]
struct Answer {
    classes: Vec<Vec<usize>>,
    #[serde(default)]
    integers: Vec<(usize, i128)>,
    #[serde(default)]
    never_taken: Vec<(usize, usize)>,
    #[serde(default)]
    counters: BTreeMap<String, u32>,
}

impl<'f> Question<'f> {
    pub fn new(func: Function<'f>, dom: Dominators<'f>) -> Self {
        let insts = || dom.preorder().flat_map(Block::instructions);
        let constants = insts().flat_map(Value::operands).filter(|operand| operand.is_constant());
        let values = func.arguments().chain(constants).chain(insts()).collect();
        Question { func, dom, blocks: dom.preorder().collect(), values }
    }

    /// With its newline.
    pub fn line(&self) -> Vec<u8> {
        let mut operators = IndexSet::default();
        let line = FunctionLine {
            version: 1,
            function: self.func.name(),
            blocks: self.blocks.iter().map(|&block| self.block_record(block)).collect(),
            values: self.values.iter().map(|&value| self.value_record(value, &mut operators)).collect(),
        };
        let mut bytes = serde_json::to_vec(&line).expect("plain records are valid JSON");
        bytes.push(b'\n');
        bytes
    }

    fn block_record(&self, block: Block<'f>) -> BlockRecord {
        BlockRecord {
            name: block.to_string(),
            dominator: self.dom.parent(block).and_then(|parent| self.blocks.get_index_of(&parent)),
            successors: block.successors().filter_map(|next| self.blocks.get_index_of(&next)).collect(),
            instructions: block.instructions().filter_map(|inst| self.values.get_index_of(&inst)).collect(),
        }
    }

    fn value_record(&self, value: Value<'f>, operators: &mut IndexSet<Operator<'f>, FxBuildHasher>) -> ValueRecord {
        let (from, operands): (Vec<_>, Vec<_>) = if value.is_phi() {
            value.incoming().filter_map(|(block, input)| Some((self.blocks.get_index_of(&block)?, input))).unzip()
        } else {
            (Vec::new(), value.operands().collect())
        };
        let operator = value.operator().map(|operator| OperatorRecord {
            name: operator.to_string(),
            id: operators.insert_full(operator.clone()).0,
            commuted: operator.commuted().map(|commuted| operators.insert_full(commuted).0),
        });
        ValueRecord {
            name: if value.ty().is_void() { String::new() } else { value.to_string() },
            opcode: value.opcode(),
            r#type: value.ty().to_string(),
            operands: operands.iter().filter_map(|operand| self.values.get_index_of(operand)).collect(),
            block: value.block().and_then(|block| self.blocks.get_index_of(&block)),
            integer: value.signed(),
            operator,
            from,
            flags: value.flags().collect(),
            reads: value.may_read(),
            writes: value.may_write(),
        }
    }

    pub fn read_answer(&self, line: &[u8], log: &mut Log) -> Result<Numbering<'f>, Error> {
        let answer: Answer = serde_json::from_slice(line).map_err(|cause| {
            let start = String::from_utf8_lossy(&line[..line.len().min(EXCERPT)]);
            Error::new(format_args!("cannot read the answer {:?}: {cause}", start.trim_end()))
        })?;
        let mut numbering = Numbering::new(self.func);
        for class in answer.classes {
            for &member in &class {
                numbering.merge(self.value(class[0])?, self.value(member)?);
            }
        }
        for (value, integer) in answer.integers {
            numbering.set_integer(self.value(value)?, integer);
        }
        for (from, to) in answer.never_taken {
            numbering.set_never_taken(self.block(from)?, self.block(to)?);
        }
        for (counter, amount) in answer.counters {
            log.add(counter, amount as usize);
        }
        Ok(numbering)
    }

    fn value(&self, index: usize) -> Result<Value<'f>, Error> {
        let value = self.values.get_index(index).copied().filter(|value| !value.ty().is_void());
        value.ok_or_else(|| Error::new(format_args!("the answer names {index}, which is no value with a result")))
    }

    fn block(&self, index: usize) -> Result<Block<'f>, Error> {
        let block = self.blocks.get_index(index).copied();
        block.ok_or_else(|| Error::new(format_args!("the answer names {index}, which is no block")))
    }
}
