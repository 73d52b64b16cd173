//! Where an instance's voices are heard. Most have one part; a `Scatter` makes more, as does a layer that pans,
//! filters, or has its own effects, sends or bus.

mod routing;

use std::sync::Arc;

use audiograph_dsp::math::log2;
use audiograph_schema::limits::MAX_SENDS;
pub(in crate::render) use routing::Layer;
pub(super) use routing::{MAX_OUTPUTS, Output, Windowed};

use super::{Changed, Surroundings};
use crate::{
    linked::{Drive, Program},
    render::{
        parameters::Watch,
        pool::{GroupId, InstanceId, LaneId, PartId, VoiceId, linked},
        space::{Aim, OPEN_HZ, Rooms, Tracker},
        time::{Clock, Time},
    },
};

/// The most blocks from one turn of a part that is mixed to its next: 21 ms at 48 kHz, which is within one glide.
const STRIDE: u32 = 8;

/// While a part moves, its voices are tuned again only when they are this far off: half a cent.
const DOPPLER_SLACK: f32 = 0.0003;

/// A volume that last changed by less than this share, half a decibel, can wait for a moving part's turn.
const GENTLE: f32 = 0.06;

/// A reason to keep a part out of the mix, however loud it is.
#[derive(Clone, Copy)]
pub(in crate::render) enum Hold {
    /// Its crowd's bed stands for it.
    Folded,
    /// Other instances have all of its event's effects.
    Unseated,
}

/// What an instance and its nodes make of a part.
#[derive(Clone, Copy)]
pub(in crate::render) struct Settings {
    pub drive: Drive,
    /// The gain of each of its event's sends, before any bus.
    pub sends: [f32; MAX_SENDS],
    /// The inputs that the instance's curves read for these settings.
    pub watch: Watch,
    /// Whether its instance has no curves but those that `drive` comes from.
    pub is_plain: bool,
}

// What every block uses comes first.
#[derive(Clone)]
#[repr(C)]
pub(in crate::render) struct Part {
    pub(super) voices: Option<VoiceId>,
    pub(super) lanes: Option<LaneId>,
    pub(super) clock: Clock,
    pub owner: InstanceId,
    /// Where its direct sound goes.
    pub(super) bus: u32,
    /// Changes with its place, its pan and its cutoffs, which its lanes must follow.
    pub(super) revision: u16,
    /// Changes with its outputs.
    pub(super) routing: u16,
    /// Whether its place was still when it was last followed.
    is_still: bool,
    /// Whether its outputs last changed a little on its turn, and so can take until the next to arrive.
    pub(super) is_drifting: bool,
    /// The last block that it has been placed for. That may be yet to come.
    pub(super) placed: u64,
    /// The block in which `watch` was last checked.
    watched: u64,
    pub(super) watch: Watch,
    /// The revision of the buses that `outputs` were worked out for; zero if they must be again.
    buses_seen: u64,
    pub(super) falloff: Option<u32>,
    pub(super) rank: u8,
    pub(super) is_paused: bool,
    /// By [`Hold`].
    pub(super) holds: [bool; 2],
    /// Whether its voices' speeds are those of `ratio` and their groups.
    pub(super) is_tuned: bool,
    /// Whether it is being followed through zones.
    has_rooms: bool,
    /// Whether `window` means anything, which every turn asks.
    pub(super) is_windowed: bool,
    /// Whether `layer` changes anything, which spares most parts a look at it.
    has_layer: bool,
    /// `is_patient`: the curves' last change was at most a small one of volume. `is_behind`: a change is waiting for
    /// the part's turn.
    is_patient: bool,
    is_behind: bool,
    /// The speed of its voices, their groups aside.
    pub(super) ratio: f32,
    /// The greatest gains to the output by its own bus and by its sends, before its place has any effect.
    reaches: (f32, f32),
    /// Changes when the buses of `outputs` do.
    pub(super) wiring: u8,
    output_count: u8,
    /// Its own low-pass and high-pass, in octaves above 1 Hz.
    cutoffs: [f32; 2],
    drive: Drive,
    /// `None` if it has no position.
    pub tracker: Option<Tracker>,
    rooms: Rooms,
    outputs: [Output; MAX_OUTPUTS],
    sends: [f32; MAX_SENDS],
    pub(super) program: Arc<Program>,
    pub(super) event: u32,
    /// Set for a crowd's bed, which is heard from where its members are.
    pub(super) bed_aim: Option<Aim>,
    /// The group that made it, until that has gone.
    pub group: Option<GroupId>,
    /// From the instance's place.
    pub offset: [f32; 3],
    next: Option<PartId>,
    window: Windowed,
    pub layer: Layer,
}
linked!(Part, PartId);

impl Part {
    /// The cache lines at its start that placing it reads.
    pub(super) const PLACED_LINES: usize = (std::mem::offset_of!(Self, tracker) + Tracker::HOT_BYTES).div_ceil(64) + 1;

