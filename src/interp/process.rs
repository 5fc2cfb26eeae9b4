//! A whole process: constructors, `main`, and what runs at its exit.

use super::machine::Machine;
use super::memory::{Byte, Kind};
use super::{Stop, Val, unsupported};
use crate::ir::{Constant, Function, Type};

/// A function to call at exit, with its arguments.
pub(super) type Handler = (Val, Vec<Val>);

impl Machine<'_, '_> {
    /// The first of the `words` is the program's name.
    pub(super) fn run_process(&mut self, main: &Function, words: &[String]) -> Result<Val, Stop> {
        self.at_exit = self.listed("llvm.global_dtors")?.into_iter().map(|function| (function, Vec::new())).collect();
        let mut end = self.start(main, words);
        while matches!(end, Ok(_) | Err(Stop::Exit(_)))
            && let Some((function, args)) = self.at_exit.pop()
        {
            // The frames that `exit` left never go on, though their memory stays.
            self.frames.clear();
            self.registers.clear();
            self.variadics.clear();
            end = self.run_pointer(&function, args).and(end);
        }
        end
    }

    fn start(&mut self, main: &Function, words: &[String]) -> Result<Val, Stop> {
        let args = self.main_arguments(main, words)?;
        for constructor in self.listed("llvm.global_ctors")? {
            self.run_pointer(&constructor, Vec::new())?;
        }
        self.run_function(main.global, args)
    }

    fn run_pointer(&mut self, function: &Val, args: Vec<Val>) -> Result<Val, Stop> {
        let (id, signature) = self.function_at(function)?;
        if signature.params.len() > args.len() || signature.params.iter().any(|param| !param.is_ptr()) {
            return Err(unsupported("a constructor or exit handler with these parameters"));
        }
        self.run_function(id, args)
    }

    /// The functions in `llvm.global_ctors` or `llvm.global_dtors`, by rising priority.
    fn listed(&self, list: &str) -> Result<Vec<Val>, Stop> {
        let variable = self.ctx.global_ids.get(list).and_then(|&id| self.ctx.globals[id].variable());
        let Some(Constant::Aggregate(entries)) = variable.and_then(|it| it.initializer.as_ref()) else {
            return Ok(Vec::new());
        };
        let mut functions = Vec::new();
        for (ty, entry) in entries.iter() {
            match &self.program.constant(*ty, entry)? {
                Val::Members(fields) if let [priority, function, ..] = &**fields => {
                    functions.push((priority.size("a priority")?, function.clone()));
                }
                _ => return Err(unsupported(format_args!("an @{list} of this shape"))),
            }
        }
        functions.sort_by_key(|(priority, _)| *priority);
        Ok(functions.into_iter().map(|(_, function)| function).collect())
    }

    /// As many of `argc`, `argv` and an empty environment as `main` takes.
    fn main_arguments(&mut self, main: &Function, words: &[String]) -> Result<Vec<Val>, Stop> {
        if ![Type::Int(32), Type::PTR, Type::PTR].starts_with(&main.signature().params) {
            return Err(unsupported("a `main` with these parameters"));
        }
        let (size, count) = (self.ctx.size_of(Type::PTR).unwrap_or(8), words.len() as u64);
        let argv = self.memory.allocate(Kind::Variable, size * (count + 1), size, Byte::plain(0))?;
        for (word, index) in words.iter().zip(0..) {
            let bytes: Vec<_> = word.bytes().chain([0]).map(Byte::plain).collect();
            let word = self.allocate_copy(Kind::Variable, 1, &bytes)?;
            self.store(Type::PTR, argv.offset(size * index), &Val::Ptr(word))?;
        }
        Ok(vec![Val::word(32, count), Val::Ptr(argv), Val::Ptr(argv.offset(size * count))])
    }
}
