use audiograph_runtime::{Name, Speakers};
use godot::{global::Error as Code, prelude::*};

use crate::{
    error::{self, Failure, answer, code},
    files,
    instance::{self, AudiographInstance, Value},
    session,
};

/// Posts events, sets parameters and loads banks.
///
/// It starts by itself from `main.bank`, in the folder that the project setting `audiograph/files/banks_folder` names.
/// The calls of one frame take effect together.
///
/// ```gdscript
/// Audiograph.post(&"music/theme")
/// Audiograph.set_parameter(&"intensity", 0.8)
/// ```
///
/// A call that fails changes nothing, shows its reason in the debugger, and returns an error code. What is playing when
/// the tree pauses is paused with it, and what is posted meanwhile plays.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct Audiograph {
    base: Base<Object>,
}

// The functions are static. In the editor that first finds the add-on, GDScript knows the class but not its singleton.
#[godot_api]
impl Audiograph {
    /// An instance has passed a marker of a clip, a timeline or music.
    #[signal]
    fn marker(instance: Gd<AudiographInstance>, name: StringName);

    /// An instance's music has reached a beat. Bars and beats count from 1.
    #[signal]
    fn beat(instance: Gd<AudiographInstance>, bar: i32, beat: i32);

    /// An instance has begun to speak a line.
    #[signal]
    fn subtitle_started(instance: Gd<AudiographInstance>, speaker: GString, text: GString);

    /// An instance's line is over, or was cut off.
    #[signal]
    fn subtitle_ended(instance: Gd<AudiographInstance>);

    /// An instance has finished, or was stopped, stolen or refused.
    #[signal]
    fn ended(instance: Gd<AudiographInstance>);

    /// A `load_bank_in_background` is over. `error` is `OK` if the bank's events can now be posted.
    #[signal]
    fn bank_loaded(bank: StringName, error: i32);

    /// Starts now rather than at the first use, or tries again after a failure, as once `main.bank` has been downloaded.
    /// In the editor, it reads all banks afresh.
    #[func]
    fn start() -> Code {
        code(session::start())
    }

    /// The message of the last call that failed.
    #[func]
    fn get_last_error() -> GString {
        error::last()
    }

    /// Starts an event with no position. If that fails, the instance has the error, and ends at once.
    #[func]
    fn post(event: StringName) -> Gd<AudiographInstance> {
        Self::post_with(event, VarDictionary::new())
    }

    /// Starts an event at a fixed position: a `Vector3`, or a `Vector2` in pixels.
    #[func]
    fn post_at(event: StringName, position: Variant) -> Gd<AudiographInstance> {
        Self::post_with(event, vdict! { "position" => &position })
    }

    /// Starts an event with any of these options: `position`, `volume_db`, `pitch_st`, `line` for the key of a dialogue
    /// line, and `parameters` for a dictionary of up to six values of its own.
    #[func]
    fn post_with(event: StringName, options: VarDictionary) -> Gd<AudiographInstance> {
        instance::or_refused(&event, session::with(|session| instance::post(session, &event, &options, None)))
    }

    /// Stops every instance of an event, as that says or over `fade_ms`.
    #[func]
    fn stop(event: StringName, #[opt(default = -1.0)] fade_ms: f32) -> Code {
        code(session::engine(|engine| instance::stop(engine, event.to_string().as_str(), fade_ms)))
    }

    /// Stops everything, as the events say or over `fade_ms`.
    #[func]
    fn stop_all(#[opt(default = -1.0)] fade_ms: f32) -> Code {
        code(session::engine(|engine| instance::stop(engine, audiograph_runtime::Which::All, fade_ms)))
    }

    /// Sets a parameter's global number or label.
    #[func]
    fn set_parameter(parameter: StringName, value: Variant) -> Code {
        let parameter = parameter.to_string();
        code(Value::of(&parameter, &value).and_then(|value| session::engine(|it| value.set(it, None, &parameter))))
    }

    /// A parameter's global number or label.
    #[func]
    fn get_parameter(parameter: StringName) -> Variant {
        let parameter = parameter.to_string();
        answer(session::engine(|engine| match engine.label(&parameter) {
            Ok(label) => Ok(StringName::from(label.as_str()).to_variant()),
            Err(_) => engine.value(&parameter).map(|number| number.to_variant()),
        }))
    }

