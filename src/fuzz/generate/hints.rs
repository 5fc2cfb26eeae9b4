//! What a loop's `!llvm.loop` promises to later passes. All of it is true.

use super::Generator;
use super::types::Ty;
use crate::ir::IntPred;

/// Metadata from this number on belongs to loops, three nodes to each.
const FIRST_NODE: usize = 100;

const HINTS: &[&str] = &[
    r#"!"llvm.loop.mustprogress""#,
    r#"!"llvm.loop.mustprogress""#,
    r#"!"llvm.loop.unroll.disable""#,
    r#"!"llvm.loop.vectorize.width", i32 4"#,
];

impl Generator {
    /// In some styles, hints on the jump that was just written, back to `header`.
    pub fn hint_back_edge(&mut self, header: usize) {
        if self.style.loop_hints {
            self.attach_hint(header, HINTS[header % HINTS.len()]);
        }
    }

    /// Each loop has a node of its own for the hint, by which the hint can be followed.
    fn attach_hint(&mut self, header: usize, hint: &str) {
        let (own, block) = (self.own_node(FIRST_NODE + 3 * header), self.block());
        self.need(&format!("!{own} = distinct !{{!{own}, !{0}}}\n!{0} = !{{{hint}}}", own + 1));
        self.blocks[block].pop();
        self.blocks[block] += &format!(", !llvm.loop !{own}\n");
    }

    /// A loop that makes one trip, so that no trip depends on another. No other loop may say so.
    pub fn single_trip(&mut self) {
        if self.access_group.is_some() || !self.has_room_to_nest() {
            return;
        }
        let (mut header, mut exit) = (self.label(), self.label());
        let group = self.own_node(FIRST_NODE + 3 * header.block + 2);
        self.need(&format!("!{group} = distinct !{{}}"));
        self.jump(&mut header);
        self.begin(&header);
        self.access_group = Some(group);
        self.update();
        self.region(2);
        self.access_group = None;
        let (value, never) = (self.pick_clean(self.main_type()), self.number(Ty::BOOL, 0));
        let again = if self.random.one_in(2) { never } else { self.compare(IntPred::Ne, value, value) };
        if self.random.one_in(2) {
            self.fork(again, &mut header, &mut exit);
        } else {
            self.go_on_if(again, &mut exit);
            self.jump(&mut header);
        }
        self.attach_hint(header.block, &format!(r#"!"llvm.loop.parallel_accesses", !{group}"#));
        self.begin(&exit);
    }
}
