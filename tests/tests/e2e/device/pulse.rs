//! A PulseAudio server of the test's own, with a null sink that plays in real time.

use std::{
    fs,
    io::Read,
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use audiograph_tests::{Audio, Owned, signals::RATE, wait_for};

use super::isolation::with_alsa_config;

/// Runs the calling test again in a process whose only device is a private server's sink.
pub fn with_server(test: impl FnOnce(&mut Server)) {
    with_alsa_config(
        |folder| format!(r#"pcm.!default {{ type pulse server "unix:{}/socket" }}"#, folder.display()),
        |folder| test(&mut Server::start(folder.into())),
    );
}

pub struct Server {
    folder: PathBuf,
    process: Option<Owned>,
}

impl Server {
    fn start(folder: PathBuf) -> Self {
        let mut server = Self { folder, process: None };
        server.restart();
        server
    }

    pub fn alsa_config(&self) -> String {
        fs::read_to_string(self.folder.join("alsa.conf")).unwrap()
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    pub fn restart(&mut self) {
        let socket = self.folder.join("socket");
        let process = Command::new("pulseaudio")
            .args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm=yes"])
            .args(["--realtime=no", "-L"])
            .arg(format!("module-native-protocol-unix socket={} auth-anonymous=1", socket.display()))
            .stderr(Stdio::null())
            .spawn();
        self.process = Some(Owned(process.expect("pulseaudio")));
        wait_for("the server", || pactl(&["info"]));
        self.add_sink();
    }

    pub fn add_sink(&self) {
        let sink = ["sink_name=out", "format=float32le", "rate=48000", "channels=2", "norewinds=1"];
        assert!(pactl(&[&["load-module", "module-null-sink"], &sink[..]].concat()));
    }

    pub fn remove_sink(&self) {
        assert!(pactl(&["unload-module", "module-null-sink"]));
    }

    /// Starts recording the sink, and returns once samples flow.
    pub fn record(&self) -> Recording {
        let mut process = Command::new("parec")
            .args(["-d", "out.monitor", "--raw", "--format=float32le", "--rate=48000", "--channels=2"])
            .arg("--latency-msec=2")
            .stdout(Stdio::piped())
            .spawn()
            .expect("parec");
        let (mut pipe, (sender, chunks)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut bytes = [0; 256];
            while pipe.read_exact(&mut bytes).is_ok() {
                let samples = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
                let _ = sender.send((Instant::now(), samples));
            }
        });
        let recording = Recording { _process: Owned(process), chunks };
        recording.take(0.1);
        recording
    }
}

pub struct Recording {
    _process: Owned,
    chunks: mpsc::Receiver<(Instant, Vec<f32>)>,
}

impl Recording {
    /// Everything not yet taken, up to `seconds` from now.
    pub fn take(&self, seconds: f64) -> Audio {
        let (first, mut samples) = self.next();
        let end = first.max(Instant::now()) + Duration::from_secs_f64(seconds);
        samples
            .extend(std::iter::repeat_with(|| self.next()).take_while(|chunk| chunk.0 < end).flat_map(|chunk| chunk.1));
        Audio::from_interleaved(RATE, 2, &samples)
    }

    /// When the next sound arrives.
    pub fn next_sound(&self) -> Instant {
        let mut chunks = std::iter::repeat_with(|| self.next()).take(20_000);
        chunks.find(|(_, samples)| samples.iter().any(|&sample| sample != 0.0)).expect("some sound").0
    }

    fn next(&self) -> (Instant, Vec<f32>) {
        self.chunks.recv_timeout(Duration::from_secs(20)).expect("a recording")
    }
}

fn pactl(arguments: &[&str]) -> bool {
    Command::new("pactl").args(arguments).output().expect("pactl").status.success()
}
