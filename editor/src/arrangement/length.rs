//! How long nodes play, as far as that can be told without playing them.

use std::borrow::Cow;
use std::ops::Range;

use audiograph_schema::{Channel, Content, Name, Node, Property, Region, Track, Trim};

use super::pace::Pace;

/// How long something is drawn whose length only the game knows.
pub const NOMINAL_MS: f64 = 1000.0;
/// How many starts of an endless `Repeat` count as one pass of it.
const NOMINAL_STARTS: u32 = 4;

/// What is known of an audio file.
pub struct Recording {
    pub length_ms: f64,
    pub loop_ms: Option<Range<f64>>,
}

/// The project's audio files.
pub trait Library {
    fn recording(&self, file: &Name) -> Option<Recording>;
    /// The files that a `Clips` pattern stands for.
    fn matching(&self, pattern: &str) -> Vec<Name>;
}

impl Library for Content {
    fn recording(&self, file: &Name) -> Option<Recording> {
        let clip = self.clips.get(file)?;
        let ms = |frame: u64| frame as f64 * 1000.0 / f64::from(clip.sample_rate);
        Some(Recording { length_ms: ms(clip.frames), loop_ms: clip.looped.map(|(from, to)| ms(from)..ms(to)) })
    }

    /// A build has no patterns left.
    fn matching(&self, _: &str) -> Vec<Name> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Fixed,
    /// It depends on chance or on the game, and the length is the longest that is likely.
    Varies,
    /// It lasts until it is stopped, and the length is that of one pass.
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Length {
    pub ms: f64,
    pub ending: Ending,
}

impl Length {
    const NONE: Length = Length { ms: 0.0, ending: Ending::Fixed };

    pub fn of(node: &Node, library: &dyn Library) -> Self {
        Length::at(node, 1.0, library)
    }

    /// `speed` is what the pitch of all around it gives its clips. Delays, cuts and intervals take no notice of that.
    pub fn at(node: &Node, speed: f64, library: &dyn Library) -> Self {
        Length::paced(node, &Pace::steady(speed), library)
    }

    fn paced(node: &Node, pace: &Pace, library: &dyn Library) -> Self {
        let children = || node.children().flat_map(|child| files_or_itself(child, library));
        let inner = || Vec::from_iter(children().map(|child| Length::paced(&child, pace, library)));
        let longest = || inner().into_iter().fold(Length::NONE, Length::or_longer);
        let length = match node {
            Node::Clip(clip) => match library.recording(&clip.name) {
                Some(found) => Length { ms: pace.takes_ms(found.length_ms), ending: Ending::Fixed },
                None => Length { ms: NOMINAL_MS, ending: Ending::Varies },
            },
            Node::With(with) => {
                let pace = pace.after(with.delay_ms.min);
                let rest = Length::after_offset(&with.node, &with.trim(), &with.channel(), &pace, library);
                Length::span(with.delay_ms).then(rest.cut(with.length_ms))
            }
            Node::Timeline(timeline) => {
                let end = |track: &Track, it: &Region| {
                    let start = Length::start_of(it);
                    let pace = pace.faster(speed(track)).after(start.ms);
                    start.then(
                        Length::after_offset(&it.play, &it.trim(), &it.channel(), &pace, library).cut(it.length_ms),
                    )
                };
                let ends = timeline.tracks.iter().flat_map(|track| track.regions.iter().map(|it| end(track, it)));
                let length = ends.fold(Length::NONE, Length::or_longer);
                if timeline.jumps.is_empty() { length } else { length.at_least(Ending::Varies) }
            }
            Node::Sequence(_) | Node::Sustain(_) => children().fold(Length::NONE, |so_far, child| {
                so_far.then(Length::paced(&child, &pace.after(so_far.ms), library))
            }),
            Node::Layer(_) | Node::Blend(_) | Node::Loop(_) | Node::Music(_) => longest(),
            Node::Random(_) | Node::Shuffle(_) | Node::Step(_) | Node::Switch(_) => {
                let takes = inner();
                let longest = takes.iter().copied().fold(Length::NONE, Length::or_longer);
                if takes.iter().all(|take| *take == longest) { longest } else { longest.at_least(Ending::Varies) }
            }
            Node::Repeat(repeat) => Length::repeated(&repeat.node, repeat.every_ms, repeat.times, pace, library),
            Node::Scatter(scatter) => Length::repeated(&scatter.node, scatter.every_ms, scatter.times, pace, library),
            Node::Chance(_) => longest().at_least(Ending::Varies),
            Node::Silence(silence) => Length::span(silence.ms),
            Node::Clips(_) | Node::Tone(_) | Node::Noise(_) | Node::Input | Node::Line(_) | Node::Snapshot(_) => {
                Length { ms: NOMINAL_MS, ending: Ending::Varies }
            }
            Node::Post(_) | Node::Stop(_) | Node::Pause(_) | Node::Resume(_) | Node::Set(_) | Node::Select(_) => {
                Length::NONE
            }
        };
        if node.goes_on() { length.at_least(Ending::Never) } else { length }
    }

