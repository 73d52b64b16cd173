//! A game that does everything at random, for as long as it is asked to. `examples/soak.rs` runs it for hours.

mod game;

use std::{fs::File, io::BufWriter};

use audiograph_dsp::Kernels;
use audiograph_runtime::{
    BLOCK, Bank, Engine, Memory, Options, Which,
    journal::{Embed, JournalOptions},
};
use audiograph_schema::journal::hash_block;
use audiograph_tools::replay::{Comparison, Material, Player, Recording};
use fastrand::Rng;
use game::Game;
pub use game::Tally;
use tempfile::NamedTempFile;

use crate::{
    Project, allocations,
    meshes::{GATE, TWO_ROOMS, obj},
    project::{SOURCE, compile},
    random::{Design, Dice},
    signals::{RATE, noise, tone},
};

/// 16 ms.
const BLOCKS_A_FRAME: usize = 6;
/// About a second.
const SETTLING_FRAMES: usize = 60;

/// What every build has, beside the random parts.
const SECTIONS: &str = r#"project: (voices: 16, instances: 48, emitters: 8, streams: 4),
    imports: [(files: "long*", stream: true, codec: Adpcm)], banks: {"level": (events: ["level/*"], maps: ["keep"])},
    maps: {"keep": (file: "keep.obj", doors: {"gate": ()}, reverb: "master")},
    zones: {"z": (areas: [Sphere(radius_m: 4)], snapshot: "s", ambience: "bed")},
    locales: {"en": (), "es": (fallback: "en")}, dialogue: {"lines": (file: "lines.csv")}"#;
const EVENTS: &str = r#""say": (play: Line(expire_ms: 500)), "chat": (play: Input, limit: (max: 1)),
    "level/river": (play: Loop(Clip("long_river.wav")), attenuation: "a"), "level/hit": (play: Clip("hit.wav")),
    "music": (limit: (max: 1), play: Music(bpm: 133, parameter: "l", sections: {
        "p": (segments: [(play: Clip("long_score.wav"), bars: 1)]), "q": (segments: [(play: Clip("a.wav"), bars: 1)])})),"#;

/// Several builds of one small project, each a few edits from the last.
pub struct Soak {
    seed: u64,
    /// The banks of each, main first.
    builds: Vec<Vec<Bank>>,
}

/// What came of playing.
#[derive(Debug)]
pub struct Played {
    /// What the game did.
    pub tally: Tally,
    /// How many were rendered.
    pub blocks: u64,
    /// Of all the output.
    pub hash: u64,
    /// Its largest sample.
    pub peak: f32,
    /// What was in use after each round, with the game back at its menu.
    pub at_menu: Vec<Held>,
    /// Everything that happened, with the media embedded.
    pub journal: NamedTempFile,
}

/// Memory in use.
#[derive(Debug)]
pub struct Held {
    /// The bytes of the whole process's heap.
    pub heap: i64,
    /// The engine's own account.
    pub engine: Memory,
}

impl Soak {
    /// In frames.
    pub const THIRTY_DAYS: u64 = 30 * 86_400 * RATE as u64;

