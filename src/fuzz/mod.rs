//! Program generator, differential tester and reducer.
