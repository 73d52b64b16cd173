//! Tabs, switches, headings, pickers and empty states.

use audiograph_schema::describe;
use eframe::egui::{
    self, Align, Align2, Button, Color32, FontId, Key, Layout, Painter, Popup, PopupCloseBehavior, Rect, Response,
    RichText, Role, ScrollArea, Sense, StrokeKind, TextEdit, Ui, WidgetInfo, text::LayoutJob, text::TextWrapping, vec2,
};

use super::icon::Icon;
use crate::model::words;
use crate::theme;

/// Paints one line of text in `rect`, cut short with an ellipsis. Returns the width used.
pub fn fitted(painter: &Painter, rect: Rect, align: Align2, text: &str, font: FontId, colour: Color32) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = painter.layout_job(job);
    let placed = align.align_size_within_rect(galley.size(), rect);
    painter.galley(placed.min, galley, colour);
    placed.width()
}

/// As much of a name as fits in `width`. What goes is from the middle, since takes differ only at their ends.
pub fn shortened(painter: &Painter, name: &str, font: &FontId, width: f32) -> String {
    let measure = |text: &str| painter.layout_no_wrap(text.to_owned(), font.clone(), Color32::PLACEHOLDER).size().x;
    let (whole, letters) = (measure(name), Vec::from_iter(name.chars()));
    if whole <= width {
        return name.to_owned();
    }
    let keeping = |count: usize| {
        let (start, end) = (&letters[..count / 3], &letters[letters.len() - (count - count / 3)..]);
        start.iter().chain(&['…']).chain(end).collect::<String>()
    };
    let most = (letters.len() as f32 * width.max(0.0) / whole) as usize;
    (0..=most.min(letters.len())).rev().map(keeping).find(|text| measure(text) <= width).unwrap_or_default()
}

/// What `now` was when the drag that is under way first asked. Measuring from there keeps the differences between
/// values that move together, even if one of them meets the end of its range on the way.
pub fn before_drag<T: Clone + Send + Sync + 'static>(
    ui: &Ui,
    key: impl std::hash::Hash + std::fmt::Debug,
    now: T,
) -> T {
    let began = ui.input(|i| i.pointer.press_start_time()).filter(|_| ui.ctx().dragged_id().is_some());
    let (Some(began), id) = (began, egui::Id::unique(("before drag", key))) else { return now };
    let known = ui.data(|d| d.get_temp::<(f64, T)>(id)).filter(|(then, _)| *then == began);
    known.map(|(_, value)| value).unwrap_or_else(|| {
        ui.data_mut(|d| d.insert_temp(id, (began, now.clone())));
        now
    })
}

pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, theme::RADIUS, theme::stroke(theme::ACCENT), StrokeKind::Inside);
    }
}

pub fn tab(ui: &mut Ui, title: &str, selected: bool) -> Response {
    let galley = ui.painter().layout_no_wrap(title.to_owned(), theme::body(), Color32::PLACEHOLDER);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 11.0, 26.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Tab, true, selected, title));
    let colour = if selected || response.hovered() { theme::BRIGHT } else { theme::WEAK };
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    if selected {
        ui.painter().hline(rect.shrink(4.0).x_range(), rect.bottom() - 1.0, theme::thick(theme::ACCENT));
    }
    focus_ring(ui, &response);
    response
}

/// A latching button, such as mute, that lights up in `colour`.
pub fn latch(ui: &mut Ui, width: f32, text: &str, name: &str, on: bool, colour: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 20.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, ui.is_enabled(), on, name));
    let idle = if response.hovered() { theme::HOVER } else { theme::CONTROL };
    ui.painter().rect_filled(rect, theme::RADIUS, if on { colour } else { idle });
    fitted(ui.painter(), rect, Align2::CENTER_CENTER, text, theme::body(), if on { theme::WELL } else { theme::TEXT });
    focus_ring(ui, &response);
    response.on_hover_text(name)
}

pub fn caption(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text.to_uppercase()).font(theme::small()).color(theme::WEAK).extra_letter_spacing(0.6))
}

pub fn primary(ui: &mut Ui, text: &str) -> Response {
    ui.add(Button::new(RichText::new(text).color(theme::WELL)).fill(theme::ACCENT))
}

/// Fills a panel that has nothing to show with what to do next. Returns whether the button was pressed.
pub fn empty_state(ui: &mut Ui, title: &str, advice: &str, button: Option<&str>) -> bool {
    ui.vertical_centered(|ui| {
        ui.add_space((ui.available_height() / 2.0 - 50.0).max(4.0));
        ui.label(RichText::new(title).size(15.0).color(theme::TEXT));
        ui.allocate_ui(vec2(ui.available_width().min(420.0), 0.0), |ui| ui.weak(advice));
        ui.add_space(theme::GAP);
        button.is_some_and(|text| primary(ui, text).clicked())
    })
    .inner
}

/// Lays out `add` from the right-hand end of the current row.
pub fn trailing<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), add).inner
}

