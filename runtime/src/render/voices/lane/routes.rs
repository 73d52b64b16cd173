//! The buses that a lane feeds, and at what gains.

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

#[derive(Default)]
#[repr(C)]
pub(super) struct Routes {
    count: u8,
    /// The part's `wiring` that they are for; `None` at first, and while any is fading out.
    wiring: Option<u8>,
    all: [Route; MAX_ROUTES],
}

impl Routes {
    /// Moves on by a block towards a part's outputs, times the gains of its place. Any other route fades out.
    #[inline(always)]
    pub fn steer(&mut self, part: &Part, is_new: bool, time: &Time) {
        let ((direct, sent), outputs) = (part.gains(), part.outputs());
        if self.wiring != Some(part.wiring) {
            self.rewire(part, is_new, time);
        }
        for route in &mut self.all[..usize::from(self.count)] {
            let (gain, blocks) = match outputs.get(usize::from(route.output)) {
                Some(it) => {
                    (it.gain * if route.is_send { sent } else { direct }, time.ramp_blocks.max(route.arriving.into()))
                }
                None => (0.0, time.crossfade_blocks),
            };
            route.from = route.gain.step(gain, blocks).0;
            route.arriving = route.arriving.saturating_sub(1);
        }
    }

    #[inline(never)]
    fn rewire(&mut self, part: &Part, is_new: bool, time: &Time) {
        self.all[..usize::from(self.count)].iter_mut().for_each(|route| route.output = GONE);
        let (direct, sent) = part.gains();
        for (output, index) in part.outputs().iter().zip(0..) {
            let (count, is_send) = (usize::from(self.count), index > 0);
            let known = self.all[..count].iter().position(|it| (it.bus, it.is_send) == (output.bus, is_send));
            if let Some(known) = known {
                self.all[known].output = index;
            } else if let Some(route) = self.all.get_mut(count) {
                let gain = Ramp::at(if is_new { output.gain * if is_send { sent } else { direct } } else { 0.0 });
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

    /// Each bus that gets anything in this block, with the gains at the block's two ends, of the routes that `counts`
    /// given whether they are sends.
    #[inline(always)]
    pub fn open(&self, counts: impl Fn(bool) -> bool) -> impl Iterator<Item = (u32, f32, f32)> {
        let routes = self.all[..usize::from(self.count)].iter().filter(move |it| counts(it.is_send));
        routes.map(|it| (it.bus, it.from, it.gain.value)).filter(|it| it.1 != 0.0 || it.2 != 0.0)
    }
}
