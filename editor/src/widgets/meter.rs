//! Level meters: RMS as a bar, peak as a paler one above it, and a lamp that holds a clip.

use eframe::egui::{Id, Painter, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::fader::{INSET, travel};
use crate::theme;

pub const SILENCE_DB: f32 = -120.0;
const FLOOR_DB: f32 = -80.0;
const FALL_DB_PER_S: f32 = 30.0;
const RMS_WINDOW_S: f32 = 0.12;
const HOLD_S: f32 = 1.2;
const HOT_DB: f32 = -6.0;

pub fn to_db(gain: f32) -> f32 {
    (20.0 * gain.log10()).max(SILENCE_DB)
}

/// One channel's needles, which rise at once and fall slowly enough to read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needle {
    pub peak_db: f32,
    pub hold_db: f32,
    pub clipped: bool,
    power: f32,
    held_s: f32,
}

impl Needle {
    pub const AT_REST: Needle =
        Needle { peak_db: SILENCE_DB, hold_db: SILENCE_DB, clipped: false, power: 0.0, held_s: 0.0 };

    /// Takes the linear peak and RMS of the last `seconds`.
    pub fn advance(&mut self, peak: f32, rms: f32, seconds: f32) {
        let fallen = |db: f32| if db < FLOOR_DB { SILENCE_DB } else { db - FALL_DB_PER_S * seconds };
        self.peak_db = to_db(peak).max(fallen(self.peak_db));
        self.power += (rms * rms - self.power) * (1.0 - (-seconds / RMS_WINDOW_S).exp());
        self.clipped |= peak > 1.0;
        self.held_s += seconds;
        if self.peak_db >= self.hold_db {
            self.hold_db = self.peak_db;
            self.held_s = 0.0;
        } else if self.held_s > HOLD_S {
            self.hold_db = fallen(self.hold_db).max(self.peak_db);
        }
    }

    pub fn rms_db(&self) -> f32 {
        to_db(self.power.sqrt()).min(self.peak_db)
    }

    pub fn is_moving(&self) -> bool {
        self.hold_db > FLOOR_DB
    }
}

/// Draws one upright bar for each channel. A click is meant to clear the clip lamps.
pub fn meter(ui: &mut Ui, id: Id, rect: Rect, name: &str, needles: &[Needle]) -> Response {
    let response = ui.interact(rect, id, Sense::CLICK);
    let peak_db = needles.iter().map(|needle| needle.hold_db).fold(SILENCE_DB, f32::max);
    let clipped = needles.iter().any(|needle| needle.clipped);
    response.widget_info(|| WidgetInfo {
        value: Some(peak_db.into()),
        ..WidgetInfo::labeled(Role::Meter, true, if clipped { format!("{name}, clipped") } else { name.to_owned() })
    });
    let painter = ui.painter();
    let y = |db: f32| rect.bottom() - INSET - travel(db) * (rect.height() - 2.0 * INSET);
    let pitch = (rect.width() + 1.0) / needles.len().max(1) as f32;
    for (channel, needle) in needles.iter().enumerate() {
        let left = rect.left() + pitch * channel as f32;
        let bar = |from: f32, to: f32| Rect::from_min_max(pos2(left, y(to)), pos2(left + pitch - 1.0, y(from)));
        painter.rect_filled(bar(FLOOR_DB, f32::MAX), 1, theme::WELL);
        for (from, to, colour) in
            [(FLOOR_DB, HOT_DB, theme::SIGNAL), (HOT_DB, 0.0, theme::WARNING), (0.0, 12.0, theme::ERROR)]
        {
            for (level, colour) in [(needle.peak_db, colour.gamma_multiply(0.4)), (needle.rms_db(), colour)] {
                if level > from {
                    painter.rect_filled(bar(from, level.min(to)), 0, colour);
                }
            }
        }
        if needle.is_moving() {
            painter.hline(left..=left + pitch - 1.0, y(needle.hold_db), theme::stroke(theme::TEXT));
        }
        let lamp = Rect::from_min_size(pos2(left, rect.top()), vec2(pitch - 1.0, INSET - 2.0));
        painter.rect_filled(lamp, 1, if needle.clipped { theme::ERROR } else { theme::WELL });
    }
    response.on_hover_text(if clipped {
        "Went over 0 dBFS. Click to clear."
    } else {
        "RMS, peak and held peak, in dBFS"
    })
}

/// A level as a bar along a table's cell.
pub fn level_bar(painter: &Painter, rect: Rect, db: f32) {
    let track = Rect::from_center_size(rect.center(), vec2(rect.width(), 5.0));
    painter.rect_filled(track, 2, theme::WELL);
    painter.rect_filled(track.with_max_x(track.left() + track.width() * travel(db)), 2, theme::SIGNAL);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_stays_lit_after_the_needles_have_come_to_rest() {
        let mut needle = Needle::AT_REST;
        needle.advance(2.0, 1.0, 0.01);
        assert!((needle.peak_db - 6.02).abs() < 0.01);
        (0..100).for_each(|_| needle.advance(0.0, 0.0, 0.01));
        assert!((needle.peak_db - (6.02 - 30.0)).abs() < 0.1 && needle.hold_db > 6.0);
        (0..400).for_each(|_| needle.advance(0.0, 0.0, 0.01));
        assert!(needle.clipped && !needle.is_moving());
    }
}
