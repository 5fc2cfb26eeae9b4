//! Makes a well-formed module from a seed.
//!
//! Random code has little to optimize, so most of this code repeats itself: exactly, in other
//! words, or with one detail wrong (see [`echo`]). Each program has a style of its own, which
//! leaves out some kinds of statement so that the rest meet more often (Groce et al., *Swarm
//! Testing*). Loops end, accesses stay in bounds and most branches avoid poison, so most runs are
//! defined. Results go to `@see` one by one, so that poison in one hides nothing in another.
//!
//! It writes text, and shares with the passes only the built-in rules, as shapes to aim at.

mod accesses;
mod arithmetic;
mod calls;
mod control;
mod echo;
mod floats;
mod forwarding;
mod hints;
mod loops;
mod memory;
mod orders;
mod paths;
mod patterns;
mod types;
mod values;
mod vectors;

use std::collections::BTreeSet;
use std::fmt::{Display, Write};

use crate::interp::Random;
use control::Label;
use types::Ty;
use values::{Id, Value};

type Statement = fn(&mut Generator);

/// Each with its usual weight.
const STATEMENTS: &[(Statement, usize)] = &[
    (Generator::arithmetic, 8),
    (Generator::formula, 4),
    (Generator::identity, 3),
    (Generator::pattern, 8),
    (Generator::conversion, 3),
    (Generator::choice, 3),
    (Generator::intrinsic, 2),
    (Generator::division, 2),
    (Generator::freeze, 1),
    (Generator::pairs, 1),
    (Generator::repetition, 16),
    (Generator::load, 6),
    (Generator::store, 6),
    (Generator::update, 3),
    (Generator::variable, 4),
    (Generator::sandwich, 3),
    (Generator::forwarding, 3),
    (Generator::bulk, 1),
    (Generator::pointers, 2),
    (Generator::call, 3),
    (Generator::hook, 2),
    (Generator::assume, 1),
    (Generator::branch, 7),
    (Generator::switch, 2),
    (Generator::escape, 2),
    (Generator::guarded, 1),
    (Generator::oddity, 1),
    (Generator::repeat, 5),
    (Generator::single_trip, 1),
    (Generator::twin_calls, 1),
    (Generator::seldom_access, 1),
    (Generator::equal_on_all_paths, 3),
    (Generator::chain_of_orders, 1),
    (Generator::loop_of_orders, 1),
];

/// What holds for a whole program.
struct Style {
    statements: Vec<Statement>,
    /// The first is the most used.
    widths: [u32; 3],
    /// The few numbers that most constants are, or are next to.
    numbers: [i64; 3],
    /// One instruction in this many gets a flag, an attribute or metadata that may make it poison.
    flag_odds: usize,
    /// Whether constants and memory may be `undef`. A run that computes with it proves little.
    undef: bool,
    undef_in_phis: bool,
    debug: bool,
    alias_tags: bool,
    loop_hints: bool,
    floats: bool,
    /// One computation in this many is on vectors, which mostly have this many lanes.
    vector_odds: usize,
    lanes: u32,
}

struct Generator {
    /// Decides what to write. Setting it back writes much the same again.
    random: Random,
    /// Decides the details in which such twins differ.
    noise: Random,
    style: Style,
    values: Vec<Value>,
    /// The values that dominate this point, the most interesting last.
    scope: Vec<Id>,
    /// The text of each block, and the order in which they were begun.
    blocks: Vec<String>,
    layout: Vec<usize>,
    /// The joins ahead, to which any statement may leave.
    labels: Vec<Label>,
    /// Allocas that are only loaded and stored, each with its type.
    variables: Vec<(Id, Ty)>,
    /// Whether nothing that may be poison has been stored so far.
    memory_is_clean: bool,
    /// The flags of the next instruction, if they are not left to chance.
    forced_flags: Option<String>,
    /// The node for the `!llvm.access.group` of accesses here.
    access_group: Option<usize>,
    statements_left: usize,
    loop_depth: usize,
    /// The function's position in its module.
    position: usize,
    /// What the module needs besides the function.
    globals: BTreeSet<String>,
}

pub fn generate(seed: u64) -> String {
    generate_batch(&[seed])
}

/// One module with the function of each seed. They share their globals and their callees.
pub fn generate_batch(seeds: &[u64]) -> String {
    let (mut globals, mut functions) = (BTreeSet::new(), String::new());
    for (position, &seed) in seeds.iter().enumerate() {
        let mut generator = Generator::new(seed, position);
        functions += &generator.function();
        globals.append(&mut generator.globals);
    }
    let globals: String = globals.iter().map(|global| format!("{global}\n")).collect();
    format!("target datalayout = \"e-i64:64-i128:128-n8:16:32:64\"\n{globals}{functions}")
}

