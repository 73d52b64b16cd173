//! What a `With`, a region and a track do to the nodes inside them.

use super::Node;
use crate::{
    Bus, Curve, CurveOwner, Effect, Property, Quantise, Range, Ref, Sends, check_curves,
    describe::{Step, Walker, asset},
    limits::{MAX_EFFECTS, MAX_MS, MAX_SENDS},
};

/// Defines a record with its own fields, and then all that can be done to the node in its field `$node`.
macro_rules! treated {
    (
        $(#[$($meta:tt)*])*
        pub struct $record:ident($node:ident) { $($(#[$($field_meta:tt)*])* pub $field:ident: $type:ty,)* }
    ) => {
        $(#[$($meta)*])*
        pub struct $record {
            $($(#[$($field_meta)*])* pub $field: $type,)*
            /// Added to the volume.
            #[field(range = -120..=24)]
            pub volume_db: Range,
            /// Added to the pitch.
            #[field(range = -48..=48)]
            pub pitch_st: Range,
            /// How long it waits before starting.
            #[field(range = 0..=MAX_MS)]
            pub delay_ms: Range,
            /// How far into the node it starts.
            #[field(range = 0..=MAX_MS)]
            pub offset_ms: Range,
            /// How long it plays from there, at most.
            #[field(range = 1..=MAX_MS)]
            pub length_ms: Option<f64>,
            /// How long it takes to arrive.
            #[field(range = 0..=600_000)]
            pub fade_in_ms: f32,
            /// The shape of that fade.
            pub fade_in_shape: FadeShape,
            /// The fade that ends at the cut, or else at the node's own end. If the node has no end, a stop takes this
            /// fade. If left out, it is 5 ms at a cut.
            #[field(range = 0..=600_000)]
            pub fade_out_ms: Option<f32>,
            /// The shape of that fade.
            pub fade_out_shape: FadeShape,
            /// Loops the clips inside between these two places of their own, in place of their loop points.
            #[field(range = 0..=MAX_MS)]
            pub loop_ms: Option<(f64, f64)>,
            /// Overlaps the passes of its loop, or the children of its `Sequence`, by this much.
            #[field(range = 0..=600_000)]
            pub crossfade_ms: f32,
            /// The shape of both sides of that crossfade.
            #[field(default = FadeShape::EqualPower)]
            pub crossfade_shape: FadeShape,
            /// Inside a `Random`: how likely it is, against the others.
            #[field(default = 1.0, range = 0..=1e6)]
            pub weight: f32,
            /// Inserts for it alone, before its volume and before those of anything around it.
            pub effects: Vec<Effect>,
            /// Copies of it for other buses. One takes the place of the event's send to the same bus.
            pub sends: Sends,
            /// Where it is mixed, in place of the event's bus. It still takes its speed and its pauses from that.
            pub bus: Option<Ref<Bus>>,
            /// Lets parameters drive it.
            pub curves: Vec<Curve>,
            /// Makes the volume that its curves give wait for this point in the music, as a stem's does.
            pub quantise: Option<Quantise>,
            /// How long that volume takes to go from silence to full, or back.
            #[field(range = 0..=600_000)]
            pub fade_ms: f32,
        }

        impl $record {
            /// What it does to the sound of its node.
            pub fn channel(&self) -> Channel<'_> {
                let Self { volume_db, pitch_st, quantise, fade_ms, .. } = *self;
                let Self { effects, sends, bus, curves, .. } = self;
                Channel { volume_db, pitch_st, effects, sends, bus: bus.as_ref(), curves, quantise, fade_ms }
            }

            /// What it does to the time of its node.
            pub fn trim(&self) -> Trim {
                Trim {
                    delay_ms: self.delay_ms,
                    offset_ms: self.offset_ms,
                    length_ms: self.length_ms,
                    fade_in_ms: self.fade_in_ms,
                    fade_in_shape: self.fade_in_shape,
                    fade_out_ms: self.fade_out_ms,
                    fade_out_shape: self.fade_out_shape,
                    loop_ms: self.loop_ms,
                    crossfade_ms: self.crossfade_ms,
                    crossfade_shape: self.crossfade_shape,
                }
            }

            fn check(&self, walker: &mut Walker<'_>) {
                self.channel().check(walker);
                self.trim().check(&self.$node, walker);
            }
        }
    };
}

treated! {
    /// A node with its volume, pitch, timing or routing changed.
    #[asset(check)]
    pub struct With(node) {
        /// What it plays.
        #[field(required)]
        pub node: Node,
    }
}

treated! {
    /// A node on a track. If the cursor lands inside it, it starts there.
    #[asset(check)]
    pub struct Region(play) {
        /// Where it starts.
        #[field(range = 0..=MAX_MS)]
        pub at_ms: f64,
        /// What it plays.
        #[field(required)]
        pub play: Node,
    }
}

/// How a gain goes from silence to full. A fade out is the same, backwards.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum FadeShape {
    /// Straight in gain. Two keep the level of sounds that are alike.
    #[default]
    Linear,
    /// A quarter of a sine. Two keep the power of sounds that differ.
    EqualPower,
    /// Gentle at both ends.
    Smooth,
    /// Stays quiet for long: the cube of the straight line, which is near to even in decibels.
    Slow,
    /// Stays loud for long: the mirror of `Slow`.
    Fast,
}

impl FadeShape {
    /// The gain at `share` of the way from silence to full.
    #[inline(always)]
    pub fn gain(self, share: f32) -> f32 {
        match self {
            Self::EqualPower if share < 1.0 => audiograph_dsp::math::sin_turns(0.25 * share),
            Self::Linear | Self::EqualPower => share,
            Self::Smooth => share * share * (3.0 - 2.0 * share),
            Self::Slow => share * share * share,
            Self::Fast => 1.0 - (1.0 - share) * (1.0 - share) * (1.0 - share),
        }
    }
}

/// The fields of a [`With`], a region or a track that act on sound. Each means what it does there.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs)]
pub struct Channel<'a> {
    pub volume_db: Range,
    pub pitch_st: Range,
    pub effects: &'a [Effect],
    pub sends: &'a Sends,
    pub bus: Option<&'a Ref<Bus>>,
    pub curves: &'a [Curve],
    pub quantise: Option<Quantise>,
    pub fade_ms: f32,
}

/// The fields of a [`With`] or a region that act on time. Each means what it does there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs)]
pub struct Trim {
    pub delay_ms: Range,
    pub offset_ms: Range,
    pub length_ms: Option<f64>,
    pub fade_in_ms: f32,
    pub fade_in_shape: FadeShape,
    pub fade_out_ms: Option<f32>,
    pub fade_out_shape: FadeShape,
    pub loop_ms: Option<(f64, f64)>,
    pub crossfade_ms: f32,
    pub crossfade_shape: FadeShape,
}

impl Channel<'_> {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("effects", self.effects.len(), MAX_EFFECTS);
        walker.at_most("sends", self.sends.len(), MAX_SENDS);
        check_curves(self.curves, CurveOwner::Layer(*self), walker);
        if self.fade_ms > 0.0 && !self.curves.iter().any(|it| matches!(it.to, Property::VolumeDb | Property::Gain)) {
            let message = "`fade_ms` does nothing here, since no curve drives the volume";
            walker.warn(
                &[Step::Field("fade_ms")],
                message,
                "to fade it in or out, write `fade_in_ms` or `fade_out_ms`",
            );
        }
    }
}

impl Trim {
    /// Whether what it trims can last until it is stopped, if its node `is_endless` or not.
    pub fn is_endless(&self, is_endless: bool) -> bool {
        self.length_ms.is_none() && (is_endless || self.loop_ms.is_some())
    }

    fn check(&self, node: &Node, walker: &mut Walker<'_>) {
        if self.loop_ms.is_some_and(|(from, to)| to < from + 1.0) {
            walker.fault_in("loop_ms", "a loop must end at least 1 ms after it starts", "write `loop_ms: (200, 900)`");
        }
        if self.crossfade_ms > 0.0 && self.loop_ms.is_none() && !matches!(node, Node::Loop(_) | Node::Sequence(_)) {
            let hint = "put a `Loop` or a `Sequence` directly inside, or give `loop_ms`";
            walker.fault_in("crossfade_ms", "there is nothing here to crossfade", hint);
        }
    }
}
