//! Tries the mixer's properties on many seeds: `properties [SEEDS [FIRST [NAME..]]]`. The properties that are named, or
//! all of them, take the seeds in turn.

use std::{env, process::ExitCode};

use audiograph_tests::properties::PROPERTIES;

/// More than this of one property are most likely the same fault again.
const SHOWN: usize = 4;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let number = |index: usize, default: u64| arguments.get(index).map_or(default, |it| it.parse().expect("a number"));
    let (count, first, names) = (number(0, 20_000), number(1, 0), arguments.get(2..).unwrap_or_default());
    let mut code = ExitCode::SUCCESS;
    let chosen: Vec<_> =
        PROPERTIES.iter().filter(|it| names.is_empty() || names.iter().any(|name| name == it.name)).collect();
    assert!(!chosen.is_empty(), "the properties are {:?}", PROPERTIES.map(|it| it.name));
    for (turn, property) in (0..).zip(&chosen) {
        let seeds = (first + turn..first + count).step_by(chosen.len());
        let failures = property.failures(seeds.clone()).take(SHOWN).inspect(|it| println!("{it}\n")).count();
        if failures == 0 {
            println!("{}: holds for {} seeds", property.name, seeds.count());
        } else {
            code = ExitCode::FAILURE;
        }
    }
    code
}