    /// Compiles so many builds.
    pub fn new(seed: u64, builds: usize) -> Self {
        let project = Dice::audio(Design::audio(Project::new()))
            .mono("long_river.wav", &noise(5, 0.1, 1.3))
            .mono("long_score.wav", &tone(330.0, 0.1, 2.0))
            .mono("hit.wav", &noise(6, 0.3, 0.05))
            .file("keep.obj", obj(&[("walls", TWO_ROOMS), ("gate", &[GATE])]))
            .file("lines.csv", "key,speaker,text,file,text es,file es\nhello,ann,Hello,tone0.wav,Hola,tone1.wav\n")
            .source("()");
        let (mut session, mut design) = (project.session(), Design::chain());
        let (mut random, mut dice) = (Rng::with_seed(seed), Dice(seed));
        let build = |_| {
            (0..3).for_each(|_| design.edit(&mut random));
            let bus = format!(r#""b": (parent: {}, hdr: (threshold_db: -6, window_db: 30)),"#, design.tone_bus());
            let sections = design.sections(&bus, &(dice.events() + EVENTS));
            session.set_source(SOURCE, Some(format!("({SECTIONS}, {}, {sections})", Dice::SECTIONS).into()));
            let build = compile(&mut session);
            let packing = session.pack(&build);
            let read = |bank| Bank::from_bytes(packing.bytes(bank).expect("sound media")).expect("a sound bank");
            let mut banks = Vec::from_iter(packing.banks.iter().map(read));
            banks.sort_by_key(|bank| bank.name() != "main");
            banks
        };
        Self { seed, builds: (0..builds).map(build).collect() }
    }

    /// Plays so many rounds of `seconds` each. After each it stops everything, and goes back to the first build's main bank.
    ///
    /// # Panics
    /// If the renderer uses the heap or gives a sample that is not finite, or if anything outlives its stop.
    pub fn play(&self, rounds: usize, seconds: f64, first_frame: u64) -> Played {
        let mut options = Options::offline(self.seed);
        options.first_frame = first_frame;
        let (engine, mut renderer) = Engine::new(self.builds[0][0].clone(), options).expect("a sound mix");
        let file = NamedTempFile::new().expect("a temporary file");
        let out: BufWriter<File> = BufWriter::new(file.reopen().expect("a temporary file"));
        let options = JournalOptions::default().embed(Embed::Everything).inputs(true);
        let journal = engine.record_with(out, options).expect("a fresh engine");

        let (mut game, mut hash, mut peak, mut blocks) = (Game::new(engine, &self.builds, self.seed), 0_u64, 0_f32, 0);
        let kernels = Kernels::detect();
        let mut render = |engine: &mut Engine| {
            engine.commit();
            for _ in 0..BLOCKS_A_FRAME {
                allocations::forbid(|| _ = renderer.render_block());
                let output = renderer.output();
                for channel in output {
                    let (greatest, energy) = kernels.measure(channel);
                    assert!(energy.is_finite(), "block {blocks} is not finite");
                    peak = peak.max(greatest);
                }
                hash = (hash ^ u64::from(hash_block(output))).wrapping_mul(0x0100_0000_01b3);
                blocks += 1;
            }
        };
        let frames = (seconds * f64::from(RATE) / (BLOCKS_A_FRAME * BLOCK) as f64).ceil() as u64;
        let mut round = || {
            for _ in 0..frames {
                game.frame();
                render(&mut game.engine);
            }
            game.leave_level();
            // Again and again, since a sound that is fading out may still post another.
            for _ in 0..SETTLING_FRAMES {
                game.engine.stop_over(Which::All, 5.0).expect("a stop is never refused");
                render(&mut game.engine);
            }
            let left = game.engine.counters();
            assert_eq!((left.instances, left.voices, left.virtual_voices), (0, 0, 0), "something did not stop");

            // Builds differ by hundreds of megabytes, so the heap is compared with the same one loaded. It comes after the
            // same one too, since a bus keeps the effects that an edit took from it until its next edit.
            let mut heap = 0;
            for build in [self.builds.len() - 1, 0] {
                game.load_menu(build);
                let heaps = (0..SETTLING_FRAMES).map(|_| {
                    render(&mut game.engine);
                    allocations::held_by_all()
                });
                heap = heaps.min().unwrap_or(0);
            }
            Held { heap, engine: game.engine.memory() }
        };
        let at_menu = (0..rounds).map(|_| round()).collect();
        let (mut engine, tally) = game.finish();
        assert_eq!(engine.stream_fault(), None);
        journal.finish().expect("a whole journal");
        Played { tally, blocks, hash, peak, at_menu, journal: file }
    }
}

impl Played {
    /// Plays its journal, every block of which must be compared.
    pub fn replay(&self) -> Comparison {
        let recording = Recording::open(self.journal.path()).expect("a sound journal");
        let mut player = Player::new(&recording, Material::Recorded(None), None).expect("a sound journal");
        while player.advance().expect("a sound journal").is_some() {}
        assert_eq!(player.comparison().blocks, self.blocks);
        player.comparison()
    }
}
