//! Exact hashes of a scene's output, and of what that depends on.
//!
//! A lossy encoder gives other bytes on another processor, and its decoder on another system. So that this is not taken
//! for a broken mix, and a broken mix not for this, the lossy media and everything else that the scene reaches are
//! hashed apart.

use std::collections::BTreeSet;

use audiograph_schema::{AssetKey, Clip, Content, Kind, Line, MediaHash, bank::Codec, check, describe::Describe};
use blake3::Hasher;

use super::{Grade, Judgement, judged};
use crate::Origin;
use crate::scene::format::{Hashes, Scene};

/// `spoken` has the keys of the lines that were said.
pub(super) fn of(output: &Hasher, scene: &Scene, spoken: &BTreeSet<&str>, origin: &Origin) -> Hashes {
    let content = origin.content();
    let (mut media, mut sources) = (Hasher::new(), Hasher::new());
    let mut add = |text: String| _ = sources.update(text.as_bytes()).update(b"\n");
    let calls = Scene { expect: Vec::new(), ..scene.clone() };
    add(format!("{} {}", audiograph_dsp::REVISION, calls.to_value().pruned(Scene::shape())));
    add(serde_json::to_string(&content.assets.project).unwrap_or_default());
    // What stands for a clip's audio among the sources.
    let mut set_apart = |audio: MediaHash| {
        let Some(settings) = lossy_settings(audio, origin) else { return audio };
        media.update(&audio.0);
        settings
    };
    for key in reached(&calls, &content) {
        if let Some(asset) = content.assets.get(key.kind, &key.name) {
            add(format!("{key} {} {:?}", asset.value().pruned(key.kind.shape()), content.bakes.get(&key)));
        } else if let Some(clip) = content.clips.get(&key.name) {
            let clip = Clip { media: set_apart(clip.media), ..Clip::clone(clip) };
            add(serde_json::to_string(&clip).unwrap_or_default());
        }
    }
    // A reel's name, its other lines and where each starts say nothing about the ones that were spoken.
    let mut lines = BTreeSet::new();
    for (clip, reel) in content.clips.values().filter_map(|clip| Some((clip, clip.reel.as_ref()?))) {
        for Line { key, speaker, text, frames, rms, .. } in reel.lines().filter(|line| spoken.contains(line.key)) {
            let settings = Some(set_apart(clip.media)).filter(|settings| *settings != clip.media);
            lines.insert(format!("{:?}", (reel.locale.as_str(), key, speaker, text, frames, rms, settings)));
        }
    }
    lines.into_iter().for_each(add);
    if media.count() > 0 {
        media.update(&audiograph_runtime::tools::vorbis_rounding().to_le_bytes());
    }
    let short = |hasher: &Hasher| hasher.finalize().to_hex()[..16].to_owned();
    Hashes { output: short(output), media: short(&media), sources: short(&sources) }
}

/// A hash of a Vorbis stream's headers, which follow from the encoder's settings and not from the processor.
fn lossy_settings(audio: MediaHash, origin: &Origin) -> Option<MediaHash> {
    let entry = origin.media(audio)?;
    let headers = entry.blob.filter(|blob| blob.codec == Codec::Vorbis)?.vorbis_setup(&entry.bytes).ok()?;
    Some(MediaHash::of(&[headers.identification, headers.setup].concat()))
}

/// The whole mix, and the events and clips that the scene or the mix leads to.
fn reached(scene: &Scene, content: &Content) -> BTreeSet<AssetKey> {
    let mix = content.assets.iter().map(|(key, _)| key).filter(|key| key.kind != Kind::Event);
    let named = check::uses(&AssetKey::new(Kind::Event, ""), scene).into_iter().map(|used| used.target);
    let (mut waiting, mut reached): (Vec<_>, _) = (mix.chain(named).collect(), BTreeSet::new());
    while let Some(key) = waiting.pop() {
        if let (true, Some(asset)) = (reached.insert(key.clone()), content.assets.get(key.kind, &key.name)) {
            waiting.extend(check::uses(&key, asset).into_iter().map(|used| used.target));
        }
    }
    reached
}

pub(super) fn compare(blessed: &Hashes, now: &Hashes) -> Judgement {
    if blessed.output.is_empty() {
        return judged(false, "a hash".into(), "there is none yet, so run `audiograph test --bless`".into());
    }
    let expected = format!("the output's hash to be {}", blessed.output);
    if blessed.output == now.output {
        judged(true, expected, "it is".into())
    } else if blessed.media != now.media && blessed.sources == now.sources {
        let measured = "media differs: lossy audio was encoded afresh, or is decoded on another system, so the output's hash cannot be compared";
        (Grade::MediaDiffers, expected, measured.into())
    } else {
        judged(false, expected, format!("it is {}; if the change is meant, run `audiograph test --bless`", now.output))
    }
}
