//! A bus's HDR window, as a row of its strip.

use audiograph_schema::Bus;
use eframe::egui::{Align2, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::target::Target;
use crate::context::{Action, Cx};
use crate::model::PathExt;
use crate::parts::explain::window_in_words;
use crate::theme;
use crate::widgets::controls::fitted;

/// How far above the threshold the bar has room for the window's top.
const HEADROOM_DB: f32 = 36.0;

/// If any bus has a window, every strip has the row, so that the faders stay in line.
pub fn show(ui: &mut Ui, cx: &mut Cx, target: &Target, bus: &Bus) {
    if cx.assets().buses.values().all(|bus| bus.hdr.is_none()) {
        return;
    }
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), 24.0));
    let Some(hdr) = bus.hdr else { return };
    let over_db = cx.sound.monitor.bus(&target.bus).and_then(|report| report.hdr).map_or(0.0, |now| -now.gain_db);
    let text = window_in_words(&target.bus, &hdr, over_db);
    let response = ui.interact(rect, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &text));
    let (words, bar) = rect.shrink2(vec2(2.0, 1.0)).split_top_bottom_at_y(rect.bottom() - 8.0);
    fitted(ui.painter(), words, Align2::LEFT_CENTER, "HDR", theme::small(), theme::ACCENT);
    if over_db > 0.05 {
        fitted(ui.painter(), words, Align2::RIGHT_CENTER, &format!("↓{over_db:.1}"), theme::figures(), theme::WARNING);
    }
    let x = |db: f32| bar.left() + bar.width() * ((db + hdr.window_db) / (hdr.window_db + HEADROOM_DB)).clamp(0.0, 1.0);
    let between = |low: f32, high: f32| Rect::from_x_y_ranges(x(low)..=x(high), bar.y_range());
    ui.painter().rect_filled(bar, 1, theme::WELL);
    ui.painter().rect_filled(between(over_db - hdr.window_db, over_db), 1, theme::ACCENT.gamma_multiply(0.6));
    ui.painter().rect_filled(between((over_db - hdr.window_db).max(0.0), over_db), 1, theme::WARNING);
    if response.on_hover_text(text).clicked() {
        cx.act(Action::Inspect(target.own_path().field(Bus::HDR)));
    }
}