    /// Loads the bank of this name, or takes one more hold on it. Each load needs its own `unload_bank`. An
    /// `AudiographBank` node does both for a scene.
    #[func]
    fn load_bank(bank: StringName) -> Code {
        code(session::with(|session| session.hold_bank(&bank.to_string())))
    }

    /// Loads a bank that is not loaded, on another thread, and then emits `bank_loaded`.
    #[func]
    fn load_bank_in_background(bank: StringName) -> Code {
        let (name, path) = (bank.to_string(), files::path_of(&bank.to_string()));
        code(session::with(|session| {
            session.loading.push((name, session.engine.load_in_background(move || files::open(&path))));
            Ok(())
        }))
    }

    /// Lets go of a bank. After its last hold, its sounds fade out and its memory is freed.
    #[func]
    fn unload_bank(bank: StringName) -> Code {
        code(session::engine(|engine| engine.unload(&bank.to_string())))
    }

    /// The names of the loaded banks.
    #[func]
    fn get_banks() -> PackedStringArray {
        names(answer(session::engine(|engine| Ok(engine.banks()))))
    }

    /// The events that can be posted now.
    #[func]
    fn get_events() -> PackedStringArray {
        names(answer(session::engine(|engine| Ok(engine.events()))))
    }

    /// An event's `length_s` and `audible_radius_m`, which are `INF` if it has none, and its `loops`, `bus`, `caption`,
    /// `parameters` and `properties`. It is empty if no loaded bank has the event.
    #[func]
    fn get_event_info(event: StringName) -> VarDictionary {
        let Ok(info) = session::engine(|engine| engine.event_info(&event.to_string())) else {
            return VarDictionary::new();
        };
        let mut properties = VarDictionary::new();
        info.properties.iter().for_each(|(name, value)| properties.set(name.as_str(), value.as_str()));
        vdict! {
            "length_s" => info.length_s.unwrap_or(f64::INFINITY),
            "audible_radius_m" => info.audible_radius_m.unwrap_or(f32::INFINITY),
            "loops" => info.loops,
            "bus" => info.bus.as_str(),
            "caption" => info.caption.as_deref().unwrap_or_default(),
            "parameters" => &names(info.parameters),
            "properties" => &properties,
        }
    }

    /// Makes a loaded map the world's geometry, or with an empty name none. An `AudiographMap` node does it for a scene.
    #[func]
    fn set_map(map: StringName) -> Code {
        code(session::with(|session| Ok(session.geometry.choose(&mut session.engine, &map, None)?)))
    }

    /// Says how far a door of that map is open, from 0 to 1. An `AudiographDoor` node does the same.
    #[func]
    fn set_door(door: StringName, open: f32) -> Code {
        code(session::engine(|engine| engine.set_door(&door.to_string(), open)))
    }

    /// Switches the language of dialogue. Its lines come from the bank `lines_NAME`, which must be loaded too.
    #[func]
    fn set_locale(locale: StringName) -> Code {
        code(session::engine(|engine| engine.set_locale(&locale.to_string())))
    }

    /// Mixes for headphones, with direction from an HRTF, or for a pair of speakers.
    #[func]
    fn set_headphones(enabled: bool) -> Code {
        code(session::with(|session| {
            session.engine.set_speakers(if enabled { Speakers::Binaural } else { Speakers::Stereo });
            Ok(())
        }))
    }

    /// The peak of one of Audiograph's buses over about the last 50 ms.
    #[func]
    fn get_bus_peak_db(bus: StringName) -> f32 {
        let level = session::engine(|engine| engine.bus_level(&bus.to_string()));
        level.inspect_err(|failure: &Failure| _ = failure.report()).map_or(f32::NEG_INFINITY, |level| level.peak_db)
    }

    /// Totals for an overlay: `instances`, `voices`, `virtual_voices`, `streams`, `underruns`, `media_bytes`, and `cpu`
    /// as a share of one core.
    #[func]
    fn get_status() -> VarDictionary {
        let it = answer(session::engine(|engine| Ok(engine.counters())));
        vdict! {
            "instances" => it.instances,
            "voices" => it.voices,
            "virtual_voices" => it.virtual_voices,
            "streams" => it.streams,
            "underruns" => it.underruns as i64,
            "media_bytes" => it.media_bytes as i64,
            "cpu" => it.cpu,
        }
    }
}

fn names(names: Vec<Name>) -> PackedStringArray {
    names.iter().map(|name| GString::from(name.as_str())).collect()
}
