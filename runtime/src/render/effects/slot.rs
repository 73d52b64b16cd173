//! One effect in a chain, with what all effects share: smoothed settings, wet and dry, and bypass.

use audiograph_dsp::effects::{FixedDelay, Glide, MAX_CHANNELS, Ramp};
use audiograph_dsp::math::{exp2, log2};
use audiograph_dsp::{BLOCK, Block, Kernels, SILENCE};
use audiograph_schema::Effect;
use audiograph_schema::telemetry::EffectFault;

use super::unit::Unit;
use super::{Context, MixState};
use crate::boundary::{Charge, EffectState};

/// How long a setting takes to reach a new value, and an effect to come or go.
const SMOOTHING_S: f32 = 0.02;

/// A setting on its way to a value.
#[derive(Clone, Copy)]
struct Knob {
    authored: f32,
    range: (f32, f32),
    moves_in_octaves: bool,
    value: f32,
    target: f32,
    blocks_left: u32,
}

impl Knob {
    fn aim(&mut self, target: f32, blocks: u32) {
        if target != self.target {
            self.target = target;
            self.blocks_left = blocks;
        }
    }

    fn advance(&mut self) {
        let share = 1.0 / self.blocks_left.max(1) as f32;
        self.blocks_left = self.blocks_left.saturating_sub(1);
        self.value = match self.blocks_left {
            0 => self.target,
            _ if self.moves_in_octaves => self.value * exp2(log2(self.target / self.value) * share),
            _ => self.value + (self.target - self.value) * share,
        };
    }
}

#[derive(Clone)]
pub(super) struct Slot {
    /// Its place in the authored list, until it is removed from that.
    pub index: Option<usize>,
    /// Whether it shares its input with the slot before it, in place of following it.
    pub is_beside_last: bool,
    /// The processing time of a block, in seconds, for this effect and the effects beside it.
    pub cost_s: f32,
    fault: Option<EffectFault>,
    pub kernels: Kernels,
    smoothing_blocks: u32,
    /// The effect with the values that its knobs have now.
    effect: Effect,
    /// One for each setting, so the last is the bypass.
    knobs: Vec<Knob>,
    is_moving: bool,
    sidechain: Option<usize>,
    state: State,
}

/// What survives a hot swap.
#[derive(Clone)]
struct State {
    unit: Unit,
    charge: Charge,
    dry_delay: Option<FixedDelay>,
    /// Whether sound has gone through since it last came to rest.
    is_awake: bool,
    /// The gains of the last block: the share of the input that it took, then wet and dry.
    glides: [Glide; 3],
    /// Fades the output of a removed effect that may not ring out.
    level: Knob,
}

impl Slot {
    pub fn new(index: usize, effect: &Effect, context: &Context<'_>) -> Result<Self, String> {
        let knob = |value, range, moves_in_octaves| Knob {
            authored: value,
            range,
            moves_in_octaves,
            value,
            target: value,
            blocks_left: 0,
        };
        let settings = effect.settings().into_iter();
        let unit = Unit::new(effect, context)?;
        let sidechain = match effect {
            Effect::Compressor(compressor) => compressor.sidechain.as_ref(),
            Effect::Gate(gate) => gate.sidechain.as_ref(),
            _ => None,
        };
        let find =
            |bus: &str| (context.bus_index)(bus).ok_or_else(|| format!("there is no bus {bus:?} for a sidechain"));
        Ok(Self {
            index: Some(index),
            is_beside_last: false,
            cost_s: 0.0,
            fault: unit.is_missing().then_some(EffectFault::NotRegistered),
            kernels: context.kernels,
            smoothing_blocks: ((SMOOTHING_S * context.sample_rate as f32) as u32).div_ceil(BLOCK as u32),
            effect: effect.resolved(),
            knobs: settings.map(|s| knob(s.value, s.range, s.name.ends_with("_hz") && s.range.0 > 0.0)).collect(),
            is_moving: false,
            sidechain: sidechain.map(|bus| find(bus)).transpose()?,
            state: State {
                dry_delay: (unit.latency() > 0).then(|| FixedDelay::new(unit.latency(), context.channels)),
                charge: context.shared.effect_bytes.charge(size_of::<Self>() + unit.bytes()),
                unit,
                is_awake: false,
                glides: Default::default(),
                level: knob(1.0, (0.0, 1.0), false),
            },
        })
    }

    fn bypass(&self) -> f32 {
        if self.fault == Some(EffectFault::NotRegistered) {
            1.0
        } else {
            self.knobs.last().map_or(1.0, |knob| knob.value)
        }
    }

    /// Makes it fade in, as it joins a chain that may be sounding.
    pub fn enter(&mut self) {
        if let Some(bypass) = self.knobs.last_mut() {
            bypass.value = 1.0;
            bypass.blocks_left = self.smoothing_blocks;
        }
        self.state.glides[0].to(0.0);
        self.is_moving = true;
        self.state.is_awake = true;
    }

    /// Whether it can carry on with the state of `old`.
    pub fn can_succeed(&self, old: &Self) -> bool {
        old.index.is_some()
            && old.fault == self.fault
            && self.effect.name() == old.effect.name()
            && self.knobs.len() == old.knobs.len()
            && self.state.unit.can_be_replaced_by(&old.state.unit)
            && super::translate::have_same_structure(&self.effect, &old.effect)
    }

    /// Whether it is `old`, unedited.
    pub fn equals(&self, old: &Self) -> bool {
        self.can_succeed(old) && self.knobs.iter().zip(&old.knobs).all(|(new, old)| new.authored == old.authored)
    }

