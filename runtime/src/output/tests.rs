//! The output against pretended sound cards. The tests make each callback, so load seldom changes what they hear.

use std::thread;
use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicU64, AtomicUsize},
};

use audiograph_dsp::{BLOCK, Block};

use super::{
    backend::{Health, MakeFeed, Preferred, Stream},
    channels::{Wiring, wav_order},
    feed::DeviceWriter,
    *,
};
use crate::render::ceiling::Limiting;

const RATE: u32 = 48_000;

/// A mix whose every sample is its frame's number, from 1.
struct Counting {
    blocks: Arc<AtomicU64>,
    channels: Arc<AtomicUsize>,
    block: Vec<Block>,
}

impl Mix for Counting {
    fn sample_rate(&self) -> u32 {
        RATE
    }

    fn channels(&self) -> usize {
        self.channels.load(Relaxed)
    }

    fn latency_frames(&self) -> usize {
        48
    }

    fn limiting(&self) -> Limiting {
        Limiting::default()
    }

    fn block(&self) -> u64 {
        self.blocks.load(Relaxed)
    }

    fn render_block(&mut self) -> &[Block] {
        let first = self.blocks.fetch_add(1, Relaxed) as usize * BLOCK + 1;
        self.block = vec![std::array::from_fn(|at| (first + at) as f32); self.channels()];
        &self.block
    }
}

/// A card's stream, once it has been opened.
type Card = Option<(DeviceWriter, Arc<Health>)>;

/// The cards that are plugged in, by id. The first is the default.
///
/// "busy" never opens, "mute" never calls back, "stuck" hangs its driver, "faulty" panics, and "odd" has a format of
/// its own.
#[derive(Clone, Default)]
struct Cards {
    plugged: Arc<Mutex<BTreeMap<String, Card>>>,
    found: String,
}

/// A driver that never lets go of a stream whose card has gone.
struct Hanging(Arc<Health>);

impl Drop for Hanging {
    fn drop(&mut self) {
        while self.0.gone.load(Relaxed) {
            thread::park();
        }
    }
}

impl Backend for Cards {
    fn find(&mut self, id: Option<&str>) -> Result<Device, String> {
        while id == Some("stuck") {
            thread::park();
        }
        assert_ne!(id, Some("faulty"));
        let plugged = self.plugged.lock().unwrap();
        self.found = plugged.keys().find(|known| id.is_none_or(|id| id == *known)).ok_or("no card")?.clone();
        Ok(Device { id: self.found.clone(), name: self.found.clone() })
    }

    fn open(&mut self, preferred: Preferred, health: Arc<Health>, feed: &MakeFeed<'_>) -> Result<Stream, String> {
        let mut plugged = self.plugged.lock().unwrap();
        let card = plugged.get_mut(&self.found).filter(|_| !self.found.contains("busy")).ok_or("in use")?;
        let format = if self.found == "odd" { Format { sample_rate: RATE / 2, channels: 3 } } else { preferred.format };
        *card = (self.found != "mute")
            .then(|| (feed(format, &Wiring::in_order(wav_order(format.channels))), health.clone()));
        Ok(Stream { format, handle: Box::new(Hanging(health)) })
    }
}

struct Bench {
    output: Output,
    cards: Cards,
    blocks: Arc<AtomicU64>,
    channels: Arc<AtomicUsize>,
    /// What each card has played, less the silence.
    heard: BTreeMap<String, Vec<f32>>,
}

impl Bench {
    fn new(plugged: &[&str], options: OutputOptions) -> Self {
        let (cards, blocks, channels) = (Cards::default(), Arc::<AtomicU64>::default(), Arc::new(AtomicUsize::new(1)));
        cards.plugged.lock().unwrap().extend(plugged.iter().map(|&id| (id.into(), None)));
        let mix = Counting { blocks: blocks.clone(), channels: channels.clone(), block: Vec::new() };
        let output = Output::start(Box::new(mix), Arc::new(Shared::new(1)), options, cards.clone()).unwrap();
        Self { output, cards, blocks, channels, heard: BTreeMap::new() }
    }

    fn plug(&self, id: &str) {
        self.cards.plugged.lock().unwrap().insert(id.into(), None);
    }

    /// Ends a card's callbacks, and gives the means to say why.
    fn unplug(&self, id: &str) -> Arc<Health> {
        self.cards.plugged.lock().unwrap().remove(id).flatten().unwrap().1
    }

