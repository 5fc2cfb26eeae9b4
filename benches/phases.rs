//! Reading, saturating, extracting and writing, each by itself and on one thread.

#[path = "corpus/programs.rs"]
mod programs;

use std::time::Duration;

use clap::Parser;
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use eggvn::{Module, Pipeline};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn phases(criterion: &mut Criterion) {
    let corpus = programs::Corpus::parse_from(["phases"]).build(&["kernels", "lua", "words"].map(Into::into));
    let corpus = corpus.unwrap_or_else(|cause| panic!("{cause}"));
    let pipeline = Pipeline::parse("egraph").unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (name, path) in corpus {
        let text = std::fs::read(path).unwrap();
        let module = eggvn::read(&name, text.clone()).unwrap();
        let operations = pipeline.run(&mut module.clone()).unwrap().operations_before();
        let mut group = criterion.benchmark_group(&name);
        group.throughput(Throughput::Elements(operations as u64)).sample_size(10);
        group.bench_function("read", |bencher| {
            let read = |text: Vec<u8>| one_thread.install(|| eggvn::read(&name, text).unwrap());
            bencher.iter_batched(|| text.clone(), read, BatchSize::PerIteration);
        });
        for (phase, part) in [("saturate", "egraph.number"), ("extract", "egraph.edit")] {
            let run = |_| one_thread.install(|| time_of(part, &pipeline, &module));
            group.bench_function(phase, |bencher| bencher.iter_custom(|runs| (0..runs).map(run).sum()));
        }
        group.bench_function("write", |bencher| bencher.iter(|| one_thread.install(|| eggvn::write(&module))));
    }
}

fn time_of(part: &str, pipeline: &Pipeline, module: &Module) -> Duration {
    let report = pipeline.run(&mut module.clone()).unwrap();
    report.times().find(|(name, _)| name == part).expect("the pass has this part").1
}

criterion_group!(benches, phases);
criterion_main!(benches);
