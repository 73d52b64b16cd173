//! The buses that a lane feeds, and at what gains.

use super::slopes::Slopes;
use crate::render::{
    ramp::Ramp,
    time::Time,
    voices::part::{MAX_OUTPUTS, Part},
};

/// Each of a part's outputs, and room for some that are fading out.
const MAX_ROUTES: usize = MAX_OUTPUTS + 2;
/// The `output` of a route that its part no longer has.
const GONE: u8 = u8::MAX;

#[derive(Clone, Copy, Default)]
struct Route {
    bus: u32,
    /// Which of its part's outputs it follows.
    output: u8,
    is_send: bool,
    /// The blocks that are left of its fade in, if it was added to a playing lane.
    arriving: u8,
    /// The gain at the start of the block.
    from: f32,
    gain: Ramp,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Routes {
    count: u8,
    /// The part's `wiring` that they are for; `None` at first, and while any is fading out.
    wiring: Option<u8>,
    /// What its place makes of the direct sound, and of the sends.
    place: Slopes<2, 1>,
    all: [Route; MAX_ROUTES],
}

impl Routes {
    /// Moves on to the next block.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.place.advance();
    }

    /// Heads for the gains of a part's place.
    #[inline(always)]
    pub fn follow_place(&mut self, part: &Part, is_new: bool, time: &Time) {
        let place = part.gains().into();
        if place != self.place.targets(0) {
            self.place.aim(1, if is_new { 0 } else { part.lead(time).max(time.ramp_blocks) }, |_| place);
        }
    }

    /// Takes this block towards a part's outputs. Any other route fades out. True once that needs no more calls.
    #[inline(never)]
    pub fn ramp(&mut self, part: &Part, is_new: bool, time: &Time) -> bool {
        if self.wiring != Some(part.wiring) {
            self.rewire(part, is_new, time);
        }
        let blocks = time.ramp_blocks.max(if part.is_drifting { part.lead(time) } else { 0 });
        let (outputs, mut has_arrived) = (part.outputs(), self.wiring.is_some());
        for route in &mut self.all[..usize::from(self.count)] {
            let (gain, blocks) = match outputs.get(usize::from(route.output)) {
                Some(output) => (output.gain, blocks.max(route.arriving.into())),
                None => (0.0, time.crossfade_blocks),
            };
            route.from = route.gain.step(gain, blocks).0;
            route.arriving = route.arriving.saturating_sub(1);
            has_arrived &= route.from == gain && route.gain.is_at(gain) && route.arriving == 0;
        }
        has_arrived
    }

    #[inline(never)]
    fn rewire(&mut self, part: &Part, is_new: bool, time: &Time) {
        self.all[..usize::from(self.count)].iter_mut().for_each(|route| route.output = GONE);
        for (output, index) in part.outputs().iter().zip(0..) {
            let (count, is_send) = (usize::from(self.count), index > 0);
            let known = self.all[..count].iter().position(|it| (it.bus, it.is_send) == (output.bus, is_send));
            if let Some(known) = known {
                self.all[known].output = index;
            } else if let Some(route) = self.all.get_mut(count) {
                let gain = Ramp::at(if is_new { output.gain } else { 0.0 });
                let arriving = if is_new { 0 } else { time.crossfade_blocks.min(255) as u8 };
                *route = Route { bus: output.bus, output: index, is_send, arriving, from: 0.0, gain };
                self.count += 1;
            }
        }
        self.wiring = Some(part.wiring);
        for index in (0..usize::from(self.count)).rev() {
            if self.all[index].output == GONE {
                self.wiring = None;
                if self.all[index].gain.value == 0.0 {
                    self.count -= 1;
                    self.all.swap(index, self.count.into());
                }
            }
        }
    }

    /// Makes every route end this block at nothing.
    pub fn close(&mut self) {
        self.all.iter_mut().for_each(|route| route.gain = Ramp::at(0.0));
    }

    /// Each bus that gets anything in this block, with the gains at the block's two ends: of the direct sound if
    /// `kinds[0]`, and of the sends if `kinds[1]`.
    #[inline(always)]
    pub fn for_each_open(&self, kinds: [bool; 2], mut visit: impl FnMut(u32, [f32; 2])) {
        for route in &self.all[..usize::from(self.count)] {
            let [from, to] = self.place.ends_of(0, route.is_send.into());
            let gains = [route.from * from, route.gain.value * to];
            if (if route.is_send { kinds[1] } else { kinds[0] }) && gains[0] + gains[1] > 0.0 {
                visit(route.bus, gains);
            }
        }
    }
}
