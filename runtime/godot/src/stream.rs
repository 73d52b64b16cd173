//! The renderer, as a stream that Godot's mixer pulls.

use std::sync::{Mutex, PoisonError};

use audiograph_runtime::Renderer;
use godot::{
    classes::{AudioStreamPlayback, IAudioStream, IAudioStreamPlayback, native::AudioFrame},
    meta::conv::RawPtr,
    prelude::*,
};

/// Godot's audio thread only ever tries this lock, which is taken just while an engine starts or ends.
static RENDERER: Mutex<Option<Renderer>> = Mutex::new(None);

pub fn set_renderer(renderer: Option<Renderer>) {
    let old = std::mem::replace(&mut *RENDERER.lock().unwrap_or_else(PoisonError::into_inner), renderer);
    // It waits for its threads, so the lock is let go of first.
    drop(old);
}

/// Audiograph's whole mix, as a stream.
///
/// The add-on plays one by itself, on the bus that the project setting `audiograph/output/bus` names. To play it in an
/// `AudioStreamPlayer` of your own, turn off `audiograph/output/play_automatically`. Only one may play at a time.
#[derive(GodotClass)]
#[class(base = AudioStream, init, tool)]
pub struct AudiographStream {}

#[godot_api]
impl IAudioStream for AudiographStream {
    fn instantiate_playback(&self) -> Option<Gd<AudioStreamPlayback>> {
        Some(AudiographStreamPlayback::new_gd().upcast())
    }

    fn get_stream_name(&self) -> GString {
        "Audiograph".into()
    }

    fn is_monophonic(&self) -> bool {
        true
    }
}

/// What plays an `AudiographStream`.
///
/// It writes stereo at Godot's mix rate, and ignores a player's `pitch_scale`.
#[derive(GodotClass)]
#[class(base = AudioStreamPlayback, init, tool)]
struct AudiographStreamPlayback {
    is_playing: bool,
}

#[godot_api]
impl IAudioStreamPlayback for AudiographStreamPlayback {
    fn start(&mut self, _from: f64) {
        self.is_playing = true;
    }

    fn stop(&mut self) {
        self.is_playing = false;
    }

    fn is_playing(&self) -> bool {
        self.is_playing
    }

    fn get_playback_position(&self) -> f64 {
        0.0
    }

    unsafe fn mix_rawptr(&mut self, buffer: RawPtr<*mut AudioFrame>, _rate_scale: f32, frames: i32) -> i32 {
        if frames <= 0 {
            return 0;
        }
        // SAFETY: Godot gives room for so many frames, each of which is two floats.
        let samples = unsafe { std::slice::from_raw_parts_mut(buffer.ptr().cast::<f32>(), 2 * frames as usize) };
        match RENDERER.try_lock().as_deref_mut() {
            Ok(Some(renderer)) => renderer.render(samples),
            _ => samples.fill(0.0),
        }
        frames
    }
}
