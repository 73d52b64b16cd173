//! What the page is told, as JSON. `src/messages.ts` has the same shapes.

use audiograph_runtime::{Bearing, Engine, Error, Happening, Notification, Subtitle};
use serde_json::{Value, json};

/// Turns frames of the audio clock into times of the audio context, as they leave the node, and back.
#[derive(Clone, Copy)]
pub struct Clock {
    /// The time of frame 0.
    pub origin: f64,
    pub rate: f64,
}

impl Clock {
    pub fn time(self, frame: u64) -> f64 {
        self.origin + frame as f64 / self.rate
    }

    pub fn frame(self, time: f64) -> u64 {
        ((time - self.origin) * self.rate).round() as u64
    }
}

pub fn answer(id: u32, result: Result<Value, Error>) -> Value {
    match result {
        Ok(value) => json!({"type": "answer", "id": id, "value": value}),
        Err(error) => failure(id, &error),
    }
}

/// `id` is of the question or the post that failed, or 0.
pub fn failure(id: u32, error: &Error) -> Value {
    use audiograph_runtime::BankError::{AlreadyLoaded, NotLoaded, UnloadMain};
    let code = match error {
        Error::BankNotLoaded { .. } | Error::LinesNotLoaded { .. } | Error::Bank(NotLoaded(_)) => "bank-not-loaded",
        Error::Bank(AlreadyLoaded(_) | UnloadMain) | Error::NoPosition => "wrong-state",
        Error::Bank(_) | Error::Invalid(_) => "bad-bank",
        Error::BadNumber(_) | Error::WrongParameter { .. } => "bad-argument",
        Error::Full(_) | Error::QueueFull => "full",
        Error::Stale => "stale",
        _ => "unknown-name",
    };
    json!({"type": "failure", "id": id, "code": code, "message": error.to_string()})
}

pub fn notification(notification: &Notification, clock: Clock) -> Option<Value> {
    let end = |outcome: &str, reason: String| ("ended", json!({"outcome": outcome, "reason": reason}));
    let (what, detail) = match &notification.what {
        Happening::Started => ("started", json!({})),
        Happening::Marker(name) => ("marker", json!({"marker": name.as_str()})),
        Happening::Beat(it) => {
            ("beat", json!({"bar": it.bar, "beat": it.beat, "beatsPerBar": it.beats_per_bar, "bpm": it.bpm}))
        }
        Happening::Looped => ("looped", json!({})),
        Happening::Silenced(why) => ("silenced", json!({"reason": why.to_string()})),
        Happening::Returned => ("returned", json!({})),
        Happening::Subtitle(line) => ("subtitle", subtitle(line, clock)),
        Happening::SubtitleEnded => ("subtitleend", json!({})),
        Happening::Caption(it) => ("caption", json!({"text": it.text, "bearing": it.bearing.map(bearing)})),
        Happening::Finished => end("finished", String::new()),
        Happening::Stopped => end("stopped", String::new()),
        Happening::Stolen(why) => end("stolen", why.to_string()),
        Happening::Refused(why) => end("refused", why.to_string()),
        _ => return None,
    };
    let time = clock.time(notification.frame);
    Some(json!({"type": "notification", "id": notification.user_data, "what": what, "time": time, "detail": detail}))
}

pub fn subtitle(line: &Subtitle, clock: Clock) -> Value {
    json!({
        "key": line.key, "speaker": line.speaker, "text": line.text, "locale": line.locale.as_str(),
        "endTime": clock.time(line.end), "hasAudio": line.has_audio, "mouth": line.mouth,
        "bearing": line.bearing.map(bearing),
    })
}

fn bearing(it: Bearing) -> Value {
    json!({"azimuthDeg": it.azimuth_deg, "elevationDeg": it.elevation_deg, "distanceM": it.distance_m})
}

pub fn status(engine: &Engine) -> Value {
    let it = engine.counters();
    json!({
        "instances": it.instances, "voices": it.voices, "virtualVoices": it.virtual_voices, "streams": it.streams,
        "underruns": it.underruns, "mediaBytes": it.media_bytes,
        "clock": engine.clock() as f64 / f64::from(engine.sample_rate()),
    })
}

/// JSON has no infinity, so silence is -200 dB.
pub fn levels(engine: &Engine) -> Value {
    let level = |bus: &str| {
        let it = engine.bus_level(bus).ok()?;
        Some(json!({"bus": bus, "peakDb": it.peak_db.max(-200.0), "rmsDb": it.rms_db.max(-200.0)}))
    };
    engine.buses().iter().filter_map(|bus| level(&bus.name)).collect()
}

/// What the banks hold, so that the page can list it, and refuse a wrong name at once.
pub fn catalogue(engine: &Engine) -> Value {
    let event = |name: &str| {
        let it = engine.event_info(name).ok()?;
        Some(json!({
            "name": name, "lengthS": it.length_s, "audibleRadiusM": it.audible_radius_m, "caption": it.caption,
            "loops": it.loops, "bus": it.bus, "parameters": it.parameters, "properties": it.properties,
        }))
    };
    let parameters = engine
        .parameters()
        .into_iter()
        .map(|it| json!({"name": it.name, "labels": it.labels, "min": it.min, "max": it.max, "default": it.default}));
    let banks = engine.bank_infos().into_iter();
    let banks = banks.map(|it| json!({"name": it.name, "isLoaded": it.is_loaded, "events": it.events}));
    json!({
        "type": "catalogue",
        "events": Value::from_iter(engine.events().iter().filter_map(|name| event(name))),
        "parameters": Value::from_iter(parameters),
        "banks": Value::from_iter(banks),
        "locales": engine.locales(),
    })
}
