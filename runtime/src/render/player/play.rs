//! The second half of an instance's block: it is mixed, it moves on, and it says why if it is silent.

use std::mem::discriminant;

use audiograph_dsp::BLOCK;
use audiograph_schema::WhenVirtual;

use super::{Act, Ending, Restart, part::INAUDIBLE};
use crate::{
    boundary::{Reason, What},
    render::source::Read,
};

/// Below this gain, -60 dB, a layer counts as faded out.
const FADED: f32 = 1e-3;

impl Act<'_> {
    /// Returns how many of its playheads have a voice, and how many have none.
    #[inline(never)]
    pub fn play(&mut self) -> (u32, u32) {
        self.mix_lanes();
        let (mut voiced, mut unvoiced, mut flowing, mut read) = (0, 0, false, Read::Ready);
        let (stage, is_paused) = (&mut *self.stage, self.me.is_paused);
        let is_waiting = is_paused || !self.me.is_running;
        stage.playheads.for_each(self.me.playheads, |_, playhead| {
            if playhead.lane.is_none() {
                // A layer that is faded out of an audible sound must be able to come in on time.
                let is_faded_layer = playhead.gain < FADED && stage.parts[playhead.part].reach > INAUDIBLE;
                playhead.rest(is_waiting || is_faded_layer, &mut stage.sources);
            }
            *(if playhead.is_voiced { &mut voiced } else { &mut unvoiced }) += 1;
            flowing |= playhead.is_voiced && playhead.read == Read::Ready;
            read = if playhead.is_voiced { playhead.read } else { read };
        });
        self.me.is_voiced = voiced > 0;
        self.me.was_heard |= voiced > 0;
        self.me.is_rewound &= voiced == 0;
        if self.me.is_running {
            stage.buses.strips[self.program.bus as usize].own_voices += voiced;
        }
        if !flowing || self.me.silence.is_some() || self.me.is_held {
            let silence = (!flowing).then(|| self.why_silent(voiced > 0, read));
            self.report(silence);
            self.go_virtual(silence);
        }
        if self.program.crowd.is_some() || self.me.share.is_some() {
            self.join_bed();
        }
        if self.me.is_running {
            self.advance(BLOCK as u64, 0.0);
        }
        self.me.caught_up = self.stage.time.block + 1;
        self.stage.parts.retain(&mut self.me.parts, |_, part| std::mem::take(&mut part.is_used));
        if self.me.tasks.is_none() && self.me.playheads.is_none() && self.me.lanes.is_none() {
            self.finish();
        } else if self.me.cruise.is_some() {
            self.settle_cruise();
        }
        (voiced, unvoiced)
    }

    fn why_silent(&self, has_voice: bool, read: Read) -> Reason {
        let (stage, bus) = (&*self.stage, self.program.bus);
        let mut playheads = stage.playheads.list(self.me.playheads).map(|(_, playhead)| playhead);
        let playing = playheads.find(|playhead| !playhead.is_orphan && playhead.start < self.me.clock + BLOCK as i64);
        let is_shut = |&bus: &u32| stage.buses.strips[bus as usize].target == 0.0;
        match (self.me.outranked, playing) {
            _ if self.is_paused() => Reason::Paused,
            _ if has_voice && read == Read::NoStream => Reason::PoolFull,
            _ if has_voice && read == Read::Starved => Reason::Starved,
            _ if has_voice => Reason::Waiting,
            (Some(why), _) => why,
            (None, None) => self
                .me
                .void
                .filter(|why| matches!(why, Reason::NoSwitchCase(_) | Reason::Queued { .. } | Reason::NoAudio))
                .unwrap_or(Reason::Waiting),
            (None, Some(playhead)) if stage.parts[playhead.part].gains().0 == 0.0 => Reason::OutOfRange,
            _ if !stage.buses.strips[bus as usize].takes_voices => Reason::Muted(bus),
            _ => self.mix.lineage(bus).find(is_shut).map_or(Reason::TooQuiet, Reason::Muted),
        }
    }

    /// Tells the game when it falls silent and when it returns. The gaps between its clips are neither.
    fn report(&mut self, silence: Option<Reason>) {
        let kind =
            |silence: Option<Reason>| silence.filter(|why| *why != Reason::Waiting).map(|why| discriminant(&why));
        let before = std::mem::replace(&mut self.me.silence, silence);
        let is_ending = self.me.tasks.is_none() || self.me.ending.is_some();
        if kind(before) != kind(silence) && !(is_ending && self.me.was_heard) && !(is_ending && kind(silence).is_none())
        {
            self.notify(0.0, silence.filter(|why| *why != Reason::Waiting).map_or(What::Returned, What::Silenced));
        }
    }

    /// Does what its event says to do without a voice.
    fn go_virtual(&mut self, silence: Option<Reason>) {
        use Reason::*;
        if silence == Some(Paused) {
            return;
        }
        let lost = silence.filter(|why| matches!(why, OverBudget { .. } | InCrowd | OutOfRange | TooQuiet | Muted(_)));
        match (self.program.source.when_virtual, lost) {
            (WhenVirtual::KeepTime, _) | (_, None) => self.me.is_held = false,
            (WhenVirtual::Pause, _) => self.me.is_held = true,
            (WhenVirtual::Restart, _) if self.me.is_running => self.me.is_held = true,
            // It goes back to its beginning once it has faded out, and waits there, or else where its first clip begins.
            (WhenVirtual::Restart, _) if self.me.position > 0.0 && !self.me.is_rewound => {
                (self.me.position, self.me.is_rewound) = (0.0, true);
                self.restart(Restart::Seek);
            }
            (WhenVirtual::Restart, _) => {}
            (WhenVirtual::End, Some(why)) => {
                let ending = if self.me.was_heard { Ending::Stolen(why) } else { Ending::Refused(why) };
                self.stop(Some(0.0), ending);
            }
        }
    }
}
