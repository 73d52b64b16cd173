//! Rebuilt banks, under Bevy's own file watcher.

use std::{fs, path::Path, thread, time::Duration};

use audiograph_bevy::*;
use bevy_app::{TaskPoolPlugin, prelude::*};
use bevy_asset::prelude::*;
use bevy_transform::prelude::*;

fn copy(bank: &str, to: &Path) {
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/banks").join(bank), to).unwrap();
}

#[track_caller]
fn wait_for(app: &mut App, level: f32) {
    let mut samples = [0.0; 9600];
    let arrives = (0..2000).any(|_| {
        thread::sleep(Duration::from_millis(10));
        app.update();
        app.world_mut().get_resource_mut::<Mixer>().into_iter().for_each(|mut it| it.renderer().render(&mut samples));
        (samples[9599] - level).abs() < 1e-4
    });
    assert!(arrives, "heard {}, not {level}", samples[9599]);
}

#[test]
fn a_bank_that_is_renamed_into_place_is_heard_however_long_it_took_to_write() {
    let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
    let (bank, staged) = (folder.path().join("main.bank"), folder.path().join(".staged"));
    copy("main.bank", &bank);
    let assets = AssetPlugin { file_path: folder.path().display().to_string(), ..Default::default() };
    app.add_plugins((
        TaskPoolPlugin::default(),
        assets,
        TransformPlugin,
        AudiographPlugin::default().manual_output(true),
    ));
    let handle = app.world().resource::<AssetServer>().load("main.bank");
    app.world_mut().spawn(LoadedBank(handle));
    app.world_mut().spawn((SoundEmitter::playing("hum"), Transform::from_xyz(2.0, 0.0, 0.0)));
    wait_for(&mut app, 0.25);

    for (build, level, writing_ms) in [("quieter.bank", 0.025, 1000), ("main.bank", 0.25, 0)] {
        copy(build, &staged);
        thread::sleep(Duration::from_millis(writing_ms));
        fs::rename(&staged, &bank).unwrap();
        wait_for(&mut app, level);
    }
}
