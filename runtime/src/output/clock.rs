//! Keeps the mix running in real time while no device asks for it.

use std::{sync::Weak, thread, time::Duration};

use audiograph_dsp::BLOCK;

use super::slot::{RendererSlot, Turn};

const TICK: Duration = Duration::from_millis(5);

/// The most that one tick renders. Catching up any faster would outrun the stream workers.
const MAX_BURST_NS: i64 = 40_000_000;

/// Time lost beyond this stays lost: the machine was asleep, and so was the game.
const MAX_DEBT_NS: i64 = 3_000_000_000;

/// How long time waits for a driver that is slow to open.
const MAX_WAIT_NS: i64 = 2_000_000_000;

/// Runs until the slot has been dropped. Unpark it then, and when its turn comes.
pub(super) fn run(slot: &Weak<RendererSlot>) {
    while let Some(is_my_turn) = slot.upgrade().map(|slot| catch_up(&slot)) {
        // It wakes now and then in any case, since a supervisor stuck in a driver cannot unpark it.
        thread::park_timeout(if is_my_turn { TICK } else { Duration::from_millis(500) });
    }
}

/// Renders the blocks that are due, and says whether it is still the clock's turn.
fn catch_up(slot: &RendererSlot) -> bool {
    let now = slot.now();
    if now - slot.due() > MAX_WAIT_NS {
        slot.stop_waiting();
    }
    let mut due = slot.due().max(now - MAX_DEBT_NS);
    let until = now.min(due + MAX_BURST_NS);
    while due <= until
        && let Some(mut performer) = slot.enter(Turn::CLOCK)
    {
        slot.render(&mut performer);
        due += slot.nanos(BLOCK as u64);
        slot.pace(performer.mix.block() * BLOCK as u64, due, Duration::ZERO);
    }
    slot.turn() == Turn::CLOCK
}
