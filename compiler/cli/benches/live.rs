//! How soon an edit is heard, and what a journal costs: `cargo bench -p audiograph-cli [-- latency | journal]`.

use std::{
    error::Error,
    f32::consts::TAU,
    fs,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use audiograph_compiler::{Session, Source, edit::Edit};
use audiograph_runtime::{Options, Pose, Post, Renderer, live::LinkOptions};
use audiograph_schema::describe::{self, Step, Value};
use audiograph_tools::{
    blobs_of,
    link::{Link, Search},
    load,
};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const SOURCE: &str = "project.audiograph";
const EVENTS: usize = 10_000;
const ROUNDS: usize = 40;

fn main() -> Outcome {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let wants = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
    if wants("latency") {
        latency()?;
    }
    if wants("journal") {
        journal("positions", |position, _| Pose::at(position))?;
        journal("positions, directions and velocities", |at, velocity| {
            Pose::at(at).facing(velocity).velocity(velocity)
        })?;
    }
    Ok(())
}

fn write_clip(path: &Path, sample_rate: u32, samples: impl IntoIterator<Item = f32>) -> Outcome {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let format =
        hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format: hound::SampleFormat::Float };
    let mut file = hound::WavWriter::create(path, format)?;
    samples.into_iter().try_for_each(|sample| file.write_sample(sample))?;
    Ok(file.finalize()?)
}

fn percentile(times: &mut [Duration], share: f64) -> f64 {
    times.sort();
    times[((times.len() - 1) as f64 * share) as usize].as_secs_f64()
}

/// Renders one block at a time in real time, and reports each moment at which a steady level begins to move.
fn pace(mut renderer: Renderer) -> Receiver<Instant> {
    let (moved, moves) = mpsc::channel();
    thread::spawn(move || {
        let (began, mut last, mut was_moving) = (Instant::now(), 0.0, false);
        loop {
            thread::sleep(
                (began + Duration::from_secs_f64(renderer.block() as f64 / 375.0))
                    .saturating_duration_since(Instant::now()),
            );
            let level = renderer.render_block()[0][127];
            let is_moving = std::mem::replace(&mut last, level) != level;
            if !std::mem::replace(&mut was_moving, is_moving) && is_moving && moved.send(Instant::now()).is_err() {
                return;
            }
        }
    });
    moves
}

fn time_changes(title: &str, moves: &Receiver<Instant>, mut change: impl FnMut(f64) -> Outcome) -> Outcome {
    let mut times = Vec::new();
    for round in 0..=ROUNDS {
        moves.try_iter().count();
        let began = Instant::now();
        change(-2.0 - (round % 2) as f64)?;
        // The first round also waits for the link.
        times.extend(Some(moves.recv_timeout(Duration::from_secs(120))? - began).filter(|_| round > 0));
        thread::sleep(Duration::from_millis(if round == 0 { 1000 } else { 150 }));
    }
    let [median, high] = [0.5, 0.9].map(|share| percentile(&mut times, share) * 1e3);
    println!("  {title:28} median {median:5.1} ms, 90th percentile {high:5.1} ms");
    change(-1.0)?;
    Ok(moves.recv_timeout(Duration::from_secs(120)).map(|_| thread::sleep(Duration::from_millis(150)))?)
}

fn latency() -> Outcome {
    let scratch = tempfile::tempdir()?;
    let (folder, games) = (&scratch.path().join("project"), scratch.path().join("games"));
    let mut events = String::new();
    for index in 0..EVENTS {
        let path = format!("audio/{}/{index}.wav", index / 100);
        write_clip(&folder.join(&path), 48_000, vec![0.25; 1000 + index])?;
        events += &format!("        \"sfx/{index}\": (play: Loop(Clip({path:?})), bus: \"sfx\", volume_db: -1),\n");
    }
    let text = |db: f64| format!("(\n    buses: {{\"sfx\": (volume_db: {db})}},\n    events: {{\n{events}    }},\n)\n");
    fs::write(folder.join(SOURCE), text(-1.0))?;
    let (mut engine, renderer) = load(folder, Options::default())?;
    let _server = engine.listen_with(LinkOptions::default().directory(Some(games.clone())))?;
    engine.post("sfx/0")?;
    engine.commit();
    let moves = pace(renderer);
    moves.recv()?;
    thread::sleep(Duration::from_millis(150));
    println!("{EVENTS} events in one file, each with its own clip; wall-clock time to the first changed block");

    let (mut session, mut source) = (Session::open(folder, Default::default())?, Source::read(&folder.join(SOURCE))?);
    let link = Link::to_games(Search { directory: Some(games.clone()), ..Search::default() }, || ());
    for (title, section, name) in [("a bus's fader", "buses", "sfx"), ("an event's volume", "events", "sfx/0")] {
        let path = describe::Path(vec![Step::Field(section), Step::Key(name.into()), Step::Field("volume_db")]);
        time_changes(title, &moves, |db| {
            source.edit(Edit::Set(path.clone(), Value::Number(db)))?;
            session.set_source(SOURCE, Some(source.text().clone()));
            let build = session.compile();
            link.frames();
            link.sync(build.content.clone(), blobs_of(&build));
            Ok(())
        })?;
    }
    drop(link);

    let mut watch = Command::new(env!("CARGO_BIN_EXE_audiograph"));
    let mut watch = watch.arg("watch").arg(folder).env("AUDIOGRAPH_LINK_DIR", games).stdout(Stdio::null()).spawn()?;
    let outcome = time_changes("a saved file, through watch", &moves, |db| {
        fs::write(folder.join(".saving"), text(db))?;
        Ok(fs::rename(folder.join(".saving"), folder.join(SOURCE))?)
    });
    watch.kill()?;
    watch.wait()?;
    outcome
}

