//! What each kind of node does.

use std::sync::Arc;

use audiograph_schema::{self as schema, Channel, FadeShape, Kind, LabelId, Quantise, Range, Reach, Trim};

use super::{Curve, Input, Music, Names, Output, Region, Routing, Take, Timeline};

pub(crate) enum Op {
    Nothing,
    Clip(Clip),
    /// A tone or a noise. One that `is_noise` starts anywhere in its loop.
    Generator {
        take: Arc<Take>,
        is_noise: bool,
    },
    /// A region is one too.
    With(Box<With>),
    Timeline(Box<Timeline>),
    Track(Box<Track>),
    /// A `Loop` or a `Sequence` whose joins overlap.
    Crossfade(Crossfade),
    /// `steady` if every pass is the same clip played the same way, so that one playhead can go round.
    Loop {
        steady: bool,
    },
    Layer,
    Sequence,
    Choice(Choice),
    Switch(Box<Switch>),
    Blend(Box<Blend>),
    Repeat(Box<Repeat>),
    Sustain(Box<Sustain>),
    Chance {
        percent: f32,
    },
    Silence(Box<Range>),
    Input,
    Line(Box<super::Speech>),
    Snapshot(u32),
    Music(Box<Music>),
    Set(Box<Setting>),
    Action(Box<Action>),
}

pub(crate) struct Clip {
    pub take: Arc<Take>,
    /// Loop points for this use of it alone.
    pub own_loop: Option<Box<(u64, u64)>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Crossfade {
    pub ms: f32,
    pub shape: FadeShape,
    pub is_loop: bool,
}

pub(crate) struct Track {
    pub with: With,
    /// One for each child.
    pub regions: Box<[Region]>,
}

/// A `Random`, a `Shuffle` or a `Step`.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub rule: Rule,
    /// The first of its [cells](Self::cells).
    pub memory: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    Random { avoid_last: u32 },
    Shuffle,
    Step,
}

/// A `Set` or a `Select`.
pub(crate) struct Setting {
    pub parameter: u32,
    pub value: NewValue,
    pub on: Reach,
}

pub(crate) enum NewValue {
    Number(Range),
    Label(LabelId),
}

pub(crate) struct With {
    pub volume_db: Range,
    pub pitch_st: Range,
    pub delay_ms: Range,
    pub offset_ms: Range,
    pub curves: Box<[Curve]>,
    /// Whether its curves pan or filter, for which its clips need lanes of their own.
    pub colours: bool,
    pub quantise: Option<Quantise>,
    pub fade_ms: f32,
    /// Set if it has a length or a fade.
    pub trim: Option<Box<Trim>>,
    pub routing: Option<Box<Routing>>,
}

pub(crate) struct Switch {
    pub parameter: u32,
    /// The label of each child. One more child is the default.
    pub labels: Box<[LabelId]>,
    /// Set if it follows its parameter.
    pub fade_ms: Option<f32>,
}

pub(crate) struct Blend {
    pub input: Input,
    /// One for each child.
    pub layers: Box<[BlendLayer]>,
}

pub(crate) struct BlendLayer {
    /// The values of the input between which it is heard.
    pub from: f32,
    pub to: f32,
    /// The value at which it plays at its own pitch.
    pub recorded_at: Option<f32>,
}

pub(crate) struct Repeat {
    pub every_ms: Range,
    pub times: Option<u32>,
    /// The longest that one start can last.
    pub longest_s: f64,
    /// The radius and height of a `Scatter`.
    pub scatter_m: Option<[Range; 2]>,
}

pub(crate) struct Sustain {
    /// Which of its children are the start, the hold and the release.
    pub slots: [Option<u32>; 3],
    pub fade_ms: Option<f32>,
}

/// Something that reaches beyond its own instance.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    Post(u32),
    Stop(Selection),
    Pause(Selection, bool),
}

#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub event: Option<u32>,
    pub bus: Option<u32>,
    pub same_emitter: bool,
    pub fade_ms: Option<f32>,
}

impl Op {
    /// What it does to the sound inside it, if it is a `With`, a region or a track.
    #[inline]
    pub fn with(&self) -> Option<&With> {
        match self {
            Self::With(with) => Some(with),
            Self::Track(track) => Some(&track.with),
            _ => None,
        }
    }

