//! Tracker modules, against arithmetic and against libmodplug.

use std::process::Command;

use audiograph_media::{Signal, Source, Tracker};

use crate::modules::Module;
use crate::support::*;

/// At 125 BPM and 48 kHz.
const TICK: usize = 960;
const ROW: usize = 6 * TICK;

fn render(module: &Module) -> Imported {
    import(&module.bytes())
}

/// One note on the first channel with `effects` down the rows, and then the end of the song.
fn phrase(sample: u8, effects: &[u16]) -> Module {
    let module = Module::new(4).note(0, 0, 428, sample).effect(effects.len(), 3, 0xd00);
    effects.iter().enumerate().fold(module, |module, (row, &effect)| module.effect(row, 0, effect))
}

/// From the first and last rising zero crossing.
fn hz(samples: &[f32]) -> f64 {
    let rising = |(frame, pair): (usize, &[f32])| {
        (pair[0] < 0.0 && pair[1] >= 0.0).then(|| frame as f64 + f64::from(pair[0] / (pair[0] - pair[1])))
    };
    let crossings: Vec<_> = samples.windows(2).enumerate().filter_map(rising).collect();
    48_000.0 * (crossings.len() - 1) as f64 / (crossings[crossings.len() - 1] - crossings[0])
}

/// The period that the square wave is played at on each tick.
fn periods(module: &Module) -> Vec<f64> {
    render(module).channels[0].chunks(TICK).map(|tick| 3_546_895.0 / 32.0 / hz(tick)).collect()
}

/// The square wave's volume on each tick.
fn volumes(module: &Module) -> Vec<i32> {
    render(module).channels[0].chunks(TICK).map(|tick| (peak(tick) * 32_768.0 / 100.0).round() as i32).collect()
}

#[test]
fn the_level_depends_on_the_side_and_the_number_of_channels() {
    for (channels, left) in [(4, 6400.0), (6, 4800.0), (8, 3840.0)] {
        let found = render(&Module::new(channels).note(0, 0, 428, 1).effect(0, 1, 0xd00));
        assert_near(peak(&found.channels[0]) * 32_768.0, left, 0.01);
        assert_near(peak(&found.channels[1]) * 32_768.0, left / 3.0, 0.01);
    }
    let file = file(&phrase(1, &[]).bytes());
    let hard = Source::open_with(file.path(), Tracker { sample_rate: 44_100, separation: 1.0, ..Tracker::default() })
        .unwrap()
        .to_vec()
        .unwrap();
    assert_eq!((hard.len(), hard.iter().skip(1).step_by(2).sum::<f32>()), (2 * 5292, 0.0));
}

#[test]
fn a_soundtracker_module_plays_the_same() {
    let mut old = phrase(1, &[0]);
    old.soundtracker = true;
    assert_eq!(render(&old).channels, render(&phrase(1, &[0])).channels);
}

#[test]
fn pitch_effects_move_the_period_on_each_tick_but_the_first() {
    let semitones = |count: f64| 428.0 / (count / 12.0).exp2();
    let mut sharp = phrase(1, &[]);
    sharp.finetune = 4;
    let cases: [(Module, &[f64]); 7] = [
        (sharp, &[semitones(0.5)]),
        (phrase(1, &[0x047]), &[428.0, semitones(4.0), semitones(7.0), 428.0]),
        (phrase(1, &[0x10a, 0x205]), &[428.0, 418.0, 408.0, 398.0, 388.0, 378.0, 378.0, 383.0]),
        (phrase(1, &[0x1ff]), &[428.0, 173.0, 113.0]),
        (phrase(1, &[0xe1f]), &[413.0, 413.0]),
        (phrase(1, &[0x488]), &[428.0, 428.0, 439.3, 443.9, 439.3, 428.0, 428.0]),
        (
            phrase(1, &[0xf01, 0xf06, 0x314]).note(2, 0, 381, 0),
            &[428., 428., 428., 428., 428., 428., 428., 428., 408., 388., 381., 381.],
        ),
    ];
    for (module, wanted) in cases {
        periods(&module).into_iter().zip(wanted).for_each(|(found, wanted)| assert_near(found, *wanted, 0.3));
    }
}

