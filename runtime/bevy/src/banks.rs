//! Banks as assets.

use std::collections::BTreeMap;

use audiograph_runtime::{Bank, Engine, Renderer};
use bevy_asset::{AssetLoader, LoadContext, io::Reader, prelude::*};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;

use crate::{Audio, AudiographPlugin, Mixer, rebuilds::Heads};

const MAIN: &str = "main";

/// A `.bank` file. Bevy reads all of it into memory; to stream from the disk instead, add a [`Bank::open`] as an asset.
#[derive(Asset, Clone, Debug, TypePath)]
pub struct SoundBank(pub Bank);

/// Keeps a bank in the engine for as long as some entity has this. The main bank starts the engine, and stays.
///
/// When the asset changes, as it does under Bevy's file watcher, the change is swapped in under the playing sounds.
#[derive(Clone, Debug, Component)]
pub struct LoadedBank(pub Handle<SoundBank>);

/// The banks that have been given to the engine.
#[derive(Default)]
pub(crate) struct Shelf {
    /// Each one's name; `None` if the engine refused it, until it changes.
    names: BTreeMap<AssetId<SoundBank>, Option<String>>,
    /// Those whose newer build the engine has not taken, perhaps because the rest of that build is still to come.
    stale: Vec<AssetId<SoundBank>>,
    /// Whether a wanted bank is still being read.
    pub is_waiting: bool,
}

#[derive(TypePath)]
pub(crate) struct Loader(pub Heads);

impl AssetLoader for Loader {
    type Asset = SoundBank;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<SoundBank> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        self.0.note(context.path(), &bytes);
        Ok(SoundBank(Bank::from_bytes(bytes)?))
    }

    fn extensions(&self) -> &[&str] {
        &["bank"]
    }
}

pub(crate) fn start(
    mut commands: Commands,
    settings: Res<AudiographPlugin>,
    wanted: Query<Ref<LoadedBank>>,
    assets: Res<Assets<SoundBank>>,
    mut changes: MessageReader<AssetEvent<SoundBank>>,
) {
    // A main bank that was refused is not tried again until something changes.
    if changes.read().count() == 0 && !wanted.iter().any(|bank| bank.is_changed()) {
        return;
    }
    let mut ready = wanted.iter().filter_map(|bank| Some((bank.0.id(), &assets.get(&bank.0)?.0)));
    let Some((id, main)) = ready.find(|(_, bank)| bank.name() == MAIN) else { return };
    match Engine::new(main.clone(), settings.options.clone()) {
        Ok((mut engine, renderer)) => {
            if let Some(renderer) = connect(&mut engine, renderer, &settings) {
                commands.insert_resource(Mixer(renderer.into()));
            }
            let shelf = Shelf { names: [(id, Some(MAIN.into()))].into(), ..Shelf::default() };
            commands.insert_resource(Audio::new(engine, shelf));
        }
        Err(error) => log::error!("Audiograph cannot start: {error}"),
    }
}

/// Gives the renderer to the sound card, or hands it back.
#[cfg_attr(not(feature = "device"), expect(unused_variables))]
fn connect(engine: &mut Engine, renderer: Renderer, settings: &AudiographPlugin) -> Option<Renderer> {
    #[cfg(feature = "device")]
    if !settings.manual_output {
        if let Err(error) = engine.start_output(renderer, settings.output.clone()) {
            log::error!("Audiograph cannot reach the sound card: {error}");
        }
        return None;
    }
    Some(renderer)
}

pub(crate) fn follow(
    mut audio: ResMut<Audio>,
    wanted: Query<&LoadedBank>,
    (assets, server): (Res<Assets<SoundBank>>, Res<AssetServer>),
    mut changes: MessageReader<AssetEvent<SoundBank>>,
) {
    let Audio { engine, shelf, .. } = &mut *audio;
    shelf.names.retain(|id, name| {
        let stays = name.as_deref() == Some(MAIN) || wanted.iter().any(|bank| bank.0.id() == *id);
        if let Some(Err(error)) = name.as_ref().filter(|_| !stays).map(|name| engine.unload(name)) {
            log::error!("{error}");
        }
        stays
    });

    let stale_before = shelf.stale.len();
    for change in changes.read() {
        if let AssetEvent::Modified { id } = change {
            shelf.stale.push(*id);
        }
    }
    if shelf.stale.len() > stale_before {
        shelf.names.retain(|_, name| name.is_some());
        let newer = shelf.names.keys().filter(|id| shelf.stale.contains(id)).filter_map(|id| assets.get(*id));
        match engine.reload(newer.map(|bank| bank.0.clone())) {
            Ok(()) => shelf.stale.clear(),
            Err(error) => log::warn!("the banks stay as they were for now: {error}"),
        }
    }

    shelf.is_waiting = false;
    for id in wanted.iter().map(|bank| bank.0.id()) {
        match assets.get(id) {
            Some(SoundBank(bank)) => {
                shelf.names.entry(id).or_insert_with(|| {
                    let loaded = engine.load(bank.clone()).inspect_err(|error| log::error!("{error}"));
                    loaded.ok().map(|()| bank.name().into())
                });
            }
            None => shelf.is_waiting |= server.load_state(id).is_loading(),
        }
    }
}
