//! Everything that a menu, a shortcut or the palette can ask for.

use audiograph_schema::Kind;
use eframe::egui::os::OperatingSystem;
use eframe::egui::{Event, Key, KeyboardShortcut, Modifiers, Ui};

use crate::model::kinds;
use crate::view::{Drawer, View};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    NewProject,
    OpenProject,
    Save,
    Import,
    BuildBanks,
    ChooseBankFolder,
    OpenJournal,
    SaveJournal,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    SelectAll,
    Split,
    Snap,
    Bounce,
    New(Kind),
    NewLine,
    Rename,
    BatchRename,
    Favourite,
    RevealFile,
    OpenOutside,
    ChooseOutsideEditor,
    Duplicate,
    MoveToFile,
    Delete,
    FindUses,
    ShowText,
    Audition,
    Stop,
    Pause,
    Loop,
    Rewind,
    Compare,
    HearSource,
    Attach,
    Palette,
    Search,
    Show(View),
    Beside(View),
    Unsplit,
    /// The table of events, or that of audio files.
    List(Kind),
    Manual,
    Open(Drawer),
    ZoomIn,
    ZoomOut,
    ZoomReset,
}

use Command::*;

impl Command {
    pub const ON_ASSETS: &[Command] =
        &[Rename, BatchRename, Duplicate, MoveToFile, Delete, Favourite, FindUses, ShowText, RevealFile, OpenOutside];
    pub const FILE: &[Command] = &[
        NewProject,
        OpenProject,
        Save,
        Import,
        Bounce,
        BuildBanks,
        ChooseBankFolder,
        OpenJournal,
        SaveJournal,
        ChooseOutsideEditor,
        Quit,
    ];
    pub const ON_REGIONS: &[Command] = &[Cut, Copy, Paste, SelectAll, Split, Snap];
    pub const LISTEN: &[Command] = &[Audition, Stop, Pause, Loop, Rewind, Compare, HearSource, Attach];
    pub const WINDOW: &[Command] =
        &[Palette, Search, List(Kind::Event), List(Kind::Clip), Unsplit, ZoomIn, ZoomOut, ZoomReset];

    pub fn all() -> impl Iterator<Item = Command> {
        let lists = [Self::FILE, &[Undo, Redo, Manual], Self::ON_ASSETS, Self::ON_REGIONS, Self::LISTEN, Self::WINDOW];
        let tabs = View::TABS.iter().copied();
        let views = tabs.clone().map(Show).chain(Drawer::TABS.map(Open)).chain(tabs.map(Beside));
        lists.into_iter().flatten().copied().chain(Self::new_assets()).chain(views)
    }

    pub fn new_assets() -> impl Iterator<Item = Command> {
        kinds().filter(|&kind| kind != Kind::Clip).map(New).chain([NewLine])
    }

    pub fn title(self) -> String {
        match self {
            NewProject => "New project…",
            OpenProject => "Open project…",
            Save => "Save",
            Import => "Import audio…",
            BuildBanks => "Build banks",
            ChooseBankFolder => "Choose the banks' folder…",
            OpenJournal => "Open journal…",
            SaveJournal => "Save journal…",
            Quit => "Quit",
            Undo => "Undo",
            Redo => "Redo",
            Cut => "Cut",
            Copy => "Copy",
            Paste => "Paste",
            SelectAll => "Select all",
            Split => "Split",
            Snap => "Snap, or move freely",
            Bounce => "Bounce to a WAV file…",
            New(kind) => return format!("New {}…", kind.noun()),
            NewLine => "New line…",
            Rename => "Rename or move…",
            BatchRename => "Batch rename…",
            Favourite => "Add or remove a star",
            RevealFile => "Show in its folder",
            OpenOutside => "Open in the outside editor",
            ChooseOutsideEditor => "Choose the outside editor…",
            Beside(view) => return format!("Put {view:?} beside"),
            Unsplit => "Close the second view",
            List(kind) => return format!("Table of {}s", kind.noun()),
            Manual => "Open the manual",
            Duplicate => "Duplicate",
            MoveToFile => "Move to file…",
            Delete => "Delete",
            FindUses => "Find uses",
            ShowText => "Show text",
            Audition => "Play or stop",
            Stop => "Stop",
            Pause => "Pause or go on",
            Loop => "Loop the stretch",
            Rewind => "Back to the start",
            Compare => "Hear the saved mix",
            HearSource => "Hear the source file",
            Attach => "Attach to games",
            Palette => "Command palette…",
            Search => "Search assets",
            Show(view) => return format!("Show {view:?}"),
            Open(drawer) => return format!("Show {drawer:?}"),
            ZoomIn => "Larger interface",
            ZoomOut => "Smaller interface",
            ZoomReset => "Normal size",
        }
        .to_owned()
    }

