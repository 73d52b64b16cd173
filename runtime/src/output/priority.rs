//! Raises the device's thread above the game's.
//!
//! Core Audio calls back on a real-time thread already.

/// Enrols the calling thread with the multimedia scheduler, for as long as the thread lives.
#[cfg(windows)]
#[allow(unsafe_code)]
pub(super) fn raise() {
    use windows_sys::{Win32::System::Threading::AvSetMmThreadCharacteristicsW, w};

    let mut task_index = 0;
    // SAFETY: the name is a static string that ends in a null, and the index outlives the call. If the call fails, the
    // thread stays as it was.
    unsafe { AvSetMmThreadCharacteristicsW(w!("Audio"), &raw mut task_index) };
}

/// Asks for a real-time priority below that of any sound server, and failing that for as low a nice value as this user
/// may have.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
pub(super) fn raise() {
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

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn raise() {}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    /// The calling thread's priority as `top` shows it. Lower runs first.
    fn priority() -> i32 {
        let status = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        status.rsplit(')').next().unwrap().split_whitespace().nth(15).unwrap().parse().unwrap()
    }

    #[test]
    fn only_the_calling_thread_is_raised_and_only_as_far_as_is_allowed() {
        let before = priority();
        let raised = std::thread::spawn(|| (super::raise(), priority()).1).join().unwrap();
        assert_eq!(priority(), before);
        // `nice` says what it got, whether or not that is what it asked for.
        let nice = std::process::Command::new("nice").args(["-n", "-1", "nice"]).output().unwrap().stdout;
        let may_rise = 20 + String::from_utf8(nice).unwrap().trim().parse::<i32>().unwrap() < before;
        assert!(raised < before || !may_rise && raised == before, "{before} became {raised}");
        assert!(raised >= -3, "it would outrank the sound server");
    }
}
