//! A source file's text, for mistakes that no other view can show, such as a missing bracket.

use std::ops::Range;

use audiograph_compiler::{Class, classify};
use audiograph_schema::Name;
use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{Align, Align2, Rect, ScrollArea, TextEdit, Ui, pos2};

use super::Panel;
use crate::context::{Action, Cx};
use crate::theme;
use crate::widgets::controls::empty_state;

/// Laying out a large file whole would stall the window, so only this many lines each way are shown.
const REACH: usize = 200;

#[derive(Default)]
pub struct Text {
    file: Name,
    line: usize,
    /// How many lines the designer has added since it was opened.
    grown: isize,
    is_new: bool,
    is_typing: bool,
}

impl Panel for Text {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(whole) = cx.document.text(&self.file) else {
            empty_state(ui, "This file cannot be shown", "It is gone, or it is not text.", None);
            return;
        };
        let first = self.line.saturating_sub(REACH);
        let shown = bytes_of(whole, first..(self.line + REACH).saturating_add_signed(self.grown));
        ui.horizontal(|ui| {
            ui.strong(self.file.as_str());
            if shown.len() < whole.len() {
                ui.weak(format!("around line {}", self.line));
            }
        });
        let mut text = whole[shown.clone()].to_owned();
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let margin = eframe::egui::Margin { left: 48, right: 4, top: 4, bottom: 4 };
            let mut unwrapped =
                |ui: &Ui, text: &dyn eframe::egui::TextBuffer, _| ui.painter().layout_job(coloured(text.as_str()));
            let edit = TextEdit::multiline(&mut text)
                .code_editor()
                .margin(margin)
                .desired_width(f32::INFINITY)
                .layouter(&mut unwrapped);
            let output = edit.show(ui);
            let response = output.response.response.accessible_name("Source text");
            for (index, row) in output.galley.rows.iter().enumerate() {
                let (line, span) = (first + index + 1, row.rect().translate(output.galley_pos.to_vec2()).y_range());
                let rect = Rect::from_x_y_ranges(response.rect.x_range(), span);
                if line == self.line && std::mem::take(&mut self.is_new) {
                    ui.scroll_to_rect(rect.with_max_x(rect.left() + 1.0), Some(Align::Center));
                }
                if ui.is_rect_visible(rect) {
                    let is_here = |found: &&audiograph_compiler::Diagnostic| {
                        found.place.as_ref().is_some_and(|at| at.file == self.file && at.line == line)
                    };
                    let problem = cx
                        .built
                        .diagnostics
                        .iter()
                        .find(is_here)
                        .map(|found| if found.is_error() { theme::ERROR } else { theme::WARNING });
                    if let Some(colour) = problem.or((line == self.line).then_some(theme::ACCENT)) {
                        ui.painter().rect_filled(rect, 0, theme::wash(colour));
                    }
                    ui.painter().text(
                        pos2(rect.left() + 40.0, span.center()),
                        Align2::RIGHT_CENTER,
                        line,
                        theme::figures(),
                        theme::FAINT,
                    );
                }
            }
            self.is_typing = response.has_focus();
            if response.changed() {
                self.grown += text.matches('\n').count() as isize - whole[shown.clone()].matches('\n').count() as isize;
                cx.act(Action::SetText(
                    self.file.clone(),
                    [&whole[..shown.start], &text, &whole[shown.end..]].concat(),
                ));
            }
        });
    }
}

impl Text {
    pub fn open(&mut self, file: Name, line: usize) {
        *self = Text { file, line, is_new: true, ..Text::default() };
    }

    /// A run of typing is one undo step.
    pub fn is_typing(&mut self) -> bool {
        std::mem::take(&mut self.is_typing)
    }
}

fn coloured(text: &str) -> LayoutJob {
    let (mut job, mut done) = (LayoutJob::default(), 0);
    let mut append =
        |span: Range<usize>, colour| job.append(&text[span], 0.0, TextFormat::simple(theme::figures(), colour));
    for (span, class) in classify(text) {
        // Text with mistakes may be read in two ways, and the first counts.
        if span.start < done {
            continue;
        }
        append(done..span.start, theme::WEAK);
        done = span.end;
        append(
            span,
            match class {
                Class::Comment => theme::FAINT,
                Class::Text => theme::SIGNAL,
                Class::Number => theme::AUTOMATION,
                Class::Choice => theme::ACCENT,
                Class::Field => theme::TEXT,
            },
        );
    }
    append(done..text.len(), theme::WEAK);
    job
}

fn bytes_of(text: &str, lines: Range<usize>) -> Range<usize> {
    let start = |line: usize| text.split_inclusive('\n').take(line).map(str::len).sum();
    start(lines.start)..start(lines.end.max(lines.start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colouring_keeps_every_character_even_of_a_broken_source() {
        for text in ["", "(a: Clip(\"é // x\"), b: -6) // \"why", "\"open /* é", "#![enable(x)] /* a /* b */ “c” 1é §"]
        {
            assert_eq!(coloured(text).text, text);
        }
        let classes = classify("a: B(\"//\", 1) // \"c\"").into_iter().map(|(_, class)| class);
        assert!(classes.eq([Class::Field, Class::Choice, Class::Text, Class::Number, Class::Comment]));
    }
}
