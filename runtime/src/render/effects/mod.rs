//! The inserts of a bus or an instance.

mod custom;
mod room;
mod slot;
mod translate;
mod unit;

use std::sync::Arc;

use audiograph_dsp::effects::MAX_CHANNELS;
use audiograph_dsp::{Block, Kernels, SILENCE};
use audiograph_schema::limits::MAX_EFFECTS;
use audiograph_schema::{AssetKey, Effect, MediaHash, Speakers};
pub use custom::{CustomEffect, CustomEffects, EffectSetup};
use slot::Slot;
pub use translate::{compressor_output_db, response_db};

use crate::boundary::{EffectState, Shared, Stopwatch};

/// A bus's level over one block.
pub(crate) type Level = audiograph_dsp::effects::Key;

/// Finds an impulse's baked form.
pub(crate) type FindBake<'a> = dyn Fn(&AssetKey) -> Option<(MediaHash, &'a Arc<[u8]>)> + 'a;

/// What building a chain needs.
pub(crate) struct Context<'a> {
    pub kernels: Kernels,
    pub sample_rate: u32,
    /// The most channels that it will be given.
    pub channels: usize,
    /// The channels of the layout that the engine started with.
    pub speakers: usize,
    pub bake: &'a FindBake<'a>,
    pub bus_index: &'a dyn Fn(&str) -> Option<usize>,
    pub custom: &'a CustomEffects,
    pub shared: &'a Arc<Shared>,
}

/// What effects may know of the rest of the mix.
pub(crate) struct MixState<'a> {
    pub speakers: Speakers,
    pub bpm: Option<f32>,
    /// Each bus's previous block.
    pub buses: &'a [Level],
    /// Whether to measure what each effect costs.
    pub is_timed: bool,
}

/// Effects in series. Only [`Chain::new`] allocates.
#[derive(Clone, Default)]
pub(crate) struct Chain {
    /// The authored effects in order, and among them removed ones that are still ringing out.
    #[expect(clippy::vec_box, reason = "slots are large, and move between chains on the audio thread")]
    slots: Vec<Box<Slot>>,
}

impl Chain {
    /// Room for the removed effects of one edit, while those of the edit before fade.
    const SPARE_SLOTS: usize = 2 * MAX_EFFECTS;

    pub fn new(effects: &[Effect], context: &Context<'_>) -> Result<Self, String> {
        let mut slots = Vec::with_capacity(effects.len() + Self::SPARE_SLOTS);
        for (index, effect) in effects.iter().enumerate() {
            slots.push(Box::new(Slot::new(index, effect, context)?));
        }
        Ok(Self { slots })
    }

    /// Carries on from `old`. Surviving effects keep their state, new ones fade in, and removed ones ring out.
    pub fn take_over(&mut self, old: &mut Self) {
        self.slots.iter_mut().for_each(|slot| slot.enter());
        let (mut at, mut index, mut has_retired) = (0, 0, false);
        while let Some((slot, later)) = old.slots[index..].split_first_mut() {
            let is_heir =
                |new: &Slot| new.can_succeed(slot) && (new.equals(slot) || !later.iter().any(|s| new.equals(s)));
            if let Some(offset) = self.slots[at..].iter().position(|new| is_heir(new)) {
                self.slots[at + offset].inherit(slot);
                at += offset + 1;
                index += 1;
                has_retired = false;
            } else if slot.is_spent() || self.slots.len() == self.slots.capacity() {
                index += 1;
            } else {
                if slot.index.is_some() {
                    // Beside its replacement rather than after it, so that one room's tail does not enter the next.
                    let replaced = self.slots.get(at).is_some_and(|new| !later.iter().any(|s| new.can_succeed(s)));
                    at += usize::from(replaced);
                    slot.retire(replaced);
                    has_retired = true;
                } else if has_retired {
                    // Otherwise a dragged control that rebuilds an effect would pile up tails without end.
                    slot.fade_tail();
                }
                self.slots.insert(at, old.slots.remove(index));
                at += 1;
            }
        }
    }

    /// Moves one of [`Effect::settings`] to `value`: smoothly, unless the effect is at rest.
    pub fn set(&mut self, effect: usize, setting: usize, value: f32) {
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.index == Some(effect)) {
            slot.set(setting, value);
        }
    }

    /// Runs a block, which is zeroed if `is_silent`. Returns false if it is still silent.
    pub fn process(&mut self, io: &mut [Block], mut is_silent: bool, mix: &MixState<'_>) -> bool {
        let channels = io.len().min(MAX_CHANNELS);
        for stage in self.slots.chunk_by_mut(|_, next| next.is_beside_last) {
            if is_silent && !stage.iter().any(|slot| slot.is_ringing()) {
                stage.iter_mut().for_each(|slot| slot.rest());
                continue;
            }
            let stopwatch = Stopwatch::start(mix.is_timed);
            match &mut *stage {
                [slot] if slot.is_plain() => slot.run(&mut io[..channels], mix),
                _ => blend(stage, &mut io[..channels], is_silent, mix),
            }
            stopwatch.stop(&mut stage[0].cost_s);
            is_silent = false;
        }
        !is_silent
    }

    /// Notes that it is silent and will not be run, so that the next sound starts on its settings.
    pub fn rest(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.rest());
    }

    /// Forgets all sound and every [`set`](Self::set), for a new instance.
    pub fn reset(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.reset());
    }

    pub fn is_empty(&self) -> bool {
        self.slots.iter().all(|slot| slot.index.is_none() && slot.is_spent())
    }

    /// Whether it has to run although its input is silent.
    pub fn is_ringing(&self) -> bool {
        self.slots.iter().any(|slot| slot.is_ringing())
    }

    /// Writes the state of each authored effect.
    pub fn report(&self, states: &mut [EffectState; MAX_EFFECTS]) {
        for slot in &self.slots {
            if let Some(state) = slot.index.and_then(|index| states.get_mut(index)) {
                *state = slot.report();
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.slots.iter().map(|slot| slot.bytes()).sum()
    }
}

/// Shares the input among effects that stand side by side, and lets the rest of it past.
#[inline(never)]
fn blend(stage: &mut [Box<Slot>], io: &mut [Block], is_silent: bool, mix: &MixState<'_>) {
    let mut input = [SILENCE; MAX_CHANNELS];
    let input = &mut input[..io.len()];
    input.copy_from_slice(io);
    io.fill(SILENCE);
    let (mut from, mut to) = (1.0, 1.0);
    for slot in stage.iter_mut() {
        let share = slot.add_output(input, is_silent, io, mix);
        from -= share.from;
        to -= share.to;
    }
    if from != 0.0 || to != 0.0 {
        input.iter().zip(io).for_each(|(input, output)| stage[0].kernels.mix(input, from, to, output));
    }
}
