//! Strategies and passes that are other programs.

mod protocol;
mod session;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::modules::read_output;
use super::{Action, Registry};
use crate::ir::Module;
use crate::toolchain::shell;
use crate::view::{Dominators, Function};
use crate::{Error, Log, Numbering, Strategy, text, toolchain};
use protocol::Question;
use session::Session;

impl Registry {
    /// Adds a strategy that the shell command `command` carries out. It reads one function a line,
    /// as JSON, and answers each with a line within `timeout`. `docs/library.md` has the format.
    pub fn outside_strategy(self, name: &str, command: &str, timeout: Duration) -> Result<Registry, Error> {
        let program = OutsideStrategy { command: command.into(), timeout, idle: Arc::default() };
        self.strategy(name, move |_| Ok(program.clone()))
    }

    /// Adds a pass that the shell command `command` carries out. It reads a module, and prints one
    /// within `timeout`.
    pub fn outside_pass(mut self, name: &str, command: &str, timeout: Duration) -> Result<Registry, Error> {
        self.check_free(name)?;
        let program = OutsidePass { name: name.into(), command: command.into(), timeout };
        self.add(name, false, move |_, _| {
            let program = program.clone();
            Ok(Action::Module(Box::new(move |module, _| Ok((program.run(module)?, None)))))
        });
        Ok(self)
    }
}

#[derive(Clone)]
struct OutsidePass {
    name: String,
    command: String,
    timeout: Duration,
}

impl OutsidePass {
    fn run(&self, module: &Module) -> Result<Module, Error> {
        let OutsidePass { name, command, timeout } = self;
        let output = toolchain::output(&mut shell(command), text::write(module).as_bytes(), *timeout);
        let output = output.map_err(|cause| cause.within(format_args!("`{command}`")));
        let output = output.and_then(|output| read_output(name, output));
        output.map_err(|cause| cause.within(format_args!("the pass `{name}` failed on {}", module.ctx.origin)))
    }
}

#[derive(Clone)]
struct OutsideStrategy {
    command: Arc<str>,
    timeout: Duration,
    /// Running copies of the program. A thread takes one for a function, or starts another.
    idle: Arc<Mutex<Vec<Session>>>,
}

impl Strategy for OutsideStrategy {
    fn number<'f>(&self, func: Function<'f>, dom: Dominators<'f>, log: &mut Log) -> Result<Numbering<'f>, Error> {
        let blame = |cause: Error| cause.within(format_args!("`{}`", self.command));
        let question = Question::new(func, dom);
        let idle = self.idle.lock().unwrap().pop();
        let mut session = idle.map_or_else(|| Session::start(shell(&self.command)), Ok).map_err(blame)?;
        let answer = session.ask(question.line(), self.timeout).map_err(blame)?;
        let numbering = question.read_answer(&answer, log).map_err(blame)?;
        // A copy that has failed is dropped, as it may be out of step.
        self.idle.lock().unwrap().push(session);
        Ok(numbering)
    }
}
