//! Posting, and what a post gives back.

use audiograph_runtime::{Emitter, Engine, Error, Holder, Instance, Post, Which};
use godot::{global::Error as Code, prelude::*};

use crate::{
    error::{self, Failure, Outcome},
    session::{self, Session},
};

/// A number or a label, as a script gave it.
pub enum Value {
    Number(f32),
    Label(String),
}

impl Value {
    pub fn of(parameter: &str, value: &Variant) -> Outcome<Self> {
        match value.get_type() {
            VariantType::STRING | VariantType::STRING_NAME => Ok(Self::Label(value.to_string())),
            _ => field(parameter, value, "number or a label").map(Self::Number),
        }
    }

    /// With no holder it is global.
    pub fn set(&self, engine: &mut Engine, holder: Option<Holder>, parameter: &str) -> Result<(), Error> {
        match (holder, self) {
            (None, Self::Number(number)) => engine.set(parameter, *number),
            (None, Self::Label(label)) => engine.select(parameter, label),
            (Some(holder), Self::Number(number)) => engine.set_on(holder, parameter, *number),
            (Some(holder), Self::Label(label)) => engine.select_on(holder, parameter, label),
        }
    }
}

fn field<T: FromGodot>(name: &str, value: &Variant, wanted: &str) -> Outcome<T> {
    value.try_to_relaxed().map_err(|_| Failure::invalid(format!("{name:?} must be a {wanted}, and is {value}")))
}

/// A negative fade stands for the events' own.
pub fn stop<'a>(engine: &mut Engine, which: impl Into<Which<'a>>, fade_ms: f32) -> Result<(), Error> {
    if fade_ms < 0.0 { engine.stop(which) } else { engine.stop_over(which, fade_ms) }
}

/// A node that is posted on, with what it adds to each post.
pub struct Origin {
    pub node: InstanceId,
    pub emitter: Emitter,
    pub volume_db: f32,
    pub pitch_st: f32,
}

pub fn post(
    session: &mut Session,
    event: &StringName,
    options: &VarDictionary,
    origin: Option<&Origin>,
) -> Outcome<Gd<AudiographInstance>> {
    let (name, mut line, mut values) = (event.to_string(), None, Vec::new());
    let (mut volume_db, mut pitch_st) = origin.map_or((0.0, 0.0), |it| (it.volume_db, it.pitch_st));
    let mut post = origin.iter().fold(Post::new(&name), |post, origin| post.on(origin.emitter));
    for (key, value) in options.iter_shared() {
        match &*key.to_string() {
            "position" if origin.is_none() => {
                let in_2d = value.try_to().map(|pixels| session.world.plane.metres(pixels));
                let position: Vector3 = in_2d.or_else(|_| field("position", &value, "Vector2 or a Vector3"))?;
                post = post.at(position.to_array());
            }
            "volume_db" => volume_db += field::<f32>("volume_db", &value, "number")?,
            "pitch_st" => pitch_st += field::<f32>("pitch_st", &value, "number")?,
            "line" => line = Some(value.to_string()),
            "parameters" => {
                for (parameter, value) in field::<AnyDictionary>("parameters", &value, "Dictionary")?.iter_shared() {
                    values.push((parameter.to_string(), Value::of(&parameter.to_string(), &value)?));
                }
            }
            other => return Err(Failure::invalid(format!("this post has no option {other:?}"))),
        }
    }
    post = line.iter().fold(post.volume_db(volume_db).pitch_st(pitch_st), Post::line);
    for (parameter, value) in &values {
        post = match value {
            Value::Number(number) => post.set(parameter, *number),
            Value::Label(label) => post.select(parameter, label),
        };
    }
    let instance = session.engine.post(post)?;
    let object = AudiographInstance::create(event, Ok(instance));
    session.playing.add(instance, object.clone(), origin.map(|origin| origin.node));
    Ok(object)
}

/// A script is never given null, on which a release build could crash.
pub fn or_refused(event: &StringName, posted: Outcome<Gd<AudiographInstance>>) -> Gd<AudiographInstance> {
    posted.unwrap_or_else(|failure| {
        failure.report();
        let object = AudiographInstance::create(event, Err(failure));
        // The callable keeps it alive, so that whatever awaits its end goes on.
        let end = Callable::from_fn("end", |arguments| {
            arguments[0].call("emit_signal", vslice!["ended"]);
        });
        end.call_deferred(vslice![object]);
        object
    })
}

/// One posted event.
///
/// A post returns one. Keep it to control that sound or to await its signals, or drop it, and the sound plays on. Calls
/// on one that has ended do nothing.
///
/// ```gdscript
/// var line := Audiograph.post_with(&"say", {"line": "greeting"})
/// await line.ended
/// ```
#[derive(GodotClass)]
#[class(no_init, tool)]
pub struct AudiographInstance {
    event: StringName,
    posted: Outcome<Instance>,
    base: Base<RefCounted>,
}

