//! Audiograph alone, against the budgets that a game would set it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use audiograph_runtime::effects::BLOCK;
use audiograph_runtime::{Bank, Emitter, Engine, EventId, Options, Post, Renderer};

use crate::clock::{best_of, percentile, process_s, time};
use crate::project::{Project, entries};
use crate::scene::{CLIP_RATE, RATE, Sound, Workload, noise};

/// The time that one block lasts.
pub const DEADLINE_S: f64 = BLOCK as f64 / RATE as f64;

/// A game's frame, in blocks: about 60 a second.
const FRAME: usize = 6;

struct Counting;

thread_local! {
    // Atomics would slow the loading that is timed.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The share of a core that rendering this much takes.
pub fn load(renderer: &mut Renderer, seconds: f64) -> f64 {
    let (blocks, mut buffer) = ((seconds / DEADLINE_S).round(), [0.0; 2 * BLOCK]);
    time(|| (0..blocks as usize).for_each(|_| renderer.render(&mut buffer))) / (blocks * DEADLINE_S)
}

/// Posts each of `events` in turn on its own orbiting emitter.
fn populate(engine: &mut Engine, count: usize, events: usize) -> Vec<(Emitter, Sound)> {
    let add = |index: usize| {
        let (emitter, sound) = (engine.add_emitter().expect("an emitter"), Sound::orbiting(index, true));
        let sound = Sound { radius: sound.radius * 4.0, ..sound };
        engine.move_emitter(emitter, sound.position(0.0)).expect("a position");
        let event = format!("e{}", index % events);
        engine.post(Post::new(&event).on(emitter).pitch_st(12.0 * sound.pitch.log2())).expect("an instance");
        (emitter, sound)
    };
    let sounds = (0..count).map(add).collect();
    engine.commit();
    sounds
}

fn game_source(voices: usize, rooms: &[&str]) -> String {
    let sends: String = rooms.iter().map(|room| format!(r#""{room}": -24, "#)).collect();
    let leaves = entries(14, |bus| format!(r#""b{bus}": (parent: "group{}", volume_db: -2)"#, bus % 4));
    let groups = entries(4, |bus| format!(r#""group{bus}": (effects: [HighPass(cutoff_hz: 40)], volume_db: -9)"#));
    let loops = entries(32, |i| {
        format!(
            r#""e{i}": (play: Loop(Clip("clip{i}.wav")), bus: "b{}", attenuation: "a", sends: {{ {sends} }})"#,
            i % 14
        )
    });
    let beds = entries(4, |i| {
        format!(
            r#""bed{i}": (play: With(node: Loop(Clip("long.wav")), offset_ms: {i}000), bus: "ambience", priority: 90)"#
        )
    });
    let stems = entries(4, |i| format!(r#"With(node: Clip("long.wav"), volume_db: -{i})"#));
    format!(
        r#"(project: (voices: {voices}), impulses: {{"room": (file: "room.wav", raw: true)}},
        buses: {{ {leaves} {groups} "music": (volume_db: -12), "ambience": (volume_db: -18), "dialogue": (),
            "master": (effects: [Compressor(threshold_db: -18, ratio: 2)]),
            "hall": (effects: [Reverb(preset: Hall)]), "cave": (effects: [Convolution(impulse: "room")]) }},
        ducks: {{"talk": (trigger: "dialogue", targets: ["music", "ambience"]), "action": (trigger: "b0", targets: ["music"])}},
        attenuations: {{"a": (rolloff: Inverse, doppler: 1, low_pass_hz: [(0, 20000), (100, 2000)])}},
        events: {{ {loops} {beds}
            "music": (bus: "music", priority: 90,
                play: Music(bpm: 120, sections: {{"only": (segments: [(bars: 6, play: Layer([{stems}]))])}})),
            "line": (play: Clip("clip0.wav"), bus: "dialogue", priority: 100),
            "shot": (play: With(node: Random(of: [Clips("clip1*.wav")]), offset_ms: 1500, pitch_st: (-2, 2)), bus: "b0",
                attenuation: "a", sends: {{ {sends} }}) }})"#
    )
}

/// 2,000 moving loops with Doppler and a distance filter, 30 shots a second, 24 buses, and eight Vorbis streams:
/// four beds and four stems of music.
pub fn whole_game() {
    let scene = Workload::Convolution.scene();
    let project = Project::with_clips(&scene.clips);
    project.response("room.wav", scene.response.as_ref().expect("a response"));
    let frames = 12 * CLIP_RATE as usize;
    project.clip("long.wav", &[&noise(1, frames), &noise(2, frames)]);
    println!(
        "| A whole game | % of a core, all threads | on the audio thread | 99.9th-percentile block, % of deadline | Goal |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (voices, rooms, goal) in [(256, &["hall", "cave"][..], "10% and 25%"), (64, &["hall"], "4%")] {
        let (mut engine, mut renderer) = project.start(&game_source(voices, rooms));
        let silence = best_of(5, || load(&mut renderer, 4.0));
        if voices == 256 {
            println!("| Silence | {0:.3} | {0:.3} | | 0.1% |", silence * 100.0);
        }
        for event in ["bed0", "bed1", "bed2", "bed3", "music"] {
            engine.post(event).expect("an instance");
        }
        let sounds = populate(&mut engine, 2000, 32);
        let (mut blocks, mut buffer, mut placing) = (Vec::with_capacity(1 << 14), [0.0; 2 * BLOCK], 0.0);
        let (frames, start) = (1900, process_s());
        for frame in 0..frames {
            let (seconds, mut positions) = ((frame * FRAME) as f32 * DEADLINE_S as f32, Vec::new());
            placing += time(|| positions = sounds.iter().map(|(_, sound)| sound.position(seconds)).collect());
            for (&(emitter, _), &position) in sounds.iter().zip(&positions) {
                engine.move_emitter(emitter, position).expect("a position");
            }
            if frame % 2 == 0 {
                engine.post(Post::new("shot").at(positions[frame])).expect("an instance");
            }
            if frame % 250 == 0 {
                engine.post("line").expect("an instance");
            }
            engine.commit();
            while engine.poll().is_some() {}
            blocks.extend((0..FRAME).map(|_| time(|| renderer.render(&mut buffer)) / DEADLINE_S * 100.0));
        }
        let all = (process_s() - start - placing) / (blocks.len() as f64 * DEADLINE_S) * 100.0;
        let (mixed, mean) = (engine.counters().voices, blocks.iter().sum::<f64>() / blocks.len() as f64);
        assert!(mixed as usize >= voices * 9 / 10, "only {mixed} voices are mixed");
        assert!(engine.counters().streams >= 8, "only {} streams play", engine.counters().streams);
        let (worst, reverbs) = (percentile(&mut blocks, 0.999), ["one reverb", "two reverbs"][rooms.len() - 1]);
        println!("| {voices} voices, {reverbs} | {all:.2} | {mean:.2} | {worst:.1} | {goal} |");
    }
    println!();
}

/// One clip, and so many events that play it on so many buses.
fn plain_source(voices: usize, events: usize, buses: usize) -> String {
    let event = |i| format!(r#""e{i}": (play: Loop(Clip("clip0.wav")), bus: "b{}", attenuation: "a")"#, i % buses);
    let (events, buses) = (entries(events, event), entries(buses, |bus| format!(r#""b{bus}": (volume_db: -20)"#)));
    format!(r#"(project: (voices: {voices}), attenuations: {{"a": ()}}, buses: {{ {buses} }}, events: {{ {events} }})"#)
}

fn one_clip() -> Project {
    Project::with_clips(&[noise(1, CLIP_RATE as usize)])
}

pub fn calls() {
    let (mut engine, mut renderer) = one_clip().start(&plain_source(256, 1, 1));
    let sounds = populate(&mut engine, 1000, 1);
    let (mut posting, mut moving, mut allocations) = (f64::INFINITY, f64::INFINITY, 0);
    for round in 0..200 {
        allocations = if round <= 100 { ALLOCATIONS.get() } else { allocations };
        let post = |&(emitter, _): &(Emitter, _)| _ = engine.post(Post::new(const { EventId::new("e0") }).on(emitter));
        posting = posting.min(time(|| sounds[..250].iter().for_each(post)) / 250.0);
        engine.stop("e0").expect("an event");
        engine.commit();
        load(&mut renderer, 0.016);
        // This takes in the posts' notifications, which are no part of moving.
        engine.commit();
        moving = moving.min(time(|| {
            sounds
                .iter()
                .for_each(|(emitter, sound)| _ = engine.move_emitter(*emitter, [sound.radius, 0.0, round as f32]));
            engine.commit();
        }));
        load(&mut renderer, 0.016);
    }
    let allocations = ALLOCATIONS.get() - allocations;
    println!("| The game's side | Measured | Goal |\n|---|--:|--:|");
    println!("| A post | {:.0} ns | 200 ns |", posting * 1e9);
    println!("| Moving 1,000 emitters and committing | {:.1} µs | 50 µs |", moving * 1e6);
    println!("| Allocations in 100 such frames, once warm | {allocations} | 0 |\n");
}

/// The seconds and the bytes that opening a bank and starting an engine take.
fn start_up(project: &Project, events: usize) -> (f64, f64) {
    let (path, mut bytes) = (project.build(&plain_source(256, events, 24)), 0);
    let seconds = best_of(8, || {
        let (before, mut started) = (BYTES.get(), None);
        let seconds = time(|| started = Bank::open(&path).ok().map(|bank| Engine::new(bank, Options::default())));
        bytes = BYTES.get() - before;
        assert!(started.is_some_and(|engine| engine.is_ok()));
        seconds
    });
    (seconds, bytes as f64)
}

pub fn loading() {
    let project = one_clip();
    let [empty, some, many] = [1, 1000, 10_000].map(|events| start_up(&project, events));
    println!("| Opening a bank and starting | ms | MB | Goal |\n|---|--:|--:|--:|");
    for (name, (seconds, bytes), goal) in [
        ("One event, with the default pools", empty, ""),
        ("1,000 events add", (some.0 - empty.0, some.1 - empty.1), ""),
        ("10,000 events add", (many.0 - empty.0, many.1 - empty.1), "20 ms and 10 MB"),
    ] {
        println!("| {name} | {:.1} | {:.1} | {goal} |", seconds * 1e3, bytes / 1e6);
    }
    println!();
}

pub fn scaling() {
    let project = one_clip();
    let start = |(voices, events, buses)| {
        let (mut engine, renderer) = project.start(&plain_source(voices, events, buses));
        populate(&mut engine, voices, events);
        (engine, renderer)
    };
    println!("| Ten times the | % of a core before | after | Times the cost (goal 11) |\n|---|--:|--:|--:|");
    for (name, small, large) in [
        ("voices: 100 to 1,000", (100, 1, 1), (1000, 1, 1)),
        ("events: 1,000 to 10,000, 256 playing", (256, 1000, 1), (256, 10_000, 1)),
        ("buses: 100 to 1,000, a voice on each", (100, 100, 100), (1000, 1000, 1000)),
    ] {
        // They take turns, so that both meet the same machine.
        let (mut both, mut costs) = ([small, large].map(start), [f64::INFINITY; 2]);
        for turn in 0..80 {
            costs[turn % 2] = costs[turn % 2].min(load(&mut both[turn % 2].1, 0.25));
        }
        let [before, after] = costs;
        println!("| {name} | {:.2} | {:.2} | {:.1} |", before * 100.0, after * 100.0, after / before);
    }
    println!();
}
