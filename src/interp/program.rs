//! A module made ready to run: the addresses of its globals, and the memory that a run starts with.

use std::hash::BuildHasher;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::code::Code;
use super::compute::{Arithmetic, Indexing};
use super::machine::Machine;
use super::memory::{Byte, Kind, Memory, Pointer, encode, span};
use super::{Observer, Options, Run, Stop, Val, sample, unsupported};
use crate::ir::{Compound, Constant, Context, Detail, Function, GlobalId, GlobalKind, Module, Type, ValueData};
use crate::semantics::{member, member_count};

/// No value with more members than this, at all depths together, is built.
const MAX_MEMBERS: u64 = 1 << 16;

pub struct Program<'m> {
    pub(super) ctx: &'m Context,
    pub(super) image: Memory,
    pub(super) addresses: SecondaryMap<GlobalId, Option<Pointer>>,
    pub(super) errno: Pointer,
    code: FxHashMap<GlobalId, Code<'m>>,
}

impl<'m> Program<'m> {
    pub fn new(module: &'m Module) -> Program<'m> {
        let ctx = &*module.ctx;
        let mut image = sample::buffers();
        let errno = image.allocate(Kind::Heap, 4, 4, Byte::plain(0)).expect("memory is still empty");
        let mut program = Program { ctx, image, errno, addresses: SecondaryMap::new(), code: FxHashMap::default() };
        // By name, and last what passes add and delete: functions, and variables such as `switch.table`.
        // So no pass changes the address of the others.
        let mut globals: Vec<_> = ctx.globals.iter().collect();
        globals.sort_by_key(|(_, global)| {
            (global.variable().is_none(), global.is_intrinsic(), global.name.contains('.'), &global.name)
        });
        for &(id, global) in &globals {
            let variable = global.variable();
            let size = variable.and_then(|it| ctx.size_of(it.ty)).unwrap_or(0);
            let align = variable.and_then(|it| it.align.or(ctx.align_of(it.ty))).unwrap_or(1);
            program.addresses[id] = program.image.allocate(Kind::Opaque(id), size, align, Byte::plain(0)).ok();
        }
        for (id, _) in globals {
            program.initialize(id);
        }
        program.code = module.functions.iter().map(|func| (func.global, Code::new(&program, func))).collect();
        program
    }

    /// Fills a variable. One whose contents cannot be worked out stays opaque.
    fn initialize(&mut self, id: GlobalId) -> Option<()> {
        let global = &self.ctx.globals[id];
        let (variable, pointer) = (global.variable()?, self.addresses[id]?);
        let mut bytes = std::mem::take(&mut self.image.object_mut(pointer)?.bytes);
        // A stream is known by the address of the variable that holds it.
        let stream =
            (variable.ty.is_ptr() && ["stdout", "stderr"].contains(&&*global.name)).then_some(Constant::Global(id));
        let initializer = variable.initializer.as_ref().or(stream.as_ref())?;
        let size = self.ctx.store_size(variable.ty)? as usize;
        self.write(variable.ty, initializer, &mut Arc::make_mut(&mut bytes)[..size]).ok()?;
        let object = self.image.object_mut(pointer)?;
        (object.kind, object.bytes) = (if variable.constant { Kind::Constant } else { Kind::Variable }, bytes);
        Some(())
    }

    fn write(&self, ty: Type, constant: &Constant, bytes: &mut [Byte]) -> Result<(), Stop> {
        match constant {
            Constant::Zero => {}
            Constant::Undef => bytes.fill(Byte::Undef),
            Constant::Bytes(text) => bytes.iter_mut().zip(&**text).for_each(|(slot, &byte)| *slot = Byte::plain(byte)),
            Constant::Aggregate(members) if !self.ctx.types.is_vector(ty) => {
                for (index, (member_ty, member)) in members.iter().enumerate() {
                    self.write(*member_ty, member, &mut bytes[span(self.ctx, ty, index, *member_ty)])?;
                }
            }
            _ => encode(self.ctx, ty, &self.constant(ty, constant)?, bytes),
        }
        Ok(())
    }

    pub(super) fn constant(&self, ty: Type, constant: &Constant) -> Result<Val, Stop> {
        Ok(match constant {
            Constant::Int(bits) | Constant::Float(bits) => Val::Bits(bits.clone()),
            Constant::Undef => Val::Undef,
            Constant::Poison => Val::Poison,
            Constant::Zero if ty.is_ptr() => Val::NULL,
            &Constant::Global(global) => self.address(global)?,
            Constant::BlockAddress(label) => Val::Ptr(self.label(label.0, &label.1).ok_or(Stop::OutOfMemory)?),
            Constant::Opaque(_) if matches!(ty, Type::Metadata | Type::Token) => Val::Undef,
            Constant::Opaque(text) => return Err(unsupported(format_args!("`{text}`"))),
            Constant::Expr(expr) => {
                let types: Vec<_> = expr.operands.iter().map(|operand| operand.0).collect();
                let operands: Result<Vec<_>, _> = expr.operands.iter().map(|(ty, it)| self.constant(*ty, it)).collect();
                let mut shape = ValueData::new(expr.op, ty).with_detail(expr.source.map_or(Detail::None, Detail::Gep));
                shape.flags = expr.flags;
                let index = |at: usize| expr.operands[at].1.clone();
                let indexing = Indexing::of(self.ctx, &shape, types.len(), |at| Some(index(at)))?;
                let mut arithmetic =
                    Arithmetic { ctx: self.ctx, memory: &self.image, choices: &mut Default::default() };
                arithmetic.compute(&shape, types[0], &indexing, &operands?.iter().collect::<Vec<_>>())?
            }
            Constant::Zero | Constant::Aggregate(_) | Constant::Bytes(_) | Constant::Splat(_) => {
                self.check_type(ty)?;
                Val::build(self.ctx, ty, |index, member_ty| match member(self.ctx, ty, constant, index as u64) {
                    Some((_, part)) => self.constant(member_ty, &part),
                    None => Err(unsupported("a constant with too few members")),
                })?
            }
        })
    }

    fn address(&self, mut global: GlobalId) -> Result<Val, Stop> {
        // Bounded, since aliases may form a cycle.
        for _ in 0..16 {
            match &self.ctx.globals[global].kind {
                GlobalKind::Alias(Some(Constant::Global(target))) => global = *target,
                GlobalKind::Alias(_) => break,
                _ if self.ctx.globals[global].may_be_null => return Ok(Val::NULL),
                _ => return self.addresses[global].map(Val::Ptr).ok_or(Stop::OutOfMemory),
            }
        }
        Err(unsupported(format_args!("the alias @{}", self.ctx.globals[global].name)))
    }

    /// The address of a block. It depends on the block's name alone, which passes keep.
    pub(super) fn label(&self, function: GlobalId, name: &str) -> Option<Pointer> {
        Some(self.addresses[function]?.offset(1 + (FxBuildHasher.hash_one(name) >> 34)))
    }

    /// Refuses a type whose values the interpreter cannot hold.
    pub(super) fn check_type(&self, ty: Type) -> Result<(), Stop> {
        let (mut pending, mut members) = (vec![(ty, 1u64)], 0u64);
        while let Some((ty, times)) = pending.pop() {
            members = members.saturating_add(times);
            match (self.ctx.types.compound(ty), member_count(self.ctx, ty)) {
                _ if members > MAX_MEMBERS => return Err(unsupported("a value this large")),
                (Some(Compound::Struct { fields, .. }), _) => pending.extend(fields.iter().map(|&it| (it, times))),
                (Some(_), Some(len)) => {
                    pending.extend(self.ctx.types.member(ty, 0).zip(Some(times.saturating_mul(len))))
                }
                (Some(_), None) => return Err(unsupported("a scalable or opaque type")),
                _ if ty.is_ptr() && !matches!(self.ctx.bits_of(ty), Some(32..=64)) => {
                    return Err(unsupported("pointers of this width"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The code of a function that the module defines.
    pub(super) fn code(&self, global: GlobalId) -> Option<&Code<'m>> {
        self.code.get(&global)
    }

    /// A definition, by its name without the `@`.
    pub fn function(&self, name: &str) -> Option<&'m Function> {
        Some(self.code(*self.ctx.global_ids.get(name)?)?.func)
    }

    /// Runs one of this module's functions, on one argument of the right type for each parameter.
    pub fn run(&self, func: &Function, args: &[Val], options: Options) -> Run {
        Machine::new(self, options, None).run(func, |machine| machine.run_function(func.global, args.to_vec()))
    }

    pub fn run_observed(&self, func: &Function, args: &[Val], options: Options, observer: Observer) -> Run {
        Machine::new(self, options, Some(observer))
            .run(func, |machine| machine.run_function(func.global, args.to_vec()))
    }

    /// Runs a C `main`, between the constructors and the exit handlers. The first of the `words` is the program's name.
    pub fn run_main(&self, main: &Function, words: &[String], options: Options) -> Run {
        Machine::new(self, options, None).run(main, |machine| machine.run_process(main, words))
    }
}
