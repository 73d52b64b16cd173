//! Audiograph alone, against the budgets that a game would set it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use audiograph_runtime::effects::BLOCK;
use audiograph_runtime::{Bank, Emitter, Engine, EventId, Options, Post, Renderer, Workers};

use crate::clock::{best_of, time};
use crate::project::{Project, SAMPLE, entries};
use crate::scene::{CLIP_RATE, RATE, Sound, noise};

/// The time that one block lasts.
pub const DEADLINE_S: f64 = BLOCK as f64 / RATE as f64;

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
pub fn populate(engine: &mut Engine, count: usize, events: usize) -> Vec<(Emitter, Sound)> {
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

/// One clip, and so many events that play it on so many buses.
fn plain_source(voices: usize, events: usize, buses: usize) -> String {
    let event = |i| format!(r#""e{i}": (play: Loop(Clip("clip0.wav")), bus: "b{}", attenuation: "a")"#, i % buses);
    let (events, buses) = (entries(events, event), entries(buses, |bus| format!(r#""b{bus}": (volume_db: -20)"#)));
    format!(
        r#"(project: (voices: {voices}), imports: [(files: "*", resampler: Medium)], attenuations: {{"a": ()}}, buses: {{ {buses} }}, events: {{ {events} }})"#
    )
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

/// The same for events in so many banks besides the main one, with nothing rendered meanwhile.
fn load_banks(project: &Project, events: usize, banks: usize) -> (f64, f64) {
    let event = |i| format!(r#""b{}/e{i}": (play: Loop(Clip("clip0.wav")), attenuation: "a")"#, i % banks);
    let (events, homes) =
        (entries(events, event), entries(banks, |bank| format!(r#""b{bank}": (events: ["b{bank}/*"])"#)));
    let main = project.build(&format!(r#"(attenuations: {{"a": ()}}, banks: {{ {homes} }}, events: {{ {events} }})"#));
    let start = || {
        let mut started = Engine::new(Bank::open(&main).expect("a bank"), Options::default()).expect("an engine");
        for bank in 0..banks {
            started.0.load(Bank::open(main.with_file_name(format!("b{bank}.bank"))).expect("a bank")).expect("a load");
        }
        started
    };
    let mut bytes = 0;
    let seconds = best_of(6, || {
        let (before, mut started) = (BYTES.get(), None);
        let seconds = time(|| started = Some(start()));
        bytes = BYTES.get() - before;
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
    for (name, banks, goal) in [("in one bank", 1, ""), ("in 200 banks", 200, "Twice those of one")] {
        let (seconds, bytes) = load_banks(&project, 50_000, banks);
        println!("| 50,000 events {name}, in all | {:.1} | {:.1} | {goal} |", seconds * 1e3, bytes / 1e6);
    }
    println!();
}

/// The sample's engine, by its own account and by the allocator's.
pub fn memory() {
    let project = Project::new();
    let path = project.build_from(SAMPLE.as_ref());
    // With no workers, all of it is allocated on this thread.
    let start = || Engine::new(Bank::open(&path).expect("a bank"), Options::offline(1).workers(Workers::new(0)));
    // The first engine also makes tables that all later ones share.
    drop(start());
    let before = BYTES.get();
    let (mut engine, mut renderer) = start().expect("an engine");
    renderer.render_block();
    engine.commit();
    let memory = engine.memory();
    let all = (BYTES.get() - before) as usize - memory.media;
    let [all, pools, effects, assets] = [all, memory.pools, memory.effects, memory.assets].map(|it| it as f64 / 1e6);
    println!(
        "| The sample's engine, without its media | MB (goal 6) | Pools | Effects | Assets |\n|---|--:|--:|--:|--:|"
    );
    println!("| 64 voices and 512 instances | {all:.1} | {pools:.1} | {effects:.1} | {assets:.1} |\n");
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
