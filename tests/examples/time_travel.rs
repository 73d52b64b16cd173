//! How long it takes to hear a moment of an hour's recording of the sample project again.
//!
//! `cargo run --release -p audiograph-tests --example time_travel [MINUTES]`

use std::time::Instant;

use audiograph_runtime::{Bank, Engine, Options, Post, journal::JournalOptions};
use audiograph_schema::bank::Region;
use audiograph_tests::Project;
use audiograph_tools::{
    blobs_of,
    replay::{Material, Recording, Remix, Shuttle},
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const TRIES: usize = 40;
/// What the editor renders before it begins to play.
const FIRST_BLOCKS: usize = 64;

/// The forest, the music, a van that circles, footsteps, and a fight in every other half minute.
fn record(project: &Project, minutes: usize) -> Outcome<Vec<u8>> {
    let (mut engine, mut renderer) = Engine::new(Bank::open(project.build().join("main.bank"))?, Options::offline(1))?;
    let (journal, van) = (engine.record_with(Vec::new(), JournalOptions::default())?, engine.add_emitter()?);
    ["ambience/forest", "music/score"].into_iter().try_for_each(|event| engine.post(event).map(drop))?;
    engine.post(Post::new("vehicle/engine").on(van))?;
    for frame in 0..minutes * 3600 {
        let (sin, cos) = (frame as f32 / 200.0).sin_cos();
        engine.move_emitter(van, [20.0 * sin, 0.0, 10.0 * cos])?;
        engine.set("rpm", 3000.0 + 1000.0 * sin)?;
        let is_fight = frame / 1800 % 2 == 1;
        for (event, period, is_on) in
            [("player/step", 27, true), ("sfx/hit", 19, is_fight), ("sfx/explosion", 300, is_fight)]
        {
            if is_on && frame % period == 0 {
                engine.post(Post::new(event).at([5.0 * cos, 0.0, -5.0]))?;
            }
        }
        engine.commit();
        renderer.render(&mut [0.0; 1600]);
    }
    Ok(journal.finish()?)
}

fn row(name: &str, frames: u64, mut hear: impl FnMut(u64) -> Outcome) -> Outcome {
    let (mut rng, mut seconds) = (fastrand::Rng::with_seed(name.len() as u64), Vec::new());
    for _ in 0..TRIES {
        let began = Instant::now();
        hear(rng.u64(..frames - 48_000))?;
        seconds.push(began.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("| {name} | {:.2} | {:.2} |", seconds[TRIES / 2], seconds[TRIES - 1]);
    Ok(())
}

fn main() -> Outcome {
    let minutes = std::env::args().nth(1).map_or(Ok(60), |text| text.parse())?;
    let (project, words) = (Project::sample(), |failure: audiograph_tools::Failure| failure.to_string());
    let recording = Recording::read(Region::new(record(&project, minutes)?)).map_err(words)?;
    let (build, frames, began) = (project.session().compile(), recording.frames(), Instant::now());
    let mut shuttle = Shuttle::new(&recording, Material::Remembered(blobs_of(&build))).map_err(words)?;
    shuttle.seek(frames, |_| true).map_err(words)?;
    println!(
        "{minutes} minutes open in {:.0} s, with {} MB of checkpoints\n",
        began.elapsed().as_secs_f64(),
        shuttle.bytes() / 1_000_000
    );
    println!("| Seconds until it is heard | Median | Worst of {TRIES} |\n|---|--:|--:|");
    row("As it was", frames, |frame| {
        shuttle.seek(frame, |_| true).map_err(words)?;
        (0..FIRST_BLOCKS).try_for_each(|_| shuttle.advance().map(drop)).map_err(words)?;
        assert_eq!(shuttle.player().comparison().differing, 0);
        Ok(())
    })?;
    row("After an edit", frames, |frame| {
        let mut remix = Remix::new(Material::Changed(build.content.clone(), blobs_of(&build)));
        let player = remix.seek(&mut shuttle, frame, |_| true).map_err(words)?;
        Ok((0..FIRST_BLOCKS).try_for_each(|_| player.advance().map(drop)).map_err(words)?)
    })
}
