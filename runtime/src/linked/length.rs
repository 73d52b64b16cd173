//! How long nodes can last, and how many of them can sound at once.

use super::{Op, Output, Tree};

/// More parts than this are never counted.
const MANY: usize = 1 << 16;

impl Op {
    /// Whether it lasts as long every time, if its children do.
    pub(super) fn keeps_time(&self) -> bool {
        let is_steady = |with: &super::With| {
            [with.pitch_st, with.delay_ms, with.offset_ms].iter().all(|range| range.is_fixed())
                && with
                    .curves
                    .iter()
                    .all(|it| !matches!(it.output, Output::PitchSt | Output::PitchRatio | Output::Rate))
        };
        match self {
            Self::With(with) => is_steady(with),
            Self::Track(track) => is_steady(&track.with),
            Self::Timeline(timeline) => timeline.jumps.is_empty(),
            Self::Blend(blend) => blend.layers.iter().all(|layer| layer.recorded_at.is_none()),
            Self::Repeat(repeat) => repeat.every_ms.is_fixed(),
            Self::Silence(ms) => ms.is_fixed(),
            Self::Choice(_) | Self::Switch(_) | Self::Chance { .. } | Self::Line(_) | Self::Music(_) => false,
            _ => true,
        }
    }
}

impl Tree {
    /// The longest that a node which is not endless can last, curves aside, when its clips play `ratio` times as fast.
    pub fn length_s(&self, index: u32, ratio: f64) -> f64 {
        let children = |ratio| self.children(index).iter().map(move |&child| self.length_s(child, ratio));
        let longest = |ratio| children(ratio).fold(0.0, f64::max);
        let pitched = |with: &super::With| ratio * libm::exp2(with.pitch_st.min / 12.0);
        match &self.node(index).op {
            Op::Clip(clip) => clip.take.length_s() / ratio,
            Op::Sequence => children(ratio).sum(),
            Op::Crossfade(crossfade) => {
                let overlap_s = f64::from(crossfade.ms) / 1000.0 / ratio;
                let (_, end) = children(ratio).fold((0.0, 0.0_f64), |(at, end), length| {
                    let end = end.max(at + length);
                    (end - overlap_s.min(0.5 * (end - at)), end)
                });
                end
            }
            Op::Silence(ms) => ms.max / 1000.0,
            Op::With(with) => {
                let (ratio, cut_s) = (pitched(with), with.length_ms().map_or(f64::INFINITY, |ms| ms / 1000.0));
                let is_open = cut_s.is_finite() && (self.node(index + 1).endless || self.speaks_under(index));
                let own_s = if is_open { cut_s } else { longest(ratio) - with.offset_ms.min / 1000.0 / ratio };
                with.delay_ms.max / 1000.0 + own_s.clamp(0.0, cut_s)
            }
            Op::Track(track) => {
                let ends = track.regions.iter().zip(children(pitched(&track.with)));
                ends.map(|(region, length)| region.at_s + length).fold(0.0, f64::max)
            }
            Op::Timeline(timeline) => {
                let jumps = timeline.jumps.iter().map(|jump| jump.at_s);
                jumps.chain(timeline.markers.last().map(|marker| marker.0)).fold(longest(ratio), f64::max)
            }
            Op::Repeat(repeat) => {
                let waits = repeat.times.unwrap_or(1) - u32::from(repeat.scatter_m.is_none());
                f64::from(waits) * repeat.every_ms.max / 1000.0 + longest(ratio)
            }
            _ => longest(ratio),
        }
    }

    /// Whether a node is a `Switch` that plays one of its children to the end, and they all last as long.
    pub(super) fn switches_among_equals(&self, index: u32, op: &Op) -> bool {
        let (Op::Switch(switch), children) = (op, self.children(index)) else { return false };
        // At two speeds, since pitch does not shorten a `Silence`.
        let lengths = |child| [1.0, 2.0].map(|ratio| self.length_s(child, ratio));
        children.len() > switch.labels.len()
            && (switch.fade_ms.is_none() || switch.labels.is_empty())
            && children.windows(2).all(|pair| lengths(pair[0]) == lengths(pair[1]))
    }

    /// How many parts a node can have at once, besides the one that it is in.
    pub fn parts(&self, index: u32) -> usize {
        let children = || self.children(index).iter().map(|&child| self.parts(child));
        let (op, starts) = (&self.node(index).op, self.overlap(index));
        let each = match op {
            Op::Choice(_) | Op::Sequence => children().max().unwrap_or(0),
            Op::Repeat(repeat) => children().sum::<usize>() + usize::from(repeat.scatter_m.is_some()),
            _ => children().sum::<usize>() + usize::from(op.with().is_some_and(|with| with.has_part())),
        };
        each.saturating_mul(starts).min(MANY)
    }

    /// How many times a node can be playing at once in one instance.
    pub fn copies(&self, index: u32) -> usize {
        let holder = |&outer: &u32| self.children(outer).iter().copied().rfind(|&child| child <= index);
        let around = std::iter::successors(Some(0), holder).take_while(|&outer| outer != index);
        around.fold(1, |copies, outer| copies.saturating_mul(self.overlap(outer)).min(MANY))
    }

    /// How many starts of one of a node's children can be playing at once.
    fn overlap(&self, index: u32) -> usize {
        match &self.node(index).op {
            Op::Repeat(repeat) => {
                let overlapping = 1000.0 * self.length_s(index + 1, 1.0) / repeat.every_ms.min + 1.0;
                (overlapping as usize).min(repeat.times.unwrap_or(u32::MAX) as usize)
            }
            Op::Crossfade(crossfade) if crossfade.is_loop => 2,
            Op::Timeline(timeline) if !timeline.jumps.is_empty() => 2,
            _ => 1,
        }
    }
}
