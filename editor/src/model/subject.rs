use std::fmt;

use audiograph_schema::describe::{Describe, Path, Shape, Step};
use audiograph_schema::{AssetKey, Assets, ImportRule, Kind, Name, Project, check};

/// Something that can be selected and inspected as a whole.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Project,
    /// The import rules of all files, in the order in which they apply.
    Imports,
    Asset(AssetKey),
}

impl Subject {
    pub fn asset(kind: Kind, name: impl Into<Name>) -> Self {
        Self::Asset(AssetKey::new(kind, name))
    }

    /// The subject that `path` leads into, and the steps within it.
    pub fn of(path: &Path) -> Option<(Self, &[Step])> {
        match path.0.as_slice() {
            [Step::Field(Assets::PROJECT), rest @ ..] => Some((Self::Project, rest)),
            [Step::Field(Assets::IMPORTS), rest @ ..] => Some((Self::Imports, rest)),
            [Step::Field(section), Step::Key(name), rest @ ..] => {
                let kind = Kind::SECTIONS.iter().chain([&Kind::Clip]).find(|kind| kind.section() == *section)?;
                Some((Self::asset(*kind, name.clone()), rest))
            }
            _ => None,
        }
    }

    pub fn path(&self) -> Path {
        match self {
            Self::Project => Path(vec![Step::Field(Assets::PROJECT)]),
            Self::Imports => Path(vec![Step::Field(Assets::IMPORTS)]),
            Self::Asset(key) => check::path_of(key),
        }
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Project => Project::shape(),
            Self::Imports => Vec::<ImportRule>::shape(),
            Self::Asset(key) => key.kind.shape(),
        }
    }

    pub fn key(&self) -> Option<&AssetKey> {
        if let Self::Asset(key) = self { Some(key) } else { None }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.key().map(|key| key.kind)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Project => "Project settings",
            Self::Imports => "Import rules",
            Self::Asset(key) => &key.name,
        })
    }
}

/// What a designer reaches for most comes first.
const FIRST: [Kind; 10] = [
    Kind::Event,
    Kind::Bus,
    Kind::Duck,
    Kind::Snapshot,
    Kind::Attenuation,
    Kind::Parameter,
    Kind::Preset,
    Kind::Zone,
    Kind::Map,
    Kind::LineTable,
];

/// The kinds of asset that are listed. A note is shown with what it is about.
pub fn kinds() -> impl Iterator<Item = Kind> {
    let others = Kind::SECTIONS.iter().copied().filter(|kind| !FIRST.contains(kind) && *kind != Kind::Note);
    FIRST.into_iter().chain(others).chain([Kind::Clip])
}