#[godot_api]
impl AudiographInstance {
    /// It has passed a marker of a clip, a timeline or music.
    #[signal]
    fn marker(name: StringName);

    /// Its music has reached a beat. Bars and beats count from 1.
    #[signal]
    fn beat(bar: i32, beat: i32);

    /// It has begun to speak a line.
    #[signal]
    fn subtitle_started(speaker: GString, text: GString);

    /// Its line is over, or was cut off.
    #[signal]
    fn subtitle_ended();

    /// It has finished, or was stopped, stolen or refused. `explain` says which.
    #[signal]
    fn ended();

    /// The name that was posted.
    #[func]
    fn get_event(&self) -> StringName {
        self.event.clone()
    }

    /// `OK`, or why the post failed, such as `ERR_DOES_NOT_EXIST` for a wrong name.
    #[func]
    fn get_error(&self) -> Code {
        self.posted.as_ref().map_or_else(|failure| failure.code, |_| Code::OK)
    }

    /// Whether it exists: from its post until it has ended, audible or not.
    #[func]
    fn is_playing(&self) -> bool {
        self.ask(|engine, it| Ok(engine.is_playing(it))).unwrap_or(false)
    }

    /// Stops it as its event says. Given `fade_ms`, it fades out over that time, with no release.
    #[func]
    fn stop(&self, #[opt(default = -1.0)] fade_ms: f32) -> Code {
        self.call(|session, it| stop(&mut session.engine, it, fade_ms))
    }

    /// Freezes it, or lets it go on.
    #[func]
    fn set_paused(&self, paused: bool) -> Code {
        self.call(|session, it| session.playing.set_paused(&mut session.engine, it, paused))
    }

    /// With `false`, it plays on when the tree pauses. One that was posted on a node follows that node's `process_mode` instead.
    #[func]
    fn set_pauses_with_tree(&self, pauses: bool) {
        self.call(|session, it| session.playing.entry(it).map(|it| it.pauses_with_tree = pauses).ok_or(Error::Stale));
    }

    /// Sets a number or a label for it alone.
    #[func]
    fn set_parameter(&self, parameter: StringName, value: Variant) -> Code {
        let parameter = parameter.to_string();
        match Value::of(&parameter, &value) {
            Ok(value) => self.call(|session, it| value.set(&mut session.engine, Some(it.into()), &parameter)),
            Err(failure) => failure.report(),
        }
    }

    /// Replaces the volume that it was posted with.
    #[func]
    fn set_volume_db(&self, db: f32) -> Code {
        self.call(|session, it| session.engine.set_volume_db(it, db))
    }

    /// Replaces the pitch that it was posted with, in semitones.
    #[func]
    fn set_pitch_st(&self, semitones: f32) -> Code {
        self.call(|session, it| session.engine.set_pitch_st(it, semitones))
    }

    /// Moves it to a time from its beginning.
    #[func]
    fn seek(&self, seconds: f64) -> Code {
        self.call(|session, it| session.engine.seek(it, seconds))
    }

    /// How many seconds into its event it is, or 0 once it has ended.
    #[func]
    fn get_playback_position(&self) -> f64 {
        self.ask(|engine, it| engine.position_s(it)).unwrap_or(0.0)
    }

    /// How far its speaker's mouth is open, from 0 to 1.
    #[func]
    fn get_mouth(&self) -> f32 {
        self.ask(|engine, it| Ok(engine.mouth(it))).unwrap_or(0.0)
    }

    /// A few lines on what became of it and why, with every gain from its clip to the output.
    #[func]
    fn explain(&self) -> GString {
        let text = self.ask(|engine, it| engine.explain(it)).map_or_else(|it| it.message, |it| it.to_string());
        text.as_str().into()
    }

    fn create(event: &StringName, posted: Outcome<Instance>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { event: event.clone(), posted, base })
    }

    fn ask<T>(&self, question: impl FnOnce(&mut Engine, Instance) -> Result<T, Error>) -> Outcome<T> {
        self.posted.clone().and_then(|instance| session::engine(|engine| question(engine, instance)))
    }

    fn call(&self, call: impl FnOnce(&mut Session, Instance) -> Result<(), Error>) -> Code {
        match self.posted.as_ref().ok().and_then(|&it| session::if_running(|session| call(session, it))) {
            None | Some(Err(Error::Stale)) => Code::OK,
            Some(result) => error::code(result.map_err(Failure::from)),
        }
    }
}
