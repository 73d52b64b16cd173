//! Adding, changing and removing many assets in one pass. One at a time, each would cost as much as the file is long.

use std::collections::BTreeSet;

use audiograph_schema::check::path_of;
use audiograph_schema::describe::{Path, Step, Value};
use audiograph_schema::{AssetKey, Kind, Name};

use super::layout::Style;
use super::order::Order;
use super::plan::{Plan, Target};
use super::splice::{self, Passage};
use super::{Edit, EditError};
use crate::Source;
use crate::syntax::{self, Node, quote};

impl Source {
    /// Adds assets to their section, in order of name.
    pub fn add_all(&mut self, kind: Kind, assets: &[(Name, Value)]) -> Result<(), EditError> {
        let key = |name: &Name| AssetKey::new(kind, name.clone());
        if let Some((taken, _)) = assets.iter().find(|(name, _)| self.defines(&key(name))) {
            return Err(EditError::Taken(taken.clone()));
        }
        let mut sorted: Vec<_> = assets.iter().collect();
        sorted.sort_by_key(|(name, _)| name);
        let order = Order::of(self, kind);
        let runs: Vec<_> = sorted.chunk_by(|a, b| order.next_after(&a.0) == order.next_after(&b.0)).collect();
        self.all_or_nothing(|source| runs.into_iter().try_for_each(|run| source.add_run(kind, run)))
    }

    /// Adds assets that go next to each other.
    fn add_run(&mut self, kind: Kind, run: &[&(Name, Value)]) -> Result<(), EditError> {
        let Some(((name, value), others)) = run.split_last() else { return Ok(()) };
        let style = Style::of(self.text());
        let entries = others.iter().map(|(name, value)| format!("{}: {},\n", quote(name), style.write(value, 2)));
        // The others travel as the lines above the last.
        let above = entries.collect::<String>().lines().map(String::from).collect();
        let passage = Passage { above, body: style.write(value, 2), beside: String::new() };
        self.insert(&path_of(&AssetKey::new(kind, name.clone())).0, &passage)
    }

    /// Adds import rules after the file's last.
    pub fn add_rules(&mut self, rules: &[Value]) -> Result<(), EditError> {
        let Some((last, others)) = rules.split_last() else { return Ok(()) };
        let style = Style::of(self.text());
        let above = others.iter().map(|rule| style.write(rule, 2) + ",\n").collect::<String>();
        let above = above.lines().map(String::from).collect();
        let passage = Passage { above, body: style.write(last, 2), beside: String::new() };
        let end = [Step::Field("imports"), Step::Index(self.assets().imports.len())];
        self.all_or_nothing(|source| source.insert(&end, &passage))
    }

    /// Sets fields of assets or of import rules, each as a whole, or with `None` removes them if they are written.
    pub fn set_fields(&mut self, fields: &[(Path, Option<Value>)]) -> Result<(), EditError> {
        if !self.is_well_formed() {
            return Err(EditError::BadSyntax);
        }
        self.all_or_nothing(|source| {
            let mut left: Vec<_> = fields.iter().collect();
            while !left.is_empty() {
                // Two splices in one record could overlap, so each pass makes one in each.
                let (mut holders, now) = (BTreeSet::new(), std::mem::take(&mut left));
                let mut first = Vec::new();
                for field @ (path, _) in now {
                    let holder = path.0.split_last().ok_or(EditError::NotThere)?.1;
                    if holders.insert(holder) { &mut first } else { &mut left }.push(field);
                }
                source.set_apart(&first)?;
            }
            Ok(())
        })
    }

    /// The same, for fields of which no two are in one record.
    fn set_apart(&mut self, fields: &[&(Path, Option<Value>)]) -> Result<(), EditError> {
        let (text, mut splices, mut awkward) = (self.text().clone(), Vec::new(), Vec::new());
        let mut parsed = None::<Node>;
        for (path, value) in fields {
            let (span, depth) = self.scope(&path.0).ok_or(EditError::NotThere)?;
            parsed.take_if(|root| root.span != span);
            let (root, steps) = (&*parsed.get_or_insert_with(|| self.tree(&span)), &path.0[depth..]);
            let target = Target { text: &text, root, shape: None, steps, depth, before: None };
            match value {
                Some(value) => match target.set(&self.write_value(value, &path.0))? {
                    Plan::Done(own) => splices.extend(own),
                    Plan::Prepare(_) => awkward.push(Edit::Set(path.clone(), value.clone())),
                },
                None if root.find(steps).depth == steps.len() => splices.extend(target.remove(false)?.0),
                None => {}
            }
        }
        self.set_text(splice::apply(&text, splices));
        awkward.into_iter().try_for_each(|edit| self.edit(edit))
    }

