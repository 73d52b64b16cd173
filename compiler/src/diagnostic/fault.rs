//! From the schema's faults to diagnostics.

use audiograph_schema::check::{self, Fault};
use audiograph_schema::{AssetKey, Assets, Kind};

use super::Diagnostic;
use crate::suggest;

impl Diagnostic {
    /// The error for `fault`, with no place yet. Suggestions come from `assets`.
    pub(crate) fn of_fault(fault: &Fault, assets: &Assets) -> Self {
        let hint = match &fault.problem {
            check::Problem::Unknown(key) => Some(hint_for_unknown(key, assets)),
            check::Problem::NotAmong { name, known, .. } => suggest::hint(name, known.iter().map(|name| &**name)),
            check::Problem::Cycle(_) => Some("remove one of these links".into()),
            check::Problem::Invalid { hint, .. } if !hint.is_empty() => Some(hint.clone()),
            _ => None,
        };
        Self { path: Some(fault.path.clone()), ..Self::error(fault.problem.to_string()).hint(hint) }
    }
}

fn hint_for_unknown(key: &AssetKey, assets: &Assets) -> String {
    let built_in = key.kind.built_in().map(|name| -> &str { name });
    if let Some(found) = suggest::nearest(&key.name, assets.names(key.kind).map(|name| &**name).chain(built_in)) {
        return format!("did you mean {found:?}?");
    }
    match Kind::SECTIONS.iter().find(|kind| assets.get(**kind, &key.name).is_some()) {
        Some(other) => {
            format!("{:?} is in `{}`; this needs one of `{}`", key.name, other.section(), key.kind.section())
        }
        None => format!("define it in `{}`", key.kind.section()),
    }
}
