//! Effects that are written once, and used in many places.

use std::{borrow::Cow, collections::BTreeMap};

use super::{Common, Effect, Insert};
use crate::{
    Assets, Name, Ref,
    check::Problem,
    describe::{Describe, Shape, Step, Value, Walker, asset},
};

/// One of the project's `presets`, with any of its numbers changed.
#[asset(check)]
pub struct PresetUse {
    /// The preset.
    #[field(required)]
    pub of: Ref<Effect>,
    /// The name by which curves and snapshots reach it here.
    pub name: Option<Name>,
    /// Numbers in place of the preset's, by the names that curves use, as in `{"cutoff_hz": 800, "wet": 0.5}`.
    #[field(range = -1e9..=1e9)]
    pub settings: BTreeMap<Name, f32>,
    /// Lets sound go past it here.
    pub bypass: bool,
}

impl PresetUse {
    fn preset<'a>(&self, assets: &'a Assets) -> Option<&'a Effect> {
        assets.presets.get(&self.of.name).map(|preset| &**preset).filter(|preset| !matches!(preset, Effect::Preset(_)))
    }

    pub(crate) fn is_sound(&self, assets: &Assets) -> bool {
        self.preset(assets).is_some()
    }

    fn check(&self, walker: &mut Walker<'_>) {
        let assets = walker.world().assets();
        let Some(preset) = self.preset(assets) else {
            if assets.presets.contains_key(&self.of.name) {
                walker.fault_in("of", format!("{:?} only stands for another preset", self.of), "name that one");
            }
            return;
        };
        let mut known = preset.settings();
        known.pop();
        let mut is_known = true;
        for name in self.settings.keys().filter(|name| known.iter().all(|setting| setting.name != **name)) {
            let (what, known) = (format!("setting of {:?}", self.of), known.iter().map(|it| it.name.clone()).collect());
            let problem = Problem::NotAmong { what, name: name.clone(), known };
            walker.report(&[Step::Field("settings"), Step::Key(name.clone())], problem);
            is_known = false;
        }
        if is_known && !self.settings.is_empty() {
            // The effect's own checks know how its numbers bound each other.
            let faults = crate::check::value(Default::default(), &self.applied_to(preset), walker.world());
            let is_presets_own = !crate::check::value(Default::default(), preset, walker.world()).is_empty();
            for fault in faults.into_iter().filter(|_| !is_presets_own) {
                walker.report(&[Step::Field("settings")], fault.problem);
            }
        }
    }

    fn applied_to(&self, preset: &Effect) -> Effect {
        let (mut effect, mut settings) = (preset.resolved(), preset.settings().into_iter());
        effect.for_each_number(|number| {
            let own = settings.next().and_then(|setting| self.settings.get(&setting.name));
            *number = own.copied().unwrap_or(*number);
        });
        effect.rename(self.name.clone(), self.bypass);
        effect
    }
}

impl Insert for PresetUse {
    fn common(&self) -> Common<'_> {
        Common { name: self.name.as_ref(), wet: 1.0, dry: 0.0, bypass: self.bypass }
    }

    fn rename(&mut self, name: Option<Name>, bypass: bool) {
        self.name = name;
        self.bypass |= bypass;
    }

    fn numbers(&mut self, visit: &mut dyn FnMut(&mut f32)) {
        self.settings.values_mut().for_each(visit);
    }

    fn described(&self) -> (Shape, Value) {
        (Self::shape(), self.to_value())
    }
}

impl Effect {
    /// The effect that it stands for, if it is the use of a preset that `assets` has, and otherwise itself.
    pub fn expanded(&self, assets: &Assets) -> Cow<'_, Self> {
        let Self::Preset(used) = self else { return Cow::Borrowed(self) };
        used.preset(assets).map_or(Cow::Borrowed(self), |preset| Cow::Owned(used.applied_to(preset)))
    }
}
