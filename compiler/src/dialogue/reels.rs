//! Imports the recordings, and shares each locale's lines out among reels.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use audiograph_schema::{self as schema, Clip, Codec, Layout, Marker, Name, Reel};

use super::{Findings, Line, Locales, Request, Role};
use crate::diagnostic::{Diagnostic, Severity};
use crate::media::{Blob, ImportedClip, ImportedLine, Importer, Joined, Problem};

/// A reel holds from half this many lines to about this many. Changing a line builds and sends its reel again.
const LINES_PER_REEL: usize = 64;

type Member<'a> = (&'a Line, Option<&'a ImportedLine>);

pub(super) fn wind(
    mut locales: Locales,
    recordings: &BTreeSet<Name>,
    request: &Request,
    importer: &mut Importer,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeMap<Name, ImportedClip> {
    let paths: Vec<Name> = recordings.iter().cloned().collect();
    let imported = importer.lines(&paths, request.rules, request.sample_rate, request.progress);
    let (mut reels, mut found) = (BTreeMap::new(), Findings::default());
    // A game tells by a locale's reels that its bank is loaded, so even one with no lines has a reel.
    request.assets.locales.keys().for_each(|locale| _ = locales.entry(locale.clone()).or_default());
    // One locale at a time, so that its lines make room for the next one's reels.
    for (locale, lines) in locales {
        let mut groups = BTreeMap::<_, Vec<Member>>::new();
        if lines.is_empty() && !locale.is_empty() {
            groups.insert((0, None), Vec::new());
        }
        // A line's reel depends on its key, so that adding a line leaves the other reels as they were.
        let count = lines.len().div_ceil(LINES_PER_REEL).next_power_of_two() as u64;
        for line in &lines {
            let index = line.recording.as_ref().and_then(|path| paths.binary_search(path).ok());
            let audio = index.and_then(|index| audio_of(line, &imported[index], &mut found));
            let join_key = audio.map(|audio| &audio.detail.join_key);
            groups.entry((line.id.0 % count, join_key)).or_default().push((line, audio));
        }
        // The reels with no audio all have the blob that comes first here.
        let voiced = groups.iter().filter(|((_, join_key), _)| join_key.is_some());
        let blobs = voiced.map(|(_, members)| members.iter().filter_map(|it| Some(&it.1?.clip.blob)).collect());
        let joined = importer.reels(&Vec::from_iter(std::iter::once(Vec::new()).chain(blobs)));
        let mut index = 0;
        for ((number, join_key), members) in &groups {
            let kind = join_key.map_or("text".into(), |it| blake3::Hash::from_bytes(it.0).to_hex()[..12].to_owned());
            let name = Name::from(format!("@lines/{locale}/{number}-{kind}"));
            index += usize::from(join_key.is_some());
            match &joined[if join_key.is_some() { index } else { 0 }] {
                Ok((blob, joined)) => drop(reels.insert(name, reel(&locale, members, blob.clone(), joined))),
                Err(problem) => found.push(Diagnostic::error(format!("{name}: {problem}")).hint(problem.hint.clone())),
            }
        }
    }
    found.report("the lines' audio", diagnostics);
    reels
}

fn audio_of<'a>(
    line: &Line,
    result: &'a Result<ImportedLine, Problem>,
    found: &mut Findings,
) -> Option<&'a ImportedLine> {
    let (severity, problems) = match result {
        Ok(audio) => (Severity::Warning, &audio.clip.warnings[..]),
        Err(problem) => (Severity::Error, std::slice::from_ref(problem)),
    };
    problems.iter().for_each(|problem| found.add(severity, || explain(line, severity, problem)));
    result.as_ref().ok()
}

fn explain(line: &Line, severity: Severity, problem: &Problem) -> Diagnostic {
    let path = line.recording.as_deref().unwrap_or(line.key());
    line.report(Role::File, severity, format!("{path}: {}", problem.message)).hint(problem.hint.clone())
}

fn reel(locale: &Name, members: &[Member], blob: Blob, joined: &Joined) -> ImportedClip {
    let (mut lines, mut markers) = (Vec::new(), Vec::new());
    for (index, (source, audio)) in members.iter().enumerate() {
        let [key, speaker, text] = [Role::Key, Role::Speaker, Role::Text].map(|role| source.cell(role));
        let mut line = schema::Line { key, speaker, text, ..Default::default() };
        if let Some(ImportedLine { clip: ImportedClip { clip, .. }, detail }) = audio {
            line.start = joined.starts[index];
            line.frames = clip.frames as u32;
            line.rms = clip.rms;
            line.mouth = &detail.mouth;
            let within = clip.markers.iter().map(|marker| (marker.name.clone(), marker.frame));
            markers.extend(within.map(|(name, frame)| Marker { name, frame: line.start + frame }));
        }
        lines.push(line);
    }
    let first = members.first().and_then(|member| Some(&member.1?.clip));
    let clip = Clip {
        media: blob.hash,
        channels: first.map_or(1, |first| first.clip.channels),
        layout: first.map_or(Layout::MONO, |first| first.clip.layout),
        sample_rate: first.map_or(48_000, |first| first.clip.sample_rate),
        frames: joined.frames,
        looped: None,
        markers,
        rms: lines.iter().map(|line| line.rms).fold(0.0, f32::max),
        resampler: first.map(|first| first.clip.resampler).unwrap_or_default(),
        bandwidth_hz: members.iter().filter_map(|member| member.1?.clip.clip.bandwidth_hz).reduce(f32::max),
        envelope: None,
        reel: Some(Box::new(Reel::new(locale.clone(), lines))),
    };
    let (codec, stream) = first.map_or((Codec::Pcm16, false), |first| (first.codec, first.stream));
    ImportedClip { clip: Arc::new(clip), source: blob.hash, blob, codec, stream, warnings: Vec::new() }
}
