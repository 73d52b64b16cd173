//! Which speaker is on each channel of a Mac's device, from what Core Audio says of it.
//!
//! The numbers are those of `CoreAudioBaseTypes.h`. Nothing here calls the system, so it is tested on every one.

use audiograph_dsp::spatial::Speaker::{self, *};

use super::Wiring;

/// The three forms of an `AudioChannelLayout`.
#[derive(Debug, PartialEq)]
pub(super) enum Layout {
    Labels(Vec<u32>),
    Bitmap(u32),
    Tag(u32),
}

impl Layout {
    pub fn read(words: &[u32]) -> Option<Self> {
        const USE_DESCRIPTIONS: u32 = 0;
        const USE_BITMAP: u32 = 1 << 16;
        match *words.first_chunk()? {
            [USE_DESCRIPTIONS, _] => described(words).map(Self::Labels),
            [USE_BITMAP, bitmap] => Some(Self::Bitmap(bitmap)),
            [tag, _] => Some(Self::Tag(tag)),
        }
    }
}

/// The label in each of a layout's descriptions, which also have flags and three coordinates.
pub(super) fn described(words: &[u32]) -> Option<Vec<u32>> {
    let ([_tag, _bitmap, count], descriptions) = words.split_first_chunk()?;
    Some(descriptions.as_chunks::<5>().0.iter().take(*count as usize).map(|[label, ..]| *label).collect())
}

/// Surround goes by the `labels`, if they name more than a front pair. Anything else goes to the stereo `pair`, whose
/// channels count from 1, since the other outputs of a studio's interface may lead anywhere.
pub(super) fn wiring(labels: &[u32], pair: &[u32], channels: usize, mix_channels: usize) -> Wiring {
    let labels = &labels[..labels.len().min(channels)];
    let mut named = Wiring::default();
    for (channel, &label) in labels.iter().enumerate() {
        if let Some(speaker) = speaker_of(label, labels).filter(|speaker| !named.speakers.contains(speaker)) {
            named.speakers.push(speaker);
            named.channels.push(channel);
        }
    }
    let channel_of = |wanted| Some(named.channels[named.speakers.iter().position(|speaker| *speaker == wanted)?]);
    let front = channel_of(Left).zip(channel_of(Right));
    if mix_channels > 2 && named.speakers.len() > 2 && front.is_some() {
        return named;
    }
    let index = |number: u32| (number as usize).checked_sub(1).filter(|&index| index < channels);
    let chosen = pair.first_chunk().and_then(|&[left, right]| index(left).zip(index(right)));
    match chosen.or(front).unwrap_or((0, usize::from(channels > 1))) {
        (left, right) if left == right => Wiring { speakers: vec![Centre], channels: vec![left] },
        (left, right) => Wiring { speakers: vec![Left, Right], channels: vec![left, right] },
    }
}

fn speaker_of(label: u32, all: &[u32]) -> Option<Speaker> {
    // `LeftSurround` and `RightSurround` are the back pair if another pair is at the sides.
    let has_sides = all.iter().any(|label| matches!(label, 10 | 11 | 55 | 56));
    Some(match label {
        1 => Left,
        2 => Right,
        3 => Centre,
        4 => Lfe,
        5 if has_sides => BackLeft,
        6 if has_sides => BackRight,
        5 | 10 | 55 => SideLeft,
        6 | 11 | 56 => SideRight,
        33 | 63 => BackLeft,
        34 | 64 => BackRight,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;

    use super::*;
    use crate::output::channels::tests::mapped;

    const UNKNOWN: u32 = u32::MAX;
    /// HDMI's order, in which the subwoofer comes before the centre.
    const HDMI: [u32; 8] = [1, 2, 4, 3, 5, 6, 33, 34];

    /// What each of the device's channels gets from a mix of steady levels.
    fn heard(mix: &[f32], labels: &[u32], pair: &[u32], channels: usize) -> Vec<f32> {
        let (wiring, mut out) = (wiring(labels, pair, channels, mix.len()), vec![0.0; channels]);
        wiring.channels.iter().zip(mapped(mix, &wiring.speakers)).for_each(|(&channel, level)| out[channel] = level);
        out
    }

    #[test]
    fn dialogue_reaches_the_centre_of_an_hdmi_receiver_and_not_its_subwoofer() {
        assert_eq!(heard(&[1., 2., 3., 4., 5., 6.], &HDMI, &[1, 2], 8), [1., 2., 4., 3., 5., 6., 0., 0.]);
        assert_eq!(heard(&[1., 2., 3., 4., 5., 6., 7., 8.], &HDMI, &[1, 2], 8), [1., 2., 4., 3., 7., 8., 5., 6.]);
    }

    #[test]
    fn the_surrounds_are_behind_when_another_pair_is_at_the_sides() {
        let mix = [1., 2., 3., 4., 5., 6., 7., 8.];
        assert_eq!(heard(&mix, &[1, 2, 3, 4, 5, 6, 10, 11], &[1, 2], 8), mix);
    }

    #[test]
    fn stereo_goes_to_the_chosen_pair_whatever_the_layout() {
        assert_eq!(heard(&[1., 2.], &[UNKNOWN; 4], &[3, 4], 4), [0., 0., 1., 2.]);
        assert_eq!(heard(&[1., 2.], &HDMI, &[2, 1], 8)[..3], [2., 1., 0.]);
    }

    #[test]
    fn surround_folds_to_the_pair_of_an_interface_whose_speakers_were_never_set_up() {
        let centre = [0., 0., 1., 0., 0., 0.];
        for labels in [[UNKNOWN; 6], [1, 2, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN]] {
            assert_eq!(heard(&centre, &labels, &[5, 6], 6), [0., 0., 0., 0., FRAC_1_SQRT_2, FRAC_1_SQRT_2]);
        }
    }

    #[test]
    fn a_device_that_says_nothing_or_nonsense_plays_on_its_first_channels() {
        for pair in [&[][..], &[0, 0], &[1, 9]] {
            assert_eq!(heard(&[1., 2.], &[], pair, 3), [1., 2., 0.]);
        }
        assert_eq!(heard(&[1., 0.], &HDMI, &[1, 2], 1), [FRAC_1_SQRT_2]);
    }

    #[test]
    fn a_layout_is_read_in_each_form_and_no_further_than_it_goes() {
        assert_eq!(Layout::read(&[0, 0, 9, 2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3]), Some(Layout::Labels(vec![2, 1])));
        assert_eq!(Layout::read(&[1 << 16, 0x3f, 0]), Some(Layout::Bitmap(0x3f)));
        assert_eq!(Layout::read(&[121 << 16 | 6, 0, 0]), Some(Layout::Tag(121 << 16 | 6)));
        assert_eq!(Layout::read(&[0]), None);
    }
}
