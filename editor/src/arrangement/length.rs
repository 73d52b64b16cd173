//! How long nodes play, as far as that can be told without playing them.

use std::ops::Range;

use audiograph_schema::{Channel, Content, Name, Node, Property, Region, Track, Trim};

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
        let file = |file: &Name| match library.recording(file) {
            Some(found) => Length { ms: found.length_ms / speed, ending: Ending::Fixed },
            None => Length { ms: NOMINAL_MS, ending: Ending::Varies },
        };
        let inner = || -> Vec<Length> {
            let each = |child: &Node| match child {
                Node::Clips(pattern) => library.matching(pattern).iter().map(file).collect(),
                _ => vec![Length::at(child, speed, library)],
            };
            node.children().flat_map(each).collect()
        };
        let longest = || inner().into_iter().fold(Length::NONE, Length::or_longer);
        let length = match node {
            Node::Clip(clip) => file(&clip.name),
            Node::With(with) => {
                let rest = Length::after_offset(&with.node, &with.trim(), &with.channel(), speed, library);
                Length::span(with.delay_ms).then(rest.cut(with.length_ms))
            }
            Node::Timeline(timeline) => {
                let ends = timeline.tracks.iter().flat_map(|track| {
                    let speed = speed * self::speed(track);
                    track.regions.iter().map(move |it| Length::start_of(it).then(Length::of_region(it, speed, library)))
                });
                let length = ends.fold(Length::NONE, Length::or_longer);
                if timeline.jumps.is_empty() { length } else { length.at_least(Ending::Varies) }
            }
            Node::Sequence(_) | Node::Sustain(_) => inner().into_iter().fold(Length::NONE, Length::then),
            Node::Layer(_) | Node::Blend(_) | Node::Loop(_) | Node::Music(_) => longest(),
            Node::Random(_) | Node::Shuffle(_) | Node::Step(_) | Node::Switch(_) => {
                let takes = inner();
                let longest = takes.iter().copied().fold(Length::NONE, Length::or_longer);
                if takes.iter().all(|take| *take == longest) { longest } else { longest.at_least(Ending::Varies) }
            }
            Node::Repeat(repeat) => Length::repeated(longest(), repeat.every_ms, repeat.times),
            Node::Scatter(scatter) => Length::repeated(longest(), scatter.every_ms, scatter.times),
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
        Length::after_offset(&region.play, &region.trim(), &region.channel(), speed, library)
    }

    fn start_of(region: &Region) -> Self {
        Length { ms: region.at_ms, ..Length::NONE }.then(Length::span(region.delay_ms))
    }

    fn after_offset(node: &Node, trim: &Trim, channel: &Channel<'_>, outer: f64, library: &dyn Library) -> Self {
        let speed = outer * ratio(channel.pitch_st.at(0.5));
        let whole = match trim.loop_ms {
            Some((_, to)) => Length { ms: to / speed, ending: Ending::Never },
            None => Length::at(node, speed, library),
        };
        let offset_ms = trim.offset_ms.min / speed;
        let skipped_ms = if whole.ending == Ending::Never { offset_ms % whole.ms.max(1.0) } else { offset_ms };
        let rest = Length { ms: (whole.ms - skipped_ms).max(0.0), ..whole };
        let is_steady = keeps_speed(channel) && trim.offset_ms.is_fixed() && trim.crossfade_ms == 0.0;
        if is_steady { rest } else { rest.at_least(Ending::Varies) }
    }

    fn span(ms: audiograph_schema::Range) -> Self {
        Length { ms: ms.min, ending: if ms.is_fixed() { Ending::Fixed } else { Ending::Varies } }
    }

    fn repeated(one: Length, every_ms: audiograph_schema::Range, times: Option<u32>) -> Self {
        let before_last = f64::from(times.unwrap_or(NOMINAL_STARTS).saturating_sub(1)) * every_ms.at(0.5);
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