#[test]
fn volume_effects_act_on_their_ticks() {
    assert_eq!(volumes(&phrase(1, &[0xa08, 0xa20]))[..8], [64, 56, 48, 40, 32, 24, 24, 26]);
    assert_eq!(volumes(&phrase(1, &[0xc20, 0xeb4]))[5..8], [32, 28, 28]);
    assert_eq!(volumes(&phrase(1, &[0xec2]))[..4], [64, 64, 0, 0]);
    assert_eq!(volumes(&phrase(1, &[0xed2]))[..4], [0, 0, 64, 64]);
    assert_eq!(volumes(&phrase(1, &[0xc20, 0x788]))[6..11], [32, 32, 43, 48, 43]);
}

#[test]
fn a_sample_starts_at_an_offset_and_retriggers() {
    let start_level = |effect| peak(&render(&phrase(3, &[effect])).channels[0][..200]);
    assert_near(start_level(0x908) / start_level(0), 0.5, 0.02);
    let retriggered = render(&phrase(3, &[0xe93])).channels.remove(0);
    assert_eq!(retriggered[..3 * TICK], retriggered[3 * TICK..ROW]);
}

#[test]
fn breaks_jumps_loops_and_delays_set_the_length_markers_and_loop() {
    let module = Module::new(4).orders(&[0, 1, 2]).effect(1, 0, 0xe60).effect(2, 0, 0xe62).effect(3, 0, 0xd10);
    let module = module.effect(64 + 10, 0, 0xee3).effect(64 + 11, 0, 0xd00).effect(128, 0, 0xb01).effect(128, 1, 0xd11);
    let found = render(&module);
    let rows = |count: usize| (count * ROW) as u64;
    assert_eq!(found.markers(), [("order 0", 0), ("order 1", rows(8)), ("order 2", rows(13))]);
    assert_eq!((found.clip.levels.frames, found.clip.cues.looped), (rows(14), Some(rows(12)..rows(14))));
}

#[test]
fn a_song_loops_to_its_restart_order_unless_it_stops_itself() {
    let mut module = Module::new(4).orders(&[0, 0]).effect(0, 0, 0xd00);
    module.restart = 1;
    assert_eq!(render(&module).clip.cues.looped, Some(ROW as u64..2 * ROW as u64));
    assert_eq!(render(&phrase(1, &[0xf00])).clip.cues.looped, None);
}

#[test]
fn an_uneven_tempo_does_not_drift() {
    let found = render(&Module::new(4).effect(0, 0, 0xf85).effect(0, 1, 0xf05));
    assert_eq!(found.clip.levels.frames, (64.0 * 5.0 * 2.5 / 133.0 * 48_000.0_f64).round() as u64);
}

fn comparisons() -> Vec<(String, Module)> {
    let phrases: [&[u16]; 10] = [
        &[0x037, 0x047, 0x104, 0x208, 0xe14, 0xe28],
        &[0x446, 0x400, 0x602, 0xe41, 0x448],
        &[0xa02, 0xa10, 0xc18, 0xea8, 0xeb4],
        &[0xc20, 0x744, 0x700, 0x700],
        &[0x904, 0, 0],
        &[0xe92, 0, 0],
        &[0xed3, 0, 0xec3, 0xc40],
        &[0xf03, 0xf96, 0, 0xf60, 0xf08],
        &[0xe60, 0xa01, 0xe62, 0xee2],
        &[0xe54, 0, 0],
    ];
    let mut all = Vec::new();
    for (effects, sample) in phrases.into_iter().flat_map(|effects| [(effects, 2), (effects, 3)]) {
        all.push((format!("{effects:03x?} on sample {sample}"), phrase(sample, effects)));
    }
    all.push(("portamento".into(), phrase(2, &[0, 0x308, 0x300, 0x502]).note(1, 0, 285, 0)));
    for channels in [4, 6, 8] {
        let song = Module::new(channels).orders(&[0, 1, 0, 2]).effect(20, 0, 0xd08).effect(64 + 24, 1, 0xd00);
        let song = song.effect(64 + 8, 2, 0xf96).effect(128 + 4, 0, 0xf04).effect(128 + 16, 0, 0xd00);
        let periods = [428, 339, 285, 214, 570, 254, 381];
        let note = |song: Module, row: usize| song.note(row, row % channels, periods[row % 7], (row % 3) as u8 + 1);
        all.push((format!("a song of {channels} channels"), (0..192).fold(song, note)));
    }
    let mut old = phrase(1, &[0, 0]);
    old.soundtracker = true;
    all.push(("SoundTracker".into(), old));
    all
}