    pub fn routing(&self) -> Option<&Routing> {
        self.with()?.routing.as_deref()
    }

    pub(super) fn routing_mut(&mut self) -> Option<&mut Routing> {
        match self {
            Self::With(with) => with.routing.as_deref_mut(),
            Self::Track(track) => track.with.routing.as_deref_mut(),
            _ => None,
        }
    }

    pub fn take(&self) -> Option<&Arc<Take>> {
        match self {
            Self::Clip(Clip { take, .. }) | Self::Generator { take, .. } => Some(take),
            _ => None,
        }
    }

    /// Whether it takes the same time and plays the same thing at every start.
    pub(super) fn is_periodic(&self) -> bool {
        match self {
            Self::With(it) => [it.volume_db, it.pitch_st, it.delay_ms, it.offset_ms].iter().all(|it| it.is_fixed()),
            Self::Track(track) => track.with.volume_db.is_fixed() && track.with.pitch_st.is_fixed(),
            Self::Generator { is_noise, .. } => !is_noise,
            Self::Repeat(repeat) => repeat.every_ms.is_fixed() && repeat.scatter_m.is_none(),
            Self::Silence(ms) => ms.is_fixed(),
            Self::Music(music) => music.sections.iter().all(|section| section.order != schema::SegmentOrder::Random),
            Self::Choice(_) | Self::Chance { .. } | Self::Line(_) | Self::Set(_) => false,
            _ => true,
        }
    }
}

impl Switch {
    /// Which of its `children` plays for a label.
    pub fn case(&self, label: Option<LabelId>, children: u32) -> Option<u32> {
        let slot = self.labels.iter().position(|case| Some(*case) == label).unwrap_or(self.labels.len()) as u32;
        (slot < children).then_some(slot)
    }
}

impl Choice {
    /// One for the instance that chose last. Then, as they are and as that instance found them, the number of picks
    /// and each child's last.
    pub fn cells(self, children: usize) -> usize {
        1 + 2 * (1 + if self.rule == Rule::Step { 0 } else { children })
    }
}

impl Clip {
    /// Its loop points, with an exclusive end.
    #[inline]
    pub fn looped(&self) -> Option<(u64, u64)> {
        self.own_loop.as_deref().copied().or(self.take.clip.looped)
    }
}

impl With {
    pub(super) fn link(channel: &Channel<'_>, trim: Trim, routing: Option<Routing>, names: &Names) -> Self {
        let mut curves = Curve::link(channel.curves, &[], &mut Vec::new(), names).into_vec();
        curves.retain(|curve| !matches!(curve.output, Output::SendDb(_)));
        let colours =
            curves.iter().any(|curve| matches!(curve.output, Output::Pan | Output::LowPass | Output::HighPass));
        let is_trimmed = trim.length_ms.is_some() || trim.fade_in_ms > 0.0 || trim.fade_out_ms.is_some();
        Self {
            volume_db: channel.volume_db,
            pitch_st: channel.pitch_st,
            delay_ms: trim.delay_ms,
            offset_ms: trim.offset_ms,
            curves: curves.into(),
            colours,
            quantise: channel.quantise,
            fade_ms: channel.fade_ms,
            trim: is_trimmed.then(|| Box::new(trim)),
            routing: routing.map(Box::new),
        }
    }

    pub fn length_ms(&self) -> Option<f64> {
        self.trim.as_ref()?.length_ms
    }

    pub fn fade_out_ms(&self) -> Option<f32> {
        self.trim.as_ref()?.fade_out_ms
    }

    /// Whether its voices need a part of their own.
    pub fn has_part(&self) -> bool {
        self.colours || self.routing.is_some()
    }
}

impl Selection {
    pub(super) fn link(which: &schema::Selection, names: &mut Names) -> Self {
        Self {
            event: which.event.as_ref().map(|event| names.intern(Kind::Event, &event.name)),
            bus: which.bus.as_ref().and_then(|bus| names.find(Kind::Bus, bus)),
            same_emitter: which.same_emitter,
            fade_ms: which.fade_ms,
        }
    }
}