    /// Removes those of `keys` that it defines.
    pub fn remove_all(&mut self, keys: &BTreeSet<&AssetKey>) -> Result<(), EditError> {
        if !keys.iter().any(|key| self.defines(key)) {
            return Ok(());
        }
        self.all_or_nothing(|source| {
            let (text, mut lines) = (source.text().clone(), Vec::new());
            let root = source.is_well_formed().then(|| syntax::parse_file(&text).node).ok_or(EditError::BadSyntax)?;
            for &kind in Kind::SECTIONS {
                let items = root.item(kind.section()).into_iter().flat_map(|section| section.value.items());
                let gone = items.filter(|item| keys.contains(&AssetKey::new(kind, item.name().unwrap_or_default())));
                lines
                    .extend(gone.filter(|item| item.comma.is_some()).filter_map(|item| splice::own_lines(&text, item)));
            }
            source.set_text(splice::apply(&text, lines.into_iter().map(|span| (span, String::new())).collect()));
            // Those that share a line with something else.
            let left: Vec<_> = keys.iter().filter(|key| source.defines(key)).collect();
            left.into_iter().try_for_each(|key| source.take(&path_of(key).0, false).map(drop))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_asset_follows_the_name_that_sorts_before_it() {
        let text = |names: &str| {
            let line =
                |name| format!("        {}\"{name}\": (),\n", if name == 'm' { "// Music.\n        " } else { "" });
            format!("(\n    buses: {{\n{}    }},\n)\n", names.chars().map(line).collect::<String>())
        };
        let assets = ["z", "a", "k", "l", "e"].map(|name| (Name::from(name), Value::Record(Vec::new())));
        for (before, after) in [("dfmt", "adefklmtz"), ("tdmf", "atzdemfkl")] {
            let (mut together, mut singly) = (Source::new(text(before)), Source::new(text(before)));
            together.add_all(Kind::Bus, &assets).unwrap();
            for (name, value) in &assets {
                singly.edit(Edit::Set(path_of(&AssetKey::new(Kind::Bus, name.clone())), value.clone())).unwrap();
            }
            assert_eq!([&**together.text(), &**singly.text()], [text(after).as_str(); 2]);
        }
    }

    #[test]
    fn fields_that_are_set_together_give_the_text_that_one_at_a_time_would() {
        let text = "(\n    buses: {\n        \"a\": (volume_db: -1 /* low */, mute: true),\n        \"b\": (),\n    },\n    imports: [(files: \"x\"), (files: \"y\", gain_db: 1)],\n)";
        let bus = |name, field| path_of(&AssetKey::new(Kind::Bus, name)).then(Step::Field(field));
        let rule = |index| Path(vec![Step::Field("imports"), Step::Index(index), Step::Field("gain_db")]);
        let (level, on) = (Some(Value::Number(-6.0)), Some(Value::Bool(true)));
        let fields = [
            (bus("a", "volume_db"), level.clone()),
            (bus("a", "mute"), None),
            (bus("b", "volume_db"), level.clone()),
            (bus("b", "mute"), on),
            (rule(0), level.clone()),
            (rule(1), level),
        ];
        let (mut together, mut singly) = (Source::new(text), Source::new(text));
        together.set_fields(&fields).unwrap();
        for (path, value) in fields {
            singly.edit(value.map_or(Edit::Remove(path.clone()), |value| Edit::Set(path, value))).unwrap();
        }
        assert_eq!(together.text(), singly.text());
        assert!(together.text().contains("(volume_db: -6 /* low */") && !together.assets().buses["a"].mute);
    }

    #[test]
    fn many_at_once_give_the_text_that_one_at_a_time_would() {
        let long = Value::Record(vec![("parent", Value::Text("x".repeat(120)))]);
        let assets = [("a", Value::Record(Vec::new())), ("b\"", long.clone()), ("c", long)];
        let assets = assets.map(|(name, value)| (Name::from(name), value));
        let keys = assets.clone().map(|(name, _)| AssetKey::new(Kind::Bus, name));
        for text in ["", "(\r\n\tbuses: {\r\n\t\t// Old.\r\n\t\t\"old\": (),\r\n\t},\r\n)", "(\n    ducks: {},\n)\n"] {
            let (mut together, mut singly) = (Source::new(text), Source::new(text));
            together.add_all(Kind::Bus, &assets).unwrap();
            for (key, (_, value)) in keys.iter().zip(&assets) {
                singly.edit(Edit::Set(path_of(key), value.clone())).unwrap();
            }
            assert_eq!(together.text(), singly.text());
            together.remove_all(&keys[1..].iter().collect()).unwrap();
            keys[1..].iter().for_each(|key| singly.edit(Edit::Remove(path_of(key))).unwrap());
            assert_eq!(together.text(), singly.text());
        }
        let mut inline = Source::new(r#"(buses: {"old": ()})"#);
        inline.add_all(Kind::Bus, &assets).unwrap();
        assert_eq!(inline.assets().buses.len(), 4);
        inline.remove_all(&keys.iter().collect()).unwrap();
        assert_eq!(Vec::from_iter(inline.keys()), [&AssetKey::new(Kind::Bus, "old")]);
    }
}