    /// From where a region begins to sound.
    pub fn of_region(region: &Region, speed: f64, library: &dyn Library) -> Self {
        Length::uncut(region, speed, library).cut(region.length_ms)
    }

    /// The same, if it had no `length_ms`.
    pub fn uncut(region: &Region, speed: f64, library: &dyn Library) -> Self {
        Length::after_offset(&region.play, &region.trim(), &region.channel(), &Pace::steady(speed), library)
    }

    fn start_of(region: &Region) -> Self {
        Length { ms: region.at_ms, ..Length::NONE }.then(Length::span(region.delay_ms))
    }

    fn after_offset(node: &Node, trim: &Trim, channel: &Channel<'_>, outer: &Pace, library: &dyn Library) -> Self {
        let (pace, offset_ms) = (outer.faster(ratio(channel.pitch_st.at(0.5))), trim.offset_ms.min);
        let whole = match trim.loop_ms {
            Some((_, to)) => Length { ms: to / pace.speed, ending: Ending::Never },
            None if node.is_endless() => Length::at(node, pace.speed, library),
            None => Length::paced(node, &pace.clone().with_offset(offset_ms), library),
        };
        let skipped_ms = match whole.ending {
            Ending::Never => offset_ms / pace.speed % whole.ms.max(1.0),
            Ending::Fixed | Ending::Varies => offset_ms,
        };
        let rest = Length { ms: (whole.ms - skipped_ms).max(0.0), ..whole };
        let is_steady = keeps_speed(channel) && trim.offset_ms.is_fixed() && trim.crossfade_ms == 0.0;
        if is_steady { rest } else { rest.at_least(Ending::Varies) }
    }

    fn span(ms: audiograph_schema::Range) -> Self {
        Length { ms: ms.min, ending: if ms.is_fixed() { Ending::Fixed } else { Ending::Varies } }
    }

    fn repeated(
        node: &Node,
        every_ms: audiograph_schema::Range,
        times: Option<u32>,
        pace: &Pace,
        library: &dyn Library,
    ) -> Self {
        let before_last = f64::from(times.unwrap_or(NOMINAL_STARTS).saturating_sub(1)) * every_ms.at(0.5);
        let one = Length::paced(node, &pace.after(before_last), library);
        let last = if times.is_some() { one } else { Length { ms: every_ms.at(0.5), ..one } };
        Length { ms: before_last, ..Length::span(every_ms) }.then(last)
    }

    fn cut(self, at_ms: Option<f64>) -> Self {
        match at_ms {
            Some(ms) if self.ending == Ending::Never => Length { ms, ending: Ending::Fixed },
            Some(ms) => Length { ms: ms.min(self.ms), ..self },
            None => self,
        }
    }

    fn then(self, next: Length) -> Self {
        Length { ms: self.ms + next.ms, ending: self.ending.max(next.ending) }
    }

    fn or_longer(self, other: Length) -> Self {
        Length { ms: self.ms.max(other.ms), ending: self.ending.max(other.ending) }
    }

