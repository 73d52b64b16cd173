use crate::{
    describe::{Step, Walker, asset},
    limits::MAX_POINTS,
};

/// How a sound changes with distance, direction and what stands in the way.
///
/// Each list of pairs is a curve: straight lines between the points, with the ends held. An empty one does nothing.
#[asset(check)]
pub struct Attenuation {
    /// How the level falls.
    pub rolloff: Rolloff,
    /// The sound is at full level inside this distance.
    #[field(default = 1.0, range = 0.001..=100_000)]
    pub min_m: f32,
    /// The sound is silent beyond this distance.
    #[field(default = 100.0, range = 0.001..=1_000_000)]
    pub max_m: f32,
    /// Makes the sound quieter behind its emitter.
    pub cone: Option<Cone>,
    /// How much motion bends the pitch: 1 is as in air.
    #[field(range = 0..=10)]
    pub doppler: f32,
    /// Pairs of metres and a low-pass cutoff, for the air.
    pub low_pass_hz: Vec<(f32, f32)>,
    /// Whether the sound has a direction. If not, its channels stay on their own speakers, as a bed.
    #[field(default = true)]
    pub pan: bool,
    /// Inside this distance the sound widens, until at the listener it comes from everywhere.
    #[field(default = 0.5, range = 0.001..=100_000)]
    pub widen_m: f32,
    /// Pairs of metres and a spread, from 0 (a point) to 1 (all around).
    pub spread: Vec<(f32, f32)>,
    /// The angle between the left and right channels of a stereo clip.
    #[field(default = 60.0, range = 0..=180)]
    pub width_deg: f32,
    /// Sends keep their level until the distance gain falls to one over this, so far sounds get wetter.
    #[field(default = 32.0, range = 1..=1_000_000)]
    pub send_boost: f32,
    /// Pairs of metres and decibels added to the sends.
    pub send_db: Vec<(f32, f32)>,
    /// Whether the sound is sent to the room that it is in: a zone's, or else the map's.
    #[field(default = true)]
    pub rooms: bool,
    /// Added to the room's own send level.
    #[field(range = -120..=24)]
    pub room_send_db: f32,
    /// Pairs of occlusion (0 to 1: a wall all the way across) and the direct sound's level.
    #[field(default = vec![(0.0, 0.0), (1.0, -18.0)])]
    pub occlusion_db: Vec<(f32, f32)>,
    /// Pairs of occlusion and a low-pass cutoff.
    #[field(default = vec![(0.0, 20_000.0), (1.0, 800.0)])]
    pub occlusion_low_pass_hz: Vec<(f32, f32)>,
    /// Pairs of occlusion and decibels added to the sends.
    #[field(default = vec![(0.0, 0.0), (1.0, -18.0)])]
    pub occlusion_send_db: Vec<(f32, f32)>,
    /// Pairs of obstruction (0 to 1: a pillar that sound goes round) and the direct sound's level.
    #[field(default = vec![(0.0, 0.0), (1.0, -9.0)])]
    pub obstruction_db: Vec<(f32, f32)>,
    /// Pairs of obstruction and a low-pass cutoff.
    #[field(default = vec![(0.0, 20_000.0), (1.0, 3000.0)])]
    pub obstruction_low_pass_hz: Vec<(f32, f32)>,
    /// Pairs of obstruction and decibels added to the sends.
    #[field(default = vec![(0.0, 0.0), (1.0, 3.0)])]
    pub obstruction_send_db: Vec<(f32, f32)>,
    /// How long occlusion and obstruction take to go from 0 to 1.
    #[field(default = 200.0, range = 0..=60_000)]
    pub occlusion_ms: f32,
    /// Scales the decibels that a map's corners, doors and walls take. At 0 the sound comes straight through them.
    #[field(default = 1.0, range = 0..=2)]
    pub map_amount: f32,
}

/// How the level falls with distance.
#[asset]
#[derive(Default)]
pub enum Rolloff {
    /// 6 dB for each doubling.
    #[default]
    Inverse,
    /// 12 dB for each doubling.
    InverseSquare,
    /// A straight line in gain, reaching zero at `max_m`.
    Linear,
    /// Straight lines between (metres, dB) points.
    Curve(Vec<(f32, f32)>),
    /// The DirectSound-era model: whole decibels of level and pan, fixed when the sound starts.
    Classic,
}

/// Makes a sound quieter behind its emitter. An emitter with no `forward` has no cone.
#[asset(check)]
#[derive(Copy)]
pub struct Cone {
    /// The full angle inside which nothing changes.
    #[field(default = 90.0, range = 0..=360)]
    pub inner_deg: f32,
    /// The full angle outside which the sound is at its quietest.
    #[field(default = 360.0, range = 0..=360)]
    pub outer_deg: f32,
    /// The level out there.
    #[field(default = -6.0, range = -120..=0)]
    pub outer_db: f32,
    /// The low-pass cutoff out there.
    #[field(default = 20_000.0, range = 10..=20_000)]
    pub outer_low_pass_hz: f32,
}

