//! Which part of which file is heard when, for drawing a node as a waveform.

use std::ops::Range;

use audiograph_schema::{Name, Node, Region, Trim};

use super::length::{self, Length};
use super::{Library, tree};

/// Loops within loops could take for ever to lay out.
const MOST_STEPS: usize = 4000;
const MOST_PASSES: usize = 600;

#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    File(Name),
    Tone,
    Noise,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub material: Material,
    pub span_ms: Range<f64>,
    /// When the file's first frame would be heard.
    pub origin_ms: f64,
    pub speed: f64,
}

/// Where a node plays.
#[derive(Clone)]
struct Setting {
    at_ms: f64,
    speed: f64,
    /// What is not cut away.
    window: Range<f64>,
    loop_ms: Option<Range<f64>>,
}

pub struct Pieces<'a> {
    library: &'a dyn Library,
    /// Of several takes, one with such a file is shown.
    preferred: &'a [Name],
    found: Vec<Piece>,
    steps: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(library: &'a dyn Library, preferred: &'a [Name]) -> Self {
        Pieces { library, preferred, found: Vec::new(), steps: 0 }
    }

    /// Those within `window` of `node`, played as the region plays its own from `start_ms`.
    pub fn of(mut self, node: &Node, region: &Region, start_ms: f64, speed: f64, window: Range<f64>) -> Vec<Piece> {
        let setting = Setting { at_ms: start_ms, speed, window, loop_ms: None };
        self.trimmed(node, &region.trim(), region.pitch_st.at(0.5), setting);
        self.found
    }

    fn trimmed(&mut self, node: &Node, trim: &Trim, pitch_st: f64, outer: Setting) {
        let (speed, cut) = (outer.speed * length::ratio(pitch_st), trim.length_ms.unwrap_or(f64::INFINITY));
        let setting = Setting {
            at_ms: outer.at_ms - trim.offset_ms.min / speed,
            speed,
            window: outer.window.start.max(outer.at_ms)..outer.window.end.min(outer.at_ms + cut),
            loop_ms: trim.loop_ms.map(|(from, to)| from..to).or(outer.loop_ms),
        };
        self.lay(node, setting);
    }

    fn lay(&mut self, node: &Node, setting: Setting) {
        self.steps += 1;
        if setting.at_ms >= setting.window.end || self.steps + self.found.len() > MOST_STEPS {
            return;
        }
        let library = self.library;
        let later = |ms: f64| Setting { at_ms: setting.at_ms + ms, ..setting.clone() };
        let lasts = |node: &Node| Length::at(node, setting.speed, library).ms;
        let inner = || tree::spelled_out(node.children(), library).into_iter().map(|(_, child)| child);
        match node {
            Node::Clip(clip) => self.clip(&clip.name, setting),
            Node::Tone(_) => self.add(Material::Tone, setting.at_ms..f64::INFINITY, setting.at_ms, &setting),
            Node::Noise(_) => self.add(Material::Noise, setting.at_ms..f64::INFINITY, setting.at_ms, &setting),
            Node::With(with) => self.trimmed(&with.node, &with.trim(), with.pitch_st.at(0.5), later(with.delay_ms.min)),
            Node::Timeline(timeline) => {
                for (track, region) in timeline.tracks.iter().flat_map(|it| it.regions.iter().map(move |r| (it, r))) {
                    let pitch_st = track.pitch_st.at(0.5) + region.pitch_st.at(0.5);
                    self.trimmed(&region.play, &region.trim(), pitch_st, later(region.at_ms + region.delay_ms.min));
                }
            }
            Node::Loop(looped) => {
                let own =
                    || if let Node::Clip(clip) = &**looped { library.recording(&clip.name)?.loop_ms } else { None };
                match setting.loop_ms.clone().or_else(own) {
                    Some(points) => self.lay(looped, Setting { loop_ms: Some(points), ..setting }),
                    None => passes(&setting, lasts(looped), 0.0, None).for_each(|ms| self.lay(looped, later(ms))),
                }
            }
            Node::Repeat(it) => passes(&setting, it.every_ms.at(0.5), lasts(&it.node), it.times)
                .for_each(|ms| self.lay(&it.node, later(ms))),
            Node::Scatter(it) => passes(&setting, it.every_ms.at(0.5), lasts(&it.node), it.times)
                .for_each(|ms| self.lay(&it.node, later(ms))),
            Node::Sequence(_) | Node::Sustain(_) => {
                let mut ms = 0.0;
                for child in inner() {
                    self.lay(&child, later(ms));
                    ms += lasts(&child);
                }
            }
            Node::Layer(_) | Node::Blend(_) | Node::Chance(_) => inner().for_each(|child| self.lay(&child, later(0.0))),
            _ => {
                let is_preferred = |take: &Node| files(take, library).iter().any(|file| self.preferred.contains(file));
                let shown = inner().find(is_preferred).or_else(|| inner().next());
                shown.into_iter().for_each(|take| self.lay(&take, later(0.0)));
            }
        }
    }

    fn clip(&mut self, file: &Name, setting: Setting) {
        let Some(recording) = self.library.recording(file) else { return };
        let (at_ms, speed) = (setting.at_ms, setting.speed);
        let Some(points) = setting.loop_ms.clone() else {
            return self.add(Material::File(file.clone()), at_ms..at_ms + recording.length_ms / speed, at_ms, &setting);
        };
        let (from, to) = (at_ms + points.start / speed, at_ms + points.end.min(recording.length_ms) / speed);
        self.add(Material::File(file.clone()), at_ms..from, at_ms, &setting);
        for ms in passes(&Setting { at_ms: from, ..setting.clone() }, to - from, 0.0, None) {
            self.add(Material::File(file.clone()), from + ms..to + ms, at_ms + ms, &setting);
        }
    }

    fn add(&mut self, material: Material, span: Range<f64>, origin_ms: f64, setting: &Setting) {
        let span_ms = span.start.max(setting.window.start)..span.end.min(setting.window.end);
        if !span_ms.is_empty() {
            self.found.push(Piece { material, span_ms, origin_ms, speed: setting.speed });
        }
    }
}

/// How long after the first each pass starts that can reach into the window, if it rings on for `rings_ms`.
fn passes(setting: &Setting, every_ms: f64, rings_ms: f64, times: Option<u32>) -> impl Iterator<Item = f64> + use<> {
    let (every_ms, left_ms) = (every_ms.max(1.0), setting.window.end - setting.at_ms);
    let first = ((setting.window.start - setting.at_ms - rings_ms) / every_ms) as u32;
    let starts = (first..times.unwrap_or(u32::MAX)).map(move |pass| f64::from(pass) * every_ms);
    starts.take_while(move |ms| *ms < left_ms).take(MOST_PASSES)
}

/// Every file that a node can play.
pub fn files(node: &Node, library: &dyn Library) -> Vec<Name> {
    match node {
        Node::Clip(clip) => vec![clip.name.clone()],
        Node::Clips(pattern) => library.matching(pattern),
        _ => node.children().flat_map(|child| files(child, library)).collect(),
    }
}
