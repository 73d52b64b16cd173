//! Whether an instance is heard, why not, and what its event's `when_virtual` makes of that.

use std::mem::discriminant;

use audiograph_schema::WhenVirtual;

use super::{controls::Controls, life::Ending};
use crate::{
    boundary::{Note, Reason, What},
    linked::{Mix, Program, Tree},
    render::{parameters::Reader, pools::Pools, runner::Performance, source::Read, voices::Standing},
};

#[derive(Clone, Default)]
pub(super) struct Audibility {
    /// Why it cannot be heard, as last reported.
    pub silence: Option<Reason>,
    /// Whether any of its voices is mixed.
    pub is_mixed: bool,
    pub was_heard: bool,
    /// Whether it waits for a voice.
    pub is_held: bool,
    /// Whether it has gone back to its beginning while it waits, and has not been mixed since.
    pub is_rewound: bool,
    /// What is to be done to it at the start of the next block.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy)]
pub(super) enum Verdict {
    End(Ending),
    Rewind,
}

impl Audibility {
    /// Takes in the block that has been mixed. True if it must look again in the next, whether or not anything changes.
    pub fn review(
        &mut self,
        performance: &Performance,
        controls: &Controls,
        (mix, program, tree): (&Mix, &Program, &Tree),
        (is_paused, is_stopped): (bool, bool),
        pools: &mut Pools,
    ) -> bool {
        let mixed =
            pools.voices.of(performance.family.parts).filter(|(_, voice, _)| voice.standing() == Standing::Mixed);
        let read = mixed.map(|(_, voice, _)| voice.head.read).reduce(|a, b| if a == Read::Ready { a } else { b });
        self.is_mixed = read.is_some();
        self.was_heard |= self.is_mixed;
        self.is_rewound &= !self.is_mixed;
        let silence = match read {
            _ if is_paused => Some(Reason::Paused),
            Some(Read::Ready) => None,
            Some(Read::NoStream) => Some(Reason::PoolFull),
            Some(Read::Starved) => Some(Reason::Starved),
            Some(_) => Some(Reason::Waiting),
            None => Some(why_unmixed(performance, mix, pools)),
        };
        if let Some(what) = self.report(silence, performance.progress.running == 0 || is_stopped) {
            pools.end.notify(Note { frame: pools.time.frame(), instance: performance.handle, event: program.id, what });
        }
        if program.source.when_virtual == WhenVirtual::KeepTime && !self.is_held || is_paused || is_stopped {
            return false;
        }
        use Reason::*;
        let lost = silence.filter(|why| match why {
            // A quiet stretch of a clip is no loss: the clip would never get past it.
            UnderWindow(_) => {
                pools.voices.of(performance.family.parts).all(|it| it.2.would_be_under_window(it.1.gain()))
            }
            _ => matches!(why, OverBudget { .. } | InCrowd | EffectsInUse | OutOfRange | NoWay | TooQuiet | Muted(_)),
        });
        let is_too_faint = matches!(lost, Some(OverBudget { .. } | InCrowd | EffectsInUse | TooQuiet | UnderWindow(_)));
        let is_spared = is_too_faint && is_rising(performance, controls, (mix, program, tree), pools);
        let (was_held, clock) = (self.is_held, performance.subject.clock);
        let has_played = controls.position(clock.now(&pools.time)) > 0.0;
        self.go_virtual(program.source.when_virtual, lost.filter(|_| !is_spared), !clock.is_running() && has_played);
        if self.is_held != was_held || self.verdict.is_some() {
            pools.alarms.bring_forward(performance.id, pools.time.block + 1);
        }
        is_spared || matches!(silence, Some(UnderWindow(_)))
    }

    /// What to tell the game, if it has fallen silent or returned. The gaps between its clips are neither.
    fn report(&mut self, silence: Option<Reason>, is_ending: bool) -> Option<What> {
        let told = |silence: Option<Reason>| silence.filter(|why| *why != Reason::Waiting);
        let (before, now) = (told(std::mem::replace(&mut self.silence, silence)), told(silence));
        let is_news = before.as_ref().map(discriminant) != now.as_ref().map(discriminant);
        (is_news && !(is_ending && (self.was_heard || now.is_none())))
            .then(|| now.map_or(What::Returned, What::Silenced))
    }

    fn go_virtual(&mut self, when: WhenVirtual, lost: Option<Reason>, can_rewind: bool) {
        self.is_held = lost.is_some() && matches!(when, WhenVirtual::Pause | WhenVirtual::Restart);
        self.verdict = match (when, lost) {
            // It goes back to its beginning once it has faded out, and waits there, or else where its first clip begins.
            (WhenVirtual::Restart, Some(_)) if can_rewind && !self.is_rewound => {
                self.is_rewound = true;
                Some(Verdict::Rewind)
            }
            (WhenVirtual::End, Some(why)) if self.was_heard => Some(Verdict::End(Ending::Stolen(why))),
            (WhenVirtual::End, Some(why)) => Some(Verdict::End(Ending::Refused(why))),
            _ => None,
        };
    }
}

fn why_unmixed(performance: &Performance, mix: &Mix, pools: &Pools) -> Reason {
    let mut playing = None;
    for (_, voice, part) in pools.voices.of(performance.family.parts) {
        match voice.standing() {
            Standing::Outranked => return Reason::OverBudget { by: pools.voices.weakest() },
            Standing::Folded => return Reason::InCrowd,
            Standing::Unseated => return Reason::EffectsInUse,
            Standing::UnderWindow => return part.window().map_or(Reason::TooQuiet, Reason::UnderWindow),
            Standing::NoLane => return Reason::PoolFull,
            _ if !voice.is_leaving() => playing = playing.or(Some(part)),
            _ => {}
        }
    }
    let strips = &pools.buses.strips;
    let is_lasting = |why: &Reason| matches!(why, Reason::NoSwitchCase(_) | Reason::Queued { .. } | Reason::NoAudio);
    let Some(part) = playing else {
        return performance.progress.silent_reason.filter(is_lasting).unwrap_or(Reason::Waiting);
    };
    let mut buses = mix.lineage(part.bus());
    match part.gains().0 {
        _ if part.tracker.as_ref().is_some_and(|tracker| tracker.ways().is_cut_off()) => Reason::NoWay,
        0.0 => Reason::OutOfRange,
        _ if !strips[part.bus() as usize].takes_voices => Reason::Muted(part.bus()),
        _ => buses.find(|&bus| strips[bus as usize].target == 0.0).map_or(Reason::TooQuiet, Reason::Muted),
    }
}

/// Whether its own envelope, automation or fade is still bringing it in from silence.
fn is_rising(
    performance: &Performance,
    controls: &Controls,
    (mix, program, tree): (&Mix, &Program, &Tree),
    pools: &Pools,
) -> bool {
    let reader = Reader::global(mix, &pools.values, &pools.time).of(&performance.subject, &pools.events);
    controls.has_rising_stem
        || program.source.fade_in_ms > 0.0
            && performance.subject.clock.now(&pools.time) < pools.groups[performance.family.root].fades.enter.end()
        || program
            .curves
            .iter()
            .chain(pools.groups.curves(&performance.family, tree))
            .any(|curve| reader.is_rising(curve))
}
