//! ALSA is configured through the environment, which cannot safely change while other tests run.

use std::{env, fs, path::Path, process::Command, thread};

/// Names the test's folder to the process that runs its body.
const FOLDER: &str = "AUDIOGRAPH_TEST_DEVICE";

/// Runs the calling test again in a process with no devices but those of `config`. Both closures get a fresh folder,
/// in which a sound server's socket is `socket`.
pub fn with_alsa_config(config: impl FnOnce(&Path) -> String, test: impl FnOnce(&Path)) {
    if let Some(folder) = env::var_os(FOLDER) {
        return test(folder.as_ref());
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, socket) = (folder.path(), format!("unix:{}/socket", folder.path().display()));
    fs::write(path.join("alsa.conf"), config(path)).unwrap();
    let status = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture", "--quiet"])
        .envs([FOLDER, "HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"].map(|name| (name, path)))
        .env("ALSA_CONFIG_PATH", path.join("alsa.conf"))
        .envs([("PULSE_SERVER", &*socket), ("DBUS_SESSION_BUS_ADDRESS", "disabled:")])
        .status();
    assert!(status.unwrap().success());
}
