//! Where the panels go.

use eframe::egui::{Align2, CentralPanel, DragAndDrop, Id, LayerId, Order, Panel, RichText, Ui, vec2};

use super::bars;
use super::settings::Settings;
use super::views::Views;
use super::workspace::Workspace;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::words;
use crate::panels::Panel as _;
use crate::parts::drops::Dragged;
use crate::view::{Drawer, View};
use crate::widgets::controls::{Choice, caption, drop_down, pick, primary, region, tab, trailing};
use crate::widgets::icon::Icon;
use crate::{inspector, theme};

pub fn project(
    ui: &mut Ui,
    workspace: &mut Workspace,
    settings: &mut Settings,
    saving: Option<(f32, String)>,
    actions: &mut Vec<Action>,
) {
    let (notice, progress, comparing) =
        (workspace.notice.clone(), saving.or(workspace.progress()), workspace.comparing);
    workspace.views.banks.folder = settings.bank_folder(workspace.document.root());
    let (mut cx, views) = workspace.split(actions);
    let cx = &mut cx;
    let bar = theme::panel_frame().inner_margin(vec2(8.0, 3.0));
    Panel::top("menus").frame(bar).show(ui, |ui| bars::menus(ui, cx, &settings.recent, comparing));
    Panel::bottom("status").frame(bar).show(ui, |ui| bars::status(ui, cx, &notice, progress));

    let (width, height) = ui.available_size().into();
    let left = Panel::left("browser")
        .frame(theme::panel_frame())
        .default_size(settings.browser_width)
        .size_range(150.0..=(width * 0.3).max(150.0));
    settings.browser_width = left.show(ui, |ui| contained(ui, |ui| views.browser.show(ui, cx))).response.rect.width();
    let right = Panel::right("inspector")
        .frame(theme::panel_frame())
        .default_size(settings.inspector_width)
        .size_range(260.0..=(width * 0.45).max(260.0));
    settings.inspector_width = right.show(ui, |ui| contained(ui, |ui| inspector::show(ui, cx))).response.rect.width();

    if views.is_folded {
        Panel::bottom("folded drawer").frame(bar).resizable(false).show(ui, |ui| drawer_tabs(ui, cx, views));
    } else {
        let drawer = Panel::bottom("drawer")
            .frame(bar)
            .resizable(true)
            .default_size(settings.drawer_height)
            .size_range(34.0..=(height * 0.7).max(34.0));
        let drawer = drawer.show(ui, |ui| {
            contained(ui, |ui| {
                drawer_tabs(ui, cx, views);
                views.beneath().show(ui, cx);
            });
        });
        settings.drawer_height = drawer.response.rect.height();
    }

    Panel::top("views").frame(bar).show(ui, |ui| view_tabs(ui, cx, views));
    let canvas = theme::panel_frame().fill(theme::CANVAS);
    if let Some(view) = views.beside {
        let widths = 200.0..=(ui.available_width() - 200.0).max(200.0);
        let pane = Panel::right("beside").frame(canvas).default_size(settings.beside_width).size_range(widths);
        let pane = pane.show(ui, |ui| {
            contained(ui, |ui| {
                pane_heading(ui, cx, view);
                ui.push_id(view as u8, |ui| contained(ui, |ui| views.panel(view).show(ui, cx)));
            });
        });
        settings.beside_width = pane.response.rect.width();
    }
    CentralPanel::default().frame(canvas).show(ui, |ui| {
        let view = views.view;
        ui.push_id(view as u8, |ui| contained(ui, |ui| views.panel(view).show(ui, cx)));
    });
    views.end_frame();
    settings.beside = views.beside;
    settings.is_drawer_folded = views.is_folded;
    drag_hints(ui);
}