/// Whether every word of `query` occurs in `text`, in any letter case.
pub fn matches(query: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    query.split_whitespace().all(|word| text.contains(&word.to_lowercase()))
}

/// How well `name` answers `query`, from 0: it is the query, it starts with it, a word of it does, or none of these.
/// A name's last part counts as the name, with or without its extension.
pub fn rank(query: &str, name: &str) -> usize {
    let (query, name) = (query.trim().to_lowercase(), name.to_lowercase());
    let leaf = words::file_name(&name);
    let starts_word = |(at, _): (usize, &str)| !name[..at].ends_with(char::is_alphanumeric);
    let grades = [
        [&*name, leaf, leaf.rsplit_once('.').map_or(leaf, |(stem, _)| stem)].contains(&&*query),
        name.starts_with(&query) || leaf.starts_with(&query),
        name.match_indices(&query).any(starts_word),
    ];
    grades.iter().position(|holds| *holds).unwrap_or(grades.len())
}

/// A drop-down's closed face.
pub fn drop_down(ui: &mut Ui, name: &str, shown: &str, colour: Color32, width: f32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, 20.0), Sense::click());
    response.widget_info(|| WidgetInfo {
        current_text_value: Some(shown.to_owned()),
        ..WidgetInfo::labeled(Role::ComboBox, ui.is_enabled(), name)
    });
    ui.painter().rect_filled(rect, theme::RADIUS, if response.hovered() { theme::HOVER } else { theme::CONTROL });
    let text = Rect::from_min_max(rect.min + vec2(7.0, 0.0), rect.max - vec2(18.0, 0.0));
    let short = shortened(ui.painter(), shown, &theme::body(), text.width());
    fitted(ui.painter(), text, Align2::LEFT_CENTER, &short, theme::body(), colour);
    Icon::Down.paint(ui.painter(), rect.right_center() - vec2(10.0, 0.0), theme::WEAK);
    focus_ring(ui, &response);
    if short == shown { response } else { response.on_hover_text(shown) }
}

/// One thing that [`pick`] offers.
pub struct Choice {
    pub name: String,
    pub about: &'static str,
}

impl<T: Into<String>> From<T> for Choice {
    fn from(name: T) -> Self {
        Choice { name: name.into(), about: "" }
    }
}

/// A list that opens under `button`, which typing narrows. With `free`, Enter also takes text that is not listed.
pub fn pick(button: &Response, free: bool, choices: impl FnOnce() -> Vec<Choice>) -> Option<String> {
    let popup = Popup::menu(button).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    popup.show(|ui| pick_list(ui, button, free, choices()))?.inner
}

/// `button` as if it had been clicked, for another control that is to open its list.
pub fn pressed(mut button: Response) -> Response {
    button.flags.insert(egui::response::Flags::FAKE_PRIMARY_CLICKED);
    button
}

/// Offers the variants of a choice, each with its description.
pub fn pick_variant(button: &Response, choice: &'static describe::Choice) -> Option<&'static str> {
    let offer = |variant: &describe::Variant| Choice { name: words::variant(variant.name), about: variant.doc };
    let picked = pick(button, false, || choice.variants.iter().map(offer).collect())?;
    choice.variants.iter().map(|variant| variant.name).find(|name| words::variant(name) == picked)
}

fn pick_list(ui: &mut Ui, button: &Response, free: bool, mut choices: Vec<Choice>) -> Option<String> {
    let id = button.id.with("query");
    let mut query: String =
        if button.clicked() { String::new() } else { ui.data(|d| d.get_temp(id)).unwrap_or_default() };
    ui.set_width(button.rect.width().max(if choices.iter().any(|c| c.name.len() + c.about.len() > 28) {
        400.0
    } else {
        210.0
    }));
    let pressed = |key| ui.input_mut(|i| i.consume_key(egui::Modifiers::NONE, key));
    let (down, up) = (pressed(Key::ArrowDown), pressed(Key::ArrowUp));
    let hint = if free { "Search, or type a new one" } else { "Search" };
    let field = TextEdit::singleline(&mut query).hint_text(theme::hint(hint)).desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Search choices");
    let entered = field.lost_focus() && ui.input(|i| i.key_pressed(Key::Enter));
    if ui.memory(|m| m.focused().is_none_or(|focus| focus == button.id)) && !entered {
        field.request_focus();
    }
    let height = ((choices.len() + usize::from(free)).max(1) as f32 * (20.0 + ui.spacing().item_spacing.y)).min(300.0);
    choices.retain(|choice| matches(&query, &choice.name));
    if !query.trim().is_empty() {
        choices.sort_by_cached_key(|choice| rank(&query, &choice.name));
    }
    let exact = choices.iter().position(|choice| choice.name.eq_ignore_ascii_case(query.trim()));
    let typed = Some(query.trim().to_owned()).filter(|typed| free && !typed.is_empty() && exact.is_none());
    // What Enter takes. The new name comes before the first row.
    let held = ui.data(|d| d.get_temp::<isize>(id)).filter(|_| !field.changed() && !button.clicked());
    let lit = held.unwrap_or(exact.unwrap_or(0) as isize) + isize::from(down) - isize::from(up);
    let lit = lit.min(choices.len() as isize - 1).max(-isize::from(typed.is_some()));
    let row = usize::try_from(lit).ok();
    let mut picked =
        row.and_then(|row| choices.get(row)).map(|choice| choice.name.clone()).or(typed.clone()).filter(|_| entered);
    match typed {
        Some(typed) => {
            let new = Button::selectable(row.is_none(), RichText::new(format!("New: {typed}")).color(theme::ACCENT));
            picked = picked.or(ui.add(new.truncate()).clicked().then_some(typed));
        }
        None if choices.is_empty() => drop(ui.weak(if free { "Type a name" } else { "Nothing to choose from" })),
        _ => {}
    }
    let list = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
    list.show_rows(ui, 20.0, choices.len(), |ui, rows| {
        if down || up || field.changed() {
            let pitch = 20.0 + ui.spacing().item_spacing.y;
            let corner = ui.cursor().min + vec2(0.0, (lit.max(0) as f32 - rows.start as f32) * pitch);
            ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, 20.0)), None);
        }
        for (choice, index) in choices[rows.clone()].iter().zip(rows) {
            let row = choice_row(ui, choice, row == Some(index));

            if row.clicked() {
                picked = Some(choice.name.clone());
            }
        }
    });
    ui.data_mut(|d| d.insert_temp(id, query));
    ui.data_mut(|d| d.insert_temp(id, lit));
    if picked.is_some() {
        ui.close();
    }
    picked
}

