//! How builds and edits scale: `cargo bench -p audiograph-compiler [-- builds | edits | hour | lines]`.
//!
//! Each build runs in a process of its own. CPU time and peak memory are read from `/proc`, and are 0 without it.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Instant;
use std::{env, fs};

use audiograph_compiler::edit::Edit;
use audiograph_compiler::{Options, Session, Source, Watcher};
use audiograph_schema::describe::{self, Step, Value};

type Outcome = Result<(), Box<dyn Error>>;

const RATE: u32 = 48_000;
const ROUNDS: u32 = 41;
const LINES: usize = 100_000;
const LOCALES: [&str; 10] = ["en", "de", "es", "fr", "it", "ja", "ko", "pl", "pt", "ru"];
const RECORDED: usize = 20;
const SOURCE: &str = "project.audiograph";

fn main() -> Outcome {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let [mode, folder] = &arguments[..]
        && mode == "--build"
    {
        return build(folder.as_ref());
    }
    let wants = |name: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == name);
    for count in [1000, 10_000].into_iter().filter(|_| wants("builds") || wants("edits")) {
        let scratch = tempfile::tempdir()?;
        let folder = &scratch.path().join("project");
        make_project(folder, count)?;
        println!("{count} events in one file, each with its own clip of 0.25 s");
        build_apart("empty cache", folder)?;
        if wants("builds") {
            build_apart("nothing changed", folder)?;
            write_sound(&folder.join("audio/0/0.wav"), count, 1, RATE / 4)?;
            build_apart("one clip changed", folder)?;
        }
        if wants("edits") {
            edits(folder)?;
        }
    }
    if wants("hour") {
        let scratch = tempfile::tempdir()?;
        let folder = &scratch.path().join("project");
        write_sound(&folder.join("hour.wav"), 0, 2, 3600 * RATE)?;
        fs::write(folder.join(SOURCE), r#"(events: {"hour": (play: Clip("hour.wav"))})"#)?;
        println!("one hour of stereo, to Vorbis");
        build_apart("empty cache", folder)?;
    }
    for audio in ["vo/{locale}/{key}.wav", "vo/{locale}/{key}"].into_iter().filter(|_| wants("lines")) {
        let scratch = tempfile::tempdir()?;
        let folder = &scratch.path().join("project");
        make_dialogue(folder, audio)?;
        println!("{LINES} lines in each of {} locales, {RECORDED} recorded, with `audio: {audio:?}`", LOCALES.len());
        build_apart("empty cache", folder)?;
        build_apart("nothing changed", folder)?;
    }
    Ok(())
}

