//! Plays an event that the project's last good build lacks, from a build of that event alone.

use audiograph_compiler::Build;
use audiograph_runtime::Engine;
use audiograph_runtime::tools::Media;
use audiograph_schema::command::Instance;
use audiograph_schema::{MediaHash, Name};

use super::Sound;
use crate::builder;
use crate::document::{Document, Outcome};
use crate::job::Job;

pub(super) struct Prepared {
    event: Name,
    build: Build,
    media: Vec<(MediaHash, Media)>,
}

pub(super) struct Preview {
    pub event: Name,
    is_endless: bool,
    engine: Engine,
    instance: Instance,
}

impl Preview {
    /// Whether it lasts until it is stopped, or has played for this long.
    pub fn outlasts(&self, seconds: f32) -> bool {
        self.is_endless || self.engine.clock() as f32 > seconds * self.engine.sample_rate() as f32
    }

    /// Lets the engine catch up, and returns whether the event has ended.
    pub fn is_over(&mut self) -> bool {
        self.engine.commit();
        !self.engine.is_playing(self.instance)
    }
}

impl Sound {
    pub fn prepare_preview(&mut self, event: Name, document: &Document) {
        let compile = builder::preview(document, &event);
        self.preparing = Some(Job::start(&self.wake, &format!("Preparing {event} by itself"), move |_| {
            let build = compile()?;
            let load = |hash| {
                let bytes = build.blobs.read(hash).map_err(|error| error.to_string())?;
                Ok((hash, Media::from_blob(bytes).map_err(|error| error.to_string())?))
            };
            let media = build.content.media().map(load).collect::<Outcome<_>>()?;
            Ok(Prepared { event, build, media })
        }));
    }

    pub(super) fn start_preview(&mut self, Prepared { event, build, media }: Prepared) -> Outcome {
        let assets = build.content.assets.clone();
        let post = self.desk.post(&event, &assets);
        let mut posted = None;
        let engine = self.playback.engine(build.content, media, |engine| {
            posted = engine.post(post).ok();
            engine.commit();
        })?;
        let instance = posted.ok_or_else(|| format!("{event} cannot play. See Problems."))?;
        let is_endless =
            assets.events.get(&event).and_then(|it| it.play.as_ref()).is_some_and(|play| play.is_endless());
        self.preview = Some(Preview { event, is_endless, engine, instance });
        Ok(())
    }
}
