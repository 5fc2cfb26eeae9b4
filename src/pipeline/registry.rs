//! The passes by name.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use smol_str::SmolStr;

use super::list::List;
use super::strategy::{self, Numberer};
use super::{Action, Pass, classic, control_flow, egraph, motion, scalar, smt};
use crate::params::Params;
use crate::{CostModel, Error, Extractor, Strategy};

/// Words of a list that are not the name of a pass.
const RESERVED: [&str; 5] = ["llvm", "O2", "none", "default", "random"];

/// The names that a list of passes may use. Cloning is cheap.
///
/// Hand it to [`Pipeline::parse_with`](crate::Pipeline::parse_with), or to `cli::main_with` for a
/// whole `eggvn` command that knows them.
#[derive(Clone)]
pub struct Registry {
    passes: Arc<IndexMap<SmolStr, Entry>>,
    pub(super) extractors: Makers<dyn Extractor>,
    pub(super) cost_models: Makers<dyn CostModel>,
    /// How `llvm<PASSES>` runs.
    pub(crate) opt: super::Opt,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub make: Arc<Make>,
    pub is_strategy: bool,
}

/// Makes a pass from its options.
type Make = dyn Fn(&mut Params, &mut List) -> Result<Action, Error> + Send + Sync;

impl Registry {
    /// The passes and strategies that come with eggvn.
    pub fn builtin() -> Registry {
        static BUILTIN: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry {
                passes: Arc::default(),
                extractors: Makers::new("extractor"),
                cost_models: Makers::new("cost model"),
                opt: super::Opt::default(),
            };
            egraph::register(&mut registry);
            smt::register(&mut registry);
            classic::register(&mut registry);
            motion::register(&mut registry);
            control_flow::register(&mut registry);
            scalar::register(&mut registry);
            registry
        });
        BUILTIN.clone()
    }

    /// Adds a strategy. It is then a pass, and may stand wherever `newgvn` may, as in
    /// `pre<numbering=NAME>`. `make` is called with the options of each mention.
    ///
    /// It fails if the name is taken, or has anything but letters, digits, `-` and `_`.
    pub fn strategy<S: Strategy + 'static>(
        mut self,
        name: &str,
        make: impl Fn(&mut Params) -> Result<S, Error> + Send + Sync + 'static,
    ) -> Result<Registry, Error> {
        self.check_free(name)?;
        self.add_strategy(name, make);
        Ok(self)
    }

    /// Adds an extractor, for `egraph<extract=NAME>`. `make` may ask for further options of that
    /// `egraph`. It fails as [`Self::strategy`] does.
    pub fn extractor<E: Extractor + 'static>(
        mut self,
        name: &str,
        make: impl Fn(&mut Params) -> Result<E, Error> + Send + Sync + 'static,
    ) -> Result<Registry, Error> {
        self.extractors.check_free(name)?;
        self.extractors.add(name, move |params| Ok(Arc::new(make(params)?)));
        Ok(self)
    }

    /// Adds a cost model, for `egraph<costs=NAME>`, where it takes the place of the built-in costs and
    /// of any cost file. It is otherwise like [`Self::extractor`].
    pub fn cost_model<M: CostModel + 'static>(
        mut self,
        name: &str,
        make: impl Fn(&mut Params) -> Result<M, Error> + Send + Sync + 'static,
    ) -> Result<Registry, Error> {
        self.cost_models.check_free(name)?;
        self.cost_models.add(name, move |params| Ok(Arc::new(make(params)?)));
        Ok(self)
    }

    pub(super) fn add_strategy<S: Strategy + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&mut Params) -> Result<S, Error> + Send + Sync + 'static,
    ) {
        let own_name = SmolStr::new(name);
        self.add_numberer(name, move |params, _| Ok(strategy::checked(own_name.clone(), make(params)?)));
    }

    /// A strategy that answers in the eliminator's own form.
    pub(super) fn add_numberer(
        &mut self,
        name: &str,
        make: impl Fn(&mut Params, &mut List) -> Result<Numberer, Error> + Send + Sync + 'static,
    ) {
        self.add(name, true, move |params, list| make(params, list).map(Action::Strategy));
    }

    pub(super) fn add_pass(&mut self, name: &str, make: fn(&mut Params, &mut List) -> Result<Pass, Error>) {
        self.add(name, false, move |params, list| make(params, list).map(Action::Pass));
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        is_strategy: bool,
        make: impl Fn(&mut Params, &mut List) -> Result<Action, Error> + Send + Sync + 'static,
    ) {
        Arc::make_mut(&mut self.passes).insert(name.into(), Entry { make: Arc::new(make), is_strategy });
    }

    pub(super) fn check_free(&self, name: &str) -> Result<(), Error> {
        check_name(name, self.passes.contains_key(name) || RESERVED.contains(&name))
    }

    pub(super) fn find(&self, name: &str) -> Option<&Entry> {
        self.passes.get(name)
    }

    pub(super) fn names(&self) -> String {
        let names = self.passes.keys().map(SmolStr::as_str);
        names.chain(["llvm<PASSES>", "O2<SLOT>", "none", "default"]).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn strategy_names(&self) -> String {
        let strategies = self.passes.iter().filter(|(_, entry)| entry.is_strategy);
        strategies.map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn catalogue(&self) -> Vec<PassInfo> {
        let describe = |(name, entry): (&SmolStr, &Entry)| {
            let mut params = Params::default();
            // Only the questions that it asks are wanted.
            _ = (entry.make)(&mut params, &mut List::new(self));
            PassInfo { name: name.clone(), is_strategy: entry.is_strategy, options: params.known() }
        };
        self.passes.iter().map(describe).collect()
    }
}

/// The parts of one kind that an option can name.
pub(super) struct Makers<T: ?Sized> {
    kind: &'static str,
    by_name: IndexMap<SmolStr, Arc<MakePart<T>>>,
}

type MakePart<T> = dyn Fn(&mut Params) -> Result<Arc<T>, Error> + Send + Sync;

impl<T: ?Sized> Clone for Makers<T> {
    fn clone(&self) -> Self {
        Makers { kind: self.kind, by_name: self.by_name.clone() }
    }
}

impl<T: ?Sized> Makers<T> {
    fn new(kind: &'static str) -> Self {
        Makers { kind, by_name: IndexMap::new() }
    }

    pub fn add(&mut self, name: &str, make: impl Fn(&mut Params) -> Result<Arc<T>, Error> + Send + Sync + 'static) {
        self.by_name.insert(name.into(), Arc::new(make));
    }

    pub fn make(&self, name: &str, params: &mut Params) -> Result<Arc<T>, Error> {
        let Some(make) = self.by_name.get(name) else {
            let names: Vec<_> = self.by_name.keys().map(SmolStr::as_str).collect();
            let names =
                if names.is_empty() { "none is registered".into() } else { format!("there are {}", names.join(", ")) };
            return Err(Error::new(format_args!("unknown {} `{name}`; {names}", self.kind)));
        };
        make(params)
    }

    fn check_free(&self, name: &str) -> Result<(), Error> {
        check_name(name, self.by_name.contains_key(name))
    }
}

/// Whether `name` can stand in a list.
fn check_name(name: &str, is_taken: bool) -> Result<(), Error> {
    if is_taken {
        return Err(Error::new(format_args!("the name `{name}` is taken")));
    }
    if name.is_empty() || !name.chars().all(|it| it.is_alphanumeric() || matches!(it, '-' | '_')) {
        return Err(Error::new(format_args!("`{name}` is no name: a name has letters, digits, `-` and `_`")));
    }
    Ok(())
}

/// A pass as the fuzzer needs to know it.
pub(crate) struct PassInfo {
    pub name: SmolStr,
    pub is_strategy: bool,
    pub options: Vec<String>,
}
