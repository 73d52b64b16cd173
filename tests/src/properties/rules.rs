//! What must hold, whatever the nodes are.

use audiograph_runtime::{
    BLOCK, Fate, Happening, Loss, Which,
    journal::{Embed, JournalOptions},
};
use audiograph_schema::bank::Region;
use audiograph_tools::replay::{Material, Recording, Shuttle};
use fastrand::Rng;

use super::{
    Property,
    case::{Call, Case, PEAK, TICK_S},
    game::Game,
    tree::Reach,
};
use crate::{Audio, Rig, signals::frames};

/// Every property.
pub const PROPERTIES: [Property; 12] = [
    Property { name: "stop", reach: Reach::World, check: a_plain_stop_ends_it },
    Property { name: "remove", reach: Reach::World, check: removing_its_emitter_ends_it },
    Property { name: "stop-all", reach: Reach::World, check: stopping_everything_ends_it },
    Property { name: "smooth", reach: Reach::World, check: nothing_steps },
    Property { name: "pause", reach: Reach::History, check: a_pause_is_a_shift },
    Property { name: "seek", reach: Reach::Own, check: a_seek_lands_where_playing_would },
    Property { name: "virtual", reach: Reach::History, check: a_lost_voice_returns_in_place },
    Property { name: "wrap", reach: Reach::World, check: a_neutral_wrapper_changes_nothing },
    Property { name: "edit", reach: Reach::World, check: an_edit_elsewhere_changes_nothing },
    Property { name: "explain", reach: Reach::History, check: explain_agrees_with_the_samples },
    Property { name: "restore", reach: Reach::World, check: a_restored_state_goes_on_as_it_did },
    Property { name: "rewind", reach: Reach::World, check: a_replay_is_exact_from_any_checkpoint },
];

type Outcome = Result<(), String>;

/// The longest fade of a case, the ramps and the echoes after it, and a line's wait.
const FADE_AND_TAILS_S: f64 = 0.4 + 0.4;
/// The lowest pitch that a script and a snapshot give together, as a stretch of time.
const SLOWEST: f64 = 1.6;
/// The ticks in which a ramp and a filter settle.
const SETTLING: u32 = 3;
/// The frames that a pause fades over.
const DIP: usize = 256;
/// A sound that is a frame out of place differs by up to this.
const TOLERANCE: f64 = PEAK as f64 / 100.0;

/// How long "a" can last for after a stop, if `plays_out` or else if only a release does; and what it posts after it.
fn bound_s(case: &Case, plays_out: bool) -> f64 {
    let edits = case.script.iter().filter_map(|(call, _)| if let Call::Edit(tree) = call { Some(tree) } else { None });
    let longest_s = edits.chain([&case.a]).map(|tree| {
        let text = tree.text();
        let own_s = if plays_out || ["Sustain", "until_stop", "fade_out_ms"].iter().any(|it| text.contains(it)) {
            tree.longest_s()
        } else {
            0.0
        };
        // "b" can post itself, and a stop lets eight such posts through.
        own_s + if text.contains("Post") { 9.0 * case.b.longest_s() } else { 0.0 }
    });
    SLOWEST * (FADE_AND_TAILS_S + longest_s.fold(0.0, f64::max))
}

/// Plays the script, makes the call `end`, and waits for `has_ended`.
fn ends(mut game: Game<'_>, bound_s: f64, end: fn(&mut Game<'_>), has_ended: fn(&Game<'_>) -> bool) -> Outcome {
    game.play_script();
    end(&mut game);
    for _ in 0..(bound_s / (4.0 * TICK_S)) as u32 {
        game.run(4);
        game.let_go();
        if has_ended(&game) {
            return Ok(());
        }
    }
    Err(format!("it has not ended after {bound_s:.2} s: {:?}", game.rig.engine.counters()))
}

fn is_at_rest(game: &Game<'_>) -> bool {
    let counters = game.rig.engine.counters();
    (counters.instances, counters.voices, counters.virtual_voices, counters.streams) == (0, 0, 0, 0)
}

fn a_plain_stop_ends_it(rig: &mut Rig, case: &Case) -> Outcome {
    let stop = |game: &mut Game<'_>| game.posts.iter().for_each(|&post| _ = game.rig.engine.stop(post));
    let has_ended = |game: &Game<'_>| !game.posts.iter().any(|&post| game.rig.engine.is_playing(post));
    ends(Game::new(rig, case), bound_s(case, false), stop, has_ended)
}

fn removing_its_emitter_ends_it(rig: &mut Rig, case: &Case) -> Outcome {
    let remove = |game: &mut Game<'_>| _ = game.rig.engine.remove_emitter(game.emitter);
    ends(Game::new(rig, case), bound_s(case, true), remove, is_at_rest)
}

fn stopping_everything_ends_it(rig: &mut Rig, case: &Case) -> Outcome {
    let stop = |game: &mut Game<'_>| _ = game.rig.engine.stop(Which::All);
    ends(Game::new(rig, case), bound_s(case, false), stop, is_at_rest)
}

