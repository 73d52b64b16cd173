//! A number with its unit, which one drags or types.

use std::cell::Cell;

use audiograph_schema::describe::Field;
use eframe::egui::{DragValue, Response, TextStyle, Ui};

/// What a control shows when the selected assets differ in it.
pub const MIXED: &str = "Mixed";

/// What a number measures, and the values it may take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measure {
    pub unit: &'static str,
    pub min: f64,
    pub max: f64,
    pub whole: bool,
}

impl Measure {
    /// What the schema says of a field's numbers.
    pub fn of(field: Option<&Field>, whole: bool) -> Self {
        let widest = (if whole { 0.0 } else { -1e12 }, 1e12);
        let (min, max) = field.and_then(|field| field.range).unwrap_or(widest);
        Measure { unit: field.map_or("", |field| field.unit), min, max, whole }
    }

    pub const fn new(unit: &'static str, min: f64, max: f64) -> Self {
        Measure { unit, min, max, whole: false }
    }

    /// The change for one point of dragging. Times, distances and frequencies are heard as ratios.
    fn step(&self, value: f64) -> f64 {
        match self.unit {
            "Hz" => (value.abs() * 0.01).max(0.01),
            "ms" => (value.abs() * 0.01).max(0.5),
            "m" | "s" => (value.abs() * 0.01).max(0.05),
            "dB" | "st" | "LUFS" => 0.1,
            _ if self.whole => (value.abs() * 0.01).max(0.1),
            _ if self.max - self.min <= 400.0 => (self.max - self.min) / 200.0,
            _ => (value.abs() * 0.01).max(0.02),
        }
    }

    /// Keeps a value in range and drops the digits that a drag cannot mean.
    pub fn tidy(&self, value: f64) -> f64 {
        let rounded = if self.whole { value.round() } else { round_to(value, self.step(value)) };
        rounded.clamp(self.min, self.max)
    }

    /// `value`, moved as far as `from` is from `to`: by as many octaves for a frequency, and otherwise by as much.
    pub fn shifted(&self, value: f64, from: f64, to: f64) -> f64 {
        let is_ratio = self.unit == "Hz" && from > 0.0;
        let moved = if is_ratio { self.tidy(value * to / from) } else { round_to(value + to - from, 1e-4) };
        moved.clamp(self.min, self.max)
    }

    /// Reads "-6", "-6 dB", "1,5" and "8k".
    pub fn parse(&self, text: &str) -> Option<f64> {
        let text = text.trim().to_lowercase().replace('\u{2212}', "-").replace(',', ".");
        let text = text.strip_suffix(&self.unit.to_lowercase()).unwrap_or(&text).trim_end();
        let (digits, scale) = text.strip_suffix('k').map_or((text, 1.0), |digits| (digits, 1000.0));
        digits.trim().parse::<f64>().ok().map(|value| value * scale).filter(|value| value.is_finite())
    }
}

/// Rounds to the power of ten at or below `step`.
pub fn round_to(value: f64, step: f64) -> f64 {
    let digits = -(step.max(1e-6) * 1.0001).log10().floor() as i32;
    let scale = 10f64.powi(digits.max(0));
    (value * scale).round() / scale + 0.0
}

/// The shortest way to write a value, as a person would.
pub fn plain(value: f64) -> String {
    if value.fract() == 0.0 { format!("{}", value + 0.0) } else { format!("{}", round_to(value, 1e-4) as f32) }
}

pub fn decibels(db: f32) -> String {
    if db <= -119.0 { "-inf dB".into() } else { format!("{:.1} dB", round_to(db.into(), 0.1)) }
}

pub fn clock(seconds: f64) -> String {
    let tenths = (seconds.max(0.0) * 10.0).round() as u64;
    format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10)
}

/// Makes the numbers in a narrow cell small, with their units.
pub fn make_compact(ui: &mut Ui) {
    ui.style_mut().drag_value_text_style = TextStyle::Small;
    ui.style_mut().override_text_style = Some(TextStyle::Small);
    ui.spacing_mut().button_padding.x = 1.0;
}

/// Shows `value`, and gives the new one when it was changed.
pub fn number(ui: &mut Ui, name: &str, value: f64, measure: Measure, width: f32) -> (Response, Option<f64>) {
    number_or_mixed(ui, name, value, false, measure, width)
}

/// The same for a number that may stand for several that differ. Then even `value` is a change, if it is typed.
pub fn number_or_mixed(
    ui: &mut Ui,
    name: &str,
    value: f64,
    is_mixed: bool,
    measure: Measure,
    width: f32,
) -> (Response, Option<f64>) {
    let (mut edited, is_typed) = (value, Cell::new(false));
    let drag = DragValue::new(&mut edited)
        .speed(measure.step(value))
        .range(measure.min..=measure.max)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|value, _| if is_mixed { MIXED.into() } else { plain(value) })
        .custom_parser(|text| measure.parse(text).inspect(|_| is_typed.set(true)))
        .suffix(if measure.unit.is_empty() || is_mixed { String::new() } else { format!(" {}", measure.unit) });
    let drag = if measure.whole { drag.max_decimals(0) } else { drag };
    let response = ui.add_sized([width, 20.0], drag).accessible_name(name);
    if response.dragged() && edited != value || measure.whole {
        edited = measure.tidy(edited);
    }
    let changed = response.changed() && plain(edited) != plain(value) || is_mixed && is_typed.get();
    (response, changed.then_some(edited))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_numbers_may_carry_a_unit_a_comma_or_a_k() {
        let hertz = Measure::new("Hz", 10.0, 24_000.0);
        assert_eq!(hertz.parse("1,5 kHz"), Some(1500.0));
        assert_eq!(Measure::new("dB", -96.0, 24.0).parse("\u{2212}6 db"), Some(-6.0));
        assert_eq!(hertz.parse("NaN"), None);
        assert_eq!(hertz.parse("inf"), None);
    }

    #[test]
    fn a_drag_leaves_no_stray_digits_for_the_file() {
        assert_eq!(plain(Measure::new("dB", -96.0, 24.0).tidy(-6.299_999)), "-6.3");
        assert_eq!(plain(Measure::new("dB", -96.0, 24.0).tidy(-0.01)), "0");
        assert_eq!(plain(Measure::new("Hz", 10.0, 24_000.0).tidy(1234.567)), "1235");
    }
}
