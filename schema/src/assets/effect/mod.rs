//! Inserts for buses and events.

/// Defines an effect's record: `name`, its own fields, and then `wet`, `dry` and `bypass`.
macro_rules! effect {
    (
        $(#[$($meta:tt)*])*
        pub struct $effect:ident(wet = $wet:literal, dry = $dry:literal) {
            $($(#[$($field_meta:tt)*])* pub $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$($meta)*])*
        pub struct $effect {
            /// The name by which curves and snapshots reach it.
            pub name: Option<$crate::Name>,
            $($(#[$($field_meta)*])* pub $field: $type,)*
            /// The gain of the processed sound.
            #[field(default = $wet, range = 0..=4)]
            pub wet: f32,
            /// The gain of the unprocessed sound.
            #[field(default = $dry, range = 0..=4)]
            pub dry: f32,
            /// Lets sound go past the effect. A tail still rings out. As a setting, 1 is bypassed.
            pub bypass: bool,
        }

        impl $crate::assets::effect::Insert for $effect {
            fn common(&self) -> $crate::Common<'_> {
                $crate::Common { name: self.name.as_ref(), wet: self.wet, dry: self.dry, bypass: self.bypass }
            }

            fn rename(&mut self, name: Option<$crate::Name>, bypass: bool) {
                self.name = name;
                self.bypass |= bypass;
            }

            fn numbers(&mut self, visit: &mut dyn FnMut(&mut f32)) {
                use $crate::assets::effect::settings::Numbers;
                $(self.$field.numbers(visit);)*
                visit(&mut self.wet);
                visit(&mut self.dry);
            }

            fn described(&self) -> ($crate::describe::Shape, $crate::describe::Value) {
                use $crate::describe::Describe;
                (Self::shape(), self.to_value())
            }
        }
    };
}

mod colour;
mod dynamics;
mod filter;
mod preset;
mod reverb;
mod settings;

pub use colour::*;
pub use dynamics::*;
pub use filter::*;
pub use preset::*;
pub use reverb::*;
pub use settings::{Setting, Wins};

use crate::{
    Name,
    describe::{Shape, Value, asset},
};

/// An insert on a bus, an event or a layer.
#[asset]
pub enum Effect {
    /// Removes what lies above a frequency.
    LowPass(Filter),
    /// Removes what lies below a frequency.
    HighPass(Filter),
    /// Keeps what lies around a frequency.
    BandPass(BandFilter),
    /// Removes what lies around a frequency.
    Notch(BandFilter),
    /// Boosts or cuts around a frequency.
    Peak(Tone),
    /// Boosts or cuts below a frequency.
    LowShelf(Tone),
    /// Boosts or cuts above a frequency.
    HighShelf(Tone),
    /// A parametric equaliser.
    Eq(Equaliser),
    /// Turns loud sound down.
    Compressor(Compressor),
    /// Turns quiet sound off.
    Gate(Gate),
    /// Holds peaks under a ceiling.
    Limiter(Limiter),
    /// Slowly steers towards a loudness.
    Loudness(LoudnessTarget),
    /// Echoes.
    Delay(Delay),
    /// Thickens with detuned copies.
    Chorus(Chorus),
    /// Sweeps a comb of notches.
    Flanger(Flanger),
    /// Makes the volume pulse.
    Tremolo(Tremolo),
    /// Overdrives.
    Distortion(Distortion),
    /// Lowers the resolution and the sample rate.
    BitCrusher(BitCrusher),
    /// Changes the pitch, and keeps the speed.
    PitchShift(PitchShift),
    /// Places the sound in a simulated room.
    Reverb(Reverb),
    /// Places the sound in a measured room.
    Convolution(Convolution),
    /// An effect that the game registers.
    Custom(Custom),
    /// One of the project's `presets`.
    Preset(PresetUse),
}

/// The fields that every effect has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Common<'a> {
    /// The name by which curves and snapshots reach it.
    pub name: Option<&'a Name>,
    /// The gain of the processed sound.
    pub wet: f32,
    /// The gain of the unprocessed sound.
    pub dry: f32,
    /// Whether sound goes past it.
    pub bypass: bool,
}

/// What `effect!` implements.
trait Insert {
    fn common(&self) -> Common<'_>;
    /// Gives it a name, and bypasses it if `bypass`.
    fn rename(&mut self, name: Option<Name>, bypass: bool);
    fn numbers(&mut self, visit: &mut dyn FnMut(&mut f32));
    fn described(&self) -> (Shape, Value);
}

/// Evaluates `$body` with `$record` bound to the variant's record.
macro_rules! with_record {
    ($effect:expr, $record:ident => $body:expr) => {
        match $effect {
            Effect::LowPass($record) | Effect::HighPass($record) => $body,
            Effect::BandPass($record) | Effect::Notch($record) => $body,
            Effect::Peak($record) | Effect::LowShelf($record) | Effect::HighShelf($record) => $body,
            Effect::Eq($record) => $body,
            Effect::Compressor($record) => $body,
            Effect::Gate($record) => $body,
            Effect::Limiter($record) => $body,
            Effect::Loudness($record) => $body,
            Effect::Delay($record) => $body,
            Effect::Chorus($record) => $body,
            Effect::Flanger($record) => $body,
            Effect::Tremolo($record) => $body,
            Effect::Distortion($record) => $body,
            Effect::BitCrusher($record) => $body,
            Effect::Reverb($record) => $body,
            Effect::Convolution($record) => $body,
            Effect::Custom($record) => $body,
            Effect::PitchShift($record) => $body,
            Effect::Preset($record) => $body,
        }
    };
}

impl Effect {
    /// The fields that every effect has.
    pub fn common(&self) -> Common<'_> {
        with_record!(self, record => record.common())
    }

    /// The name by which curves and snapshots reach it.
    pub fn name(&self) -> Option<&Name> {
        self.common().name
    }

    fn rename(&mut self, name: Option<Name>, bypass: bool) {
        with_record!(self, record => record.rename(name, bypass));
    }

    /// A copy in which a reverb's room has filled in whatever was left out.
    pub fn resolved(&self) -> Self {
        if let Self::Reverb(reverb) = self { Self::Reverb(reverb.resolved()) } else { self.clone() }
    }

    /// What curves and snapshots can drive: each number, and last `bypass`. The renderer knows them by their places.
    pub fn settings(&self) -> Vec<Setting> {
        let (shape, value) = with_record!(self.resolved(), record => record.described());
        settings::list(self, shape, &value)
    }

    /// Visits the numbers of a [`resolved`](Self::resolved) effect in the order of [`settings`](Self::settings),
    /// without allocating.
    pub fn for_each_number(&mut self, mut visit: impl FnMut(&mut f32)) {
        with_record!(self, record => record.numbers(&mut visit));
    }

    /// Whether it is too costly for each instance of an event to have one, so that they share it.
    pub fn is_reverb(&self) -> bool {
        matches!(self, Self::Reverb(_) | Self::Convolution(_))
    }
}
