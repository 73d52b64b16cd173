//! Audiograph. The limiter is off, as it is in the peers.

use audiograph_runtime::{Emitter, Engine, Post, Renderer};

use super::Mixer;
use crate::project::{Project, entries};
use crate::scene::{BUSES, CALLBACK, CUTOFF_HZ, RATE, SEND_GAIN, Scene, Workload};

struct Audiograph {
    engine: Engine,
    renderer: Renderer,
    emitters: Vec<Emitter>,
    /// If it is authored: the frames that the game has had.
    frames: Option<u32>,
}

/// A second of the game's frames.
const SECOND: u32 = RATE / CALLBACK as u32;

/// A parameter that moves on every frame, and a duck that is never at rest.
const AUTHORING: &str = r#"parameters: {"heat": Number()},
    ducks: {"talk": (trigger: "voice", targets: ["world"], amount_db: -0.5, release_ms: 900)},"#;
const CURVE: &str = r#"curves: [(parameter: "heat", to: VolumeDb, points: [(0, -0.25), (1, 0.25)])]"#;

pub fn start(scene: &Scene) -> Option<Box<dyn Mixer>> {
    let project = Project::with_clips(&scene.clips);
    let (mut buses, mut sections) = (r#""world": (), "voice": (),"#.to_owned(), String::new());
    let mut fields: fn(usize) -> String = |_| r#"bus: "world""#.into();
    if scene.workload == Workload::Filtered {
        buses += &entries(BUSES, |bus| format!(r#""bus{bus}": (parent: "world", volume_db: -1)"#));
        buses += r#""room": (effects: [Reverb(decay_s: 1.5)])"#;
        fields = |clip| {
            let (bus, send_db) = (clip % BUSES, 20.0 * SEND_GAIN.log10());
            format!(r#"bus: "bus{bus}", low_pass_hz: {CUTOFF_HZ}, sends: {{"room": {send_db}}}"#)
        };
    } else if let Some(response) = &scene.response {
        project.response("room.wav", response);
        sections += r#"impulses: {"room": (file: "room.wav", raw: true)},"#;
        buses += r#""master": (effects: [Convolution(impulse: "room")])"#;
    }
    if let Some(resampler) = scene.resampler {
        sections += &format!(r#"imports: [(files: "clip*", resampler: {resampler})],"#);
    }
    let mut events = entries(scene.clips.len(), |clip| {
        let [own, next] = [clip, (clip + 1) % scene.clips.len()].map(|clip| format!(r#"Clip("clip{clip}.wav")"#));
        let (play, curve) = if scene.is_authored { (format!("Random(of: [{own}, {next}])"), CURVE) } else { (own, "") };
        format!(r#""e{clip}": (play: Loop({play}), attenuation: "a", {}, {curve})"#, fields(clip))
    });
    if scene.is_authored {
        sections += AUTHORING;
        events += r#""talk": (play: With(node: Clip("clip0.wav"), offset_ms: 1900), bus: "voice", volume_db: -60)"#;
    }
    let speakers = if scene.workload == Workload::Binaural { "Binaural" } else { "Stereo" };
    let voices = scene.voices + usize::from(scene.is_authored);
    let (mut engine, renderer) = project.start(&format!(
        r#"(project: (voices: {voices}, limiter: false, speakers: {speakers}), buses: {{ {buses} }}, {sections}
            attenuations: {{"a": (rolloff: Inverse, send_boost: 1)}}, events: {{ {events} }})"#
    ));
    let mut emitters = Vec::new();
    for (index, sound) in scene.sounds.iter().enumerate() {
        let (emitter, event) = (engine.add_emitter().expect("an emitter"), format!("e{}", index % scene.clips.len()));
        engine.move_emitter(emitter, sound.position(0.0)).expect("a position");
        let post =
            Post::new(&event).on(emitter).volume_db(20.0 * sound.gain.log10()).pitch_st(12.0 * sound.pitch.log2());
        engine.post(post).expect("an instance");
        emitters.push(emitter);
    }
    Some(Box::new(Audiograph { engine, renderer, emitters, frames: scene.is_authored.then_some(0) }))
}

impl Mixer for Audiograph {
    fn move_sounds(&mut self, positions: &[[f32; 3]]) {
        for (&emitter, &position) in self.emitters.iter().zip(positions) {
            self.engine.move_emitter(emitter, position).expect("a position");
        }
        if let Some(frames) = &mut self.frames {
            let phase = *frames % SECOND;
            self.engine.set("heat", (2.0 * phase as f32 / SECOND as f32 - 1.0).abs()).expect("a parameter");
            if phase == 0 {
                self.engine.post("talk").expect("an instance");
            }
            *frames += 1;
        }
        self.engine.commit();
    }

    fn render(&mut self, out: &mut [f32]) {
        self.renderer.render(out);
    }
}