/// It is 0 without `/proc`.
fn journal_thread_cpu_s() -> f64 {
    let threads = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let read = |thread: &fs::DirEntry, file| fs::read_to_string(thread.path().join(file)).unwrap_or_default();
    let journals = threads.filter(|thread| read(thread, "comm").starts_with("audiograph jour"));
    journals.filter_map(|thread| read(&thread, "schedstat").split(' ').next()?.parse::<f64>().ok()).sum::<f64>() / 1e9
}

/// Two equal games run side by side in real time, with uneven frames, and one of them records.
fn journal(title: &str, pose: fn([f32; 3], [f32; 3]) -> Pose) -> Outcome {
    const FRAMES: usize = 1200;
    let scratch = tempfile::tempdir()?;
    let (folder, path) = (scratch.path(), scratch.path().join("journal"));
    write_clip(&folder.join("hum.wav"), 44_100, (0..88_200).map(|frame| 0.01 * (frame as f32 * TAU / 105.0).sin()))?;
    let source = r#"(attenuations: {"near": ()}, events: {"hum": (play: Loop(Clip("hum.wav")), attenuation: "near")})"#;
    fs::write(folder.join(SOURCE), source)?;
    let mut games = Vec::new();
    for _ in 0..2 {
        let (mut engine, renderer) = load(folder, Options::default())?;
        let emitters = (0..100).map(|_| engine.add_emitter()).collect::<Result<Vec<_>, _>>()?;
        emitters.iter().try_for_each(|emitter| engine.post(Post::new("hum").on(*emitter)).map(drop))?;
        games.push((engine, renderer, emitters, Vec::new()));
    }
    let journal = games[1].0.record(&path)?;
    let (began, mut samples, cpu_before) = (Instant::now(), [0.0; 1600], journal_thread_cpu_s());
    for frame in 0..FRAMES {
        thread::sleep((began + Duration::from_secs_f64(frame as f64 / 60.0)).saturating_duration_since(Instant::now()));
        let seconds = frame as f32 / 60.0 + (frame * 7919 % 100) as f32 * 1e-5;
        let orbit = |index: usize| {
            let (radius, speed) = (2.0 + index as f32 * 0.4, 1.0 + (index % 7) as f32);
            let (sin, cos) = (seconds * speed / radius + index as f32).sin_cos();
            pose([cos * radius, 1.5, sin * radius], [-sin * speed, 0.0, cos * speed])
        };
        let poses: Vec<_> = (0..100).map(orbit).collect();
        for side in [frame % 2, 1 - frame % 2] {
            let ((engine, renderer, emitters, times), start) = (&mut games[side], Instant::now());
            emitters.iter().zip(&poses).try_for_each(|(emitter, pose)| engine.move_emitter(*emitter, *pose))?;
            engine.commit();
            renderer.render(&mut samples);
            times.push(start.elapsed());
        }
    }
    let writer = (journal_thread_cpu_s() - cpu_before) / FRAMES as f64;
    journal.finish()?;
    let [plain, recorded] = [0, 1].map(|side| percentile(&mut games[side].3, 0.5));
    let megabytes = fs::metadata(path)?.len() as f64 / 1e6 * 3600.0 / FRAMES as f64;
    println!("100 sounding emitters, with {title} at 60 Hz: {megabytes:.2} MB a minute");
    println!(
        "  each frame: {:.1} us plain, {:.1} us recorded, and {:.1} us on the journal's thread",
        plain * 1e6,
        recorded * 1e6,
        writer * 1e6
    );
    let extra = recorded - plain + writer;
    println!(
        "  {:.1}% more than the mixer's own CPU, or {:.3}% of a core",
        100.0 * extra / plain,
        100.0 * extra * 60.0
    );
    Ok(())
}
