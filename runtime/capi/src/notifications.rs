//! What happens to instances.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::{Happening, Notification};

use crate::{
    call::given,
    engine::{AgEngine, with_engine},
    names::AgId,
    playback::AgInstance,
    text::Lender,
};

/// What happened to an instance. Each ends with one of finished, stopped, stolen and refused. Later versions may add
/// kinds.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace for all variants")]
pub enum AgHappening {
    /// Something that this header has no name for.
    AgOther,
    AgStarted,
    /// A clip passed the marker that `text` names.
    AgMarker,
    /// A loop began another pass.
    AgLooped,
    /// It has no voice. `text` says why.
    AgSilenced,
    /// It has a voice again.
    AgReturned,
    /// Its event has an attenuation, but the post gave no position.
    AgPlaysFlat,
    AgFinished,
    AgStopped,
    /// It was ended to make room. `text` says why.
    AgStolen,
    /// It never began. `text` says why.
    AgRefused,
    /// It began to speak the line whose words are in `text`.
    AgSubtitleBegan,
    /// The line that it was speaking is over, or was cut off.
    AgSubtitleEnded,
    /// It can be heard, and its event has the caption in `text`.
    AgCaptioned,
    /// Its music will reach `beat` on `frame`, which is still to come.
    AgBeatAhead,
    /// Never given. It makes the type 32 bits wide, with room for later members.
    #[expect(dead_code, reason = "only the header needs it")]
    AgHappeningWidest = 0x7fff_ffff,
}

/// A beat of music.
#[repr(C)]
#[derive(Default)]
pub struct AgBeat {
    /// The bar at the entry cue is 1.
    pub bar: u32,
    /// Beat 1 is on the bar line.
    pub beat: u32,
    pub beats_per_bar: u32,
    pub bpm: f32,
}

/// Something that happened to an instance.
#[repr(C)]
pub struct AgNotification {
    pub what: AgHappening,
    /// The frame of the audio clock on which it happened.
    pub frame: u64,
    pub instance: AgInstance,
    pub event: AgId,
    /// May be empty.
    pub text: *const c_char,
    /// Zeros, but for `AG_BEAT_AHEAD`.
    pub beat: AgBeat,
}

impl From<Notification> for AgNotification {
    fn from(Notification { frame, instance, event, what, .. }: Notification) -> Self {
        use AgHappening::*;
        let (mut lender, none) = (Lender::new(), c"".as_ptr());
        let mut beat = AgBeat::default();
        let (what, text) = match what {
            Happening::Started => (AgStarted, none),
            Happening::Marker(name) => (AgMarker, lender.text(name)),
            Happening::Looped => (AgLooped, none),
            Happening::Silenced(why) => (AgSilenced, lender.text(why)),
            Happening::Returned => (AgReturned, none),
            Happening::PlaysFlat => (AgPlaysFlat, none),
            Happening::Finished => (AgFinished, none),
            Happening::Stopped => (AgStopped, none),
            Happening::Stolen(why) => (AgStolen, lender.text(why)),
            Happening::Refused(why) => (AgRefused, lender.text(why)),
            Happening::Subtitle(subtitle) => (AgSubtitleBegan, lender.text(subtitle.text)),
            Happening::SubtitleEnded => (AgSubtitleEnded, none),
            Happening::Caption(caption) => (AgCaptioned, lender.text(caption.text)),
            Happening::Beat(it) => {
                beat = AgBeat { bar: it.bar, beat: it.beat, beats_per_bar: it.beats_per_bar, bpm: it.bpm };
                (AgBeatAhead, none)
            }
            _ => (AgOther, none),
        };
        Self { what, frame, instance: instance.into(), event: event.0, text, beat }
    }
}

/// Takes the next thing that happened, and returns whether there was one. A game that has no use for them need not ask.
#[unsafe(no_mangle)]
pub extern "C" fn ag_poll(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<AgNotification>>) -> bool {
    ag_poll_with_user_data(engine, out, None)
}

/// The same. `user_data`, which may be null, gets what `ag_set_user_data` gave the instance, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn ag_poll_with_user_data(
    engine: Option<&AgEngine>,
    out: Option<&mut MaybeUninit<AgNotification>>,
    user_data: Option<&mut MaybeUninit<u64>>,
) -> bool {
    let mut is_written = false;
    with_engine(engine, |engine, _| {
        let out = given(out, "out")?;
        if let Some(notification) = engine.poll() {
            user_data.into_iter().for_each(|user_data| _ = user_data.write(notification.user_data));
            out.write(notification.into());
            is_written = true;
        }
        Ok(())
    });
    is_written
}
