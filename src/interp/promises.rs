//! What attributes and metadata promise of a value, and what follows when that is broken.

use super::memory::Memory;
use super::{Stop, Val, undefined};
use crate::ir::{Attrs, Constant, Context, Function, Inst, Int, MdKind, MdOperand, Type};
use crate::semantics::{FLOAT_CLASSES, float_class};

#[derive(Default)]
pub(super) struct Promises(Vec<Promise>);

enum Promise {
    /// The value is in one of these half-open ranges, which may wrap.
    Range(Vec<(Int, Int)>),
    NonNull,
    Align(u64),
    NoFpClass(u64),
    NoUndef,
    Dereferenceable {
        size: u64,
        or_null: bool,
    },
}

/// The promises of a function or of a call.
pub(super) struct Contract {
    pub params: Vec<Promises>,
    pub result: Promises,
}

impl Contract {
    pub fn new(params: &[Attrs], result: &Attrs) -> Contract {
        Contract { params: params.iter().map(Promises::of_attrs).collect(), result: Promises::of_attrs(result) }
    }
}

impl Promises {
    pub fn of_attrs(attrs: &Attrs) -> Promises {
        let promise = |item: &str| {
            let name = item.split([' ', '(']).next()?;
            let number = || attrs.argument(name)?.parse().ok();
            Some(match name {
                "noundef" => Promise::NoUndef,
                "nonnull" => Promise::NonNull,
                "align" => Promise::Align(number()?),
                "dereferenceable" => Promise::Dereferenceable { size: number()?, or_null: false },
                "dereferenceable_or_null" => Promise::Dereferenceable { size: number()?, or_null: true },
                "nofpclass" => {
                    let words: Vec<_> = attrs.argument(name)?.split(' ').collect();
                    let named = |class: &str| words.iter().any(|&word| [class, &class[1..], "all"].contains(&word));
                    Promise::NoFpClass(FLOAT_CLASSES.iter().rfold(0, |mask, class| mask << 1 | u64::from(named(class))))
                }
                "range" => {
                    let (ty, bounds) = attrs.argument(name)?.split_once(' ')?;
                    let (width, (low, high)) = (ty.strip_prefix('i')?.parse().ok()?, bounds.split_once(',')?);
                    let bound = |text: &str| Val::parse(text.trim(), Type::Int(width))?.bits("").ok().cloned();
                    Promise::Range(vec![(bound(low)?, bound(high)?)])
                }
                _ => return None,
            })
        };
        Promises(attrs.items().filter_map(promise).collect())
    }

    pub fn of_metadata(func: &Function, inst: Inst) -> Promises {
        let promise = |kind, node| {
            let mut ints = func.node(node).unwrap_or_default().iter().filter_map(|operand| match operand {
                MdOperand::Constant(_, Constant::Int(int)) => Some(int.clone()),
                _ => None,
            });
            Some(match kind {
                MdKind::NOUNDEF => Promise::NoUndef,
                MdKind::NONNULL => Promise::NonNull,
                MdKind::ALIGN => Promise::Align(ints.next()?.to_u64()?),
                MdKind::NOFPCLASS => Promise::NoFpClass(ints.next()?.to_u64()?),
                MdKind::DEREFERENCEABLE | MdKind::DEREFERENCEABLE_OR_NULL => {
                    Promise::Dereferenceable { size: ints.next()?.to_u64()?, or_null: kind != MdKind::DEREFERENCEABLE }
                }
                MdKind::RANGE => Promise::Range(std::iter::from_fn(|| ints.next().zip(ints.next())).collect()),
                _ => return None,
            })
        };
        Promises(func[inst].metadata.iter().filter_map(|attached| promise(attached.kind, attached.node)).collect())
    }

    pub fn extend(&mut self, more: Promises) {
        self.0.extend(more.0);
    }

    /// Makes `val` poison where it breaks a promise, then checks those whose breach is undefined.
    #[inline]
    pub fn enforce(&self, ctx: &Context, memory: &Memory, ty: Type, val: &mut Val) -> Result<(), Stop> {
        for promise in &self.0 {
            promise.poison(ctx.types.scalar(ty), val);
        }
        for promise in &self.0 {
            match *promise {
                Promise::NoUndef if !val.is_concrete() => {
                    return Err(undefined(format_args!("a `noundef` value is {val}")));
                }
                Promise::Dereferenceable { size, or_null } => {
                    let pointer = val.pointer("a `dereferenceable` pointer")?;
                    if !(or_null && pointer.address == 0)
                        && let Err(Stop::Undefined(_)) = memory.bytes(ctx, pointer, size)
                    {
                        return Err(undefined(format_args!("{val} is not `dereferenceable({size})`")));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Promise {
    fn poison(&self, ty: Type, val: &mut Val) {
        let broken = match (self, &mut *val, ty) {
            (Promise::NoUndef | Promise::Dereferenceable { .. }, ..) => false,
            (_, Val::Members(lanes), _) => {
                return std::sync::Arc::make_mut(lanes).iter_mut().for_each(|lane| self.poison(ty, lane));
            }
            // It might be any value, and so one that breaks the promise.
            (_, Val::Undef, _) => true,
            (Promise::NonNull, Val::Ptr(pointer), _) => pointer.address == 0,
            (Promise::Align(align), Val::Ptr(pointer), _) => !pointer.address.is_multiple_of(*align),
            (Promise::NoFpClass(mask), Val::Bits(bits), Type::Float(kind)) => {
                float_class(kind, bits).is_some_and(|class| mask >> class & 1 == 1)
            }
            (Promise::Range(ranges), Val::Bits(bits), _) => !ranges.iter().any(|(low, high)| {
                [low, high].iter().any(|bound| bound.width() != bits.width())
                    || bits.sub(low).cmp_unsigned(&high.sub(low)).is_lt()
            }),
            _ => false,
        };
        if broken {
            *val = Val::Poison;
        }
    }
}
