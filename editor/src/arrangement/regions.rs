//! Moving, trimming, slipping, fading and splitting regions.

use audiograph_schema::{FadeShape, Region};

use super::crossfades::{self, SEAM_MS};
use super::plain::shifted;
use super::times::{TIDY_MS, tidy};
use super::{Arrangement, Ending, Length, Library, Placed, RegionId, Regions};

const SHORTEST_MS: f64 = 1.0;

/// What a drag along the ruler does to a region.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stroke {
    Move,
    /// Moves the sound inside it.
    Slip,
    TrimStart,
    TrimEnd,
    FadeIn,
    FadeOut,
}

/// A region's measures on the ruler.
struct Measures {
    length: Length,
    uncut: Length,
    /// The milliseconds of its node that pass in one of the ruler.
    speed: f64,
}

impl Arrangement {
    /// The place on the ruler that a stroke moves.
    pub fn handle_ms(&self, id: RegionId, stroke: Stroke, library: &dyn Library) -> f64 {
        let (span, Some(region)) = (self.span(id, library), self.region(id)) else { return 0.0 };
        match stroke {
            Stroke::Move | Stroke::Slip | Stroke::TrimStart => span.start,
            Stroke::TrimEnd => span.end,
            Stroke::FadeIn => (span.start + f64::from(region.fade_in_ms)).min(span.end),
            Stroke::FadeOut => (span.end - f64::from(region.fade_out_ms.unwrap_or(0.0))).max(span.start),
        }
    }

    /// Makes a stroke on each region, and crossfades those that it leaves overlapping.
    pub fn stroke(&mut self, ids: &Regions, stroke: Stroke, by_ms: f64, library: &dyn Library) {
        if by_ms == 0.0 {
            return;
        }
        let keeps_edges = matches!(stroke, Stroke::FadeIn | Stroke::FadeOut);
        let parted = if keeps_edges { Vec::new() } else { crossfades::part(self, ids, library) };
        // Regions that move together stay as far apart as they were.
        let room_ms = ids.iter().filter_map(|id| self.region(*id)).map(|it| it.at_ms).fold(f64::INFINITY, f64::min);
        let by_ms = if stroke == Stroke::Move { by_ms.max(-room_ms) } else { by_ms };
        for &id in ids {
            let outer = self.speed(id.track);
            let Some(region) = self.region_mut(id) else { continue };
            let measures = Measures::of(region, outer, library);
            match stroke {
                Stroke::Move => region.at_ms = tidy(region.at_ms + by_ms),
                Stroke::Slip => slip(region, by_ms, &measures),
                Stroke::TrimStart => trim_start(region, by_ms, &measures),
                Stroke::TrimEnd => trim_end(region, by_ms, &measures),
                Stroke::FadeIn => region.fade_in_ms = fade(region.fade_in_ms, by_ms, region.fade_out_ms, &measures),
                Stroke::FadeOut => {
                    let ms = fade(region.fade_out_ms.unwrap_or(0.0), -by_ms, Some(region.fade_in_ms), &measures);
                    region.fade_out_ms = Some(ms).filter(|ms| *ms > 0.0);
                }
            }
        }
        if !keeps_edges {
            crossfades::join(self, ids, &parted, library);
        }
    }

    /// Cuts in two each of the regions that lies across a place, and returns their second halves.
    pub fn split(&mut self, ids: &Regions, at_ms: f64, library: &dyn Library) -> Regions {
        let mut halves = Vec::new();
        for &id in ids {
            let (span, outer) = (self.span(id, library), self.speed(id.track));
            let is_across = at_ms >= span.start + SHORTEST_MS && at_ms <= span.end - SHORTEST_MS;
            let Some(first) = self.region_mut(id).filter(|_| is_across) else { continue };
            let (measures, before_ms) = (Measures::of(first, outer, library), at_ms - span.start);
            let mut second = Region { fade_in_ms: 0.0, fade_in_shape: FadeShape::Linear, ..first.clone() };
            trim_start(&mut second, before_ms, &measures);
            // The first fades out over the time in which the second fades in, so the two add up to the whole.
            first.length_ms = Some(tidy((before_ms + SEAM_MS).min(measures.length.ms)));
            first.fade_in_ms = first.fade_in_ms.min(before_ms as f32);
            first.fade_out_ms = None;
            first.fade_out_shape = FadeShape::Linear;
            second.at_ms += self.folders[id.track.folder].origin_ms;
            halves.push(Placed { track: id.track, region: second });
        }
        self.insert(halves)
    }
}

impl Measures {
    fn of(region: &Region, outer: f64, library: &dyn Library) -> Self {
        Measures {
            length: Length::of_region(region, outer, library),
            uncut: Length::uncut(region, outer, library),
            speed: outer * super::ratio(region.pitch_st.at(0.5)),
        }
    }
}

fn slip(region: &mut Region, by_ms: f64, &Measures { length, uncut, speed }: &Measures) {
    // What is cut stays full of sound. What is not gets shorter.
    let spare_ms = match (uncut.ending, region.length_ms) {
        (Ending::Never, _) => f64::INFINITY,
        (_, Some(_)) => uncut.ms - length.ms,
        (_, None) => (uncut.ms - SHORTEST_MS).max(0.0),
    };
    region.offset_ms = shifted(region.offset_ms, ((-by_ms).min(spare_ms) * speed).max(-region.offset_ms.min));
}

fn trim_start(region: &mut Region, by_ms: f64, &Measures { length, speed, .. }: &Measures) {
    let earliest_ms = -(region.offset_ms.min / speed).min(region.at_ms);
    let by_ms = by_ms.min(length.ms - SHORTEST_MS).max(earliest_ms);
    region.at_ms = tidy(region.at_ms + by_ms);
    region.offset_ms = shifted(region.offset_ms, by_ms * speed);
    region.length_ms = region.length_ms.map(|ms| tidy(ms - by_ms).max(SHORTEST_MS));
    fit_fades(region, length.ms - by_ms);
}

fn trim_end(region: &mut Region, by_ms: f64, &Measures { length, uncut, .. }: &Measures) {
    let ms = (length.ms + by_ms).max(SHORTEST_MS);
    let is_cut = uncut.ending == Ending::Never || ms < uncut.ms - TIDY_MS;
    region.length_ms = is_cut.then(|| tidy(ms));
    fit_fades(region, ms);
}

fn fit_fades(region: &mut Region, length_ms: f64) {
    let most = tidy(length_ms.max(0.0)) as f32;
    region.fade_in_ms = region.fade_in_ms.min(most);
    region.fade_out_ms = region.fade_out_ms.map(|ms| ms.min(most));
}

/// A fade made longer, as far as the fade at the other end leaves room.
fn fade(ms: f32, by_ms: f64, other: Option<f32>, measures: &Measures) -> f32 {
    let room_ms = (measures.length.ms - f64::from(other.unwrap_or(0.0))).max(ms.into());
    tidy((f64::from(ms) + by_ms).min(room_ms).max(0.0)) as f32
}