    pub fn inherit(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.state, &mut old.state);
        for (knob, old) in self.knobs.iter_mut().zip(&old.knobs) {
            knob.value = old.value;
            knob.blocks_left = self.smoothing_blocks;
        }
    }

    /// Fades its input out for good.
    pub fn retire(&mut self, is_beside_last: bool) {
        self.set(self.knobs.len() - 1, 1.0);
        self.index = None;
        self.is_beside_last = is_beside_last;
    }

    /// Fades the tail of a retired effect out too.
    pub fn fade_tail(&mut self) {
        self.state.level.aim(0.0, self.smoothing_blocks);
    }

    /// Whether an edit has removed the effect, and its tail has ended.
    pub fn is_spent(&self) -> bool {
        self.index.is_none() && !self.state.is_awake
    }

    pub fn set(&mut self, setting: usize, value: f32) {
        let Some(knob) = self.knobs.get_mut(setting).filter(|_| !value.is_nan()) else { return };
        knob.aim(value.clamp(knob.range.0, knob.range.1), self.smoothing_blocks);
        self.is_moving |= knob.value != knob.target;
        if !self.state.is_awake && knob.value != knob.target && self.state.glides[0].last().is_none() {
            knob.value = knob.target;
            knob.blocks_left = 0;
        }
    }

    fn advance_knobs(&mut self) {
        if self.is_moving {
            let mut knobs = self.knobs.iter_mut();
            self.effect.for_each_number(|number| {
                if let Some(knob) = knobs.next() {
                    knob.advance();
                    *number = knob.value;
                }
            });
            knobs.for_each(Knob::advance);
            self.is_moving = self.knobs.iter().any(|knob| knob.blocks_left > 0);
            self.state.unit.retune(&self.effect);
        }
    }

    pub fn is_ringing(&self) -> bool {
        let is_unheard =
            self.fault.is_some() || self.state.glides[1].last() == Some(0.0) && self.state.level.value == 0.0;
        self.state.is_awake && !is_unheard && self.state.unit.is_ringing()
    }

    pub fn report(&self) -> EffectState {
        let awake = f32::from(self.state.is_awake);
        EffectState { reduction_db: self.state.unit.reduction_db(), cost_s: self.cost_s * awake, fault: self.fault }
    }

    fn sleep(&mut self) {
        if std::mem::take(&mut self.state.is_awake) {
            self.state.unit.rest();
            self.state.dry_delay.iter_mut().for_each(FixedDelay::reset);
        }
    }

    /// Notes that nothing goes in or comes out, so that settings need no smoothing.
    pub fn rest(&mut self) {
        self.sleep();
        self.state.glides = Default::default();
        if self.is_moving {
            self.knobs.iter_mut().for_each(|knob| (knob.value, knob.blocks_left) = (knob.target, 0));
        }
    }

    pub fn reset(&mut self) {
        self.state.unit.reset();
        if self.index.is_some() {
            self.knobs.iter_mut().for_each(|knob| knob.target = knob.authored);
            self.fault = self.fault.filter(|&fault| fault == EffectFault::NotRegistered);
            self.is_moving = true;
        }
        self.rest();
    }

    /// Whether it is fully in and fully wet, so that it can work in place.
    pub fn is_plain(&self) -> bool {
        let common = self.effect.common();
        let gains = [1.0 - self.bypass(), common.wet, common.dry];
        let were_so = self.state.glides.iter().zip(gains).all(|(glide, gain)| glide.last() == Some(gain));
        !self.is_moving && gains == [1.0, 1.0, 0.0] && were_so && self.state.dry_delay.is_none()
    }

    /// Replaces a block with the wet sound.
    pub fn run(&mut self, io: &mut [Block], mix: &MixState<'_>) {
        self.state.is_awake = true;
        if self.fault.is_none() {
            let key = self.sidechain.map(|bus| mix.buses.get(bus).copied().unwrap_or_default());
            self.fault = self.state.unit.process(&self.effect, io, key, mix).err();
        }
        if self.fault.is_some() {
            io.fill(SILENCE);
        }
    }

    /// Adds its wet and dry sound to `output`, and returns the share of the input that it took.
    ///
    /// Bypassing fades the input rather than the output, so a tail rings out, and a delay joins without a click.
    pub fn add_output(&mut self, input: &[Block], is_silent: bool, output: &mut [Block], mix: &MixState<'_>) -> Ramp {
        let was_ringing = self.is_ringing();
        self.advance_knobs();
        self.state.level.advance();
        let (common, level, kernels) = (self.effect.common(), self.state.level.value, self.kernels);
        let gains = [1.0 - self.bypass(), common.wet * level, common.dry * level];
        let [share, wet, dry] = std::array::from_fn(|i| self.state.glides[i].to(gains[i]));
        if (is_silent || share.is(0.0)) && !was_ringing {
            self.sleep();
            return share;
        }
        let mut taken = [SILENCE; MAX_CHANNELS];
        let taken = &mut taken[..input.len()];
        let take = |taken: &mut [Block]| {
            taken.copy_from_slice(input);
            taken.iter_mut().filter(|_| !share.is(1.0)).for_each(|block| kernels.scale(block, share.from, share.to));
        };
        let mut add = |blocks: &[Block], gain: Ramp| {
            blocks.iter().zip(&mut *output).for_each(|(block, output)| kernels.mix(block, gain.from, gain.to, output));
        };
        take(taken);
        if let Some(delay) = &mut self.state.dry_delay {
            delay.process(taken);
            add(taken, dry);
            take(taken);
        } else if !dry.is(0.0) {
            add(taken, dry);
        }
        self.run(taken, mix);
        add(taken, wet);
        share
    }

    pub fn bytes(&self) -> usize {
        self.state.charge.bytes()
    }
}
