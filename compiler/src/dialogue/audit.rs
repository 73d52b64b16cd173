//! What is wrong with the locales, and which lines each of them lacks.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use audiograph_schema::check::path_of;
use audiograph_schema::describe::Step;
use audiograph_schema::{AssetKey, Assets, Kind, LineId, Locale, MAX_FALLBACKS, Name, Node};

use super::{Locales, Role};
use crate::diagnostic::{Diagnostic, Severity};
use crate::pack::{NAMED, count, some_of};
use crate::suggest;

/// Lays a diagnostic on an asset, or on one of its fields.
pub(super) fn about(kind: Kind, name: &Name, field: Option<&'static str>, mut diagnostic: Diagnostic) -> Diagnostic {
    let key = AssetKey::new(kind, name.clone());
    diagnostic.path = Some(field.into_iter().fold(path_of(&key), |path, field| path.then(Step::Field(field))));
    diagnostic.asset = Some(key);
    diagnostic
}

pub(super) fn check_locales(assets: &Assets) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut banks: HashSet<_> = assets.banks.keys().map(|name| name.to_lowercase()).collect();
    for name in assets.locales.keys() {
        let mut fault = |field, message: String, hint: &str| {
            found.push(about(Kind::Locale, name, field, Diagnostic::error(message).hint(hint.to_owned())));
        };
        if name.len() > 64 || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
            fault(
                None,
                format!("{name:?} cannot be part of a bank's file name"),
                r#"write a code such as "en" or "pt-BR""#,
            );
        } else if !banks.insert(Locale::bank(name).to_lowercase()) {
            fault(None, format!("there is already a bank called {:?}", Locale::bank(name)), "rename one of them");
        }
        let chain: Vec<&str> = assets.fallbacks(name).map(Name::as_str).collect();
        match chain[1..].iter().position(|other| *other == chain[0]) {
            Some(end) if chain.iter().min() == Some(&chain[0]) => {
                let message = format!("locales form a cycle: {}", chain[..end + 2].join(" -> "));
                fault(Some("fallback"), message, "remove one of these fallbacks");
            }
            None if chain.iter().collect::<BTreeSet<_>>().len() == MAX_FALLBACKS
                && assets.locales.get(chain[MAX_FALLBACKS - 1]).is_some_and(|last| last.fallback.is_some()) =>
            {
                fault(Some("fallback"), format!("a chain of fallbacks can have {MAX_FALLBACKS} locales"), "shorten it");
            }
            _ => {}
        }
    }
    let is_chosen = assets.project.as_ref().is_some_and(|project| project.locale.is_some());
    if !is_chosen && assets.locales.values().filter(|locale| locale.fallback.is_none()).count() > 1 {
        let first = assets.first_locale();
        let warning =
            Diagnostic::warning(format!("the project names no locale to start in, so it starts in {first:?}"));
        found.push(about(Kind::Locale, &first, None, warning.hint("set `locale` in `project`".to_owned())));
    }
    found
}

/// Warns, once for each locale, of the lines that it lacks and of those that have no recording.
pub(super) fn coverage(assets: &Assets, locales: &Locales, keys: &BTreeMap<LineId, &str>, found: &mut Vec<Diagnostic>) {
    let hint = "`audiograph lines` lists every line's state";
    for (name, locale) in assets.locales.iter().filter(|(_, locale)| !locale.partial) {
        // Both are in order of id.
        let mut own = locales.get(name).into_iter().flatten().filter(|line| !line.is_blank).peekable();
        let lacking = keys.iter().filter(|(id, _)| own.next_if(|line| line.id == **id).is_none());
        let mut missing: Vec<&str> = lacking.map(|(_, key)| *key).collect();
        if !missing.is_empty() {
            let all = count(keys.len(), "line");
            let message = format!("the locale {name:?} lacks {} of {all}: {}", missing.len(), first_of(&mut missing));
            let outcome = match &locale.fallback {
                Some(other) => format!("they are looked for in {other:?}; set `partial: true` if that is meant"),
                None => "they will not be spoken, since it has no `fallback`".into(),
            };
            found.push(about(
                Kind::Locale,
                name,
                None,
                Diagnostic::warning(message).hint(format!("{outcome}; {hint}")),
            ));
        }
    }
    for (name, lines) in locales.iter().filter(|(name, _)| assets.locales.get(*name).is_none_or(|it| !it.partial)) {
        // A locale in which no line names any audio has subtitles only.
        let is_voiced = lines.iter().any(|line| line.names_audio);
        let silent =
            lines.iter().filter(|line| is_voiced && line.recording.is_none() && (name.is_empty() || !line.is_blank));
        if let Some(first) = silent.clone().min_by_key(|line| (!line.names_audio, line.key())) {
            let mut keys: Vec<&str> = silent.map(|line| line.key()).collect();
            let whose = if name.is_empty() { String::new() } else { format!(" in {name:?}") };
            let message = format!("no audio yet for {}{whose}: {}", count(keys.len(), "line"), first_of(&mut keys));
            let looked = first.audio_path().map_or(String::new(), |path| format!("there is no file {path:?}; "));
            found.push(first.report(Role::File, Severity::Warning, message).hint(looked + hint));
        }
    }
}

/// Names the first few of `keys` in order, and counts the rest, without sorting them all.
fn first_of(keys: &mut [&str]) -> String {
    let named = keys.len().min(NAMED);
    keys.select_nth_unstable(named - 1).0.sort_unstable();
    some_of(keys)
}

/// Checks that each `Line` node has lines to speak.
pub(crate) fn check_nodes(assets: &Assets, keys: &BTreeSet<String>, found: &mut Vec<Diagnostic>) {
    let mut nodes = Vec::new();
    for (name, event) in &assets.events {
        nodes.extend(&event.play);
        while let Some(node) = nodes.pop() {
            let error = match node {
                Node::Line(_) if assets.dialogue.is_empty() => {
                    Diagnostic::error("there are no lines for this `Line` to speak")
                        .hint(r#"add a table, as in `dialogue: {"story": (file: "lines.csv")}`"#.to_owned())
                }
                Node::Line(speech) => match speech.key.as_deref().filter(|key| !keys.contains(*key)) {
                    Some(key) => Diagnostic::error(format!("there is no line {key:?}")).hint(
                        suggest::nearest(key, keys.iter().map(String::as_str))
                            .map(|near| format!("did you mean {near:?}?")),
                    ),
                    None => continue,
                },
                _ => {
                    nodes.extend(node.children());
                    continue;
                }
            };
            found.push(about(Kind::Event, name, Some("play"), error));
        }
    }
}
