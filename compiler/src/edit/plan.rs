//! From an edit at a path to splices.

use audiograph_schema::describe::{Shape, Step, Value};

use super::EditError;
use super::splice::{self, Passage, Splices};
use crate::syntax::{Bracket, Found, Kind, Node, inner_shape, quote, required};

/// A tree, and a path in it.
pub(super) struct Target<'a> {
    pub text: &'a str,
    pub root: &'a Node,
    pub shape: Option<Shape>,
    pub steps: &'a [Step],
    /// How many steps lead from the top of the file to `root`.
    pub depth: usize,
    /// The asset in front of which a new one goes, unless that goes last.
    pub before: Option<&'a str>,
}

/// Splices, and whether they finish the edit or only make the brackets that it needs.
pub(super) enum Plan {
    Done(Splices),
    Prepare(Splices),
}

impl Target<'_> {
    fn existing(&self) -> Result<(&Node, usize), EditError> {
        let found = self.root.find(self.steps);
        found.parent.filter(|_| found.depth == self.steps.len()).ok_or(EditError::NotThere)
    }

    pub fn set(&self, new: &str) -> Result<Plan, EditError> {
        let found = self.root.find(self.steps);
        if found.depth == self.steps.len() {
            return Ok(Plan::Done(splice::replace(self.text, found.node, new)));
        }
        self.create(&found, &new.to_owned().into())
    }

    pub fn insert(&self, new: &Passage) -> Result<Plan, EditError> {
        let found = self.root.find(self.steps);
        match (self.steps.last(), self.existing()) {
            (Some(Step::Index(_)), Ok((list, index))) if bracket_of(list) == Some(Bracket::Square) => {
                Ok(Plan::Done(splice::insert(self.text, list, index, new, false)))
            }
            (Some(Step::Key(name)), Ok(_)) => Err(EditError::Taken(name.clone())),
            _ if found.depth == self.steps.len() => Err(EditError::NotAList),
            _ => self.create(&found, new),
        }
    }

    /// Removes the value, and returns it with its comments.
    pub fn remove(&self, with_comments: bool) -> Result<(Splices, Passage), EditError> {
        let (group, index) = self.existing()?;
        let item = &group.items()[index];
        if item.key.is_none() && bracket_of(group) != Some(Bracket::Square) {
            return Err(EditError::NotAList);
        }
        Ok((splice::remove(self.text, group, index, with_comments), Passage::of(self.text, item)))
    }

    pub fn rename_key(&self, name: &str) -> Result<Splices, EditError> {
        let (map, index) = self.existing()?;
        let key = map.items()[index].key.as_ref().filter(|_| bracket_of(map) == Some(Bracket::Curly));
        match key.ok_or(EditError::NotThere)? {
            key if key.text == name => Ok(Vec::new()),
            _ if map.item(name).is_some() => Err(EditError::Taken(name.into())),
            key => Ok(vec![(key.span.clone(), quote(name))]),
        }
    }

    /// Takes the first step that is not written.
    fn create(&self, found: &Found<'_>, new: &Passage) -> Result<Plan, EditError> {
        let (step, next) = (&self.steps[found.depth], self.steps.get(found.depth + 1));
        let node = found.node.body(step);
        let written = &self.text[node.span.clone()];
        let prepare = |new: &str| Ok(Plan::Prepare(splice::replace(self.text, node, new)));
        match (&node.kind, step, self.shape_at(found.depth)) {
            (Kind::Word(word), ..) if word == "None" => return prepare(empty_for(step)),
            (Kind::Word(word), Step::Field(_), _) => return prepare(&format!("{word}()")),
            (Kind::Number(_), Step::Index(0 | 1), Some(Shape::Range)) => {
                return prepare(&format!("({written}, {written})"));
            }
            (Kind::Number(_), Step::Field(name), Some(Shape::Shorthand(record))) => {
                return match record.fields[0].name {
                    first if first == *name => Ok(Plan::Done(splice::replace(self.text, node, &new.body))),
                    first => prepare(&format!("({first}: {written})")),
                };
            }
            _ => {}
        }
        let key = match (step, bracket_of(node)) {
            (Step::Field(name), Some(Bracket::Round)) if node.items().iter().all(|item| item.key.is_some()) => {
                format!("{name}: ")
            }
            (Step::Key(name), Some(Bracket::Curly)) => quote(name) + ": ",
            (Step::Index(index), Some(Bracket::Square)) if *index == node.items().len() => String::new(),
            _ => return Err(EditError::NotThere),
        };
        // Sections, and the assets and rules in them, each get a line.
        let is_tall = self.depth + found.depth <= usize::from(!matches!(step, Step::Field(_)));
        let before = self.before.filter(|_| matches!(step, Step::Key(_)));
        let index = before.and_then(|before| node.items().iter().position(|item| item.name() == Some(before)));
        let insert = |new: Passage| splice::insert(self.text, node, index.unwrap_or(node.items().len()), &new, is_tall);
        Ok(match next {
            Some(next) => Plan::Prepare(insert((key + empty_for(next)).into())),
            None => Plan::Done(insert(Passage {
                above: new.above.clone(),
                body: key + &new.body,
                beside: new.beside.clone(),
            })),
        })
    }

    fn shape_at(&self, depth: usize) -> Option<Shape> {
        let shape = (0..depth).try_fold(self.shape?, |shape, at| {
            let (step, node) = (&self.steps[at], self.root.find(&self.steps[..at]).node);
            let name = if let Step::Field(name) = step { Some(*name) } else { None };
            Some(inner_shape(shape, node.plain().word(), name)?.0)
        });
        shape.map(required)
    }
}

