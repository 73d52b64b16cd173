//! The plugin in an app with no window and no sound card.

use std::{fs, path::Path, thread, time::Duration};

use audiograph_bevy::{runtime::Happening, *};
use bevy_app::{TaskPoolPlugin, prelude::*};
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use tempfile::TempDir;

/// Copies one of the banks built from `tests/project` into the game's assets.
fn install(bank: &str, folder: &Path, name: &str) {
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/banks").join(bank), folder.join(name)).unwrap();
}

struct Game {
    app: App,
    folder: TempDir,
}

impl Game {
    fn new() -> Self {
        Self::with(AudiographPlugin::default().manual_output(true))
    }

    fn with(audio: AudiographPlugin) -> Self {
        let (mut app, folder) = (App::new(), TempDir::new().unwrap());
        ["main.bank", "level.bank"].into_iter().for_each(|bank| install(bank, folder.path(), bank));
        let assets = AssetPlugin {
            file_path: folder.path().display().to_string(),
            watch_for_changes_override: Some(false),
            ..Default::default()
        };
        app.add_plugins((TaskPoolPlugin::default(), assets, TransformPlugin, audio));
        let mut game = Self { app, folder };
        game.load("main.bank");
        game
    }

    fn load(&mut self, bank: &'static str) -> Entity {
        let handle = self.app.world().resource::<AssetServer>().load(bank);
        self.spawn(LoadedBank(handle))
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    /// Runs one frame of 100 ms, and returns the last sample of the left and the right.
    fn frame(&mut self) -> [f32; 2] {
        self.app.update();
        let mut samples = [0.0; 9600];
        if let Some(mut mixer) = self.app.world_mut().get_resource_mut::<Mixer>() {
            mixer.renderer().render(&mut samples);
        }
        [samples[9598], samples[9599]].map(|sample| (sample * 1e4).round() / 1e4)
    }

    /// Assets load on other threads, so what follows from one comes after any number of frames.
    #[track_caller]
    fn wait_for(&mut self, wanted: [f32; 2]) {
        let arrives = (0..3000).any(|_| {
            thread::sleep(Duration::from_millis(10));
            self.frame() == wanted
        });
        assert!(arrives, "heard {:?}, not {wanted:?}", self.frame());
    }

    fn humming() -> (Self, Entity) {
        let mut game = Self::new();
        let entity = game.spawn((SoundEmitter::playing("hum"), Transform::from_xyz(2.0, 0.0, 0.0)));
        game.wait_for([0.0, 0.25]);
        (game, entity)
    }
}

#[test]
fn emitters_and_listeners_follow_their_transforms_and_their_parents() {
    let (mut game, hum) = Game::humming();
    game.app.world_mut().entity_mut(hum).insert(Transform::from_xyz(-4.0, 0.0, 0.0));
    assert_eq!(game.frame(), [0.125, 0.0]);
    let player = game.spawn(Transform::from_xyz(1.0, 0.0, 0.0).looking_to(Vec3::Z, Vec3::Y));
    game.spawn((SoundListener::default(), ChildOf(player)));
    assert_eq!(game.frame(), [0.0, 0.1]);
}

#[test]
fn despawning_stops_an_entitys_loops_and_lets_its_one_shots_finish_with_a_message() {
    let (mut game, entity) = Game::humming();
    let hit = game.app.world_mut().resource_mut::<Audio>().post_on(entity, "hit").unwrap();
    assert_eq!(game.frame(), [0.0, 0.5]);
    game.app.world_mut().despawn(entity);
    assert_eq!(game.frame(), [0.0, 0.25]);
    let mut endings = Vec::new();
    for _ in 0..6 {
        game.frame();
        let mut messages = game.app.world_mut().resource_mut::<Messages<SoundMessage>>();
        let of_hit = messages.drain().filter(|message| message.notification.instance == hit);
        endings.extend(of_hit.map(|message| (message.entity, message.notification.what)));
    }
    assert_eq!(endings.last(), Some(&(Some(entity), Happening::Finished)));
    assert_eq!(game.frame(), [0.0; 2]);
}

#[test]
fn a_post_on_a_new_entity_starts_where_that_entity_is() {
    let (mut game, hum) = Game::humming();
    game.app.world_mut().despawn(hum);
    game.frame();
    let entity = game.spawn((SoundEmitter::default(), Transform::from_xyz(-10.0, 0.0, 0.0)));
    game.app.world_mut().resource_mut::<Audio>().post_on(entity, "hit").unwrap();
    game.app.update();
    let mut samples = [0.0; 512];
    game.app.world_mut().resource_mut::<Mixer>().renderer().render(&mut samples);
    assert!((samples.into_iter().fold(0.0, f32::max) - 0.05).abs() < 1e-4);
}

#[test]
fn a_bank_stays_loaded_while_an_entity_holds_it() {
    let (mut game, _) = Game::humming();
    let level = game.load("level.bank");
    game.spawn((SoundEmitter::playing("wind"), Transform::from_xyz(-1.0, 0.0, 0.0)));
    game.wait_for([0.5, 0.25]);
    game.app.world_mut().despawn(level);
    assert_eq!(game.frame(), [0.0, 0.25]);
}

#[test]
fn a_rebuilt_bank_is_swapped_in_under_the_playing_sound() {
    let (mut game, _) = Game::humming();
    install("quieter.bank", game.folder.path(), "main.bank");
    game.app.world().resource::<AssetServer>().reload("main.bank");
    game.wait_for([0.0, 0.025]);
}

#[test]
#[cfg(feature = "device")]
fn the_output_goes_where_the_plugin_says() {
    use runtime::output::{Choice, OutputOptions, Status};
    let mut game = Game::with(AudiographPlugin::default().output(OutputOptions::default().device(Choice::Silent)));
    let is_unheard = |audio: &Audio| audio.output().status() == Status::NoDevice("none was asked for".into());
    assert!((0..3000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        game.app.update();
        game.app.world().get_resource::<Audio>().is_some_and(is_unheard)
    }));
    assert!(game.app.world().get_resource::<Mixer>().is_none());
}
