//! What is playing now, where and how loud; and what was posted lately.

use audiograph_schema::command::Instance;
use audiograph_schema::telemetry::{ClipReport, InstanceReport, Silence};
use audiograph_schema::{Kind, Name};
use eframe::egui::{Align, Layout, Rect, TextEdit, Ui, vec2};

use super::Panel;
use crate::context::{Action, Cx};
use crate::model::words;
use crate::parts::explain;
use crate::sound::silence_of;
use crate::theme;
use crate::widgets::controls::{empty_state, matches, region};
use crate::widgets::meter::level_bar;
use crate::widgets::number::{clock, decibels};
use crate::widgets::table::{Column, table};

const MOST_LISTED: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Filter {
    #[default]
    Now,
    Recent,
    Silent,
}

#[derive(Default)]
pub struct Voices {
    filter: Filter,
    query: String,
}

struct Line<'a> {
    instance: Instance,
    /// Its place among the posts, if that is known without a search.
    post: Option<usize>,
    event: &'a Name,
    seconds: f64,
    report: Option<&'a InstanceReport>,
    silence: Option<&'a Silence>,
}

impl Panel for Voices {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let whole = ui.available_rect_before_wrap();
        self.filters(ui, Rect::from_min_max(whole.right_top() - vec2(300.0, 28.0), whole.right_top() - vec2(0.0, 4.0)));
        let explained = cx.selection.explained.filter(|&post| post < cx.sound.trace().posts().len());
        let (list, side) = whole.split_left_right_at_fraction(if explained.is_some() { 0.52 } else { 1.0 });
        self.list(&mut region(ui, list, "list", Layout::top_down(Align::Min)), cx, explained.is_none());
        if let Some(post) = explained {
            explain::show(
                &mut region(ui, side.with_min_x(side.left() + 4.0), "explain", Layout::top_down(Align::Min)),
                cx,
                post,
            );
        }
    }
}

impl Voices {
    /// These sit at the end of the drawer's row of tabs.
    fn filters(&mut self, ui: &mut Ui, rect: Rect) {
        let ui = &mut region(ui, rect, "filters", Layout::right_to_left(Align::Center));
        ui.add(TextEdit::singleline(&mut self.query).hint_text(theme::hint("Filter")).desired_width(100.0))
            .accessible_name("Filter voices");
        ui.spacing_mut().item_spacing.x = 2.0;
        for (filter, about) in [
            (Filter::Silent, "Posts that were never heard, or were cut short"),
            (Filter::Recent, "Every post, the newest first"),
            (Filter::Now, "What exists now"),
        ] {
            ui.selectable_value(&mut self.filter, filter, format!("{filter:?}")).on_hover_text(about);
        }
    }

    fn lines<'a>(&self, cx: &Cx<'a>) -> Vec<Line<'a>> {
        let wanted = |line: &Line| self.query.is_empty() || matches(&self.query, line.event);
        if self.filter == Filter::Now && cx.sound.review.journal().is_none() {
            let line = |now: &'a InstanceReport| Line {
                instance: now.instance,
                post: None,
                event: &now.event,
                seconds: now.age_s.into(),
                report: Some(now),
                silence: now.silence.as_ref(),
            };
            let mut lines: Vec<_> = cx.sound.monitor.frame.instances.iter().map(line).filter(wanted).collect();
            // The oldest first, so that rows hold still while short sounds come and go beneath them.
            lines.sort_by(|a, b| b.seconds.total_cmp(&a.seconds).then(a.instance.cmp(&b.instance)));
            return lines;
        }
        let trace = cx.sound.trace();
        let posts = trace
            .posts()
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, post)| self.filter != Filter::Silent || silence_of(post).is_some());
        let line = |(index, post): (usize, &'a audiograph_runtime::timeline::PostRecord)| {
            let (seconds, report) = (trace.seconds(post.frame), post.loudest.as_ref());
            Line {
                instance: post.instance,
                post: Some(index),
                event: &post.event,
                seconds,
                report,
                silence: silence_of(post),
            }
        };
        posts.map(line).filter(wanted).take(MOST_LISTED).collect()
    }

    fn list(&self, ui: &mut Ui, cx: &mut Cx, is_wide: bool) {
        let lines = self.lines(cx);
        if lines.is_empty() {
            let title = if self.filter == Filter::Silent { "No sound has been silenced" } else { "Nothing is playing" };
            empty_state(ui, title, "Start the game, or select an event and press Space.", None);
            return;
        }
        let time = Column::Figure(if self.filter == Filter::Now { "Age" } else { "Posted" }, 62.0);
        let mut columns = vec![Column::Text("Event", 3.0), time, Column::Figure("Level", 76.0)];
        columns.extend(
            [Column::Text("", 1.2), Column::Figure("Distance", 72.0), Column::Text("Bus", 1.4)]
                .into_iter()
                .filter(|_| is_wide),
        );
        columns.push(Column::Text("Playing, or why not", if is_wide { 4.0 } else { 3.0 }));
        table(ui, "voices", &columns, lines.len(), |index, row| {
            let Line { instance, post, event, seconds, report, silence } = lines[index];
            let level = report.filter(|report| report.silence.is_none()).map(|report| report.level_db);
            let explained = cx.selection.explained.and_then(|post| cx.sound.trace().posts().get(post));
            row.select(if post.is_some() {
                post == cx.selection.explained
            } else {
                explained.is_some_and(|post| post.instance == instance)
            });
            row.text(event, if level.is_some() { theme::TEXT } else { theme::WEAK });
            row.text(&clock(seconds), theme::WEAK);
            row.text(&level.map_or(String::new(), decibels), theme::TEXT);
            if is_wide {
                row.cell("", |painter, bar| level.into_iter().for_each(|db| level_bar(painter, bar, db)));
                row.text(
                    &report
                        .filter(|report| report.position.is_some())
                        .map_or(String::new(), |report| format!("{:.1} m", report.distance_m)),
                    theme::TEXT,
                );
                row.text(report.map_or("", |report| &report.bus), theme::WEAK);
            }
            match silence {
                Some(why) => {
                    row.text(&why.to_string(), if *why == Silence::Waiting { theme::FAINT } else { theme::WARNING })
                }
                None => row.text(
                    &report
                        .iter()
                        .flat_map(|report| &report.clips)
                        .map(|clip| title(cx, clip))
                        .collect::<Vec<_>>()
                        .join(", "),
                    theme::WEAK,
                ),
            }
            if row.response().clicked() {
                cx.act(Action::Explain(post.or(cx.sound.trace().find(instance))));
            }
            if row.response().double_clicked() {
                cx.select(Kind::Event, event.clone());
            }
        });
    }
}

/// A file's name, or the key of a line, which plays from a reel of many.
fn title<'a>(cx: &Cx<'a>, playing: &'a ClipReport) -> &'a str {
    match cx.built.content.clips.get(&playing.clip).and_then(|clip| clip.reel.as_ref()) {
        Some(reel) => {
            let begun = reel.lines().filter(|line| line.start <= playing.frame);
            begun.max_by_key(|line| line.start).map_or("a line", |line| line.key)
        }
        None => words::file_name(&playing.clip),
    }
}