/// The swells never cancel, so what fades over a block moves by under a hundredth of the height of their sum.
fn nothing_steps(rig: &mut Rig, case: &Case) -> Outcome {
    let mut game = Game::new(rig, case);
    game.play_script();
    game.call(&Call::Stop);
    game.run(case.ticks[1]);
    let limit = game.heard.peak().max(PEAK.into()) / 50.0;
    let steps = (1..game.heard.frames()).map(|frame| (frame, game.heard.slice(frame - 1..=frame).largest_step()));
    match (game.heard.largest_step() <= limit, steps) {
        (true, _) => Ok(()),
        (false, mut steps) => Err(format!("a frame steps by over {limit}: {:?}", steps.find(|step| step.1 > limit))),
    }
}

fn same(audio: &Audio, expected: &Audio, tolerance: f64) -> Outcome {
    if audio.difference(expected) <= tolerance {
        return Ok(());
    }
    let differs = |&frame: &usize| audio.slice(frame..=frame).difference(&expected.slice(frame..=frame)) > tolerance;
    let (first, most) = ((0..audio.frames()).find(differs), audio.difference(expected));
    Err(format!("it differs by up to {most}, from frame {first:?} of {audio:?}, against {expected:?}"))
}

/// What "a" gives over the case's first span and a second more, if it is left alone.
fn undisturbed(rig: &mut Rig, case: &Case) -> Audio {
    Game::new(rig, case).run(case.ticks[0] + 125)
}

/// The half second from `frame` on.
fn from(audio: &Audio, frame: usize) -> Audio {
    audio.slice(frame..frame + frames(0.48))
}

fn tick_frames(ticks: u32) -> usize {
    frames(f64::from(ticks) * TICK_S)
}

fn a_pause_is_a_shift(rig: &mut Rig, case: &Case) -> Outcome {
    let expected = undisturbed(rig, case);
    let mut game = Game::new(rig, case);
    game.run(case.ticks[0]);
    game.call(&Call::Pause);
    game.run(SETTLING);
    if game.run(case.ticks[1]).peak() > 1e-6 {
        return Err("it sounds while it is paused".into());
    }
    game.call(&Call::Resume);
    game.run(SETTLING);
    let (audio, at) = (game.run(60), tick_frames(case.ticks[0] + SETTLING));
    // Its clock runs on while it fades, and in a silence it needs no fade.
    same(&audio, &from(&expected, at), TOLERANCE).or_else(|_| same(&audio, &from(&expected, at + DIP), TOLERANCE))
}

fn a_seek_lands_where_playing_would(rig: &mut Rig, case: &Case) -> Outcome {
    let expected = undisturbed(rig, case);
    let mut game = Game::new(rig, case);
    game.run(if case.seed.is_multiple_of(2) { 0 } else { case.ticks[1] });
    if !game.rig.engine.is_playing(game.newest()) {
        return Ok(());
    }
    game.call(&Call::Seek(f64::from(case.ticks[0]) * TICK_S));
    game.run(SETTLING);
    same(&game.run(60), &from(&expected, tick_frames(case.ticks[0] + SETTLING)), TOLERANCE)
}

fn a_lost_voice_returns_in_place(rig: &mut Rig, case: &Case) -> Outcome {
    let expected = undisturbed(rig, case);
    let mut game = Game::new(rig, case);
    game.run(case.ticks[0]);
    game.call(&Call::Toggle("hog"));
    game.run(SETTLING);
    // The hog itself is at -100 dB.
    if game.run(case.ticks[1]).peak() > TOLERANCE {
        return Err("it sounds with no voice".into());
    }
    game.call(&Call::Toggle("hog"));
    game.run(2 * SETTLING);
    same(&game.run(60), &from(&expected, tick_frames(case.ticks[0] + case.ticks[1] + 3 * SETTLING)), TOLERANCE)
}

fn play_and_stop(mut game: Game<'_>, case: &Case) -> Audio {
    game.play_script();
    game.call(&Call::Stop);
    game.run(2 * case.ticks[1]);
    game.heard
}

fn a_neutral_wrapper_changes_nothing(rig: &mut Rig, case: &Case) -> Outcome {
    // What an edit keeps goes by the shapes of the two trees.
    let script = case.script.iter().filter(|(call, _)| !matches!(call, Call::Edit(_))).cloned().collect();
    let case = &Case { script, ..case.clone() };
    let expected = play_and_stop(Game::new(rig, case), case);
    let wrapped = case.a.wrapped(&mut Rng::with_seed(case.seed));
    let audio = play_and_stop(Game::with_nodes(rig, case, &wrapped), case);
    same(&audio, &expected, TOLERANCE).map_err(|fault| format!("as {}, {fault}", wrapped.text()))
}

fn an_edit_elsewhere_changes_nothing(rig: &mut Rig, case: &Case) -> Outcome {
    let [expected, audio] = ["", r#""0": (play: Loop(Clip("wide.wav")), bus: "sfx"),"#].map(|events| {
        let mut game = Game::new(rig, case);
        game.run(case.ticks[1]);
        if !events.is_empty() {
            game.rig.edit(&case.source_with(&case.a, events));
        }
        play_and_stop(game, case)
    });
    same(&audio, &expected, 0.0)
}

