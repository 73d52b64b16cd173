//! The real device thread under the allocation guard.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use audiograph_runtime::{
    Bank, Block, Engine, Options,
    effects::CustomEffect,
    output::{OutputOptions, Status},
};
use audiograph_sample_game::{Game, Tour, load_banks};
use audiograph_tests::{Project, allocations, wait_for};

use super::isolation::with_alsa_config;

/// An effect that reports, from the device's own thread, how often that thread has used the heap.
struct HeapProbe(Arc<AtomicU64>);

impl CustomEffect for HeapProbe {
    fn process(&mut self, _: &mut [Block], _: &[f32]) {
        let usage = allocations::so_far();
        self.0.store(usage.allocations + usage.frees, Relaxed);
    }
}

/// ALSA's `null` never runs dry. A paced device does on a busy machine, and cpal then allocates for each of the
/// driver's errors.
#[test]
fn the_devices_thread_never_uses_the_heap() {
    with_alsa_config(
        |_| "pcm.!default { type null }".into(),
        |_| {
            let project = Project::sample();
            project.replace("mix.audiograph", r#""world": ()"#, r#""world": (effects: [Custom(effect: "probe")])"#);
            let (uses, mut options) = (Arc::new(AtomicU64::new(0)), Options::default());
            let reported = uses.clone();
            options.effects.register("probe", move |_| HeapProbe(reported.clone()));
            let banks = project.build();
            let (mut engine, renderer) = Engine::new(Bank::open(banks.join("main.bank")).unwrap(), options).unwrap();
            load_banks(&mut engine, &banks);
            engine.start_output(renderer, OutputOptions::default().capture_s(1.0)).unwrap();
            wait_for("the device", || matches!(engine.output().status(), Status::Playing(..)));
            let (mut game, mut tour) = (Game::new(engine).unwrap(), Tour::default());
            let mut play = |frames| {
                for _ in 0..frames {
                    tour.play(&mut game, 0.064);
                    let next_frame = game.engine().clock() + 3072;
                    wait_for("the clock", || game.engine().clock() >= next_frame);
                }
                uses.load(Relaxed)
            };
            // Starting a thread and a stream does allocate, which shows that the probe works.
            let at_start = play(5);
            assert!(at_start > 0);
            // As far as the fight.
            assert_eq!(play(275), at_start);
        },
    );
}
