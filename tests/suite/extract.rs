//! Extractors, costs, and the export of the graph.

use eggvn::{Choices, EGraph, Error, Extractor, Log, Pipeline, Registry};

use crate::support::*;

/// `module` after `passes`, with these rules and costs. Its remarks and statistics follow it.
fn extracted(passes: &str, rules: &str, costs: &str, module: &str) -> String {
    let scratch = Scratch::new();
    let (rules, costs) = (scratch.write("mine.rules", rules), scratch.write("mine.costs", costs));
    let (remarks, flags) = (scratch.path("remarks"), ["--verify-each", "--unchecked-rules", "--stats"]);
    let args = ["opt", "-", "--passes", passes, "--rules", &rules, "--costs", &costs, "--remarks", &remarks];
    let outcome = eggvn(&[&args[..], &flags].concat(), module);
    let stats = outcome.stderr.clone();
    let output = outcome.ok();
    reprint(&output).ok();
    output + &scratch.read("remarks") + &stats
}

fn unary(ty: &str, body: &str) -> String {
    format!("define {ty} @f({ty} noundef %x, {ty} noundef %n) {{\n{body}\n ret {ty} %y\n}}")
}

const BY_THREE: &str = "(equal by-three (udiv ?x:i32 3) (trunc (lshr (mul (zext:i64 ?x) 0xAAAAAAAB) 33)))";

#[test]
fn a_form_of_any_depth_is_built_if_it_pays() {
    let divides = |passes, costs| extracted(passes, BY_THREE, costs, &unary("i32", "%y = udiv i32 %x, 3"));
    assert!(!divides("egraph", "udiv 1000000").contains("= udiv"));
    let kept = divides("egraph", "udiv 41");
    assert!(kept.contains("= udiv") && kept.contains("would cost 42, and free only 41"), "{kept}");
    for (passes, budget) in [("egraph<depth=3>", "depth"), ("egraph<search=2>", "search")] {
        let kept = divides(passes, "udiv 1000000");
        assert!(kept.contains("= udiv") && kept.contains(&format!("budget-spent.{budget}")), "{kept}");
        assert!(kept.contains(&format!("spent its budget `{budget}`")), "{kept}");
    }
    assert!(eggvn(&["opt", "-", "--passes", "egraph<depth=100000>"], "").refused().contains("at most 256"));
}

#[test]
fn a_subterm_that_a_form_reads_twice_is_made_once() {
    let rule = "(equal spread (ctpop ?x:i2) (add (and (xor (lshr ?x 1) ?x) 1) (shl (and (lshr ?x 1) ?x) 1)))";
    let module = unary("i2", "%y = call i2 @llvm.ctpop.i2(i2 %x)") + "\ndeclare i2 @llvm.ctpop.i2(i2)";
    let output = extracted("egraph", rule, "ctpop 500", &module);
    assert_eq!((output.matches("= call").count(), output.matches("= lshr").count()), (0, 1), "{output}");
    // An argument that may be undef is not read more often than it was.
    let output = extracted("egraph", rule, "ctpop 500", &module.replace("noundef", ""));
    assert!(output.contains("= call") && output.contains("read an undef more often"), "{output}");
}

#[test]
fn a_shift_by_a_variable_needs_one_by_the_same_amount() {
    let rule = "(equal as-shift (mul ?x (shl 1 ?n)) (shl ?x ?n))
                (equal narrow (trunc (lshr (zext:i16 ?x:i8) (zext ?n:i8))) (lshr ?x ?n))";
    let product = extracted("egraph", rule, "", &unary("i8", "%p = shl i8 1, %n\n %y = mul i8 %x, %p"));
    assert!(product.contains("%y = shl i8 %x, %n"), "{product}");
    let wide = "%a = zext i8 %x to i16\n %b = zext i8 %n to i16\n %p = lshr i16 %a, %b\n %y = trunc i16 %p to i8";
    let wide = extracted("egraph", rule, "", &unary("i8", wide));
    assert!(wide.contains("= lshr i16") && wide.contains("could trap or make poison"), "{wide}");
}

