//! The mixer's properties, on the first 400 seeds. The `properties` example tries more.

use audiograph_tests::properties::PROPERTIES;

#[test]
fn the_mixer_keeps_its_rules_on_random_nestings_of_every_node() {
    let seeds = |turn: u64| (turn..400).step_by(PROPERTIES.len());
    let failures: Vec<_> = (0..).zip(&PROPERTIES).filter_map(|(turn, it)| it.failures(seeds(turn)).next()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}
