//! The routes between buses. After an edit the old and the new run together, the one fading out and the other in.

use audiograph_dsp::Kernels;
use audiograph_schema::limits::MAX_SENDS;

use super::{Buses, Strip};
use crate::{
    linked::Mix,
    render::{ramp::Ramp, time::Time},
};

/// A parent and every send, old and new.
const MAX_ROUTES: usize = 2 * (1 + MAX_SENDS);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tap {
    #[default]
    Parent,
    Send,
    PreFader,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    pub to: u32,
    pub tap: Tap,
    /// The gain that it is heading for.
    pub target: f32,
    gain: Ramp,
    presence: Ramp,
    pub is_wanted: bool,
    /// Whether the order of the buses allows for it.
    is_open: bool,
}

#[derive(Clone, Default)]
pub(super) struct Routes {
    all: [Route; MAX_ROUTES],
    count: usize,
    /// While sorting: how many routes into this bus are still to be placed.
    unplaced: u32,
}

impl Routes {
    pub fn all(&mut self) -> &mut [Route] {
        &mut self.all[..self.count]
    }

    fn want(&mut self, to: u32, tap: Tap) {
        if let Some(route) = self.all().iter_mut().find(|route| (route.to, route.tap) == (to, tap)) {
            route.is_wanted = true;
            return;
        }
        let faintness = |route: &Route| (route.is_wanted, route.presence.value.to_bits());
        let faintest = (0..self.count).min_by_key(|&index| faintness(&self.all[index]));
        let index = if self.count < MAX_ROUTES { self.count } else { faintest.unwrap_or(0) };
        self.all[index] = Route { to, tap, target: 1.0, is_wanted: true, ..Route::default() };
        self.count = self.count.max(index + 1);
    }

    /// Returns whether any route went.
    pub fn drop_faded(&mut self) -> bool {
        let before = self.count;
        self.count = 0;
        for index in 0..before {
            if self.all[index].is_wanted || self.all[index].presence.value > 0.0 {
                self.all.swap(self.count, index);
                self.count += 1;
            }
        }
        self.count < before
    }
}

impl Buses {
    /// Starts moving to the routes of a new mix.
    pub fn reroute(&mut self, mix: &Mix) {
        for (strip, bus) in self.strips.iter_mut().zip(&mix.buses) {
            if bus.source.hdr.is_none() {
                strip.window = Default::default();
            }
            let routes = &mut strip.routes;
            routes.all().iter_mut().for_each(|route| route.is_wanted = false);
            bus.parent.iter().for_each(|&parent| routes.want(parent, Tap::Parent));
            bus.sends
                .iter()
                .for_each(|send| routes.want(send.bus, if send.pre_fader { Tap::PreFader } else { Tap::Send }));
            routes.drop_faded();
        }
        self.sort();
        self.revision += 1;
        self.is_steered = false;
    }

    pub(super) fn sort(&mut self) {
        self.is_rerouting = !self.sort_by(|_| true);
        if self.is_rerouting {
            self.sort_by(|route| route.is_open);
        } else {
            self.strips.iter_mut().flat_map(|strip| strip.routes.all()).for_each(|route| route.is_open = true);
        }
    }

    /// Kahn's algorithm over the routes that `counts`; false if they have a cycle.
    fn sort_by(&mut self, counts: impl Fn(&Route) -> bool) -> bool {
        let strips = &mut self.strips;
        strips.iter_mut().for_each(|strip| strip.routes.unplaced = 0);
        let targets = |strip: &Strip| {
            let Routes { all, count, .. } = strip.routes;
            all.into_iter().take(count).filter(&counts).map(|route| route.to as usize)
        };
        for bus in 0..strips.len() {
            targets(&strips[bus]).for_each(|to| strips[to].routes.unplaced += 1);
        }
        self.order.clear();
        self.order.extend((0..strips.len() as u32).filter(|&bus| strips[bus as usize].routes.unplaced == 0));
        let mut placed = 0;
        while let Some(&bus) = self.order.get(placed) {
            for to in targets(&strips[bus as usize]) {
                strips[to].routes.unplaced -= 1;
                if strips[to].routes.unplaced == 0 {
                    self.order.push(to as u32);
                }
            }
            placed += 1;
        }
        placed == strips.len()
    }
}

/// Adds a bus to the targets of its routes that tap it before its fader, or of those that tap it after.
pub(super) fn feed(
    strips: &mut [Strip],
    bus: u32,
    pre_fader: bool,
    was_silent: bool,
    channels: usize,
    time: &Time,
    kernels: Kernels,
) {
    for index in 0..strips[bus as usize].routes.count {
        let route = &mut strips[bus as usize].routes.all[index];
        if (route.tap == Tap::PreFader) != pre_fader || !route.is_open {
            continue;
        }
        let wanted = f32::from(route.is_wanted);
        if was_silent {
            route.presence = Ramp::at(wanted);
        }
        if was_silent || route.presence.value == 0.0 {
            route.gain = Ramp::at(route.target);
        }
        let gain = route.gain.step(route.target, time.ramp_blocks);
        let presence = route.presence.step(wanted, time.crossfade_blocks);
        let (from, to, target) = (gain.0 * presence.0, gain.1 * presence.1, route.to as usize);
        if let Ok([source, target]) = strips.get_disjoint_mut([bus as usize, target])
            && let Some(blocks) = source.output(channels).filter(|_| (from, to) != (0.0, 0.0))
        {
            blocks.iter().zip(target.input(channels)).for_each(|(block, sum)| kernels.mix(block, from, to, sum));
        }
    }
}
