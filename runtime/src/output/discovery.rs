//! Finds the system's devices, through cpal.

use std::thread;

use cpal::traits::{DeviceTrait, HostTrait};

use super::{
    Device,
    system::{Api, Native},
};

/// ALSA's outputs that only convert or discard. `null` takes sound as fast as it comes, so the clock would race.
const ALSA_PLUMBING: [&str; 8] = ["null", "lavrate", "samplerate", "speexrate", "speex", "upmix", "vdownmix", "oss"];
/// Of the dozen names that ALSA gives each card, those that between them reach each of its outputs once.
const ALSA_CARD_OUTPUTS: [&str; 3] = ["sysdefault", "hdmi", "iec958"];

/// The devices that can play sound. It may block for a moment, so call it when a menu opens and not on every frame.
pub fn devices() -> Vec<Device> {
    let list = || {
        let all = Native::host().ok().and_then(|host| host.output_devices().ok()).into_iter().flatten();
        all.filter_map(|device| describe(&device).ok()).filter(|device| suits_a_menu(&device.id)).collect()
    };
    // cpal panics at some drivers' faults, and sets up COM or ALSA's error handler on whichever thread calls it.
    let lister = thread::Builder::new().name("audiograph-list".into()).spawn(list);
    lister.ok().and_then(|lister| lister.join().ok()).unwrap_or_default()
}

fn suits_a_menu(id: &str) -> bool {
    id.strip_prefix("alsa:").is_none_or(|name| match name.split_once(':') {
        Some((kind, _card)) => ALSA_CARD_OUTPUTS.contains(&kind),
        None => !ALSA_PLUMBING.contains(&name),
    })
}

/// cpal's `device_by_id` rewrites the id first, and so never finds ALSA's `sysdefault:CARD=name`.
pub(super) fn by_id(host: &cpal::Host, id: &str) -> Option<cpal::Device> {
    host.output_devices().ok()?.find(|device| device.id().is_ok_and(|found| found.to_string() == id))
}

pub(super) fn describe(device: &cpal::Device) -> Result<Device, cpal::Error> {
    Ok(Device { id: device.id()?.to_string(), name: device.description()?.name().into() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_menu_has_each_alsa_card_once_and_nothing_that_discards_sound() {
        let kept =
            ["alsa:default", "alsa:pulse", "alsa:sysdefault:CARD=PCH", "alsa:hdmi:CARD=PCH,DEV=1", "wasapi:null"];
        let dropped = ["alsa:null", "alsa:hw:CARD=0,DEV=0", "alsa:surround51:CARD=PCH,DEV=0", "alsa:speexrate"];
        assert_eq!(kept.map(suits_a_menu), [true; 5]);
        assert_eq!(dropped.map(suits_a_menu), [false; 4]);
    }
}
