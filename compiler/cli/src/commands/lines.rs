//! `audiograph lines`

use std::path::PathBuf;

use audiograph_compiler::Options;
use audiograph_schema::{Name, Script};
use audiograph_tools::output::{note, print};
use audiograph_tools::{Outcome, compile};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// The project: a folder with .audiograph files in it
    #[arg(value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// List only the lines that some locale lacks text or audio for
    #[arg(long)]
    missing: bool,
    /// Print JSON, with each locale's speaker and text
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let (_, build) = compile(&args.folder, Options::default())?;
    let script = Script::new(&build.content);
    let (locales, mut keys) = (script.locales(), script.keys());
    keys.retain(|key| !args.missing || locales.iter().any(|locale| !script.state(key, locale).is_ready(locale)));
    if args.json {
        let state = |key: &str, locale: &Name| {
            let state = script.state(key, locale);
            let (text_from, audio_from) = (&state.text_from, &state.audio_from);
            json!({"locale": locale, "speaker": state.speaker, "text": state.text, "text_from": text_from, "audio_from": audio_from})
        };
        let line =
            |key: &&str| json!({"key": key, "locales": locales.iter().map(|it| state(key, it)).collect::<Vec<_>>()});
        print(json!({"lines": keys.iter().map(line).collect::<Vec<_>>()}));
    } else if keys.is_empty() {
        note(if args.missing { "no line lacks anything" } else { "the project has no lines" });
    } else {
        let names = locales.iter().map(|locale| if locale.is_empty() { "state" } else { locale });
        let heading = ["key", "speaker"].into_iter().chain(names).map(str::to_owned).collect();
        let row = |key: &&str| {
            let speaker = script.state(key, &locales[0]).speaker.replace(['\n', '\t'], " ");
            let states = locales.iter().map(|locale| script.state(key, locale).summary(locale));
            [key.to_string(), speaker].into_iter().chain(states).collect()
        };
        print_aligned(&std::iter::once(heading).chain(keys.iter().map(row)).collect::<Vec<_>>());
    }
    Ok(())
}

fn print_aligned(rows: &[Vec<String>]) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    for row in rows {
        print(row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>().trim_end());
    }
}
