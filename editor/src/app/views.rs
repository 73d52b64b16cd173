//! The views in the middle of the window, and those in the drawer beneath it.

use audiograph_schema::Kind;
use eframe::egui::Ui;

use crate::context::Cx;
use crate::model::Subject;
use crate::panels::{
    self, banks::Banks, browser::Browser, dialogue::Dialogue, event::Events, mixer::Mixer, music::Pieces,
    problems::Uses, profiler::Profiler, text::Text, timeline::Timeline, voices::Voices, world::World,
};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    Events,
    #[default]
    Mixer,
    Routing,
    Ducks,
    Attenuation,
    World,
    Music,
    Dialogue,
    Audio,
    Profiler,
    Banks,
    Text,
}

impl View {
    pub const TABS: [View; 11] = [
        View::Events,
        View::Mixer,
        View::Routing,
        View::Ducks,
        View::Attenuation,
        View::World,
        View::Music,
        View::Dialogue,
        View::Audio,
        View::Profiler,
        View::Banks,
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Drawer {
    #[default]
    Voices,
    Problems,
    Loudness,
    Uses,
}

impl Drawer {
    pub const TABS: [Drawer; 4] = [Drawer::Voices, Drawer::Problems, Drawer::Loudness, Drawer::Uses];
}

/// Which views are on show, and what each remembers.
#[derive(Default)]
pub struct Views {
    pub view: View,
    pub drawer: Drawer,
    /// Whether the drawer shows only its tabs.
    pub is_folded: bool,
    pub browser: Browser,
    pub mixer: Mixer,
    pub banks: Banks,
    pub text: Text,
    pub uses: Uses,
    pub profiler: Profiler,
    pub dialogue: Dialogue,
    /// The Events view and the Music view share it, and so its clipboard.
    pub timeline: Timeline,
    events: Events,
    pieces: Pieces,
    voices: Voices,
    world: World,
}

impl Views {
    /// Turns to the view that suits `subject`, unless the one on show has a use for it too.
    pub fn turn_to(&mut self, subject: &Subject) {
        match subject.key() {
            Some(key) if key.kind == Kind::Snapshot => self.mixer.snapshot = Some(key.name.clone()),
            Some(key) if key.kind == Kind::Bus => self.mixer.snapshot = None,
            _ => {}
        }
        self.view = match (subject.kind(), self.view) {
            (Some(Kind::Event), View::World) | (Some(Kind::Bus | Kind::Duck), View::Routing) => self.view,
            (Some(Kind::Event), _) => View::Events,
            (Some(Kind::Bus | Kind::Snapshot), _) => View::Mixer,
            (Some(Kind::Duck), _) => View::Ducks,
            (Some(Kind::Attenuation), _) => View::Attenuation,
            (Some(Kind::Zone), _) => View::World,
            (Some(Kind::LineTable | Kind::Locale), _) => View::Dialogue,
            (Some(Kind::Clip | Kind::Impulse), _) => View::Audio,
            (Some(Kind::Bank | Kind::Platform), _) => View::Banks,
            _ => self.view,
        };
    }

    pub fn open(&mut self, drawer: Drawer) {
        self.drawer = drawer;
        self.is_folded = false;
    }

    pub fn middle(&mut self, ui: &mut Ui, cx: &mut Cx) {
        match self.view {
            View::Events => self.events.show(ui, cx, &mut self.timeline),
            View::Mixer => self.mixer.show(ui, cx),
            View::Routing => panels::routing::show(ui, cx),
            View::Ducks => panels::ducks::show(ui, cx),
            View::Attenuation => panels::attenuation::show(ui, cx),
            View::World => self.world.show(ui, cx),
            View::Music => self.pieces.show(ui, cx, &mut self.timeline),
            View::Dialogue => self.dialogue.show(ui, cx),
            View::Audio => panels::clip::show(ui, cx),
            View::Profiler => self.profiler.show(ui, cx),
            View::Banks => self.banks.show(ui, cx),
            View::Text => self.text.show(ui, cx),
        }
        self.timeline.end_frame();
    }

    pub fn beneath(&mut self, ui: &mut Ui, cx: &mut Cx) {
        match self.drawer {
            Drawer::Voices => self.voices.show(ui, cx),
            Drawer::Problems => panels::problems::show(ui, cx),
            Drawer::Loudness => panels::loudness::show(ui, cx),
            Drawer::Uses => self.uses.show(ui, cx),
        }
    }
}