fn view_tabs(ui: &mut Ui, cx: &mut Cx, views: &Views) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        for view in View::TABS.iter().copied().chain(Some(views.view).filter(|view| !View::TABS.contains(view))) {
            let keys = Command::Show(view).shortcut_text(ui);
            let response = tab(ui, &format!("{view:?}"), views.shows(view));
            response.context_menu(|ui| crate::parts::menus::menu_items(ui, cx, &[Command::Beside(view)]));
            if if keys.is_empty() { response } else { response.on_hover_text(keys) }.clicked() {
                cx.command(Command::Show(view));
            }
        }
        if views.beside.is_none() && Icon::Split.button(ui, "Put a second view beside this one").clicked() {
            cx.command(Command::Beside(if views.view == View::Mixer { View::Events } else { View::Mixer }));
        }
    });
}

fn pane_heading(ui: &mut Ui, cx: &mut Cx, shown: View) {
    ui.horizontal(|ui| {
        let title = |view: View| format!("{view:?}");
        let all = || View::ALL.iter().copied();
        let button = drop_down(ui, "Second view", &title(shown), theme::BRIGHT, 110.0);
        let picked = pick(&button, false, || all().map(title).map(Choice::from).collect());
        all().filter(|view| picked == Some(title(*view))).for_each(|view| cx.command(Command::Beside(view)));
        if trailing(ui, |ui| Icon::Remove.button(ui, &Command::Unsplit.title())).clicked() {
            cx.command(Command::Unsplit);
        }
    });
}

fn drawer_tabs(ui: &mut Ui, cx: &Cx, views: &mut Views) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for drawer in Drawer::TABS {
            let count = Some(cx.built.diagnostics.len()).filter(|&count| drawer == Drawer::Problems && count > 0);
            let title = count.map_or(format!("{drawer:?}"), |count| format!("{drawer:?} ({count})"));
            if tab(ui, &title, views.drawer == drawer && !views.is_folded).clicked() {
                views.open(drawer);
            }
        }
        if !views.is_folded && Icon::Down.button(ui, "Fold the drawer").clicked() {
            views.is_folded = true;
        }
    });
}

/// Gives `contents` all of a panel and no more, so that nothing in it can push the panel wider.
fn contained(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(ui.available_size());
    contents(&mut region(ui, rect, "contents", *ui.layout()));
}

fn drag_hints(ui: &Ui) {
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::unique("drag hint")));
    if let (Some(dragged), Some(at)) = (DragAndDrop::payload::<Dragged>(ui.ctx()), ui.ctx().pointer_latest_pos()) {
        let text = if let [only] = &dragged.0[..] { only.to_string() } else { words::count(dragged.0.len(), "asset") };
        painter.text(at + vec2(14.0, 4.0), Align2::LEFT_TOP, text, theme::body(), theme::ACCENT);
    }
    if ui.input(|i| !i.raw.hovered_files.is_empty()) {
        let window = ui.ctx().content_rect();
        painter.rect_filled(window, 0, theme::WELL.gamma_multiply(0.8));
        painter.text(
            window.center(),
            Align2::CENTER_CENTER,
            "Drop to import",
            eframe::egui::FontId::proportional(24.0),
            theme::ACCENT,
        );
    }
}

pub fn welcome(ui: &mut Ui, settings: &Settings, is_opening: bool, actions: &mut Vec<Action>) {
    CentralPanel::default().frame(theme::panel_frame().fill(theme::CANVAS)).show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(ui.available_height() * 0.25);
            ui.label(RichText::new("Audiograph").size(32.0).color(theme::BRIGHT));
            if is_opening {
                ui.weak("Opening the project…");
                actions.extend(ui.button("Open another…").clicked().then_some(Action::Command(Command::OpenProject)));
                return;
            }
            ui.weak("A project is a folder of sounds and of the text files that describe them.");
            ui.add_space(16.0);
            ui.spacing_mut().button_padding = vec2(24.0, 6.0);
            actions.extend(primary(ui, "New project…").clicked().then_some(Action::Command(Command::NewProject)));
            actions.extend(ui.button("Open project…").clicked().then_some(Action::Command(Command::OpenProject)));
            ui.add_space(16.0);
            if !settings.recent.is_empty() {
                caption(ui, "Recent");
            }
            for path in &settings.recent {
                actions
                    .extend(ui.link(path.display().to_string()).clicked().then(|| Action::OpenProject(path.clone())));
            }
        });
    });
}
