//! Audiograph for Bevy: banks are assets, and emitters and listeners are components that follow their transforms.
//!
//! ```no_run
//! use audiograph_bevy::{Audio, AudiographPlugin, LoadedBank, SoundEmitter, SoundListener};
//! # use {bevy_app::prelude::*, bevy_asset::prelude::*, bevy_ecs::prelude::*, bevy_transform::prelude::*};
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(LoadedBank(assets.load("banks/main.bank")));
//!     commands.spawn(SoundListener::default());
//!     commands.spawn((SoundEmitter::playing("sfx/engine"), Transform::from_xyz(4.0, 0.0, -2.0)));
//! }
//!
//! // `Audio` exists once the main bank has loaded, and `If` skips the system until then.
//! fn rev(mut audio: If<ResMut<Audio>>) -> Result {
//!     Ok(audio.set("rpm", 3000.0)?)
//! }
//!
//! # let mut app = App::new();
//! app.add_plugins(AudiographPlugin::default()).add_systems(Startup, setup).add_systems(Update, rev);
//! ```

mod audio;
mod banks;
mod poses;
mod rebuilds;

pub use audio::{Audio, Mixer, SoundMessage};
pub use audiograph_runtime as runtime;
use audiograph_runtime::Options;
pub use banks::{LoadedBank, SoundBank};
use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetEventSystems};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;
pub use poses::{SoundEmitter, SoundListener};

/// Runs an Audiograph engine. Add it after Bevy's `AssetPlugin`.
#[derive(Clone, Default, Resource)]
#[non_exhaustive]
pub struct AudiographPlugin {
    /// What the engine starts with.
    pub options: Options,
    /// Leaves the sound card alone, and gives the renderer to the game as the [`Mixer`] resource. It is always so
    /// without the `device` feature.
    pub manual_output: bool,
    /// Which sound card to use, and how.
    #[cfg(feature = "device")]
    pub output: runtime::output::OutputOptions,
}

impl AudiographPlugin {
    /// Sets what the engine starts with.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Sets whether the game takes the renderer.
    #[must_use]
    pub fn manual_output(self, manual_output: bool) -> Self {
        Self { manual_output, ..self }
    }

    /// Sets which sound card to use, and how.
    #[cfg(feature = "device")]
    #[must_use]
    pub fn output(self, output: runtime::output::OutputOptions) -> Self {
        Self { output, ..self }
    }
}

/// In `PostUpdate`: loads banks, sends poses, commits the frame's calls and writes [`SoundMessage`]s.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SystemSet)]
pub struct AudiographSystems;

impl Plugin for AudiographPlugin {
    fn build(&self, app: &mut App) {
        let running = (banks::follow, poses::follow_listeners, poses::follow_emitters, audio::commit);
        let systems =
            (banks::start.run_if(not(resource_exists::<Audio>)), running.chain().run_if(resource_exists::<Audio>));
        let heads = rebuilds::Heads::default();
        app.insert_resource(self.clone())
            .insert_resource(heads.clone())
            .init_asset::<SoundBank>()
            .register_asset_loader(banks::Loader(heads))
            .add_message::<SoundMessage>()
            .configure_sets(PostUpdate, AudiographSystems.after(TransformSystems::Propagate).after(AssetEventSystems))
            .add_systems(PostUpdate, rebuilds::notice.in_set(AudiographSystems))
            .add_systems(PostUpdate, systems.chain().in_set(AudiographSystems));
    }
}
