//! What happens once a frame, after every node's `_process`.

use std::{
    sync::{Mutex, Once, PoisonError},
    time::Duration,
};

use godot::{
    classes::{
        self, AudioServer, AudioStreamPlayer, FileAccess,
        node::{InternalMode, ProcessMode},
    },
    global::Error as Code,
    prelude::*,
};

use crate::{
    error::{self, Failure},
    files,
    playing::Due,
    session::{self, Session},
    settings,
    singleton::Audiograph,
    stream::AudiographStream,
};

static FIRST_FRAME: Once = Once::new();
static DRIVER: Mutex<Option<InstanceId>> = Mutex::new(None);

/// Casts the emitters' rays, and holds the player of the mix.
///
/// The add-on puts one in the tree by itself.
#[derive(GodotClass)]
#[class(base = Node, init, tool, internal)]
struct AudiographDriver {}

#[godot_api]
impl INode for AudiographDriver {
    fn physics_process(&mut self, _delta: f64) {
        session::if_running(|session| session.world.cast_rays(&mut session.engine));
    }
}

pub fn advance() {
    let tree = classes::Engine::singleton().get_main_loop().and_then(|it| it.try_cast::<SceneTree>().ok());
    let Some((root, is_paused)) = tree.and_then(|tree| Some((tree.get_root()?, tree.is_paused()))) else { return };
    let is_editor = session::is_editor();
    // A game that has posted nothing yet can be tuned all the same.
    FIRST_FRAME.call_once(|| {
        if !is_editor && FileAccess::file_exists(&files::path_of("main")) {
            error::code(session::with(|_| Ok(())));
        }
    });
    let viewport = root.clone().upcast();
    let frame = session::if_running(|session| {
        let Session { engine, playing, world, geometry, .. } = session;
        if !is_editor {
            world.follow(engine, &viewport);
            geometry.tell_doors(engine);
            playing.follow_tree_pause(engine, is_paused);
        }
        engine.commit();
        let is_wanted = !is_editor || !playing.is_empty();
        (is_wanted, playing.take_due(engine), take_loaded(session))
    });
    let Some((is_wanted, due, loaded)) = frame else { return };
    if is_wanted {
        add_driver(root.upcast());
    }
    let mut singleton = Audiograph::singleton();
    for (name, outcome) in loaded {
        let code = outcome.map_or(Code::OK, |failure| failure.report());
        singleton.emit_signal("bank_loaded", vslice![StringName::from(&name), code]);
    }
    for Due { mut object, owner, signal, mut arguments } in due {
        object.emit_signal(signal, &arguments);
        if signal == "ended" {
            disconnect_all(object.clone().upcast());
        }
        arguments.insert(0, object.to_variant());
        if let Some(mut owner) = owner.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok()) {
            owner.emit_signal(signal, &arguments);
        }
        singleton.emit_signal(signal, &arguments);
    }
}

/// A lambda that captures the object whose signal it handles would keep that, and its script, for good.
pub fn disconnect_all(mut object: Gd<Object>) {
    for signal in ["marker", "beat", "subtitle_started", "subtitle_ended", "ended", "bank_loaded"] {
        for connection in object.get_signal_connection_list(signal).iter_shared() {
            object.disconnect(signal, &connection.at("callable").to());
        }
    }
}

/// Godot lets go of a stopped playback in its next mix, and calls it a leak if the game has quit before that.
pub fn await_last_mix() {
    if DRIVER.lock().is_ok_and(|driver| driver.is_some()) {
        let seconds = AudioServer::singleton().get_time_to_next_mix().clamp(0.0, 0.1) + 0.1;
        std::thread::sleep(Duration::from_secs_f64(seconds));
    }
}

fn take_loaded(session: &mut Session) -> Vec<(String, Option<Failure>)> {
    let done = session.loading.extract_if(.., |(_, loading)| loading.outcome().is_some());
    done.map(|(name, mut loading)| (name, loading.wait().err().map(Failure::from))).collect()
}

fn add_driver(mut root: Gd<Node>) {
    let mut known = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
    if known.is_some_and(InstanceId::lookup_validity) {
        return;
    }
    let mut driver = AudiographDriver::new_alloc().upcast::<Node>();
    *known = Some(driver.instance_id());
    driver.set_name("Audiograph");
    driver.set_process_mode(ProcessMode::ALWAYS);
    root.add_child_ex(&driver).internal(InternalMode::BACK).done();
    if settings::plays_automatically() || session::is_editor() {
        let mut player = AudioStreamPlayer::new_alloc();
        player.set_stream(&AudiographStream::new_gd());
        player.set_bus(&settings::bus());
        driver.add_child(&player);
        player.play();
    }
}
