//! A study as one page, with no script and nothing to fetch. The template escapes every name.

use std::collections::BTreeMap;

use minijinja::{Environment, Value, context};

use super::coverage::Compared;
use super::plot::plots;
use super::study::{Gap, Study};
use super::summary;
use super::table::Table;

pub fn page(study: &Study) -> String {
    let plots = plots(study).into_iter().map(|(name, svg)| (name, Value::from_safe_string(svg)));
    let gaps = |short| Value::from_iter(study.gaps.iter().filter(|it| it.is_short() == short).map(|it| gap(study, it)));
    let compared = Compared::new(study);
    let ratios = compared.ratios();
    let by_program = ratios.iter().map(|it| context! { key => it.key, table => table(it.table(&compared.strategies)) });
    let page = context! {
        settings => study.settings.to_string(),
        shards => Value::from_iter(study.shards.iter().map(ToString::to_string)),
        plots => plots.collect::<BTreeMap<_, _>>(),
        overview => table(compared.overview()),
        native => compared.native_overview().map(table),
        by_program => Value::from_iter(by_program),
        programs => table(compared.programs()),
        left_out => table(compared.left_out()),
        rules => table(summary::rules(study)),
        failures => table(summary::failures(study)),
        short_gaps => gaps(true),
        long_gaps => gaps(false),
    };
    Environment::new().render_named_str("page.html", include_str!("page.html"), page).expect("the template is right")
}

fn table(Table { title, header, labels, rows, notes }: Table) -> Value {
    context! { title => title, header => header, labels => labels, rows => rows, notes => notes }
}

fn gap(study: &Study, gap: &Gap) -> Value {
    let names = ["input"].into_iter().chain(study.settings.strategies.iter().map(String::as_str));
    let sizes = [Some(gap.before)].into_iter().chain(gap.after.iter().copied());
    let versions = names.zip(sizes).zip(&gap.listings);
    let versions = versions.map(|((name, size), text)| context! { name => name, size => size, text => text.clone() });
    context! {
        file => gap.file.as_str(),
        function => gap.function.as_str(),
        width => gap.width(),
        versions => Value::from_iter(versions),
    }
}
