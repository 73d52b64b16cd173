//! What the inspector shows for an audio file.

use audiograph_compiler::pack::Bytes;
use audiograph_schema::{ImportRule, Kind, Name};
use eframe::egui::{Grid, Ui};

use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{PathExt, Subject};
use crate::parts::rules::{change_rule, own_rule};
use crate::theme;

/// Whether a line has this recording. Looking through every line is too slow to do on each frame.
fn is_spoken(ui: &Ui, cx: &Cx, file: &Name) -> bool {
    let (id, asked) = (ui.make_persistent_id("is spoken"), (file.clone(), cx.document.revision()));
    let known = ui.data(|d| d.get_temp::<((Name, u64), bool)>(id)).filter(|(old, _)| *old == asked);
    let find = || !cx.document.script().recordings(std::slice::from_ref(file)).is_empty();
    let answer = known.map_or_else(find, |(_, answer)| answer);
    ui.data_mut(|d| d.insert_temp(id, (asked, answer)));
    answer
}

pub fn show(ui: &mut Ui, cx: &mut Cx, file: &Name) {
    let (waveform, clip) = (cx.built.waveform(file), cx.built.content.clips.get(file));
    let mut banks = cx.built.packing.iter().flat_map(|packing| &packing.banks);
    let part = clip
        .and_then(|clip| banks.find_map(|bank| Some((bank, bank.parts.iter().find(|part| part.hash == clip.media)?))));
    let mut facts = Vec::new();
    if let Some(waveform) = waveform {
        facts.push(("Length", format!("{:.3} s", waveform.seconds())));
        facts.push(("Source", format!("{} Hz, {} ch", waveform.sample_rate, waveform.channels())));
    }
    facts.extend(cx.built.waveform_error(file).map(|why| ("Unreadable", crate::model::words::plain(&why))));
    match (clip, part) {
        (Some(clip), Some((bank, part))) => facts.extend([
            ("Encoded", format!("{} Hz, {} ch, {}", clip.sample_rate, clip.channels, part.format())),
            ("Bank", bank.name().to_string()),
            ("On disk", Bytes(part.size).to_string()),
            ("In memory", Bytes(part.memory).to_string()),
        ]),
        (None, _) if is_spoken(ui, cx, file) => {
            facts.push(("Bank", "With its locale's lines".into()));
        }
        (None, _) => facts.push(("Bank", "None: nothing built plays it".into())),
        _ => {}
    }
    Grid::new("facts").spacing([16.0, 4.0]).show(ui, |ui| {
        for (name, fact) in facts {
            ui.weak(name);
            ui.label(fact);
            ui.end_row();
        }
    });
    ui.add_space(theme::GAP);
    ui.horizontal_wrapped(|ui| {
        let (index, exists) = own_rule(cx, file);
        if ui
            .button(if exists { "Its import rule" } else { "Add an import rule" })
            .on_hover_text("Codec, trimming, level, loop and markers")
            .clicked()
        {
            change_rule(cx, file, |_| {});
            cx.act(Action::Inspect(Subject::Imports.path().index(index).field(ImportRule::FILES)));
        }
        if ui.button("Make an event").clicked() {
            cx.act(Action::EventsFrom(
                cx.selection.keys().filter(|key| key.kind == Kind::Clip).map(|key| key.name.clone()).collect(),
            ));
        }
        for command in [Command::FindUses, Command::Rename, Command::Delete, Command::RevealFile, Command::OpenOutside]
        {
            if ui.button(command.title()).on_hover_text(command.shortcut_text(ui)).clicked() {
                cx.command(command);
            }
        }
    });
}
