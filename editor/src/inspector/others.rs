//! The other selected assets, which take the same changes as the one on show.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use audiograph_schema::Assets;
use audiograph_schema::describe::{Path, Shape, Step, Value};
use eframe::egui::{Id, Key, Ui};

use crate::context::Cx;
use crate::job::lock;
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter};
use crate::widgets::controls::before_drag;
use crate::widgets::number::Measure;

#[derive(Clone)]
pub struct Others(Arc<[(Subject, Value)]>, Arc<Mutex<Differences>>);

/// What has been found for each place, and for each way of looking at its value.
type Differences = HashMap<(Vec<Step>, &'static str), bool>;

impl Others {
    pub fn of(ui: &Ui, cx: &Cx, main: &Subject) -> Self {
        // There may be thousands, so their values are kept from one frame to the next.
        let (id, now) = (Id::unique(("others", cx.document.root())), (cx.document.revision(), cx.selection.revision));
        if let Some((_, known)) = ui.data(|d| d.get_temp::<((u64, u64), Self)>(id)).filter(|(then, _)| *then == now) {
            return known;
        }
        let others = cx.selection.subjects.iter().filter(|other| *other != main && other.kind() == main.kind());
        let others = Self(
            others.map(|it| (it.clone(), cx.document.value(it).unwrap_or(Value::Unset))).collect(),
            Arc::default(),
        );
        ui.data_mut(|d| d.insert_temp(id, (now, others.clone())));
        others
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn differ<T: PartialEq>(&self, main: &Value, steps: &[Step], shown: impl Fn(&Value) -> T) -> bool {
        *lock(&self.1).entry((steps.to_vec(), std::any::type_name::<T>())).or_insert_with(|| {
            let own = main.at(steps).map(&shown);
            self.0.iter().any(|(_, other)| other.at(steps).map(&shown) != own && is_alike(main, other, steps))
        })
    }

    /// The places in the others that answer to `steps` in the main asset.
    pub fn places<'a>(&'a self, main: &'a Value, steps: &'a [Step]) -> impl Iterator<Item = Path> {
        let alike = self.0.iter().filter(|(_, other)| is_alike(main, other, steps) && other.at(steps).is_some());
        alike.map(|(subject, _)| subject.path().join(steps))
    }

    /// What `edits` of the asset `main`, which is at `home`, mean for each of the others.
    pub fn follow(&self, ui: &Ui, main: Part<'_>, home: &Path, edits: &[Edit], assets: &Assets) -> Vec<Edit> {
        let is_nudge = ui.input(|i| i.key_down(Key::ArrowUp) || i.key_down(Key::ArrowDown));
        let is_relative = is_nudge || ui.ctx().dragged_id().is_some();
        let mut all = Vec::new();
        for edit in edits.iter().filter(|edit| edit.path().is_within(home)) {
            let steps = &edit.path().0[home.0.len()..];
            for (subject, value) in self.0.iter().filter(|(_, other)| is_alike(main.value, other, steps)) {
                let (place, other) = (subject.path().join(steps), Part::new(value, main.shape, None));
                let carried = match (edit, main.at(steps).zip(other.at(steps))) {
                    (Edit::Set(path, new), Some((old, own))) => {
                        let [old, value] =
                            [(path, old), (&place, own)].map(|(path, part)| before_drag(ui, path, part.value.clone()));
                        let change = Change { is_relative, assets };
                        let followed = change.of(&old, new, Part { value: &value, ..own });
                        (followed != *own.value).then_some(Edit::Set(place, followed))
                    }
                    (Edit::Insert(_, new), _) => {
                        let list = other.at(&steps[..steps.len() - 1]);
                        list.map(|list| Edit::Insert(place.parent().index(list.children().len()), new.clone()))
                    }
                    // An item is known by its place in a list, and another asset may have something else there.
                    (_, Some((old, own))) if place.last_index().is_some() && !is_same_item(old.value, own.value) => {
                        None
                    }
                    _ => Some(edit.at(place)),
                };
                all.extend(carried.filter(|edit| edit.apply(&mut value.clone(), home.0.len()).is_some()));
            }
        }
        all
    }
}

pub fn variant(value: &Value) -> Option<&'static str> {
    if let Value::Variant(name, _) = value { Some(name) } else { None }
}

/// Whether `steps` lead through the same kinds of node and effect in both.
fn is_alike(main: &Value, other: &Value, steps: &[Step]) -> bool {
    (0..steps.len()).all(|end| main.at(&steps[..end]).map(variant) == other.at(&steps[..end]).map(variant))
}

fn is_same_item(first: &Value, second: &Value) -> bool {
    first == second || variant(first).is_some_and(|kind| variant(second) == Some(kind))
}

struct Change<'a> {
    /// Whether numbers move by as much as the main asset's did, or else become what that has.
    is_relative: bool,
    assets: &'a Assets,
}

impl Change<'_> {
    /// What becomes of another asset's `own` value when the main one's goes from `old` to `new`.
    fn of(&self, old: &Value, new: &Value, own: Part<'_>) -> Value {
        let measure = Measure::of(own.field, matches!(own.shape, Shape::Integer));
        match (own.shape, old, new, own.value) {
            (_, &Value::Number(from), &Value::Number(to), &Value::Number(now)) if self.is_relative => {
                Value::Number(measure.shifted(now, from, to))
            }
            // Each keeps its own clips and settings.
            (Shape::Choice(_), _, Value::Variant(kind, _), _) => match own.variant() {
                same if same == *kind => own.value.clone(),
                _ if own.is_node() => nodes::converted(own, kind, self.assets),
                _ => starter::converted(own, kind, self.assets),
            },
            (_, _, Value::Unset, _) => Value::Unset,
            // What is not set has no value to move from, and a button that sets a value leaves those that have one.
            (_, Value::Number(_), _, _) if self.is_relative => own.value.clone(),
            (Shape::Text | Shape::Ref(_), ..) => new.clone(),
            (_, Value::Unset, _, set) if *set != Value::Unset => set.clone(),
            _ => new.clone(),
        }
    }
}
