//! Core Audio.

#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use cpal::traits::DeviceTrait;
use objc2_audio_toolbox::{
    AudioFormatGetProperty, AudioFormatGetPropertyInfo, kAudioFormatProperty_ChannelLayoutForBitmap,
    kAudioFormatProperty_ChannelLayoutForTag,
};
use objc2_core_audio::{
    AudioObjectGetPropertyData, AudioObjectGetPropertyDataSize, AudioObjectID, AudioObjectPropertyAddress,
    kAudioDevicePropertyPreferredChannelLayout, kAudioDevicePropertyPreferredChannelsForStereo,
    kAudioHardwarePropertyTranslateUIDToDevice, kAudioObjectPropertyElementMain, kAudioObjectPropertyScopeGlobal,
    kAudioObjectPropertyScopeOutput, kAudioObjectSystemObject,
};
use objc2_core_foundation::CFString;

use super::{
    Api, Preferred, Wiring,
    labels::{self, Layout},
};

pub(in crate::output) struct CoreAudio;

impl Api for CoreAudio {
    /// Asking for another rate would change it for every program.
    fn sample_rate(device: &cpal::Device, _: Preferred) -> Result<u32, cpal::Error> {
        Ok(device.default_output_config()?.sample_rate())
    }

    fn wiring(device: &cpal::Device, channels: usize, preferred: Preferred) -> Wiring {
        let object = device.id().ok().and_then(|id| object_of(id.id()));
        let ask = |selector| property(object?, selector, kAudioObjectPropertyScopeOutput, None);
        let labels = ask(kAudioDevicePropertyPreferredChannelLayout).and_then(|layout| labels_in(&layout));
        let pair = ask(kAudioDevicePropertyPreferredChannelsForStereo);
        labels::wiring(&labels.unwrap_or_default(), &pair.unwrap_or_default(), channels, preferred.format.channels)
    }
}

fn object_of(uid: &str) -> Option<AudioObjectID> {
    let (system, uid) = (kAudioObjectSystemObject as AudioObjectID, CFString::from_str(uid));
    let found =
        property(system, kAudioHardwarePropertyTranslateUIDToDevice, kAudioObjectPropertyScopeGlobal, Some(&uid));
    found?.first().copied()
}

/// A property that consists of 32-bit words.
fn property(object: AudioObjectID, selector: u32, scope: u32, qualifier: Option<&CFString>) -> Option<Vec<u32>> {
    let address =
        AudioObjectPropertyAddress { mSelector: selector, mScope: scope, mElement: kAudioObjectPropertyElementMain };
    let address = NonNull::from(&address);
    let (given_size, given) =
        qualifier.as_ref().map_or((0, ptr::null()), |text| (size_of::<&CFString>() as u32, ptr::from_ref(text).cast()));
    read_words(
        // SAFETY: the address and the qualifier outlive the call, and the qualifier has the size that is given.
        |size| unsafe { AudioObjectGetPropertyDataSize(object, address, given_size, given, size.into()) },
        // SAFETY: the same, and `words` has room for `size` bytes.
        |size, words| unsafe {
            AudioObjectGetPropertyData(object, address, given_size, given, size.into(), NonNull::from(words).cast())
        },
    )
}

/// A layout may be given by a name or by a mask, which the system spells out.
fn labels_in(layout: &[u32]) -> Option<Vec<u32>> {
    let (question, word) = match Layout::read(layout)? {
        Layout::Labels(labels) => return Some(labels),
        Layout::Bitmap(bitmap) => (kAudioFormatProperty_ChannelLayoutForBitmap, bitmap),
        Layout::Tag(tag) => (kAudioFormatProperty_ChannelLayoutForTag, tag),
    };
    let given = ptr::from_ref(&word).cast();
    let spelt = read_words(
        // SAFETY: both questions take one word, which outlives the call.
        |size| unsafe { AudioFormatGetPropertyInfo(question, 4, given, size.into()) },
        // SAFETY: the same, and `words` has room for `size` bytes.
        |size, words| unsafe { AudioFormatGetProperty(question, 4, given, size, words.as_mut_ptr().cast()) },
    );
    labels::described(&spelt?)
}

/// Asks for a size in bytes, and then for that much. Both calls give 0 if they work.
fn read_words(measure: impl Fn(&mut u32) -> i32, fill: impl Fn(&mut u32, &mut [u32]) -> i32) -> Option<Vec<u32>> {
    let mut size = 0;
    if measure(&mut size) != 0 {
        return None;
    }
    let mut words = vec![0; size.div_ceil(4) as usize];
    let status = fill(&mut size, &mut words);
    words.truncate(size as usize / 4);
    (status == 0).then_some(words)
}