/// One table with a column for each locale, and 30 to 90 letters in a line.
fn make_dialogue(folder: &Path, audio: &str) -> Outcome {
    let (mut table, mut random) = (format!("key,speaker,{}\n", LOCALES.join(",")), fastrand::Rng::with_seed(1));
    for line in 0..LINES {
        let key = format!("quest_{:03}_line_{:03}", line / 100, line % 100);
        table += &format!("{key},person {}", line % 50);
        for _ in LOCALES {
            table.push(',');
            table.extend((0..random.usize(30..=90)).map(|_| random.lowercase()));
        }
        table.push('\n');
        if line < RECORDED {
            write_sound(&folder.join(format!("vo/en/{key}.wav")), line, 1, RATE / 4)?;
        }
    }
    fs::write(folder.join("lines.csv"), table)?;
    let others: String = LOCALES[1..].iter().map(|locale| format!(r#", "{locale}": (fallback: "en")"#)).collect();
    let dialogue = format!(r#"dialogue: {{"all": (file: "lines.csv", audio: "{audio}")}}"#);
    Ok(fs::write(folder.join(SOURCE), format!(r#"(locales: {{"en": (){others}}}, {dialogue})"#))?)
}

/// A tone with a little noise, different for each `seed`.
fn write_sound(path: &Path, seed: usize, channels: u16, frames: u32) -> Outcome {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let format =
        hound::WavSpec { channels, sample_rate: RATE, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let (mut file, mut random) = (hound::WavWriter::create(path, format)?, fastrand::Rng::with_seed(seed as u64));
    let period: Vec<i16> =
        (0..128).map(|at| (8000.0 * (std::f32::consts::TAU * at as f32 / 128.0).sin()) as i16).collect();
    for sample in 0..frames as usize * usize::from(channels) {
        file.write_sample(period[sample % 128] + random.i16(-100..100))?;
    }
    Ok(file.finalize()?)
}

fn make_project(folder: &Path, count: usize) -> Outcome {
    let mut text = String::from("(\n    buses: {\"sfx\": (volume_db: -1)},\n    events: {\n");
    for index in 0..count {
        let path = format!("audio/{}/{index}.wav", index / 100);
        write_sound(&folder.join(&path), index, 1, RATE / 4)?;
        let play = format!("With(node: Clip({path:?}), pitch_st: (-1, 1))");
        text += &format!("        \"sfx/{index}\": (play: {play}, bus: \"sfx\", volume_db: -1),\n");
    }
    Ok(fs::write(folder.join(SOURCE), text + "    },\n)\n")?)
}

fn build_apart(title: &str, folder: &Path) -> Outcome {
    let start = Instant::now();
    let done = Command::new(env::current_exe()?).arg("--build").arg(folder).output()?;
    if !done.status.success() {
        return Err(String::from_utf8(done.stderr)?.into());
    }
    print!("  {title:18} {:7.2} s, {}", start.elapsed().as_secs_f64(), String::from_utf8(done.stdout)?);
    Ok(())
}

fn build(folder: &Path) -> Outcome {
    let mut session = Session::open(folder, Options::default())?;
    let build = session.compile();
    let packing = session.pack(&build);
    packing.write(&folder.with_file_name("banks"))?;
    let [stat, status] =
        ["stat", "status"].map(|name| fs::read_to_string(format!("/proc/self/{name}")).unwrap_or_default());
    let (ticks, peak_kib): (f64, f64) =
        (word(&stat, 13) + word(&stat, 14), word(status.split("VmHWM:").nth(1).unwrap_or(""), 0));
    let (peak, bank) = (peak_kib * 1024.0 / 1e6, packing.banks.iter().map(|bank| bank.size).sum::<u64>() as f64 / 1e6);
    println!("{:6.2} s of CPU, {peak:4.0} MB at most, for {bank:.0} MB of banks", ticks / 100.0);
    Ok(())
}

/// From a change to the patch that a game is sent. For a file, that includes the watcher's wait.
fn edits(folder: &Path) -> Outcome {
    let start = Instant::now();
    let mut session = Session::open(folder, Options::default())?;
    let mut content = session.compile().content;
    println!("  {:18} {:7.2} s", "open, warm cache", start.elapsed().as_secs_f64());
    let mut source = Source::read(&folder.join(SOURCE))?;
    let path = |section, name: &str, field| {
        describe::Path(vec![Step::Field(section), Step::Key(name.into()), Step::Field(field)])
    };
    let (sender, changes) = mpsc::channel();
    let _watcher = Watcher::new(folder, move |seen| _ = sender.send(seen))?;
    for title in ["a bus's fader", "an event's volume", "a new bus", "a saved source", "a replaced clip"] {
        let (mut times, mut cpu_ms) = (Vec::new(), 0.0);
        let is_saved = title.starts_with("a saved") || title.starts_with("a replaced");
        if is_saved {
            source.write(&folder.join(SOURCE))?;
            session.catch_up(&changes.recv()?);
            session.set_source(SOURCE, None);
        }
        for round in 0..ROUNDS {
            let place = match title {
                "a bus's fader" => path("buses", "sfx", "volume_db"),
                "a new bus" => path("buses", &format!("new {round}"), "volume_db"),
                _ => path("events", "sfx/500", "volume_db"),
            };
            let edit = Edit::Set(place, Value::Number(-2.0 - f64::from(round)));
            if title == "a saved source" {
                source.edit(edit.clone())?;
                source.write(&folder.join(SOURCE))?;
            } else if is_saved {
                write_sound(&folder.join("audio/0/1.wav"), 100_000 + round as usize, 1, RATE / 4)?;
            }
            let (start, cpu_before) = (Instant::now(), thread_cpu_ms());
            loop {
                if is_saved {
                    session.catch_up(&changes.recv()?);
                } else {
                    source.edit(edit.clone())?;
                    session.set_source(SOURCE, Some(source.text().clone()));
                }
                let build = session.compile();
                if build.ok && !content.diff(&build.content).is_empty() {
                    content = build.content;
                    break;
                }
            }
            times.push(start.elapsed().as_secs_f64() * 1e3);
            cpu_ms += (thread_cpu_ms() - cpu_before) / f64::from(ROUNDS);
        }
        times.sort_by(f64::total_cmp);
        println!(
            "  {title:18} {:7.1} ms median, {:.1} ms best, {cpu_ms:.1} ms of CPU",
            times[times.len() / 2],
            times[0]
        );
    }
    Ok(())
}

/// It moves in scheduler ticks, so only a mean of many readings is fine enough.
fn thread_cpu_ms() -> f64 {
    word(&fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default(), 0) / 1e6
}

fn word(text: &str, index: usize) -> f64 {
    text.split_whitespace().nth(index).and_then(|word| word.parse().ok()).unwrap_or(0.0)
}
