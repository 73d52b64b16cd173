//! A designer at the editor's window: one who clicks and types by the controls' accessible names, and listens.

// Each test program uses part of it.
#![allow(dead_code)]

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use std::{fs, thread};

use audiograph_editor::{Editor, Options, Playback};
use audiograph_runtime::Renderer;
use audiograph_tests::Audio;
use audiograph_tools::link::Search;
use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

const PATIENCE: Duration = Duration::from_secs(40);
pub const RATE: u32 = 48_000;
/// What a mono sound loses in each channel of a stereo mix.
pub const CENTRED_DB: f64 = -3.0103;

/// A folder with the project, the editor's settings, the games' announcements, and files to import.
pub struct Studio(TempDir);

impl Studio {
    pub fn new() -> Self {
        let studio = Studio(tempfile::tempdir().unwrap());
        fs::create_dir(studio.path("project")).unwrap();
        studio
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        audiograph_compiler::on_disk(&audiograph_compiler::real_path(self.0.path()).unwrap(), inside)
    }

    pub fn write(&self, inside: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(inside).parent().unwrap()).unwrap();
        fs::write(self.path(inside), text).unwrap();
        self
    }

    pub fn read(&self, inside: &str) -> String {
        fs::read_to_string(self.path(inside)).unwrap()
    }

    pub fn wav(&self, inside: &str, samples: &[f32]) -> &Self {
        fs::create_dir_all(self.path(inside).parent().unwrap()).unwrap();
        Audio::from_interleaved(RATE, 1, samples).write(self.path(inside));
        self
    }

    /// Every source of the project, run together on one line.
    pub fn sources(&self) -> String {
        let files = audiograph_compiler::source_files(&self.path("project"));
        let text: String = files.iter().map(|file| self.read(&format!("project/{file}"))).collect();
        text.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("( ", "(")
            .replace("[ ", "[")
            .replace("{ ", "{")
            .replace(", )", ")")
            .replace(", ]", "]")
            .replace(", }", "}")
    }

    #[track_caller]
    pub fn assert_saved(&self, parts: &[&str]) {
        let sources = self.sources();
        parts.iter().for_each(|part| assert!(sources.contains(part), "no {part} in {sources}"));
    }

    /// The project as saved, which has to build.
    #[track_caller]
    pub fn built(&self) -> audiograph_schema::Assets {
        let build = audiograph_compiler::Session::open(self.path("project"), Default::default()).unwrap().compile();
        assert!(build.ok, "{} in {}", build.diagnostics[0], self.sources());
        build.content.assets
    }

    pub fn open(&self) -> Designer {
        self.start(Some(self.path("project")))
    }

    pub fn start(&self, project: Option<PathBuf>) -> Designer {
        let (handed, renderers) = mpsc::channel();
        let search = Search { directory: Some(self.path("games")), ..Search::default() };
        let options = Options {
            project,
            home: Some(self.path("home")),
            search,
            playback: Playback::Handed(handed),
            ..Options::default()
        };
        let show = move |ui: &mut egui::Ui, editor: &mut Option<Editor>| match editor {
            Some(editor) => editor.show(ui),
            // Fonts take effect from the next frame.
            None => *editor = Some(Editor::new(ui.ctx(), options.clone())),
        };
        let window = Harness::builder()
            .with_size([1500.0, 1300.0])
            .with_step_dt(0.05)
            .with_max_steps(1000)
            .build_ui_state(show, None);
        let mut designer = Designer { window, renderers, mix: None, deck: None };
        designer.settle();
        designer
    }
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub struct Designer {
    pub window: Harness<'static, Option<Editor>>,
    renderers: mpsc::Receiver<Renderer>,
    /// The editor's own engine.
    pub mix: Option<Renderer>,
    /// What plays a file or a recording.
    pub deck: Option<Renderer>,
}

pub fn pull(renderer: &mut Renderer, seconds: f64) -> Audio {
    let mut samples = vec![0.0; (seconds * f64::from(RATE)) as usize * renderer.channels()];
    renderer.render(&mut samples);
    Audio::from_interleaved(RATE, renderer.channels(), &samples)
}

