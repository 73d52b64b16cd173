//! What a scene's ranges and references do not already say.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::{
    Name, Parameter, Ref,
    check::Problem,
    check_labels,
    describe::{Step, Walker},
};

use super::{Call, MoveCall, PostCall, Scene, SelectCall, SetCall, TargetCall};

impl Scene {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        self.check_names(walker);
        for (index, expectation) in self.expect.iter().enumerate() {
            if expectation.span().is_some_and(|(from_s, _)| from_s > 0.0 && from_s >= self.duration_s) {
                let steps = [Step::Field("expect"), Step::Index(index), Step::Field("from_s")];
                walker.fault(&steps, format!("the scene has ended by then, at {} s", self.duration_s), "");
            }
        }
    }

    /// Every emitter and id must come from an earlier step.
    fn check_names(&self, walker: &mut Walker<'_>) {
        let (mut emitters, mut ids, mut areas) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut saved = BTreeMap::new();
        for index in self.order() {
            let call = &self.steps[index].1;
            let mut need = |step, name: Option<&Name>, known: &BTreeSet<Name>, what: &str| {
                if let Some(name) = name.filter(|name| !known.contains(*name)) {
                    let steps = [Step::Field("steps"), Step::Index(index), Step::Index(1), step];
                    let known = known.iter().take(1000).cloned().collect();
                    walker.report(&steps, Problem::NotAmong { what: what.into(), name: name.clone(), known });
                }
            };
            let (on, id) = call.subjects();
            let step = if matches!(call, Call::RemoveEmitter(_)) { Step::Index(0) } else { Step::Field("on") };
            need(step, on, &emitters, "name that an emitter has at this time");
            need(Step::Field("id"), id, &ids, "name that an earlier `Post` gave as its `id`");
            match call {
                Call::Emitter(emitter) => emitters.extend([emitter.name.clone()]),
                Call::Move(path) => emitters.extend(path.name.clone()),
                Call::RemoveEmitter(emitter) => drop(emitters.remove(emitter)),
                Call::Post(post) => ids.extend(post.id.clone()),
                Call::Area(area) => areas.extend([area.name.clone()]),
                Call::RemoveArea(area) => {
                    need(Step::Index(0), Some(area), &areas, "name that an area has at this time");
                    areas.remove(area);
                }
                Call::SaveState(name) => _ = saved.insert(name.clone(), (emitters.clone(), areas.clone())),
                Call::RestoreState(name) => {
                    let known = saved.keys().cloned().collect();
                    need(Step::Index(0), Some(name), &known, "name that an earlier `SaveState` gave");
                    (emitters, areas) = saved.get(name).cloned().unwrap_or((emitters, areas));
                }
                _ => {}
            }
        }
    }
}

impl Call {
    /// The emitter and the instance that must exist for this call.
    fn subjects(&self) -> (Option<&Name>, Option<&Name>) {
        match self {
            Self::RemoveEmitter(emitter) => (Some(emitter), None),
            Self::Post(post) => (post.on.as_ref(), None),
            Self::Stop(TargetCall { on, id, .. })
            | Self::Pause(TargetCall { on, id, .. })
            | Self::Resume(TargetCall { on, id, .. })
            | Self::Set(SetCall { on, id, .. })
            | Self::Select(SelectCall { on, id, .. }) => (on.as_ref(), id.as_ref()),
            Self::Seek(seek) => (None, Some(&seek.id)),
            Self::RestoreMusic(call) => (None, Some(&call.id)),
            Self::Adjust(adjust) => (None, Some(&adjust.id)),
            _ => (None, None),
        }
    }
}

fn at_most_one(fields: &[(&'static str, bool)], walker: &mut Walker<'_>) {
    let mut given = fields.iter().filter(|(_, is_given)| *is_given).map(|(name, _)| *name);
    if let (Some(first), Some(second)) = (given.next(), given.next()) {
        walker.fault_in(second, format!("`{first}` and `{second}` cannot both be given"), "remove one of them");
    }
}

fn declared<'a>(parameter: &Ref<Parameter>, walker: &Walker<'a>) -> Option<&'a Parameter> {
    walker.world().assets().parameters.get(&parameter.name).map(|found| &**found)
}

fn check_number(parameter: &Ref<Parameter>, steps: &[Step], walker: &mut Walker<'_>) {
    match declared(parameter, walker) {
        Some(Parameter::Number(_)) => {}
        None if !parameter.starts_with('@') => {}
        Some(Parameter::Label(_)) => walker.fault(steps, format!("{parameter:?} has labels"), "select one instead"),
        _ => walker.fault(steps, format!("{parameter:?} is made by the mixer, and a game cannot set it"), ""),
    }
}

impl MoveCall {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        if self.path.len() < 2 {
            walker.fault_in("path", "a path needs at least two points", "write [(0, 0, 0), (10, 0, 0)]");
        }
    }
}

impl PostCall {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        at_most_one(&[("on", self.on.is_some()), ("at", self.at.is_some())], walker);
        for parameter in self.set.keys() {
            check_number(parameter, &[Step::Field("set"), Step::Key(parameter.name.clone())], walker);
        }
        for (parameter, label) in &self.select {
            check_labels(parameter, [(vec![Step::Field("select"), Step::Key(parameter.name.clone())], label)], walker);
        }
    }
}

impl TargetCall {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        at_most_one(&[("id", self.id.is_some()), ("event", self.event.is_some()), ("on", self.on.is_some())], walker);
    }
}

impl SetCall {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        at_most_one(&[("on", self.on.is_some()), ("id", self.id.is_some())], walker);
        check_number(&self.parameter, &[Step::Field("parameter")], walker);
    }
}

impl SelectCall {
    pub(super) fn check(&self, walker: &mut Walker<'_>) {
        at_most_one(&[("on", self.on.is_some()), ("id", self.id.is_some())], walker);
        check_labels(&self.parameter, [(vec![Step::Field("label")], &self.label)], walker);
    }
}
