//! Settles a clip's loop and markers, and cuts it to a region or to where it sounds.

use std::ops::Range;

use audiograph_dsp::math::db_to_gain;

use super::{Prepared, Recipe, Time};
use crate::signal::overlap;
use crate::{Cues, Error, Marker, Result, Signal, Sink};

impl Prepared {
    pub(super) fn cut(mut self, recipe: &Recipe, changed: &mut bool) -> Result<Self> {
        let whole = 0..self.levels.frames;
        let start = self.place(recipe.start, "start")?.unwrap_or(0);
        // One rule often cuts many files to at most some length.
        let end = recipe.end.map_or(whole.end, |end| end.frame(self.sample_rate).min(whole.end));
        let mut kept = start..end;
        if kept.is_empty() {
            let field = if recipe.start.is_some() { "start" } else { "end" };
            return Err(Error::new(format!("nothing is left between frames {start} and {end}")).field(field));
        }
        self.settle_loop(recipe, &kept)?;
        self.settle_markers(recipe, &kept)?;

        if let Some(db) = recipe.trim_silence_db {
            match (audible(&self, &kept, db_to_gain(db))?, &self.cues.looped) {
                // Silence within a loop is part of its rhythm.
                (Some(sound), Some(looped)) => kept = sound.start.min(looped.start)..sound.end.max(looped.end),
                (Some(sound), None) => kept = sound,
                (None, _) => {
                    let message = format!("all of it is under {db} dB, so it is left untrimmed");
                    self.warnings.push(Error::new(message).field("trim_silence_db"));
                }
            }
        }
        if kept == whole {
            return Ok(self);
        }
        *changed = true;
        self.cues.move_all(|frame| frame.clamp(kept.start, kept.end) - kept.start);
        self.levels.frames = kept.end - kept.start;
        self.then(|signal| Ok(Excerpt(signal, kept)))
    }

    /// A position from the recipe, which must lie in the file.
    fn place(&self, time: Option<Time>, field: &'static str) -> Result<Option<u64>> {
        match time.map(|time| time.frame(self.sample_rate)) {
            Some(frame) if frame > self.levels.frames => Err(Error::new(format!(
                "`{field}` names frame {frame}, and the file ends at frame {} ({:.3} s)",
                self.levels.frames,
                self.seconds()
            ))
            .field(field)),
            frame => Ok(frame),
        }
    }

    fn settle_loop(&mut self, recipe: &Recipe, kept: &Range<u64>) -> Result<()> {
        let mut own = self.cues.looped.take().filter(|_| !recipe.ignore_loop);
        // Many programs write an exclusive end where the format asks for the last frame.
        if let Some(own) = own.as_mut().filter(|own| own.end == Cues::END || own.end == self.levels.frames + 1) {
            own.end = self.levels.frames;
        }
        let fits = |looped: &Range<u64>| !looped.is_empty() && looped.start >= kept.start && looped.end <= kept.end;
        let misfit = |looped: &Range<u64>| match looped.is_empty() {
            true => format!("its loop starts at frame {} and ends at frame {}", looped.start, looped.end),
            false => format!("its loop, frames {looped:?}, reaches outside its audio, frames {kept:?}"),
        };

        let (start, end) = (self.place(recipe.loop_start, "loop_start")?, self.place(recipe.loop_end, "loop_end")?);
        if start.or(end).is_some() {
            let base = own.filter(fits).unwrap_or(kept.clone());
            let looped = start.unwrap_or(base.start)..end.unwrap_or(base.end);
            if !fits(&looped) {
                return Err(Error::new(misfit(&looped))
                    .hint("loop points count from the start of the file, and the end comes after the start")
                    .field(if start.is_some() { "loop_start" } else { "loop_end" }));
            }
            self.cues.looped = Some(looped);
        } else if let Some(own) = own {
            self.cues.looped = Some(own.start.max(kept.start)..own.end.min(kept.end)).filter(fits);
            if !fits(&own) {
                let outcome = if self.cues.looped.is_some() { "cut to fit" } else { "ignored" };
                let warning = Error::new(format!("{}, and is {outcome}", misfit(&own)));
                self.warnings
                    .push(warning.hint("set `loop_start` and `loop_end`, or `ignore_loop`, in an import rule"));
            }
        }
        Ok(())
    }

    fn settle_markers(&mut self, recipe: &Recipe, kept: &Range<u64>) -> Result<()> {
        if let Some(markers) = &recipe.markers {
            let marker = |(name, time): &(String, Time)| {
                Ok(Marker { name: name.clone(), frame: self.place(Some(*time), "markers")?.unwrap_or(0) })
            };
            self.cues.markers = markers.iter().map(marker).collect::<Result<_>>()?;
        }
        self.cues.markers.retain(|marker| (kept.start..=kept.end).contains(&marker.frame));
        self.cues.markers.sort_by_key(|marker| marker.frame);
        self.cues.markers.dedup();
        if let Some(marker) = self.cues.markers.iter().find(|marker| marker.name.contains(char::REPLACEMENT_CHARACTER))
        {
            let warning = Error::new(format!("the name of its marker {:?} is not in UTF-8", marker.name));
            self.warnings.push(warning.hint("save the name as UTF-8, or give `markers` in an import rule"));
        }
        Ok(())
    }
}

/// From the first to the last frame within `range` on which some channel passes `threshold`.
fn audible(signal: &dyn Signal, range: &Range<u64>, threshold: f32) -> Result<Option<Range<u64>>> {
    let (channels, mut at, mut found) = (signal.channels(), 0, None::<Range<u64>>);
    signal.play(&mut |samples| {
        let part = overlap(samples, channels, at, range);
        let is_loud = |sample: &f32| sample.abs() > threshold;
        if let (Some(first), Some(last)) = (part.iter().position(is_loud), part.iter().rposition(is_loud)) {
            let frame = |index: usize| at.max(range.start) + (index / channels) as u64;
            found.get_or_insert(frame(first)..0).end = frame(last) + 1;
        }
        at += (samples.len() / channels) as u64;
        Ok(())
    })?;
    Ok(found)
}

struct Excerpt(Box<dyn Signal>, Range<u64>);

impl Signal for Excerpt {
    fn channels(&self) -> usize {
        self.0.channels()
    }

    fn play(&self, sink: &mut Sink) -> Result<()> {
        let (channels, mut at) = (self.channels(), 0);
        self.0.play(&mut |samples| {
            let part = overlap(samples, channels, at, &self.1);
            at += (samples.len() / channels) as u64;
            if part.is_empty() { Ok(()) } else { sink(part) }
        })
    }
}
