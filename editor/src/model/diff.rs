//! The smallest edits that turn one value into another, so that all else keeps its text.

use audiograph_schema::describe::{Describe, Path, Shape, Step, Value};

use super::{Edit, Part, PathExt};

/// Both are at `path`.
pub fn between<T: Describe>(path: &Path, old: &T, new: &T) -> Vec<Edit> {
    let [old, new] = [old, new].map(T::to_value);
    edits(path, Part::new(&old, T::shape(), None), Part::new(&new, T::shape(), None))
}

fn edits(path: &Path, old: Part<'_>, new: Part<'_>) -> Vec<Edit> {
    match (old.value, new.value) {
        (old, new) if old == new => Vec::new(),
        (Value::List(_), Value::List(_)) => of_list(path, &items(old), &items(new)),
        (Value::Variant(was, _), Value::Variant(is, _)) if was == is => of_parts(path, old, new),
        (Value::Record(_), Value::Record(_)) | (Value::Tuple(_), Value::Tuple(_)) | (Value::Map(_), Value::Map(_)) => {
            of_parts(path, old, new)
        }
        _ => vec![Edit::Set(path.clone(), new.value.clone())],
    }
}

fn items(list: Part<'_>) -> Vec<Part<'_>> {
    list.children().into_iter().map(|(_, item)| item).collect()
}

fn of_parts(path: &Path, old: Part<'_>, new: Part<'_>) -> Vec<Edit> {
    let (olds, news) = (old.children(), new.children());
    let gone = olds.iter().filter(|(step, _)| new.value.child(step).is_none());
    let mut all: Vec<_> = gone.map(|(step, _)| Edit::Remove(path.then(step.clone()))).collect();
    for (step, part) in news {
        let is_left_out = matches!(step, Step::Field(_))
            && !matches!(new.shape, Shape::Shorthand(_))
            && part.field.and_then(|field| field.default).is_some_and(|default| default() == *part.value);
        match olds.iter().find(|(other, _)| *other == step) {
            Some((_, was)) if was.value == part.value => {}
            Some(_) if is_left_out => all.push(Edit::Remove(path.then(step))),
            Some((_, was)) => all.extend(edits(&path.then(step), *was, part)),
            None => all.push(Edit::Set(path.then(step), part.value.clone())),
        }
    }
    all
}

fn of_list(path: &Path, old: &[Part<'_>], new: &[Part<'_>]) -> Vec<Edit> {
    let is_same = |(old, new): &(&Part<'_>, &Part<'_>)| old.value == new.value;
    let front = old.iter().zip(new).take_while(is_same).count();
    let back = old[front..].iter().rev().zip(new[front..].iter().rev()).take_while(is_same).count();
    let (old, new) = (&old[front..old.len() - back], &new[front..new.len() - back]);
    if let Some((from, to)) = moved(old, new) {
        return vec![Edit::Move(path.index(front + from), front + to)];
    }
    let grows = new.len() > old.len();
    let (shorter, longer) = if grows { (old, new) } else { (new, old) };
    let (mut all, mut paired) = (Vec::new(), 0);
    for (index, is_paired) in pairing(shorter, longer).into_iter().enumerate() {
        let (was, is) = if grows { (paired, index) } else { (index, paired) };
        let place = path.index(front + is);
        match (is_paired, grows) {
            (true, _) => all.extend(edits(&place, old[was], new[is])),
            (false, true) => all.push(Edit::Insert(place, new[is].value.clone())),
            (false, false) => all.push(Edit::Remove(place)),
        }
        paired += usize::from(is_paired);
    }
    all
}

/// The old and new places of one end's item, if it has gone to the other end and that is all.
fn moved(old: &[Part<'_>], new: &[Part<'_>]) -> Option<(usize, usize)> {
    let last = old.len().checked_sub(1).filter(|last| *last > 0 && old.len() == new.len())?;
    let is_turned = |by: usize| (0..=last).all(|index| new[index].value == old[(index + by) % old.len()].value);
    if is_turned(1) { Some((0, last)) } else { is_turned(last).then_some((last, 0)) }
}

/// Which of `longer` stand for the items of `shorter`, in order, such that the pairs are most alike.
fn pairing(shorter: &[Part<'_>], longer: &[Part<'_>]) -> Vec<bool> {
    let spare = longer.len() - shorter.len();
    // By how many have been paired and how many passed over: the most likeness that the rest can have.
    let mut best = vec![vec![0; spare + 1]; shorter.len() + 1];
    let by_pairing = |best: &[Vec<usize>], paired: usize, passed: usize| {
        likeness(shorter[paired].value, longer[paired + passed].value) + best[paired + 1][passed]
    };
    for paired in (0..shorter.len()).rev() {
        for passed in (0..=spare).rev() {
            let by_passing = best[paired].get(passed + 1).copied().unwrap_or(0);
            best[paired][passed] = by_pairing(&best, paired, passed).max(by_passing);
        }
    }
    let mut paired = 0;
    let pairs = |index: usize| {
        let passed = index - paired;
        let pairs = paired < shorter.len() && by_pairing(&best, paired, passed) == best[paired][passed];
        paired += usize::from(pairs);
        pairs
    };
    (0..longer.len()).map(pairs).collect()
}

/// How much two values have in common. A name or a file says more about which item it is than a number does.
fn likeness(first: &Value, second: &Value) -> usize {
    match (first, second) {
        (Value::Record(a), Value::Record(b)) => a.iter().zip(b).map(|(a, b)| likeness(&a.1, &b.1)).sum(),
        (Value::List(a), Value::List(b)) | (Value::Tuple(a), Value::Tuple(b)) => {
            a.iter().zip(b).map(|(a, b)| likeness(a, b)).sum()
        }
        (Value::Variant(_, Some(a)), Value::Variant(_, Some(b))) => likeness(a, b),
        (Value::Text(a), Value::Text(b)) if a == b => 8,
        _ => usize::from(first == second),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(old: &[(u32, u32)], new: &[(u32, u32)]) -> Vec<Edit> {
        let (found, mut edited) = (between(&Path::default(), &old.to_vec(), &new.to_vec()), old.to_vec().to_value());
        found.iter().for_each(|edit| edit.apply(&mut edited, 0).unwrap());
        assert_eq!(edited, new.to_vec().to_value());
        found
    }

    #[test]
    fn an_item_that_goes_is_removed_although_its_neighbour_changes() {
        let list = Path::default();
        let expected = [Edit::Remove(list.index(0)), Edit::number(list.index(0).index(1), 5.0)];
        assert_eq!(checked(&[(1, 1), (2, 2), (3, 3)], &[(2, 5), (3, 3)]), expected);
        assert_eq!(checked(&[(1, 1), (2, 2), (3, 3)], &[(3, 3), (1, 1), (2, 2)]), [Edit::Move(list.index(2), 0)]);
    }

    #[test]
    fn the_edits_turn_any_list_into_any_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut list = || Vec::from_iter((0..random.usize(..7)).map(|_| (random.u32(..3), random.u32(..3))));
        (0..2000).for_each(|_| drop(checked(&list(), &list())));
    }
}