    /// The first is the one that menus show.
    fn shortcuts(self, system: OperatingSystem) -> Vec<KeyboardShortcut> {
        const CTRL: Modifiers = Modifiers::COMMAND;
        const BOTH: Modifiers = CTRL.plus(Modifiers::SHIFT);
        const NONE: Modifiers = Modifiers::NONE;
        const DIGITS: [Key; 10] = [
            Key::Num1,
            Key::Num2,
            Key::Num3,
            Key::Num4,
            Key::Num5,
            Key::Num6,
            Key::Num7,
            Key::Num8,
            Key::Num9,
            Key::Num0,
        ];
        let keys: &[(Modifiers, Key)] = match self {
            NewProject => &[(BOTH, Key::N)],
            OpenProject => &[(CTRL, Key::O)],
            Save => &[(CTRL, Key::S)],
            Import => &[(CTRL, Key::I)],
            BuildBanks => &[(CTRL, Key::B)],
            Quit => &[(CTRL, Key::Q)],
            Undo => &[(CTRL, Key::Z)],
            Redo => &[(BOTH, Key::Z), (CTRL, Key::Y)],
            Cut => &[(CTRL, Key::X)],
            Copy => &[(CTRL, Key::C)],
            Paste => &[(CTRL, Key::V)],
            SelectAll => &[(CTRL, Key::A)],
            Split => &[(NONE, Key::S)],
            Snap => &[(NONE, Key::N)],
            Bounce => &[(BOTH, Key::B)],
            Pause => &[(NONE, Key::P)],
            Loop => &[(NONE, Key::L)],
            Rewind => &[(NONE, Key::Home)],
            New(Kind::Event) => &[(CTRL, Key::N)],
            Rename => &[(NONE, Key::F2)],
            BatchRename => &[(Modifiers::SHIFT, Key::F2)],
            List(Kind::Event) => &[(CTRL, Key::E)],
            List(_) => &[(BOTH, Key::E)],
            Manual => &[(NONE, Key::F1)],
            Duplicate => &[(CTRL, Key::D)],
            // The key that a Mac calls delete is Backspace.
            Delete if system == OperatingSystem::Mac => {
                &[(NONE, Key::Backspace), (CTRL, Key::Backspace), (NONE, Key::Delete)]
            }
            Delete => &[(NONE, Key::Delete)],
            FindUses => &[(CTRL, Key::U)],
            ShowText => &[(CTRL, Key::T)],
            Audition => &[(NONE, Key::Space)],
            Stop => &[(Modifiers::SHIFT, Key::Space)],
            Compare => &[(NONE, Key::B)],
            HearSource => &[(NONE, Key::E)],
            Palette => &[(CTRL, Key::P), (CTRL, Key::K)],
            Search => &[(CTRL, Key::F)],
            Show(view) => match View::TABS.iter().zip(DIGITS).find(|(tab, _)| **tab == view) {
                Some((_, digit)) => &[(Modifiers::ALT, digit)],
                None => &[],
            },
            ZoomIn => &[(CTRL, Key::Plus), (CTRL, Key::Equals)],
            ZoomOut => &[(CTRL, Key::Minus)],
            ZoomReset => &[(CTRL, Key::Num0)],
            ChooseBankFolder | OpenJournal | SaveJournal | New(_) | NewLine | MoveToFile | Favourite | RevealFile
            | OpenOutside | ChooseOutsideEditor | Attach | Beside(_) | Unsplit | Open(_) => &[],
        };
        keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect()
    }

    /// The commands whose keys were pressed. A text field keeps the keys that it has a use for.
    pub fn pressed(ui: &Ui) -> Vec<Command> {
        let typing = ui.ctx().text_edit_focused();
        // The system turns these three shortcuts into events of their own.
        let of_clipboard = |event: &Event| match event {
            Event::Cut => Some(Cut),
            Event::Copy => Some(Copy),
            Event::Paste(_) => Some(Paste),
            _ => None,
        };
        let clipboard = ui.input(|i| Vec::from_iter(i.events.iter().filter_map(of_clipboard).filter(|_| !typing)));
        if !ui.input(|i| i.events.iter().any(|event| matches!(event, Event::Key { .. }))) {
            return clipboard;
        }
        let system = ui.ctx().os();
        let mut bound: Vec<_> = Self::all()
            .flat_map(|command| command.shortcuts(system).into_iter().map(move |keys| (command, keys)))
            .collect();
        bound.retain(|(command, keys)| {
            !typing
                || keys.modifiers.command && !matches!(command, Undo | Redo | Cut | Copy | Paste | SelectAll | Delete)
        });
        // A shortcut also matches with Shift held, so those that need Shift go first.
        bound.sort_by_key(|(_, keys)| !keys.modifiers.shift);
        bound
            .into_iter()
            .filter(|(_, keys)| ui.input_mut(|i| i.consume_shortcut(keys)))
            .map(|(command, _)| command)
            .chain(clipboard)
            .collect()
    }

    pub fn shortcut_text(self, ui: &Ui) -> String {
        self.shortcuts(ui.ctx().os()).first().map(|keys| ui.ctx().format_shortcut(keys)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use eframe::egui::{Context, RawInput};

    use super::*;

    fn pressed_on(system: OperatingSystem, modifiers: Modifiers, key: Key) -> Vec<Command> {
        let (ctx, mut pressed) = (Context::default(), Vec::new());
        ctx.set_os(system);
        let events = vec![Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }];
        let mut output =
            ctx.run_ui(RawInput { events, ..RawInput::default() }, |ui| pressed.extend(Command::pressed(ui)));
        output.textures_delta.clear();
        pressed
    }

    #[test]
    fn a_macs_own_keys_delete_and_quit() {
        let cmd = Modifiers::MAC_CMD | Modifiers::COMMAND;
        assert_eq!(pressed_on(OperatingSystem::Mac, Modifiers::NONE, Key::Backspace), [Delete]);
        assert_eq!(pressed_on(OperatingSystem::Mac, cmd, Key::Backspace), [Delete]);
        assert_eq!(pressed_on(OperatingSystem::Mac, cmd, Key::Q), [Quit]);
        assert_eq!(pressed_on(OperatingSystem::Windows, Modifiers::NONE, Key::Backspace), []);
    }
}
