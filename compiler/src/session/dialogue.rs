//! Compiles the dialogue again when something that it depends on has changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use audiograph_schema::{AssetKey, Kind, LineTable, Locale, Name, Section};

use super::Session;
use crate::diagnostic::Diagnostic;
use crate::dialogue::{self, Dialogue, Request};
use crate::media::Progress;

/// The tables, the locales, the first locale, the names of the banks, and the tables' unsaved text.
pub(super) type Inputs = (Section<LineTable>, Section<Locale>, Option<Name>, Vec<Name>, BTreeMap<Name, Arc<str>>);

impl Session {
    /// `is_stale` says that the disk or the import rules have changed. Returns whether the reels may have.
    pub(super) fn import_dialogue(&mut self, rate: u32, is_stale: bool, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let assets = &self.units.assets;
        let is_sound = |name: &Name| !self.units.faulty.contains(&AssetKey::new(Kind::LineTable, name.clone()));
        let tables = assets.dialogue.iter().filter(|(name, _)| is_sound(name));
        let first = assets.project.as_ref().and_then(|project| Some(project.locale.as_ref()?.name.clone()));
        let tables = tables.map(|(name, table)| (name.clone(), Arc::clone(table))).collect();
        let banks = assets.banks.keys().cloned().collect();
        let inputs: Inputs = (tables, assets.locales.clone(), first, banks, self.overlay.tables.clone());
        let changed = is_stale || self.media.dialogue_inputs != inputs;
        if changed {
            let progress = &|step: Progress<'_>| self.options.progress.iter().for_each(|report| report(step));
            let (files, rules) = (&self.files, &self.settings.rules[..]);
            let request =
                Request { assets, tables: &inputs.0, unsaved: &inputs.4, files, rules, sample_rate: rate, progress };
            self.media.dialogue = Dialogue::compile(&request, &mut self.importer);
            self.media.dialogue_inputs = inputs;
        }
        let mut found = self.media.dialogue.diagnostics.clone();
        self.media.are_lines_checked &= !(std::mem::take(&mut self.units.events_changed) || changed);
        // With another mistake about, a table may be missing only because its file did not parse.
        if let Some(keys) = &self.media.dialogue.keys
            && !self.media.are_lines_checked
            && !(assets.dialogue.is_empty() && diagnostics.iter().any(Diagnostic::is_error))
        {
            let known = found.len();
            dialogue::check_nodes(assets, keys, &mut found);
            self.media.are_lines_checked = found.len() == known;
        }
        for diagnostic in found.iter_mut().filter(|diagnostic| diagnostic.place.is_none()) {
            diagnostic.place = diagnostic.path.as_ref().and_then(|path| self.place(path));
        }
        diagnostics.append(&mut found);
        changed
    }
}
