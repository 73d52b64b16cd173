//! Draws the world from above.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Vec2, emath::RectTransform, vec2};

use crate::world::{TARGET_HITS, TARGET_RADIUS_M, World, map};

const GRASS: Color32 = Color32::from_rgb(62, 98, 66);
const LEAVES: Color32 = Color32::from_rgb(50, 83, 56);
const WATER: Color32 = Color32::from_rgb(66, 118, 158);
const WOOD: Color32 = Color32::from_rgb(146, 108, 68);
const PAVING: Color32 = Color32::from_rgb(104, 102, 96);
const TARMAC: Color32 = Color32::from_rgb(58, 60, 66);
const DARK: Color32 = Color32::from_rgb(36, 36, 44);
const ROCK: Color32 = Color32::from_rgb(150, 146, 140);
const CREAM: Color32 = Color32::from_rgb(240, 232, 210);
const AMBER: Color32 = Color32::from_rgb(244, 186, 80);
const RED: Color32 = Color32::from_rgb(214, 84, 70);

/// Paints in metres.
pub struct Scene {
    painter: Painter,
    to_screen: RectTransform,
}

impl Scene {
    /// Fits the whole map into what `painter` covers.
    pub fn new(painter: &Painter) -> Self {
        let room = painter.clip_rect();
        let size = map::BOUNDS.size() * (room.size() / map::BOUNDS.size()).min_elem();
        let screen = Rect::from_center_size(room.center(), size);
        Self { painter: painter.with_clip_rect(screen), to_screen: RectTransform::from_to(map::BOUNDS, screen) }
    }

    pub fn to_world(&self, pointer: Pos2) -> Pos2 {
        self.to_screen.inverse() * pointer
    }

    pub fn draw(&self, world: &World) {
        self.draw_ground();
        let night = ((world.hour - 12.0).abs() - 6.0).clamp(0.0, 3.0) / 3.0;
        self.block(map::BOUNDS, 0.0, Color32::from_rgba_unmultiplied(8, 12, 40, (night * 140.0) as u8));

        let door = map::LODGE_DOOR.left_center();
        self.line(door, door + Vec2::angled(world.door * 1.5) * map::LODGE_DOOR.width(), 0.2, AMBER);
        self.block(Rect::from_center_size(map::GENERATOR, Vec2::splat(0.9)), 0.1, RED);
        for person in map::market_people() {
            self.disc(person, 0.18, CREAM.gamma_multiply(0.6));
        }
        for (at, left) in map::TARGETS.into_iter().zip(world.targets) {
            self.disc(at, TARGET_RADIUS_M, if left > 0 { CREAM } else { DARK });
            self.disc(at, 0.6 * f32::from(left) / f32::from(TARGET_HITS), RED);
        }
        let van = world.van.position;
        self.block(Rect::from_center_size(van, vec2(4.0, 1.8)), 0.4, RED);
        self.block(Rect::from_center_size(van + vec2(world.van.heading, 0.0), vec2(0.7, 1.5)), 0.1, DARK);
        if let Some(end) = world.trace {
            self.line(world.player, end, 0.08, AMBER);
        }
        self.label(map::RANGER - vec2(0.0, 1.3), "Ranger");
        self.label(map::TARGETS[1] + vec2(0.0, 1.8), "Targets");
        self.label(map::LODGE.center() - vec2(1.7, 0.0), "Lodge");
        self.label(map::CAVE.center(), "Cave");
        self.label(map::MARKET.center_top() - vec2(0.0, 0.8), "Market");
        self.person(map::RANGER, map::RANGER_FACES, CREAM);
        self.person(world.player, world.facing, AMBER);
    }

    fn draw_ground(&self) {
        self.block(map::BOUNDS, 0.0, GRASS);
        for bush in 0..90 {
            let spread = [0.618_034, 0.414_213_6].map(|step| (bush as f32 * step).fract());
            self.disc(map::BOUNDS.lerp_inside(spread), 0.5 + 0.2 * (bush % 4) as f32, LEAVES);
        }
        for (area, colour) in [(map::RIVER, WATER), (map::ROAD, TARMAC), (map::MARKET, PAVING), (map::CAVE, DARK)] {
            self.block(area, 0.0, colour);
        }
        self.block(map::BRIDGE, 0.2, WOOD);
        self.block(map::LODGE, 0.0, WOOD);
        for wall in map::WALLS.into_iter().chain(map::LODGE_WALLS) {
            self.block(wall, 0.0, ROCK);
        }
    }

    fn person(&self, at: Pos2, facing: Vec2, colour: Color32) {
        self.line(at, at + facing, 0.22, colour);
        self.disc(at, 0.55, colour);
    }

    fn block(&self, area: Rect, rounding_m: f32, colour: Color32) {
        self.painter.rect_filled(self.to_screen.transform_rect(area), self.pixels(rounding_m), colour);
    }

    fn disc(&self, at: Pos2, radius_m: f32, colour: Color32) {
        self.painter.circle_filled(self.to_screen * at, self.pixels(radius_m), colour);
    }

    fn line(&self, from: Pos2, to: Pos2, width_m: f32, colour: Color32) {
        self.painter.line_segment([from, to].map(|at| self.to_screen * at), Stroke::new(self.pixels(width_m), colour));
    }

    fn label(&self, at: Pos2, text: &str) {
        self.painter.text(self.to_screen * at, Align2::CENTER_CENTER, text, FontId::proportional(14.0), CREAM);
    }

    fn pixels(&self, metres: f32) -> f32 {
        metres * self.to_screen.scale().x
    }
}