#[test]
fn a_remark_names_the_equal_value_that_could_be_poison() {
    let body = "%s = shl i8 %x, %n\n %c = icmp ult i8 %n, 8\n %y = select i1 %c, i8 %s, i8 0";
    let rule = "(equal unmasked (select (ult ?n (width ?x)) (shl ?x ?n) 0) (shl ?x ?n))";
    let output = extracted("egraph", rule, "", &unary("i8", body));
    assert!(output.contains("%y keeps its form: %s is cheaper, but could be poison"), "{output}");
}

#[test]
fn a_cost_may_name_a_type_and_a_constant_operand() {
    let stays = |costs: &str, ty: &str| {
        extracted("egraph", "", costs, &unary(ty, &format!("%y = udiv {ty} %x, 8"))).contains("= udiv")
    };
    let cases = [
        ("lshr.i64 40", "i64", true),
        ("lshr.i64 40", "i32", false),
        ("lshr.const 40", "i32", true),
        ("lshr 40\nlshr.const 1", "i32", false),
        ("lshr.const 1\nlshr.i32 40", "i32", true),
        ("lshr.i32.const 1\nlshr.i32 40", "i32", false),
        ("lshr.vector 40\nlshr.v4i32 40\nsadd.sat.i8.const 3\nfadd.f32 3\nfadd.v2double 3", "i32", false),
    ];
    for (costs, ty, expected) in cases {
        assert_eq!(stays(costs, ty), expected, "{costs} on {ty}");
    }
    for (costs, complaint) in
        [("mul.i0 1", "`i0` is no type"), ("mul.v4 1", "is no type"), ("mull.i8 1", "no operation")]
    {
        let error = Pipeline::parse("egraph").unwrap().costs("mine.costs", costs).err().unwrap().to_string();
        assert!(error.contains("mine.costs:1:1") && error.contains(complaint), "{error}");
    }
}

#[test]
fn without_an_extractor_only_values_at_hand_replace() {
    let module = unary("i8", "%a = udiv i8 %x, 8\n %b = lshr i8 %x, 3\n %c = xor i8 %b, %n\n %y = mul i8 %c, %a");
    let (greedy, none) = (optimize("egraph", &module), optimize("egraph<extract=none>", &module));
    assert!(greedy.contains("= lshr") && !greedy.contains("= udiv"), "{greedy}");
    assert!(none.contains("= udiv") && !none.contains("= lshr"), "{none}");
    let error = eggvn(&["opt", "-", "--passes", "egraph<extract=best>"], "").refused();
    assert!(error.contains("unknown extractor `best`; there are greedy, optimal, none"), "{error}");
}

/// Neither user of `%t` gains by stepping over it alone.
const SHARED: &str = "declare void @use(i32, i32)
define void @f(i32 noundef %x, i1 %c) {
entry:
  %t = udiv i32 %x, 3
  %a = udiv i32 %t, 5
  br i1 %c, label %then, label %done
then:
  %b = icmp ugt i32 %t, 9
  %w = zext i1 %b to i32
  call void @use(i32 %a, i32 %w)
  br label %done
done:
  call void @use(i32 %a, i32 0)
  ret void
}";
const OVER_SHARED: &str =
    "(equal a (udiv (udiv ?x:i32 3) 5) (udiv ?x 15)) (equal b (ugt (udiv ?x:i32 3) 9) (ugt ?x 29))";

#[test]
fn optimal_extraction_takes_forms_that_pay_only_together() {
    assert!(extracted("egraph", OVER_SHARED, "", SHARED).contains("%t = udiv"));
    let optimal = extracted("egraph<extract=optimal>", OVER_SHARED, "", SHARED);
    assert!(!optimal.contains("%t = udiv") && optimal.contains("is proved optimal"), "{optimal}");
    let hurried = extracted("egraph<extract=optimal;states=1>", OVER_SHARED, "", SHARED);
    assert!(hurried.contains("is not proved optimal") && hurried.contains("budget-spent.states"), "{hurried}");
}