    /// Makes callbacks of an awkward size on every open card until `done`.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !done(self) {
            assert!(Instant::now() < deadline, "gave up waiting, with {}", self.output.status());
            for (id, card) in self.cards.plugged.lock().unwrap().iter_mut() {
                let mut buffer = [0.0; 90];
                card.iter_mut().for_each(|(feed, _)| feed.fill(&mut buffer, Duration::from_millis(20), |x| x));
                self.heard.entry(id.clone()).or_default().extend(buffer.iter().filter(|&&sample| sample != 0.0));
            }
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Waits until a card is announced and has played for longer than a fade.
    #[track_caller]
    fn until_playing(&mut self, id: &str) {
        self.until(|bench| matches!(bench.output.status(), Status::Playing(device, _) if device.id == id));
        let enough = self.heard[id].len() + 1000;
        self.until(|bench| bench.heard[id].len() > enough);
    }

    /// Waits until the loss is announced, and then until the clock has moved by itself.
    #[track_caller]
    fn until_running_unheard(&mut self) {
        self.until(|bench| matches!(bench.output.status(), Status::NoDevice(_)));
        let later = self.blocks.load(Relaxed) + 20;
        self.until(|bench| bench.blocks.load(Relaxed) > later);
    }

    fn changes(&self) -> Vec<String> {
        std::iter::from_fn(|| self.output.poll()).map(|status| status.to_string()).collect()
    }
}

fn counts_from_one(samples: &[f32]) -> bool {
    !samples.is_empty() && samples.iter().zip(1..).all(|(&sample, frame)| sample == frame as f32)
}

#[test]
fn the_device_and_the_capture_get_every_frame_from_the_first_unchanged() {
    let mut bench = Bench::new(&["a"], OutputOptions { capture_s: 60.0, ..OutputOptions::default() });
    bench.until_playing("a");
    let mut captured = Vec::new();
    assert_eq!(bench.output.read_capture(&mut captured), 0);
    assert!(counts_from_one(&bench.heard["a"]) && counts_from_one(&captured));
    assert_eq!(bench.output.latency(), Duration::from_millis(21));
}

#[test]
fn a_capture_that_is_not_read_says_how_much_it_lost() {
    let mut bench = Bench::new(&["a"], OutputOptions { capture_s: 0.001, ..OutputOptions::default() });
    bench.until_playing("a");
    assert_eq!(bench.output.read_capture(&mut Vec::new()), (bench.blocks.load(Relaxed) - 1) * BLOCK as u64);
}

#[test]
fn a_frame_is_heard_after_the_devices_delay_and_the_limiters() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.until_playing("a");
    let (frame, before) = (bench.heard["a"].len(), Instant::now());
    bench.until(|bench| bench.heard["a"].len() > frame);
    let called = bench.output.heard_at(frame as u64).unwrap() - Duration::from_millis(21);
    assert!(before - Duration::from_micros(1) <= called && called <= Instant::now());
}

#[test]
fn with_no_device_the_clock_runs_no_faster_than_real_time_until_one_arrives() {
    let began = Instant::now();
    let mut bench = Bench::new(&[], OutputOptions::default());
    bench.until_running_unheard();
    let mixed_s = ((bench.blocks.load(Relaxed) - 1) * BLOCK as u64) as f64 / f64::from(RATE);
    assert!(mixed_s <= began.elapsed().as_secs_f64());
    let is_unheard = |bench: &Bench| bench.output.running.as_ref().unwrap().slot.shared.no_device.load(Relaxed);
    assert!(is_unheard(&bench));
    bench.plug("a");
    bench.until_playing("a");
    assert!(!is_unheard(&bench));
    assert_eq!(bench.changes(), ["no device: no card", "playing on a (48000 Hz, 1 ch)"]);
}

#[test]
fn sound_fades_back_in_after_a_loss_even_if_the_old_stream_never_closes() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.until_playing("a");
    bench.unplug("a").gone.store(true, Relaxed);
    bench.until_running_unheard();
    let lost_at = bench.heard.remove("a").unwrap().len() as f32;
    bench.plug("a");
    bench.until_playing("a");
    assert_eq!(bench.changes()[1], "no device: a was disconnected");
    let (first, full) = (bench.heard["a"][0], bench.heard["a"][500]);
    assert!(full > lost_at + 20.0 * BLOCK as f32, "time stood still");
    assert!((first * 480.0 / (full - 500.0) - 1.0).abs() < 0.001, "{first} is not the start of a 10 ms fade");
}