fn bracket_of(node: &Node) -> Option<Bracket> {
    node.group().map(|group| group.bracket)
}

fn empty_for(step: &Step) -> &'static str {
    match step {
        Step::Field(_) => "()",
        Step::Key(_) => "{}",
        Step::Index(_) => "[]",
    }
}

/// One of the smallest changes that together turn a written value into another.
pub(super) enum Change<'a> {
    Set(&'a Value),
    Remove,
}

/// Adds the changes that make `node`, at `path`, into `value`. What is equal keeps its spelling and its comments.
pub(super) fn changes<'a>(node: &Node, value: &'a Value, path: &mut Vec<Step>, all: &mut Vec<(Vec<Step>, Change<'a>)>) {
    let node = node.plain();
    let is = |bracket| node.word().is_none() && bracket_of(node) == Some(bracket);
    let indexed =
        |items: &'a [Value]| items.iter().enumerate().map(|(index, item)| (Step::Index(index), item)).collect();
    let fields =
        |fields: &'a [(&'static str, Value)]| fields.iter().map(|(name, item)| (Step::Field(name), item)).collect();
    let has_names = node.group().is_some() && node.items().iter().all(|item| item.key.is_some());
    let parts: Vec<(Step, &Value)> = match (value, &node.kind) {
        (Value::Number(new), Kind::Number(old)) if *new == old.value => return,
        (Value::Text(new), Kind::Text(old)) if new == old => return,
        (Value::List(items), _) if is(Bracket::Square) && items.len() == node.items().len() => indexed(items),
        (Value::Tuple(items), _) if is(Bracket::Round) && !has_names && items.len() == node.items().len() => {
            indexed(items)
        }
        (Value::Map(items), _) if is(Bracket::Curly) => {
            items.iter().map(|(key, item)| (Step::Key(key.as_str().into()), item)).collect()
        }
        (Value::Record(items), _) if is(Bracket::Round) && has_names => fields(items),
        (Value::Variant(name, Some(inner)), _) if node.word() == Some(name) => match &**inner {
            Value::Record(items) if has_names => fields(items),
            Value::Record(_) => return all.push((path.clone(), Change::Set(value))),
            inner if node.wrapped().is_some() => indexed(std::slice::from_ref(inner)),
            _ => return all.push((path.clone(), Change::Set(value))),
        },
        _ => return all.push((path.clone(), Change::Set(value))),
    };
    let is_kept = |name: &str| parts.iter().any(|(step, _)| step_name(step) == Some(name));
    // A key finds a field by its name just as well.
    for name in node.items().iter().filter_map(|item| item.name()).filter(|name| !is_kept(name)) {
        all.push(([&path[..], &[Step::Key(name.into())]].concat(), Change::Remove));
    }
    for (step, part) in parts {
        let found = node.find(std::slice::from_ref(&step));
        path.push(step);
        if found.depth == 1 {
            changes(found.node, part, path, all)
        } else {
            all.push((path.clone(), Change::Set(part)))
        }
        path.pop();
    }
}

fn step_name(step: &Step) -> Option<&str> {
    match step {
        Step::Field(name) => Some(name),
        Step::Key(name) => Some(name),
        Step::Index(_) => None,
    }
}
