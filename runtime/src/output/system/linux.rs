//! ALSA.

use std::ffi::{CString, c_int};

use audiograph_dsp::spatial::Speaker::{self, *};
use cpal::traits::DeviceTrait;

use super::{Api, Preferred, Wiring, wav_order};

pub(in crate::output) struct Alsa;

impl Api for Alsa {
    const DEFAULT_IS_ALIAS: bool = false;

    fn host() -> Result<cpal::Host, String> {
        // ALSA prints several lines for each device that fails to open, which would fill a log twice a second.
        let _ = alsa::Output::local_error_handler();
        // `default_host` panics at a mistake in ALSA's configuration, which it does not read again while this lives.
        let _configured = cpal::host_from_id(cpal::HostId::Alsa)
            .map_err(|error| format!("ALSA's configuration cannot be read ({error})"))?;
        Ok(cpal::default_host())
    }

    /// ALSA's `plug` takes any layout, and drops the channels that the card behind it lacks: the centre, for one.
    fn channels(device: &cpal::Device, preferred: Preferred) -> usize {
        let wanted = preferred.format.channels;
        let name = device.id().ok().filter(|_| wanted > 2).and_then(|id| CString::new(id.id()).ok());
        name.and_then(real_channels).map_or(wanted, |real| wanted.min(real))
    }

    fn wiring(_: &cpal::Device, channels: usize, _: Preferred) -> Wiring {
        Wiring::in_order(alsa_order(channels))
    }

    /// Asks for a real-time priority below that of any sound server, and failing that for as low a nice value as this user
    /// may have.
    #[allow(unsafe_code)]
    fn raise_priority() {
        /// PulseAudio runs at 5, and PipeWire and JACK higher.
        const REAL_TIME: i32 = 2;
        const NICE: i32 = -10;

        // SAFETY: zeros are a value of the parameters, which outlive the call. On Linux, 0 names the calling thread alone.
        unsafe {
            let mut parameters: libc::sched_param = std::mem::zeroed();
            parameters.sched_priority = REAL_TIME;
            if libc::sched_setscheduler(0, libc::SCHED_RR | libc::SCHED_RESET_ON_FORK, &raw const parameters) != 0 {
                let now = libc::getpriority(libc::PRIO_PROCESS, 0);
                _ = (NICE..now).find(|&nice| libc::setpriority(libc::PRIO_PROCESS, 0, nice) == 0);
            }
        }
    }
}

/// The most channels that a device takes when nothing converts them. Neither cpal nor `alsa` can open one that way.
#[allow(unsafe_code)]
fn real_channels(name: CString) -> Option<usize> {
    use alsa_sys::*;
    /// From `alsa/pcm.h`.
    const NO_AUTO_CHANNELS: c_int = 0x2_0000;

    let (mut pcm, mut parameters, mut most) = (std::ptr::null_mut(), std::ptr::null_mut(), 0);
    // SAFETY: each object is used only if ALSA has made it, and is freed once.
    unsafe {
        if snd_pcm_open(&raw mut pcm, name.as_ptr(), SND_PCM_STREAM_PLAYBACK, SND_PCM_NONBLOCK | NO_AUTO_CHANNELS) < 0 {
            return None;
        }
        if snd_pcm_hw_params_malloc(&raw mut parameters) >= 0 {
            if snd_pcm_hw_params_any(pcm, parameters) >= 0 {
                snd_pcm_hw_params_get_channels_max(parameters, &raw mut most);
            }
            snd_pcm_hw_params_free(parameters);
        }
        snd_pcm_close(pcm);
    }
    (most > 0).then_some(most as usize)
}

/// ALSA puts the back pair before the centre.
fn alsa_order(channels: usize) -> &'static [Speaker] {
    match channels {
        0..6 => wav_order(channels),
        6 | 7 => &[Left, Right, SideLeft, SideRight, Centre, Lfe],
        _ => &[Left, Right, BackLeft, BackRight, Centre, Lfe, SideLeft, SideRight],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::channels::tests::mapped;

    #[test]
    fn surround_reaches_alsa_with_the_back_pair_before_the_centre() {
        assert_eq!(mapped(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], alsa_order(6)), [1.0, 2.0, 5.0, 6.0, 3.0, 4.0]);
    }

    /// The calling thread's priority as `top` shows it. Lower runs first.
    fn priority() -> i32 {
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        status.rsplit(')').next().unwrap().split_whitespace().nth(15).unwrap().parse().unwrap()
    }

    #[test]
    fn only_the_calling_thread_is_raised_and_only_as_far_as_is_allowed() {
        let before = priority();
        let raised = std::thread::spawn(|| (Alsa::raise_priority(), priority()).1).join().unwrap();
        assert_eq!(priority(), before);
        // `nice` says what it got, whether or not that is what it asked for.
        let nice = std::process::Command::new("nice").args(["-n", "-1", "nice"]).output().unwrap().stdout;
        let may_rise = 20 + String::from_utf8(nice).unwrap().trim().parse::<i32>().unwrap() < before;
        assert!(raised < before || !may_rise && raised == before, "{before} became {raised}");
        assert!(raised >= -3, "it would outrank the sound server");
    }
}
