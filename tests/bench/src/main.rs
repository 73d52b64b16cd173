//! Audiograph's benchmarks. Each prints a Markdown table.
//!
//! `tests/bench/run [SECTION or WORKLOAD].. [--only ENGINE] [--rounds N] [--chart FILE.svg] [--write]`
//!
//! With `--write`, the tables and the chart go into `docs/performance.md`.

mod budgets;
mod chart;
mod cleanliness;
mod clock;
mod compare;
mod effects;
mod game;
mod kernels;
mod map;
mod mixers;
mod page;
mod project;
mod scene;
mod state;
mod timeline;

use std::process::ExitCode;

use scene::Workload;

const SECTIONS: [(&str, fn()); 13] = [
    ("machine", page::machine),
    ("clean", cleanliness::report),
    ("game", game::report),
    ("calls", budgets::calls),
    ("load", budgets::loading),
    ("memory", budgets::memory),
    ("state", state::costs),
    ("scale", budgets::scaling),
    ("timeline", timeline::costs),
    ("map", map::costs),
    ("effects", effects::costs),
    ("tail", effects::convolution_tail),
    ("kernels", kernels::report),
];

fn main() -> ExitCode {
    let (mut names, mut only, mut chart, mut rounds) = (Vec::new(), None, None, 12);
    let mut writes = false;
    let mut arguments = std::env::args().skip(1);
    let known: Vec<_> = Workload::ALL.iter().map(|it| it.key()).chain(SECTIONS.map(|it| it.0)).collect();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--only" => only = arguments.next(),
            "--chart" => chart = arguments.next(),
            "--write" => writes = true,
            "--rounds" => rounds = arguments.next().and_then(|text| text.parse().ok()).unwrap_or(rounds),
            name if known.contains(&name) => names.push(argument),
            _ => {
                eprintln!(
                    "usage: run [{}].. [--only ENGINE] [--rounds N] [--chart FILE.svg] [--write]",
                    known.join("|")
                );
                return ExitCode::from(2);
            }
        }
    }
    let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    if writes {
        return match write(is_wanted, rounds) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error}");
                ExitCode::FAILURE
            }
        };
    }
    let workloads = Workload::ALL.into_iter().filter(|workload| is_wanted(workload.key()));
    let rows: Vec<_> = workloads.map(|workload| compare::run(workload, only.as_deref(), rounds)).collect();
    if !rows.is_empty() {
        compare::print(&rows);
    }
    if let Some(path) = chart {
        std::fs::write(&path, chart::draw(&rows)).unwrap_or_else(|error| panic!("cannot write {path}: {error}"));
    }
    SECTIONS.iter().filter(|(name, _)| is_wanted(name)).for_each(|(_, report)| report());
    if rows.iter().flat_map(|row| &row.results).all(compare::Outcome::has_right_level) {
        ExitCode::SUCCESS
    } else {
        eprintln!("an engine's output has the wrong level, so its time means nothing");
        ExitCode::FAILURE
    }
}

/// The workloads share one table, so naming any of them runs them all.
fn write(is_wanted: impl Fn(&str) -> bool, rounds: usize) -> std::io::Result<()> {
    let (workloads, rounds) = (Workload::ALL.map(|it| it.key()), rounds.to_string());
    if workloads.iter().any(|key| is_wanted(key)) {
        page::write("workloads", &[&workloads[..], &["--rounds", &rounds, "--chart", page::CHART]].concat())?;
    }
    SECTIONS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(name, _)| page::write(name, &[name]))
}
