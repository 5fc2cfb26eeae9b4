//! Turns the operations that have no node of their own into nodes: addresses, aggregates, calls.

use std::sync::Arc;

use egg::Id;
use smallvec::SmallVec;

use super::{Graph, Head, Node, Reason};
use crate::analysis::alias::global_and_offset;
use crate::analysis::memory::State;
use crate::facts::linear::gep_offset;
use crate::facts::members::{self, Insertion, Member};
use crate::gvn::{Algebra, Class};
use crate::ir::{CastOp, ConstExpr, Constant, Detail, Flags, Identity, Int, Op, Type, ValueData};
use crate::semantics;

impl Graph<'_> {
    /// The pure operation `shape` on these operands.
    pub fn operation(&mut self, shape: &ValueData, operands: &[Id]) -> Id {
        if let Detail::Gep(source) = shape.detail
            && let Some(address) = self.address(source, shape.ty, operands)
        {
            return address;
        }
        if !matches!(shape.detail, Detail::Gep(_) | Detail::Path(_)) {
            return self.op(shape.op, shape.ty, operands);
        }
        let head = Head::Detailed(shape.op, self.details.insert_full(shape.detail.clone()).0 as u32);
        self.with_any_arity(head, shape.ty, operands)
    }

    /// A call's identity, if it has one, goes in as a number after its operands.
    pub fn call(&mut self, state: State, call: &ValueData, operands: &[Id]) -> Id {
        if let Some(reduced) = self.reduce(call.ty, operands) {
            return reduced;
        }
        let (identity, mut operands) = (call.identity(), SmallVec::<[Id; 8]>::from_slice(operands));
        if identity != Identity::default() {
            let number = self.identities.insert_full(identity).0;
            operands.push(self.int(Int::new(32, number as u64)));
        }
        self.with_any_arity(Head::Call(state), call.ty, &operands)
    }

    fn with_any_arity(&mut self, head: Head, ty: Type, operands: &[Id]) -> Id {
        let mut operands = SmallVec::<[Id; 8]>::from_slice(operands);
        while operands.len() > 3 {
            let tail = operands.len() - 3;
            let list = self.egraph.add_uncanonical(Node::new(Head::List, Type::Void, &operands[tail..]));
            operands.truncate(tail);
            operands.push(list);
        }
        self.add(Node::new(head, ty, &operands))
    }

    /// A constant of the input. All spellings of one place in a global are one constant.
    pub fn literal(&mut self, ty: Type, constant: &Constant) -> Id {
        if let Constant::Expr(_) = constant
            && let Some((global, offset)) = global_and_offset(self.ctx(), constant)
            && self.index_width(ty).is_some()
        {
            let global = self.constant(ty, Constant::Global(global));
            return self.offset(global, offset);
        }
        self.constant(ty, constant.clone())
    }

    /// The width of a pointer's indices, if addresses of its type are modelled.
    pub fn index_width(&self, ty: Type) -> Option<u32> {
        self.ctx().index_width(ty).filter(|&width| ty.is_ptr() && width <= 64)
    }

    /// `pointer + index * size`
    pub fn step(&mut self, pointer: Id, index: Id, size: i64) -> Id {
        let size = self.int(Int::signed(self.data(index).facts.width(), size));
        self.op(Op::Gep, self.data(pointer).ty, &[pointer, index, size])
    }

    pub fn offset(&mut self, pointer: Id, bytes: i64) -> Id {
        let Some(width) = self.index_width(self.data(pointer).ty).filter(|_| bytes != 0) else { return pointer };
        let bytes = self.int(Int::signed(width, bytes));
        self.step(pointer, bytes, 1)
    }

    /// One step for each variable index, and then one for all that is constant.
    fn address(&mut self, source: Type, ty: Type, operands: &[Id]) -> Option<Id> {
        let (mut pointer, indices) = (operands[0], &operands[1..]);
        let width = self.index_width(ty)?;
        let mut steps = SmallVec::<[(Id, i64); 4]>::new();
        let constants = indices.iter().map(|&index| self.int_of(index));
        let offset = gep_offset(self.ctx(), source, constants, |at, size| steps.push((indices[at], size)))?;
        for (mut index, size) in steps {
            let own = self.data(index).facts.width();
            if own != width {
                let cast = if own < width { CastOp::SExt } else { CastOp::Trunc };
                index = self.op(Op::Cast(cast), Type::Int(width), &[index]);
            }
            pointer = self.step(pointer, index, size);
        }
        Some(self.offset(pointer, offset))
    }

    pub(super) fn fold_address(&mut self, node: &Node) -> Option<Id> {
        let [pointer, index, size] = node.operands;
        let bytes = self.int_of(index)?.mul(self.int_of(size)?);
        if bytes.is_zero() {
            return Some(pointer);
        }
        let (global, start) = global_and_offset(self.ctx(), self.constant_of(pointer)?)?;
        let bytes = bytes.add(&Int::signed(bytes.width(), start));
        let mut address = Constant::Global(global);
        if !bytes.is_zero() {
            let operands = vec![(node.ty, address), (Type::Int(bytes.width()), Constant::Int(bytes))];
            let source = Some(Type::BYTE);
            address = Constant::Expr(Arc::new(ConstExpr { op: Op::Gep, flags: Flags::empty(), source, operands }));
        }
        Some(self.constant(node.ty, address))
    }

    /// An `extractvalue` is what was last inserted at its path, or else a part of what lay beneath.
    pub(super) fn take_member(&mut self, id: Id, node: &Node) {
        let path = |head| match head {
            Head::Detailed(_, detail) if let Detail::Path(path) = &self.details[detail as usize] => &**path,
            _ => &[],
        };
        let insertion = |class| {
            let found = self.nodes(class).find(|node| matches!(node.head, Head::Detailed(Op::InsertValue, _)))?;
            Some(Insertion { path: path(found.head), whole: found.operands[0], member: found.operands[1] })
        };
        let whole = match members::find(node.operands[0], path(node.head), insertion) {
            Member::Inserted(member) => {
                self.union(member, id, Reason::Folding);
                return;
            }
            Member::SameAsIn(whole) => whole,
        };
        // The other members of a constant may be poison.
        if let (Head::Constant(index), Head::Detailed(op, detail)) = (self.egraph.id_to_node(whole).head, node.head)
            && let (ty, constant) = self.pooled_constant(index)
            && let Some(member) =
                semantics::fold(self.ctx(), op, node.ty, &self.details[detail as usize], &[(*ty, constant)])
        {
            let member = self.literal(node.ty, &member);
            self.union(member, id, Reason::Folding);
        } else if !self.same(whole, node.operands[0]) {
            let beneath = self.add(Node::new(node.head, node.ty, &[whole]));
            self.union(beneath, id, Reason::Folding);
        }
    }

    /// What a load finds in a constant global.
    pub fn fixed_contents(&mut self, address: Id, ty: Type) -> Option<Id> {
        let ctx = self.ctx();
        let (global, offset) = global_and_offset(ctx, self.constant_of(address)?)?;
        let (whole, contents) = ctx.globals[global].fixed_contents()?;
        let found = semantics::load_constant(ctx, whole, contents, offset.try_into().ok()?, ty)?;
        // An address with a flag may be poison, and so no more defined than the load.
        let id = self.literal(ty, &found);
        self.data(id).constant.map(|_| id)
    }
}

impl Graph<'_> {
    pub fn class(&self, id: Id) -> Class {
        Class::from_u32(usize::from(self.find(id)) as u32)
    }
}

pub fn id_of(class: Class) -> Id {
    Id::from(class.as_u32() as usize)
}

impl Algebra for Graph<'_> {
    fn class_of(&mut self, shape: &ValueData, operands: &[Class]) -> Option<Class> {
        let operands: SmallVec<[Id; 4]> = operands.iter().map(|&class| id_of(class)).collect();
        let id = self.operation(shape, &operands);
        Some(self.class(id))
    }

    fn class_of_constant(&mut self, ty: Type, constant: &Constant) -> Class {
        let id = self.literal(ty, constant);
        self.class(id)
    }

    fn constant(&self, class: Class) -> Option<Constant> {
        self.constant_of(id_of(class)).cloned()
    }
}
