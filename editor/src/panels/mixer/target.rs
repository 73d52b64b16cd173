//! Where a strip's edits go.

use audiograph_schema::describe::{Path, Value};
use audiograph_schema::{BusChange, Kind, Name};

use crate::context::{Action, Cx};
use crate::model::{Edit, Subject};

/// What one strip's controls change: the bus itself, or a snapshot's change to it.
pub struct Target {
    pub bus: Name,
    /// The bus's own path, or that of its entry in the snapshot.
    pub path: Path,
    pub change: Option<BusChange>,
}

impl Target {
    pub fn own_path(&self) -> Path {
        Subject::asset(Kind::Bus, self.bus.clone()).path()
    }

    pub fn volume_db(&self, cx: &Cx) -> f32 {
        self.change.as_ref().map_or_else(|| cx.document.bus(&self.bus).volume_db, |change| change.volume_db)
    }

    pub fn set(&self, cx: &mut Cx, path: Path, value: Value) {
        let is_new = self.change.is_some() && !cx.document.is_written(&self.path);
        let entry = is_new.then(|| {
            Edit::Set(self.path.clone(), audiograph_schema::describe::Describe::to_value(&BusChange::default()))
        });
        cx.act(Action::Edit(entry.into_iter().chain([Edit::Set(path, value)]).collect()));
    }
}
