use super::{Describe, Field, Path, Step, Variant};
use crate::{
    AssetKey, Builtin, Kind, Name,
    check::{Fault, Problem, Use, World},
};

/// Visits a value, checking its numbers and references and keeping track of where it is.
pub struct Walker<'a> {
    world: &'a dyn World,
    path: Vec<Step>,
    field: Option<&'static Field>,
    in_key: bool,
    pub(crate) faults: Vec<Fault>,
    pub(crate) uses: Option<Vec<Use>>,
    pub(crate) warnings: Vec<Fault>,
    /// Whether it is inside an event that is known to have no attenuation.
    pub(crate) is_unplaced: bool,
}

impl<'a> Walker<'a> {
    pub(crate) fn new(world: &'a dyn World, root: Path) -> Self {
        let (faults, warnings) = (Vec::new(), Vec::new());
        Self { world, path: root.0, field: None, in_key: false, faults, uses: None, warnings, is_unplaced: false }
    }

    /// The other assets, for checks that span two.
    pub fn world(&self) -> &'a dyn World {
        self.world
    }

    /// Runs `visit` one step further in.
    pub fn at(&mut self, step: Step, visit: impl FnOnce(&mut Self)) {
        self.path.push(step);
        visit(self);
        self.path.pop();
    }

    /// Reports a mistake at `steps` below the current value. `hint` says how to fix it, or is empty.
    pub fn fault(&mut self, steps: &[Step], message: impl Into<String>, hint: impl Into<String>) {
        self.report(steps, Problem::Invalid { message: message.into(), hint: hint.into() });
    }

    /// Reports a mistake in one field of the current record.
    pub fn fault_in(&mut self, field: &'static str, message: impl Into<String>, hint: impl Into<String>) {
        self.fault(&[Step::Field(field)], message, hint);
    }

    /// Warns of something at `steps` below the current value that plays, but cannot do what it says.
    pub(crate) fn warn(&mut self, steps: &[Step], message: impl Into<String>, hint: impl Into<String>) {
        let path = Path(self.path.iter().chain(steps).cloned().collect());
        let problem = Problem::Invalid { message: message.into(), hint: hint.into() };
        self.warnings.push(Fault { path, in_key: false, problem });
    }

    /// Reports `field` if it has more than `most` items.
    pub fn at_most(&mut self, field: &'static str, count: usize, most: usize) {
        if count > most {
            self.fault_in(field, format!("`{field}` has {count} entries, and the limit is {most}"), "");
        }
    }

    /// Reports any kind of problem at `steps` below the current value.
    pub fn report(&mut self, steps: &[Step], problem: Problem) {
        let path = Path(self.path.iter().chain(steps).cloned().collect());
        self.faults.push(Fault { path, in_key: self.in_key, problem });
    }

    /// Visits a record's field.
    pub fn field<T: Describe>(&mut self, field: &'static Field, value: &T) {
        let outer = self.field.replace(field);
        self.at(Step::Field(field.name), |walker| value.walk(walker));
        self.field = outer;
    }

    /// Visits a variant's payload.
    pub fn payload<T: Describe>(&mut self, variant: &'static Variant, value: &T) {
        let outer = std::mem::replace(&mut self.field, variant.payload.as_ref());
        if T::IS_RECORD {
            value.walk(self);
        } else {
            self.at(Step::Index(0), |walker| value.walk(walker));
        }
        self.field = outer;
    }

    /// Visits a map's entry.
    pub fn entry(&mut self, name: &str, key: &impl Describe, value: &impl Describe) {
        self.at(Step::Key(name.into()), |walker| {
            walker.in_key = true;
            key.walk(walker);
            walker.in_key = false;
            value.walk(walker);
        });
    }

    /// Checks a number against its field's range.
    pub fn number(&mut self, number: f64) {
        let range = self.field.and_then(|field| field.range);
        self.check_number(number, number.is_finite() && range.is_none_or(|(min, max)| (min..=max).contains(&number)));
    }

    /// The same in single precision, where a bound such as 0.1 is not the f64 of that name.
    pub fn single(&mut self, number: f32) {
        let range = self.field.and_then(|field| field.range);
        let in_range = range.is_none_or(|(min, max)| (min as f32..=max as f32).contains(&number));
        self.check_number(number, number.is_finite() && in_range);
    }

    fn check_number(&mut self, number: impl ToString, is_valid: bool) {
        if !is_valid {
            let (field, unit, range) = self.field.map_or(("value", "", None), |f| (f.name, f.unit, f.range));
            self.report(&[], Problem::OutOfRange { field, unit, range, found: number.to_string() });
        }
    }

    /// Checks that a reference names something.
    pub fn reference(&mut self, kind: Kind, name: &Name) {
        if kind == Kind::Parameter && name.starts_with('@') {
            return match Builtin::parse(name) {
                Some(Builtin::Level(bus)) => self.reference(Kind::Bus, &bus.into()),
                Some(Builtin::Distance | Builtin::Speed | Builtin::Angle | Builtin::Detour | Builtin::MapDb)
                    if self.is_unplaced =>
                {
                    let message = format!("{name:?} is always 0, since this event has no position");
                    self.warn(&[], message, "give the event an `attenuation`");
                }
                Some(_) => {}
                None => {
                    let known = Builtin::NAMES.map(Name::from).to_vec();
                    self.report(&[], Problem::NotAmong { what: "built-in parameter".into(), name: name.clone(), known })
                }
            };
        }
        if let Some(uses) = &mut self.uses {
            let target = AssetKey::new(kind, name.clone());
            uses.push(Use { path: Path(self.path.clone()), in_key: self.in_key, target });
        }
        if !(self.world.contains(kind, name) || kind.built_in().any(|known| known == name.as_str())) {
            self.report(&[], Problem::Unknown(AssetKey::new(kind, name.clone())));
        }
    }
}
