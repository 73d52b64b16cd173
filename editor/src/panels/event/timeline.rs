//! When each of an event's clips plays. Dragging one delays it.

use audiograph_schema::describe::{Path, Step, Value};
use audiograph_schema::{Name, Parameter};
use eframe::egui::{CursorIcon, Rect, Sense, Ui, WidgetInfo, pos2};

use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, nodes, starter, words};
use crate::theme;
use crate::widgets::lanes::Lanes;
use crate::widgets::number::round_to;

const MOST_BLOCKS: usize = 24;

pub struct Block {
    path: Path,
    pub clip: Name,
    pub start_s: f64,
    pub length_s: f64,
    /// How many others could have been picked in its place.
    rivals: usize,
    /// The time from one pass to the next, if it repeats.
    period_s: Option<f64>,
}

/// One way that the event can play: where there is a choice, the selected branch, the auditioned one, or the first.
pub fn blocks(cx: &Cx, play: Part<'_>, path: &Path) -> Vec<Block> {
    let mut blocks = Vec::new();
    lay_out(cx, play, path, 0.0, &mut blocks);
    blocks.truncate(MOST_BLOCKS);
    blocks
}

/// A field's number, or the middle of its range.
fn amount(node: Part<'_>, field: &'static str) -> f64 {
    match node.value.child(&Step::Field(field)) {
        Some(Value::Tuple(ends)) => ends.iter().filter_map(Value::as_number).sum::<f64>() / 2.0,
        value => value.and_then(Value::as_number).unwrap_or(0.0),
    }
}

/// A file's length as it is built, or as it is on disk until then.
fn length_of(cx: &Cx, file: &Name) -> Option<f64> {
    let built = cx.built.content.clips.get(file).map(|clip| (clip.frames, clip.sample_rate));
    let (frames, rate) = built.or_else(|| cx.built.waveform(file).map(|it| (it.frames() as u64, it.sample_rate)))?;
    Some(frames as f64 / f64::from(rate))
}

