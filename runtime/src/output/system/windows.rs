//! WASAPI.

use std::{
    sync::{Once, mpsc},
    thread,
};

use cpal::{BufferSize, StreamConfig, traits::HostTrait};
use windows_sys::{Win32::System::Threading::AvSetMmThreadCharacteristicsW, w};

use super::{Api, Preferred};

pub(in crate::output) struct Wasapi;

impl Api for Wasapi {
    const ERRORS_END_STREAMS: bool = true;

    fn host() -> Result<cpal::Host, String> {
        keep_com_loaded();
        Ok(cpal::default_host())
    }

    /// WASAPI offers only its own period, but takes any size as that of the whole buffer.
    fn buffer_size(_: StreamConfig, preferred: Preferred) -> BufferSize {
        BufferSize::Fixed(2 * preferred.buffer_frames)
    }

    /// Enrols the thread with the multimedia scheduler, for as long as it lives.
    #[allow(unsafe_code)]
    fn raise_priority() {
        let mut task_index = 0;
        // SAFETY: the name is a static string that ends in a null, and the index outlives the call. If the call fails, the
        // thread stays as it was.
        unsafe { AvSetMmThreadCharacteristicsW(w!("Audio"), &raw mut task_index) };
    }
}

/// cpal makes one COM object for the whole process, on the first thread that asks, and goes on using it after that
/// thread has ended and unloaded COM. So the first to ask is a thread that never ends.
fn keep_com_loaded() {
    static KEEPER: Once = Once::new();
    KEEPER.call_once(|| {
        let (asked, wait) = mpsc::channel::<()>();
        let _ = thread::Builder::new().name("audiograph-com".into()).spawn(move || {
            let _ = cpal::default_host().default_output_device();
            drop(asked);
            loop {
                thread::park();
            }
        });
        let _ = wait.recv();
    });
}