/// A choice's name and then, dimly, what it is for. A file goes by its own name and then its folder.
fn choice_row(ui: &mut Ui, choice: &Choice, is_lit: bool) -> Response {
    let file = choice.name.rsplit_once('/').filter(|(_, leaf)| leaf.contains('.'));
    let (note, title) = file.unwrap_or((choice.about, &choice.name));
    let mut text = LayoutJob::default();
    text.append(title, 0.0, egui::TextFormat::simple(theme::body(), if is_lit { theme::BRIGHT } else { theme::TEXT }));
    text.append(&words::plain(note), 10.0, egui::TextFormat::simple(theme::small(), theme::WEAK));
    ui.add(Button::selectable(is_lit, text).truncate()).accessible_name(&choice.name)
}

/// A text field that gives its text once, when the designer has finished typing.
pub fn committed_text(ui: &mut Ui, name: &str, text: &str, hint: &str, width: f32) -> Option<String> {
    committed(ui, name, text, |typed| TextEdit::singleline(typed).hint_text(theme::hint(hint)).desired_width(width))
}

/// The same for text that wraps. Enter finishes it, and Shift+Enter breaks the line.
pub fn committed_paragraph(ui: &mut Ui, name: &str, text: &str, hint: &str) -> Option<String> {
    let id = text_id(ui, name);
    if ui.memory(|m| m.has_focus(id)) && ui.input(|i| i.key_pressed(Key::Enter) && !i.modifiers.shift) {
        ui.memory_mut(|m| m.surrender_focus(id));
    }
    let break_line = egui::KeyboardShortcut::new(egui::Modifiers::SHIFT, Key::Enter);
    committed(ui, name, text, |typed| {
        TextEdit::multiline(typed)
            .hint_text(theme::hint(hint))
            .desired_rows(2)
            .desired_width(f32::INFINITY)
            .return_key(break_line)
    })
}

/// That of the text field of this name.
pub fn text_id(ui: &Ui, name: &str) -> egui::Id {
    ui.make_persistent_id(("text", name))
}

fn committed(ui: &mut Ui, name: &str, text: &str, field: impl FnOnce(&mut String) -> TextEdit<'_>) -> Option<String> {
    let id = text_id(ui, name);
    let draft: Option<String> = ui.data(|d| d.get_temp(id));
    let mut typed = draft.unwrap_or_else(|| text.to_owned());
    let field = ui.add(field(&mut typed).id(id)).accessible_name(name);
    if field.has_focus() {
        ui.data_mut(|d| d.insert_temp(id, typed));
        return None;
    }
    ui.data_mut(|d| d.remove::<String>(id));
    (field.lost_focus() && typed != text && !ui.input(|i| i.key_pressed(Key::Escape))).then_some(typed)
}

/// A child `Ui` that occupies exactly `rect` and cannot draw outside it.
pub fn region(ui: &mut Ui, rect: Rect, salt: impl std::hash::Hash + std::fmt::Debug, layout: Layout) -> Ui {
    let scope = ui.scope_id().with(salt);
    let mut child = ui.new_child(egui::UiBuilder::new().scope_id(scope).max_rect(rect).layout(layout));
    child.shrink_clip_rect(rect.expand(1.0));
    child
}
