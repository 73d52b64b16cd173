//! Makes from Rust the calls that each binding's test makes, and compares the host's samples with its own.
//!
//!     host_reference BANKS EVENT RATE SAMPLES
//!
//! `EVENT` is the music, and `SAMPLES` a file of interleaved stereo floats. `tests/platforms` has the hosts' sides.

use std::{env, error::Error, fs, path::Path};

use audiograph_runtime::{Bank, Engine, Options, Pose, Post, Region};

const TICKS: u16 = 200;
const TICK_FRAMES: usize = 512;
const FORWARD: [f32; 3] = [0.0, 0.0, -1.0];
/// lewton takes its sines from the system, so each of the two Vorbis clips may be a step of 16 bits apart.
const VORBIS_BOUND: f32 = 1.0 / 16_384.0;

fn walk(banks: &Path, music: &str, rate: u32) -> Result<Vec<f32>, Box<dyn Error>> {
    let options = Options::offline(7).output_rate(rate);
    let (mut engine, mut renderer) = Engine::new(Bank::open(banks.join("main.bank"))?, options)?;
    engine.load(Bank::open(banks.join("level.bank"))?)?;
    engine.move_listener(Pose::at([0.0, 0.0, 1.0]).facing(FORWARD).up([0.0, 1.0, 0.0]))?;
    engine.add_area("cave", Region::cuboid([0.0, 0.0, 0.0], [8.0, 4.0, 8.0]).facing(FORWARD))?;
    let van = engine.add_emitter()?;
    let motor = engine.post(Post::new("engine").on(van))?;
    let music = engine.post(music)?;
    let mut samples = vec![0.0; usize::from(TICKS) * TICK_FRAMES * 2];
    for (tick, out) in (0..TICKS).zip(samples.chunks_mut(TICK_FRAMES * 2)) {
        engine.move_emitter(van, Pose::at([f32::from(tick) / 8.0 - 8.0, 0.0, -3.0]).facing(FORWARD))?;
        engine.set_on(van, "rpm", 1000.0 + f32::from(tick) * 16.0)?;
        match tick {
            20 => _ = engine.post(Post::new("hit").at([2.0, 0.0, -1.0]).volume_db(-3.0).pitch_st(2.0))?,
            30 => engine.set_map("yard")?,
            40 => engine.select("surface", "wood")?,
            41 | 50 => _ = engine.post("step")?,
            60 => _ = engine.post(Post::new("step").select("surface", "grass"))?,
            70 => engine.set_occlusion(van, 0.5, 0.25)?,
            80 => engine.set_door("gate", 0.25)?,
            100 => engine.pause(motor)?,
            120 => engine.resume(motor)?,
            130 => engine.set_volume_db(music, -6.0)?,
            150 => engine.clear_map()?,
            170 => engine.stop(music)?,
            180 => engine.stop_over(van, 50.0)?,
            _ => {}
        }
        engine.commit();
        renderer.render(out);
    }
    Ok(samples)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [banks, music, rate, path] = &arguments[..] else { return Err("give BANKS EVENT RATE SAMPLES".into()) };
    let ours = walk(banks.as_ref(), music, rate.parse()?)?;
    let theirs: Vec<_> = fs::read(path)?.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
    if ours.len() != theirs.len() || ours.iter().all(|sample| sample.abs() < 0.1) {
        return Err(format!("{path} has {} samples, and Rust {} or is too quiet", theirs.len(), ours.len()).into());
    }
    let bound = if music.ends_with("vorbis") { VORBIS_BOUND } else { 0.0 };
    let errors = || ours.iter().zip(&theirs).map(|(ours, theirs)| (ours - theirs).abs());
    if let Some(at) = errors().position(|error| error.is_nan() || error > bound) {
        let tick = at / 2 / TICK_FRAMES;
        return Err(format!("{path} has {} and Rust {} at sample {at}, in tick {tick}", theirs[at], ours[at]).into());
    }
    match errors().fold(0.0, f32::max) {
        0.0 => println!("ok: {music} at {rate} Hz has the same samples as from Rust"),
        worst => println!("ok: {music} at {rate} Hz is within {:.0} dBFS of Rust", 20.0 * worst.log10()),
    }
    Ok(())
}
