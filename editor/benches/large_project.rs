//! The editor with 10,000 events and 10,000 files: opening, frames, and the time from an edit to the changed sample.
//!
//! `cargo bench -p audiograph-editor`

#[path = "../tests/support/mod.rs"]
mod support;

use std::fmt::Write;
use std::time::{Duration, Instant};

use audiograph_tests::signals::{dc, tone};
use cpu_time::{ProcessTime, ThreadTime};
use eframe::egui::{Key, Modifiers};
use support::{Designer, Studio, pull};

const EVENTS: usize = 10_000;
const CLIPS: usize = 10_000;
const ROUNDS: usize = 31;

fn source(db: i32) -> String {
    let mut text = format!("(\n    buses: {{\n        \"music\": (volume_db: {db}),\n");
    (0..24).for_each(|bus| _ = writeln!(text, "        \"sfx{bus}\": (),"));
    text += "    },\n    events: {\n        \"a\": (play: Loop(Clip(\"steady.wav\")), bus: \"music\"),\n";
    for event in 1..EVENTS {
        let (name, bus, clips) =
            (format!("area{}/sound{event}", event % 100), event % 24, [event % CLIPS, (event + 1) % CLIPS]);
        let [first, second] = clips.map(|clip| format!("Clip(\"audio/{clip}.wav\")"));
        _ = writeln!(
            text,
            "        \"{name}\": (play: With(node: Random(of: [{first}, {second}]), pitch_st: (-1, 1)), bus: \"sfx{bus}\"),"
        );
    }
    text + "    },\n)\n"
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let ms = |time: &Duration| time.as_secs_f64() * 1000.0;
    println!(
        "{what:<42} median {:7.2} ms   worst {:7.2} ms",
        ms(&times[times.len() / 2]),
        times.last().map_or(0.0, ms)
    );
}

/// Renders in step with the wall clock until the steady level moves, while the window draws whenever it asks to.
fn until_changed(designer: &mut Designer, change: impl FnOnce(&mut Designer)) -> (Duration, Duration) {
    let level = designer.listen(0.01).peak();
    let (began, cpu) = (Instant::now(), ProcessTime::now());
    change(designer);
    while (pull(designer.mix.as_mut().unwrap(), 128.0 / 48_000.0).peak() - level).abs() < 1e-5 {
        if designer.window.ctx.has_requested_repaint() {
            designer.window.step();
        }
        std::thread::sleep(Duration::from_micros(2667));
    }
    (began.elapsed(), cpu.elapsed())
}

/// On a busy machine, the time that all threads worked says more than the time that passed.
fn report_both(what: &str, (wall, cpu): (Vec<Duration>, Vec<Duration>)) {
    report(what, wall);
    report("  the same, CPU of all threads", cpu);
}

/// The time that the window's thread takes for each of some frames. `each` comes before one.
fn frames(designer: &mut Designer, each: &dyn Fn(&mut Designer, usize)) -> Vec<Duration> {
    let frame = |round| {
        each(designer.settle(), round);
        let began = ThreadTime::now();
        designer.window.step();
        began.elapsed()
    };
    (0..ROUNDS).map(frame).collect()
}

fn drag_a_fader(designer: &mut Designer) {
    let fader = designer.find("music fader").center();
    let nudge = |designer: &mut Designer, round: usize| {
        designer.window.hover_at(fader + eframe::egui::vec2(0.0, [20.0, 40.0][round % 2]))
    };
    designer.window.hover_at(fader);
    designer.window.drag_at(fader);
    report("frame, dragging a fader (thread CPU)", frames(designer, &nudge));
    let drag = |round| {
        until_changed(designer, |designer| {
            nudge(designer, round + 1);
            designer.window.step();
        })
    };
    report_both("fader to changed sample", (0..ROUNDS).map(drag).collect());
    designer.window.drop_at(fader);
    designer.window.run_steps(2);
}

fn main() {
    let studio = Studio::new();
    (0..CLIPS)
        .for_each(|clip| _ = studio.wav(&format!("project/audio/{clip}.wav"), &tone(200.0 + clip as f64, 0.1, 0.05)));
    studio.wav("project/steady.wav", &dc(0.1, 1.0)).write("project/all.audiograph", &source(-6));
    drop(studio.open());
    let open = |_| {
        let began = Instant::now();
        (studio.open(), began.elapsed()).1
    };
    report("open, warm cache, until it can play", (0..5).map(open).collect());

    let mut designer = studio.open();
    designer.click("event folder area1/").click("event a").play(0.1);
    for view in ["Events", "Routing", "World", "Profiler", "Banks", "Mixer"] {
        report(&format!("frame, {view} (thread CPU)"), frames(designer.view(view), &|_, _| {}));
    }
    drag_a_fader(&mut designer);
    designer.press(Modifiers::COMMAND, Key::S);

    let texts = [source(-12), source(-3)];
    let save = |round: usize| {
        // The watcher has to have finished with the save before.
        std::thread::sleep(Duration::from_millis(150));
        until_changed(&mut designer, |_| _ = studio.write("project/all.audiograph", &texts[round % 2]))
    };
    report_both("saved file to changed sample", (0..ROUNDS).map(save).collect());

    designer.command("Table of events").click("Sort by Bus").click("area0/sound1200*");
    report("frame, table of events (thread CPU)", frames(&mut designer, &|_, _| {}));
    let volume = designer.find("area0/sound1200 Volume").center();
    designer.window.hover_at(volume);
    designer.window.drag_at(volume);
    let slide = |designer: &mut Designer, round: usize| {
        designer.window.hover_at(volume + eframe::egui::vec2([20.0, 40.0][round % 2], 0.0))
    };
    report("frame, dragging in it (thread CPU)", frames(&mut designer, &slide));
    designer.window.drop_at(volume);
    designer.window.run_steps(2);
    designer.press(Modifiers::COMMAND, Key::A);
    report("frame, all selected (thread CPU)", frames(&mut designer, &|_, _| {}));
    let once = |what: &str, designer: &mut Designer, deed: &dyn Fn(&mut Designer)| {
        let began = Instant::now();
        deed(designer);
        designer.settle();
        report(what, vec![began.elapsed()]);
    };
    once("setting the volume of all events", &mut designer, &|designer| _ = designer.set("Volume", "-3"));
    once("tagging all events", &mut designer, &|designer| _ = designer.set("Tags", "todo"));
    once("measuring all files", &mut designer, &|designer| _ = designer.command("Table of audio files"));
    designer.click("Sort by LUFS");
    report("frame, table of files (thread CPU)", frames(&mut designer, &|_, _| {}));
}
