//! An event's nodes as a tree. Containers are found by their shape, so a new kind of node needs nothing here.

pub use super::starter::empty_node as empty;
use audiograph_schema::describe::{Choice, Describe, Path, Shape, Step, Value};
use audiograph_schema::{Assets, BlendLayer, Node, Parameter, Region, Switch, Track, With};

use super::{Edit, Part, PathExt, Subject, starter, words};

pub fn is_empty(node: &Value) -> bool {
    *node == Value::Unset || *node == empty()
}

pub fn clip(file: &str) -> Value {
    Node::Clip(file.into()).to_value()
}

pub fn kinds() -> &'static Choice {
    let Shape::Choice(choice) = Node::shape() else { unreachable!("a node is an enum") };
    choice
}

pub fn part(node: &Value) -> Part<'_> {
    Part::new(node, Node::shape(), None)
}

/// The nodes directly inside, in the order in which telemetry numbers them. Unset places are included.
pub fn children<'a>(node: Part<'a>, path: &Path) -> Vec<(Path, Part<'a>)> {
    let inside = node.children().into_iter().map(|(step, part)| (path.then(step), part));
    inside.flat_map(|(path, part)| if part.is_node() { vec![(path, part)] } else { children(part, &path) }).collect()
}

/// Whether this kind of node plays one item of its list.
pub fn picks_one(kind: &str) -> bool {
    matches!(kind, Node::RANDOM | Node::SHUFFLE | Node::STEP)
}

/// Whether this kind of node has a list of nodes, which is the only place for a `Clips`.
pub fn has_list(kind: &str) -> bool {
    picks_one(kind) || matches!(kind, Node::LAYER | Node::SEQUENCE)
}

/// The node in whose list the node at `path` is. `root` is its event.
pub fn list_holder<'a>(root: Part<'a>, path: &Path) -> Option<Part<'a>> {
    let at = |path: &Path| root.at(Subject::of(path)?.1);
    at(&path.parent()).filter(|list| matches!(list.shape, Shape::List(_)))?;
    at(&path.parent().parent())
}

/// The node at `path`, fit to stand anywhere. A `Clips` is many nodes, so it takes along the way in which they play.
pub fn standing_alone(root: Part<'_>, path: &Path, node: Part<'_>, assets: &Assets) -> Value {
    let holder = list_holder(root, path).filter(|_| node.variant() == Node::CLIPS);
    holder.and_then(|it| container(it.variant(), vec![node.value.clone()], assets)).unwrap_or(node.value.clone())
}

/// The edit that puts `new` inside `node`, if it has room for one more.
pub fn add_to(node: Part<'_>, path: &Path, new: Value, assets: &Assets) -> Option<Edit> {
    if is_empty(node.value) {
        return Some(Edit::Set(path.clone(), new));
    }
    let inside = children(node, path);
    if let Some((place, _)) = inside.iter().find(|(_, child)| *child.value == empty()) {
        return Some(Edit::Set(place.clone(), new));
    }
    let unset = inside.into_iter().find(|(_, child)| is_empty(child.value));
    append(node, path, new.clone(), assets).or(unset.map(|(place, _)| Edit::Set(place, new)))
}

/// The edit that makes `new` one more item of the node's list, layers or cases.
pub fn append(node: Part<'_>, path: &Path, new: Value, assets: &Assets) -> Option<Edit> {
    let parameter = node.get(Switch::PARAMETER).map_or("", |parameter| parameter.text());
    for (step, holder) in node.children() {
        let Some(item) = holder.item_shape().map(|shape| Part::new(&Value::Unset, shape, None)) else { continue };
        let (place, count) = (path.then(step), holder.children().len());
        match holder.shape {
            Shape::List(_) if item.is_node() => return Some(Edit::Insert(place.index(count), new)),
            Shape::List(_) if item.type_name() == BlendLayer::TYPE => {
                let (from, to) = next_region(holder, starter::span(parameter, assets));
                let mut layer = starter::value(item.shape, None, assets);
                // A layer holds no more digits than these, and a source should not show more.
                let [from, to] = [from, to].map(|end| Value::from_f32(end as f32));
                for (field, value) in [(BlendLayer::NODE, new), (BlendLayer::FROM, from), (BlendLayer::TO, to)] {
                    starter::put(&mut layer, field, value);
                }
                return Some(Edit::Insert(place.index(count), layer));
            }
            Shape::List(_) if item.type_name() == Track::TYPE => {
                let (mut track, mut region) =
                    (starter::value(item.shape, None, assets), starter::value(Region::shape(), None, assets));
                starter::put(&mut region, Region::PLAY, new);
                starter::put(&mut track, Track::REGIONS, Value::List(vec![region]));
                return Some(Edit::Insert(place.index(count), track));
            }
            Shape::Map(..) if item.is_node() => {
                let Some(Parameter::Label(labels)) = assets.parameters.get(parameter).map(|found| &**found) else {
                    continue;
                };
                if let Some(label) = labels.of.iter().find(|&label| holder.child(&Step::Key(label.clone())).is_none()) {
                    return Some(Edit::Set(place.key(label.clone()), new));
                }
            }
            _ => {}
        }
    }
    None
}

