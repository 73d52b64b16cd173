//! The fades of two regions that overlap on a track. The mixer only adds them up, so the editor writes the fades.

use audiograph_schema::{FadeShape, Node};

use super::times::tidy;
use super::{Arrangement, Library, RegionId, Regions, tree};

/// The straight fade that the mixer gives a cut and an offset. An overlap of no more needs no other.
pub const SEAM_MS: f64 = 5.0;
/// Fades are kept in single precision.
const SLACK_MS: f64 = 0.05;

/// Where the end of one region lies in another.
#[derive(Clone, Copy)]
struct Overlap {
    leaving: RegionId,
    coming: RegionId,
    ms: f64,
}

/// A crossfade that has been taken away, so that it can come back with the shapes that it had.
pub struct Parted {
    between: [RegionId; 2],
    shapes: [FadeShape; 2],
}

/// Those in which one of `ids` takes part.
fn overlaps(arrangement: &Arrangement, ids: &Regions, library: &dyn Library) -> Vec<Overlap> {
    let sounds = |node: &Node| tree::sources(node, library) > 0;
    let mut all = Vec::new();
    for track in arrangement.tracks().filter(|track| ids.iter().any(|id| id.track == *track)) {
        let heard =
            arrangement.regions_of(track).filter(|id| arrangement.region(*id).is_some_and(|it| sounds(&it.play)));
        let reach = |id| {
            let span = arrangement.span(id, library);
            (id, if arrangement.is_endless(id, library) { span.start..f64::INFINITY } else { span })
        };
        let spans: Vec<_> = heard.map(reach).collect();
        for (leaving, first) in spans.iter().filter(|(_, span)| span.end.is_finite()) {
            let later = spans.iter().filter(|(_, second)| first.start < second.start && first.end <= second.end);
            let nearest = later.min_by(|a, b| a.1.start.total_cmp(&b.1.start));
            let found = nearest.map(|it| Overlap { leaving: *leaving, coming: it.0, ms: first.end - it.1.start });
            all.extend(found.filter(|it| it.ms > SEAM_MS + SLACK_MS));
        }
    }
    all.retain(|it| ids.contains(&it.leaving) || ids.contains(&it.coming));
    all
}

/// Takes away the crossfades of regions that are about to move. Fades that were made by hand stay.
pub fn part(arrangement: &mut Arrangement, ids: &Regions, library: &dyn Library) -> Vec<Parted> {
    let mut parted = Vec::new();
    for Overlap { leaving, coming, ms } in overlaps(arrangement, ids, library) {
        let Some(track) = arrangement.track_mut(leaving.track) else { continue };
        let Ok([old, new]) = track.regions.get_disjoint_mut([leaving.index, coming.index]) else { continue };
        if [old.fade_out_ms.unwrap_or(0.0), new.fade_in_ms].iter().all(|fade| (f64::from(*fade) - ms).abs() < SLACK_MS)
        {
            old.fade_out_ms = None;
            new.fade_in_ms = 0.0;
            let shapes = [&mut old.fade_out_shape, &mut new.fade_in_shape].map(std::mem::take);
            parted.push(Parted { between: [leaving, coming], shapes });
        }
    }
    parted
}

/// Crossfades regions with those that they overlap.
pub fn join(arrangement: &mut Arrangement, ids: &Regions, parted: &[Parted], library: &dyn Library) {
    for Overlap { leaving, coming, ms } in overlaps(arrangement, ids, library) {
        let Some(track) = arrangement.track_mut(leaving.track) else { continue };
        let Ok([old, new]) = track.regions.get_disjoint_mut([leaving.index, coming.index]) else { continue };
        let before = parted.iter().find(|it| it.between == [leaving, coming]);
        [old.fade_out_shape, new.fade_in_shape] = before.map_or([FadeShape::EqualPower; 2], |it| it.shapes);
        old.fade_out_ms = Some(tidy(ms) as f32);
        new.fade_in_ms = tidy(ms) as f32;
    }
}
