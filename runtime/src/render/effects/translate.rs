//! From a designer's settings to the processors'.

use std::mem::discriminant;

use audiograph_dsp::effects::{self as dsp, Section, Transfer};
use audiograph_dsp::loudness::LevelerSettings;
use audiograph_schema::{
    Band, Chorus, Compressor, Delay, Distortion, Effect, Flanger, Gate, LoudnessTarget, Reverb, Sensing, Tremolo,
    Waveshape,
};

/// The gain of a filter or an equaliser at a frequency, wet and dry aside. It is 0 dB for any other effect.
pub fn response_db(effect: &Effect, hz: f32, sample_rate: u32) -> f32 {
    sections(effect, sample_rate as f32).map(|section| section.response_db(hz, sample_rate as f32)).sum()
}

/// The level that a compressor settles on for a steady input, with its make-up gain.
pub fn compressor_output_db(settings: &Compressor, input_db: f32) -> f32 {
    input_db - compressor(settings).cut_db(input_db) + settings.makeup_db
}

/// Whether one can turn into the other by moving numbers alone. If not, a hot swap crossfades between them.
pub(super) fn have_same_structure(a: &Effect, b: &Effect) -> bool {
    let structure = |band: Band| (band.kind, band.slope_db_per_octave);
    match (a, b) {
        (Effect::Delay(a), Effect::Delay(b)) => a.ping_pong == b.ping_pong,
        (Effect::Chorus(a), Effect::Chorus(b)) => a.voices == b.voices,
        (Effect::Distortion(a), Effect::Distortion(b)) => a.shape == b.shape,
        (Effect::Custom(a), Effect::Custom(b)) => a.effect == b.effect && a.settings.keys().eq(b.settings.keys()),
        _ => discriminant(a) == discriminant(b) && a.bands().map(structure).eq(b.bands().map(structure)),
    }
}

pub(super) fn sections(effect: &Effect, sample_rate: f32) -> impl Iterator<Item = Section> {
    effect.bands().flat_map(move |band| dsp::Band::from(band).sections(sample_rate))
}

pub(super) fn compressor(compressor: &Compressor) -> dsp::CompressorSettings {
    let Compressor { threshold_db, ratio, knee_db, attack_ms, release_ms, makeup_db, sensing, .. } = *compressor;
    let rms = sensing == Sensing::Rms;
    dsp::CompressorSettings { threshold_db, ratio, knee_db, attack_ms, release_ms, makeup_db, rms }
}

pub(super) fn gate(gate: &Gate) -> dsp::GateSettings {
    let Gate { threshold_db, hysteresis_db, floor_db, attack_ms, hold_ms, release_ms, .. } = *gate;
    dsp::GateSettings { threshold_db, hysteresis_db, floor_db, attack_ms, hold_ms, release_ms }
}

pub(super) fn leveler(target: &LoudnessTarget) -> LevelerSettings {
    let LoudnessTarget { target_lufs, max_boost_db, max_cut_db, speed_db_per_s, gate_lufs, .. } = *target;
    LevelerSettings { target_lufs, max_boost_db, max_cut_db, db_per_s: speed_db_per_s, gate_lufs }
}

/// The seconds that so many beats last, if the setting is in use and music gives a tempo.
fn beats_s(beats: f32, bpm: Option<f32>) -> Option<f32> {
    bpm.filter(|&bpm| bpm > 0.0 && beats > 0.0).map(|bpm| (beats * 60.0 / bpm).max(0.001))
}

pub(super) fn delay(delay: &Delay, bpm: Option<f32>, pairs: u8) -> dsp::DelaySettings {
    dsp::DelaySettings {
        time_ms: beats_s(delay.beats, bpm).map_or(delay.time_ms, |seconds| seconds * 1000.0),
        feedback: delay.feedback,
        damping_hz: delay.damping_hz,
        ping_pong: if delay.ping_pong { pairs } else { 0 },
    }
}

pub(super) fn chorus(chorus: &Chorus) -> dsp::ChorusSettings {
    let Chorus { delay_ms, depth_ms, rate_hz, spread_deg, voices, .. } = *chorus;
    dsp::ChorusSettings {
        delay_ms,
        depth_ms,
        rate_hz,
        feedback: 0.0,
        spread: spread_deg / 360.0,
        voices: voices.into(),
    }
}

pub(super) fn flanger(flanger: &Flanger) -> dsp::ChorusSettings {
    let Flanger { delay_ms, depth_ms, rate_hz, feedback, spread_deg, .. } = *flanger;
    dsp::ChorusSettings { delay_ms, depth_ms, rate_hz, feedback, spread: spread_deg / 360.0, voices: 1 }
}

pub(super) fn tremolo(tremolo: &Tremolo, bpm: Option<f32>) -> dsp::TremoloSettings {
    let rate_hz = beats_s(tremolo.beats, bpm).map_or(tremolo.rate_hz, f32::recip);
    dsp::TremoloSettings { rate_hz, depth: tremolo.depth, spread: tremolo.spread_deg / 360.0 }
}

pub(super) fn distortion(distortion: &Distortion) -> dsp::DistortionSettings {
    let transfer = match distortion.shape {
        Waveshape::Soft => Transfer::Soft,
        Waveshape::Hard => Transfer::Hard,
        Waveshape::Fold => Transfer::Fold,
    };
    dsp::DistortionSettings { transfer, drive_db: distortion.drive_db, output_db: distortion.output_db }
}

pub(super) fn reverb(reverb: &Reverb) -> dsp::ReverbSettings {
    let [decay_s, size_m, pre_delay_ms, damping, modulation, early_db, late_db, high_pass_hz, low_pass_hz] =
        reverb.numbers_in_effect();
    dsp::ReverbSettings {
        decay_s,
        size_m,
        pre_delay_ms,
        damping,
        modulation,
        early_db,
        late_db,
        low_cut_hz: high_pass_hz,
        high_cut_hz: low_pass_hz,
    }
}
