//! Colours, sizes and fonts. Panels name these tokens and never a literal colour.

use audiograph_schema::Colour;
use eframe::egui::{self, Color32, CornerRadius, FontId, Margin, Stroke, TextStyle, vec2};

/// Behind plots, meters and text fields.
pub const WELL: Color32 = Color32::from_rgb(0x11, 0x13, 0x17);
/// Behind the central view.
pub const CANVAS: Color32 = Color32::from_rgb(0x17, 0x1a, 0x1f);
pub const PANEL: Color32 = Color32::from_rgb(0x1e, 0x21, 0x28);
pub const CARD: Color32 = Color32::from_rgb(0x25, 0x29, 0x31);
pub const CONTROL: Color32 = Color32::from_rgb(0x30, 0x35, 0x3f);
pub const HOVER: Color32 = Color32::from_rgb(0x3c, 0x42, 0x4e);
pub const LINE: Color32 = Color32::from_rgb(0x31, 0x36, 0x40);
pub const GRID: Color32 = Color32::from_rgb(0x23, 0x27, 0x2e);

pub const BRIGHT: Color32 = Color32::from_rgb(0xf2, 0xf4, 0xf7);
pub const TEXT: Color32 = Color32::from_rgb(0xd3, 0xd8, 0xe0);
pub const WEAK: Color32 = Color32::from_rgb(0x96, 0x9e, 0xac);
pub const FAINT: Color32 = Color32::from_rgb(0x6b, 0x73, 0x81);

/// What the designer has chosen or can drag.
pub const ACCENT: Color32 = Color32::from_rgb(0x5c, 0xb8, 0xf2);
pub const SELECTED: Color32 = Color32::from_rgb(0x25, 0x44, 0x5c);
/// Sound that is playing now.
pub const SIGNAL: Color32 = Color32::from_rgb(0x62, 0xcf, 0x94);
/// Gain reduction, hot levels and warnings.
pub const WARNING: Color32 = Color32::from_rgb(0xe8, 0xb3, 0x52);
pub const ERROR: Color32 = Color32::from_rgb(0xef, 0x6b, 0x66);

/// A loop on a timeline's ruler, and a curve over a track.
pub const LOOP: Color32 = Color32::from_rgb(0x7f, 0x9c, 0xf5);
pub const AUTOMATION: Color32 = Color32::from_rgb(0xff, 0xdf, 0x8a);

/// A spectrogram's levels, from the quietest.
pub const HEAT: [Color32; 5] = [WELL, SELECTED, ACCENT, AUTOMATION, BRIGHT];

/// The colours of tracks that have none, by their places. Neighbours differ most.
pub const TRACK_ORDER: [Colour; 8] = [
    Colour::Blue,
    Colour::Orange,
    Colour::Teal,
    Colour::Purple,
    Colour::Green,
    Colour::Pink,
    Colour::Yellow,
    Colour::Red,
];

pub fn track(colour: Colour) -> Color32 {
    match colour {
        Colour::Red => Color32::from_rgb(0xe5, 0x73, 0x6e),
        Colour::Orange => Color32::from_rgb(0xe8, 0x98, 0x5a),
        Colour::Yellow => Color32::from_rgb(0xd4, 0xc0, 0x5c),
        Colour::Green => Color32::from_rgb(0x8c, 0xc4, 0x6c),
        Colour::Teal => Color32::from_rgb(0x52, 0xc2, 0xb8),
        Colour::Blue => Color32::from_rgb(0x62, 0xa8, 0xea),
        Colour::Purple => Color32::from_rgb(0xab, 0x8e, 0xe8),
        Colour::Pink => Color32::from_rgb(0xe2, 0x86, 0xbb),
        Colour::Grey => Color32::from_rgb(0x9d, 0xa5, 0xb3),
    }
}

pub const ROW: f32 = 22.0;
pub const GAP: f32 = 6.0;
pub const RADIUS: CornerRadius = CornerRadius::same(3);

/// What an empty field says. It must not pass for a value.
pub fn hint(text: &str) -> eframe::egui::RichText {
    eframe::egui::RichText::new(text).italics()
}

pub fn body() -> FontId {
    FontId::proportional(13.5)
}

pub fn small() -> FontId {
    FontId::proportional(11.5)
}

/// For the ends of a scale, in a row with no room for more.
pub fn scale() -> FontId {
    FontId::proportional(9.5)
}

/// For figures that change while one reads them, which must not shift sideways.
pub fn figures() -> FontId {
    FontId::monospace(11.5)
}

pub fn stroke(colour: Color32) -> Stroke {
    Stroke::new(1.0, colour)
}

pub fn thick(colour: Color32) -> Stroke {
    Stroke::new(1.8, colour)
}

/// The colour as a wash over what is behind it.
pub fn wash(colour: Color32) -> Color32 {
    colour.gamma_multiply(0.16)
}

pub fn panel_frame() -> egui::Frame {
    egui::Frame::new().fill(PANEL).inner_margin(Margin::symmetric(8, 6))
}

pub fn card_frame() -> egui::Frame {
    egui::Frame::new().fill(CARD).corner_radius(4).inner_margin(6)
}

pub fn install(ctx: &egui::Context) {
    // The monospaced face has the arrows and signs that the proportional one lacks.
    let mut fonts = egui::FontDefinitions::default();
    let monospaced = fonts.families[&egui::FontFamily::Monospace].first().cloned();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().extend(monospaced);
    ctx.set_fonts(fonts);
    ctx.set_theme(egui::Theme::Dark);
    ctx.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Body, body()),
            (TextStyle::Button, body()),
            (TextStyle::Small, small()),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(GAP, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size = vec2(40.0, 20.0);
        style.spacing.indent = 12.0;
        style.spacing.tooltip_width = 340.0;
        style.spacing.combo_height = 360.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        paint_with_tokens(&mut style.visuals);
    });
}

fn paint_with_tokens(visuals: &mut egui::Visuals) {
    visuals.panel_fill = PANEL;
    visuals.window_fill = CARD;
    visuals.window_stroke = stroke(HOVER);
    visuals.extreme_bg_color = WELL;
    visuals.faint_bg_color = CARD;
    visuals.weak_text_color = Some(WEAK);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = WARNING;
    visuals.error_fg_color = ERROR;
    visuals.selection.bg_fill = SELECTED;
    visuals.selection.stroke = stroke(ACCENT);
    visuals.slider_trailing_fill = true;
    let table = &mut visuals.table;
    table.striped = false;
    table.header_fill = Color32::TRANSPARENT;
    table.selected_row_fill = Some(SELECTED);
    (table.outer_stroke, table.row_stroke, table.column_stroke) = Default::default();
    table.header_stroke = stroke(LINE);
    // A blinking cursor would keep an idle window repainting.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (state, fill, outline, text) in [
        (&mut widgets.noninteractive, PANEL, stroke(LINE), TEXT),
        (&mut widgets.inactive, CONTROL, Stroke::NONE, TEXT),
        (&mut widgets.hovered, HOVER, stroke(HOVER), BRIGHT),
        (&mut widgets.active, HOVER, stroke(ACCENT), BRIGHT),
        (&mut widgets.open, HOVER, stroke(HOVER), BRIGHT),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = outline;
        state.fg_stroke = Stroke::new(1.2, text);
        state.corner_radius = RADIUS;
        state.expansion = 0.0;
    }
}
