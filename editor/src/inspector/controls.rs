//! The control for each shape of value.

use audiograph_schema::describe::{Choice as Variants, Describe, Path, Shape, Step, Value};
use audiograph_schema::{
    AssetKey, Assets, BlendLayer, Builtin, Bus, Condition, Curve, Event, Kind, LabelParameter, Name, Node, Region,
    Reverb, Track,
};
use eframe::egui::{Button, Checkbox, Label, RichText, Ui};

use super::form::Form;
use super::pages::is_page;
use super::{others, refit};
use crate::arrangement::{plain, ratio, titles};
use crate::context::Action;
use crate::figures;
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter, typed, words};
use crate::theme;
use crate::widgets::controls::{Choice, committed_text, drop_down, latch, pick, pick_variant};
use crate::widgets::icon::Icon;
use crate::widgets::number::{MIXED, Measure, number, number_or_mixed};

impl<'f> Form<'f, '_> {
    pub fn control(&mut self, ui: &mut Ui, path: &Path, part: Part<'f>, name: &str) {
        ui.spacing_mut().item_spacing.x = 3.0;
        let width = ui.available_width();
        match (part.shape, part.value) {
            (Shape::Ref(kind), _) => self.reference(ui, path, part, name, kind),
            (Shape::Text, _) => self.text(ui, path, part, name),
            (_, value) if is_page(part) && name != "Kind" && *value != Value::Unset => {
                self.page_link(ui, path, part, name)
            }
            (Shape::Choice(choice), _) => self.choice(ui, path, part, name, choice),
            (_, Value::Unset) => {
                let button = Button::new(
                    RichText::new(if self.is_mixed(path, Value::clone) { MIXED } else { "Not set" })
                        .color(theme::FAINT),
                )
                .fill(theme::CARD);
                if ui
                    .add_sized([width, 20.0], button)
                    .accessible_name(format!("Set {name}"))
                    .on_hover_text("Click to set")
                    .clicked()
                {
                    self.cx.edit(Edit::Set(path.clone(), starter::value(part.shape, part.field, self.cx.assets())));
                }
            }
            (_, &Value::Bool(mut on)) => {
                let is_mixed = self.is_mixed(path, Value::clone);
                if ui.add(Checkbox::without_text(&mut on).indeterminate(is_mixed)).accessible_name(name).changed() {
                    self.cx.edit(Edit::Set(path.clone(), Value::Bool(on)));
                }
            }
            (Shape::Range, _) => self.range(ui, path, part, name),
            (_, Value::Number(_)) => self.number(ui, path, part, name, width),
            (Shape::Tuple(count, _), _) => {
                for (step, item) in part.children() {
                    let width = (width - 3.0 * (count - 1) as f32) / count as f32;
                    self.number(ui, &path.then(step.clone()), item, &format!("{name} {}", words::step(&step)), width);
                }
            }
            (Shape::Shorthand(_), _) => {
                if let Some((step, first)) = part.children().into_iter().next() {
                    self.control(ui, &path.then(step), first, name);
                }
            }
            (Shape::List(_) | Shape::Map(..), _) => self.collection(ui, path, part, name),
            _ => drop(ui.add(Label::new(RichText::new(words::summary(part.value)).weak()).truncate())),
        }
    }

    fn number(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str, width: f32) {
        let mut measure = Measure::of(part.field, matches!(part.shape, Shape::Integer));
        // The two numbers of a point have different units, and a row of three has no room for one.
        if width < 64.0
            || path.0.len() > self.depth + 1
                && self.part(&path.parent().parent()).is_some_and(figures::points::is_points)
        {
            measure.unit = "";
        }
        let (value, is_mixed) = (part.value.as_number().unwrap_or_default(), self.is_mixed(path, Value::clone));
        let is_share = part.field.is_some_and(|field| matches!(field.name, Reverb::WET | Reverb::DRY));
        let scale = if is_share { 100.0 } else { 1.0 };
        if is_share {
            measure = Measure::new("%", measure.min * scale, measure.max * scale);
        }
        if let (_, Some(new)) = number_or_mixed(ui, name, value * scale, is_mixed, measure, width) {
            let new = if is_share { Value::from_f32((new / scale) as f32) } else { Value::Number(new) };
            self.cx.edit(Edit::Set(path.clone(), new));
        }
    }

    fn range(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str) {
        let (measure, width) = (Measure::of(part.field, false), ui.available_width() - 23.0);
        let ends: Vec<f64> = part.children().iter().filter_map(|(_, end)| end.value.as_number()).collect();
        let pair = |low: f64, high: f64| {
            if low < high { Value::Tuple(vec![Value::Number(low), Value::Number(high)]) } else { Value::Number(low) }
        };
        let toggled = if let [low, high] = ends[..] {
            let new_low =
                number(ui, &format!("{name} least"), low, Measure { max: high, ..measure }, width / 2.0 - 1.5).1;
            let new_high =
                number(ui, &format!("{name} greatest"), high, Measure { min: low, ..measure }, width / 2.0 - 1.5).1;
            if new_low.or(new_high).is_some() {
                self.cx.edit(Edit::Set(path.clone(), pair(new_low.unwrap_or(low), new_high.unwrap_or(high))));
            }
            Value::Number(measure.tidy((low + high) / 2.0))
        } else {
            self.number(ui, path, part, name, width);
            let middle = part.value.as_number().unwrap_or_default();
            let spread = if measure.unit == "ms" { (middle * 0.2).max(20.0) } else { (middle.abs() * 0.1).max(1.0) };
            pair(measure.tidy(middle - spread), measure.tidy(middle + spread))
        };
        if latch(ui, 20.0, "±", &format!("Randomise {name}"), !ends.is_empty(), theme::ACCENT).clicked() {
            self.cx.edit(Edit::Set(path.clone(), toggled));
        }
    }

    fn text(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str) {
        let is_file = part.field.is_some_and(|field| field.is_file);
        let known = if is_file { Vec::new() } else { self.suggestions(path, false) };
        let (width, is_mixed) = (ui.available_width(), self.is_mixed(path, Value::clone));
        let (text, hint) = if is_mixed { ("", MIXED) } else { (part.text(), "Not set") };
        let typed = if known.is_empty() {
            let typed = committed_text(
                ui,
                name,
                text,
                if part.optional || is_mixed { hint } else { "" },
                width - if is_file { 29.0 } else { 8.0 },
            );
            let browse = is_file.then(|| Icon::Down.button(ui, &format!("Choose {name}")));
            typed.or(browse.and_then(|browse| pick(&browse, false, || self.files(path))))
        } else {
            let shown = if text.is_empty() { hint } else { text };
            let button = drop_down(ui, name, shown, if text.is_empty() { theme::FAINT } else { theme::TEXT }, width);
            pick(&button, true, || known.into_iter().map(Choice::from).collect())
        };
        if let (
            Some(new),
            [Step::Field(Assets::PARAMETERS), Step::Key(parameter), Step::Field(LabelParameter::OF), _],
        ) = (&typed, &path.0[..])
        {
            self.cx.act(Action::RenameLabel {
                parameter: parameter.clone(),
                old: part.text().into(),
                new: new.clone(),
            });
        } else if let Some(text) = typed {
            let value = if text.is_empty() && part.optional { Value::Unset } else { Value::Text(text) };
            self.cx.edit(Edit::Set(path.clone(), value));
        }
    }

    fn reference(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str, kind: Kind) {
        let target = AssetKey::new(kind, part.text());
        let exists = self.cx.document.contains(&target) || self.cx.built.content.contains(kind, part.text());
        let exists = exists && !self.is_cell;
        let is_layer = |holder: Part<'_>| {
            holder.variant() == Node::WITH || matches!(holder.type_name(), Track::TYPE | Region::TYPE)
        };
        let (shown, colour) = match part.text() {
            _ if self.is_mixed(path, Value::clone) => (MIXED, theme::TEXT),
            "" if kind == Kind::Bus && self.part(&path.parent()).is_some_and(is_layer) => ("The event's", theme::FAINT),
            "" if part.optional
                && kind == Kind::Bus
                && matches!(path.0[self.depth..], [Step::Field(Event::BUS | Bus::PARENT)]) =>
            {
                ("master", theme::FAINT)
            }
            "" if part.optional => ("None", theme::FAINT),
            "" => ("Choose…", theme::WARNING),
            file if kind == Kind::Clip => (words::file_name(file), theme::TEXT),
            text => (text, theme::TEXT),
        };
        let button = drop_down(ui, name, shown, colour, ui.available_width() - if exists { 21.0 } else { 0.0 });
        if let Some(chosen) = self.pick_asset(&button, path, kind) {
            let holder = self.part(&path.parent()).map_or("", |holder| holder.variant());
            let is_spent = chosen != part.text() && self.cx.document.is_stand_in(&target, holder);
            self.set_refitting(path, Value::Text(chosen));
            if is_spent {
                self.cx.edit(Edit::Remove(Subject::Asset(target.clone()).path()));
            }
        }
        if exists && Icon::Go.button(ui, &format!("Go to {target}")).clicked() {
            self.cx.act(Action::Select(vec![Subject::Asset(target)]));
        }
    }

    /// Offers the assets of a kind. A name that is typed and does not exist yet is created.
    fn pick_asset(&mut self, button: &eframe::egui::Response, path: &Path, kind: Kind) -> Option<String> {
        let holder = self.part(&path.parent());
        let chosen = pick(button, kind != Kind::Clip, || {
            let mut names =
                if kind == Kind::Clip { self.cx.built.audio_files.to_vec() } else { self.cx.document.names(kind) };
            let reads =
                |it: Part<'_>| matches!(it.type_name(), Curve::TYPE | Condition::TYPE) || it.variant() == Node::BLEND;
            if kind == Kind::Parameter && holder.is_some_and(reads) {
                names.extend(Builtin::NAMES.iter().filter(|name| !name.contains(':')).map(|&name| name.into()));
                names.extend(self.cx.document.names(Kind::Bus).iter().map(|bus| format!("@level:{bus}").into()));
            }
            let built_in = kind.built_in().map(Name::from).filter(|name| !names.contains(name));
            names.iter().cloned().chain(built_in).map(|name| name.as_str().into()).collect()
        })?;
        let key = AssetKey::new(kind, chosen.as_str());
        if kind != Kind::Clip && kind.built_in().all(|name| name != chosen) && self.cx.document.check_name(&key).is_ok()
        {
            let value = starter::asset_for(kind, holder.map_or("", |holder| holder.variant()), self.cx.assets());
            self.cx.act(Action::Create(key, value));
        }
        Some(chosen)
    }

    fn set_refitting(&mut self, path: &Path, value: Value) {
        self.cx.act(Action::Edit(refit::set(self.part(&path.parent()), path, value, self.cx.assets())));
    }

    fn choice(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str, choice: &'static Variants) {
        let is_mixed = self.is_mixed(path, others::variant);
        let (shown, colour) = match part.variant() {
            _ if is_mixed => (MIXED.to_owned(), theme::TEXT),
            "" => ("Not set".to_owned(), theme::FAINT),
            variant => (words::variant(variant), theme::TEXT),
        };
        let button = drop_down(ui, name, &shown, colour, ui.available_width());
        let speed =
            ratio(self.root.value.child(&Step::Field(Event::PITCH_ST)).and_then(Value::as_number).unwrap_or(0.0));
        match pick_variant(&button, choice) {
            Some("Timeline")
                if let Some(timeline) =
                    typed(part.value).and_then(|it| plain::as_timeline(&it, speed, self.cx.built)) =>
            {
                self.cx.edit(Edit::Set(path.clone(), timeline.to_value()));
            }
            Some(variant) if variant != part.variant() || nodes::is_empty(part.value) => {
                let convert = if part.is_node() { nodes::converted } else { starter::converted };
                self.set_refitting(path, convert(part, variant, self.cx.assets()));
            }
            Some(_) if is_mixed => self.cx.edit(Edit::Set(path.clone(), part.value.clone())),
            _ => {}
        }
    }

    fn page_link(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str) {
        let played =
            part.get(Region::PLAY).filter(|_| part.type_name() == Region::TYPE).and_then(|play| typed(play.value));
        let title = if part.is_node() && nodes::is_empty(part.value) {
            "Empty".to_owned()
        } else if let Some(node) = played {
            titles::node(&node, self.cx.built)
        } else {
            format!(
                "{} {}",
                words::variant(if part.variant().is_empty() { part.type_name() } else { part.variant() }),
                nodes::detail(part)
            )
        };
        let button = Button::new(title.trim()).right_text("›").truncate().min_size([ui.available_width(), 20.0].into());
        if ui.add(button).accessible_name(format!("Open {name}")).clicked() {
            self.cx.act(Action::Inspect(path.clone()));
        }
    }

    fn collection(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, name: &str) {
        let add = Icon::Add.button(ui, &format!("Add to {name}"));
        let (count, assets) = (part.children().len(), self.cx.assets());
        let summary = match count {
            _ if self.is_mixed(path, Value::clone) => MIXED.to_owned(),
            0 => "None".to_owned(),
            _ => words::count(count, if figures::points::is_points(part) { "point" } else { "item" }),
        };
        ui.label(RichText::new(summary).color(if count == 0 { theme::FAINT } else { theme::WEAK }));
        let (Some(item), end) = (part.item_shape(), path.index(count)) else { return };
        let fresh = || starter::value(item, part.field, assets);
        let edit = match (part.shape, item) {
            (Shape::Map(key, _), _) => {
                let key = match key() {
                    Shape::Ref(kind) => self.pick_asset(&add, path, kind),
                    _ => pick(&add, true, || self.suggestions(path, true).into_iter().map(Choice::from).collect()),
                };
                let key = key.filter(|key| part.child(&Step::Key(key.as_str().into())).is_none());
                key.map(|key| path.key(key))
                    .map(|entry| Edit::Set(entry.clone(), self.current_setting(&entry).unwrap_or_else(fresh)))
            }
            (_, Shape::Ref(kind)) => self.pick_asset(&add, path, kind).map(|name| Edit::Insert(end, Value::Text(name))),
            (_, Shape::Text) => {
                let is_file = part.field.is_some_and(|field| field.is_file);
                let known = || {
                    if is_file {
                        self.files(path)
                    } else {
                        self.suggestions(&end, false).into_iter().map(Choice::from).collect()
                    }
                };
                pick(&add, true, known).map(|text| Edit::Insert(end, Value::Text(text)))
            }
            (_, Shape::Choice(choice)) => {
                let new = pick_variant(&add, choice).map(|name| starter::variant(choice, name, assets));
                let is_held_open = *part.value == Value::List(vec![nodes::empty()]);
                new.map(|new| if is_held_open { Edit::Set(path.index(0), new) } else { Edit::Insert(end, new) })
            }
            _ if !add.clicked() => None,
            _ if figures::points::is_points(part) => Some(figures::points::one_more(path, part, self.root)),
            (_, Shape::Record(record)) if record.name == BlendLayer::TYPE => {
                self.part(&path.parent()).and_then(|blend| nodes::append(blend, &path.parent(), nodes::empty(), assets))
            }
            _ => Some(Edit::Insert(end, fresh())),
        };
        if let Some(edit) = edit {
            ui.data_mut(|d| d.remove::<bool>(super::form::fold_id(path)));
            let label = self.new_label(edit.path(), count == 0);
            self.cx.act(Action::Edit([edit].into_iter().chain(label).collect()));
        }
    }
}
