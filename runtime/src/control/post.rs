//! What the calls of the API take.

use std::fmt;

use audiograph_schema::{
    BusId, DoorId, EventId, LabelId, LineId, LocaleId, MapId, ParameterId, ZoneId,
    command::{Emitter, Instance, ParameterValue, Place, PostCommand, Scope, Target},
};

/// How many parameters a post can carry.
const MAX_VALUES: usize = 6;

/// A name, or its id hashed at compile time. Errors quote the name when there is one.
#[derive(Clone, Copy, Debug)]
pub struct Key<'a, Id> {
    pub(super) id: Id,
    pub(super) name: Option<&'a str>,
}

macro_rules! keys {
    ($($id:ident)*) => {$(
        impl From<$id> for Key<'_, $id> {
            fn from(id: $id) -> Self {
                Self { id, name: None }
            }
        }

        impl<'a> From<&'a str> for Key<'a, $id> {
            fn from(name: &'a str) -> Self {
                Self { id: $id::new(name), name: Some(name) }
            }
        }

        impl<'a> From<&'a String> for Key<'a, $id> {
            fn from(name: &'a String) -> Self {
                name.as_str().into()
            }
        }

        impl fmt::Display for Key<'_, $id> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name {
                    Some(name) => write!(f, "{name:?}"),
                    None => write!(f, "with id {:#018x}", self.id.0),
                }
            }
        }
    )*};
}

keys!(EventId ParameterId LabelId BusId LineId LocaleId ZoneId MapId DoorId);

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Number(f32),
    Label(Key<'a, LabelId>),
}

impl From<ParameterValue> for Value<'_> {
    fn from(value: ParameterValue) -> Self {
        match value {
            ParameterValue::Number(number) => Self::Number(number),
            ParameterValue::Label(label) => Self::Label(label.into()),
        }
    }
}

/// An event to start, with where, when and how.
///
/// ```
/// # use audiograph_runtime::Post;
/// let step = Post::new("sfx/step").at([3.0, 0.0, -4.0]).volume_db(-2.0).select("surface", "wood");
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Post<'a> {
    pub(super) event: Key<'a, EventId>,
    pub(super) command: PostCommand,
    pub(super) line: Option<Key<'a, LineId>>,
    pub(super) values: [Option<(Key<'a, ParameterId>, Value<'a>)>; MAX_VALUES],
    pub(super) overfull: bool,
    pub(super) user_data: u64,
}

impl<'a> Post<'a> {
    /// The event as it was authored, at once, with no position.
    #[inline]
    pub fn new(event: impl Into<Key<'a, EventId>>) -> Self {
        let event = event.into();
        let command = PostCommand { event: event.id, ..PostCommand::default() };
        Self { event, command, line: None, values: [None; MAX_VALUES], overfull: false, user_data: 0 }
    }

    /// Plays it on an emitter, which it follows.
    pub fn on(mut self, emitter: Emitter) -> Self {
        self.command.place = Place::On(emitter);
        self
    }

    /// Plays it at a fixed position.
    pub fn at(mut self, position: impl Into<mint::Vector3<f32>>) -> Self {
        self.command.place = Place::At(position.into().into());
        self
    }

    /// Adds to its volume.
    pub fn volume_db(mut self, db: f32) -> Self {
        self.command.volume_db = db;
        self
    }

    /// Adds to its pitch.
    pub fn pitch_st(mut self, semitones: f32) -> Self {
        self.command.pitch_st = semitones;
        self
    }

    /// Starts it on exactly this frame of the [audio clock](crate::Engine::clock), or at once if that has passed.
    pub fn at_frame(mut self, frame: u64) -> Self {
        self.command.frame = frame;
        self
    }

    /// Names the dialogue line for its `Line` node.
    pub fn line(mut self, key: impl Into<Key<'a, LineId>>) -> Self {
        self.line = Some(key.into());
        self.command.line = self.line.map(|key| key.id);
        self
    }

    /// Names the input for its `Input` node.
    pub fn input(mut self, input: impl Into<crate::InputId>) -> Self {
        self.command.input = Some(input.into().0);
        self
    }

    /// Marks it with a number of the game's own, such as an entity's. Its notifications carry that, and a saved state keeps it.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.user_data = user_data;
        self
    }

    /// Gives this instance its own value of a number. A post can carry six values.
    pub fn set(self, parameter: impl Into<Key<'a, ParameterId>>, value: f32) -> Self {
        self.with_value(parameter.into(), Value::Number(value))
    }

    /// Gives this instance its own label.
    pub fn select(self, parameter: impl Into<Key<'a, ParameterId>>, label: impl Into<Key<'a, LabelId>>) -> Self {
        self.with_value(parameter.into(), Value::Label(label.into()))
    }

    /// Takes its position out of the game's coordinates.
    #[inline]
    pub(super) fn convert(&mut self, coordinates: &super::Coordinates) {
        if let Place::At(position) = &mut self.command.place {
            *position = coordinates.metres(*position);
        }
    }

    fn with_value(mut self, parameter: Key<'a, ParameterId>, value: Value<'a>) -> Self {
        match self.values.iter_mut().find(|place| place.is_none()) {
            Some(place) => *place = Some((parameter, value)),
            None => self.overfull = true,
        }
        self
    }
}

impl<'a, Event: Into<Key<'a, EventId>>> From<Event> for Post<'a> {
    #[inline]
    fn from(event: Event) -> Self {
        Self::new(event)
    }
}

/// Which instances a call reaches. A handle, an emitter, and an event's name or id each convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Which<'a> {
    /// Every one.
    All,
    /// One.
    Instance(Instance),
    /// Everything on an emitter.
    Emitter(Emitter),
    /// Every instance of an event.
    Event(Key<'a, EventId>),
}

impl From<Instance> for Which<'_> {
    fn from(instance: Instance) -> Self {
        Self::Instance(instance)
    }
}

impl From<Emitter> for Which<'_> {
    fn from(emitter: Emitter) -> Self {
        Self::Emitter(emitter)
    }
}

impl<'a, Event: Into<Key<'a, EventId>>> From<Event> for Which<'a> {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}

impl From<Target> for Which<'_> {
    fn from(target: Target) -> Self {
        match target {
            Target::All => Self::All,
            Target::Instance(instance) => instance.into(),
            Target::Emitter(emitter) => emitter.into(),
            Target::Event(event) => event.into(),
        }
    }
}

/// Something that can have its own value of a parameter: an [`Emitter`] or an [`Instance`].
#[derive(Clone, Copy, Debug)]
pub struct Holder(pub(super) Scope);

impl From<Instance> for Holder {
    fn from(instance: Instance) -> Self {
        Self(Scope::Instance(instance))
    }
}

impl From<Emitter> for Holder {
    fn from(emitter: Emitter) -> Self {
        Self(Scope::Emitter(emitter))
    }
}
