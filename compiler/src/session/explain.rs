//! Finds the place in the sources of everything that is wrong. Only mistakes pay for this.

use audiograph_schema::check::{self, Fault};
use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{AssetKey, Assets, Kind, MASTER, Name, addressee};

use super::Session;
use super::resolve::{Resolved, is_glob};
use super::tree::Tree;
use super::units::Loaded;
use crate::diagnostic::{Diagnostic, Place};
use crate::glob::Glob;
use crate::pack::some_of;
use crate::source::kind_of;

impl Session {
    /// Adds the mistakes in one asset of a source.
    pub(super) fn explain_unit(&self, key: &AssetKey, diagnostics: &mut Vec<Diagnostic>) {
        let Some(Loaded { mut resolved, assets, is_whole }) = Loaded::new(key, &self.sources, &self.files) else {
            return;
        };
        let first = diagnostics.len();
        for problem in std::mem::take(&mut resolved.problems) {
            diagnostics.push(resolved.tree.explain(problem, key.kind.shape()));
        }
        let view = self.units.view(&self.files);
        for (asset, described) in assets.iter() {
            let other = self.units.origin(&asset, &self.sources);
            if is_glob(key) && is_glob(&other) && other != *key {
                let error = Diagnostic::error(format!("two globs both define the {asset}")).at(self.sources.place(key));
                let also = Vec::from_iter(self.sources.place(&other).map(|place| place.labelled("also defined here")));
                diagnostics.push(Diagnostic { also, ..error.hint("rename one of them".to_owned()) });
            }
            for fault in check::asset(&asset, described, &view) {
                // Of an asset with parts missing, only what is wrong with a single value is sure to be news.
                if is_whole || matches!(fault.problem, check::Problem::Unknown(_) | check::Problem::OutOfRange { .. }) {
                    let place = resolved.tree.place_of(fault.path.0.get(2..).unwrap_or_default(), fault.in_key);
                    diagnostics.extend(self.explain_fault(&fault, Some(place)));
                }
            }
        }
        for diagnostic in &mut diagnostics[first..] {
            diagnostic.asset = Some(key.clone());
            diagnostic.path.get_or_insert_with(|| check::path_of(key));
        }
    }

    /// Warns of the audio that patterns pass over, unless the project ignores it.
    pub(super) fn explain_skipped(&self, diagnostics: &mut Vec<Diagnostic>) {
        let ignored = self.units.assets.project.iter().flat_map(|project| &project.ignore);
        let ignored: Vec<Glob> = ignored.map(|pattern| Glob::new(pattern)).collect();
        let is_news = |path: &&Name| !ignored.iter().any(|glob| glob.matches(path));
        for (key, _) in self.units.units.iter().filter(|(_, unit)| unit.skipped.iter().any(|path| is_news(&path))) {
            let Some(resolved) = Resolved::new(key, &self.sources, &self.files) else { continue };
            for (span, paths) in &resolved.skipped {
                let paths: Vec<&str> = paths.iter().filter(is_news).map(Name::as_str).collect();
                if !paths.is_empty() {
                    let message = format!("this pattern passes over audio that it cannot import: {}", some_of(&paths));
                    let hint = "convert it to WAV, FLAC or Ogg, or list it in the project's `ignore`".to_owned();
                    let warning = Diagnostic::warning(message).at(resolved.tree.place(span.clone())).hint(hint);
                    diagnostics.push(Diagnostic {
                        asset: Some(key.clone()),
                        path: Some(check::path_of(key)),
                        ..warning
                    });
                }
            }
        }
    }

    /// Warns of notes whose subject is gone, as after a rename by hand.
    pub(crate) fn explain_stray_notes(&self, diagnostics: &mut Vec<Diagnostic>) {
        let assets = &self.units.assets;
        let exists = |key: AssetKey| match key.kind {
            Kind::Clip => self.files.contains(&key.name),
            Kind::Bus if key.name.as_str() == MASTER => true,
            kind => self.sources.defines(&key) || assets.get(kind, &key.name).is_some(),
        };
        for name in assets.notes.keys().filter(|name| !addressee(name).is_some_and(exists)) {
            let key = AssetKey::new(Kind::Note, name.clone());
            let warning = Diagnostic::warning(format!("the {key} is about nothing that the project has"));
            let hint = r#"remove it, or name it as in "events/sfx/hit" or "clips/audio/hit.wav""#.to_owned();
            diagnostics.push(warning.at(self.sources.place(&key)).hint(hint));
        }
    }

    /// The diagnostic for `fault`, unless it may only result from bad syntax.
    pub(super) fn explain_fault(&self, fault: &Fault, place: Option<Place>) -> Option<Diagnostic> {
        let is_unknown = matches!(&fault.problem, check::Problem::Unknown(key) if key.kind != Kind::Clip);
        let (suggest, nothing) = (is_unknown && self.files.suggestions.take(), Assets::default());
        let mut diagnostic = Diagnostic::of_fault(fault, if suggest { &self.units.assets } else { &nothing }).at(place);
        match &fault.problem {
            check::Problem::Unknown(key) if key.kind == Kind::Clip => {
                let (message, hint) = self.files.explain_missing(&key.name, key.kind.noun());
                diagnostic =
                    Diagnostic { path: diagnostic.path, ..Diagnostic::error(message).at(diagnostic.place).hint(hint) };
            }
            check::Problem::Unknown(key) if self.sources.may_hide(&key.name) => return None,
            check::Problem::Unknown(key) if self.sources.defines(key) => {
                diagnostic =
                    diagnostic.hint("it has no `play` or is a glob, so others can only be `like` it".to_owned());
            }
            check::Problem::Cycle(links) => {
                let next = links.iter().cycle().skip(1);
                let mut places = links.iter().zip(next).take(20).filter_map(|((key, path), (to, _))| {
                    Some(self.place(path)?.labelled(format!("{:?} leads to {:?}", key.name, to.name)))
                });
                diagnostic.place = places.next();
                diagnostic.also = places.collect();
            }
            _ => {}
        }
        Some(diagnostic)
    }

    /// Where the value at `path` is written, or else the nearest one around it. The path is one into the compiled
    /// assets, so it may lead into a glob, or to the event that a field was taken from.
    pub fn place(&self, path: &Path) -> Option<Place> {
        match &path.0[..] {
            [Step::Field(section), rest @ ..] if kind_of(section).is_some() => {
                let kind = kind_of(section)?;
                let (name, steps) = match rest {
                    [Step::Key(name), steps @ ..] => (name, steps),
                    _ => (self.units.assets.names(kind).last()?, rest),
                };
                let unit = self.units.origin(&AssetKey::new(kind, name.clone()), &self.sources);
                Some(Resolved::new(&unit, &self.sources, &self.files)?.tree.place_of(steps, false))
            }
            [imports @ Step::Field("imports"), Step::Index(index), rest @ ..] => {
                let (file, index) = self.settings.rule_homes.get(*index)?;
                let steps = [&[imports.clone(), Step::Index(*index)], rest].concat();
                Some(Tree::of_settings(self.sources.files.get(file)?).place_of(&steps, false))
            }
            steps => {
                let mut trees = self.sources.files.values().map(Tree::of_settings);
                trees.find(|tree| tree.node.find(steps).depth > 0).map(|tree| tree.place_of(steps, false))
            }
        }
    }
}