    pub fn new(owner: InstanceId, event: u32, program: Arc<Program>) -> Self {
        Self {
            voices: None,
            lanes: None,
            bus: program.output,
            is_windowed: false,
            has_layer: false,
            is_patient: false,
            is_behind: false,
            window: Windowed::default(),
            layer: Layer::NONE,
            revision: 0,
            routing: 0,
            is_still: true,
            is_drifting: false,
            placed: 0,
            watched: 0,
            watch: Watch::NONE,
            clock: Clock::UNSTARTED,
            buses_seen: 0,
            owner,
            falloff: None,
            rank: program.rank,
            is_paused: false,
            holds: [false; 2],
            is_tuned: true,
            has_rooms: false,
            ratio: 1.0,
            reaches: (0.0, 0.0),
            wiring: 0,
            output_count: 0,
            cutoffs: [f32::INFINITY, f32::NEG_INFINITY],
            tracker: None,
            outputs: Default::default(),
            rooms: Rooms::NONE,
            drive: Drive::NEUTRAL,
            sends: [0.0; MAX_SENDS],
            program,
            event,
            bed_aim: None,
            group: None,
            offset: [0.0; 3],
            next: None,
        }
    }

    /// One with no voices that is like this one, and `offset` metres from it.
    pub(super) fn sibling(&self, offset: [f32; 3]) -> Self {
        let offset = [0, 1, 2].map(|axis| self.offset[axis] + offset[axis]);
        let program = self.program.clone();
        Self { voices: None, lanes: None, group: None, next: None, offset, program, ..*self }
    }

    pub fn next(&self) -> Option<PartId> {
        self.next
    }

    pub fn has_lanes(&self) -> bool {
        self.lanes.is_some()
    }

    pub fn bus(&self) -> u32 {
        self.bus
    }

    pub fn drive(&self) -> Drive {
        self.drive
    }

    pub fn ratio(&self) -> f32 {
        self.ratio
    }

    /// Starts following it afresh, or with no tracker makes it flat.
    pub(super) fn locate(&mut self, tracker: Option<Tracker>, block: u64) {
        self.falloff = self.program.attenuation.filter(|_| tracker.is_some());
        self.tracker = tracker;
        self.has_rooms = false;
        self.placed = block;
        self.buses_seen = 0;
        self.is_tuned = false;
        self.revise();
    }

    /// Makes it a crowd's bed, heard from `aim`.
    pub(super) fn aim_bed(&mut self, aim: Aim) {
        self.bed_aim = Some(aim);
        self.revise();
    }

    #[inline(always)]
    fn revise(&mut self) {
        self.revision = self.revision.wrapping_add(1);
    }

    pub(super) fn adopt(&mut self, program: Arc<Program>) {
        self.falloff = self.falloff.and(program.attenuation.or(self.falloff));
        self.rank = program.rank;
        self.bus = self.layer.bus.unwrap_or(program.output);
        self.buses_seen = 0;
        self.program = program;
        self.revise();
    }

    #[inline]
    pub(super) fn set(&mut self, settings: &Settings) {
        let (old, new) = (self.drive, settings.drive);
        if (old.low_pass_hz, old.high_pass_hz) != (new.low_pass_hz, new.high_pass_hz) {
            let low = if new.low_pass_hz.is_finite() { log2(new.low_pass_hz) } else { f32::INFINITY };
            self.cutoffs = [low, log2(new.high_pass_hz)];
            self.revise();
        }
        if old.pan != new.pan {
            self.revise();
        }
        let is_gentle = (new.gain - old.gain).abs() <= GENTLE * old.gain && Drive { gain: old.gain, ..new } == old;
        self.is_patient = settings.is_plain && is_gentle;
        if (old, self.sends) != (new, settings.sends) {
            self.is_tuned &= old.ratio == new.ratio;
            self.drive = new;
            self.sends = settings.sends;
            self.buses_seen = 0;
        }
        self.watch = settings.watch;
    }

    /// The speed that its voices must be tuned to, if any: its instance's, with Doppler.
    #[inline(always)]
    pub(super) fn new_ratio(&self) -> Option<f32> {
        let ratio = self.tracker.as_ref().map_or(self.drive.ratio, |tracker| self.drive.ratio * tracker.pitch_ratio());
        let slack = if self.is_still { 0.0 } else { DOPPLER_SLACK * ratio };
        (!self.is_tuned || (ratio - self.ratio).abs() > slack).then_some(ratio)
    }

    /// Whether it must be placed in this block: on its turn, and as soon as it starts to move or a bus jumps.
    #[inline(always)]
    pub(super) fn is_due(&mut self, around: &Surroundings<'_>) -> bool {
        if self.is_still && self.tracker.as_ref().is_some_and(|tracker| tracker.is_stirred(around.world)) {
            self.placed = self.placed.min(around.time.block - 1);
        }
        self.placed < around.time.block || self.buses_seen < around.buses.last_jump()
    }