/// A region that overlaps the last one's upper part, and never the one before that.
fn next_region(layers: Part<'_>, (min, max, _): (f64, f64, &str)) -> (f64, f64) {
    let ends =
        |field| -> Vec<f64> { layers.children().iter().filter_map(|l| l.1.get(field)?.value.as_number()).collect() };
    let (starts, ends) = (ends(BlendLayer::FROM), ends(BlendLayer::TO));
    let (Some(&start), Some(&end)) = (starts.last(), ends.last()) else { return (min, min + (max - min) * 0.5) };
    let before = ends.len().checked_sub(2).map_or(start, |index| ends[index]);
    let from = (end - (max - min) * 0.2).max(start).max(before);
    (from, if end < max { max } else { end + (max - min) * 0.25 })
}

/// A new container that holds `nodes`, if it can hold them all.
pub fn container(kind: &str, nodes: Vec<Value>, assets: &Assets) -> Option<Value> {
    let mut value = starter::variant(kinds(), kind, assets);
    for node in nodes {
        add_to(part(&value), &Path::default(), node, assets)?.apply(&mut value, 0)?;
    }
    Some(value)
}

/// `node` as another kind. A container takes over what the old one held, or else the old node itself.
pub fn converted(node: Part<'_>, kind: &str, assets: &Assets) -> Value {
    let held = children(node, &Path::default()).into_iter().map(|(_, child)| child.value.clone());
    let held: Vec<_> = held.filter(|child| !is_empty(child)).collect();
    let has_pattern = held.iter().any(|child| part(child).variant() == Node::CLIPS);
    let taken_over =
        (!held.is_empty() && (!has_pattern || has_list(kind))).then(|| container(kind, held, assets)).flatten();
    let wrapped = || (!is_empty(node.value)).then(|| container(kind, vec![node.value.clone()], assets)).flatten();
    taken_over.or_else(wrapped).unwrap_or_else(|| match starter::converted(node, kind, assets) {
        silence if silence == empty() => starter::variant(kinds(), kind, assets),
        other => other,
    })
}

/// The edit that takes away the node at `path`. `root` stands `depth` steps along it.
pub fn removal(root: Part<'_>, depth: usize, path: &Path) -> Edit {
    let holder = |path: &Path| path.parent().0.get(depth..).and_then(|steps| root.at(steps));
    let is_item = |path: &Path| holder(path).is_some_and(|h| matches!(h.shape, Shape::List(_) | Shape::Map(..)));
    let optional = root.at(&path.0[depth..]).is_some_and(|node| node.optional) && path.0.len() > depth + 1;
    if is_item(path) || optional {
        Edit::Remove(path.clone())
    } else if holder(path).is_some_and(|holder| matches!(holder.type_name(), BlendLayer::TYPE | Region::TYPE)) {
        Edit::Remove(path.parent())
    } else {
        Edit::Set(path.clone(), empty())
    }
}

/// The edits that take a node away by `removal` and put it down by `arrival`, in an order that keeps both paths true.
pub fn relocation(removal: Edit, arrival: Edit) -> Vec<Edit> {
    let (from, to) = (removal.path(), arrival.path());
    match (from.last_index(), to.last_index(), &arrival) {
        _ if to.is_within(from) => Vec::new(),
        (Some(old), Some(new), Edit::Insert(..)) if from.parent() == to.parent() => {
            vec![Edit::Move(from.clone(), if new > old { new - 1 } else { new })]
        }
        _ if from < to => vec![arrival, removal],
        _ => vec![removal, arrival],
    }
}

/// What sets a node apart from others of its kind.
pub fn detail(node: Part<'_>) -> String {
    let said = node.children().into_iter().filter_map(|(step, part)| {
        let field = part.field?;
        if field.default.is_some_and(|default| default() == *part.value) {
            return None;
        }
        let amount = match part.value {
            Value::Text(text) if field.is_file => return Some(words::file_name(text).to_owned()),
            Value::Text(text) => return Some(text.clone()),
            Value::Bool(true) => return Some(words::step(&step).to_lowercase()),
            Value::List(curves) if field.name == With::CURVES => return Some(words::count(curves.len(), "curve")),
            Value::Number(_) => part.value.to_string(),
            Value::Tuple(ends) => ends.iter().map(Value::to_string).collect::<Vec<_>>().join(" to "),
            _ => return None,
        };
        let name =
            if field.name.eq_ignore_ascii_case(field.unit) { String::new() } else { words::step(&step).to_lowercase() };
        Some(format!("{name} {amount} {}", field.unit).trim().to_owned())
    });
    said.collect::<Vec<_>>().join(", ")
}
