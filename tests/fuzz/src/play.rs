//! What is accepted must play safely.

use audiograph_runtime::{Engine, Post, Renderer, Which};
use audiograph_schema::{Parameter, Speakers};

use crate::allocations;

/// More would only slow the fuzzer down.
const MOST_EVENTS: usize = 24;

pub fn assert_finite(block: &[audiograph_runtime::Block]) {
    assert!(block.as_flattened().iter().all(|sample| sample.is_finite()), "the output is not finite");
}

/// Commits and renders. The renderer must not use the heap, and its output must be finite.
pub fn render(engine: &mut Engine, renderer: &mut Renderer, blocks: usize) {
    engine.commit();
    for _ in 0..blocks {
        allocations::forbid(|| assert_finite(renderer.render_block()));
    }
    while engine.poll().is_some() {}
}

/// Posts each event, then moves each parameter, seeks, changes the speakers and stops, rendering in between.
pub fn everything(engine: &mut Engine, renderer: &mut Renderer) {
    choose_a_map(engine);
    let (assets, mut observer) = (engine.remote().content().assets, engine.remote().observe());
    let posts = assets.events.keys().take(MOST_EVENTS).map(|event| Post::new(&**event).at([2.0, 0.5, -1.0]));
    let instances: Vec<_> =
        posts.flat_map(|post| engine.post(post.line("hello")).or_else(|_| engine.post(post))).collect();
    render(engine, renderer, 6);
    for (name, parameter) in &assets.parameters {
        _ = match &**parameter {
            Parameter::Number(number) => engine.set(&**name, number.max),
            Parameter::Label(labels) => labels.of.last().map_or(Ok(()), |label| engine.select(&**name, &**label)),
            _ => Ok(()),
        };
    }
    _ = engine.locales().last().map(|locale| engine.set_locale(&**locale));
    render(engine, renderer, 6);
    renderer.report();
    observer.frame();
    engine.subtitles();
    for &instance in &instances {
        engine.explain(instance).map(|explanation| explanation.to_string()).ok();
        engine.mouth(instance);
        _ = engine.seek(instance, 0.53);
    }
    engine.set_speakers(if assets.events.len().is_multiple_of(2) { Speakers::Binaural } else { Speakers::Stereo });
    // Into the zone that the seeds have.
    _ = engine.move_listener([50.0, 0.0, 0.0]);
    render(engine, renderer, 6);
    _ = engine.stop(Which::All);
    render(engine, renderer, 3);
}

/// Chooses the first map, if there is one, and half shuts its doors.
pub fn choose_a_map(engine: &mut Engine) {
    if let Some(map) = engine.maps().first() {
        engine.set_map(&*map.name).unwrap();
        map.doors.iter().for_each(|door| _ = engine.set_door(&**door, 0.5));
    }
}
