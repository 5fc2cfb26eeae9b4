//! Tests of the built program, in one binary so that it is linked once.

mod alias;
mod cases;
mod cc;
mod cfg;
mod classic;
mod compare;
mod csmith;
mod diff;
mod egraph;
mod explain;
mod extract;
mod fuzz;
mod herbrand;
mod interp;
mod library;
mod manual;
mod opt;
mod outside;
mod plugin;
mod pre;
mod programs;
mod rules;
mod rules_cache;
mod stored;
mod support;
mod text;
