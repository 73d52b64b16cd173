//! The sections of the longest forms.

use audiograph_schema::describe::{Shape, Step};
use audiograph_schema::{Attenuation, Event, ImportRule, Node, Region, With};

use crate::model::Part;

pub struct Group {
    pub title: &'static str,
    /// Whether it starts open.
    pub is_usual: bool,
    pub fields: Vec<&'static str>,
}

type Listed = (&'static str, bool, &'static [&'static str]);

const EVENT: [Listed; 4] = [
    ("Sound", true, &[Event::PLAY, Event::BUS, Event::VOLUME_DB, Event::PITCH_ST, Event::ATTENUATION]),
    ("Effects, sends and curves", true, &[Event::EFFECTS, Event::SENDS, Event::CURVES]),
    (
        "Fades, filters and panning",
        false,
        &[Event::FADE_IN_MS, Event::FADE_OUT_MS, Event::LOW_PASS_HZ, Event::HIGH_PASS_HZ, Event::PAN, Event::PANNING],
    ),
    (
        "Priority and limits",
        false,
        &[
            Event::PRIORITY,
            Event::PROTECTED,
            Event::WHEN_VIRTUAL,
            Event::LIMIT,
            Event::EMITTER_LIMIT,
            Event::GROUP,
            Event::CROWD,
            Event::COOLDOWN_MS,
        ],
    ),
];

const RULE: [Listed; 4] = [
    (
        "Files and format",
        true,
        &[ImportRule::FILES, ImportRule::CODEC, ImportRule::STREAM, ImportRule::SAMPLE_RATE, ImportRule::MONO],
    ),
    ("Level", true, &[ImportRule::NORMALISE, ImportRule::GAIN_DB]),
    (
        "Trims and fades",
        false,
        &[
            ImportRule::START,
            ImportRule::END,
            ImportRule::TRIM_SILENCE_DB,
            ImportRule::FADE_IN_MS,
            ImportRule::FADE_OUT_MS,
        ],
    ),
    (
        "Loop and markers",
        false,
        &[
            ImportRule::IGNORE_LOOP,
            ImportRule::LOOP_START,
            ImportRule::LOOP_END,
            ImportRule::LOOP_CROSSFADE_MS,
            ImportRule::MARKERS,
        ],
    ),
];

const ATTENUATION: [Listed; 4] = [
    ("Distance", true, &[Attenuation::ROLLOFF, Attenuation::MIN_M, Attenuation::MAX_M, Attenuation::LOW_PASS_HZ]),
    (
        "Direction and movement",
        true,
        &[
            Attenuation::CONE,
            Attenuation::DOPPLER,
            Attenuation::PAN,
            Attenuation::WIDEN_M,
            Attenuation::SPREAD,
            Attenuation::WIDTH_DEG,
        ],
    ),
    (
        "Sends and rooms",
        false,
        &[Attenuation::SEND_BOOST, Attenuation::SEND_DB, Attenuation::ROOMS, Attenuation::ROOM_SEND_DB],
    ),
    (
        "Occlusion and obstruction",
        false,
        &[
            Attenuation::OCCLUSION_DB,
            Attenuation::OCCLUSION_LOW_PASS_HZ,
            Attenuation::OCCLUSION_SEND_DB,
            Attenuation::OBSTRUCTION_DB,
            Attenuation::OBSTRUCTION_LOW_PASS_HZ,
            Attenuation::OBSTRUCTION_SEND_DB,
            Attenuation::OCCLUSION_MS,
        ],
    ),
];

/// A region has the same fields as a `With`, and a place.
const TREATED: [Listed; 4] = [
    ("Sound", true, &[With::NODE, Region::PLAY, With::VOLUME_DB, With::PITCH_ST, With::BUS]),
    (
        "Timing and fades",
        true,
        &[Region::AT_MS, With::DELAY_MS, With::OFFSET_MS, With::LENGTH_MS, With::FADE_IN_MS, With::FADE_OUT_MS],
    ),
    ("Effects, sends and curves", true, &[With::EFFECTS, With::SENDS, With::CURVES]),
    (
        "Loop and fade shapes",
        false,
        &[With::LOOP_MS, With::CROSSFADE_MS, With::CROSSFADE_SHAPE, With::FADE_IN_SHAPE, With::FADE_OUT_SHAPE],
    ),
];

/// A record's sections, if it has any. The last takes every field that no other lists.
pub fn of(record: Part<'_>) -> Option<Vec<Group>> {
    let (listed, last) = match record.shape {
        Shape::Record(record) if record.name == Event::TYPE => (&EVENT, "Other settings"),
        Shape::Record(record) if record.name == ImportRule::TYPE => (&RULE, "Other import settings"),
        Shape::Record(record) if record.name == Attenuation::TYPE => (&ATTENUATION, "Other settings"),
        Shape::Record(record) if record.name == Region::TYPE => (&TREATED, "Other settings"),
        _ if record.is_node() && record.variant() == Node::WITH => (&TREATED, "Other settings"),
        _ => return None,
    };
    let is_listed = |name: &&str| listed.iter().any(|(.., fields)| fields.contains(name));
    let names = record
        .children()
        .into_iter()
        .filter_map(|(step, _)| if let Step::Field(name) = step { Some(name) } else { None });
    let rest = Group { title: last, is_usual: false, fields: names.filter(|name| !is_listed(name)).collect() };
    let groups = listed.iter().map(|&(title, is_usual, fields)| Group { title, is_usual, fields: fields.to_vec() });
    Some(groups.chain([rest]).filter(|group| !group.fields.is_empty()).collect())
}
