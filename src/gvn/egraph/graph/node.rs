//! The language of the e-graph. A node is a total function of its children, and has no flags.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use egg::{Id, Language};

use crate::analysis::memory::State;
use crate::ir::{Op, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Head {
    /// A `getelementptr` is `(pointer, index, size)`. A `*.with.overflow` of type `i1` is its flag.
    Op(Op),
    /// An operator with the number of its type or path, in `Graph::details`.
    Detailed(Op, u32),
    /// Picks a child by the edge that was taken. The number is one of `Graph::choices`.
    Phi(u32),
    /// What memory holds in this state, at the address that is its child.
    Load(State),
    /// What the call of its child, a list, returns in this state.
    Call(State),
    /// Operands, for a node that needs more than three.
    List,
    /// What this value was when it was last computed.
    Leaf(Value),
    /// A number in the analysis's pool.
    Constant(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub head: Head,
    pub ty: Type,
    pub arity: u8,
    /// Those past `arity` are zero.
    pub operands: [Id; 3],
}

impl Node {
    pub fn new(head: Head, ty: Type, children: &[Id]) -> Node {
        let operands = std::array::from_fn(|index| children.get(index).copied().unwrap_or_default());
        Node { head, ty, arity: children.len() as u8, operands }
    }

    pub fn op(op: Op, ty: Type, children: &[Id]) -> Node {
        Node::new(Head::Op(op), ty, children)
    }
}

/// Nodes that differ in type alone are rare, and a constant's number tells its type.
impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [a, b, c] = self.operands.map(|id| usize::from(id) as u64);
        self.head.hash(hasher);
        hasher.write_u64(a ^ b << 21 ^ c << 42);
    }
}

/// egg orders only the nodes of one class, which have one type. Leaving it out keeps the order
/// independent of the thread that interned a type first.
impl Ord for Node {
    fn cmp(&self, other: &Node) -> Ordering {
        (self.head, self.children()).cmp(&(other.head, other.children()))
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Node) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Language for Node {
    /// Nothing looks classes up by operator, so egg's index of them is kept trivial.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Node) -> bool {
        (self.head, self.ty, self.arity) == (other.head, other.ty, other.arity)
    }

    fn children(&self) -> &[Id] {
        &self.operands[..self.arity.into()]
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands[..self.arity.into()]
    }

    /// Sorting here makes congruence hold modulo commutativity, with no rule for it.
    fn update_children<F: FnMut(Id) -> Id>(&mut self, mut canonical: F) {
        self.for_each_mut(|child| *child = canonical(*child));
        // `slt x, x` and `sgt x, x` are one node too, whichever way its operands were before they merged.
        if let Head::Op(op) = self.head
            && self.operands[0] >= self.operands[1]
            && let Some(commuted) = op.commuted()
            && (self.operands[0], op) > (self.operands[1], commuted)
        {
            self.head = Head::Op(commuted);
            self.operands.swap(0, 1);
        }
    }
}