/// The case of a `Switch` for the label that auditions have.
fn auditioned<'c, 'p>(cx: &Cx, switch: Part<'_>, cases: &'c [(Path, Part<'p>)]) -> Option<&'c (Path, Part<'p>)> {
    let (name, parameter) = cx.assets().parameters.get_key_value(switch.get("parameter")?.text())?;
    let Parameter::Label(labels) = &**parameter else { return None };
    let label = labels.of.get(cx.sound.value_of(name, false, cx.assets())? as usize)?;
    let case = |step: Step| cases.iter().find(|(path, _)| path.0.last() == Some(&step));
    case(Step::Key(label.clone())).or(case(Step::Field("default")))
}

/// Adds the node's blocks, and returns when it ends.
fn lay_out(cx: &Cx, node: Part<'_>, path: &Path, start_s: f64, blocks: &mut Vec<Block>) -> f64 {
    let (children, first) = (nodes::children(node, path), blocks.len());
    let mut lay = |(path, child): &(Path, Part<'_>), at: f64| lay_out(cx, *child, path, at, blocks);
    let end_s = match node.variant() {
        "Clip" | "Clips" => {
            let files = super::matching(cx, node.child(&Step::Index(0)).map_or("", |file| file.text()));
            let Some((name, length_s)) = files.first().and_then(|&file| Some((file, length_of(cx, file)?))) else {
                return start_s;
            };
            blocks.push(Block {
                path: path.clone(),
                clip: name.clone(),
                start_s,
                length_s,
                rivals: files.len() - 1,
                period_s: None,
            });
            start_s + length_s
        }
        "Silence" => start_s + amount(node, "ms") / 1000.0,
        "Sequence" | "Sustain" => children.iter().fold(start_s, |at, child| lay(child, at)),
        "Random" | "Shuffle" | "Step" | "Switch" => {
            let selected = children
                .iter()
                .find(|(path, _)| cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(path)));
            let end_s = selected
                .or_else(|| auditioned(cx, node, &children))
                .or(children.first())
                .map_or(start_s, |child| lay(child, start_s));
            let others = children.iter().filter(|(_, child)| !nodes::is_empty(child.value)).count().saturating_sub(1);
            // Another case is no rival: it plays only for another label.
            blocks[first..].iter_mut().filter(|_| node.variant() != "Switch").for_each(|block| block.rivals += others);
            end_s
        }
        _ => {
            children.iter().map(|child| lay(child, start_s + amount(node, "delay_ms") / 1000.0)).fold(start_s, f64::max)
        }
    };
    let period_s = match node.variant() {
        "Loop" => Some(end_s - start_s),
        "Repeat" | "Scatter" => Some(amount(node, "every_ms") / 1000.0),
        _ => None,
    };
    blocks[first..].iter_mut().for_each(|block| block.period_s = block.period_s.or(period_s));
    end_s
}

pub fn show(ui: &mut Ui, cx: &mut Cx, event: &Name, root: Part<'_>, blocks: &[Block]) {
    let end_s = blocks
        .iter()
        .map(|block| block.start_s + block.length_s + block.period_s.unwrap_or(0.0) * 0.5)
        .fold(0.1, f64::max);
    let height = (104.0 / blocks.len() as f32).clamp(34.0, 76.0);
    let lanes = Lanes::zoomable(ui, "Timeline", blocks.len(), height, 0.0..end_s * 1.15, "s");
    let playing = cx
        .sound
        .monitor
        .frame
        .instances
        .iter()
        .filter(|instance| instance.event == *event)
        .flat_map(|instance| &instance.clips);
    for (lane, block) in blocks.iter().enumerate() {
        let rect = lanes.span(lane, block.start_s..block.start_s + block.length_s);
        if let Some(period_s) = block.period_s.filter(|&period_s| period_s > end_s / 200.0) {
            let starts =
                (1..).map(|pass| block.start_s + period_s * f64::from(pass)).take_while(|&at| at < lanes.x.max);
            starts.for_each(|at| {
                _ = lanes.painter.rect_filled(
                    lanes.span(lane, at..at + block.length_s.min(period_s)).shrink(1.0),
                    3,
                    theme::PANEL,
                )
            });
        }
        let title = match block.rivals {
            0 => words::file_name(&block.clip).to_owned(),
            rivals => format!("{} or {rivals} more", words::file_name(&block.clip)),
        };
        let response = ui
            .interact(rect.intersect(lanes.rect), lanes.response.id.with(lane), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(CursorIcon::ResizeHorizontal);
        response.widget_info(|| WidgetInfo::slider(true, block.start_s, format!("Start of {title}")));
        let selected = cx.selection.focus.as_ref() == Some(&block.path);
        lanes.block(rect, &title, selected || response.hovered(), cx.built.waveform(&block.clip).as_deref());
        for clip in playing.clone().filter(|clip| clip.clip == block.clip || block.rivals > 0 && blocks.len() == 1) {
            let rate = cx.built.content.clips.get(&clip.clip).map_or(48_000, |found| found.sample_rate);
            lanes.painter.vline(
                lanes.at(block.start_s + clip.frame as f64 / f64::from(rate)),
                rect.y_range(),
                theme::thick(theme::SIGNAL),
            );
        }
        if response.clicked() {
            cx.act(Action::Inspect(block.path.clone()));
        }
        if response.drag_delta().x != 0.0 {
            let moved_ms =
                f64::from(response.drag_delta().x / lanes.rect.width()) * (lanes.x.max - lanes.x.min) * 1000.0;
            cx.actions.extend(delay(cx, root, &block.path, moved_ms).map(|edit| Action::Edit(vec![edit])));
        }
    }
    // The fade-in is a ramp over all lanes, with its top as the handle.
    let fade_s = amount(root, "fade_in_ms") / 1000.0;
    let top = pos2(lanes.at(fade_s), lanes.rect.top());
    lanes.painter.line_segment([lanes.rect.left_bottom(), top], theme::stroke(theme::WARNING));
    if let Some(to_s) =
        lanes.grip(ui, "Fade in until", Rect::from_center_size(top, [12.0, 12.0].into()), fade_s, theme::WARNING)
    {
        let path = Path(blocks[0].path.0[..2].to_vec()).field("fade_in_ms");
        cx.edit(Edit::number(path, round_to(to_s * 1000.0, 1.0)));
    }
}

/// Changes the delay of the `With` around a node, or puts one there.
fn delay(cx: &Cx, root: Part<'_>, path: &Path, by_ms: f64) -> Option<Edit> {
    let at = |path: &Path| root.at(&path.0[2..]);
    // A pattern that is all its container holds moves with the container.
    let is_all = |holder: Part<'_>| nodes::children(holder, path).len() == 1;
    let is_pattern = at(path)?.variant() == "Clips";
    let moves_holder = is_pattern && nodes::list_holder(root, path).is_some_and(is_all);
    let path = if moves_holder { path.parent().parent() } else { path.clone() };
    if let Some(with) = at(&path.parent()).filter(|holder| holder.variant() == "With") {
        let moved = |value: &Value| Value::Number((value.as_number().unwrap_or(0.0) + by_ms).round().max(0.0));
        let delay = match with.get("delay_ms")?.value {
            Value::Tuple(ends) => Value::Tuple(ends.iter().map(moved).collect()),
            fixed => moved(fixed),
        };
        return Some(Edit::Set(path.parent().field("delay_ms"), delay));
    }
    let node = at(&path)?;
    let inner = nodes::standing_alone(root, &path, node, cx.assets());
    let mut with = nodes::container("With", vec![inner], cx.assets()).filter(|_| by_ms > 0.0)?;
    if node.variant() == "Clips" && nodes::list_holder(root, &path)?.variant() == "Random" {
        // Its files stay as likely as they were.
        let files = super::matching(cx, node.child(&Step::Index(0))?.text()).len();
        starter::put(&mut with, "weight", Value::Number(files as f64));
    }
    starter::put(&mut with, "delay_ms", Value::Number(by_ms.round()));
    Some(Edit::Set(path, with))
}
