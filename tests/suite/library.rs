//! Strategies of other crates: the trait, the view, the check of an answer, and the example.

use eggvn::view::{Block, Dominators, Function, Value};
use eggvn::{Error, Log, Numbering, Pipeline, Registry, Strategy};

use crate::support::*;

/// Here it can reach nothing but the public API.
#[path = "../../src/gvn/classic/herbrand.rs"]
mod herbrand;

const MODULE: &str = "define i32 @f(i32 %a, i64 %wide, i1 %c) {
    entry:
      %one = alloca i32
      %other = alloca i32
      %x = add nsw i32 %a, 1
      %y = add i32 %a, 2
      br i1 %c, label %then, label %join
    then:
      store i32 %y, ptr %one
      br label %join
    join:
      %p = phi i32 [ %x, %entry ], [ undef, %then ]
      ret i32 %p
    }";

type Claim = for<'f> fn(Function<'f>, &mut Numbering<'f>);

struct Claims(Claim);

impl Strategy for Claims {
    fn number<'f>(&self, func: Function<'f>, _: Dominators<'f>, _: &mut Log) -> Result<Numbering<'f>, Error> {
        let mut numbering = Numbering::new(func);
        self.0(func, &mut numbering);
        Ok(numbering)
    }
}

fn value<'f>(func: Function<'f>, name: &str) -> Value<'f> {
    let insts = || func.blocks().flat_map(Block::instructions);
    func.arguments().chain(insts()).chain(insts().flat_map(Value::operands)).find(|it| it.to_string() == name).unwrap()
}

fn block<'f>(func: Function<'f>, name: &str) -> Block<'f> {
    func.blocks().find(|block| block.to_string() == name).unwrap()
}

fn after(claim: Claim) -> Result<String, Error> {
    let registry = Registry::builtin().strategy("mine", move |_| Ok(Claims(claim)))?;
    let mut module = eggvn::read("f.ll", MODULE)?;
    Pipeline::parse_with("mine", &registry)?.run(&mut module)?;
    Ok(reprint(eggvn::write(&module)).ok())
}

#[test]
fn the_eliminator_acts_on_each_kind_of_claim() {
    assert!(after(|_, _| {}).unwrap().contains("ret i32 %p"));
    assert!(after(|f, it| it.set_integer(value(f, "%p"), -3)).unwrap().contains("ret i32 -3"));
    assert!(after(|f, it| it.merge(value(f, "%p"), value(f, "2"))).unwrap().contains("ret i32 2"));
    assert!(!after(|f, it| it.set_never_taken(f.entry(), block(f, "%then"))).unwrap().contains("store"));
    assert!(!after(|f, it| it.merge(value(f, "%x"), value(f, "undef"))).unwrap().contains("[ undef, %entry ]"));
    // The survivor must not be poison where the other was not.
    let merged = after(|f, it| it.merge(value(f, "%x"), value(f, "%y"))).unwrap();
    assert!(merged.contains("store i32 %x") && !merged.contains("nsw"), "{merged}");
}

#[test]
fn an_answer_that_cannot_be_true_is_refused() {
    let claims: [(Claim, &str); _] = [
        (|f, it| it.merge(value(f, "%a"), value(f, "%wide")), "%a and %wide differ in type"),
        (|f, it| it.merge(value(f, "1"), value(f, "2")), "two constants, 1 and 2"),
        (|f, it| it.set_integer(value(f, "1"), 5), "two constants, 1 and 5"),
        (|f, it| it.set_integer(value(f, "%one"), 0), "%one is no integer"),
        (|f, it| it.merge(value(f, "%one"), value(f, "%other")), "the alloca %other equals nothing"),
        (|f, it| it.set_never_taken(block(f, "%then"), block(f, "%join")), "%then is left with no way out"),
        (|f, it| it.set_never_taken(block(f, "%join"), f.entry()), "no edge from %join to %entry"),
    ];
    for (claim, complaint) in claims {
        let error = after(claim).unwrap_err().to_string();
        assert!(error.starts_with("the strategy `mine` failed on @f: ") && error.contains(complaint), "{error}");
    }
}

#[test]
fn a_name_must_be_free_and_fit_in_a_list() {
    for name in ["egraph", "dce", "default", "llvm", "", "a,b", "a<b>"] {
        assert!(Registry::builtin().strategy(name, |_| Ok(Claims(|_, _| {}))).is_err(), "{name}");
    }
}

#[test]
fn herbrand_needs_only_the_public_api() {
    let registry = Registry::builtin().strategy("copy", herbrand::Herbrand::new).unwrap();
    let text = std::fs::read_to_string(repo("tests/ir/herbrand/operator-through-phi.ll")).unwrap();
    let mut module = eggvn::read("f.ll", text.clone()).unwrap();
    let report = Pipeline::parse_with("copy", &registry).unwrap().run(&mut module).unwrap();
    assert!(report.operations_after() < report.operations_before());
    assert_eq!(eggvn::write(&module), optimize("herbrand", text));
}

#[test]
fn the_example_strategy_gets_every_subcommand() {
    let program = example("strategy");
    let mine = |args: &str| tool(&program, &args.split(' ').collect::<Vec<_>>(), "");
    let output = mine("opt examples/twice.ll --passes mine,dce --stats");
    assert!(output.stderr.contains("1  mine.zeros"), "{output:?}");
    let output = output.ok();
    assert!(output.contains("mul i32 %sum, %sum") && output.contains("or i32 %product, 0"), "{output}");
    assert!(mine("opt examples/twice.ll --passes mine<no-commute>").ok().contains("%again"));
    assert!(mine("opt examples/twice.ll --passes mine<bogus>").refused().contains("this pass has no-commute"));
    assert!(mine("classes examples/twice.ll --strategy mine").ok().contains("%sum = %again"));
    assert!(mine("diff examples/twice.ll --left awz --right mine").stdout.contains("%again = %sum"));
    assert!(mine("compare examples/twice.ll --strategy mine").ok().contains("| mine "));
    assert!(!mine("opt examples/twice.ll --passes pre<numbering=mine>").ok().contains("%again"));
    assert!(mine("fuzz --count 30 --passes pre<numbering=mine>,mine").ok().contains("30 programs, 0 failed"));
}
