//! The sections that hold no named assets, and the platform that overrides them.

use audiograph_schema::describe::Describe;
use audiograph_schema::{AssetKey, Assets, ImportRule, Kind, Name, Project, check};

use super::Session;
use super::resolve::Resolved;
use super::sources::File;
use super::tree::Tree;
use crate::diagnostic::Diagnostic;
use crate::suggest;
use crate::syntax::{self, Span};

#[derive(Default)]
pub(crate) struct Settings {
    /// The file of each of the project's import rules, and its index there.
    pub rule_homes: Vec<(Name, usize)>,
    /// The project's import rules, then the platform's.
    pub rules: Vec<ImportRule>,
    /// As written, before any platform changes it.
    project: Project,
    /// Each file, section and text that they were read from, unless there was a mistake.
    read_from: Option<Vec<(Name, &'static str, String)>>,
}

impl Session {
    /// Reads `project` and `imports` again unless they are as they were, since there may be a rule for every file.
    pub(super) fn load_settings(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let files = &self.sources.files;
        let texts = files.iter().flat_map(|(name, file)| {
            file.source.settings_texts().map(|(section, text)| (name.clone(), section, text.to_owned()))
        });
        let texts = files.values().all(|file| file.source.is_well_formed()).then(|| texts.collect());
        if texts.is_none() || texts != self.settings.read_from || self.stale.is_some() {
            let known = diagnostics.len();
            self.read_settings(diagnostics);
            self.settings.read_from = texts.filter(|_| diagnostics.len() == known);
        }
        self.units.assets.project = Some(self.settings.project.clone());
    }

    fn read_settings(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let (mut project, mut imports, mut homes) = (None, Vec::new(), Vec::new());
        let mut first: Option<(&File, Span)> = None;
        for (name, file) in self.sources.files.iter().filter(|(_, file)| !file.source.outline.settings.is_empty()) {
            let mut resolved = Resolved::of_tree(Tree::of_settings(file));
            resolved.expand_paths(Assets::shape(), &self.files);
            let Resolved { mut tree, mut problems, .. } = resolved;
            let own: Assets = syntax::load(&mut tree.node, &mut problems).unwrap_or_default();
            if !tree.has_bad_syntax {
                diagnostics.extend(problems.into_iter().map(|problem| tree.explain(problem, Assets::shape())));
            }
            let written = tree.node.item("imports").map_or(&[][..], |rules| rules.value.items()).iter().enumerate();
            homes.extend(written.filter(|(_, rule)| !rule.value.broken).map(|(index, _)| (name.clone(), index)));
            imports.extend(own.imports);
            let Some(entry) = file.source.outline.settings.iter().find(|entry| entry.key == "project") else {
                continue;
            };
            if let Some((earlier, span)) = &first {
                let also = vec![earlier.text.place(span.clone()).labelled("first set here")];
                let error =
                    Diagnostic::error("`project` is set in two files").at(file.text.place(entry.key_span.clone()));
                diagnostics.push(Diagnostic { also, ..error.hint("join them in one".to_owned()) });
            } else {
                project = own.project;
                first = Some((file, entry.key_span.clone()));
            }
        }
        self.settings.project = project.unwrap_or_default();
        self.units.assets.imports = imports;
        self.settings.rule_homes = homes;
    }

    /// Checks the settings and the routing. False if the settings cannot be used.
    pub(super) fn check_mix(&self, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let faults = check::mix(&self.units.view(&self.files));
        for fault in &faults {
            diagnostics.extend(self.explain_fault(fault, self.place(&fault.path)));
        }
        let is_setting = |fault: &check::Fault| !matches!(fault.problem, check::Problem::Cycle(_));
        !faults.iter().any(is_setting)
    }

    /// Applies the chosen platform. False if it cannot be used.
    pub(super) fn apply_platform(&mut self, diagnostics: &mut Vec<Diagnostic>) -> bool {
        let assets = &mut self.units.assets;
        self.settings.rules.clone_from(&assets.imports);
        let Some(name) = self.options.platform.as_deref() else { return true };
        let key = AssetKey::new(Kind::Platform, name);
        if !self.sources.defines(&key) {
            let known: Vec<&str> = self.sources.names(key.kind).collect();
            let hint = suggest::hint(name, known).unwrap_or_else(|| "define it in `platforms`".into());
            diagnostics.push(Diagnostic::error(format!("there is no {key}")).hint(hint));
        }
        let Some(platform) = assets.platforms.get(name).filter(|_| !self.units.faulty.contains(&key)) else {
            return false;
        };
        platform.apply(assets.project.get_or_insert_with(Project::default));
        self.settings.rules.extend(platform.imports.iter().cloned());
        true
    }
}