    fn at_least(self, ending: Ending) -> Self {
        Length { ending: self.ending.max(ending), ..self }
    }
}

/// A pattern stands for each of its files.
fn files_or_itself<'a>(node: &'a Node, library: &dyn Library) -> Vec<Cow<'a, Node>> {
    match node {
        Node::Clips(pattern) => {
            library.matching(pattern).iter().map(|file| Cow::Owned(Node::Clip(file.as_str().into()))).collect()
        }
        _ => vec![Cow::Borrowed(node)],
    }
}

/// Whether neither chance nor a curve changes its pitch.
pub fn keeps_speed(channel: &Channel<'_>) -> bool {
    let bends = channel.curves.iter().any(|curve| matches!(curve.to, Property::PitchSt | Property::PitchRatio));
    channel.pitch_st.is_fixed() && !bends
}

/// How much faster so many semitones make a sound.
pub fn ratio(semitones: f64) -> f64 {
    (semitones.clamp(-96.0, 96.0) / 12.0).exp2()
}

pub fn speed(track: &Track) -> f64 {
    ratio(track.pitch_st.at(0.5))
}

#[cfg(test)]
mod tests {
    use audiograph_tests::Project;
    use audiograph_tests::signals::{click, dc};
    use fastrand::Rng;

    use super::*;

    /// The source of a node that lasts as long every time.
    fn steady(random: &mut Rng, depth: u32) -> String {
        if depth == 0 {
            return random.choice([r#"Clip("a.wav")"#, r#"Clip("b.wav")"#, "Silence(ms: 35)"]).unwrap().into();
        }
        let [a, b] = [(); 2].map(|()| steady(random, depth - 1));
        let (ms, st) = (random.u32(1..90), random.i32(-7..8));
        let forms = [
            format!("Sequence([{a}, {b}])"),
            format!("Layer([{a}, {b}])"),
            format!("Random(of: [{a}, {a}])"),
            format!("Repeat(node: {a}, every_ms: {}, times: 3)", ms + 10),
            format!("With(node: {a}, pitch_st: {st}, delay_ms: {ms})"),
            format!("With(node: {a}, pitch_st: {st}, length_ms: {ms})"),
            format!("With(node: {a}, pitch_st: {st}, offset_ms: {})", ms / 2),
            format!(r#"With(node: Clip("b.wav"), pitch_st: {st}, offset_ms: {ms})"#),
            format!(r#"With(node: Loop(Clip("a.wav")), offset_ms: 20, length_ms: {})"#, ms * 3),
            format!(
                "Timeline(tracks: [(regions: [(play: {a})]), (pitch_st: {st}, regions: [(at_ms: {ms}, play: {b})])])"
            ),
        ];
        random.choice(forms).unwrap()
    }

    #[test]
    fn a_node_is_drawn_as_long_as_the_runtime_plays_it() {
        let mut random = Rng::with_seed(1);
        let nodes = Vec::from_iter((0..400).map(|index| steady(&mut random, 1 + index % 3)));
        let event = |(index, node)| format!(r#""{index}": (play: Sequence([{node}, Clip("end.wav")])),"#);
        let events: String = nodes.iter().enumerate().map(event).collect();
        let project = Project::new().mono("a.wav", &dc(0.001, 0.05)).mono("b.wav", &dc(0.001, 0.12));
        let project = project.mono("end.wav", &click(0.9, 0.01));
        let project = project.source(&format!("(project: (limiter: false), events: {{{events}}})"));
        let content = project.session().compile().content;
        let mut rig = project.start();
        for (index, source) in nodes.iter().enumerate() {
            let name = index.to_string();
            let node = content.assets.events[name.as_str()].play.iter().flat_map(Node::children).next().unwrap();
            let length = Length::of(node, &content);
            rig.engine.post(name.as_str()).unwrap();
            // Whole blocks, so that the next post starts on the first frame.
            let audio = rig.run_frames((length.ms as usize / 8 + 25) * 384);
            let end_ms = audio.onsets(0.2, 100).first().map_or(f64::NAN, |&frame| frame as f64 / 48.0);
            assert!(
                length.ending == Ending::Fixed && (end_ms - length.ms).abs() < 0.05,
                "{source} takes {end_ms} ms, not {length:?}"
            );
        }
    }
}
