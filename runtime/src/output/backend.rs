//! What the supervisor needs from the system's audio API.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64},
};

use super::{Device, Format, channels::Wiring, feed::DeviceWriter};

/// A source of devices. Any call may block. Errors are sentences for the player.
pub(super) trait Backend: Send {
    /// The device with this id, or the default.
    fn find(&mut self, id: Option<&str>) -> Result<Device, String>;

    /// Starts the device that [`find`](Self::find) gave last, as near to `preferred` as it allows.
    fn open(&mut self, preferred: Preferred, health: Arc<Health>, feed: &MakeFeed<'_>) -> Result<Stream, String>;
}

/// Makes the callback for a device with this rate and these speakers.
pub(super) type MakeFeed<'a> = dyn Fn(Format, &Wiring) -> DeviceWriter + 'a;

/// The format that needs no conversion.
#[derive(Clone, Copy)]
pub(super) struct Preferred {
    pub format: Format,
    pub buffer_frames: u32,
}

/// A running device.
pub(super) struct Stream {
    pub format: Format,
    /// Stops it when dropped.
    pub handle: Box<dyn Send>,
}

/// What a stream's callbacks and the supervisor tell each other. A driver can report hundreds of thousands of errors
/// a second, so they are only counted.
#[derive(Default)]
pub(super) struct Health {
    pub callbacks: AtomicU64,
    pub errors: AtomicU64,
    /// The driver said that the stream is over.
    pub gone: AtomicBool,
    /// The device ran dry since the last callback.
    pub ran_dry: AtomicBool,
    /// The supervisor wants a fade to silence.
    pub closing: AtomicBool,
    /// That fade is done.
    pub faded: AtomicBool,
}
