//! Validation, shared by the compiler and by the runtime, which trusts no bank.
//!
//! Faults are data with a field path; the compiler turns the path into a place in a source file.

mod graph;

use std::fmt;

pub use graph::find_cycles;

use crate::{
    AssetKey, Assets, Content, Event, Kind, MASTER, Name,
    describe::{Describe, Described, Path, Step, Walker},
    limits::MAX_NAME_BYTES,
};

/// Everything that an asset may refer to.
pub trait World {
    /// The assets whose details are known.
    fn assets(&self) -> &Assets;

    /// Whether a reference to this name is sound. It may be so without [`World::assets`] having the asset: one that
    /// failed to parse, a clip, or an event in another bank.
    fn contains(&self, kind: Kind, name: &str) -> bool;
}

impl World for Content {
    fn assets(&self) -> &Assets {
        &self.assets
    }

    fn contains(&self, kind: Kind, name: &str) -> bool {
        Content::contains(self, kind, name)
    }
}

/// One mistake.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Where it is, from the top of a source. The last steps may name a field that the source leaves out.
    pub path: Path,
    /// Whether it is in the key of the map entry that `path` ends on.
    pub in_key: bool,
    /// What is wrong.
    pub problem: Problem,
}

/// What is wrong with a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    /// A reference names nothing.
    Unknown(AssetKey),
    /// A name is not one of a short list, such as a parameter's labels.
    NotAmong {
        /// What the name should have been, such as `label of "surface"`.
        what: String,
        /// The name given.
        name: Name,
        /// The names that exist.
        known: Vec<Name>,
    },
    /// A number is not finite, or is outside its bounds.
    OutOfRange {
        /// The field's name.
        field: &'static str,
        /// Its unit, or nothing.
        unit: &'static str,
        /// Its inclusive bounds.
        range: Option<(f64, f64)>,
        /// The number given.
        found: String,
    },
    /// Assets lead back to themselves. Each comes with the place of its link to the next.
    Cycle(Vec<(AssetKey, Path)>),
    /// Anything else.
    Invalid {
        /// What is wrong.
        message: String,
        /// How to fix it, or nothing.
        hint: String,
    },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(key) => write!(f, "there is no {key}"),
            Self::NotAmong { what, name, .. } => write!(f, "{name:?} is not a {what}"),
            Self::OutOfRange { field, unit, range: Some((min, max)), found } => {
                write!(f, "`{field}` must be from {min} to {}, not {found}", format!("{max} {unit}").trim_end())
            }
            Self::OutOfRange { field, found, .. } => write!(f, "`{field}` must be a finite number, not {found}"),
            Self::Cycle(links) => {
                let names: Vec<_> =
                    links.iter().chain(links.first()).map(|(key, _)| format!("{:?}", key.name)).collect();
                let section = links.first().map_or("assets", |(key, _)| key.kind.section());
                write!(f, "{section} form a cycle: {}", names.join(" -> "))
            }
            Self::Invalid { message, .. } => f.write_str(message),
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.problem)
    }
}

/// One reference from inside an asset.
#[derive(Clone, Debug, PartialEq)]
pub struct Use {
    /// Where it is.
    pub path: Path,
    /// Whether it is a map's key.
    pub in_key: bool,
    /// What it names. For `"@level:music"` that is the bus.
    pub target: AssetKey,
}

/// The path of an asset: its section, then its name.
pub fn path_of(key: &AssetKey) -> Path {
    // A walk goes on from here, and would grow the list twice for every asset.
    let mut steps = Vec::with_capacity(8);
    steps.extend([Step::Field(key.kind.section()), Step::Key(key.name.clone())]);
    Path(steps)
}

/// Checks any described value that stands at `root`.
pub fn value(root: Path, value: &dyn Described, world: &dyn World) -> Vec<Fault> {
    let mut walker = Walker::new(world, root);
    value.visit(&mut walker);
    walker.faults
}

/// Checks one asset. The result depends only on the asset and on those that it [`uses`].
pub fn asset(key: &AssetKey, asset: &dyn Described, world: &dyn World) -> Vec<Fault> {
    let mut walker = Walker::new(world, path_of(key));
    asset.visit(&mut walker);
    let name = &key.name;
    let complaint = if name.trim().is_empty() || name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
        Some(format!("a name needs 1 to {MAX_NAME_BYTES} bytes, and no control characters"))
    } else {
        (key.kind == Kind::Parameter && name.starts_with('@')).then(|| "only built-in parameters start with `@`".into())
    };
    if let Some(message) = complaint {
        let problem = Problem::Invalid { message, hint: String::new() };
        walker.faults.push(Fault { path: path_of(key), in_key: true, problem });
    }
    walker.faults
}

/// What is in an event that plays, but cannot do what it says. `world` has been checked.
pub fn warnings(name: &Name, event: &Event, world: &dyn World) -> Vec<Fault> {
    let mut walker = Walker::new(world, path_of(&AssetKey::new(Kind::Event, name.clone())));
    let mut buses = world.assets().lineage(event.bus.as_deref().unwrap_or(MASTER));
    walker.is_unplaced = event.attenuation.is_none() && buses.all(|(_, bus)| bus.defaults.attenuation.is_none());
    event.walk(&mut walker);
    walker.warnings
}

/// Every reference inside one asset.
pub fn uses(key: &AssetKey, asset: &dyn Described) -> Vec<Use> {
    let nothing = Content::default();
    let mut walker = Walker::new(&nothing, path_of(key));
    walker.uses = Some(Vec::new());
    asset.visit(&mut walker);
    walker.uses.unwrap_or_default()
}

/// Checks what no single named asset shows: the project's settings, import rules, counts, and the routing.
pub fn mix(world: &dyn World) -> Vec<Fault> {
    let assets = world.assets();
    let mut walker = Walker::new(world, Path::default());
    walker.at(Step::Field("project"), |walker| assets.project.walk(walker));
    walker.at(Step::Field("imports"), |walker| assets.imports.walk(walker));
    graph::check_counts(&mut walker);
    graph::check_routing(&mut walker);
    walker.faults
}
