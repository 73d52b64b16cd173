use std::collections::BTreeMap;

use super::{
    Attenuation, Bus, Crowd, Curve, CurveOwner, Effect, Limit, Node, Panning, Quantise, Resampler, Sends, WhenVirtual,
    check_curves,
};
use crate::{
    Name, Ref,
    describe::{Walker, asset},
    limits::{MAX_EFFECTS, MAX_NODE_DEPTH, MAX_NODES, MAX_SENDS},
};

/// The priority of an event when neither it nor its buses set one.
pub const DEFAULT_PRIORITY: u8 = 50;

/// A name that the game posts, and everything about how it sounds.
#[asset(check)]
pub struct Event {
    /// Another event, from which this one takes every field that it leaves out.
    pub like: Option<Ref<Event>>,
    /// What it plays. Required, unless it comes from `like`.
    pub play: Option<Node>,
    /// Where it is mixed; master if left out.
    pub bus: Option<Ref<Bus>>,
    /// Its level.
    #[field(range = -120..=24)]
    pub volume_db: f32,
    /// Its pitch, which also changes its speed.
    #[field(range = -48..=48)]
    pub pitch_st: f32,
    /// Left (-1) to right (1), when it has no position.
    #[field(range = -1..=1)]
    pub pan: f32,
    /// Removes what lies above this frequency.
    #[field(range = 10..=96_000)]
    pub low_pass_hz: Option<f32>,
    /// Removes what lies below this frequency.
    #[field(range = 10..=96_000)]
    pub high_pass_hz: Option<f32>,
    /// How long it takes to arrive.
    #[field(range = 0..=600_000)]
    pub fade_in_ms: f32,
    /// How long a stop takes.
    #[field(default = 5.0, range = 0..=600_000)]
    pub fade_out_ms: f32,
    /// How it changes with distance. Without one it has no position.
    pub attenuation: Option<Ref<Attenuation>>,
    /// How it uses the centre speaker, the LFE and headphones.
    pub panning: Option<Panning>,
    /// Copies of it for other buses, such as a reverb.
    pub sends: Sends,
    /// Inserts that each instance has for itself, before its volume and position. As many instances are heard at
    /// once as `limit` allows, up to 64; with no limit, 8. Any others are virtual. A reverb, and what follows it, is shared by all instances instead.
    pub effects: Vec<Effect>,
    /// Lets parameters drive it.
    pub curves: Vec<Curve>,
    /// Which sounds keep their voices: higher wins, then the louder. From its buses, or 50, if left out.
    #[field(range = 0..=100)]
    pub priority: Option<u8>,
    /// Never loses its voice to another sound, and is never stolen by a limit.
    pub protected: bool,
    /// What it does without a voice.
    pub when_virtual: WhenVirtual,
    /// How many instances of it may exist.
    pub limit: Option<Limit>,
    /// How many instances of it may exist on one emitter.
    pub emitter_limit: Option<Limit>,
    /// A limit that it shares with other events.
    pub group: Option<Ref<Limit>>,
    /// The crowd that it is a member of.
    pub crowd: Option<Ref<Crowd>>,
    /// Posts that come sooner than this after the last one are refused.
    #[field(range = 0..=3_600_000)]
    pub cooldown_ms: f32,
    /// Makes it wait for this point in the music.
    pub quantise: Option<Quantise>,
    /// Words for players who cannot hear it, given to the game with its direction.
    pub caption: Option<String>,
    /// How its clips are resampled, in place of what their import rules say.
    pub resampler: Option<Resampler>,
    /// Text for the game to read, such as how far guards hear it. It changes no sound.
    pub properties: BTreeMap<Name, String>,
}

impl Event {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("effects", self.effects.len(), MAX_EFFECTS);
        walker.at_most("sends", self.sends.len(), MAX_SENDS);
        check_curves(&self.curves, CurveOwner::Event(self), walker);
        match self.play.as_ref().map(Node::size) {
            None if self.like.is_none() => {
                walker.fault(&[], "this event has no `play`", r#"add one, as in `play: Clip("hit.wav")`"#);
            }
            Some((_, depth)) if depth > MAX_NODE_DEPTH => {
                walker.fault_in("play", format!("nodes nest {depth} deep, and the limit is {MAX_NODE_DEPTH}"), "");
            }
            Some((count, _)) if count > MAX_NODES => {
                walker.fault_in("play", format!("this event has {count} nodes, and the limit is {MAX_NODES}"), "");
            }
            Some(_) => self.check_layers(walker),
            None => {}
        }
    }

    /// A layer has the effects and the sends of all that is around it too.
    fn check_layers(&self, walker: &mut Walker<'_>) {
        let Some(play) = &self.play else { return };
        let (mut most_effects, mut most_sends) = (0, 0);
        play.fold_channels(&(0, Vec::new()), &mut |(effects, sends): &(usize, Vec<&Ref<Bus>>), layer| {
            let new = layer.sends.keys().filter(|to| !sends.contains(to) && !self.sends.contains_key(*to));
            let (effects, sends) =
                (effects + layer.effects.len(), sends.iter().copied().chain(new).collect::<Vec<_>>());
            most_effects = most_effects.max(effects);
            most_sends = most_sends.max(sends.len());
            (effects, sends)
        });
        for (what, own, most, limit) in [
            ("effects", self.effects.len(), most_effects, MAX_EFFECTS),
            ("sends", self.sends.len(), most_sends, MAX_SENDS),
        ] {
            if most > 0 && own + most > limit {
                let message =
                    format!("a layer has {} {what} with those around it, and the limit is {limit}", own + most);
                walker.fault_in("play", message, "");
            }
        }
    }
}