#[test]
fn a_stream_that_only_reports_errors_is_given_up() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.until_playing("a");
    let health = bench.unplug("a");
    bench.until(|bench| {
        health.errors.fetch_add(1, Relaxed);
        bench.output.status() == Status::NoDevice("a stopped taking sound".into())
    });
}

#[test]
fn a_new_default_takes_over_once_the_old_has_faded_out() {
    let take_over = |_| {
        let mut bench = Bench::new(&["b"], OutputOptions::default());
        bench.until_playing("b");
        bench.plug("a");
        bench.until_playing("a");
        bench
    };
    // A card whose callbacks stall in the fade is rightly cut off, which a busy machine can do to any one take.
    let has_faded = |bench: &Bench| bench.heard["b"].last().unwrap() < &(0.005 * bench.heard["b"].len() as f32);
    let bench = (0..5).map(take_over).find(has_faded).expect("the old device was cut off");
    let old = &bench.heard["b"];
    let skipped = bench.heard["a"][500] - 501.0 - old.len() as f32;
    assert!((0.0..BLOCK as f32).contains(&skipped), "{skipped} frames were skipped");
}

#[test]
fn a_chosen_device_is_replaced_by_the_default_only_while_it_is_missing() {
    let mut bench = Bench::new(&["a"], OutputOptions { device: Choice::Id("b".into()), ..OutputOptions::default() });
    bench.until_playing("a");
    bench.plug("b");
    bench.until_playing("b");
    bench.output.choose(Choice::Default);
    bench.until_playing("a");
    bench.output.choose(Choice::Silent);
    bench.until_running_unheard();
}

#[test]
fn choosing_a_device_that_will_not_open_leaves_the_sound_untouched() {
    let mut bench = Bench::new(&["a", "busy"], OutputOptions::default());
    bench.until_playing("a");
    bench.output.choose(Choice::Id("busy".into()));
    bench.until(|bench| bench.heard["a"].len() > 10_000);
    assert!(counts_from_one(&bench.heard["a"]));
}

#[test]
fn a_driver_that_panics_gives_way_to_the_default() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.output.choose(Choice::Id("faulty".into()));
    bench.output.suspend();
    bench.until(|bench| bench.output.status() == Status::Suspended);
    bench.output.resume();
    bench.until_playing("a");
}

#[test]
fn suspending_stops_the_clock_and_resuming_carries_on_from_there() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.until_playing("a");
    bench.output.suspend();
    bench.until(|bench| bench.output.status() == Status::Suspended);
    let (stopped_at, began) = (bench.blocks.load(Relaxed) as usize * BLOCK, Instant::now());
    bench.heard.clear();
    bench.until(|_| began.elapsed() > Duration::from_millis(50));
    bench.output.resume();
    bench.until_playing("a");
    assert_eq!(bench.heard["a"][500], (stopped_at + 501) as f32);
}

#[test]
fn the_device_is_reopened_when_the_game_switches_layout() {
    let mut bench = Bench::new(&["a"], OutputOptions::default());
    bench.until_playing("a");
    bench.channels.store(6, Relaxed);
    bench.until(|bench| matches!(bench.output.status(), Status::Playing(_, Format { channels: 6, .. })));
}

#[test]
fn a_device_with_another_rate_and_more_channels_gets_the_mix_converted() {
    let mut bench = Bench::new(&["odd"], OutputOptions::default());
    bench.until_playing("odd");
    // Mono goes to both of the front pair at -3 dB, and the third channel's silence is not kept.
    let frame = 400;
    for sample in &bench.heard["odd"][2 * frame..][..2] {
        assert!((sample * 2f32.sqrt() - (2 * frame + 1) as f32).abs() < 0.05, "{sample}");
    }
}

#[test]
fn a_device_that_opens_but_never_calls_back_does_not_stop_the_clock() {
    let mut bench = Bench::new(&[], OutputOptions::default());
    bench.until_running_unheard();
    bench.plug("mute");
    let slot = bench.output.running.as_ref().unwrap().slot.clone();
    let later = bench.blocks.load(Relaxed) + 300;
    bench.until(|bench| {
        assert!(slot.turn() == slot::Turn::CLOCK);
        bench.blocks.load(Relaxed) > later
    });
}

#[test]
fn a_driver_that_hangs_while_opening_holds_up_neither_the_clock_nor_quitting() {
    let mut bench = Bench::new(&[], OutputOptions { device: Choice::Id("stuck".into()), ..OutputOptions::default() });
    bench.until(|bench| bench.blocks.load(Relaxed) > 0);
    assert_eq!(bench.output.status(), Status::Opening);
}