/// The frames at which sound follows at least 5 ms of silence.
fn onsets(samples: &[f32]) -> Vec<usize> {
    let sounding: Vec<_> = (0..samples.len()).filter(|&frame| samples[frame].abs() > 0.004).collect();
    sounding.windows(2).filter(|pair| pair[1] - pair[0] > 240).map(|pair| pair[1]).collect()
}

#[test]
#[ignore = "needs a C compiler and libmodplug's headers"]
fn modules_match_libmodplug() {
    let folder = tempfile::tempdir().unwrap();
    let (program, source) = (folder.path().join("modplug"), fixture("../media/modplug.c"));
    assert!(Command::new("cc").arg(source).arg("-o").arg(&program).arg("-lmodplug").status().unwrap().success());
    let reference = |module: &Module| {
        let output = Command::new(&program).arg(file(&module.bytes()).path()).output().unwrap();
        assert!(output.status.success());
        let samples = output.stdout.as_chunks().0.iter().map(|&pair| f32::from(i16::from_le_bytes(pair)) / 32_768.0);
        [0, 1].map(|side| samples.clone().skip(side).step_by(2).collect::<Vec<_>>())
    };

    for (name, module) in comparisons() {
        // libmodplug 0.8.9 divides by 3.5 and 4 where we divide by 4 and 5.
        let allowance =
            [("6 channels", 4.0 / 3.5), ("8 channels", 5.0 / 4.0)].into_iter().find(|it| name.ends_with(it.0));
        let allowance = allowance.map_or(1.0, |it| it.1);
        for (ours, theirs) in render(&module).channels.iter().zip(reference(&module)) {
            let theirs = &theirs[..ours.len().min(theirs.len())];
            let (level, top) = (rms(ours) * allowance / rms(theirs), peak(ours) * allowance / peak(theirs));
            println!("{name}: RMS ratio {level:.4}, peak ratio {top:.3}, {} frames short", ours.len() - theirs.len());
            assert!(
                ours.len() - theirs.len() <= 48 && (level - 1.0).abs() < 0.02 && top.max(1.0 / top) < 1.15,
                "{name}"
            );
        }
    }

    // A short note on every row, through changes of speed and tempo, a loop, a delay, a break and a jump.
    let mut clicks = Module::new(4).orders(&[0, 1, 2]).effect(3, 1, 0xf04).effect(6, 1, 0xf96).effect(9, 1, 0xe60);
    clicks = clicks
        .effect(11, 1, 0xe62)
        .effect(14, 1, 0xee2)
        .effect(20, 1, 0xd32)
        .effect(100, 1, 0xf50)
        .effect(110, 1, 0xb02);
    let clicks = (0..192).fold(clicks, |module, row| module.note(row, 0, 214, 1).effect(row, 0, 0xec1));
    let (ours, theirs) = (onsets(&render(&clicks).channels[0]), onsets(&reference(&clicks)[0]));
    let worst = ours.iter().zip(&theirs).map(|(ours, theirs)| ours.abs_diff(*theirs)).max().unwrap();
    println!("{} rows, at most {worst} frames apart", ours.len());
    assert!(ours.len() == theirs.len() && ours.len() > 100 && worst <= 48);
}
