use audiograph_schema::{
    Bus, Duck, Event, MASTER, Name, Range, Ref,
    describe::{Walker, asset},
    limits::AUDIBLE_DB,
};

/// Something that must hold when a scene is rendered.
#[asset]
pub enum Expectation {
    /// An event started.
    Played(Played),
    /// An event never started.
    NotPlayed(Unheard),
    /// An event reached the output, loud enough to hear.
    Audible(Audible),
    /// An event was never audible, whether or not it started.
    Silent(Unheard),
    /// A line of dialogue was being spoken, with this subtitle.
    Subtitle(Said),
    /// A bus's highest sample lies in a range.
    Peak(Level),
    /// A bus's RMS level, averaged over its channels, lies in a range.
    Rms(Level),
    /// A bus's integrated loudness lies in a range.
    Loudness(Loudness),
    /// The deepest that a duck goes lies in a range.
    Duck(DuckDepth),
    /// No sample of the output is beyond full scale.
    NoClipping,
    /// The waveform has no step that nothing around it resembles.
    NoClicks(Clicks),
    /// No stream or input runs dry.
    NoUnderruns,
    /// No more than so many clips are mixed at once.
    Voices(Voices),
    /// The output is exactly what it was when `audiograph test --bless` last ran.
    Hash(Hashes),
}

/// Gives each struct the `from_s` and `to_s` that every measurement has.
macro_rules! spanned {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {$(
        $(#[$doc])*
        #[asset(check)]
        pub struct $name {
            $($fields)*
            /// When the span begins.
            #[field(range = 0..=super::MAX_SECONDS)]
            pub from_s: f64,
            /// When it ends; with the scene if left out.
            #[field(range = 0..=super::MAX_SECONDS)]
            pub to_s: Option<f64>,
        }

        impl $name {
            fn check(&self, walker: &mut Walker<'_>) {
                if self.to_s.is_some_and(|to_s| to_s <= self.from_s) {
                    walker.fault_in("to_s", "`to_s` must come after `from_s`", "");
                }
            }
        }
    )*};
}

spanned! {
    /// An event started within a span.
    Played {
        /// The event.
        #[field(required)]
        pub event: Ref<Event>,
        /// How often, as a number or a range. At least once if left out.
        #[field(range = 0..=1e9)]
        pub times: Option<Range>,
    }

    /// An event was not heard within a span.
    Unheard {
        /// The event.
        #[field(required)]
        pub event: Ref<Event>,
        /// Words that the reason must contain, such as "out of range" or "cooldown".
        pub because: Option<String>,
    }

    /// An event was heard within a span.
    Audible {
        /// The event.
        #[field(required)]
        pub event: Ref<Event>,
        /// The least that its clip's RMS level may be, with every gain up to the output.
        #[field(default = AUDIBLE_DB, range = -120..=24)]
        pub above_db: f32,
    }

    /// A line was being spoken at some time within a span.
    Said {
        /// Its key; any line if left out.
        pub line: Option<Name>,
        /// Words that its subtitle must contain.
        pub text: String,
    }

    /// A bus's level within a span.
    Level {
        /// The bus, after its fader. Master is measured at the output, after the limiter.
        #[field(default = Ref::new(MASTER))]
        pub bus: Ref<Bus>,
        /// The least and the most that it may be. Silence counts as -120.
        #[field(required, range = -120..=120)]
        pub db: Range,
    }

    /// A bus's loudness within a span, as ITU-R BS.1770 defines it.
    Loudness {
        /// The bus, after its fader. Master is measured at the output, after the limiter.
        #[field(default = Ref::new(MASTER))]
        pub bus: Ref<Bus>,
        /// The least and the most that it may be. Silence counts as -120.
        #[field(required, range = -120..=120)]
        pub lufs: Range,
    }

    /// The deepest that a duck goes within a span.
    DuckDepth {
        /// The duck.
        #[field(required)]
        pub duck: Ref<Duck>,
        /// The least and the most that it may be; 0 is no ducking.
        #[field(required, range = -120..=0)]
        pub db: Range,
    }

    /// Where to look for clicks.
    Clicks {
        /// The bus.
        #[field(default = Ref::new(MASTER))]
        pub bus: Ref<Bus>,
    }

    /// A ceiling on voices within a span.
    Voices {
        /// The most clips that may be mixed at once.
        #[field(required)]
        pub max: u32,
    }
}

/// What `audiograph test --bless` records.
#[asset]
pub struct Hashes {
    /// The hash of the output's samples.
    pub output: String,
    /// The hash of the lossy media, whose encoder gives other bytes on other processors.
    pub media: String,
    /// The hash of everything else that the output depends on.
    pub sources: String,
}

impl Expectation {
    /// When its span begins and ends, if it has one.
    pub fn span(&self) -> Option<(f64, Option<f64>)> {
        match self {
            Self::Played(Played { from_s, to_s, .. })
            | Self::NotPlayed(Unheard { from_s, to_s, .. })
            | Self::Silent(Unheard { from_s, to_s, .. })
            | Self::Audible(Audible { from_s, to_s, .. })
            | Self::Subtitle(Said { from_s, to_s, .. })
            | Self::Peak(Level { from_s, to_s, .. })
            | Self::Rms(Level { from_s, to_s, .. })
            | Self::Loudness(Loudness { from_s, to_s, .. })
            | Self::Duck(DuckDepth { from_s, to_s, .. })
            | Self::NoClicks(Clicks { from_s, to_s, .. })
            | Self::Voices(Voices { from_s, to_s, .. }) => Some((*from_s, *to_s)),
            Self::NoClipping | Self::NoUnderruns | Self::Hash(_) => None,
        }
    }
}
