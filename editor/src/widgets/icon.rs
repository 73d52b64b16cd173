//! Small symbols, drawn rather than taken from a font so that they look alike everywhere.

use eframe::egui::{Color32, Id, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use crate::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Icon {
    Play,
    Stop,
    Add,
    Remove,
    Closed,
    Open,
    Down,
    Go,
    Dot,
    More,
    Loop,
    Pause,
    Rewind,
    Minus,
    Fit,
    Sweep,
    Star,
    Split,
}

impl Icon {
    pub fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let at = |x: f32, y: f32| centre + vec2(x, y);
        let line = |points: &[(f32, f32)]| {
            painter.line(points.iter().map(|&(x, y)| at(x, y)).collect(), Stroke::new(1.4, colour));
        };
        match self {
            Icon::Play => {
                let corners = vec![at(-3.5, -5.0), at(5.0, 0.0), at(-3.5, 5.0)];
                painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
            }
            Icon::Stop => _ = painter.rect_filled(Rect::from_center_size(centre, vec2(9.0, 9.0)), 1, colour),
            Icon::Add => {
                line(&[(-4.5, 0.0), (4.5, 0.0)]);
                line(&[(0.0, -4.5), (0.0, 4.5)]);
            }
            Icon::Remove => {
                line(&[(-3.5, -3.5), (3.5, 3.5)]);
                line(&[(-3.5, 3.5), (3.5, -3.5)]);
            }
            Icon::Closed => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
            Icon::Open | Icon::Down => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
            Icon::Go => {
                line(&[(-4.5, 0.0), (4.0, 0.0)]);
                line(&[(0.5, -3.5), (4.0, 0.0), (0.5, 3.5)]);
            }
            Icon::Loop => {
                line(&[(1.0, -3.5), (-5.0, -3.5), (-5.0, 4.0), (5.0, 4.0), (5.0, -1.0)]);
                line(&[(-1.0, -6.0), (1.5, -3.5), (-1.0, -1.0)]);
            }
            Icon::Pause => {
                [-3.0, 3.0].into_iter().for_each(|x| {
                    _ = painter.rect_filled(Rect::from_center_size(at(x, 0.0), vec2(3.0, 10.0)), 0, colour)
                });
            }
            Icon::Rewind => {
                line(&[(-4.0, -5.0), (-4.0, 5.0)]);
                painter.add(Shape::convex_polygon(
                    vec![at(4.5, -5.0), at(4.5, 5.0), at(-3.0, 0.0)],
                    colour,
                    Stroke::NONE,
                ));
            }
            Icon::Minus => line(&[(-4.5, 0.0), (4.5, 0.0)]),
            Icon::Fit => {
                line(&[(-2.5, -4.0), (-5.5, -4.0), (-5.5, 4.0), (-2.5, 4.0)]);
                line(&[(2.5, -4.0), (5.5, -4.0), (5.5, 4.0), (2.5, 4.0)]);
            }
            Icon::Sweep => line(&[(-6.0, 3.5), (-2.0, -3.5), (2.0, 3.5), (6.0, -3.5)]),
            Icon::Star => {
                let corner = |step: usize| {
                    let (across, up) = (step as f32 * std::f32::consts::PI / 5.0).sin_cos();
                    centre + vec2(across, -up) * if step.is_multiple_of(2) { 6.0 } else { 2.7 }
                };
                for tip in [2, 4, 6, 8, 10] {
                    let kite = vec![centre, corner(tip - 1), corner(tip), corner(tip + 1)];
                    painter.add(Shape::convex_polygon(kite, colour, Stroke::NONE));
                }
            }
            Icon::Split => {
                line(&[(0.0, -4.5), (-6.0, -4.5), (-6.0, 4.5), (6.0, 4.5), (6.0, -4.5), (0.0, -4.5), (0.0, 4.5)]);
            }
            Icon::Dot => _ = painter.circle_filled(centre, 3.5, colour),
            Icon::More => [-4.5, 0.0, 4.5].into_iter().for_each(|x| _ = painter.circle_filled(at(x, 0.0), 1.3, colour)),
        }
    }

    /// A button that shows only the icon. `name` is its tooltip and its accessible name.
    pub fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (id, rect) = ui.allocate_space(vec2(18.0, 20.0));
        self.button_at(ui, rect, id, name)
    }

    /// The same, on top of something else.
    pub fn button_at(self, ui: &Ui, rect: Rect, id: Id, name: &str) -> Response {
        let response = ui.interact(rect, id, Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        let lit = response.hovered() || response.has_focus();
        if lit {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::HOVER);
        }
        self.paint(ui.painter(), rect.center(), if lit { theme::BRIGHT } else { theme::WEAK });
        response.on_hover_text(name)
    }

    pub fn show(self, ui: &mut Ui, colour: Color32) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(12.0, 20.0), Sense::hover());
        self.paint(ui.painter(), rect.center(), colour);
        response
    }
}
