//! Plays finished audio past the project's mix.

use std::path::Path;
use std::sync::{Arc, mpsc};

use audiograph_compiler::media::{Importer, rule_for};
use audiograph_runtime::output::{Choice, OutputOptions};
use audiograph_runtime::tools::{Media, Update};
use audiograph_runtime::{Engine, Options, Post, Renderer};
use audiograph_schema::{Clip, Codec, Content, Event, ImportRule, Name, Node, Patch, Project, Range, Region};

use crate::arrangement::plain;
use crate::document::Outcome;

/// Where the editor's own engines play.
#[derive(Clone, Default)]
pub enum Playback {
    /// The system's default device.
    #[default]
    Device,
    /// The device with this id, or the default for as long as that one is missing.
    Chosen(String),
    /// Nowhere, in real time.
    Silent,
    /// Each renderer is sent here, for the receiver to pull samples from.
    Handed(mpsc::Sender<Renderer>),
}

impl Playback {
    /// The sound card that it plays on, if it uses one.
    pub(super) fn device(&self) -> Option<Choice> {
        match self {
            Playback::Device => Some(Choice::Default),
            Playback::Chosen(id) => Some(Choice::Id(id.clone())),
            Playback::Silent | Playback::Handed(_) => None,
        }
    }

    /// An engine that has `content`, and the samples of its clips.
    pub(super) fn engine(
        &self,
        content: Content,
        media: Vec<(audiograph_schema::MediaHash, Media)>,
        prepare: impl FnOnce(&mut Engine),
    ) -> Outcome<Engine> {
        let failed = |error: audiograph_runtime::Error| format!("The editor cannot play: {error}");
        let update = Update { patch: Patch { content, removed: Vec::new() }, media, ..Update::default() };
        let (mut engine, renderer) = Engine::from_update(update, Options::default()).map_err(failed)?;
        prepare(&mut engine);
        match self {
            Playback::Handed(receiver) => _ = receiver.send(renderer),
            Playback::Device | Playback::Chosen(_) | Playback::Silent => {
                let choice = self.device().unwrap_or(Choice::Silent);
                engine.start_output(renderer, OutputOptions::default().device(choice)).map_err(failed)?
            }
        }
        Ok(engine)
    }
}

/// Settings for an engine that plays a few clips as they are.
pub(super) fn plain_project(&Project { sample_rate, speakers, .. }: &Project) -> Project {
    Project {
        sample_rate,
        speakers,
        voices: 4,
        instances: 4,
        emitters: 1,
        streams: 2,
        limiter: false,
        ..Project::default()
    }
}

/// A clip with its encoded samples.
pub struct Take(pub Clip, pub Vec<u8>);

/// A file as the game will hear it, and the same with nothing lost to its codec or its rate.
pub fn takes_of(
    root: &Path,
    (file, origin): (&Name, Name),
    rules: &[ImportRule],
    sample_rate: u32,
    built: Option<Take>,
) -> Outcome<Vec<Take>> {
    let rule = rule_for(file, rules);
    let lossless = ImportRule { codec: Some(Codec::Float), sample_rate: None, stream: Some(false), ..rule.clone() };
    let mut importer = Importer::new(root, None);
    importer.set_origins([(file.clone(), origin)].into());
    let mut import = |rule: ImportRule| -> Outcome<Take> {
        let imported = importer.clips(std::slice::from_ref(file), &[rule], sample_rate, &|_| {}).swap_remove(0);
        let imported = imported.map_err(|problem| format!("{file}: {problem}"))?;
        Ok(Take((*imported.clip).clone(), imported.blob.read().map_err(|error| error.to_string())?))
    };
    Ok(vec![built.map_or_else(|| import(rule), Ok)?, import(lossless)?])
}

/// Plays its takes together and in step. One of them is heard.
pub struct Deck {
    engine: Engine,
    instances: Vec<audiograph_schema::command::Instance>,
    from_s: f64,
    length_s: f64,
    looped: Option<std::ops::Range<f64>>,
}

impl Deck {
    /// A take that has a loop goes round it.
    pub fn start(playback: &Playback, project: &Project, takes: Vec<Take>, heard: usize, from_s: f64) -> Outcome<Self> {
        let mut content = Content::default();
        content.assets.project = Some(plain_project(project));
        let first = &takes.first().ok_or("There is nothing to play.")?.0;
        let seconds = |frame: u64| frame as f64 / f64::from(first.sample_rate);
        let (length_s, looped) = (seconds(first.frames), first.looped.map(|(start, end)| seconds(start)..seconds(end)));
        let (mut media, count) = (Vec::new(), takes.len());
        for (index, Take(clip, bytes)) in takes.into_iter().enumerate() {
            let name = Name::from(index.to_string());
            let node = Node::Clip(name.as_str().into());
            let node = if clip.looped.is_some() { Node::Loop(Box::new(node)) } else { node };
            let play = plain::node_of(Region { offset_ms: Range::fixed(from_s * 1000.0), ..plain::region(node) });
            content.assets.events.insert(name.clone(), Arc::new(Event { play: Some(play), ..Event::default() }));
            media.push((clip.media, Media::from_blob(bytes).map_err(|error| error.to_string())?));
            content.clips.insert(name, Arc::new(clip));
        }
        let mut instances = Vec::new();
        let engine = playback.engine(content, media, |engine| {
            let post =
                |index: usize| engine.post(Post::new(index.to_string().as_str()).volume_db(level(index == heard))).ok();
            instances = (0..count).filter_map(post).collect();
            engine.commit();
        })?;
        Ok(Deck { engine, instances, from_s, length_s, looped })
    }

    /// Switches to another take, and returns whether there is such a one.
    pub fn hear(&mut self, heard: usize) -> bool {
        for (index, instance) in self.instances.iter().enumerate() {
            _ = self.engine.set_volume_db(*instance, level(index == heard));
        }
        self.engine.commit();
        heard < self.instances.len()
    }

    /// How far into the take it is. `None` once it is over, and its last samples have had time to leave the device.
    pub fn position_s(&self) -> Option<f64> {
        let played = self.from_s + self.engine.clock() as f64 / f64::from(self.engine.sample_rate());
        match &self.looped {
            Some(looped) if played > looped.end => {
                Some(looped.start + (played - looped.start) % (looped.end - looped.start))
            }
            _ => (played < self.length_s + 0.25).then_some(played.min(self.length_s)),
        }
    }
}

fn level(heard: bool) -> f32 {
    if heard { 0.0 } else { -120.0 }
}
