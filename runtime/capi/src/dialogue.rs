//! Locales, subtitles and captions.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::{Bearing, LineId, LocaleId};

use crate::{
    call::{answer, fill},
    engine::{AgEngine, with_engine},
    names::AgId,
    playback::AgInstance,
    result::AgResult,
    text::Lender,
};

/// Where a sound is, as the listener faces.
#[repr(C)]
pub struct AgBearing {
    /// False for a sound with no position.
    pub is_known: bool,
    /// 0 is ahead, 90 to the right, -90 to the left, and 180 behind.
    pub azimuth_deg: f32,
    /// 90 is overhead.
    pub elevation_deg: f32,
    pub distance_m: f32,
}

impl From<Option<Bearing>> for AgBearing {
    fn from(bearing: Option<Bearing>) -> Self {
        let Bearing { azimuth_deg, elevation_deg, distance_m, .. } = bearing.unwrap_or_default();
        Self { is_known: bearing.is_some(), azimuth_deg, elevation_deg, distance_m }
    }
}

/// A line that is being spoken.
#[repr(C)]
pub struct AgSubtitle {
    pub instance: AgInstance,
    pub key: *const c_char,
    pub speaker: *const c_char,
    pub text: *const c_char,
    /// The locale of the text, which may be a fallback.
    pub locale: *const c_char,
    /// The frame of the audio clock on which it started.
    pub start: u64,
    /// The frame on which it will end, unless it is paused, cut off, or changes speed.
    pub end: u64,
    /// False for a line that is not recorded yet, whose length is a guess.
    pub has_audio: bool,
    /// How far the speaker's mouth is open now, from 0 to 1.
    pub mouth: f32,
    pub bearing: AgBearing,
}

/// Words for a sound that is playing, for players who cannot hear it.
#[repr(C)]
pub struct AgCaption {
    pub instance: AgInstance,
    pub text: *const c_char,
    pub bearing: AgBearing,
}

/// A line in the current locale, before it is posted.
#[repr(C)]
pub struct AgLineInfo {
    pub speaker: *const c_char,
    pub text: *const c_char,
    pub length_s: f64,
    pub has_audio: bool,
}

/// Switches the language of dialogue. Its lines come from the bank `lines_NAME`, and from those of its fallbacks.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_locale(engine: Option<&AgEngine>, locale: AgId) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.set_locale(names.key(LocaleId, locale))?))
}

/// A line's text and length.
#[unsafe(no_mangle)]
pub extern "C" fn ag_line_info(
    engine: Option<&AgEngine>,
    line: AgId,
    out: Option<&mut MaybeUninit<AgLineInfo>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        answer(out, || {
            let (info, mut lender) = (engine.line_info(names.key(LineId, line))?, Lender::new());
            let (speaker, text) = (lender.text(&info.speaker), lender.text(&info.text));
            Ok(AgLineInfo { speaker, text, length_s: info.length_s, has_audio: info.audio_from.is_some() })
        })
    })
}

/// The lines to draw now. `count` gets how many there are, and `items` as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_subtitles(
    engine: Option<&AgEngine>,
    items: *mut AgSubtitle,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        let mut lender = Lender::new();
        let subtitles = engine.subtitles().into_iter().map(|subtitle| AgSubtitle {
            instance: subtitle.instance.into(),
            key: lender.text(subtitle.key),
            speaker: lender.text(subtitle.speaker),
            text: lender.text(subtitle.text),
            locale: lender.text(subtitle.locale),
            start: subtitle.start,
            end: subtitle.end,
            has_audio: subtitle.has_audio,
            mouth: subtitle.mouth,
            bearing: subtitle.bearing.into(),
        });
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, subtitles) })
    })
}

/// The captions to draw now. `count` gets how many there are, and `items` as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_captions(
    engine: Option<&AgEngine>,
    items: *mut AgCaption,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        let mut lender = Lender::new();
        let captions = engine.captions().into_iter().map(|caption| AgCaption {
            instance: caption.instance.into(),
            text: lender.text(caption.text),
            bearing: caption.bearing.into(),
        });
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, captions) })
    })
}

/// The language of dialogue. Empty if the project has no locales.
#[unsafe(no_mangle)]
pub extern "C" fn ag_locale(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<*const c_char>>) -> AgResult {
    with_engine(engine, |engine, _| answer(out, || Ok(Lender::new().text(engine.locale()))))
}
