//! What `audiograph inspect` says of a project: the figures of the editor's table of files.

use std::path::Path;

use audiograph_compiler::media::Figures;
use audiograph_compiler::pack::Bytes;
use audiograph_compiler::{Diagnostic, Options, Session};
use audiograph_schema::{Codec, Name};
use audiograph_tools::output::progress_bar;
use audiograph_tools::{Failure, Outcome, print};
use serde_json::{Value, json};

/// Whatever can be measured is printed, even if there are errors.
pub fn report(project: &Path, as_json: bool) -> Outcome {
    let mut session = Session::open(project, Options { progress: progress_bar(), ..Options::default() })?;
    let mut errors = session.compile().diagnostics;
    errors.retain(Diagnostic::is_error);
    let mut measured = Vec::new();
    for (file, figures) in session.figures() {
        match figures {
            Ok(figures) => measured.push((file, figures)),
            Err(problem) => {
                let message = format!("{file}: {}", problem.message);
                if errors.iter().all(|known| known.message != message) {
                    errors.push(Diagnostic::error(message).hint(problem.hint));
                }
            }
        }
    }
    if as_json {
        print(format!("{:#}", json!({"files": measured.iter().map(to_json).collect::<Value>()})));
    } else {
        print("    length  ch     rate  codec        size    LUFS    dBTP  file");
        measured.iter().map(to_row).for_each(print);
    }
    audiograph_tools::report(&errors, project);
    if errors.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}

fn codec(figures: &Figures) -> &'static str {
    match figures.codec {
        Codec::Pcm16 => "Pcm16",
        Codec::Float => "Float",
        Codec::Adpcm => "Adpcm",
        Codec::Vorbis(_) => "Vorbis",
    }
}

fn to_json((file, figures): &(Name, Figures)) -> Value {
    let hundredths = |db: Option<f32>| db.map(|db| (f64::from(db) * 100.0).round() / 100.0);
    json!({
        "name": file,
        "seconds": figures.seconds,
        "channels": figures.channels,
        "sample_rate": figures.sample_rate,
        "codec": codec(figures),
        "size": figures.size,
        "lufs": hundredths(figures.lufs),
        "true_peak_db": hundredths(figures.true_peak_db),
    })
}

fn to_row((file, figures): &(Name, Figures)) -> String {
    let Figures { seconds, channels, sample_rate, size, .. } = *figures;
    let [lufs, peak] =
        [figures.lufs, figures.true_peak_db].map(|db| db.map_or("silent".into(), |db| format!("{db:.1}")));
    let (codec, size, file) = (codec(figures), Bytes(size), file.escape_debug());
    format!("{seconds:8.3} s {channels:3} {sample_rate:8}  {codec:6} {size:>10} {lufs:>7} {peak:>7}  {file}")
}