#[test]
fn optimal_extraction_makes_no_path_more_costly() {
    let module = "declare void @use(i32)
define void @f(i32 noundef %x) {
entry:
  %t = udiv i32 %x, 3
  br label %next
next:
  %y = urem i32 %t, 5
  call void @use(i32 %y)
  END
}";
    // The form costs more than `%y`, but less than `%y` and `%t`. In a loop, `%y` runs more often.
    let rule = "(equal later (urem (udiv ?x:i32 3) 5) (zext (udiv (trunc:i8 (urem ?x 15)) 3)))";
    for (end, stays) in [("ret void", false), ("br label %next", true)] {
        let output = extracted("egraph<extract=optimal>", rule, "udiv.i32 100", &module.replace("END", end));
        assert_eq!(output.contains("%t = udiv"), stays, "{output}");
    }
}

#[test]
fn the_example_extractor_removes_something() {
    let program = example("extractor");
    let module = unary("i8", "%a = add i8 %x, 3\n %b = mul i8 %a, 2\n %y = sub i8 %b, 6");
    let output = tool(&program, &["opt", "-", "--passes", "egraph<extract=mine>", "--stats"], &module);
    assert!(output.stderr.contains("egraph.sweeps"), "{output:?}");
    assert_eq!(output.ok().matches(" = ").count(), 1);
    assert_eq!(optimize("egraph<extract=none>", &module).matches(" = ").count(), 3);
    let fuzzed = tool(&program, &["fuzz", "--count", "30", "--passes", "egraph<extract=mine>"], "");
    assert!(fuzzed.ok().contains("30 programs, 0 failed"));
}

/// Chooses the last node of every class, whether or not it can be computed.
struct Careless;

impl Extractor for Careless {
    fn choose(&self, graph: &EGraph, _: &mut Log) -> Result<Choices, Error> {
        let mut choices = Choices::none();
        graph.classes().flat_map(|class| class.nodes()).for_each(|node| choices.choose(node));
        Ok(choices)
    }
}

#[test]
fn no_choice_of_nodes_changes_what_a_program_prints() {
    let registry = Registry::builtin().extractor("careless", |_| Ok(Careless)).unwrap();
    assert!(registry.clone().extractor("greedy", |_| Ok(Careless)).is_err());
    let pipeline = Pipeline::parse_with("egraph<extract=careless>", &registry).unwrap().verify_each(true);
    let mut rebuilt = 0;
    for path in ir_files("tests/ir/beyond") {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut module = eggvn::read("case.ll", text.clone()).unwrap();
        rebuilt += pipeline.run(&mut module).unwrap().counters().get("egraph.rebuilt").copied().unwrap_or(0);
        assert_eq!(lli(&eggvn::write(&module)).ok(), lli(&text).ok(), "{}", path.display());
    }
    assert!(rebuilt > 0);
}

#[test]
fn the_export_has_types_costs_and_roots() {
    let scratch = Scratch::new();
    let (module, costs) = (unary("i8", "%y = udiv i8 %x, 8"), scratch.write("mine.costs", "lshr.i8 77"));
    let json = eggvn(&["classes", "-", "--function", "f", "--egraph-json", "--costs", &costs], &module).ok();
    let graph: egraph_serialize::EGraph = serde_json::from_str(&json).unwrap();
    let [root] = &graph.root_eclasses[..] else { panic!("{json}") };
    assert_eq!((graph.class_data[root].typ.as_deref(), &graph.class_data[root].extra["let"][..]), (Some("i8"), "%y"));
    let mut nodes: Vec<_> = graph[root].nodes.iter().map(|id| (&graph[id].op[..], *graph[id].cost)).collect();
    nodes.sort_by_key(|node| node.0);
    assert_eq!(nodes, [("lshr", 77.0), ("udiv", 14.0)]);
    assert!(graph.nodes.values().flat_map(|node| &node.children).all(|child| graph.nodes.contains_key(child)));
    let two = format!("{module}\n{}", module.replace("@f", "@g"));
    assert!(eggvn(&["classes", "-", "--egraph-json"], two).refused().contains("--function"));
}
