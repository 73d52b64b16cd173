//! Which regions are heard now, and how loud.

use std::collections::BTreeMap;

use audiograph_schema::Name;
use audiograph_schema::telemetry::ClipReport;

use super::canvas::Canvas;
use crate::arrangement::{RegionId, TrackId, tree};
use crate::context::Cx;

/// A meter reads this much of a file before the place that was reported: the time between two reports.
const WINDOW_MS: f64 = 35.0;
/// The peak of a sine at the generators' level.
const GENERATOR_PEAK: f32 = 0.141;

pub struct Voice {
    pub file: Name,
    /// How far into the file it is.
    pub ms: f64,
    peak: f32,
}

pub struct Sounding(BTreeMap<RegionId, Vec<Voice>>);

impl Sounding {
    pub fn of(cx: &Cx, canvas: &Canvas) -> Self {
        let instances = cx.sound.monitor.frame.instances.iter().filter(|it| it.event == *canvas.event);
        let heard = instances.filter(|_| !cx.sound.is_paused(canvas.event)).flat_map(|it| &it.clips);
        let clips: Vec<_> = heard.filter(|clip| clip.mixed).collect();
        let built = cx.built.content.assets.events.get(canvas.event).and_then(|event| event.play.as_ref());
        let Some(built) = built.filter(|_| !clips.is_empty()) else { return Sounding(BTreeMap::new()) };
        let sources = (0..).zip(tree::numbered(built)).filter(|(_, node)| tree::is_source(node));
        let (numbers, mut voices): (Vec<u32>, _) = (sources.map(|(number, _)| number).collect(), BTreeMap::new());
        for (folder, it) in canvas.arrangement.folders.iter().enumerate() {
            for (index, regions) in it.sources(canvas.library).into_iter().enumerate() {
                let track = TrackId { folder, index };
                for (index, own) in regions.into_iter().enumerate() {
                    let own =
                        clips.iter().filter(|clip| numbers.get(own.clone()).is_some_and(|it| it.contains(&clip.node)));
                    voices.insert(RegionId { track, index }, own.map(|clip| Voice::of(cx, clip)).collect());
                }
            }
        }
        Sounding(voices)
    }

    pub fn voices(&self, id: RegionId) -> &[Voice] {
        self.0.get(&id).map_or(&[], Vec::as_slice)
    }

    /// A track's level after its fader, from its files' own. Its effects are not part of it.
    pub fn peak(&self, track: TrackId) -> f32 {
        let voices = self.0.iter().filter(|(id, _)| id.track == track).flat_map(|(_, voices)| voices);
        voices.map(|voice| voice.peak * voice.peak).sum::<f32>().sqrt()
    }
}

impl Voice {
    fn of(cx: &Cx, report: &ClipReport) -> Self {
        let gain = 10f32.powf(report.gain_db / 20.0);
        let Some(clip) = cx.built.content.clips.get(&report.clip) else {
            return Voice { file: report.clip.clone(), ms: 0.0, peak: GENERATOR_PEAK * gain };
        };
        let ms = report.frame as f64 * 1000.0 / f64::from(clip.sample_rate);
        let (low, high) = cx.built.waveform(&report.clip).map_or((0.0, 0.0), |it| it.extremes(ms - WINDOW_MS..ms));
        Voice { file: report.clip.clone(), ms, peak: high.max(-low) * gain }
    }
}
