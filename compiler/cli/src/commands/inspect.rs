//! `audiograph inspect`

use std::path::{Path, PathBuf};

use audiograph_compiler::pack::Bytes;
use audiograph_schema::bank::{BankFile, FormatError, MAIN, ReadAt, Region, Storage};
use audiograph_schema::{Clip, Kind, Name};
use audiograph_tools::{Outcome, print};
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct Args {
    /// A .bank file or a folder with main.bank in it; or a project, for its audio files' lengths and loudness
    #[arg(value_name = "FROM", value_hint = clap::ValueHint::AnyPath)]
    bank: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let path = if args.bank.is_dir() { args.bank.join(format!("{MAIN}.bank")) } else { args.bank.clone() };
    if args.bank.is_dir() && !path.exists() && !audiograph_compiler::source_files(&args.bank).is_empty() {
        return crate::figures::report(&args.bank, args.json);
    }
    let (bank, size) = read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    print(if args.json { format!("{:#}", to_json(&bank, size)) } else { to_text(&bank, size) });
    Ok(())
}

fn read(path: &Path) -> Result<(BankFile, u64), FormatError> {
    let file = Region::open(path)?;
    let bank = BankFile::read(&file)?;
    for entry in &bank.media {
        entry.read()?;
    }
    Ok((bank, file.size()))
}

/// A clip's codec, whether it is streamed, and its bytes.
fn storage(bank: &BankFile, clip: &Clip) -> (String, bool, u64) {
    let blob = bank.entry(clip.media).and_then(|entry| entry.blob);
    blob.map(|blob| (format!("{:?}", blob.codec), blob.storage != Storage::Memory, blob.size())).unwrap_or_default()
}

fn to_json(bank: &BankFile, size: u64) -> Value {
    let manifest = &bank.manifest;
    let clip = |(name, clip): (&Name, &std::sync::Arc<Clip>)| {
        let (codec, stream, size) = storage(bank, clip);
        json!({
            "name": name,
            "channels": clip.channels,
            "sample_rate": clip.sample_rate,
            "frames": clip.frames,
            "loop": clip.looped,
            "markers": clip.markers,
            "codec": codec,
            "stream": stream,
            "size": size,
            "hash": clip.media.to_string(),
        })
    };
    let mut object = json!({
        "name": manifest.name,
        "project": manifest.project,
        "platform": manifest.platform,
        "sample_rate": manifest.sample_rate,
        "format_version": bank.version,
        "size": size,
        "other_banks": manifest.others,
        "clips": manifest.content.clips.iter().map(clip).collect::<Value>(),
    });
    for &kind in Kind::SECTIONS.iter().filter(|kind| !matches!(kind, Kind::Bank | Kind::Platform | Kind::Note)) {
        object[kind.section()] = manifest.content.assets.names(kind).map(Name::as_str).collect();
    }
    object
}

fn to_text(bank: &BankFile, size: u64) -> String {
    let (manifest, content) = (&bank.manifest, &bank.manifest.content);
    let mut text =
        format!("bank {:?}: {}, format {}, {} Hz", manifest.name, Bytes(size), bank.version, manifest.sample_rate);
    text.extend((!manifest.project.is_empty()).then(|| format!(", project {:?}", manifest.project)));
    text.extend(manifest.platform.iter().map(|platform| format!(", platform {platform:?}")));
    let mut section = |title: &str, rows: Vec<String>| {
        text.extend((!rows.is_empty()).then(|| format!("\n\n{title} ({})\n  {}", rows.len(), rows.join("\n  "))));
    };
    let other = |(name, events): (&Name, &Vec<Name>)| format!("{}: {} events", name.escape_debug(), events.len());
    section("other banks", manifest.others.iter().map(other).collect());
    for &kind in Kind::SECTIONS {
        section(kind.section(), content.assets.names(kind).map(|name| name.escape_debug().to_string()).collect());
    }
    let row = |(name, clip): (&Name, &std::sync::Arc<Clip>)| {
        let (codec, stream, size) = storage(bank, clip);
        let (seconds, place) =
            (clip.frames as f64 / f64::from(clip.sample_rate), if stream { "stream" } else { "memory" });
        let mut row = format!(
            "{seconds:8.3} s {:2} ch {:6} Hz  {codec:6} {place} {:>9}",
            clip.channels,
            clip.sample_rate,
            Bytes(size)
        );
        row += &format!("  {}", name.escape_debug());
        row.extend(clip.looped.map(|(start, end)| format!(", loop {start}..{end}")));
        row.extend((!clip.markers.is_empty()).then(|| format!(", {} markers", clip.markers.len())));
        row
    };
    section("clips", content.clips.iter().map(row).collect());
    text
}
