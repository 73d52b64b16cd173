//! One event: its timeline, with its nodes beside that and its blends and curves beneath.

mod blend;
mod curves;
mod tree;

use audiograph_schema::describe::Value;
use audiograph_schema::{Event, Kind, Name, Node};
use eframe::egui::{Align, Layout, ScrollArea, Ui};

use super::Panel;
use crate::command::Command;
use crate::context::Cx;
use crate::model::{Part, PathExt, Subject};
use crate::parts::audition;
use crate::parts::{bounce_button, pane};
use crate::theme;
use crate::timeline::{Host, Timeline, transport};
use crate::view::View;
use crate::widgets::controls::{caption, empty_state, latch, region, trailing};

const NODES_WIDTH: f32 = 270.0;
/// A view that is this large has room for the nodes, and for the curves, without being asked.
const ROOMY: [f32; 2] = [900.0, 620.0];
/// A blend is most of what its event is, and is shown from this height on.
const ROOM_FOR_BLEND: f32 = 500.0;

#[derive(Default)]
pub struct Events {
    /// The event on show, and whether it was a timeline when it came. Its nodes stay if a drag makes it one.
    shown: Option<(Name, bool)>,
    /// What the designer has chosen, if they have.
    shows_nodes: Option<bool>,
    shows_curves: Option<bool>,
    timeline: Timeline,
}

impl Panel for Events {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let made = cx.selection.last(Kind::Event).filter(|&name| cx.built.content.assets.events.contains_key(name));
        let Some(name) = made.cloned().or(cx.current(Kind::Event)) else {
            let advice = "Drop audio files or folders on this window. Each becomes an event, and numbered takes become one that picks at random.";
            if empty_state(ui, "No events yet", advice, Some("Import audio")) {
                cx.command(Command::Import);
            }
            return;
        };
        let (subject, play) = (Subject::asset(Kind::Event, name.clone()), cx.document.play(&name));
        let (value, path) = (cx.document.value(&subject).unwrap_or(Value::Unset), subject.path());
        let root = Part::new(&value, subject.shape(), None);
        let figures = curves::gather(root, &path);
        self.shown.take_if(|(shown, _)| *shown != name);
        let (_, was_timeline) = self.shown.get_or_insert((name.clone(), matches!(play, Some(Node::Timeline(_)))));
        let (is_wide, is_tall) = (ui.available_width() >= ROOMY[0], ui.available_height() >= ROOMY[1]);
        let has_nodes = self.shows_nodes.unwrap_or(is_wide && !*was_timeline);
        let has_blend =
            ui.available_height() >= ROOM_FOR_BLEND && figures.iter().any(|(_, part)| curves::is_blend(*part));
        let has_curves = self.shows_curves.unwrap_or(has_blend || is_tall && !figures.is_empty());
        let playhead_ms = cx.sound.followed(&name).map(|it| f64::from(it.cursor_s.unwrap_or(it.age_s)) * 1000.0);
        ui.horizontal(|ui| {
            transport::show(ui, cx, &name, playhead_ms);
            crate::parts::chooser(ui, cx, Kind::Event, &name);
            trailing(ui, |ui| self.switches(ui, cx, &name, [has_nodes, has_curves]));
        });
        audition::sliders(ui, cx, &name, None);
        if value == Value::Unset {
            let advice = "Select the event with a * in its name to change all that it makes.";
            empty_state(ui, "A pattern makes this event", advice, None);
            return;
        }
        let mut area = ui.available_rect_before_wrap();
        if has_nodes {
            let side = area.with_min_x(area.right() - NODES_WIDTH.min(area.width() / 2.0));
            area.max.x = side.left() - theme::GAP;
            let pane = &mut pane(ui, side, "nodes");
            caption(pane, "Nodes");
            ScrollArea::vertical()
                .id_salt(&name)
                .auto_shrink(false)
                .show(pane, |ui| tree::show(ui, cx, &name, root, &path));
        }
        if has_curves {
            let beneath =
                area.with_min_y(area.bottom() - curves::HEIGHT.max(area.height() / 4.0).min(area.height() / 2.0));
            area.max.y = beneath.top() - theme::GAP;
            curves::show(&mut pane(ui, beneath, "curves"), cx, &name, root, &path, &figures);
        }
        let ui = &mut region(ui, area, "timeline", Layout::top_down(Align::Min));
        if let Some(Node::Music(_)) = play {
            let advice = "Its stems, sections and transitions are in the Music view.";
            if empty_state(ui, "A piece of music", advice, Some("Show its sections and transitions")) {
                cx.command(Command::Show(View::Music));
            }
        } else {
            self.timeline.show(
                ui,
                cx,
                Host { event: &name, root: path.field(Event::PLAY), lead_ms: Some(0.0), bars: None, playhead_ms },
            );
        }
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Event]
    }

    fn timeline(&mut self) -> Option<&mut Timeline> {
        Some(&mut self.timeline)
    }
}

impl Events {
    /// From the right-hand end of the toolbar.
    fn switches(&mut self, ui: &mut Ui, cx: &mut Cx, event: &Name, [has_nodes, has_curves]: [bool; 2]) {
        ui.spacing_mut().item_spacing.x = 3.0;
        if latch(ui, 52.0, "Nodes", "Show the nodes", has_nodes, theme::ACCENT).clicked() {
            self.shows_nodes = Some(!has_nodes);
        }
        if latch(ui, 56.0, "Curves", "Show the blends and curves", has_curves, theme::ACCENT).clicked() {
            self.shows_curves = Some(!has_curves);
        }
        bounce_button(ui, cx);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| crate::parts::explain::last_audition(ui, cx, event));
    }
}
