//! Compiles C and C++ programs against the header and the libraries, and runs them.
//!
//! `AUDIOGRAPH_BLESS=1` writes the header afresh. `AUDIOGRAPH_C_RUNNER="valgrind --error-exitcode=9"` runs each program
//! under that command.

#![cfg(target_os = "linux")]

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use audiograph_runtime::{Bank, Coordinates, Engine, Error, Options, Pose, Post, Speakers};
use audiograph_tests::{Project, meshes::obj, signals::dc};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Clone, Copy)]
enum Link {
    Static,
    Shared,
    /// The program loads the library itself.
    Late,
}

/// The header, once it is known to be the one that the sources give.
static HEADER: LazyLock<String> = LazyLock::new(|| {
    let config = cbindgen::Config::from_file(format!("{ROOT}/cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(format!("{ROOT}/src/lib.rs")).generate();
    let (mut generated, path) = (Vec::new(), format!("{ROOT}/include/audiograph.h"));
    bindings.unwrap().write(&mut generated);
    if env::var_os("AUDIOGRAPH_BLESS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    let header = fs::read_to_string(path).unwrap();
    assert!(header.as_bytes() == generated, "the header is out of date; run this test with AUDIOGRAPH_BLESS=1");
    header
});

#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{out}{errors}", output.status);
}

/// Compiles `source` with every warning an error, and runs it in `folder`.
#[track_caller]
fn run(source: &Path, link: Link, folder: &Path, arguments: &[&str]) {
    LazyLock::force(&HEADER);
    let (libraries, program) = (env::current_exe().unwrap().with_file_name(""), folder.join("program"));
    let (compiler, standard) =
        if source.extension().unwrap() == "c" { ("cc", "-std=c99") } else { ("c++", "-std=c++11") };
    let mut compile = Command::new(compiler);
    compile.args([standard, "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", &format!("{ROOT}/include"), "-o"]);
    compile.arg(&program).arg(Path::new(ROOT).join(source));
    match link {
        Link::Static => {
            compile.arg(libraries.join("libaudiograph_c.a")).args(["-l:libasound.so.2", "-lpthread", "-ldl"])
        }
        Link::Shared => compile.arg("-L").arg(&libraries).arg("-laudiograph_c"),
        Link::Late => compile.args(["-lpthread", "-ldl"]),
    };
    succeed(compile.arg("-lm"));
    let runner = env::var("AUDIOGRAPH_C_RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(PathBuf::from).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    // Nothing that a test starts may reach this machine's sound card, or show up in its editor.
    command.env("ALSA_CONFIG_PATH", "/dev/null").env("PULSE_SERVER", format!("unix:{}/none", folder.display()));
    command.env("AUDIOGRAPH_LINK_DIR", folder).env("LD_LIBRARY_PATH", libraries);
    succeed(command.args(words).args(arguments).current_dir(folder));
}

/// What 120 ticks of 800 frames give from Rust.
fn render(banks: &Path, options: Options, mut tick: impl FnMut(&mut Engine, i32) -> Result<(), Error>) -> Vec<u8> {
    let (mut engine, mut renderer) = Engine::new(Bank::open(banks.join("main.bank")).unwrap(), options).unwrap();
    let mut samples = vec![0.0_f32; 120 * 800 * renderer.channels()];
    for (out, index) in samples.chunks_mut(800 * renderer.channels()).zip(0..) {
        tick(&mut engine, index).unwrap();
        engine.commit();
        renderer.render(out);
    }
    assert!(samples.iter().any(|sample| sample.abs() > 0.01));
    samples.iter().flat_map(|sample| sample.to_ne_bytes()).collect()
}

#[test]
fn the_c_example_gives_the_bytes_that_rust_does_with_either_library() {
    let project = Project::sample();
    let (banks, mut handles) = (project.build(), None);
    let expected = render(&banks, Options::offline(7), |engine, tick| {
        if tick == 0 {
            let car = engine.add_emitter()?;
            engine.post("ambience/forest")?;
            handles = Some((car, engine.post(Post::new("vehicle/engine").on(car))?));
        }
        let (car, motor) = handles.unwrap();
        engine.move_emitter(car, [(tick - 60) as f32 / 4.0, 0.0, -3.0])?;
        if engine.is_playing(motor) {
            engine.set_on(motor, "rpm", (1500 + 40 * tick) as f32)?;
        }
        if tick == 30 {
            engine.post(Post::new("player/step").at([1.0, 0.0, 0.0]).volume_db(-2.0).select("surface", "wood"))?;
        }
        if tick == 100 { engine.stop_over(car, 100.0) } else { Ok(()) }
    });
    for link in [Link::Static, Link::Shared] {
        run("examples/drive_by.c".as_ref(), link, &banks, &["main.bank", "out.f32"]);
        assert!(fs::read(banks.join("out.f32")).unwrap() == expected);
    }
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_cpp_example_gives_the_bytes_that_rust_does() {
    let (project, mut options) = (Project::sample(), Options::offline(7));
    (options.speakers, options.coordinates) = (Some(Speakers::Binaural), Coordinates::UNREAL);
    let banks = project.build();
    let expected = render(&banks, options, |engine, tick| {
        if tick == 0 {
            engine.post(Post::new("ambience/river").at([300.0, 400.0, 0.0]))?;
        }
        engine.move_listener(Pose::at([5.0 * tick as f32, 0.0, 170.0]).facing([1.0, 0.0, 0.0]))
    });
    fs::write(banks.join("game.pak"), [vec![7; 1001], fs::read(banks.join("main.bank")).unwrap()].concat()).unwrap();
    run("examples/from_pak.cpp".as_ref(), Link::Shared, &banks, &["game.pak", "1001", "out.f32"]);
    assert!(fs::read(banks.join("out.f32")).unwrap() == expected);
}

#[test]
fn the_shared_library_has_a_name_of_its_own() {
    let library = env::current_exe().unwrap().with_file_name("libaudiograph_c.so");
    let listed = Command::new("readelf").arg("--dynamic").arg(library).output().unwrap().stdout;
    let listed = String::from_utf8_lossy(&listed);
    assert!(listed.lines().any(|line| line.contains("(SONAME)") && line.ends_with("[libaudiograph_c.so]")), "{listed}");
}

#[test]
fn the_game_in_the_manual_runs() {
    let (project, page) = (Project::sample(), fs::read_to_string(format!("{ROOT}/../../docs/c.md")).unwrap());
    project.build();
    let blocks: Vec<_> = page.split("```c\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        project.write("game.c", format!("#include <stdio.h>\n#include <audiograph.h>\nint main(void) {{\n{block}}}\n"));
        run(&project.path().join("game.c"), Link::Shared, project.path(), &[]);
    }
}

fn small_project() -> Project {
    let project = Project::new().mono("hum.wav", &dc(0.5, 1.0)).mono("hola.wav", &dc(0.5, 0.5));
    let hall =
        obj(&[("hall", &[[[-2.0, -1.5, -6.0], [2.0, 1.5, 2.0]]]), ("gate", &[[[-2.0, -1.5, -2.1], [2.0, 1.5, -2.0]]])]);
    project.file("hall.obj", hall).mono("streamed.wav", &dc(0.25, 3.0)).file("lines.csv", "key,speaker,text,file\nhello,Guide,¡Hola!,hola.wav\n").source(
        r#"(
            project: (speakers: Mono, limiter: false),
            imports: [(files: "hum.wav", markers: {"middle": Seconds(0.1)}), (files: "streamed.wav", stream: true, codec: Float)],
            banks: {"cave": (events: ["cave/*"])},
            buses: {"chat": (effects: [Custom(effect: "scaler", settings: {"factor": 3})]), "world": ()},
            parameters: {"level": Number(default: 1), "floor": Label(of: ["wood", "grass"])},
            attenuations: {"near": (rolloff: Inverse)},
            snapshots: {"quiet": (fade_ms: 10, buses: {"world": (volume_db: -20)})},
            zones: {"quiet": (snapshot: "quiet")},
            maps: {"hall": (file: "hall.obj", doors: {"gate": (transmission_db: -40)})},
            locales: {"es": ()},
            dialogue: {"lines": (file: "lines.csv")},
            events: {
                "hum": (play: Loop(Clip("hum.wav")), curves: [(parameter: "level", to: Gain, points: [(0, 0), (1, 1)])]),
                "placed": (play: Loop(Clip("hum.wav")), attenuation: "near", bus: "world", properties: {"heard_m": "30"}),
                "streamed": (play: Loop(Clip("streamed.wav"))),
                "cave/hum": (play: Loop(Clip("hum.wav"))),
                "chat": (play: Input, bus: "chat"),
                "say": (play: Line(), caption: "A voice"),
            },
        )"#,
    )
}

#[test]
fn each_call_does_from_c_what_it_says() {
    let project = small_project();
    run("tests/calls.c".as_ref(), Link::Shared, &project.build(), &[]);
}

#[test]
fn a_host_saves_lists_taps_logs_and_runs_the_jobs() {
    let project = small_project();
    run("tests/hosting.c".as_ref(), Link::Shared, &project.build(), &[]);
}

#[test]
fn a_host_gives_its_own_heap_and_keeps_a_flight_recorder() {
    let project = small_project();
    for link in [Link::Static, Link::Shared] {
        run("tests/heap.c".as_ref(), link, &project.build(), &[]);
    }
}

#[test]
fn the_library_can_be_unloaded_a_hundred_times_and_leaves_no_thread() {
    let project = small_project();
    run("tests/unloading.c".as_ref(), Link::Late, &project.build(), &[]);
}

#[test]
fn a_journal_keeps_an_inputs_samples_only_if_asked() {
    let project = small_project();
    let banks = project.build();
    run("tests/calls.c".as_ref(), Link::Shared, &banks, &["with inputs"]);
    let size = || fs::metadata(banks.join("calls.journal")).unwrap().len();
    let asked = size();
    run("tests/calls.c".as_ref(), Link::Shared, &banks, &[]);
    // The input plays for more than ten blocks of 128 samples.
    assert!(asked > size() + 10 * 128 * 4, "{asked} and {}", size());
}

fn without_comments(header: &str) -> String {
    header.lines().filter(|line| !line.trim_start().starts_with(['/', '#'])).collect()
}

#[test]
fn the_declarations_of_every_release_are_unchanged() {
    assert_declares(include_str!("../../../tests/fixtures/api_1/audiograph.h"));
    assert_declares(include_str!("../../../tests/fixtures/api_2/audiograph.h"));
}

fn assert_declares(released: &str) {
    let plain = |header: &str| without_comments(header).split_whitespace().collect::<Vec<_>>().join(" ");
    let (now, then) = (plain(&HEADER), plain(released));
    let mut depth = 0;
    let ends_declaration = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ';' && depth == 0
    };
    let then = then.replace("extern \"C\" {", "");
    let declarations: Vec<_> = then.split(ends_declaration).map(str::trim).collect();
    assert!(declarations.len() > 100);
    for declaration in declarations {
        // An enum may gain members before the one that sets its width, or else at its end.
        let last = declaration.find("_WIDEST").and_then(|at| declaration[..at].rfind(' '));
        let end = last.or(declaration.find('}')).filter(|_| declaration.starts_with("typedef enum"));
        let kept = &declaration[..end.unwrap_or(declaration.len())];
        assert!(now.contains(kept), "this has changed: {declaration}");
    }
}

#[test]
fn no_function_crashes_on_nulls_and_zeros() {
    let code = without_comments(&HEADER);
    let is_function = |statement: &&str| statement.contains("ag_") && statement.ends_with(')');
    let mut calls = String::new();
    for declaration in code.split(';').filter(is_function) {
        let (name, parameters) = declaration[declaration.find("ag_").unwrap()..].split_once('(').unwrap();
        let types = parameters.trim_end_matches(')').split(',').filter(|parameter| *parameter != "void");
        let types = types.map(|parameter| parameter.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').trim());
        let zeros: Vec<_> = types.map(|kind| format!("({kind}){{0}}")).collect();
        let call = format!("{name}({})", zeros.join(", "));
        if declaration.contains("AgResult ") {
            calls += &format!("if ({call} == AG_OK) puts(\"{name} took a null\"), failed = 1;\n");
        }
        // With a real engine too, so that the other arguments are reached.
        calls += &format!("{call}; {};\n", call.replace("(const struct AgEngine *){0}", "engine"));
    }
    assert!(calls.matches("(engine").count() > 40, "{calls}");
    let project = small_project();
    let start = "AgBank *bank; AgEngine *engine; AgRenderer *renderer; int failed = 0;
        if (ag_bank_open(\"main.bank\", &bank) || ag_engine_create(bank, 0, &engine, &renderer)) return 2;";
    let end = "ag_renderer_free(renderer); ag_engine_free(engine); ag_bank_free(bank); return failed;";
    project.write(
        "zeros.c",
        format!("#include <stdio.h>\n#include <audiograph.h>\nint main(void) {{\n{start}\n{calls}{end}\n}}\n"),
    );
    run(&project.path().join("zeros.c"), Link::Shared, &project.build(), &[]);
}