impl Designer {
    /// Lets a moment pass, in the window and in the mix.
    fn tick(&mut self) -> Option<Audio> {
        self.window.step();
        for renderer in self.renderers.try_iter() {
            *if self.mix.is_none() { &mut self.mix } else { &mut self.deck } = Some(renderer);
        }
        thread::sleep(Duration::from_millis(2));
        self.mix.as_mut().map(|mix| pull(mix, 0.012))
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self, Option<Audio>) -> bool) -> &mut Self {
        let began = Instant::now();
        loop {
            let audio = self.tick();
            if holds(self, audio) {
                return self;
            }
            assert!(began.elapsed() < PATIENCE, "waited in vain for {what}; the window has {:?}", self.labels());
        }
    }

    #[track_caller]
    pub fn settle(&mut self) -> &mut Self {
        self.until("the editor to settle", |designer, _| {
            designer.window.state().as_ref().is_some_and(Editor::is_settled)
        })
    }

    /// The mix, once the edits so far have reached it and their ramps are over.
    #[track_caller]
    pub fn listen(&mut self, seconds: f64) -> Audio {
        let mix = self.settle().mix.as_mut().unwrap();
        pull(mix, 0.1);
        pull(mix, seconds)
    }

    /// Presses Space, and returns the mix from the first sound on.
    #[track_caller]
    pub fn play(&mut self, seconds: f64) -> Audio {
        self.settle().press(Modifiers::NONE, Key::Space).first_sound(seconds)
    }

    /// The mix from its next sound on.
    #[track_caller]
    pub fn first_sound(&mut self, seconds: f64) -> Audio {
        let mut first = None;
        self.until("a sound", |_, audio| {
            first = audio.filter(|audio| !audio.is_silent());
            first.is_some()
        });
        let audio = first.unwrap().then(&pull(self.mix.as_mut().unwrap(), seconds));
        audio.slice(audio.first_sound().unwrap()..)
    }

    /// Waits for a tone of this frequency to stand at this peak level.
    #[track_caller]
    pub fn hears(&mut self, hz: f64, db: f64) -> &mut Self {
        let (began, mut level) = (Instant::now(), f64::NAN);
        while began.elapsed() < PATIENCE / 4 {
            level = self.listen(0.1).only(0).tone_db(hz);
            if (level - db).abs() < 0.1 {
                return self;
            }
        }
        panic!("{hz} Hz stands at {level} dB, not {db}");
    }

    pub fn labels(&self) -> Vec<String> {
        let text = |node: egui_kittest::Node<'_>| node.accesskit_node().label().or(node.value());
        self.window.query_all_by(|node| node.role() != Role::TextRun).filter_map(text).collect()
    }

    fn named(&self, role: Role) -> Vec<String> {
        let mut nodes = Vec::from_iter(self.window.query_all_by_role(role));
        nodes.sort_by(|a, b| a.rect().top().total_cmp(&b.rect().top()));
        nodes.iter().filter_map(|node| node.accesskit_node().label()).collect()
    }

    /// The rows of the tables on show, from the top, each with commas between its cells.
    pub fn rows(&self) -> Vec<String> {
        self.named(Role::Row)
    }

    /// The browser's rows, from the top.
    pub fn browser(&self) -> Vec<String> {
        self.named(Role::TreeItem)
    }

    /// What the controls hold.
    pub fn values(&self) -> Vec<String> {
        self.window.query_all_by(|node| node.role() != Role::TextRun).filter_map(|node| node.value()).collect()
    }

    /// What a handle, a fader or a meter stands at.
    #[track_caller]
    pub fn number(&mut self, name: &str) -> f64 {
        self.find(name);
        self.window.get_by_label(name).accesskit_node().numeric_value().unwrap()
    }

    /// Waits until something on show says this.
    #[track_caller]
    pub fn sees(&mut self, text: &str) -> &mut Self {
        self.until(text, |designer, _| designer.labels().iter().any(|label| label.contains(text)))
    }

    /// The control of this name, or with a name that starts so if it ends in `*`. Of several, the one drawn last.
    #[track_caller]
    pub fn find(&mut self, name: &str) -> Rect {
        let fits = |label: String| name.strip_suffix('*').map_or(label == name, |start| label.starts_with(start));
        let found = |designer: &Self| {
            let window = &designer.window;
            let named = window.query_all_by(|node| node.label().is_some_and(fits));
            // A view's tab gives way to a field of the same name.
            let named = named.max_by_key(|node| node.accesskit_node().role() != Role::Tab);
            named.or_else(|| window.query_all_by(|node| node.value().is_some_and(fits)).last()).map(|node| node.rect())
        };
        if found(self).is_none() {
            self.until(name, |designer, _| found(designer).is_some());
        }
        found(self).unwrap()
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        self.window.event_modifiers(Event::PointerButton { pos, button, pressed, modifiers }, modifiers);
        self.window.step();
    }

    pub fn click_at(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers, times: usize) -> &mut Self {
        // Time passes, or this would be the second half of a double click.
        self.window.input_mut().time = Some(self.window.ctx.input(|i| i.time) + 1.0);
        self.window.hover_at(pos);
        for pressed in [true, false].repeat(times) {
            self.button(pos, button, pressed, modifiers);
        }
        self.window.remove_cursor();
        self.window.run_steps(3);
        self
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) -> &mut Self {
        let at = self.find(name).center();
        self.click_at(at, PointerButton::Primary, Modifiers::NONE, 1)
    }

    #[track_caller]
    pub fn right_click(&mut self, name: &str) -> &mut Self {
        let at = self.find(name).center();
        self.click_at(at, PointerButton::Secondary, Modifiers::NONE, 1)
    }

    /// Adds to the selection.
    #[track_caller]
    pub fn also(&mut self, name: &str) -> &mut Self {
        let at = self.find(name).center();
        self.click_at(at, PointerButton::Primary, Modifiers::COMMAND, 1)
    }

    /// Opens the inspector's sections that are folded.
    pub fn unfold(&mut self) -> &mut Self {
        let folded = self.window.query_all_by(|node| node.toggled() == Some(egui::accesskit::Toggled::False));
        let names: Vec<_> = folded.filter_map(|node| node.accesskit_node().label()).collect();
        names.iter().filter(|name| name.ends_with(" section")).for_each(|name| _ = self.click(name));
        self
    }

    pub fn undo(&mut self) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::Z)
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.window.key_press_modifiers(modifiers, key);
        self.window.run_steps(3);
        self
    }

    /// Replaces the text of the field that has the keyboard, and presses Enter.
    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.window.event(Event::Text(text.into()));
        self.window.run_steps(2);
        self.press(Modifiers::NONE, Key::Enter)
    }

    pub fn view(&mut self, name: &str) -> &mut Self {
        let at = self.window.get_by_role_and_label(Role::Tab, name).rect().center();
        self.click_at(at, PointerButton::Primary, Modifiers::NONE, 1)
    }

    /// Types a number or a text into a field, or picks from a list by typing.
    #[track_caller]
    pub fn set(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).enter(text)
    }

    /// Replaces a field's text, and does not press Enter.
    #[track_caller]
    pub fn write(&mut self, name: &str, text: &str) -> &mut Self {
        self.click(name).window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.window.event(Event::Text(text.into()));
        self.window.run_steps(3);
        self
    }

    /// Runs a command, or selects an asset, through the palette.
    pub fn command(&mut self, words: &str) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::P).enter(words)
    }

    pub fn create(&mut self, kind: &str, name: &str) -> &mut Self {
        self.command(&format!("New {kind}")).enter(name)
    }

    pub fn drag_between(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) -> &mut Self {
        self.drag_along(&[from, to], modifiers)
    }

    pub fn drag_along(&mut self, way: &[Pos2], modifiers: Modifiers) -> &mut Self {
        self.window.hover_at(way[0]);
        self.button(way[0], PointerButton::Primary, true, modifiers);
        self.window.event(Event::ModifiersChanged(modifiers));
        for (leg, step) in way.windows(2).flat_map(|leg| (1..=4).map(move |step| (leg, step))) {
            self.window.hover_at(leg[0].lerp(leg[1], step as f32 / 4.0));
            self.window.step();
        }
        self.button(way[way.len() - 1], PointerButton::Primary, false, modifiers);
        self.window.remove_cursor();
        self.window.run_steps(2);
        self
    }

    #[track_caller]
    pub fn drag(&mut self, name: &str, by: impl Into<Vec2>) -> &mut Self {
        let from = self.find(name).center();
        self.drag_between(from, from + by.into(), Modifiers::NONE)
    }

    #[track_caller]
    pub fn drag_onto(&mut self, name: &str, other: &str) -> &mut Self {
        let (from, to) = (self.find(name).center(), self.find(other).center());
        self.drag_between(from, to, Modifiers::NONE)
    }

    pub fn drop_files(&mut self, path: PathBuf) -> &mut Self {
        self.window.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.window.step();
        self.settle()
    }

    #[track_caller]
    pub fn save(&mut self) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::S).settle().sees("Saved")
    }
}
