//! What each system's audio API does in its own way.

#[cfg(any(target_os = "macos", test))]
mod labels;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(windows)]
mod windows;

use cpal::{BufferSize, StreamConfig};
#[cfg(target_os = "linux")]
pub(super) use linux::Alsa as Native;
#[cfg(target_os = "macos")]
pub(super) use macos::CoreAudio as Native;
#[cfg(windows)]
pub(super) use windows::Wasapi as Native;

use super::{
    backend::Preferred,
    channels::{Wiring, wav_order},
};

/// One audio API, as cpal presents it.
pub(super) trait Api {
    /// Whether the device's thread ends at any error.
    const ERRORS_END_STREAMS: bool = false;
    /// Whether the default device is a stand-in for a real one, and is cut off or moved with no fade when that changes.
    const DEFAULT_IS_ALIAS: bool = true;

    /// A fresh host, which outlives a sound server's restart.
    fn host() -> Result<cpal::Host, String> {
        Ok(cpal::default_host())
    }

    /// The rate to ask a device for.
    fn sample_rate(_: &cpal::Device, preferred: Preferred) -> Result<u32, cpal::Error> {
        Ok(preferred.format.sample_rate)
    }

    /// The channels to ask a device for.
    fn channels(_: &cpal::Device, preferred: Preferred) -> usize {
        preferred.format.channels
    }

    /// The buffer to ask for, given the offer that was chosen.
    fn buffer_size(chosen: StreamConfig, _: Preferred) -> BufferSize {
        chosen.buffer_size
    }

    /// Which of a device's `channels` lead to which speakers.
    fn wiring(_: &cpal::Device, channels: usize, _: Preferred) -> Wiring {
        Wiring::in_order(wav_order(channels))
    }

    /// Raises the calling thread above the game's, unless the system calls back on a real-time thread already.
    fn raise_priority() {}
}

/// Any other system, such as Android.
#[cfg(not(any(windows, target_os = "linux", target_os = "macos")))]
pub(super) struct Native;

#[cfg(not(any(windows, target_os = "linux", target_os = "macos")))]
impl Api for Native {}
