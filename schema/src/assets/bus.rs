use super::{Assets, Attenuation, Curve, CurveOwner, Effect, Limit, Panning, Sends, check_curves};
use crate::{
    Ref,
    describe::{Walker, asset},
    limits::{MAX_EFFECTS, MAX_SENDS},
};

/// The bus that feeds the output, and the default parent and bus.
pub const MASTER: &str = "master";

/// A strip of the mixer: it sums what plays on it, runs its effects, and feeds its parent.
#[asset(check)]
pub struct Bus {
    /// The bus that this one feeds; master if left out.
    pub parent: Option<Ref<Bus>>,
    /// The fader. It also acts on the sends of everything that plays on this bus.
    #[field(range = -120..=24)]
    pub volume_db: f32,
    /// Silences the bus and its sends.
    pub mute: bool,
    /// Changes the speed of everything on and below this bus.
    #[field(range = -48..=48)]
    pub pitch_st: f32,
    /// Inserts, in order, before the fader.
    pub effects: Vec<Effect>,
    /// Copies of the bus's sound for other buses.
    pub sends: Sends,
    /// Lets global parameters drive the fader, pitch, sends and effects.
    pub curves: Vec<Curve>,
    /// Lets the loudest sound on and below this bus turn all of them down, and silence the quietest.
    pub hdr: Option<Hdr>,
    /// How many instances may exist on and below this bus.
    pub limit: Option<Limit>,
    /// What events on and below this bus take when they do not say.
    pub defaults: EventDefaults,
}

/// A window of loudness whose top follows the loudest sound. A sound's loudness is its gains up to the bus, plus its
/// clip's envelope against that envelope's maximum.
#[asset]
#[derive(Copy)]
pub struct Hdr {
    /// The lowest that the top goes. Every sound is turned down by as much as the top is above this.
    #[field(range = -80..=96)]
    pub threshold_db: f32,
    /// A sound that is further under the top than this is virtual.
    #[field(default = 60.0, range = 1..=200)]
    pub window_db: f32,
    /// How long the top takes to come back to the threshold.
    #[field(default = 500.0, range = 0..=600_000)]
    pub release_ms: f32,
}

/// Settings that a bus lends to its events. The nearest bus that sets one wins.
#[asset(check)]
pub struct EventDefaults {
    /// Which sounds keep their voices: higher wins.
    #[field(range = 0..=100)]
    pub priority: Option<u8>,
    /// How many instances of each event may exist.
    pub limit: Option<Limit>,
    /// How the events change with distance.
    pub attenuation: Option<Ref<Attenuation>>,
    /// Sends for each event. An event's own send to the same bus wins.
    pub sends: Sends,
    /// How the events use the centre speaker, the LFE and headphones.
    pub panning: Option<Panning>,
}

impl Bus {
    /// The name of the bus that this one feeds, unless it is master itself.
    pub fn parent_name(&self) -> &str {
        self.parent.as_deref().unwrap_or(MASTER)
    }

    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("effects", self.effects.len(), MAX_EFFECTS);
        walker.at_most("sends", self.sends.len(), MAX_SENDS);
        check_curves(&self.curves, CurveOwner::Bus(self), walker);
    }
}

impl Assets {
    /// A bus, and then each above it, as far as they are written. It ends even if they form a cycle.
    pub fn lineage<'a>(&'a self, bus: &'a str) -> impl Iterator<Item = (&'a str, &'a Bus)> {
        let find = |name: &'a str| Some((name, &**self.buses.get(name)?));
        let parent = move |(name, bus): &(&'a str, &'a Bus)| find(bus.parent_name()).filter(|_| *name != MASTER);
        std::iter::successors(find(bus), parent).take(self.buses.len())
    }
}

impl EventDefaults {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("sends", self.sends.len(), MAX_SENDS);
    }
}