/// Of the function at this position in a batch.
pub fn function_name(position: usize) -> String {
    if position == 0 { "f".into() } else { format!("f{position}") }
}

impl Style {
    fn new(random: &mut Random) -> Style {
        let mut statements: Vec<Statement> = vec![Generator::arithmetic, Generator::repetition];
        for &(statement, weight) in STATEMENTS {
            statements.extend(std::iter::repeat_n(statement, weight * random.pick(&[0, 0, 1, 1, 1, 4])));
        }
        let (floats, vectors) = (random.one_in(4), random.one_in(4));
        statements.extend([Generator::floats as Statement].repeat(if floats { 30 } else { 1 }));
        statements.extend([Generator::vectors as Statement].repeat(if vectors { 20 } else { 1 }));
        let main = random.pick(&[8, 8, 8, 32, 32, 32, 32, 64, 64, 16, 4, 3, 13, 33, 65, 128]);
        Style {
            statements,
            widths: [main, random.pick(&[8, 16, 32, 64]), random.pick(&[1, 2, 7, 8, 24, 32, 64, 128])],
            numbers: [random.below(4) as i64, random.below(20) as i64 - 8, 1 << random.below(9)],
            flag_odds: random.pick(&[2, 3, 6, 12, usize::MAX]),
            undef: random.one_in(10),
            undef_in_phis: random.one_in(8),
            debug: random.one_in(4),
            alias_tags: random.one_in(2),
            loop_hints: random.one_in(2),
            floats,
            vector_odds: if vectors { random.pick(&[1, 2, 3]) } else { usize::MAX },
            lanes: random.pick(&[2, 2, 3, 4]),
        }
    }
}

impl Generator {
    fn new(seed: u64, position: usize) -> Generator {
        let mut random = Random(Random(seed).word());
        let (style, noise) = (Style::new(&mut random), Random(random.word()));
        let statements_left = random.pick(&[6, 12, 20, 30, 45]);
        Generator {
            random,
            noise,
            style,
            values: Vec::new(),
            scope: Vec::new(),
            blocks: vec![String::new()],
            layout: vec![0],
            labels: Vec::new(),
            variables: Vec::new(),
            memory_is_clean: true,
            forced_flags: None,
            access_group: None,
            statements_left,
            loop_depth: 0,
            position,
            globals: BTreeSet::new(),
        }
    }

    /// The number in the module of a metadata node that belongs to this function alone.
    fn own_node(&self, number: usize) -> usize {
        10_000 * self.position + number
    }

    fn function(&mut self) -> String {
        let main = self.main_type();
        let mut parameters = Vec::new();
        let mut types = vec![main, main, main, self.int_type(), Ty::BOOL, Ty::BOOL];
        if self.style.floats {
            types.extend([Ty::Float(32), Ty::Float(32), Ty::Float(64)]);
        }
        if self.style.vector_odds != usize::MAX {
            types.extend([main.times(Some(self.style.lanes)); 2]);
        }
        for ty in types {
            let clean = !self.random.one_in(3);
            let parameter = self.define(ty, clean);
            parameters.push(format!("{ty}{} {}", if clean { " noundef" } else { "" }, self[parameter].text));
        }
        parameters.extend(self.objects());
        while self.statements_left > 0 {
            self.region(8);
        }
        self.leave();

        if self.random.one_in(4) {
            for at in 2..self.layout.len() {
                self.layout.swap(at, 1 + self.random.below(at));
            }
        }
        let suffix = self.function_suffix();
        let mut text =
            format!("define {main} @{}({}){suffix} {{\n", function_name(self.position), parameters.join(", "));
        self.layout.iter().for_each(|&block| _ = write!(text, "b{block}:\n{}", self.blocks[block]));
        text + "}\n"
    }

    /// Up to `most` statements. What they leave unused is mostly shown, but the last value is
    /// often left for a phi.
    fn region(&mut self, most: usize) {
        let first = self.values.len();
        for _ in 0..self.random.below(most + 1).min(self.statements_left) {
            self.statements_left = self.statements_left.saturating_sub(1);
            self.random.pick(&self.style.statements)(self);
            self.debug_record();
        }
        let end = self.values.len() - usize::from(!self.labels.is_empty() && self.noise.one_in(2));
        for value in (first..end).map(Id) {
            if !self[value].used && self.scope.contains(&value) && self.noise.one_in(8) == (self[value].ty == Ty::Ptr) {
                self.see(value);
            }
        }
    }

    fn leave(&mut self) {
        let result = self.pick(self.main_type());
        self.act("ret #0", &[result]);
    }

    fn block(&self) -> usize {
        self.layout[self.layout.len() - 1]
    }

    fn line(&mut self, text: impl Display) {
        let block = self.block();
        _ = writeln!(self.blocks[block], "  {text}");
    }

    fn need(&mut self, global: &str) {
        self.globals.insert(global.into());
    }
}
