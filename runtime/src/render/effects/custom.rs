//! Effects that a game brings.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use audiograph_dsp::{Block, Kernels};
use audiograph_schema::telemetry::EffectFault;
use audiograph_schema::{Custom, MAX_CUSTOM_SETTINGS};

use super::Context;
use crate::boundary::Shared;

/// A game's own effect, which assets name as `Custom(effect: "name", settings: {"depth": 1})`.
///
/// Its methods run on the audio thread, so they must not allocate, lock, wait or panic. Wet, dry, bypass and the
/// smoothing of settings are done for it. If it gives a sample that is not finite, it is muted and reported.
///
/// ```
/// use audiograph_runtime::effects::{Block, CustomEffect, CustomEffects};
///
/// struct Rectifier {
///     amount: Option<usize>,
/// }
///
/// impl CustomEffect for Rectifier {
///     fn process(&mut self, channels: &mut [Block], settings: &[f32]) {
///         let amount = self.amount.map_or(1.0, |index| settings[index]);
///         channels.iter_mut().flatten().for_each(|x| *x += (x.abs() - *x) * amount);
///     }
/// }
///
/// let mut effects = CustomEffects::default();
/// effects.register("rectifier", |setup| Rectifier { amount: setup.setting("amount") });
/// ```
pub trait CustomEffect: Send + 'static {
    /// Processes one block in place. [`EffectSetup::setting`] gives the place of each of `settings`.
    fn process(&mut self, channels: &mut [Block], settings: &[f32]);

    /// Whether it must keep running although its input is silent.
    fn is_ringing(&self) -> bool {
        false
    }

    /// Forgets all sound: when it has come to rest, and before another instance uses it.
    fn reset(&mut self) {}
}

/// What a [`CustomEffect`] is made for.
#[derive(Clone, Copy, Debug)]
pub struct EffectSetup<'a> {
    /// The rate of the mix.
    pub sample_rate: u32,
    /// The most channels that it will be given.
    pub channels: usize,
    asset: &'a Custom,
}

impl EffectSetup<'_> {
    /// The place of a setting in the list that [`CustomEffect::process`] gets, if the asset has that setting.
    pub fn setting(&self, name: &str) -> Option<usize> {
        self.asset.settings.keys().position(|key| key.as_str() == name)
    }
}

type Factory = dyn Fn(&EffectSetup<'_>) -> Box<dyn CustomEffect> + Send + Sync;

/// The custom effects that a game offers, by name.
#[derive(Clone, Default)]
pub struct CustomEffects(BTreeMap<String, Arc<Factory>>);

impl CustomEffects {
    /// Offers an effect. `make` is called for each use of it, never on the audio thread.
    pub fn register<E: CustomEffect>(
        &mut self,
        name: &str,
        make: impl Fn(&EffectSetup<'_>) -> E + Send + Sync + 'static,
    ) {
        self.0.insert(name.into(), Arc::new(move |setup| Box::new(make(setup))));
    }
}

impl fmt::Debug for CustomEffects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// A custom effect in a chain.
pub(super) struct Hosted {
    pub effect: Box<dyn CustomEffect>,
    make: Arc<dyn Fn() -> Box<dyn CustomEffect> + Send + Sync>,
    shared: Arc<Shared>,
}

/// A game's effect cannot be copied, so a checkpoint has a new one.
impl Clone for Hosted {
    fn clone(&self) -> Self {
        Self { effect: (self.make)(), make: self.make.clone(), shared: self.shared.clone() }
    }
}

impl Hosted {
    pub fn new(asset: &Custom, context: &Context<'_>) -> Option<Self> {
        let (factory, asset) = (context.custom.0.get(asset.effect.as_str())?.clone(), asset.clone());
        let Context { sample_rate, channels, .. } = *context;
        let make = move || factory(&EffectSetup { sample_rate, channels, asset: &asset });
        Some(Self { effect: make(), make: Arc::new(make), shared: context.shared.clone() })
    }

    pub fn process(&mut self, kernels: Kernels, channels: &mut [Block], asset: &Custom) -> Result<(), EffectFault> {
        let mut settings = [0.0; MAX_CUSTOM_SETTINGS];
        settings.iter_mut().zip(asset.settings.values()).for_each(|(setting, value)| *setting = *value);
        self.effect.process(channels, &settings[..asset.settings.len().min(MAX_CUSTOM_SETTINGS)]);
        if channels.iter().all(|block| kernels.measure(block).1.is_finite()) {
            return Ok(());
        }
        self.shared.muted_effects.fetch_add(1, Relaxed);
        Err(EffectFault::NotFinite)
    }
}
