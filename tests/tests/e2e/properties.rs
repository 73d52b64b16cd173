//! The mixer's properties, on the first 400 seeds. The `properties` example tries more.

use audiograph_tests::properties::PROPERTIES;

#[test]
fn the_mixer_keeps_its_rules_on_random_nestings_of_every_node() {
    let seeds = |turn: u64| (turn..400).step_by(PROPERTIES.len());
    let failures: Vec<_> = (0..).zip(&PROPERTIES).filter_map(|(turn, it)| it.failures(seeds(turn)).next()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// They have lines that queue under a seek, an offset or a paused save, and fades that must end with their nodes.
#[test]
fn it_keeps_them_on_seeds_whose_cases_are_rare() {
    let rare: [(_, &[u64]); 5] = [
        ("seek", &[917, 7937, 16_409]),
        ("remove", &[6361]),
        ("wrap", &[16_867]),
        ("explain", &[13_149]),
        ("restore", &[15_802, 17_530]),
    ];
    for (name, seeds) in rare {
        let property = PROPERTIES.iter().find(|it| it.name == name).unwrap();
        assert_eq!(property.failures(seeds.iter().copied()).next(), None);
    }
}
