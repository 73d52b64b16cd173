//! Measures one bus over one span.

use std::ops::Range;

use audiograph_dsp::{Kernels, loudness::Meter};
use audiograph_runtime::Renderer;
use audiograph_schema::{MASTER, Name, Speakers};

use super::clicks::ClickFinder;
use crate::{
    Outcome,
    take::{Listener, interleave_bus, within},
};

/// Steps closer than this many frames, on any channels, are one click.
const ONE_CLICK: u64 = 16;

/// What a probe measures besides peak and RMS.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Instrument {
    Level,
    Loudness,
    Clicks,
}

#[derive(Default)]
pub(crate) struct Reading {
    pub peak_db: f32,
    pub peak_frame: u64,
    pub rms_db: f32,
    pub lufs: f32,
    /// The frame and the size in dB of each.
    pub clicks: Vec<(u64, f32)>,
}

/// Master is measured at the output, and any other bus after its fader.
pub(crate) struct Probe {
    bus: Name,
    span: Range<u64>,
    speakers: Speakers,
    scratch: Vec<f32>,
    peak: (f32, u64),
    energy: f64,
    meter: Option<Box<Meter>>,
    finders: Vec<ClickFinder>,
    clicks: Vec<(u64, f32)>,
}

impl Probe {
    pub fn new(bus: Name, instrument: Instrument, span: Range<u64>, sample_rate: u32, speakers: Speakers) -> Self {
        let meter = || Box::new(Meter::new(Kernels::detect(), sample_rate, speakers.mask()));
        let finders = if instrument == Instrument::Clicks { speakers.channels() } else { 0 };
        Self {
            peak: (0.0, span.start),
            meter: (instrument == Instrument::Loudness).then(meter),
            finders: (0..finders).map(|_| ClickFinder::new()).collect(),
            scratch: Vec::new(),
            energy: 0.0,
            clicks: Vec::new(),
            bus,
            span,
            speakers,
        }
    }

    fn measure(&mut self, frame: u64, samples: &[f32]) {
        let channels = self.speakers.channels();
        // A finder hears everything, since a click is judged by what lies around it.
        for (channel, finder) in self.finders.iter_mut().enumerate() {
            finder.push(samples[channel..].iter().copied().step_by(channels), |at, step| self.clicks.push((at, step)));
        }
        let (first, samples) = within(&self.span, frame, samples, channels);
        for (index, sample) in samples.iter().enumerate() {
            self.energy += f64::from(*sample) * f64::from(*sample);
            if sample.abs() > self.peak.0 {
                self.peak = (sample.abs(), first + (index / channels) as u64);
            }
        }
        if let Some(meter) = &mut self.meter {
            meter.process_interleaved(samples);
        }
    }

    pub fn finish(mut self) -> Reading {
        self.finders.iter_mut().for_each(|finder| finder.finish(|at, step| self.clicks.push((at, step))));
        self.clicks.retain(|click| self.span.contains(&click.0));
        self.clicks.sort_by_key(|click| click.0);
        self.clicks.dedup_by(|later, earlier| later.0 - earlier.0 < ONE_CLICK);
        let samples = self.span.end.saturating_sub(self.span.start).max(1) * self.speakers.channels() as u64;
        let db = |gain: f32| 20.0 * gain.log10();
        Reading {
            peak_db: db(self.peak.0),
            peak_frame: self.peak.1,
            rms_db: db((self.energy / samples as f64).sqrt() as f32),
            lufs: self.meter.map_or(f32::NEG_INFINITY, |meter| meter.reading().integrated_lufs),
            clicks: self.clicks.into_iter().map(|(frame, step)| (frame, db(step))).collect(),
        }
    }
}

impl Listener for Probe {
    fn block(&mut self, frame: u64, renderer: &mut Renderer) -> Outcome {
        if *self.bus != *MASTER {
            let mut samples = std::mem::take(&mut self.scratch);
            interleave_bus(renderer, &self.bus, self.speakers, &mut samples);
            self.measure(frame, &samples);
            self.scratch = samples;
        }
        Ok(())
    }

    fn output(&mut self, frame: u64, samples: &[f32]) -> Outcome {
        if *self.bus == *MASTER {
            self.measure(frame, samples);
        }
        Ok(())
    }
}
