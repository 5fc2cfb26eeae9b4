//! The analyses against their definitions, on random functions.

use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

use super::alias::{Alias, Aliases, Location};
use super::dom::DomTree;
use super::loops::Loops;
use crate::ir::{Block, Function, Op};
use crate::text;

fn check(count: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(12, 1)).tests(count).quickcheck(property);
}

fn function(source: String) -> Function {
    text::read("a test", source).unwrap().functions.remove(0)
}

/// For each block, up to three successors. Unreachable and irreducible parts come by themselves.
#[derive(Clone, Debug)]
struct Graph(Vec<Vec<usize>>);

impl Arbitrary for Graph {
    fn arbitrary(random: &mut Gen) -> Graph {
        let count = 2 + usize::arbitrary(random) % random.size();
        let succs = |random: &mut Gen| {
            let edges = *random.choose(&[0, 1, 1, 2, 2, 2, 2, 3]).unwrap();
            (0..edges).map(|_| 1 + u32::arbitrary(random) as usize % (count - 1)).collect()
        };
        Graph((0..count).map(|_| succs(random)).collect())
    }
}

impl Graph {
    fn function(&self) -> Function {
        let blocks = self.0.iter().enumerate().map(|(block, succs)| {
            let Some(default) = succs.first() else { return format!("b{block}: ret void\n") };
            let cases: String =
                succs.iter().enumerate().skip(1).map(|(at, to)| format!("i8 {at}, label %b{to} ")).collect();
            format!("b{block}: switch i8 %x, label %b{default} [ {cases}]\n")
        });
        function(format!("define void @f(i8 %x) {{\n{}}}", blocks.collect::<String>()))
    }
}

/// The blocks on paths from `starts` that stay within `allowed`.
fn reached(func: &Function, starts: &[Block], allowed: impl Fn(Block) -> bool) -> Vec<Block> {
    let (mut found, mut work) = (Vec::new(), starts.to_vec());
    while let Some(block) = work.pop() {
        if allowed(block) && !found.contains(&block) {
            found.push(block);
            work.extend(func.succs(block));
        }
    }
    found
}

#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    fn property(graph: Graph) -> bool {
        let func = graph.function();
        let (dom, live) = (DomTree::new(&func), reached(&func, &[func.entry()], |_| true));
        func.blocks().all(|above| {
            let around = reached(&func, &[func.entry()], |block| block != above);
            let strict = func.blocks().filter(|&other| dom.strictly_dominates(other, above));
            dom.idom(above) == strict.max_by_key(|&other| dom.depth(other))
                && func.blocks().all(|below| {
                    let dominates = live.contains(&below) && !around.contains(&below);
                    dom.dominates(above, below) == dominates && dom.subtree(above).contains(&below) == dominates
                })
        })
    }
    check(2000, property as fn(Graph) -> bool);
}

/// A loop is the strongly connected part around its header, within the loop around it less that
/// loop's header.
#[test]
fn loops_are_nested_strongly_connected_components() {
    fn property(graph: Graph) -> bool {
        let func = graph.function();
        let dom = DomTree::new(&func);
        let loops = Loops::new(&func, &dom.order);
        dom.order.blocks().iter().all(|&block| {
            let headed = loops.headed_by(block);
            let around = headed.map_or(loops.innermost(block), |id| loops[id].parent);
            let allowed = |it| around.is_none_or(|id| loops.contains(id, it) && it != loops[id].header);
            let onward = |from| reached(&func, func.succs(from), allowed);
            let mut component: Vec<_> = onward(block).into_iter().filter(|&it| onward(it).contains(&block)).collect();
            let mut claimed = headed.map_or(Vec::new(), |id| loops.blocks(id).to_vec());
            component.sort();
            claimed.sort();
            let is_forward = |&to: &Block| loops.position(to) > loops.position(block);
            component == claimed
                && headed.is_none_or(|id| loops[id].reducible == claimed.iter().all(|&it| dom.dominates(block, it)))
                && func.succs(block).iter().all(|to| is_forward(to) != dom.order.is_back_edge(block, *to))
        })
    }
    check(2000, property as fn(Graph) -> bool);
}

const OBJECT_SIZE: i64 = 2048;
/// `%open` has escaped. `%p` and `%q` point into `@g` or into memory from outside.
const ROOTS: [&str; 8] = ["@g", "@h", "%hidden", "%open", "%own", "%p", "%q", "%loaded"];

/// One step from a pointer: bytes or elements, by a constant or by `%i` or `%j` plus a constant.
#[derive(Clone, Debug)]
struct Step {
    scale: i64,
    variable: Option<usize>,
    added: i8,
    signed: bool,
    inbounds: bool,
}

#[derive(Clone, Debug)]
struct Access {
    /// Of which a condition picks one.
    roots: [usize; 2],
    steps: Vec<Step>,
    size: i64,
}

/// What the arguments are in one run.
struct World {
    indices: [i8; 2],
    condition: bool,
    /// For `%p`, `%q` and `%loaded`: an object, by the position of a root, and an offset.
    pointers: [(usize, i64); 3],
}

