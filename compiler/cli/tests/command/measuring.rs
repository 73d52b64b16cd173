//! `audiograph inspect` on a project.

use std::f64::consts::{FRAC_PI_4, TAU};
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::{run, succeed};

fn write_sine(path: &Path, hz: f64, phase: f64, peak: f64) {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 32,
        sample_format: hound::SampleFormat::Float,
    };
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    for frame in 0..96_000 {
        // A soft start and end, so that no edge rings.
        let ramp = (f64::from(frame.min(95_999 - frame)) / 96.0).min(1.0);
        writer.write_sample((ramp * peak * (TAU * hz * f64::from(frame) / 48_000.0 + phase).sin()) as f32).unwrap();
    }
    writer.finalize().unwrap();
}

#[test]
fn a_project_s_files_are_measured_with_their_rules_whether_or_not_they_play() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    write_sine(&root.join("a.wav"), 997.0, 0.0, 0.1);
    // Every sample of this one is 3 dB under its true peak.
    write_sine(&root.join("b.wav"), 12_000.0, FRAC_PI_4, 0.5);
    write_sine(&root.join("c.wav"), 997.0, 0.0, 0.0);
    let measure = |source: &str| {
        fs::write(root.join("all.audiograph"), source).unwrap();
        serde_json::from_str::<Value>(&succeed(root, "inspect . --json").out).unwrap()["files"].take()
    };
    let near = |value: &Value, wanted: f64, within: f64| {
        assert!((value.as_f64().unwrap() - wanted).abs() < within, "{value} is not {wanted}");
    };
    let files = measure("()");
    // BS.1770: a full-scale sine of 997 Hz in one channel reads -3.01 LUFS.
    near(&files[0]["lufs"], -23.01, 0.05);
    near(&files[0]["true_peak_db"], -20.0, 0.05);
    near(&files[1]["true_peak_db"], -6.02, 0.3);
    assert_eq!(
        [&files[0]["seconds"], &files[0]["codec"], &files[2]["lufs"]],
        [&json!(2.0), &json!("Pcm16"), &Value::Null]
    );
    assert_eq!(files[0]["size"], fs::metadata(root.join("a.wav")).unwrap().len());

    let files = measure(r#"(imports: [(files: "*", gain_db: -6), (files: "a.wav", end: Seconds(1), codec: Adpcm)])"#);
    near(&files[0]["lufs"], -29.01, 0.05);
    assert_eq!([&files[0]["seconds"], &files[0]["codec"]], [&json!(1.0), &json!("Adpcm")]);

    fs::write(root.join("d.wav"), "not audio").unwrap();
    let ran = run(root, "inspect .");
    assert!(
        ran.code == Some(1) && ran.errors.contains("d.wav") && ran.out.contains("-29.0"),
        "{}{}",
        ran.out,
        ran.errors
    );
}
