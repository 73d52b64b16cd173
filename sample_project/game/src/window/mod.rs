//! The window: controls in, picture out.

mod menu;
mod scene;

use std::time::Duration;

use eframe::egui::{self, Align2, Color32, Key, RichText, Ui, Vec2};
use menu::Menu;
use scene::Scene;

use crate::{Game, world::Controls};

const HELP: &str = "WASD walk  ·  mouse aims  ·  click or Space fires  ·  H headphones  ·  N night mode  ·  Esc menu";

struct Window<'a> {
    game: &'a mut Game,
    menu: Menu,
}

/// Plays until the window is closed.
pub fn run(game: &mut Game) -> eframe::Result {
    let viewport = egui::ViewportBuilder::default().with_inner_size([936.0, 676.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let window = Box::new(Window { game, menu: Menu::default() });
    eframe::run_native(
        "Sample game",
        options,
        Box::new(|created| {
            created.egui_ctx.set_theme(egui::Theme::Dark);
            Ok(window)
        }),
    )
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        egui::Panel::bottom("status").show(ui, |ui| self.status_bar(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let scene = Scene::new(&ui.painter_at(ui.max_rect()));
            let controls = self.read_controls(ui, &scene);
            self.game.frame(controls, ui.input(|input| input.unstable_dt).min(0.1));
            scene.draw(&self.game.world);
        });
        self.subtitles(ui.ctx());
        if self.game.settings.paused {
            self.menu.show(ui.ctx(), &mut self.game.settings, self.game.audio.engine.output());
        }
        ui.ctx().request_repaint_after(Duration::from_millis(16));
    }
}

impl Window<'_> {
    fn read_controls(&mut self, ui: &Ui, scene: &Scene) -> Controls {
        if ui.input(|input| input.key_pressed(Key::F5)) {
            self.game.quick_save();
        }
        if ui.input(|input| input.key_pressed(Key::F9)) {
            self.game.quick_load();
        }
        let Game { settings, world, .. } = &mut *self.game;
        ui.input(|input| {
            settings.paused ^= input.key_pressed(Key::Escape);
            settings.headphones ^= input.key_pressed(Key::H);
            settings.night_mode ^= input.key_pressed(Key::N);
            let ways = [
                ([Key::W, Key::ArrowUp], Vec2::UP),
                ([Key::A, Key::ArrowLeft], Vec2::LEFT),
                ([Key::S, Key::ArrowDown], Vec2::DOWN),
                ([Key::D, Key::ArrowRight], Vec2::RIGHT),
            ];
            let held = ways.into_iter().filter(|(keys, _)| keys.iter().any(|&key| input.key_down(key)));
            Controls {
                walk: held.fold(Vec2::ZERO, |sum, (_, way)| sum + way),
                aim: input.pointer.hover_pos().map_or(world.player, |pointer| scene.to_world(pointer)),
                fire: input.pointer.primary_down() || input.key_down(Key::Space),
            }
        })
    }

    fn status_bar(&self, ui: &mut Ui) {
        let Game { settings, world, audio, .. } = &*self.game;
        let mut status = format!("{:02}:{:02}", world.hour as u32, (world.hour.fract() * 6.0) as u32 * 10);
        for (is_on, name) in [(settings.headphones, "headphones"), (settings.night_mode, "night mode")] {
            status.extend(is_on.then(|| format!("  ·  {name}")));
        }
        ui.horizontal(|ui| {
            ui.label(HELP);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.strong(status);
                ui.add(egui::Label::new(RichText::new(audio.engine.output().status().to_string()).weak()).truncate());
            });
        });
    }

    fn subtitles(&self, context: &egui::Context) {
        egui::Area::new(egui::Id::unique("subtitles")).anchor(Align2::CENTER_BOTTOM, [0.0, -44.0]).show(
            context,
            |ui| {
                for line in self.game.subtitles() {
                    let text = RichText::new(line).size(17.0).color(Color32::WHITE);
                    ui.add(egui::Label::new(text.background_color(Color32::from_black_alpha(190))).extend());
                }
            },
        );
    }
}