/// Once it is said to be silent or over it is, and while it is said to be playing it is not silent for long.
fn explain_agrees_with_the_samples(rig: &mut Rig, case: &Case) -> Outcome {
    let mut game = Game::new(rig, case);
    let random = &mut Rng::with_seed(case.seed);
    let calls = [Call::Pause, Call::Resume, Call::Move(50.0), Call::Move(2.0), Call::Set(0.0), Call::Select("r")];
    let (mut before, mut playing_in_silence) = (None, 0);
    for round in 0..16 {
        if random.u32(..3) == 0 {
            game.call(&calls[random.usize(..calls.len())]);
        }
        let audio = game.run(8);
        let news = game.rig.happenings();
        let fate = game.rig.engine.explain(game.newest()).map_err(|error| error.to_string())?.fate;
        // The gaps between its clips are explained, but not announced.
        let is_lasting = !matches!(fate, Fate::Playing | Fate::Silent(audiograph_runtime::Silence::Waiting));
        let has_returned = news.iter().any(|it| matches!(it, Happening::Returned | Happening::Silenced(_)));
        let is_unchanged = before.replace(fate.clone()).as_ref() == Some(&fate) && !has_returned;
        if is_lasting && is_unchanged && audio.slice(tick_frames(SETTLING)..).peak() > 1e-6 {
            return Err(format!("in round {round} it sounds, and is said to be {fate:?}"));
        }
        playing_in_silence = if fate == Fate::Playing && audio.is_silent() { playing_in_silence + 1 } else { 0 };
        if playing_in_silence > 1 {
            return Err(format!("in round {round} it is silent, and is said to be playing"));
        }
    }
    Ok(())
}

/// It is restored into a fresh engine, or on every other seed into the same one later on.
fn a_restored_state_goes_on_as_it_did(rig: &mut Rig, case: &Case) -> Outcome {
    let edited = case.script.iter().rev().find_map(|(call, _)| if let Call::Edit(it) = call { Some(it) } else { None });
    // An echo is a tail, and an input is not saved.
    let is_unsaved = |text: &str| text.contains("Delay") || text.contains("Input");
    if is_unsaved(&case.to_string()) {
        return Ok(());
    }
    let go_on = |game: &mut Game<'_>| {
        game.run(2 * SETTLING);
        let from = game.heard.frames();
        [Call::Post, Call::Select("q"), Call::Resume, Call::Stop].iter().for_each(|call| {
            game.run(15);
            game.call(call);
        });
        game.run(15);
        game.heard.slice(from..)
    };
    let mut game = Game::new(rig, case);
    game.play_script();
    // What is gliding to a new place is put there at once.
    game.run(if case.script.iter().any(|it| matches!(it.0, Call::Move(_) | Call::Occlude(_))) { 40 } else { 0 });
    let (state, emitter, posts) = (game.rig.save(), game.emitter, game.posts.clone());
    let expected = go_on(&mut game);
    if case.seed.is_multiple_of(2) {
        game = Game::with_nodes(rig, case, edited.unwrap_or(&case.a));
    }
    let restored = game.rig.engine.restore_state(&state).map_err(|error| error.to_string())?;
    game.emitter = restored.emitter(emitter);
    game.posts = posts.into_iter().map(|post| restored.instance(post)).collect();
    match restored.losses() {
        [] => same(&go_on(&mut game), &expected, TOLERANCE),
        // A one-shot finishes with the nodes that it had before an edit.
        [Loss::EventChanged { .. }, ..] if edited.is_some() => Ok(()),
        losses => Err(format!("it lost {losses:?}")),
    }
}

fn a_replay_is_exact_from_any_checkpoint(rig: &mut Rig, case: &Case) -> Outcome {
    fn words(error: impl ToString) -> String {
        error.to_string()
    }
    let mut game = Game::new(rig, case);
    let options = JournalOptions::default().embed(Embed::Everything).inputs(true);
    let journal = game.rig.engine.record_with(Vec::new(), options).map_err(words)?;
    game.play_script();
    game.call(&Call::Stop);
    game.run(20);
    let recording = Recording::read(Region::new(journal.finish().map_err(words)?)).map_err(words)?;
    let (mut shuttle, mut rng) =
        (Shuttle::new(&recording, Material::Recorded(None)).map_err(words)?, Rng::with_seed(case.seed));
    // Each seek leaves a checkpoint, which later ones go back or forward to.
    for _ in 0..8 {
        let from = rng.usize(..game.heard.frames() / BLOCK) * BLOCK;
        shuttle.seek(from as u64, |_| true).map_err(words)?;
        for (frame, heard) in (from..).step_by(BLOCK).zip(game.heard.channel(0)[from..].chunks(BLOCK)).take(60) {
            if !shuttle.advance().map_err(words)? || shuttle.player().renderer().output()[0] != *heard {
                return Err(format!("after a seek to frame {from}, the block at {frame} differs"));
            }
        }
    }
    Ok(())
}
