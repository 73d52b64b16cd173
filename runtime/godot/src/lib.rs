//! The native library of the Godot add-on. The comments on its classes become their help pages in Godot's editor.

mod error;
mod files;
mod frame;
mod geometry;
mod inspector;
mod instance;
mod nodes;
mod playing;
mod session;
mod settings;
mod singleton;
mod space;
mod stream;
mod world;

use godot::prelude::*;

struct Extension;

// SAFETY: Godot is the only caller of the entry point that this makes.
#[gdextension(entry_symbol = audiograph_init)]
unsafe impl ExtensionLibrary for Extension {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            settings::register();
        }
    }

    fn on_main_loop_frame() {
        frame::advance();
    }

    fn on_stage_deinit(stage: InitStage) {
        // Streams read through Godot's files, so their threads must end while Godot still has those.
        if matches!(stage, InitStage::MainLoop | InitStage::Scene) {
            session::close();
        }
        match stage {
            InitStage::MainLoop => frame::disconnect_all(singleton::Audiograph::singleton().upcast()),
            InitStage::Scene => frame::await_last_mix(),
            _ => {}
        }
    }
}
