//! The path through a module's rows, and when each is played.

use std::collections::BTreeMap;

use super::module::Module;
use super::signature::ROWS;
use super::timing::{Change, Clock};
use crate::{Error, Result};

const MOST_SECONDS: f64 = 2.0 * 3600.0;

/// One playing of one row.
pub(super) struct Step {
    pub order: usize,
    pub row: usize,
    pub start_s: f64,
    /// Ticks to a row. A pattern delay holds the row for several times this.
    pub speed: u32,
    pub ticks: u32,
    pub tick_s: f64,
}

pub(super) struct Song {
    pub steps: Vec<Step>,
    pub end_s: f64,
    /// Where it goes on from its end, unless it stops itself.
    pub loop_start_s: Option<f64>,
}

impl Song {
    /// Plays until the song comes to a place where it has been before.
    pub fn follow(module: &Module, clock: Clock) -> Result<Self> {
        let (mut order, mut row, mut speed, mut tempo) = (0, 0, 6, clock.first_bpm);
        let (mut loop_rows, mut repeats) = (vec![0; module.channels], vec![0u8; module.channels]);
        let (mut seen, mut steps, mut now) = (BTreeMap::new(), Vec::new(), 0.0);
        loop {
            if let Some(before) = seen.insert((order, row, repeats.clone()), now) {
                return Ok(Self { steps, end_s: now, loop_start_s: Some(before) });
            }
            if now > MOST_SECONDS {
                return Err(Error::new("its song goes on for more than two hours").hint("check its pattern loops"));
            }
            let (mut jump, mut break_row, mut back, mut delay, mut stop) = (None, None, None, 0, false);
            for (channel, cell) in module.row(order, row).iter().enumerate() {
                let (high, low) = (cell.argument >> 4, cell.argument & 15);
                match (cell.effect, high) {
                    (0xb, _) => {
                        jump = Some(usize::from(cell.argument));
                        break_row = None;
                    }
                    // The row is written in decimal digits.
                    (0xd, _) => break_row = Some(usize::from(high * 10 + low)),
                    (0xe, 0x6) if low == 0 => loop_rows[channel] = row,
                    (0xe, 0x6) => {
                        repeats[channel] = repeats[channel].checked_sub(1).unwrap_or(low);
                        back = (repeats[channel] > 0).then_some(loop_rows[channel]).or(back);
                    }
                    (0xe, 0xe) => delay = u32::from(low),
                    (0xf, _) if cell.argument == 0 => stop = true,
                    (0xf, _) => match (clock.change)(cell.argument) {
                        Some(Change::Speed(ticks)) => speed = ticks.into(),
                        Some(Change::Tempo(bpm)) => tempo = bpm.into(),
                        None => {}
                    },
                    _ => {}
                }
            }
            let (ticks, tick_s) = (speed * (delay + 1), 2.5 / tempo);
            steps.push(Step { order, row, start_s: now, speed, ticks, tick_s });
            now += f64::from(ticks) * tick_s;
            if stop {
                return Ok(Self { steps, end_s: now, loop_start_s: None });
            }

            if let Some(back) = back {
                row = back;
            } else if jump.or(break_row).is_some() || row + 1 == ROWS {
                order = Some(jump.unwrap_or(order + 1))
                    .filter(|&next| next < module.orders.len())
                    .unwrap_or(module.restart);
                row = break_row.filter(|&row| row < ROWS).unwrap_or(0);
            } else {
                row += 1;
            }
        }
    }
}