impl Arbitrary for Access {
    fn arbitrary(random: &mut Gen) -> Access {
        let root = *random.choose(&[0, 1, 2, 3, 4, 5, 5, 5, 5, 5, 5, 5, 6, 7]).unwrap();
        let other = *random.choose(&[root, root, root, root, root, root, 0, 2, 3, 6]).unwrap();
        let step = |random: &mut Gen| Step {
            scale: *random.choose(&[1, 3, 4, 4, 8]).unwrap(),
            variable: *random.choose(&[None, None, Some(0), Some(0), Some(1)]).unwrap(),
            added: *random.choose(&[0, 0, 1, 1, 2, -1, 127, -128]).unwrap(),
            signed: bool::arbitrary(random),
            inbounds: bool::arbitrary(random),
        };
        let steps = (0..*random.choose(&[0, 1, 1, 1, 2, 3]).unwrap()).map(|_| step(random)).collect();
        Access { roots: [root, other], steps, size: *random.choose(&[1, 2, 4, 8]).unwrap() }
    }
}

impl Access {
    fn text(&self, name: &str) -> String {
        let [first, second] = self.roots.map(|root| ROOTS[root]);
        let mut text = format!("%{name} = select i1 %c, ptr {first}, ptr {second}\n");
        let mut pointer = if first == second { first.into() } else { format!("%{name}") };
        for (at, Step { scale, variable, added, signed, inbounds }) in self.steps.iter().enumerate() {
            let (step, extend) = (format!("%{name}{at}"), if *signed { "sext" } else { "zext" });
            let index = variable.map_or(added.to_string(), |variable| {
                text += &format!("{step}.sum = add i8 {}, {added}\n", ["%i", "%j"][variable]);
                text += &format!("{step}.wide = {extend} i8 {step}.sum to i64\n");
                format!("{step}.wide")
            });
            let flag = if *inbounds { "inbounds" } else { "" };
            text += &format!("{step} = getelementptr {flag} [{scale} x i8], ptr {pointer}, i64 {index}\n");
            pointer = step;
        }
        text + &format!("store i{} 0, ptr {pointer}\n", 8 * self.size)
    }

    /// The object and the offset; `None` outside the object.
    fn place(&self, world: &World) -> Option<(usize, i64)> {
        let root = self.roots[usize::from(!world.condition)];
        let (object, start) = root.checked_sub(5).map_or((root, 0), |at| world.pointers[at]);
        let index = |step: &Step| match step.variable.map(|at| world.indices[at].wrapping_add(step.added)) {
            Some(sum) if !step.signed => i64::from(sum as u8),
            sum => i64::from(sum.unwrap_or(step.added)),
        };
        let offset = self.steps.iter().try_fold(start, |from, step| {
            let to = from + step.scale * index(step);
            (!step.inbounds || from == to || [from, to].iter().all(|end| (0..=OBJECT_SIZE).contains(end))).then_some(to)
        })?;
        (0..=OBJECT_SIZE - self.size).contains(&offset).then_some((object, offset))
    }
}

fn worlds() -> impl Iterator<Item = World> {
    let indices = [0, 1, 2, 3, -1, 126, 127, -128];
    let pointers = [[(0, 0); 3], [(5, 1024), (5, 1028), (3, 0)], [(1, -4), (5, 0), (1, 4)], [(5, 1024); 3]];
    let pairs = indices.into_iter().flat_map(move |i| indices.map(|j| [i, j]));
    let runs = pairs.flat_map(move |indices| pointers.map(|pointers| (indices, pointers)));
    runs.flat_map(|(indices, pointers)| [true, false].map(|condition| World { indices, condition, pointers }))
}

/// Many accesses at once, since few pairs come near each other.
#[derive(Clone, Debug)]
struct Accesses([Access; 32]);

impl Arbitrary for Accesses {
    fn arbitrary(random: &mut Gen) -> Accesses {
        Accesses(std::array::from_fn(|_| Access::arbitrary(random)))
    }
}

#[test]
fn alias_answers_hold_in_every_run() {
    fn property(Accesses(accesses): Accesses) -> bool {
        let object = format!("[{OBJECT_SIZE} x i8]");
        let body: String = accesses.iter().enumerate().map(|(at, access)| access.text(&format!("a{at}."))).collect();
        let func = function(format!(
            "@g = global {object} zeroinitializer\n@h = global {object} zeroinitializer
            define void @f(ptr %p, ptr %q, ptr noalias %own, ptr %cell, i8 %i, i8 %j, i1 %c) {{
            %hidden = alloca {object}\n%open = alloca {object}
            store ptr %open, ptr %cell\n%loaded = load ptr, ptr %cell\n{body}ret void\n}}"
        ));
        let aliases = Aliases::new(&func);
        let stores = func.all_insts().filter(|&inst| func[inst].op == Op::Store).skip(1);
        let places = |access: &Access| worlds().map(|world| access.place(&world)).collect::<Vec<_>>();
        let all: Vec<_> = stores.zip(&accesses).map(|(store, access)| (store, access.size, places(access))).collect();
        all.iter().flat_map(|a| all.iter().map(move |b| (a, b))).all(|((a, a_size, xs), (b, b_size, ys))| {
            let mut runs = xs.iter().zip(ys).filter_map(|(x, y)| x.zip(*y));
            let location = Location::of(&func, *b);
            match (aliases.alias(&Location::of(&func, *a), &location), aliases.may_write(*a, &location)) {
                (Alias::No, _) | (_, false) => {
                    runs.all(|(x, y)| x.0 != y.0 || x.1 >= y.1 + b_size || y.1 >= x.1 + a_size)
                }
                (Alias::Must, _) => a_size == b_size && runs.all(|(x, y)| x == y),
                (Alias::May, _) => true,
            }
        })
    }
    check(200, property as fn(Accesses) -> bool);
}
