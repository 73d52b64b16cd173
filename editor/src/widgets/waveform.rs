//! A sound's outline, which can be drawn at any zoom in time that depends only on the width.

use std::ops::Range;

use audiograph_compiler::media;
use eframe::egui::{Color32, Mesh, Painter, Rect, pos2};

/// Each level has one bucket for this many of the level below.
const FAN: usize = 8;

/// The least and greatest sample of a stretch, in 16 bits.
type Bucket = (i16, i16);

pub struct Waveform {
    pub sample_rate: u32,
    /// The loop and the markers that the file states.
    pub looped: Option<Range<u64>>,
    pub markers: Vec<(String, u64)>,
    frames: usize,
    /// How many frames a bucket of the finest level covers.
    grain: usize,
    /// By channel, then from fine to coarse.
    levels: Vec<Vec<Vec<Bucket>>>,
}

fn merged(buckets: impl Iterator<Item = Bucket>) -> Bucket {
    buckets.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

impl Waveform {
    pub fn new(outline: media::Waveform) -> Self {
        let pyramid = |buckets: &Vec<(f32, f32)>| {
            let finest =
                buckets.iter().map(|(low, high)| ((low * 32_767.0) as i16, (high * 32_767.0) as i16)).collect();
            let coarser = |finer: &Vec<Bucket>| {
                (finer.len() > FAN).then(|| finer.chunks(FAN).map(|some| merged(some.iter().copied())).collect())
            };
            std::iter::successors(Some(finest), coarser).collect()
        };
        Waveform {
            sample_rate: outline.sample_rate,
            looped: outline.cues.looped,
            markers: outline.cues.markers.into_iter().map(|marker| (marker.name, marker.frame)).collect(),
            frames: outline.frames as usize,
            grain: outline.bucket_frames as usize,
            levels: outline.channels.iter().map(pyramid).collect(),
        }
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.sample_rate)
    }

    pub fn channels(&self) -> usize {
        self.levels.len()
    }

    /// The least and greatest sample among `frames`, give or take a bucket at each end.
    fn extent(&self, channel: usize, frames: Range<f64>) -> Bucket {
        let levels = &self.levels[channel];
        let level =
            (((frames.end - frames.start) / self.grain as f64).max(1.0).log(FAN as f64) as usize).min(levels.len() - 1);
        let size = (self.grain * FAN.pow(level as u32)) as f64;
        let (first, last) = ((frames.start / size) as usize, (frames.end / size).ceil() as usize);
        merged(levels[level].iter().take(last.max(first + 1)).skip(first).copied())
    }

    /// The least and greatest sample of any channel between two times, as shares of full scale.
    pub fn extremes(&self, ms: Range<f64>) -> (f32, f32) {
        let [from, to] = [ms.start, ms.end].map(|ms| (ms / 1000.0 * f64::from(self.sample_rate)).max(0.0));
        let (low, high) = merged((0..self.channels()).map(|channel| self.extent(channel, from..to)));
        (f32::from(low) / 32_767.0, f32::from(high) / 32_767.0)
    }

    pub fn peak(&self) -> f32 {
        let (low, high) = merged(self.levels.iter().filter_map(|levels| levels.last()).flatten().copied());
        f32::from(high).max(-f32::from(low)) / 32_767.0
    }

    /// Draws one channel, or all of them over each other.
    pub fn paint(&self, painter: &Painter, rect: Rect, channel: Option<usize>, frames: Range<f64>, colour: Color32) {
        let (visible, per_point) =
            (rect.intersect(painter.clip_rect()), (frames.end - frames.start) / f64::from(rect.width()));
        let y = |sample: i16| rect.center().y - f32::from(sample) / 32_767.0 * rect.height() / 2.0;
        let mut mesh = Mesh::default();
        for x in (0..visible.width().max(0.0) as usize).map(|column| visible.left() + column as f32) {
            let from = frames.start + f64::from(x - rect.left()) * per_point;
            let channels = channel.map_or(0..self.channels(), |only| only..only + 1);
            let (low, high) = merged(channels.map(|channel| self.extent(channel, from..from + per_point)));
            mesh.add_colored_rect(Rect::from_min_max(pos2(x, y(high) - 0.5), pos2(x + 1.0, y(low) + 0.5)), colour);
        }
        painter.add(mesh);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_click_shows_at_every_zoom() {
        let mut buckets = vec![(0.0, 0.0); 125_000];
        buckets[777_777 / 8].0 = -0.5;
        let (channels, cues) = (vec![buckets], Default::default());
        let waveform =
            Waveform::new(media::Waveform { sample_rate: 48_000, frames: 1_000_000, bucket_frames: 8, channels, cues });
        for width in [1.0, 100.0, 5000.0, 200_000.0] {
            assert_eq!(waveform.extent(0, 777_777.0 - width / 2.0..777_778.0 + width / 2.0), (-16_383, 0));
        }
        assert_eq!(waveform.extent(0, 0.0..1000.0), (0, 0));
    }
}
