//! An event's nodes, rearranged by dragging, with the playing path lit.

use audiograph_schema::describe::{Path, Shape, Step, Value};
use audiograph_schema::{BlendLayer, Event, Kind, Name, Node, Region, Track, With};
use eframe::egui::{Align2, Rect, Response, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use crate::arrangement::Library;
use crate::context::{Action, Cx};
use crate::import::variations;
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter, words};
use crate::parts::drops::Dragged;
use crate::theme;
use crate::widgets::clipboard::{copy_item, paste_item};
use crate::widgets::controls::{Choice, fitted, focus_ring, pick, pressed};
use crate::widgets::icon::Icon;

const WRAPPERS: [&str; 10] = [
    Node::LOOP,
    Node::WITH,
    Node::RANDOM,
    Node::LAYER,
    Node::SEQUENCE,
    Node::TIMELINE,
    Node::SWITCH,
    Node::BLEND,
    Node::REPEAT,
    Node::CHANCE,
];

/// A node being dragged.
struct Lifted(Path, Value);

struct Tree<'t, 'a> {
    cx: &'t mut Cx<'a>,
    root: Part<'t>,
    depth: usize,
    /// The numbers of the nodes that sound now, as telemetry counts them.
    playing: Vec<u32>,
}

pub fn show(ui: &mut Ui, cx: &mut Cx, event: &Name, root: Part<'_>, path: &Path) {
    let instances = cx.sound.monitor.frame.instances.iter().filter(|instance| instance.event == *event);
    let playing =
        instances.flat_map(|instance| &instance.clips).filter(|clip| clip.mixed).map(|clip| clip.node).collect();
    let Some(play) = root.get(Event::PLAY) else { return };
    ui.spacing_mut().item_spacing.y = 1.0;
    Tree { cx, root, depth: path.0.len(), playing }.node(ui, &path.field(Event::PLAY), play, "", 0, 0);
}

