//! Statements that move values between the lanes of vectors.
//!
//! Lane-wise arithmetic comes from the other statements, which now and then work on vectors. Any
//! lane may be poison while its neighbours are not.

use super::Generator;
use super::types::Ty;
use super::values::Id;

const INT_REDUCTIONS: &[&str] = &["add", "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];
const FLOAT_REDUCTIONS: &[&str] = &["fmin", "fmax", "fminimum", "fmaximum"];

impl Generator {
    /// `lane`, or in some styles a vector of it.
    pub fn shaped(&mut self, lane: Ty) -> Ty {
        lane.times(self.random.one_in(self.style.vector_odds).then_some(self.style.lanes))
    }

    /// A constant with these lanes, one of which may turn out poison or `undef`.
    pub fn vector_of(&mut self, ty: Ty, mut lanes: Vec<Id>) -> Id {
        if self.noise.one_in(self.style.flag_odds.saturating_mul(2)) {
            let at = self.noise.below(lanes.len());
            lanes[at] = if self.style.undef { self.blank(ty.lane()) } else { self.poison(ty.lane()) };
        }
        let texts: Vec<String> = lanes.iter().map(|&lane| self.fill("#0", &[lane])).collect();
        let id = self.literal(ty, format!("<{}>", texts.join(", ")));
        self[id].clean = lanes.iter().all(|&lane| self[lane].clean);
        id
    }

    /// The constant `lane` in the shape of `ty`.
    pub fn splat(&mut self, ty: Ty, lane: Id) -> Id {
        ty.lanes().map_or(lane, |lanes| self.vector_of(ty, vec![lane; lanes as usize]))
    }

    /// From scalars: one for all lanes, or one for each.
    pub fn build_vector(&mut self, ty: Ty) -> Id {
        let (empty, lanes) = (self.poison(ty), ty.lanes().unwrap_or(1));
        let (first, left_out) = (self.pick(ty.lane()), u32::from(self.noise.one_in(5)));
        let vector = self.insert(empty, first, 0);
        if self.random.one_in(3) {
            return self.shuffle(vector, empty, &vec![0; lanes as usize]);
        }
        (1..lanes - left_out).fold(vector, |vector, lane| {
            let element = self.another(first);
            self.insert(vector, element, lane)
        })
    }

    fn insert(&mut self, vector: Id, element: Id, lane: u32) -> Id {
        self.emit(self[vector].ty, "insertelement", &format!("#0, #1, i32 {lane}"), &[vector, element])
    }

    fn extract(&mut self, vector: Id, lane: u32) -> Id {
        self.emit(self[vector].ty.lane(), "extractelement", &format!("#0, i32 {lane}"), &[vector])
    }

    fn shuffle(&mut self, a: Id, b: Id, mask: &[u32]) -> Id {
        let lanes = mask.iter().map(|&from| self.number(Ty::Int(32), from.into())).collect();
        let count = Some(mask.len() as u32);
        let mask = self.vector_of(Ty::Int(32).times(count), lanes);
        self.emit(self[a].ty.lane().times(count), "shufflevector", "#0, #1, #2", &[a, b, mask])
    }

    /// An identity, a reversal, a splat, a blend, or any, perhaps of another length.
    fn mask(&mut self, lanes: u32) -> Vec<u32> {
        let (kind, length) = (self.random.below(6), self.random.pick(&[lanes, lanes, lanes, lanes, 2, 4]));
        let from = |lane: u32| match kind {
            0 => lane % lanes,
            1 => lanes - 1 - lane % lanes,
            2 => 0,
            3 => lane % lanes + self.random.pick(&[0, lanes]),
            _ => self.random.below(2 * lanes as usize) as u32,
        };
        (0..length).map(from).collect()
    }

    pub fn vectors(&mut self) {
        let lane = if self.random.one_in(6) { self.float_type() } else { self.int_type() };
        let mut vector = self.pick(lane.times(Some(self.style.lanes)));
        for _ in 0..=self.random.below(3) {
            vector = self.rearrange(vector);
        }
        self.see(vector);
        self.take_apart(vector);
    }

    fn rearrange(&mut self, vector: Id) -> Id {
        let ty = self[vector].ty;
        let (lanes, other) = (ty.lanes().unwrap_or(1), self.operand(ty));
        let (lane, mask) = (self.random.below(lanes as usize) as u32, self.mask(lanes));
        match self.random.below(9) {
            0 => {
                let element = self.operand(ty.lane());
                self.insert(vector, element, lane)
            }
            1 => {
                let (source, from) = (self.random.pick(&[vector, other]), self.noise.pick(&[lane, lane, 0]));
                let element = self.extract(source, from);
                self.insert(vector, element, lane)
            }
            2 => {
                let (element, index) = (self.operand(ty.lane()), self.lane_index());
                let result = self.emit(ty, "insertelement", "#0, #1, #2", &[vector, element, index]);
                self[result].clean = false;
                result
            }
            3 | 4 => self.shuffle(vector, other, &mask),
            // The same lanes of both, to be moved before or after the operation.
            5 => {
                let (empty, opcode) = (self.poison(ty), if ty.is_float() { "fadd" } else { "add" });
                let [a, b] = [vector, other].map(|side| self.shuffle(side, empty, &mask));
                let whole = self.binary(opcode, vector, other);
                self.shuffle(whole, empty, &mask);
                self.binary(opcode, a, b)
            }
            6 => {
                let condition = self.operand(ty.of(Ty::BOOL));
                self.select(condition, vector, other)
            }
            _ if ty.is_float() => self.binary("fmul", vector, other),
            _ => self.combine(vector, other),
        }
    }

    /// It may be out of range.
    fn lane_index(&mut self) -> Id {
        let value = self.pick(Ty::Int(8));
        self.with_number("and", value, 3)
    }

    fn take_apart(&mut self, vector: Id) {
        let ty = self[vector].ty;
        let lanes = ty.lanes().unwrap_or(1);
        match self.random.below(6) {
            0 | 1 => {
                let beyond = usize::from(self.noise.one_in(8));
                let lane = self.random.below(lanes as usize + beyond) as u32;
                let element = self.extract(vector, lane);
                self[element].clean &= lane < lanes;
            }
            2 => {
                let index = self.lane_index();
                let element = self.emit(ty.lane(), "extractelement", "#0, #1", &[vector, index]);
                self[element].clean = false;
            }
            // One poison lane poisons the whole, and so every lane on the way back.
            3 if lanes * ty.width() <= 128 => {
                let whole = self.cast("bitcast", vector, Ty::Int(lanes * ty.width()));
                let back = self.cast("bitcast", whole, ty);
                self.relate(vector, back);
            }
            _ => {
                let name = self.random.pick(if ty.is_float() { FLOAT_REDUCTIONS } else { INT_REDUCTIONS });
                self.builtin(&format!("vector.reduce.{name}"), ty.lane(), &[vector], None);
            }
        }
    }
}
