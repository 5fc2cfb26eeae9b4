//! `eggvn rules why`, and the rules that `--stats` lists as never matched.

use crate::support::*;

/// What is said of `rule` in a function with this body, which returns `%r`.
fn why(rule: &str, body: &str) -> String {
    let scratch = Scratch::new();
    let module =
        format!("declare void @use(i8)\ndefine i8 @f(i8 %a, i8 %b, i1 %c, float %x) {{\n{body}\nret i8 %r\n}}");
    eggvn(&["rules", "why", "mine", "-", "--no-builtin-rules", "--rules", &scratch.write("a.rules", rule)], module).ok()
}

#[test]
fn each_obstacle_is_named() {
    let absorb = "(equal mine (or (and ?x ?y) ?x) ?x)";
    let halve = "(equal mine (udiv ?x ?k) (lshr ?x (cttz ?k)) :when (power-of-two ?k))";
    let undo = "(refine mine (lshr (shl nuw ?x ?s) ?s) ?x)";
    let spread = "(equal mine (mul ?x:i8 3) (add ?x (add ?x ?x)))";
    let float = "(relax mine (fadd nsz ?x 0.0) ?x)";
    for (rule, body, expected) in [
        (absorb, "%t = and i8 %a, %b\n%r = or i8 %a, %t", "fired at 1 place:\n  @f: %r = or %a, %t"),
        (absorb, "%t = xor i8 %a, %b\n%r = or i8 %t, %a", "pattern: %t does not match (and ?x ?y)"),
        (absorb, "%t = and i8 %a, 3\n%r = or i8 %t, %b", "pattern: ?x already stands for another value"),
        (absorb, "%r = add i8 %a, %b", "needs the operator `or`, which no instruction has"),
        (halve, "%r = udiv i8 %a, 6", "guard: (power-of-two ?k) is false for ?k = 6"),
        (halve, "%r = udiv i8 %a, %b", "?k has to be a constant, and %b is none"),
        (undo, "%t = shl nsw i8 %a, %b\n%r = lshr i8 %t, %b", "flag: %t lacks `nuw`"),
        (undo, "%t = shl nuw i8 %a, %b\n%r = lshr i8 %t, %b", "fired at 1 place"),
        (spread, "%r = mul i8 %a, 3", "cost: "),
        (
            "(equal mine (mul (select ?c ?x 0) 1) (and (sext:i8 ?c) ?x))",
            "%s = select i1 %c, i8 %a, i8 0\n%r = mul i8 %s, 1",
            "poison test: ",
        ),
        (float, "%t = fadd float %x, 0.0\n%r = fptosi float %t to i8", "flag: the instruction lacks `nsz`"),
        (float, "%t = fadd nsz float %x, 0.0\n%r = fptosi float %t to i8", "fired at 1 place"),
    ] {
        let report = why(rule, body);
        assert!(report.contains(expected), "{rule}\n{body}\n{report}");
    }
}

#[test]
fn an_unknown_rule_is_an_error() {
    assert!(eggvn(&["rules", "why", "nobody", "-"], "").refused().contains("no rule called `nobody`"));
}

#[test]
fn the_statistics_list_the_users_rules_that_never_matched() {
    let scratch = Scratch::new();
    let rules = scratch
        .write("a.rules", "(equal busy (udiv ?x:i8 200) (zext (uge ?x 200)))\n(equal idle (bswap (bswap ?x)) ?x)");
    let module = "define i8 @f(i8 %a) {\n%r = udiv i8 %a, 200\nret i8 %r\n}";
    let stats = eggvn(&["opt", "-", "--rules", &rules, "--stats"], module).stderr;
    let listed: Vec<&str> = stats.lines().filter(|line| line.contains("never matched")).collect();
    assert!(matches!(listed[..], [line] if line.contains("idle") && line.contains("a.rules:2")), "{stats}");
}