impl<'t> Tree<'t, '_> {
    /// How many nodes this one is in the compiled event.
    fn size(&self, node: Part<'_>) -> u32 {
        match (node.variant(), node.child(&Step::Index(0))) {
            ("", _) => 0,
            (Node::CLIPS, Some(pattern)) => self.cx.built.matching(pattern.text()).len() as u32,
            _ => {
                1 + nodes::children(node, &Path::default()).into_iter().map(|(_, child)| self.size(child)).sum::<u32>()
            }
        }
    }

    fn node(&mut self, ui: &mut Ui, path: &Path, node: Part<'t>, role: &str, level: usize, number: u32) {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW + 2.0));
        if ui.is_rect_visible(rect) {
            let size = self.size(node);
            let lit = self.playing.iter().any(|playing| (number..number + size).contains(playing));
            self.row(ui, rect.with_min_x(rect.left() + 16.0 * level as f32), path, node, role, lit);
        }
        let mut next = number + 1;
        for (inner, child) in nodes::children(node, path) {
            let role = match inner.0.last() {
                Some(Step::Key(label)) => label.to_string(),
                // A segment of music goes by its section, and a region by its track.
                Some(Step::Field(Region::PLAY)) => match &inner.0[path.0.len()..] {
                    [_, Step::Key(label), ..] => label.to_string(),
                    [track @ .., Step::Field(Track::REGIONS), _, _] => node
                        .at(track)
                        .and_then(|track| track.get(Track::NAME))
                        .map_or("", |name| name.text())
                        .to_owned(),
                    _ => "bridge".to_owned(),
                },
                Some(Step::Field(name)) if *name != With::NODE => (*name).to_owned(),
                _ => String::new(),
            };
            self.node(ui, &inner, child, &role, level + 1, next);
            next += self.size(child);
        }
    }

    fn row(&mut self, ui: &mut Ui, rect: Rect, path: &Path, node: Part<'t>, role: &str, lit: bool) {
        let is_empty = nodes::is_empty(node.value);
        let kind = if is_empty { "Empty".to_owned() } else { words::variant(node.variant()) };
        let detail = match (node.variant(), node.child(&Step::Index(0))) {
            _ if is_empty => "Click to choose what plays, or drop audio here".to_owned(),
            (Node::CLIPS, Some(_)) => {
                format!("{} ({})", nodes::detail(node), words::count(self.size(node) as usize, "file"))
            }
            _ => nodes::detail(node),
        };
        let title = [role, &kind, if is_empty { "" } else { &detail }].join(" ").trim().to_owned();
        let response = ui.interact(rect, ui.make_persistent_id(path), Sense::click_and_drag());
        let selected = self.cx.selection.focus.as_ref() == Some(path);
        response.widget_info(|| {
            WidgetInfo::selected(
                Role::TreeItem,
                true,
                selected,
                format!("Node {title}{}", if lit { ", playing" } else { "" }),
            )
        });
        let fill = if selected {
            theme::SELECTED
        } else if response.contains_pointer() {
            theme::CONTROL
        } else {
            theme::CARD
        };
        ui.painter().rect_filled(rect, theme::RADIUS, fill);
        if lit {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::wash(theme::SIGNAL));
            ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 1, theme::SIGNAL);
        }
        let is_wrong = self
            .cx
            .built
            .diagnostics
            .iter()
            .filter_map(|found| found.path.as_ref())
            .any(|at| at == path || at.parent() == *path);
        let colour = if is_wrong {
            theme::ERROR
        } else if is_empty {
            theme::FAINT
        } else {
            theme::BRIGHT
        };
        let mut text = rect.shrink2(vec2(9.0, 0.0)).with_max_x(rect.right() - 44.0);
        for (words, colour) in
            [(role, theme::ACCENT), (&kind, colour), (&detail, if is_empty { theme::FAINT } else { theme::WEAK })]
        {
            if !words.is_empty() && text.width() > 12.0 {
                text.min.x += fitted(ui.painter(), text, Align2::LEFT_CENTER, words, theme::body(), colour) + 8.0;
            }
        }
        focus_ring(ui, &response);
        if response.clicked() && !is_empty {
            self.cx.act(Action::Inspect(path.clone()));
        }
        if let (Node::CLIP, Some(file), true) = (node.variant(), node.child(&Step::Index(0)), response.double_clicked())
        {
            self.cx.select(Kind::Clip, file.text());
        }
        if !is_empty {
            response.dnd_set_drag_payload(Lifted(path.clone(), self.alone(path, node)));
        }
        self.buttons(ui, &response, path, node, &title);
        self.take_drop(ui, &response, path, node);
        response.context_menu(|ui| self.menu(ui, path, node));
    }

    fn buttons(&mut self, ui: &Ui, row: &Response, path: &Path, node: Part<'t>, title: &str) {
        let (assets, end) = (self.cx.assets(), row.rect.with_min_x(row.rect.right() - 42.0).shrink(2.0));
        let (add, remove) = end.split_left_right_at_fraction(0.5);
        let removal = nodes::removal(self.root, self.depth, path);
        let can_go = !nodes::is_empty(node.value) || matches!(removal, Edit::Remove(_)) && *node.value != Value::Unset;
        if can_go && Icon::Remove.button_at(ui, remove, row.id.with("remove"), &format!("Remove {title}")).clicked() {
            self.cx.gesture(removal);
        }
        let Some(place) = nodes::add_to(node, path, nodes::empty(), assets) else {
            let is_looped = (self.depth..path.0.len()).any(|end| {
                self.root
                    .at(&path.0[self.depth..end])
                    .is_some_and(|it| matches!(it.variant(), Node::LOOP | Node::MUSIC))
            });
            let looped = (node.variant() == Node::CLIP && !is_looped)
                .then(|| nodes::container(Node::LOOP, vec![node.value.clone()], assets));
            if let Some(looped) = looped.flatten()
                && Icon::Loop.button_at(ui, add, row.id.with("loop"), &format!("Loop {title}")).clicked()
            {
                self.cx.gesture(Edit::Set(path.clone(), looped));
            }
            return;
        };
        let kinds = nodes::kinds().variants.iter().filter(|variant| !variant.name.starts_with(Node::CLIP));
        let button = Icon::Add.button_at(ui, add, row.id.with("add"), &format!("Add to {title}"));
        let button = if row.clicked() && nodes::is_empty(node.value) { pressed(button) } else { button };
        let picked = pick(&button, false, || {
            let kinds = kinds.clone().map(|variant| Choice { name: words::variant(variant.name), about: variant.doc });
            kinds.chain(crate::parts::audio::audio_choices(self.cx)).collect()
        });
        let Some(picked) = picked else { return };
        let new = match kinds.clone().find(|variant| words::variant(variant.name) == picked) {
            Some(variant) => starter::variant(nodes::kinds(), variant.name, assets),
            None if picked.contains('*') && nodes::picks_one(node.variant()) => variations::clips(&picked),
            None => crate::parts::audio::audio_node(&picked),
        };
        let is_kind = !picked.contains('.');
        self.cx.actions.extend(nodes::add_to(node, path, new, assets).map(|edit| Action::Edit(vec![edit])));
        if is_kind {
            let inner = if node.variant() == Node::BLEND && matches!(place, Edit::Insert(..)) {
                place.path().field(BlendLayer::NODE)
            } else {
                place.path().clone()
            };
            self.cx.act(Action::Inspect(inner));
        }
    }

    fn menu(&mut self, ui: &mut Ui, path: &Path, node: Part<'t>) {
        ui.menu_button("Wrap in", |ui| {
            for kind in WRAPPERS {
                let inner = if nodes::has_list(kind) { node.value.clone() } else { self.alone(path, node) };
                if let Some(wrapped) = nodes::container(kind, vec![inner], self.cx.assets())
                    && ui.button(words::variant(kind)).clicked()
                {
                    self.cx.gesture(Edit::Set(path.clone(), wrapped));
                    self.cx.act(Action::Inspect(path.clone()));
                }
            }
        });
        if let [(_, only)] = &nodes::children(node, path)[..]
            && only.variant() != Node::CLIPS
            && ui.button("Unwrap").clicked()
        {
            self.cx.gesture(Edit::Set(path.clone(), only.value.clone()));
        }
        if self.place_in_list(path).is_some() && ui.button("Duplicate").clicked() {
            self.cx.gesture(Edit::Insert(path.clone(), node.value.clone()));
        }
        ui.separator();
        copy_item(ui, Node::TYPE, &self.alone(path, node));
        if let Some(new) = paste_item(ui, Node::TYPE, "Paste in its place") {
            self.cx.gesture(Edit::Set(path.clone(), new));
        }
        let assets = self.cx.assets();
        if !nodes::is_empty(node.value)
            && nodes::add_to(node, path, nodes::empty(), assets).is_some()
            && let Some(edit) =
                paste_item(ui, Node::TYPE, "Paste inside").and_then(|new| nodes::add_to(node, path, new, assets))
        {
            self.cx.gesture(edit);
        }
    }

    fn alone(&self, path: &Path, node: Part<'_>) -> Value {
        nodes::standing_alone(self.root, path, node, self.cx.assets())
    }

    fn place_in_list(&self, path: &Path) -> Option<usize> {
        let holder = self.root.at(&path.parent().0[self.depth..])?;
        path.last_index().filter(|_| matches!(holder.shape, Shape::List(_)))
    }

    /// The edges of a row put a node beside it, and the middle puts one inside it.
    fn take_drop(&mut self, ui: &Ui, row: &Response, path: &Path, node: Part<'t>) {
        let lifted = row.dnd_hover_payload::<Lifted>().filter(|lifted| !path.is_within(&lifted.0));
        let Some(new) = lifted
            .as_ref()
            .map(|lifted| lifted.1.clone())
            .or_else(|| self.node_for(&row.dnd_hover_payload::<Dragged>()?.0))
        else {
            return;
        };
        let height =
            ui.input(|i| i.pointer.interact_pos()).map_or(0.5, |at| (at.y - row.rect.top()) / row.rect.height());
        let inside = nodes::add_to(node, path, new.clone(), self.cx.assets());
        let edit = match (self.place_in_list(path), inside) {
            (beside, Some(edit)) if beside.is_none() || (0.25..0.75).contains(&height) => {
                ui.painter().rect_stroke(row.rect, theme::RADIUS, theme::thick(theme::ACCENT), StrokeKind::Inside);
                edit
            }
            (Some(index), _) => {
                ui.painter().hline(
                    row.rect.x_range(),
                    if height < 0.5 { row.rect.top() } else { row.rect.bottom() },
                    theme::thick(theme::ACCENT),
                );
                Edit::Insert(path.parent().index(index + usize::from(height >= 0.5)), new)
            }
            // Audio dropped on a lone clip plays together with it.
            (None, _) if lifted.is_none() => {
                ui.painter().rect_stroke(row.rect, theme::RADIUS, theme::thick(theme::ACCENT), StrokeKind::Inside);
                let Some(layer) = nodes::container(Node::LAYER, vec![node.value.clone(), new], self.cx.assets()) else {
                    return;
                };
                Edit::Set(path.clone(), layer)
            }
            (None, _) => return,
        };
        if ui.input(|i| i.pointer.any_released()) {
            let removal = lifted.map(|lifted| nodes::removal(self.root, self.depth, &lifted.0));
            self.cx
                .act(Action::Gesture(removal.map_or(vec![edit.clone()], |removal| nodes::relocation(removal, edit))));
        }
    }

    /// The node that plays what was dragged from the browser.
    fn node_for(&self, subjects: &[Subject]) -> Option<Value> {
        let node = |key: &audiograph_schema::AssetKey| {
            let kinds = [(Kind::Clip, Node::CLIP), (Kind::Event, Node::POST), (Kind::Snapshot, Node::SNAPSHOT)];
            let (_, variant) = kinds.into_iter().find(|(kind, _)| *kind == key.kind)?;
            Some(Value::Variant(variant, Some(Box::new(Value::Text(key.name.to_string())))))
        };
        let mut all: Vec<_> = subjects.iter().filter_map(Subject::key).filter_map(node).collect();
        if all.len() > 1 { Some(variations::one_of(all)) } else { all.pop() }
    }
}