/// How a sound uses the centre speaker, the LFE and headphones.
#[asset]
#[derive(Copy)]
pub struct Panning {
    /// How much of what is straight ahead plays from the centre speaker instead of left and right. If left out, 1 for a
    /// sound with a position and 0 for one without.
    #[field(range = 0..=1)]
    pub centre: Option<f32>,
    /// The level of a copy for the LFE; none if left out.
    #[field(range = -120..=24)]
    pub lfe_db: Option<f32>,
    /// How it gets its direction under `Binaural`.
    pub headphones: Headphones,
}

/// How a sound gets its direction under `Binaural`. Mono and stereo with no position always bypass the HRTF.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum Headphones {
    /// Through the third-order sound field that all sounds share.
    #[default]
    Shared,
    /// Through filters of its own: sharper, with elevation and interaural delay, and dearer.
    Own,
    /// Panned as on stereo speakers, with no HRTF.
    Bypass,
}

/// What the two numbers of a curve's points may be, each with its name.
type Axes = [(&'static str, f32, f32); 2];

const METRES: (&str, f32, f32) = ("distances", 0.0, 1e6);
const AMOUNT: (&str, f32, f32) = ("amounts", 0.0, 1.0);
const DECIBELS: (&str, f32, f32) = ("levels", -120.0, 24.0);
const CUTOFF: (&str, f32, f32) = ("cutoffs", 10.0, 96_000.0);

impl Attenuation {
    /// The distance beyond which the sound is silent, at unity volume.
    pub fn audible_radius_m(&self) -> f32 {
        // Where Classic's 25 / d² falls to -51 dB.
        if self.rolloff == Rolloff::Classic { 94.18 } else { self.max_m }
    }

    fn check(&self, walker: &mut Walker<'_>) {
        match &self.rolloff {
            Rolloff::Curve(points) if points.is_empty() => {
                walker.fault_in("rolloff", "a curve needs at least one point", "write `Curve([(0, 0), (40, -30)])`");
            }
            Rolloff::Curve(points) => walker.at(Step::Field("rolloff"), |walker| {
                walker.at(Step::Index(0), |walker| check_points(points, [METRES, DECIBELS], walker));
            }),
            Rolloff::Classic => {}
            _ if self.max_m > 0.0 && self.min_m >= self.max_m => {
                let message = format!("`min_m` ({}) must be less than `max_m` ({})", self.min_m, self.max_m);
                walker.fault_in("min_m", message, "lower `min_m`, or raise `max_m`");
            }
            _ => {}
        }
        for (field, points, axes) in [
            ("low_pass_hz", &self.low_pass_hz, [METRES, CUTOFF]),
            ("spread", &self.spread, [METRES, ("spreads", 0.0, 1.0)]),
            ("send_db", &self.send_db, [METRES, DECIBELS]),
            ("occlusion_db", &self.occlusion_db, [AMOUNT, DECIBELS]),
            ("occlusion_low_pass_hz", &self.occlusion_low_pass_hz, [AMOUNT, CUTOFF]),
            ("occlusion_send_db", &self.occlusion_send_db, [AMOUNT, DECIBELS]),
            ("obstruction_db", &self.obstruction_db, [AMOUNT, DECIBELS]),
            ("obstruction_low_pass_hz", &self.obstruction_low_pass_hz, [AMOUNT, CUTOFF]),
            ("obstruction_send_db", &self.obstruction_send_db, [AMOUNT, DECIBELS]),
        ] {
            walker.at(Step::Field(field), |walker| check_points(points, axes, walker));
        }
    }
}

fn check_points(points: &[(f32, f32)], axes: Axes, walker: &mut Walker<'_>) {
    if points.len() > MAX_POINTS {
        walker.fault(&[], format!("this curve has {} points, and the limit is {MAX_POINTS}", points.len()), "");
    }
    if let Some(index) = points.windows(2).position(|pair| pair[1].0 < pair[0].0) {
        let message = "this point comes before the one to its left";
        walker.fault(&[Step::Index(index + 1)], message, "list points in rising order");
    }
    for (index, &(x, y)) in points.iter().enumerate() {
        for (axis, (value, (what, min, max))) in [x, y].into_iter().zip(axes).enumerate() {
            // The walker has already reported what is not finite.
            if value.is_finite() && !(min..=max).contains(&value) {
                let message = format!("this curve's {what} must be from {min} to {max}, not {value}");
                walker.fault(&[Step::Index(index), Step::Index(axis)], message, "");
            }
        }
    }
}

impl Cone {
    fn check(&self, walker: &mut Walker<'_>) {
        if self.inner_deg > self.outer_deg {
            let message = format!("`inner_deg` ({}) is wider than `outer_deg` ({})", self.inner_deg, self.outer_deg);
            walker.fault_in("inner_deg", message, "the inner cone lies inside the outer one");
        }
    }
}
