//! The views in the middle of the window, and those in the drawer beneath it.

use audiograph_schema::Kind;

use crate::model::Subject;
use crate::panels::{
    Panel, attenuation, banks, browser, clip, dialogue, ducks, effect, event, loudness, mixer, music, problems,
    profiler, routing, table, text, voices, world,
};
use crate::timeline::Timeline;
use crate::view::{Drawer, View};

/// Which views are on show, and what each remembers.
#[derive(Default)]
pub struct Views {
    pub view: View,
    /// The view to its right, if the window is split.
    pub beside: Option<View>,
    pub drawer: Drawer,
    /// Whether the drawer shows only its tabs.
    pub is_folded: bool,
    pub browser: browser::Browser,
    pub banks: banks::Banks,
    pub dialogue: dialogue::Dialogue,
    pub table: table::Table,
    pub text: text::Text,
    pub uses: problems::Uses,
    attenuations: attenuation::Attenuations,
    audio: clip::Audio,
    ducks: ducks::Ducks,
    effect: effect::LargeEffect,
    events: event::Events,
    loudness: loudness::Loudness,
    mixer: mixer::Mixer,
    pieces: music::Pieces,
    problems: problems::Problems,
    profiler: profiler::Profiler,
    routing: routing::Routing,
    voices: voices::Voices,
    world: world::World,
}

impl Views {
    pub fn panel(&mut self, view: View) -> &mut dyn Panel {
        match view {
            View::Events => &mut self.events,
            View::Mixer => &mut self.mixer,
            View::Routing => &mut self.routing,
            View::Ducks => &mut self.ducks,
            View::Attenuation => &mut self.attenuations,
            View::World => &mut self.world,
            View::Music => &mut self.pieces,
            View::Dialogue => &mut self.dialogue,
            View::Audio => &mut self.audio,
            View::Profiler => &mut self.profiler,
            View::Banks => &mut self.banks,
            View::Table => &mut self.table,
            View::Effect => &mut self.effect,
            View::Text => &mut self.text,
        }
    }

    /// The panel in the drawer.
    pub fn beneath(&mut self) -> &mut dyn Panel {
        match self.drawer {
            Drawer::Voices => &mut self.voices,
            Drawer::Problems => &mut self.problems,
            Drawer::Loudness => &mut self.loudness,
            Drawer::Uses => &mut self.uses,
        }
    }

    /// That of a view on show.
    pub fn timeline(&mut self) -> Option<&mut Timeline> {
        let view = [self.view].into_iter().chain(self.beside).find(|view| self.panel(*view).timeline().is_some())?;
        self.panel(view).timeline()
    }

    pub fn end_frame(&mut self) {
        View::ALL.iter().for_each(|view| self.panel(*view).timeline().into_iter().for_each(Timeline::end_frame));
    }

    /// Turns to the view that suits `subject`, unless the one on show has a use for it too.
    pub fn turn_to(&mut self, subject: &Subject) {
        match subject.key() {
            Some(key) if key.kind == Kind::Snapshot => self.mixer.snapshot = Some(key.name.clone()),
            Some(key) if key.kind == Kind::Bus => self.mixer.snapshot = None,
            _ => {}
        }
        let Some(kind) = subject.kind().filter(|kind| !self.panel(self.view).stays_for().contains(kind)) else {
            return;
        };
        if let Some(view) = View::ALL.iter().find(|view| self.panel(**view).home_of().contains(&kind)) {
            self.turn(*view);
        }
    }

    /// Brings a view on show. If the second pane has it, or one that it excludes, it goes there.
    pub fn turn(&mut self, view: View) {
        *self.beside.as_mut().filter(|beside| beside.excludes(view)).unwrap_or(&mut self.view) = view;
    }

    /// If the first pane has that view, it takes the second's, or else the mixer.
    pub fn put_beside(&mut self, view: View) {
        let old = self.beside.replace(view);
        if view.excludes(self.view) {
            self.view =
                old.into_iter().chain([View::Mixer]).find(|other| !other.excludes(view)).unwrap_or(View::Events);
        }
    }

    pub fn shows(&self, view: View) -> bool {
        self.view == view || self.beside == Some(view)
    }

    pub fn open(&mut self, drawer: Drawer) {
        self.drawer = drawer;
        self.is_folded = false;
    }
}