    /// Whether its instance's curves must be read again in this block, in which it `is_due` or not.
    ///
    /// A game that sets a value in every frame would have a moving sound worked out twice in each: once for that, and
    /// once on its turn. So while such a value only moves its volume a little, it waits for the turn.
    #[inline(always)]
    pub(super) fn is_stale(&mut self, changed: Changed, block: u64, is_due: bool) -> bool {
        let was_watched = std::mem::replace(&mut self.watched, block) + 1 >= block;
        let is_stale = self.is_behind || self.watch.meets(if was_watched { changed.now } else { changed.lately });
        self.is_behind = is_stale && !is_due && self.is_patient && !self.is_still && !self.watch.meets(changed.sudden);
        is_stale && !self.is_behind
    }

    /// The blocks until its place is what its tracker says, this one included.
    #[inline(always)]
    pub(super) fn lead(&self, time: &Time) -> u32 {
        if self.is_still { 1 } else { self.placed.saturating_sub(time.block) as u32 + 1 }
    }

    #[inline(always)]
    pub(super) fn is_moving(&self) -> bool {
        !self.is_still
    }

    /// Brings its place up to this block, and takes in what the buses do to it.
    #[inline(always)]
    pub(super) fn follow(&mut self, around: &Surroundings<'_>) {
        let (block, is_unset) = (around.time.block, self.buses_seen < around.buses.last_jump());
        let is_its_turn = self.placed < block;
        let blocks = if is_its_turn { self.move_on(around) } else { 0 };
        if around.mix.zones.has_rooms() || self.has_rooms {
            self.follow_rooms(blocks, around);
        }
        if is_unset || self.buses_seen == 0 || is_its_turn && self.buses_seen != around.buses.revision() {
            self.is_drifting = !is_unset;
            self.route(around);
        } else if self.is_windowed {
            self.follow_window(around);
        }
    }

    /// A part that is mixed and moves gently is placed a stride ahead, and its lanes go there in a straight line.
    /// Returns the blocks by which it has moved on.
    #[inline(always)]
    fn move_on(&mut self, Surroundings { mix, time, world, .. }: &Surroundings<'_>) -> u32 {
        let (behind, mut ahead) = ((time.block - self.placed) as u32, if self.has_lanes() { STRIDE - 1 } else { 0 });
        if let (Some(tracker), Some(falloff)) = (&mut self.tracker, self.falloff) {
            tracker.listen(behind, ahead > 0, world, &mix.falloffs[falloff as usize]);
            if tracker.take_new_rooms() {
                self.buses_seen = 0;
            }
            ahead = if ahead > 0 && tracker.is_gentle() { ahead } else { 0 };
            let has_moved = tracker.advance(behind + ahead, world);
            if has_moved || !self.is_still {
                self.revision = self.revision.wrapping_add(1);
            }
            self.is_still = !(has_moved || self.has_rooms && self.rooms.is_moving());
        }
        self.placed = time.block + u64::from(ahead);
        behind + ahead
    }

    /// What its place makes of its direct sound and of its sends.
    #[inline(always)]
    pub fn gains(&self) -> (f32, f32) {
        self.tracker.as_ref().map_or((1.0, 1.0), |tracker| (tracker.gain(), tracker.send_gain()))
    }

    /// The greatest gain from its voices to the output.
    #[inline(always)]
    pub fn reach(&self) -> f32 {
        let (direct, sent) = self.gains();
        let (direct, sent) = (self.reaches.0 * direct, self.reaches.1 * sent);
        if direct > sent { direct } else { sent }
    }

    /// In octaves above 1 Hz: the low-pass and the high-pass of its whole sound, and the low-pass of its direct sound.
    /// Then the map's tilt, in decibels.
    #[inline(always)]
    pub(super) fn cutoffs(&self) -> [f32; 4] {
        let octaves = |muffling: f32| if muffling > 0.0 { log2(OPEN_HZ) - muffling } else { f32::INFINITY };
        let [air, shade] = self.tracker.as_ref().map_or([0.0; 2], Tracker::muffling).map(octaves);
        [
            if air < self.cutoffs[0] { air } else { self.cutoffs[0] },
            self.cutoffs[1],
            shade,
            self.tracker.as_ref().map_or(0.0, Tracker::tilt_db),
        ]
    }

    #[inline(always)]
    pub(super) fn aim(&self, around: &Surroundings<'_>) -> Aim {
        match (&self.tracker, self.falloff) {
            (Some(tracker), Some(falloff)) => tracker.aim(&around.mix.falloffs[falloff as usize]),
            _ => self.bed_aim.unwrap_or(Aim::Flat(self.drive.pan.clamp(-1.0, 1.0))),
        }
    }
}
