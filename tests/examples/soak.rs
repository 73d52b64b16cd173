//! Plays hours of random calls, edits, loads, unloads and starvation, offline, and then replays the journal.
//!
//! `cargo run -p audiograph-tests --example soak -- [HOURS] [SEED]`
//!
//! It fails if the heap grows, a sample is not finite, the renderer allocates, the replay differs, or a clock that starts
//! at 30 days gives other samples than one that starts at zero.

use std::{env, process::ExitCode};

use audiograph_tests::soak::Soak;

const BUILDS: usize = 40;
const ROUNDS: usize = 16;
/// Over the second half. The journal's queues keep their size after its thread has lagged, so runs of one seed differ by
/// some hundreds of kilobytes. In four hours, a leak of 40 bytes for each post would exceed this.
const MOST_GROWTH: i64 = 1 << 20;
const MOST_SECONDS_ON_BOTH_CLOCKS: f64 = 300.0;

fn main() -> ExitCode {
    let mut arguments = env::args().skip(1);
    let (Ok(hours), Ok(seed)) =
        (arguments.next().map_or(Ok(4.0), |it| it.parse::<f64>()), arguments.next().map_or(Ok(1), |it| it.parse()))
    else {
        eprintln!("usage: soak [HOURS] [SEED]");
        return ExitCode::from(2);
    };
    let (soak, seconds) = (Soak::new(seed, BUILDS), hours * 3600.0);

    let played = soak.play(ROUNDS, seconds / ROUNDS as f64, 0);
    let heaps = Vec::from_iter(played.at_menu.iter().map(|held| held.heap));
    let least = |rounds: &[i64]| rounds.iter().copied().min().unwrap_or(0);
    let growth = least(&heaps[ROUNDS - 2..]) - least(&heaps[ROUNDS / 2 - 2..ROUNDS / 2]);
    println!("{} blocks, peak {:.3}, {:?}", played.blocks, played.peak, played.tally);
    for held in &played.at_menu {
        println!("at the menu: {} KiB of heap, {:?}", held.heap >> 10, held.engine);
    }
    println!("growth over the second half: {growth} bytes");

    let (comparison, size) = (played.replay(), played.journal.as_file().metadata().map_or(0, |file| file.len()));
    println!("replay of a journal of {} MB: {comparison:?}", size / 1_000_000);

    let seconds = seconds.min(MOST_SECONDS_ON_BOTH_CLOCKS);
    let [fresh, old] = [0, Soak::THIRTY_DAYS].map(|first_frame| soak.play(1, seconds, first_frame).hash);
    println!("{seconds} s from a clock at zero and at 30 days: {}", if fresh == old { "equal" } else { "different" });
    ExitCode::from(u8::from(growth > MOST_GROWTH || comparison.differing > 0 || fresh != old))
}
