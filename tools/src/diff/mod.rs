//! What changed between two builds, and what that does to a scene.

mod assets;

use std::{collections::BTreeMap, fmt::Write, iter::repeat, path::Path};

pub use assets::{Difference, differences};
use audiograph_schema::{MASTER, Name};

use crate::{
    Failure, Origin,
    scene::{Performance, SceneFile},
    take::{Listener, Pass, Take},
    verdict::{Instrument, Probe},
};

/// Under the gate of BS.1770, there is no loudness to speak of.
const GATE_LUFS: f32 = -70.0;

/// The events that both have, but in different banks.
pub fn moves(before: &Origin, after: &Origin) -> Vec<Difference> {
    let [before, after] = [before, after].map(|origin| {
        let events = origin.manifests().flat_map(|bank| bank.content.assets.events.keys().zip(repeat(&bank.name)));
        BTreeMap::from_iter(events)
    });
    let moved = before.into_iter().filter_map(|(event, old)| {
        let [before, after] = [old, after.get(event).filter(|new| **new != old)?].map(|bank| Some(bank.to_string()));
        Some(Difference { subject: format!("event {event}, bank"), before, after })
    });
    moved.collect()
}

/// One bus's integrated loudness in a scene, before and after. Silence has none.
pub type Shift = (Name, [Option<f32>; 2]);

/// Each bus that sounds in a scene, master first.
pub fn shifts(scene: &Path, builds: [&Origin; 2]) -> Result<Vec<Shift>, Failure> {
    let mut buses: BTreeMap<_, [Option<f32>; 2]> = BTreeMap::new();
    for (side, origin) in builds.into_iter().enumerate() {
        // The scene may well post an event that only one side has.
        let file = SceneFile::open_calls(scene, origin)?;
        let mut performance = Performance::new(&file, origin, None)?;
        let renderer = performance.parts().1;
        let (rate, speakers, frames) =
            (renderer.sample_rate(), renderer.speakers(), file.frames(renderer.sample_rate()));
        let mut names = origin.content().assets.buses;
        names.entry(MASTER.into()).or_default();
        let probe = |bus: &Name| Probe::new(bus.clone(), Instrument::Loudness, 0..frames, rate, speakers);
        let mut probes: Vec<_> = names.keys().map(probe).collect();
        let mut listeners: Vec<_> = probes.iter_mut().map(|probe| probe as &mut dyn Listener).collect();
        Pass::whole(frames).run(&mut performance, &mut listeners)?;
        for (bus, lufs) in names.into_keys().zip(probes.into_iter().map(|probe| probe.finish().lufs)) {
            if lufs > GATE_LUFS {
                buses.entry((*bus != *MASTER, bus)).or_default()[side] = Some(lufs);
            }
        }
    }
    Ok(buses.into_iter().map(|((_, bus), sides)| (bus, sides)).collect())
}

fn cells((bus, [before, after]): &Shift) -> [String; 4] {
    let show = |lufs: &Option<f32>| lufs.map_or("silent".into(), |lufs| format!("{lufs:.1} LUFS"));
    let change = before.zip(*after).map(|(before, after)| after - before).filter(|change| change.abs() >= 0.05);
    let unmeasured = if before.is_some() == after.is_some() { "no change" } else { "" };
    [bus.to_string(), show(before), show(after), change.map_or(unmeasured.into(), |change| format!("{change:+.1} LU"))]
}

/// One line for each difference, then for each bus of each scene.
pub fn to_text(differences: &[Difference], scenes: &[(String, Vec<Shift>)]) -> String {
    let mut text = if differences.is_empty() { "no differences\n".into() } else { String::new() };
    for Difference { subject, before, after } in differences {
        let _ = match (before, after) {
            (Some(before), Some(after)) => writeln!(text, "{subject}: {before} -> {after}"),
            (None, Some(after)) => writeln!(text, "{subject}: added, {after}"),
            (_, None) => writeln!(text, "{subject}: removed"),
        };
    }
    for (scene, shifts) in scenes {
        let _ = writeln!(text, "\nloudness in {scene}");
        for [bus, before, after, change] in shifts.iter().map(cells) {
            let _ = writeln!(text, "{}", format!("  {bus}: {before} -> {after} ({change})").trim_end_matches(" ()"));
        }
    }
    text
}

/// The same as tables for a pull request.
pub fn to_markdown(differences: &[Difference], scenes: &[(String, Vec<Shift>)]) -> String {
    let mut text = String::from("### Audio changes\n\n");
    text += if differences.is_empty() { "No differences.\n" } else { "| What | Before | After |\n|---|---|---|\n" };
    for Difference { subject, before, after } in differences {
        let side = |value: &Option<String>, absent: &str| value.as_deref().map_or(absent.into(), code);
        let _ = writeln!(text, "| {} | {} | {} |", code(subject), side(before, "*new*"), side(after, "*removed*"));
    }
    for (scene, shifts) in scenes {
        let _ = writeln!(
            text,
            "\n#### Loudness in {}\n\n| Bus | Before | After | Change |\n|---|--:|--:|--:|",
            code(scene)
        );
        for [bus, before, after, change] in shifts.iter().map(cells) {
            let _ = writeln!(text, "| {} | {before} | {after} | {change} |", code(&bus));
        }
    }
    text
}

/// A code span, in which no name becomes a link, a mention, markup or the end of its cell.
fn code(text: &str) -> String {
    let fence = "`".repeat(1 + text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default());
    let pad = if fence.len() > 1 { " " } else { "" };
    // A backslash before a pipe would undo that pipe's own escape.
    let text = text.replace(char::is_control, " ").replace("\\|", "\\ |").replace('|', "\\|");
    format!("{fence}{pad}{text}{pad}{fence}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_cannot_break_out_of_its_cell() {
        assert_eq!(super::code("a|b `@all`\n<img>"), "`` a\\|b `@all` <img> ``");
    }
}
