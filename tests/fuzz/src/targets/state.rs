//! A saved state whose checksum holds: restored into the banks that it came from, played, and saved again.

use std::sync::LazyLock;

use audiograph_runtime::{Bank, Engine, Options, Post, Renderer};
use audiograph_schema::state::State;
use fastrand::Rng;

use crate::{
    mutate::{self, cbor},
    play, project,
};

/// Those of each source. An input's first byte chooses among them.
static BANKS: LazyLock<Vec<Vec<Bank>>> = LazyLock::new(|| {
    let open = |source: &String| project::banks(source).into_iter().map(|it| Bank::from_bytes(it).unwrap()).collect();
    project::sources().iter().map(open).collect()
});

fn start(source: u8) -> (Engine, Renderer) {
    let mut banks = BANKS[usize::from(source) % BANKS.len()].iter().cloned();
    let (mut engine, renderer) = Engine::new(banks.next().unwrap(), Options::offline(1)).unwrap();
    banks.for_each(|bank| engine.load(bank).unwrap());
    (engine, renderer)
}

fn save(engine: &mut Engine, renderer: &mut Renderer) -> Vec<u8> {
    let mut saving = engine.save_state();
    renderer.render(&mut []);
    saving.try_bytes().unwrap().to_vec()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for source in 0..BANKS.len() as u8 {
        let (mut engine, mut renderer) = start(source);
        play::choose_a_map(&mut engine);
        let emitter = engine.add_emitter().unwrap();
        for event in engine.events().iter().take(24) {
            let post = Post::new(event.as_str()).on(emitter);
            _ = engine.post(post.line("hello")).or_else(|_| engine.post(post));
        }
        for blocks in [0, 3, 40] {
            play::render(&mut engine, &mut renderer, blocks);
            seeds.push([vec![source], save(&mut engine, &mut renderer)].concat());
        }
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    let Some((&source, state)) = bytes.split_first() else { return };
    let (mut engine, mut renderer) = start(source);
    let Ok(restored) = engine.restore_state(state) else { return };
    restored.losses().iter().for_each(|loss| drop(loss.to_string()));
    play::render(&mut engine, &mut renderer, 12);
    let again = save(&mut engine, &mut renderer);
    engine.restore_state(&again).unwrap();
    _ = engine.stop(audiograph_runtime::Which::All);
    play::render(&mut engine, &mut renderer, 4);
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let Some(Ok(mut state)) = bytes.get(1..).map(State::from_bytes) else { return mutate::bytes(bytes) };
    match random.usize(..=2 * state.instances.len()) {
        index if index < state.instances.len() => mutate::in_place(&mut state.instances[index].detail, random),
        _ => cbor::typed(&mut state, random),
    }
    bytes.splice(1.., state.to_bytes());
}
