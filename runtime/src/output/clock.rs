//! Keeps the mix running in real time while no device asks for it.

use std::{sync::Weak, thread, time::Duration};

use audiograph_dsp::BLOCK;

use super::stage::{Stage, Turn};

const TICK: Duration = Duration::from_millis(5);

/// The most that one tick renders. Catching up any faster would outrun the stream workers.
const MAX_BURST_NS: i64 = 40_000_000;

/// Time lost beyond this stays lost: the machine was asleep, and so was the game.
const MAX_DEBT_NS: i64 = 3_000_000_000;

/// How long time waits for a driver that is slow to open.
const MAX_WAIT_NS: i64 = 2_000_000_000;

/// Runs until the stage has been dropped. Unpark it then, and when its turn comes.
pub(super) fn run(stage: &Weak<Stage>) {
    while let Some(is_my_turn) = stage.upgrade().map(|stage| catch_up(&stage)) {
        // It wakes now and then in any case, since a supervisor stuck in a driver cannot unpark it.
        thread::park_timeout(if is_my_turn { TICK } else { Duration::from_millis(500) });
    }
}

/// Renders the blocks that are due, and says whether it is still the clock's turn.
fn catch_up(stage: &Stage) -> bool {
    let now = stage.now();
    if now - stage.due() > MAX_WAIT_NS {
        stage.stop_waiting();
    }
    let mut due = stage.due().max(now - MAX_DEBT_NS);
    let until = now.min(due + MAX_BURST_NS);
    while due <= until
        && let Some(mut performer) = stage.enter(Turn::CLOCK)
    {
        stage.render(&mut performer);
        due += stage.nanos(BLOCK as u64);
        stage.pace(performer.mix.block() * BLOCK as u64, due, Duration::ZERO);
    }
    stage.turn() == Turn::CLOCK
}
