//! Tracks and regions, worked with the mouse and the keyboard.

mod automation;
mod bouncing;
mod clipboard;
mod jobs;
mod plain;
mod regions;
mod stems;
mod tracks;
mod transport;

use audiograph_tests::signals::tone;
use audiograph_tests::{Audio, assert_near};
use eframe::egui::{Key, Modifiers, PointerButton, Pos2, pos2};

use crate::support::{Designer, Studio, pull};
use crate::{TONE_DB, studio};

const FILE: &str = "project/more.audiograph";
/// The tones of the quarters of `steps.wav`, which lasts a second.
const STEPS_HZ: [f64; 4] = [400.0, 800.0, 1200.0, 1600.0];

/// Two tracks of a second each.
const TWO_TRACKS: &str = r#"(events: {
    "shot": (play: Timeline(
        tracks: [
            // The body.
            (name: "a", regions: [
                (play: Clip("steps.wav")), // From the library.
            ]),
            (name: "b", regions: [
                (play: Clip("high.wav")),
            ]),
        ],
    )),
})
"#;

fn steps() -> Vec<f32> {
    STEPS_HZ.iter().flat_map(|hz| tone(*hz, 0.1, 0.25)).collect()
}

/// Opens the event `shot` of this source.
fn open(source: &str) -> (Studio, Designer) {
    let studio = studio();
    studio.wav("project/steps.wav", &steps()).write(FILE, source);
    studio.wav("project/take_1.wav", &tone(1000.0, 0.1, 1.0)).wav("project/take_2.wav", &tone(3000.0, 0.1, 1.0));
    let mut designer = studio.open();
    designer.click("event shot");
    (studio, designer)
}

/// The same for an event that plays this.
fn playing(play: &str) -> (Studio, Designer) {
    open(&format!(r#"(events: {{"shot": (play: {play})}})"#))
}

/// Checks a tone's level, against that of a test tone, in the left channel.
#[track_caller]
fn assert_level(audio: &Audio, seconds: std::ops::Range<f64>, hz: f64, db: f64) {
    assert_near(audio.only(0).span(seconds).tone_db(hz), TONE_DB + db, 0.15);
}

#[track_caller]
fn assert_absent(audio: &Audio, seconds: std::ops::Range<f64>, hz: f64) {
    let db = audio.only(0).span(seconds).tone_db(hz);
    assert!(db < TONE_DB - 45.0, "{hz} Hz stands at {db} dB");
}

impl Designer {
    /// Where a time is on the screen, going by the ends of a region that is all in view.
    #[track_caller]
    fn x_of(&mut self, ms: f64) -> f32 {
        let labels = self.sees(" region 1 end").labels();
        let region = labels.iter().find_map(|label| label.strip_suffix(" region 1 end")).unwrap();
        let [start, end] = ["start", "end"].map(|end| format!("{region} region 1 {end}"));
        let (left, right) = (self.find(&start).left(), self.find(&end).right());
        left + (right - left) * ((ms - self.number(&start)) / (self.number(&end) - self.number(&start))) as f32
    }

    /// The place on a control at a time.
    #[track_caller]
    fn on(&mut self, name: &str, ms: f64) -> Pos2 {
        pos2(self.x_of(ms), self.find(name).center().y)
    }

    #[track_caller]
    fn click_on(&mut self, name: &str, ms: f64) -> &mut Self {
        let at = self.on(name, ms);
        self.click_at(at, PointerButton::Primary, Modifiers::NONE, 1)
    }

    #[track_caller]
    fn drag_over(&mut self, name: &str, ms: std::ops::Range<f64>) -> &mut Self {
        let (from, to) = (self.on(name, ms.start), self.on(name, ms.end));
        self.drag_between(from, to, Modifiers::NONE)
    }

    /// Drags a control along the ruler.
    #[track_caller]
    fn shift(&mut self, name: &str, by_ms: f64) -> &mut Self {
        self.shift_with(name, by_ms, Modifiers::NONE)
    }

    #[track_caller]
    fn shift_with(&mut self, name: &str, by_ms: f64, keys: Modifiers) -> &mut Self {
        let (from, by) = (self.find(name).center(), self.x_of(by_ms) - self.x_of(0.0));
        self.drag_between(from, pos2(from.x + by, from.y), keys)
    }

    fn key(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::NONE, key)
    }

    fn control(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::COMMAND, key)
    }

    /// Does something that starts a sound, and returns the mix from its first sample on.
    #[track_caller]
    fn record(&mut self, seconds: f64, start: impl FnOnce(&mut Self) -> &mut Self) -> Audio {
        start(self.settle());
        self.first_sound(seconds)
    }

    /// Lets so much more of the mix play.
    fn then(&mut self, seconds: f64) -> Audio {
        pull(self.mix.as_mut().unwrap(), seconds)
    }

    /// Stops what plays, and waits until the window knows that it is over.
    #[track_caller]
    fn hush(&mut self) -> &mut Self {
        self.press(Modifiers::SHIFT, Key::Space).until("silence", |designer, audio| {
            audio.unwrap().is_silent() && !designer.labels().iter().any(|label| label.contains(", 0:0"))
        })
    }
}
